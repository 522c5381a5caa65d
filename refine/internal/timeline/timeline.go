// Package timeline sums a run up over time, in a bounded number of buckets, for charts.
package timeline

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const (
	maxBuckets = 640
	// Very many workers share this many buckets, in wider ones, but keep at least minBuckets each.
	maxWorkerBuckets = 16_000
	minBuckets       = 32
	// firstShift makes buckets about a millisecond wide to begin with.
	firstShift = 20
)

// Builder doubles its buckets' width whenever the run outgrows them.
// Its Workers are indexed by id until Result compacts them.
type Builder struct {
	result.Timeline
	origin time.Duration
	shift  uint
	limit  time.Duration // in buckets
}

// New returns an empty Builder.
func New() *Builder {
	return &Builder{shift: firstShift, limit: maxBuckets}
}

// StartAt sets the time of the first bucket.
func (b *Builder) StartAt(origin time.Duration) {
	if b != nil {
		b.origin = origin
	}
}

// Clone returns a copy that can be finished on its own.
func (b *Builder) Clone() *Builder {
	if b == nil {
		return nil
	}
	return &Builder{*b.Timeline.Clone(), b.origin, b.shift, b.limit}
}

func (b *Builder) index(at time.Duration) int {
	offset := max(0, at-b.origin)
	for offset>>b.shift >= b.limit {
		b.Halve()
		b.shift++
	}
	return int(offset >> b.shift)
}

// Sample adds a value to one of the builder's own series.
func (b *Builder) Sample(s *result.Series, at time.Duration, v float64) {
	i := b.index(at)
	s.Add(i, result.Bucket{Sum: v, Weight: 1, Min: v, Max: v, Count: 1})
}

// spread shares out whole's sum and weight over the buckets between from and to.
func (b *Builder) spread(s *result.Series, from, to time.Duration, whole result.Bucket) {
	last := b.index(to)
	first := b.index(min(from, to))
	if first == last {
		s.Add(last, whole)
		return
	}
	for i := first; i <= last; i++ {
		begin, end := b.origin+time.Duration(i)<<b.shift, b.origin+time.Duration(i+1)<<b.shift
		share := float64(min(to, end)-max(from, begin)) / float64(to-from)
		if share > 0 {
			part := whole
			part.Sum, part.Weight = whole.Sum*share, whole.Weight*share
			s.Add(i, part)
		}
	}
}

func (b *Builder) addSeconds(s *result.Series, from, to time.Duration) {
	b.spread(s, from, to, result.Bucket{Sum: (to - from).Seconds(), Weight: 1})
}

// AddRate adds a span's rate to one of the builder's own series.
func (b *Builder) AddRate(s *result.Series, sp *record.Span) {
	whole := result.Bucket{Sum: sp.Work.Cards, Weight: sp.Work.Ms}
	if sp.Rate > 0 {
		whole.Min, whole.Max, whole.Count = sp.Rate, sp.Rate, 1
	}
	b.spread(s, sp.From, sp.To, whole)
}

// AddSpan adds a worker's span.
func (b *Builder) AddSpan(id int, sp *record.Span) {
	for len(b.Workers) <= id {
		b.Workers = append(b.Workers, result.WorkerTimeline{ID: len(b.Workers)})
		b.limit = time.Duration(min(max(maxWorkerBuckets/len(b.Workers), minBuckets), maxBuckets))
	}
	w := &b.Workers[id]
	if !sp.HasWork {
		b.Sample(&w.Idle, sp.To, 1)
		return
	}
	placed := *sp
	if !sp.IsTimed { // its start is not logged, but it took at least its busy time
		placed.From = sp.To - num.Duration(sp.Work.Ms)
	}
	b.AddRate(&w.Rate, &placed)
	b.addSeconds(&w.Active, placed.From, placed.To)
}

// AddSweep adds a sweep of the pool.
func (b *Builder) AddSweep(from, to time.Duration, work record.Effort) {
	b.addSeconds(&b.Sweeping, from, to)
	if work.Rate() > 0 {
		b.AddRate(&b.PoolRate, &record.Span{From: from, To: to, Work: work, Rate: work.Rate()})
	}
}

// AddPause adds the pause, of any kind, that ends an interval.
func (b *Builder) AddPause(iv *record.Interval) {
	if p := &iv.Pause; b != nil && p.IsTimed {
		b.addSeconds(&b.Paused, p.End-num.Duration(p.Ms), p.End)
		b.Sample(&b.Pauses[p.Kind].LengthMs, p.End, p.Ms)
	}
}

// AddZones adds the zones that hold from then on.
func (b *Builder) AddZones(at time.Duration, zones result.Zones) {
	b.Sample(&b.Green, at, float64(zones.Green))
	b.Sample(&b.Yellow, at, float64(zones.Yellow))
	b.Sample(&b.Red, at, float64(zones.Red))
}

// AddCollection adds what a young or mixed pause says of its cards, and of the interval before it.
func (b *Builder) AddCollection(c *record.Collection) {
	if c.CostMs.IsKnown {
		b.Sample(&b.Pauses[c.Kind].CardMs, c.Ended, c.CostMs.Value)
	}
	if c.BudgetMs.IsKnown {
		b.Sample(&b.BudgetMs, c.Ended, c.BudgetMs.Value)
	}
	if c.Found.IsKnown {
		b.Sample(&b.PendingAtPause, c.Began, float64(c.Found.Value))
	}
	ms := num.Milliseconds(c.Ended - c.Since)
	if !c.HasStats || !c.IsTimed || c.IsPartial || ms <= 0 {
		return
	}
	flow := func(s *result.Series, cards float64) {
		b.AddRate(s, &record.Span{From: c.Since, To: c.Ended, Work: record.Effort{Cards: cards, Ms: ms}, Rate: cards / ms})
	}
	flow(&b.Dirtied, c.Dirtied)
	flow(&b.ByWorkers, c.Workers.Cards)
	if c.GCMade.IsKnown {
		flow(&b.GCMade, c.GCMade.Value)
	}
	if c.HasMutators {
		flow(&b.ByMutators, c.Mutators.Cards)
		if c.Workers.Rate() > 0 {
			b.AddRate(&b.ThreadRate, &record.Span{From: c.Since, To: c.Began, Work: c.Workers, Rate: c.Workers.Rate()})
		}
	}
}

// Result ends the timeline.
func (b *Builder) Result(end time.Duration) *result.Timeline {
	if b == nil {
		return nil
	}
	b.Len = b.index(end) + 1
	b.StartS, b.StepS = b.origin.Seconds(), (time.Duration(1) << b.shift).Seconds()
	b.Workers = slices.DeleteFunc(b.Workers, func(w result.WorkerTimeline) bool { return len(w.Active)+len(w.Idle) == 0 })
	return &b.Timeline
}
