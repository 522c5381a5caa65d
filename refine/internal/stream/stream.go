// Package stream puts a log's events in order, and hands each JVM's on in slices.
//
// Nearly every line plainly follows the one before it, and is passed on with its neighbours.
// Any other lies at a seam: it begins a file, its clock goes back, or it comes out of turn. There
// the stream asks, in this order:
//
//  1. Whose line is it? Labels and pids tell the writers on one stream apart (writers.go).
//  2. Does it begin a repeat of the lines just read? Only what is proved is dropped (repeats.go).
//  3. Has its JVM been restarted (jvm.go)?
//
// Doubts that remain become warnings, and every line counts (pieces.go). [Order] does the same
// for the files of a rotated set, before they are read.
package stream

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Sink is what the stream hands events to.
type Sink interface {
	// Begin returns the run of the JVM whose first line e is.
	Begin(jvm *JVM, e *logparse.Event) (Run, error)
	// Note takes a line about the log, and not of it. The writer's run may be nil.
	Note(e *logparse.Event, writer Run) error
}

// Run takes one JVM's events. It alone knows which workers are running.
type Run interface {
	// Add takes the first event, and further ones up to one that is out of turn. It moves the JVM's cursor.
	Add(events []logparse.Event) (taken int, err error)
	// IsOutOfTurn reports whether e has a worker start while it runs, or stop while it does not.
	IsOutOfTurn(e *logparse.Event) bool
	// Interrupt says that no time can be measured across this point.
	Interrupt()
	// MissCollections says that so many are missing before e.
	MissCollections(e *logparse.Event, count uint32)
	End()
}

// Stream is one log, given as one input or as several in order.
type Stream struct {
	Sink     Sink
	Warnings *record.Warnings
	// RefinementLines counts those of the input at hand, repeats too.
	RefinementLines int64

	path      string
	isNewFile bool
	toSkip    int // events that [Order] has found to be repeats

	writers
	waiting []logparse.Event // until it is known whose they are

	recent window
	held   *stretch // nil if no lines are in doubt
	echo   echo
	// reach bounds a slice, so that little is looked at twice where runs keep stopping early.
	reach int
}

// BeginInput says that a file begins, whose first events may be known to be repeats.
func (s *Stream) BeginInput(path string, repeated int) {
	s.path, s.isNewFile, s.toSkip, s.RefinementLines = path, true, repeated, 0
}

// Takes reports whether the kind is one for [Stream.Add].
func Takes(kind logparse.Kind) bool { return roles[kind] != foreign }

// Add takes events up to the first of a kind that it does not take.
func (s *Stream) Add(events []logparse.Event) (taken int, err error) {
	for taken < len(events) && Takes(events[taken].Kind) && err == nil {
		n, e := 1, &events[taken]
		switch isUndecided := s.ids.observe(e); {
		case s.toSkip > 0:
			if placesFile(e) {
				s.toSkip--
			}
			s.drop(e)
		case isUndecided && len(s.waiting) < maxWaiting:
			s.waiting = append(s.waiting, *e.Clone())
		case len(s.waiting) > 0:
			s.ids.decide()
			s.waiting = append(s.waiting, *e)
			err = s.releaseWaiting()
		default:
			n, err = s.sift(events[taken:])
		}
		taken += n
	}
	return taken, err
}

func (s *Stream) releaseWaiting() (err error) {
	waiting := s.waiting
	s.waiting = nil
	for i := 0; i < len(waiting) && err == nil; i++ {
		_, err = s.sift(waiting[i : i+1])
	}
	return err
}

// Flush decides on the lines that wait for later ones. It is for the end of an input, or of a test's JVM.
func (s *Stream) Flush() error {
	s.ids.guess()
	if err := s.releaseWaiting(); err != nil {
		return err
	}
	return s.settle(nil)
}

