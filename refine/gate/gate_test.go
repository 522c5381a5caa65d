package gate_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/result"
)

const testdata = "../../testdata/"

func analyze(t *testing.T, path string) *result.Result {
	t.Helper()
	res, err := refine.Analyze(t.Context(), testdata+path)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// failures returns a line for each check that fails. It cuts the runs down first, as the check command does.
func failures(res *result.Result, limits gate.Limits) string {
	brief := *res
	brief.Runs = nil
	for _, run := range res.Runs {
		brief.Runs = append(brief.Runs, limits.Brief(run))
	}
	var failed []string
	for _, o := range gate.Check(&brief, limits) {
		if !o.Passed {
			failed = append(failed, o.Limit+": "+o.Message)
		}
	}
	return strings.Join(failed, "\n")
}

// wantFailure fails the test unless got has the wanted text. If that is "", nothing may have failed.
func wantFailure(t *testing.T, name, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || (got == "") != (want == "") {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestLimits(t *testing.T) {
	// From expected.json: on JDK 21 the rate is 439.507, and application threads refined 333202 of 1096844 cards.
	const jdk21 = "releases/jdk21.log"
	for _, c := range []struct {
		log    string
		limits gate.Limits
		want   string
	}{
		{jdk21, gate.Limits{MinRate: new(439.507), MaxMutatorShare: new(0.31), MaxBacklog: new(222593.0)}, ""},
		{jdk21, gate.Limits{MinRate: new(440.0)}, "rate is 439.507 cards/ms, and the limit is 440"},
		{jdk21, gate.Limits{MaxMutatorShare: new(0.3)}, "is 0.3038, and the limit is 0.3"},
		{jdk21, gate.Limits{MaxBacklog: new(222592.0)}, "is 222593 cards"},
		{jdk21, gate.Limits{MaxOverBudget: new(3.3)}, ""},
		{jdk21, gate.Limits{MaxOverBudget: new(3.0)}, "max-over-budget"},
		{jdk21, gate.Limits{MaxCPUShare: new(1.0)}, "g1refine record"},
		{"releases/jdk17.log", gate.Limits{MinRate: new(9000.0)}, "(estimated)"},
		{"releases/jdk11.log", gate.Limits{MaxMutatorShare: new(1.0)}, "cannot answer"},
		{"releases/jdk27.log", gate.Limits{MaxMutatorShare: new(0.0)}, ""},
		{"scenarios/jdk21-quiet.log", gate.Limits{MinRate: new(0.0)}, "cannot answer"},
		{"apps/lucene-jdk25.log.gz", gate.Limits{FailOn: result.SeverityWarning, MaxMutatorShare: new(0.0)}, ""},
		{"scenarios/jdk21-default.log", gate.Limits{FailOn: result.SeverityWarning}, "mutator-refinement (warning)"},
		{"scenarios/jdk21-default.log", gate.Limits{FailOn: result.SeverityCritical}, ""},
		{"awkward/selector-debug-jdk21.log", gate.Limits{FailOn: result.SeverityCritical}, "verdict is unknown"},
	} {
		wantFailure(t, c.log, failures(analyze(t, c.log), c.limits), c.want)
	}
}

func TestLimitsOnCost(t *testing.T) {
	// Without phase rows, the time on cards is only known to be between 3% and 7%.
	bounded := result.Cost{StoppedShare: new(0.03), StoppedShareAtMost: new(0.07)}
	for _, c := range []struct {
		run    result.Run
		limits gate.Limits
		want   string
	}{
		{result.Run{Cost: result.Cost{StoppedShare: new(0.05)}}, gate.Limits{MaxStoppedShare: new(0.05)}, ""},
		{result.Run{Cost: result.Cost{StoppedShare: new(0.051)}}, gate.Limits{MaxStoppedShare: new(0.05)}, "is 0.051"},
		{result.Run{Cost: bounded}, gate.Limits{MaxStoppedShare: new(0.07)}, ""},
		{result.Run{Cost: bounded}, gate.Limits{MaxStoppedShare: new(0.03)}, "without gc+phases=debug"},
		{result.Run{Cost: bounded}, gate.Limits{MaxStoppedShare: new(0.029)}, "at least 0.03"},
		{
			result.Run{Cost: result.Cost{ApplicationShare: new(0.2)}},
			gate.Limits{MaxApplicationShare: new(0.1)}, "0.2 CPUs",
		},
		{result.Run{CPU: &result.CPU{Share: new(0.2)}}, gate.Limits{MaxCPUShare: new(0.2)}, ""},
		{result.Run{CPU: &result.CPU{Share: new(0.2)}}, gate.Limits{MaxCPUShare: new(0.19)}, "the limit is 0.19"},
	} {
		wantFailure(t, c.want, failures(&result.Result{Runs: []*result.Run{&c.run}}, c.limits), c.want)
	}
}

// logsAt returns a result with a run for each of some files. The rates are 100, 200, 400 and so on, so that a wrong
// match fails.
func logsAt(names string) *result.Result {
	res := &result.Result{}
	rate := 100.0
	for name := range strings.FieldsSeq(names) {
		res.Inputs = append(res.Inputs, result.Input{Path: name, Name: name, RefinementLines: 1})
		res.Runs = append(
			res.Runs,
			&result.Run{Sources: []string{name}, Total: result.Work{Rate: &result.Rate{Mean: rate}}},
		)
		rate *= 2
	}
	return res
}

func TestBaselineTolerance(t *testing.T) {
	withCost := func(ms float64) func(*result.Run) {
		return func(run *result.Run) { run.CardCost = &result.CardCost{MeanMs: ms} }
	}
	unchanged := func(*result.Run) {}
	noRate := func(run *result.Run) { run.Total.Rate = nil }
	interleaved := func(run *result.Run) { run.Interleaved = true }
	for name, c := range map[string]struct {
		before, now func(*result.Run)
		want        string
	}{
		"20% slower": {unchanged, func(run *result.Run) { run.Total.Rate.Mean = 80 }, ""},
		"21% slower": {unchanged, func(run *result.Run) { run.Total.Rate.Mean = 79 }, "the limit is 80 cards/ms"},
		"20% longer": {withCost(10), withCost(12), ""},
		"21% longer": {withCost(10), withCost(12.1), "the limit is 12 ms (the baseline has 10 ms)"},
		"1 ms more":  {withCost(1), withCost(2), ""},
		"over 1 ms":  {withCost(1), withCost(2.1), "the limit is 2 ms"},
		"estimated":  {unchanged, func(run *result.Run) { run.Total.CardsEstimated = true }, "cannot be compared"},
		"lost":       {unchanged, noRate, "cannot answer"},
		"never had":  {noRate, noRate, ""},
		"has now":    {noRate, unchanged, "the baseline has none"},
		"is mixed":   {unchanged, interleaved, "several JVMs"},
		"was mixed":  {interleaved, unchanged, "cannot serve as a baseline"},
		"same mix":   {interleaved, interleaved, ""},
		"other mix":  {interleaved, func(run *result.Run) { interleaved(run); run.Total.Rate.Mean++ }, "several JVMs"},
	} {
		before, now := logsAt("gc.log"), logsAt("gc.log")
		c.before(before.Runs[0])
		c.now(now.Runs[0])
		wantFailure(t, name, failures(now, gate.Limits{Baseline: before, Tolerance: 0.2}), c.want)
	}
}

func TestBaselinesMatchRotatedNames(t *testing.T) {
	for _, c := range []struct{ before, now, want string }{
		{"gc.log-20260101", "gc.log-20260102", ""},
		{"gc.log.3.gz", "gc.log", ""},
		{"gc.log.17331.0", "gc.log.17440", ""},
		{"gc-17331.log gc-17400.log", "gc-20100.log gc-20200.log", ""},
		{"gc-8080.log gc-9090.log", "gc-8080.log", ""},
		{"gc-8080.log gc-9090.log", "gc-9090.log", "limit is 200"},
		{"a/gc.log", "b/gc.log", `no run of "b/gc.log"`},
	} {
		wantFailure(t, c.now, failures(logsAt(c.now), gate.Limits{Baseline: logsAt(c.before)}), c.want)
	}
}

func TestAFileThatLostItsLinesFails(t *testing.T) {
	now := logsAt("a.log b.log")
	now.Runs = now.Runs[:1]
	reason := &result.Reason{Code: result.ReasonOtherCollector}
	now.Inputs[1] = result.Input{Path: "b.log", Name: "b.log", Reason: reason, NoRun: reason}
	before := logsAt("a.log b.log")
	wantFailure(t, "lost", failures(now, gate.Limits{Baseline: before}), "and none now")

	now.Inputs[1].Helpers = []result.LeftOutHelper{{Role: result.HelperBuildTool}}
	wantFailure(t, "the lines may have been a helper's", failures(now, gate.Limits{Baseline: before}), "")
	before.Inputs[0].Helpers = []result.LeftOutHelper{}
	wantFailure(t, "the baseline left helpers out", failures(now, gate.Limits{Baseline: before}), "and none now")

	required := gate.Limits{Baseline: now, Required: []string{"*.log"}}
	wantFailure(t, "it never had any", failures(now, required), "")
	required.MinRate = new(1.0)
	wantFailure(t, "a limit needs lines", failures(now, required), "input: it has no refinement lines")
}

func TestTestsMatchByNameWhereverTheirFilesAre(t *testing.T) {
	outcomes := gate.Check(analyze(t, "tests/jtreg/gc/g1/TestTwoRuns.jtr"), gate.Limits{Baseline: analyze(t, "tests")})
	// There are four figures for each of the two runs, and the baseline's other tests are skipped.
	checked := slices.DeleteFunc(slices.Clone(outcomes), func(o gate.Outcome) bool { return o.Skipped })
	if len(checked) != 8 || len(outcomes) == 8 ||
		slices.ContainsFunc(checked, func(o gate.Outcome) bool { return !o.Passed }) {
		t.Error(outcomes)
	}
}

func TestWarmupForksAreLeftOut(t *testing.T) {
	const log = "faults/jmh-warmup-fork.txt" // Its first run is a warm-up fork.
	plain, odd := analyze(t, log), analyze(t, log)
	odd.Runs[0].Total.Rate.Mean *= 100
	wantFailure(t, "in the baseline", failures(plain, gate.Limits{Baseline: odd}), "")
	odd.Runs[0].Total.Rate.Mean = 1
	wantFailure(t, "in the input", failures(odd, gate.Limits{Baseline: plain}), "")
}

func TestEachJMHModeIsCheckedByItself(t *testing.T) {
	forks := func(singleShotRate float64) *result.Result {
		res := &result.Result{}
		for mode, rate := range map[string]float64{"avgt": 900, "ss": singleShotRate} {
			test := &result.Test{Harness: result.HarnessJMH, Name: "bench", Mode: &mode}
			res.Runs = append(res.Runs, &result.Run{Test: test, Total: result.Work{Rate: &result.Rate{Mean: rate}}})
		}
		return res
	}
	// A third slower in one mode is a sixth slower over both, which would pass.
	limits := gate.Limits{Baseline: forks(900), Tolerance: 0.25}
	wantFailure(t, "with modes", failures(forks(600), limits), "is 600 cards/ms, and the limit is 675")
	for _, run := range limits.Baseline.Runs {
		run.Test.Mode = nil // as the first release saved it
	}
	wantFailure(t, "without modes", failures(forks(600), limits), "")
}

func TestEveryInputPassesAgainstItsOwnResult(t *testing.T) {
	for _, dir := range []string{"releases", "scenarios", "awkward", "faults", "tests", "harness", "order"} {
		entries, err := os.ReadDir(testdata + dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			path := dir + "/" + entry.Name()
			res, err := refine.Analyze(t.Context(), testdata+path)
			isUnreadable := func(in result.Input) bool { return in.Error != nil }
			if err != nil || len(res.Runs) == 0 || slices.ContainsFunc(res.Inputs, isUnreadable) {
				continue
			}
			saved, err := json.Marshal(res)
			if err != nil {
				t.Fatal(err)
			}
			baseline, err := result.LoadFigures(bytes.NewReader(saved), gate.BaselineBrief)
			if err != nil {
				t.Fatal(path, err)
			}
			wantFailure(
				t,
				path,
				failures(res, gate.Limits{Baseline: baseline, Required: []string{testdata + path}}),
				"",
			)
		}
	}
}

func TestForksAreComparedByMediansAndOtherRunsOneByOne(t *testing.T) {
	for harness, want := range map[string]string{result.HarnessJMH: "", "jtreg": "is 100 cards/ms"} {
		before, now := logsAt("a b"), logsAt("a b")
		for _, run := range slices.Concat(before.Runs, now.Runs) {
			run.Test = &result.Test{Harness: harness, Name: "test"}
		}
		slices.Reverse(now.Runs)
		wantFailure(t, harness, failures(now, gate.Limits{Baseline: before}), want)
	}
}
