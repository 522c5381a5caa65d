package refine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

func resultAt(t *testing.T, rate float64) *result.Result {
	t.Helper()
	in := calm
	in.rate = rate
	return analyzeText(t, new(synthetic).header("21", 8, 8).repeat(20, in).String())
}

func runsAt(t *testing.T, rates ...float64) (runs []*result.Run) {
	t.Helper()
	for _, rate := range rates {
		runs = append(runs, onlyRun(t, resultAt(t, rate)))
	}
	return runs
}

func compareRates(base, other []*result.Run) (compare.Comparison, *compare.ComparedValue) {
	c := compare.Compare([]compare.Side{{Label: "a", Runs: base}, {Label: "b", Runs: other}})[0]
	return c, c.Metrics[slices.IndexFunc(c.Metrics, func(row compare.ComparedRow) bool { return row.ID == "rate" })].Values[1]
}

func TestCompareTellsChangeFromNoise(t *testing.T) {
	base := runsAt(t, 980, 990, 1010, 1020)
	// Four against four that do not overlap are 2 of 70 orderings.
	if c, v := compareRates(base, runsAt(t, 480, 490, 510, 520)); *v.Significance != compare.SignificanceChanged || *v.Change != -0.5 || *v.P != 0.0286 || strings.Contains(fmt.Sprint(c.Caveats), "noise") {
		t.Errorf("%+v, p %v", v, *v.P)
	}
	if _, v := compareRates(base, runsAt(t, 970, 995, 1015, 1030)); *v.Significance != compare.SignificanceNoise {
		t.Errorf("%+v", v)
	}
	if c, v := compareRates(base[:1], runsAt(t, 100)); *v.Significance != compare.SignificanceTooFewRuns || v.P != nil || !strings.Contains(c.Caveats[0], "noise") {
		t.Errorf("%+v", v)
	}
}

func TestCompareDoesNotEquateUnlikeRates(t *testing.T) {
	for _, other := range []string{"releases/jdk17.log", "releases/jdk27.log"} {
		c, v := compareRates([]*result.Run{runOf(t, "releases/jdk21.log")}, []*result.Run{runOf(t, other)})
		if *v.Significance != compare.SignificanceUnlike || v.Change != nil || !strings.Contains(fmt.Sprint(c.Caveats), "like for like") || c.Config[0].Name != "JDK" {
			t.Errorf("%s: %+v", other, c)
		}
	}
}

func TestCompareListsFindingsAndSettings(t *testing.T) {
	c, _ := compareRates([]*result.Run{runOf(t, "scenarios/jdk21-default.log")}, []*result.Run{runOf(t, "scenarios/jdk21-pause-percent-1.log")})
	if side := c.Sides[1]; !slices.Contains(side.Gained, "over-budget") || fmt.Sprint(side.Lost) != "[costly-cards]" ||
		fmt.Sprint(c.Config) != "[{card budget [20 ms 2 ms]}]" || c.Metrics[0].ID != "pause_total" {
		t.Errorf("%+v %v", side, c.Config)
	}
}

func TestCompareKeepsBenchmarksApart(t *testing.T) {
	comparisons := compare.Compare([]compare.Side{
		{Label: "a", Runs: analyzePaths(t, logs+"tests/jmh/two-forks.txt").Runs},
		{Label: "b", Runs: analyzePaths(t, logs+"tests/jmh/four-benchmarks.txt").Runs},
	})
	if c := comparisons[0]; len(comparisons) != 4 || *c.Test != "bench.Rewire.oldToOld writes=1" || c.Sides[0].Runs != 2 || c.Sides[1].Runs != 1 {
		t.Errorf("%d comparisons, the first %+v", len(comparisons), c.Sides)
	}
}

func failures(outcomes []compare.Outcome) string {
	var failed []string
	for _, o := range outcomes {
		if !o.Passed {
			failed = append(failed, o.Limit+": "+o.Message)
		}
	}
	return strings.Join(failed, "\n")
}

