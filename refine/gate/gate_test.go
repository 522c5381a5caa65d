package gate_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/result"
)

func TestRealLogsAreHeldToEachLimit(t *testing.T) {
	// From expected.json: on JDK 21 the rate is 439.507, and application threads refined 333202 of 1096844 cards.
	const jdk21 = "releases/jdk21.log"
	for _, c := range []struct {
		log    string
		limits gate.Limits
		want   string
	}{
		{jdk21, gate.Limits{MinRate: new(439.507), MaxMutatorShare: new(0.31), MaxBacklog: new(222593.0)}, ""},
		{jdk21, gate.Limits{MinRate: new(440.0)}, "rate is 439.507 cards/ms, and the limit is 440"},
		{jdk21, gate.Limits{MaxMutatorShare: new(0.3)}, "is 0.3038, and the limit is 0.3"},
		{jdk21, gate.Limits{MaxBacklog: new(222592.0)}, "is 222593 cards"},
		{jdk21, gate.Limits{MaxOverBudget: new(3.3)}, ""},
		{jdk21, gate.Limits{MaxOverBudget: new(3.0)}, "max-over-budget"},
		{jdk21, gate.Limits{MaxCPUShare: new(1.0)}, "g1refine record"},
		{"releases/jdk17.log", gate.Limits{MinRate: new(9000.0)}, "(estimated)"},
		{"releases/jdk11.log", gate.Limits{MaxMutatorShare: new(1.0)}, "cannot answer"},
		{"releases/jdk27.log", gate.Limits{MaxMutatorShare: new(0.0)}, ""},
		{"scenarios/jdk21-quiet.log", gate.Limits{MinRate: new(0.0)}, "cannot answer"},
		{"apps/lucene-jdk25.log.gz", gate.Limits{FailOn: result.SeverityWarning, MaxMutatorShare: new(0.0)}, ""},
		{"scenarios/jdk21-default.log", gate.Limits{FailOn: result.SeverityWarning}, "mutator-refinement (warning)"},
		{"scenarios/jdk21-default.log", gate.Limits{FailOn: result.SeverityCritical}, ""},
		{"awkward/selector-debug-jdk21.log", gate.Limits{FailOn: result.SeverityCritical}, "verdict is unknown"},
	} {
		wantFailure(t, c.log, failures(analyze(t, c.log), c.limits), c.want)
	}
}

func TestEachLimitIsHeldAgainstItsOwnFigure(t *testing.T) {
	run := result.Run{
		Cost:     result.Cost{StoppedShare: new(0.012345), ApplicationShare: new(0.2)},
		Total:    result.Work{Rate: &result.Rate{Mean: 480}},
		Stats:    &result.Stats{MutatorShare: new(0.3)},
		Backlog:  &result.Backlog{AtPause: &result.Spread{Mean: 700, Max: 2100}},
		CardCost: &result.CardCost{Ratio: new(1.5)},
		CPU:      &result.CPU{Share: new(0.07)},
	}
	exact := gate.Limits{
		MaxStoppedShare: new(0.012345), MaxApplicationShare: new(0.2), MinRate: new(480.0), MaxMutatorShare: new(0.3),
		MaxBacklog: new(2100.0), MaxOverBudget: new(1.5), MaxCPUShare: new(0.07),
	}
	wantFailure(t, "at the limits", failures(onlyRun(run), exact), "")

	tighter := gate.Limits{
		MaxStoppedShare: new(0.012), MaxApplicationShare: new(0.19), MinRate: new(480.5), MaxMutatorShare: new(0.29),
		MaxBacklog: new(2099.0), MaxOverBudget: new(1.49), MaxCPUShare: new(0.069),
	}
	checkEqual(t, "beyond the limits", briefly(check(onlyRun(run), tighter)),
		"FAIL max-stopped-share: the share of time paused for cards is 0.0123, and the limit is 0.012",
		"FAIL max-application-share: the time that application threads refine is 0.2 CPUs, and the limit is 0.19",
		"FAIL min-rate: the mean refinement rate is 480 cards/ms, and the limit is 480.5",
		"FAIL max-mutator-share: the application threads' share of refining is 0.3, and the limit is 0.29",
		"FAIL max-backlog: the largest unrefined backlog at a pause is 2100 cards, and the limit is 2099",
		"FAIL max-over-budget: the multiple of the budget for unrefined cards is 1.5, and the limit is 1.49",
		"FAIL max-cpu-share: the share of all CPUs that refinement uses is 0.07, and the limit is 0.069")
}

