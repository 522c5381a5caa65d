// Package pauses keeps a run's longest pauses, and says why a pause took as long as it did.
package pauses

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// Worst keeps the records of the longest pauses.
type Worst struct {
	Limit int
	// kept is cut to the longest whenever it reaches twice the limit, after which none up to shortestMs need be kept.
	kept       []*record.Interval
	shortestMs float64
}

// byLength puts the longer pause first, and of two equal ones the earlier.
func byLength(a, b *record.Interval) int {
	return cmp.Or(cmp.Compare(b.Pause.Ms, a.Pause.Ms), cmp.Compare(a.Pause.End, b.Pause.End))
}

// Add takes an interval that ends in a pause.
func (w *Worst) Add(iv *record.Interval) {
	if len(w.kept) > 0 && len(w.kept) >= w.Limit && iv.Pause.Ms <= w.shortestMs {
		return
	}
	w.kept = append(w.kept, new(*iv))
	if len(w.kept) == w.Limit || len(w.kept)/2 >= w.Limit {
		w.kept = w.longest()
		w.shortestMs = w.kept[len(w.kept)-1].Pause.Ms
	}
}

func (w *Worst) longest() []*record.Interval {
	sorted := slices.SortedStableFunc(slices.Values(w.kept), byLength)
	return sorted[:min(len(sorted), w.Limit)]
}

// Clone returns a copy that can be added to on its own.
func (w *Worst) Clone() Worst { return Worst{w.Limit, slices.Clone(w.kept), w.shortestMs} }

// Result describes the pauses, longest first.
func (w *Worst) Result() []result.Pause {
	described := []result.Pause{}
	for _, iv := range w.longest() {
		described = append(described, Describe(iv))
	}
	return described
}
