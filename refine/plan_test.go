package refine_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func stepOf(run *result.Run, id string) *result.Step {
	if i := slices.IndexFunc(run.Plan, func(s result.Step) bool { return s.ID == id }); i >= 0 {
		return &run.Plan[i]
	}
	return nil
}

var triedFlags = regexp.MustCompile(`--try='([^']*)'`)

// stepsOf lists a plan by each step's flags, or else its id. A step that only tests flags is "test FLAGS".
// The steps that come last in nearly every plan are left out.
func stepsOf(run *result.Run) string {
	var steps []string
	for _, step := range run.Plan {
		tried := triedFlags.FindStringSubmatch(step.Command)
		switch {
		case slices.Contains([]string{"test-flags", "upgrade", "measure-cpu"}, step.ID):
		case len(step.Flags) > 0:
			steps = append(steps, strings.Join(step.Flags, " "))
		case tried != nil:
			steps = append(steps, "test "+tried[1])
		default:
			steps = append(steps, step.ID)
		}
	}
	return strings.NewReplacer("-XX:+UnlockDiagnosticVMOptions ", "", "-XX:", "").Replace(strings.Join(steps, ", "))
}

// Each plan begins with what removes a measured cause, or else with the search for the fields.
func TestThePlanFollowsTheLargestPartOfTheCost(t *testing.T) {
	const (
		budget = "G1RSetUpdatingPauseTimePercent="
		// A budget of 20 ms, at 2,500 cards/ms, is 195 buffers.
		zones = "-G1UseAdaptiveConcRefinement G1ConcRefinementGreenZone=67 G1ConcRefinementYellowZone=200 " +
			"G1ConcRefinementRedZone=400"
	)
	for name, want := range map[string]string{
		"apps/churn-tiny-young-jdk21.log.gz": "NewSize=205m MaxNewSize=205m, write-less",
		"apps/jgrapht-jdk21.log.gz": "write-less, MaxTenuringThreshold=1, -G1UseConcRefinement, more-cpu, " +
			"GCCardSizeInBytes=128",
		"apps/zookeeper-jdk17.log.gz":      "MaxTenuringThreshold=1, write-less",
		"apps/experiment/base-1.log.gz":    "NewSize=410m, write-less",
		"causes/few-workers-jdk21.log.gz":  "G1ConcRefinementThreads=2, write-less",
		"causes/many-workers-jdk17.log.gz": "write-less, " + zones,
		"causes/pinned-jdk21.log.gz":       "write-less, more-cpu",
		"causes/pinned-jdk27.log.gz":       "write-less, more-cpu",
		"causes/tiny-young-jdk27.log.gz":   "NewSize=205m MaxNewSize=205m, write-less",
		"scenarios/jdk17-disabled.log":     "G1ConcRefinementThreads=2, write-less, " + zones,
		"scenarios/jdk21-small-young.log":  "NewSize=205m, write-less, test " + budget + "30",
		"faults/budget-40-jdk21.log":       "G1ConcRefinementThreads=4, write-less, test " + budget + "60",
	} {
		if got := stepsOf(runOf(t, name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

// Each of these JVMs runs with a setting that the plan for another run could have asked for.
func TestTheReverseOfTheUsersOwnFlagIsOnlyOfferedAsATest(t *testing.T) {
	const budget = "-XX:G1RSetUpdatingPauseTimePercent="
	for _, c := range []struct{ log, step, flag string }{
		{"causes/refinement-off-jdk21.log.gz", "enable-workers", "-XX:+G1UseConcRefinement"},
		{"scenarios/jdk21-disabled.log", "enable-workers", "-XX:+G1UseConcRefinement"},
		{"scenarios/jdk27-disabled.log", "enable-workers", "-XX:+G1UseConcRefinement"},
		{"causes/fixed-zones-jdk17.log.gz", "free-zones", "-XX:+G1UseAdaptiveConcRefinement"},
		{"scenarios/jdk17-wide-zones.log", "free-zones", "-XX:+G1UseAdaptiveConcRefinement"},
		{"scenarios/jdk17-narrow-zones.log", "widen-zones", "-XX:G1ConcRefinementYellowZone="},
		{"scenarios/jdk21-pause-percent-1.log", "raise-budget", budget + "30'"},
		{"scenarios/jdk21-pause-percent-60.log", "lower-budget", budget + "4'"}, // pauses use 20 ms of their 120
		{"apps/experiment/percent-60-1.log.gz", "lower-budget", budget},
	} {
		step := stepOf(runOf(t, c.log), c.step)
		if step == nil || len(step.Flags) > 0 || step.IsSecondary {
			t.Errorf("%s: %+v", c.log, step)
			continue
		}
		wantText(t, step.Text, "Your flags", "Only a test")
		wantText(t, step.Command, "g1refine tune ", c.flag)
	}
}

// With equal costs in pauses and in application threads, each budget makes the other one look attractive.
func TestFollowingThePlanNeverLeadsBack(t *testing.T) {
	const percent = "G1RSetUpdatingPauseTimePercent"
	first := steadily(40, second{pendingMs: 20, applicationMs: 90})
	first.flags = []string{"SetByUser=", percent + "=10"}
	if got := stepsOf(first.run(t)); !strings.HasSuffix(got, ", "+percent+"=30") {
		t.Fatal(got)
	}
	followed := steadily(40, second{pendingMs: 60, applicationMs: 20})
	followed.budgetMs, followed.flags = 60, []string{"SetByUser=" + percent, percent + "=30"}
	if got := stepsOf(followed.run(t)); !strings.HasSuffix(got, "test "+percent+"=10") {
		t.Error(got)
	}
}

func TestAdviceOnAFlagOfTheUsersDescribesItsTrade(t *testing.T) {
	for name, want := range map[string]bool{
		"apps/churn-tiny-young-jdk21.log.gz": true, "apps/experiment/base-1.log.gz": false,
	} {
		if text := stepOf(runOf(t, name), "grow-young").Text; strings.Contains(text, "Your flags set") != want {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestTheBudgetMovesAwayFromTheLargerPart(t *testing.T) {
	for s, want := range map[second]string{
		{pendingMs: 90, applicationMs: 60}: "lower-budget",
		{pendingMs: 60, applicationMs: 90}: "raise-budget",
		{pendingMs: 41, rememberedMs: 39}:  "lower-budget",
		{pendingMs: 39, rememberedMs: 41}:  "", // the budget does not cover cards from remembered sets
	} {
		p := steadily(40, s)
		p.budgetMs = 80
		run := p.run(t)
		for _, id := range []string{"lower-budget", "raise-budget"} {
			if (stepOf(run, id) != nil) != (id == want) {
				t.Errorf("%+v: %s", s, stepsOf(run))
			}
		}
	}
}

// Both costs are over their thresholds, and a newer JDK does nothing for the workers.
func TestAStepAnswersOnlyTheFindingsOfItsOwnPart(t *testing.T) {
	run := steadily(40, second{applicationMs: 100, workersMs: 300}).run(t)
	got := fmt.Sprint(stepOf(run, "upgrade").FindingIDs, stepOf(run, "write-less").FindingIDs)
	if got != "[mutator-refinement] [mutator-refinement refinement-cost]" {
		t.Error(got)
	}
}

func TestABudgetStepSaysWhatItAssumes(t *testing.T) {
	text := testLog(t, "faults/budget-zero-jdk25.log")
	plain := stepOf(onlyRun(t, analyzeText(t, text)), "raise-budget")
	wantText(t, plain.Text+plain.Command, "assumes the default goal", "Percent=30'")

	text += "Recorded by g1refine: MaxGCPauseMillis=37\nRecorded by g1refine: G1RSetUpdatingPauseTimePercent=0\n"
	recorded := stepOf(onlyRun(t, analyzeText(t, text)), "raise-budget")
	if strings.Contains(recorded.Text, "assumes") || !strings.Contains(recorded.Command, "Percent=10'") {
		t.Errorf("%+v", recorded)
	}
}

// The target grows with the budget, so a budget that pauses leave unused can still hold application threads back.
func TestAnUnusedBudgetIsRaisedOnlyForApplicationThreads(t *testing.T) {
	for s, want := range map[second]bool{
		{pendingMs: 5, applicationMs: 100}: true,
		{pendingMs: 9, workersMs: 400}:     false,
		{pendingMs: 11, workersMs: 400}:    true,
	} {
		if run := steadily(40, s).run(t); (stepOf(run, "raise-budget") != nil) != want {
			t.Errorf("%+v: %s", s, stepsOf(run))
		}
	}
}

// Its dirty cards cost four times the budget of 5 ms, because pauses find far more of them than the target.
func TestABudgetThatIsOutOfReachIsNotLowered(t *testing.T) {
	if run := runOf(
		t,
		"releases/jdk22.log",
	); run.Findings[0].ID != "over-budget" ||
		stepOf(run, "lower-budget") != nil {
		t.Error(stepsOf(run))
	}
}

// A young generation of 200 MB must fit in 85% of the heap's 1,000 MB, and in 60% of the initial heap.
func TestALargerYoungGenerationMustFit(t *testing.T) {
	const pinned = "SetByUser=NewSize,MaxNewSize"
	for _, c := range []struct {
		liveMB float64
		flags  []string
		want   string
	}{
		{640, nil, "-XX:NewSize=200m"},
		{660, nil, ""},
		{100, []string{"InitialHeapSize=67108864"}, "-XX:NewSize=200m -Xms333m"},
		{100, []string{pinned, "NewSize=157286400", "MaxNewSize=157286400"}, "-XX:NewSize=300m -XX:MaxNewSize=300m"},
		{100, []string{pinned, "NewSize=262144000", "MaxNewSize=262144000"}, ""}, // twice that is over 40%
	} {
		p := steadily(40, second{pendingMs: 90})
		p.liveMB, p.flags = c.liveMB, c.flags
		got := ""
		if step := stepOf(p.run(t), "grow-young"); step != nil {
			got = strings.Join(step.Flags, " ")
		}
		if got != c.want {
			t.Errorf("%+v: %q", c, got)
		}
	}
}

// Pauses are a second apart, so only dirty cards that are a fifth of each pause call for a larger young generation.
func TestRarePausesGrowTheYoungGenerationOnlyForDirtyCards(t *testing.T) {
	for pendingMs, want := range map[float64]bool{19: false, 21: true} {
		run := steadily(40, second{pendingMs: pendingMs, rememberedMs: 100 - pendingMs}).run(t)
		if (stepOf(run, "grow-young") != nil) != want {
			t.Errorf("%v ms: %s", pendingMs, stepsOf(run))
		}
	}
}

func TestAYoungSizeFromTheEnvironmentIsNotSet(t *testing.T) {
	p := steadily(40, second{pendingMs: 90})
	p.flags = []string{"SetByUser=NewSize", "NewSize=314572800", "origin=NewSize:environment"}
	run := p.run(t)
	if !strings.HasPrefix(stepsOf(run), "move-young-size, write-less, NewSize=200m") ||
		findingOf(run, "ignored-young-size") == nil {
		t.Error(stepsOf(run))
	}
}

func TestAQuotaIsJudgedByItsShareOfPeriods(t *testing.T) {
	const sample = "[40.000s][info][g1refine] Sampled by g1refine: process cpu 9.000ms, pause threads cpu 1.000ms " +
		"wait 1.000ms, throttled 90000.000ms in %d of 400 periods, cpus 2.00\n"
	log := steadily(40, second{rememberedMs: 90}).String()
	if run := onlyRun(t, analyzeText(t, log+fmt.Sprintf(sample, 39))); stepOf(run, "more-cpu") != nil {
		t.Error(stepsOf(run))
	}
	first := onlyRun(t, analyzeText(t, log+fmt.Sprintf(sample, 44))).Plan[0]
	wantText(t, first.Text, "CPU quota", "11% of")
}

func TestThePlanLeadsWithTheOwnerField(t *testing.T) {
	p := steadily(40, second{pendingMs: 90})
	p.flags = []string{
		`store={"class":"java.lang.Object[]","share":0.6,"owners":[{"class":"a.Session","field":"items","share":1}]}`,
		`store={"class":"a.Node","field":"next","share":0.3}`,
		`store={"class":"a.Rare","field":"f","share":0.05}`,
	}
	run := p.run(t)
	step := run.Plan[0]
	wantText(
		t,
		step.Text,
		"the collection or array in a.Session.items (60% of the cards) and a.Node.next (30% of the cards).",
	)
	wantText(t, run.VerdictText, "60% comes from writing to the collection or array in a.Session.items")
	wantText(t, run.Findings[0].Evidence[0], "a.Session.items")
	if step.Command != "" || strings.Contains(step.Text+run.VerdictText, "Object[]") {
		t.Errorf("%+v", step)
	}
}

func TestNoAdviceComesFromFieldsThatExplainUnderHalfOfTheCards(t *testing.T) {
	for share, isNamed := range map[float64]bool{0.49: false, 0.51: true} {
		p := steadily(40, second{rememberedMs: 90})
		p.flags = []string{fmt.Sprintf(`store={"class":"a.Node","field":"next","share":%v}`, share)}
		run := p.run(t)
		if said := fmt.Sprint(run.VerdictText, run.Findings, run.Plan); strings.Contains(said, "a.Node") != isNamed {
			t.Errorf("%v: %s", share, said)
		}
		if step := stepOf(run, "write-less"); !isNamed {
			wantText(t, step.Text+step.Command, "only 49%", "g1refine blame")
		}
	}
}

// Cards take 25% of the time, five times the threshold, in pauses of 260 ms.
func TestPausesThatMissTheirGoalAreNotMadeLonger(t *testing.T) {
	long := steadily(40, second{pendingMs: 250, otherMs: 10})
	for goal, want := range map[string]string{
		"300": "single pauses get longer",
		"200": "single pauses get longer, and many are over 200 ms already", // the default goal yields
		"100": "",
	} {
		long.flags = []string{"MaxGCPauseMillis=" + goal}
		got := ""
		if step := stepOf(long.run(t), "grow-young"); step != nil {
			got = step.Price
		}
		if got != want {
			t.Errorf("a goal of %s ms: %q", goal, got)
		}
	}
	long.flags, long.budgetMs = nil, 300
	if steps := stepsOf(
		long.run(t),
	); !strings.Contains(steps, "PauseTimePercent") ||
		!strings.HasSuffix(steps, "NewSize=200m") {
		t.Error(steps)
	}
	// Here the pauses are long for other work.
	for goal, want := range map[string]bool{"100": true, "50": false} {
		p := steadily(40, second{pendingMs: 5, otherMs: 60, applicationMs: 90})
		p.flags = []string{"MaxGCPauseMillis=" + goal}
		if run := p.run(t); (stepOf(run, "raise-budget") != nil) != want {
			t.Errorf("a goal of %s ms: %s", goal, stepsOf(run))
		}
	}
}

func TestAnObsoleteFlagIsReplaced(t *testing.T) {
	const warning = "OpenJDK 64-Bit Server VM warning: Ignoring option %s; support was removed in 20.0\n"
	warnings := fmt.Sprintf(warning+warning, "G1ConcRefinementGreenZone", "UseBiasedLocking")
	run := onlyRun(t, analyzeText(t, warnings+testLog(t, "causes/steady-jdk21.log.gz")))
	if run.Verdict != result.VerdictHealthy || len(run.ShortPlan()) != 1 {
		t.Fatalf("%s: %+v", run.Verdict, run.Plan)
	}
	wantText(t, run.Plan[0].Text, "Remove G1ConcRefinementGreenZone,")
	wantText(t, run.Findings[0].Explanation, "G1RSetUpdatingPauseTimePercent")
}

func TestEveryRealRunsDiagnosisIsWellFormed(t *testing.T) {
	paths := []string{"apps", "causes", "explain", "scenarios", "releases", "faults/*.log"}
	for i := range paths {
		paths[i] = logs + paths[i]
	}
	for _, run := range analyzePaths(t, paths...).Runs {
		checkAgreement(t, run)
		checkPlan(t, run)
		checkFindings(t, run)
	}
}

// checkPlan checks that no two steps set one flag, and that the short plan shows blame and tests its own flags.
func checkPlan(t *testing.T, run *result.Run) {
	t.Helper()
	isSet := map[string]bool{}
	for i, step := range run.Plan {
		if step.Price == "" || len(step.FindingIDs) == 0 || step.IsSecondary != (i >= len(run.ShortPlan())) {
			t.Errorf("%s: %+v", run.Title(), step)
		}
		for _, flag := range step.Flags {
			name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(flag, "-XX:"), "+-"), "=")
			if isSet[name] {
				t.Errorf("%s sets %s twice: %s", run.Title(), name, stepsOf(run))
			}
			isSet[name] = true
		}
	}
	if run.Verdict != result.VerdictAttention {
		return
	}
	var commands string
	for _, step := range run.ShortPlan() {
		commands += step.Command + "\n"
	}
	wantText(t, commands, "g1refine blame ", "g1refine tune ")
	for _, step := range run.ShortPlan() {
		wantText(t, commands, strings.Join(step.Flags, " "))
	}
}

var badlyFormatted = regexp.MustCompile(`NaN|Inf\b|%!|\.\.|  `)

// checkFindings checks that each finding is placed in the log, has whole sentences, and agrees with the plan.
func checkFindings(t *testing.T, run *result.Run) {
	t.Helper()
	for _, f := range run.Findings {
		lacksRemedy := f.Severity != result.SeverityInfo && len(f.Remedies) == 0
		if f.Line == 0 || f.When == "" || *f.FromS > *f.ToS || len(f.Evidence) == 0 || lacksRemedy {
			t.Errorf("%s: %+v", run.Title(), f)
		}
		if f.When != "throughout" && !strings.HasPrefix(strings.ToLower(f.Title), f.When+", ") {
			t.Errorf("%s: %q does not say %q", run.Title(), f.Title, f.When)
		}
		sentences := append([]string{run.VerdictText, f.Explanation, f.Threshold}, f.Evidence...)
		for _, cause := range f.Causes {
			sentences = append(sentences, cause.Text)
		}
		for _, remedy := range f.Remedies {
			sentences = append(sentences, remedy.Text)
			if !slices.ContainsFunc(run.Plan, func(s result.Step) bool {
				return s.Text == remedy.Text && slices.Contains(s.FindingIDs, f.ID)
			}) {
				t.Errorf("%s: %s has a remedy that is not in the plan: %s", run.Title(), f.ID, remedy.Text)
			}
		}
		for _, sentence := range sentences {
			if !strings.HasSuffix(sentence, ".") || badlyFormatted.MatchString(sentence) {
				t.Errorf("%s, %s: %q", run.Title(), f.ID, sentence)
			}
		}
	}
}
