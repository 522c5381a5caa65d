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
		{"target-too-high", "over-budget", "apps/hsqldb-jdk25.log.gz", "apps/experiment/base-3.log.gz"},
		{"no-time-between-pauses", "over-budget", "scenarios/jdk21-h2-small-young.log", "apps/caffeine-jdk21.log.gz"},
		{"final-stretch", "mutator-refinement", "causes/tiny-young-jdk21.log.gz", "causes/few-workers-jdk17.log.gz"},
		{"cpu-starved", "over-budget", "causes/pinned-jdk27.log.gz", "causes/few-workers-jdk17.log.gz"},
		{"refinement-disabled", "over-budget", "causes/refinement-off-jdk21.log.gz", "causes/load-step-jdk21.log.gz"},
		{"sweep-unfinished", "over-budget", "apps/experiment/base-4.log.gz", "causes/steady-jdk27.log.gz"},
		{"dirtied-too-late", "over-budget", "causes/tiny-young-jdk27.log.gz", "apps/experiment/base-4.log.gz"},
		{"no-target-yet", "over-budget", "apps/hsqldb-jdk21.log.gz", "apps/caffeine-jdk21.log.gz"},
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

// The controller's last figure before GC(1), 21,982 cards, is its assumed 15.11 cards/ms times the time.
// The pause measured 203.87 cards/ms, so only 9,800 of its 306,349 cards came in the last 48 ms.
func TestAnEstimatedBacklogIsNotTakenForACount(t *testing.T) {
	ids := causesOf(findingOf(runOf(t, "apps/experiment/new-size-1.log.gz"), "over-budget"))
	if !slices.Contains(ids, "backlog-underestimated") || slices.Contains(ids, "dirtied-too-late") {
		t.Error(ids)
	}
	if ids := causesOf(findingOf(runOf(t, "causes/tiny-young-jdk27.log.gz"), "over-budget")); slices.Contains(ids, "backlog-underestimated") {
		t.Error(ids)
	}
}

// Both workers reached the target at 159.965 s and stopped. The controller then expected GC(56) in 7,538 ms, and slept.
func TestWorkersThatCaughtUpWereNotSaturated(t *testing.T) {
	all := onlyRun(t, analyzeListing(t, nil, refine.Options{WorstPauses: 200}, logs+"apps/caffeine-jdk21.log.gz")).Pauses.Worst
	if ids := all[slices.IndexFunc(all, func(p result.Pause) bool { return *p.GCID == 56 })].Causes; !slices.Equal(ids, []string{"gc-came-early"}) {
		t.Error(ids)
	}
}

// 284 ms before GC(21) the controller put it 2,928 ms off, wanted no worker and slept. At its next look, 68 ms
// before the pause, it had 132,901 cards against a goal of 22,747, and only then began a sweep.
func TestASweepBegunLateIsNotTheCause(t *testing.T) {
	all := onlyRun(t, analyzeListing(t, nil, refine.Options{WorstPauses: 200}, logs+"apps/experiment/base-1.log.gz")).Pauses.Worst
	if ids := all[slices.IndexFunc(all, func(p result.Pause) bool { return *p.GCID == 21 })].Causes; !slices.Equal(ids, []string{"gc-came-early"}) {
		t.Error(ids)
	}
}

// The one worker is wanted in 49 of 72 decisions, mostly with the backlog far over its target and so with no help from
// application threads. Those refine 206 of their 367 ms before GC(10), GC(11) and GC(13), which end with no worker wanted.
// The cycle before GC(4) began 1 ms before the pause and scanned nothing; GC(7)'s had run for 772 ms.
func TestASweepThatNeverBeganHeldNothingUp(t *testing.T) {
	f := findingOf(runOf(t, "apps/experiment/new-size-4.log.gz"), "over-budget")
	if cause := f.Causes[0]; cause.ID != "sweep-unfinished" || !strings.Contains(cause.Text, "in 5 of the 7 pauses") {
		t.Errorf("%+v", cause)
	}
}

