// Package timeline sums a run up over time, in a bounded number of buckets, for charts.
package timeline

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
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
	// runningSince is when the last pause ended, or when the log last resumed after a gap, if hasInterval.
	// lastEnd is when the last interval ended.
	runningSince, lastEnd time.Duration
	hasInterval           bool
}

// New returns an empty Builder.
func New() *Builder {
	return &Builder{grid: grid{shift: firstShift}}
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
	b.spread(&b.Sweeping, from, to, result.Bucket{Weight: calc.Milliseconds(to - from)})
	b.addDetail(pool, from, to, work.Cards, work.Rate())
	if work.Rate() > 0 {
		b.AddRate(&b.PoolRate, &record.Span{From: from, To: to, Work: work, Rate: work.Rate()})
	}
}

func (b *Builder) addDetail(worker int, from, to time.Duration, cards, rate float64) {
	b.details.add(event{SpanDetail: result.SpanDetail{Worker: worker, FromS: from.Seconds(), ToS: to.Seconds(), Cards: cards, Rate: rate}})
}

// AddInterval takes each of the run's intervals in order, and adds the pause that ends it, if any.
func (b *Builder) AddInterval(iv *record.Interval) {
	if b == nil {
		return
	}
	if iv.IsTimed {
		b.addTimeStopped(iv)
	}
	if iv.HasPause && iv.Pause.IsTimed {
		b.addPause(iv)
	}
}

// addTimeStopped spreads a pause, and its time on cards, over the time since the pause before. The series then show
// a share of the time, and not a row of spikes. A Full GC is rare and long, so it is put where it happened.
func (b *Builder) addTimeStopped(iv *record.Interval) {
	if followsGap := !b.hasInterval || iv.From != b.lastEnd; followsGap {
		b.runningSince = iv.From
	}
	b.hasInterval = true
	b.lastEnd = iv.To
	if !iv.HasPause && !iv.HasCollection {
		return
	}
	from := b.runningSince
	b.runningSince = iv.To

	if began := iv.Pause.Began(); iv.HasPause && iv.Pause.Kind == logparse.PauseFull && began > from {
		b.addPercent(&b.Stopped, from, began, 0)
		b.addPercent(&b.Stopped, began, iv.To, iv.Pause.Ms)
	} else if iv.HasPause && from < began {
		b.addPercent(&b.Stopped, from, iv.To, iv.Pause.Ms)
	} else if iv.HasPause && iv.Pause.Kind != logparse.PauseFull {
		return // The log begins inside this pause, so the time before it is unknown.
	} else if iv.HasPause {
		b.addPercent(&b.Stopped, from, iv.To, iv.Pause.Ms)
	}

	addCards := func(s *result.Series, ms calc.Optional[float64]) {
		switch {
		case iv.HasCollection && ms.IsKnown:
			b.addPercent(s, from, iv.To, ms.Value)
		case !iv.HasCollection && len(*s) > 0: // Other pauses handle no cards.
			b.addPercent(s, from, iv.To, 0)
		}
	}
	c := &iv.Collection
	addCards(&b.StoppedForCards, c.AllCardsMs)
	addCards(&b.StoppedForPending, c.PendingWallMs.Or(c.PendingCardsMs))
}

// addPercent adds some milliseconds as a percentage of the time between from and to.
func (b *Builder) addPercent(s *result.Series, from, to time.Duration, ms float64) {
	if elapsedMs := calc.Milliseconds(to - from); elapsedMs > 0 {
		b.spread(s, from, to, result.Bucket{Sum: 100 * ms, Weight: elapsedMs})
	}
}

