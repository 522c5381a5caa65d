package refine_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// What is true of these logs is model-labelled, from their own lines: see testdata/README.md.

// Each cause has a real run in which it leads a finding, and a like run in which no finding has it.
func TestEachCauseIsNamedWhereItHoldsAndOnlyThere(t *testing.T) {
	for _, c := range []struct{ cause, finding, with, without string }{
		{"workers-saturated", "mutator-refinement", "faults/budget-40-jdk21.log", "scenarios/jdk21-small-young.log"},
		{"workers-saturated", "mutator-refinement", "causes/few-workers-jdk17.log.gz", "apps/hsqldb-jdk25.log.gz"},
		{"gc-came-early", "over-budget", "apps/experiment/base-3.log.gz", "apps/experiment/base-4.log.gz"},
		{"target-too-high", "over-budget", "causes/fixed-zones-jdk17.log.gz", "apps/experiment/base-3.log.gz"},
		{"no-time-between-pauses", "over-budget", "scenarios/jdk21-h2-small-young.log", "apps/caffeine-jdk21.log.gz"},
		{"final-stretch", "mutator-refinement", "causes/tiny-young-jdk21.log.gz", "causes/few-workers-jdk17.log.gz"},
		{"cpu-starved", "over-budget", "causes/pinned-jdk27.log.gz", "causes/few-workers-jdk17.log.gz"},
		{"refinement-disabled", "over-budget", "causes/refinement-off-jdk21.log.gz", "causes/load-step-jdk21.log.gz"},
		{"sweep-unfinished", "over-budget", "apps/experiment/base-4.log.gz", "causes/steady-jdk27.log.gz"},
		{"dirtied-too-late", "over-budget", "causes/tiny-young-jdk27.log.gz", "apps/experiment/base-4.log.gz"},
		{"remembered-sets", "costly-cards", "apps/jgrapht-jdk21.log.gz", "apps/churn-tiny-young-jdk21.log.gz"},
		{"frequent-pauses", "costly-cards", "apps/churn-tiny-young-jdk21.log.gz", "apps/jgrapht-jdk21.log.gz"},
		{"budget-zero", "over-budget", "faults/budget-zero-jdk25.log", "scenarios/jdk21-pause-percent-1.log"},
	} {
		if ids := causesOf(findingOf(runOf(t, c.with), c.finding)); len(ids) == 0 || ids[0] != c.cause {
			t.Errorf("%s: %s is for %v, want %s", c.with, c.finding, ids, c.cause)
		}
		for _, f := range runOf(t, c.without).Findings {
			if slices.Contains(causesOf(&f), c.cause) {
				t.Errorf("%s: %s names %s", c.without, f.ID, c.cause)
			}
		}
	}
}

// Each of these logs has its last pause over a second before its last line.
func TestARunEndsWhereTheJVMDoes(t *testing.T) {
	for name, lastLineS := range map[string]float64{
		"hsqldb-jdk25.remset": 35.927, "caffeine-jdk21.gc-star": 241.119,
	} {
		run := onlyRun(t, analyzePath(t, "apps/"+name+".log.gz", refine.Options{}))
		if *run.EndS != lastLineS {
			t.Errorf("%s ends at %v s", name, *run.EndS)
		}
	}
}

func TestToWantEveryWorkerIsNotYetToHandCardsOver(t *testing.T) {
	run := runOf(t, "causes/one-worker-jdk21.log.gz")
	ids := causesOf(findingOf(run, "mutator-refinement"))
	if ids[0] != "final-stretch" || findingOf(run, "workers-saturated") != nil {
		t.Errorf("%+v", run.Findings)
	}
}

// Most of the application's refining came between GC(9), which ends start-up at 0.8 s, and GC(10) at 2.1 s.
func TestAFindingBeginsWhereItsTotalsDo(t *testing.T) {
	f := findingOf(runOf(t, "causes/long-gap-jdk21.log.gz"), "mutator-refinement")
	if math.Abs(*f.FromS-0.8) > 0.01 {
		t.Error(f.When)
	}
}

// GC(58) has "Root Region Scan Waiting: 23.46ms" in 25.2 ms.
func TestAWaitForMarkingIsNamed(t *testing.T) {
	worst := runOf(t, "causes/h2-jdk21.log.gz").Pauses.Worst[0]
	if *worst.GCID != 58 || !slices.Equal(worst.Causes, []string{"marking-wait"}) {
		t.Errorf("%+v", worst)
	}
}

func TestFinalStretchesFarApartAreNoCallForALargerYoungGeneration(t *testing.T) {
	run := onlyRun(t, analyzePath(t, "apps/caffeine-jdk21.log.gz", refine.Options{To: uptime(t, "16")}))
	f := findingOf(run, "mutator-refinement")
	// GC(4) to GC(7) came 655, 4,069, 4,485 and 4,385 ms after the one before.
	if !slices.Equal(causesOf(f), []string{"final-stretch"}) || stepOf(run, "grow-young") != nil {
		t.Errorf("%+v\n%v", f, run.Plan)
	}
}

