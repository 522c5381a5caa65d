package refine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

const (
	maxRunsPerInput = 50_000
	// maxLiveRuns is how many JVMs may share a stream; one more ends the oldest.
	maxLiveRuns = 1024
	// lingering is how many JVMs may start while one that is shutting down has more to say.
	lingering = 128
)

var errTooManyRuns = fmt.Errorf("more than the limit of %d runs in one input; split it", maxRunsPerInput)

// streamKey tells apart the JVMs that write to one stream.
type streamKey struct {
	source string
	pid    uint32
}

// runSplitter gives each event to its run.
type runSplitter struct {
	opts     *Options
	warnings *warningList
	harness  *harness
	handOver func(*Run) // if set, takes the finished runs as their turn comes

	streams   map[streamKey]*run
	gone      map[streamKey]bool
	open      []*run // in the order of their numbers
	last      *run   // where the last event went
	finished  []*Run // in the order of their numbers
	begun     int
	numbered  int // which leaves out runs that had no refinement lines
	kept      int
	timelines int
	facts     []string // recorded before any run began
}

func (s *runSplitter) live() []*run { return s.open }

// isUndecorated reports whether a bare line is in character for its stream, and
// so is the JVM's and not the application's.
func (s *runSplitter) isUndecorated(key streamKey, e *logparse.Event) bool {
	r := s.streams[key]
	if r == nil {
		return !e.IsRefinement() && (s.last == nil || !s.last.isDecorated)
	}
	return !r.isDecorated
}

func (s *runSplitter) runFor(key streamKey, e *logparse.Event) (*run, error) {
	r := s.last
	if r == nil || r.key != key {
		r = s.find(key, e)
	}
	if r != nil && r.isRestartedBy(e) {
		s.close(r)
		r = nil
	}
	if r == nil {
		if s.kept+len(s.open) >= maxRunsPerInput {
			return nil, errTooManyRuns
		}
		r = s.begin(key, e)
	}
	if e.Kind == logparse.KindStopping {
		r.lingersUntil = s.begun + lingering
	}
	s.last = r
	return r, nil
}

func (s *runSplitter) find(key streamKey, e *logparse.Event) *run {
	if r := s.streams[key]; r != nil || s.last == nil || e.Kind.OpensLog() {
		return r
	}
	// A line that lost its start has lost its pid and label too.
	at, clock := e.Time()
	if clock == logparse.ClockNone && s.last.clock.kind != logparse.ClockNone {
		return s.last
	}
	// In a stream without labels, one that appears mid-run is the application's unfinished line.
	if plain := s.streams[streamKey{pid: key.pid}]; plain != nil && key.source != "" &&
		(at-plain.clock.reading).Abs() < 10*time.Second {
		return plain
	}
	return nil
}

func (s *runSplitter) begin(key streamKey, e *logparse.Event) *run {
	s.begun++
	s.closeGone()
	delete(s.gone, key)
	if len(s.open) >= maxLiveRuns {
		s.close(s.open[0])
	}
	s.numbered++
	r := newRun(s.numbered, key, s.opts, s.warnings)
	r.test, r.testBuild = s.harness.currentTest(), s.harness.build()
	if s.opts.Timelines > s.timelines && (s.opts.Run == 0 || s.opts.Run == r.number) {
		r.timeline = newTimelineBuilder()
		s.timelines++
	}
	if !e.Kind.OpensLog() {
		for _, fact := range s.facts {
			r.header.recordFact(fact)
		}
	}
	s.facts = nil
	if s.streams == nil {
		s.streams = map[streamKey]*run{}
	}
	s.streams[key] = r
	s.open = append(s.open, r)
	return r
}

// closeGone ends the runs of JVMs that stopped many others ago, to free their memory.
func (s *runSplitter) closeGone() {
	for i := 0; i < len(s.open); {
		r := s.open[i]
		if r.lingersUntil >= s.begun {
			i++
			continue
		}
		if s.gone == nil {
			s.gone = map[streamKey]bool{}
		}
		s.gone[r.key] = true
		s.close(r)
	}
}

// isLateFarewell reports whether e is left over from the shutdown of a JVM whose run has been ended.
func (s *runSplitter) isLateFarewell(key streamKey, e *logparse.Event) bool {
	return e.Kind == logparse.KindStopping && s.gone[key]
}

func (s *runSplitter) recordFact(fact string) {
	switch {
	case s.last != nil:
		s.last.header.recordFact(fact)
	case len(s.facts) < maxRecordedFlags:
		s.facts = append(s.facts, strings.Clone(fact))
	}
}

func (s *runSplitter) close(r *run) {
	defer s.handOverSettled()
	delete(s.streams, r.key)
	s.open = slices.DeleteFunc(s.open, func(other *run) bool { return other == r })
	if s.last == r {
		s.last = nil
	}
	if !r.hasRefinement {
		if r.number == s.numbered {
			s.numbered--
		}
		if r.timeline != nil {
			s.timelines--
		}
		return
	}
	s.kept++
	if result := r.finish(s.warnings); result != nil {
		at, _ := slices.BinarySearchFunc(s.finished, result, byNumber)
		s.finished = slices.Insert(s.finished, at, result)
	}
}

func byNumber(a, b *Run) int { return a.Number - b.Number }

// handOverSettled stops at a run that an open one precedes, or whose harness may still add its score.
func (s *runSplitter) handOverSettled() {
	for s.handOver != nil && len(s.finished) > 0 {
		next := s.finished[0]
		if next.Test != nil || len(s.open) > 0 && s.open[0].number < next.Number {
			return
		}
		s.finished[0], s.finished = nil, s.finished[1:]
		s.handOver(next)
	}
}

func (s *runSplitter) closeAll() {
	// Empty runs at the end go first, so that their numbers are used again.
	for len(s.open) > 0 && !s.open[len(s.open)-1].hasRefinement {
		s.close(s.open[len(s.open)-1])
	}
	for len(s.open) > 0 {
		s.close(s.open[0])
	}
}

// results leaves the open runs as they are.
func (s *runSplitter) results(warnings *warningList) []*Run {
	runs := append([]*Run{}, s.finished...)
	for _, r := range s.open {
		if !r.hasRefinement {
			continue
		}
		if result := r.snapshot().finish(warnings); result != nil {
			runs = append(runs, result)
		}
	}
	slices.SortFunc(runs, byNumber)
	return runs
}
