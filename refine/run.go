package refine

import (
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

// run accumulates one JVM's events. All that finish changes is held by value,
// so that snapshot can copy it.
type run struct {
	number    int
	key       streamKey
	opts      *Options
	warnings  *warningList
	test      *Test
	testBuild *string
	warmup    progress // what had been done when a benchmark's warm-up ended

	// lingersUntil is the count of runs begun at which a JVM that stopped is taken to be gone.
	lingersUntil int

	sources []string
	place   place

	isDecorated    bool
	hasRefinement  bool
	hasRange       bool // opts sets one
	isOutsideRange bool // the last event was
	inRange        bool // some refinement event was
	lacksDates     bool // the range needs them

	clock      runClock
	hasStart   bool
	start, end time.Duration
	startTime  time.Time

	header     header
	continuity continuity
	workers    workerSet
	stats      statsTotals
	sweeps     sweepTotals
	pauses     pauseTotals
	controller controllerState
	collection collection
	gaps       uint64
	lostLines  optional[uint64]
	failures   threadFailures

	diagnosis diagnosis
	timeline  *timelineBuilder // nil unless asked for
}

func newRun(number int, key streamKey, opts *Options, warnings *warningList) *run {
	return &run{
		number: number, key: key, opts: opts, warnings: warnings, lingersUntil: math.MaxInt,
		hasRange: opts.From.IsSet() || opts.To.IsSet(),
	}
}

// snapshot returns a copy that can be finished while the run goes on.
func (r *run) snapshot() *run {
	s := *r
	s.diagnosis.trend.buckets = slices.Clone(r.diagnosis.trend.buckets)
	s.timeline = r.timeline.clone()
	return &s
}

// add takes an event, and reports whether it lies in the range asked for.
func (r *run) add(e *logparse.Event, path string) bool {
	if r.place.path != path || r.sources == nil {
		r.sources, r.place.path = append(r.sources, path), path
	}
	r.place.line = e.Line
	r.isDecorated = r.isDecorated || e.IsDecorated()
	if r.clock.advance(e) {
		r.warnings.add(warnClockStep, r.place, "the wall clock was set back; times go on from before the step, "+
			"and no span is timed across it")
		r.breakTiming()
	}
	if isHeader(e.Kind) {
		r.addHeader(e)
	} else {
		r.continuity.bodyEvents++
	}
	if e.IsRefinement() {
		if !r.hasRefinement && r.header.workersPlace.line == 0 {
			r.header.workersPlace = r.place
		}
		r.hasRefinement = true
		r.header.narrowReleases(e.Releases())
	}
	if r.hasRange && !r.checkRange(e) {
		r.controller.keepAims(e)
		return false
	}
	r.inRange = r.inRange || e.IsRefinement()
	if r.clock.isCurrent {
		r.extend(e)
	}
	r.count(e)
	return true
}

// isRoutine reports whether the run is under way, so that addRoutine may be used.
func (r *run) isRoutine() bool {
	return r.inRange && !r.hasRange && r.isDecorated && r.diagnosis.slice.hasStart
}

// addRoutine is add for nearly all of a busy log: a worker's line from this JVM,
// a moment after the last line. It reports false, and does nothing, for any other.
func (r *run) addRoutine(e *logparse.Event, pid uint32) bool {
	c := &r.clock
	reading, kind := e.Time()
	if step := reading - c.reading; step < 0 || step > disorder || kind != c.kind || pid != r.key.pid || e.Source() != r.key.source {
		return false
	}
	c.reading, c.now, c.isCurrent = reading, reading-c.origin, true
	r.place.line, r.end = e.Line, max(r.end, c.now)
	r.continuity.bodyEvents++
	if first, last := e.Releases(); first > r.header.first || last < r.header.last || r.header.last == 0 {
		r.header.narrowReleases(first, last)
	}
	if e.Kind <= logparse.KindResumed {
		r.openSpan(e)
	} else {
		r.closeSpan(e)
	}
	return true
}

func (r *run) addHeader(e *logparse.Event) {
	r.header.add(e)
	if e.Kind == logparse.KindParallelWorkers {
		r.header.workersPlace = r.place
	}
	if e.Kind.OpensLog() && !r.collection.hasSince {
		r.collection.since, r.collection.hasSince = r.clock.now, true
	}
}

func (r *run) checkRange(e *logparse.Event) bool {
	inside := true
	if from := &r.opts.From; from.IsSet() {
		offset, ok := from.offset(e, &r.clock)
		inside, r.lacksDates = ok && offset >= 0, !ok
	}
	if to := &r.opts.To; to.IsSet() {
		offset, ok := to.offset(e, &r.clock)
		inside, r.lacksDates = inside && ok && offset <= 0, r.lacksDates || !ok
	}
	if r.isOutsideRange = !inside; r.isOutsideRange {
		if !r.collection.isOpen {
			r.collection.hasSince = false
		}
		r.workers.forgetOpenSpans()
	}
	return inside
}

func (r *run) extend(e *logparse.Event) {
	now := r.clock.now
	if !r.hasStart {
		r.hasStart, r.start, r.end = true, now, now
		if wall, ok := e.Wall(); ok {
			r.startTime = wall.In(time.FixedZone("", int(e.ZoneOffset()/time.Second)))
		}
		r.timeline.startAt(now)
	}
	r.start, r.end = min(r.start, now), max(r.end, now)
	if !r.diagnosis.slice.hasStart {
		r.diagnosis.slice.begin(now)
	}
}

func (r *run) count(e *logparse.Event) {
	switch e.Kind {
	case logparse.KindActivated, logparse.KindResumed:
		r.openSpan(e)
	case logparse.KindDeactivated, logparse.KindPaused:
		r.closeSpan(e)
	case logparse.KindStopping:
		r.continuity.hasStopped = true
	case logparse.KindMutatorStats, logparse.KindConcurrentStats:
		r.addStats(e)
	case logparse.KindDirtyingRate:
		r.addDirtying(e)
	case logparse.KindWanted:
		r.addWanted(e)
	case logparse.KindInitialZones, logparse.KindZones, logparse.KindTarget:
		r.addAims(e)
	case logparse.KindCardCost, logparse.KindPhase:
		r.addCardCost(e)
	case logparse.KindPause:
		r.addPause(e)
	case logparse.KindThreadFailed:
		r.failures.add(r.place, r.clock.now)
	case logparse.KindSweep, logparse.KindSweepStats, logparse.KindSweepStep, logparse.KindSweepWorkers,
		logparse.KindSweepInterrupted:
		r.addSweepLine(e)
	default:
	}
}

// markGap notes that lines are missing here.
func (r *run) markGap(lost optional[uint64]) {
	r.continuity.pauseSinceGap = false
	if !r.isOutsideRange {
		r.gaps++
		if lost.known {
			r.lostLines = known(num.SaturatingAdd(r.lostLines.value, lost.value))
		}
	}
	r.breakTiming()
}

// breakTiming makes sure that nothing is timed from before this point.
func (r *run) breakTiming() {
	r.workers.forgetOpenSpans()
	r.endCollection(logparse.PauseUnknown, 0)
	r.collection.hasSince = false
	r.diagnosis.slice = slice{}
}
