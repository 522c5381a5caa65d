package report

import (
	"bufio"
	"io"
)

// blocks writes lines in blocks, with one blank line between two.
type blocks struct {
	out      *bufio.Writer
	needsGap bool
}

func newBlocks(w io.Writer) *blocks { return &blocks{out: bufio.NewWriter(w)} }

// line leaves any error for flush to report.
func (b *blocks) line(text string) {
	_, _ = b.out.WriteString(text)
	_ = b.out.WriteByte('\n')
	b.needsGap = true
}

// separate starts a new block.
func (b *blocks) separate() {
	if b.needsGap {
		b.line("")
	}
	b.needsGap = false
}

// glue keeps the next block on the line after this one.
func (b *blocks) glue() { b.needsGap = false }

func (b *blocks) flush() error { return b.out.Flush() }
