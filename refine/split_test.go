package refine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

func cardsByRun(result *refine.Result) []uint64 {
	var cards []uint64
	for _, run := range result.Runs {
		cards = append(cards, *run.Total.RefinedCards)
	}
	return cards
}

// From expected.json.
const (
	oneRunCards = 436996
	traceCards  = 685140
)

var twoJVMsCards = []uint64{279375, 841713}

func TestARestartBeginsANewRun(t *testing.T) {
	for name, cards := range map[string]uint64{
		"one-run/decorators/default.log": oneRunCards, "one-run/decorators/none.log": oneRunCards, "one-run/decorators/time.log": oneRunCards,
		"one-run/decorators/uptimenanos.log": oneRunCards, "one-run/wrapped/application-output.log": oneRunCards,
		"awkward/selector-trace-jdk21.log": traceCards, "releases/jdk09.log": 1794304,
	} {
		text := testLog(t, name)
		for _, text := range []string{text, without(text, "Using G1", "CardTable", "Version", "CPUs", "Workers: ", "Initial Ref", "region size")} {
			result := analyzeText(t, text+anotherJVM(text)+text)
			if got := cardsByRun(result); !slices.Equal(got, []uint64{cards, cards, cards}) || strings.Contains(warningCodes(result), "interleaved") {
				t.Errorf("%s: %v, %s", name, got, warningCodes(result))
			}
		}
	}
}

func TestDisorderAndClockChangesDoNot(t *testing.T) {
	const span = "Deactivated worker 0, cards: 1, refined 10, rate 1.00c/ms\n"
	for _, c := range []struct {
		leads    []string
		seconds  float64
		warnings string
	}{
		{[]string{"[0.500s]", "[0.200s]", "[0.600s]"}, 0.4, ""},
		{[]string{"[100.000s]", "[98.500s]", "[101.000s]"}, 2.5, ""},
		{[]string{"[2026-10-25T02:59:59.000+0200]", "[2026-10-25T02:00:00.000+0100]", "[2026-10-25T02:00:01.000+0100]"}, 2, ""},
		{[]string{"[2026-10-25T12:00:00.000+0000]", "[2026-10-25T11:00:00.000+0000]", "[2026-10-25T11:00:01.000+0000]"}, 1, "clock-step"},
		{[]string{"[2026-10-25T12:00:00.000+0000][5.000s]", "[2026-10-25T11:00:00.000+0000][6.000s]", "[2026-10-25T11:00:01.000+0000][7.000s]"}, 2, ""},
	} {
		result := analyzeText(t, strings.Join(c.leads, " "+span)+" "+span)
		if run := onlyRun(t, result); *run.Total.RefinedCards != 30 || fmt.Sprintf("%.3f", *run.Seconds()) != fmt.Sprintf("%.3f", c.seconds) || warningCodes(result) != c.warnings {
			t.Errorf("%v: %v s, %v", c.leads, *run.Seconds(), result.Warnings)
		}
	}
}

func TestJVMsOnOneStream(t *testing.T) {
	text := testLog(t, "awkward/two-jvms.log")
	pid := regexp.MustCompile(`(?m)^(\[[\d.]+s\])\[(\d+)\]`)
	for name, dressed := range map[string]string{
		"pid and tid":       pid.ReplaceAllString(text, "$1[$2][7]"),
		"hosts, both pid 1": pid.ReplaceAllString(text, "$1[host$2][1]"),
		"Compose":           pid.ReplaceAllString(text, "app-$2  | $1"),
		"kubectl":           pid.ReplaceAllString(text, "[pod/app-$2/jvm] $1"),
		"journald":          pid.ReplaceAllString(text, "Mar 05 09:00:00 db java[$2]: $1"),
		"no header":         without(text, "Using G1", "gc,init", "Initial Ref"),
	} {
		result := analyzeText(t, dressed)
		if got := slices.Sorted(slices.Values(cardsByRun(result))); !slices.Equal(got, twoJVMsCards) || len(result.Warnings) > 0 {
			t.Errorf("%s: %v, %v", name, got, result.Warnings)
		}
	}
	for name, dressed := range map[string]string{
		"nothing":                 pid.ReplaceAllString(text, "$1"),
		"nothing, and no pauses":  without(pid.ReplaceAllString(text, "$1"), "GC("),
		"nothing, ages far apart": pid.ReplaceAllString(regexp.MustCompile(`(?m)^\[(.*s\]\[21696)`).ReplaceAllString(text, "[50$1"), "$1"),
	} {
		result := analyzeText(t, dressed)
		last := result.Runs[len(result.Runs)-1]
		if !strings.Contains(warningCodes(result), "interleaved") || last.Verdict != refine.VerdictUnknown || len(result.Runs) > 4 {
			t.Errorf("told apart by %s: %d runs, %s, %v", name, len(result.Runs), last.Verdict, result.Warnings)
		}
	}
}

func TestAnApplicationsWordsChangeNothing(t *testing.T) {
	lines := strings.SplitAfter(testLog(t, "one-run/decorators/default.log"), "\n")
	lines[300] = "Using G1\nStopping 0\nVersion: 1.0 (release)\nloading | " + lines[300]
	for i := 400; i < 500; i++ {
		lines[i] = "Mar 05 main worker[3]: " + lines[i]
	}
	if got := cardsByRun(analyzeText(t, strings.Join(lines, ""))); !slices.Equal(got, []uint64{oneRunCards}) {
		t.Error(got)
	}
}

func TestMissingCollectionsAreAGap(t *testing.T) {
	lines := strings.SplitAfter(testLog(t, "scenarios/jdk17-quiet.log"), "\n")
	result := analyzeText(t, strings.Join(slices.Delete(lines, 1000, 2000), ""))
	if run := onlyRun(t, result); warningCodes(result) != "gap" || run.Gaps == 0 {
		t.Errorf("%v", result.Warnings)
	}
}

func TestIDsThatStartOverWhileUptimeGoesOnAreOneJVM(t *testing.T) {
	log := new(synthetic).header("21", 8, 8)
	for range 3 {
		log.repeat(60, calm).gc = 0
	}
	if result := analyzeText(t, log.String()); onlyRun(t, result).Verdict != refine.VerdictHealthy || len(result.Warnings) > 0 {
		t.Error(result.Warnings)
	}
}

func TestARestartShowsByItsIDsAloneUnderAWallClock(t *testing.T) {
	text := testLog(t, "one-run/decorators/time.log")
	later := strings.Join(strings.SplitAfter(strings.ReplaceAll(text, "T16:03", "T16:04"), "\n")[200:], "")
	if got := cardsByRun(analyzeText(t, text+later)); len(got) != 2 {
		t.Error(got)
	}
}

func TestCheckRefusesABlendAndANamedLogWithoutLines(t *testing.T) {
	blend := analyzeText(t, regexp.MustCompile(`\[2169.\]`).ReplaceAllString(testLog(t, "awkward/two-jvms.log"), ""))
	if got := failures(refine.Check(blend, refine.Limits{MinRate: new(1.0)})); !strings.Contains(got, "blend") {
		t.Error(got)
	}
	paths := []string{logs + "awkward/selector-gc-star-jdk21.log", logs + "releases/jdk21.log"}
	result := analyzePaths(t, paths...)
	if named, found := failures(refine.Check(result, refine.Limits{Required: paths})), failures(refine.Check(result, refine.Limits{})); named == "" || found != "" {
		t.Errorf("%q, %q", named, found)
	}
}
