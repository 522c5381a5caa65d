package record

import "github.com/g1refine/g1refine/refine/internal/calc"

// ControlPeriodMs is how often the controller of JDK 20 and later looks at the backlog.
const ControlPeriodMs = 50

// MissedLookMs is a time between two of its looks that shows that it missed one.
const MissedLookMs = 2.5 * ControlPeriodMs

// Decision is one look of the controller's at the backlog.
type Decision struct {
	Wanted, Backlog, PredictedCards uint64
	// PredictedMs is the time that it expected until the next collection, and ActualMs what that came to.
	PredictedMs, ActualMs float64
}

// Decisions sums up those between two collections.
type Decisions struct {
	Count float64
	// Final counts those that expected a collection within one period, and AllWanted
	// those of the rest that wanted every worker.
	Final, AllWanted float64
	// FinalMs and AllWantedMs are the elapsed time for which decisions of those two kinds were in force: until the
	// next decision, or until the pause began. They are 0 unless the pause is timed.
	FinalMs, AllWantedMs float64
	// Unpredicted counts those of Final whose time was 0, as it is until the controller knows the allocation rate.
	Unpredicted float64
	// AllWantedAtTarget counts those of AllWanted that saw the backlog at about the target, where application threads hold it.
	AllWantedAtTarget float64
	// Handovers counts those that may have left cards to application threads: of either kind, with the backlog at its target or over it.
	Handovers  float64
	PeakWanted uint64
	// Last is the last one. Decisive is the last that left the workers a period to act in, or else the first.
	Last, Decisive Decision
	// Lull is the last that wanted no worker, or after which the controller missed a look. AfterLull is the look that followed it.
	Lull, AfterLull Decision
	// IsBacklogEstimated says that the controller did not count the backlog. From JDK 26 it cannot,
	// and multiplies the time since the last sweep by the rate of dirtying that it expects.
	IsBacklogEstimated bool
	// NextGCRatio is the median of predicted over actual time.
	NextGCRatio calc.Optional[float64]
}
