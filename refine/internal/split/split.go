// Package split tells which JVM wrote each event.
package split

import (
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/warn"
)

const (
	// maxLiveJVMs is how many JVMs may share a stream; one more ends the oldest.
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

	byKey   map[key]*JVM
	stopped map[key]bool // JVMs that were ended for having logged their shutdown
	live    []*JVM       // in the order of their starts
	ended   []*JVM
	last    *JVM // where the last event went
	begun   int
}

func (s *Splitter) keyOf(e *logparse.Event) key { return key{e.Source(), s.IDs.processOf(e)} }

// Writer returns the live JVM whose label and pid the event has, or nil.
func (s *Splitter) Writer(e *logparse.Event) *JVM {
	k := s.keyOf(e)
	if s.last != nil && s.last.key == k {
		return s.last
	}
	return s.byKey[k]
}

// IsApplications reports whether a line is the application's own, although it has the
// words of a JVM's: it is bare, and that is out of character for its stream.
func (s *Splitter) IsApplications(e *logparse.Event) bool {
	if !e.IsDoubtful() {
		return false
	}
	if jvm := s.Writer(e); jvm != nil {
		return jvm.isDecorated
	}
	return e.IsRefinement() || s.last != nil && s.last.isDecorated
}

// Route returns the JVM that wrote an event, with its cursor moved there, and what was lost
// just before it. It returns no JVM for an event to be left out. A new JVM may end others.
func (s *Splitter) Route(e *logparse.Event, path string) (*JVM, Break) {
	k, jvm := s.keyOf(e), s.last
	if jvm == nil || jvm.key != k {
		if e.Kind == logparse.KindStopping && s.stopped[k] {
			return nil, Break{}
		}
		jvm = s.find(k, e)
	}
	if jvm != nil && jvm.isRestartedBy(e) {
		s.end(jvm)
		jvm = nil
	}
	if jvm == nil {
		jvm = s.begin(k)
	}
	if e.Kind == logparse.KindStopping {
		jvm.endsAtStart = s.begun + startsWhileStopping
	}
	s.last = jvm
	return jvm, jvm.advance(e, path, s.Warnings)
}

func (s *Splitter) find(k key, e *logparse.Event) *JVM {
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

func (s *Splitter) begin(k key) *JVM {
	if s.byKey == nil {
		s.byKey, s.stopped = map[key]*JVM{}, map[key]bool{}
	}
	s.begun++
	s.endStopped()
	delete(s.stopped, k)
	if len(s.live) >= maxLiveJVMs {
		s.end(s.live[0])
	}
	jvm := &JVM{key: k, endsAtStart: math.MaxInt}
	s.byKey[k], s.live = jvm, append(s.live, jvm)
	return jvm
}

// endStopped ends the JVMs that shut down many starts ago, to free their memory.
func (s *Splitter) endStopped() {
	for i := 0; i < len(s.live); {
		if jvm := s.live[i]; jvm.endsAtStart < s.begun {
			s.stopped[jvm.key] = true
			s.end(jvm)
		} else {
			i++
		}
	}
}

func (s *Splitter) end(jvm *JVM) {
	delete(s.byKey, jvm.key)
	s.live = slices.DeleteFunc(s.live, func(other *JVM) bool { return other == jvm })
	s.ended = append(s.ended, jvm)
	if s.last == jvm {
		s.last = nil
	}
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
	s.live, s.last = nil, nil
}
