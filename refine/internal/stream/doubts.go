package stream

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// This file has the faults that the stream cannot repair, and so warns of. There are three.
//
// Interleaved: two JVMs write to one file, and no pid tells them apart. GC ids keep failing to rise, the clock keeps
// flipping between two values, or workers keep starting while they run.
//
// Out of order: pieces of one JVM's log are in the wrong order. "cat gc.log*" gives GC(30) to GC(39) from gc.log,
// and then GC(0) to GC(29) from gc.log.0. At GC(0) that looks just like a restart, so two runs begin. Only the end
// shows the truth: the second run stops exactly where the first began. So a JVM that seems to have been restarted
// stays among its writer's predecessors, to be compared with later ones, unless both began with a header.
//
// A hidden restart: the log has only the time of day, and neither a header nor GC ids. A JVM that is killed and
// started again then looks like one that was quiet for a while.

// The messages of the stream's warnings.
const (
	clockStepMessage = "the system's clock was set back here; later times continue from before the step, " +
		"and no work is timed across it"
	interleavedMessage = "lines from several JVMs seem to be mixed, and nothing tells them apart, so the figures " +
		"blend them; add the pid decorator, or log each JVM to its own file (file=gc-%p.log); " +
		"if this file was joined from several, give those files instead"
	outOfOrderMessage = "pieces of one JVM's log are out of order or appear twice, as happens when rotated files " +
		"are joined by name (cat gc.log*, grep -H); every line was counted, but there is no verdict; " +
		"give the files themselves, or their directory"
	doubleStartMessage = "a refinement worker starts again without having stopped, so a line is missing"
	duplicateMessage   = "some lines appear twice, and were counted once; pieces of the log overlap, " +
		"or the JVM has two log outputs that both end up in this file"
	maybeDuplicateMessage = "some lines equal the lines just before them, but the JVM may really have logged them " +
		"twice, so they were counted; the uptimenanos decorator removes this doubt"
	hiddenRestartFormat = "nothing was logged for %s before this line, and the JVM may have been restarted in that " +
		"time; the log has no uptime, pid or GC number that would show it, so it was read as one JVM; " +
		"add the uptime decorator"
	jvmLimitFormat = "more than %d JVMs write to this log at once, so the later lines of some were left out; " +
		"split the log, or log each JVM to its own file (file=gc-%%p.log)"
	uncertainOrderMessage = "the JVM was restarted into this set of rotated files, and neither their lines nor " +
		"their modification times show which file is the oldest, so the runs may be in the wrong order; " +
		"each run's own figures are not affected; add the time decorator, or copy logs with their times (cp -p)"
)

// doubts records the signs that a JVM's lines mix several JVMs, are out of order, or are repeated.
type doubts struct {
	start      position
	startPlace record.Place

	// These count the signs of interleaving, and firstConflict is where the first was.
	closeIDConflicts int // GC ids that did not rise, soon after another that did not
	clockFlips       int // returns to an earlier clock
	doubleStarts     int // starts of a worker that was running
	firstConflict    record.Place

	// wentBackAt is where the lines first went back to an earlier part of the JVM's life.
	wentBackAt record.Place
	// isPiece reports that these lines were found to be from the same JVM as those of an earlier run.
	isPiece bool
	// openingDigest is the digest of the JVM's first lines, and latestDigest that of its latest ones.
	openingDigest, latestDigest uint64
	// awaitedDigest, if not 0, is the digest of some of the previous JVM's lines. If the same lines turn up in this
	// JVM, the two overlap. latestDigest is kept up only while there is one.
	awaitedDigest uint64

	// hasDuplicates reports that some lines were dropped. Around those, a worker may seem to start twice.
	hasDuplicates bool
	// doubtfulLines counts the lines that equal earlier ones, and were handed on for want of proof.
	doubtfulLines int

	// firstThreshold is the activation threshold in the first line that has one (up to JDK 19), or 0.
	firstThreshold uint64
	// silence is the length of the first silence that may hide a restart, or 0. silenceEnd is the line after it.
	silence    time.Duration
	silenceEnd record.Place
}

