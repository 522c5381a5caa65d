// Package causes holds the tests that tell, from the evidence of one pause, why it was slow.
//
// It deals in values alone. Package periods counts how often each cause holds, and package
// diagnose turns the outcome into sentences. Three of G1's terms recur:
//
//   - The budget is the time that G1 allows a pause for the dirty cards that are not yet refined.
//   - The target is the number of such cards that G1 expects to fit in the budget. Up to JDK 19,
//     the yellow zone takes its place.
//   - The controller is the part of G1 that decides, about every 50 ms from JDK 20 on, how many
//     refinement workers must run to bring the backlog of dirty cards down to the target.
package causes

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Cause is one reason why a pause's dirty cards can cost more than their budget.
type Cause struct {
	// ID is the cause's name in results.
	ID string
	// Holds reports whether the interval's evidence shows this cause. The interval must end in a
	// young or mixed collection.
	Holds func(*record.Interval) bool
}

// All lists the causes. Of two that explain the same time, the earlier is named first.
var All = [...]*Cause{
	Disabled, NoTargetYet, BudgetZero, HotCardCache, Saturated, NoTimeBetweenPauses, CameEarly, TargetTooHigh,
	SweepUnfinished, BacklogUnderestimated, DirtiedTooLate, CPUStarved,
}

const (
	// overBudgetFactor is how many times their budget a pause's cards must cost to be far over it.
	overBudgetFactor = 2
	// minExcessMs keeps a tiny budget from making a cost that nobody could notice count as far over it.
	minExcessMs = 1
	// overTargetFactor is how many times its target a pause must find to be over it.
	overTargetFactor = 1.25
)

// IsFarOverBudget reports whether a collection's dirty cards cost more than twice their budget. A smaller
// excess needs no explanation: G1 aims at the budget, so about half of all pauses exceed it a little.
func IsFarOverBudget(c *record.Collection) bool {
	if !c.PendingCardsMs.IsKnown || !c.BudgetMs.IsKnown {
		return false
	}
	costMs, budgetMs := c.PendingCardsMs.Value, c.BudgetMs.Value
	return costMs > overBudgetFactor*budgetMs && costMs-budgetMs >= minExcessMs
}

// IsOverTarget reports whether a collection found many more dirty cards than G1 meant it to.
func IsOverTarget(c *record.Collection) bool {
	backlog := c.Found.Or(c.LastBacklog)
	if !backlog.IsKnown || !c.Target.IsKnown {
		return false
	}
	expected := float64(c.Target.Value) + float64(c.Buffered)
	return float64(backlog.Value) > overTargetFactor*expected
}

// halfOfExcess returns half of the cards that a collection found beyond its target.
// A cause must account for that many to be named.
func halfOfExcess(c *record.Collection) float64 {
	return (float64(c.Found.Value) - float64(c.Target.Value)) / 2
}

// Disabled means that the JVM has no refinement workers.
var Disabled = &Cause{
	ID:    "refinement-disabled",
	Holds: func(iv *record.Interval) bool { return iv.Collection.IsDisabled },
}

// NoTargetYet means that the controller had no target. It refines nothing until a pause has shown
// what cards cost.
var NoTargetYet = &Cause{
	ID:    "no-target-yet",
	Holds: func(iv *record.Interval) bool { return iv.Collection.LacksTarget && !iv.Collection.IsDisabled },
}

// BudgetZero means that the JVM's flags set the budget to 0, so that no refining could have met it.
var BudgetZero = &Cause{
	ID: "budget-zero",
	Holds: func(iv *record.Interval) bool {
		return iv.Collection.BudgetMs == calc.Known(0.0) && !HotCardCache.Holds(iv)
	},
}

// HotCardCache means that scanning the hot card cache used up the whole budget. Up to JDK 20, G1 keeps
// often-dirtied cards in that cache for the pause to scan, and takes that time off the budget.
var HotCardCache = &Cause{
	ID:    "hot-card-cache",
	Holds: func(iv *record.Interval) bool { return iv.Collection.FullBudgetMs.Value > 0 },
}

