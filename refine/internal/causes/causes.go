// Package causes says, from one pause's own evidence, why its cards cost more than their budget.
package causes

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// Cause is one way in which HotSpot's controller fails to hold cards to their budget.
type Cause struct {
	ID string
	// Brief says it in a few words, of any number of pauses.
	Brief string
	// Holds is given an interval that ends in a collection, and Evidence one for which it holds. That leaves out the [Backlog].
	Holds    func(*record.Interval) bool
	Evidence func(*record.Interval) string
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

// Brief says any cause in a few words.
func Brief(id string) string {
	switch id {
	case FinalStretchID:
		return "the controller hands them cards before each predicted GC"
	case CPUStarved.ID:
		return "threads were short of CPU"
	}
	return All[slices.IndexFunc(All[:], func(c *Cause) bool { return c.ID == id })].Brief
}

// FinalStretchID is the cause for which application threads refine just before a predicted collection.
// It lengthens no pause, so it is not among [All].
const FinalStretchID = "final-stretch"

// IsFarOverBudget reports whether a collection's cards want explaining.
func IsFarOverBudget(c *record.Collection) bool {
	return c.CostMs.IsKnown && c.BudgetMs.IsKnown &&
		c.CostMs.Value > OverBudgetFactor*c.BudgetMs.Value && c.CostMs.Value-c.BudgetMs.Value >= MinExcessMs
}

// IsOverTarget reports whether the backlog was well over what the controller meant it to be.
func IsOverTarget(c *record.Collection) bool {
	backlog := c.Found.Or(c.LastBacklog)
	return backlog.IsKnown && c.Target.IsKnown && float64(backlog.Value) > OverTargetFactor*(float64(c.Target.Value)+float64(c.Buffered))
}

// excess is how many cards the pause found beyond its target.
func excess(c *record.Collection) float64 { return float64(c.Found.Value) - float64(c.Target.Value) }

// Backlog says what a collection found against what was meant, or "" if either is unknown.
func Backlog(c *record.Collection) string {
	if !c.Found.Or(c.LastBacklog).IsKnown || !c.Target.IsKnown {
		return ""
	}
	unit, target := "card", "a target"
	if c.CountsBuffers {
		unit = "buffer"
	}
	if c.HasZones {
		target = "a yellow zone"
	}
	return fmt.Sprintf("%s against %s of %s", units.Plural(c.Found.Or(c.LastBacklog).Value, unit), target, units.Count(c.Target.Value))
}
