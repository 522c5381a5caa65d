package timeline

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// Past maxSingles workers, the series go to at most maxGroups groups of them.
const maxSingles, maxGroups = 32, 16

func isUnused(w result.WorkerTimeline) bool { return len(w.Rate) == 0 }

// AddSpan adds a worker's span, if it has work.
func (b *Builder) AddSpan(id int, sp *record.Span) {
	if !sp.HasWork {
		return
	}
	placed := *sp
	if !sp.IsTimed { // its start is not logged, but it took at least its busy time
		placed.From = sp.To - calc.Duration(sp.Work.Ms)
	}
	b.addDetail(id, placed.From, sp.To, sp.Work.Cards, sp.Rate)
	if b.groupShift == 0 && isUnused(*b.slot(id, id, id)) {
		b.seenWorkers++
	}
	for b.seenWorkers > maxSingles && max(len(b.Workers)-1, id>>b.groupShift) >= maxGroups {
		b.doubleGroups()
	}
	b.AddRate(&b.slot(id>>b.groupShift, id, id).Rate, &placed)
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

func (b *Builder) doubleGroups() {
	halves := b.Workers
	b.Workers = nil
	b.groupShift++
	for i, half := range halves {
		if !isUnused(half) {
			group := b.slot(i/2, half.ID, half.LastID)
			for j, bucket := range half.Rate {
				group.Rate.Add(j, bucket)
			}
		}
	}
}
