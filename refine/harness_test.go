package refine_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

func TestJMHForks(t *testing.T) {
	text := testLog(t, "tests/jmh/two-forks.txt")
	for name, text := range map[string]string{
		"as it is":          text,
		"older JMH":         regexp.MustCompile(`(gc\.(alloc|count|time))`).ReplaceAllString(text, "·$1"),
		"decimal commas":    regexp.MustCompile(`(\d)\.(\d{3}\b)`).ReplaceAllString(text, "$1,$2"),
		"under a CI's time": regexp.MustCompile(`(?m)^`).ReplaceAllString(text, "[2026-03-05T09:00:00.000Z] "),
	} {
		runs := analyzeText(t, text).Runs
		if len(runs) != 4 {
			t.Fatalf("%s: %d runs", name, len(runs))
		}
		// Its iterations print 1099.479 and 714.736 ns/op, after 1551.568 in warm-up, and the table 914.161.
		test := runs[0].Test
		if *test.Score != (1099.479+714.736)/2 || *test.Warmup.Score != 1551.568 || *test.BenchmarkScore != 914.161 ||
			*test.Unit != "ns/op" {
			t.Errorf("%s: %v %v", name, *test.Score, *test.Warmup.Score)
		}
		for metric, want := range map[string]result.Metric{
			"gc.alloc.rate": {Score: 4505.76, Unit: "MB/sec"}, "gc.alloc.rate.norm": {Score: 4096.0125, Unit: "B/op"},
			"gc.count": {Score: 3 + 5, Unit: "counts"}, "gc.time": {Score: 62 + 100, Unit: "ms"},
		} {
			if test.Profile[metric] != want {
				t.Errorf("%s: %s is %v", name, metric, test.Profile[metric])
			}
		}
		// JMH's own gc.count is the pauses of the measured iterations.
		if *test.Measurement.Pauses != 8 || *test.Warmup.Pauses != 10 || test.Measurement.Iterations != 2 ||
			*test.Warmup.RefinedCards+*test.Measurement.RefinedCards != *runs[0].Total.RefinedCards {
			t.Errorf("%s: %d and %d pauses", name, *test.Warmup.Pauses, *test.Measurement.Pauses)
		}
	}
}

func TestJMHTableWithOneIteration(t *testing.T) {
	test := onlyRun(t, analyzeText(t, `# JMH version: 1.21
# VM version: JDK 11.0.2, OpenJDK 64-Bit Server VM, 11.0.2-fastdebug
# Benchmark: org.openjdk.bench.Alloc.small
# Parameters: (kind = a, b, size = 8)
# Fork: 1 of 1
[0.100s][debug][gc,refine] Activated worker 0, on threshold: 3, current: 9

Benchmark                        (kind)  (other)  (size)   Mode  Cnt     Score   Error   Units
o.o.b.Alloc.small                  a, b      N/A       8  thrpt         12.500          ops/us
o.o.b.Alloc.small:·gc.alloc.rate   a, b      N/A       8  thrpt         ≈ 10⁻⁴          MB/sec
o.o.b.Alloc.small:·gc.count        a, b      N/A       8  thrpt            ≈ 0          counts
o.o.b.Alloc.small                  a, b      N/A       9  thrpt         99.000          ops/us
`))
	got := test.Test
	if *got.Score != 12.5 || got.Profile["gc.alloc.rate"].Score != 1e-4 || got.Profile["gc.count"].Unit != "counts" ||
		got.Label() != "org.openjdk.bench.Alloc.small kind=a, b size=8" ||
		*test.Build != "fastdebug" {
		t.Errorf("%+v", got)
	}
}

func TestJtregsCutIsAGapAndSpoilsNoNumber(t *testing.T) {
	text := testLog(t, "tests/jtreg/gc/g1/TestOverflow.jtr")
	res := analyzeText(t, text)
	if !strings.Contains(res.Warnings[0].Message, "javatest.maxOutputSize") {
		t.Error(res.Warnings)
	}
	cutInNumber := strings.Replace(text, "Concurrent refinement: wanted 2, cards: 13056, predicted: 529801, time\n",
		"Activated worker 9, current: 13\n", 1)
	if run := onlyRun(t, analyzeText(t, cutInNumber)); cutInNumber == text || len(run.Workers) != 2 {
		t.Errorf("%d workers", len(run.Workers))
	}
}

