package record

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

// IsHeader reports whether a JVM logs lines of this kind once, as it starts.
func IsHeader(kind logparse.Kind) bool {
	switch kind {
	case logparse.KindCollector, logparse.KindCardSize, logparse.KindRegionSize, logparse.KindVersion, logparse.KindCPUs,
		logparse.KindParallelWorkers, logparse.KindRefinementWorkers, logparse.KindInitialZones:
		return true
	default:
		return false
	}
}

// Facts are what rules need to know of a run, and its result does not say.
type Facts struct {
	// HasStart says that the log begins where the JVM did.
	HasStart bool
	// IsRecorded says that g1refine record made the log, so that a line that is missing was never logged.
	IsRecorded bool
	// WorkersSeen counts the workers that have lines, whichever were asked for.
	WorkersSeen int
	Collections uint64
	// HasWorkers says that something shows there are workers. Otherwise DisabledBy may say
	// what shows that there are none, at DisabledAt.
	HasWorkers bool
	DisabledBy string
	DisabledAt Place
	// HasFixedZones says that -XX:-G1UseAdaptiveConcRefinement keeps the zones from following the load.
	HasFixedZones bool
	// IsDiluted says that the intervals hold time in which the JVM did not run, so shares of it are too small.
	IsDiluted bool
	// FirstPlace is the run's first line.
	FirstPlace Place
	// Sweeps says what became of the cards of all sweeps, also of those that no pause followed.
	Sweeps SweepTotals
	// BusyMs is all workers' elapsed time, and HasWholeSummary says that the JVM's summary of their CPU time covers the same.
	BusyMs          float64
	HasWholeSummary bool
	// SummarisedMutatorCards is at most what application threads refined, by the summary of JDK 9 to 14.
	SummarisedMutatorCards calc.Optional[uint64]
	// UnreportedHandovers counts the [Decisions.Handovers] that no young or mixed pause followed, and so none of the JVM's totals.
	UnreportedHandovers float64
	// IgnoredFlags are those that the JVM warned are obsolete.
	IgnoredFlags []string
	// Coarsenings is the count in the remembered-set summary of JDK 9 to 17, and SummarisedCards is how many cards
	// workers and application threads refined by that summary, up to JDK 14.
	Coarsenings, SummarisedCards calc.Optional[uint64]
	// RegionBytes is the size of a heap region.
	RegionBytes calc.Optional[uint64]
	// InitialHeap is in bytes.
	InitialHeap calc.Optional[uint64]
	// ThreadFailures are the refinement threads that could not be started.
	ThreadFailures Occurrences
}

// Occurrences counts the times that a line was logged.
type Occurrences struct {
	Count    int
	From, To time.Duration
	First    Place
}

// Add counts the line at the cursor.
func (o *Occurrences) Add(at *Cursor) {
	if o.Count == 0 {
		o.From, o.First = at.Now, at.Place
	}
	o.Count++
	o.To = at.Now
}
