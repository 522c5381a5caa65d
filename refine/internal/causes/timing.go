package causes

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// EarlyFactor is how many times too far away the controller must have put a pause for it to be early.
const EarlyFactor = 2

// CameEarly means that the controller held workers back, or slept, for a pause that it thought was far off.
// It goes by the last decision that could still have made a difference.
var CameEarly = &Cause{
	ID: "gc-came-early", Brief: "the pause came earlier than predicted",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		d := &c.Decisions.Decisive
		return IsOverTarget(c) && (heldBack(c) || slept(c)) && d.ActualMs > 0 && d.PredictedMs >= max(EarlyFactor*d.ActualMs, d.ActualMs+record.ControlPeriodMs)
	},
	Evidence: func(iv *record.Interval) string {
		c := &iv.Collection
		d := &c.Decisions.Decisive
		so := "did not look again in time"
		if heldBack(c) {
			so = "wanted " + wanted(d.Wanted, c.MaxWorkers)
		}
		return fmt.Sprintf("%s before the pause, the controller expected it in %s and %s",
			units.Millis(d.ActualMs), units.Millis(d.PredictedMs), so)
	},
}

// slept reports whether the controller missed a look, with the workers not busy. It waits the longer, the further off it puts the pause.
func slept(c *record.Collection) bool {
	return c.Decisions.Decisive.ActualMs >= 2.5*record.ControlPeriodMs && !wereBusy(c)
}

func heldBack(c *record.Collection) bool {
	return c.MaxWorkers == 0 || c.Decisions.Decisive.Wanted < c.MaxWorkers
}

func wanted(workers, most uint64) string {
	if most == 0 {
		return units.Plural(workers, "worker")
	}
	return units.Count(workers) + " of " + units.Plural(most, "worker")
}

// NoTimeBetweenPauses means that the last pause made the cards, and that the workers could not have refined them by this one.
var NoTimeBetweenPauses = &Cause{
	ID: "no-time-between-pauses", Brief: "there was no time between pauses",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		left := c.GCMade.Value - float64(c.Target.Value)
		if !c.IsTimed || c.IsDisabled || !IsOverTarget(c) || left < excess(c)/2 {
			return false
		}
		// The controller takes a period to react.
		neededMs := record.ControlPeriodMs + num.Divide(left, c.Workers.Rate()*float64(max(1, c.MaxWorkers)))
		return c.BetweenMs() < neededMs
	},
	Evidence: func(iv *record.Interval) string {
		c := &iv.Collection
		about := ""
		if c.HasMutators {
			about = "about "
		}
		return fmt.Sprintf("the last pause left %s%s, and this one came %s later",
			about, units.Plural(c.GCMade.Value, "card"), units.Millis(c.BetweenMs()))
	},
}

// lateMs is how long before a pause the controller cannot be expected to have acted again.
const lateMs = 2 * record.ControlPeriodMs

// SweepUnfinished means that a sweep was still under way (JDK 26 and later). The controller
// takes no decision during a sweep, and cards dirtied meanwhile wait in the other table.
var SweepUnfinished = &Cause{
	ID: "sweep-unfinished", Brief: "a sweep was still under way",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		if !IsOverTarget(c) || c.Sweeps.Interrupted == 0 || c.Decisions.Last.ActualMs == 0 {
			return false
		}
		// A short one counts if it left much of the excess, unless it was only begun late because the pause came early.
		return c.Decisions.Last.ActualMs > lateMs || float64(c.Decisions.BacklogLeft) >= excess(c)/2 && !CameEarly.Holds(iv)
	},
	Evidence: func(iv *record.Interval) string {
		c := &iv.Collection
		return fmt.Sprintf("the sweep began %s before the pause with %s, and cards dirtied since had to wait",
			units.Millis(c.Decisions.Last.ActualMs), wanted(c.Decisions.Last.Wanted, c.MaxWorkers))
	},
}

// DirtiedTooLate means that most of the excess came after the controller's last look, just before the pause.
var DirtiedTooLate = &Cause{
	ID: "dirtied-too-late", Brief: "the cards came after the controller's last look",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		last := &c.Decisions.Last
		return IsOverTarget(c) && last.ActualMs > 0 && last.ActualMs <= lateMs && grownSinceLastLook(c) >= excess(c)/2
	},
	Evidence: func(iv *record.Interval) string {
		c := &iv.Collection
		return fmt.Sprintf("%s were added in the last %s",
			units.Plural(grownSinceLastLook(c), "card"), units.Millis(c.Decisions.Last.ActualMs))
	},
}

func grownSinceLastLook(c *record.Collection) float64 {
	return float64(c.Found.Value) - float64(c.Decisions.BacklogLeft)
}
