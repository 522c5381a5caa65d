package refine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
)

// Analyzer analyses one log, given as one stream or as several in order.
// [Analyzer.Result] may be called from another goroutine while it reads.
type Analyzer struct {
	mu       sync.Mutex
	opts     Options
	inputs   []Input
	reading  reading
	warnings warningList
	runs     runSplitter
	ids      idProbe
	harness  harness
	// delayed is an event of a jtreg file, kept until the next shows that jtreg did not cut it.
	delayed     *logparse.Event
	record      Record
	observerErr error
}

// reading is the state of the input at hand.
type reading struct {
	Input
	isOpen bool
	totals logparse.Totals
	clues  clues
}

// NewAnalyzer returns an Analyzer that has read nothing. It uses neither opts.OnRun nor opts.TakeRun.
func NewAnalyzer(opts Options) *Analyzer {
	a := &Analyzer{opts: opts}
	a.runs = runSplitter{opts: &a.opts, warnings: &a.warnings, harness: &a.harness}
	return a
}

// Read analyses r, under the name path, as the continuation of what was read
// before. What came before an error is kept.
func (a *Analyzer) Read(ctx context.Context, path string, r io.Reader) error {
	a.beginInput(path, path)
	err := a.decode(ctx, r)
	if ctx.Err() != nil {
		a.endInput(nil)
	} else {
		a.endInput(err)
	}
	return err
}

// Result returns the analysis of all that has been read so far.
func (a *Analyzer) Result() *Result {
	a.mu.Lock()
	defer a.mu.Unlock()
	_ = a.applyAll(a.ids.release()) // an error recurs in the reading goroutine
	result := newResult()
	result.Inputs = append(result.Inputs, a.inputs...)
	if a.reading.isOpen {
		result.Inputs = append(result.Inputs, a.reading.Input)
	}
	warnings := warningList{list: slices.Clone(a.warnings.list)}
	result.Runs = a.runs.results(&warnings)
	result.Warnings = append(result.Warnings, warnings.list...)
	return result
}

func (a *Analyzer) beginInput(path, name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading = reading{Input: Input{Path: path, Name: name}, isOpen: true}
}

func (a *Analyzer) decode(ctx context.Context, r io.Reader) error {
	totals, err := logparse.Read(ctx, r, logparse.Options{Jobs: a.opts.Jobs}, a.handle)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading.totals, a.reading.Lines = totals, totals.Lines
	return err
}

func (a *Analyzer) endInput(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.delayed != nil {
		err = errors.Join(err, a.admit(a.delayed))
		a.delayed = nil
	}
	if heldErr := errors.Join(a.applyAll(a.ids.release()), a.flush()); err == nil {
		err = heldErr
	}
	in := &a.reading
	if errors.Is(err, input.ErrDamaged) {
		a.warnings.add(warnTruncated, place{in.Path, in.Lines}, "the file is damaged; what came before the damage was read")
	}
	switch {
	case err != nil && in.Lines > 0:
		in.Error = new(fmt.Sprintf("after line %d: %v", in.Lines, err))
	case err != nil:
		in.Error = new(err.Error())
	case in.RefinementLines == 0:
		in.Reason = in.clues.reason(in.totals, in.UnrecognizedLines, a.harness.isActive())
	}
	in.isOpen = false
	// A followed log is read again under one name after each rotation.
	if last := len(a.inputs) - 1; last >= 0 && a.inputs[last].Path == in.Path && in.Error == nil {
		absorb(&a.inputs[last], in.Input)
	} else {
		a.inputs = append(a.inputs, in.Input)
	}
}

func absorb(in *Input, more Input) {
	in.Lines += more.Lines
	in.RefinementLines += more.RefinementLines
	in.UnrecognizedLines += more.UnrecognizedLines
	if in.Reason = nil; in.RefinementLines == 0 {
		in.Reason = more.Reason
	}
}

// stopped returns what should end the whole analysis, and not just one input.
func (a *Analyzer) stopped(ctx context.Context) error {
	if a.observerErr != nil {
		return a.observerErr
	}
	return ctx.Err()
}

