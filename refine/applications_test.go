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

func causesOf(f *result.Finding) (ids []string) {
	if f == nil {
		return nil
	}
	for _, c := range f.Causes {
		ids = append(ids, c.ID)
	}
	return ids
}

func stepOf(run *result.Run, id string) *result.Step {
	if i := slices.IndexFunc(run.Plan, func(s result.Step) bool { return s.ID == id }); i >= 0 {
		return &run.Plan[i]
	}
	return nil
}

// Each cause has a real run in which it leads a finding, and a like run in which no finding or worst pause has it.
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

func TestTheCausesOfSinglePauses(t *testing.T) {
	for _, c := range []struct {
		log       string
		id        uint64
		has, lack string
	}{
		// Both workers reached the target at 159.965 s and stopped. The controller then expected the pause in 7,538 ms, and slept.
		{"caffeine-jdk21", 56, "gc-came-early", "workers-saturated"},
		// 284 ms before it the controller put it 2,928 ms off, wanted no worker and slept. It began a sweep only 68 ms before.
		{"experiment/base-1", 21, "gc-came-early", "sweep-unfinished"},
		// The controller's last figure, 21,982 cards, is an assumed 15.11 cards/ms times the time. The pause measured 203.87 cards/ms.
		{"experiment/new-size-1", 1, "backlog-underestimated", "dirtied-too-late"},
		// The cycle before it began 1 ms earlier, and scanned nothing.
		{"experiment/new-size-4", 4, "", "sweep-unfinished"},
		// It found 97,738 cards for a target of 97,572.
		{"hsqldb-jdk25", 3, "target-too-high", "workers-saturated"},
	} {
		all := onlyRun(t, analyzeListing(t, nil, refine.Options{WorstPauses: 200}, logs+"apps/"+c.log+".log.gz")).Pauses.Worst
		ids := all[slices.IndexFunc(all, func(p result.Pause) bool { return *p.GCID == c.id })].Causes
		if c.has != "" && !slices.Contains(ids, c.has) || slices.Contains(ids, c.lack) {
			t.Errorf("%s, GC(%d): %v", c.log, c.id, ids)
		}
	}
}

// Each of these logs has its last pause over a second before its last line.
func TestARunEndsWhereTheJVMDoes(t *testing.T) {
	for name, lastLineS := range map[string]float64{"hsqldb-jdk25.remset": 35.927, "caffeine-jdk21.gc-star": 241.119} {
		run := onlyRun(t, analyzePath(t, "apps/"+name+".log.gz", refine.Options{}))
		if *run.EndS != lastLineS {
			t.Errorf("%s ends at %v s", name, *run.EndS)
		}
	}
}

func TestToWantEveryWorkerIsNotYetToHandCardsOver(t *testing.T) {
	run := runOf(t, "causes/one-worker-jdk21.log.gz")
	if ids := causesOf(findingOf(run, "mutator-refinement")); ids[0] != "final-stretch" || findingOf(run, "workers-saturated") != nil {
		t.Errorf("%+v", run.Findings)
	}
}

// The same load without these flags has cards cost 20 ms in all, and here GC(10) alone has 540 ms.
func TestFixedZonesThatAreTooWideAreUndone(t *testing.T) {
	recording := testLog(t, "causes/fixed-zones-jdk17.log.gz")
	withoutFlags := regexp.MustCompile(`(?m)^Recorded by.*\n`).ReplaceAllString(recording, "")
	for _, text := range []string{recording, withoutFlags} {
		if plan := onlyRun(t, analyzeText(t, text)).Plan; plan[0].ID != "free-zones" {
			t.Error(plan)
		}
	}
}

// Start-up ends at 0.79 s. From the sample at 1.091 s to that at 3.011 s the workers ran for 1,777 ms.
func TestASampleOfStartUpIsLeftOut(t *testing.T) {
	if f := findingOf(runOf(t, "causes/many-workers-jdk17.log.gz"), "refinement-cost"); !strings.Contains(f.Evidence[0], "46% of 2 CPUs") {
		t.Error(f.Evidence)
	}
}

