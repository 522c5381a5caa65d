package repeat

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// block is consecutive lines that may be a repeat.
type block struct {
	events []*logparse.Event
	time   time.Duration // of the last
	seam   Seam
	// mayBeRestart says that the block begins as a new JVM would.
	mayBeRestart bool
	points       int
	// hasUnique says that one JVM cannot have logged the block twice, and hasSpecific that it hardly could.
	hasUnique, hasSpecific bool

	// next has, for each recent stretch of lines that the block is like so far, the number of the line after it.
	next []uint32

	// An old block lies before the recent lines, and must meet the landmark with this index next.
	isOld    bool
	landmark int
	isProven bool
}

const (
	maxStretches = 16
	// maxHeld is over the spacing of the landmarks in a log of some 30 million events.
	maxHeld = 1 << 15
)

func (f *Filter) holdRecent(e *logparse.Event, l line, number uint32, jvm JVM, seam Seam) Verdict {
	h := &f.history
	f.held = &block{seam: seam, time: l.time, mayBeRestart: f.mayBeRestart(e, l, number < openingLines && h.kept == h.count, jvm)}
	for ok := true; ok && len(f.held.next) < maxStretches; number, ok = h.before(number, l) {
		f.held.next = append(f.held.next, number)
	}
	return f.extendRecent(e, l, jvm)
}

func (f *Filter) mayBeRestart(e *logparse.Event, l line, isEarly bool, jvm JVM) bool {
	return record.IsHeader(e.Kind) || isEarly && (jvm.HasStopped() || l.time < f.history.latest/2)
}

func (f *Filter) extend(e *logparse.Event, l line, jvm JVM) Verdict {
	if f.held.isOld {
		return f.extendOld(e, l)
	}
	return f.extendRecent(e, l, jvm)
}

func (f *Filter) extendRecent(e *logparse.Event, l line, jvm JVM) Verdict {
	b, h := f.held, &f.history
	follows := func(number uint32) bool { return h.has(number) && h.at(number).line == l }
	if !slices.ContainsFunc(b.next, follows) {
		return Interrupts
	}
	b.next = slices.DeleteFunc(b.next, func(number uint32) bool { return !follows(number) })
	for i := range b.next {
		b.next[i]++
	}
	isDistinct := l.time != b.time
	if f.clock == logparse.ClockNone && !b.mayBeRestart {
		last, _ := h.before(h.count, l)
		_, isCommon := h.before(last, l)
		isDistinct = !isCommon
	}
	b.hasUnique = b.hasUnique || isUnique(e) || l.time != b.time || jvm.IsOutOfTurn(e) && !b.hasLineOfWorker(e) && !f.replay.expectsCopyOf(e)
	b.hasSpecific = b.hasSpecific || isSpecific(e)
	b.score(e, isDistinct)
	b.time = l.time
	if f.isProven(jvm) {
		f.dropHeld(e)
		f.replay.begin(len(b.events)+1, e, b.next[0], h)
		return Taken
	}
	if f.replay.expectsCopyOf(e) && !b.mayBeRestart && len(b.events) == 0 {
		f.held = nil // its copy will come in turn
		h.add(l)
		return New
	}
	b.events = append(b.events, e.Clone())
	return Taken
}

func (b *block) score(e *logparse.Event, isDistinct bool) {
	if isMeasured(e) {
		b.points += measuredPoints
	} else if isDistinct {
		b.points += distinctPoints
	}
}

func (b *block) hasLineOfWorker(e *logparse.Event) bool {
	worker, _ := e.Count(logparse.FieldWorker)
	return slices.ContainsFunc(b.events, func(held *logparse.Event) bool {
		other, ok := held.Count(logparse.FieldWorker)
		return ok && other == worker
	})
}

// reachesEnd reports whether the block is like the very last lines, as an overlap is.
func (f *Filter) reachesEnd() bool { return slices.Contains(f.held.next, f.history.count) }

func (f *Filter) isProven(jvm JVM) bool {
	b := f.held
	switch {
	case b.points >= proof, b.seam == Overlap && (!b.mayBeRestart || !jvm.HasStopped()):
		return true
	case b.mayBeRestart:
		return false
	case f.clock == logparse.ClockNone:
		return f.reachesEnd() && (b.hasUnique || b.points >= proof/2)
	default:
		return b.hasUnique || f.reachesEnd() && !f.hasRealRepeats && !f.replay.hasTwoOutputs() && (b.hasSpecific || b.seam == NewFile)
	}
}

