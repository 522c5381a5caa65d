package timeline

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const (
	maxBuckets = 640
	// firstShift makes buckets about a millisecond wide to begin with.
	firstShift = 20
)

// grid doubles its buckets' width whenever the run outgrows them.
type grid struct {
	result.Timeline
	origin time.Duration
	shift  uint
}

func (g *grid) eachSeries(visit func(*result.Series)) {
	for _, s := range []*result.Series{
		&g.ThreadRate, &g.PoolRate, &g.Sweeping, &g.Pending, &g.PendingAtPause, &g.Green, &g.Yellow, &g.Red,
		&g.Target, &g.Wanted, &g.Dirtied, &g.GCMade, &g.ByWorkers, &g.ByMutators, &g.AllCardsMs, &g.PendingCardsMs, &g.BudgetMs,
		&g.HeapBeforeMB, &g.HeapAfterMB, &g.HeapCommittedMB, &g.AllocationRate,
		&g.Stopped, &g.StoppedForCards, &g.StoppedForPending, &g.ApplicationRefining,
		&g.RefinementCPU, &g.RefinementWait, &g.PauseCPU, &g.ProcessCPU, &g.PredictedMs, &g.ActualMs,
	} {
		visit(s)
	}
	for i := range g.Workers {
		visit(&g.Workers[i].Rate)
	}
	for i := range g.PauseMs {
		visit(&g.PauseMs[i])
	}
}

func (g *grid) widen() {
	g.eachSeries(func(s *result.Series) { *s = s.Merged(2) })
	g.shift++
}

func (g *grid) index(at time.Duration) int {
	offset := max(0, at-g.origin)
	for offset>>g.shift >= maxBuckets {
		g.widen()
	}
	return int(offset >> g.shift)
}

// Sample adds a value to one of the grid's own series.
func (g *grid) Sample(s *result.Series, at time.Duration, v float64) {
	i := g.index(at)
	s.Add(i, result.Bucket{Sum: v, Weight: 1, Min: v, Max: v, Count: 1})
}

// spread shares out whole's sum and weight over the buckets between from and to.
func (g *grid) spread(s *result.Series, from, to time.Duration, whole result.Bucket) {
	last := g.index(to)
	first := g.index(min(from, to))
	if first == last {
		s.Add(last, whole)
		return
	}
	for i := first; i <= last; i++ {
		begin, end := g.origin+time.Duration(i)<<g.shift, g.origin+time.Duration(i+1)<<g.shift
		share := float64(min(to, end)-max(from, begin)) / float64(to-from)
		if share > 0 {
			part := whole
			part.Sum, part.Weight = whole.Sum*share, whole.Weight*share
			s.Add(i, part)
		}
	}
}

// AddRate adds a span's rate to one of the grid's own series.
func (g *grid) AddRate(s *result.Series, sp *record.Span) {
	whole := result.Bucket{Sum: sp.Work.Cards, Weight: sp.Work.Ms}
	if sp.Rate > 0 {
		whole.Min, whole.Max, whole.Count = sp.Rate, sp.Rate, 1
	}
	g.spread(s, sp.From, sp.To, whole)
}
