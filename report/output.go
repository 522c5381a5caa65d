package report

import (
	"bytes"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/g1refine/g1refine/refine/result"
)

// Output is a command's output, built up one run at a time so that thousands of runs need not be kept.
// Nothing is written before the end, since the list of inputs and the table of many runs come first.
type Output interface {
	// Add takes the next run, and suits [refine.Options.TakeRun]. It may keep the run, which must not change afterwards.
	Add(*result.Run)
	// Write writes the whole output, once. The result's Runs are those that were added, or their Brief copies.
	Write(io.Writer, *result.Result) error
}

// writeAll writes the output of a result that has all its runs.
func writeAll(w io.Writer, res *result.Result, out Output) error {
	for _, run := range res.Runs {
		out.Add(run)
	}
	return out.Write(w, res)
}

// spool keeps what is written to it in memory until it is read back. It compresses all but the last block.
// The output of many runs is so repetitive that it shrinks to about a tenth, and no temporary file is needed.
type spool struct {
	compressed [][]byte
	last       []byte
}

const spoolBlockBytes = 1 << 20

// Write never fails, and never splits p between two blocks.
func (s *spool) Write(p []byte) (int, error) {
	s.last = append(s.last, p...)
	if len(s.last) >= spoolBlockBytes {
		s.compressed = append(s.compressed, bytes.Clone(s2.Encode(nil, s.last)))
		s.last = s.last[:0]
	}
	return len(p), nil
}

// copyTo writes all that was spooled to w, a block at a time.
func (s *spool) copyTo(w io.Writer) error {
	var block []byte
	for _, compressed := range s.compressed {
		var err error
		block, err = s2.Decode(block, compressed)
		if err != nil {
			return err
		}
		if _, err := w.Write(block); err != nil {
			return err
		}
	}
	if len(s.last) == 0 {
		return nil
	}
	_, err := w.Write(s.last)
	return err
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
			o.layOutRun(p, run, setting{Style: o.style, runCount: o.added, isFirst: i == 0, isLoggingOffered: hasRefinementLines})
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
