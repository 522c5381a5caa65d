package refine

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

// collection gathers the lines of one young or mixed pause, and what happened
// since the one before. It ends at the pause's own line or, where pauses are not
// logged, at the next one's first.
type collection struct {
	since    time.Duration // when the last one ended
	hasSince bool
	ended    uint64 // how many have

	isOpen      bool
	id          optional[uint64]
	first, last time.Duration
	place       place

	hasStats            bool
	concurrent, mutator effort
	dirtied             optional[uint64]
	swept               sweptSince
	peakWanted          optional[uint64]

	costMs, budgetMs optional[float64]
	pending          optional[uint64]
	// aim is the backlog that the controller meant the pause to find, at most.
	aim         optional[uint64]
	lastPending optional[uint64] // as the workers last saw it
	workersOpen int
	reclaimedMB float64
}

// sweptSince is what the sweep lines said since the last collection.
type sweptSince struct {
	work                effort
	sweeps, interrupted float64
	pairedMs, dirtyMs   float64 // thread time of the sweeps for which both are known
	dirtied, gcMade     float64
}

// collectionOf returns the collection that a line inside a pause belongs to.
func (r *run) collectionOf(e *logparse.Event) *collection {
	c := &r.collection
	id, hasID := e.GCID()
	if c.isOpen && hasID && c.id != known(uint64(id)) {
		r.endCollection(logparse.PauseUnknown, 0)
	}
	if !c.isOpen {
		c.isOpen, c.id, c.first, c.place = true, optional[uint64]{uint64(id), hasID}, r.clock.now, r.place
		c.workersOpen = r.workers.open
		c.lastPending = optional[uint64]{r.controller.lastPending, r.controller.hasPending}
		if r.controller.hasZones {
			c.aim = known(r.controller.zones.Yellow)
		}
	}
	c.last = r.clock.now
	return c
}

func (r *run) addCardCost(e *logparse.Event) {
	cost := amountOf(e, logparse.FieldCostMs)
	if e.Kind == logparse.KindPhase {
		// Up to JDK 13 a timed phase stands in where the controller's own line is not logged.
		if cost.known {
			c := r.collectionOf(e)
			c.costMs = c.costMs.or(cost)
		}
		return
	}
	c := r.collectionOf(e)
	c.costMs, c.budgetMs = cost.or(c.costMs), amountOf(e, logparse.FieldBudgetMs).or(c.budgetMs)
	c.pending, c.place = countOf(e, logparse.FieldPending).or(c.pending), r.place
	r.addPending(e)
	if target, ok := e.Count(logparse.FieldTarget); ok {
		c.aim = known(num.SaturatingAdd(target, countOf(e, logparse.FieldThreadBuffered).value))
	} else if first, _ := e.Releases(); first >= 20 {
		r.controller.costsWithoutTarget++
	}
}

// endCollection closes the collection at hand, if any. The kind is unknown where
// its pause's line is not logged.
func (r *run) endCollection(kind logparse.PauseKind, pauseMs float64) {
	c := &r.collection
	if !c.isOpen {
		return
	}
	if kind == logparse.PauseUnknown && c.id.known {
		r.continuity.noteCollection(c.id.value, c.place, false)
	}
	began := min(c.first, c.last-num.Duration(pauseMs))
	r.pauses.addCost(kind, c.costMs, c.budgetMs)
	if c.pending.known {
		r.controller.atPause.add(c.pending.value)
	}
	t := r.tallyCollection(began)
	if c.dirtied.known && c.hasSince && r.hasStart {
		r.stats.dirtying.add(effort{float64(c.dirtied.value), num.Milliseconds(max(0, began-c.since))})
	}
	if c.dirtied.known && c.pending.known {
		addTo(&r.stats.gcMade, known(uint64(min(t.gcMade, 1<<62))))
	}
	if r.timeline != nil && r.hasStart {
		r.timeline.addCollection(c, &t, kind, began)
		if r.controller.hasZones {
			r.timeline.addZones(c.last, r.controller.zones)
		}
	}
	r.diagnoseCollection(&t)
	*c = collection{since: c.last, hasSince: true, ended: c.ended + 1}
}
