package compare_test

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

// edited returns a side after a change to each of its runs.
func edited(s compare.Side, edit func(*result.Run)) compare.Side {
	for _, run := range s.Runs {
		edit(run)
	}
	return s
}

// timed returns a side whose command took the given time to finish in each of its four runs.
func timed(s compare.Side, seconds float64) compare.Side {
	s.RunSeconds = []float64{seconds, seconds, seconds, seconds}
	return s
}

func idsOf(changes []compare.Change) string {
	var ids []string
	for _, change := range changes {
		ids = append(ids, change.ID)
	}
	return strings.Join(ids, " ")
}

func TestEachAspectIsJudgedByTheBestFigureThatBothSidesHave(t *testing.T) {
	aspects := map[string]compare.Aspect{
		"score": compare.AspectSpeed, "run_time": compare.AspectSpeed,
		"cpu_per_op": compare.AspectCPU, "process_cpu": compare.AspectCPU,
		"gc_cpu": compare.AspectCPU, "refinement_cpu": compare.AspectCPU,
		"pause_per_op": compare.AspectPauseTime, "paused_share": compare.AspectPauseTime,
		"pause_p50": compare.AspectUsualPause, "pause_mean": compare.AspectUsualPause,
		"pause_p99": compare.AspectLongPause, "pause_max": compare.AspectLongPause,
		"mutator_time": compare.AspectApplicationRefining,
	}
	full := timed(scored("full", 9, 9, 9, 9), 100)
	job := timed(side("job", unchanged), 100)
	fewer := edited(side("fewer", unchanged), func(run *result.Run) {
		run.CPU.PauseThreadsMs = nil
		run.Pauses.P50Ms = nil
	})
	fewerWithScore := edited(scored("fewer", 9, 9, 9, 9), func(run *result.Run) {
		run.CPU.ProcessMs = nil
		run.Pauses.P99Ms = nil
	})
	for want, sides := range map[string][2]compare.Side{
		"score cpu_per_op pause_per_op pause_p50 pause_p99":                 {full, full},
		"run_time cpu_per_op pause_per_op pause_p50 pause_p99 mutator_time": {job, job},
		// A cost for each operation is not compared with a cost for the whole job.
		"run_time process_cpu gc_cpu paused_share pause_p50 pause_p99 mutator_time": {full, job},
		"process_cpu refinement_cpu paused_share pause_mean pause_p99 mutator_time": {full, fewer},
		"score gc_cpu pause_per_op pause_p50 pause_max":                             {fewerWithScore, full},
	} {
		changes := compare.Assess(sides[0], sides[1]).Changes
		if got := idsOf(changes); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		for _, change := range changes {
			if change.Aspect != aspects[change.ID] {
				t.Errorf("%s stands for aspect %d", change.ID, change.Aspect)
			}
		}
	}
}

func TestAChangeIsCountedInThresholdsOrInLeastChangesIfThoseAreLarger(t *testing.T) {
	pausing := func(ms float64) compare.Side { return side("", func(f *figures) { f.P50Ms = ms }) }
	working := func(score, cpus float64) compare.Side {
		return side("", func(f *figures) {
			f.Score = score
			f.ProcessCPUs = cpus
			f.PausedShare = cpus / 10
		})
	}
	job := func(seconds float64) compare.Side { return timed(side("", unchanged), seconds) }
	for name, c := range map[string]struct {
		base, other             compare.Side
		aspect                  compare.Aspect
		thresholds, improvement float64
	}{
		"15% of 40 ms":      {pausing(40), pausing(28), compare.AspectUsualPause, 12.0 / 6, 12.0 / 40},
		"at least 1 ms":     {pausing(2), pausing(5), compare.AspectUsualPause, -3.0 / 1, -3.0 / 5},
		"under 1 ms":        {pausing(2), pausing(1.1), compare.AspectUsualPause, 0, 0},
		"5% of 100 s":       {job(100), job(80), compare.AspectSpeed, 20.0 / 5, 20.0 / 100},
		"no CPU time":       {working(10, 0), working(10, 0), compare.AspectCPU, 0, 0},
		"0.02 CPUs, a rise": {working(10, 0.1), working(10, 0.16), compare.AspectCPU, -0.06 / 0.02, -0.06 / 0.16},
		"0.02 CPUs, a fall": {working(10, 0.16), working(10, 0.1), compare.AspectCPU, 0.06 / 0.02, 0.06 / 0.16},
		"0.2% of the time":  {working(10, 0.1), working(10, 0.2), compare.AspectPauseTime, -0.01 / 0.002, -0.5},
		// An operation takes 10 ms and then 5 ms. The least change is 0.02 / 0.2 of the larger, which is 1 ms.
		"more operations": {working(10, 0.1), working(40, 0.2), compare.AspectCPU, 5.0 / 1, 5.0 / 10},
	} {
		got := compare.Assess(c.base, c.other).Of(c.aspect)
		if !isNear(got.GainInThresholds, c.thresholds, 0.001) || !isNear(got.Improvement, c.improvement, 0.001) {
			t.Errorf("%s: got %+v, want %v thresholds and %v", name, got, c.thresholds, c.improvement)
		}
	}
}