// Most of the application's refining came between GC(9), which ends start-up at 0.8 s, and GC(10) at 2.1 s.
func TestAFindingBeginsWhereItsTotalsDo(t *testing.T) {
	if f := findingOf(runOf(t, "causes/long-gap-jdk21.log.gz"), "mutator-refinement"); math.Abs(*f.FromS-0.8) > 0.01 {
		t.Error(f.When)
	}
}

// The one worker refined for 14% of the time.
func TestIdleWorkersAreNotSaidToRun(t *testing.T) {
	if f := findingOf(runOf(t, "causes/idle-worker-jdk21.log.gz"), "workers-saturated"); !strings.Contains(f.Title, "wants") || !strings.Contains(f.Explanation, "14%") {
		t.Errorf("%+v", f)
	}
}

// GC(58) has "Root Region Scan Waiting: 23.46ms" in 25.2 ms.
func TestAWaitForMarkingIsNamed(t *testing.T) {
	if worst := runOf(t, "causes/h2-jdk21.log.gz").Pauses.Worst[0]; *worst.GCID != 58 || !slices.Equal(worst.Causes, []string{"marking-wait"}) {
		t.Errorf("%+v", worst)
	}
}

func TestCaffeineHasTwoTroublesAndAFallingRate(t *testing.T) {
	run := runOf(t, "apps/caffeine-jdk21.log.gz")
	if len(run.Periods) != 3 {
		t.Fatalf("%+v", run.Periods)
	}
	calm, early, saturated := run.Periods[0], run.Periods[1], run.Periods[2]
	// GC(21), the worst, came at 80 s, and the load steps up at 120 s.
	if calm.Verdict != result.VerdictHealthy || *early.FromS > 80 || math.Abs(*saturated.FromS-120) > 5 || !slices.Contains(early.FindingIDs, "over-budget") ||
		slices.Contains(early.FindingIDs, "workers-saturated") || !slices.Contains(saturated.FindingIDs, "workers-saturated") {
		t.Errorf("%+v", run.Periods)
	}
	if f := findingOf(run, "rate-drop"); f == nil || math.Abs(*f.FromS-120) > 5 || !strings.Contains(f.Title, "to 176 cards/ms") {
		t.Errorf("%+v", f)
	}
	if f := findingOf(run, "over-budget"); !strings.Contains(fmt.Sprint(f.Evidence), "pauses --gc 21 ") {
		t.Error(f.Evidence)
	}
	if stepOf(run, "raise-budget") != nil || strings.Contains(fmt.Sprint(run.Findings), "frequent") {
		t.Errorf("%v\n%v", run.Plan, run.Findings)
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

func TestPeriodsFollowTheLoad(t *testing.T) {
	for name, wantS := range map[string][]float64{
		"causes/load-step-jdk21.log.gz": {20}, "causes/load-step-jdk27.log.gz": {20},
		"causes/steady-jdk17.log.gz": nil, "causes/steady-jdk21.log.gz": nil, "causes/steady-jdk27.log.gz": nil,
		"causes/pinned-jdk21.log.gz": nil, "apps/lucene-jdk25.log.gz": nil, "apps/experiment/base-4.log.gz": nil,
	} {
		run := runOf(t, name)
		// On 27 the last pause before the step is at 17 s.
		if !slices.EqualFunc(run.Periods[1:], wantS, func(p result.Period, s float64) bool { return math.Abs(*p.FromS-s) < 3.5 }) ||
			*run.Periods[0].FromS != *run.StartS || *run.Periods[len(run.Periods)-1].ToS != *run.EndS {
			t.Errorf("%s: %+v", name, run.Periods)
		}
	}
}

func TestHowGoodThePredictionsWere(t *testing.T) {
	for name, want := range map[string][2]float64{"base-1": {4, 7.5}, "base-2": {4, 7.5}, "base-3": {5, 7.5}, "base-4": {0.5, 2}} {
		run := onlyRun(t, analyzePath(t, "apps/experiment/"+name+".log.gz", refine.Options{From: uptime(t, "8")}))
		if ratio := *run.Controller.NextGCRatio; ratio < want[0] || ratio > want[1] {
			t.Errorf("%s: %v", name, ratio)
		}
	}
}

func TestAMovedLimitIsNoCure(t *testing.T) {
	for i := 1; i <= 4; i++ {
		if base := runOf(t, fmt.Sprintf("apps/experiment/base-%d.log.gz", i)); base.Plan[0].ID != "grow-young" || stepOf(base, "raise-budget") != nil {
			t.Errorf("base-%d: %v", i, base.Plan)
		}
		if raised := runOf(t, fmt.Sprintf("apps/experiment/percent-60-%d.log.gz", i)); raised.Verdict != result.VerdictAttention {
			t.Errorf("percent-60-%d: %s", i, raised.VerdictText)
		}
	}
}

// Each of 10 rounds has 4 s of calm load, and then a Full GC.
func TestFullGCsThatTakeATenthOfTheTimeComeFirst(t *testing.T) {
	for fullMs, want := range map[int]bool{400: false, 500: true} {
		log := new(synthetic).header("21", 8, 8)
		for range 10 {
			log.repeat(4, calm).ms += fullMs
			log.line("gc", fmt.Sprintf("GC(%d) Pause Full (System.gc()) 700M->100M(1024M) %d.000ms", log.gc, fullMs))
			log.gc++
		}
		if text := onlyRun(t, analyzeText(t, log.String())).VerdictText; strings.Contains(text, "Look first at the Full GCs: they take 11% ") != want {
			t.Errorf("%d ms: %s", fullMs, text)
		}
	}
}

// The target grows with the budget, so a budget that pauses leave unused can still hold application threads back.
func TestAnUnusedBudgetIsRaisedForApplicationThreads(t *testing.T) {
	mutators := calm
	mutators.mutatorCards, mutators.costMs = 200_000, 5
	if run := onlyRun(t, analyzeText(t, new(synthetic).header("21", 8, 8).repeat(60, mutators).String())); stepOf(run, "raise-budget") == nil {
		t.Error(run.Plan)
	}
}

// JDK 11 logs its budget only as it updates the zones. 10% of 100 ms is 10 ms.
func TestTheBudgetOfFixedZonesComesFromTheFlags(t *testing.T) {
	text := without(testLog(t, "sources/phases-jdk11.log"), ",refine")
	for adaptive, want := range map[string]bool{"false": true, "true": false} {
		flags := "Recorded by g1refine: MaxGCPauseMillis=100\nRecorded by g1refine: G1RSetUpdatingPauseTimePercent=10\n" +
			"Recorded by g1refine: G1UseAdaptiveConcRefinement=" + adaptive + "\n"
		opts, _ := everyPause()
		budget := onlyRun(t, analyzeWith(t, strings.Replace(text, "Using G1\n", "Using G1\n"+flags, 1), opts)).Pauses.Worst[0].BudgetMs
		if (budget != nil) != want || want && *budget != 10 {
			t.Errorf("adaptive zones %s: %v", adaptive, budget)
		}
	}
}

func TestAnObsoleteFlagIsReplaced(t *testing.T) {
	const warning = "OpenJDK 64-Bit Server VM warning: Ignoring option %s; support was removed in 20.0\n"
	text := fmt.Sprintf(warning+warning, "G1ConcRefinementGreenZone", "UseBiasedLocking") + testLog(t, "causes/steady-jdk21.log.gz")
	run := onlyRun(t, analyzeText(t, text))
	if step := stepOf(run, "replace-flags"); run.Verdict != result.VerdictHealthy || step == nil ||
		!strings.Contains(step.Text, "Remove G1ConcRefinementGreenZone,") || !strings.Contains(run.Findings[0].Explanation, "G1RSetUpdatingPauseTimePercent") {
		t.Errorf("%s: %+v", run.Verdict, run.Plan)
	}
}
