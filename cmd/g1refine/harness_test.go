package main

import (
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

var (
	jtregOtherVM = testdata("harness/jtreg-othervm.tar.gz")
	jtregAgentVM = testdata("harness/jtreg-agentvm.tar.gz")
	jmhCases     = testdata("harness/jmh-jdk21.txt.gz")
)

// manualsCommand returns the command in the manual's page on tests that starts with these words.
func manualsCommand(t *testing.T, start string) string {
	t.Helper()
	page := strings.ReplaceAll(read(t, root+"/docs/tests-and-ci.md"), "\\\n", "")
	command := regexp.MustCompile("```sh\n(" + regexp.QuoteMeta(start) + ".*)").FindStringSubmatch(page)
	if command == nil {
		t.Fatalf("the manual has no command that starts with %q", start)
	}
	return command[1]
}

func TestTheManualGivesHarnessesTheWholeLoggingOption(t *testing.T) {
	for start, option := range map[string]string{
		"jtreg ":                   "'-vmoption:" + refine.ConsoleLogOption + "'",
		"java -jar benchmarks.jar": "-jvmArgsAppend '" + refine.ConsoleLogOption + "'",
	} {
		if command := manualsCommand(t, start); !strings.Contains(command, option) {
			t.Errorf("%s lacks %s", command, option)
		}
	}
}

func TestEveryCommandLeavesHelpersOutAndSaysSoOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, command := range []string{
		"summary", "summary --format csv", "diagnose", "pauses", "pauses --format csv", "events", "plot -o p.svg",
		"report -o r.html", "batch --no-pages -o out", "check --min-rate 1",
	} {
		arguments := append(strings.Fields(command), jtregAgentVM)
		o := g1refine(t, arguments...).want(t, exitDone)
		if strings.Count(o.stderr, "left out 6 helper JVMs") != 1 || strings.Contains(o.stderr, "warning") {
			t.Errorf("%s: %s", command, o.stderr)
		}
		if strings.Contains(o.stdout, "agent.trace") || strings.Contains(o.stdout, `"run":3`) {
			t.Errorf("%s shows a helper", command)
		}
		if o := g1refine(t, append(arguments, "--helpers")...); strings.Contains(o.stderr, "left out") {
			t.Errorf("%s --helpers: %s", command, o.stderr)
		}
	}
	if runs := load(t, g1refine(t, "--format", "json", "--helpers", jtregAgentVM).stdout).Runs; len(runs) != 2+6 {
		t.Errorf("%d runs with --helpers", len(runs))
	}
}

func TestJtregsOwnFilesGetNoWarning(t *testing.T) {
	o := g1refine(t, jtregOtherVM).want(t, exitDone, "left out 9 helper JVMs", "Spawns.jtr", "Serial, not G1")
	if strings.Contains(o.stderr, "jtData") || strings.Contains(o.stderr, ".jta") {
		t.Error(o.stderr)
	}
}

func TestAWorkDirectoryHidesNoFileOutsideItAndCountsNoTestTwice(t *testing.T) {
	t.Chdir(t.TempDir())
	jtr := read(t, testdata("tests/jtreg/gc/g1/TestSteady.jtr"))
	for name, text := range map[string]string{
		"JTwork/jtData/log.txt": "started\n", "JTwork/jtreg.policy": "grant {};\n", "JTreport/reportdir.dat": "",
		"JTreport/text/summary.txt": "passed\n", "JTwork/A.jtr": jtr, "JTwork/A.jtr.xml": "<system-out>\n" + tinyLog,
		"JTwork/scratch/gc.log": tinyLog, "notes.txt": "words\n",
	} {
		write(t, name, text)
	}
	o := g1refine(t, "--format", "json", ".").want(t, exitDone, "notes.txt: no refinement lines")
	if res := load(t, o.stdout); len(res.Runs) != 2 || len(res.Inputs) != 3 || strings.Count(o.stderr, "warning") != 1 {
		t.Errorf("%d runs in %v\n%s", len(res.Runs), res.Inputs, o.stderr)
	}
}

func TestOnlyHelpersIsExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "A.jtr", "#Test Results (version 2)\ntest=A.java\n#section:compile\n"+tinyLog)
	g1refine(t, "A.jtr").want(t, exitNoRefinement, "left out 1 helper JVM ", "add --helpers")
	g1refine(t, "--helpers", "A.jtr").want(t, exitDone, "A.java (helper: build-tool)")
}

