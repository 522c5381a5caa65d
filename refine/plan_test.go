package refine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// stepsOf lists a plan up to the step about stores, by each step's flags or else its id.
func stepsOf(run *result.Run) string {
	var steps []string
	for _, step := range run.Plan {
		if step.ID == "write-less" {
			break
		}
		if len(step.Flags) == 0 {
			steps = append(steps, step.ID)
		} else {
			steps = append(steps, strings.ReplaceAll(strings.Join(step.Flags, " "), "-XX:", ""))
		}
	}
	return strings.Join(steps, ", ")
}

// Each plan begins with what undoes the run's set-up, or with what helped that application in an experiment.
func TestThePlanFollowsTheLargestLine(t *testing.T) {
	const (
		budget = "G1RSetUpdatingPauseTimePercent="
		zones  = "-G1UseAdaptiveConcRefinement G1ConcRefinementGreenZone=67 G1ConcRefinementYellowZone=200 G1ConcRefinementRedZone=400"
	)
	for name, want := range map[string]string{
		"apps/churn-tiny-young-jdk21.log.gz":   "NewSize=205m MaxNewSize=205m",
		"apps/jgrapht-jdk21.log.gz":            "MaxTenuringThreshold=1, +UnlockDiagnosticVMOptions -G1UseConcRefinement, GCCardSizeInBytes=128, more-cpu",
		"apps/zookeeper-jdk17.log.gz":          "MaxTenuringThreshold=1",
		"apps/experiment/base-1.log.gz":        "NewSize=410m",
		"causes/few-workers-jdk21.log.gz":      "G1ConcRefinementThreads=2",
		"causes/many-workers-jdk17.log.gz":     zones, // 20 ms at 2,500 cards/ms is 195 buffers
		"causes/fixed-zones-jdk17.log.gz":      "+G1UseAdaptiveConcRefinement",
		"causes/pinned-jdk21.log.gz":           "more-cpu",
		"causes/pinned-jdk27.log.gz":           "more-cpu",
		"causes/refinement-off-jdk21.log.gz":   "+UnlockDiagnosticVMOptions +G1UseConcRefinement G1ConcRefinementThreads=2, NewSize=410m, more-cpu",
		"causes/tiny-young-jdk27.log.gz":       "NewSize=205m MaxNewSize=205m",
		"scenarios/jdk17-wide-zones.log":       "+G1UseAdaptiveConcRefinement",
		"scenarios/jdk21-pause-percent-1.log":  budget + "30, more-cpu",
		"scenarios/jdk21-pause-percent-60.log": budget + "4", // pauses use 20 ms of their 120
		"scenarios/jdk21-small-young.log":      "NewSize=205m, " + budget + "30",
		"faults/budget-40-jdk21.log":           "G1ConcRefinementThreads=4, " + budget + "60",
	} {
		if run := runOf(t, name); run.Verdict != result.VerdictAttention || stepsOf(run) != want {
			t.Errorf("%s: %s, want %s", name, stepsOf(run), want)
		}
	}
}

func TestTheBudgetMovesAwayFromTheLargerLine(t *testing.T) {
	for s, want := range map[second]string{
		{pendingMs: 90, applicationMs: 60}: "lower-budget",
		{pendingMs: 60, applicationMs: 90}: "raise-budget",
		{pendingMs: 10, rememberedMs: 80}:  "", // no budget is for remembered cards
	} {
		l := steadily(40, s)
		l.budgetMs = 80
		run := l.run(t)
		for _, id := range []string{"lower-budget", "raise-budget"} {
			if (stepOf(run, id) != nil) != (id == want) {
				t.Errorf("%+v: %s", s, stepsOf(run))
			}
		}
	}
}

func TestABudgetStepSaysWhatItAssumes(t *testing.T) {
	text := testLog(t, "faults/budget-zero-jdk25.log")
	recorded := "Recorded by g1refine: MaxGCPauseMillis=37\nRecorded by g1refine: G1RSetUpdatingPauseTimePercent=0\n"
	for facts, want := range map[string]string{"": "=30] true", recorded: "=10] false"} {
		step := stepOf(onlyRun(t, analyzeText(t, text+facts)), "raise-budget")
		if got := fmt.Sprint(step.Flags, strings.Contains(step.Text, "assumes")); !strings.HasSuffix(got, want) {
			t.Errorf("%+v, want %s", step, want)
		}
	}
}

