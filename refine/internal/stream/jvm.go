package stream

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// This file has steps 3 and 4: what one JVM has logged so far, and whether a line can be the same JVM's next.

// JVM is what the stream knows about one JVM. Only the stream changes it.
type JVM struct {
	writer *writer
	run    Run // nil once the JVM has been ended
	// expiry is the count of [writers.jvmsBegun] past which this JVM is ended to free its memory.
	expiry int

	// clock is at the last line that was not a detail.
	clock record.Clock
	// lastTime is the time of the last line for which [isOnJVMsClock] holds, which includes a pause's details.
	lastTime time.Duration
	// firstLine and lastBatchLine are where its lines and its last batch begin, by the numbers of [window].
	firstLine, lastBatchLine int
	// lines counts all its lines, and bodyLines those that are not part of the header.
	lines, bodyLines int

	isDecorated bool
	// hasPIDOrTID reports whether its lines have a pid or a thread id.
	hasPIDOrTID bool
	// startsAtHeader reports whether its first line is one that only a JVM that has just started logs.
	startsAtHeader bool
	// header has the kinds of header line seen. A JVM logs each once.
	header []logparse.Kind
	// stoppedWorkers has the workers that have logged their shutdown.
	stoppedWorkers []uint64

	workers     workerStates
	collections collections
	doubts
}

// Origin returns the log shipper's label, the host and the pid, as far as the log has them.
func (j *JVM) Origin() string {
	if j.writer.pid == 0 {
		return j.writer.label
	}
	return strings.TrimSpace(j.writer.label + " pid " + strconv.FormatUint(uint64(j.writer.pid), 10))
}

func (j *JVM) hasBody() bool    { return j.bodyLines > 0 }
func (j *JVM) hasStopped() bool { return len(j.stoppedWorkers) > 0 }

// markGap notes that lines are known to be missing here, so the next ones need not fit.
func (j *JVM) markGap() {
	j.collections.isAfterGap = true
	j.workers.stopAll()
}

// accept takes the first event of a batch as the JVM's next line, and notes whatever about it does not fit. It
// returns how many collections are missing before the event.
func (j *JVM) accept(e *logparse.Event, place record.Place, warnings *record.Warnings) (missing uint32) {
	j.isDecorated = j.isDecorated || e.IsDecorated()
	if e.Kind.IsDetail() && j.lines > 0 { // A detail moves the clock only if it has to start it.
		if roles[e.Kind] == rolePauseDetail {
			j.bodyLines++ // extendBatch counts it too, so the count does not depend on where a batch begins.
		}
		return 0
	}
	j.checkSilence(e, place)
	if wasSetBack := j.clock.Advance(e); wasSetBack {
		warnings.Add(result.WarningClockStep, place, clockStepMessage)
		j.workers.stopAll()
	}
	switch {
	case record.IsHeader(e.Kind):
		j.header = append(j.header, e.Kind)
		return 0
	case e.Kind == logparse.KindStopping:
		j.stoppedWorkers = append(j.stoppedWorkers, workerOf(e))
	case roles[e.Kind] == roleWorker:
		if startsWorker(e) && j.workers.isOutOfTurn(e) {
			j.doubleStarts++
			j.noteConflict(place)
		}
		j.workers.take(e)
	case roles[e.Kind] == roleLandmark:
		missing = j.acceptCollectionLine(e, place)
	}
	j.bodyLines++
	return missing
}

// isRoutine reports whether a line can show no restart and no gap, so that it may join a batch. Among the lines of a
// collection, only the first and the pause's own line can show one.
func (j *JVM) isRoutine(e *logparse.Event) bool {
	id, hasID := e.GCID()
	isOfLastCollection := hasID && j.collections.last == knownID(int64(id))
	switch roles[e.Kind] {
	case rolePauseDetail:
		return true
	case roleOrdinary:
		return !hasID || isOfLastCollection
	case roleLandmark:
		return isOfLastCollection && j.collections.isOpen && e.Kind != logparse.KindPause
	default:
		return false
	}
}

