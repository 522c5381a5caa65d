package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

func conclusion(base, other compare.Side) compare.Conclusion {
	return *compare.Compare([]compare.Side{base, other})[0].Sides[1].Conclusion
}

func TestEachDecidingFigureHasASmallestChange(t *testing.T) {
	for name, c := range map[string]struct {
		smallest float64
		scale    func(f *figures, by float64)
	}{
		"paused":     {0.10, func(f *figures, by float64) { f.paused *= by }},
		"p50":        {0.15, func(f *figures, by float64) { f.p50 *= by }},
		"p99":        {0.15, func(f *figures, by float64) { f.p99 *= by }},
		"GC CPU":     {0.15, func(f *figures, by float64) { f.refineCPU, f.pauseCPU = f.refineCPU*by, f.pauseCPU*by }},
		"process":    {0.05, func(f *figures, by float64) { f.totalCPU *= by }},
		"mutators":   {0.25, func(f *figures, by float64) { f.mutators *= by }},
		"less score": {0.05, func(f *figures, by float64) { f.score, f.totalCPU = 1000*(2-by), 2*(2-by) }},
	} {
		for change, want := range map[float64]compare.Conclusion{1.1: "worse", 0.9: "no-difference", -0.9: "no-difference", -1.1: "better"} {
			base := side("a", func(f *figures) { c.scale(f, 1) })
			if got := conclusion(base, side("b", func(f *figures) { c.scale(f, 1+change*c.smallest) })); got != want {
				t.Errorf("%s, by %v of its smallest change: %s, want %s", name, change, got, want)
			}
		}
	}
}

