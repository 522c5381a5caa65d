package refine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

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
		if *test.Score != (1099.479+714.736)/2 || *test.Warmup.Score != 1551.568 || *test.BenchmarkScore != 914.161 || *test.Unit != "ns/op" {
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
	if got := test.Test; *got.Score != 12.5 || got.Profile["gc.alloc.rate"].Score != 1e-4 || got.Profile["gc.count"].Unit != "counts" ||
		got.Label() != "org.openjdk.bench.Alloc.small kind=a, b size=8" || *test.Build != "fastdebug" {
		t.Errorf("%+v", got)
	}
}

func TestJtregsCutIsAGapAndSpoilsNoNumber(t *testing.T) {
	text := testLog(t, "tests/jtreg/gc/g1/TestOverflow.jtr")
	res := analyzeText(t, text)
	if !strings.Contains(res.Warnings[0].Message, "javatest.maxOutputSize") {
		t.Error(res.Warnings)
	}
	cutInNumber := strings.Replace(text, "Concurrent refinement: wanted 2, cards: 13056, predicted: 529801, time\n", "Activated worker 9, current: 13\n", 1)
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
