package advice_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

type figures = sidetest.Figures

var side = sidetest.Side

func advised(goal advice.Goal, sides ...compare.Side) compare.Comparison {
	c := compare.Workload(sides)
	advice.Give(&c, goal)
	return c
}

func scored(label string, score, pausedShare float64) compare.Side {
	return side(label, func(f *figures) { f.Score = score; f.PausedShare = pausedShare })
}

func TestAdviceWithoutAGoal(t *testing.T) {
	base := scored("base", 100, 0.1)
	disturbed := scored("disturbed", 200, 0.2)
	disturbed.Score.Values[0] = 90
	dropped := scored("dropped", 200, 0.1)
	dropped.Dropped = "It was lucky."
	// Its pauses are clearly shorter, and its score has fallen by 39%, but not in every run.
	unsafe := side("unsafe", func(f *figures) { f.Score = 61; f.P99Ms = 40 })
	unsafe.Score.Values[0] = 120
	// Its median score is the base's, but its runs allow for anything.
	erratic := side("erratic", func(f *figures) { f.P99Ms = 40 })
	erratic.Score = &compare.Score{Values: []float64{60, 90, 110, 140}}

	for _, c := range []struct {
		others     []compare.Side
		keep, want string
	}{
		{[]compare.Side{scored("same", 100, 0.1), scored("worse", 50, 0.1)}, "", "Keep base: nothing that was tried"},
		{[]compare.Side{disturbed}, "", "more runs may show a gain"},
		{[]compare.Side{dropped}, "", "nothing that was tried is clearly better."},
		{[]compare.Side{unsafe}, "", "perhaps by chance, the score falls"},
		{[]compare.Side{erratic}, "", "not yet shown to be safe"},
		{[]compare.Side{{Label: "broken", Failure: "It did not start."}}, "", "often enough"},
		{[]compare.Side{scored("good", 100, 0.08), scored("best", 100, 0.05)}, "best", "500 µs/op (-50%). No cost"},
		{[]compare.Side{scored("calm", 100, 0.01), scored("fast", 110, 0.3)}, "fast", "In return, the pause time"},
		{[]compare.Side{scored("slow", 50, 0.01), scored("calm", 100, 0.08)}, "calm", "confirm it with new runs"},
		{[]compare.Side{scored("slow", 50, 0.01)}, "", "unless this trade-off suits you"},
	} {
		got := advised(advice.NoGoal, append([]compare.Side{base}, c.others...)...)
		if got.Keep != c.keep || !strings.Contains(got.Advice, c.want) {
			t.Errorf("keep %q: %s\nwant %q: %s", got.Keep, got.Advice, c.keep, c.want)
		}
	}
}

// Half a CPU given back is 25% of two CPUs. That outweighs 24 points more of pausing, but not 26.
func TestWithoutAScoreLessRefiningByTheApplicationCountsAsSpeed(t *testing.T) {
	for pausedShare, keep := range map[float64]string{0.34: "relieved", 0.36: ""} {
		relieved := side("relieved", func(f *figures) { f.ApplicationCPUs = 0; f.PausedShare = pausedShare })
		if c := advised(advice.NoGoal, side("base", sidetest.Unchanged), relieved); c.Keep != keep {
			t.Error(pausedShare, c.Advice)
		}
	}
}

func TestWithoutAScoreASideThatAllocatesLessIsNotKept(t *testing.T) {
	collecting := func(s compare.Side, collections uint64) compare.Side {
		for _, run := range s.Runs {
			run.Pauses.YoungMB = new(50.0)
			run.Pauses.ByKind = []result.PausesOfKind{
				{Kind: "young", PauseTotals: result.PauseTotals{Count: collections}},
			}
		}
		return s
	}
	base := collecting(side("base", sidetest.Unchanged), 100)
	for collections, keep := range map[uint64]string{91: "cheap", 89: ""} {
		cheap := collecting(side("cheap", func(f *figures) { f.ProcessCPUs = 1 }), collections)
		if c := advised(
			advice.NoGoal,
			base,
			cheap,
		); c.Keep != keep ||
			strings.Contains(c.Advice, "allocates less") != (keep == "") {
			t.Error(c.Advice)
		}
	}
}

