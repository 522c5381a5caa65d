package refine

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
)

// controlPeriodMs is how often the controller looks at the backlog. With less
// time than that between pauses, it cannot react.
const controlPeriodMs = 50

// tallyCollection sums up the collection at hand, whose pause began at the given time.
func (r *run) tallyCollection(began time.Duration) tally {
	c := &r.collection
	t := tally{
		collections: 1, reclaimedMB: c.reclaimedMB, peakWanted: float64(c.peakWanted.value), peakCost: c.costMs.value,
		sweeps: c.swept.sweeps, interrupted: c.swept.interrupted, pairedMs: c.swept.pairedMs, dirtyMs: c.swept.dirtyMs,
	}
	isTimed := c.hasSince && r.hasStart
	betweenMs := num.Milliseconds(max(0, began-c.since))
	if c.hasStats {
		t.withStats, t.concurrent, t.mutator = 1, c.concurrent, c.mutator
		t.concurrent.add(c.swept.work)
		t.dirtied = float64(c.dirtied.value) + c.swept.dirtied
		if isTimed {
			t.statsMs, t.betweenMs = num.Milliseconds(max(0, c.last-c.since)), betweenMs
		}
	}
	pending := float64(c.pending.value)
	handled := pending + t.concurrent.cards + t.mutator.cards
	if c.dirtied.known && c.pending.known {
		// Every card is refined or found by a pause; those the application did not make, the GC did.
		t.withGCMade, t.gcMade = 1, max(0, handled-t.dirtied)
	} else if c.hasStats && r.header.design() == DesignSweeps {
		t.withGCMade, t.gcMade = 1, c.swept.gcMade
	}
	r.tallySaturation(&t)
	if c.costMs.known && c.budgetMs.known {
		t.withBudget, t.costMs, t.budgetMs = 1, c.costMs.value, c.budgetMs.value
		t.unrefinedMs = t.costMs * max(1, num.Divide(handled, pending))
		if isFarOverBudget(t.costMs, t.budgetMs) {
			t.farOver, t.farOverMs, t.farOverSaturated = 1, t.costMs-t.budgetMs, t.saturated
			if isTimed && betweenMs < controlPeriodMs {
				t.farOverHurried = 1
			}
		}
	}
	return t
}

// tallySaturation asks whether every worker ran, and the pause still found more than was meant.
func (r *run) tallySaturation(t *tally) {
	c := &r.collection
	pending := c.pending.or(c.lastPending)
	workers := r.header.refinementWorkers
	var allCalled bool
	if r.header.design() == DesignZones {
		// Over the yellow zone every worker is switched on, so those seen are all there are.
		workers = workers.or(optional[uint64]{uint64(r.workers.seen), r.workers.seen > 0})
		allCalled = t.betweenMs > 0 || uint64(c.workersOpen) >= workers.value
	} else {
		allCalled = max(c.peakWanted.value, uint64(c.workersOpen)) >= workers.value || !c.peakWanted.known && t.betweenMs > 0
	}
	if !pending.known || !c.aim.known || workers.value == 0 {
		return
	}
	t.withAim = 1
	if !allCalled || t.betweenMs > 0 && t.concurrent.ms < saturatedUse*t.betweenMs*float64(workers.value) {
		return
	}
	t.allRunning = 1
	if float64(pending.value) > saturatedBacklog*float64(c.aim.value) {
		t.saturated, t.saturatedPending, t.saturatedAim = 1, float64(pending.value), float64(c.aim.value)
	}
}
