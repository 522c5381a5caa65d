package compare_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheRowsHaveAFixedOrderAndEachHasItsNameAndUnit(t *testing.T) {
	s := timed(scored("a", 1, 2, 3, 4), 100)
	s.Score.Unit = "ops/s"
	edited(s, func(run *result.Run) {
		run.Pauses.YoungMB = new(50.0)
		run.Pauses.CardShare = new(0.3)
		run.Cost.StoppedShare = new(0.03)
		run.Cost.WorkersShare = new(0.2)
		run.Total = result.Work{RefinedCards: new(uint64(9)), Rate: &result.Rate{Mean: 1}}
		run.Stats = &result.Stats{DirtiedCards: new(uint64(9)), MutatorShare: new(0.1)}
		run.Backlog = &result.Backlog{AtPause: &result.Spread{}}
		run.CardCost = &result.CardCost{Ratio: new(0.5)}
	})
	var got []string
	for _, row := range compared(s).Metrics {
		got = append(got, fmt.Sprintf("%s: %s [%s]", row.ID, row.Name, row.Unit))
	}
	want := []string{
		"pause_total: total pause time [ms]",
		"pause_mean: mean pause [ms]",
		"pause_max: longest pause [ms]",
		"pause_count: number of pauses []",
		"run_length: run length [s]",
		"score: score [ops/s]",
		"rate: mean refinement rate [cards/ms]",
		"refined_per_second: cards refined by workers [cards/s]",
		"dirtied_per_second: cards dirtied by the application [cards/s]",
		"mutator_share: application threads' share of refining [share]",
		"backlog_at_pause: mean unrefined backlog at a pause [cards]",
		"card_cost: mean time on unrefined cards in a pause [ms]",
		"cost_over_budget: multiple of the budget for unrefined cards [ratio]",
		"card_share: unrefined cards' share of pause time [share]",
		"run_time: time to finish [s]",
		"mutator_time: time that application threads refine [threads]",
		"paused_share: share of time paused [share]",
		"pause_p50: median pause [ms]",
		"pause_p99: p99 pause [ms]",
		"pauses_per_second: pause frequency [pauses/s]",
		"refinement_cpu: CPU use of refinement [CPUs]",
		"pause_cpu: CPU use of pauses [CPUs]",
		"gc_cpu: CPU use of refinement and pauses [CPUs]",
		"process_cpu: CPU use of the process [CPUs]",
		"cpu_per_op: CPU time [µs/op]",
		"pause_per_op: pause time [µs/op]",
		"cost_stopped: share of time paused for cards [share]",
		"cost_workers: workers' share of all CPUs [share]",
		"young_size: estimated young generation [MB]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

// The faster side does half as much work again, and so pauses for more of each second.
func TestWorkIsJudgedPerOperation(t *testing.T) {
	base := side("a", func(f *figures) { f.Score = 10_000; f.PausedShare = 0.19; f.ProcessCPUs = 1.6 })
	faster := side("b", func(f *figures) { f.Score = 15_000; f.PausedShare = 0.24; f.ProcessCPUs = 1.2 })
	c := compared(base, faster)
	cpu, paused := valueOf(t, c, "cpu_per_op", 1), valueOf(t, c, "pause_per_op", 1)
	if *c.Sides[1].Conclusion != "better" || !isNear(cpu.Median, 1.2e6/15_000, 0.1) || !isNear(paused.Median, 16, 0.1) {
		t.Error(c.Sides[1].Summary, cpu, paused)
	}

	faster.Score.Unit = "ops/ms"
	if v := valueOf(t, compared(base, faster), "cpu_per_op", 1); !isNear(v.Median, 0.08, 0.0001) {
		t.Errorf("1.2 CPUs at 15,000 ops/ms: %+v", v)
	}
	faster.Score = &compare.Score{Values: []float64{5, 5, 5, 5}, Unit: "ms/op", LowerIsBetter: true}
	if v := valueOf(t, compared(base, faster), "cpu_per_op", 1); !isNear(v.Median, 6000, 1) {
		t.Errorf("1.2 CPUs at 5 ms/op: %+v", v)
	}
}

func TestAJobThatEndsByItselfIsOneOperation(t *testing.T) {
	// The base uses 2 CPUs for 100 s, and the other 2.5 for 60 s, which is a quarter less.
	base := side("a", unchanged)
	base.RunSeconds = []float64{100, 101, 102, 103}
	faster := side("b", func(f *figures) { f.Seconds = 60; f.PausedShare = 0.14; f.ProcessCPUs = 2.5 })
	faster.RunSeconds = []float64{60, 61, 62, 63}
	c := compared(base, faster)
	if v := valueOf(t, c, "cpu_per_op", 1); *c.Sides[1].Conclusion != "better" || !isNear(*v.Change, -0.25, 0.001) {
		t.Error(c.Sides[1].Summary)
	}
}

// The side keeps 2 CPUs busy for the 100 s of its log, which is 200,000 ms of CPU time.
func TestTheLengthOfAnOperationFollowsFromTheScoresUnit(t *testing.T) {
	for _, c := range []struct {
		score         float64
		unit          string
		lowerIsBetter bool
		want          float64
		wantUnit      string
	}{
		{4, "ns/op", true, 2 * 0.004, "µs/op"},
		{0.5, "ms/op", true, 2 * 500, "µs/op"},
		{4, "us/op", true, 2 * 4, "µs/op"},
		{4, "s/op", true, 2 * 4e6, "µs/op"},
		{4, "min/op", true, 2 * 240e6, "µs/op"},
		{4, "ops/us", false, 2.0 / 4, "µs/op"},
		{4, "ops/min", false, 2 * 60e6 / 4, "µs/op"},
		{4, "ops/hr", false, 2 * 60 * 60e6 / 4, "µs/op"},
		{4, "ops/day", false, 2 * 24 * 60 * 60e6 / 4, "µs/op"},
		{4, "requests/frame", false, 2e6 / 4, "µs/op"},
		{4, "ms", true, 200_000, "ms/run"},
		{4, "", false, 2e6 / 4, "µs/op"},
		{4, "", true, 200_000, "ms/run"},
		{4, "B/op", false, 200_000, "ms/run"},
		{0, "ops/s", false, 200_000, "ms/run"},
	} {
		s := timed(scored("a", c.score, c.score, c.score, c.score), 130)
		s.Score.Unit = c.unit
		s.Score.LowerIsBetter = c.lowerIsBetter
		got := compare.Assess(s, s).Of(compare.AspectCPU)
		if got.Unit != c.wantUnit || !isNear(got.From/c.want, 1, 1e-6) {
			t.Errorf("%+v: got %v %s", c, got.From, got.Unit)
		}
	}
}

func TestAnOperationsLengthIsUnknownWithoutARateOrAClock(t *testing.T) {
	job := edited(timed(side("a", unchanged), 100), func(run *result.Run) { run.EndS = nil })
	if got := idsOf(compare.Assess(job, job).Changes); got != "run_time paused_share pause_p50 pause_p99 mutator_time" {
		t.Error(got)
	}
}

func TestALowerScoreCanBeBetter(t *testing.T) {
	base, other := scored("a", 100, 101, 102, 103), scored("b", 50, 51, 52, 53)
	base.Score.LowerIsBetter = true
	other.Score.LowerIsBetter = true
	if got := conclusion(base, other); got != compare.ConclusionBetter {
		t.Error(got)
	}
	// The median falls by 50 from 101.5, and the threshold is 5% of that.
	got := compare.Assess(base, other).Of(compare.AspectSpeed)
	if !isNear(got.Improvement, 50/101.5, 1e-9) || !isNear(got.GainInThresholds, 50/(0.05*101.5), 1e-9) {
		t.Errorf("%+v", got)
	}
}

func TestAJMHScoreIsBetterWhenLowerOnlyIfItIsATime(t *testing.T) {
	benchmark := func(score float64, unit string) compare.Side {
		return edited(side("", unchanged), func(run *result.Run) {
			run.Test = &result.Test{Name: "bench", Score: &score, Unit: &unit}
		})
	}
	for _, c := range []struct {
		baseUnit, unit string
		want           compare.Effect
	}{
		{"ms/op", "ms/op", compare.EffectGain},
		{"ops/s", "ops/s", compare.EffectCost},
		{"ops/s", "ops/ms", compare.EffectNone},
	} {
		got := compare.Assess(benchmark(10, c.baseUnit), benchmark(5, c.unit)).Of(compare.AspectSpeed)
		if got.Effect != c.want {
			t.Errorf("from 10 %s to 5 %s: %+v", c.baseUnit, c.unit, got)
		}
	}
}

func TestOnlyTheFiguresOfWorkDoneNeedTheSameJMHMode(t *testing.T) {
	const all = "score cpu_per_op pause_per_op pause_p50 pause_p99"
	for modes, want := range map[[2]string]string{
		{"avgt", "avgt"}: all,
		{"avgt", ""}:     all,
		{"avgt", "ss"}:   "process_cpu gc_cpu paused_share pause_p50 pause_p99 mutator_time",
	} {
		if got := idsOf(compare.Assess(forks(modes[0]), forks(modes[1])).Changes); got != want {
			t.Errorf("%q: got %q, want %q", modes, got, want)
		}
	}
}

func TestCardsOfAnotherSizeAreNotCompared(t *testing.T) {
	sides := []compare.Side{side("a", unchanged), side("b", unchanged), side("c", unchanged)}
	for i, size := range []*uint64{nil, new(uint64(512)), new(uint64(128))} {
		for _, run := range sides[i].Runs {
			run.Config.CardBytes = size
			run.Total = result.Work{RefinedCards: new(uint64(9)), Rate: &result.Rate{Mean: 1}}
			run.Stats = &result.Stats{DirtiedCards: new(uint64(9))}
		}
	}
	c := compared(sides...)
	for _, id := range []string{"rate", "refined_per_second", "dirtied_per_second"} {
		if valueOf(t, c, id, 1).Change == nil || *valueOf(t, c, id, 2).Significance != compare.SignificanceUnlike {
			t.Error(id)
		}
	}
	// One of these two merely does not log its card size.
	if size := compare.Differences(sides[:2])[0]; size.Name != "card size" || size.IsCertain || !c.Config[0].IsCertain {
		t.Error(size)
	}
}

func TestRatesOfOtherDesignsAreNotCompared(t *testing.T) {
	for _, other := range []string{"releases/jdk17.log", "releases/jdk27.log"} {
		c := compared(logged(t, "releases/jdk21.log", refine.Options{}), logged(t, other, refine.Options{}))
		v := valueOf(t, c, "rate", 1)
		if *v.Significance != compare.SignificanceUnlike || v.Change != nil ||
			!hasCaveat(c, "not measured in the same way") {
			t.Errorf("%s: %+v", other, c)
		}
		if c.Config[0].Name != "JDK" || !c.LacksFlags || c.Metrics[0].ID != "pause_total" {
			t.Errorf("%s: %+v", other, c.Config)
		}
	}
}

func TestTotalsAreComparedOnlyForRunsOfAboutOneLength(t *testing.T) {
	// These pause for 16.9 s and 15.5 s: the second less in all, but for far more of its time.
	long := side("a", func(f *figures) { f.Seconds = 241; f.PausedShare = 0.07 })
	short := side("b", func(f *figures) { f.Seconds = 91; f.PausedShare = 0.17 })
	c := compared(long, short)
	total, share := valueOf(t, c, "pause_total", 1), valueOf(t, c, "paused_share", 1)
	if total.Change != nil || !isNear(*share.Change, 0.17/0.07-1, 0.001) {
		t.Errorf("%+v %+v", total, share)
	}
	if cpu := valueOf(t, c, "refinement_cpu", 1); *cpu.Change != 0 || cpu.Median != 0.4 {
		t.Errorf("%+v", cpu)
	}

	c = compared(side("a", unchanged), side("b", func(f *figures) { f.Seconds = 109 }))
	if total := valueOf(t, c, "pause_total", 1); total.Change == nil || *total.Change != 0.09 {
		t.Errorf("9%% longer: %s", jsonOf(t, total))
	}
}

// The sides run in rounds, where a typical value is a geometric mean. That of 100, 100, 100 and 1,600 is 200.
func TestRunsAreOfOneLengthIfTheirMediansAreWithinATenthOfTheBases(t *testing.T) {
	lasting := func(seconds ...float64) compare.Side {
		s := side("", unchanged)
		for i, run := range s.Runs {
			run.EndS = &seconds[i%len(seconds)]
		}
		return s
	}
	for name, c := range map[string]struct {
		base, other compare.Side
		want        bool
	}{
		"9.5% shorter":             {lasting(100), lasting(90.5), true},
		"10.5% longer":             {lasting(100), lasting(110.5), false},
		"one short run":            {lasting(100), lasting(100, 100, 100, 10), true},
		"one long run in the base": {lasting(100, 100, 100, 1600), lasting(109), true},
		"which widens nothing":     {lasting(100, 100, 100, 1600), lasting(111), false},
	} {
		total := valueOf(t, compared(sidetest.InRounds(c.base, c.other)...), "pause_total", 1)
		if isCompared := total.Change != nil; isCompared != c.want {
			t.Errorf("%s: %s", name, jsonOf(t, total))
		}
	}
}