// The base scores 100, so the threshold is 5. A side may be slower from a loss of half of that.
func TestAChangeOfExactlyTheThresholdCounts(t *testing.T) {
	for _, c := range []struct {
		score       float64
		want        compare.Effect
		mayBeSlower bool
	}{
		{105, compare.EffectGain, false},
		{104.9, compare.EffectNone, false},
		{97.6, compare.EffectNone, false},
		{97.5, compare.EffectNone, true},
		{95.1, compare.EffectNone, true},
		{95, compare.EffectCost, true},
	} {
		a := compare.Assess(scored("a", 100, 100, 100, 100), scored("b", c.score, c.score, c.score, c.score))
		if a.Of(compare.AspectSpeed).Effect != c.want || a.MayBeSlower != c.mayBeSlower {
			t.Errorf("a score of %v: %+v", c.score, a)
		}
	}
	for seconds, want := range map[float64]bool{80: false, 102.4: false, 102.6: true} {
		a := compare.Assess(timed(side("a", unchanged), 100), timed(side("b", unchanged), seconds))
		if a.MayBeSlower != want {
			t.Errorf("%v s against 100 s: %+v", seconds, a)
		}
	}
}

func TestThreeRoundsShowNoEffectHoweverLargeTheChange(t *testing.T) {
	sides := sidetest.InRounds(scored("a", 100, 100, 100, 100), scored("b", 200, 200, 200, 200))
	sides[1].Runs = sides[1].Runs[:3]
	got := compare.Assess(sides[0], sides[1]).Of(compare.AspectSpeed)
	if got.IsTested || got.Effect != compare.EffectNone || !isNear(got.GainInThresholds, 100.0/5, 1e-6) {
		t.Errorf("%+v", got)
	}
}

func TestAPossibleCostIsTestedUnclearAndAtLeastOneThreshold(t *testing.T) {
	a := compare.Assessment{Changes: []compare.Change{
		{ID: "untested", GainInThresholds: -3},
		{ID: "possible", IsTested: true, GainInThresholds: -1},
		{ID: "small", IsTested: true, GainInThresholds: -0.9},
		{ID: "better", IsTested: true, GainInThresholds: 3},
		{ID: "clear", IsTested: true, GainInThresholds: -3, Effect: compare.EffectCost},
	}}
	if got := idsOf(a.PossibleCosts()); got != "possible" || a.Conclusion() != compare.ConclusionWorse {
		t.Errorf("the possible costs are %q, and the conclusion is %s", got, a.Conclusion())
	}
}

func TestAllocatingATenthLessCountsOnlyWithoutAScore(t *testing.T) {
	allocating := func(score, youngMB float64) compare.Side {
		return edited(side("", func(f *figures) { f.Score = score }), func(run *result.Run) {
			run.Pauses.YoungMB = &youngMB
			run.Pauses.ByKind = []result.PausesOfKind{{Kind: "young", PauseTotals: result.PauseTotals{Count: 100}}}
		})
	}
	for _, c := range []struct {
		score, youngMB float64
		want           bool
	}{{0, 89.5, true}, {0, 90.5, false}, {0, 200, false}, {10, 50, false}} {
		a := compare.Assess(allocating(c.score, 100), allocating(c.score, c.youngMB))
		if a.AllocatesLess != c.want || a.MayBeSlower != c.want {
			t.Errorf("%+v: %+v", c, a)
		}
	}
}

// The base's application threads refine for 0.5 CPUs.
func TestTheFreedShareIsOfTheBasesCPUsAndNeverNegative(t *testing.T) {
	onCPUs := func(cpus *uint64) compare.Side {
		return edited(side("a", unchanged), func(run *result.Run) { run.Config.CPUs = cpus })
	}
	refining := func(cpus float64) compare.Side { return side("b", func(f *figures) { f.ApplicationCPUs = cpus }) }
	forgetPauses := func(run *result.Run) { run.Pauses = nil }
	for name, c := range map[string]struct {
		base, other compare.Side
		want        float64
	}{
		"8 CPUs":         {onCPUs(new(uint64(8))), refining(0.1), 0.4 / 8},
		"1 CPU":          {onCPUs(new(uint64(1))), refining(0.1), 0.4},
		"0 CPUs":         {onCPUs(new(uint64(0))), refining(0.1), 0.4},
		"unknown CPUs":   {onCPUs(nil), refining(0.1), 0},
		"more refining":  {side("a", unchanged), refining(0.9), 0},
		"unknown pauses": {side("a", unchanged), edited(refining(0.1), forgetPauses), 0},
	} {
		if got := compare.Assess(c.base, c.other).FreedShare; !isNear(got, c.want, 1e-6) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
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

// The threshold is 0.05 here, and the side's two low runs keep the test from ruling out such a loss.
func TestASmallScoreMustAlsoBeShownToBeNoSlower(t *testing.T) {
	if a := compare.Assess(scored("a", 1, 1, 1, 1), scored("b", 0.8, 0.8, 1.2, 1.2)); !a.MayBeSlower {
		t.Errorf("%+v", a)
	}
}
