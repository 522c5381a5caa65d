// Package timeline sums a run up over time, in a bounded number of buckets, for charts.
package timeline

import (
	"iter"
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
	workers workerSlots
	details detailKeeper
	pauses  int
}

// New returns an empty Builder. It asks starts, now and then, where periods may yet be found to begin.
func New(starts iter.Seq[time.Duration]) *Builder {
	return &Builder{grid: grid{shift: firstShift, limit: maxBuckets}, details: detailKeeper{starts: starts, limit: spareChunks}}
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
	clone := &Builder{*b.clone(), b.workers.clone(), b.details.clone(), b.pauses}
	clone.EveryPause = slices.Clip(b.EveryPause)
	return clone
}

// AddSweep adds a sweep of the pool.
func (b *Builder) AddSweep(from, to time.Duration, work record.Effort) {
	const pool = -1
	b.addSeconds(&b.Sweeping, from, to)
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
	b.addSeconds(&b.Paused, p.End-num.Duration(p.Ms), p.End)
	b.Sample(&b.Pauses[p.Kind].LengthMs, p.End, p.Ms)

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

// Result ends the timeline, with details for the run's worst pauses and its periods.
func (b *Builder) Result(end time.Duration, run *result.Run) *result.Timeline {
	if b == nil {
		return nil
	}
	t := b.finishWorkers(end)
	var pauseEnds, starts []float64
	if run.Pauses != nil {
		for _, p := range run.Pauses.Worst[:min(len(run.Pauses.Worst), keptPauses)] {
			if p.TimeS != nil {
				pauseEnds = append(pauseEnds, *p.TimeS)
			}
		}
	}
	for _, period := range run.Periods {
		if period.FromS != nil {
			starts = append(starts, *period.FromS)
		}
	}
	t.Details = b.details.details(b.StartS, b.StartS+float64(b.Len)*b.StepS, pauseEnds, starts)
	return t
}
