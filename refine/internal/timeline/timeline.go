// Package timeline keeps the data for a run's charts, in memory that does not grow with the run's length.
//
// Each quantity is a [result.Series] of buckets of equal width. Buckets start about a millisecond wide. Whenever the
// run outgrows maxBuckets of them, neighbours are merged in pairs in every series, so the width doubles. A bucket
// keeps a weighted sum and its extremes, so a spike survives any amount of merging.
//
// A reading goes into the bucket of its moment. Work that took time is shared among the buckets that it covers.
// Single spans and pauses are kept too, for zooming in: all of them in a short run, and otherwise those around the
// longest pauses (details.go).
package timeline

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const (
	// maxSinglePauses is the most pauses that a run can have for [result.Timeline.EveryPause] to list them.
	maxSinglePauses = 1500
	// Up to maxSingleWorkers workers each get a series. With more, neighbouring ids share at most maxWorkerGroups.
	maxSingleWorkers = 32
	maxWorkerGroups  = 16
)

// Builder makes a run's timeline. The methods that say so do nothing on a nil Builder, which stands for no charts.
type Builder struct {
	grid
	details detailKeeper
	pauses  int

	// A worker's series has the index id >> groupShift. The shift is 0 until more than maxSingleWorkers are seen.
	seenWorkers, groupShift int

	// runningSince is when the last pause ended, or when the log went on after a gap. lastEnd is when the last
	// interval ended. Both mean nothing unless hasInterval.
	runningSince, lastEnd time.Duration
	hasInterval           bool
}

// New returns an empty Builder.
func New() *Builder { return &Builder{grid: grid{widthShift: firstWidthShift}} }

// StartAt sets the time at which the first bucket begins. The Builder may be nil.
func (b *Builder) StartAt(origin time.Duration) {
	if b != nil {
		b.origin = origin
	}
}

// Clone returns a copy that can be finished while b goes on. The Builder may be nil.
func (b *Builder) Clone() *Builder {
	if b == nil {
		return nil
	}
	clone := *b
	clone.details = b.details.clone()
	clone.out.Workers = slices.Clone(b.out.Workers)
	clone.out.EveryPause = slices.Clip(b.out.EveryPause)
	clone.eachSeries(func(s *result.Series) { *s = slices.Clone(*s) })
	return &clone
}

// Result ends the timeline at the given time, and returns it.
func (b *Builder) Result(end time.Duration) *result.Timeline {
	length := b.index(end) + 1
	out := new(b.out) // It is a copy, so that a result does not keep the whole Builder alive.
	out.Len = length
	out.StartS = b.origin.Seconds()
	out.StepS = b.width().Seconds()
	out.Workers = slices.DeleteFunc(out.Workers, isUnused)
	out.Details = b.details.finish(out.StartS, out.StartS+float64(length)*out.StepS)
	return out
}

// AddBacklog adds a reading of the backlog of dirty cards.
func (b *Builder) AddBacklog(at time.Duration, backlog uint64) {
	b.sample(&b.out.Pending, at, float64(backlog))
}

// AddWanted adds the number of threads that the controller wants.
func (b *Builder) AddWanted(at time.Duration, threads uint64) {
	b.sample(&b.out.Wanted, at, float64(threads))
}

// AddTarget adds the backlog that the controller aims for.
func (b *Builder) AddTarget(at time.Duration, cards uint64) {
	b.sample(&b.out.Target, at, float64(cards))
}

// AddZones adds the zones that hold from the given time on.
func (b *Builder) AddZones(at time.Duration, zones result.Zones) {
	b.sample(&b.out.Green, at, float64(zones.Green))
	b.sample(&b.out.Yellow, at, float64(zones.Yellow))
	b.sample(&b.out.Red, at, float64(zones.Red))
}

// AddPrediction adds one of the controller's predictions of the time to the next collection. The Builder may be nil.
func (b *Builder) AddPrediction(at time.Duration, predictedMs, actualMs float64) {
	if b != nil {
		b.sample(&b.out.PredictedMs, at, predictedMs)
		b.sample(&b.out.ActualMs, at, actualMs)
	}
}

