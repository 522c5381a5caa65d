package record

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

func checkEqual[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func count(n uint64) calc.Optional[uint64] { return calc.Known(n) }

func TestTheRateOfEffortsIsAllTheirCardsOverAllTheirTime(t *testing.T) {
	effort := Effort{Cards: 100, Ms: 1}
	effort.Add(Effort{Cards: 900, Ms: 3})
	checkEqual(t, "sum", effort, Effort{Cards: 1000, Ms: 4})
	checkEqual(t, "rate", effort.Rate(), 250)
	checkEqual(t, "rate without time", Effort{Cards: 5}.Rate(), 0)
}

func TestAnEffortHasARateOnlyIfItRefinedCards(t *testing.T) {
	checkEqual(t, "one card", EffortResult(1, 1.0/3), &result.Effort{RefinedCards: 1, Ms: 0.333, Rate: new(3.0)})
	checkEqual(t, "none", EffortResult(0, 2), &result.Effort{Ms: 2})
}

func TestEachCPUTimeIsAddedToItsOwnSum(t *testing.T) {
	sum := CPU{1, 2, 3, 4, 5, 6}
	sum.Add(&CPU{10, 20, 30, 40, 50, 60})
	checkEqual(t, "sum", sum, CPU{11, 22, 33, 44, 55, 66})
}

func TestTheBoundsOfWhatCardsAddedToAPause(t *testing.T) {
	type bounds = [2]*float64
	withRows := Collection{AllCardsMs: calc.Known(12.0), PendingCardsMs: calc.Known(5.0)}
	withoutRows := Collection{PendingCardsMs: calc.Known(5.0)}
	for name, c := range map[string]struct {
		hasPause, hasCollection bool
		pauseMs                 float64
		collection              Collection
		want                    bounds
	}{
		"a pause that scans no cards": {true, false, 30, withRows, bounds{new(0.0), new(0.0)}},
		"phase rows":                  {true, true, 30, withRows, bounds{new(12.0), new(12.0)}},
		"only G1's figure":            {true, true, 30, withoutRows, bounds{new(5.0), new(30.0)}},
		"a figure over the pause":     {true, true, 4, withoutRows, bounds{new(5.0), new(5.0)}},
		"only the pause's line":       {true, true, 30, Collection{}, bounds{nil, new(30.0)}},
		"no line for the pause":       {false, true, 30, withoutRows, bounds{new(5.0), nil}},
	} {
		iv := Interval{
			HasPause: c.hasPause, HasCollection: c.hasCollection, Pause: Pause{Ms: c.pauseMs}, Collection: c.collection,
		}
		least, most := iv.AllCardsBounds()
		checkEqual(t, name, bounds{least.Pointer(), most.Pointer()}, c.want)
	}
}

// The warning on a larger id names this limit to the user.
func TestTheLargestWorkerIDIs4095(t *testing.T) {
	checkEqual(t, "the largest id", MaxWorkers-1, 4095)
}
