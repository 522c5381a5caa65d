package refine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/result"
)

// threadRow matches a phase row of times, and captures its name, Avg, Max, Sum and number of threads.
var threadRow = regexp.MustCompile(`GC\(\d+\) +([A-Za-z -]+) \(ms\): +` +
	`Min: *[\d.]+, Avg: *([\d.]+), Max: *([\d.]+), Diff: *[\d.]+, Sum: *([\d.]+), Workers: (\d+)`)

func number(tb testing.TB, text string) float64 {
	tb.Helper()
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		tb.Fatal(err)
	}
	return v
}

// logsWithPhaseRows returns the names of the real logs that have the rows on scanning cards.
func logsWithPhaseRows(t *testing.T, patterns ...string) []string {
	t.Helper()
	var names []string
	for _, pattern := range patterns {
		paths, err := filepath.Glob(logs + pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			name := strings.TrimPrefix(filepath.ToSlash(path), logs)
			if text := testLog(
				t,
				name,
			); strings.Contains(text, "Scan RS (ms)") ||
				strings.Contains(text, "Scan Heap Roots (ms)") {
				names = append(names, name)
			}
		}
	}
	return names
}

// The mean over the GC threads is a lower bound of the time that scanning adds, and the slowest thread an upper one.
func TestTheCostLiesBetweenTheMeanAndTheSlowestThread(t *testing.T) {
	mergeRow := regexp.MustCompile(`\) +Merge (?:Optional )?Heap Roots: ([\d.]+)ms`)
	scanName := regexp.MustCompile(`^(Update RS|(Optional )?(Scan RS|Scan Heap Roots))$`)
	names := logsWithPhaseRows(t, "releases/*", "sources/phases-*", "causes/*.gz", "apps/*.gz", "explain/*.gz")
	if len(names) < 40 {
		t.Errorf("only %d logs have the rows", len(names))
	}
	for _, name := range names {
		text := testLog(t, name)
		var mergeMs, byMeanMs, bySlowestMs float64
		for _, row := range mergeRow.FindAllStringSubmatch(text, -1) {
			mergeMs += number(t, row[1])
		}
		for line := range strings.Lines(text) {
			if !strings.Contains(line, " RS (ms)") && !strings.Contains(line, "Heap Roots (ms)") {
				continue
			}
			if row := threadRow.FindStringSubmatch(line); row != nil && scanName.MatchString(row[1]) {
				byMeanMs += number(t, row[2])
				bySlowestMs += number(t, row[3])
			}
		}
		run := runOf(t, name)
		got := *run.Cost.PauseMs
		if *run.Cost.Basis != result.CostPhases || got < 0.995*(mergeMs+byMeanMs) || got > mergeMs+bySlowestMs+0.001 {
			t.Errorf("%s: %v ms by %s, want %v + %v to %v", name, got, *run.Cost.Basis, mergeMs, byMeanMs, bySlowestMs)
		}
		var periodsMs float64
		for _, period := range run.Periods {
			periodsMs += *period.Cost.PauseMs
		}
		if math.Abs(periodsMs-got) > 0.01 {
			t.Errorf("%s: the periods add up to %v ms, and the run to %v", name, periodsMs, got)
		}
	}
}

// The bounds are the cards' share of pause time by the rows' Avg and Max, from summing each log by script. Where the
// idle threads waited, the cost must be near the upper one.
func TestTheCardsShareOfPauseTime(t *testing.T) {
	for _, c := range []struct {
		name        string
		least, most float64
		verdict     result.Verdict
	}{
		{"explain/threads-2-jdk21.log.gz", 0.58, 0.64, result.VerdictAttention},
		{"explain/threads-32-jdk21.log.gz", 0.58, 0.64, result.VerdictAttention},
		{"explain/one-thread-scans-cards.log", 0.96, 0.97, result.VerdictAttention},
		{"explain/one-thread-code-roots.log", 0.008, 0.009, result.VerdictHealthy},
		{"apps/zookeeper-jdk17.log.gz", 0.51, 0.63, result.VerdictAttention},
		{"apps/jgrapht-jdk21.log.gz", 0.47, 0.51, result.VerdictAttention},
	} {
		run := runOf(t, c.name)
		if share := *run.Cost.PauseShare; share < c.least || share > c.most || run.Verdict != c.verdict {
			t.Errorf("%s: cards are %v of pause time, and the verdict is %s", c.name, share, run.Verdict)
		}
	}
}

