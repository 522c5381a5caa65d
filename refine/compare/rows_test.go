package compare_test

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

func TestAValueHasItsSpreadItsChangeAndWhatItsTestFound(t *testing.T) {
	const changed, noise, tooFewRuns compare.Significance = "changed", "noise", "too-few-runs"
	for name, c := range map[string]struct {
		base, other []float64
		want        compare.ComparedValue
	}{
		// Four against four that do not overlap are 2 of the 70 orderings.
		"no overlap": {
			[]float64{0.98, 0.99, 1.01, 1.02}, []float64{0.6, 0.48, 0.51, 0.49},
			compare.ComparedValue{
				Median: 0.5, Min: 0.48, Max: 0.6, Runs: 4, Typical: 0.5,
				Change: new(-0.5), P: new(0.0286), Significance: new(changed), Effect: new(compare.EffectCost),
			},
		},
		// With one pair of runs overlapping, p is 4 / 70, which is just over 5%.
		"one overlap": {
			[]float64{10, 20, 30, 40.5}, []float64{40, 50, 70, 80},
			compare.ComparedValue{
				Median: 60, Min: 40, Max: 80, Runs: 4, Typical: 60,
				Change: new(1.4), P: new(0.0571), Significance: new(noise),
			},
		},
		// Of the 120 ways to choose the base's three runs, 3 are as low: both 1s, and any of the three 2s.
		"a p of exactly 5%": {
			[]float64{1, 1, 2}, []float64{2, 2, 3, 3, 4, 4, 4},
			compare.ComparedValue{
				Median: 3, Min: 2, Max: 4, Runs: 7, Typical: 3,
				Change: new(2.0), P: new(0.05), Significance: new(noise),
			},
		},
		"a change that is real but too small to count": {
			[]float64{100, 100, 100, 100}, []float64{101, 101, 101, 101},
			compare.ComparedValue{
				Median: 101, Min: 101, Max: 101, Runs: 4, Typical: 101,
				Change: new(0.01), P: new(0.0286), Significance: new(changed),
			},
		},
		"three runs, and six decimals": {
			[]float64{1, 1, 1, 1}, []float64{0, 1.0 / 3, 1},
			compare.ComparedValue{
				Median: 0.333333, Min: 0, Max: 1, Runs: 3, Typical: 0.333333,
				Change: new(-0.666667), Significance: new(tooFewRuns),
			},
		},
		"a base of 0": {
			[]float64{0}, []float64{5},
			compare.ComparedValue{
				Median: 5, Min: 5, Max: 5, Runs: 1, Typical: 5, Significance: new(tooFewRuns),
			},
		},
		"a figure that the base lacks": {
			nil, []float64{1, 2, 4, 8},
			compare.ComparedValue{Median: 3, Min: 1, Max: 8, Runs: 4, Typical: 3},
		},
	} {
		value := valueOf(t, compared(withScores("a", c.base...), withScores("b", c.other...)), "score", 1)
		if got, want := jsonOf(t, value), jsonOf(t, c.want); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestTheTypicalValueIsTheMedianOrInRoundsTheGeometricMean(t *testing.T) {
	// The geometric mean is the cube root of 0.1 × 0.2 × 0.8 = 0.016.
	s := withScores("a", 0.1, 0.2, 0.8)
	want := compare.ComparedValue{Median: 0.2, Min: 0.1, Max: 0.8, Runs: 3, Typical: 0.2}
	if got := valueOf(t, compared(s), "score", 0); *got != want {
		t.Errorf("without rounds: %+v", got)
	}
	want.Typical = 0.251984
	if got := valueOf(t, compared(sidetest.InRounds(s)...), "score", 0); *got != want {
		t.Errorf("in rounds: %+v", got)
	}
}

func TestTheBaseHasOneFigureThatEveryChangeAgreesWith(t *testing.T) {
	// The machine gets four times as fast after round 4, so the base's geometric mean is 200.
	base := withScores("base", 100, 100, 100, 100, 400, 400, 400, 400)
	base.Rounds = []int{1, 2, 3, 4, 5, 6, 7, 8}
	early := scored("early", 150, 150, 150, 150)
	early.Rounds = []int{1, 2, 3, 4}
	late := scored("late", 480, 480, 480, 480)
	late.Rounds = []int{5, 6, 7, 8}

	c := compared(base, early, late)
	for i, want := range []string{"the score rises from 200 to 300 (+50%)", "the score rises from 200 to 240 (+20%)"} {
		if summary := c.Sides[i+1].Summary; !strings.Contains(summary, want) {
			t.Error(summary)
		}
	}
	gained := func(score, baseScore, typical, change float64) *compare.ComparedValue {
		base := &compare.ComparedValue{Median: baseScore, Min: baseScore, Max: baseScore, Runs: 4, Typical: baseScore}
		return &compare.ComparedValue{
			Median: score, Min: score, Max: score, Runs: 4, Typical: typical, Base: base, Change: &change,
			P: new(0.0), Significance: new(compare.SignificanceChanged), Effect: new(compare.EffectGain),
		}
	}
	want := []*compare.ComparedValue{
		{Median: 250, Min: 100, Max: 400, Runs: 8, Typical: 200},
		gained(150, 100, 300, 0.5),
		gained(480, 400, 240, 0.2),
	}
	if got, want := jsonOf(t, rowOf(t, c, "score").Values), jsonOf(t, want); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestARowDecidesIfAnySidesConclusionRestsOnIt(t *testing.T) {
	deciding := func(sides ...compare.Side) string {
		var ids []string
		for _, row := range compared(sides...).Metrics {
			if row.Decides {
				ids = append(ids, row.ID)
			}
		}
		return strings.Join(ids, " ")
	}
	s := scored("a", 1, 2, 3, 4)
	if got := deciding(s, s); got != "score pause_p50 pause_p99 cpu_per_op pause_per_op" {
		t.Errorf("with scores: %s", got)
	}
	want := "score mutator_time paused_share pause_p50 pause_p99 gc_cpu process_cpu cpu_per_op pause_per_op"
	if got := deciding(s, s, side("b", unchanged)); got != want {
		t.Errorf("with a third side that has no score: %s", got)
	}
}

func TestThereIsNoRowForAFigureThatNoSideHas(t *testing.T) {
	clockOnly := compare.Side{Runs: []*result.Run{{StartS: new(1.0), EndS: new(2.0)}}}
	rows := compared(compare.Side{}, clockOnly).Metrics
	if len(rows) != 1 || rows[0].ID != "run_length" || rows[0].Values[0] != nil {
		t.Error(jsonOf(t, rows))
	}
}

func TestARowHasTheUnitOfTheFirstSideWithTheFigure(t *testing.T) {
	first, second := scored("b", 1, 2, 3, 4), scored("c", 1, 2, 3, 4)
	first.Score.Unit = "ops/s"
	second.Score.Unit = "ops/ms"
	if unit := rowOf(t, compared(side("a", unchanged), first, second), "score").Unit; unit != "ops/s" {
		t.Errorf("the unit is %q", unit)
	}
}

func TestARowWritesItsNumbersAndItsUnitAsSentencesDo(t *testing.T) {
	for unit, want := range map[string][2]string{
		"share": {"12.3%", ""}, "threads": {"0.123", "CPUs"}, "ms": {"0.123", "ms"},
	} {
		row := compare.ComparedRow{Unit: unit}
		if got := [2]string{row.Number(0.1234), row.UnitName()}; got != want {
			t.Errorf("%s: got %q, want %q", unit, got, want)
		}
	}
}
