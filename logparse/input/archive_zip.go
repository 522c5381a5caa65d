package input

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// zipEntry is where a member's bytes lie. Package zip reads the archive's directory, but members are
// opened from these positions, for two reasons: the archive need not stay open, however many
// archives there are, and the members of one that has lost its directory can be opened the same way.
type zipEntry struct {
	memberInfo
	method      uint16
	isEncrypted bool
	// offset and storedSize give the member's compressed bytes.
	offset, storedSize int64
	// checksum is nil if the directory is lost.
	checksum *uint32
}

// These are from the zip format's specification, PKWARE's APPNOTE.TXT.
const (
	zipBzip2 = 12
	zipXZ    = 95

	flagEncrypted       = 1 << 0
	flagSizesFollowData = 1 << 3

	localHeaderMagic  = "PK\x03\x04"
	localHeaderLength = 30
)

// expandZip returns the logs in a zip. If its directory is damaged, it salvages what it can, and
// returns that with the error.
func (e *expander) expandZip(ctx context.Context, a archive) ([]*File, error) {
	section, release, err := a.open.section()
	if err != nil {
		return nil, err
	}
	defer release()
	if !e.hasRoomFor(declaredZipEntries(section)) {
		return nil, errTooManyMembers
	}
	entries, damage := readZipDirectory(section)
	if errors.Is(damage, errOverlapping) {
		return nil, damage
	}
	if damage != nil {
		entries = salvageZip(ctx, section)
		damage = damaged("zip", damage)
	}
	var files []*File
	for _, entry := range entries {
		f, err := e.member(a, entry.memberInfo, entry.opener(a.open))
		if err != nil || ctx.Err() != nil {
			return files, cmp.Or(err, ctx.Err())
		}
		if f != nil {
			files = append(files, e.expand(ctx, f)...)
		}
	}
	return files, damage
}

