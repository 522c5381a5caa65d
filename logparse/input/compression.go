package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// content is a file with its compression taken off.
type content struct {
	reader  io.Reader
	head    []byte
	layers  int
	closers []func()
}

func (c *content) close() {
	for i := len(c.closers) - 1; i >= 0; i-- {
		c.closers[i]()
	}
}

// headLength covers a tar header.
const headLength = 512

// decompress takes off as many layers of compression as r's content shows.
func decompress(r io.Reader, layers int) (*content, error) {
	c := &content{reader: r, layers: layers}
	for {
		c.peek()
		format := compressionOf(c.head)
		if format == nil {
			return c, nil
		}
		c.layers++
		if c.layers > maxLayers {
			c.close()
			return nil, errTooDeep
		}
		decoder, err := format.open(c)
		if err != nil {
			c.close()
			return nil, damaged(format.name, err)
		}
		c.reader = &decompressor{decoder: decoder, format: format.name}
	}
}

// peek sets c.head. A read error is left for the reader to meet.
func (c *content) peek() {
	head := make([]byte, headLength)
	if section, ok := c.reader.(*io.SectionReader); ok {
		n, _ := section.ReadAt(head, 0)
		c.head = head[:n]
		return
	}
	// No container starts with a line of text, so a live stream need not give more.
	n := 0
	var err error
	for n < len(head) && err == nil && !startsWithLine(head[:n]) {
		var more int
		more, err = c.reader.Read(head[n:])
		n += more
	}
	c.head = head[:n]
	if err != nil {
		c.reader = failedReader{err}
	}
	c.reader = io.MultiReader(bytes.NewReader(c.head), c.reader)
}

func startsWithLine(head []byte) bool {
	line, _, found := bytes.Cut(head, []byte("\n"))
	return found && bytes.IndexByte(line, 0) < 0 && compressionOf(head) == nil
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

type compression struct {
	name   string
	magics []string
	open   func(*content) (io.Reader, error)
}

var compressions = []compression{
	{"gzip", []string{"\x1f\x8b\x08"}, openGzip},
	{"zstd", []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}, openZstd}, // pzstd starts with a skippable frame
	{"xz", []string{"\xfd7zXZ\x00"}, openXZ},
	{"bzip2", []string{"BZh1", "BZh2", "BZh3", "BZh4", "BZh5", "BZh6", "BZh7", "BZh8", "BZh9"}, openBzip2},
}

func compressionOf(head []byte) *compression {
	for i, format := range compressions {
		for _, magic := range format.magics {
			if bytes.HasPrefix(head, []byte(magic)) {
				return &compressions[i]
			}
		}
	}
	return nil
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

func openGzip(c *content) (io.Reader, error) { return gzip.NewReader(buffered(c.reader)) }

func openBzip2(c *content) (io.Reader, error) { return bzip2.NewReader(buffered(c.reader)), nil }

func openZstd(c *content) (io.Reader, error) {
	decoder, err := zstd.NewReader(buffered(c.reader), zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, decoder.Close)
	return decoder, nil
}

func openXZ(c *content) (io.Reader, error) {
	if xzDictionarySize(c.head) > maxWindow {
		return nil, errWindowTooLarge
	}
	return xz.NewReader(buffered(c.reader))
}

// xzDictionarySize reads what the first block asks for, because the decoder
// allocates it without a limit of its own.
func xzDictionarySize(head []byte) uint64 {
	const streamHeader = 12
	if len(head) <= streamHeader || head[streamHeader] == 0 {
		return 0
	}
	// A block header ends with the LZMA2 filter, padding and a checksum.
	end := streamHeader + (int(head[streamHeader])+1)*4 - 4
	header := head[streamHeader:min(end, len(head))]
	at := bytes.LastIndex(header, []byte{0x21, 0x01})
	if at < 0 || at+2 >= len(header) {
		return 0
	}
	code := header[at+2] & 0x3f
	return uint64(2|code&1) << (code/2 + 11)
}

// decompressor fills whole blocks, and says which format was damaged.
type decompressor struct {
	decoder io.Reader
	format  string
}

// fill is io.ReadFull that leaves the reader's error as it is, so that a clean end can be told from a cut.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

func (d *decompressor) Read(p []byte) (int, error) {
	n, err := fill(d.decoder, p)
	switch {
	case err == nil || err == io.EOF: //nolint:errorlint // only a bare EOF is a clean end
		return n, err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return n, errWindowTooLarge
	default:
		return n, damaged(d.format, err)
	}
}