func TestAnEstimatedFigureIsMarked(t *testing.T) {
	run := result.Run{
		Config:  result.Config{Flags: map[string]string{"G1UpdateBufferSize": "2"}},
		Cost:    result.Cost{ApplicationShare: new(0.2), ApplicationEstimated: true},
		Total:   result.Work{Rate: &result.Rate{Mean: 480, Basis: result.BasisEstimated}},
		Backlog: &result.Backlog{Unit: new("buffers"), AtPause: &result.Spread{Max: 40}},
	}
	limits := gate.Limits{MaxApplicationShare: new(1.0), MinRate: new(1.0), MaxBacklog: new(99.0)}
	checkEqual(t, "outcomes", briefly(check(onlyRun(run), limits)),
		"ok max-application-share: the time that application threads refine is 0.2 CPUs (estimated), "+
			"and the limit is 1",
		"ok min-rate: the mean refinement rate is 480 cards/ms (estimated), and the limit is 1",
		"ok max-backlog: the largest unrefined backlog at a pause is 80 cards (estimated), and the limit is 99")
}

func TestALimitThatTheLogCannotAnswerFails(t *testing.T) {
	limits := gate.Limits{MinRate: new(0.0), MaxCPUShare: new(1.0)}
	checkEqual(t, "outcomes", briefly(check(onlyRun(result.Run{}), limits)),
		"FAIL min-rate: the mean refinement rate is unknown, and the limit is 0, so the log cannot answer this",
		"FAIL max-cpu-share: the share of all CPUs that refinement uses is unknown, and the limit is 1, "+
			`so the log cannot answer this; "g1refine record" measures CPU time`)
}

// Without phase rows, the time on cards is only known to be at most 7%, and perhaps at least 3%.
func TestARangeAnswersALimitOnlyIfTheLimitIsOutsideIt(t *testing.T) {
	const (
		share      = " max-stopped-share: the share of time paused for cards is "
		unanswered = ", so the log cannot answer this without gc+phases=debug"
	)
	for _, c := range []struct {
		least *float64
		limit float64
		want  string
	}{
		{new(0.03), 0.07, "ok" + share + "at most 0.07, and the limit is 0.07"},
		{new(0.03), 0.069, "FAIL" + share + "at most 0.07, and the limit is 0.069" + unanswered},
		{new(0.03), 0.03, "FAIL" + share + "at most 0.07, and the limit is 0.03" + unanswered},
		{new(0.03), 0.029, "FAIL" + share + "at least 0.03, and the limit is 0.029"},
		{nil, 0.029, "FAIL" + share + "at most 0.07, and the limit is 0.029" + unanswered},
	} {
		cost := result.Cost{StoppedShare: c.least, StoppedShareAtMost: new(0.07), ApplicationShare: new(0.0)}
		limits := gate.Limits{MaxStoppedShare: &c.limit, MaxApplicationShare: new(0.0)}
		checkEqual(t, "outcomes", briefly(check(onlyRun(result.Run{Cost: cost}), limits)), c.want,
			"ok max-application-share: the time that application threads refine is 0 CPUs, and the limit is 0")
	}
}

func TestALogThatMixesJVMsFailsEveryLimit(t *testing.T) {
	const why = ": the log mixes several JVMs or is out of order, so it cannot be held to a limit"
	res := logsIn("now", "gc.log")
	res.Runs[0].Interleaved = true
	limits := gate.Limits{FailOn: result.SeverityCritical, MinRate: new(1.0)}
	checkEqual(t, "outcomes", briefly(check(res, limits)), "FAIL fail-on"+why, "FAIL min-rate"+why)
}

