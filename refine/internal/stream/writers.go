package stream

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/result"
)

// This file has step 1, which finds the JVM that a line belongs to. It also begins and ends JVMs.

const (
	// maxLiveJVMs is how many JVMs may write to one log at once. One more ends the one that has been silent longest.
	maxLiveJVMs = 1024
	// maxStartsAfterEnd is how many more JVMs may start before one that has shut down, or has been succeeded, is ended.
	// Until then its last lines can still arrive, and it can be compared with its successors.
	maxStartsAfterEnd = 128
)

// writerKey is what tells apart the JVMs that write to one log at the same time.
type writerKey struct {
	// label is what a log shipper put before the line, such as a pod's name, and the hostname decorator.
	label string
	// pid is 0 if the line has none.
	pid uint32
}

// writer is the JVMs that have followed one another under one key, as when a pod is restarted.
type writer struct {
	writerKey
	// number is unique among the stream's writers.
	number  uint32
	current *JVM
	// predecessors has earlier JVMs whose lines may yet turn out to be of the same JVM as later lines.
	predecessors []*JVM
	// hasPieces reports whether that has happened.
	hasPieces bool
}

// writers has all the JVMs of a stream.
type writers struct {
	ids    loneIDs
	labels labels
	byKey  map[writerKey]*writer
	// live has the JVMs that have not been ended, in the order in which they began.
	live []*JVM
	// last is the JVM that got the last batch, or nil.
	last      *JVM
	jvmsBegun int
}

func (w *writers) keyOf(e *logparse.Event) writerKey {
	return writerKey{label: w.labels.of(e.Source()), pid: w.ids.pidOf(e)}
}

// liveJVM returns a writer's current JVM, or nil if it has none or that has been ended.
func (w *writers) liveJVM(key writerKey) *JVM {
	if w.last != nil && w.last.writer.writerKey == key {
		return w.last
	}
	if known := w.byKey[key]; known != nil && known.current.run != nil {
		return known.current
	}
	return nil
}

// jvmOf returns the current JVM of the writer of e, or nil if there is none. It does not look for a restart.
func (w *writers) jvmOf(e *logparse.Event) *JVM {
	key := w.keyOf(e)
	if jvm := w.liveJVM(key); jvm != nil {
		return jvm
	}
	if w.last == nil || e.Kind.OpensLog() {
		return nil
	}
	// A line that has lost its time has lost its pid and its label too.
	at, clock := e.Time()
	if clock == logparse.ClockNone && w.last.clock.Kind != logparse.ClockNone {
		return w.last
	}
	// In a log without labels, what looks like one is the start of a line that the application had not finished,
	// as in "loading | [6.0s] GC(1) ...". A real label would come with another JVM's uptime.
	const sameJVMsTime = 10 * time.Second
	unlabelled := w.liveJVM(writerKey{pid: key.pid})
	if unlabelled != nil && (at-unlabelled.clock.Reading).Abs() < sameJVMsTime {
		return unlabelled
	}
	return nil
}

// isApplicationOutput reports whether the application printed a line that happens to have a JVM's words, such as
// "Stopping 3". Such a line has no decorators, although the JVM's lines do.
func (w *writers) isApplicationOutput(e *logparse.Event) bool {
	if !e.IsDoubtful() {
		return false
	}
	if jvm := w.liveJVM(w.keyOf(e)); jvm != nil {
		return jvm.isDecorated
	}
	return e.IsRefinement() || w.last != nil && w.last.isDecorated
}

// assign returns the JVM that is to get e, given the result of [writers.jvmOf]. That is a new JVM if there was none,
// or if e shows a restart. It returns nil for an event that is to be left out, and with an error.
func (s *Stream) assign(e *logparse.Event, jvm *JVM) (*JVM, error) {
	switch {
	case jvm == nil && (!canBeginRun(e) || s.isFromEndedJVM(e)):
		return nil, nil
	case jvm == nil || jvm.isRestartedBy(e):
		var err error
		jvm, err = s.begin(e)
		if err != nil {
			return nil, err
		}
	case jvm.isOnEarlierClock(e):
		jvm.clockFlips++
		jvm.noteConflict(s.placeOf(e))
	}
	if e.Kind == logparse.KindStopping {
		jvm.expiry = s.jvmsBegun + maxStartsAfterEnd
	}
	jvm.lastBatchLine = s.recent.count
	s.last = jvm
	return jvm, nil
}

// canBeginRun reports whether e may be the first line of a run. A detail may only if it is part of a pause, or if
// a log can consist of such details alone.
func canBeginRun(e *logparse.Event) bool {
	switch e.Kind {
	case logparse.KindSummaryTitle, logparse.KindThreadSample, logparse.KindProcessSample:
		return true
	default:
		return !e.Kind.IsDetail() || hasGCID(e)
	}
}

