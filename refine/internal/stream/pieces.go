package stream

import (
	"cmp"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// "cat gc.log*" puts a JVM's newest file before its oldest, and there the clock goes back as it
// does at a restart. Only the end tells them apart: the older piece ends where the newer began.
// So where either side of a restart has no header, the first is not ended, but kept aside to be compared.

// doubts are the signs that a JVM's lines are not one JVM's, in order and once each.
type doubts struct {
	start      edge
	startPlace record.Place

	closeClashes   int // GC ids that did not rise, soon after another
	clockFlips     int // returns to an earlier clock
	workerRestarts int // starts of a worker that was running
	firstClash     record.Place

	wentBack record.Place // where its lines first went back to an earlier part of its life
	isPiece  bool         // of one log with another of its writer's JVMs
	// digest is of its last lines while there is one awaited, which would show that it repeats another's; opening is of its first.
	digest, opening, awaited uint64

	hasRepeats bool // at whose seams a worker may seem to start twice
	unproved   int  // lines that equal earlier ones, and were counted
}

// digestLines is how many lines a digest is of: each shifts it by two bits.
const digestLines = 32

func (d *doubts) noteClash(at record.Place, count *int) {
	*count++
	d.firstClash = cmp.Or(d.firstClash, at)
}

// follow takes note of the JVM whose lines end where this one's begin.
func (j *JVM) follow(before *JVM, recent *window) {
	before.isPiece = before.isPieceOfAnother()
	j.hasPieces = j.hasPieces || before.isPiece
	switch {
	case before.beginsInMidLife() && j.start.time < before.start.time:
		j.awaited = before.opening
	case before.lines > windowLines && before.At.Kind != logparse.ClockNone:
		j.awaited = recent.digest()
	}
}

func (j *JVM) beginsInMidLife() bool {
	if c := &j.collections; c.first.IsKnown {
		return !j.hasOpened && (c.first.Value > maxIDStep || c.first.Value > 0 && c.hasPauses)
	}
	return !j.hasOpened && j.start.time > disorder
}

// isPieceOfAnother compares a writer's current JVM with those aside.
func (j *JVM) isPieceOfAnother() bool {
	found := j.isPiece
	for _, earlier := range j.aside {
		found = found || j.isPieceWith(earlier)
	}
	return found
}

// isPieceWith reports whether j's lines may be of the same JVM as those of one that came earlier on the stream.
func (j *JVM) isPieceWith(earlier *JVM) bool {
	ids, others := &j.collections, &earlier.collections
	leadsIntoOthers := func(last int64) bool { return others.first.Value >= last-1 && others.first.Value <= last+2 }
	step := earlier.start.time - j.At.Reading
	switch later, isKnown := j.start.bootOf(earlier.start); {
	case j == earlier || j.At.Kind != earlier.At.Kind || j.hasStopped() && earlier.hasStopped():
		return false
	case isKnown:
		return later.Abs() < 2*jitter
	case j.At.Kind == logparse.ClockWall && j.start.time >= earlier.At.Reading:
		return false
	case !ids.first.IsKnown || !others.first.IsKnown:
		return j.At.Kind != logparse.ClockNone && step.Abs() < disorder && earlier.beginsInMidLife() && j.start.time < earlier.start.time-disorder/4
	case earlier.beginsInMidLife() && ids.first.Value < others.first.Value &&
		(leadsIntoOthers(ids.last.Value) && step > -disorder || ids.leapt.IsKnown && leadsIntoOthers(ids.leapt.Value)):
		return true
	default:
		// No JVM starts in mid-life. But had it begun among lines that are all remembered, a repeat would have shown.
		isAmongOthers := !others.leapt.IsKnown && ids.first.Value >= others.first.Value && earlier.lines <= windowLines
		return j.beginsInMidLife() && !isAmongOthers && !others.isAfterGap
	}
}

func (j *JVM) isOutOfOrder() bool {
	return j.wentBack.Line > 0 || j.isPiece || j.current.isPieceWith(j) && j.current.run != nil ||
		(j == j.current || j.beginsInMidLife()) && j.current.isPieceOfAnother() || j.beginsInMidLife() && j.hasPieces
}

// isInterleaved reports whether the lines are those of several JVMs. Collection ids settle that where
// there are any; otherwise workers must restart too often for lost lines to explain it.
func (j *JVM) isInterleaved() bool {
	return j.closeClashes > 0 || j.clockFlips >= 2 || !j.collections.last.IsKnown && j.workerRestarts >= max(3, j.lines/100)
}

// IsJumbled reports whether the lines are not one JVM's, in order and once each, so that nothing can be judged from them.
func (j *JVM) IsJumbled() bool {
	return j.isInterleaved() || j.isOutOfOrder() || j.unproved > j.lines/20
}

// Warn adds the faults that only the whole of a JVM's lines shows.
func (j *JVM) Warn(warnings *record.Warnings) {
	// A set of short files, joined by name, clashes too, but JVMs that take turns do so all the time.
	const few = 4
	hasFewPieces := j.wentBack.Line > 0 && j.beginsInMidLife() && j.closeClashes+j.clockFlips <= few
	switch {
	case j.isInterleaved() && !hasFewPieces:
		warnings.Add(record.WarnInterleaved, j.firstClash, "lines of several JVMs seem to be mixed, and nothing tells them apart, "+
			"so these figures blend them; add the pid decorator, or log each JVM to its own file (file=gc-%p.log); "+
			"if files were joined, give the files")
	case j.isOutOfOrder():
		warnings.Add(record.WarnOutOfOrder, cmp.Or(j.wentBack, j.startPlace),
			"pieces of one JVM's log are out of order or come twice, as when rotated files are joined by name (cat gc.log*, grep -H); "+
				"every line was counted, and nothing is judged; give the files themselves, or their directory")
	case j.workerRestarts > 0 && !j.hasRepeats:
		warnings.Add(record.WarnGap, j.firstClash, "a worker starts again without having stopped, so a line is missing")
	}
}
