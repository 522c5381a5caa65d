package refine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// These tests are on logs in the shapes that production JVMs have. What is true of each is model-labelled,
// from its own lines and from experiments: see testdata/README.md.

func TestIdleGCThreadsDoNotHideTheCost(t *testing.T) {
	for name, want := range map[string]result.Verdict{
		"threads-2-jdk21.log.gz":     result.VerdictAttention,
		"threads-32-jdk21.log.gz":    result.VerdictAttention,
		"one-thread-scans-cards.log": result.VerdictAttention,
		"one-thread-code-roots.log":  result.VerdictHealthy,
	} {
		if run := runOf(t, "explain/"+name); run.Verdict != want {
			t.Errorf("%s: %s", name, run.VerdictText)
		}
	}
}

// The slowest thread scans for 289 ms, and the mean is 11 ms: 26 times as long.
func TestUnevenScanningIsPartOfTheEvidence(t *testing.T) {
	for name, want := range map[string]bool{"one-thread-scans-cards.log": true, "threads-2-jdk21.log.gz": false} {
		evidence := fmt.Sprint(findingOf(runOf(t, "explain/"+name), "costly-cards").Evidence)
		if strings.Contains(evidence, "A few GC threads") != want || want && !strings.Contains(evidence, "26 times") {
			t.Errorf("%s: %s", name, evidence)
		}
	}
}

// With regions of 1 MB, the heaps have 2,048 and 1,024 regions.
func TestCoarseRememberedSetsAreNamedAndCuredFirst(t *testing.T) {
	for name, want := range map[string]string{
		"coarse-jdk17": "G1RSetRegionEntries=2048, G1HeapRegionSize=8m",
		"coarse-jdk11": "G1RSetRegionEntries=1024, G1HeapRegionSize=8m",
	} {
		run := runOf(t, "explain/"+name+".log.gz")
		if ids := causesOf(&run.Findings[0]); ids[0] != "coarse-remembered-sets" {
			t.Errorf("%s: the causes are %v", name, ids)
		}
		if f := findingOf(run, "coarse-remembered-sets"); f == nil || f.Severity != result.SeverityWarning {
			t.Errorf("%s: %+v", name, f)
		}
		if !strings.HasPrefix(stepsOf(run), want+", write-less") || run.Cost.IsRefiningWasted {
			t.Errorf("%s: %s", name, stepsOf(run))
		}
	}
	wantText(t, fmt.Sprint(runOf(t, "explain/coarse-jdk11.log.gz").Findings), "609,365 coarsenings")
	cured := runOf(t, "explain/coarse-cured-jdk17.log.gz")
	if said := fmt.Sprint(cured.Findings, cured.Plan, cured.Pauses.Worst); strings.Contains(said, "coarse-remembered") {
		t.Error(said)
	}
}

// This JVM has default flags, though the hot card cache takes much of its budget in many pauses.
func TestABudgetThatHotCardsShrinkIsStillTheDefaultOne(t *testing.T) {
	run := runOf(t, "explain/coarse-jdk11.log.gz")
	if said := fmt.Sprint(run.VerdictText, run.Findings); strings.Contains(said, "assumed pause goal") {
		t.Error(said)
	}
}

func TestCoarseningIsNotAssessedWithoutTheSummary(t *testing.T) {
	run := onlyRun(t, analyzeText(t, without(testLog(t, "explain/coarse-jdk11.log.gz"), "gc,remset")))
	if skippedRule(run, "coarse-remembered-sets") == nil || stepOf(run, "grow-regions") != nil {
		t.Errorf("%v, %s", run.NotAssessed, stepsOf(run))
	}
}

// Its rows To-Young-Gen Cards add up to 2,577,272, and the application dirtied 419,047 cards.
func TestTheGCsOwnCardsAreFoundFromJDK26(t *testing.T) {
	run := runOf(t, "explain/survivors-jdk27.log.gz")
	f := findingOf(run, "gc-made-cards")
	if f == nil || f.Severity != result.SeverityWarning || run.Plan[0].ID != "tenure-sooner" {
		t.Fatalf("%+v, %s", f, stepsOf(run))
	}
	wantText(t, f.Title, "dirties 86% of the cards")
}

