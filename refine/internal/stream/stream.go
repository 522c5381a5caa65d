// Package stream turns the events of a log into the events of each JVM, in order and once each.
//
// Logs rarely arrive clean. One file may hold several JVMs, one after another or mixed. Pieces of a log may overlap,
// and a JVM may log to two outputs that end in the same file. The stream sorts that out, and hands each JVM's events
// forward to a [Run]. It asks the later stages nothing.
//
// One rule holds throughout: a line that could change a figure is dropped as a duplicate only if that is proved. In
// doubt, every line is counted and a warning says why. The stream also leaves out lines that belong to no run:
// an application's text that merely looks like a JVM's, details before a run's first line, and the late lines of
// a JVM that has been ended.
//
// # The steps
//
// Nearly every line plainly continues the line before it: it has the same decorators, its clock has not gone back,
// and it fits what the JVM was doing. Such lines are handed on in a [Batch], with no further checks. Any other line
// begins a new batch, and first goes through these steps.
//
// Step 1 finds out who wrote the line (writers.go). Lines with different pids, or with different labels from a log
// shipper, are from different JVMs. A lone number among the decorators may be a pid or a thread id, so lines wait
// until that is known (ids.go). These lines are from two JVMs:
//
//	web-1 | [5.000s] GC(7) Pause Young ...
//	web-2 | [9.000s] GC(2) Pause Young ...
//
// Step 2 drops duplicates (duplicates.go). If the line is at a discontinuity and equals a recent line (window.go),
// it is held as a candidate, along with the lines after it that also equal earlier ones. The candidate is dropped
// if no JVM could have logged it anew, and is handed on otherwise. Here the clock goes back at the third line, and
// the last two lines are dropped, because a JVM logs each pause once:
//
//	[5.000s] GC(7) Pause Young ... 2.104ms
//	[6.000s] GC(8) Pause Young ... 1.982ms
//	[5.000s] GC(7) Pause Young ... 2.104ms
//	[6.000s] GC(8) Pause Young ... 1.982ms
//
// Step 3 looks for a restart (jvm.go), which begins a new run. A second header shows one, and so does an uptime or
// a GC id that starts over. These lines are from two JVMs:
//
//	[900.000s] GC(412) Pause Young ...
//	[0.310s] GC(0) Pause Young ...
//
// Step 4 takes note of what does not fit (jvm.go). Collections that are missing are reported with the batch. Other
// signs are counted, and become one warning when the JVM's lines have ended (doubts.go). Here GC(8) to GC(19) are
// missing:
//
//	[5.000s] GC(7) Pause Young ...
//	[19.000s] GC(20) Pause Young ...
//
// Before any of this, [Order] puts the files of a rotated log in order, by the lines at their ends (files.go).
package stream