// AddCPU adds the CPU time that was sampled between two times. The Builder may be nil.
func (b *Builder) AddCPU(from, to time.Duration, cpu *record.CPU) {
	if b == nil {
		return
	}
	from = max(from, b.origin)
	b.addRatio(&b.out.RefinementCPU, from, to, cpu.RefinementMs, cpu.ElapsedMs)
	b.addRatio(&b.out.PauseCPU, from, to, cpu.PauseThreadsMs, cpu.ElapsedMs)
	b.addRatio(&b.out.ProcessCPU, from, to, cpu.ProcessMs, cpu.ElapsedMs)
	if cpu.WaitElapsedMs > 0 {
		b.addRatio(&b.out.RefinementWait, from, to, cpu.WaitMs, cpu.ElapsedMs)
	}
}

// AddSweep adds a sweep of the pool of workers, whose work has the sweep's wall-clock time.
func (b *Builder) AddSweep(from, to time.Duration, work record.Effort) {
	const wholePool = -1
	b.spread(&b.out.Sweeping, from, to, result.Bucket{Weight: calc.Milliseconds(to - from)})
	b.addSpanDetail(wholePool, from, to, work.Cards, work.Rate())
	if work.Rate() > 0 {
		b.addRatio(&b.out.PoolRate, from, to, work.Cards, work.Ms)
	}
}

// AddThreadRate adds a sweep as the JVM's totals give it, whose work has the time of all its threads.
func (b *Builder) AddThreadRate(sp *record.Span) {
	b.addRatio(&b.out.ThreadRate, sp.From, sp.To, sp.Work.Cards, sp.Work.Ms)
}

// AddSpan adds a worker's span, unless it is idle.
func (b *Builder) AddSpan(id int, sp *record.Span) {
	if !sp.HasWork {
		return
	}
	from := sp.From
	if !sp.IsTimed { // Its start is not logged, but it lasted at least as long as it was busy.
		from = sp.To - calc.Duration(sp.Work.Ms)
	}
	b.addSpanDetail(id, from, sp.To, sp.Work.Cards, sp.Rate)

	whole := result.Bucket{Sum: sp.Work.Cards, Weight: sp.Work.Ms}
	if sp.Rate > 0 { // Otherwise the span counts towards the mean, but is too short to be an extreme.
		whole.Min, whole.Max, whole.Count = sp.Rate, sp.Rate, 1
	}
	b.spread(b.seriesOfWorker(id), from, sp.To, whole)
}

func (b *Builder) addSpanDetail(worker int, from, to time.Duration, cards, rate float64) {
	b.details.add(detail{
		span: result.SpanDetail{Worker: worker, FromS: from.Seconds(), ToS: to.Seconds(), Cards: cards, Rate: rate},
	})
}

func isUnused(w result.WorkerTimeline) bool { return len(w.Rate) == 0 }

// seriesOfWorker returns the series of a worker or of its group. It first makes the groups larger if that is needed.
func (b *Builder) seriesOfWorker(id int) *result.Series {
	if b.groupShift == 0 && isUnused(*b.group(id, id, id)) {
		b.seenWorkers++
	}
	for b.seenWorkers > maxSingleWorkers && max(len(b.out.Workers)-1, id>>b.groupShift) >= maxWorkerGroups {
		b.mergeGroupsInPairs()
	}
	return &b.group(id>>b.groupShift, id, id).Rate
}

// group returns the group of workers with the given index, and extends it to the ids from firstID to lastID.
func (b *Builder) group(index, firstID, lastID int) *result.WorkerTimeline {
	if missing := index + 1 - len(b.out.Workers); missing > 0 {
		b.out.Workers = append(b.out.Workers, make([]result.WorkerTimeline, missing)...)
	}
	group := &b.out.Workers[index]
	if isUnused(*group) {
		group.ID, group.LastID = firstID, lastID
	}
	group.ID = min(group.ID, firstID)
	group.LastID = max(group.LastID, lastID)
	return group
}

func (b *Builder) mergeGroupsInPairs() {
	halves := b.out.Workers
	b.out.Workers = nil
	b.groupShift++
	for i, half := range halves {
		if isUnused(half) {
			continue
		}
		group := b.group(i/2, half.ID, half.LastID)
		for j, bucket := range half.Rate {
			group.Rate.Add(j, bucket)
		}
	}
}

