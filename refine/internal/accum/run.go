// Package accum adds up the events of one JVM. It gives the run's figures, and divides the run into
// [record.Interval]s, from which package periods works out the cost and package diagnose the verdict. Every pause ends
// an interval. So do a gap, the end of the log, and the end of a span that comes a second or more into an interval.
// The package measures and never judges, and its memory does not grow with the log.
//
// A [Run] is a state machine that takes events in the order of the log:
//
//  1. Each event moves the cursor, and goes to the part that keeps its kind of line: the JVM's set-up (header.go),
//     the workers' spans (workers.go), the JVM's own totals (stats.go), the sweeps of JDK 26 on (sweeps.go), the
//     controller (controller.go), or CPU time (cpu.go and remset.go).
//  2. The JVM logs a pause's own line last. So the lines inside a pause are gathered first: its phase rows in an
//     openPause (phases.go), and the totals and the controller's figures in an openCollection (collection.go).
//     A collection is a young or mixed pause, together with what happened since the one before.
//  3. The pause's own line completes both, adds them to the run's totals (pauses.go), and ends the interval
//     (intervals.go). Where pauses are not logged, the first line with the next GC id does that.
//  4. The interval is handed to [Config.Next] a little later, because the pause's CPU time is logged after the pause.
//  5. [Run.Finish] ends the last interval and returns the figures (finish.go). [Run.Annotate] adds the sentences on
//     what is estimated or missing (notes.go).
//
// For example, these lines give one interval:
//
//	[1.100s] Activated worker 0, current: 900
//	[1.102s] Deactivated worker 0, cards: 300, refined 600, rate 300.00c/ms
//	[1.295s] GC(4) GC refinement: goal: 400 + 0 / 20.00ms, actual: 500 / 3.00ms,
//	[1.300s] GC(4) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 10.000ms
//	[1.300s] GC(4) User=0.02s Sys=0.00s Real=0.01s
//
// The first two make a span of 600 cards in 2 ms. The third opens collection 4, with 500 pending cards that cost 3 ms.
// The fourth ends the collection and the interval, and the fifth adds 20 ms of CPU time and hands the interval on.
//
// To read a new kind of line, add a case to Run.add, or to [Run.AddDetail] if its kind is a detail. To pass a new
// figure on to the rules, add a field to [record.Collection] or [record.Pause], and fill it in collection.go.
package accum

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
)

// Config is what a [Run] is set up with.
type Config struct {
	// Warnings collects the faults that are found in the lines.
	Warnings *record.Warnings
	// Workers, unless it is empty, limits the worker rows and their total to these ids.
	Workers []int
	// Timeline is given the data for charts. It is nil if none are wanted.
	Timeline *timeline.Builder
	// CPUs, unless it is 0, is the number of CPUs to assume if the log does not give one.
	CPUs int
	// Next is called with each interval, in order. The record is reused, so Next must copy what it keeps.
	Next func(*record.Interval)
}

// Run adds up one JVM's events. Set its Config, and leave the rest zero.
//
// It holds by value all that [Run.Finish] changes, apart from the timeline, which [Run.Snapshot] clones.
type Run struct {
	Config
	// At is the cursor, which is at the event that is being added. Callers may read it.
	At record.Cursor

	extent     extent
	header     header
	workers    workerSet
	stats      statsTotals
	sweeps     sweepTotals
	pauses     pauseTotals
	controller controller
	decisions  decisions
	samples    samples
	summaries  summaries

	pause      openPause
	collection openCollection
	intervals  intervals
	titles     titleCache

	// seenFormats marks the message formats of which a further line says nothing new about the JVM's set-up.
	seenFormats [256]bool
	hasMoved    bool
	// hasSkipped reports whether some event was outside the range analysed, and hasSkippedPause whether a pause was.
	hasSkipped, hasSkippedPause bool

	gaps           uint64
	lostLines      calc.Optional[uint64]
	threadFailures record.Occurrences
}

// chart returns the timeline if the line at the cursor can be placed on it, and otherwise nil.
func (r *Run) chart() *timeline.Builder {
	if !r.At.IsCurrent {
		return nil
	}
	return r.Timeline
}

// Snapshot returns a copy that can be finished without changing the run. The copy must be given no further events,
// and must be finished before the run is given any.
func (r *Run) Snapshot() *Run {
	s := *r
	s.Timeline = r.Timeline.Clone()
	return &s
}

// MoveTo puts the cursor at the first event of a batch, and reports whether the wall clock was set back there.
// A detail does not move the clock, unless it is the run's first line, because a sample can lag the lines around it.
func (r *Run) MoveTo(path string, e *logparse.Event) (wasSetBack bool) {
	isFirst := !r.hasMoved
	r.hasMoved = true
	r.At.Place = record.Place{Path: path, Line: e.Line}
	if e.Kind.IsDetail() && !isFirst {
		return false
	}
	return r.At.Advance(e)
}

// NoteSource counts the cursor's file among the run's sources. Call it before adding the first event of a file.
func (r *Run) NoteSource() { r.extent.addSource(r.At.Place) }

