package refine_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func causesOf(f *result.Finding) (ids []string) {
	if f == nil {
		return nil
	}
	for _, c := range f.Causes {
		ids = append(ids, c.ID)
	}
	return ids
}

// What each scenario must and must not find is model-labelled, from its flags and the JVM's own totals.
// must lists findings of any severity, or the verdict. mustNot lists findings that may be at most info.
func TestScenarios(t *testing.T) {
	const saturatedOrMutator = "workers-saturated mutator-refinement"
	for name, c := range map[string]struct{ must, mustNot, says string }{
		"jdk17-quiet":            {must: "unknown", says: "gc+phases=debug"},
		"jdk17-wide-zones":       {"attention", "over-budget", "17% of the run's time"},
		"jdk17-narrow-zones":     {"refinement-cost", "mutator-refinement", "against G1's budget"},
		"jdk17-one-worker":       {saturatedOrMutator, "over-budget", "all of them were busy"},
		"jdk17-disabled":         {"refinement-disabled mutator-refinement", "", "no workers"},
		"jdk21-quiet":            {must: "unknown", says: "gc+phases=debug"},
		"jdk21-default":          {"mutator-refinement", "over-budget", "expects a pause"},
		"jdk21-pause-percent-1":  {must: "over-budget"},
		"jdk21-pause-percent-60": {"attention", "over-budget", "17% of the run's time"},
		"jdk21-early-burst":      {mustNot: "mutator-refinement"},
		"jdk21-small-young":      {"mutator-refinement", "workers-saturated", "asked for 1 of 8"},
		"jdk21-h2":               {"gc-made-cards", saturatedOrMutator, "promoted"},
		"jdk21-h2-small-young":   {"over-budget", saturatedOrMutator, "no time between pauses"},
		"jdk21-disabled":         {must: "refinement-disabled", mustNot: "mutator-refinement"},
		"jdk27-quiet":            {must: "unknown", says: "gc+phases=debug"},
		"jdk27-one-worker":       {mustNot: "over-budget mutator-refinement"},
		"jdk27-pause-percent-1":  {must: "over-budget", mustNot: "mutator-refinement"},
		"jdk27-disabled":         {must: "refinement-disabled", mustNot: "mutator-refinement"},
	} {
		run := runOf(t, "scenarios/"+name+".log")
		for id := range strings.FieldsSeq(c.must) {
			if string(run.Verdict) != id && findingOf(run, id) == nil {
				t.Errorf("%s lacks %s", name, id)
			}
		}
		for id := range strings.FieldsSeq(c.mustNot) {
			if f := findingOf(run, id); f != nil && f.Severity != result.SeverityInfo {
				t.Errorf("%s has %s", name, id)
			}
		}
		wantText(t, fmt.Sprint(run.VerdictText, run.Findings), c.says)
	}
}

func TestAdviceFitsTheJDKAndTheCause(t *testing.T) {
	if steps := stepsOf(runOf(t, "scenarios/jdk21-small-young.log")); strings.Contains(steps, "Threads") {
		t.Errorf("the workers are idle, and the advice is %q", steps)
	}
	zoneFlags := regexp.MustCompile(`Zone|Adaptive`)
	for _, run := range analyzePaths(t, logs+"releases", logs+"scenarios", logs+"tests").Runs {
		steps, hasZones := stepsOf(run), run.Design == result.DesignZones
		if !hasZones && zoneFlags.MatchString(steps) || hasZones && strings.Contains(steps, "G1UseConcRefinement") {
			t.Errorf("%s: %s", run.Title(), steps)
		}
	}
	// Without a header, the format of the messages tells the release.
	headless := onlyRun(t, analyzeText(t, without(testLog(t, "scenarios/jdk17-one-worker.log"), "gc,init")))
	if headless.JDK != nil || !zoneFlags.MatchString(stepsOf(headless)) {
		t.Error(stepsOf(headless))
	}
}

// Each pause has a budget of 20 ms, and the first of every `every` pauses spends costMs on dirty cards.
func TestOverBudgetFromBothSides(t *testing.T) {
	for _, c := range []struct {
		every  int
		costMs float64
		want   bool
	}{
		{10, 75, true}, {10, 65, false}, // the excess must be 25% of ten budgets, or 50 ms
		{18, 190, true}, {22, 190, false}, // 5% of the pauses must be far over
		{2, 41, true}, {2, 39, false}, // far over is twice the budget
	} {
		p := steadily(200, second{pendingMs: 10})
		for i := c.every - 1; i < len(p.seconds); i += c.every {
			p.seconds[i].pendingMs = c.costMs
		}
		if got := findingOf(p.run(t), "over-budget") != nil; got != c.want {
			t.Errorf("%+v: the finding is there: %v", c, got)
		}
	}
}