// AddCollection adds what a young or mixed pause says about its cards, and about the time since the one before.
func (b *Builder) AddCollection(c *record.Collection) {
	b.sampleMs(&b.out.AllCardsMs, c.Ended, c.AllCardsMs)
	b.sampleMs(&b.out.PendingCardsMs, c.Ended, c.PendingCardsMs)
	b.sampleMs(&b.out.BudgetMs, c.Ended, c.BudgetMs)
	b.sampleCount(&b.out.PendingAtPause, c.Began, c.Found)

	elapsedMs := calc.Milliseconds(c.Ended - c.Since)
	if !c.HasStats || !c.IsTimed || c.IsPartial || elapsedMs <= 0 {
		return
	}
	addCards := func(s *result.Series, cards float64) { b.addRatio(s, c.Since, c.Ended, cards, elapsedMs) }
	addCards(&b.out.Dirtied, c.Dirtied)
	addCards(&b.out.ByWorkers, c.Workers.Cards)
	if c.GCMade.IsKnown {
		addCards(&b.out.GCMade, c.AllGCMadeCards())
	}
	if !c.HasMutators { // The rest is for JDK 15 to 25.
		return
	}
	addCards(&b.out.ByMutators, c.Mutators.Cards)
	b.addPercent(&b.out.ApplicationRefining, max(b.origin, c.Since), c.Ended, c.Mutators.Ms)
	if c.Workers.Rate() > 0 {
		b.addRatio(&b.out.ThreadRate, c.Since, c.Began, c.Workers.Cards, c.Workers.Ms)
	}
}

// AddInterval takes each of the run's intervals in order, and adds the pause that ends it. The Builder may be nil.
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

	switch p := &iv.Pause; {
	case !iv.HasPause:
	case p.Kind == logparse.PauseFull:
		began := max(from, p.Began())
		b.addPercent(&b.out.Stopped, from, began, 0)
		b.addPercent(&b.out.Stopped, began, iv.To, min(p.Ms, calc.Milliseconds(iv.To-began)))
	case from >= p.Began(): // The log begins inside this pause, so its share of the time is unknown.
		return
	default:
		b.addPercent(&b.out.Stopped, from, iv.To, p.Ms)
	}

	addCards := func(s *result.Series, ms calc.Optional[float64]) {
		switch {
		case iv.HasCollection && ms.IsKnown:
			b.addPercent(s, from, iv.To, ms.Value)
		case !iv.HasCollection && len(*s) > 0: // The other kinds of pause handle no cards.
			b.addPercent(s, from, iv.To, 0)
		}
	}
	c := &iv.Collection
	addCards(&b.out.StoppedForCards, c.AllCardsMs)
	addCards(&b.out.StoppedForPending, c.PendingWallMs.Or(c.PendingCardsMs))
}

func (b *Builder) addPause(iv *record.Interval) {
	p := &iv.Pause
	b.sample(&b.out.PauseMs[p.Kind], p.End, p.Ms)
	b.sampleCount(&b.out.HeapBeforeMB, p.End, p.HeapBeforeMB)
	b.sampleCount(&b.out.HeapAfterMB, p.End, p.HeapAfterMB)
	b.sampleCount(&b.out.HeapCommittedMB, p.End, p.HeapCommittedMB)
	if seconds := (p.End - p.PreviousEnd).Seconds(); p.AllocatedMB.IsKnown && seconds > 0 {
		b.addRatio(&b.out.AllocationRate, p.PreviousEnd, p.End, float64(p.AllocatedMB.Value), seconds)
	}

	pause := result.PauseDetail{
		GCID: p.ID, Kind: p.Kind, ToS: p.End.Seconds(), Ms: p.Ms,
		HeapBeforeMB: p.HeapBeforeMB, HeapAfterMB: p.HeapAfterMB, HeapCommittedMB: p.HeapCommittedMB,
	}
	if c := &iv.Collection; iv.HasCollection {
		pause.AllCardsMs = c.AllCardsMs
		pause.PendingCardsMs = c.PendingCardsMs
		pause.Found = calc.KnownIf(c.Found.IsKnown, float64(c.Found.Value))
	}
	times := result.SpanDetail{FromS: pause.ToS - p.Ms/1000, ToS: pause.ToS}
	b.details.add(detail{span: times, isPause: true, pause: pause})
	b.pauses++
	if b.pauses <= maxSinglePauses {
		b.out.EveryPause = append(b.out.EveryPause, pause)
	} else {
		b.out.EveryPause = nil
	}
}
