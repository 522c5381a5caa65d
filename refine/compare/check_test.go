package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

func TestABlendPassesNoLimitAndIsNoBaseline(t *testing.T) {
	clean, blend := analyze(t, logs+"releases/jdk21.log"), analyze(t, logs+"releases/jdk21.log")
	blend.Runs[0].Interleaved = true
	if got := failures(compare.Check(clean, compare.Limits{Baseline: blend})); !strings.Contains(got, "no baseline") {
		t.Error(got)
	}
	outcomes := compare.Check(blend, compare.Limits{FailOn: result.SeverityCritical, MinRate: new(0.0), Baseline: clean})
	if got := failures(outcomes); strings.Count(got, "blend several JVMs") != 2+4 || len(outcomes) != 2+4 {
		t.Error(got)
	}
}

func TestTheLimitOnCPUShare(t *testing.T) {
	r := analyze(t, logs+"releases/jdk21.log")
	if got := failures(compare.Check(r, compare.Limits{MaxCPUShare: new(1.0)})); !strings.Contains(got, "cannot answer") {
		t.Errorf("elapsed time is no CPU time, but got %q", got)
	}
	r.Runs[0].CPU = &result.CPU{Share: new(0.2)}
	for limit, want := range map[float64]string{0.2: "", 0.19: "max-cpu-share: refinement's share of the CPUs is 0.2, limit 0.19"} {
		if got := failures(compare.Check(r, compare.Limits{MaxCPUShare: &limit})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWarmupForksCountNowhere(t *testing.T) {
	// The first benchmark has a warm-up fork and a measured one. The warm-up is made to stand out.
	plain, odd := analyze(t, logs+"faults/jmh-warmup-fork.txt"), analyze(t, logs+"faults/jmh-warmup-fork.txt")
	odd.Runs[0].Total.Rate.Mean *= 100
	c := compare.Compare([]compare.Side{{Label: "a", Runs: plain.Runs}, {Label: "b", Runs: odd.Runs}})[0]
	if rate := valueOf(t, c, "rate", 1); c.Sides[1].Runs != 1 || *rate.Change != 0 {
		t.Errorf("%d runs, %+v", c.Sides[1].Runs, rate)
	}
	if got := failures(compare.Check(plain, compare.Limits{Baseline: odd})); got != "" {
		t.Error(got)
	}
	odd.Runs[0].Total.Rate.Mean = 1
	if got := failures(compare.Check(odd, compare.Limits{Baseline: plain})); got != "" {
		t.Error(got)
	}
}

func TestModesAreNotPooled(t *testing.T) {
	read := func() *result.Result { // two forks in each of two modes
		r := analyze(t, logs+"faults/jmh-two-modes.txt")
		r.Runs = slices.DeleteFunc(r.Runs, func(r *result.Run) bool { return r.Test.Params["writes"] != "1" })
		return r
	}
	before, now := read(), read()
	for i, mode := range []string{"avgt", "avgt", "ss", "ss"} {
		before.Runs[i].Test.Mode, now.Runs[i].Test.Mode = &mode, &mode
	}
	comparisons := compare.Compare([]compare.Side{{Label: "a", Runs: before.Runs}, {Label: "b", Runs: now.Runs}})
	if len(comparisons) != 2 || *comparisons[1].Test != "bench.Rewire.oldToOld writes=1 (ss)" || comparisons[0].Sides[0].Runs != 2 {
		t.Fatalf("%d comparisons, the first %+v", len(comparisons), comparisons[0].Sides)
	}
	unlike := compare.Compare([]compare.Side{{Label: "avgt", Runs: now.Runs[:2]}, {Label: "ss", Runs: now.Runs[2:]}})[0]
	if score := valueOf(t, unlike, "score", 1); score.Change != nil {
		t.Errorf("%+v", score)
	}

	// A third slower in one mode is a sixth over both, which would pass.
	for i, r := range now.Runs {
		before.Runs[i].Total.Rate.Mean, r.Total.Rate.Mean = 900, 900
		if *r.Test.Mode == "ss" {
			r.Total.Rate.Mean = 600
		}
	}
	limits := compare.Limits{Baseline: before, Tolerance: 0.25}
	if got := failures(compare.Check(now, limits)); got != "baseline rate: mean rate is 600 cards/ms, limit 675 cards/ms (baseline 900 cards/ms)" {
		t.Error(got)
	}
	for _, r := range before.Runs {
		r.Test.Mode = nil // as an earlier release saved it
	}
	if got := failures(compare.Check(now, limits)); got != "" {
		t.Error(got)
	}
}

func TestBaselinesMatchRotatedNames(t *testing.T) {
	// named gives each name a run. Rates are a factor of two apart, so that a wrong match fails.
	named := func(names string) *result.Result {
		all := &result.Result{}
		for i, name := range strings.Fields(names) {
			all.Inputs = append(all.Inputs, result.Input{Path: name, Name: name, RefinementLines: 1})
			all.Runs = append(all.Runs, &result.Run{Sources: []string{name}, Total: result.Work{Rate: &result.Rate{Mean: float64(int(100) << i)}}})
		}
		return all
	}
	for _, c := range []struct{ before, now, want string }{
		{"gc.log-20260101", "gc.log-20260102", ""},
		{"gc.log.3.gz", "gc.log", ""},
		{"gc.log.17331.0", "gc.log.17440", ""},
		{"gc-17331.log gc-17400.log", "gc-20100.log gc-20200.log", ""},
		{"gc-8080.log gc-9090.log", "gc-8080.log", ""},
		{"gc-8080.log gc-9090.log", "gc-9090.log", "limit 200"},
		{"a/gc.log", "b/gc.log", `no run of "b/gc.log"`},
	} {
		got := failures(compare.Check(named(c.now), compare.Limits{Baseline: named(c.before)}))
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s against %s: got %q, want %q", c.now, c.before, got, c.want)
		}
	}
}