// sift deals with the first event and, if that counts, with those that plainly follow it.
func (s *Stream) sift(events []logparse.Event) (taken int, err error) {
	e := &events[0]
	if s.isApplicationOutput(e) {
		return 1, nil
	}
	if s.held != nil {
		if s.extend(e) {
			return 1, nil
		}
		if err := s.settle(e); err != nil {
			return 1, err
		}
	}
	jvm := s.writerOf(e)
	if jvm != nil && s.isRepeat(e, jvm) {
		return 1, nil
	}
	if s.echo.isOn(s.recent.count) || s.ids.learnsFrom(e) {
		events = events[:1]
	}
	return s.pass(events, jvm)
}

// pass hands on an event that counts, and those that plainly follow it.
func (s *Stream) pass(events []logparse.Event, jvm *JVM) (taken int, err error) {
	e := &events[0]
	if roles[e.Kind] == note {
		return 1, s.note(events[:1], jvm)
	}
	s.isNewFile = false
	if jvm, err = s.route(e, jvm); jvm == nil {
		return 1, err
	}
	jvm.advance(e, s)
	events = events[:s.plainAfter(events[:min(len(events), 1+s.reach)], jvm)]
	taken, err = jvm.run.Add(events)
	if s.reach = maxReach; taken < len(events) {
		s.reach = taken
	}
	s.remember(events[:taken], jvm)
	jvm.otherLines += taken - 1
	return taken, err
}

const maxReach = 256

func (s *Stream) note(events []logparse.Event, jvm *JVM) error {
	if jvm == nil {
		return s.Sink.Note(&events[0], nil)
	}
	s.remember(events, jvm)
	return s.Sink.Note(&events[0], jvm.run)
}

// plainAfter returns how many events, the first included, leave nothing to decide.
func (s *Stream) plainAfter(events []logparse.Event, jvm *JVM) int {
	first := &events[0]
	previous, clock := first.Time()
	if roles[first.Kind] == aside || jvm.hasStopped() || !first.IsDecorated() || !jvm.At.Accepts(clock) {
		return 1
	}
	previous = max(previous, jvm.At.Reading) // which a detail does not move
	for i := 1; i < len(events); i++ {
		e := &events[i]
		at, _ := e.Time()
		if at < previous || !e.HasDecoratorsOf(first) {
			return i
		}
		previous = at
		if roles[e.Kind] != ofWorker && (!jvm.isPlain(e) || s.recent.mayHave(e, jvm)) {
			return i
		}
	}
	return len(events)
}

func (s *Stream) placeOf(e *logparse.Event) record.Place {
	return record.Place{Path: s.path, Line: e.Line}
}

// lineRole is what a kind of line means to the stream.
type lineRole uint8

const (
	plain    lineRole = iota
	ofWorker          // it starts or stops one
	telling           // it may show a restart or a gap
	aside             // a detail outside pauses, which may lag the JVM's own lines
	note              // for [Sink.Note]
	foreign
)

var roles = func() (all [256]lineRole) {
	for i := range all {
		switch kind := logparse.Kind(i); kind {
		case logparse.KindActivated, logparse.KindResumed, logparse.KindDeactivated, logparse.KindPaused:
			all[i] = ofWorker
		case logparse.KindGap, logparse.KindRecordedFact, logparse.KindObsoleteOption:
			all[i] = note
		case logparse.KindPhaseTime, logparse.KindPhaseCount, logparse.KindPauseWorkers, logparse.KindPauseCPU:
		default:
			switch {
			case kind.IsNotice():
				all[i] = foreign
			case kind.IsDetail():
				all[i] = aside
			case kind == logparse.KindPause, kind == logparse.KindStopping, record.IsHeader(kind), record.IsInCollection(kind):
				all[i] = telling
			}
		}
	}
	return all
}()

const (
	// disorder is how far a line's clock may lag that of the line before it, since threads log in turn.
	disorder = record.Disorder
	// jitter is how far it commonly does.
	jitter = 10 * time.Millisecond
	// maxIDStep allows for the GC ids that concurrent cycles and collections that are not logged take.
	maxIDStep = 4
)
