package logparse

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/g1refine/g1refine/logparse/internal/readers"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// asUTF8 returns the rest of r as UTF-8 lines. A section that is so already stays a section.
func asUTF8(r io.Reader) io.Reader {
	head, r := readers.Head(r, hasNewline)
	switch {
	case scan.IsMarkedUTF16(head):
		return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	case !hasNewline(head) && bytes.Contains(head, []byte("\r[")):
		return withNewlinesForCRs(r)
	default:
		return r
	}
}

func hasNewline(text []byte) bool { return bytes.IndexByte(text, '\n') >= 0 }

func withNewlinesForCRs(r io.Reader) io.Reader {
	return readers.Func(func(p []byte) (int, error) {
		n, err := r.Read(p)
		for i, c := range p[:n] {
			if c == '\r' {
				p[i] = '\n'
			}
		}
		return n, err
	})
}