func TestHowGoodThePredictionsWere(t *testing.T) {
	for name, want := range map[string][2]float64{
		"base-1": {4, 7.5}, "base-2": {4, 7.5}, "base-3": {5, 7.5}, "base-4": {0.5, 2},
	} {
		run := onlyRun(t, analyzePath(t, "apps/experiment/"+name+".log.gz", refine.Options{From: uptime(t, "8")}))
		if ratio := *run.Controller.NextGCRatio; ratio < want[0] || ratio > want[1] {
			t.Errorf("%s: %v", name, ratio)
		}
	}
}

func TestTheCausesOfSinglePauses(t *testing.T) {
	for _, c := range []struct {
		log         string
		id          uint64
		has, hasNot string
	}{
		// Both workers reached the target at 159.965 s and stopped. The controller then expected the pause
		// in 7,538 ms, and slept.
		{"caffeine-jdk21", 56, "gc-came-early", "workers-saturated"},
		// 284 ms before the pause, the controller put it 2,928 ms off, wanted no worker and slept.
		// It began a sweep only 68 ms before the pause.
		{"experiment/base-1", 21, "gc-came-early", "sweep-unfinished"},
		// The controller's last figure, 21,982 cards, assumes 15.11 cards/ms. The pause measured 203.87 cards/ms.
		{"experiment/new-size-1", 1, "backlog-underestimated", "dirtied-too-late"},
		// The sweep before it began 1 ms earlier, and scanned nothing.
		{"experiment/new-size-4", 4, "", "sweep-unfinished"},
		// It found 97,738 cards for a target of 97,572.
		{"hsqldb-jdk25", 3, "target-too-high", "workers-saturated"},
	} {
		opts, pauses := everyPause()
		analyzePath(t, "apps/"+c.log+".log.gz", opts)
		ids := pauses[c.id].Causes
		if c.has != "" && !slices.Contains(ids, c.has) || slices.Contains(ids, c.hasNot) {
			t.Errorf("%s, GC(%d): %v", c.log, c.id, ids)
		}
	}
}

// The same load without these flags has cards cost 20 ms in all, and here GC(10) alone has 540 ms.
func TestFixedZonesAreSeenWithoutTheRecordedFlags(t *testing.T) {
	recording := testLog(t, "causes/fixed-zones-jdk17.log.gz")
	plain := regexp.MustCompile(`(?m)^Recorded by.*\n`).ReplaceAllString(recording, "")
	if run := onlyRun(t, analyzeText(t, plain)); stepOf(run, "free-zones") == nil {
		t.Error(stepsOf(run))
	}
}

// GC(2) ends at 4.369 s. After it, application threads refined 175,872 of 4,021,000 cards.
func TestStartUpLastsUntilThereIsAPrediction(t *testing.T) {
	f := findingOf(runOf(t, "apps/jgrapht-jdk21.log.gz"), "mutator-refinement")
	wantText(t, f.Evidence[0], "175,872", "(4.4%)")
	if f.When != "after start-up" || math.Abs(*f.FromS-4.369) > 0.01 {
		t.Errorf("%s, from %v s", f.When, *f.FromS)
	}
}

// Its start-up lasts 12.7 s of 36, and the workers are idle in it.
func TestAFindingIsNotThroughoutIfStartUpDiffers(t *testing.T) {
	if f := findingOf(runOf(t, "apps/hsqldb-jdk21.log.gz"), "refinement-cost"); f.When != "after start-up" {
		t.Error(f.When)
	}
}

// Only the second log has samples of CPU time.
func TestElapsedTimeIsOnlyAnUpperBoundOfCPUTime(t *testing.T) {
	for name, want := range map[string]bool{
		"scenarios/jdk17-one-worker.log": true, "explain/spark-jdk21.log.gz": false,
	} {
		run := runOf(t, name)
		title := findingOf(run, "refinement-cost").Title
		if strings.Contains(title, "or wait for") != want || (stepOf(run, "measure-cpu") != nil) != want {
			t.Errorf("%s: %s", name, title)
		}
	}
}

// The one worker refined for about an eighth of the time.
func TestIdleWorkersAreNotSaidToRun(t *testing.T) {
	f := findingOf(runOf(t, "causes/idle-worker-jdk21.log.gz"), "workers-saturated")
	wantText(t, f.Title+f.Explanation, "wants more refinement workers", "only 12% of the time")
}

