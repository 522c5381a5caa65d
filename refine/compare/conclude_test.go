package compare_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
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
		"less score": {0.05, func(f *figures, by float64) { f.score = 1000 * (2 - by) }},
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
	base := side("a", func(f *figures) { f.score = 9 })
	off := side("b", func(f *figures) { f.score, f.refineCPU, f.mutators = 9, 0, 0.9 })
	for _, sides := range [][]compare.Side{{base, off}, {off, base}} {
		if c := compare.Advise(sides); *c.Sides[1].Conclusion != compare.ConclusionTradeOff || c.Keep != "" {
			t.Error(c.Advice)
		}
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

func TestMutatorTimeIsOfTheTimeThatTheTotalsCover(t *testing.T) {
	early := side("b", unchanged)
	for _, r := range early.Runs { // 50 s of refining in 70 s between pauses and 10 s in them; then 20 s without a pause
		r.Stats.DirtiedCards, r.Stats.DirtyingRate = new(uint64(70_000)), new(1.0)
	}
	if v := valueOf(t, compare.Compare([]compare.Side{side("a", unchanged), early})[0], "mutator_time", 1); math.Abs(v.Median-50.0/80) > 0.001 {
		t.Errorf("%+v", v)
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
			g.paused *= factor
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
		t.Errorf("of %d trials, no difference in %d of identical sides, and in %d with twice the pause time", trials, counts[1], counts[2])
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
		c := compare.Advise(sides)
		// The pause lines of the base add up to 25.0, 25.6, 29.1 and 32.2% of the time, and of new-size to 11.9, 13.6, 16.5 and 17.6%.
		base, larger := valueOf(t, c, "paused_share", 0), valueOf(t, c, "paused_share", 2)
		if c.Sides[0].Conclusion != nil || *c.Sides[1].Conclusion != "no-difference" || *c.Sides[2].Conclusion != "trade-off" ||
			math.Abs(base.Median-0.274) > 0.005 || math.Abs(larger.Median-0.150) > 0.005 || *larger.Effect != compare.EffectGain {
			t.Errorf("%s: %+v", form, c.Sides)
		}
		if c.Keep != "" || !strings.Contains(c.Advice, "unless this trade suits you: with new-size") {
			t.Errorf("%s: %s", form, c.Advice)
		}
		for _, s := range sides {
			for _, r := range s.Runs {
				r.Pauses.PausedShare, r.Pauses.P50Ms, r.Pauses.P99Ms = nil, nil, nil
			}
		}
	}
}

func TestAdvice(t *testing.T) {
	scored := func(label string, score, paused float64) compare.Side {
		return side(label, func(f *figures) { f.score, f.paused = score, paused })
	}
	relieved := func(label string, paused float64) compare.Side {
		return side(label, func(f *figures) { f.mutators, f.paused = 0, paused })
	}
	base, disturbed := scored("base", 100, 0.1), scored("disturbed", 200, 0.1)
	disturbed.Score.Values[0] = 90
	doubtful := scored("doubtful", 200, 0.115)
	doubtful.Runs[0].Pauses.TotalMs /= 2
	for _, c := range []struct {
		sides      []compare.Side
		keep, want string
	}{
		{[]compare.Side{base, scored("same", 100, 0.1), scored("worse", 50, 0.1)}, "", "nothing that was tried is better"},
		{[]compare.Side{base, disturbed}, "", "more runs may show a gain"},
		{[]compare.Side{base, doubtful}, "doubtful", "only by chance that share of time paused rises"},
		{[]compare.Side{base, {Label: "broken", Failure: "It did not start."}}, "", "often enough"},
		{[]compare.Side{base, scored("good", 100, 0.08), scored("best", 100, 0.05)}, "best", "share of time paused falls from 10% to 5%, at no cost"},
		{[]compare.Side{base, scored("calm", 100, 0.05), scored("fast", 200, 0.2)}, "fast", "score rises from 100 to 200 (+100%); in return, share of time paused rises"},
		{[]compare.Side{base, scored("slow", 50, 0.01), scored("calm", 100, 0.08)}, "calm", "at no cost"},
		{[]compare.Side{base, scored("slow", 50, 0.01)}, "", "unless"},
		// Half a thread given back is 25% of two CPUs: more than 20 points of pause time, and less than 30.
		{[]compare.Side{side("base", unchanged), relieved("on", 0.3)}, "on", "from 50% to 0% of a thread; in return"},
		{[]compare.Side{side("base", unchanged), relieved("on", 0.4)}, "", "unless"},
	} {
		if got := compare.Advise(c.sides); got.Keep != c.keep || !strings.Contains(got.Advice, c.want) {
			t.Errorf("keep %q: %s\nwant %q: %s", got.Keep, got.Advice, c.keep, c.want)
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
