package refine

import (
	"math/bits"
	"time"
)

// tally is what the rules judge: sums over any stretch of a run.
type tally struct {
	seconds float64

	// From spans and sweeps.
	work             effort
	shortActivations float64
	byCompany        [companyClasses]companyTally

	// From collections. Those with stats have all of the next group.
	collections          float64
	withStats            float64
	statsMs, betweenMs   float64 // the time that stats cover, and the part outside pauses
	concurrent, mutator  effort
	dirtied              float64
	withGCMade, gcMade   float64
	reclaimedMB          float64
	withBudget           float64
	costMs, budgetMs     float64
	farOver, farOverMs   float64 // pauses far over the budget, and by how much
	farOverHurried       float64 // those among them with no time to refine before
	farOverSaturated     float64
	unrefinedMs          float64 // what cards would have cost with no refinement at all
	withAim, saturated   float64
	saturatedPending     float64
	saturatedAim         float64
	allRunning           float64
	sweeps, interrupted  float64
	pairedMs, dirtyMs    float64
	peakWanted, peakCost float64
}

// companyClasses group spans by how many workers ran: 1, 2, 3-4, 5-8, 9-16, more.
const companyClasses = 6

type companyTally struct {
	effort
	spans, company float64
}

func (t *tally) add(o *tally) {
	t.seconds += o.seconds
	t.work.add(o.work)
	t.shortActivations += o.shortActivations
	for i, class := range &o.byCompany {
		t.byCompany[i].add(class.effort)
		t.byCompany[i].spans += class.spans
		t.byCompany[i].company += class.company
	}
	t.collections += o.collections
	t.withStats += o.withStats
	t.statsMs += o.statsMs
	t.betweenMs += o.betweenMs
	t.concurrent.add(o.concurrent)
	t.mutator.add(o.mutator)
	t.dirtied += o.dirtied
	t.withGCMade += o.withGCMade
	t.gcMade += o.gcMade
	t.reclaimedMB += o.reclaimedMB
	t.withBudget += o.withBudget
	t.costMs += o.costMs
	t.budgetMs += o.budgetMs
	t.farOver += o.farOver
	t.farOverMs += o.farOverMs
	t.farOverHurried += o.farOverHurried
	t.farOverSaturated += o.farOverSaturated
	t.unrefinedMs += o.unrefinedMs
	t.withAim += o.withAim
	t.saturated += o.saturated
	t.saturatedPending += o.saturatedPending
	t.saturatedAim += o.saturatedAim
	t.allRunning += o.allRunning
	t.sweeps += o.sweeps
	t.interrupted += o.interrupted
	t.pairedMs += o.pairedMs
	t.dirtyMs += o.dirtyMs
	t.peakWanted, t.peakCost = max(t.peakWanted, o.peakWanted), max(t.peakCost, o.peakCost)
}

func (t *tally) addWork(sp *span) {
	t.work.add(sp.work)
	if sp.company >= 0.5 {
		class := &t.byCompany[min(bits.Len(uint(min(sp.company, maxWorkers)-0.5)), companyClasses-1)]
		class.add(sp.work)
		class.spans++
		class.company += sp.company
	}
}

func (t *tally) mutatorShare() float64 {
	return divide(t.mutator.cards, t.mutator.cards+t.concurrent.cards)
}

// threadMs returns the time that threads spent refining, and the elapsed time it lies in.
func (t *tally) threadMs() (busy, elapsed float64) {
	if t.statsMs > 0 {
		return t.concurrent.ms + t.mutator.ms, t.statsMs
	}
	return t.work.ms, t.seconds * 1000
}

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
	betweenMs := milliseconds(max(0, began-c.since))
	if c.hasStats {
		t.withStats, t.concurrent, t.mutator = 1, c.concurrent, c.mutator
		t.concurrent.add(c.swept.work)
		t.dirtied = float64(c.dirtied.value) + c.swept.dirtied
		if isTimed {
			t.statsMs, t.betweenMs = milliseconds(max(0, c.last-c.since)), betweenMs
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
		t.unrefinedMs = t.costMs * max(1, divide(handled, pending))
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
