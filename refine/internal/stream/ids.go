package stream

import (
	"maps"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// This file has the part of step 1 for a log with just one number among its decorators, as in "[5.0s][4711] ...".
// If that is the pid, different numbers are different JVMs. If it is the thread id, they are not.
//
//  1. While every line has the same number, the question does not matter.
//  2. When a second number appears, lines wait.
//  3. The numbers are pids as soon as one of them has written lines that different threads of a JVM write, such as
//     a pause's line and a worker's.
//  4. They are thread ids once there are three, each with the lines of a different thread.
//  5. If the lines cannot wait any longer, the numbers are pids if they have all written the same thread's lines.

const (
	// maxObservedEvents is how many lines are searched for proof that the numbers are pids.
	maxObservedEvents = 20_000
	// maxWaitingEvents is how many lines may wait.
	maxWaitingEvents = 512
	// maxWait is how long lines may wait, by the log's clock. It lets "watch" show a JVM that logs little.
	maxWait = 10 * time.Second
)

// loneIDs finds out whether a log's lone numbers are pids.
type loneIDs struct {
	// first is the number on the first line that has one.
	first uint32
	// threads has, for each number, the thread that last wrote a line with it.
	threads  map[writerKey]thread
	observed int

	arePIDs bool
	// isDecided reports that lines will not wait again. Proof that the numbers are pids can still come later.
	isDecided bool
	// isWaiting reports that lines must wait. That began with the number second, at the time waitingSince.
	isWaiting    bool
	second       uint32
	waitingSince time.Duration
}

// thread is one of the JVM's threads, as far as the kind of a line shows it.
type thread uint64

const (
	threadUnknown thread = iota
	threadMain
	threadVM
	// threadWorker0 is followed by the other refinement workers.
	threadWorker0
)

func threadOf(e *logparse.Event) thread {
	switch e.Kind {
	case logparse.KindPause:
		return threadVM
	case logparse.KindWanted, logparse.KindSweepStep:
		return threadWorker0
	case logparse.KindActivated, logparse.KindDeactivated:
		return threadWorker0 + thread(workerOf(e))
	default:
		if record.IsHeader(e.Kind) {
			return threadMain
		}
		return threadUnknown
	}
}

// learnsFrom reports whether [loneIDs.observe] has to see e.
func (l *loneIDs) learnsFrom(e *logparse.Event) bool {
	_, hasLoneID := e.Origin().PIDOrTID()
	return hasLoneID && !l.arePIDs && l.observed < maxObservedEvents
}

// observe learns from the log's next event, and sets isWaiting if the event has to wait.
func (l *loneIDs) observe(e *logparse.Event) {
	if !l.learnsFrom(e) {
		return
	}
	id, _ := e.Origin().PIDOrTID()
	l.observed++
	if l.threads == nil {
		l.first = id
		l.threads = map[writerKey]thread{}
	}
	if now := threadOf(e); now != threadUnknown {
		key := writerKey{label: e.Source(), pid: id}
		if before := l.threads[key]; before != threadUnknown && before != now {
			l.arePIDs = true
			l.isDecided = true
		}
		l.threads[key] = now
	}
	at, _ := e.Time()
	switch {
	case l.isDecided:
		l.isWaiting = false
	case l.isWaiting:
		hasWaitedTooLong := id == l.second && at-l.waitingSince > maxWait
		areThreadIDs := len(l.threads) == 3 && l.countThreads() == 3
		if hasWaitedTooLong || areThreadIDs {
			l.decide()
		}
	case id != l.first:
		l.isWaiting = true
		l.second = id
		l.waitingSince = at
	}
}

// countThreads returns how many different threads the numbers stand for.
func (l *loneIDs) countThreads() int {
	return len(slices.Compact(slices.Sorted(maps.Values(l.threads))))
}

// decide ends the wait for good, on the evidence so far.
func (l *loneIDs) decide() {
	l.stopWaiting()
	l.isDecided = true
}

// stopWaiting ends the wait on the evidence so far. Unless that shows pids, later lines will wait again.
func (l *loneIDs) stopWaiting() {
	// Two numbers for one and the same thread are two JVMs, whatever kind of number they are.
	if l.isWaiting && len(l.threads) > 1 && l.countThreads() == 1 {
		l.arePIDs = true
	}
	l.isWaiting = false
}

// pidOf returns the number that tells e's JVM from others, or 0. The log's first lone number always gives 0, so that
// the JVM which began before the question was answered goes on either way.
func (l *loneIDs) pidOf(e *logparse.Event) uint32 {
	if pid, ok := e.PID(); ok {
		return pid
	}
	if id, ok := e.Origin().PIDOrTID(); ok && l.arePIDs && id != l.first {
		return id
	}
	return 0
}