// isFromEndedJVM reports whether e is a late line of a JVM that was ended to free its memory. Beginning that JVM again
// would give it two runs. If figures are lost by that, it warns.
func (s *Stream) isFromEndedJVM(e *logparse.Event) bool {
	w := s.byKey[s.keyOf(e)]
	if w == nil {
		return false
	}
	ended := w.current
	if ended.hasStopped() {
		return e.Kind == logparse.KindStopping
	}
	at, _ := e.Time()
	isNewJVM := e.Kind.OpensLog() && ended.hasBody() || at < ended.clock.Reading
	if isNewJVM {
		return false
	}
	s.Warnings.AddLazily(result.WarningJVMLimit, s.placeOf(e), func() string {
		return fmt.Sprintf(jvmLimitFormat, maxLiveJVMs)
	})
	return true
}

// begin returns a new JVM whose first line is e, and makes it its writer's current one.
func (s *Stream) begin(e *logparse.Event) (*JVM, error) {
	s.jvmsBegun++
	key := s.keyOf(e)
	w := s.byKey[key]
	if w == nil {
		w = &writer{writerKey: key, number: uint32(s.jvmsBegun)}
	}
	_, hasPID := e.PID()
	_, hasLoneID := e.Origin().PIDOrTID()
	jvm := &JVM{
		writer:         w,
		expiry:         math.MaxInt,
		firstLine:      s.recent.count,
		hasPIDOrTID:    hasPID || hasLoneID,
		startsAtHeader: e.Kind.OpensLog(),
		doubts:         doubts{start: positionOf(e), startPlace: s.placeOf(e)},
	}
	s.recent.markAsSeen(e, jvm) // Its copy may be the very next line.

	if before := w.current; before != nil && before.run != nil {
		jvm.noteSuccessorOf(before, &s.recent)
		if before.startsAtHeader && jvm.startsAtHeader { // Two headers are certainly two JVMs.
			s.end(before)
		} else {
			w.predecessors = append(w.predecessors, before)
			before.expiry = s.jvmsBegun + maxStartsAfterEnd
		}
	}
	s.makeRoom()

	run, err := s.Sink.Begin(jvm, e)
	if err != nil {
		return nil, err
	}
	jvm.run = run
	w.current = jvm
	if s.byKey == nil {
		s.byKey = map[writerKey]*writer{}
	}
	s.byKey[key] = w
	s.live = append(s.live, jvm)
	return jvm, nil
}

// makeRoom ends the JVMs that have expired. If there is still no room for another, it ends the one that would
// expire first or, if none would, the one that has been silent longest.
func (s *Stream) makeRoom() {
	for i := 0; i < len(s.live); {
		if s.live[i].expiry < s.jvmsBegun {
			s.end(s.live[i]) // This removes it from s.live.
		} else {
			i++
		}
	}
	if len(s.live) >= maxLiveJVMs {
		s.end(slices.MinFunc(s.live, func(a, b *JVM) int {
			return cmp.Or(cmp.Compare(a.expiry, b.expiry), cmp.Compare(a.lastBatchLine, b.lastBatchLine))
		}))
	}
}

func (s *Stream) end(jvm *JVM) {
	jvm.run.End()
	jvm.run = nil
	isThis := func(other *JVM) bool { return other == jvm }
	s.live = slices.DeleteFunc(s.live, isThis)
	jvm.writer.predecessors = slices.DeleteFunc(jvm.writer.predecessors, isThis)
	if s.last == jvm {
		s.last = nil
	}
}

// Forget makes the next event begin a new JVM, whoever wrote it. It does not call [Run.End]: the caller ends the
// runs that are open, in the order that it likes.
func (s *Stream) Forget() {
	clear(s.byKey)
	s.live = nil
	s.last = nil
}

// labels gives all the files of a rotated set one label. "grep -H" puts "gc.log.0:" before some lines and "gc.log:"
// before others, and they are all from one JVM.
type labels struct {
	// lastSource and lastLabel are the last question and its answer, which nearly every line repeats.
	lastSource, lastLabel string
	bySource              map[string]string
}

// of returns the label for a line's [logparse.Event.Source].
func (l *labels) of(source string) string {
	if source == l.lastSource {
		return l.lastLabel
	}
	label, isKnown := l.bySource[source]
	if !isKnown {
		if l.bySource == nil || len(l.bySource) >= 4*maxLiveJVMs {
			l.bySource = map[string]string{}
		}
		label = labelOf(source)
		l.bySource[source] = label
	}
	l.lastSource = source
	l.lastLabel = label
	return label
}

// looksLikeFile matches a path, and does not match labels such as "web.1" and "10.0.0.1".
var looksLikeFile = regexp.MustCompile(`\.\pL|[/\\]`)

// labelOf returns source without the number of a rotated file, if it has one.
func labelOf(source string) string {
	// The file's name is all of source, or is followed by a space and the hostname decorator.
	beforeHost := max(0, strings.LastIndexByte(source, ' '))
	for _, end := range []int{len(source), beforeHost} {
		file, rest := source[:end], source[end:]
		if set := input.SetName(file); set != file && looksLikeFile.MatchString(set) {
			return set + rest
		}
	}
	return source
}
