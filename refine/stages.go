package refine

import (
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/harness"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/split"
)

// maxWaiting is how many events may wait for a later line before the evidence at hand must do.
const maxWaiting = 512

// addAll takes events through the stages. Nearly all are plain text, or plainly follow the line before
// them and go straight to its run. For any other, the first stages work out whether it counts, and for whom.
func (a *Analyzer) addAll(events []logparse.Event) (err error) {
	in := &a.reading
	for i := 0; i < len(events) && err == nil; i++ {
		switch e := &events[i]; {
		case in.isSettled && e.HasDecoratorsOf(&in.lastRouted) && in.lastRun.jvm.TakeNext(e):
			if e.IsRefinement() {
				in.RefinementLines++
			}
			err = a.addToRun(in.lastRun, e)
		case e.Kind == logparse.KindText && len(a.waiting) == 0:
			err = a.readText(e.Text())
		default:
			err = a.holdIfAmbiguous(e)
			in.isSettled = a.isSettled()
		}
	}
	return err
}

// isSettled reports whether the first stages have no open question about lines like the one routed last.
func (a *Analyzer) isSettled() bool {
	r := a.reading.lastRun
	return r != nil && r == a.runs.last && len(a.waiting) == 0 && !a.harness.MayCutLines() &&
		a.splitter.IsSettledOn(r.jvm, &a.reading.lastRouted)
}

// holdIfAmbiguous passes an event on, unless it must wait for later lines: those that show whether a lone
// number is a pid or a tid, or whether jtreg cut its line short.
func (a *Analyzer) holdIfAmbiguous(e *logparse.Event) error {
	isUndecided := a.splitter.IDs.Observe(e)
	if last := len(a.waiting) - 1; last >= 0 {
		if a.harness.MayBeCut(a.waiting[last]) && harness.IsCut(a.waiting[last], e) {
			a.waiting = a.waiting[:last]
		}
		if !isUndecided || last+1 >= maxWaiting {
			isUndecided = false
			a.splitter.IDs.Decide()
			if err := a.release(); err != nil {
				return err
			}
		}
	}
	if isUndecided || a.harness.MayBeCut(e) {
		a.waiting = append(a.waiting, e.Clone())
		return nil
	}
	return a.classify(e)
}

func (a *Analyzer) release() error {
	waiting := a.waiting
	a.waiting = nil
	for _, e := range waiting {
		if err := a.classify(e); err != nil {
			return err
		}
	}
	return nil
}

// classify sets aside what is not a JVM's own line. The rest goes on to the filter of repeated lines.
func (a *Analyzer) classify(e *logparse.Event) error {
	switch {
	case e.Kind == logparse.KindText:
		return a.readText(e.Text())
	case e.Kind.IsNotice() && e.Kind != logparse.KindGap && e.Kind != logparse.KindRecordedFact:
		return a.applyInputEvent(e)
	case a.splitter.IsApplicationOutput(e):
		return nil
	case e.IsRefinement():
		a.reading.RefinementLines++
	case e.Kind == logparse.KindCollector:
		a.reading.clues.collector = string(e.Text())
	}
	return a.dropRepeats(e)
}

// route finds the run of an event that counts; writer is the JVM that its label and pid name, if any.
func (a *Analyzer) route(e *logparse.Event, writer *split.JVM) error {
	switch {
	case e.Kind.IsDetail():
		return a.routeDetail(e, writer)
	case e.Kind.IsNotice():
		return a.applyInputEvent(e)
	}
	jvm := a.splitter.Route(e, writer, a.reading.Path)
	if jvm == nil {
		return nil
	}
	r, err := a.runOf(jvm, e)
	if err != nil {
		return err
	}
	a.reading.lastRouted, a.reading.lastRun = *e, r
	r.figures.NoteSource()
	return a.addToRun(r, e)
}

// routeDetail gives a detail to its JVM's run. Where there is none, it begins one only if
// it is part of a pause, or can be all that a log has.
func (a *Analyzer) routeDetail(e *logparse.Event, jvm *split.JVM) error {
	if e.Kind == logparse.KindObsoleteOption {
		a.runs.recordIgnoredFlag(string(e.Text()))
		return nil
	}
	_, inPause := e.GCID()
	if jvm == nil && (inPause || e.Kind == logparse.KindSummaryTitle || e.Kind == logparse.KindThreadSample || e.Kind == logparse.KindProcessSample) {
		jvm = a.splitter.Route(e, nil, a.reading.Path)
		if jvm != nil {
			jvm.Advance(e, &a.warnings) // starts its clock
		}
	}
	if jvm == nil {
		return nil
	}
	r, err := a.runOf(jvm, e)
	if err != nil {
		return err
	}
	return a.addToRun(r, e)
}

// addToRun adds an event to its run's figures and diagnosis, and shows it to the observer.
func (a *Analyzer) addToRun(r *run, e *logparse.Event) error {
	if e.Kind.IsDetail() {
		r.addDetail(e)
		return nil
	}
	if lost := r.jvm.Advance(e, &a.warnings); lost != (split.Break{}) {
		r.noteBreak(e, lost)
	}
	if !r.timeRange.admits(e, &r.jvm.At.Clock) {
		r.figures.Skip(e)
		return nil
	}
	r.figures.Add(e)
	if a.opts.Observer == nil {
		return nil
	}
	return a.observe(r, e, r.jvm.At.IsCurrent)
}

func (a *Analyzer) runOf(jvm *split.JVM, e *logparse.Event) (*run, error) {
	if r := a.runs.last; r != nil && r.jvm == jvm {
		return r, nil
	}
	return a.runs.runOf(jvm, e, a.splitter.TakeEnded(), &a.harness)
}

// endRuns is for a point that no JVM's lines go past.
func (a *Analyzer) endRuns() {
	a.splitter.EndAll()
	a.runs.endAll()
}

func (a *Analyzer) observe(r *run, e *logparse.Event, hasTime bool) error {
	if a.opts.Run != 0 && a.opts.Run != r.number {
		return nil
	}
	if len(a.opts.Workers) > 0 {
		if id, ok := e.Count(logparse.FieldWorker); ok && (id >= record.MaxWorkers || !slices.Contains(a.opts.Workers, int(id))) {
			return nil
		}
	}
	rec := &a.record
	rec.Event, rec.Path, rec.Run, rec.At, rec.HasTime = e, a.reading.Path, r.number, r.jvm.At.Now, hasTime
	rec.OpenedAt, rec.IsTimedSpan = r.figures.LastSpan()
	rec.IsTimedSpan = rec.IsTimedSpan && (e.Kind == logparse.KindDeactivated || e.Kind == logparse.KindPaused)
	a.callbackErr = a.opts.Observer.Observe(rec)
	return a.callbackErr
}
