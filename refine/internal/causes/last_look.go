package causes

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// lateMs is how long before a pause the controller cannot be expected to have acted again.
const lateMs = 2 * record.ControlPeriodMs

// splitAtLastLook divides the cards that a pause found into those that were there at the controller's last look, and those
// that came after it. Where the controller did not count them, they are taken to have come at an even rate.
func splitAtLastLook(c *record.Collection) (before, after float64, ok bool) {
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
	ID: "sweep-unfinished", Brief: "an unfinished sweep held the cards up",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		if !IsOverTarget(c) || c.Sweeps.Interrupted == 0 {
			return false
		}
		// A short one counts if it was at work and left much of the excess, unless it was only begun late because the pause came early.
		unswept, _, ok := splitAtLastLook(c)
		return c.Decisions.Last.ActualMs > lateMs || c.Sweeps.Unfinished > 0 && ok && unswept >= excess(c)/2 && !CameEarly.Holds(iv)
	},
	Evidence: func(iv *record.Interval) string {
		last := &iv.Collection.Decisions.Last
		text := fmt.Sprintf("the sweep began %s before the pause with %s, and had not ended",
			units.Millis(last.ActualMs), wanted(last.Wanted, iv.Collection.MaxWorkers))
		if unswept, _, _ := splitAtLastLook(&iv.Collection); last.ActualMs <= lateMs {
			text += "; at the measured rate, about " + units.Count(unswept) + " of the cards were older than it"
		}
		return text
	},
}

// DirtiedTooLate means that most of the excess came after the controller's last look, just before the pause.
var DirtiedTooLate = &Cause{
	ID: "dirtied-too-late", Brief: "much of the excess came after the controller's last look",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		_, after, ok := splitAtLastLook(c)
		return ok && IsOverTarget(c) && c.Decisions.Last.ActualMs <= lateMs && after >= excess(c)/2
	},
	Evidence: func(iv *record.Interval) string {
		c := &iv.Collection
		_, after, _ := splitAtLastLook(c)
		text := fmt.Sprintf("%s were added in the last %s", units.Plural(after, "card"), units.Millis(c.Decisions.Last.ActualMs))
		if c.Decisions.IsBacklogEstimated {
			return "at the measured rate, about " + text
		}
		return text
	},
}

// BacklogUnderestimated means that the controller, which from JDK 26 only estimates the backlog, did not know of most of the excess.
var BacklogUnderestimated = &Cause{
	ID: "backlog-underestimated", Brief: "the controller underestimated the backlog",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		before, _, ok := splitAtLastLook(c)
		return ok && IsOverTarget(c) && before-float64(c.Decisions.Last.Backlog) >= excess(c)/2
	},
	Evidence: func(iv *record.Interval) string {
		c := &iv.Collection
		before, _, _ := splitAtLastLook(c)
		about := "about"
		if c.Sweeps.Unfinished > 0 { // what that had refined is no longer there to be counted
			about = "at least"
		}
		return fmt.Sprintf("%s before the pause it assumed %s, but at the measured rate there were %s %s times as many",
			units.Millis(c.Decisions.Last.ActualMs), units.Plural(c.Decisions.Last.Backlog, "card"), about,
			units.Number(num.Divide(before, max(1, float64(c.Decisions.Last.Backlog)))))
	},
}
