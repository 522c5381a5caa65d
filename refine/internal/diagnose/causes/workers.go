package causes

import (
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// BusyShare is the part of their time from which workers count as in full use. The
// controller counts as wanting them all from the same part of its decisions.
const BusyShare = 0.5

// Saturated means that all workers were in use, and that was not enough.
var Saturated = &Cause{
	ID:    "workers-saturated",
	Holds: func(iv *record.Interval) bool { return UsedAllWorkers(&iv.Collection) && IsOverTarget(&iv.Collection) },
}

// UsedAllWorkers reports whether every worker ran, or was wanted, for most of the time before a collection.
// Workers that caught up and went to sleep were enough.
func UsedAllWorkers(c *record.Collection) bool {
	return c.MaxWorkers > 0 && (wereBusy(c) || wantedAll(c) && !wasLulled(c)) && !slept(c)
}

func hasUse(c *record.Collection) bool { return c.HasStats && c.BetweenMs() > 0 }

// UseShare is the part of the time before a collection for which the workers refined.
func UseShare(c *record.Collection) float64 {
	return num.Divide(c.Workers.Ms, c.BetweenMs()*float64(c.MaxWorkers))
}

func wereBusy(c *record.Collection) bool {
	if !hasUse(c) {
		return c.RunningWorkers >= c.MaxWorkers
	}
	allCalled := c.Decisions.Count == 0 || max(c.Decisions.PeakWanted, c.RunningWorkers) >= c.MaxWorkers
	return allCalled && UseShare(c) >= BusyShare
}

// wantedAll asks for two decisions: in a short interval the only one may want them all for a moment.
func wantedAll(c *record.Collection) bool {
	return c.Decisions.AllWanted >= max(2, BusyShare*c.Decisions.Count)
}

// MutatorShares shares the application threads' refining before a collection out between the two reasons for it.
//
// From JDK 20 to 25 the controller hands them the cards over its target while it needs more workers than there
// are, and while it expects a collection within one period; each decision holds for about as long. Before that,
// they refine over the red zone, which shows a shortage of workers only if those were busy.
func MutatorShares(c *record.Collection) (saturated, final float64) {
	d := &c.Decisions
	switch {
	case c.IsDisabled:
		return 0, 0
	case d.Count == 0 && UsedAllWorkers(c):
		return 1, 0
	case c.MaxWorkers == 0: // any other decision may have wanted them all
		return 0, num.Divide(d.Final, d.Count)
	}
	saturated, final = num.Divide(d.AllWantedAtTarget, d.AllWantedAtTarget+d.Final), num.Divide(d.Final, d.AllWantedAtTarget+d.Final)
	if d.AllWanted == 0 || c.Mutators.Cards == 0 {
		return saturated, final
	}
	// A thread refines at most one buffer for each that it fills. That bounds what the final decisions,
	// and the one left over from before the last pause, can account for.
	mostFinal := (d.Final + 1) / (d.Count + 1) * c.Dirtied / c.Mutators.Cards
	saturated = max(saturated, 1-mostFinal)
	return saturated, min(final, 1-saturated)
}
