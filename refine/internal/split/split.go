// Package split tells which JVM wrote each event.
package split

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/warn"
)

const (
	// maxLiveJVMs is how many JVMs may share a stream; one more ends another.
	maxLiveJVMs = 1024
	// startsWhileStopping is how many JVMs may start while one that is shutting down has more to say.
	startsWhileStopping = 128
)

// key tells apart the JVMs that write to one stream.
type key struct {
	source string
	pid    uint32
}

// Splitter gives each event to its JVM.
type Splitter struct {
	// IDs must have been shown each event before Route is.
	IDs      IDProbe
	Warnings *warn.List

	byKey  map[key]*JVM
	gone   map[key]goneJVM
	live   []*JVM // in the order of their starts
	ended  []*JVM
	last   *JVM // where the last event went
	begun  int
	turns  int // changes of last
	labels labels
}

// goneJVM is what is kept of a JVM that was ended although its lines may go on.
type goneJVM struct {
	reading             time.Duration
	hasBody, hasStopped bool
}

func (s *Splitter) keyOf(e *logparse.Event) key {
	return key{s.labels.of(e.Source()), s.IDs.processOf(e)}
}

// Writer returns the live JVM that an event is from, unless it shows a restart; or nil if there is none.
func (s *Splitter) Writer(e *logparse.Event) *JVM {
	k := s.keyOf(e)
	if s.last != nil && s.last.key == k {
		return s.last
	}
	if jvm := s.byKey[k]; jvm != nil || s.last == nil || e.Kind.OpensLog() {
		return jvm
	}
	// A line that lost its start has lost its pid and label too.
	at, clock := e.Time()
	if clock == logparse.ClockNone && s.last.At.Kind != logparse.ClockNone {
		return s.last
	}
	// In a stream without labels, one that appears mid-run is the application's unfinished line.
	if plain := s.byKey[key{pid: k.pid}]; plain != nil && k.source != "" && (at-plain.At.Reading).Abs() < 10*time.Second {
		return plain
	}
	return nil
}

// IsApplicationOutput reports whether a line is the application's own, although it has the
// words of a JVM's: it is bare, and that is out of character for its stream.
func (s *Splitter) IsApplicationOutput(e *logparse.Event) bool {
	if !e.IsDoubtful() {
		return false
	}
	if jvm := s.byKey[s.keyOf(e)]; jvm != nil {
		return jvm.isDecorated
	}
	return e.IsRefinement() || s.last != nil && s.last.isDecorated
}

// Route returns the JVM that wrote an event, or nil for an event to be left out; writer is
// what [Splitter.Writer] gave. A new JVM may end others.
func (s *Splitter) Route(e *logparse.Event, writer *JVM, path string) *JVM {
	jvm := writer
	if jvm == nil && s.isFromEnded(e, path) {
		return nil
	}
	if jvm == nil || jvm.isRestartedBy(e) {
		jvm = s.begin(e, path, writer)
	}
	if e.Kind == logparse.KindStopping {
		jvm.endsAtStart = s.begun + startsWhileStopping
	}
	if jvm != s.last {
		s.turns++
		s.last, jvm.lastTurn = jvm, s.turns
	}
	jvm.At.Path, jvm.At.Line, jvm.isDecorated = path, e.Line, jvm.isDecorated || e.IsDecorated()
	return jvm
}

// IsSettledOn reports whether lines with e's decorators are this JVM's, unless they show a restart,
// and whether the splitter has nothing more to learn from them.
func (s *Splitter) IsSettledOn(jvm *JVM, e *logparse.Event) bool {
	return s.last == jvm && e.IsDecorated() && jvm.key == s.keyOf(e) && !s.IDs.isOpen && !s.IDs.learnsFrom(e)
}