func TestEachFindingThatIsSevereEnoughFailsAtItsOwnLine(t *testing.T) {
	run := result.Run{Number: 1, Sources: []string{"gc.log"}, Verdict: result.VerdictUnknown}
	run.Findings = []result.Finding{
		{ID: "a", Severity: result.SeverityInfo, Title: "A note"},
		{ID: "b", Severity: result.SeverityWarning, Title: "A cost", Path: "gc.log.1", Line: 120},
		{ID: "c", Severity: result.SeverityCritical, Title: "A fault"},
	}
	checkEqual(t, "outcomes", check(onlyRun(run), gate.Limits{FailOn: result.SeverityWarning}),
		gate.Outcome{
			Subject: "run 1", Place: "gc.log.1:120", File: "gc.log", Limit: "fail-on", Message: "b (warning): A cost",
		},
		gate.Outcome{
			Subject: "run 1", Place: "gc.log", File: "gc.log", Limit: "fail-on", Message: "c (critical): A fault",
		})
}

func TestWithoutSuchAFindingOnlyAnUnknownVerdictFails(t *testing.T) {
	for verdict, want := range map[result.Verdict]string{
		result.VerdictUnknown: "FAIL fail-on: the verdict is unknown: The reason.",
		result.VerdictHealthy: "ok fail-on: the verdict is healthy, and no finding has the severity critical or worse",
	} {
		run := result.Run{Verdict: verdict, VerdictText: "The reason."}
		checkEqual(t, "outcomes", briefly(check(onlyRun(run), gate.Limits{FailOn: result.SeverityCritical})), want)
	}
}

func TestAnOutcomeNamesItsRunAndAFileThatStaysTheSameAsTheLogRotates(t *testing.T) {
	for _, c := range []struct {
		run                  result.Run
		subject, place, file string
	}{
		{result.Run{Number: 2}, "run 2", "", ""},
		{result.Run{Number: 2, Sources: []string{"gc.log.1"}}, "run 2", "gc.log.1", "gc.log.1"},
		{result.Run{Number: 2, Sources: []string{"gc.log.1", "gc.log.2"}}, "run 2", "gc.log.1", "gc.log"},
		{result.Run{Number: 7, Test: &result.Test{Name: "bench", Fork: new(3)}}, "run 7, bench fork 3", "", ""},
	} {
		o := check(onlyRun(c.run), gate.Limits{MinRate: new(1.0)})[0]
		checkEqual(t, "names", []string{o.Subject, o.Place, o.File}, c.subject, c.place, c.file)
	}
}

func TestAResultWithoutRunsFailsOnce(t *testing.T) {
	limits := gate.Limits{MinRate: new(1.0)}
	checkEqual(t, "no input", check(&result.Result{}, limits), gate.Outcome{
		Subject: "no run", Place: "all inputs", Limit: "input", Message: "there are no refinement lines to check",
	})
	unreadable := result.Input{Path: "now/gc.log", Name: "gc.log", Error: new("it is cut short")}
	checkEqual(t, "an unreadable input", check(&result.Result{Inputs: []result.Input{unreadable}}, limits),
		gate.Outcome{
			Subject: "gc.log", Place: "now/gc.log", Limit: "input", Message: "it could not be read: it is cut short",
		})
}