func (b *Builder) addPause(iv *record.Interval) {
	p := &iv.Pause
	b.Sample(&b.PauseMs[p.Kind], p.End, p.Ms)

	b.addHeap(p)

	pause := result.PauseDetail{
		GCID: p.ID, Kind: p.Kind, ToS: p.End.Seconds(), Ms: p.Ms,
		HeapBeforeMB: p.HeapBeforeMB, HeapAfterMB: p.HeapAfterMB, HeapCommittedMB: p.HeapCommittedMB,
	}
	if c := &iv.Collection; iv.HasCollection {
		pause.AllCardsMs, pause.PendingCardsMs = c.AllCardsMs, c.PendingCardsMs
		pause.Found = calc.Optional[float64]{Value: float64(c.Found.Value), IsKnown: c.Found.IsKnown}
	}
	b.details.add(event{result.SpanDetail{FromS: pause.ToS - p.Ms/1000, ToS: pause.ToS}, true, pause})
	b.pauses++
	if b.pauses <= maxPauses {
		b.EveryPause = append(b.EveryPause, pause)
	} else {
		b.EveryPause = nil
	}
}

// addHeap adds the heap's occupancy around a pause, and what was allocated since the pause before.
func (b *Builder) addHeap(p *record.Pause) {
	sample := func(s *result.Series, mb calc.Optional[uint64]) {
		if mb.IsKnown {
			b.Sample(s, p.End, float64(mb.Value))
		}
	}
	sample(&b.HeapBeforeMB, p.HeapBeforeMB)
	sample(&b.HeapAfterMB, p.HeapAfterMB)
	sample(&b.HeapCommittedMB, p.HeapCommittedMB)
	if seconds := (p.End - p.PreviousEnd).Seconds(); p.AllocatedMB.IsKnown && seconds > 0 {
		mb := float64(p.AllocatedMB.Value)
		rate := mb / seconds
		b.spread(&b.AllocationRate, p.PreviousEnd, p.End, result.Bucket{Sum: mb, Weight: seconds, Min: rate, Max: rate, Count: 1})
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
	sample := func(s *result.Series, ms calc.Optional[float64]) {
		if ms.IsKnown {
			b.Sample(s, c.Ended, ms.Value)
		}
	}
	sample(&b.PendingCardsMs, c.PendingCardsMs)
	sample(&b.AllCardsMs, c.AllCardsMs)
	sample(&b.BudgetMs, c.BudgetMs)
	if c.HasMutators && c.IsTimed && !c.IsPartial {
		b.addPercent(&b.ApplicationRefining, max(b.origin, c.Since), c.Ended, c.Mutators.Ms)
	}
	if c.Found.IsKnown {
		b.Sample(&b.PendingAtPause, c.Began, float64(c.Found.Value))
	}
	ms := calc.Milliseconds(c.Ended - c.Since)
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

// AddPrediction adds one of the controller's forecasts of the time to the next collection.
func (b *Builder) AddPrediction(at time.Duration, predictedMs, actualMs float64) {
	if b != nil {
		b.Sample(&b.PredictedMs, at, predictedMs)
		b.Sample(&b.ActualMs, at, actualMs)
	}
}

// AddCPU adds what was sampled between two times.
func (b *Builder) AddCPU(from, to time.Duration, cpu *record.CPU) {
	if b == nil {
		return
	}
	add := func(s *result.Series, ms float64) {
		cpus := ms / cpu.ElapsedMs
		b.spread(s, max(from, b.origin), to, result.Bucket{Sum: ms, Weight: cpu.ElapsedMs, Min: cpus, Max: cpus, Count: 1})
	}
	add(&b.RefinementCPU, cpu.RefinementMs)
	add(&b.PauseCPU, cpu.PauseThreadsMs)
	add(&b.ProcessCPU, cpu.ProcessMs)
	if cpu.WaitElapsedMs > 0 {
		add(&b.RefinementWait, cpu.WaitMs)
	}
}

// Result ends the timeline.
func (b *Builder) Result(end time.Duration) *result.Timeline {
	b.Len = b.index(end) + 1
	b.StartS, b.StepS = b.origin.Seconds(), (time.Duration(1) << b.shift).Seconds()
	t := new(b.Timeline) // a copy, so that a result does not hold on to the whole builder
	t.Workers = slices.DeleteFunc(t.Workers, isUnused)
	t.Details = b.details.details(b.StartS, b.StartS+float64(b.Len)*b.StepS)
	return t
}
