package causes

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// This file has the causes in which the workers could have done the work, but were not given it in time.

const (
	// earlyFactor is how many times too far away the controller must have put a pause for it to be early.
	earlyFactor = 2
	// reactionMs is how long before a pause the controller can no longer be expected to act.
	reactionMs = 2 * record.ControlPeriodMs
)

// CameEarly means that the controller held workers back, or slept, because it thought that the pause
// was still far off.
var CameEarly = &Cause{
	ID: "gc-came-early",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		return IsOverTarget(c) && (decisiveWasMistaken(c) || backlogGrewInLull(c))
	},
}

// MistakenDecision returns the controller's decision for which [CameEarly] holds.
func MistakenDecision(c *record.Collection) *record.Decision {
	if decisiveWasMistaken(c) {
		return &c.Decisions.Decisive
	}
	return &c.Decisions.Lull
}

// expectedPauseTooLate reports whether a decision put the pause at least twice as far away as it was,
// and at least one of the controller's periods too far.
func expectedPauseTooLate(d *record.Decision) bool {
	return d.ActualMs > 0 && d.PredictedMs >= max(earlyFactor*d.ActualMs, d.ActualMs+record.ControlPeriodMs)
}

// decisiveWasMistaken reports whether the last decision that could still have made a difference
// expected the pause too late, and so left workers idle.
func decisiveWasMistaken(c *record.Collection) bool {
	d := &c.Decisions.Decisive
	heldWorkersBack := c.MaxWorkers == 0 || d.Wanted < c.MaxWorkers
	return expectedPauseTooLate(d) && (heldWorkersBack || controllerSlept(c))
}

// backlogGrewInLull reports whether half of the excess built up while the workers rested. The rest must
// have begun with a decision that expected the pause too late, and have taken half of the time that was left.
func backlogGrewInLull(c *record.Collection) bool {
	lull, next := &c.Decisions.Lull, &c.Decisions.AfterLull
	workersRested := lull.Wanted == 0 || c.Sweeps.Count == 0 && !workersWereBusy(c)
	if !workersRested || !expectedPauseTooLate(lull) {
		return false
	}
	overTarget := float64(next.Backlog) - float64(c.Target.Value)
	return next.ActualMs <= lull.ActualMs/2 && overTarget >= halfOfExcess(c)
}

// controllerSlept reports whether the controller skipped a decision just before the pause because it was
// asleep. The further off it puts a pause, the longer it sleeps.
//
// It can also skip one while it is busy refining, or waiting for a CPU. That cannot be the reason if the
// workers were idle for half as long as the controller was silent.
func controllerSlept(c *record.Collection) bool {
	silentMs := c.Decisions.Decisive.ActualMs
	switch {
	case silentMs < record.MissedLookMs:
		return false
	case !workersWereBusy(c):
		return true
	case !isWorkerUseKnown(c) || c.Sweeps.Count > 0:
		return false
	}
	idleMs := (1 - WorkerUse(c)) * c.BetweenMs()
	return idleMs >= silentMs/2
}

// NoTimeBetweenPauses means that the previous pause dirtied the cards, and that this one came before
// the workers could have refined them.
var NoTimeBetweenPauses = &Cause{
	ID: "no-time-between-pauses",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		leftOverTarget := c.GCMade.Value - float64(c.Target.Value)
		if !c.IsTimed || c.IsDisabled || !IsOverTarget(c) || leftOverTarget < halfOfExcess(c) {
			return false
		}
		// The controller takes one period to react, and then all the workers refine.
		cardsPerMs := c.Workers.Rate() * float64(max(1, c.MaxWorkers))
		neededMs := record.ControlPeriodMs + calc.Divide(leftOverTarget, cardsPerMs)
		return c.BetweenMs() < neededMs
	},
}

// SplitAtLastDecision divides the cards that a pause found into those that were dirty at the controller's
// last decision, and those that were dirtied after it. From JDK 26 the controller does not count the cards,
// so they are taken to have come at an even rate. The result means nothing unless ok is true.
func SplitAtLastDecision(c *record.Collection) (before, after float64, ok bool) {
	last, found := &c.Decisions.Last, float64(c.Found.Value)
	ok = last.ActualMs > 0 && c.Found.IsKnown
	after = found - float64(last.Backlog)
	if c.Decisions.IsBacklogEstimated {
		ok = ok && c.DirtyingRate.IsKnown
		after = min(found, c.DirtyingRate.Value*last.ActualMs)
	}
	return found - after, after, ok
}

// SweepUnfinished means that a sweep of the card table was still under way, on JDK 26 or later. The
// controller takes no decision during a sweep, and the cards that are dirtied meanwhile must wait.
var SweepUnfinished = &Cause{
	ID: "sweep-unfinished",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		if !IsOverTarget(c) || c.Sweeps.Interrupted == 0 {
			return false
		}
		if c.Decisions.Last.ActualMs > reactionMs {
			return true
		}
		// A short sweep counts if it had begun its work and left half of the excess. If it was
		// short only because the pause came early, then that is the cause.
		unswept, _, ok := SplitAtLastDecision(c)
		return ok && c.Sweeps.Unfinished > 0 && unswept >= halfOfExcess(c) && !CameEarly.Holds(iv)
	},
}

// DirtiedTooLate means that half of the excess was dirtied after the controller's last decision,
// just before the pause.
var DirtiedTooLate = &Cause{
	ID: "dirtied-too-late",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		_, after, ok := SplitAtLastDecision(c)
		return ok && IsOverTarget(c) && c.Decisions.Last.ActualMs <= reactionMs && after >= halfOfExcess(c)
	},
}

// BacklogUnderestimated means that the controller did not know of half of the excess. From JDK 26 it
// only estimates the backlog.
var BacklogUnderestimated = &Cause{
	ID: "backlog-underestimated",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		before, _, ok := SplitAtLastDecision(c)
		overlooked := before - float64(c.Decisions.Last.Backlog)
		return ok && IsOverTarget(c) && overlooked >= halfOfExcess(c)
	},
}