// Of 100 ms on cards in each pause, 20 are the budget for dirty cards, 30 exceed it and 50 are remembered sets.
func TestTheCausesOfCostlyCardsShareItsTime(t *testing.T) {
	run := steadily(40, second{pendingMs: 50, rememberedMs: 50}).run(t)
	f := findingOf(run, "costly-cards")
	var got []string
	for _, c := range f.Causes {
		got = append(got, fmt.Sprint(c.ID, " ", c.Share))
	}
	if want := []string{"remembered-sets 0.5", "over-budget 0.3", "within-budget 0.2"}; !slices.Equal(got, want) {
		t.Error(got)
	}
	if findingOf(run, "over-budget").Severity != result.SeverityInfo {
		t.Error("over-budget leads, though it explains under half of the time")
	}
}

// Under their threshold, application threads are mentioned from 10% of the cards and 0.01 CPUs.
func TestALittleRefiningByApplicationThreadsIsOnlyInfo(t *testing.T) {
	for s, want := range map[second]bool{
		{applicationMs: 11, workersMs: 90}:  true,
		{applicationMs: 11, workersMs: 110}: false,
		{applicationMs: 9, workersMs: 10}:   false,
	} {
		if f := findingOf(steadily(40, s).run(t), "mutator-refinement"); (f != nil) != want {
			t.Errorf("%+v: %+v", s, f)
		}
	}
}

// The application dirties 900,000 cards a second. The GC's are those that were refined or found beyond that.
func TestTheGCsShareOfTheCardsFromBothSides(t *testing.T) {
	for gcCards, want := range map[float64]struct{ finding, step, leads bool }{
		290_000: {}, 310_000: {step: true}, 890_000: {step: true}, 910_000: {true, true, true},
	} {
		run := steadily(40, second{workersMs: (900_000 + gcCards - 10_000) / 500}).run(t)
		hasFinding, hasStep := findingOf(run, "gc-made-cards") != nil, stepOf(run, "tenure-sooner") != nil
		if hasFinding != want.finding || hasStep != want.step || (run.Plan[0].ID == "tenure-sooner") != want.leads {
			t.Errorf("%v cards: finding %v, plan %s", gcCards, hasFinding, stepsOf(run))
		}
	}
}

// Application threads refine throughout, but six sevenths of that comes in two seconds.
func TestAFindingPointsAtItsBurst(t *testing.T) {
	p := steadily(40, second{applicationMs: 8})
	p.seconds[20].applicationMs, p.seconds[21].applicationMs = 900, 900
	if f := findingOf(p.run(t), "mutator-refinement"); *f.FromS < 19 || *f.ToS > 24 {
		t.Errorf("%+v", f)
	}
	steady := findingOf(steadily(40, second{applicationMs: 80}).run(t), "mutator-refinement")
	if *steady.FromS != 0 || *steady.ToS != 40 || strings.Contains(fmt.Sprint(steady.Evidence), "burst") {
		t.Errorf("%+v", steady)
	}
}

func TestTenBadMinutesInADayAreFound(t *testing.T) {
	const startS = 12 * 3600
	mutators, overBudget, slow := calm, calm, calm
	mutators.mutatorCards = 200_000
	overBudget.costMs = 120
	slow.rate = 100
	for id, bad := range map[string]interval{
		"mutator-refinement": mutators, "over-budget": overBudget, "rate-drop": slow,
	} {
		log := new(synthetic).header("21", 8, 8).repeat(startS, calm).repeat(600, bad).repeat(startS, calm)
		run := onlyRun(t, analyzeText(t, log.String()))
		f := findingOf(run, id)
		wantsAttention := id != "rate-drop" // even slow workers use little of 8 CPUs
		if f == nil || len(run.Findings) != 1 || (run.Verdict == result.VerdictAttention) != wantsAttention {
			t.Fatalf("%s: %s, %+v", id, run.Verdict, run.Findings)
		}
		if math.Abs(*f.FromS-startS) > 70 || math.Abs(*f.ToS-(startS+600)) > 70 {
			t.Errorf("%s is placed from %v to %v", id, *f.FromS, *f.ToS)
		}
	}
}

// The rate is 1,000 cards/ms, except for a time in the middle of the run.
func TestARateMustFallFarAndStayDown(t *testing.T) {
	busy := calm
	busy.workerCards = 200_000
	for _, c := range []struct {
		rate    float64
		seconds int
		want    bool
	}{{200, 70, true}, {200, 50, false}, {550, 200, true}, {650, 200, false}} {
		slow := busy
		slow.rate = c.rate
		log := new(synthetic).header("21", 8, 8).repeat(200, busy).repeat(c.seconds, slow).repeat(200, busy)
		if f := findingOf(onlyRun(t, analyzeText(t, log.String())), "rate-drop"); (f != nil) != c.want {
			t.Errorf("%+v: %+v", c, f)
		}
	}
}

