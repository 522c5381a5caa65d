package rules

import (
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// tally is what the rules judge: sums over any stretch of a run.
type tally struct {
	seconds float64

	record.SpanTotals

	// From collections. Those with stats have all of the next group.
	collections           float64
	withStats             float64
	statsMs, betweenMs    float64 // the time that stats cover, and the part outside pauses
	concurrent, mutator   record.Effort
	dirtied               float64
	withGCMade, gcMade    float64
	reclaimedMB           float64
	withBudget            float64
	costMs, budgetMs      float64
	farOver, farOverMs    float64 // pauses far over the budget, and by how much
	farOverHurried        float64 // those among them with no time to refine before
	farOverSaturated      float64
	unrefinedMs           float64 // what cards would have cost with no refinement at all
	withTarget, saturated float64
	saturatedPending      float64
	saturatedTarget       float64
	allRunning            float64
	sweeps                record.SweepTotals
	peakWanted, peakCost  float64
}

func (t *tally) add(o *tally) {
	t.seconds += o.seconds
	t.Add(&o.SpanTotals)
	t.collections += o.collections
	t.withStats += o.withStats
	t.statsMs += o.statsMs
	t.betweenMs += o.betweenMs
	t.concurrent.Add(o.concurrent)
	t.mutator.Add(o.mutator)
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
	t.withTarget += o.withTarget
	t.saturated += o.saturated
	t.saturatedPending += o.saturatedPending
	t.saturatedTarget += o.saturatedTarget
	t.allRunning += o.allRunning
	t.sweeps.Add(o.sweeps)
	t.peakWanted, t.peakCost = max(t.peakWanted, o.peakWanted), max(t.peakCost, o.peakCost)
}

func (t *tally) mutatorShare() float64 {
	return num.Divide(t.mutator.Cards, t.mutator.Cards+t.concurrent.Cards)
}

// threadMs returns the time that threads spent refining, and the elapsed time it lies in.
func (t *tally) threadMs() (busy, elapsed float64) {
	if t.statsMs > 0 {
		return t.concurrent.Ms + t.mutator.Ms, t.statsMs
	}
	return t.Work.Ms, t.seconds * 1000
}

// controlPeriodMs is how often the controller looks at the backlog. With less
// time than that between pauses, it cannot react.
const controlPeriodMs = 50

func tallyOf(iv *record.Interval) tally {
	t := tally{seconds: max(0, iv.To-iv.From).Seconds(), SpanTotals: iv.Spans}
	// Stats whose stretch of time is unknown would skew every share of time.
	if iv.HasCollection && (iv.Collection.IsTimed && !iv.Collection.IsPartial || !iv.IsTimed) {
		t.addCollection(&iv.Collection)
	}
	return t
}

func (t *tally) addCollection(c *record.Collection) {
	t.collections, t.reclaimedMB, t.peakWanted, t.peakCost, t.sweeps = 1, c.ReclaimedMB, float64(c.Decisions.PeakWanted), c.CostMs.Value, c.Sweeps
	if c.HasStats {
		t.withStats, t.concurrent, t.mutator, t.dirtied = 1, c.Workers, c.Mutators, c.Dirtied
		if c.IsTimed {
			t.statsMs, t.betweenMs = num.Milliseconds(max(0, c.Ended-c.Since)), c.BetweenMs()
		}
	}
	if c.GCMade.IsKnown {
		t.withGCMade, t.gcMade = 1, c.GCMade.Value
	}
	t.addSaturation(c)
	if c.CostMs.IsKnown && c.BudgetMs.IsKnown {
		found := float64(c.Found.Value)
		t.withBudget, t.costMs, t.budgetMs = 1, c.CostMs.Value, c.BudgetMs.Value
		t.unrefinedMs = t.costMs * max(1, num.Divide(found+t.concurrent.Cards+t.mutator.Cards, found))
		if t.costMs > overBudgetFactor*t.budgetMs && t.costMs-t.budgetMs >= 1 {
			t.farOver, t.farOverMs, t.farOverSaturated = 1, t.costMs-t.budgetMs, t.saturated
			if c.IsTimed && c.BetweenMs() < controlPeriodMs {
				t.farOverHurried = 1
			}
		}
	}
}

// addSaturation asks whether every worker ran, and the pause still found more than was meant.
func (t *tally) addSaturation(c *record.Collection) {
	pending := c.Found.Or(c.LastBacklog)
	if !pending.IsKnown || !c.Target.IsKnown || c.MaxWorkers == 0 {
		return
	}
	t.withTarget = 1
	allCalled := max(c.Decisions.PeakWanted, c.RunningWorkers) >= c.MaxWorkers || (c.HasZones || c.Decisions.Count == 0) && t.betweenMs > 0
	if !allCalled || t.betweenMs > 0 && t.concurrent.Ms < saturatedUse*t.betweenMs*float64(c.MaxWorkers) {
		return
	}
	t.allRunning = 1
	if float64(pending.Value) > saturatedBacklog*float64(c.Target.Value+c.Buffered) {
		t.saturated, t.saturatedPending, t.saturatedTarget = 1, float64(pending.Value), float64(c.Target.Value)
	}
}
