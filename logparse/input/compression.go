package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// content is a file with its compression taken off.
type content struct {
	reader io.Reader
	// head is the first bytes that reader gives.
	head []byte
	// layers counts the archives and kinds of compression that were around it.
	layers int
}

// decompress takes off as many layers of compression as r's content shows. Layers is how many were
// around r already.
func decompress(r io.Reader, layers int) (content, error) {
	for ; layers <= maxLayers; layers++ {
		head, whole := readers.Head(r, startsWithLine)
		format := compressionOf(head)
		if format == nil {
			return content{reader: whole, head: head, layers: layers}, nil
		}
		decoder, err := format.open(buffered(whole))
		if err != nil {
			return content{}, damaged(format.name, err)
		}
		r = reportingDamage(format.name, decoder)
	}
	return content{}, errTooDeep
}

// startsWithLine reports whether head starts with a line of text. No compressed file or archive does,
// so there is no need to wait for more of a live stream.
func startsWithLine(head []byte) bool {
	line, _, found := bytes.Cut(head, []byte("\n"))
	return found && bytes.IndexByte(line, 0) < 0 && compressionOf(head) == nil
}

// compression is a format that is known by the bytes it starts with.
type compression struct {
	name   string
	magics []string
	open   func(io.Reader) (io.Reader, error)
}

var compressions = []compression{
	{name: "gzip", open: openGzip, magics: []string{"\x1f\x8b\x08"}},
	// The second magic is that of a skippable frame, with which pzstd starts a file.
	{name: "zstd", open: openZstd, magics: []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}},
	{name: "xz", open: openXZ, magics: []string{"\xfd7zXZ\x00"}},
	{name: "bzip2", open: openBzip2, magics: []string{
		"BZh1", "BZh2", "BZh3", "BZh4", "BZh5", "BZh6", "BZh7", "BZh8", "BZh9",
	}},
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

// openZstd returns a decoder that starts no goroutine, and so needs no closing.
func openZstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1),
		zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
}

// reportingDamage returns a reader that fills whole blocks from a decoder, and whose errors say which
// format's data was damaged.
func reportingDamage(format string, decoder io.Reader) io.Reader {
	return readers.Func(func(p []byte) (int, error) {
		n, err := fill(decoder, p)
		if !isCleanEnd(err) {
			err = damaged(format, err)
		}
		return n, err
	})
}

// isCleanEnd reports whether err is the proper end of the data.
func isCleanEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // A wrapped EOF means that the data was cut short.
}

// fill is like [io.ReadFull], but returns the reader's error unchanged, so that a clean end can be
// told from a cut.
func fill(r io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = r.Read(p[n:])
		n += more
	}
	return n, err
}

// ErrDamaged is wrapped by the error for an archive or a compressed file that is cut short or
// corrupt. All that came before the damage has been read.
var ErrDamaged = errors.New("cut short or corrupt")

// damaged returns the error to report for one that the decoder of a format gave.
func damaged(format string, cause error) error {
	if cause == nil || errors.Is(cause, ErrDamaged) || errors.Is(cause, errWindowTooLarge) {
		return cause
	}
	for _, overLimit := range []error{zstd.ErrWindowSizeExceeded, zstd.ErrDecoderSizeExceeded, xz.ErrMemlimit} {
		if errors.Is(cause, overLimit) {
			return errWindowTooLarge
		}
	}
	if errors.Is(cause, io.EOF) || errors.Is(cause, xz.ErrBuf) {
		cause = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("the %s data is %w: %w", format, ErrDamaged, cause)
}
