package harness

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/result"
)

// read gives h the lines of text, and returns the numbers of those that are each kind of boundary.
func read(h *Reader, text string) map[Boundary][]int {
	boundaries := map[Boundary][]int{}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\n"), "\n") {
		if boundary := h.Read([]byte(line)); boundary != None {
			boundaries[boundary] = append(boundaries[boundary], i+1)
		}
	}
	return boundaries
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

const jmhHeading = `
# JMH version: 1.37
# Measurement: 2 iterations, 1 s each
# Benchmark mode: Throughput, ops/time
# Benchmark: a.B.store
# Parameters: (size = 10)
`

// twoForks has forks whose measured iterations average 15 and 35, and a table with their mean of 25.
const twoForks = jmhHeading + `# Fork: 1 of 2
# Warmup Iteration   1: 1.000 ops/s
Iteration   1: 10.000 ops/s
Iteration   2: 
20.000 ops/s
# Fork: 2 of 2
Iteration   1: 30.000 ops/s
Iteration   2: 40.000 ops/s
# Run complete. Total time: 00:00:05

Benchmark         (size)   Mode  Cnt   Score    Error   Units
B.store               10  thrpt    4  25.000 ±  9.000   ops/s
B.store:gc.count      10  thrpt    4     NaN           counts
B.other              N/A   avgt    4   0.500 ±  0.100   ns/op
`

func outputOf(text string) *JMHOutput {
	var o JMHOutput
	_, _ = o.Write([]byte(text)) // It never fails.
	return &o
}

// scoresOf returns each fork's own score and its benchmark's.
func scoresOf(o *JMHOutput) []string {
	var scores []string
	for _, fork := range o.Forks() {
		scores = append(scores, number(fork.Score)+" of "+number(fork.BenchmarkScore))
	}
	return scores
}

func number(value *float64) string {
	if value == nil {
		return "none"
	}
	return fmt.Sprint(*value)
}

func TestJMHMarksWhereForksAndPhasesBegin(t *testing.T) {
	want := map[Boundary][]int{NewHarness: {1}, NewJVM: {4, 6, 11, 14}, NewPhase: {7, 8, 12}}
	wantEqual(t, "boundaries", read(new(Reader), twoForks), want)
}

func TestAForkIsScoredByItsMeasurementAlone(t *testing.T) {
	o := outputOf(twoForks)
	wantEqual(t, "scores", scoresOf(o), []string{"15 of 25", "35 of 25"})
	fork := o.Forks()[0]
	if fork.Label() != "a.B.store size=10" || *fork.Mode != "thrpt" || *fork.Warmup.Score != 1 || *fork.Fork != 1 {
		t.Errorf("%+v", fork)
	}
}

func TestTheTableGivesOnlyPrimaryScores(t *testing.T) {
	scores := outputOf(twoForks).Scores()
	wantEqual(t, "scores", scores, []JMHScore{{"B.store", "thrpt", 25, "ops/s"}, {"B.other", "avgt", 0.5, "ns/op"}})
	if scores[0].LowerIsBetter() || !scores[1].LowerIsBetter() {
		t.Error("a throughput is better when higher, and a time when lower")
	}
}

func TestJMHReadsAlikeBehindAnyPrefix(t *testing.T) {
	for tool, prefix := range map[string]string{
		"sbt":            "[info] ",
		"sbt in colour":  "\x1b[0m[\x1b[0m\x1b[0minfo\x1b[0m] \x1b[0m",
		"Maven":          "[INFO] ",
		"Gradle --debug": "2026-03-05T09:00:00.000+0000 [QUIET] [system.out] ",
		"Ant":            "     [java] ",
		"TeamCity":       "[09:00:00]\t [Step 1/1]\t",
		"docker build":   "#12 3.456 ",
		"Compose":        "bench-1  | ",
		"grep":           "jmh.txt:",
	} {
		o := outputOf(strings.ReplaceAll(twoForks, "\n", "\r\n"+prefix))
		wantEqual(t, tool, scoresOf(o), []string{"15 of 25", "35 of 25"})
		wantEqual(t, tool+"'s rows", len(o.Scores()), 2)
	}
}

