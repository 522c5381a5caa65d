package refine

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/accum"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

// run is one JVM whose log is being read. It passes the JVM's events to figures, and their records to
// diagnosis. Despite its name it may end as no run at all: see [fateKind].
type run struct {
	analyzer *Analyzer
	// number is 0 for a JVM that is known from its first line to be left out.
	number    int
	jvm       *stream.JVM
	timeRange timeRange
	figures   *accum.Run
	diagnosis diagnose.Run
	// onPause, if set, is given each pause as soon as its record is whole.
	onPause func(*run, *result.Pause)
	// inputs are the files that have lines of this JVM, in order.
	inputs []*inputFile

	// These say what the JVM is for, as far as its harness or its recording tells.
	role  result.HelperRole
	test  *result.Test
	build string
	// isCopy reports that the lines only repeat some of an earlier JVM's.
	isCopy bool
	// isResumed reports that this is JMH's own JVM logging again, after a fork has ended its earlier run.
	isResumed bool
	// warmupEnd is what had been done when a benchmark's measurement began. It is used only if hasPhases is
	// set, which means that the harness's text showed where in the log that was.
	warmupEnd accum.Progress
	hasPhases bool
}

// isLeftOutHelper reports whether the JVM's lines are to count for nothing.
func (r *run) isLeftOutHelper() bool {
	return r.isCopy || r.role != result.NoHelper && !r.analyzer.opts.Helpers
}

// Add gives the JVM's next events to the figures. It does so all at once, unless a time range or an observer
// needs to look at each event.
func (r *run) Add(batch stream.Batch) (err error) {
	r.analyzer.runs.last = r
	r.noteInput()
	events := batch.Events
	first := &events[0]
	if wasSetBack := r.figures.MoveTo(batch.Path, first); wasSetBack {
		r.figures.Interrupt()
	}
	if batch.MissingCollections > 0 {
		r.missCollections(first, batch.MissingCollections)
	}
	isLoneDetail := len(events) == 1 && first.Kind.IsDetail() // A detail from outside a pause comes alone.
	if !isLoneDetail {
		r.figures.NoteSource()
	}
	if !isLoneDetail && !r.timeRange.isSet && r.analyzer.opts.Observer == nil {
		r.figures.AddAll(events)
	} else {
		err = r.addEach(batch)
	}
	r.noteAdded(events)
	return err
}

// noteInput counts the file being read among the run's.
func (r *run) noteInput() {
	reading := r.analyzer.reading
	if len(r.inputs) == 0 || r.inputs[len(r.inputs)-1] != reading {
		r.inputs = append(r.inputs, reading)
	}
}

// noteAdded keeps what the events say about the file that they are in.
func (r *run) noteAdded(events []logparse.Event) {
	reading := r.analyzer.reading
	if r.role == result.HelperProbe {
		reading.keepProbeHeader(events)
	}
	if r.isLeftOutHelper() {
		reading.discountHelperLines(events)
	} else if first := &events[0]; first.Kind == logparse.KindCollector {
		reading.clues.collector = string(first.Text())
	}
}