func TestDebugBuildsReadAlike(t *testing.T) {
	text := testLog(t, "tests/jtreg/gc/g1/TestSteady.jtr")
	for _, build := range []string{"fastdebug", "slowdebug"} {
		run := onlyRun(t, analyzeText(t, strings.Replace(text, "(release)", "("+build+")", 1)))
		if *run.Build != build || *run.Total.RefinedCards != 238978 || !strings.Contains(run.RateKind(), build) {
			t.Errorf("%s: %v", build, run.RateKind())
		}
	}
}

func TestEachJMHModeHasItsOwnScore(t *testing.T) {
	var got []string
	for _, run := range analyzePaths(t, logs+"faults/jmh-two-modes.txt").Runs {
		if test := run.Test; test.Params["writes"] == "1" {
			got = append(got, fmt.Sprint(*test.Mode, " ", *test.BenchmarkScore))
		}
	}
	// The table has "1 avgt 4 1.000" and "1 ss 4 900.000".
	if want := []string{"avgt 1", "avgt 1", "ss 900", "ss 900"}; !slices.Equal(got, want) {
		t.Error(got)
	}
}

func TestAJMHWarmupForkIsMarked(t *testing.T) {
	runs := analyzePaths(t, logs+"faults/jmh-warmup-fork.txt").Runs
	for i, run := range runs {
		if run.Test.IsWarmupFork != (i == 0) || (run.Test.BenchmarkScore == nil) != (i == 0) {
			t.Errorf("run %d: %+v", i+1, run.Test)
		}
	}
	if len(runs) != 4 {
		t.Errorf("%d runs", len(runs))
	}
}

// outline returns a line for each run: its number, its name and how many pauses it has.
func outline(res *result.Result) []string {
	var lines []string
	for _, run := range res.Runs {
		var pauses uint64
		if run.Pauses != nil {
			pauses = run.Pauses.Count
		}
		lines = append(lines, fmt.Sprintf("%d %s: %d", run.Number, run.Title(), pauses))
	}
	return lines
}

