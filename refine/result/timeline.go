package result

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

// Timeline is a run over time, in a few hundred buckets of equal width however
// long the run is. Buckets keep their extremes, so a spike survives.
type Timeline struct {
	// StartS is where bucket 0 begins, on the clock of [Run.StartS], and StepS is a bucket's width.
	StartS, StepS float64
	// Len is the number of buckets; a series may be shorter.
	Len int

	Workers []WorkerTimeline
	// ThreadRate is one thread's rate by the stats lines, and PoolRate all threads' by the sweeps' wall time.
	ThreadRate, PoolRate Series
	// Sweeping has the milliseconds spent so as its weights.
	Sweeping Series

	// Pending is the backlog whenever it is logged, and PendingAtPause what pauses found.
	Pending, PendingAtPause Series
	// These are the controller's aims, as logged.
	Green, Yellow, Red, Target, Wanted Series

	// These are cards per millisecond of the run: made by the application and the GC,
	// and refined by workers and application threads.
	Dirtied, GCMade, ByWorkers, ByMutators Series

	// PauseMs is the length of pauses, by [logparse.PauseKind].
	PauseMs [logparse.PauseCleanup + 1]Series
	// AllCardsMs is what all cards cost in a pause, PendingCardsMs what the pending ones did, and BudgetMs what G1 allows those.
	AllCardsMs, PendingCardsMs, BudgetMs Series

	// These are percentages of the time from one collection to the next: stopped in it, for its cards and for its
	// pending cards, and that which application threads spent refining.
	Stopped, StoppedForCards, StoppedForPending, ApplicationRefining Series

	// HeapBeforeMB and HeapAfterMB are the heap in use around each pause, and HeapCommittedMB is the heap's size.
	HeapBeforeMB, HeapAfterMB, HeapCommittedMB Series
	// AllocationRate is how fast the heap filled from one pause to the next, in MB per second.
	AllocationRate Series

	// These are sampled, in CPUs: the refinement threads running and waiting for a CPU,
	// the pause threads running, and the whole process running.
	RefinementCPU, RefinementWait, PauseCPU, ProcessCPU Series

	// PredictedMs is the time to the next collection as the controller predicted it, and ActualMs
	// what it turned out to be. Both are placed at the time of the prediction.
	PredictedMs, ActualMs Series

	// Details are in order of time. In a short run one covers it all. Otherwise they
	// lie around the worst pauses.
	Details []Detail
	// EveryPause is nil if the run has too many to keep.
	EveryPause []PauseDetail
}

// Detail is a short stretch with every span and pause in it.
type Detail struct {
	FromS, ToS float64
	Spans      []SpanDetail
	Pauses     []PauseDetail
}

// SpanDetail is a working span, or a sweep of the pool, whose Worker is -1.
type SpanDetail struct {
	Worker     int
	FromS, ToS float64
	// Rate is in cards per millisecond, or 0 where the log does not give it.
	Cards, Rate float64
}

// PauseDetail is a pause that ended at ToS.
type PauseDetail struct {
	GCID    Optional[uint64]
	Kind    logparse.PauseKind
	ToS, Ms float64
	// AllCardsMs is what all cards cost in it, PendingCardsMs what the pending ones did, and Found how many of those it found.
	AllCardsMs, PendingCardsMs, Found Optional[float64]
	// HeapBeforeMB and HeapAfterMB are the heap in use, and HeapCommittedMB is the heap's size after the pause.
	HeapBeforeMB, HeapAfterMB, HeapCommittedMB Optional[uint64]
}

// Optional is a value that the log may not give. Unlike a pointer, it takes no allocation for each pause.
type Optional[T uint64 | float64] = calc.Optional[T]

// WorkerTimeline is one worker over time or, where there are very many, those from ID to LastID.
type WorkerTimeline struct {
	ID, LastID int
	// Rate is in cards per millisecond, so its weights are the milliseconds of work.
	Rate Series
}

// Series is one quantity, by bucket.
type Series []Bucket

// Bucket sums up a quantity over a stretch of time.
type Bucket struct {
	Sum, Weight float64
	// Min and Max are over Count single values.
	Min, Max float64
	Count    int
}

// Mean returns the weighted mean, and false if the bucket has no value: that is not a value of 0.
func (b Bucket) Mean() (float64, bool) { return calc.Divide(b.Sum, b.Weight), b.Weight > 0 }

func (b *Bucket) merge(other Bucket) {
	b.Sum += other.Sum
	b.Weight += other.Weight
	if other.Count == 0 {
		return
	}
	if b.Count == 0 || other.Min < b.Min {
		b.Min = other.Min
	}
	if b.Count == 0 || other.Max > b.Max {
		b.Max = other.Max
	}
	b.Count += other.Count
}

// Add merges b into bucket i.
func (s *Series) Add(i int, b Bucket) {
	if missing := i + 1 - len(*s); missing > 0 {
		*s = append(*s, make(Series, missing)...)
	}
	(*s)[i].merge(b)
}

// Merged returns the series in buckets that are n times as wide.
func (s Series) Merged(n int) Series {
	merged := make(Series, (len(s)+n-1)/n)
	for i, b := range s {
		merged[i/n].merge(b)
	}
	return merged
}
