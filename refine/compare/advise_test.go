package compare_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

func scored(label string, score, paused float64) compare.Side {
	return side(label, func(f *figures) { f.score, f.paused = score, paused })
}

func TestAdvice(t *testing.T) {
	relieved := func(label string, paused float64) compare.Side {
		return side(label, func(f *figures) { f.mutators, f.paused = 0, paused })
	}
	base, disturbed, dropped := scored("base", 100, 0.1), scored("disturbed", 200, 0.2), scored("dropped", 200, 0.1)
	disturbed.Score.Values[0], dropped.Dropped = 90, "It was lucky."
	// Its pauses are clearly shorter, and its score has fallen by 39%, but not in every run.
	unsafe := side("unsafe", func(f *figures) { f.score, f.p99 = 61, 40 })
	unsafe.Score.Values[0] = 120
	// Its median score is the base's, but the runs allow for anything.
	erratic := side("erratic", func(f *figures) { f.score, f.p99 = 100, 40 })
	erratic.Score.Values = []float64{60, 90, 110, 140}
	for _, c := range []struct {
		sides      []compare.Side
		keep, want string
	}{
		{[]compare.Side{base, scored("same", 100, 0.1), scored("worse", 50, 0.1)}, "", "Keep base: nothing that was tried is clearly better."},
		{[]compare.Side{base, disturbed}, "", "more runs may show a gain"},
		{[]compare.Side{base, dropped}, "", "nothing that was tried is clearly better."},
		{[]compare.Side{base, unsafe}, "", "perhaps by chance, score falls"},
		{[]compare.Side{base, erratic}, "", "do not rule out that the score is worse"},
		{[]compare.Side{base, {Label: "broken", Failure: "It did not start."}}, "", "often enough"},
		{[]compare.Side{base, scored("good", 100, 0.08), scored("best", 100, 0.05)}, "best", "pause time falls from 1,000 to 500 µs/op (-50%), at no cost"},
		{[]compare.Side{base, scored("calm", 100, 0.05), scored("fast", 200, 0.3)}, "fast", "; in return, pause time rises"},
		{[]compare.Side{base, scored("slow", 50, 0.01), scored("calm", 100, 0.08)}, "calm", "confirm it on fresh runs"},
		{[]compare.Side{base, scored("slow", 50, 0.01)}, "", "unless"},
		// Half a thread given back is 25% of two CPUs: more than 20 points of pause time, and less than 30.
		{[]compare.Side{side("base", unchanged), relieved("on", 0.3)}, "on", "from 50% to 0% of a thread; in return"},
		{[]compare.Side{side("base", unchanged), relieved("on", 0.4)}, "", "unless"},
	} {
		if got := compare.Advise(c.sides, ""); got.Keep != c.keep || !strings.Contains(got.Advice, c.want) {
			t.Errorf("keep %q: %s\nwant %q: %s", got.Keep, got.Advice, c.keep, c.want)
		}
	}
}

func TestWithoutAScoreASideThatAllocatesLessIsNotKept(t *testing.T) {
	for collections, keep := range map[uint64]string{100: "cheap", 70: ""} {
		sides := []compare.Side{side("base", unchanged), side("cheap", func(f *figures) { f.totalCPU = 1 })}
		for i, count := range []uint64{100, collections} {
			for _, r := range sides[i].Runs {
				r.Pauses.YoungMB, r.Pauses.ByKind = new(50.0), []result.PausesOfKind{{Kind: "young", PauseTotals: result.PauseTotals{Count: count}}}
			}
		}
		if c := compare.Advise(sides, ""); c.Keep != keep || strings.Contains(c.Advice, "allocates less") != (keep == "") {
			t.Error(c.Advice)
		}
	}
}

func TestEachGoalHasItsBest(t *testing.T) {
	sides := inRounds(
		scored("base", 100, 0.1),
		side("fast", func(f *figures) { f.score, f.p99 = 130, 450 }),
		side("thrifty", func(f *figures) { f.score, f.totalCPU, f.paused = 100, 1.2, 0.15 }),
		side("smooth", func(f *figures) { f.score, f.totalCPU, f.p99 = 100, 2.2, 45 }),
		side("slow", func(f *figures) { f.score, f.totalCPU, f.p99 = 90, 0.5, 10 }),
	)
	for goal, want := range map[compare.Goal]string{
		"": "fast [cpu thrifty pauses smooth]", compare.GoalThroughput: "fast []", compare.GoalCPU: "thrifty []", compare.GoalPauses: "smooth []",
	} {
		c := compare.Advise(sides, goal)
		var offers []string
		for _, offer := range c.Offers {
			offers = append(offers, string(offer.Goal), offer.Label)
		}
		if got := fmt.Sprint(c.Keep, " ", offers); got != want {
			t.Errorf("%q: %s, want %s", goal, got, want)
		}
		if strings.HasPrefix(c.Advice, "The best side's pauses pass G1's default goal of 200 ms in 4 of 4 runs") != (c.Keep == "fast") {
			t.Error(c.Advice)
		}
	}
	for _, r := range sides[3].Runs {
		r.Config.Flags = map[string]string{"MaxGCPauseMillis": "20"}
	}
	if text := compare.Advise(sides, "").Offers[1].Text; !strings.HasPrefix(text, "Its pauses pass the JVM's goal of 20 ms") {
		t.Error(text)
	}
}