func TestARequiredFileMustGiveARun(t *testing.T) {
	const fails = "input: it has no refinement lines, so it cannot be held to a limit"
	inArchive := withoutLines("logs.zip!/b.log")
	outOfRange := result.Input{Path: "now/b.log", NoRun: &result.Reason{Code: result.ReasonOutOfRange}}
	repeated := result.Input{Path: "now/b.log", NoRun: &result.Reason{Code: result.ReasonNoNewLines}}
	for name, c := range map[string]struct {
		required string
		input    result.Input
		want     string
	}{
		"it is named":                {"now/b.log", withoutLines("b.log"), fails},
		"its path is not clean":      {"./now/b.log", withoutLines("b.log"), fails},
		"its set is named":           {"now/b.log", withoutLines("b.log.1"), fails},
		"its set has a run":          {"now/a.log.1", withoutLines("a.log.1"), ""},
		"it is found in a directory": {"now", withoutLines("b.log"), ""},
		"a glob matches it":          {"./now/*.log", withoutLines("b.log"), fails},
		"a glob matches one letter":  {"now/?.log", withoutLines("b.log"), fails},
		"a glob matches a class":     {"now/[ab].log", withoutLines("b.log"), fails},
		"a glob matches a choice":    {"now/{a,b}.log", withoutLines("b.log"), fails},
		"a glob matches others":      {"now/a*.log", withoutLines("b.log"), ""},
		"a backslash makes no glob":  {`now/b\.log`, withoutLines("b.log"), ""},
		"it is found in an archive":  {"now/**", inArchive, ""},
		"it is named in an archive":  {"now/logs.zip!/b.log", inArchive, fails},
		"it is out of range":         {"now/b.log", outOfRange, "input: it has no refinement lines in the time range"},
		"it repeats another file":    {"now/b.log", repeated, ""},
	} {
		res := logsIn("now", "a.log")
		res.Inputs = append(res.Inputs, c.input)
		wantFailure(t, name, failures(res, gate.Limits{Required: []string{c.required}}), c.want)
	}
}

func TestABaselineAloneExcusesARequiredFileThatItHasToo(t *testing.T) {
	const fails = "input: it has no refinement lines"
	for name, c := range map[string]struct {
		before string
		limits gate.Limits
		want   string
	}{
		"it never had lines":     {"b-17331.log", gate.Limits{}, ""},
		"it is new":              {"c-17331.log", gate.Limits{}, fails},
		"a limit needs lines":    {"b-17331.log", gate.Limits{MinRate: new(1.0)}, fails},
		"a severity needs lines": {"b-17331.log", gate.Limits{FailOn: result.SeverityCritical}, fails},
	} {
		now := logsIn("now", "a.log")
		now.Inputs = append(now.Inputs, withoutLines("b-20100.log"))
		c.limits.Required = []string{"now/*.log"}
		c.limits.Baseline = logsIn("before", "a.log")
		c.limits.Baseline.Inputs = append(c.limits.Baseline.Inputs,
			result.Input{Path: "before/" + c.before, Name: c.before})
		wantFailure(t, name, failures(now, c.limits), c.want)
	}
}

func TestABriefRunKeepsOnlyWhatItsLimitsRead(t *testing.T) {
	keepsCost := func(brief, run *result.Run) { brief.Cost = run.Cost }
	keepsFindings := func(brief, _ *result.Run) {
		brief.Findings = []result.Finding{
			{ID: "a", Severity: result.SeverityInfo, Title: "Title", Path: "gc.log", Line: 7},
		}
	}
	for name, c := range map[string]struct {
		limits gate.Limits
		keeps  func(brief, run *result.Run)
	}{
		"the rate":        {gate.Limits{MinRate: new(1.0)}, func(_, _ *result.Run) {}},
		"pauses":          {gate.Limits{MaxStoppedShare: new(1.0)}, keepsCost},
		"the application": {gate.Limits{MaxApplicationShare: new(1.0)}, keepsCost},
		"CPU time":        {gate.Limits{MaxCPUShare: new(1.0)}, func(brief, run *result.Run) { brief.CPU = run.CPU }},
		"findings":        {gate.Limits{FailOn: result.SeverityWarning}, keepsFindings},
	} {
		run := detailedRun()
		want := gate.BaselineBrief(run)
		want.SuggestedLogging = run.SuggestedLogging
		want.NotLogged = run.NotLogged
		c.keeps(want, run)
		if diff := cmp.Diff(want, c.limits.Brief(run)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
