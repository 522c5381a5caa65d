package split

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/position"
)

// "cat gc.log*" puts a JVM's newest file before its oldest, and there the clock goes back as it
// does at a restart. Only the end tells them apart: the older piece ends where the newer began.
// In other orders, a piece begins in mid-life, with a collection that the lines before it lack.
// So where either side of a restart may begin in mid-life, the first is not ended, but kept aside to be compared.

// start is where a JVM's lines begin.
type start struct {
	position.Place
	reading     time.Duration
	fingerprint uint32
	wall        time.Time            // zero if not logged
	id          num.Optional[uint64] // of its first collection
}

func startOf(e *logparse.Event, path string) start {
	reading, _ := e.Time()
	wall, _ := e.Wall()
	return start{Place: position.Place{Path: path, Line: e.Line}, reading: reading, fingerprint: e.Fingerprint(), wall: wall}
}

// succession is the JVMs that have followed one another under one label and pid.
type succession struct {
	current *JVM
	aside   []*JVM // earlier ones that may be pieces of one log with a later
	// hasPieces says that one of the earlier ones was found to lead into another.
	hasPieces bool
}

func (j *JVM) beginsInMidLife() bool {
	if j.start.id.IsKnown {
		return !j.hasOpened && j.start.id.Value > 0
	}
	return !j.hasOpened && j.At.Kind != logparse.ClockNone && j.start.reading > position.Disorder
}

// follow makes next the current JVM.
func (s *succession) follow(next *JVM) {
	if ended := s.current; ended != nil {
		ended.isPiece = ended.leadsIntoAnother()
		s.hasPieces = s.hasPieces || ended.isPiece
		if ended.wentBack.Path == next.start.Path && ended.wentBack.Line > ended.At.Line {
			next.wentBack = ended.wentBack // the lines in doubt are its own
		}
	}
	s.current, next.succession = next, s
	for _, other := range s.aside {
		if other.start.reading > next.start.reading && (next.ahead == nil || other.start.reading < next.ahead.reading) {
			next.ahead = new(other.start)
		}
	}
}

// findGapToFill is for when its first collection is known.
func (j *JVM) findGapToFill() {
	if !j.start.id.IsKnown || !j.beginsInMidLife() {
		return
	}
	for _, other := range j.succession.aside {
		if isSame, isKnown := j.startedWith(other); (isSame || !isKnown) && other.collections.ranges.lack(j.start.id.Value) {
			j.isPiece, other.isPiece = true, true
		}
	}
}

// startedWith reports whether two JVMs started at one moment, which is known if their lines have both clocks.
func (j *JVM) startedWith(other *JVM) (isSame, isKnown bool) {
	apart := other.start.wall.Sub(j.start.wall) - (other.start.reading - j.start.reading)
	return apart.Abs() < position.Disorder/4, j.At.Kind > logparse.ClockWall && !j.start.wall.IsZero() && !other.start.wall.IsZero()
}

func (j *JVM) leadsIntoAnother() bool {
	return j.isPiece || slices.ContainsFunc(j.succession.aside, j.leadsInto)
}

// leadsInto reports whether other's lines begin where j's end. Where either is itself in pieces, any two may meet.
func (j *JVM) leadsInto(other *JVM) bool {
	step := other.start.reading - j.At.Reading
	isSame, isKnown := j.startedWith(other)
	switch last, first := j.collections.last, other.start.id; {
	case other == j || j.At.Kind != other.At.Kind:
		return false
	case isKnown:
		return isSame
	case j.hasStopped && other.hasStopped:
		return false
	case len(j.collections.ranges) > 1 || len(other.collections.ranges) > 1:
		return j.collections.ranges.leadInto(other.collections.ranges)
	case step < -position.Disorder:
		return false
	case last.IsKnown && first.IsKnown:
		return follows(first.Value, last.Value) && (step >= 0 || first.Value > last.Value)
	default:
		return j.At.Kind != logparse.ClockNone && step.Abs() < position.Disorder && other.start.reading > j.start.reading
	}
}

// isOutOfOrder reports whether the lines are a piece of a log whose pieces are not in order.
func (j *JVM) isOutOfOrder() bool {
	s := j.succession
	switch {
	case j.wentBack.Line > 0 || j.isPiece:
		return true
	case j == s.current && j.leadsIntoAnother():
		return true
	default:
		return j.beginsInMidLife() && (s.hasPieces || s.current.leadsIntoAnother())
	}
}

// hasFewPieces tells a set of short files, joined by name, from JVMs that take turns all the time.
func (j *JVM) hasFewPieces() bool {
	const few = 4
	return j.wentBack.Line > 0 && j.beginsInMidLife() && j.collections.closeClashes+j.clockFlips <= few
}

// MarkDoubt says that lines from the JVM's past have come, and may or may not be repeats.
func (j *JVM) MarkDoubt(at position.Place) {
	if j.wentBack.Line == 0 {
		j.wentBack = at
	}
}