func (r *run) addEach(batch stream.Batch) error {
	for i := range batch.Events {
		if err := r.addOne(batch.Path, batch.Events[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

// addOne takes a slice of one event, which spares it a copy.
func (r *run) addOne(path string, event []logparse.Event) error {
	e := &event[0]
	if e.Kind.IsDetail() {
		r.addDetail(e)
		return nil
	}
	if r.timeRange.isSet {
		r.figures.MoveTo(path, e)
		r.timeRange.moveTo(e, &r.figures.At.Clock)
		if !r.timeRange.isInside() {
			r.figures.Skip(e)
			return nil
		}
	}
	r.figures.AddAll(event)
	return r.analyzer.observe(r, e, r.figures.At.IsCurrent)
}

// End is called by the stream when the JVM's log has ended.
func (r *run) End() { r.analyzer.runs.end(r) }

// missCollections notes that the log lacks count collections just before e.
func (r *run) missCollections(e *logparse.Event, count uint32) {
	r.timeRange.moveTo(e, &r.figures.At.Clock)
	if !r.timeRange.isInside() {
		return
	}
	id, _ := e.GCID()
	r.figures.Warnings.Add(result.WarningGap, r.figures.At.Place,
		fmt.Sprintf("the %d collections before GC(%d) are missing from the log", count, id))
	r.figures.CountGap(calc.Optional[uint64]{})
	r.figures.BreakTiming()
}

// addDetail takes an event that has a time of its own but must not move the JVM's clock. A CPU sample,
// for example, can be a second behind the lines around it.
func (r *run) addDetail(e *logparse.Event) {
	if isPartOfPause := r.figures.AddPauseDetail(e); isPartOfPause {
		return
	}
	clock := r.figures.At.Clock
	clock.Advance(e)
	r.figures.AddDetail(e, clock.Now, r.timeRange.positionOf(e, &clock) == insideRange)
}

// addFact takes the text of a line that "g1refine record" added to the log.
func (r *run) addFact(text string) {
	switch fact := recorded.Parse(text).(type) {
	case recorded.Helper:
		r.role = result.HelperRole(fact)
	case recorded.Test:
		r.test = new(result.Test(fact))
		r.hasPhases = false
	default:
		r.figures.RecordFact(text)
	}
}

// addInterval takes the figures' record of one pause and the time before it.
func (r *run) addInterval(interval *record.Interval) {
	r.diagnosis.Add(interval)
	if interval.HasPause && r.onPause != nil {
		r.onPause(r, new(diagnose.DescribePause(interval)))
	}
}

// markGap notes that lines are missing here. lost is how many, if that is known.
func (r *run) markGap(lost calc.Optional[uint64]) {
	if r.timeRange.isInside() {
		r.figures.CountGap(lost)
	}
	r.figures.Interrupt()
}

// snapshot returns a copy that can be finished without changing the run. Finish it before the run goes on.
func (r *run) snapshot() *run {
	snapshot := *r
	snapshot.figures = r.figures.Snapshot()
	snapshot.figures.Next = snapshot.addInterval
	snapshot.diagnosis = r.diagnosis.Clone()
	snapshot.onPause = nil
	return &snapshot
}

// finish ends the run's figures, and adds its faults to warnings. It returns a function that completes the
// run's result, or nil if the run has nothing in the time range.
//
// That function makes the diagnosis, which is most of the work. It uses nothing that other runs share, so it
// may be called on another goroutine while the reading goes on.
func (r *run) finish(warnings *record.Warnings) (complete func() *result.Run) {
	out, facts := r.figures.Finish()
	firstFile := record.Place{Path: r.figures.At.Path}
	if len(out.Sources) > 0 {
		firstFile.Path = out.Sources[0]
	}
	if !r.hasFiguresInRange() {
		warnings.Add(result.WarningOutOfRange, firstFile, r.timeRange.whyEmpty(&r.figures.At.Clock))
		return nil
	}
	r.jvm.Warn(warnings)
	if out.StartS == nil {
		warnings.Add(result.WarningNoClock, firstFile,
			"the log's lines have no times, so nothing in it can be timed; add the decorator uptimenanos to -Xlog")
	}
	for _, w := range *warnings {
		if slices.Contains(out.Sources, w.Path) {
			out.Warnings = append(out.Warnings, w)
		}
	}
	out.Number = r.number
	out.Origin = calc.TextOrNil(r.jvm.Origin())
	out.Interleaved = r.jvm.IsJumbled()
	r.describePurpose(out)
	return func() *result.Run {
		r.diagnosis.Finish(out, &facts)
		if needsMoreLogging := r.figures.Annotate(out); needsMoreLogging {
			out.SuggestedLogging = new(LogOption)
			if out.Test != nil {
				out.SuggestedLogging = new(ConsoleLogOption)
			}
		}
		out.Timeline = r.figures.FinishTimeline()
		return out
	}
}

func (r *run) hasFiguresInRange() bool {
	return !r.timeRange.isSet || r.timeRange.hasRefinement || r.figures.IsSampled() || r.figures.HasOtherFigures()
}

// describePurpose gives out its role and its test. The test is shared with the harness's reader, which may
// still add a score to it.
func (r *run) describePurpose(out *result.Run) {
	if r.role != result.NoHelper {
		out.Helper = new(r.role)
	}
	if out.Build == nil {
		out.Build = calc.TextOrNil(r.build)
	}
	out.Test = r.test
	if r.test == nil || !r.hasPhases {
		return
	}
	end := r.figures.Progress()
	warmupEnd := r.warmupEnd
	if r.test.Measurement == nil {
		warmupEnd = end
	}
	fillPhase(r.test.Warmup, out, accum.Progress{}, warmupEnd)
	fillPhase(r.test.Measurement, out, warmupEnd, end)
}

// fillPhase gives a benchmark's warm-up or measurement what was done between from and to. It fills in only
// the figures that the log gives for the whole run.
func fillPhase(phase *result.Phase, whole *result.Run, from, to accum.Progress) {
	if phase == nil {
		return
	}
	if whole.Total.RefinedCards != nil {
		phase.RefinedCards = new(to.Cards - min(to.Cards, from.Cards))
	}
	if cards := to.Rated.Cards - from.Rated.Cards; cards > 0 {
		phase.Rate = calc.Rate(cards, to.Rated.Ms-from.Rated.Ms)
	}
	if whole.Stats != nil && whole.Stats.Mutator != nil {
		phase.MutatorCards = new(to.MutatorCards - from.MutatorCards)
	}
	if whole.Pauses != nil {
		phase.Pauses = new(to.Pauses - from.Pauses)
		phase.PauseMs = new(calc.RoundMs(to.PauseMs - from.PauseMs))
	}
}
