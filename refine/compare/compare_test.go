package compare_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

type figures = sidetest.Figures

var (
	side      = sidetest.Side
	scored    = sidetest.Scored
	unchanged = sidetest.Unchanged
)

func compared(sides ...compare.Side) compare.Comparison { return compare.Compare(sides)[0] }

func conclusion(sides ...compare.Side) compare.Conclusion {
	return *compared(sides...).Sides[1].Conclusion
}

func valueOf(t *testing.T, c compare.Comparison, id string, side int) *compare.ComparedValue {
	t.Helper()
	i := slices.IndexFunc(c.Metrics, func(row compare.ComparedRow) bool { return row.ID == id })
	if i < 0 {
		t.Fatalf("there is no row %s", id)
	}
	return c.Metrics[i].Values[side]
}

// logged returns a side with the runs in some logs of testdata.
func logged(t *testing.T, glob string, opts refine.Options) compare.Side {
	t.Helper()
	res, err := refine.AnalyzeWith(t.Context(), opts, "../../testdata/"+glob)
	if err != nil {
		t.Fatal(err)
	}
	return compare.Side{Label: glob, Runs: res.Runs}
}

func isNear(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func hasCaveat(c compare.Comparison, text string) bool {
	return strings.Contains(strings.Join(c.Caveats, " "), text)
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
			1.1: "worse", 0.9: "no-difference", -0.9: "no-difference", -1.1: "better",
		} {
			base := side("a", func(f *figures) { c.worsen(f, 1) })
			other := side("b", func(f *figures) { c.worsen(f, 1+thresholds*c.threshold) })
			if got := conclusion(base, other); got != want {
				t.Errorf("%s, worse by %v of its threshold: got %s, want %s", name, thresholds, got, want)
			}
		}
	}
}