// At most 43% of the application threads' time fits in the windows in which a pause was expected within 50 ms.
// The workers were saturated, and waited 25 s for a CPU.
func TestSparksThreadsRefineForLackOfWorkers(t *testing.T) {
	run := runOf(t, "explain/spark-jdk21.log.gz")
	f := findingOf(run, "mutator-refinement")
	if want := []string{"workers-saturated", "cpu-starved", "final-stretch"}; !slices.Equal(causesOf(f), want) {
		t.Fatalf("%+v", f.Causes)
	}
	if share := f.Causes[2].Share; share > 0.43 || share < 0.3 {
		t.Errorf("the final stretch has a share of %v", share)
	}
	wantText(t, f.Causes[1].Text, "24.9 s")
	// Neither of the first two flags helped this application, and what blame found made it four times as fast.
	if run.Plan[0].ID != "write-less" || stepOf(run, "add-workers") != nil {
		t.Error(stepsOf(run))
	}
}

func TestTheReasonsForTheLongestPause(t *testing.T) {
	for name, want := range map[string]struct {
		causes string
		words  []string
	}{
		"one-thread-code-roots.log":  {"uneven-work root-scanning", []string{"Code Root Scan", "288 ms", "10 ms"}},
		"one-thread-scans-cards.log": {"remembered-sets uneven-work", []string{"Scan Heap Roots", "289 ms", "11 ms"}},
		"remark-class-unloading.log": {"class-unloading", []string{"Class Unloading", "249 ms"}},
		"sys-time.log":               {"kernel-time", []string{"87%", "Sys was 10,200 ms", "User 1,500 ms"}},
		"slow-log-writes.log":        {"slow-logging", []string{"250 ms", "log lines"}},
		"serial-copy.phases.log":     {"uneven-work object-copy", []string{"Object Copy", "88.3 ms"}},
		"serial-copy.gc-star.log":    {"", []string{"no work to do", "wait for a CPU"}},
		"hot-card-cache-budget-jdk11.log": {
			"remembered-sets hot-card-cache cpu-starved", []string{"27.3 ms of a budget of 20 ms"},
		},
	} {
		pause := runOf(t, "explain/"+name).Pauses.Worst[0]
		if got := strings.Join(pause.Causes, " "); got != want.causes {
			t.Errorf("%s: the causes are %q, want %q", name, got, want.causes)
		}
		wantText(t, strings.Join(pause.Reasons, " "), want.words...)
	}
}

// GC(29) refined 193,024 cards, and scanned 1,098,298.
func TestAPauseThatScansCoarseSetsSaysSo(t *testing.T) {
	opts, pauses := everyPause()
	analyzePath(t, "explain/coarse-jdk17.log.gz", opts)
	if !slices.Contains(pauses[29].Causes, "coarse-remembered-sets") {
		t.Error(pauses[29].Causes)
	}
	wantText(t, fmt.Sprint(pauses[29].Reasons), "82% of the 1,098,298 cards")

	// JDK 11 shows coarsening only for the whole run, so a pause mentions it and does not name it as a cause.
	worst := runOf(t, "explain/coarse-jdk11.log.gz").Pauses.Worst[0]
	wantText(t, fmt.Sprint(worst.Reasons), "overflowed 609,365 times")
	if slices.Contains(worst.Causes, "coarse-remembered-sets") {
		t.Error(worst.Causes)
	}
}

func TestKernelTimeComesWithWhatTheLogShowsOfTheHeap(t *testing.T) {
	const (
		pauseStart = "[30.000s][info][gc,start]"
		untouched  = "[0.005s][info][gc,init] Pre-touch: Disabled\n"
		touched    = "[0.005s][info][gc,init] Pre-touch: Enabled\n"
		smaller    = "[20.000s][info][gc] GC(6) Pause Young (Normal) (G1 Evacuation Pause) 600M->500M(7000M) 3.000ms\n"
	)
	for before, want := range map[string]string{
		"":                  "The log does not show why.",
		untouched:           "The heap is not pre-touched",
		touched:             "The heap is pre-touched and did not grow",
		smaller:             "grew by 2,000 MB since the previous pause, and the kernel",
		untouched + smaller: "grew by 2,000 MB since the previous pause and is not pre-touched",
	} {
		text := strings.Replace(testLog(t, "explain/sys-time.log"), pauseStart, before+pauseStart, 1)
		wantText(t, onlyRun(t, analyzeText(t, text)).Pauses.Worst[0].Reasons[0], want)
	}
}

func TestARemarkWithoutItsPhasesSaysWhatToLog(t *testing.T) {
	text := without(testLog(t, "explain/remark-class-unloading.log"), "gc,phases")
	pause := onlyRun(t, analyzeText(t, text)).Pauses.Worst[0]
	wantText(t, fmt.Sprint(pause.Reasons), "concurrent marking", "gc+phases=debug")
	if len(pause.Causes) > 0 {
		t.Error(pause.Causes)
	}
}
