package result

import (
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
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
	// Sweeping and Paused sum the seconds spent so.
	Sweeping, Paused Series

	// Pending is the backlog whenever it is logged, and PendingAtPause what pauses found.
	Pending, PendingAtPause Series
	// These are the controller's aims, as logged.
	Green, Yellow, Red, Target, Wanted Series

	// These are cards per millisecond of the run: made by the application and the GC,
	// and refined by workers and application threads.
	Dirtied, GCMade, ByWorkers, ByMutators Series

	// Pauses is indexed by [logparse.PauseKind]; index 0 has the costs of pauses that are not logged.
	Pauses   [logparse.PauseCleanup + 1]PauseTimeline
	BudgetMs Series

	// These are sampled, in CPUs: the refinement threads running and waiting for a CPU,
	// the pause threads running, and the whole process running.
	RefinementCPU, RefinementWait, PauseCPU, ProcessCPU Series

	// PredictedMs is the time to the next collection as the controller predicted it, and ActualMs
	// what it turned out to be. Both are placed at the time of the prediction.
	PredictedMs, ActualMs Series

	// Details are in order of time. In a short run one covers it all. Otherwise they
	// lie around the worst pauses, and where each period begins.
	Details []Detail
	// EveryPause is nil if the run has too many to keep.
	EveryPause []PauseDetail

	// Grouped is nil unless the workers are so many that the buckets had to be wide.
	// It is the same run in narrow buckets, with groups of workers in place of single ones.
	Grouped *Timeline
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
	GCID    *uint64
	Kind    logparse.PauseKind
	ToS, Ms float64
	CardMs  *float64
}

// WorkerTimeline is one worker over time or, in [Timeline.Grouped], those from ID to LastID.
type WorkerTimeline struct {
	ID, LastID int
	// Rate is in cards per millisecond. Active sums the seconds in working spans, and Idle counts the other spans.
	Rate, Active, Idle Series
}

// PauseTimeline is the length of one kind of pause, and what cards cost in it.
type PauseTimeline struct{ LengthMs, CardMs Series }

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
func (b Bucket) Mean() (float64, bool) { return num.Divide(b.Sum, b.Weight), b.Weight > 0 }

// At returns bucket i, which is empty past the series' end.
func (s Series) At(i int) Bucket {
	if i < 0 || i >= len(s) {
		return Bucket{}
	}
	return s[i]
}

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

// halve merges neighbouring buckets.
func (s *Series) halve() {
	old := *s
	for i := 0; i < len(old); i += 2 {
		merged := old[i]
		merged.merge(old.At(i + 1))
		old[i/2] = merged
	}
	*s = old[:(len(old)+1)/2]
}

// Add merges b into bucket i.
func (s *Series) Add(i int, b Bucket) {
	if missing := i + 1 - len(*s); missing > 0 {
		*s = append(*s, make(Series, missing)...)
	}
	(*s)[i].merge(b)
}

// Coarser returns a copy with buckets twice as wide.
func (t *Timeline) Coarser() *Timeline {
	coarser := t.Clone()
	coarser.Halve()
	return coarser
}

// Halve makes the buckets twice as wide.
func (t *Timeline) Halve() {
	t.eachSeries((*Series).halve)
	t.StepS, t.Len = 2*t.StepS, (t.Len+1)/2
}

// Clone returns a copy that shares no buckets.
func (t *Timeline) Clone() *Timeline {
	clone := *t
	clone.Workers = slices.Clone(t.Workers)
	clone.eachSeries(func(s *Series) { *s = slices.Clone(*s) })
	return &clone
}

// Rate returns all workers' rate together: their cards over their time.
func (t *Timeline) Rate() Series {
	return t.sumOfWorkers(func(w *WorkerTimeline) Series { return w.Rate })
}

// Active returns the seconds that all workers together spent in working spans.
func (t *Timeline) Active() Series {
	return t.sumOfWorkers(func(w *WorkerTimeline) Series { return w.Active })
}

func (t *Timeline) sumOfWorkers(pick func(*WorkerTimeline) Series) Series {
	var sum Series
	for i := range t.Workers {
		for j, b := range pick(&t.Workers[i]) {
			sum.Add(j, b)
		}
	}
	return sum
}

func (t *Timeline) eachSeries(visit func(*Series)) {
	for _, s := range []*Series{
		&t.ThreadRate, &t.PoolRate, &t.Sweeping, &t.Paused, &t.Pending, &t.PendingAtPause, &t.Green, &t.Yellow, &t.Red,
		&t.Target, &t.Wanted, &t.Dirtied, &t.GCMade, &t.ByWorkers, &t.ByMutators, &t.BudgetMs,
		&t.RefinementCPU, &t.RefinementWait, &t.PauseCPU, &t.ProcessCPU, &t.PredictedMs, &t.ActualMs,
	} {
		visit(s)
	}
	for i := range t.Workers {
		visit(&t.Workers[i].Rate)
		visit(&t.Workers[i].Active)
		visit(&t.Workers[i].Idle)
	}
	for i := range t.Pauses {
		visit(&t.Pauses[i].LengthMs)
		visit(&t.Pauses[i].CardMs)
	}
}