// A young generation of 200 MB must fit in 85% of the heap's 1,000 MB, and in the initial heap.
func TestALargerYoungGenerationMustFit(t *testing.T) {
	const pinned = "SetByUser=NewSize,MaxNewSize"
	for _, c := range []struct {
		liveMB float64
		flags  []string
		want   string
	}{
		{640, nil, "-XX:NewSize=200m"},
		{660, nil, ""},
		{100, []string{"InitialHeapSize=67108864"}, "-XX:NewSize=200m -Xms500m"},
		{100, []string{pinned, "NewSize=157286400", "MaxNewSize=157286400"}, "-XX:NewSize=300m -XX:MaxNewSize=300m"},
		{100, []string{pinned, "NewSize=262144000", "MaxNewSize=262144000"}, ""}, // twice that is over 40%
	} {
		l, got := steadily(40, second{pendingMs: 90}), ""
		l.liveMB, l.flags = c.liveMB, c.flags
		if step := stepOf(l.run(t), "grow-young"); step != nil {
			got = strings.Join(step.Flags, " ")
		}
		if got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

func TestAYoungSizeFromTheEnvironmentIsNotSet(t *testing.T) {
	l := steadily(40, second{pendingMs: 90})
	l.flags = []string{"SetByUser=NewSize", "NewSize=314572800", "origin=NewSize:environment"}
	if run := l.run(t); !strings.HasPrefix(stepsOf(run), "move-young-size, NewSize=200m,") || findingOf(run, "ignored-young-size") == nil {
		t.Error(stepsOf(run))
	}
}

func TestAQuotaIsJudgedByItsShareOfPeriods(t *testing.T) {
	for throttled, want := range map[int]bool{10: false, 200: true} {
		sample := "[%d.000s][info][g1refine] Sampled by g1refine: process cpu 9.000ms, pause threads cpu 1.000ms wait 1.000ms, " +
			"throttled %d.000ms in %d of %d periods, cpus 2.00\n"
		text := steadily(40, second{rememberedMs: 90}).String() + fmt.Sprintf(sample, 40, 90_000, throttled, 400)
		if step := stepOf(onlyRun(t, analyzeText(t, text)), "more-cpu"); (step != nil) != want || want && !strings.Contains(step.Text, "50% of its periods") {
			t.Errorf("%d of 400 periods: %+v", throttled, step)
		}
	}
}

func TestTheStepAboutStoresNamesThemOrHowToFindThem(t *testing.T) {
	l := steadily(40, second{rememberedMs: 90})
	if step := stepOf(l.run(t), "write-less"); step.Command != "g1refine blame --pid PID --for 10s" {
		t.Errorf("%+v", step)
	}
	l.flags = []string{`store={"class":"a.Node","field":"next","share":0.8}`, `store={"class":"a.Rare","field":"f","share":0.01}`}
	if step := stepOf(l.run(t), "write-less"); step.Command != "" || !strings.HasSuffix(step.Text, "into a.Node.next.") {
		t.Errorf("%+v", step)
	}
}

func TestEveryPlanIsOrderlyAndEveryFindingPlaced(t *testing.T) {
	for _, run := range analyzePaths(t, logs+"apps", logs+"causes", logs+"scenarios", logs+"releases", logs+"faults/*.log").Runs {
		checkAgreement(t, run)
		seen := map[string]bool{}
		for _, step := range run.Plan {
			keys := []string{strings.TrimPrefix(strings.TrimPrefix(step.ID, "raise-"), "lower-")}
			for _, flag := range step.Flags {
				name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(flag, "-XX:"), "+-"), "=")
				keys = append(keys, name)
			}
			for _, key := range keys {
				if seen[key] || step.Price == "" || len(step.FindingIDs) == 0 || len(step.Flags) > 0 && (seen["more-cpu"] || seen["write-less"]) {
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
			if f.Line == 0 || f.When == "" || *f.FromS > *f.ToS || len(f.Evidence) == 0 || f.Severity != result.SeverityInfo && len(f.Remedies) == 0 {
				t.Errorf("%s: %+v", run.Title(), f)
			}
		}
	}
}

// Cards stop the application for 25% of the time, five times the limit, in pauses of 260 ms.
func TestPausesThatMissTheirGoalAreNotMadeLonger(t *testing.T) {
	for goal, want := range map[string]string{"300": "longer single pauses", "200": "longer single pauses, though many are over 200 ms already", "100": ""} {
		l := steadily(40, second{pendingMs: 250, otherMs: 10})
		l.flags = []string{"MaxGCPauseMillis=" + goal}
		if step := cmp.Or(stepOf(l.run(t), "grow-young"), &result.Step{}); step.Price != want {
			t.Errorf("a goal of %s ms: %+v", goal, step)
		}
	}
	l := steadily(40, second{pendingMs: 250, otherMs: 10})
	l.budgetMs = 300
	if steps := stepsOf(l.run(t)); !strings.HasPrefix(steps, "G1RSetUpdatingPauseTimePercent=") || !strings.HasSuffix(steps, "NewSize=200m") {
		t.Error(steps)
	}
	// Here the pauses are long for other work.
	for goal, want := range map[string]bool{"100": true, "50": false} {
		l := steadily(40, second{pendingMs: 5, otherMs: 60, applicationMs: 90})
		l.flags = []string{"MaxGCPauseMillis=" + goal}
		if run := l.run(t); (stepOf(run, "raise-budget") != nil) != want {
			t.Errorf("a goal of %s ms: %s", goal, stepsOf(run))
		}
	}
}

// Its pending cards cost four times the budget of 5 ms, since pauses find far more than the target.
func TestABudgetThatIsOutOfReachIsNotLowered(t *testing.T) {
	if run := runOf(t, "releases/jdk22.log"); run.Findings[0].ID != "over-budget" || stepOf(run, "lower-budget") != nil {
		t.Error(stepsOf(run))
	}
}