// A fall that is under a minute long counts only if it is the last fifth of the run.
func TestABriefFallInTheRateCountsOnlyAtTheEnd(t *testing.T) {
	busy := calm
	busy.workerCards = 200_000
	slow := busy
	slow.rate = 200
	for _, c := range []struct {
		beforeS, afterS int
		want            bool
	}{{100, 0, true}, {50, 50, false}, {300, 0, false}} {
		log := new(synthetic).header("21", 8, 8).repeat(c.beforeS, busy).repeat(40, slow).repeat(c.afterS, busy)
		if f := findingOf(onlyRun(t, analyzeText(t, log.String())), "rate-drop"); (f != nil) != c.want {
			t.Errorf("%+v: %+v", c, f)
		}
	}
}

func TestWhatRaisesNoAlarm(t *testing.T) {
	bad := interval{ms: 200, workerCards: 1000, mutatorCards: 100_000, rate: 100, costMs: 90}
	blip := calm
	blip.costMs = 200
	for name, log := range map[string]*synthetic{
		"start-up":        new(synthetic).header("21", 8, 8).repeat(2, bad).repeat(10, calm),
		"a blip in a day": new(synthetic).header("21", 8, 8).repeat(40_000, calm).repeat(4, blip).repeat(40_000, calm),
	} {
		if run := onlyRun(t, analyzeText(t, log.String())); run.Verdict != result.VerdictHealthy {
			t.Errorf("%s: %s, %+v, %+v", name, run.Verdict, run.Findings, run.NotAssessed)
		}
	}
}

func TestDisabledIsToldFromIdleWithoutAHeader(t *testing.T) {
	for name, want := range map[string]bool{
		"jdk17-disabled": true, "jdk21-disabled": true, "jdk27-disabled": true,
		"jdk17-wide-zones": false, "jdk21-quiet": false, "jdk27-quiet": false,
	} {
		text := without(testLog(t, "scenarios/"+name+".log"), "gc,init", "[trace]", "wanted")
		if got := findingOf(onlyRun(t, analyzeText(t, text)), "refinement-disabled") != nil; got != want {
			t.Errorf("%s: disabled is %v", name, got)
		}
	}
}

func TestAThreadThatCouldNotStartIsCritical(t *testing.T) {
	log := new(synthetic).header("21", 8, 8).repeat(10, calm)
	log.line("gc", "Failed to create refinement thread 3, no more OS threads")
	run := onlyRun(t, analyzeText(t, log.String()))
	f := run.Findings[0]
	if run.Verdict != result.VerdictAttention || f.Severity != result.SeverityCritical || *f.FromS != 10 ||
		run.Plan[0].ID != "raise-thread-limit" {
		t.Errorf("%s: %+v", run.Verdict, f)
	}
}

func TestSweepsThatSpendTheirTimeOnCleanCards(t *testing.T) {
	log := new(synthetic).header("27", 1, 1)
	for ; log.ms < 10_000; log.gc++ {
		log.ms += 500
		gc := fmt.Sprintf("GC(%d) ", log.gc)
		log.line("gc,refine", "Refinement took 100.00ms (pre-sweep 0.20ms card refine 4.00ms) (scanned 900000 "+
			"clean 899000 (99.89%) not_clean 1000 (0.11%) not_parsable 0 refers_to_cset 0 (0.00%) "+
			"still_refers_to_cset 0 (0.00%) no_cross_region 0 pending 0)")
		log.line("gc,refine,stats", "Refinement: sweep: 99.00ms, yield: 0.00ms refined: 1000, dirtied: 1000")
		log.line("gc,refine,stats", gc+"Refinement: sweep: 0.00ms, yield: 0.00ms refined: 0, dirtied: 0")
		log.line("gc", gc+"Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 1.000ms")
	}
	f := findingOf(onlyRun(t, analyzeText(t, log.String())), "refinement-cost")
	if !slices.Contains(causesOf(f), "sweep-overhead") {
		t.Errorf("%+v", f)
	}
	// In this log too most of the scanned cards are clean, but they take little of the time.
	f = findingOf(runOf(t, "scenarios/jdk27-pause-percent-1.log"), "refinement-cost")
	if slices.Contains(causesOf(f), "sweep-overhead") {
		t.Errorf("%+v", f)
	}
}

func TestRecordedFactsStandInForTheHeader(t *testing.T) {
	const facts = "Recorded by g1refine: version=21.0.10+7 (release)\nRecorded by g1refine: cpus=2\n" +
		"Recorded by g1refine: G1ConcRefinementThreads=2\nRecorded by g1refine: G1RSetUpdatingPauseTimePercent=10\n"
	headless := without(testLog(t, "scenarios/jdk21-default.log"), "gc,init", "Using G1")
	for _, text := range []string{facts + headless, headless + facts} {
		run := onlyRun(t, analyzeText(t, text))
		if *run.JDK != "21.0.10+7" || *run.Config.RefinementWorkers != 2 || findingOf(run, "refinement-cost") == nil {
			t.Errorf("%+v", run.Config)
		}
	}
}
