package record

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

// IsHeader reports whether a JVM logs lines of this kind only once, as it starts.
func IsHeader(kind logparse.Kind) bool {
	switch kind {
	case logparse.KindCollector, logparse.KindCardSize, logparse.KindRegionSize, logparse.KindVersion,
		logparse.KindCPUs, logparse.KindParallelWorkers, logparse.KindRefinementWorkers, logparse.KindInitialZones:
		return true
	default:
		return false
	}
}

// Facts holds what the rules need to know about a whole run, and its result does not say.
type Facts struct {
	// HasStart reports whether the log begins where the JVM did.
	HasStart bool
	// IsRecorded reports whether "g1refine record" made the log. If so, every useful kind of line was switched on, and
	// a kind that is missing did not occur.
	IsRecorded bool
	// FirstPlace is the run's first line.
	FirstPlace Place
	// Collections counts the young and mixed pauses, including those whose own line is not logged.
	Collections uint64
	// IsDiluted reports whether the intervals include time in which the JVM did not run, so shares of it are too small.
	IsDiluted bool

	// WorkersSeen counts the workers that have lines, including those that were not asked for.
	WorkersSeen int
	// HasWorkers reports whether something shows that there are workers.
	HasWorkers bool
	// DisabledBy is a clause that says what shows that there are none, or "". DisabledAt is the line to point to.
	DisabledBy string
	DisabledAt Place
	// ThreadFailures counts the refinement threads that the JVM could not start.
	ThreadFailures Occurrences

	// HasFixedZones reports whether -XX:-G1UseAdaptiveConcRefinement keeps the zones from following the load.
	HasFixedZones bool
	// IgnoredFlags are the flags that the JVM warned are obsolete.
	IgnoredFlags []string
	// InitialHeap is the heap's size at the start, and RegionBytes is the size of a region. Both are in bytes.
	InitialHeap, RegionBytes calc.Optional[uint64]

	// Sweeps says what became of the cards of all sweeps, including those after the last pause.
	Sweeps SweepTotals
	// BusyMs is the elapsed time of all workers, by their spans or by the JVM's totals, whichever cover more.
	BusyMs float64
	// UnreportedHandovers counts the [Decisions.Handovers] that no young or mixed pause followed. What application
	// threads refined then is in none of the JVM's totals.
	UnreportedHandovers float64

	// HasWholeSummary reports whether the remembered-set summary and BusyMs both cover the JVM's whole life.
	HasWholeSummary bool
	// By that summary, SummarisedCards were refined in all, and SummarisedMutatorCards by application threads. They
	// are logged up to JDK 14, and are upper estimates up to JDK 13.
	SummarisedCards, SummarisedMutatorCards calc.Optional[uint64]
	// Coarsenings is that summary's count of coarsenings, which is logged up to JDK 17.
	Coarsenings calc.Optional[uint64]
}

// Occurrences counts how often some line was logged.
type Occurrences struct {
	Count int
	// From and To are the times of the first and the last, and First is the place of the first.
	From, To time.Duration
	First    Place
}

// Add counts the line at the cursor.
func (o *Occurrences) Add(at *Cursor) {
	if o.Count == 0 {
		o.From = at.Now
		o.First = at.Place
	}
	o.Count++
	o.To = at.Now
}
