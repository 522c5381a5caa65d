// Package accum adds one run's events up to its figures, and to a record of each interval.
package accum

import (
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
)

// Config is what a run is accumulated with.
type Config struct {
	// At is at the event that is being added.
	At       *record.Cursor
	Warnings *record.Warnings
	// Workers, if not empty, limits worker rows and their total to these ids.
	Workers []int
	// Timeline may be nil.
	Timeline *timeline.Builder
	// CPUs, if not 0, stands in for a count that the log does not give.
	CPUs int
	// Next is given each interval in order. It must copy what it keeps.
	Next func(*record.Interval)
}

// Run accumulates one JVM's events. It gives each to the part whose lines it is, and
// holds by value all that [Run.Finish] changes, so that [Run.Snapshot] can copy it.
type Run struct {
	Config
	extent     extent
	header     header
	workers    workerSet
	stats      statsTotals
	sweeps     sweepTotals
	pauses     pauseTotals
	controller controller
	decisions  decisions
	pause      openPause
	collection openCollection
	samples    samples
	summaries  summaries
	intervals  intervals

	isNoted        [256]bool // by wording
	hasSkipped     bool      // some event was outside the range
	hasMoved       bool
	skippedPause   bool
	hasPhases      bool // rows that only G1 logs
	gaps           uint64
	lostLines      calc.Optional[uint64]
	threadFailures record.Occurrences
}

// Snapshot returns a copy that can be finished while the run goes on.
func (r *Run) Snapshot() *Run {
	s := *r
	s.Timeline, s.decisions.kept, s.decisions.ratios = r.Timeline.Clone(), slices.Clone(r.decisions.kept), nil
	s.controller.nextGCRatios = r.controller.nextGCRatios.Clone()
	return &s
}

// Skip takes an event outside the range analysed, for what it says of the JVM and of the next pause.
func (r *Run) Skip(e *logparse.Event) {
	r.noteSetup(e)
	r.controller.keepZones(e) // fixed ones are logged only once
	r.workers.forgetOpenSpans()
	r.hasSkipped, r.pauses.hasLast = true, false
	if e.Kind == logparse.KindPause {
		r.skippedPause, r.header.isG1 = true, r.header.isG1 || isG1s(&record.Pause{Title: string(e.Text()), Kind: logparse.PauseKindOf(e.Text())})
	}
	if r.collection.isOpen { // the range ended inside its pause
		return
	}
	switch e.Kind {
	case logparse.KindWanted:
		r.decisions.add(e, r.At.Now, r.maxWorkers().Value, r.controller.target.last)
	case logparse.KindPause:
		if kind := logparse.PauseKindOf(e.Text()); kind.Evacuates() || kind == logparse.PauseFull {
			r.restartCollection()
		}
	default:
	}
	r.collection.IsPartial = true
}

// MoveTo puts the cursor at the first event of a batch, and reports whether the wall clock was set back there.
// A detail does not move the clock, unless it is the run's first line: a sample can lag the lines around it.
func (r *Run) MoveTo(path string, e *logparse.Event) (wasSetBack bool) {
	isFirst := !r.hasMoved
	r.hasMoved = true
	r.At.Place = record.Place{Path: path, Line: e.Line}
	if e.Kind.IsDetail() && !isFirst {
		return false
	}
	return r.At.Advance(e)
}

// NoteSource counts the file at hand among the run's. Call it before adding a file's first event.
func (r *Run) NoteSource() { r.extent.addSource(&r.At.Place) }

// noteSetup takes what a line says of the JVM. Outside the header, only the first of each wording says anything.
func (r *Run) noteSetup(e *logparse.Event) {
	r.isNoted[e.Wording()] = !record.IsHeader(e.Kind)
	r.header.add(e, &r.At.Place)
	r.hasPhases = r.hasPhases || e.Kind == logparse.KindPhase
	if e.Kind.OpensLog() && !r.collection.hasSince {
		r.collection.Since, r.collection.hasSince = r.At.Now, true
	}
}

// AddAll counts a batch of events, and moves the cursor along them.
// Those after the first must have the first's clock, and no earlier time. Details outside pauses go to [Run.AddDetail].
func (r *Run) AddAll(events []logparse.Event) {
	if first := &events[0]; len(events) > 1 || !first.Kind.IsDetail() {
		_, clock := first.Time()
		r.At.IsCurrent = clock != logparse.ClockNone && r.At.Accepts(clock)
	}
	for i := range events {
		switch e := &events[i]; e.Kind {
		case logparse.KindActivated, logparse.KindResumed:
			w := r.workers.known(e)
			r.arriveAt(e)
			r.openSpan(w, e)
		case logparse.KindDeactivated, logparse.KindPaused:
			w := r.workers.known(e)
			r.arriveAt(e)
			r.closeSpan(w, e)
		default:
			if !r.AddPauseDetail(e) {
				r.arriveAt(e)
				r.add(e)
			}
		}
	}
}

func (r *Run) arriveAt(e *logparse.Event) {
	at := r.At
	at.Line = e.Line
	if at.IsCurrent {
		reading, _ := e.Time()
		at.Follow(reading)
	}
	if !r.isNoted[e.Wording()] {
		r.noteSetup(e)
	}
	if at.IsCurrent {
		if !r.intervals.hasFrom {
			r.startTiming(e, at.Now)
		}
		r.extent.include(at.Now)
		r.intervals.lastLineAt = at.Now
	}
}