// TargetTooHigh means that the pause found about its target, so G1 had underrated what a card costs.
var TargetTooHigh = &Cause{
	ID: "target-too-high",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		hasTarget := c.Target.IsKnown && c.BudgetMs.Value > 0 && !c.IsDisabled
		return hasTarget && c.Found.IsKnown && !IsOverTarget(c)
	},
}

// Saturated means that every worker was in use, and that this was not enough to reach the target.
var Saturated = &Cause{
	ID: "workers-saturated",
	Holds: func(iv *record.Interval) bool {
		return UsedAllWorkers(&iv.Collection) && IsOverTarget(&iv.Collection)
	},
}

// BusyShare is the share of their time from which workers count as being in full use. It is also the
// share of its decisions from which the controller counts as wanting them all.
const BusyShare = 0.5

// UsedAllWorkers reports whether every worker ran, or was wanted, for most of the time before a
// collection. Workers that caught up and then slept do not count, since there were enough of them.
func UsedAllWorkers(c *record.Collection) bool {
	if c.MaxWorkers == 0 || controllerSlept(c) {
		return false
	}
	return workersWereBusy(c) || wantedAllWorkers(c) && !backlogGrewInLull(c)
}

// WorkerUse returns the share of the time before a collection for which the average worker refined.
func WorkerUse(c *record.Collection) float64 {
	return calc.Divide(c.Workers.Ms, c.BetweenMs()*float64(c.MaxWorkers))
}

func isWorkerUseKnown(c *record.Collection) bool { return c.HasStats && c.BetweenMs() > 0 }

// workersWereBusy reports whether all the workers refined for most of the time before a collection.
// Without the JVM's totals, it goes by how many were running as the pause began.
func workersWereBusy(c *record.Collection) bool {
	if !isWorkerUseKnown(c) {
		return c.RunningWorkers >= c.MaxWorkers
	}
	allWereCalled := c.Decisions.Count == 0 || max(c.Decisions.PeakWanted, c.RunningWorkers) >= c.MaxWorkers
	return allWereCalled && WorkerUse(c) >= BusyShare
}

// wantedAllWorkers reports whether most of the controller's decisions wanted every worker. It asks for
// two of them, because the only decision of a short interval may want them all for just a moment.
func wantedAllWorkers(c *record.Collection) bool {
	return c.Decisions.AllWanted >= max(2, BusyShare*c.Decisions.Count)
}

// MutatorShares divides the application threads' refining before a collection between its two reasons.
// It returns the share that came from a shortage of workers, and the share that came in the final
// stretch, which is the time in which the controller expected a pause within 50 ms.
//
// Up to JDK 19, application threads refine when the backlog is over the red zone. That shows a shortage
// of workers only if the workers were busy.
//
// From JDK 20 to 25, they refine in the final stretch, and while the controller needs more workers than
// there are. Where both happened, the log does not say when the refining was done. But a thread refines
// at most one buffer of cards for each buffer that it fills, so the final stretch can account for no more
// cards than were dirtied in it. For example, if it lasted 30 ms of an interval of 600 ms in which 400,000
// cards were dirtied, it accounts for at most 20,000. The rest is put down to the shortage.
func MutatorShares(c *record.Collection) (saturated, finalStretch float64) {
	d := &c.Decisions
	switch {
	case c.IsDisabled:
		return 0, 0
	case d.Count == 0 && UsedAllWorkers(c):
		return 1, 0
	case d.Final+d.AllWanted == 0:
		return 0, 0
	case c.MaxWorkers > 0 && d.AllWanted == 0:
		return 0, 1
	}
	// Without a clock, each decision is taken to have held for as long as any other.
	finalTimeShare := d.Final / d.Count
	if c.BetweenMs() > 0 && d.FinalMs > 0 {
		finalTimeShare = d.FinalMs / c.BetweenMs()
	}
	finalStretch = min(1, calc.Divide(finalTimeShare*c.Dirtied, c.Mutators.Cards))
	if c.MaxWorkers == 0 {
		// It is not known how many workers there are, so no decision is known to have wanted them all.
		return 0, finalStretch
	}
	return 1 - finalStretch, finalStretch
}
