package result

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

// Timeline is the data for a run's charts. It divides the run into a few hundred buckets of equal width, however long
// the run is. Each bucket keeps its extremes as well as its mean, so a spike survives.
type Timeline struct {
	// StartS is where bucket 0 begins, on the clock of [Run.StartS], and StepS is a bucket's width.
	StartS, StepS float64
	// Len is the number of buckets. A series may be shorter, and is empty if the log does not have its quantity.
	Len int

	Workers []WorkerTimeline
	// ThreadRate is one worker's rate by the JVM's totals. PoolRate is that of all workers together, from JDK 26.
	ThreadRate, PoolRate Series
	// Sweeping has only weights, which are the milliseconds for which a sweep was under way.
	Sweeping Series

	// Pending is the backlog whenever it is logged, and PendingAtPause what pauses found.
	Pending, PendingAtPause Series
	// These are the controller's aims; see [Controller].
	Green, Yellow, Red, Target, Wanted Series

	// These are cards per millisecond of the run: dirtied by the application, dirtied by the GC, refined by the
	// workers, and refined by application threads.
	Dirtied, GCMade, ByWorkers, ByMutators Series

	// PauseMs is the length of pauses, by [logparse.PauseKind].
	PauseMs [logparse.PauseCleanup + 1]Series
	// AllCardsMs, PendingCardsMs and BudgetMs are the figures of the same names in each [Pause].
	AllCardsMs, PendingCardsMs, BudgetMs Series

	// These are percentages of the time: stopped in pauses of any kind, stopped for cards, and stopped for pending
	// cards. A pause counts evenly over the time since the pause before, but a Full GC counts where it happened.
	Stopped, StoppedForCards, StoppedForPending Series
	// ApplicationRefining is the application threads' time on refining, as a percentage of one CPU.
	ApplicationRefining Series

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

	// Details are in order of time. One covers all of a short run. In a long run, they lie around the longest pauses.
	Details []Detail
	// EveryPause lists all pauses, or is nil if the run has too many to keep.
	EveryPause []PauseDetail
}

// Detail is a short stretch of time, with every span and pause in it.
type Detail struct {
	FromS, ToS float64
	Spans      []SpanDetail
	Pauses     []PauseDetail
}

// SpanDetail is one worker's span that has work. From JDK 26 it is a sweep of all workers, and Worker is -1.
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
	// AllCardsMs and PendingCardsMs are as in [Pause]. Found is the backlog that it found, in [Backlog.Unit].
	AllCardsMs, PendingCardsMs, Found Optional[float64]
	// HeapBeforeMB and HeapAfterMB are the heap in use, and HeapCommittedMB is the heap's size after the pause.
	HeapBeforeMB, HeapAfterMB, HeapCommittedMB Optional[uint64]
}

// Optional is a value that the log may not give. Unlike a pointer, it takes no allocation for each pause.
type Optional[T uint64 | float64] = calc.Optional[T]

// WorkerTimeline is one worker over time. If there are very many, it is the workers from ID to LastID together.
type WorkerTimeline struct {
	ID, LastID int
	// Rate is in cards per millisecond, so its weights are the milliseconds of work.
	Rate Series
}

// Series is one quantity, by bucket.
type Series []Bucket

// Bucket sums up a quantity over a stretch of time.
type Bucket struct {
	// The mean is Sum divided by Weight. For a rate, they are the amount and the time.
	Sum, Weight float64
	// Min and Max are the extremes of Count single values. They mean nothing if Count is 0.
	Min, Max float64
	Count    int
}

// Mean returns the weighted mean, and false if the bucket has no value, which is not the same as a value of 0.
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