func (d *doubts) noteConflict(place record.Place) { d.firstConflict = cmp.Or(d.firstConflict, place) }

// IsJumbled reports whether the lines are so mixed, disordered or repeated that no verdict can be given.
func (j *JVM) IsJumbled() bool {
	return j.isInterleaved() || j.isOutOfOrder() || j.doubtfulLines > j.lines/20
}

// Warn adds the warnings that depend on all of the JVM's lines so far. It does not change the JVM.
func (j *JVM) Warn(warnings *record.Warnings) {
	// Short files that were joined by name cause conflicts too, but only a few. Interleaved JVMs never stop.
	const fewConflicts = 4
	isJoinedByName := j.wentBack() && j.beginsInMidLife() && j.closeIDConflicts+j.clockFlips <= fewConflicts
	switch {
	case j.isInterleaved() && !isJoinedByName:
		warnings.Add(result.WarningInterleaved, j.firstConflict, interleavedMessage)
	case j.isOutOfOrder():
		warnings.Add(result.WarningOutOfOrder, cmp.Or(j.wentBackAt, j.startPlace), outOfOrderMessage)
	case j.doubleStarts > 0 && !j.hasDuplicates:
		warnings.Add(result.WarningGap, j.firstConflict, doubleStartMessage)
	}
	if j.silence > 0 && j.cannotShowRestart() {
		message := fmt.Sprintf(hiddenRestartFormat, units.Duration(j.silence.Seconds()))
		warnings.Add(result.WarningMaybeRestart, j.silenceEnd, message)
	}
}

// isInterleaved reports whether the lines are those of several JVMs. GC ids decide that where there are any.
// Otherwise workers must start twice too often for a few lost lines to explain it.
func (j *JVM) isInterleaved() bool {
	if j.closeIDConflicts > 0 || j.clockFlips >= 2 {
		return true
	}
	return !j.collections.last.isKnown && j.doubleStarts >= max(3, j.lines/100)
}

func (j *JVM) wentBack() bool { return j.wentBackAt.Line > 0 }

// isOutOfOrder reports whether the JVM's lines are, or are part of, one log whose pieces are in the wrong order.
func (j *JVM) isOutOfOrder() bool {
	latest := j.writer.current
	switch {
	case j.wentBack() || j.isPiece:
		return true
	case latest.run != nil && latest.isSameJVMAs(j):
		return true
	case j == latest && j.isSameJVMAsPredecessor():
		return true
	default:
		// Where other pieces have been found, one that lacks its own start is most likely among them.
		return j.beginsInMidLife() && (j.writer.hasPieces || latest.isSameJVMAsPredecessor())
	}
}

// noteSuccessorOf notes that j's lines come straight after the end of before's, from the same writer.
func (j *JVM) noteSuccessorOf(before *JVM, recent *window) {
	before.isPiece = before.isSameJVMAsPredecessor()
	if before.isPiece {
		j.writer.hasPieces = true
	}
	switch {
	case before.beginsInMidLife() && j.start.time < before.start.time:
		j.awaitedDigest = before.openingDigest // j may run on into before's first lines.
	case before.lines > windowLines && before.clock.Kind != logparse.ClockNone:
		j.awaitedDigest = recent.latestDigest() // j may be a copy that is too long for the window to notice.
	}
}

// beginsInMidLife reports whether the JVM had been running for a while at its first line.
func (j *JVM) beginsInMidLife() bool {
	c := &j.collections
	switch {
	case j.startsAtHeader:
		return false
	case !c.first.isKnown:
		return j.start.time > maxDisorder
	case c.hasPauses:
		return c.first.value > 0
	default: // Collections that are not logged may have taken the first ids.
		return c.first.value > maxGCIDStep
	}
}

// isSameJVMAsPredecessor reports whether j's lines seem to be of the same JVM as any earlier lines of its writer.
func (j *JVM) isSameJVMAsPredecessor() bool {
	return slices.ContainsFunc(j.writer.predecessors, j.isSameJVMAs)
}

