package refine

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// continuity watches for signs that a run's lines are not one JVM's whole story.
type continuity struct {
	bodyEvents int64
	hasStopped bool

	lastPauseID   optional[uint64] // of the last collection
	idClashes     int              // collections whose id did not rise
	sinceClash    int              // collections since the last of those
	closeClashes  int              // those soon after another: a single one may be a cut or a paste
	hasLeapt      bool
	clockFlips    int
	reopenings    uint64 // workers activated while active
	firstClash    place
	firstReopen   place
	pauseSinceGap bool
}

// isRestartedBy reports whether e comes from a JVM that started after this run's.
func (r *run) isRestartedBy(e *logparse.Event) bool {
	reading, kind := e.Time()
	if e.Kind != logparse.KindActivated && e.Kind != logparse.KindDeactivated && r.isRestartedByContent(e, reading) {
		return true
	}
	drop := r.clock.reading - reading
	if drop <= 0 || kind <= logparse.ClockWall || !r.clock.accepts(kind) {
		return false
	}
	backAtStart := reading < r.clock.reading/2 && (drop > disorder || r.continuity.hasStopped)
	if !backAtStart && drop < 10*time.Second {
		return false
	}
	if r.clock.isBackOnEarlierClock(reading) && !r.continuity.hasStopped {
		r.continuity.clockFlips++
		r.continuity.noteClash(r.place)
		return false
	}
	return !r.continuity.isInterleaved(r.workers.activations)
}

func (r *run) isRestartedByContent(e *logparse.Event, reading time.Duration) bool {
	if isHeader(e.Kind) {
		// A few lines may slip in among the header's, but not before its first.
		const slippedIn = 4
		body := r.continuity.bodyEvents
		return r.header.has(e.Kind) || e.Kind.OpensLog() && (body > slippedIn || body > 0 && !r.header.opened)
	}
	// Without uptime, or in a run too short for it to tell, ids starting over show a restart.
	id, ok := e.GCID()
	last := r.continuity.lastPauseID
	if !ok || !last.known || r.continuity.idClashes > 0 {
		return false
	}
	isFirst := id == 0 && last.value >= 2
	if r.clock.kind <= logparse.ClockWall {
		// Remark and Cleanup carry an older id, and ids that leap both ways are two JVMs'.
		return isFirst || uint64(id)+maxIDStep < last.value && logparse.PauseKindOf(e.Text()) < logparse.PauseRemark && !r.continuity.hasLeapt
	}
	return isFirst && reading < r.clock.reading/2 && !r.clock.isBackOnEarlierClock(reading)
}

func (c *continuity) noteClash(at place) {
	if c.firstClash.line == 0 {
		c.firstClash = at
	}
}

// maxIDStep allows for the ids that concurrent cycles and abandoned collections take.
const maxIDStep = 4

// noteCollection checks a collection's id, and returns how many before it are missing.
func (c *continuity) noteCollection(id uint64, at place, allAreLogged bool) (missing uint64) {
	last := c.lastPauseID
	switch {
	case last.known && id <= last.value:
		const soon = 8
		if c.idClashes++; c.idClashes > 1 && c.sinceClash <= soon {
			c.closeClashes++
			c.noteClash(at)
		}
		c.sinceClash = 0
	case last.known && id-last.value > maxIDStep && allAreLogged && c.pauseSinceGap && c.idClashes == 0:
		missing = id - last.value - 1
	}
	c.hasLeapt = c.hasLeapt || last.known && id > last.value+maxIDStep
	c.sinceClash++
	c.lastPauseID, c.pauseSinceGap = known(id), true
	return missing
}

func (c *continuity) noteReopening(at place) {
	if c.reopenings++; c.reopenings == 1 {
		c.firstReopen = at
	}
}

// isInterleaved reports whether the lines are those of several JVMs. Collection
// ids settle that where there are any; otherwise overlapping spans must.
func (c *continuity) isInterleaved(activations uint64) bool {
	if c.closeClashes > 0 || c.clockFlips >= 2 {
		return true
	}
	return !c.lastPauseID.known && c.reopenings >= 3 && c.reopenings*50 >= activations
}

func (r *run) warnOfContinuity(warnings *warningList) {
	c := &r.continuity
	switch {
	case c.isInterleaved(r.workers.activations):
		at := c.firstClash
		if at.line == 0 {
			at = c.firstReopen
		}
		warnings.add(warnInterleaved, at, "lines of several JVMs seem to be mixed, and nothing tells them apart, "+
			"so these figures blend them; add the pid decorator, or log each JVM to its own file (file=gc-%p.log); "+
			"if this is an export with the newest line first, reverse it")
	case c.reopenings > 0:
		warnings.add(warnGap, c.firstReopen, "a worker starts again without having stopped, so a line is missing")
	}
}
