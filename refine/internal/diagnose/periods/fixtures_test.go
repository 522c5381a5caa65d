package periods

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// second returns one second of a run that ends in a young pause of 100 ms. The change is applied to it last.
func second(change func(iv *record.Interval, c *record.Collection)) *record.Interval {
	iv := &record.Interval{
		To: time.Second, IsTimed: true, Place: record.Place{Line: 1}, HasPause: true, HasCollection: true,
		Pause: record.Pause{Kind: logparse.PauseYoung, Ms: 100},
		Collection: record.Collection{
			Kind: logparse.PauseYoung, Began: 900 * time.Millisecond, Ended: time.Second, IsTimed: true,
		},
	}
	change(iv, &iv.Collection)
	return iv
}

// withRows returns a second whose pause spends allMs on cards, and a quarter of that on pending ones. G1's own figure
// for those is a tenth of allMs.
func withRows(allMs float64) *record.Interval {
	return second(func(_ *record.Interval, c *record.Collection) {
		c.AllCardsMs = calc.Known(allMs)
		c.PendingWallMs = calc.Known(allMs / 4)
		c.PendingCardsMs = calc.Known(allMs / 10)
	})
}

// withoutRows returns a second whose pause has only G1's own figure.
func withoutRows(pendingMs float64) *record.Interval {
	return second(func(_ *record.Interval, c *record.Collection) { c.PendingCardsMs = calc.Known(pendingMs) })
}

// refining returns a second in which application threads and workers refine for the given times.
func refining(applicationMs, workersMs float64) *record.Interval {
	return second(func(_ *record.Interval, c *record.Collection) {
		c.AllCardsMs = calc.Known(0.0)
		c.HasStats, c.HasMutators = true, true
		c.Mutators = record.Effort{Cards: 100 * applicationMs, Ms: applicationMs}
		c.Workers = record.Effort{Cards: 500 * workersMs, Ms: workersMs}
	})
}

// scanning returns a second in which 20,000 cards are refined, and whose pause finds 1,000 pending cards.
func scanning(kind logparse.PauseKind, scanned uint64, coarse float64) *record.Interval {
	iv := refining(50, 30)
	c := &iv.Collection
	c.Kind = kind
	c.Found = calc.Known[uint64](1000)
	c.Scanned = calc.Known(scanned)
	c.CoarseCards = calc.Known(coarse)
	return iv
}

func totalsOf(intervals ...*record.Interval) *Totals {
	var t Totals
	for _, iv := range intervals {
		t.addInterval(iv)
	}
	return &t
}

// repeated returns the totals of the intervals in more, followed by count times iv.
func repeated(count int, iv *record.Interval, more ...*record.Interval) *Totals {
	for range count {
		more = append(more, iv)
	}
	return totalsOf(more...)
}

// want checks a figure to the six decimals that results give.
func want[T uint64 | float64](t *testing.T, name string, got *T, wanted float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is unknown, want %v", name, wanted)
		return
	}
	if v := float64(*got); math.IsNaN(v) || math.Abs(v-wanted) > 1e-6 {
		t.Errorf("%s is %v, want %v", name, v, wanted)
	}
}

func checkEqual[T any](t *testing.T, name string, got, wanted T) {
	t.Helper()
	options := cmp.Options{cmp.AllowUnexported(Scale{}, bounds{}), cmpopts.EquateApprox(1e-12, 0)}
	if diff := cmp.Diff(wanted, got, options); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}