func TestChangesThatDoNotCount(t *testing.T) {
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

func TestALowerScoreCanBeBetter(t *testing.T) {
	base, other := scored("a", 100, 101, 102, 103), scored("b", 50, 51, 52, 53)
	base.Score.LowerIsBetter = true
	other.Score.LowerIsBetter = true
	if got := conclusion(base, other); got != compare.ConclusionBetter {
		t.Error(got)
	}
}

func TestMannWhitneyTellsChangeFromNoise(t *testing.T) {
	base := scored("a", 980, 990, 1010, 1020)
	// Four against four that do not overlap are 2 of the 70 orderings.
	c := compared(base, scored("b", 480, 490, 510, 520))
	v := valueOf(t, c, "score", 1)
	if *v.Significance != compare.SignificanceChanged || *v.Change != -0.5 || *v.P != 0.0286 || hasCaveat(c, "noise") {
		t.Errorf("%+v, p %v", v, *v.P)
	}
	if v := valueOf(t, compared(base, scored("b", 970, 995, 1015, 1030)), "score", 1); *v.Significance != "noise" {
		t.Errorf("%+v", v)
	}

	// Half of the threshold is 25, so every run of the side must be over 1,045.
	for lowest, want := range map[float64]compare.Effect{1046: compare.EffectGain, 1044: compare.EffectNone} {
		if got := compare.Assess(base, scored("b", lowest, 1100, 1100, 1200)).
			Of(compare.AspectSpeed); got.Effect != want {
			t.Errorf("with a lowest score of %v: %+v", lowest, got)
		}
	}

	few := scored("b", 100, 100, 100)
	few.Runs = few.Runs[:3]
	c = compared(base, few)
	if v := valueOf(
		t,
		c,
		"score",
		1,
	); *c.Sides[1].Conclusion != "too-few-runs" || v.P != nil ||
		!hasCaveat(c, "noise") {
		t.Errorf("%+v", v)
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

func TestASideMustShowThatItIsNoSlower(t *testing.T) {
	for _, c := range []struct {
		scores      []float64
		mayBeSlower bool
	}{
		{[]float64{98, 98, 98, 98}, false},
		{[]float64{97, 97, 97, 97}, true},
		// Against 95, t is 1.74 for the first and 1.39 for the second. The one-sided critical value at 10% is 1.64.
		{[]float64{95.0, 95.0, 105.2, 105.2}, false},
		{[]float64{93.7, 93.7, 106.7, 106.7}, true},
	} {
		sides := sidetest.InRounds(scored("a", 100, 100, 100, 100), scored("b", c.scores...))
		if got := compare.Assess(sides[0], sides[1]).MayBeSlower; got != c.mayBeSlower {
			t.Errorf("%v: %v", c.scores, got)
		}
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

func TestTheBaseHasOneFigureThatEveryChangeAgreesWith(t *testing.T) {
	// The machine gets four times as fast after round 4, so the base's geometric mean is 200.
	base := scored("base", 100, 100, 100, 100, 400, 400, 400, 400)
	base.Runs = slices.Repeat(base.Runs, 2)
	base.Rounds = []int{1, 2, 3, 4, 5, 6, 7, 8}
	early := scored("early", 150, 150, 150, 150)
	early.Rounds = []int{1, 2, 3, 4}
	late := scored("late", 480, 480, 480, 480)
	late.Rounds = []int{5, 6, 7, 8}

	c := compared(base, early, late)
	for i, want := range []string{"the score rises from 200 to 300 (+50%)", "the score rises from 200 to 240 (+20%)"} {
		v := valueOf(t, c, "score", i+1)
		if !strings.Contains(c.Sides[i+1].Summary, want) || !isNear(v.Typical/200-1, *v.Change, 1e-6) {
			t.Errorf("%s %+v", c.Sides[i+1].Summary, v)
		}
	}
	if v := valueOf(
		t,
		c,
		"score",
		2,
	); valueOf(t, c, "score", 0).Typical != 200 || v.Median != 480 ||
		v.Base.Median != 400 {
		t.Errorf("%+v", v)
	}
}

func TestDescribeKeepsEnoughDigitsForItsPercentage(t *testing.T) {
	got := compare.Describe([]compare.Change{
		{Name: "median pause", Unit: "ms", From: 1.049, To: 1.251},
		{Name: "share of time paused", Unit: "share", From: 0.1234, To: 0},
		{Name: "refining", Unit: "threads", From: 0, To: 1234.5},
	})
	want := "the median pause rises from 1.05 to 1.25 ms (+19%), " +
		"the share of time paused falls from 12.3% to 0% (-100%) " +
		"and the refining rises from 0 to 1,235 CPUs"
	if got != want {
		t.Error(got)
	}
}

func TestCardsOfAnotherSizeAreNotCompared(t *testing.T) {
	sides := []compare.Side{side("a", unchanged), side("b", unchanged), side("c", unchanged)}
	for i, size := range []*uint64{nil, new(uint64(512)), new(uint64(128))} {
		for _, run := range sides[i].Runs {
			run.Config.CardBytes = size
			run.Config.Flags = map[string]string{"NewSize": strconv.Itoa((i + 1) << 24)}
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
	if flag := c.Config[1]; fmt.Sprint(flag.Values) != "[16 MB 32 MB 48 MB]" || flag.Kind != compare.SettingFlag ||
		c.LacksFlags {
		t.Error(c.Config, c.Caveats)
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

func TestUnequalLengthsAreComparedByRates(t *testing.T) {
	// These pause for 16.9 s and 15.5 s: the second less in all, but for far more of its time.
	long := side("a", func(f *figures) { f.Seconds = 241; f.PausedShare = 0.07 })
	short := side("b", func(f *figures) { f.Seconds = 91; f.PausedShare = 0.17 })
	c := compared(long, short)
	total, share := valueOf(t, c, "pause_total", 1), valueOf(t, c, "paused_share", 1)
	if total.Change != nil || !isNear(*share.Change, 0.17/0.07-1, 0.001) || !hasCaveat(c, "differ in length") {
		t.Errorf("%+v %+v %v", total, share, c.Caveats)
	}
	if cpu := valueOf(t, c, "refinement_cpu", 1); *cpu.Change != 0 || cpu.Median != 0.4 {
		t.Errorf("%+v", cpu)
	}
	if c := compared(side("a", unchanged), side("b", func(f *figures) { f.Seconds = 109 })); hasCaveat(c, "length") {
		t.Error(c.Caveats)
	}
}

func TestAFindingCountsIfHalfOfTheRunsHaveIt(t *testing.T) {
	base, other := side("a", unchanged), side("b", unchanged)
	other.Runs[0].Findings = []result.Finding{{ID: "new"}, {ID: "rare"}, {ID: "unchecked"}}
	other.Runs[1].Findings = []result.Finding{{ID: "new"}, {ID: "unchecked"}}
	for _, run := range base.Runs {
		run.Findings = []result.Finding{{ID: "gone"}}
		run.NotAssessed = []result.Unassessed{{ID: "unchecked"}}
	}
	s := compared(base, other).Sides[1]
	if got := fmt.Sprint(s.Findings, s.Gained, s.Lost); got != "[new unchecked] [new] [gone]" {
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
		t.Errorf(
			"of %d trials, no difference in %d of equal sides, and in %d with twice the p99",
			trials,
			same,
			doubled,
		)
	}
}

func TestTheCaffeineExperiment(t *testing.T) {
	from, err := refine.ParseBound("8s")
	if err != nil {
		t.Fatal(err)
	}
	var sides []compare.Side
	for _, name := range []string{"base", "percent-60", "new-size"} {
		sides = append(sides, logged(t, "apps/experiment/"+name+"-*", refine.Options{From: from}))
	}
	for _, form := range []string{"as analysed", "as saved before percentiles were kept"} {
		c := compared(sides...)
		if c.Sides[0].Conclusion != nil || *c.Sides[1].Conclusion != "no-difference" ||
			*c.Sides[2].Conclusion != "trade-off" {
			t.Errorf("%s: %+v", form, c.Sides)
		}
		// The base's pause lines add up to 25.0, 25.6, 29.1 and 32.2% of the time,
		// and new-size's to 11.9, 13.6, 16.5 and 17.6%.
		base, larger := valueOf(t, c, "paused_share", 0), valueOf(t, c, "paused_share", 2)
		if !isNear(base.Median, 0.274, 0.005) || !isNear(larger.Median, 0.150, 0.005) ||
			*larger.Effect != compare.EffectGain {
			t.Errorf("%s: %+v %+v", form, base, larger)
		}
		if goal := c.Sides[2].PauseGoal; goal != (compare.PauseGoal{MissedRuns: 4, Ms: 200}) {
			t.Errorf("%s: %+v", form, goal)
		}
		for _, s := range sides {
			for _, run := range s.Runs {
				run.Pauses.P50Ms = nil
				run.Pauses.P99Ms = nil
			}
		}
	}
}

func TestBriefRunsGiveTheSameComparison(t *testing.T) {
	var whole, brief []compare.Side
	globs := []string{"scenarios/jdk21-*", "faults/throttled.log", "releases/jdk1*", "tests/jmh/two-forks.txt"}
	for _, glob := range globs {
		s := logged(t, glob, refine.Options{})
		whole = append(whole, s)
		s.Runs = slices.Clone(s.Runs)
		for i, run := range s.Runs {
			s.Runs[i] = compare.Brief(run)
		}
		brief = append(brief, s)
	}
	want, err := json.Marshal(compare.Compare(whole))
	if got, _ := json.Marshal(compare.Compare(brief)); err != nil || string(got) != string(want) {
		t.Errorf("got  %s\nwant %s\n%v", got, want, err)
	}
}

func TestInterleavedRunsAreNotCompared(t *testing.T) {
	base, other := side("a", unchanged), side("b", func(f *figures) { f.PausedShare = 0.5 })
	other.Runs[0].Interleaved = true
	if c := compared(base, other); c.Sides[1].Runs != 3 || !hasCaveat(c, "leaves out 1 run of b") {
		t.Error(c.Sides[1], c.Caveats)
	}
	for _, run := range other.Runs {
		run.Interleaved = true
	}
	c := compared(other, base)
	if valueOf(t, c, "paused_share", 1).Change != nil || *c.Sides[1].Conclusion != "too-few-runs" ||
		!hasCaveat(c, "mixes") {
		t.Error(c.Sides[1], c.Caveats)
	}
}

func TestBenchmarksAreKeptApart(t *testing.T) {
	comparisons := compare.Compare([]compare.Side{
		logged(
			t,
			"tests/jmh/two-forks.txt",
			refine.Options{},
		),
		logged(t, "tests/jmh/four-benchmarks.txt", refine.Options{}),
	})
	c := comparisons[0]
	if len(comparisons) != 4 || *c.Test != "bench.Rewire.oldToOld writes=1" || c.Sides[0].Runs != 2 ||
		c.Sides[1].Runs != 1 {
		t.Errorf("%d comparisons, the first %+v", len(comparisons), c.Sides)
	}
}

func TestModesAndWarmupForksAreKeptApart(t *testing.T) {
	forks := func(modes ...string) compare.Side {
		s := side("forks", unchanged)
		for i, run := range s.Runs {
			run.Test = &result.Test{Name: "bench", Mode: &modes[i%len(modes)], Score: new(5.0), Unit: new("ms/op")}
		}
		s.Runs[0].Test.IsWarmupFork = true
		return s
	}
	comparisons := compare.Compare([]compare.Side{forks("avgt", "ss"), forks("avgt", "ss")})
	if len(comparisons) != 2 || *comparisons[1].Test != "bench (avgt)" || comparisons[1].Sides[0].Runs != 1 {
		t.Fatalf("%d comparisons, the first %+v", len(comparisons), comparisons[0].Sides)
	}
	if score := valueOf(t, compared(forks("avgt"), forks("ss")), "score", 1); score.Change != nil {
		t.Errorf("%+v", score)
	}
	if c := compared(forks("avgt", "ss"), forks("")); !hasCaveat(c, "modes are taken together") {
		t.Error(c.Caveats)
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
		for value, want := range map[float64]compare.Conclusion{114: "no-difference", 116: "worse"} {
			if got := conclusion(with(100), with(value)); got != want {
				t.Errorf("%s from 100 to %v: %s", id, value, got)
			}
		}
	}
}

func TestCPUUseIsOverTheTimeThatWasSampled(t *testing.T) {
	sampled := side("a", unchanged)
	for _, run := range sampled.Runs {
		run.CPU = &result.CPU{RefinementMs: 5000, FromS: new(30.0), ToS: new(50.0)}
	}
	if v := valueOf(t, compared(sampled, sampled), "refinement_cpu", 0); v.Median != 0.25 {
		t.Errorf("5 s of CPU time in 20 s: %+v", v)
	}
}

func TestAllocationIsNotJudgedFromFewCollections(t *testing.T) {
	collecting := func(collections uint64) compare.Side {
		s := side("a", unchanged)
		for _, run := range s.Runs {
			run.Pauses.YoungMB = new(50.0)
			run.Pauses.ByKind = []result.PausesOfKind{
				{Kind: "mixed", PauseTotals: result.PauseTotals{Count: collections}},
				{Kind: "remark", PauseTotals: result.PauseTotals{Count: 5}},
			}
		}
		return s
	}
	for collections, want := range map[uint64]bool{20: true, 19: false} {
		if got := compare.Assess(collecting(100), collecting(collections)).AllocatesLess; got != want {
			t.Errorf("%d collections against 100: %v", collections, got)
		}
	}
}

// Half a CPU given back is 25% of two CPUs. The base is paused for 10% of the time.
func TestMorePausingLowersTheFreedShareButLessDoesNotRaiseIt(t *testing.T) {
	for pausedShare, want := range map[float64]float64{0.1: 0.25, 0.2: 0.15, 0.02: 0.25} {
		relieved := side("b", func(f *figures) { f.ApplicationCPUs = 0; f.PausedShare = pausedShare })
		if got := compare.Assess(side("a", unchanged), relieved).FreedShare; !isNear(got, want, 0.001) {
			t.Errorf("paused for %v of the time: got %v, want %v", pausedShare, got, want)
		}
	}
}

// The side allocates half as much each second. That hints at less work done, unless the job clearly ends sooner.
func TestAJobThatEndsSoonerMayAllocateLess(t *testing.T) {
	job := func(seconds, collectionsPerSecond float64) compare.Side {
		s := side("job", func(f *figures) { f.Seconds = seconds })
		s.RunSeconds = []float64{seconds, seconds + 0.1, seconds + 0.2, seconds + 0.3}
		collections := result.PauseTotals{Count: uint64(seconds * collectionsPerSecond)}
		for _, run := range s.Runs {
			run.Pauses.YoungMB = new(50.0)
			run.Pauses.ByKind = []result.PausesOfKind{{Kind: "mixed", PauseTotals: collections}}
		}
		return s
	}
	for seconds, want := range map[float64]bool{100: true, 60: false} {
		if got := compare.Assess(job(100, 2), job(seconds, 1)); got.AllocatesLess != want || got.MayBeSlower != want {
			t.Errorf("%v s against 100 s: %+v", seconds, got)
		}
	}
}
