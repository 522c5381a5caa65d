package record

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/position"
)

// IsInCollection reports whether lines of this kind, given a GC id, are logged inside a young or mixed pause.
func IsInCollection(kind logparse.Kind) bool {
	switch kind {
	case logparse.KindMutatorStats, logparse.KindConcurrentStats, logparse.KindSweepStats, logparse.KindZones, logparse.KindCardCost:
		return true
	default:
		return false
	}
}

// Collection is a young or mixed pause, with what happened since the one before.
type Collection struct {
	ID num.Optional[uint64]
	// Kind is unknown where the pause's own line is not logged.
	Kind  logparse.PauseKind
	Place position.Place
	// Since is when the one before ended, if IsTimed.
	Since, Began, Ended time.Duration
	IsTimed             bool

	// HasStats says that the JVM's totals give Workers and Dirtied.
	HasStats, HasMutators bool
	Workers, Mutators     Effort
	Dirtied               float64
	GCMade                num.Optional[float64]
	Sweeps                SweepTotals

	// MaxWorkers is how many there may be, or 0 if that is unknown, and RunningWorkers how many ran as the pause began.
	MaxWorkers, RunningWorkers uint64
	HasZones                   bool
	PeakWanted                 num.Optional[uint64]

	CostMs, BudgetMs num.Optional[float64]
	// Found is the backlog that the pause found, and Target the most that the controller meant it to.
	// LastBacklog is as the workers last saw it. Up to JDK 13 all three are in buffers.
	Found, Target, LastBacklog num.Optional[uint64]
	ReclaimedMB                float64
}

// BetweenMs is the time from the last pause to this one, or 0 if that is unknown.
func (c *Collection) BetweenMs() float64 {
	if !c.IsTimed {
		return 0
	}
	return num.Milliseconds(max(0, c.Began-c.Since))
}

// SweepTotals sums sweeps.
type SweepTotals struct {
	Count, Interrupted float64
	// ThreadMs is the threads' time in the sweeps for which DirtyMs, the part on dirty cards, is known too.
	ThreadMs, DirtyMs float64
}

// Add sums totals.
func (t *SweepTotals) Add(other SweepTotals) {
	t.Count += other.Count
	t.Interrupted += other.Interrupted
	t.ThreadMs += other.ThreadMs
	t.DirtyMs += other.DirtyMs
}
