package causes

import (
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// EarlyFactor is how many times too far away the controller must have put a pause for it to be early.
const EarlyFactor = 2

// CameEarly means that the controller held workers back, or slept, for a pause that it thought was far off.
var CameEarly = &Cause{
	ID: "gc-came-early",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		return IsOverTarget(c) && (wasLastMisled(c) || wasLulled(c))
	},
}

// Misled returns the decision for which [CameEarly] holds.
func Misled(c *record.Collection) *record.Decision {
	if wasLastMisled(c) {
		return &c.Decisions.Decisive
	}
	return &c.Decisions.Lull
}

func isFarOff(d *record.Decision) bool {
	return d.ActualMs > 0 && d.PredictedMs >= max(EarlyFactor*d.ActualMs, d.ActualMs+record.ControlPeriodMs)
}

// wasLastMisled goes by the last decision that could still have made a difference.
func wasLastMisled(c *record.Collection) bool {
	d := &c.Decisions.Decisive
	return isFarOff(d) && (heldBack(c, d) || slept(c))
}

// wasLulled reports whether the workers rested for most of the time that was left, until half of the excess had built up.
func wasLulled(c *record.Collection) bool {
	lull, after := &c.Decisions.Lull, &c.Decisions.AfterLull
	rested := lull.Wanted == 0 || c.Sweeps.Count == 0 && !wereBusy(c)
	return rested && isFarOff(lull) && after.ActualMs <= lull.ActualMs/2 && float64(after.Backlog)-float64(c.Target.Value) >= excess(c)/2
}

// slept reports whether the controller missed a look while it waited, which it does the longer, the further off it puts the pause.
// It may also miss one while busy workers wait for a CPU or sweep; that cannot be the reason if they had too much idle time.
func slept(c *record.Collection) bool {
	gapMs := c.Decisions.Decisive.ActualMs
	if gapMs < record.MissedLookMs {
		return false
	}
	return !wereBusy(c) || hasUse(c) && c.Sweeps.Count == 0 && (1-UseShare(c))*c.BetweenMs() >= gapMs/2
}

func heldBack(c *record.Collection, d *record.Decision) bool {
	return c.MaxWorkers == 0 || d.Wanted < c.MaxWorkers
}

// NoTimeBetweenPauses means that the last pause made the cards, and that the workers could not have refined them by this one.
var NoTimeBetweenPauses = &Cause{
	ID: "no-time-between-pauses",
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
}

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
