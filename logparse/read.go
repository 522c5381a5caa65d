package logparse

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"

	"golang.org/x/text/transform"
)

// MaxLineLength is the longest line that is decoded, in bytes. A longer one is
// skipped and reported as [KindLineTooLong].
const MaxLineLength = 1 << 20

const (
	// defaultBlockSize lets a block and its events stay in a core's own cache.
	defaultBlockSize = 128 << 10
	// maxJobs is where the handler, which runs alone, becomes the limit.
	maxJobs = 16
)

// Options tune [Read]. They never change the events.
type Options struct {
	// Jobs is how many blocks are decoded at once; 0 means one per CPU.
	Jobs int
	// BlockSize is how many bytes are read at a time; 0 picks a good size.
	BlockSize int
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
//
// Read stops at the end of r, when ctx is done, or when r or handle fails; what
// came before the failure has been handled. An [io.SectionReader] is read by
// all jobs at once, which is the fastest way to read a file.
func Read(ctx context.Context, r io.Reader, opts Options, handle func([]Event) error) (Totals, error) {
	if opts.Jobs <= 0 {
		opts.Jobs = runtime.GOMAXPROCS(0)
	}
	opts.Jobs = min(opts.Jobs, maxJobs)
	if opts.BlockSize <= 0 {
		opts.BlockSize = defaultBlockSize
	}
	// No line inside one block can then be too long.
	opts.BlockSize = min(opts.BlockSize, MaxLineLength)

	r = asUTF8(r)
	section, isSection := r.(*io.SectionReader)
	if isSection && section.Size() < 2*int64(opts.BlockSize) {
		opts.Jobs = 1
	}
	stitcher := newStitcher(handle)
	defer stitcher.release()
	var err error
	if p := newPipeline(opts, stitcher); isSection {
		err = p.readSection(ctx, section)
	} else {
		err = p.readStream(ctx, r)
	}
	return stitcher.totals, err
}

// asUTF8 returns the rest of r as UTF-8 lines. A section that is so already stays a section.
func asUTF8(r io.Reader) io.Reader {
	head, err := readHead(r)
	transcoder := transcoderFor(head)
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

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
