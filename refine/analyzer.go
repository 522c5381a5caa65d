package refine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/result"
)

// Analyzer analyses one log, given as one stream or as several in order.
// [Analyzer.Result] may be called from another goroutine while it reads.
type Analyzer struct {
	mu       sync.Mutex
	opts     Options
	inputs   []result.Input
	reading  reading
	warnings record.Warnings
	harness  harness.Reader
	stream   stream.Stream
	runs     runList
	// mayBeCut is a line that only the next can show to be whole.
	mayBeCut *logparse.Event
	record   Record
	// callbackErr is from a callback in opts, and ends the whole analysis.
	callbackErr error
}

// reading is the state of the input at hand.
type reading struct {
	result.Input
	isOpen bool
	totals logparse.Totals
	clues  clues
}

// NewAnalyzer returns an Analyzer that has read nothing. It does not use opts.TakeRun.
func NewAnalyzer(opts Options) *Analyzer {
	a := &Analyzer{opts: opts}
	a.stream.Sink, a.stream.Warnings = sink{a}, &a.warnings
	a.runs = runList{opts: &a.opts, warnings: &a.warnings}
	return a
}

// Read analyses r, under the name path, as the continuation of what was read
// before. What came before an error is kept.
func (a *Analyzer) Read(ctx context.Context, path string, r io.Reader) error {
	a.beginInput(path, path, 0)
	err := a.decode(ctx, r)
	if ctx.Err() != nil {
		return cmp.Or(err, a.endInput(nil))
	}
	return a.endInput(err)
}

// Result returns the analysis of what has been read so far, and changes nothing. During a
// Read, the last few lines are left out if only later ones can tell whose they are.
func (a *Analyzer) Result() *result.Result {
	a.mu.Lock()
	defer a.mu.Unlock()
	res := newResult()
	res.Inputs = append(res.Inputs, a.inputs...)
	if a.reading.isOpen {
		res.Inputs = append(res.Inputs, a.reading.Input)
	}
	warnings := slices.Clone(a.warnings)
	a.runs.fill(res, &warnings)
	res.Warnings = append(res.Warnings, warnings...)
	return res
}

func (a *Analyzer) beginInput(path, name string, repeated int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading = reading{Input: result.Input{Path: path, Name: name, Helpers: []result.LeftOutHelper{}}, isOpen: true}
	a.stream.BeginInput(path, repeated)
}

func (a *Analyzer) decode(ctx context.Context, r io.Reader) error {
	totals, err := logparse.Read(ctx, r, logparse.Options{Jobs: a.opts.Jobs}, a.handle)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading.totals, a.reading.Lines = totals, totals.Lines
	return err
}

// endInput notes the fault that ended the input or, if there was none, one in the lines that were held; and returns it.
func (a *Analyzer) endInput(err error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	err = cmp.Or(err, a.release(), a.flush())
	in := &a.reading
	if errors.Is(err, input.ErrDamaged) {
		a.warnings.Add(record.WarnTruncated, record.Place{Path: in.Path, Line: in.Lines}, "the file is damaged; what came before the damage was read")
	}
	switch {
	case err != nil && in.Lines > 0:
		in.Error = new(fmt.Sprintf("after line %d: %v", in.Lines, err))
	case err != nil:
		in.Error = new(err.Error())
	case in.RefinementLines == 0:
		in.Reason = in.clues.reason(in.totals, in.UnrecognizedLines, a.runs.last != nil, a.harness.IsActive())
	}
	in.isOpen = false
	// A followed log is read again under one name after each rotation.
	if last := len(a.inputs) - 1; last >= 0 && a.inputs[last].Path == in.Path && in.Error == nil {
		absorb(&a.inputs[last], in.Input)
	} else {
		a.inputs = append(a.inputs, in.Input)
	}
	return err
}

func absorb(in *result.Input, more result.Input) {
	in.Lines += more.Lines
	in.RefinementLines += more.RefinementLines
	in.UnrecognizedLines += more.UnrecognizedLines
	in.Reason = nil
	if in.RefinementLines == 0 {
		in.Reason = more.Reason
	}
}

func (a *Analyzer) flush() error {
	a.callbackErr = cmp.Or(a.callbackErr, a.runs.pauseErr)
	if a.opts.Observer != nil && a.callbackErr == nil {
		a.callbackErr = a.opts.Observer.Flush()
	}
	return a.callbackErr
}