func TestWhatDoesNotDecide(t *testing.T) {
	for name, c := range map[string][2]func(*figures){
		"CPU that moves into pauses":   {unchanged, func(f *figures) { f.refineCPU, f.pauseCPU = 0.05, 0.55 }},
		"a pause of under 1 ms more":   {func(f *figures) { f.p50 = 0.5 }, func(f *figures) { f.p50 = 1.4 }},
		"0.1% of the time more paused": {func(f *figures) { f.paused = 0.001 }, func(f *figures) { f.paused = 0.002 }},
		"1% of a core more":            {func(f *figures) { f.totalCPU = 0.01 }, func(f *figures) { f.totalCPU = 0.02 }},
	} {
		if got := conclusion(side("a", c[0]), side("b", c[1])); got != compare.ConclusionNoDifference {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWorkThatMovesToTheApplicationIsNotSaved(t *testing.T) {
	base := side("a", unchanged)
	off := side("b", func(f *figures) { f.refineCPU, f.mutators = 0, 0.9 })
	if c := compare.Advise([]compare.Side{base, off}, ""); *c.Sides[1].Conclusion != compare.ConclusionTradeOff || c.Keep != "" {
		t.Error(c.Advice)
	}
}

func TestARecordingWithoutAPauseWasNeverPaused(t *testing.T) {
	quiet := side("b", unchanged)
	for _, r := range quiet.Runs {
		r.CPU.Basis, r.Pauses = "sampled", nil
	}
	if got := conclusion(side("a", unchanged), quiet); got != compare.ConclusionBetter {
		t.Error(got)
	}
}

// As JDK 27 against 21 on JGraphT: half as much work again, so that it pauses for more of each second.
func TestWorkIsJudgedPerOperation(t *testing.T) {
	base := side("a", func(f *figures) { f.score, f.paused, f.totalCPU = 10_000, 0.19, 1.6 })
	faster := side("b", func(f *figures) { f.score, f.paused, f.totalCPU = 15_000, 0.24, 1.2 })
	c := compare.Compare([]compare.Side{base, faster})[0]
	cpu, paused := valueOf(t, c, "cpu_per_op", 1), valueOf(t, c, "pause_per_op", 1)
	if *c.Sides[1].Conclusion != compare.ConclusionBetter || c.Keep != "b" || math.Abs(cpu.Median-1.2e6/15_000) > 0.1 || math.Abs(paused.Median-0.24e6/15_000) > 0.1 {
		t.Error(c.Sides[1].Summary, cpu, paused)
	}
	base.Score.Unit, faster.Score.Unit = "ops/ms", "ops/ms"
	if v := valueOf(t, compare.Compare([]compare.Side{base, faster})[0], "cpu_per_op", 1); math.Abs(v.Median-0.08) > 0.0001 {
		t.Errorf("%+v", v)
	}

	// The same for a job that ends when it is done: 200 s of CPU against 60 s at 2.5 cores.
	base, faster = side("a", unchanged), side("b", func(f *figures) { f.seconds, f.paused, f.totalCPU = 60, 0.14, 2.5 })
	base.RunTimes, faster.RunTimes = []float64{100, 101, 102, 103}, []float64{60, 61, 62, 63}
	c = compare.Compare([]compare.Side{base, faster})[0]
	if v := valueOf(t, c, "cpu_per_op", 1); *c.Sides[1].Conclusion != compare.ConclusionBetter || math.Abs(*v.Change+0.25) > 0.001 {
		t.Error(c.Sides[1].Summary)
	}
}

func TestDriftCancelsWithinRounds(t *testing.T) {
	drifting := func(label string, scores ...float64) compare.Side {
		s := side(label, func(f *figures) { f.score = 1 })
		s.Score.Values = scores
		return s
	}
	base, other := drifting("a", 100, 200, 300, 400), drifting("b", 120, 241, 359, 480)
	if got := conclusion(base, other); got != compare.ConclusionNoDifference {
		t.Error("unpaired:", got)
	}
	sides := inRounds(base, other)
	if c := compare.Advise(sides, ""); c.Keep != "b" || math.Abs(*valueOf(t, c, "score", 1).Change-0.2) > 0.002 {
		t.Error(c.Advice)
	}
	// A side that joined late meets only the base's late runs.
	sides[0].Runs, sides[0].Rounds = slices.Repeat(base.Runs, 2), []int{-4, -3, -2, -1, 0, 1, 2, 3}
	sides[0].Score.Values = []float64{1, 1, 1, 1, 120, 241, 359, 480}
	if c := compare.Advise(sides, ""); c.Keep != "" || valueOf(t, c, "score", 1).Base.Median != 300 {
		t.Error(c.Advice)
	}
}

func TestCardsOfAnotherSizeAreUnlike(t *testing.T) {
	sides := []compare.Side{side("a", unchanged), side("b", unchanged), side("c", unchanged)}
	for i, size := range []*uint64{nil, new(uint64(512)), new(uint64(128))} {
		for _, r := range sides[i].Runs {
			r.Config.CardBytes, r.Total.RefinedCards, r.Total.Rate = size, new(uint64(9)), &result.Rate{Mean: 1}
			r.Stats, r.Config.Flags = &result.Stats{DirtiedCards: new(uint64(9))}, map[string]string{"NewSize": strconv.Itoa((i + 1) << 24)}
		}
	}
	c := compare.Compare(sides)[0]
	for _, id := range []string{"rate", "refined_per_second", "dirtied_per_second"} {
		if valueOf(t, c, id, 1).Change == nil || *valueOf(t, c, id, 2).Significance != compare.SignificanceUnlike {
			t.Error(id)
		}
	}
	if got := fmt.Sprint(c.Config); !strings.Contains(got, "{NewSize [16 MB 32 MB 48 MB]}") || strings.Contains(fmt.Sprint(c.Caveats), "its flags") {
		t.Error(got, c.Caveats)
	}
}

func TestThreeRunsAreTooFew(t *testing.T) {
	base, other := side("a", unchanged), side("b", func(f *figures) { f.paused = 0.5 })
	other.Runs = other.Runs[:3]
	if got := conclusion(base, other); got != compare.ConclusionTooFewRuns {
		t.Error(got)
	}
}

func TestALowerScoreCanBeBetter(t *testing.T) {
	base, other := side("a", func(f *figures) { f.score = 100 }), side("b", func(f *figures) { f.score = 50 })
	base.Score.LowerIsBetter, other.Score.LowerIsBetter = true, true
	if got := conclusion(base, other); got != compare.ConclusionBetter {
		t.Error(got)
	}
}

func TestUnequalLengthsAreComparedByRates(t *testing.T) {
	// 16.9 s of pauses against 15.5 s: less in all, but far more of the time.
	long, short := side("a", func(f *figures) { f.seconds, f.paused = 241, 0.07 }), side("b", func(f *figures) { f.seconds, f.paused = 91, 0.17 })
	c := compare.Compare([]compare.Side{long, short})[0]
	total, share, cpu := valueOf(t, c, "pause_total", 1), valueOf(t, c, "paused_share", 1), valueOf(t, c, "refinement_cpu", 1)
	if total.Change != nil || math.Abs(*share.Change-(0.17/0.07-1)) > 0.001 || *cpu.Change != 0 || cpu.Median != 0.4 ||
		*c.Sides[1].Conclusion != compare.ConclusionWorse || !strings.Contains(c.Caveats[0], "length") {
		t.Errorf("%+v %+v %+v %+v", total, share, cpu, c.Sides[1])
	}
}

// Every figure gets noise of its own, with a standard deviation of 15%, which is more than real runs showed.
func TestNoiseIsRarelyTakenForChangeAndALargeChangeIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() float64 { return math.Exp(0.15 * random.NormFloat64()) }
	const trials = 500
	counts := map[float64]int{}
	for _, factor := range []float64{1, 2} {
		for range trials {
			var base, other compare.Side
			f := usual
			f.score = 100
			g := f
			g.p99 *= factor
			for range 4 {
				f.add(&base, noise)
				g.add(&other, noise)
			}
			if conclusion(base, other) == compare.ConclusionNoDifference {
				counts[factor]++
			}
		}
	}
	t.Log(counts)
	if counts[1] < 0.9*trials || counts[2] > 0.1*trials {
		t.Errorf("of %d trials, no difference in %d of identical sides, and in %d with twice the p99 pause", trials, counts[1], counts[2])
	}
}

func experiment(t *testing.T, name string) compare.Side {
	t.Helper()
	listing, err := input.List(t.Context(), []string{logs + "apps/experiment/" + name + "-*"}, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer listing.Close()
	var opts refine.Options
	if err := opts.From.UnmarshalText([]byte("8s")); err != nil {
		t.Fatal(err)
	}
	r, err := refine.AnalyzeListing(t.Context(), listing, opts)
	if err != nil {
		t.Fatal(err)
	}
	return compare.Side{Label: name, Runs: r.Runs}
}

func TestTheCaffeineExperiment(t *testing.T) {
	sides := []compare.Side{experiment(t, "base"), experiment(t, "percent-60"), experiment(t, "new-size")}
	for _, form := range []string{"new", "as saved before percentiles were kept"} {
		c := compare.Advise(sides, "")
		// The pause lines of the base add up to 25.0, 25.6, 29.1 and 32.2% of the time, and of new-size to 11.9, 13.6, 16.5 and 17.6%.
		base, larger := valueOf(t, c, "paused_share", 0), valueOf(t, c, "paused_share", 2)
		if c.Sides[0].Conclusion != nil || *c.Sides[1].Conclusion != "no-difference" || *c.Sides[2].Conclusion != "trade-off" ||
			math.Abs(base.Median-0.274) > 0.005 || math.Abs(larger.Median-0.150) > 0.005 || *larger.Effect != compare.EffectGain {
			t.Errorf("%s: %+v", form, c.Sides)
		}
		if c.Keep != "" || !strings.Contains(c.Advice, "Keep base, unless this trade suits you. The other side's pauses pass G1's default goal of 200 ms in 4 of 4") {
			t.Errorf("%s: %s", form, c.Advice)
		}
		for _, s := range sides {
			for _, r := range s.Runs {
				r.Pauses.P50Ms, r.Pauses.P99Ms = nil, nil
			}
		}
	}
}

func TestBlendsAreNotCompared(t *testing.T) {
	base, other := side("a", unchanged), side("b", func(f *figures) { f.paused = 0.5 })
	other.Runs[0].Interleaved = true
	if c := compare.Compare([]compare.Side{base, other})[0]; c.Sides[1].Runs != 3 || !strings.Contains(c.Caveats[0], "Left out of b: 1 run") {
		t.Error(c.Sides[1], c.Caveats)
	}
	for _, r := range other.Runs {
		r.Interleaved = true
	}
	c := compare.Compare([]compare.Side{other, base})[0]
	if valueOf(t, c, "paused_share", 1).Change != nil || *c.Sides[1].Conclusion != compare.ConclusionTooFewRuns || !strings.Contains(c.Caveats[0], "blend") {
		t.Error(c.Sides[1], c.Caveats)
	}
}
