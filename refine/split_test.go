package refine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/result"
)

func cardsByRun(res *result.Result) []uint64 {
	var cards []uint64
	for _, run := range res.Runs {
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
		"one-run/decorators/default.log":     oneRunCards,
		"one-run/decorators/none.log":        oneRunCards,
		"one-run/decorators/time.log":        oneRunCards,
		"one-run/decorators/uptimenanos.log": oneRunCards, "one-run/wrapped/application-output.log": oneRunCards,
		"awkward/selector-trace-jdk21.log": traceCards, "releases/jdk09.log": 1794304,
	} {
		text := testLog(t, name)
		headless := without(text, "Using G1", "CardTable", "Version", "CPUs", "Workers: ", "Initial Ref", "region size")
		for _, text := range []string{text, headless} {
			res := analyzeText(t, text+anotherJVM(text)+text)
			got := cardsByRun(res)
			if !slices.Equal(got, []uint64{cards, cards, cards}) || strings.Contains(warningCodes(res), "interleaved") {
				t.Errorf("%s: %v, %s", name, got, warningCodes(res))
			}
		}
	}
}

func TestLateLinesAndClockChangesBeginNoNewRun(t *testing.T) {
	const span = "Deactivated worker 0, cards: 1, refined 10, rate 1.00c/ms\n"
	for _, c := range []struct {
		leads    []string
		seconds  float64
		warnings string
	}{
		{[]string{"[0.500s]", "[0.200s]", "[0.600s]"}, 0.4, ""},
		{[]string{"[100.000s]", "[98.500s]", "[101.000s]"}, 2.5, ""},
		{[]string{"[2026-10-25T02:59:59.000+0200]", "[2026-10-25T02:00:00.000+0100]",
			"[2026-10-25T02:00:01.000+0100]"}, 2, ""},
		{[]string{"[2026-10-25T12:00:00.000+0000]", "[2026-10-25T11:00:00.000+0000]",
			"[2026-10-25T11:00:01.000+0000]"}, 1, "clock-step"},
		{[]string{"[2026-10-25T12:00:00.000+0000][5.000s]", "[2026-10-25T11:00:00.000+0000][6.000s]",
			"[2026-10-25T11:00:01.000+0000][7.000s]"}, 2, ""},
	} {
		res := analyzeText(t, strings.Join(c.leads, " "+span)+" "+span)
		run := onlyRun(t, res)
		if *run.Total.RefinedCards != 30 || fmt.Sprintf("%.3f", *run.Seconds()) != fmt.Sprintf("%.3f", c.seconds) ||
			warningCodes(res) != c.warnings {
			t.Errorf("%v: %v s, %v", c.leads, *run.Seconds(), res.Warnings)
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
		res := analyzeText(t, dressed)
		got := slices.Sorted(slices.Values(cardsByRun(res)))
		if !slices.Equal(got, twoJVMsCards) || len(res.Warnings) > 0 {
			t.Errorf("%s: %v, %v", name, got, res.Warnings)
		}
	}
	oneIsOlder := regexp.MustCompile(`(?m)^\[(.*s\]\[21696)`).ReplaceAllString(text, "[50$1")
	for name, dressed := range map[string]string{
		"nothing":                 pid.ReplaceAllString(text, "$1"),
		"nothing, and no pauses":  without(pid.ReplaceAllString(text, "$1"), "GC("),
		"nothing, ages far apart": pid.ReplaceAllString(oneIsOlder, "$1"),
	} {
		res := analyzeText(t, dressed)
		last := res.Runs[len(res.Runs)-1]
		if !strings.Contains(warningCodes(res), "interleaved") || last.Verdict != result.VerdictUnknown ||
			len(res.Runs) > 4 {
			t.Errorf("told apart by %s: %d runs, %s, %v", name, len(res.Runs), last.Verdict, res.Warnings)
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
	res := analyzeText(t, strings.Join(slices.Delete(lines, 1000, 2000), ""))
	if run := onlyRun(t, res); warningCodes(res) != "gap" || run.Gaps == 0 {
		t.Errorf("%v", res.Warnings)
	}
}

func TestIDsThatStartOverWhileUptimeGoesOnAreOneJVM(t *testing.T) {
	log := new(synthetic).header("21", 8, 8)
	for range 3 {
		log.repeat(60, calm).gc = 0
	}
	if res := analyzeText(t, log.String()); onlyRun(t, res).Verdict != result.VerdictHealthy || len(res.Warnings) > 0 {
		t.Error(res.Warnings)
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
	if got := failures(gate.Check(blend, gate.Limits{MinRate: new(1.0)})); !strings.Contains(got, "several JVMs") {
		t.Error(got)
	}
	paths := []string{logs + "awkward/selector-info-jdk21.log", logs + "releases/jdk21.log"}
	res := analyzePaths(t, paths...)
	named, found := failures(gate.Check(res, gate.Limits{Required: paths})),
		failures(gate.Check(res, gate.Limits{}))
	if named == "" || found != "" {
		t.Errorf("%q, %q", named, found)
	}
}
