package logparse

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// asUTF8 returns the rest of r as UTF-8 lines. A section that is so already stays a section.
func asUTF8(r io.Reader) io.Reader {
	head, err := readHead(r)
	var transcoder transform.Transformer
	if scan.IsMarkedUTF16(head) {
		transcoder = unicode.BOMOverride(transform.Nop)
	} else if !bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("\r[")) {
		transcoder = carriageReturns{}
	}
	if section, ok := r.(*io.SectionReader); ok && transcoder == nil && err == nil {
		if start, seekErr := section.Seek(-int64(len(head)), io.SeekCurrent); seekErr == nil {
			return io.NewSectionReader(section, start, section.Size()-start)
		}
	}
	if err != nil {
		r = failedReader{err}
	}
	r = io.MultiReader(bytes.NewReader(head), r)
	if transcoder != nil {
		return transform.NewReader(r, transcoder)
	}
	return r
}

// failedReader repeats an error that was met early.
type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// carriageReturns makes newlines of the CRs that end lines on their own.
type carriageReturns struct{ transform.NopResetter }

func (carriageReturns) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	n := copy(dst, src)
	for i, c := range dst[:n] {
		if c == '\r' {
			dst[i] = '\n'
		}
	}
	if n < len(src) {
		err = transform.ErrShortDst
	}
	return n, n, err
}

// readHead reads about the first line, without waiting for more than a live stream has written.
func readHead(r io.Reader) ([]byte, error) {
	head := make([]byte, 0, 512)
	for len(head) < cap(head) && !bytes.Contains(head, []byte("\n")) {
		n, err := r.Read(head[len(head):cap(head)])
		head = head[:len(head)+n]
		if err != nil {
			return head, err
		}
	}
	return head, nil
}
