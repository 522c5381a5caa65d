package report

import (
	"bytes"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/g1refine/g1refine/refine/result"
)

// Output is a command's output, built up one run at a time so that thousands of runs need not be kept.
// Nothing is written before the end, since the list of inputs and the table of many runs come first.
type Output interface {
	// Add takes the next run, and suits [refine.Options.TakeRun].
	// It may keep the run, which must not change afterwards.
	Add(*result.Run)
	// Write writes the whole output, once. The result's Runs are those that were added, or their Brief copies.
	Write(io.Writer, *result.Result) error
}

// spool keeps what is written to it until it is read back, once.
//
// It compresses all but the last megabyte, since the output of many runs is very repetitive. Once the compressed
// blocks outgrow a few megabytes, further ones go to a temporary file, or stay in memory if that cannot be written.
type spool struct {
	blocks []spoolBlock
	// last is what has not been compressed yet, and scratch is reused for compressing it.
	last, scratch []byte
	bytesInMemory int

	// file is nil until it is first needed, or if it could not be made.
	file         *os.File
	wasFileTried bool
	bytesInFile  int64
}

// spoolBlock is a compressed block: either its data or, if that is nil, its place in the file.
type spoolBlock struct {
	data   []byte
	offset int64
	size   int
}

const (
	spoolBlockBytes  = 1 << 20
	spoolMemoryBytes = 4 << 20
)

// Write never fails.
func (s *spool) Write(p []byte) (int, error) {
	s.last = append(s.last, p...)
	if len(s.last) >= spoolBlockBytes {
		s.scratch = s2.Encode(s.scratch, s.last)
		s.blocks = append(s.blocks, s.store(s.scratch))
		s.last = s.last[:0]
	}
	return len(p), nil
}

// store copies a compressed block to memory or to the file.
func (s *spool) store(data []byte) spoolBlock {
	if s.bytesInMemory >= spoolMemoryBytes && !s.wasFileTried {
		s.file = createNamelessFile()
		s.wasFileTried = true
	}
	if s.file != nil {
		block := spoolBlock{offset: s.bytesInFile, size: len(data)}
		if _, err := s.file.WriteAt(data, block.offset); err == nil {
			s.bytesInFile += int64(len(data))
			return block
		}
	}
	s.bytesInMemory += len(data)
	return spoolBlock{data: bytes.Clone(data)}
}

// createNamelessFile returns a temporary file that vanishes with the process, however that ends.
// It returns nil if there can be none, as on Windows, where an open file cannot be removed.
func createNamelessFile() *os.File {
	file, err := os.CreateTemp("", "g1refine-")
	if err != nil {
		return nil
	}
	if os.Remove(file.Name()) != nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
		return nil
	}
	return file
}

// copyTo writes all that was spooled to w, and closes the file.
func (s *spool) copyTo(w io.Writer) error {
	if s.file != nil {
		defer func() { _ = s.file.Close() }() // nothing in it is needed any more
	}
	var text []byte
	for _, block := range s.blocks {
		data, err := s.load(block)
		if err != nil {
			return err
		}
		text, err = s2.Decode(text, data)
		if err != nil {
			return err
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	if len(s.last) == 0 {
		return nil
	}
	_, err := w.Write(s.last)
	return err
}

// load returns a block's compressed data, which is valid until the next call.
func (s *spool) load(block spoolBlock) ([]byte, error) {
	if block.data != nil {
		return block.data, nil
	}
	s.scratch = slices.Grow(s.scratch[:0], block.size)[:block.size]
	_, err := s.file.ReadAt(s.scratch, block.offset)
	return s.scratch, err
}

// fewRuns is the most runs that are always shown one by one. More are shown as one table, where a command has one.
const fewRuns = 3

// setting is what the layout of one run needs to know about the output around it.
type setting struct {
	Style
	// runCount is the number of runs in the output, or any number over fewRuns if there are more.
	runCount int
	// isFirst marks the run whose part explains the terms.
	isFirst bool
	// isLoggingOffered is false if no input has refinement lines, since the command's error then gives the option.
	isLoggingOffered bool
}

// pageOutput is an [Output] of Text or Markdown.
//
// How a run is shown depends on whether many follow it. So the first few runs are held back. When one more
// arrives, they are laid out into the spool, as is each later run, or dropped if the table is to stand for them.
type pageOutput struct {
	style     Style
	layOutRun func(page, *result.Run, setting)
	// layOutMany, if set, shows more than fewRuns runs at once. Each run then follows only with Details.
	layOutMany func(page, []*result.Run, Style)

	added int
	held  []*result.Run
	spool spool
	// spooled is the page that writes to spool. It is nil until the first run is laid out on it.
	spooled page
}

func (o *pageOutput) Add(run *result.Run) {
	o.added++
	o.held = append(o.held, run)
	if o.added <= fewRuns {
		return
	}
	if o.layOutMany == nil || o.style.Details {
		for _, run := range o.held {
			o.spoolRun(run)
		}
	}
	o.held = nil
}

func (o *pageOutput) spoolRun(run *result.Run) {
	isFirst := o.spooled == nil
	if isFirst {
		p, err := newPage(&o.spool, o.style)
		if err != nil {
			return // Write meets the same error, and returns it
		}
		o.spooled = p
	}
	o.layOutRun(o.spooled, run, setting{Style: o.style, runCount: o.added, isFirst: isFirst, isLoggingOffered: true})
}

func (o *pageOutput) Write(w io.Writer, res *result.Result) error {
	hasRefinementLines := slices.ContainsFunc(res.Inputs, func(in result.Input) bool {
		return in.Reason == nil && in.Error == nil
	})
	err := writePage(w, o.style, func(p page) {
		for i, run := range o.held {
			s := setting{Style: o.style, runCount: o.added, isFirst: i == 0, isLoggingOffered: hasRefinementLines}
			o.layOutRun(p, run, s)
		}
		if o.added > fewRuns && o.layOutMany != nil {
			o.layOutMany(p, res.Runs, o.style)
		}
		if o.spooled != nil {
			p.separate()
		}
	})
	if err != nil || o.spooled == nil {
		return err
	}
	if err := o.spooled.flush(); err != nil {
		return err
	}
	return o.spool.copyTo(w)
}
