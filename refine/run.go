package refine

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/accum"
	"github.com/g1refine/g1refine/refine/internal/diagnose"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/result"
)

// run joins one JVM to the stages that follow.
type run struct {
	analyzer  *Analyzer
	number    int
	jvm       *stream.JVM
	timeRange timeRange
	figures   *accum.Run
	diagnosis diagnose.Run
	// onPause, if set, is given each pause as soon as its record is whole.
	onPause func(*run, *result.Pause)

	test      *result.Test
	testBuild *string
	warmup    accum.Progress // what had been done when a benchmark's warm-up ended
}

// Add gives the events to the figures: all at once, unless each must be looked at.
func (r *run) Add(events []logparse.Event) (taken int, err error) {
	a, first := r.analyzer, &events[0]
	a.runs.last = r
	if first.Kind == logparse.KindCollector {
		a.reading.clues.collector = string(first.Text())
	}
	if len(events) > 1 || !first.Kind.IsDetail() { // a detail from outside a pause comes alone
		r.figures.NoteSource()
		if !r.timeRange.isSet && a.opts.Observer == nil {
			return r.figures.AddAll(events), nil
		}
	}
	for ; taken < len(events) && err == nil && (taken == 0 || !r.IsOutOfTurn(&events[taken])); taken++ {
		err = r.addOne(events[taken : taken+1])
	}
	return taken, err
}

func (r *run) addOne(events []logparse.Event) error {
	e := &events[0]
	if e.Kind.IsDetail() {
		r.addDetail(e)
		return nil
	}
	if r.timeRange.isSet {
		r.jvm.At.Line = e.Line
		if r.jvm.At.Advance(e); !r.timeRange.admits(e, &r.jvm.At.Clock) {
			r.figures.Skip(e)
			return nil
		}
	}
	r.figures.AddAll(events)
	return r.analyzer.observe(r, e, r.jvm.At.IsCurrent)
}

func (r *run) IsOutOfTurn(e *logparse.Event) bool { return r.figures.IsOutOfTurn(e) }
func (r *run) Interrupt()                         { r.figures.Interrupt() }
func (r *run) End()                               { r.analyzer.runs.end(r) }

func (r *run) MissCollections(e *logparse.Event, count uint32) {
	if r.timeRange.admits(e, &r.jvm.At.Clock) {
		id, _ := e.GCID()
		r.figures.Warnings.Add(record.WarnGap, r.jvm.At.Place, fmt.Sprintf("the %d collections before GC(%d) are missing", count, id))
		r.figures.CountGap(num.Optional[uint64]{})
		r.figures.BreakTiming()
	}
}

// addDetail takes an event that has a time of its own, but must not move the JVM's clock:
// a sample can be a second behind the lines around it.
func (r *run) addDetail(e *logparse.Event) {
	if r.figures.AddPauseDetail(e) { // which needs no time
		return
	}
	clock := r.jvm.At.Clock
	clock.Advance(e)
	inRange, _ := r.timeRange.contains(e, &clock)
	r.figures.AddDetail(e, clock.Now, inRange)
}

func (r *run) addInterval(iv *record.Interval) {
	r.diagnosis.Add(iv)
	if iv.HasPause && r.onPause != nil {
		r.onPause(r, new(diagnose.DescribePause(iv)))
	}
}

// markGap notes that lines are missing here.
func (r *run) markGap(lost num.Optional[uint64]) {
	r.jvm.MarkGap()
	if !r.timeRange.isOutside {
		r.figures.CountGap(lost)
	}
	r.figures.Interrupt()
}

// snapshot returns a copy that can be finished while the run goes on.
func (r *run) snapshot() *run {
	s := *r
	s.figures, s.diagnosis, s.onPause = r.figures.Snapshot(), r.diagnosis.Clone(), nil
	s.figures.Next = s.addInterval
	return &s
}

// finish returns the run's result, or nil if the range leaves it out.
func (r *run) finish(warnings *record.Warnings) *result.Run {
	out, facts := r.figures.Finish()
	firstFile := record.Place{Path: r.jvm.At.Path}
	if len(out.Sources) > 0 {
		firstFile.Path = out.Sources[0]
	}
	isInRange := !r.timeRange.isSet || r.timeRange.hasRefinement || r.figures.IsSampled() || r.figures.HasOtherFigures()
	if !isInRange {
		warnings.Add(record.WarnOutOfRange, firstFile, r.timeRange.whyEmpty(&r.jvm.At.Clock))
		return nil
	}
	r.jvm.Warn(warnings)
	if out.StartS == nil {
		warnings.Add(record.WarnNoClock, firstFile, "the log has no time decorator, so nothing in it can be timed; add uptimenanos")
	}
	out.Number, out.Origin, out.Interleaved = r.number, num.TextOrNil(r.jvm.Origin()), r.jvm.IsJumbled()
	r.attachTest(out)
	r.diagnosis.Finish(out, &facts)
	if needsMoreLogging := r.figures.Annotate(out); needsMoreLogging {
		out.SuggestedLogging = new(LogOption)
	}
	out.Timeline = r.figures.FinishTimeline()
	for _, w := range *warnings {
		if slices.Contains(out.Sources, w.Path) {
			out.Warnings = append(out.Warnings, w)
		}
	}
	return out
}
