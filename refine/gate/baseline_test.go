package gate_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/result"
)

func TestABaselinesRunKeepsOnlyWhatIsMatchedOrCompared(t *testing.T) {
	run := detailedRun()
	want := &result.Run{
		Number: 3, Sources: []string{"gc.log"}, Helper: new(result.HelperLauncher),
		Build: new("fastdebug"), Design: result.DesignZones, Interleaved: true,
		Config: result.Config{CardBytes: new(uint64(128))},
		Total:  result.Work{CardsEstimated: true, Rate: &result.Rate{Basis: result.BasisEstimated, Mean: 480}},
		Test: &result.Test{
			Harness: result.HarnessJMH, Name: "bench", Params: map[string]string{"size": "1"},
			Fork: new(2), Mode: new("avgt"), IsWarmupFork: true,
		},
		Stats: run.Stats, CardCost: run.CardCost, Backlog: run.Backlog, Verdict: result.VerdictAttention,
	}
	if diff := cmp.Diff(want, gate.BaselineBrief(run)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	run.Config.Flags["G1UpdateBufferSize"] = "64"
	if got := gate.BaselineBrief(run).Config.CardsPerBuffer(); got != 64 {
		t.Errorf("a buffer of 64 cards has %d afterwards", got)
	}
}

// The tolerance is 20%. The slack is 5 points for the share, 1,024 cards for the backlog and 1 ms for the time.
func TestEachFigureMayBeWorseByTheToleranceOrByItsSlack(t *testing.T) {
	for _, c := range []struct {
		share, backlog, ms float64
		want               []string
	}{
		{0.5, 10_000, 10, []string{"60%", "12,000 cards", "12 ms", "50%", "10,000 cards", "10 ms"}},
		{0.1, 1000, 2, []string{"15%", "2,024 cards", "3 ms", "10%", "1,000 cards", "2 ms"}},
	} {
		withFigures := func(rate, share, backlog, ms float64) *result.Result {
			return onlyRun(result.Run{
				Total:    result.Work{Rate: &result.Rate{Mean: rate}},
				Stats:    &result.Stats{MutatorShare: &share},
				Backlog:  &result.Backlog{AtPause: &result.Spread{Mean: backlog}},
				CardCost: &result.CardCost{MeanMs: ms},
			})
		}
		limit := func(i int) string {
			return ", and the limit is " + c.want[i] + " (the baseline has " + c.want[3+i] + ")"
		}
		limits := gate.Limits{Baseline: withFigures(500, c.share, c.backlog, c.ms), Tolerance: 0.2}
		checkEqual(t, "outcomes", briefly(check(withFigures(900, 0.9, 70, 13), limits)),
			"ok baseline rate: the mean refinement rate is 900 cards/ms, and the limit is 400 cards/ms "+
				"(the baseline has 500 cards/ms)",
			"FAIL baseline mutator_share: the application threads' share of refining is 90%"+limit(0),
			"ok baseline backlog_at_pause: the mean unrefined backlog at a pause is 70 cards"+limit(1),
			"FAIL baseline card_cost: the mean time on unrefined cards in a pause is 13 ms"+limit(2))
	}
}

func TestALimitIsNeverShownAsNegative(t *testing.T) {
	limits := gate.Limits{Baseline: logsIn("before", "gc.log"), Tolerance: 1.5}
	checkEqual(t, "outcomes", briefly(check(logsIn("now", "gc.log"), limits)),
		"ok baseline rate: the mean refinement rate is 100 cards/ms, and the limit is 0 cards/ms "+
			"(the baseline has 100 cards/ms)")
}

func TestARunFailsIfItIsTooMuchWorseOrCannotBeCompared(t *testing.T) {
	withRate := func(rate float64) func(*result.Run) {
		return func(run *result.Run) { run.Total.Rate.Mean = rate }
	}
	unchanged := func(*result.Run) {}
	noRate := func(run *result.Run) { run.Total.Rate = nil }
	estimated := func(run *result.Run) { run.Total.Rate.Basis = result.BasisEstimated }
	mixed := func(run *result.Run) { run.Interleaved = true }
	mixedAndFaster := func(run *result.Run) {
		mixed(run)
		run.Total.Rate.Mean++
	}
	for name, c := range map[string]struct {
		before, now func(*result.Run)
		want        string
	}{
		"20% slower": {unchanged, withRate(80), ""},
		"21% slower": {unchanged, withRate(79), "the limit is 80 cards/ms"},
		"estimated": {
			unchanged, estimated,
			"the mean refinement rate cannot be compared: it is now estimated from the clock, and was logged",
		},
		"lost":      {unchanged, noRate, "the mean refinement rate was 100 cards/ms and is now unknown"},
		"has now":   {noRate, unchanged, "baseline: the run has figures now, but the baseline has none"},
		"is mixed":  {unchanged, mixed, "so it cannot be held to a limit"},
		"was mixed": {mixed, unchanged, "so it cannot serve as a baseline"},
		"same mix":  {mixed, mixed, ""},
		"other mix": {mixed, mixedAndFaster, "so it cannot be held to a limit"},
	} {
		before, now := logsIn("before", "gc.log"), logsIn("now", "gc.log")
		c.before(before.Runs[0])
		c.now(now.Runs[0])
		wantFailure(t, name, failures(now, gate.Limits{Baseline: before, Tolerance: 0.2}), c.want)
	}
}

func TestARunWithoutFiguresPassesIfTheBaselineHasNoneEither(t *testing.T) {
	checkEqual(t, "outcomes", briefly(check(onlyRun(result.Run{}), gate.Limits{Baseline: onlyRun(result.Run{})})),
		"ok baseline: the run has no figures to compare, as in the baseline")
}

func TestPlainLogsAreMatchedByNameWithoutWhatChangesFromDayToDay(t *testing.T) {
	for _, c := range []struct{ before, now, want string }{
		{"gc.log-20260101", "gc.log-20260102", ""},
		{"gc.log.3.gz", "gc.log", ""},
		{"gc.log.17331.0", "gc.log.17440", ""},
		{"gc-17331.log gc-17400.log", "gc-20100.log gc-20200.log", ""},
		{"gc-8080.log gc-9090.log", "gc-8080.log", ""},
		{"gc-8080.log gc-9090.log", "gc-9090.log", "limit is 200"},
		{"a/gc.log", "b/gc.log", `no run of "b/gc.log"`},
	} {
		limits := gate.Limits{Baseline: logsIn("before", c.before)}
		wantFailure(t, c.now, failures(logsIn("now", c.now), limits), c.want)
	}
}

func TestANewRunFailsAndAMissingOneIsSkipped(t *testing.T) {
	limits := gate.Limits{Baseline: logsIn("before", "a.log b.log"), MinRate: new(1.0)}
	outcomes := check(logsIn("now", "a.log c.log"), limits)
	var names []string
	for _, o := range outcomes {
		names = append(names, o.Subject+": "+o.Limit)
	}
	checkEqual(t, "checks", names,
		"run 1: min-rate", "run 2: min-rate", "run 1: baseline rate", "run 2: baseline", "b.log: baseline")
	checkEqual(t, "the last two", outcomes[len(outcomes)-2:],
		gate.Outcome{
			Subject: "run 2", Place: "now/c.log", File: "now/c.log", Limit: "baseline",
			Message: `the baseline has no run of "c.log" to compare with`,
		},
		gate.Outcome{
			Subject: "b.log", Place: "baseline", Limit: "baseline", Passed: true, Skipped: true,
			Message: "it is in the baseline, but has no run now",
		})
}

func TestAFileFailsIfItsLogHasLostItsLines(t *testing.T) {
	for name, c := range map[string]struct {
		before, now, empty string
		fails              bool
	}{
		"the same name":                {"a.log b.log", "a.log", "b.log", true},
		"another pid":                  {"a.log b-17331.log", "a.log", "b-20100.log", true},
		"one of two services":          {"gc-8080.log gc-9090.log", "gc-8080.log", "gc-9090.log", true},
		"another file of its set":      {"b.log", "b.log.0", "b.log", false},
		"another launch of its server": {"b-17331.log", "b-20100.log", "b-20200.log", false},
		"a new file":                   {"a.log", "a.log", "b.log", false},
	} {
		now := logsIn("now", c.now)
		now.Inputs = append(now.Inputs, withoutLines(c.empty))
		var want []gate.Outcome
		if c.fails {
			want = append(want, gate.Outcome{
				Subject: c.empty, Place: "now/" + c.empty, Limit: "baseline",
				Message: "it has refinement lines in the baseline, and none now: its JVM uses ZGC",
			})
		}
		var got []gate.Outcome
		for _, o := range check(now, gate.Limits{Baseline: logsIn("before", c.before)}) {
			if !o.Passed {
				got = append(got, o)
			}
		}
		checkEqual(t, name, got, want...)
	}
}

func TestAFileThatCannotBeReadIsNotAlsoSaidToHaveLostItsLines(t *testing.T) {
	now := logsIn("now", "a.log")
	unreadable := result.Input{Path: "now/b.log", Name: "b.log", Error: new("it is cut short")}
	now.Inputs = append(now.Inputs, unreadable, withoutLines("c.log"))
	got := failures(now, gate.Limits{Baseline: logsIn("before", "a.log b.log")})
	checkEqual(t, "failures", []string{got}, "input: it could not be read: it is cut short")
}

// A release that did not know of helper JVMs saved them as runs, and saved no list of helpers for any file.
func TestAnOldBaselinesHelpersAreNotMissed(t *testing.T) {
	now := logsIn("now", "a.log")
	onlyHelpers := withoutLines("b.log")
	onlyHelpers.Helpers = []result.LeftOutHelper{{Role: result.HelperBuildTool}}
	now.Inputs = append(now.Inputs, onlyHelpers)

	before := logsIn("before", "a.log b.log")
	if outcomes := check(now, gate.Limits{Baseline: before}); len(outcomes) != 1 || !outcomes[0].Passed {
		t.Errorf("only the rate of a.log should be checked: %+v", outcomes)
	}
	checkEqual(t, "the caller's runs", []int{before.Runs[0].Number, before.Runs[1].Number}, 1, 2)

	before.Inputs[0].Helpers = []result.LeftOutHelper{}
	wantFailure(t, "the baseline left helpers out", failures(now, gate.Limits{Baseline: before}), "and none now")
}

func TestTestsMatchByNameWhereverTheirFilesAre(t *testing.T) {
	outcomes := gate.Check(analyze(t, "tests/jtreg/gc/g1/TestTwoRuns.jtr"), gate.Limits{Baseline: analyze(t, "tests")})
	// There are four figures for each of the two runs, and the baseline's other tests are skipped.
	checked := slices.DeleteFunc(slices.Clone(outcomes), func(o gate.Outcome) bool { return o.Skipped })
	hasFailure := slices.ContainsFunc(checked, func(o gate.Outcome) bool { return !o.Passed })
	if len(checked) != 8 || len(outcomes) == 8 || hasFailure {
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

// runsOfTest returns a result with a run of one test for each rate.
func runsOfTest(harness string, rates ...float64) *result.Result {
	res := &result.Result{}
	for _, rate := range rates {
		res.Runs = append(res.Runs, &result.Run{
			Sources: []string{"test.txt"}, Test: &result.Test{Harness: harness, Name: "test"},
			Total: result.Work{Rate: &result.Rate{Mean: rate}},
		})
	}
	return res
}

func TestEachJMHModeIsCheckedByItself(t *testing.T) {
	forks := func(singleShotRate float64) *result.Result {
		res := runsOfTest(result.HarnessJMH, 900, singleShotRate)
		res.Runs[0].Test.Mode = new("avgt")
		res.Runs[1].Test.Mode = new("ss")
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

// The baseline's rates are 100 and 200, so their median is 150.
func TestForksAndGroupsOfOtherSizesAreComparedByMediansAndOtherRunsOneByOne(t *testing.T) {
	for _, c := range []struct {
		harness string
		rates   []float64
		want    string
	}{
		{result.HarnessJMH, []float64{200, 100}, ""},
		{result.HarnessJtreg, []float64{200, 100}, "is 100 cards/ms, and the limit is 200"},
		{result.HarnessJtreg, []float64{149}, "is 149 cards/ms, and the limit is 150"},
		{result.HarnessJtreg, []float64{10, 150, 160}, ""},
	} {
		limits := gate.Limits{Baseline: runsOfTest(c.harness, 100, 200)}
		wantFailure(t, c.harness, failures(runsOfTest(c.harness, c.rates...), limits), c.want)
	}
}

func TestEveryInputPassesAgainstItsOwnResult(t *testing.T) {
	isUnreadable := func(in result.Input) bool { return in.Error != nil }
	for _, dir := range []string{"releases", "scenarios", "awkward", "faults", "tests", "harness", "order"} {
		entries, err := os.ReadDir(testdata + dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			path := testdata + dir + "/" + entry.Name()
			res, err := refine.Analyze(t.Context(), path)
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
			wantFailure(t, path, failures(res, gate.Limits{Baseline: baseline, Required: []string{path}}), "")
		}
	}
}