// GC(8) counts 56,492 dirtied cards, and not the 24,837 that the sweep it cut short had refined.
// The last collection ends at 22.705 s, and three more sweeps follow it.
func TestAPeriodSaysWhatItsFiguresLeaveOut(t *testing.T) {
	periods := runOf(t, "apps/experiment/base-2.log.gz").Periods
	if text := periods[len(periods)-1].Text; !strings.HasPrefix(text, "Up to its last collection at 22.7 s, the application dirties at least ") {
		t.Error(text)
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

// Only GC(1), which ends at 9.035 s, and GC(2), at 12.654 s, are far over budget in a run of 36 s.
func TestTwoBadPausesAreNotATroubleThroughout(t *testing.T) {
	if f := findingOf(runOf(t, "apps/hsqldb-jdk21.log.gz"), "over-budget"); math.Abs(*f.FromS-8.46) > 0.01 || math.Abs(*f.ToS-12.654) > 0.01 {
		t.Error(f.When)
	}
}

func TestThePlanAgreesWithItsEvidence(t *testing.T) {
	// The two workers refined for 222 ms in 6.6 s, so nothing shows a lack of CPU.
	if run := runOf(t, "faults/budget-40-jdk21.log"); run.Plan[0].ID != "add-workers" || stepOf(run, "more-cpu") != nil {
		t.Error(run.Plan)
	}
	// Cards are a tenth of pause time, and pauses 5 s apart.
	if run := runOf(t, "apps/experiment/new-size-3.log.gz"); len(run.Plan) != 1 || run.Plan[0].ID != "look-elsewhere" {
		t.Error(run.Plan)
	}
	for _, remedy := range findingOf(runOf(t, "releases/jdk25.log"), "mutator-refinement").Remedies {
		if strings.Contains(remedy.Text, "no flag is known") {
			t.Error("a last resort stands beside a flag:", remedy.Text)
		}
	}
}

// The same load without these flags has cards cost 20 ms in all, and here GC(10) alone has 540 ms.
func TestFixedZonesThatAreTooWideAreUndone(t *testing.T) {
	recording := testLog(t, "causes/fixed-zones-jdk17.log.gz")
	withoutFlags := regexp.MustCompile(`(?m)^Recorded by.*\n`).ReplaceAllString(recording, "")
	for _, text := range []string{recording, withoutFlags} {
		if plan := onlyRun(t, analyzeText(t, text)).Plan; len(plan) != 1 || plan[0].ID != "free-zones" {
			t.Error(plan)
		}
	}
}

// 20 ms at 2,500 cards/ms is 50,000 cards, or 195 buffers.
func TestTheYellowZoneIsWhatTheBudgetAffords(t *testing.T) {
	if step := stepOf(runOf(t, "causes/many-workers-jdk17.log.gz"), "widen-zones"); !slices.Contains(step.Flags, "-XX:G1ConcRefinementYellowZone=200") {
		t.Error(step)
	}
}

// Start-up ends at 0.79 s. From the sample at 1.091 s to that at 3.011 s the workers ran for 1,777 ms and waited for 449 ms.
func TestASampleOfStartUpIsLeftOut(t *testing.T) {
	run := runOf(t, "causes/many-workers-jdk17.log.gz")
	if f := findingOf(run, "refinement-cost"); !strings.Contains(f.Title, "46% of the CPU time") {
		t.Error(f.Title)
	}
	if f := findingOf(run, "contention"); !strings.Contains(f.Explanation, "waited 0.45 s") {
		t.Error(f.Explanation)
	}
}

// Most of the application's refining came between GC(9), which ends start-up at 0.8 s, and GC(10) at 2.1 s.
func TestAFindingBeginsWhereItsTotalsDo(t *testing.T) {
	if f := findingOf(runOf(t, "causes/long-gap-jdk21.log.gz"), "mutator-refinement"); math.Abs(*f.FromS-0.8) > 0.01 {
		t.Error(f.When)
	}
}

// The one worker refined for 15% of the time.
func TestIdleWorkersAreNotSaidToRun(t *testing.T) {
	if f := findingOf(runOf(t, "causes/idle-worker-jdk21.log.gz"), "workers-saturated"); !strings.Contains(f.Title, "wanted") || !strings.Contains(f.Explanation, "14%") {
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
	if calm.Verdict != result.VerdictHealthy || math.Abs(*early.FromS-56) > 5 || math.Abs(*saturated.FromS-120) > 5 ||
		!strings.Contains(early.Text, "earlier than predicted") || strings.Contains(early.Text, "saturated") ||
		slices.Contains(early.FindingIDs, "workers-saturated") || !slices.Contains(saturated.FindingIDs, "workers-saturated") {
		t.Errorf("%+v", run.Periods)
	}
	if f := findingOf(run, "rate-drop"); f == nil || math.Abs(*f.FromS-120) > 5 || !strings.Contains(f.Title, "to 176 cards/ms") {
		t.Errorf("%+v", f)
	}
	if stepOf(run, "raise-budget") != nil || strings.Contains(fmt.Sprint(run.Findings), "frequent") {
		t.Errorf("%v\n%v", run.Plan, run.Findings)
	}
}

func TestFinalStretchesFarApartAreNoCallForALargerYoungGeneration(t *testing.T) {
	run := onlyRun(t, analyzePath(t, "apps/caffeine-jdk21.log.gz", refine.Options{To: uptime(t, "16")}))
	f := findingOf(run, "mutator-refinement")
	// GC(4) to GC(7) came 655, 4,069, 4,485 and 4,385 ms after the one before.
	if !slices.Equal(causesOf(f), []string{"final-stretch"}) || !regexp.MustCompile(`3,39[89] ms apart`).MatchString(f.Causes[0].Text) || stepOf(run, "grow-young") != nil {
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

func TestAFlagThatIsNotKnownIsLookedUp(t *testing.T) {
	for name, c := range map[string]struct{ facts, want string }{
		"budget-40-jdk21":   {"MaxGCPauseMillis=200 G1RSetUpdatingPauseTimePercent=40", "from 80 ms to 120 ms -XX:G1RSetUpdatingPauseTimePercent=60"},
		"budget-zero-jdk25": {"MaxGCPauseMillis=37 G1RSetUpdatingPauseTimePercent=0", "from 0 ms to 3.7 ms -XX:G1RSetUpdatingPauseTimePercent=10"},
	} {
		text := testLog(t, "faults/"+name+".log")
		if step := stepOf(onlyRun(t, analyzeText(t, text)), "raise-budget"); len(step.Flags) > 0 || !strings.Contains(step.Text, "VM.flags") {
			t.Errorf("%s: %+v", name, step)
		}
		for fact := range strings.FieldsSeq(c.facts) {
			text += "Recorded by g1refine: " + fact + "\n"
		}
		budgets, flag, _ := strings.Cut(c.want, " -")
		if step := stepOf(onlyRun(t, analyzeText(t, text)), "raise-budget"); !strings.Contains(step.Text, budgets) || !slices.Equal(step.Flags, []string{"-" + flag}) {
			t.Errorf("%s, recorded: %+v", name, step)
		}
	}
}

func TestThePlanCuresWhatWasSetUp(t *testing.T) {
	for name, want := range map[string]string{
		"few-workers-jdk17": "widen-zones", "few-workers-jdk21": "-XX:G1ConcRefinementThreads=2",
		"tiny-young-jdk21": "-XX:NewSize=205m -XX:MaxNewSize=205m", "tiny-young-jdk27": "-XX:NewSize=205m -XX:MaxNewSize=205m",
		"refinement-off-jdk21": "-XX:+UnlockDiagnosticVMOptions -XX:+G1UseConcRefinement -XX:G1ConcRefinementThreads=2",
		"pinned-jdk21":         "more-cpu", "pinned-jdk27": "more-cpu",
	} {
		if first := runOf(t, "causes/"+name+".log.gz").Plan[0]; first.ID != want && strings.Join(first.Flags, " ") != want {
			t.Errorf("%s: %+v", name, first)
		}
	}
	small := strings.Replace(testLog(t, "scenarios/jdk21-small-young.log"), "Heap Initial Capacity: 1G", "Heap Initial Capacity: 64M", 1)
	if step := stepOf(onlyRun(t, analyzeText(t, small)), "grow-young"); strings.Join(step.Flags, " ") != "-XX:NewSize=205m -Xms512m" {
		t.Errorf("with a small -Xms: %+v", step)
	}
}

func TestNoPlanRepeatsOrContradictsItself(t *testing.T) {
	for _, run := range analyzePaths(t, logs+"apps", logs+"causes", logs+"scenarios", logs+"releases", logs+"faults/*.log").Runs {
		seen := map[string]bool{}
		for _, step := range run.Plan {
			keys := []string{strings.TrimPrefix(strings.TrimPrefix(step.ID, "raise-"), "lower-")}
			for _, flag := range step.Flags {
				name, _, _ := strings.Cut(flag, "=")
				keys = append(keys, name)
			}
			for _, key := range keys {
				if seen[key] || step.Price == "" || len(step.FindingIDs) == 0 {
					t.Errorf("%s: %s in %+v", run.Title(), key, run.Plan)
				}
				seen[key] = true
			}
		}
		for _, f := range run.Findings {
			for _, remedy := range f.Remedies {
				if !slices.ContainsFunc(run.Plan, func(s result.Step) bool { return s.Text == remedy.Text && slices.Contains(s.FindingIDs, f.ID) }) {
					t.Errorf("%s: %s has a remedy that is not in the plan: %s", run.Title(), f.ID, remedy.Text)
				}
			}
			if f.Line == 0 || f.When == "" || *f.FromS > *f.ToS {
				t.Errorf("%s: %s is from %v to %v, at line %d", run.Title(), f.ID, *f.FromS, *f.ToS, f.Line)
			}
		}
	}
}

func TestTheVerdictIsInProportion(t *testing.T) {
	if text := runOf(t, "apps/hsqldb-jdk25.log.gz").VerdictText; strings.Contains(text, "keep up") ||
		!strings.Contains(text, "16% of pause time") || !strings.Contains(text, "look mostly elsewhere") {
		t.Error(text)
	}
	mutators := calm
	mutators.mutatorCards = 200_000
	run := onlyRun(t, analyzeText(t, new(synthetic).header("21", 8, 8).repeat(3*3600, calm).repeat(600, mutators).repeat(3600, calm).String()))
	if !strings.Contains(run.VerdictText, "From 3 h to 3.2 h (for 10 min)") || len(run.Periods) != 3 {
		t.Errorf("%s %+v", run.VerdictText, run.Periods)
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
	text := fmt.Sprintf(warning+warning, "G1ConcRefinementGreenZone", "UseBiasedLocking") + testLog(t, "scenarios/jdk21-quiet.log")
	run := onlyRun(t, analyzeText(t, text))
	if step := stepOf(run, "replace-flags"); run.Verdict != result.VerdictHealthy || step == nil ||
		!strings.Contains(step.Text, "Remove G1ConcRefinementGreenZone,") || !strings.Contains(step.Text, "G1RSetUpdatingPauseTimePercent") {
		t.Errorf("%s: %+v", run.Verdict, run.Plan)
	}
}