func (r *Run) add(e *logparse.Event) {
	switch e.Kind {
	case logparse.KindMutatorStats, logparse.KindConcurrentStats:
		r.stats.add(e, r.enterCollection(e))
	case logparse.KindDirtyingRate:
		r.stats.addDirtying(e, &r.collection)
	case logparse.KindWanted:
		r.decisions.add(e, r.At.Now, r.maxWorkers().Value, r.controller.target.last)
		r.controller.addWanted(e, &r.Config)
	case logparse.KindZones:
		r.enterCollection(e) // it is judged by the zones that held before it
		r.controller.addZones(e, &r.Config)
	case logparse.KindInitialZones:
		r.controller.addZones(e, &r.Config)
	case logparse.KindTarget:
		r.controller.addTarget(e, &r.Config)
	case logparse.KindCardCost:
		r.controller.addCost(e, r.enterCollection(e), &r.Config)
	case logparse.KindHotCardsOverBudget:
		c := r.enterCollection(e)
		c.HotCardsMs, c.FullBudgetMs = calc.AmountOf(e, logparse.FieldHotCardsMs), calc.AmountOf(e, logparse.FieldBudgetMs)
	case logparse.KindPhase:
		r.enterCollection(e) // it may be a collection's only kind of line
		r.pause.add(e)
	case logparse.KindPause:
		r.addPause(e)
	case logparse.KindThreadFailed:
		r.threadFailures.Add(r.At)
	case logparse.KindSweepStats:
		r.addSweepStats(e)
	case logparse.KindSweep, logparse.KindSweepStep, logparse.KindSweepWorkers, logparse.KindSweepInterrupted:
		r.sweeps.add(e, &r.collection.Sweeps, &r.Config)
	default:
	}
}

func (r *Run) startTiming(e *logparse.Event, now time.Duration) {
	if !r.extent.isTimed {
		r.extent.begin(e, now)
		r.Timeline.StartAt(now)
		r.intervals.earliest = math.MinInt64
	}
	r.beginInterval(now)
	r.intervals.isFirst = true
}

func (r *Run) addSweepStats(e *logparse.Event) {
	if _, inPause := e.GCID(); inPause {
		r.enterCollection(e).HasStats = true
	}
	sp, isNew := r.sweeps.addStats(e, &r.controller.wanted, &r.collection.Sweeps, r.At.Now)
	if !isNew {
		return
	}
	r.stats.addSweep(e, &r.collection)
	if sp.Rate == 0 {
		return
	}
	r.addWork(&sp)
	if r.Timeline != nil && r.At.IsCurrent {
		r.Timeline.AddRate(&r.Timeline.ThreadRate, &sp)
	}
}

// LastSpan returns when the span that was closed last began, if it could be timed.
func (r *Run) LastSpan() (openedAt time.Duration, isTimed bool) {
	return r.workers.last.From, r.workers.last.IsTimed
}

// RecordFact takes a "name=value" that g1refine record fetched from the JVM.
func (r *Run) RecordFact(fact string) { r.header.recordFact(fact) }

// IsRun reports whether the lines so far are those of a G1 JVM with something to show.
// The range analysed has no say in it, or it would change the runs' numbers.
func (r *Run) IsRun() bool {
	return r.header.hasRefinement || r.hasPhases || r.skippedPause && r.IsG1() || r.HasOtherFigures()
}

// HasOtherFigures reports whether, refinement lines aside, there are G1's pauses or its threads' CPU time.
func (r *Run) HasOtherFigures() bool {
	return r.IsG1() && (r.pauses.count > 0 || r.collection.endedCount > 0 || r.collection.isOpen) ||
		r.samples.hasLast || r.samples.isCounted || r.summaries.best().workerMs != nil
}

// IsSampled reports whether CPU time was sampled over some of the range.
func (r *Run) IsSampled() bool { return r.samples.isCounted }

// IsG1 reports whether anything so far shows that the collector is G1.
func (r *Run) IsG1() bool {
	return r.header.hasRefinement || r.hasPhases || r.header.isG1 && !r.header.namesOtherCollector
}

// RecordIgnoredFlag takes the name of a flag that the JVM said it ignores.
func (r *Run) RecordIgnoredFlag(name string) {
	r.header.ignoredFlags = append(r.header.ignoredFlags, name)
}

// CountGap notes that lines are missing here, and how many if that is known.
func (r *Run) CountGap(lost calc.Optional[uint64]) {
	r.gaps++
	calc.AddCount(&r.lostLines, lost)
}

// Interrupt ends the collection at hand, whose other lines may be lost, and breaks the timing.
func (r *Run) Interrupt() {
	r.workers.forgetOpenSpans()
	r.endCollection(nil)
	if r.intervals.hasFrom && r.intervals.lastLineAt > r.intervals.from {
		r.endInterval(r.intervals.lastLineAt, nil, nil)
	}
	r.BreakTiming()
}

// BreakTiming makes sure that nothing is timed from before this point.
func (r *Run) BreakTiming() {
	r.workers.forgetOpenSpans()
	r.breakInterval()
}

func (r *Run) breakInterval() {
	r.collection.hasSince, r.pauses.hasLast = false, false
	r.decisions.forget()
	r.intervals.drop()
}
