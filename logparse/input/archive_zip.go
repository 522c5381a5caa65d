package input

import (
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
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// zipEntry is where a member's bytes lie, so that it can be opened on its own
// and the archive need not stay open.
type zipEntry struct {
	name           string
	method         uint16
	encrypted      bool
	offset, stored int64
	size           int64
	checksum       *uint32 // nil where the directory is lost
}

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
		entries, damage = salvageZip(ctx, section), damaged("zip", damage)
	}
	var files []*File
	for _, entry := range entries {
		f, err := e.member(a, entry.name, entry.size, entry.opener(a.open))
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
		entries = append(entries, zipEntry{
			name: f.Name, method: f.Method, encrypted: f.Flags&1 != 0, checksum: &f.CRC32,
			offset: offset, stored: int64(min(f.CompressedSize64, 1<<62)), size: int64(min(f.UncompressedSize64, 1<<42)),
		})
	}
	if overlap(entries) {
		return nil, errOverlapping
	}
	return entries, nil
}

// overlap reports whether any entry's bytes reach into the header of the next.
func overlap(entries []zipEntry) bool {
	sorted := slices.SortedFunc(slices.Values(entries), func(a, b zipEntry) int { return cmp.Compare(a.offset, b.offset) })
	for i := 1; i < len(sorted); i++ {
		if sorted[i-1].stored > sorted[i].offset-sorted[i-1].offset-localHeaderLength {
			return true
		}
	}
	return false
}

// declaredZipEntries reads the count in a Zip64 end record, which a zip of over 65,535
// entries has, since the zip package would load the whole directory first. Without one it is 0.
func declaredZipEntries(section *io.SectionReader) uint64 {
	// The record, its locator and the classic end record close the file, but for a comment.
	const recordLength, countAt, trailerLength = 56, 32, 56 + 20 + 22 + math.MaxUint16
	trailer := make([]byte, min(section.Size(), trailerLength))
	n, _ := section.ReadAt(trailer, section.Size()-int64(len(trailer))) // damage shows when the directory is read
	record := bytes.LastIndex(trailer[:n], []byte("PK\x06\x07")) - recordLength
	if record < 0 || !bytes.HasPrefix(trailer[record:], []byte("PK\x06\x06")) {
		return 0
	}
	return binary.LittleEndian.Uint64(trailer[record+countAt:])
}

func (z zipEntry) opener(openArchive opener) opener {
	return func() (io.Reader, func(), error) {
		if z.encrypted {
			return nil, nil, errors.New("it is encrypted")
		}
		section, release, err := openArchive.section()
		if err != nil {
			return nil, nil, err
		}
		var r io.Reader = io.NewSectionReader(section, z.offset, z.stored)
		switch z.method {
		case zip.Deflate:
			r = flate.NewReader(buffered(r))
		case zip.Store:
		case zipBzip2, zstd.ZipMethodWinZip, zipXZ:
			return r, release, nil // these are whole streams, known by their content
		default:
			release()
			return nil, nil, fmt.Errorf("zip compression method %d is not supported", z.method)
		}
		if z.checksum != nil {
			r = checked(r, *z.checksum)
		}
		return decoded("zip", r), release, nil
	}
}

const (
	zipBzip2 = 12
	zipXZ    = 95
)

// salvageZip walks the entries' own headers, for an archive whose directory,
// which comes last, is lost.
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
		offset = nextLocalHeader(section, entry.offset+entry.stored)
	}
	return entries
}

const (
	localHeaderMagic  = "PK\x03\x04"
	localHeaderLength = 30
)

func readLocalHeader(section *io.SectionReader, offset int64) (zipEntry, bool) {
	var header [localHeaderLength]byte
	if _, err := section.ReadAt(header[:], offset); err != nil || string(header[:4]) != localHeaderMagic {
		return zipEntry{}, false
	}
	le := binary.LittleEndian
	name := make([]byte, le.Uint16(header[26:]))
	if _, err := section.ReadAt(name, offset+int64(len(header))); err != nil {
		return zipEntry{}, false
	}
	flags := le.Uint16(header[6:])
	entry := zipEntry{
		name: string(name), method: le.Uint16(header[8:]), encrypted: flags&1 != 0,
		offset: offset + int64(len(header)+len(name)) + int64(le.Uint16(header[28:])),
		stored: int64(le.Uint32(header[18:])), size: int64(le.Uint32(header[22:])),
	}
	const sizesFollowData = 1 << 3
	if flags&sizesFollowData != 0 || entry.stored == 1<<32-1 {
		entry.stored = max(0, nextLocalHeader(section, entry.offset)-entry.offset)
	}
	return entry, true
}

// nextLocalHeader returns where the next entry starts, or the archive's end.
func nextLocalHeader(section *io.SectionReader, from int64) int64 {
	r := bufio.NewReader(io.NewSectionReader(section, from, section.Size()))
	var window uint32
	for offset := from; ; offset++ {
		c, err := r.ReadByte()
		if err != nil {
			return section.Size()
		}
		window = window<<8 | uint32(c)
		if window == binary.BigEndian.Uint32([]byte(localHeaderMagic)) {
			return offset - 3
		}
	}
}

// checked fails at the end of a member whose bytes are not those stored.
func checked(r io.Reader, want uint32) io.Reader {
	sum := crc32.NewIEEE()
	return readers.Func(func(p []byte) (int, error) {
		n, err := io.TeeReader(r, sum).Read(p)
		if errors.Is(err, io.EOF) && sum.Sum32() != want {
			err = zip.ErrChecksum
		}
		return n, err
	})
}
