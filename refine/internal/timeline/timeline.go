// Package timeline sums a run up over time, in a bounded number of buckets, for charts.
package timeline

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// maxPauses is how many pauses are kept singly.
const maxPauses = 1500

// Builder makes a run's timeline.
type Builder struct {
	grid
	// Workers are indexed by id >> groupShift, which is 0 until too many have been seen.
	seenWorkers, groupShift int
	details                 detailKeeper
	pauses                  int
	hasCollection           bool
}

// New returns an empty Builder.
func New() *Builder {
	return &Builder{grid: grid{shift: firstShift}, details: detailKeeper{limit: spareChunks}}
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
	clone := *b
	clone.Workers, clone.EveryPause, clone.details = slices.Clone(b.Workers), slices.Clip(b.EveryPause), b.details.clone()
	clone.eachSeries(func(s *result.Series) { *s = slices.Clone(*s) })
	return &clone
}

// AddSweep adds a sweep of the pool.
func (b *Builder) AddSweep(from, to time.Duration, work record.Effort) {
	const pool = -1
	b.spread(&b.Sweeping, from, to, result.Bucket{Weight: num.Milliseconds(to - from)})
	b.details.add(b.origin, spanEvent(pool, from, to, work.Cards, work.Rate()))
	if work.Rate() > 0 {
		b.AddRate(&b.PoolRate, &record.Span{From: from, To: to, Work: work, Rate: work.Rate()})
	}
}

// AddPause adds the pause, of any kind, that ends an interval.
func (b *Builder) AddPause(iv *record.Interval) {
	p := &iv.Pause
	if b == nil || !p.IsTimed {
		return
	}
	b.Sample(&b.PauseMs[p.Kind], p.End, p.Ms)

	e := pauseEvent(iv)
	b.details.add(b.origin, e)
	b.pauses++
	if b.pauses <= maxPauses {
		b.EveryPause = append(b.EveryPause, e.pause())
	} else {
		b.EveryPause = nil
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
		b.Sample(&b.PendingMs, c.Ended, c.CostMs.Value)
	}
	if c.AllCardsMs.IsKnown {
		b.Sample(&b.CardsMs, c.Ended, c.AllCardsMs.Value)
	}
	b.addAccount(c)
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

// Result ends the timeline, with details for the run's worst pauses.
func (b *Builder) Result(end time.Duration, run *result.Run) *result.Timeline {
	if b == nil {
		return nil
	}
	b.Len = b.index(end) + 1
	b.StartS, b.StepS = b.origin.Seconds(), (time.Duration(1) << b.shift).Seconds()
	t := new(b.Timeline) // a copy, so that a result does not hold on to the whole builder
	t.Workers = slices.DeleteFunc(t.Workers, isUnused)
	var pauseEnds []float64
	if run.Pauses != nil {
		for _, p := range run.Pauses.Worst[:min(len(run.Pauses.Worst), keptPauses)] {
			if p.TimeS != nil {
				pauseEnds = append(pauseEnds, *p.TimeS)
			}
		}
	}
	t.Details = b.details.details(b.StartS, b.StartS+float64(b.Len)*b.StepS, pauseEnds)
	return t
}
