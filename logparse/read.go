package logparse

import (
	"cmp"
	"context"
	"io"
	"runtime"
)

// maxLineLength is the longest line that is decoded, in bytes. A longer one is
// skipped and reported as [KindLineTooLong].
const maxLineLength = 1 << 20

const (
	// defaultBlockSize lets a block and its events stay in a core's own cache. No line inside one can be too long.
	defaultBlockSize = 128 << 10
	// maxJobs is where the handler, which runs alone, becomes the limit.
	maxJobs = 16
)

// Options tune [Read]. They never change the events.
type Options struct {
	// Jobs is how many blocks are decoded at once; 0 means one per CPU.
	Jobs int
	// blockSize is how many bytes are read at a time; 0 picks a good size.
	blockSize int
}

// Totals counts what [Read] saw.
type Totals struct {
	// Lines is the number of lines.
	Lines int64
	// JVMLines is how many of them are from a JVM's unified log, on any subject.
	JVMLines int64
}

// Read decodes the log in r, and passes its events to handle in order, a batch
// at a time. Calls of handle never overlap, but may come from other goroutines.
// A log with its newest line first is turned round, up to 256 MiB.
//
// Read stops at the end of r, when ctx is done, or when r or handle fails; what
// came before the failure has been handled. An [io.SectionReader] is read by
// all jobs at once, which is the fastest way to read a file.
func Read(ctx context.Context, r io.Reader, opts Options, handle func([]Event) error) (Totals, error) {
	if opts.Jobs <= 0 {
		opts.Jobs = runtime.GOMAXPROCS(0)
	}
	opts.Jobs = min(opts.Jobs, maxJobs)
	opts.blockSize = cmp.Or(opts.blockSize, defaultBlockSize)

	s := newStitcher(handle)
	r, isNewestFirst := sniffDirection(asUTF8(r))
	var err error
	if isNewestFirst {
		if r, err = turnRound(r, s); err != nil {
			return Totals{}, err
		}
	}
	p := newPipeline(opts, s)
	if section, ok := r.(*io.SectionReader); ok {
		err = p.readSection(ctx, section)
	} else {
		err = p.readStream(ctx, r)
	}
	return s.totals, err
}