// AddAll adds a batch of events, and moves the cursor through them. The cursor must be at the first one. The others
// must have the same kind of clock and no earlier time. Details from outside a pause go to [Run.AddDetail] instead.
func (r *Run) AddAll(events []logparse.Event) {
	if first := &events[0]; len(events) > 1 || !first.Kind.IsDetail() {
		_, clock := first.Time()
		r.At.IsCurrent = clock != logparse.ClockNone && r.At.Accepts(clock)
	}
	for i := range events {
		e := &events[i]
		if e.Kind.IsDetail() && r.AddPauseDetail(e) {
			continue
		}
		// Every other event moves the cursor, and extends the run to it.
		r.At.Line = e.Line
		if r.At.IsCurrent {
			reading, _ := e.Time()
			r.At.Follow(reading)
			r.extent.include(r.At.Now)
			r.intervals.lastLineAt = r.At.Now
			if !r.intervals.isTiming {
				r.startTiming(e, r.At.Now)
			}
		}
		if !r.seenFormats[e.FormatID()] {
			r.noteSetup(e)
		}
		// Workers' lines are most of a large log, so they are tested for first.
		switch e.Kind {
		case logparse.KindActivated, logparse.KindResumed, logparse.KindDeactivated, logparse.KindPaused:
			r.addWorkerLine(e)
		default:
			r.add(e)
		}
	}
}

// noteSetup takes what a line says about the JVM's release and set-up.
func (r *Run) noteSetup(e *logparse.Event) {
	r.seenFormats[e.FormatID()] = !record.IsHeader(e.Kind)
	r.header.add(e, r.At.Place)
	if e.Kind.OpensLog() && !r.collection.hasSince {
		r.collection.Since = r.At.Now
		r.collection.hasSince = true
	}
}

// add takes any event that is neither a worker's line nor a detail.
func (r *Run) add(e *logparse.Event) {
	switch e.Kind {
	case logparse.KindMutatorStats:
		r.stats.addMutator(e, r.enterCollection(e))
	case logparse.KindConcurrentStats:
		r.stats.addConcurrent(e, r.enterCollection(e))
	case logparse.KindDirtyingRate:
		r.stats.addDirtying(e, &r.collection)

	case logparse.KindWanted:
		r.addDecision(e)
		r.addWanted(e)
	case logparse.KindInitialZones:
		r.addZones(e)
	case logparse.KindZones:
		r.enterCollection(e) // This comes first, because a pause is judged by the zones that held before it.
		r.addZones(e)
	case logparse.KindTarget:
		r.addTarget(e)
	case logparse.KindCardCost:
		r.addCost(e)
	case logparse.KindHotCardsOverBudget:
		c := r.enterCollection(e)
		c.HotCardsMs = calc.AmountOf(e, logparse.FieldHotCardsMs)
		c.FullBudgetMs = calc.AmountOf(e, logparse.FieldBudgetMs)
	case logparse.KindThreadFailed:
		r.threadFailures.Add(&r.At)

	case logparse.KindPhase:
		r.enterCollection(e) // Phase rows may be all that is logged of a collection.
		r.pause.add(e)
	case logparse.KindPause:
		r.addPause(e)

	case logparse.KindSweep:
		r.addSweep(e)
	case logparse.KindSweepInterrupted:
		r.sweeps.addInterruption(&r.collection.Sweeps)
	case logparse.KindSweepStep:
		r.sweeps.addStep(e, &r.At)
	case logparse.KindSweepWorkers:
		r.sweeps.addWorkers(e)
	case logparse.KindSweepStats:
		r.addSweepStats(e)
	default:
	}
}

// AddPauseDetail takes a detail if it describes a pause, and reports whether it did. Such a line needs no time.
func (r *Run) AddPauseDetail(e *logparse.Event) bool {
	switch e.Kind {
	case logparse.KindPhaseTime, logparse.KindPhaseCount, logparse.KindToSpaceExhausted:
		r.addToPause(e)
	case logparse.KindPauseWorkers:
		if string(e.Text()) != "marking" { // Marking runs beside the application.
			r.addToPause(e)
		}
	case logparse.KindPauseCPU:
		r.addPauseCPU(e)
	default:
		return false
	}
	return true
}

func (r *Run) addToPause(e *logparse.Event) {
	r.endOtherCollection(e) // This comes first, while the other collection's phase rows are still at hand.
	r.pause.add(e)
}

// AddDetail takes any detail that [Run.AddPauseDetail] does not. It does not move the cursor, so the caller gives the
// time at which the line was logged, and whether that is inside the range analysed.
func (r *Run) AddDetail(e *logparse.Event, at time.Duration, inRange bool) {
	switch e.Kind {
	case logparse.KindThreadSample:
		r.samples.addThread(e)
	case logparse.KindProcessSample:
		r.NoteSource()
		r.addProcessSample(e, at, inRange)
	case logparse.KindSummaryTitle:
		r.NoteSource()
		r.addSummaryTitle(e, at, inRange)
		r.noteAlive(e, at, inRange)
	case logparse.KindMetaspaceUsage:
		// The JVM logs this as it exits. A log with refinement lines has later lines of its own.
		if !r.header.hasRefinement {
			r.noteAlive(e, at, inRange)
		}
	case logparse.KindHeapCapacity, logparse.KindHeapRegionSize, logparse.KindPreTouch:
		r.header.addHeapDetail(e)
	default:
		r.summaries.add(e, r.header.cardsPerBuffer())
	}
}

