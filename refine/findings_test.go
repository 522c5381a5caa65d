package refine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// The findings that each scenario must and must not have are model-labelled, from its flags and the JVM's own totals.
func TestScenarios(t *testing.T) {
	for name, c := range map[string]struct{ must, mustNot, why string }{
		"jdk17-quiet":            {must: "unknown", why: "gc+phases=debug"},
		"jdk17-wide-zones":       {"attention", "over-budget", "17% of the time"},
		"jdk17-narrow-zones":     {"refinement-cost", "mutator-refinement", "of their budget"},
		"jdk17-one-worker":       {"mutator-refinement workers-saturated", "over-budget", "Every worker was busy"},
		"jdk17-disabled":         {"refinement-disabled mutator-refinement", "", "no workers"},
		"jdk21-quiet":            {must: "unknown", why: "gc+phases=debug"},
		"jdk21-default":          {"mutator-refinement", "over-budget", "expects a pause"},
		"jdk21-pause-percent-1":  {must: "over-budget"},
		"jdk21-pause-percent-60": {"attention", "over-budget", "17% of the time"},
		"jdk21-early-burst":      {mustNot: "mutator-refinement"},
		"jdk21-small-young":      {"mutator-refinement", "workers-saturated", "at most 1 of 8"},
		"jdk21-h2":               {"gc-made-cards", "workers-saturated mutator-refinement", "tenuring"},
		"jdk21-h2-small-young":   {"over-budget", "workers-saturated mutator-refinement", "no time between pauses"},
		"jdk21-disabled":         {must: "refinement-disabled", mustNot: "mutator-refinement"},
		"jdk27-quiet":            {must: "unknown", why: "gc+phases=debug"},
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
		if text := fmt.Sprint(run.VerdictText, run.Findings); !strings.Contains(text, c.why) {
			t.Errorf("%s does not say %q: %s", name, c.why, text)
		}
		for _, f := range run.Findings {
			if f.Line == 0 || f.FromS == nil || *f.FromS > *f.ToS || len(f.Evidence) == 0 || f.Threshold == "" {
				t.Errorf("%s: %+v", name, f)
			}
		}
	}
}

func flagsOf(run *result.Run) string {
	var flags []string
	for _, f := range run.Findings {
		for _, r := range f.Remedies {
			flags = append(flags, r.Flags...)
		}
	}
	return strings.Join(flags, " ")
}

func TestAdviceFitsTheJDKAndTheCause(t *testing.T) {
	if flags := flagsOf(runOf(t, "scenarios/jdk21-small-young.log")); strings.Contains(flags, "Threads") || flags == "" {
		t.Errorf("idle workers, and the advice is %q", flags)
	}
	zones := regexp.MustCompile(`Zone|Adaptive`)
	for _, run := range analyzePaths(t, logs+"releases", logs+"scenarios", logs+"tests").Runs {
		if flags := flagsOf(run); run.Design != result.DesignZones && zones.MatchString(flags) ||
			run.Design == result.DesignZones && strings.Contains(flags, "G1UseConcRefinement") {
			t.Errorf("%s: %s", run.Title(), flags)
		}
	}
	headless := onlyRun(t, analyzeText(t, without(testLog(t, "scenarios/jdk17-one-worker.log"), "gc,init")))
	if headless.JDK != nil || !zones.MatchString(flagsOf(headless)) {
		t.Errorf("by wording alone: %s", flagsOf(headless))
	}
}

