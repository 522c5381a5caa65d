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