// This JVM was short of CPU from 31 s on.
func TestARateThatFallsForWantOfCPU(t *testing.T) {
	f := findingOf(runOf(t, "apps/tomcat-jdk21.log.gz"), "rate-drop")
	if !slices.Equal(causesOf(f), []string{"cpu-starved"}) || math.Abs(*f.FromS-31) > 1 {
		t.Errorf("%+v", f)
	}
}

// GC(21), the worst for cards, came at 80 s. The load steps up at 120 s, and only then do the workers saturate.
func TestCaffeineHasTwoTroublesAndAFallingRate(t *testing.T) {
	run := runOf(t, "apps/caffeine-jdk21.log.gz")
	if len(run.Periods) != 3 {
		t.Fatalf("%+v", run.Periods)
	}
	calm, early, saturated := run.Periods[0], run.Periods[1], run.Periods[2]
	if calm.Verdict != result.VerdictHealthy || *early.FromS > 80 || math.Abs(*saturated.FromS-120) > 5 {
		t.Errorf("%+v", run.Periods)
	}
	if !slices.Contains(early.FindingIDs, "over-budget") || slices.Contains(early.FindingIDs, "workers-saturated") ||
		!slices.Contains(saturated.FindingIDs, "workers-saturated") {
		t.Error(early.FindingIDs, saturated.FindingIDs)
	}
	// Every finding begins where one of the two troubled periods does.
	for _, f := range run.Findings {
		if f.When != early.When && f.When != saturated.When {
			t.Errorf("%s holds %s", f.ID, f.When)
		}
	}
	wantText(t, run.VerdictText, early.When)
	wantText(t, findingOf(run, "rate-drop").Title, "176 cards/ms")
	wantText(t, fmt.Sprint(findingOf(run, "over-budget").Evidence), `pauses --gc 21"`)
	if stepOf(run, "raise-budget") != nil || strings.Contains(fmt.Sprint(run.Findings), "frequent") {
		t.Errorf("%v\n%v", run.Plan, run.Findings)
	}
}

func TestPeriodsFollowTheLoad(t *testing.T) {
	for name, changesS := range map[string][]float64{
		"causes/load-step-jdk21.log.gz": {20}, "causes/load-step-jdk27.log.gz": {20},
		"causes/steady-jdk17.log.gz": nil, "causes/steady-jdk21.log.gz": nil, "causes/steady-jdk27.log.gz": nil,
		"causes/pinned-jdk21.log.gz": nil, "apps/lucene-jdk25.log.gz": nil, "apps/experiment/base-4.log.gz": nil,
	} {
		run := runOf(t, name)
		// A period begins at a pause, and on JDK 27 the last pause before the step is at 17 s.
		beginsNear := func(p result.Period, s float64) bool { return math.Abs(*p.FromS-s) < 3.5 }
		first, last := run.Periods[0], run.Periods[len(run.Periods)-1]
		coversRun := *first.FromS == *run.StartS && *last.ToS == *run.EndS
		if !slices.EqualFunc(run.Periods[1:], changesS, beginsNear) || !coversRun {
			t.Errorf("%s: %+v", name, run.Periods)
		}
	}
}

// In these experiments a larger young generation cut pause time by 45%, and a budget of 60% changed nothing.
func TestAMovedLimitIsNoCure(t *testing.T) {
	for i := 1; i <= 4; i++ {
		base := runOf(t, fmt.Sprintf("apps/experiment/base-%d.log.gz", i))
		if step := stepOf(base, "grow-young"); step == nil || step.IsSecondary || stepOf(base, "raise-budget") != nil {
			t.Errorf("base-%d: %s", i, stepsOf(base))
		}
		raised := runOf(t, fmt.Sprintf("apps/experiment/percent-60-%d.log.gz", i))
		if raised.Verdict != result.VerdictAttention {
			t.Errorf("percent-60-%d: %s", i, raised.VerdictText)
		}
	}
}

// JDK 11 logs its budget only as it adapts the zones. 10% of 100 ms is 10 ms.
func TestTheBudgetOfFixedZonesComesFromTheFlags(t *testing.T) {
	text := without(testLog(t, "sources/phases-jdk11.log"), ",refine")
	for adaptive, want := range map[string]bool{"false": true, "true": false} {
		flags := "Recorded by g1refine: MaxGCPauseMillis=100\n" +
			"Recorded by g1refine: G1RSetUpdatingPauseTimePercent=10\n" +
			"Recorded by g1refine: G1UseAdaptiveConcRefinement=" + adaptive + "\n"
		run := onlyRun(t, analyzeText(t, strings.Replace(text, "Using G1\n", "Using G1\n"+flags, 1)))
		if budget := run.Pauses.Worst[0].BudgetMs; (budget != nil) != want || want && *budget != 10 {
			t.Errorf("adaptive zones %s: %v", adaptive, budget)
		}
	}
}
