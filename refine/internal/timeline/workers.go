package timeline

import (
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const (
	// Past maxSingles workers, the narrow buckets go to at most maxGroups groups of them.
	maxSingles = 32
	maxGroups  = 16
	// minBuckets is what each single worker keeps, however many there are.
	minBuckets = 32
)

// workerSlots says where a worker's series are. At first the Builder's Workers are
// indexed by id. Once there are too many, they are indexed by id >> groupShift, and
// single workers go on in a grid of their own, whose buckets widen as more appear.
type workerSlots struct {
	seen       int
	groupShift int
	singles    *grid
}

func (w workerSlots) clone() workerSlots {
	if w.singles != nil {
		w.singles = w.singles.clone()
	}
	return w
}

func isUnused(w result.WorkerTimeline) bool { return len(w.Active)+len(w.Idle) == 0 }

// AddSpan adds a worker's span.
func (b *Builder) AddSpan(id int, sp *record.Span) {
	placed := *sp
	if !sp.IsTimed { // its start is not logged, but it took at least its busy time
		placed.From = sp.To - num.Duration(sp.Work.Ms)
	}
	if sp.HasWork {
		b.details.add(b.origin, spanEvent(id, placed.From, sp.To, sp.Work.Cards, sp.Rate))
	}
	w := &b.workers
	singles := w.singles
	if singles == nil {
		singles = &b.grid
	}
	if isUnused(*singles.slot(id, id, id)) {
		b.countWorker()
	}
	if w.singles != nil {
		w.singles.addSpan(w.singles.slot(id, id, id), &placed)
		for id>>w.groupShift >= maxGroups {
			b.doubleGroups()
		}
	}
	b.addSpan(b.slot(id>>w.groupShift, id, id), &placed)
}

func (b *Builder) countWorker() {
	w := &b.workers
	w.seen++
	if w.seen == maxSingles+1 {
		w.singles = (&grid{result.Timeline{Workers: b.Workers}, b.origin, b.shift, b.limit}).clone()
		for len(b.Workers) > maxGroups {
			b.doubleGroups()
		}
	}
	if w.singles != nil {
		w.singles.limit = time.Duration(max(maxSingles*maxBuckets/w.seen, minBuckets))
	}
}

// slot returns the series at an index, which from now on cover some ids too.
func (g *grid) slot(index, firstID, lastID int) *result.WorkerTimeline {
	if missing := index + 1 - len(g.Workers); missing > 0 {
		g.Workers = append(g.Workers, make([]result.WorkerTimeline, missing)...)
	}
	w := &g.Workers[index]
	if isUnused(*w) {
		w.ID, w.LastID = firstID, lastID
	}
	w.ID, w.LastID = min(w.ID, firstID), max(w.LastID, lastID)
	return w
}

func (g *grid) addSpan(w *result.WorkerTimeline, sp *record.Span) {
	if !sp.HasWork {
		g.Sample(&w.Idle, sp.To, 1)
		return
	}
	g.AddRate(&w.Rate, sp)
	g.addSeconds(&w.Active, sp.From, sp.To)
}

func (b *Builder) doubleGroups() {
	merge := func(into *result.Series, from result.Series) {
		for i, bucket := range from {
			into.Add(i, bucket)
		}
	}
	halves := b.Workers
	b.Workers = nil
	b.workers.groupShift++
	for i, half := range halves {
		if !isUnused(half) {
			group := b.slot(i/2, half.ID, half.LastID)
			merge(&group.Rate, half.Rate)
			merge(&group.Active, half.Active)
			merge(&group.Idle, half.Idle)
		}
	}
}

// finishWorkers returns the timeline with single workers, and that with groups inside it if there is one.
func (b *Builder) finishWorkers(end time.Duration) *result.Timeline {
	narrow := b.finish(end)
	narrow.Workers = slices.DeleteFunc(narrow.Workers, isUnused)
	singles := b.workers.singles
	if singles == nil {
		return narrow
	}
	singles.index(end)
	for singles.shift < b.shift {
		singles.widen()
	}
	wide := b.clone()
	for wide.shift < singles.shift {
		wide.widen()
	}
	wide.Workers, wide.Grouped = slices.DeleteFunc(singles.Workers, isUnused), narrow
	return wide.finish(end)
}
