package split

import (
	"cmp"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// collectionIDs checks that a JVM's collections are numbered one after another.
type collectionIDs struct {
	last num.Optional[uint64]
	// open is a collection whose lines have begun. Its id counts at its pause's line or, where
	// pauses are not logged, when the next one begins.
	open         num.Optional[uint64]
	clashes      int // ids that did not rise
	sinceClash   int
	closeClashes int // those soon after another: a single one may be a cut or a paste
	hasLeapt     bool
	isUnbroken   bool // no gap is known since the last

	ranges idRanges

	reading  time.Duration // of the clock, at the last line of a collection
	wentBack bool          // the ids and the clock have gone back together
}

// maxIDStep allows for the ids that concurrent cycles and abandoned collections take.
const maxIDStep = 4

func (c *collectionIDs) add(e *logparse.Event, reading time.Duration) (missing uint32, clashed bool) {
	number, ok := e.GCID()
	if !ok {
		return 0, false
	}
	id := num.Known(uint64(number))
	isPause := e.Kind == logparse.KindPause && !isMarkingPause(e)
	if !isPause && !record.IsInCollection(e.Kind) {
		return 0, false
	}
	c.wentBack = c.wentBack || c.last.IsKnown && id.Value < c.last.Value && reading < c.reading
	c.reading = reading
	if c.open.IsKnown && c.open != id {
		_, clashed = c.count(c.open.Value)
	}
	c.open = id
	if !isPause {
		return 0, clashed
	}
	c.open.IsKnown = false
	missing, clashedNow := c.count(id.Value)
	return missing, clashed || clashedNow
}

func (c *collectionIDs) count(id uint64) (missing uint32, clashed bool) {
	leaps := c.last.IsKnown && id > c.last.Value+maxIDStep
	switch {
	case c.last.IsKnown && id <= c.last.Value:
		const soon = 8
		c.clashes++
		clashed = c.clashes > 1 && c.sinceClash <= soon
		if clashed {
			c.closeClashes++
		}
		c.sinceClash = 0
	case leaps && c.isUnbroken && c.clashes == 0:
		missing = uint32(id - c.last.Value - 1)
	}
	c.sinceClash++
	c.ranges.add(id)
	c.last, c.isUnbroken, c.hasLeapt = num.Known(id), true, c.hasLeapt || leaps
	return missing, clashed
}

// workerActivity checks that each worker stops before it starts again.
type workerActivity struct {
	isRunning    []bool
	activations  uint64
	restarts     uint64 // starts of a worker that was running
	firstRestart position.Place
}

func (a *workerActivity) add(e *logparse.Event, at *position.Place) {
	id, ok := e.Count(logparse.FieldWorker)
	if !ok || id >= record.MaxWorkers {
		return
	}
	for id >= uint64(len(a.isRunning)) {
		a.isRunning = append(a.isRunning, false)
	}
	starts := e.Kind == logparse.KindActivated || e.Kind == logparse.KindResumed
	if e.Kind == logparse.KindActivated {
		a.activations++
	}
	if starts && a.isRunning[id] {
		a.restarts++
		a.firstRestart = cmp.Or(a.firstRestart, *at)
	}
	a.isRunning[id] = starts
}

func (a *workerActivity) isOutOfTurn(e *logparse.Event) bool {
	id, ok := e.Count(logparse.FieldWorker)
	if !ok || id >= uint64(len(a.isRunning)) {
		return false
	}
	switch e.Kind {
	case logparse.KindActivated, logparse.KindResumed:
		return a.isRunning[id]
	case logparse.KindDeactivated, logparse.KindPaused:
		return !a.isRunning[id] && a.activations > 0 // unless the log has only closing lines
	default:
		return false
	}
}

func (a *workerActivity) forget() { clear(a.isRunning) }

// isOverlapping reports whether workers restart too often for lost lines to explain it.
func (a *workerActivity) isOverlapping() bool {
	return a.restarts >= 3 && a.restarts*50 >= a.activations
}
