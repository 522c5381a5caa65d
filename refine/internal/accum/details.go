package accum

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

// AddPauseDetail takes a detail if it is of a pause, and reports whether it was.
func (r *Run) AddPauseDetail(e *logparse.Event) bool {
	switch e.Kind {
	case logparse.KindPhaseTime, logparse.KindPhaseCount, logparse.KindPauseWorkers, logparse.KindToSpaceExhausted:
		if e.Kind == logparse.KindPauseWorkers && string(e.Text()) == "marking" { // which is no pause
			break
		}
		if id, ok := e.GCID(); ok && r.collection.isOpen && r.collection.ID != calc.Known(uint64(id)) {
			r.endCollection(nil) // while its phases are still at hand
		}
		r.pause.add(e)
	case logparse.KindPauseCPU:
		r.addPauseCPU(e)
	default:
		return false
	}
	return true
}

// AddDetail takes any other detail, which was logged at the given time.
func (r *Run) AddDetail(e *logparse.Event, at time.Duration, inRange bool) {
	switch e.Kind {
	case logparse.KindThreadSample:
		r.samples.addThread(e)
	case logparse.KindProcessSample:
		r.addProcessSample(e, at, inRange)
	case logparse.KindSummaryTitle:
		r.NoteSource()
		r.summaries.begin(e, at, inRange, r.isFromStart(), !r.hasSkipped)
		r.noteAlive(e, at, inRange)
	case logparse.KindMetaspaceUsage:
		if !r.header.hasRefinement { // whose own lines go on to the JVM's end
			r.noteAlive(e, at, inRange)
		}
	case logparse.KindHeapCapacity, logparse.KindHeapRegionSize, logparse.KindPreTouch:
		r.header.addHeapDetail(e)
	default:
		r.summaries.add(e, r.header.cardsPerBuffer())
	}
}

// noteAlive takes a detail as a sign that the JVM lived on, however long ago it logged anything
// else. It reports whether the detail's time is one of the run's.
func (r *Run) noteAlive(e *logparse.Event, at time.Duration, inRange bool) bool {
	if _, clock := e.Time(); !inRange || !r.At.Accepts(clock) || clock == logparse.ClockNone {
		return false
	}
	r.extent.end = max(r.extent.end, at)
	return true
}

// isFromStart reports whether all of the JVM's life so far has been counted.
func (r *Run) isFromStart() bool { return r.header.hasStart && !r.hasSkipped }

func (r *Run) addProcessSample(e *logparse.Event, at time.Duration, inRange bool) {
	r.NoteSource()
	stretch := r.samples.endRound(e, at, inRange, r.isFromStart() && !r.samples.isCounted, &r.workers, r.cards())
	if at-calc.Duration(stretch.ElapsedMs/2) >= r.intervals.startupEnd { // or else it is mostly of start-up
		r.intervals.cpu.Add(&stretch)
	}
	if !r.noteAlive(e, at, inRange) {
		return
	}
	if !r.extent.isTimed {
		r.startTiming(e, at)
	}
	r.extent.include(at)
	if stretch.ElapsedMs > 0 {
		r.Timeline.AddCPU(at-calc.Duration(stretch.ElapsedMs), at, &stretch)
	}
}
