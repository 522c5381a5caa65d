package causes

import (
	"github.com/g1refine/g1refine/refine/internal/record"
)

// lateMs is how long before a pause the controller cannot be expected to have acted again.
const lateMs = 2 * record.ControlPeriodMs

// SplitAtLastLook divides the cards that a pause found into those that were there at the controller's last look, and those
// that came after it. Where the controller did not count them, they are taken to have come at an even rate.
func SplitAtLastLook(c *record.Collection) (before, after float64, ok bool) {
	last, found := &c.Decisions.Last, float64(c.Found.Value)
	after = found - float64(last.Backlog)
	if c.Decisions.IsBacklogEstimated {
		after = min(found, c.DirtyingRate.Value*last.ActualMs)
	}
	return found - after, after, last.ActualMs > 0 && (c.DirtyingRate.IsKnown || !c.Decisions.IsBacklogEstimated)
}

// SweepUnfinished means that a sweep was still under way (JDK 26 and later). The controller
// takes no decision during a sweep, and cards dirtied meanwhile wait in the other table.
var SweepUnfinished = &Cause{
	ID: "sweep-unfinished",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		if !IsOverTarget(c) || c.Sweeps.Interrupted == 0 {
			return false
		}
		// A short one counts if it was at work and left much of the excess, unless it was only begun late because the pause came early.
		unswept, _, ok := SplitAtLastLook(c)
		return c.Decisions.Last.ActualMs > lateMs || c.Sweeps.Unfinished > 0 && ok && unswept >= excess(c)/2 && !CameEarly.Holds(iv)
	},
}

// DirtiedTooLate means that most of the excess came after the controller's last look, just before the pause.
var DirtiedTooLate = &Cause{
	ID: "dirtied-too-late",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		_, after, ok := SplitAtLastLook(c)
		return ok && IsOverTarget(c) && c.Decisions.Last.ActualMs <= lateMs && after >= excess(c)/2
	},
}

// BacklogUnderestimated means that the controller, which from JDK 26 only estimates the backlog, did not know of most of the excess.
var BacklogUnderestimated = &Cause{
	ID: "backlog-underestimated",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		before, _, ok := SplitAtLastLook(c)
		return ok && IsOverTarget(c) && before-float64(c.Decisions.Last.Backlog) >= excess(c)/2
	},
}
