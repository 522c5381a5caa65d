package split

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// isRestartedBy reports whether e comes from a JVM that started after this one.
func (j *JVM) isRestartedBy(e *logparse.Event) bool {
	reading, kind := e.Time()
	if e.Kind != logparse.KindActivated && e.Kind != logparse.KindDeactivated && j.isRestartedByContent(e, reading) {
		return true
	}
	return reading < j.At.Reading && kind > logparse.ClockWall && j.At.Accepts(kind) && j.isRestartedByUptime(reading)
}

// isRestartedByUptime judges an uptime that lies in the past.
func (j *JVM) isRestartedByUptime(reading time.Duration) bool {
	drop := j.At.Reading - reading
	backAtStart := reading < j.At.Reading/2 && (drop > position.Disorder || j.hasStopped)
	if !backAtStart && drop < 10*time.Second {
		return false
	}
	if j.At.IsBackOnEarlierClock(reading) && !j.hasStopped {
		j.clockFlips++
		j.noteClash()
		return false
	}
	return !j.isInterleaved()
}

func (j *JVM) isRestartedByContent(e *logparse.Event, reading time.Duration) bool {
	if record.IsHeader(e.Kind) {
		// A few lines may slip in among the header's, but not before its first.
		const slippedIn = 4
		return j.HasHeaderLine(e.Kind) || e.Kind.OpensLog() && (j.bodyEvents > slippedIn || j.bodyEvents > 0 && !j.hasOpened)
	}
	// Without uptime, or in a run too short for it to tell, ids starting over show a restart.
	id, ok := e.GCID()
	ids := &j.collections
	if !ok || !ids.last.IsKnown || ids.clashes > 0 {
		return false
	}
	isFirst := id == 0 && ids.last.Value >= 2
	if j.At.Kind <= logparse.ClockWall {
		// Remark and Cleanup carry an older id, and ids that leap both ways are two JVMs'.
		return isFirst || uint64(id)+maxIDStep < ids.last.Value && !isMarkingPause(e) && !ids.hasLeapt
	}
	return isFirst && reading < j.At.Reading/2 && !j.At.IsBackOnEarlierClock(reading)
}

func isMarkingPause(e *logparse.Event) bool {
	kind := logparse.PauseKindOf(e.Text())
	return kind == logparse.PauseRemark || kind == logparse.PauseCleanup
}
