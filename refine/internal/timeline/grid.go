package timeline

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

const (
	maxBuckets = 640
	// firstWidthShift makes buckets 2^20 ns wide to begin with, which is about a millisecond.
	firstWidthShift = 20
)

// grid holds all series on one axis of time. Bucket 0 begins at origin, and each is 2^widthShift ns wide.
type grid struct {
	out        result.Timeline
	origin     time.Duration
	widthShift uint
}

func (g *grid) width() time.Duration { return 1 << g.widthShift }

// eachSeries visits every series of the timeline. A new series must be listed here, or it will not be merged.
func (g *grid) eachSeries(visit func(*result.Series)) {
	t := &g.out
	for _, s := range []*result.Series{
		&t.ThreadRate, &t.PoolRate, &t.Sweeping,
		&t.Pending, &t.PendingAtPause, &t.Green, &t.Yellow, &t.Red, &t.Target, &t.Wanted,
		&t.Dirtied, &t.GCMade, &t.ByWorkers, &t.ByMutators,
		&t.AllCardsMs, &t.PendingCardsMs, &t.BudgetMs,
		&t.Stopped, &t.StoppedForCards, &t.StoppedForPending, &t.ApplicationRefining,
		&t.HeapBeforeMB, &t.HeapAfterMB, &t.HeapCommittedMB, &t.AllocationRate,
		&t.RefinementCPU, &t.RefinementWait, &t.PauseCPU, &t.ProcessCPU,
		&t.PredictedMs, &t.ActualMs,
	} {
		visit(s)
	}
	for i := range t.Workers {
		visit(&t.Workers[i].Rate)
	}
	for i := range t.PauseMs {
		visit(&t.PauseMs[i])
	}
}

// index returns the bucket of a moment. If that would be past the last one, it first makes all buckets wider, which
// changes the meaning of every index that was returned before.
func (g *grid) index(at time.Duration) int {
	offset := max(0, at-g.origin)
	for offset>>g.widthShift >= maxBuckets {
		g.eachSeries(mergePairs)
		g.widthShift++
	}
	return int(offset >> g.widthShift)
}

// mergePairs halves the number of a series' buckets. It works in place, so that the series can grow again for free.
func mergePairs(s *result.Series) {
	old := *s
	*s = old[:0]
	for i, bucket := range old {
		s.Add(i/2, bucket)
	}
}

// addBucket merges b into bucket i. A series gets all its room at once, which is cheaper than growing into it.
func addBucket(s *result.Series, i int, b result.Bucket) {
	if *s == nil {
		*s = make(result.Series, 0, maxBuckets)
	}
	s.Add(i, b)
}

// sample adds one reading to a series.
func (g *grid) sample(s *result.Series, at time.Duration, v float64) {
	i := g.index(at)
	addBucket(s, i, result.Bucket{Sum: v, Weight: 1, Min: v, Max: v, Count: 1})
}

func (g *grid) sampleMs(s *result.Series, at time.Duration, ms calc.Optional[float64]) {
	if ms.IsKnown {
		g.sample(s, at, ms.Value)
	}
}

func (g *grid) sampleCount(s *result.Series, at time.Duration, count calc.Optional[uint64]) {
	if count.IsKnown {
		g.sample(s, at, float64(count.Value))
	}
}

// spread shares the sum and the weight of whole among the buckets between from and to, by the time in each.
func (g *grid) spread(s *result.Series, from, to time.Duration, whole result.Bucket) {
	last := g.index(to) // This comes first, because it may make the buckets wider.
	first := g.index(min(from, to))
	if first == last {
		addBucket(s, last, whole)
		return
	}
	for i := first; i <= last; i++ {
		begin := g.origin + time.Duration(i)*g.width()
		overlap := min(to, begin+g.width()) - max(from, begin)
		if overlap <= 0 {
			continue
		}
		share := float64(overlap) / float64(to-from)
		part := whole
		part.Sum *= share
		part.Weight *= share
		addBucket(s, i, part)
	}
}

// addRatio adds amount / per, such as cards per millisecond, as a value that held between from and to. A bucket's
// mean is then the ratio of two sums, and not an average of ratios. per must be positive.
func (g *grid) addRatio(s *result.Series, from, to time.Duration, amount, per float64) {
	ratio := amount / per
	g.spread(s, from, to, result.Bucket{Sum: amount, Weight: per, Min: ratio, Max: ratio, Count: 1})
}

// addPercent adds some milliseconds as a percentage of the time between from and to.
func (g *grid) addPercent(s *result.Series, from, to time.Duration, ms float64) {
	if elapsedMs := calc.Milliseconds(to - from); elapsedMs > 0 {
		g.spread(s, from, to, result.Bucket{Sum: 100 * ms, Weight: elapsedMs})
	}
}
