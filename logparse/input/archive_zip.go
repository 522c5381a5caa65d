package input

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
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

func (e *expander) expandZip(ctx context.Context, a archive, section *io.SectionReader) ([]*File, error) {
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
		if err = errors.Join(err, ctx.Err()); err != nil {
			return files, err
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
	var stored uint64
	for _, f := range directory.File {
		if !f.Mode().IsRegular() {
			continue
		}
		offset, err := f.DataOffset()
		if err != nil {
			return nil, err
		}
		if stored += min(f.CompressedSize64, 1<<62); stored > uint64(section.Size()) {
			return nil, errOverlapping
		}
		entries = append(entries, zipEntry{
			name: f.Name, method: f.Method, encrypted: f.Flags&1 != 0, checksum: &f.CRC32,
			offset: offset, stored: int64(f.CompressedSize64), size: int64(min(f.UncompressedSize64, 1<<42)),
		})
	}
	return entries, nil
}

func (z zipEntry) opener(openArchive opener) opener {
	return func() (io.Reader, func(), error) {
		if z.encrypted {
			return nil, nil, errors.New("it is encrypted")
		}
		whole, release, err := openArchive()
		if err != nil {
			return nil, nil, err
		}
		section, ok := whole.(*io.SectionReader)
		if !ok {
			release()
			return nil, nil, errors.New("the archive changed while it was read")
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
			r = &checksumReader{reader: r, want: *z.checksum}
		}
		return &decompressor{decoder: r, format: "zip"}, release, nil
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

const localHeaderMagic = "PK\x03\x04"

func readLocalHeader(section *io.SectionReader, offset int64) (zipEntry, bool) {
	var header [30]byte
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
	if from >= section.Size() {
		return section.Size()
	}
	r := bufio.NewReader(io.NewSectionReader(section, from, section.Size()-from))
	var window uint32
	for offset := from; ; offset++ {
		c, err := r.ReadByte()
		if err != nil {
			return section.Size()
		}
		if window = window<<8 | uint32(c); window == binary.BigEndian.Uint32([]byte(localHeaderMagic)) {
			return offset - 3
		}
	}
}

// checksumReader fails at the end of a member whose bytes are not those stored.
type checksumReader struct {
	reader    io.Reader
	sum, want uint32
}

func (c *checksumReader) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	c.sum = crc32.Update(c.sum, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) && c.sum != c.want {
		err = zip.ErrChecksum
	}
	return n, err
}