func TestTenBadMinutesInADayAreFound(t *testing.T) {
	const start = 12 * 3600
	mutators, overBudget, slow := calm, calm, calm
	mutators.mutatorCards, overBudget.costMs, slow.rate = 200_000, 120, 100
	for id, bad := range map[string]interval{"mutator-refinement": mutators, "over-budget": overBudget, "rate-drop": slow} {
		run := onlyRun(t, analyzeText(t, new(synthetic).header("21", 8, 8).repeat(start, calm).repeat(600, bad).repeat(start, calm).String()))
		f := findingOf(run, id)
		if f == nil || len(run.Findings) != 1 || (run.Verdict == result.VerdictAttention) == (id == "rate-drop") { // slow workers still use little of 8 CPUs
			t.Fatalf("%s: %s, %+v", id, run.Verdict, run.Findings)
		}
		if *f.FromS < start-70 || *f.FromS > start+70 || *f.ToS < start+530 || *f.ToS > start+670 {
			t.Errorf("%s is placed from %v to %v", id, *f.FromS, *f.ToS)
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

func TestTooLittleIsUnknown(t *testing.T) {
	for _, run := range append(analyzePaths(t, logs+"awkward/selector-*").Runs,
		onlyRun(t, analyzeText(t, new(synthetic).header("21", 8, 8).repeat(4, calm).String()))) {
		if run.Verdict != result.VerdictUnknown || len(run.NotAssessed) == 0 || !strings.Contains(run.VerdictText, "; log ") {
			t.Errorf("%s: %s, %v", run.Title(), run.Verdict, run.NotAssessed)
		}
	}
}

func TestDisabledIsToldFromIdleWithoutAHeader(t *testing.T) {
	for name, want := range map[string]bool{
		"jdk17-disabled": true, "jdk21-disabled": true, "jdk27-disabled": true,
		"jdk17-wide-zones": false, "jdk21-quiet": false, "jdk27-quiet": false,
	} {
		run := onlyRun(t, analyzeText(t, without(testLog(t, "scenarios/"+name+".log"), "gc,init", "[trace]", "wanted")))
		if got := findingOf(run, "refinement-disabled") != nil; got != want {
			t.Errorf("%s: disabled is %v", name, got)
		}
	}
}

func TestTheRarerFindings(t *testing.T) {
	failed := new(synthetic).header("21", 8, 8).repeat(10, calm)
	failed.line("gc", "Failed to create refinement thread 3, no more OS threads")

	sweeping := new(synthetic).header("27", 1, 1)
	for ; sweeping.ms < 10_000; sweeping.gc++ {
		sweeping.ms += 500
		sweeping.line("gc,refine", "Refinement took 100.00ms (pre-sweep 0.20ms card refine 4.00ms) (scanned 900000 clean 899000 (99.89%) "+
			"not_clean 1000 (0.11%) not_parsable 0 refers_to_cset 0 (0.00%) still_refers_to_cset 0 (0.00%) no_cross_region 0 pending 0)")
		sweeping.line("gc,refine,stats", "Refinement: sweep: 99.00ms, yield: 0.00ms refined: 1000, dirtied: 1000")
		sweeping.line("gc,refine,stats", fmt.Sprintf("GC(%d) Refinement: sweep: 0.00ms, yield: 0.00ms refined: 0, dirtied: 0", sweeping.gc))
		sweeping.line("gc", fmt.Sprintf("GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 1.000ms", sweeping.gc))
	}
	if run := onlyRun(t, analyzeText(t, failed.String())); run.Verdict != result.VerdictAttention || run.Plan[0].ID != "raise-thread-limit" {
		t.Errorf("%+v", run.Findings)
	}
	if f := findingOf(onlyRun(t, analyzeText(t, sweeping.String())), "refinement-cost"); !slices.Contains(causesOf(f), "sweep-overhead") {
		t.Errorf("%+v", f)
	}
	// Most scanned cards are always clean; it is their time that counts.
	if f := findingOf(runOf(t, "scenarios/jdk27-pause-percent-1.log"), "refinement-cost"); slices.Contains(causesOf(f), "sweep-overhead") {
		t.Errorf("%+v", f)
	}
}

func TestRecordedFactsStandInForTheHeader(t *testing.T) {
	facts := "Recorded by g1refine: version=21.0.10+7 (release)\nRecorded by g1refine: cpus=2\n" +
		"Recorded by g1refine: G1ConcRefinementThreads=2\nRecorded by g1refine: G1RSetUpdatingPauseTimePercent=10\n"
	text := without(testLog(t, "scenarios/jdk21-default.log"), "gc,init", "Using G1")
	for _, text := range []string{facts + text, text + facts} {
		run := onlyRun(t, analyzeText(t, text))
		if *run.JDK != "21.0.10+7" || *run.Config.RefinementWorkers != 2 || findingOf(run, "refinement-cost") == nil {
			t.Errorf("%+v", run.Config)
		}
	}
}