// mayBeOld reports whether a line lies among those that have left the ring.
func (f *Filter) mayBeOld(e *logparse.Event, l line) bool {
	h := &f.history
	if l.time > h.forgotten || h.forgotten == 0 || l.time < h.landmarks[0].time {
		return false
	}
	_, isLandmark := h.landmarkAfter(l)
	return isLandmark || !record.IsHeader(e.Kind)
}

func (f *Filter) holdOld(e *logparse.Event, l line, jvm JVM, seam Seam) Verdict {
	landmark, _ := f.history.landmarkAfter(l)
	f.held = &block{isOld: true, landmark: landmark, time: l.time, mayBeRestart: f.mayBeRestart(e, l, landmark < openingLines, jvm)}
	f.held.isProven = seam == Overlap && !f.held.mayBeRestart
	return f.extendOld(e, l)
}

func (f *Filter) extendOld(e *logparse.Event, l line) Verdict {
	b, h := f.held, &f.history
	if number, isRecent := h.before(h.count, l); isRecent && (b.isProven || !b.mayBeRestart) {
		f.dropHeld(e)
		f.replay.begin(1, e, number+1, h)
		return Taken
	}
	landmark, isLandmark := h.landmarkAfter(l)
	switch {
	case isLandmark:
		b.score(e, l.time != b.time)
		b.landmark, b.isProven = landmark, b.isProven || !b.mayBeRestart || b.points >= proof
	case l.time > h.forgotten, l.time < b.time-position.Disorder, len(b.events) >= maxHeld:
		return Interrupts
	case b.landmark < len(h.landmarks) && l.time > h.landmarks[b.landmark].time:
		b.landmark = -1 // missed
		return Interrupts
	}
	b.time = l.time
	if b.isProven {
		f.dropHeld(e)
		b.events, f.held = nil, b
	} else {
		b.events = append(b.events, e.Clone())
	}
	return Taken
}

// dropHeld drops the held lines, and the one that proved them a repeat if there is one.
func (f *Filter) dropHeld(last *logparse.Event) {
	for _, e := range f.held.events {
		f.drop(e)
	}
	if last != nil {
		f.drop(last)
	}
	f.held = nil
}

// Settle decides on the held lines, which next, or the end of the input if it is nil, does not
// continue. It returns those that count: the caller passes the first to [Filter.Remember],
// and sifts the others again. inDoubt says that they may be repeats all the same.
func (f *Filter) Settle(next *logparse.Event, jvm JVM) (released []*logparse.Event, inDoubt bool) {
	b := f.held
	if b.isProven || b.mayBeRestart && !b.isOld && f.isRepeatedOpening(next, jvm) {
		f.dropHeld(nil)
		if len(b.next) > 0 {
			f.replay.begin(len(b.events), b.events[0], b.next[0], &f.history)
		}
		return nil, false
	}
	f.held = nil
	if !b.isOld {
		f.hasRealRepeats = f.hasRealRepeats || !b.events[0].Kind.IsDetail()
		return b.events, false
	}
	if !slices.ContainsFunc(b.events, func(e *logparse.Event) bool { return !e.Kind.IsDetail() }) {
		return b.events, false
	}
	isLate := len(b.events) == 1 && b.time >= f.history.latest-position.Disorder
	if !isLate {
		f.history.forget()
	}
	return b.events, !isLate && !b.mayBeRestart && b.landmark >= 0
}

// isRepeatedOpening tells a repeat of a log's first lines from a restart, where they are too few to prove it.
func (f *Filter) isRepeatedOpening(next *logparse.Event, jvm JVM) bool {
	switch {
	case next != nil && len(f.held.events) == 1 && next.Fingerprint() == f.held.events[0].Fingerprint():
		return true // a third output's copy follows
	case next != nil && jvm.HasHeaderLine(next.Kind):
		return false
	case !jvm.HasBody():
		return true
	case !f.reachesEnd():
		return false
	case uint32(len(f.held.events)) < f.history.count:
		return true // a new JVM would have begun with the first line
	default:
		// All of it came again and then went on, though the JVM never stopped.
		return next != nil && !jvm.HasStopped()
	}
}