// In this log every scanned card was pending. G1's own figure for them is a mean over 32 threads, most of them idle.
func TestIdleThreadsDoNotTurnPendingCardsIntoRememberedOnes(t *testing.T) {
	const name = "explain/threads-32-jdk21.log.gz"
	var loggedMs float64
	for _, line := range regexp.MustCompile(`actual: \d+ / ([\d.]+)ms`).FindAllStringSubmatch(testLog(t, name), -1) {
		loggedMs += number(t, line[1])
	}
	run := runOf(t, name)
	if got := *run.Pauses.PendingCardsMs; math.Abs(got-loggedMs) > 0.01 || *run.Cost.RememberedShare > 0.01 {
		t.Errorf("card_ms is %v, want %v; remembered cards are %v", got, loggedMs, *run.Cost.RememberedShare)
	}
}

// withIdleThreads rewrites a log as if each pause had further GC threads that found no work. They spend their time
// waiting in Termination, or else they start too late even for that.
func withIdleThreads(t *testing.T, random *rand.Rand, text string) string {
	t.Helper()
	idle := float64(1 + random.IntN(100))
	doWait := random.IntN(2) == 0
	var log strings.Builder
	var evacuationMs float64
	for line := range strings.Lines(text) {
		if _, ms, isEvacuation := strings.Cut(line, "   Evacuate Collection Set: "); isEvacuation {
			evacuationMs = number(t, strings.TrimSuffix(strings.TrimSpace(ms), "ms"))
		}
		before, _, isTimed := strings.Cut(line, "(ms):")
		if !isTimed || strings.Contains(line, "skipped") {
			log.WriteString(line)
			continue
		}
		row := threadRow.FindStringSubmatch(line)
		if row == nil {
			log.WriteString(line)
			continue
		}
		maxMs, sumMs, threads := number(t, row[3]), number(t, row[4]), number(t, row[5])+idle
		if row[1] == "Termination" && doWait {
			maxMs = max(maxMs, evacuationMs)
			sumMs += idle * evacuationMs
		}
		fmt.Fprintf(&log, "%s(ms): Min: 0.00, Avg: %.2f, Max: %.2f, Diff: %.2[3]f, Sum: %.2f, Workers: %.0f\n",
			before, min(sumMs/threads, maxMs), maxMs, sumMs, threads)
	}
	return log.String()
}

func TestIdleThreadsChangeNeitherTheCostNorTheVerdict(t *testing.T) {
	names := logsWithPhaseRows(t, "releases/jdk[12]1.log", "releases/jdk[12]7.log", "releases/jdk09.log",
		"sources/phases-*", "explain/threads-2-*", "explain/one-thread-*", "explain/coarse-*", "apps/zookeeper-*")
	for seed, name := range names {
		random := rand.New(rand.NewPCG(30, uint64(seed)))
		text := testLog(t, name)
		if random.IntN(2) == 0 { // G1's own figure is then worked out from the rows, and so falls.
			text = without(text, "gc,ergo,refine")
		}
		want := onlyRun(t, analyzeText(t, text))
		for range 3 {
			got := onlyRun(t, analyzeText(t, withIdleThreads(t, random, text)))
			if diff := cmp.Diff(want.Cost, got.Cost); diff != "" || got.Verdict != want.Verdict {
				t.Errorf("%s: %s became %s\n%s", name, want.Verdict, got.Verdict, diff)
			}
			if isFromRows := *want.Pauses.CardBasis == result.CardBasisPhases; isFromRows &&
				*got.Pauses.PendingCardsMs >= *want.Pauses.PendingCardsMs {
				t.Errorf("%s: the test added no idle threads", name)
			}
		}
	}
}