func TestLimitsOfCheck(t *testing.T) {
	// From expected.json, JDK 21's rate is 439.507 and its mutator share 333202 / (333202 + 763642).
	for _, c := range []struct {
		log    string
		limits compare.Limits
		want   string
	}{
		{"releases/jdk21.log", compare.Limits{MinRate: new(439.0), MaxMutatorShare: new(0.31), MaxBacklog: new(222593.0), MaxOverBudget: new(3.3)}, ""},
		{"releases/jdk21.log", compare.Limits{MinRate: new(440.0)}, "min-rate: mean rate is 439.507 cards/ms, limit 440"},
		{"releases/jdk21.log", compare.Limits{MaxMutatorShare: new(0.3)}, "mutator share is 0.3038, limit 0.3"},
		{"releases/jdk21.log", compare.Limits{MaxBacklog: new(222592.0)}, "is 222593 cards"},
		{"releases/jdk21.log", compare.Limits{MaxOverBudget: new(3.0)}, "max-over-budget"},
		{"releases/jdk17.log", compare.Limits{MinRate: new(9000.0)}, "(estimated)"},
		{"releases/jdk11.log", compare.Limits{MaxMutatorShare: new(1.0)}, "cannot answer"},
		{"releases/jdk27.log", compare.Limits{MaxMutatorShare: new(0.0)}, ""},
		{"scenarios/jdk21-quiet.log", compare.Limits{MinRate: new(0.0)}, "cannot answer"},
		{"apps/lucene-jdk25.log.gz", compare.Limits{FailOn: result.SeverityWarning, MaxMutatorShare: new(0.0)}, ""},
		{"scenarios/jdk21-default.log", compare.Limits{FailOn: result.SeverityWarning}, "mutator-refinement is warning"},
		{"scenarios/jdk21-default.log", compare.Limits{FailOn: result.SeverityCritical}, ""},
		{"awkward/selector-debug-jdk21.log", compare.Limits{FailOn: result.SeverityCritical}, "verdict is unknown"},
	} {
		if got := failures(compare.Check(analyzePaths(t, logs+c.log), c.limits)); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.log, got, c.want)
		}
	}
}

func TestBaselines(t *testing.T) {
	limits := compare.Limits{Baseline: resultAt(t, 1000), Tolerance: 0.2}
	for want, res := range map[string]*result.Result{
		"": resultAt(t, 810), "mean rate is 790 cards/ms, limit 800 cards/ms": resultAt(t, 790),
		"cannot be compared":   analyzeText(t, testLog(t, "releases/jdk17.log")),
		"cannot answer":        analyzeText(t, testLog(t, "awkward/selector-debug-jdk21.log")),
		`no run of "jdk21.log`: analyzePaths(t, logs+"releases/jdk21.log"),
		"and none now":         analyzeText(t, "[0.001s][info][gc] Using G1\n"),
	} {
		if got := failures(compare.Check(res, limits)); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	// Tests match by name, wherever their files are: four figures for each of two runs, and seven tests skipped.
	moved := analyzeText(t, testLog(t, "tests/jtreg/gc/g1/TestTwoRuns.jtr"))
	if outcomes := compare.Check(moved, compare.Limits{Baseline: analyzePaths(t, logs+"tests")}); failures(outcomes) != "" || len(outcomes) != 8+7 {
		t.Error(outcomes)
	}
}

// Results of schema 1 are kept as baselines, so this file must load for ever. Never regenerate it.
func TestSchema1AlwaysLoads(t *testing.T) {
	res, err := result.Load(strings.NewReader(testLog(t, "results/schema1.json")))
	if err != nil {
		t.Fatal(err)
	}
	if got := cardsByRun(res); !slices.Equal(got[:3], []uint64{1794304, 819195, 1801147}) || res.Runs[3].Test.Label() != "gc/g1/TestFailing.java" {
		t.Error(got)
	}
	matchRuns(t, "schema1.json", rawRuns(t, testLog(t, "results/schema1.json")), res)
}

func TestLoadRefusesWhatItCannotRead(t *testing.T) {
	for text, want := range map[string]string{
		`{"schema": 2, "runs": "new"}`: "upgrade g1refine", `{"runs": []}`: "not a g1refine result",
		"{\"schema\": 1,\n\"runs\": [}": "line 2", `{"schema": 1, "runs": [null]}`: "not a g1refine result",
	} {
		if _, err := result.Load(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestRankMarksOutliersAmongComparableRuns(t *testing.T) {
	runs := append(runsAt(t, 990, 1000, 1010, 400, 1020), runOf(t, "scenarios/jdk17-quiet.log"), runOf(t, "scenarios/jdk17-one-worker.log"))
	ranked := compare.Rank(runs)
	if ranked[0].Run != runs[6] || ranked[1].Run != runs[3] || !strings.Contains(fmt.Sprint(ranked[1].Outliers), "400 cards/ms, against a median of 1,000") {
		t.Errorf("%s, then %v", ranked[0].Title(), ranked[1].Outliers)
	}
	for _, r := range ranked[2:] {
		if len(r.Outliers) > 0 {
			t.Error(r.Title(), r.Outliers)
		}
	}
}

func TestCountersGoOnAcrossRestarts(t *testing.T) {
	text := testLog(t, "one-run/decorators/default.log")
	once, twice := analyzeText(t, text).Counters(), analyzeText(t, text+anotherJVM(text)).Counters()
	// From expected.json: worker 0 refined 353702 cards at 1087.563 cards/ms.
	if w := twice.Since(once).Workers[0]; twice.Workers[0].Cards != 2*353702 || w.Cards != 353702 || int(*w.Rate()) != 1087 || twice.Runs != 2 {
		t.Errorf("%+v", w)
	}
}
