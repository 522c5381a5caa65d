package diagnose

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// worst keeps the records of the longest pauses.
type worst struct {
	limit int
	// kept is cut to the longest whenever it reaches twice the limit, after which none up to shortestMs need be kept.
	kept       []*record.Interval
	shortestMs float64
}

// byLength puts the longer pause first, and of two equal ones the earlier.
func byLength(a, b *record.Interval) int {
	return cmp.Or(cmp.Compare(b.Pause.Ms, a.Pause.Ms), cmp.Compare(a.Pause.End, b.Pause.End))
}

// add takes an interval that ends in a pause.
func (w *worst) add(iv *record.Interval) {
	if len(w.kept) > 0 && len(w.kept) >= w.limit && iv.Pause.Ms <= w.shortestMs {
		return
	}
	w.kept = append(w.kept, new(*iv))
	if len(w.kept) == w.limit || len(w.kept)/2 >= w.limit {
		w.kept = w.longest()
		w.shortestMs = w.kept[len(w.kept)-1].Pause.Ms
	}
}

func (w *worst) longest() []*record.Interval {
	sorted := slices.SortedStableFunc(slices.Values(w.kept), byLength)
	return sorted[:min(len(sorted), w.limit)]
}

// clone returns a copy that can be added to on its own.
func (w *worst) clone() worst { return worst{w.limit, slices.Clone(w.kept), w.shortestMs} }

// result describes the pauses, longest first.
func (w *worst) result() []result.Pause {
	described := []result.Pause{}
	for _, iv := range w.longest() {
		described = append(described, DescribePause(iv))
	}
	return described
}