func TestATestWithoutLoggingIsGivenTheOptionForStdout(t *testing.T) {
	g1refine(t, testdata("tests/jtreg/gc/g1/TestNoLogging.jtr")).want(t, exitNoRefinement, refine.ConsoleLogOption)
}

func TestFailedForksAreNotBlamedOnLogging(t *testing.T) {
	o := g1refine(t, testdata("harness/jmh-fork-failed.txt")).want(t, exitNoRefinement, "could not be started")
	if strings.Contains(o.stderr, "logging") || strings.Contains(o.stderr, "-Xlog") {
		t.Error(o.stderr)
	}
}

func TestHarnessOutputPassesAgainstItsOwnResult(t *testing.T) {
	t.Chdir(t.TempDir())
	failedForks := testdata("harness/jmh-benchmark-fails.txt.gz")
	for _, input := range []string{jtregOtherVM, jtregAgentVM, jmhCases, failedForks} {
		for _, flags := range [][]string{nil, {"--helpers"}} {
			g1refine(t, append([]string{"--format", "json", "-o", "base.json", input}, flags...)...).want(t, exitDone)
			g1refine(t, append([]string{"check", "--baseline", "base.json", input}, flags...)...).want(t, exitDone)
		}
	}
}

func TestABaselineThatCountsHelpersAsRunsStillWorks(t *testing.T) {
	t.Chdir(t.TempDir())
	for mode, input := range map[string]string{"othervm": jtregOtherVM, "agentvm": jtregAgentVM} {
		file, err := os.Open(testdata("harness/baseline-0ade7ae-" + mode + ".json.gz"))
		must(t, err)
		unzipped, err := gzip.NewReader(file)
		must(t, err)
		baseline, err := io.ReadAll(unzipped)
		must(t, err)
		must(t, file.Close())

		// With no tolerance, a run passes only if it is held to the very same JVM, and not to a median with javac.
		write(t, "base.json", string(baseline))
		o := g1refine(t, "check", "--baseline", "base.json", "--tolerance", "0", input).want(t, exitDone)
		if strings.Contains(o.stdout, "skipped") {
			t.Errorf("%s: the helpers are missed:\n%s", mode, o.stdout)
		}
		faster := regexp.MustCompile(`("basis": "\w+",\s+"mean": )`).ReplaceAllString(string(baseline), "${1}9")
		write(t, "base.json", faster)
		g1refine(t, "check", "--baseline", "base.json", input).want(t, exitCheckFailed, "rate")
	}
}

func TestABatchOfUnlikeBenchmarksHasNoOutlier(t *testing.T) {
	t.Chdir(t.TempDir())
	o := g1refine(t, "batch", "--no-pages", "-o", "out", jmhCases).want(t, exitDone, "10 runs", "13,444 ops/ms")
	if strings.Contains(o.stdout, "Outlier") {
		t.Error(o.stdout)
	}
	// The table has the worst case first, and one row for the two forks of each.
	worst, calm := strings.Index(o.stdout, "size=3000000 value=young"), strings.Index(o.stdout, "Alloc.alloc")
	if worst < 0 || calm < worst || strings.Count(o.stdout, "Alloc.alloc") != 1 {
		t.Error(o.stdout)
	}
	rows, err := csv.NewReader(strings.NewReader(read(t, "out/summary.csv"))).ReadAll()
	if err != nil || len(rows) != 1+10 {
		t.Errorf("%d rows: %v", len(rows), err)
	}
}

func TestARecordingsNamedFileLeadsToItsOtherJVMs(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "gc.log", tinyLog)
	write(t, "gc-2.log", tinyLog) // Only its name is like that of a recording's file.
	write(t, "gc-14315.log", "Recorded by g1refine: beside=gc.log\n"+tinyLog)
	g1refine(t, "diagnose", "gc.log").want(t, exitDone, "recorded beside gc.log, in gc-14315.log;")
	if o := g1refine(t, "diagnose", ".").want(t, exitDone); strings.Contains(o.stderr, "recorded beside") {
		t.Error(o.stderr)
	}
}
