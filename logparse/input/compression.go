package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// content is a file with its compression taken off.
type content struct {
	reader io.Reader
	head   []byte
	layers int
}

// decompress takes off as many layers of compression as r's content shows.
func decompress(r io.Reader, layers int) (content, error) {
	for ; layers <= maxLayers; layers++ {
		head, whole := readers.Head(r, startsWithLine)
		format := compressionOf(head)
		if format == nil {
			return content{whole, head, layers}, nil
		}
		decoder, err := format.open(buffered(whole))
		if err != nil {
			return content{}, damaged(format.name, err)
		}
		r = decoded(format.name, decoder)
	}
	return content{}, errTooDeep
}

// startsWithLine reports whether head is text. No container starts with a line of it, so a live stream need not give more.
func startsWithLine(head []byte) bool {
	line, _, found := bytes.Cut(head, []byte("\n"))
	return found && bytes.IndexByte(line, 0) < 0 && compressionOf(head) == nil
}

type compression struct {
	name   string
	magics []string
	open   func(io.Reader) (io.Reader, error)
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

func openGzip(r io.Reader) (io.Reader, error)  { return gzip.NewReader(r) }
func openBzip2(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
func openXZ(r io.Reader) (io.Reader, error)    { return xz.NewReader(r, maxWindow) }

// openZstd starts no goroutine, so its decoder needs no closing.
func openZstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
}

// decoded fills whole blocks from a decoder, and says which format was damaged.
func decoded(format string, decoder io.Reader) io.Reader {
	return readers.Func(func(p []byte) (int, error) {
		n, err := fill(decoder, p)
		if !isCleanEnd(err) {
			err = damaged(format, err)
		}
		return n, err
	})
}

func isCleanEnd(err error) bool { return err == io.EOF } //nolint:errorlint // a wrapped EOF is a cut

// fill is io.ReadFull that leaves the reader's error as it is, so that a clean end can be told from a cut.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}
