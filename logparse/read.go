package logparse

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"runtime"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/g1refine/g1refine/logparse/internal/readers"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

const (
	// maxLineLength is the length in bytes of the longest line that is decoded. A longer one is
	// skipped, and reported as [KindLineTooLong].
	maxLineLength = 1 << 20
	// defaultBlockSize lets a block and its events stay in one core's cache. It is under
	// maxLineLength, so no line that lies within one block can be too long.
	defaultBlockSize = 128 << 10
	// maxJobs is the number of jobs past which the handler, which runs alone, sets the speed.
	maxJobs = 16
)

// Options set how [Read] does its work. They never change the events.
type Options struct {
	// Jobs is how many blocks are decoded at once. Zero means one for each CPU.
	Jobs int
	// blockSize is how many bytes are read at a time. Zero means defaultBlockSize.
	blockSize int
}

// Totals counts the lines that [Read] saw.
type Totals struct {
	// Lines is the number of lines.
	Lines int64
	// JVMLines is how many of them are from a JVM's unified log, on any subject.
	JVMLines int64
}

// Read decodes the log in r, and passes its events to handle in order, a batch at a time. Calls of
// handle never overlap, but they may come from other goroutines. A log of up to 256 MiB that has its
// newest line first is reversed.
//
// Read stops at the end of r, when ctx is done, or when r or handle fails. All that came before a
// failure has been handled. An [io.SectionReader] is read by all jobs at once, which makes it the
// fastest way to read a file.
func Read(ctx context.Context, r io.Reader, opts Options, handle func([]Event) error) (Totals, error) {
	if opts.Jobs <= 0 {
		opts.Jobs = runtime.GOMAXPROCS(0)
	}
	opts.Jobs = min(opts.Jobs, maxJobs)
	opts.blockSize = cmp.Or(opts.blockSize, defaultBlockSize)

	stitcher := newStitcher(handle)
	r, isNewestFirst := detectDirection(asUTF8(r))
	var err error
	if isNewestFirst {
		r, err = reverseLines(r, stitcher)
		if err != nil {
			return Totals{}, err
		}
	}
	pipeline := newPipeline(opts, stitcher)
	if section, ok := r.(*io.SectionReader); ok {
		err = pipeline.readSection(ctx, section)
	} else {
		err = pipeline.readStream(ctx, r)
	}
	return stitcher.totals, err
}

// asUTF8 returns the rest of r as UTF-8 text whose lines end in newlines. An [io.SectionReader]
// that needs no conversion stays one.
func asUTF8(r io.Reader) io.Reader {
	head, r := readers.Head(r, hasNewline)
	switch {
	case scan.IsMarkedUTF16(head):
		return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	case !hasNewline(head) && bytes.Contains(head, []byte("\r[")):
		return withNewlinesForCarriageReturns(r)
	default:
		return r
	}
}

func hasNewline(text []byte) bool { return bytes.IndexByte(text, '\n') >= 0 }

func withNewlinesForCarriageReturns(r io.Reader) io.Reader {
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
