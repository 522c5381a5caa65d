package refine

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

const (
	maxBuckets = 640
	// Very many workers share this many buckets, in wider ones, but keep at least minBuckets each.
	maxWorkerBuckets = 16_000
	minBuckets       = 32
	// firstShift makes buckets about a millisecond wide to begin with.
	firstShift = 20
)

// timelineBuilder doubles its buckets' width whenever the run outgrows them.
// Its Workers are indexed by id until result compacts them.
type timelineBuilder struct {
	Timeline
	origin time.Duration
	shift  uint
	limit  time.Duration // in buckets
}

func newTimelineBuilder() *timelineBuilder {
	return &timelineBuilder{shift: firstShift, limit: maxBuckets}
}

func (b *timelineBuilder) startAt(origin time.Duration) {
	if b != nil {
		b.origin = origin
	}
}

func (b *timelineBuilder) clone() *timelineBuilder {
	if b == nil {
		return nil
	}
	return &timelineBuilder{*b.Timeline.Clone(), b.origin, b.shift, b.limit}
}

func (b *timelineBuilder) index(at time.Duration) int {
	offset := max(0, at-b.origin)
	for offset>>b.shift >= b.limit {
		b.Halve()
		b.shift++
	}
	return int(offset >> b.shift)
}

func (b *timelineBuilder) sample(s *Series, at time.Duration, v float64) {
	i := b.index(at)
	s.Add(i, Bucket{Sum: v, Weight: 1, Min: v, Max: v, Count: 1})
}

// spread shares out whole's sum and weight over the buckets between from and to.
func (b *timelineBuilder) spread(s *Series, from, to time.Duration, whole Bucket) {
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

func (b *timelineBuilder) addSeconds(s *Series, from, to time.Duration) {
	b.spread(s, from, to, Bucket{Sum: (to - from).Seconds(), Weight: 1})
}

func (b *timelineBuilder) addRate(s *Series, sp *span) {
	whole := Bucket{Sum: sp.work.cards, Weight: sp.work.ms}
	if sp.rate > 0 {
		whole.Min, whole.Max, whole.Count = sp.rate, sp.rate, 1
	}
	b.spread(s, sp.from, sp.to, whole)
}

func (b *timelineBuilder) addSpan(id int, sp *span) {
	for len(b.Workers) <= id {
		b.Workers = append(b.Workers, WorkerTimeline{ID: len(b.Workers)})
		b.limit = time.Duration(min(max(maxWorkerBuckets/len(b.Workers), minBuckets), maxBuckets))
	}
	w := &b.Workers[id]
	if !sp.hasWork {
		b.sample(&w.Idle, sp.to, 1)
		return
	}
	placed := *sp
	if !sp.isTimed { // its start is not logged, but it took at least its busy time
		placed.from = sp.to - num.Duration(sp.work.ms)
	}
	b.addRate(&w.Rate, &placed)
	b.addSeconds(&w.Active, placed.from, placed.to)
}

func (b *timelineBuilder) addSweep(from, to time.Duration, work effort) {
	b.addSeconds(&b.Sweeping, from, to)
	if work.rate() > 0 {
		b.addRate(&b.PoolRate, &span{from: from, to: to, work: work, rate: work.rate()})
	}
}

func (b *timelineBuilder) addPause(kind logparse.PauseKind, end time.Duration, ms float64) {
	b.addSeconds(&b.Paused, end-num.Duration(ms), end)
	b.sample(&b.Pauses[kind].LengthMs, end, ms)
}

func (b *timelineBuilder) addZones(at time.Duration, zones Zones) {
	b.sample(&b.Green, at, float64(zones.Green))
	b.sample(&b.Yellow, at, float64(zones.Yellow))
	b.sample(&b.Red, at, float64(zones.Red))
}

func (b *timelineBuilder) addCollection(c *collection, t *tally, kind logparse.PauseKind, began time.Duration) {
	if c.costMs.known {
		b.sample(&b.Pauses[kind].CardMs, c.last, c.costMs.value)
	}
	if c.budgetMs.known {
		b.sample(&b.BudgetMs, c.last, c.budgetMs.value)
	}
	if c.pending.known {
		b.sample(&b.PendingAtPause, began, float64(c.pending.value))
	}
	ms := num.Milliseconds(c.last - c.since)
	if !c.hasStats || !c.hasSince || ms <= 0 {
		return
	}
	flow := func(s *Series, cards float64) {
		b.addRate(s, &span{from: c.since, to: c.last, work: effort{cards, ms}, rate: cards / ms})
	}
	flow(&b.Dirtied, t.dirtied)
	flow(&b.ByWorkers, t.concurrent.cards)
	if t.withGCMade > 0 {
		flow(&b.GCMade, t.gcMade)
	}
	if c.dirtied.known { // the same line has the mutators' work
		flow(&b.ByMutators, t.mutator.cards)
		if c.concurrent.rate() > 0 {
			b.addRate(&b.ThreadRate, &span{from: c.since, to: began, work: c.concurrent, rate: c.concurrent.rate()})
		}
	}
}

func (b *timelineBuilder) result(end time.Duration) *Timeline {
	if b == nil {
		return nil
	}
	b.Len = b.index(end) + 1
	b.StartS, b.StepS = b.origin.Seconds(), (time.Duration(1) << b.shift).Seconds()
	b.Workers = slices.DeleteFunc(b.Workers, func(w WorkerTimeline) bool { return len(w.Active)+len(w.Idle) == 0 })
	return &b.Timeline
}
