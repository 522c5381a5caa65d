package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine"
)

// traceEncoder writes the Trace Event format, which Perfetto opens. Each run is a process. The workers, the
// pauses and the sweeps are its threads, with a slice for each span of work.
// The backlog and what G1 aims for are counters.
type traceEncoder struct {
	// endOf has every track that has been named so far, with the end of its last slice.
	endOf map[track]time.Duration
}

func newTraceEncoder() *traceEncoder { return &traceEncoder{endOf: map[track]time.Duration{}} }

// These enclose the list of a trace's events.
const (
	traceOpening = `{"displayTimeUnit":"ms","traceEvents":[`
	traceEnding  = "\n]}\n"
)

// These are the kinds of trace event, which the format calls phases.
const (
	phaseSlice   = "X"
	phaseInstant = "i"
	phaseCounter = "C"
)

// track is a thread of a trace, on which Perfetto draws slices.
type track struct{ run, thread int }

// These are the ids of a trace's threads. Counters belong to trackProcess, and worker n has trackWorker0 + n.
const (
	trackProcess = iota
	trackPauses
	trackSweeps
	trackCycles
	trackSteps
	trackWorker0 = 100
)

// A thread whose slices overlap gets further lanes. Lane n has the thread's id plus n times laneStride.
const (
	laneStride = 1_000_000
	maxLanes   = 16
)

func (t *traceEncoder) appendEvent(dst []byte, r *refine.Record) []byte {
	if !r.HasTime {
		return dst
	}
	// An event with a duration is logged at its end. The bound keeps a damaged number from overflowing.
	const longestMs = 1e9
	ms, _ := r.Decimal(logparse.FieldDurationMs)
	began := r.At - time.Duration(min(max(ms, 0), longestMs)*float64(time.Millisecond))
	switch r.Kind {
	case logparse.KindDeactivated, logparse.KindPaused:
		dst = t.span(dst, r)
	case logparse.KindPause:
		dst = t.slice(dst, r, trackPauses, r.Text(), began)
	case logparse.KindSweep:
		return t.slice(dst, r, trackSweeps, []byte("sweep"), began)
	case logparse.KindDirtyingRate:
		return dst // its field "pending" is not the backlog, and neither is a sweep's
	case logparse.KindSweepStep:
		if string(r.Text()) == "Cycle" {
			dst = t.slice(dst, r, trackCycles, r.Text(), began)
		} else {
			dst = t.slice(dst, r, trackSteps, r.Text(), began)
		}
	case logparse.KindWanted:
		dst = t.counter(dst, r, "wanted threads", logparse.FieldThreads)
	case logparse.KindTarget:
		return t.counter(dst, r, "target", logparse.FieldTarget)
	case logparse.KindZones, logparse.KindInitialZones:
		dst = t.counter(dst, r, "green zone", logparse.FieldGreen)
		dst = t.counter(dst, r, "yellow zone", logparse.FieldYellow)
		dst = t.counter(dst, r, "red zone", logparse.FieldRed)
	default:
	}
	return t.counter(dst, r, "backlog", logparse.FieldPending)
}

// span appends a worker's span, given the event that closes it.
func (t *traceEncoder) span(dst []byte, r *refine.Record) []byte {
	worker, ok := r.Count(logparse.FieldWorker)
	if !ok || worker >= laneStride-trackWorker0 {
		return dst
	}
	cards, _ := r.Count(logparse.FieldRefined)
	buffers, _ := r.Count(logparse.FieldRefinedBuffers)
	name := "refine"
	if cards == 0 && buffers == 0 {
		name = "idle"
	}
	if r.IsTimedSpan {
		return t.slice(dst, r, trackWorker0+int(worker), []byte(name), r.OpenedAt)
	}
	// The span's start is not logged, so it is shown as an instant on its thread.
	dst = t.open(dst, r, trackWorker0+int(worker), phaseInstant, []byte(name), r.At)
	dst = append(dst, `,"s":"t"`...)
	return appendArgs(dst, r.Event)
}