// isSameJVMAs reports whether j's lines seem to be of the same JVM as lines that came earlier in the log.
func (j *JVM) isSameJVMAs(earlier *JVM) bool {
	if j == earlier || j.clock.Kind != earlier.clock.Kind || j.hasStopped() && earlier.hasStopped() {
		return false
	}
	if offset, isKnown := j.start.startOffsetOf(earlier.start); isKnown {
		return offset.Abs() < 2*usualDisorder // Both started at the same moment.
	}
	if j.clock.Kind == logparse.ClockWall && j.start.time >= earlier.clock.Reading {
		return false // By the date, j really is the later one.
	}
	ids, earlierIDs := &j.collections, &earlier.collections
	if !ids.first.isKnown || !earlierIDs.first.isKnown {
		return j.leadsUpToByTime(earlier)
	}
	if j.leadsUpToByIDs(earlier) {
		return true
	}
	// No JVM starts in mid-life, so such lines belong to some other piece. There is one exception: if their ids are
	// among earlier's, and the window held all of earlier's lines, they would have been dropped as duplicates.
	wouldBeDuplicates := !earlierIDs.beforeJump.isKnown && ids.first.value >= earlierIDs.first.value &&
		earlier.lines <= windowLines
	return j.beginsInMidLife() && !wouldBeDuplicates && !earlierIDs.isAfterGap
}

// leadsUpToByTime reports whether j's lines begin before the other's and end just where those begin.
func (j *JVM) leadsUpToByTime(other *JVM) bool {
	if !other.beginsInMidLife() {
		return false
	}
	between := other.start.time - j.clock.Reading
	return between.Abs() < maxDisorder && j.start.time < other.start.time-maxDisorder/4
}

// leadsUpToByIDs reports whether j's GC ids begin below the other's, and then end or jump just where those begin.
func (j *JVM) leadsUpToByIDs(other *JVM) bool {
	ids := &j.collections
	othersFirst := other.collections.first.value
	if !other.beginsInMidLife() || ids.first.value >= othersFirst {
		return false
	}
	// A file may end in the middle of a collection, and a concurrent cycle may take an id.
	isJustBefore := func(id gcID) bool { return id.isKnown && othersFirst >= id.value-1 && othersFirst <= id.value+2 }
	endsInTime := other.start.time-j.clock.Reading > -maxDisorder
	return isJustBefore(ids.last) && endsInTime || isJustBefore(ids.beforeJump)
}

// minRestartSilence is the shortest silence that may hide a restart: a new JVM must start, fill its old generation
// and dirty enough cards before it logs a worker's line.
const minRestartSilence = time.Second

// cannotShowRestart reports whether the log so far has none of the things that would show a restart.
func (j *JVM) cannotShowRestart() bool {
	return j.clock.Kind == logparse.ClockWall && !j.collections.last.isKnown && len(j.header) == 0 && !j.hasPIDOrTID
}

// checkSilence notes a silence before e that may hide a restart. Call it before the clock has moved to e.
//
// Up to JDK 19 a worker's line has its activation threshold, which a new JVM sets low and then raises. So a line with
// a higher threshold than the log's first is the same JVM's.
func (j *JVM) checkSilence(e *logparse.Event, place record.Place) {
	j.noteThreshold(e)
	at, clock := e.Time()
	silence := at - j.clock.Reading
	if j.silence > 0 || !j.cannotShowRestart() || clock != logparse.ClockWall || silence <= minRestartSilence {
		return
	}
	// The first worker's line of any JVM is the activation of worker 0.
	if roles[e.Kind] == roleWorker {
		threshold, _ := e.Count(logparse.FieldThreshold)
		isLikeFirst := e.Kind == logparse.KindActivated && workerOf(e) == 0 && threshold <= j.firstThreshold
		if !isLikeFirst {
			return
		}
	}
	j.silence = silence
	j.silenceEnd = place
}

// noteThreshold keeps the threshold of the first activation of worker 0, for [JVM.checkSilence].
func (j *JVM) noteThreshold(e *logparse.Event) {
	if j.firstThreshold == 0 && e.Kind == logparse.KindActivated && workerOf(e) == 0 {
		j.firstThreshold, _ = e.Count(logparse.FieldThreshold)
	}
}