func wantOutline(t *testing.T, res *result.Result, want ...string) {
	t.Helper()
	if got := outline(res); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func wantHelpers(t *testing.T, res *result.Result, want map[result.HelperRole]int) {
	t.Helper()
	got := map[result.HelperRole]int{}
	for _, in := range res.Inputs {
		for _, helper := range in.Helpers {
			got[helper.Role]++
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the helpers are %v, want %v", got, want)
	}
}

// The pauses in these tests are the "Pause" lines in each section of the files.
func TestJtregsWorkDirectoryHasOnlyTheTestsJVMs(t *testing.T) {
	res := analyzePaths(t, logs+"harness/jtreg-othervm.tar.gz")
	wantOutline(t, res,
		"1 Failing.java: 6", "2 OldStores.java#big: 6", "3 OldStores.java#big: 5", "4 OldStores.java#small: 6",
		"5 Plain.java: 0")
	wantHelpers(t, res, map[result.HelperRole]int{result.HelperProbe: 5, result.HelperBuildTool: 4})
	if len(res.Inputs) != 5 || warningCodes(res) != "gap gap gap" {
		t.Fatalf("want only the five .jtr files, and the three that were cut: %v, %v", res.Inputs, res.Warnings)
	}
	if serial := res.Inputs[4]; serial.RefinementLines != 0 || serial.NoRun.Code != result.ReasonOtherCollector {
		t.Errorf("the test on SerialGC has javac's lines: %+v", serial)
	}
}

func TestHelpersAreRunsOnRequest(t *testing.T) {
	res := analyzePath(t, "harness/jtreg-othervm.tar.gz", refine.Options{Helpers: true})
	wantHelpers(t, res, nil)
	want := []string{
		"1 Failing.java (helper: probe): 0", "2 Failing.java (helper: build-tool): 7",
		"3 Failing.java (helper: build-tool): 5", "4 Failing.java: 6",
	}
	if got := outline(res); len(got) != 5+9 || !slices.Equal(got[:4], want) {
		t.Errorf("%q", got)
	}
}

func TestATestInAnAgentHasTheProbesHeader(t *testing.T) {
	res := analyzePaths(t, logs+"harness/jtreg-agentvm.tar.gz")
	wantOutline(t, res, "1 Same.java: 12", "2 Same2.java: 2")
	wantHelpers(t, res, map[result.HelperRole]int{
		result.HelperProbe: 2, result.HelperBuildTool: 2, result.HelperAgent: 2,
	})
	for _, run := range res.Runs {
		if run.JDK == nil || *run.JDK != "17.0.15+6-Debian-1deb12u1" || *run.Config.CPUs != 2 {
			t.Errorf("%s: %+v", run.Title(), run.Config)
		}
	}
	// The probe's lines are from 0.023 s on, and must not lengthen the run.
	if start := *res.Runs[1].StartS; start != 2.386 || len(res.Warnings) > 0 {
		t.Errorf("the second test starts at %v s; warnings: %v", start, res.Warnings)
	}
}

func TestHelpersReachNoCallback(t *testing.T) {
	pausesByRun := map[int]int{}
	analyzePath(t, "harness/jtreg-agentvm.tar.gz", refine.Options{OnPause: func(run int, _ *result.Pause) error {
		pausesByRun[run]++
		return nil
	}})
	if !maps.Equal(pausesByRun, map[int]int{1: 12, 2: 2}) {
		t.Error(pausesByRun)
	}
}

func TestAFaultInAHelpersLinesIsNoWarning(t *testing.T) {
	const torn = "[0.2s][debug][gc,refine] Deactivated wor\n"
	jtr := func(section string) string {
		return "#Test Results (version 2)\ntest=A.java\n#section:" + section + "\n" + life(1, 10) + torn + "end\n"
	}
	if codes := warningCodes(analyzeText(t, jtr("main"))); codes != result.WarningUnrecognized {
		t.Errorf("in the test's JVM: %q", codes)
	}
	res := analyzeText(t, jtr("compile"))
	if len(res.Warnings) > 0 || res.WhyNoRuns() != result.ReasonHelpersOnly {
		t.Errorf("in javac: %v, %q", res.Warnings, res.WhyNoRuns())
	}
}

func TestAHelpersLinesAreNotTheFilesRefinementLines(t *testing.T) {
	const pause = "[1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(64M) 2.000ms\n"
	text := "#Test Results (version 2)\ntest=A.java\n#section:compile\n" + life(1, 10) + "#section:main\n" + pause
	res := analyzeText(t, text)
	wantOutline(t, res, "1 A.java: 1")
	if in := res.Inputs[0]; in.RefinementLines != 0 || in.Reason.Code != result.ReasonLevelTooLow {
		t.Errorf("%+v", in)
	}
}

func TestJtregsConsoleReadsLikeItsFiles(t *testing.T) {
	res := analyzePaths(t, logs+"harness/jtreg-console.txt.gz")
	wantOutline(t, res, "1 Second.java: 11", "2 Stores.java: 7")
	wantHelpers(t, res, map[result.HelperRole]int{result.HelperBuildTool: 2})
	if status := res.Runs[0].Test.Status; status == nil || *status != result.StatusPassed {
		t.Errorf("%+v", res.Runs[0].Test)
	}
}

func TestAScoreSurvivesABuildToolsPrefix(t *testing.T) {
	for _, prefix := range []string{"[info] ", "[INFO] ", "     [java] ", "09:00:00.000 [QUIET] [system.out] "} {
		text := strings.ReplaceAll(testLog(t, "harness/jmh-sbt-prefix.txt"), "[info] ", prefix)
		test := onlyRun(t, analyzeText(t, text)).Test
		if *test.Score != (100+110)/2 || *test.Measurement.Score != *test.Score ||
			test.Profile["gc.count"].Score != 1+1 {
			t.Errorf("%q: %+v", prefix, test)
		}
	}
}

func TestAScoreInsideALogLineIsNotAveragedAway(t *testing.T) {
	text := testLog(t, "harness/jmh-torn-score.txt.gz")
	if res := analyzeText(t, text); *onlyRun(t, res).Test.Score != 4447895.385 || len(res.Warnings) > 0 {
		t.Errorf("an only fork has JMH's own score: %+v, %v", res.Runs[0].Test, res.Warnings)
	}
	res := analyzeText(t, strings.Replace(text, "\nResult ", "\n# Fork: 2 of 2\nResult ", 1))
	if onlyRun(t, res).Test.Score != nil || warningCodes(res) != result.WarningScoreMissing {
		t.Errorf("one of two forks has no score: %+v, %v", res.Runs[0].Test, res.Warnings)
	}
}

func TestForksThatCouldNotStartAreSaidToHaveFailed(t *testing.T) {
	for name, says := range map[string]string{
		"jmh-fork-failed.txt": "Failed to exec spawn helper", "jmh-wrong-option.txt": "exit code 1",
	} {
		res := analyzePaths(t, logs+"harness/"+name)
		if res.WhyNoRuns() != result.ReasonForksFailed || warningCodes(res) != result.WarningForkFailed {
			t.Fatalf("%s: %q, %v", name, res.WhyNoRuns(), res.Warnings)
		}
		if message := res.Warnings[0].Message; !strings.Contains(message, says) {
			t.Errorf("%s: %s", name, message)
		}
	}
}

func TestAFailedForkIsMarkedAndItsRepeatedLinesDoNotCount(t *testing.T) {
	text := testLog(t, "harness/jmh-benchmark-fails.txt.gz")
	res := analyzeText(t, text)
	wantOutline(t, res,
		"1 demo.Stores.store how=ok fork 1: 20", "2 demo.Stores.store how=throw fork 1: 10",
		"3 demo.Stores.store how=halt fork 1: 11")
	wantHelpers(t, res, nil)
	if res.Runs[0].Test.Status != nil || *res.Runs[1].Test.Status != "failed" || *res.Runs[2].Test.Status != "failed" {
		t.Error("the last two forks failed")
	}
	if warningCodes(res) != result.WarningForkFailed || res.Warnings[0].Count != 2 {
		t.Error(res.Warnings)
	}
}

func TestJMHsOwnJVMIsAHelper(t *testing.T) {
	text := testLog(t, "harness/jmh-host-logs.txt.gz")
	// Without the Result line, the pause of JMH's own JVM comes directly after the first fork's last line.
	for _, text := range []string{text, strings.Replace(text, "\nResult ", "\n", 1)} {
		res := analyzeText(t, text)
		wantOutline(t, res, "1 demo.Stores.store how=ok fork 1: 10", "2 demo.Stores.store how=ok fork 1: 1")
		wantHelpers(t, res, map[result.HelperRole]int{result.HelperLauncher: 1})
	}
}

func TestOtherJVMsBesideJMHsOutputStayRuns(t *testing.T) {
	res := analyzeText(t, life(1, 10)+testLog(t, "harness/jmh-wrong-option.txt")+life(2, 20))
	wantOutline(t, res, "1 gc.log: 0", "2 gc.log: 0")
}

func TestARecordingSaysWhatEachJVMWasFor(t *testing.T) {
	facts := func(facts ...recorded.Fact) string { return string(recorded.Lines(facts...)) }
	beside, helper := recorded.Beside{File: "gc.log"}, recorded.Helper(result.HelperLauncher)
	fork := life(1, 10) + facts(recorded.Test{Harness: result.HarnessJMH, Name: "a.B.c", Score: new(7.0)})
	for name, launcher := range map[string]string{
		"at its start": facts(beside, helper) + life(2, 20),
		"at its end":   facts(beside) + life(2, 20) + facts(helper),
	} {
		// The files are concatenated, so the launcher's facts follow the fork's lines.
		res := analyzeText(t, fork+launcher+facts(beside)+life(3, 30)+life(3, 40))
		wantHelpers(t, res, map[result.HelperRole]int{result.HelperLauncher: 1})
		if len(res.Runs) != 3 || *res.Runs[0].Test.Score != 7 || *res.Runs[1].Total.RefinedCards != 30 {
			t.Errorf("a launcher that says so %s: %q", name, outline(res))
		}
		if alone := analyzeText(t, launcher); alone.WhyNoRuns() != result.ReasonHelpersOnly {
			t.Errorf("alone, a launcher that says so %s: %q", name, alone.WhyNoRuns())
		}
	}
}

func TestAForksPhasesHaveTheirOwnFigures(t *testing.T) {
	var log synthetic
	log.WriteString("# JMH version: 1.37\n# Benchmark: a.B.c\n# Fork: 1 of 1\n")
	log.header("21", 2, 2).WriteString("# Warmup Iteration   1: 1.0 ns/op\n")
	log.repeat(2, interval{ms: 1000, workerCards: 10_000, mutatorCards: 1000, rate: 100})
	log.WriteString("Iteration   1: 2.0 ns/op\n")
	log.repeat(3, interval{ms: 1000, workerCards: 50_000, mutatorCards: 4000, rate: 500})

	// Each interval lasts a second, and ends in a pause of 30 ms.
	test := onlyRun(t, analyzeText(t, log.String())).Test
	want := []*result.Phase{{
		Iterations: 1, Score: new(1.0), RefinedCards: new(uint64(2 * 10_000)), Rate: new(100.0),
		MutatorCards: new(uint64(2 * 1000)), Pauses: new(uint64(2)), PauseMs: new(2 * 30.0),
	}, {
		Iterations: 1, Score: new(2.0), RefinedCards: new(uint64(3 * 50_000)), Rate: new(500.0),
		MutatorCards: new(uint64(3 * 4000)), Pauses: new(uint64(3)), PauseMs: new(3 * 30.0),
	}}
	if diff := cmp.Diff(want, []*result.Phase{test.Warmup, test.Measurement}); diff != "" {
		t.Error(diff)
	}
}

func TestAForkWhoseFirstLineComesLateIsNotJMHsOwnJVM(t *testing.T) {
	res := analyzeText(t, "# JMH version: 1.37\n# Benchmark: a.B.c\n# Fork: 1 of 1\nIteration   1: 2.0 ns/op\n"+
		"[5.000s][trace][gc,refine] Deactivated worker 0, cards: 1, refined 10, rate 1.00c/ms\n")
	wantOutline(t, res, "1 a.B.c fork 1: 0")
}

func TestAJVMOfItsOwnTakesNothingFromTheProbe(t *testing.T) {
	var probe synthetic
	res := analyzeText(t, "#Test Results (version 2)\ntest=A.java\n#section:script_messages\n"+
		probe.header("21", 2, 2).String()+"#section:main\nMode: othervm\n"+stopping(1, 0))
	if jdk := onlyRun(t, res).JDK; jdk != nil {
		t.Errorf("a JVM with options of its own has the probe's header, from JDK %s", *jdk)
	}
}

func TestALeftOutHelperKeepsItsPlaceAmongTheRuns(t *testing.T) {
	text := "#Test Results (version 2)\ntest=A.java\n"
	for i, section := range []string{"compile", "main", "main", "compile", "main"} {
		text += "#section:" + section + "\n" + life(i+1, i+1)
	}
	want := []result.LeftOutHelper{{Role: result.HelperBuildTool}, {Role: result.HelperBuildTool, RunsBefore: 2}}
	if got := analyzeText(t, text).Inputs[0].Helpers; !slices.Equal(got, want) {
		t.Error(got)
	}
}

// runsObserved counts an observer's events by their file and run.
type runsObserved map[string]int

func (runsObserved) Flush() error { return nil }

func (o runsObserved) Observe(r *refine.Record) error {
	o[fmt.Sprint(filepath.Base(r.Path), " run ", r.Run)]++
	return nil
}

func TestARecordedHelpersEventsReachNoObserver(t *testing.T) {
	fileOf := func(pid int) string {
		return string(recorded.Lines(recorded.Beside{File: "gc.log", PID: pid})) + life(pid, pid)
	}
	launcher := fileOf(1) + string(recorded.Lines(recorded.Helper(result.HelperLauncher)))
	dir := t.TempDir()
	for name, text := range map[string]string{"gc-1.log": launcher, "gc-2.log": fileOf(2), "gc.log": fileOf(3)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	observed := runsObserved{}
	res, err := refine.AnalyzeWith(t.Context(), refine.Options{Observer: observed}, dir)
	if err != nil || !maps.Equal(observed, runsObserved{"gc-2.log run 1": 2, "gc.log run 2": 2}) {
		t.Fatal(observed, err)
	}
	wantHelpers(t, res, map[result.HelperRole]int{result.HelperLauncher: 1})

	// In concatenated files, the first JVM's role must not spread to the others.
	joined := filepath.Join(dir, "joined.txt")
	if err := os.WriteFile(joined, []byte(launcher+fileOf(2)), 0o600); err != nil {
		t.Fatal(err)
	}
	res, err = refine.AnalyzeWith(t.Context(), refine.Options{Observer: observed}, joined)
	if err != nil || *onlyRun(t, res).Total.RefinedCards != 2 {
		t.Error(err)
	}
}