// isRestartedBy reports whether e comes from a JVM that started after this one. The first rule that applies decides:
//
//  1. A header line is a new JVM's if this one has logged that line already, or is well past its header.
//  2. A line whose uptime and GC id have not gone back is this JVM's, unless this JVM has shut down.
//  3. With both a date and an uptime, a line says when its JVM started. If that is after this JVM's last line,
//     it is a new JVM's.
//  4. After a shutdown, only the last few lines of other threads can still be this JVM's.
//  5. A line that continues from before the clock's last jump is no restart: two JVMs are taking turns.
//  6. An uptime that has gone back further than any late line explains is a restart.
//  7. So are GC ids that start over.
func (j *JVM) isRestartedBy(e *logparse.Event) bool {
	if record.IsHeader(e.Kind) {
		return j.isRestartedByHeader(e)
	}
	stepBack := j.uptimeStepBack(e)
	id, hasID := e.GCID()
	idWentBack := hasID && int64(id) < j.collections.last.value
	if roles[e.Kind] == roleLagging || stepBack <= 0 && !idWentBack && !j.hasStopped() {
		return false
	}
	startedLater, knowsStart := j.start.startOffsetOf(positionOf(e))
	switch {
	case knowsStart && startedLater >= j.clock.Reading && stepBack > usualDisorder:
		return true
	case j.hasStopped():
		return stepBack > usualDisorder || !j.mayFollowShutdown(e)
	case j.isOnEarlierClock(e):
		return false
	case j.isFarBack(stepBack) && !j.isInterleaved():
		return true
	default:
		return j.gcIDsStartOver(e, stepBack)
	}
}

func (j *JVM) isRestartedByHeader(e *logparse.Event) bool {
	if slices.Contains(j.header, e.Kind) {
		return true
	}
	// A few other lines may come among the header's, but none before its first.
	const maxLinesInHeader = 4
	isPastHeader := j.bodyLines > maxLinesInHeader || j.hasBody() && !j.startsAtHeader
	return e.Kind.OpensLog() && isPastHeader
}

// mayFollowShutdown reports whether a JVM that is shutting down may still log e. A worker that has not stopped yet
// may have a last span, and the application a last collection.
func (j *JVM) mayFollowShutdown(e *logparse.Event) bool {
	if id, ok := collectionOf(e); ok {
		return !j.collections.last.isKnown || id >= j.collections.last.value
	}
	return !e.IsRefinement() || !slices.Contains(j.stoppedWorkers, workerOf(e))
}

// gcIDsStartOver reports whether e's GC id shows a restart, where its uptime has gone back by stepBack.
func (j *JVM) gcIDsStartOver(e *logparse.Event, stepBack time.Duration) bool {
	id, hasID := collectionOf(e)
	c := &j.collections
	if !hasID || !c.last.isKnown || c.conflicts > 0 {
		return false
	}
	isBackAtZero := id == 0 && c.last.value >= 2
	if isUptime(j.clock.Kind) { // The run was too short for its uptime to show the restart by itself.
		return isBackAtZero && stepBack > j.clock.Reading/2
	}
	// Ids that jump both forwards and back are those of two JVMs taking turns.
	isFarBack := id+maxGCIDStep < c.last.value && !c.beforeJump.isKnown
	return isBackAtZero || isFarBack
}

// uptimeStepBack returns how far e's uptime is before the JVM's, or 0 if they cannot be compared.
func (j *JVM) uptimeStepBack(e *logparse.Event) time.Duration {
	if reading, clock := e.Time(); isUptime(clock) && j.clock.Accepts(clock) {
		return j.clock.Reading - reading
	}
	return 0
}

// isFarBack reports whether a step back in uptime is more than a late line can explain.
func (j *JVM) isFarBack(stepBack time.Duration) bool {
	const certainStep = 10 * time.Second
	isMostOfItsLife := stepBack > maxDisorder && stepBack > j.clock.Reading/2
	return stepBack >= certainStep || isMostOfItsLife
}

// isOnEarlierClock reports whether e continues from before the clock's last jump forwards. That happens when two
// JVMs take turns in one file, as with the uptimes 3 s, 500 s, 4 s.
func (j *JVM) isOnEarlierClock(e *logparse.Event) bool {
	stepBack := j.uptimeStepBack(e)
	return j.isFarBack(stepBack) && j.clock.IsBackOnEarlierClock(j.clock.Reading-stepBack) &&
		roles[e.Kind] != roleLagging
}

// workerStates knows which of a JVM's refinement workers are running. It is indexed by worker id.
type workerStates []workerState

// workerState is what the log has shown of one refinement worker, as a set of bits.
type workerState uint8

const (
	isRunning workerState = 1 << iota
	// wasActivated is never set in a log that has only the lines that stop workers.
	wasActivated
)

func startsWorker(e *logparse.Event) bool {
	return e.Kind == logparse.KindActivated || e.Kind == logparse.KindResumed
}

// isOutOfTurn reports whether e starts a worker that is running, or stops one that is not. e may be any event.
func (w workerStates) isOutOfTurn(e *logparse.Event) bool {
	id, ok := e.Count(logparse.FieldWorker)
	if !ok || roles[e.Kind] != roleWorker || id >= uint64(len(w)) {
		return false
	}
	_, isInTurn := w[id].after(e.Kind)
	return !isInTurn
}

