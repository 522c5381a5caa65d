package report

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine"
)

// traceEncoder writes Trace Event JSON for Perfetto: a process for each run, a
// thread for each worker, and counters for the backlog and the controller.
type traceEncoder struct {
	// endOf has the tracks that are named so far, and when the last slice on each ended.
	endOf map[track]time.Duration
}

func newTraceEncoder() *traceEncoder { return &traceEncoder{endOf: map[track]time.Duration{}} }

// These enclose the list of a trace's events.
const (
	traceOpening = `{"displayTimeUnit":"ms","traceEvents":[`
	traceEnding  = "\n]}\n"
)

// track is a thread of a trace, on which Perfetto draws slices.
type track struct{ run, thread int }

// Threads of a trace. Workers follow, by id.
const (
	trackProcess = iota
	trackPauses
	trackSweeps
	trackCycles
	trackSteps
	trackWorker0 = 100
)

// Lane n of a thread has the thread's id plus n times laneStride.
const (
	laneStride = 1_000_000
	maxLanes   = 16
)

func (t *traceEncoder) appendEvent(dst []byte, r *refine.Record) []byte {
	if !r.HasTime {
		return dst
	}
	ms, _ := r.Decimal(logparse.FieldDurationMs)
	began := r.At - time.Duration(min(max(ms, 0), 1e9)*float64(time.Millisecond))
	switch r.Kind {
	case logparse.KindDeactivated, logparse.KindPaused:
		dst = t.span(dst, r)
	case logparse.KindPause:
		dst = t.slice(dst, r, trackPauses, r.Text(), began)
	case logparse.KindSweep:
		return t.slice(dst, r, trackSweeps, []byte("sweep"), began)
	case logparse.KindDirtyingRate:
		return dst // its "pending" is no backlog, nor is a sweep's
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
	// Its start is not logged, so it is a moment and not a stretch.
	dst = t.open(dst, r, trackWorker0+int(worker), "i", []byte(name), r.At)
	return appendArgs(append(dst, `,"s":"t"`...), r.Event)
}

// makeRoom finds a slice a place where it crosses no other, which Perfetto does not allow.
//
// A start is worked out from an exact length and an end on a clock that may count whole milliseconds,
// so it can seem to lie just inside the slice before. It then moves to that one's end. Slices that
// overlap by more, as those of two blended JVMs do, go to a further lane of the thread.
func (t *traceEncoder) makeRoom(run, thread int, began time.Duration) (lane int, start time.Duration) {
	lane, began = thread, max(began, 0)
	for t.endOf[track{run, lane}]-began > time.Millisecond && lane/laneStride < maxLanes-1 {
		lane += laneStride
	}
	return lane, max(began, t.endOf[track{run, lane}])
}

func (t *traceEncoder) slice(dst []byte, r *refine.Record, thread int, name []byte, began time.Duration) []byte {
	thread, began = t.makeRoom(r.Run, thread, began)
	ended := max(began, r.At)
	dst = t.open(dst, r, thread, "X", name, began)
	t.endOf[track{r.Run, thread}] = ended
	return appendArgs(appendThousandths(append(dst, `,"dur":`...), int64(ended-began)), r.Event)
}

// appendArgs ends an event's object with its fields.
func appendArgs(dst []byte, e *logparse.Event) []byte {
	dst = append(dst, `,"args":{`...)
	members := bytes.TrimPrefix(appendJSONMembers(dst, e)[len(dst):], []byte(","))
	return append(append(dst, members...), "}}"...)
}

func (t *traceEncoder) counter(dst []byte, r *refine.Record, name string, f logparse.Field) []byte {
	value, ok := r.Count(f)
	if !ok {
		return dst
	}
	dst = t.open(dst, r, trackProcess, "C", []byte(name), r.At)
	return append(strconv.AppendUint(append(dst, `,"args":{"value":`...), value, 10), "}}"...)
}

// open starts an event's object, after naming its process and thread if they are new.
func (t *traceEncoder) open(dst []byte, r *refine.Record, thread int, phase string, name []byte, at time.Duration) []byte {
	dst = t.name(t.name(dst, r, trackProcess), r, thread)
	dst = append(append(append(dst, ",\n"+`{"ph":"`...), phase...), `","pid":`...)
	dst = strconv.AppendInt(append(strconv.AppendInt(dst, int64(r.Run), 10), `,"tid":`...), int64(thread), 10)
	dst = appendJSONString(append(dst, `,"name":`...), name)
	return appendThousandths(append(dst, `,"ts":`...), int64(at))
}

func (t *traceEncoder) name(dst []byte, r *refine.Record, thread int) []byte {
	if _, isNamed := t.endOf[track{r.Run, thread}]; isNamed {
		return dst
	}
	if len(t.endOf) > 0 { // a trace begins with a name
		dst = append(dst, ',')
	}
	t.endOf[track{r.Run, thread}] = 0
	kind, name := "thread_name", threadName(thread)
	if thread == trackProcess {
		kind, name = "process_name", fmt.Sprintf("run %d: %s", r.Run, r.Path)
	}
	dst = fmt.Appendf(dst, "\n"+`{"ph":"M","pid":%d,"tid":%d,"name":%q,"args":{"name":`, r.Run, thread, kind)
	return append(appendJSONString(dst, []byte(name)), "}}"...)
}

func threadName(thread int) string {
	switch {
	case thread >= laneStride:
		return threadName(thread%laneStride) + ", overlapping"
	case thread >= trackWorker0:
		return fmt.Sprintf("worker %d", thread-trackWorker0)
	default:
		return [...]string{trackPauses: "pauses", trackSweeps: "sweeps", trackCycles: "sweep cycles", trackSteps: "sweep steps"}[thread]
	}
}