func TestPhaseRowsAloneGiveTheCost(t *testing.T) {
	var rows strings.Builder
	for line := range strings.Lines(testLog(t, "releases/jdk21.log")) {
		if strings.Contains(line, "gc,phases") {
			rows.WriteString(line)
		}
	}
	got, want := onlyRun(t, analyzeText(t, rows.String())), runOf(t, "releases/jdk21.log")
	if *got.Cost.PauseMs != *want.Cost.PauseMs || got.Verdict != result.VerdictAttention {
		t.Errorf("%v ms, want %v; %s", *got.Cost.PauseMs, *want.Cost.PauseMs, got.VerdictText)
	}
}

func wantCardsWithinPauses(t *testing.T, name string, run *result.Run) {
	t.Helper()
	if run.Pauses == nil || run.Cost.StoppedShare == nil {
		return
	}
	const rounding = 2e-6
	cards := *run.Cost.StoppedShare
	if run.Cost.StoppedShareAtMost != nil {
		cards = *run.Cost.StoppedShareAtMost
	}
	all := *run.Pauses.PausedShare
	if cards > all+rounding || math.Abs(*run.Cost.StoppedShare-*run.Cost.PauseShare*all) > rounding {
		t.Errorf("%s: cards stop it for %v of the time, and all pauses for %v", name, cards, all)
	}
}

// jtreg cut the middle out of three of these logs.
func TestTruncatedTestOutputHasOneBasisForItsShares(t *testing.T) {
	var truncated int
	for _, run := range analyzePaths(t, logs+"harness/jtreg-othervm.tar.gz").Runs {
		wantCardsWithinPauses(t, run.Title(), run)
		if run.Gaps > 0 {
			truncated++
			if *run.Cost.Basis != result.CostPhases {
				t.Errorf("%s: the pauses that were cut make its basis %s", run.Title(), *run.Cost.Basis)
			}
		}
	}
	if truncated < 3 {
		t.Errorf("%d runs are truncated", truncated)
	}
}

func TestCardsNeverExceedAllPausesWhereverLinesAreLost(t *testing.T) {
	const gap = "38 messages dropped due to async logging\n"
	names := []string{"releases/jdk11.log", "releases/jdk21.log", "releases/jdk27.log", "scenarios/jdk21-default.log"}
	for seed, name := range names {
		random := rand.New(rand.NewPCG(31, uint64(seed)))
		lines := strings.SplitAfter(testLog(t, name), "\n")
		for range 15 {
			from := 30 + random.IntN(len(lines)-30)
			to := from + random.IntN(len(lines)-from)
			text := strings.Join(lines[:from], "") + gap + strings.Join(lines[to:], "")
			where := fmt.Sprintf("%s without lines %d to %d", name, from+1, to)
			wantCardsWithinPauses(t, where, onlyRun(t, analyzeText(t, text)))
		}
	}
}

// The counts are from summing each log's rows by script.
func TestCardsThatTheApplicationDidNotDirty(t *testing.T) {
	if got := *runOf(t, "explain/survivors-jdk27.log.gz").Stats.GCMadeCards; got != 2_577_272 {
		t.Errorf("the GC made %d cards, want the sum of To-Young-Gen Cards", got)
	}
	for _, c := range []struct {
		name        string
		coarsenings uint64
		isCoarse    bool
	}{{"coarse-jdk11", 609_365, true}, {"coarse-jdk17", 6256, true}, {"coarse-cured-jdk17", 0, false}} {
		cost := runOf(t, "explain/"+c.name+".log.gz").Cost
		if *cost.Coarsenings != c.coarsenings || (*cost.CoarseShare > 0.5) != c.isCoarse || cost.IsRefiningWasted {
			t.Errorf("%s: %d coarsenings explain %v of the cards", c.name, *cost.Coarsenings, *cost.CoarseShare)
		}
	}
}