func TestOutputMayComeInPiecesOfAnySize(t *testing.T) {
	for size := 1; size <= 40; size++ {
		var o JMHOutput
		for piece := range slices.Chunk([]byte(twoForks), size) {
			if n, err := o.Write(piece); n != len(piece) || err != nil {
				t.Fatal(n, err)
			}
		}
		wantEqual(t, fmt.Sprint("pieces of ", size), scoresOf(&o), []string{"15 of 25", "35 of 25"})
	}
}

func TestAForkThatLostAScoreHasNone(t *testing.T) {
	withoutCount := strings.Replace(twoForks, "2 iterations", "", 1)
	for lost, text := range map[string]string{
		"the first score":     strings.Replace(twoForks, "10.000 ops/s", "", 1),
		"the last score":      strings.Replace(twoForks, "20.000 ops/s", "", 1),
		"a score and a title": strings.Replace(twoForks, "10.000 ops/s\nIteration   2: ", "", 1),
		"the first title":     strings.Replace(withoutCount, "Iteration   1: 10.000", "", 1),
	} {
		wantEqual(t, lost, scoresOf(outputOf(text)), []string{"none of 25", "35 of 25"})
	}
}

func TestAResultGivesTheScoreWithoutATable(t *testing.T) {
	for _, form := range []string{
		"  25.000 ±(99.9%) 9.000 ops/s [Average]",
		"  N = 4\n  mean =     25.000 ±(99.9%) 9.000 ops/s",
	} {
		text, _, _ := strings.Cut(twoForks, "# Run complete")
		text += "Result \"a.B.store\":\n" + form + "\nSecondary result \"a.B.store:gc.count\":\n  7.000 ops/s\n"
		wantEqual(t, form, scoresOf(outputOf(text)), []string{"15 of 25", "35 of 25"})
	}
}

func TestATinyScoreIsNotRoundedToZero(t *testing.T) {
	text := jmhHeading + "# Fork: 1 of 1\nIteration   1: ≈ 10⁻⁸ s/op\nIteration   2: ≈ 10⁻⁸ s/op\n"
	wantEqual(t, "scores", scoresOf(outputOf(text)), []string{"1e-08 of none"})
}

func TestALaterTableLeavesEarlierForksAlone(t *testing.T) {
	again := strings.Replace(twoForks, "25.000", "99.000", 1)
	wantEqual(t, "scores", scoresOf(outputOf(twoForks+again)), []string{"15 of 25", "35 of 25", "15 of 99", "35 of 99"})
}

func TestAForkWaitsOnlyForItsOwnTable(t *testing.T) {
	var h Reader
	before, after, _ := strings.Cut(twoForks, "# Run complete")
	read(&h, before)
	fork := h.Context().Test
	if !h.MayAddTo(fork) {
		t.Error("the table is still to come")
	}
	read(&h, after)
	if h.MayAddTo(fork) {
		t.Error("the table has ended")
	}
}

func TestAForkWithoutAProcessPairsUpWithNoJVM(t *testing.T) {
	o := outputOf(jmhHeading + `# Fork: 1 of 3
<failed to invoke the VM, caught IOException: no such file>
# Fork: 2 of 3
<forked VM failed with exit code 1>
# Fork: 3 of 3
<html>the benchmark's own output</html>
`)
	forks := o.Forks()
	if len(forks) != 2 || *forks[0].Fork != 2 || *forks[0].Status != result.StatusFailed || forks[1].Status != nil {
		t.Errorf("%+v", forks)
	}
}