func (a *Analyzer) handle(events []logparse.Event) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	isPlain := a.isPlain()
	for i := range events {
		e := &events[i]
		if e.Kind.IsDetail() {
			continue
		}
		if isPlain && e.Kind <= logparse.KindPaused && !a.ids.isCurious(e) && a.runs.last.addRoutine(e, a.ids.processOf(e)) {
			if a.reading.RefinementLines++; a.opts.Observer != nil {
				if err := a.observe(a.runs.last, e); err != nil {
					return err
				}
			}
			continue
		}
		var err error
		switch _, hasLoneID := e.LoneID(); {
		case a.harness.isJtreg():
			err = a.delay(e)
		case hasLoneID || a.ids.isHolding():
			err = a.admit(e)
		default:
			err = a.apply(e)
		}
		if err != nil {
			return err
		}
		isPlain = a.isPlain()
	}
	a.reading.Lines = events[len(events)-1].Line
	return a.flush()
}

// isPlain reports whether events need nothing but adding to their run.
func (a *Analyzer) isPlain() bool {
	r := a.runs.last
	return r != nil && r.isRoutine() && r.place.path == a.reading.Path &&
		!a.harness.isJtreg() && !a.ids.isHolding()
}

func (a *Analyzer) flush() error {
	if a.opts.Observer != nil && a.observerErr == nil {
		a.observerErr = a.opts.Observer.Flush()
	}
	return a.observerErr
}

// delay holds back an event that would still parse if jtreg had cut its line.
func (a *Analyzer) delay(e *logparse.Event) error {
	previous := a.delayed
	a.delayed = nil
	if previous != nil && !isJtregCut(previous, e) {
		if err := a.admit(previous); err != nil {
			return err
		}
	}
	if e.IsOpenEnded() || e.Kind == logparse.KindUnrecognized {
		a.delayed = e.Clone()
		return nil
	}
	return a.admit(e)
}

// admit applies an event, once it is known what its lone number means.
func (a *Analyzer) admit(e *logparse.Event) error {
	if !a.ids.observe(e) {
		return a.apply(e)
	}
	if a.ids.hold(e) {
		return nil
	}
	return a.applyAll(a.ids.release())
}

func (a *Analyzer) applyAll(events []*logparse.Event) error {
	for _, e := range events {
		if err := a.apply(e); err != nil {
			return err
		}
	}
	return nil
}

func (a *Analyzer) apply(e *logparse.Event) error {
	if e.Kind.IsNotice() {
		return a.notice(e)
	}
	key := streamKey{e.Source(), a.ids.processOf(e)}
	if e.IsDoubtful() && !a.runs.isUndecorated(key, e) {
		return nil
	}
	if e.IsRefinement() {
		a.reading.RefinementLines++
	} else if e.Kind == logparse.KindCollector {
		a.reading.clues.collector = string(e.Text())
	}
	if a.runs.isLateFarewell(key, e) {
		return nil
	}
	r, err := a.runs.runFor(key, e)
	if err != nil {
		return err
	}
	if r.add(e, a.reading.Path) && a.opts.Observer != nil {
		return a.observe(r, e)
	}
	return nil
}

func (a *Analyzer) observe(r *run, e *logparse.Event) error {
	if a.opts.Run != 0 && a.opts.Run != r.number {
		return nil
	}
	if len(a.opts.Workers) > 0 {
		if id, ok := e.Count(logparse.FieldWorker); ok && !a.opts.includesWorker(id) {
			return nil
		}
	}
	record := &a.record
	record.Event, record.Path, record.Run, record.At, record.HasTime = e, a.reading.Path, r.number, r.clock.now, r.clock.isCurrent
	record.OpenedAt = r.workers.lastOpenedAt
	record.IsTimedSpan = r.workers.lastWasTimed && (e.Kind == logparse.KindDeactivated || e.Kind == logparse.KindPaused)
	a.observerErr = a.opts.Observer.Observe(&a.record)
	return a.observerErr
}

func (o *Options) includesWorker(id uint64) bool {
	return len(o.Workers) == 0 || id < maxWorkers && slices.Contains(o.Workers, int(id))
}