func readZipDirectory(section *io.SectionReader) ([]zipEntry, error) {
	directory, err := zip.NewReader(section, section.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	var entries []zipEntry
	for _, f := range directory.File {
		if !f.Mode().IsRegular() {
			continue
		}
		offset, err := f.DataOffset()
		if err != nil {
			return nil, err
		}
		// The sizes are bounded so that sums of them cannot overflow, whatever the directory claims.
		entries = append(entries, zipEntry{
			memberInfo:  memberInfo{name: f.Name, size: int64(min(f.UncompressedSize64, 1<<42)), modTime: f.Modified},
			method:      f.Method,
			isEncrypted: f.Flags&flagEncrypted != 0,
			offset:      offset,
			storedSize:  int64(min(f.CompressedSize64, 1<<62)),
			checksum:    &f.CRC32,
		})
	}
	if overlap(entries) {
		return nil, errOverlapping
	}
	return entries, nil
}

// overlap reports whether any entry's bytes reach into the header of the next.
func overlap(entries []zipEntry) bool {
	sorted := slices.Clone(entries)
	slices.SortFunc(sorted, func(a, b zipEntry) int { return cmp.Compare(a.offset, b.offset) })
	for i := 1; i < len(sorted); i++ {
		room := sorted[i].offset - localHeaderLength - sorted[i-1].offset
		if sorted[i-1].storedSize > room {
			return true
		}
	}
	return false
}

// declaredZipEntries returns the number of entries that a zip's Zip64 end record declares, or 0 if it
// has none. A zip of over 65,535 entries must have one. Package zip would load the whole directory
// before it told the number, which is too late to refuse it.
func declaredZipEntries(section *io.SectionReader) uint64 {
	// The file ends in that record, its locator, the classic end record and a comment.
	const (
		recordLength  = 56
		countAt       = 32
		trailerLength = recordLength + 20 + 22 + math.MaxUint16
	)
	trailer := make([]byte, min(section.Size(), trailerLength))
	// An error here shows again when the directory is read.
	n, _ := section.ReadAt(trailer, section.Size()-int64(len(trailer)))
	record := bytes.LastIndex(trailer[:n], []byte("PK\x06\x07")) - recordLength
	if record < 0 || !bytes.HasPrefix(trailer[record:], []byte("PK\x06\x06")) {
		return 0
	}
	return binary.LittleEndian.Uint64(trailer[record+countAt:])
}

func (z zipEntry) opener(openArchive opener) opener {
	return func() (io.Reader, func(), error) {
		if z.isEncrypted {
			return nil, nil, errors.New("it is encrypted")
		}
		section, release, err := openArchive.section()
		if err != nil {
			return nil, nil, err
		}
		var r io.Reader = io.NewSectionReader(section, z.offset, z.storedSize)
		switch z.method {
		case zip.Deflate:
			r = flate.NewReader(buffered(r))
		case zip.Store:
		case zipBzip2, zstd.ZipMethodWinZip, zipXZ:
			// Such a member is a whole compressed file, which decompress knows by its content.
			return r, release, nil
		default:
			release()
			return nil, nil, fmt.Errorf("zip compression method %d is not supported", z.method)
		}
		if z.checksum != nil {
			r = withChecksum(r, *z.checksum)
		}
		return reportingDamage("zip", r), release, nil
	}
}

// salvageZip finds the entries of a zip by their own local headers. The directory comes last, so
// it is the first thing that a cut download loses.
func salvageZip(ctx context.Context, section *io.SectionReader) []zipEntry {
	var entries []zipEntry
	for offset := int64(0); len(entries) < maxMembers && ctx.Err() == nil; {
		entry, ok := readLocalHeader(section, offset)
		if !ok {
			break
		}
		if !strings.HasSuffix(entry.name, "/") {
			entries = append(entries, entry)
		}
		offset = nextLocalHeader(section, entry.offset+entry.storedSize)
	}
	return entries
}

// localHeader is the fixed part of the record that precedes each member's data.
type localHeader struct {
	Magic                    [4]byte
	Version, Flags, Method   uint16
	Time, Date               uint16
	Checksum                 uint32
	StoredSize, Size         uint32
	NameLength, ExtrasLength uint16
}

// readLocalHeader reads the entry whose header is at offset, and reports whether there is one.
func readLocalHeader(section *io.SectionReader, offset int64) (zipEntry, bool) {
	r := io.NewSectionReader(section, offset, section.Size())
	var header localHeader
	err := binary.Read(r, binary.LittleEndian, &header)
	if err != nil || string(header.Magic[:]) != localHeaderMagic {
		return zipEntry{}, false
	}
	name := make([]byte, header.NameLength)
	if _, err := io.ReadFull(r, name); err != nil {
		return zipEntry{}, false
	}
	entry := zipEntry{
		memberInfo:  memberInfo{name: string(name), size: int64(header.Size)},
		method:      header.Method,
		isEncrypted: header.Flags&flagEncrypted != 0,
		offset:      offset + localHeaderLength + int64(header.NameLength) + int64(header.ExtrasLength),
		storedSize:  int64(header.StoredSize),
	}
	isZip64 := header.StoredSize == math.MaxUint32
	if header.Flags&flagSizesFollowData != 0 || isZip64 {
		entry.storedSize = max(0, nextLocalHeader(section, entry.offset)-entry.offset)
	}
	return entry, true
}

// nextLocalHeader returns where the next entry starts, or the archive's end.
func nextLocalHeader(section *io.SectionReader, from int64) int64 {
	r := bufio.NewReader(io.NewSectionReader(section, from, section.Size()))
	var lastFour uint32
	for offset := from; ; offset++ {
		c, err := r.ReadByte()
		if err != nil {
			return section.Size()
		}
		lastFour = lastFour<<8 | uint32(c)
		if lastFour == binary.BigEndian.Uint32([]byte(localHeaderMagic)) {
			return offset - 3
		}
	}
}

// withChecksum returns a reader that fails at its end if the bytes of r lack the wanted checksum.
func withChecksum(r io.Reader, want uint32) io.Reader {
	sum := crc32.NewIEEE()
	return readers.Func(func(p []byte) (int, error) {
		n, err := io.TeeReader(r, sum).Read(p)
		if errors.Is(err, io.EOF) && sum.Sum32() != want {
			err = zip.ErrChecksum
		}
		return n, err
	})
}