import (
	"math"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Sink is the stage after the stream.
type Sink interface {
	// Begin returns the run that is to receive a new JVM's events. first is the JVM's first event, and is handed to
	// the run afterwards like any other. The run may keep jvm, to ask it for its [JVM.Warn] at the end.
	Begin(jvm *JVM, first *logparse.Event) (Run, error)
	// Note takes a line that is about a JVM and not part of its GC log, such as a fact in a recording.
	Note(e *logparse.Event) error
	// Gap takes a line which says that other lines were lost, with the runs that they may have belonged to.
	Gap(e *logparse.Event, affected []Run) error
}

// Run receives one JVM's events.
type Run interface {
	// Add takes the JVM's next events. They are valid only during the call.
	Add(batch Batch) error
	// End says that the stream has no more events for this run.
	End()
}

// Batch is consecutive events of one JVM. Those after the first have the same decorators as the first, and their
// times never go back. A detail that is not part of a pause, such as a CPU sample, is always a batch by itself.
type Batch struct {
	// Path is the file that the events are from.
	Path   string
	Events []logparse.Event
	// MissingCollections is how many collections are missing from the log just before the first event, which is
	// then a pause.
	MissingCollections uint32
}

// Stream reads one log, which may come as several files in order. Set Sink and Warnings before use.
type Stream struct {
	Sink     Sink
	Warnings *record.Warnings
	// RefinementLines counts the refinement lines of the current file, including duplicates.
	RefinementLines int64

	path string
	// isAtFileStart is true until one of the current file's lines has been handed on or dropped.
	isAtFileStart bool
	// knownDuplicates is how many more of the file's lines [Order] has found in the file before it.
	knownDuplicates int

	writers
	// waitingForIDs has the events that wait until it is known whether a lone number is a pid.
	waitingForIDs []logparse.Event

	recent       window
	candidate    *duplicateCandidate // nil if no lines are being held
	secondOutput secondOutput
}

const (
	// maxDisorder is how far a line's time may be behind that of the line before it, in one JVM's own log. A thread
	// reads the clock first, and may then have to wait for its turn to write.
	maxDisorder = record.Disorder
	// usualDisorder is how far behind a line's time commonly is.
	usualDisorder = 10 * time.Millisecond
	// maxGCIDStep is the largest step between the ids of two logged collections that leaves none missing. Concurrent
	// cycles take ids too, as do collections that are not logged.
	maxGCIDStep = 4
	// maxBatchEvents keeps a batch in the CPU's cache while the stream and then the run go through it.
	maxBatchEvents = 256
)

// BeginInput says that the next events are from another file. knownDuplicates is that file's [Part.Duplicates].
// Call [Stream.Flush] first.
func (s *Stream) BeginInput(path string, knownDuplicates int) {
	s.path = path
	s.isAtFileStart = true
	s.knownDuplicates = knownDuplicates
	s.RefinementLines = 0
}

// Takes reports whether events of this kind are for [Stream.Add]. The others are not from a JVM, or are unreadable.
func Takes(kind logparse.Kind) bool { return roles[kind] != roleForeign }

// Add processes events up to the first whose kind the stream does not take, and returns how many it processed.
func (s *Stream) Add(events []logparse.Event) (taken int, err error) {
	for taken < len(events) && Takes(events[taken].Kind) && err == nil {
		e := &events[taken]
		count := 1
		s.ids.observe(e)
		switch {
		case s.knownDuplicates > 0:
			if isOnJVMsClock(e) { // Order counts only these.
				s.knownDuplicates--
			}
			s.drop(e)
		case s.ids.isWaiting && len(s.waitingForIDs) < maxWaitingEvents:
			s.waitingForIDs = append(s.waitingForIDs, *e.Clone())
		case len(s.waitingForIDs) > 0:
			s.ids.decide()
			s.waitingForIDs = append(s.waitingForIDs, *e)
			err = s.releaseWaiting()
		default:
			count, err = s.process(events[taken:])
		}
		taken += count
	}
	return taken, err
}

// Flush decides on the lines that are being held for the sake of later ones. Call it at the end of each file, and
// wherever it is known that a JVM has ended.
func (s *Stream) Flush() error {
	s.ids.stopWaiting()
	if err := s.releaseWaiting(); err != nil {
		return err
	}
	return s.resolveCandidate(nil)
}

// MarkGap says that lines of any of the current JVMs may be missing here, so the next ones need not fit.
func (s *Stream) MarkGap() {
	for _, jvm := range s.live {
		jvm.markGap()
	}
}

func (s *Stream) releaseWaiting() error {
	waiting := s.waitingForIDs
	s.waitingForIDs = nil
	for i := range waiting {
		if _, err := s.process(waiting[i : i+1]); err != nil {
			return err
		}
	}
	return nil
}

// process takes the first event through steps 1 and 2. If it is neither dropped nor held, it is handed on with the
// events that plainly continue it. process returns how many events it has dealt with.
func (s *Stream) process(events []logparse.Event) (taken int, err error) {
	e := &events[0]
	if s.isApplicationOutput(e) {
		return 1, nil
	}
	if s.candidate != nil {
		if s.extendCandidate(e) {
			return 1, nil
		}
		if err := s.resolveCandidate(e); err != nil {
			return 1, err
		}
	}
	jvm := s.jvmOf(e)
	if jvm != nil && s.takeAsDuplicate(e, jvm) {
		return 1, nil
	}
	if s.secondOutput.isActive(s.recent.count) || s.ids.learnsFrom(e) {
		events = events[:1] // Each line has to be looked at.
	}
	return s.handOn(events, jvm)
}

// handOn takes the first event through steps 3 and 4, and hands it on with the events that plainly continue it. jvm
// is the current JVM of the event's writer, or nil. handOn returns how many events it has dealt with.
func (s *Stream) handOn(events []logparse.Event, jvm *JVM) (taken int, err error) {
	first := &events[0]
	if roles[first.Kind] == roleNote {
		return 1, s.handOnNote(events[:1], jvm)
	}
	s.isAtFileStart = false
	jvm, err = s.assign(first, jvm)
	if jvm == nil {
		return 1, err
	}
	missing := jvm.accept(first, s.placeOf(first), s.Warnings)
	count := s.extendBatch(events[:min(len(events), maxBatchEvents)], jvm)
	s.remember(events[:count], jvm)
	return count, jvm.run.Add(Batch{Path: s.path, Events: events[:count], MissingCollections: missing})
}

// extendBatch returns how many events make a batch with the first, which the JVM has already accepted. It brings the
// JVM's clock and workers up to the last of them. Nearly all of a log's events pass through this loop.
func (s *Stream) extendBatch(events []logparse.Event, jvm *JVM) int {
	first := &events[0]
	previous, clock := first.Time()
	if roles[first.Kind] == roleLagging || jvm.hasStopped() || !first.IsDecorated() || !jvm.clock.Accepts(clock) {
		return 1
	}
	previous = max(previous, jvm.clock.Reading) // If the first event is a detail, it has not moved the clock.
	maxStep := time.Duration(math.MaxInt64)
	mayHideRestart := jvm.cannotShowRestart()
	if mayHideRestart {
		maxStep = minRestartSilence // JVM.accept has to see the line after a silence.
	}
	origin := first.Origin()
	count := 1
	for ; count < len(events); count++ {
		e := &events[count]
		at, _ := e.Time()
		if at < previous || at-jvm.clock.Reading > maxStep || e.Origin() != origin {
			break
		}
		previous = at
		role := roles[e.Kind]
		if role == roleWorker {
			id, ok := e.Count(logparse.FieldWorker)
			if !ok || id >= uint64(len(jvm.workers)) {
				break // JVM.accept has to see a worker's first line.
			}
			next, isInTurn := jvm.workers[id].after(e.Kind)
			if !isInTurn {
				break
			}
			jvm.workers[id] = next
		} else if !jvm.isRoutine(e) || isLoggedOnce(e) && s.recent.markAsSeen(e, jvm) {
			break
		}
		if role != rolePauseDetail {
			jvm.clock.Follow(at)
		}
	}
	for i := 1; mayHideRestart && i < count; i++ {
		jvm.noteThreshold(&events[i])
	}
	jvm.bodyLines += count - 1
	return count
}

// handOnNote hands on the one event in events, which has [roleNote]. jvm is the current JVM of its writer, or nil.
func (s *Stream) handOnNote(events []logparse.Event, jvm *JVM) error {
	e := &events[0]
	if jvm != nil {
		s.remember(events, jvm)
	}
	if e.Kind != logparse.KindGap {
		return s.Sink.Note(e)
	}
	// A JVM reports only the loss of its own lines. A log shipper or a test harness does not say whose it dropped.
	affected := s.live
	if firstRelease, _ := e.Releases(); firstRelease > 0 && jvm != nil {
		affected = []*JVM{jvm}
	}
	runs := make([]Run, len(affected))
	for i, jvm := range affected {
		jvm.markGap()
		runs[i] = jvm.run
	}
	return s.Sink.Gap(e, runs)
}

func (s *Stream) placeOf(e *logparse.Event) record.Place {
	return record.Place{Path: s.path, Line: e.Line}
}

// role is what a kind of line means to the stream.
type role uint8

const (
	// roleOrdinary is for a line that says nothing special about the log's order.
	roleOrdinary role = iota
	// rolePauseDetail is for a row under a pause, such as a phase's time. It does not move the JVM's clock.
	rolePauseDetail
	// roleWorker is for a line that starts or stops a refinement worker.
	roleWorker
	// roleLandmark is for a line that can show a restart or a gap: the header, a collection and the shutdown.
	roleLandmark
	// roleLagging is for a detail outside pauses, such as a CPU sample. It may lag a second behind the JVM's lines.
	roleLagging
	// roleNote is for a line that goes to [Sink.Note] or [Sink.Gap].
	roleNote
	// roleForeign is for a line that the stream does not take.
	roleForeign
)

// roles has [roleOf] for every kind, since the role is needed for every line.
var roles = func() (all [256]role) {
	for kind := range all {
		all[kind] = roleOf(logparse.Kind(kind))
	}
	return all
}()

func roleOf(kind logparse.Kind) role {
	switch kind {
	case logparse.KindActivated, logparse.KindResumed, logparse.KindDeactivated, logparse.KindPaused:
		return roleWorker
	case logparse.KindGap, logparse.KindRecordedFact, logparse.KindObsoleteOption:
		return roleNote
	case logparse.KindPhaseTime, logparse.KindPhaseCount, logparse.KindPauseWorkers, logparse.KindPauseCPU:
		return rolePauseDetail
	case logparse.KindPause, logparse.KindStopping:
		return roleLandmark
	default:
	}
	switch {
	case kind.IsNotice():
		return roleForeign
	case kind.IsDetail():
		return roleLagging
	case record.IsHeader(kind), record.IsInCollection(kind):
		return roleLandmark
	default:
		return roleOrdinary
	}
}

// isOnJVMsClock reports whether a line's time says how far the JVM's log has got.
func isOnJVMsClock(e *logparse.Event) bool {
	role := roles[e.Kind]
	return role != roleLagging && role != roleNote && role != roleForeign
}

// isUptime reports whether a clock counts from some start and never goes back, unlike the time of day.
func isUptime(clock logparse.Clock) bool {
	return clock != logparse.ClockNone && clock != logparse.ClockWall
}
