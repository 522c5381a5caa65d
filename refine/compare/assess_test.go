package compare_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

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
	fewest := edited(scored("fewest", 9, 9, 9, 9), func(run *result.Run) {
		run.CPU = &result.CPU{RefinementMs: 1}
		run.Pauses.P99Ms = nil
	})
	for want, sides := range map[string][2]compare.Side{
		"score cpu_per_op pause_per_op pause_p50 pause_p99":                 {full, full},
		"run_time cpu_per_op pause_per_op pause_p50 pause_p99 mutator_time": {job, job},
		// A cost for each operation is not compared with a cost for the whole job.
		"run_time process_cpu gc_cpu paused_share pause_p50 pause_p99 mutator_time": {full, job},
		"process_cpu refinement_cpu paused_share pause_mean pause_p99 mutator_time": {full, fewer},
		"score gc_cpu pause_per_op pause_p50 pause_max":                             {fewerWithScore, full},
		"score refinement_cpu pause_per_op pause_p50 pause_max":                     {fewest, full},
		"refinement_cpu paused_share pause_p50 pause_max mutator_time":              {fewest, job},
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

func TestEachDecidingFigureHasAThreshold(t *testing.T) {
	for name, c := range map[string]struct {
		threshold float64
		worsen    func(f *figures, factor float64)
	}{
		"paused":      {0.10, func(f *figures, by float64) { f.PausedShare *= by }},
		"p50":         {0.15, func(f *figures, by float64) { f.P50Ms *= by }},
		"p99":         {0.15, func(f *figures, by float64) { f.P99Ms *= by }},
		"GC CPU":      {0.15, func(f *figures, by float64) { f.RefinementCPUs *= by; f.PauseCPUs *= by }},
		"process CPU": {0.05, func(f *figures, by float64) { f.ProcessCPUs *= by }},
		"application": {0.25, func(f *figures, by float64) { f.ApplicationCPUs *= by }},
		"score":       {0.05, func(f *figures, by float64) { f.Score = 1000 * (2 - by); f.ProcessCPUs *= 2 - by }},
		"CPU per op":  {0.05, func(f *figures, by float64) { f.Score = 1000; f.ProcessCPUs *= by }},
		"paused / op": {0.10, func(f *figures, by float64) { f.Score = 1000; f.PausedShare *= by }},
	} {
		for thresholds, want := range map[float64]compare.Conclusion{
			1.01: "worse", 0.99: "no-difference", -0.99: "no-difference", -1.01: "better",
		} {
			base := side("a", func(f *figures) { c.worsen(f, 1) })
			other := side("b", func(f *figures) { c.worsen(f, 1+thresholds*c.threshold) })
			if got := conclusion(base, other); got != want {
				t.Errorf("%s, worse by %v of its threshold: got %s, want %s", name, thresholds, got, want)
			}
		}
	}
}

func TestFallbackFiguresHaveThresholdsToo(t *testing.T) {
	// Each run has only the one figure, and runs for 100 s.
	for id, set := range map[string]func(run *result.Run, value float64){
		"pause_mean": func(run *result.Run, ms float64) { run.Pauses.MeanMs = ms },
		"pause_max":  func(run *result.Run, ms float64) { run.Pauses.MaxMs = ms },
		"refinement_cpu": func(run *result.Run, value float64) {
			run.CPU = &result.CPU{RefinementMs: 1000 * value}
		},
	} {
		with := func(value float64) compare.Side {
			s := side(id, unchanged)
			for _, run := range s.Runs {
				run.Pauses = &result.Pauses{}
				run.CPU = nil
				set(run, value)
			}
			return s
		}
		for value, want := range map[float64]compare.Conclusion{114.9: "no-difference", 115.1: "worse"} {
			if got := conclusion(with(100), with(value)); got != want {
				t.Errorf("%s from 100 to %v: %s", id, value, got)
			}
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

func TestAChangeHasItsFiguresNameUnitAndTypicalValues(t *testing.T) {
	pausing := func(ms float64) compare.Side {
		return edited(side("", unchanged), func(run *result.Run) { run.Pauses.P50Ms = &ms })
	}
	for ms, want := range map[float64]compare.Change{
		// The threshold is 15% of 40 ms, which is 6 ms.
		28:   {To: 28, Improvement: 12.0 / 40, GainInThresholds: 12.0 / 6, Effect: compare.EffectGain},
		64:   {To: 64, Improvement: -24.0 / 64, GainInThresholds: -24.0 / 6, Effect: compare.EffectCost},
		41:   {To: 41},
		41.5: {To: 41.5, Improvement: -1.5 / 41.5, GainInThresholds: -1.5 / 6},
	} {
		want.Aspect = compare.AspectUsualPause
		want.ID = "pause_p50"
		want.Name = "median pause"
		want.Unit = "ms"
		want.From = 40
		want.IsTested = true
		if got := compare.Assess(pausing(40), pausing(ms)).Of(compare.AspectUsualPause); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAnAspectWithoutAFigureGivesAChangeOfNoAspect(t *testing.T) {
	got := compare.Assess(side("a", unchanged), side("b", unchanged)).Of(compare.AspectSpeed)
	if got != (compare.Change{}) || got.Aspect == compare.AspectSpeed {
		t.Errorf("%+v", got)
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

// The larger side's median is 0.2 CPUs, although its geometric mean is 0.4. So the least change of 0.02 CPUs is a tenth
// of that side's typical value. The other side uses a quarter as much, so they are 7.5 tenths apart.
func TestTheLeastChangePerOperationIsInProportionToTheLargerMedian(t *testing.T) {
	using := func(cpus ...float64) compare.Side {
		var s compare.Side
		for _, used := range cpus {
			figures{Seconds: 100, Score: 10, ProcessCPUs: used}.AddRun(&s, func() float64 { return 1 })
		}
		return sidetest.InRounds(s)[0]
	}
	larger, smaller := using(0.2, 0.2, 0.2, 3.2), using(0.1, 0.1, 0.1, 0.1)
	fall := compare.Assess(larger, smaller).Of(compare.AspectCPU).GainInThresholds
	rise := compare.Assess(smaller, larger).Of(compare.AspectCPU).GainInThresholds
	if !isNear(fall, 7.5, 1e-6) || !isNear(rise, -7.5, 1e-6) {
		t.Errorf("the fall is %v thresholds, and the rise %v", fall, rise)
	}
}

// The base pauses only in the side's four rounds of its nine, so both medians of the share of time paused are 0.
func TestAFigurePerOperationHasNoLeastChangeIfMostRunsHaveNoneOfIt(t *testing.T) {
	pausing := func(shares ...float64) compare.Side {
		var s compare.Side
		for _, share := range shares {
			figures{Seconds: 100, Score: 1e6, PausedShare: share}.AddRun(&s, func() float64 { return 1 })
		}
		return s
	}
	sides := sidetest.InRounds(pausing(0.1, 0.1, 0.1, 0.1, 0, 0, 0, 0, 0), pausing(0, 0, 0, 0))
	got := compare.Assess(sides[0], sides[1]).Of(compare.AspectPauseTime)
	if got.ID != "pause_per_op" || !isNear(got.GainInThresholds, 1/0.1, 1e-9) {
		t.Errorf("%+v", got)
	}
}

func TestAChangeThatIsTinyOrOnlyMovesCPUTimeDoesNotCount(t *testing.T) {
	for name, c := range map[string]struct{ base, other func(*figures) }{
		"CPU that moves into pauses": {unchanged, func(f *figures) { f.RefinementCPUs = 0.05; f.PauseCPUs = 0.55 }},
		"under 1 ms more":            {func(f *figures) { f.P50Ms = 0.5 }, func(f *figures) { f.P50Ms = 1.4 }},
		"0.1% of the time more": {
			func(f *figures) { f.PausedShare = 0.001 }, func(f *figures) { f.PausedShare = 0.002 },
		},
		"the same for each operation": {
			func(f *figures) { f.Score = 10; f.PausedShare = 0.001 },
			func(f *figures) { f.Score = 10; f.PausedShare = 0.002 },
		},
		"0.01 CPUs more": {func(f *figures) { f.ProcessCPUs = 0.01 }, func(f *figures) { f.ProcessCPUs = 0.02 }},
	} {
		if got := conclusion(side("a", c.base), side("b", c.other)); got != compare.ConclusionNoDifference {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWorkThatMovesToTheApplicationIsNotSaved(t *testing.T) {
	off := side("b", func(f *figures) { f.RefinementCPUs = 0; f.ApplicationCPUs = 0.9 })
	if got := conclusion(side("a", unchanged), off); got != compare.ConclusionTradeOff {
		t.Error(got)
	}
}

func TestARecordingWithoutAPauseWasNeverPaused(t *testing.T) {
	quiet := side("b", unchanged)
	for _, run := range quiet.Runs {
		run.CPU.Basis = result.CPUBasisSampled
		run.Pauses = nil
	}
	if got := conclusion(side("a", unchanged), quiet); got != compare.ConclusionBetter {
		t.Error(got)
	}
}

func TestAClearChangeMustBeShownToExceedHalfOfTheThreshold(t *testing.T) {
	// The threshold is 50, so every run of the side must be over 1,020 + 25 or under 980 - 25.
	base := scored("a", 980, 990, 1010, 1020)
	for _, c := range []struct {
		scores []float64
		want   compare.Effect
	}{
		{[]float64{1045.1, 1100, 1100, 1200}, "gain"},
		{[]float64{1044.9, 1100, 1100, 1200}, ""},
		{[]float64{800, 900, 900, 954.9}, "cost"},
		{[]float64{800, 900, 900, 955.1}, ""},
	} {
		if got := compare.Assess(base, scored("b", c.scores...)).Of(compare.AspectSpeed); got.Effect != c.want {
			t.Errorf("%v: %+v", c.scores, got)
		}
	}
}

// With half the threshold added, the base is 102.5 in each round. The relative differences are then the mean, plus or
// minus 0.01. So s = 0.01155, and t = mean / (s / 2) with 3 degrees of freedom.
func TestAGainInRoundsNeedsAStricterTestThanACost(t *testing.T) {
	for _, c := range []struct {
		t      float64
		rivals int
		want   compare.Effect
	}{
		{6.0, 0, compare.EffectGain}, // The critical value at 5% / 5 is 5.84.
		{5.7, 0, compare.EffectNone},
		{7.6, 5, compare.EffectGain}, // At 5% / 10 it is 7.45.
		{7.3, 5, compare.EffectNone},
		{-3.3, 5, compare.EffectCost}, // At 5% it is 3.18.
		{-3.1, 0, compare.EffectNone},
	} {
		shifted := 100 + math.Copysign(2.5, c.t)
		var scores []float64
		for _, noise := range []float64{0.01, -0.01, 0.01, -0.01} {
			d := c.t*0.011547/2 + noise
			scores = append(scores, shifted*(1+d)/(1-d))
		}
		sides := sidetest.InRounds(scored("a", 100, 100, 100, 100), scored("b", scores...))
		sides[1].Rivals = c.rivals
		if got := compare.Assess(sides[0], sides[1]).Of(compare.AspectSpeed); got.Effect != c.want {
			t.Errorf("t = %v with %d rivals: %+v", c.t, c.rivals, got)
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

func TestDriftCancelsWithinRounds(t *testing.T) {
	base, other := scored("a", 100, 200, 300, 400), scored("b", 120, 241, 359, 480)
	if got := conclusion(base, other); got != compare.ConclusionNoDifference {
		t.Error("without rounds:", got)
	}
	c := compared(sidetest.InRounds(base, other)...)
	if *c.Sides[1].Conclusion != "better" || !isNear(*valueOf(t, c, "score", 1).Change, 0.2, 0.002) {
		t.Error(c.Sides[1].Summary)
	}
}

func TestOneDisturbedRoundDoesNotMoveTheImprovement(t *testing.T) {
	sides := sidetest.InRounds(scored("a", 1000, 100, 100, 100), scored("b", 125, 125, 125, 125))
	if got := compare.Assess(sides[0], sides[1]).Of(compare.AspectSpeed).Improvement; !isNear(got, 25.0/125, 1e-9) {
		t.Error(got)
	}
}

// Every figure gets noise of its own, with a standard deviation of 15%, which is more than real runs have.
func TestNoiseIsRarelyTakenForChangeAndALargeChangeIsFound(t *testing.T) {
	const trials = 500
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() float64 { return math.Exp(0.15 * random.NormFloat64()) }
	countNoDifference := func(p99Factor float64) int {
		usual := sidetest.Usual
		usual.Score = 100
		changed := usual
		changed.P99Ms *= p99Factor
		count := 0
		for range trials {
			var base, other compare.Side
			for range 4 {
				usual.AddRun(&base, noise)
				changed.AddRun(&other, noise)
			}
			if compare.Assess(base, other).Conclusion() == compare.ConclusionNoDifference {
				count++
			}
		}
		return count
	}
	if same, doubled := countNoDifference(1), countNoDifference(2); same < 0.9*trials || doubled > 0.1*trials {
		t.Errorf("of %d trials, no difference in %d of equal sides, and in %d with twice the p99",
			trials, same, doubled)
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

func TestASideMustShowThatItIsNoSlower(t *testing.T) {
	for _, c := range []struct {
		base        float64
		scores      []float64
		mayBeSlower bool
	}{
		{100, []float64{98, 98, 98, 98}, false},
		{100, []float64{97, 97, 97, 97}, true},
		// Against 95, t is 1.73 for the first and 1.60 for the second. The one-sided critical value at 10% is 1.64.
		{100, []float64{95.0, 95.0, 105.2, 105.2}, false},
		{100, []float64{94.6, 94.6, 105.7, 105.7}, true},
		{1, []float64{0.946, 0.946, 1.057, 1.057}, true},
		{0, []float64{0, 0, 0, 0}, false},
	} {
		sides := sidetest.InRounds(scored("a", c.base, c.base, c.base, c.base), scored("b", c.scores...))
		if got := compare.Assess(sides[0], sides[1]).MayBeSlower; got != c.mayBeSlower {
			t.Errorf("%v against %v: %v", c.scores, c.base, got)
		}
	}
}

// Some of the side's runs are far more than 5% slower than the base's, although its median is not.
func TestANoisySideMayBeSlowerEvenIfItsSpeedIsUnchangedOrUntested(t *testing.T) {
	for name, scores := range map[string][]float64{
		"the same median": {60, 80, 120, 140},
		"too few runs":    {60, 101, 140},
	} {
		if a := compare.Assess(scored("a", 100, 100, 100, 100), withScores("b", scores...)); !a.MayBeSlower {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

// allocating returns a side after each of its runs is given a young generation that fills up a number of times.
func allocating(s compare.Side, youngMB float64, collections uint64) compare.Side {
	return edited(s, func(run *result.Run) {
		run.Pauses.YoungMB = &youngMB
		run.Pauses.ByKind = []result.PausesOfKind{{Kind: "young", PauseTotals: result.PauseTotals{Count: collections}}}
	})
}

// The base allocates 100 MB a second.
func TestASideThatAllocatesATenthLessMayBeSlowerUnlessItsSpeedIsKnown(t *testing.T) {
	plain := func() compare.Side { return side("", unchanged) }
	withScore := func() compare.Side { return scored("", 10, 10, 10, 10) }
	for name, c := range map[string]struct {
		base, other compare.Side
		want        bool
	}{
		"10.1% less":            {plain(), allocating(plain(), 89.9, 100), true},
		"10% less":              {plain(), allocating(plain(), 90, 100), false},
		"twice as much":         {plain(), allocating(plain(), 200, 100), false},
		"20 collections":        {plain(), allocating(plain(), 100, 20), true},
		"too few collections":   {plain(), allocating(plain(), 100, 19), false},
		"the same score":        {withScore(), allocating(withScore(), 50, 100), false},
		"a score on one side":   {plain(), allocating(withScore(), 50, 100), true},
		"a job that is as long": {timed(plain(), 100), allocating(timed(plain(), 100), 50, 100), true},
		"a job that ends later": {timed(plain(), 100), allocating(timed(plain(), 140), 50, 100), true},
		"a job that ends early": {timed(plain(), 100), allocating(timed(plain(), 60), 50, 100), false},
	} {
		a := compare.Assess(allocating(c.base, 100, 100), c.other)
		if a.AllocatesLess != c.want || a.MayBeSlower != c.want {
			t.Errorf("%s: %+v", name, a)
		}
	}
}

// The base's application threads refine for 0.5 CPUs, and it is paused for 10% of the time.
func TestTheFreedShareIsWhatRefiningGivesBackLessWhatPausesTake(t *testing.T) {
	onCPUs := func(cpus *uint64) compare.Side {
		return edited(side("a", unchanged), func(run *result.Run) { run.Config.CPUs = cpus })
	}
	twoCPUs := onCPUs(new(uint64(2)))
	firstUnknown := onCPUs(new(uint64(4)))
	firstUnknown.Runs[0].Config.CPUs = nil
	refining := func(cpus, pausedShare float64) compare.Side {
		return side("b", func(f *figures) { f.ApplicationCPUs = cpus; f.PausedShare = pausedShare })
	}
	forgetPauses := func(run *result.Run) { run.Pauses = nil }
	estimate := func(run *result.Run) { run.Cost.ApplicationEstimated = true }
	for name, c := range map[string]struct {
		base, other compare.Side
		want        float64
	}{
		"8 CPUs":              {onCPUs(new(uint64(8))), refining(0.1, 0.1), 0.4 / 8},
		"1 CPU":               {onCPUs(new(uint64(1))), refining(0.1, 0.1), 0.4},
		"0 CPUs":              {onCPUs(new(uint64(0))), refining(0.1, 0.1), 0.4},
		"unknown CPUs":        {onCPUs(nil), refining(0.1, 0.1), 0},
		"CPUs in a later run": {firstUnknown, refining(0.1, 0.1), 0.4 / 4},
		"more refining":       {twoCPUs, refining(0.9, 0.1), 0},
		"more pausing":        {twoCPUs, refining(0, 0.2), 0.5/2 - 0.1},
		"less pausing":        {twoCPUs, refining(0, 0.02), 0.5 / 2},
		"unknown pauses":      {twoCPUs, edited(refining(0.1, 0.1), forgetPauses), 0},
		"estimated refining":  {twoCPUs, edited(refining(0.1, 0.1), estimate), 0},
	} {
		if got := compare.Assess(c.base, c.other).FreedShare; !isNear(got, c.want, 1e-6) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