// take notes that e starts or stops its worker.
func (w *workerStates) take(e *logparse.Event) {
	id, ok := e.Count(logparse.FieldWorker)
	if !ok || id >= record.MaxWorkers {
		return
	}
	for uint64(len(*w)) <= id {
		*w = append(*w, 0)
	}
	(*w)[id], _ = (*w)[id].after(e.Kind)
}

// stopAll is for a point where lines may be missing, after which any worker may start.
func (w workerStates) stopAll() {
	for id := range w {
		w[id] &^= isRunning
	}
}

// after returns the state that a line of this kind leaves the worker in. The line is out of turn if it starts a worker
// that is running, or stops one that is known not to be.
func (w workerState) after(kind logparse.Kind) (next workerState, isInTurn bool) {
	switch kind {
	case logparse.KindActivated:
		return isRunning | wasActivated, w&isRunning == 0
	case logparse.KindResumed:
		return w | isRunning, w&isRunning == 0
	default:
		return w &^ isRunning, w != wasActivated
	}
}

// workerOf returns a line's worker id. A line that names no worker is worker 0's, which also runs the controller.
func workerOf(e *logparse.Event) uint64 {
	id, _ := e.Count(logparse.FieldWorker)
	return id % record.MaxWorkers
}

// gcID is the number of a collection, if one is known. The value is 0 otherwise.
type gcID struct {
	value   int64
	isKnown bool
}

func knownID(value int64) gcID { return gcID{value: value, isKnown: true} }

func hasGCID(e *logparse.Event) bool {
	_, ok := e.GCID()
	return ok
}

// collectionOf returns a line's GC id, if it is one that rises from line to line. Remark and Cleanup have the id of
// their concurrent cycle instead, which later collections overtake.
func collectionOf(e *logparse.Event) (id int64, ok bool) {
	number, ok := e.GCID()
	if ok && (e.Kind == logparse.KindPause || e.Kind == logparse.KindPauseStart) {
		kind := logparse.PauseKindOf(e.Text())
		ok = kind != logparse.PauseRemark && kind != logparse.PauseCleanup
	}
	return int64(number), ok && !e.Kind.IsDetail()
}

// collections checks that a JVM's collections are numbered one after another.
type collections struct {
	first, last gcID
	// lastTime is the clock's reading when the last collection began.
	lastTime time.Duration
	// isOpen reports whether the last collection's pause line, which ends it, is still to come.
	isOpen    bool
	hasPauses bool
	// missing is how many collections are missing just before the last one.
	missing int64
	// beforeJump is the id that came before the latest jump forwards, if there was one.
	beforeJump gcID
	// isAfterGap reports whether a gap has been announced since the last collection.
	isAfterGap bool
	// conflicts counts the ids that did not rise, and sinceConflict the collections since the last of those.
	conflicts, sinceConflict int
}

// acceptCollectionLine is the part of [JVM.accept] for a line that may belong to a collection.
func (j *JVM) acceptCollectionLine(e *logparse.Event, place record.Place) (missing uint32) {
	id, ok := collectionOf(e)
	if !ok {
		return 0
	}
	c := &j.collections
	if !c.isOpen || id != c.last.value {
		j.beginCollection(id, place)
	}
	c.isOpen = e.Kind != logparse.KindPause
	if c.isOpen {
		// Missing ids are reported only at a pause's line. In a log without those, Full GCs take ids unseen.
		return 0
	}
	c.hasPauses = true
	if c.missing > 0 {
		j.workers.stopAll()
	}
	return uint32(c.missing)
}

func (j *JVM) beginCollection(id int64, place record.Place) {
	c := &j.collections
	c.missing = 0
	switch {
	case !c.last.isKnown:
		c.first = knownID(id)
	case id <= c.last.value:
		j.noteIDConflict(id, place)
	case id > c.last.value+maxGCIDStep:
		c.beforeJump = c.last
		if !c.isAfterGap && c.conflicts == 0 {
			c.missing = id - c.last.value - 1
		}
	}
	c.sinceConflict++
	c.last = knownID(id)
	c.lastTime = j.clock.Reading
	c.isAfterGap = false
}

// noteIDConflict notes a collection whose id did not rise. A single one may come from a cut or a paste, but two
// within a few collections mean that the lines of two JVMs are mixed.
func (j *JVM) noteIDConflict(id int64, place record.Place) {
	const fewCollections = 8
	c := &j.collections
	if id < c.last.value && j.clock.Reading < c.lastTime {
		j.wentBackAt = cmp.Or(j.wentBackAt, place)
	}
	c.conflicts++
	if c.conflicts > 1 && c.sinceConflict <= fewCollections {
		j.closeIDConflicts++
		j.noteConflict(place)
	}
	c.sinceConflict = 0
}
