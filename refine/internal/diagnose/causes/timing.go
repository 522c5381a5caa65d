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