// isFromEnded reports whether a line is from a JVM that was ended to free its memory.
// Beginning it again would give one JVM two runs.
func (s *Splitter) isFromEnded(e *logparse.Event, path string) bool {
	gone, ok := s.gone[s.keyOf(e)]
	reading, _ := e.Time()
	switch {
	case !ok || gone.hasStopped:
		return ok && e.Kind == logparse.KindStopping
	case e.Kind.OpensLog() && gone.hasBody || reading < gone.reading:
		return false
	}
	s.Warnings.Add(warn.JVMLimit, position.Place{Path: path, Line: e.Line}, jvmLimitMessage)
	return true
}

var jvmLimitMessage = fmt.Sprintf("more than %d JVMs write to this stream at once, so the later lines of some were left out; "+
	"split the stream, or log each JVM to its own file (file=gc-%%p.log)", maxLiveJVMs)

// begin makes the JVM whose first line e is. It follows restarted, if that is not nil.
func (s *Splitter) begin(e *logparse.Event, path string, restarted *JVM) *JVM {
	if s.byKey == nil {
		s.byKey, s.gone = map[key]*JVM{}, map[key]goneJVM{}
	}
	s.begun++
	jvm := &JVM{key: s.keyOf(e), endsAtStart: math.MaxInt, start: startOf(e, path)}
	jvm.Repeats.Remember(e)
	succession := &succession{}
	if restarted != nil {
		succession = s.retire(restarted, e.Kind.OpensLog())
	}
	succession.follow(jvm)
	s.makeRoom()
	delete(s.gone, jvm.key)
	s.byKey[jvm.key], s.live = jvm, append(s.live, jvm)
	return jvm
}

// retire ends a JVM that another has followed, or keeps it aside if an earlier piece of its log may yet come.
func (s *Splitter) retire(jvm *JVM, nextOpensLog bool) *succession {
	delete(s.byKey, jvm.key)
	if jvm.beginsInMidLife() || !nextOpensLog && len(jvm.collections.ranges) > 1 {
		jvm.succession.aside = append(jvm.succession.aside, jvm)
		jvm.endsAtStart = s.begun + startsWhileStopping
	} else {
		s.end(jvm)
	}
	return jvm.succession
}

// makeRoom ends the JVMs that shut down many starts ago and then, at the limit, the one that has been silent longest.
func (s *Splitter) makeRoom() {
	for i := 0; i < len(s.live); {
		// Held lines may be those of a restart.
		if jvm := s.live[i]; jvm.endsAtStart < s.begun && !jvm.Repeats.IsHolding() {
			s.end(s.live[i])
		} else {
			i++
		}
	}
	if len(s.live) >= maxLiveJVMs {
		s.end(slices.MinFunc(s.live, func(a, b *JVM) int {
			return cmp.Or(cmp.Compare(a.endsAtStart, b.endsAtStart), cmp.Compare(a.lastTurn, b.lastTurn))
		}))
	}
}

func (s *Splitter) end(jvm *JVM) {
	if s.byKey[jvm.key] == jvm {
		delete(s.byKey, jvm.key)
		s.gone[jvm.key] = goneJVM{jvm.At.Reading, jvm.HasBody(), jvm.hasStopped}
	}
	isThis := func(other *JVM) bool { return other == jvm }
	s.live, jvm.succession.aside = slices.DeleteFunc(s.live, isThis), slices.DeleteFunc(jvm.succession.aside, isThis)
	s.ended = append(s.ended, jvm)
	if s.last == jvm {
		s.last = nil
	}
}

// Holding returns a live JVM whose filter of repeats holds lines, or nil.
func (s *Splitter) Holding() *JVM {
	for _, jvm := range s.live {
		if jvm.Repeats.IsHolding() {
			return jvm
		}
	}
	return nil
}

// TakeEnded returns the JVMs that [Splitter.Route] has ended since the last call.
func (s *Splitter) TakeEnded() []*JVM {
	ended := s.ended
	s.ended = nil
	return ended
}

// EndAll forgets every live JVM, so that the next event begins a new one.
func (s *Splitter) EndAll() {
	clear(s.byKey)
	clear(s.gone)
	s.live, s.last = nil, nil
}
