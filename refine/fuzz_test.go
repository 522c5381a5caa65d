package refine_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
)

// excerpt keeps a seed small enough to mutate well.
func excerpt(tb testing.TB, name string, from, to int) string {
	tb.Helper()
	lines := strings.SplitAfter(without(testLog(tb, name), "gc,phases", "gc,heap", "gc,meta", "gc,cpu"), "\n")
	return strings.Join(lines[from:min(to, len(lines))], "")
}

// checkAnalysis fails on a panic, or on a NaN or an infinity, which JSON refuses.
func checkAnalysis(t *testing.T, text string) {
	t.Helper()
	res := analyzeWith(t, text, refine.Options{Jobs: 1, Timelines: 2})
	data, err := json.Marshal(res)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := result.Load(bytes.NewReader(data)); err != nil {
		t.Fatal(err)
	}
	for _, run := range res.Runs {
		words := run.VerdictText + strings.Join(findingWords(run), " ")
		if strings.Contains(words, "NaN") || strings.Contains(words, "Inf") {
			t.Fatal(words)
		}
	}
	checkJudging(t, res)
}

func findingWords(run *result.Run) (words []string) {
	for _, f := range run.Findings {
		words = append(append(words, f.Title), f.Evidence...)
		for _, r := range f.Remedies {
			words = append(append(words, r.Text), r.Flags...)
		}
	}
	return words
}

func checkJudging(t *testing.T, res *result.Result) {
	t.Helper()
	limits := gate.Limits{FailOn: result.SeverityWarning, MinRate: new(1.0), MaxBacklog: new(1.0), Baseline: res}
	if outcomes := gate.Check(res, limits); len(outcomes) < max(1, len(res.Runs)) {
		t.Fatalf("%d outcomes for %d runs", len(outcomes), len(res.Runs))
	}
	rank.Runs(res.Runs)
	compare.Compare([]compare.Side{{Label: "a", Runs: res.Runs}, {Label: "b", Runs: res.Runs}})
}

func FuzzAnalyzer(f *testing.F) {
	bad := interval{ms: 900, workerCards: 90_000, mutatorCards: 90_000, rate: 150, costMs: 90}
	f.Add(new(synthetic).header("21", 1, 1).repeat(5, bad).String())
	f.Add(excerpt(f, "releases/jdk09.log", 0, 40))
	f.Add(excerpt(f, "releases/jdk27.log", 500, 550))
	f.Add(excerpt(f, "awkward/two-jvms.log", 0, 60))
	f.Add(excerpt(f, "one-run/decorators/time.log", 0, 60))
	f.Add(excerpt(f, "scenarios/jdk17-one-worker.log", 130, 220))
	f.Fuzz(checkAnalysis)
}

func FuzzHarness(f *testing.F) {
	const jvm = "[0.100s] Deactivated worker 0, cards: 1, refined 2, rate 3.00c/ms\n"
	f.Add("#Test Results (version 2)\nexecStatus=Passed. Fine\ntest=a/B.java\n#section:script_messages\n" +
		life(1, 1) + "#section:main\nMode: agentvm\n" + jvm + "[0.2s] Stopping 1\n\n...\n")
	f.Add("TEST: A.java\nTEST JDK: /jdk\nACTION: main -- Passed.\n" + jvm + "TEST RESULT: Passed.\n")
	f.Add("# JMH version: 1\n# Benchmark: a.B.c\n# Parameters: (x = 1)\n# Fork: 1 of 1\n" +
		"# Warmup Iteration 1: " + jvm + "1.0 ns/op\n" +
		"Iteration 1: 2,0 ±(99.9%) 0.1 ns/op\n ·gc.count: ≈ 0 counts\n\n" +
		"Benchmark (x) Mode Cnt Score Error Units\nB.c 1 avgt 2 1.5 ± 0.1 ns/op\n")
	f.Add(jvm + "Recorded by g1refine: test={\"name\":\"a\"}\nRecorded by g1refine: beside=a\n" +
		"Recorded by g1refine: helper=probe\n" + life(1, 1))
	f.Fuzz(checkAnalysis)
}

func FuzzLoad(f *testing.F) {
	data, err := json.Marshal(runOf(f, "scenarios/jdk17-one-worker.log"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"schema":1,"runs":[` + string(data) + `]}`)
	f.Add(`{"schema":1,"inputs":[{"path":"a"}],"runs":[{"test":{"score":1}},{}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if res, err := result.Load(strings.NewReader(text)); err == nil {
			checkJudging(t, res)
		}
	})
}

func FuzzBound(f *testing.F) {
	for _, seed := range []string{"90s", "12.5", "2026-12-25T15:57:48.5+0530", "2026-12-25 15:57", "nan", "-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var b refine.Bound
		if err := b.UnmarshalText([]byte(text)); b.IsSet() != (err == nil) || b.After(b) {
			t.Errorf("%q gave %+v, %v", text, b, err)
		}
	})
}
