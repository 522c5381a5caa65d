package refine

import (
	"math/bits"

	"github.com/g1refine/g1refine/refine/internal/num"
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
	return num.Divide(t.mutator.cards, t.mutator.cards+t.concurrent.cards)
}

// threadMs returns the time that threads spent refining, and the elapsed time it lies in.
func (t *tally) threadMs() (busy, elapsed float64) {
	if t.statsMs > 0 {
		return t.concurrent.ms + t.mutator.ms, t.statsMs
	}
	return t.work.ms, t.seconds * 1000
}
