// Package causes says, from one pause's own evidence, why its cards cost more than their budget.
package causes

import (
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Cause is one way in which HotSpot's controller fails to hold cards to their budget.
type Cause struct {
	ID string
	// Holds is given an interval that ends in a collection.
	Holds func(*record.Interval) bool
}

// All lists the causes. Of two that weigh the same, the earlier is named first.
var All = [...]*Cause{
	Disabled, NoTargetYet, BudgetZero, Saturated, NoTimeBetweenPauses, CameEarly, TargetTooHigh,
	SweepUnfinished, BacklogUnderestimated, DirtiedTooLate, CPUStarved,
}

const (
	// OverBudgetFactor is how many times their budget a pause's cards must cost to be far over it.
	OverBudgetFactor = 2
	// MinExcessMs is the least excess that anyone could notice.
	MinExcessMs = 1
	// OverTargetFactor says when a pause found more than about its target.
	OverTargetFactor = 1.25
)

// IsFarOverBudget reports whether a collection's cards want explaining.
func IsFarOverBudget(c *record.Collection) bool {
	return c.PendingCardsMs.IsKnown && c.BudgetMs.IsKnown &&
		c.PendingCardsMs.Value > OverBudgetFactor*c.BudgetMs.Value && c.PendingCardsMs.Value-c.BudgetMs.Value >= MinExcessMs
}

// IsOverTarget reports whether the backlog was well over what the controller meant it to be.
func IsOverTarget(c *record.Collection) bool {
	backlog := c.Found.Or(c.LastBacklog)
	return backlog.IsKnown && c.Target.IsKnown && float64(backlog.Value) > OverTargetFactor*(float64(c.Target.Value)+float64(c.Buffered))
}

// excess is how many cards the pause found beyond its target.
func excess(c *record.Collection) float64 { return float64(c.Found.Value) - float64(c.Target.Value) }

// Disabled means that there are no workers.
var Disabled = &Cause{
	ID:    "refinement-disabled",
	Holds: func(iv *record.Interval) bool { return iv.Collection.IsDisabled },
}

// NoTargetYet means that the controller, which refines nothing until a pause has shown what cards cost, had seen none.
var NoTargetYet = &Cause{
	ID:    "no-target-yet",
	Holds: func(iv *record.Interval) bool { return iv.Collection.LacksTarget && !iv.Collection.IsDisabled },
}

// BudgetZero means that no refining could have met the budget.
var BudgetZero = &Cause{
	ID:    "budget-zero",
	Holds: func(iv *record.Interval) bool { return iv.Collection.BudgetMs == num.Known(0.0) },
}
