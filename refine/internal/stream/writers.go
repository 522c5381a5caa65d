package stream

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

const (
	// maxLiveJVMs is how many JVMs may share a stream; one more ends another.
	maxLiveJVMs = 1024
	// startsWhileStopping is how many JVMs may start while one that is shutting down has more to say.
	startsWhileStopping = 128
)

// key tells apart the writers on one stream.
type key struct {
	source string
	pid    uint32
}

// writer is the JVMs that have followed one another under one key.
type writer struct {
	key
	number  uint32
	current *JVM
	aside   []*JVM // earlier ones, which may yet prove to be pieces of a later one's log
	// hasPieces says that one of them has.
	hasPieces bool
}

type writers struct {
	ids    idProbe
	labels labels
	byKey  map[key]*writer
	live   []*JVM // in the order of their starts
	last   *JVM   // where the last event went
	begun  int
}

func (w *writers) keyOf(e *logparse.Event) key {
	return key{w.labels.of(e.Source()), w.ids.processOf(e)}
}

func (w *writers) liveJVM(k key) *JVM {
	if w.last != nil && w.last.key == k {
		return w.last
	}
	if known := w.byKey[k]; known != nil && known.current.run != nil {
		return known.current
	}
	return nil
}

// writerOf returns the live JVM that an event is from, unless it shows a restart; or nil if there is none.
func (w *writers) writerOf(e *logparse.Event) *JVM {
	k := w.keyOf(e)
	if jvm := w.liveJVM(k); jvm != nil || w.last == nil || e.Kind.OpensLog() {
		return jvm
	}
	// A line that lost its start has lost its pid and label too.
	at, clock := e.Time()
	if clock == logparse.ClockNone && w.last.At.Kind != logparse.ClockNone {
		return w.last
	}
	// In a stream without labels, one that appears mid-run is the application's unfinished line.
	if plain := w.liveJVM(key{pid: k.pid}); plain != nil && (at-plain.At.Reading).Abs() < 10*time.Second {
		return plain
	}
	return nil
}

// isApplicationOutput reports whether a line is the application's own, although it has the
// words of a JVM's: it is bare, and that is out of character for its stream.
func (w *writers) isApplicationOutput(e *logparse.Event) bool {
	if !e.IsDoubtful() {
		return false
	}
	if jvm := w.liveJVM(w.keyOf(e)); jvm != nil {
		return jvm.isDecorated
	}
	return e.IsRefinement() || w.last != nil && w.last.isDecorated
}

// route returns the JVM of an event that counts, given its writer's; or nil for an event to be left out.
func (s *Stream) route(e *logparse.Event, jvm *JVM) (_ *JVM, err error) {
	switch {
	case jvm == nil && (!canBeginRun(e) || s.isFromEnded(e)):
		return nil, nil
	case jvm == nil || jvm.isRestartedBy(e):
		if jvm, err = s.begin(e); err != nil {
			return nil, err
		}
	case jvm.isOnEarlierClock(e):
		jvm.noteClash(s.placeOf(e), &jvm.clockFlips)
	}
	if e.Kind == logparse.KindStopping {
		jvm.endsAtStart = s.begun + startsWhileStopping
	}
	s.last, jvm.lastLine = jvm, s.recent.count
	return jvm, nil
}

// canBeginRun rules out the details that are neither part of a pause, nor can be all that a log has.
func canBeginRun(e *logparse.Event) bool {
	return !e.Kind.IsDetail() || hasGCID(e) ||
		e.Kind == logparse.KindSummaryTitle || e.Kind == logparse.KindThreadSample || e.Kind == logparse.KindProcessSample
}

// isFromEnded reports whether a line is from a JVM that was ended to free its memory.
// Beginning it again would give one JVM two runs.
func (s *Stream) isFromEnded(e *logparse.Event) bool {
	w := s.byKey[s.keyOf(e)]
	if w == nil || w.current.hasStopped() {
		return w != nil && e.Kind == logparse.KindStopping
	}
	if reading, _ := e.Time(); e.Kind.OpensLog() && w.current.hasBody() || reading < w.current.At.Reading {
		return false
	}
	s.Warnings.Add(record.WarnJVMLimit, s.placeOf(e), jvmLimitMessage)
	return true
}

var jvmLimitMessage = fmt.Sprintf("more than %d JVMs write to this stream at once, so the later lines of some were left out; "+
	"split the stream, or log each JVM to its own file (file=gc-%%p.log)", maxLiveJVMs)

// begin makes the JVM whose first line e is.
func (s *Stream) begin(e *logparse.Event) (*JVM, error) {
	if s.byKey == nil {
		s.byKey = map[key]*writer{}
	}
	s.begun++
	k := s.keyOf(e)
	w := cmp.Or(s.byKey[k], &writer{key: k, number: uint32(s.begun)})
	jvm := &JVM{writer: w, endsAtStart: math.MaxInt, firstLine: s.recent.count, hasOpened: e.Kind.OpensLog()}
	jvm.At.Place, jvm.startPlace, jvm.start = s.placeOf(e), s.placeOf(e), edgeOf(e)
	s.recent.mayHave(e, jvm) // so that its copy is noticed
	before := w.current
	if before != nil && before.run != nil {
		jvm.follow(before, &s.recent)
		if before.hasOpened && jvm.hasOpened {
			s.end(before)
		} else {
			w.aside, before.endsAtStart = append(w.aside, before), s.begun+startsWhileStopping
		}
	}
	s.makeRoom()
	var err error
	if jvm.run, err = s.Sink.Begin(jvm, e); err == nil {
		w.current, s.byKey[k], s.live = jvm, w, append(s.live, jvm)
	}
	return jvm, err
}

// makeRoom ends the JVMs that shut down many starts ago and then, at the limit, the one that has been silent longest.
func (s *Stream) makeRoom() {
	for i := 0; i < len(s.live); {
		if s.live[i].endsAtStart < s.begun {
			s.end(s.live[i])
		} else {
			i++
		}
	}
	if len(s.live) >= maxLiveJVMs {
		s.end(slices.MinFunc(s.live, func(a, b *JVM) int {
			return cmp.Or(cmp.Compare(a.endsAtStart, b.endsAtStart), cmp.Compare(a.lastLine, b.lastLine))
		}))
	}
}

func (s *Stream) end(jvm *JVM) {
	jvm.run.End()
	isThis := func(other *JVM) bool { return other == jvm }
	jvm.run, s.live, jvm.aside = nil, slices.DeleteFunc(s.live, isThis), slices.DeleteFunc(jvm.aside, isThis)
	if s.last == jvm {
		s.last = nil
	}
}

// Forget makes the next event begin a new JVM. The caller ends the runs.
func (s *Stream) Forget() {
	clear(s.byKey)
	s.live, s.last = nil, nil
}