// makeRoom returns a lane and a start for a slice at which it crosses no other slice, since Perfetto forbids that.
//
// A slice's start is worked out from its exact length and from its end, on a clock that may count whole milliseconds.
// So it can seem to lie just inside the slice before, and is then moved to that slice's end. A slice that overlaps
// by more than a millisecond, as happens when two JVMs' lines are blended, goes to a further lane of the thread.
func (t *traceEncoder) makeRoom(run, thread int, began time.Duration) (lane int, start time.Duration) {
	began = max(began, 0)
	lane = thread
	for t.endOf[track{run, lane}]-began > time.Millisecond && lane/laneStride < maxLanes-1 {
		lane += laneStride
	}
	return lane, max(began, t.endOf[track{run, lane}])
}

// slice appends a slice that ends at the event.
func (t *traceEncoder) slice(dst []byte, r *refine.Record, thread int, name []byte, began time.Duration) []byte {
	lane, began := t.makeRoom(r.Run, thread, began)
	ended := max(began, r.At)
	dst = t.open(dst, r, lane, phaseSlice, name, began)
	t.endOf[track{r.Run, lane}] = ended
	dst = append(dst, `,"dur":`...)
	dst = appendMicroseconds(dst, ended-began)
	return appendArgs(dst, r.Event)
}

// appendArgs ends a trace event's object with the fields of the log's event.
func appendArgs(dst []byte, e *logparse.Event) []byte {
	dst = append(dst, `,"args":{`...)
	start := len(dst)
	dst = appendJSONMembers(dst, e)
	if len(dst) > start {
		dst = slices.Delete(dst, start, start+1) // the first member's comma
	}
	return append(dst, "}}"...)
}

// counter appends a counter's new value, if the event has the field.
func (t *traceEncoder) counter(dst []byte, r *refine.Record, name string, f logparse.Field) []byte {
	value, ok := r.Count(f)
	if !ok {
		return dst
	}
	dst = t.open(dst, r, trackProcess, phaseCounter, []byte(name), r.At)
	dst = append(dst, `,"args":{"value":`...)
	dst = appendUint(dst, value)
	return append(dst, "}}"...)
}

// open starts a trace event's object, after naming its process and its thread if they are new.
func (t *traceEncoder) open(
	dst []byte, r *refine.Record, thread int, phase string, name []byte, at time.Duration,
) []byte {
	dst = t.nameTrack(dst, r, trackProcess)
	dst = t.nameTrack(dst, r, thread)
	dst = append(dst, ",\n"+`{"ph":"`...)
	dst = append(dst, phase...)
	dst = append(dst, `","pid":`...)
	dst = appendUint(dst, uint64(r.Run))
	dst = append(dst, `,"tid":`...)
	dst = appendUint(dst, uint64(thread))
	dst = append(dst, `,"name":`...)
	dst = appendJSONString(dst, name)
	dst = append(dst, `,"ts":`...)
	return appendMicroseconds(dst, at)
}

// nameTrack appends the event that names a process or a thread, unless it has been named already.
func (t *traceEncoder) nameTrack(dst []byte, r *refine.Record, thread int) []byte {
	if _, isNamed := t.endOf[track{r.Run, thread}]; isNamed {
		return dst
	}
	// A trace's first event is always a name, so that is the only one without a comma before it.
	if len(t.endOf) > 0 {
		dst = append(dst, ',')
	}
	t.endOf[track{r.Run, thread}] = 0
	kind, name := "thread_name", threadName(thread)
	if thread == trackProcess {
		kind, name = "process_name", fmt.Sprintf("run %d: %s", r.Run, r.Path)
	}
	dst = fmt.Appendf(dst, "\n"+`{"ph":"M","pid":%d,"tid":%d,"name":%q,"args":{"name":`, r.Run, thread, kind)
	dst = appendJSONString(dst, []byte(name))
	return append(dst, "}}"...)
}

var trackNames = map[int]string{
	trackPauses: "pauses",
	trackSweeps: "sweeps",
	trackCycles: "sweep cycles",
	trackSteps:  "sweep steps",
}

func threadName(thread int) string {
	switch {
	case thread >= laneStride:
		return threadName(thread%laneStride) + ", overlapping"
	case thread >= trackWorker0:
		return fmt.Sprintf("worker %d", thread-trackWorker0)
	default:
		return trackNames[thread]
	}
}