func TestEachJtregSectionSaysWhatItsJVMIsFor(t *testing.T) {
	var h Reader
	read(&h, "#Test Results (version 2)\nexecStatus=Failed. Unexpected exit\n"+`test=gc/g1/TestA.java\#id0`)
	for section, want := range map[string]result.HelperRole{
		"script_messages": result.HelperProbe, "build": result.HelperBuildTool, "compile": result.HelperBuildTool,
		"main": result.NoHelper, "driver": result.NoHelper, "junit": result.NoHelper, "testng": result.NoHelper,
		"shell": result.NoHelper,
	} {
		boundaries := read(&h, "#section:"+section+"\ntest=the test's own output")
		wantEqual(t, section, boundaries, map[Boundary][]int{NewJVM: {1}})
		context := h.Context()
		wantEqual(t, section, context.Role, want)
		if context.Test.Name != "gc/g1/TestA.java#id0" || *context.Test.Status != "failed" || context.IsAgent {
			t.Errorf("%s: %+v", section, context.Test)
		}
		read(&h, "Mode: agentvm")
		if !h.Context().IsAgent {
			t.Errorf("%s is not in an agent", section)
		}
	}
}

func TestJtregsConsoleGivesTheStatusLast(t *testing.T) {
	var h Reader
	read(&h, "TEST: gc/TestA.java\nTEST JDK: /opt/jdk\nACTION: compile -- Passed. Compilation successful")
	wantEqual(t, "javac's role", h.Context().Role, result.HelperBuildTool)
	read(&h, "ACTION: main -- Failed. Execution failed")
	context := h.Context()
	if context.Role != result.NoHelper || context.Test.Name != "gc/TestA.java" || !h.MayAddTo(context.Test) {
		t.Errorf("%+v", context)
	}
	read(&h, "TEST RESULT: Failed. Execution failed")
	if *context.Test.Status != result.StatusFailed || h.IsActive() {
		t.Errorf("%+v", context.Test)
	}
}

func TestAnApplicationsTextIsNoHarness(t *testing.T) {
	var h Reader
	text := "# Fork: 1 of 1\nIteration   1: 10.000 ops/s\n#section:main\nTEST: one\nTEST: two\n\nTEST JDK: 21"
	if boundaries := read(&h, text); len(boundaries) > 0 || h.IsActive() {
		t.Errorf("boundaries: %v", boundaries)
	}
	read(&h, "# Benchmark: my own")
	if h.Context().IsOutsideFork {
		t.Error("one line makes the application JMH's launcher")
	}
}

func TestJtregsDirectoriesAreKnownByTheirFiles(t *testing.T) {
	dirs := FindJtregDirs([]string{
		"ci/JTwork/jtData/log.txt", "ci/JTwork/gc/TestA.jtr", "ci/JTreport/reportdir.dat", "all.zip!/jtData/wdinfo",
	})
	for file, want := range map[string]bool{
		"ci/JTwork/jtreg.policy": true, "ci/JTwork/scratch/0/out.txt": true, "ci/JTreport/html/index.html": true,
		"all.zip!/classes/notes.txt": true, "elsewhere/TestA.d/main.0.jta": true,
		"ci/notes.txt": false, "ci/JTwork2/notes.txt": false, "notes.txt": false,
	} {
		wantEqual(t, file, dirs.Contains(file), want)
	}
	if !FindJtregDirs([]string{"jtData/log.txt"}).Contains("jtreg.policy") {
		t.Error("the current directory may be the work directory")
	}
	if !dirs.IsCopy("ci/JTwork/gc/TestA.jtr.xml") || dirs.IsCopy("ci/JTwork/gc/TestB.jtr.xml") {
		t.Error("only the XML of a .jtr file that is read is a copy")
	}
}

func FuzzJMHOutput(f *testing.F) {
	f.Add(twoForks)
	f.Add(jmhHeading + "# Fork: 1 of 1\n<forked VM failed with exit code 1>\n<stdout last='20 lines'>\n</stdout>\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, fork := range outputOf(text).Forks() {
			if fork.Name == "" || fork.Score != nil && fork.Unit == nil {
				t.Errorf("%+v", fork)
			}
		}
	})
}
