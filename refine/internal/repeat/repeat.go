// Package repeat finds the lines of a JVM that come again, so that each counts once.
//
// Pieces of a log may overlap, and a JVM may log to two outputs that end in one stream.
// Yet a line that is like an earlier one, time and all, can be real: a clock in milliseconds
// is coarse, there may be none, and a restarted JVM begins as the last one did. So:
//
//  1. A line that is like none before it is new. That is nearly every line, and costs one look in a hash table.
//  2. Any other is held, with those after it, for as long as they follow the earlier lines in order.
//  3. Once the held lines are more alike than chance allows, they are dropped, and so is the rest of the repeat.
//  4. If they stop following before that, they are real, and are released.
//
// Only the last few thousand lines are all remembered. A repeat of older ones is known by
// landmarks: lines kept at even spaces, which it must meet as its clock passes their times.
package repeat

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// JVM is what the lines that were let through say of their writer.
type JVM interface {
	HasHeaderLine(kind logparse.Kind) bool
	HasBody() bool
	HasStopped() bool
	// IsOutOfTurn reports whether a worker starts while it runs, or stops while it does not.
	IsOutOfTurn(e *logparse.Event) bool
}

// Seam is what is known of the place just before a line.
type Seam uint8

// Seams.
const (
	NoSeam Seam = iota
	// NewFile means that the line is the first of a file.
	NewFile
	// Overlap means that it is the first of a file which is known to start inside an earlier one.
	Overlap
)

// Verdict is what [Filter.Sift] makes of a line.
type Verdict uint8

// Verdicts.
const (
	// New means that the line counts.
	New Verdict = iota
	// Taken means that it was dropped, or is held.
	Taken
	// Interrupts means that it does not follow the held lines: call [Filter.Settle], and sift it again.
	Interrupts
)

// Filter sifts one JVM's lines. The zero value has seen none.
type Filter struct {
	history history
	clock   logparse.Clock
	held    *block // nil if no lines are in doubt
	// hasRealRepeats says that this JVM has been seen to log the same line twice at one time.
	hasRealRepeats bool

	replay     replay
	otherClock otherClock

	dropped Dropped
}

// Dropped is lines that were left out as repeats, but for a header's.
type Dropped struct {
	Count     int
	FirstLine int64
}

// TakeDropped returns what was dropped since the last call.
func (f *Filter) TakeDropped() Dropped {
	dropped := f.dropped
	f.dropped = Dropped{}
	return dropped
}

func (f *Filter) drop(e *logparse.Event) {
	// JVMs that log nothing but a header are not told apart, and no figure suffers.
	if record.IsHeader(e.Kind) || e.Kind == logparse.KindHeapCapacity {
		return
	}
	if f.dropped.Count == 0 {
		f.dropped.FirstLine = e.Line
	}
	f.dropped.Count++
}

// HasTwoOutputs reports whether lines keep coming twice. Those that are alike may then have changed places.
func (f *Filter) HasTwoOutputs() bool { return f.replay.again >= twoOutputsAfter }

// IsHolding reports whether [Filter.Settle] has anything to decide.
func (f *Filter) IsHolding() bool { return f.held != nil }

// TakeIfSurelyNew remembers a line and reports true, if one look shows that [Filter.Sift] would find it new.
func (f *Filter) TakeIfSurelyNew(e *logparse.Event) bool {
	at, clock := e.Time()
	l := line{e.Fingerprint(), at}
	if clock != f.clock || f.held != nil || f.replay.isOn || !f.history.isSurelyNew(l) {
		return false
	}
	f.otherClock.lines = 0
	f.history.add(l)
	return true
}

// Sift judges the JVM's next line, and remembers it if it is new.
func (f *Filter) Sift(e *logparse.Event, jvm JVM, seam Seam) Verdict {
	at, clock := e.Time()
	l := line{e.Fingerprint(), at}
	switch {
	case clock == f.clock:
		f.otherClock.lines = 0
	case f.otherClock.isCopy(e, l, &f.history):
		f.drop(e)
		return Taken
	case f.held == nil && f.otherClock.hasTakenOver(clock):
		f.clock, f.otherClock = clock, otherClock{}
		f.history.forget()
	default:
		l.time = f.timeOfLastLine()
	}
	if f.held != nil {
		return f.extend(e, l, jvm)
	}
	if f.replay.isOn && f.replay.takes(e, l, &f.history) {
		f.drop(e)
		return Taken
	}
	if number, ok := f.history.before(f.history.count, l); ok {
		return f.holdRecent(e, l, number, jvm, seam)
	}
	if l.time < f.history.latest && f.mayBeOld(e, l) {
		return f.holdOld(e, l, jvm, seam)
	}
	f.remember(e, l)
	return New
}

// Remember takes a line that counts without being sifted: a JVM's first, or the first that was released.
func (f *Filter) Remember(e *logparse.Event) {
	at, clock := e.Time()
	if f.history.count == 0 {
		f.clock = clock
	}
	if clock != f.clock {
		at = f.timeOfLastLine()
	}
	f.remember(e, line{e.Fingerprint(), at})
}

func (f *Filter) remember(e *logparse.Event, l line) {
	// Samples of CPU time lag behind the JVM's own lines.
	if l.time < f.history.latest-position.Disorder && !e.Kind.IsDetail() {
		f.history.forget()
	}
	f.history.add(l)
}

// timeOfLastLine stands in for the time of a line that lost its own, or has another clock.
func (f *Filter) timeOfLastLine() time.Duration {
	if f.held != nil {
		return f.held.time
	}
	if f.replay.isOn && f.history.has(f.replay.next) {
		return f.history.at(f.replay.next).time
	}
	return f.history.latest
}