// noteAlive extends the run to a detail's time, since the line shows that the JVM lived that long. It reports whether
// that time is one of the run's: inside the range, and on the run's clock.
func (r *Run) noteAlive(e *logparse.Event, at time.Duration, inRange bool) bool {
	_, clock := e.Time()
	if !inRange || clock == logparse.ClockNone || !r.At.Accepts(clock) {
		return false
	}
	r.extent.end = max(r.extent.end, at)
	return true
}

// Skip takes an event that lies outside the range analysed. It counts in no figure, but it may tell of the JVM's
// set-up, or of what led up to the first pause inside the range.
func (r *Run) Skip(e *logparse.Event) {
	r.hasSkipped = true
	r.noteSetup(e)
	r.workers.forgetOpenSpans()
	r.pauses.forgetLast()

	var pauseKind logparse.PauseKind
	switch e.Kind {
	case logparse.KindInitialZones, logparse.KindZones:
		r.controller.setZones(e) // Zones that are fixed are logged only once.
	case logparse.KindPause:
		pauseKind = logparse.PauseKindOf(e.Text())
		r.hasSkippedPause = true
		r.header.isG1 = r.header.isG1 || isLoggedOnlyByG1(pauseKind, string(e.Text()))
	default:
	}

	if r.collection.isOpen { // The range ended inside this collection's pause.
		return
	}
	if e.Kind == logparse.KindWanted {
		r.addDecision(e)
	}
	if pauseKind.Evacuates() || pauseKind == logparse.PauseFull {
		r.restartCollection(r.At.Now)
	}
	r.collection.IsPartial = true
}

// RecordFact takes the text of a fact that "g1refine record" added to the log.
func (r *Run) RecordFact(fact string) { r.header.recordFact(fact) }

// RecordIgnoredFlag takes the name of a flag that the JVM said it ignores.
func (r *Run) RecordIgnoredFlag(name string) {
	r.header.ignoredFlags = append(r.header.ignoredFlags, name)
}

// CountGap notes that lines are missing at the cursor, and how many if that is known.
func (r *Run) CountGap(lostLines calc.Optional[uint64]) {
	r.gaps++
	calc.AddCount(&r.lostLines, lostLines)
}

// Interrupt takes a gap whose place is known: it lies between the last line and the next, as when the log says that
// lines were dropped. The time up to the last line still counts, so the collection and the interval end there.
// Nothing is timed across the gap.
func (r *Run) Interrupt() {
	r.workers.forgetOpenSpans()
	r.collection.IsBesideGap = true
	r.endCollection(nil)
	if iv := &r.intervals; iv.isTiming && iv.lastLineAt > iv.from {
		r.endInterval(iv.lastLineAt, nil, nil)
	}
	r.dropInterval()
}

// BreakTiming takes a gap whose place is not known, because only a jump in the GC ids shows it. It lies somewhere in
// the open interval, so unlike [Run.Interrupt], this leaves all of that interval's time out of the run.
func (r *Run) BreakTiming() {
	r.workers.forgetOpenSpans()
	r.dropInterval()
}

// LastSpan returns when the span that closed last began, if that is known.
func (r *Run) LastSpan() (openedAt time.Duration, isTimed bool) {
	return r.workers.lastSpan.From, r.workers.lastSpan.IsTimed
}

// IsG1 reports whether anything so far shows that the collector is G1.
func (r *Run) IsG1() bool {
	h := &r.header
	return h.hasRefinement || h.hasCardRows || h.isG1 && !h.namesOtherCollector
}

// IsRun reports whether the lines so far are those of a G1 JVM with something to show. The range analysed has no say
// in this, or it would change the numbers of the runs.
func (r *Run) IsRun() bool {
	return r.header.hasRefinement || r.header.hasCardRows || r.hasSkippedPause && r.IsG1() || r.HasOtherFigures()
}

// HasOtherFigures reports whether the run has figures that need no refinement lines: G1's pauses, or the CPU time of
// its threads.
func (r *Run) HasOtherFigures() bool {
	hasPauses := r.pauses.count > 0 || r.collection.endedCount > 0 || r.collection.isOpen
	hasCPUTime := r.samples.exist() || r.summaries.best().workerMs != nil
	return hasPauses && r.IsG1() || hasCPUTime
}

// IsSampled reports whether CPU time was sampled over some of the range analysed.
func (r *Run) IsSampled() bool { return r.samples.hasCounted }

// isFromStart reports whether all of the JVM's life so far has been counted.
func (r *Run) isFromStart() bool { return r.header.hasStart && !r.hasSkipped }