func TestEachGoalHasItsBest(t *testing.T) {
	sides := sidetest.InRounds(
		scored("base", 100, 0.1),
		side("fast", func(f *figures) { f.Score = 130; f.P99Ms = 450 }),
		side("thrifty", func(f *figures) { f.Score = 100; f.ProcessCPUs = 1.2; f.PausedShare = 0.15 }),
		side("smooth", func(f *figures) { f.Score = 100; f.ProcessCPUs = 2.2; f.P99Ms = 45 }),
		side("slow", func(f *figures) { f.Score = 90; f.ProcessCPUs = 0.5; f.P99Ms = 10 }),
	)
	for goal, want := range map[advice.Goal]string{
		advice.NoGoal: "fast [cpu thrifty pauses smooth]", advice.Throughput: "fast []",
		advice.CPU: "thrifty []", advice.Pauses: "smooth []",
	} {
		c := advised(goal, sides...)
		var offers []string
		for _, offer := range c.Offers {
			offers = append(offers, offer.Goal, offer.Label)
		}
		if got := fmt.Sprint(c.Keep, " ", offers); got != want {
			t.Errorf("%q: got %s, want %s", goal, got, want)
		}
		if strings.Contains(c.Advice, "over G1's default pause goal of 200 ms in 4 of 4 runs") != (c.Keep == "fast") {
			t.Error(c.Advice)
		}
	}
	for _, run := range sides[3].Runs {
		run.Config.Flags = map[string]string{"MaxGCPauseMillis": "20"}
	}
	if text := advised(advice.NoGoal, sides...).Offers[1].Text; !strings.Contains(
		text,
		"the JVM's pause goal of 20 ms",
	) {
		t.Error(text)
	}
	if c := advised(
		advice.NoGoal,
		sides[0],
		sides[2],
	); c.Keep != "" ||
		!strings.Contains(c.Advice, "trade-offs on offer") {
		t.Error(c.Advice)
	}
}

func TestEachGoalsGainComesFromItsOwnFigures(t *testing.T) {
	a := compare.Assessment{Changes: []compare.Change{
		{Aspect: compare.AspectSpeed, Improvement: -0.2},
		{Aspect: compare.AspectCPU, Improvement: 0.1},
		{Aspect: compare.AspectPauseTime, Improvement: 0.6},
		{Aspect: compare.AspectUsualPause, Improvement: 0.45},
		{Aspect: compare.AspectLongPause, Improvement: -0.15},
	}}
	// The best gain in pauses less the worst loss is 0.45, which is 3 times the 0.15 that is worth having.
	for goal, want := range map[advice.Goal]float64{
		advice.Throughput: -4, advice.CPU: 2, advice.Pauses: 3, advice.NoGoal: 3,
	} {
		if got := goal.Gain(a); math.Abs(got-want) > 1e-9 {
			t.Errorf("%q: got %v, want %v", goal, got, want)
		}
	}
}

func TestWhatSpoilsAClearGain(t *testing.T) {
	for _, c := range []struct {
		goal advice.Goal
		// p99 is the unclear change in the p99 pause, in thresholds.
		p99      float64
		isProved bool
	}{
		{advice.NoGoal, -1.9, true}, {advice.NoGoal, -2, false},
		{advice.Pauses, -0.9, true}, {advice.Pauses, -1, false},
	} {
		a := compare.Assessment{Changes: []compare.Change{
			{Aspect: compare.AspectPauseTime, Effect: compare.EffectGain},
			{Aspect: compare.AspectLongPause, GainInThresholds: c.p99},
		}}
		if got := c.goal.IsProved(a); got != c.isProved {
			t.Errorf("%+v", c)
		}
	}
}

func TestSidesAreOrderedByTheirClearChanges(t *testing.T) {
	clearly := func(aspect compare.Aspect, improvement float64) compare.Change {
		return compare.Change{Aspect: aspect, Improvement: improvement, Effect: compare.EffectGain}
	}
	// For pauses, 30% in one of the three figures counts as 10%.
	bestFirst := []compare.Assessment{
		{Changes: []compare.Change{clearly(compare.AspectSpeed, 0.06)}},
		{Changes: []compare.Change{clearly(compare.AspectCPU, 0.11), clearly(compare.AspectLongPause, 0.3)}},
		{Changes: []compare.Change{clearly(compare.AspectCPU, 0.2)}},
		{Changes: []compare.Change{clearly(compare.AspectPauseTime, 0.57)}},
		{Changes: []compare.Change{{Aspect: compare.AspectSpeed, Improvement: 0.9}}},
		{},
	}
	for i := 1; i < len(bestFirst); i++ {
		if advice.NoGoal.Compare(bestFirst[i-1], bestFirst[i]) <= 0 {
			t.Errorf("%+v is not before %+v", bestFirst[i-1], bestFirst[i])
		}
	}
}

func TestThereIsNoWarningOfAPauseGoalThatTheBaseMissesAsOften(t *testing.T) {
	base := side("old", func(f *figures) { f.P99Ms = 300 })
	cheaper := side("new", func(f *figures) { f.P99Ms = 300; f.ProcessCPUs = 1 })
	if c := advised(advice.NoGoal, base, cheaper); c.BriefAdvice != "Keep new." {
		t.Error(c.BriefAdvice)
	}
	base.Runs[0].Pauses.P99Ms = new(200.0)
	if c := advised(advice.NoGoal, base, cheaper); !strings.Contains(c.BriefAdvice, "in 3 of 4 with old") {
		t.Error(c.BriefAdvice)
	}
}
