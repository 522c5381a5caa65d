package report

// This file chooses what the summary and the diagnosis of a run show, and in which order.

import (
	"io"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Summary writes the [NewSummary] of a result that has all its runs.
func Summary(w io.Writer, res *result.Result, style Style) error {
	out := NewSummary(style)
	for _, run := range res.Runs {
		out.Add(run)
	}
	return out.Write(w, res)
}

// NewSummary returns a summary as Text, Markdown, JSON or CSV. For each run it has the table of workers, the cost of
// card processing, the verdict and one hint. Many runs get one table instead, with a row for each test or log.
func NewSummary(style Style) Output {
	switch style.Format {
	case JSON:
		return newResultJSON()
	case CSV:
		return newWorkersOutput(true)
	default:
		return &pageOutput{style: style, layOutRun: layOutSummary, layOutMany: layOutManySummaries}
	}
}

func layOutSummary(p page, run *result.Run, s setting) {
	layOutHeading(p, run, s)
	p.facts(view.TestFacts(run))
	workers := view.Workers(run)
	if workers != nil && s.Details {
		workers.Legend = view.SpreadLegend(run) // the notes below have the rest, in full
	}
	p.table(workers)
	if workers == nil && !s.Details {
		p.separate()
		p.paragraph(run.WorkersNote)
		p.facts(view.FactsWithoutWorkers(run))
	}
	// Where no line names a worker, as from JDK 26, CPU time is all that is known of each.
	if len(run.Workers) == 0 || s.Details {
		p.table(view.CPU(run))
	}
	layOutCost(p, run, s)
	if s.Details {
		layOutSummaryDetails(p, run)
	}
	p.verdict(run)
	if s.Details {
		p.titles(run.Findings)
	}
	layOutHint(p, run, s, workers != nil)
}

// layOutHint ends a summary with the next thing to do. That is one thing, unless
// the run needs attention and more logging would also add the workers' figures.
func layOutHint(p page, run *result.Run, s setting, hasTable bool) {
	// From JDK 26 no log names a worker, so a table with only the total is whole.
	hasWorkers := hasTable && (len(run.Workers) > 0 || run.Design == result.DesignSweeps)
	if s.Details || !hasWorkers || run.VerdictNeed() == result.NeedLogging {
		offerLogging(p, run.NotLogged, run.SuggestedLogging, s)
	}
	if needsAttention(run) {
		if s.Details {
			p.separate()
		}
		suggestCommand(p, "For the causes and what to try", s.argumentsFor(run), "diagnose")
	}
}

func layOutSummaryDetails(p page, run *result.Run) {
	p.table(view.Spans(run))
	p.table(view.Phases(run))
	p.facts(view.Facts(run))
	p.facts(view.Each("Note", run.Notes))
}

func layOutHeading(p page, run *result.Run, s setting) {
	p.heading(view.Heading(run, s.runCount) + ": " + view.Description(run))
}

func layOutCost(p page, run *result.Run, s setting) {
	p.section(view.CostHeading(run), "", view.Cost(run))
	switch {
	case s.Details:
		p.aside(view.CostRemarks(run))
	case s.isFirst:
		p.aside([]string{view.WhatIsACard})
	}
}

// offerLogging gives the option that would add what is not logged, if there is one.
func offerLogging(p page, notLogged []string, option *string, s setting) {
	if option != nil && s.isLoggingOffered {
		p.separate()
		p.command(view.LoggingLead(notLogged), *option)
	}
}

// argumentsFor returns the arguments that make another command read just this run, or nil if they are not known.
func (s setting) argumentsFor(run *result.Run) []string {
	if s.Arguments == nil || run.Number <= 1 && s.runCount == 1 {
		return s.Arguments
	}
	return append([]string{"--run", strconv.Itoa(run.Number)}, s.Arguments...)
}

// suggestCommand says which command serves a purpose. If the input's arguments are known, the command can be pasted.
func suggestCommand(p page, purpose string, arguments []string, command ...string) {
	words := append([]string{"g1refine"}, command...)
	if arguments == nil {
		p.paragraph(purpose + `, run "` + view.ShellWords(words) + `" on the same input.`)
		return
	}
	p.command(purpose+", run:", view.ShellWords(append(words, arguments...)))
}

func layOutManySummaries(p page, runs []*result.Run, style Style) {
	layOutCases(p, runs)
	if !style.Details {
		suggestCommand(p, "For one run's workers", style.Arguments, "summary", "--run", runToLookAt(runs))
	}
}

// layOutCases shows the table of many runs, and returns the cases that are its rows.
func layOutCases(p page, runs []*result.Run) []*result.Case {
	cases := result.Cases(runs)
	p.heading(units.Plural(len(runs), "JVM run"))
	p.table(view.Cases(cases))
	p.separate()
	p.paragraph(view.VerdictCounts(runs))
	return cases
}

// runToLookAt returns the number of the first run that needs attention, or else of the first run.
func runToLookAt(runs []*result.Run) string {
	return strconv.Itoa(runs[max(0, slices.IndexFunc(runs, needsAttention))].Number)
}

func needsAttention(run *result.Run) bool { return run.Verdict == result.VerdictAttention }

// NewDiagnosis returns a diagnosis as Text, Markdown or JSON. For each run it has the verdict, the cost of card
// processing, the periods, the main findings with one cause each, and the short plan. Details add every finding with
// all its evidence, the whole plan, the pauses, and the rules that could not be applied. The JSON always has all.
func NewDiagnosis(style Style) Output {
	if style.Format == JSON {
		return newResultJSON()
	}
	return &pageOutput{style: style, layOutRun: layOutDiagnosis, layOutMany: layOutManyDiagnoses}
}

func layOutDiagnosis(p page, run *result.Run, s setting) {
	layOutHeading(p, run, s)
	p.verdict(run)
	layOutCost(p, run, s)
	p.table(view.PeriodFigures(run))
	if s.Details {
		p.section("Why periods need attention", "", view.PeriodReasons(run))
		layOutFullDiagnosis(p, run, s)
	} else {
		layOutShortDiagnosis(p, run, s)
	}
}

func layOutShortDiagnosis(p page, run *result.Run, s setting) {
	const mostStores = 3
	findings := mainFindings(run)
	for _, f := range findings {
		layOutFinding(p, &f, view.FindingInBrief(&f))
	}
	p.table(view.Stores(run.Stores).Head(mostStores))
	p.aside(view.StoreNotes(run))
	plan := run.ShortPlan()
	layOutPlan(p, plan)

	var more []string
	if hidden := len(run.Findings) - len(findings); hidden > 0 {
		more = append(more, units.Plural(hidden, "more finding"))
	}
	if hidden := len(run.Plan) - len(plan); hidden > 0 {
		more = append(more, units.Plural(hidden, "more step"))
	}
	if len(more) > 0 {
		p.separate()
		p.paragraph("Add --details for " + units.List(append(more, "all the evidence")) + ".")
	}
	if run.VerdictNeed() == result.NeedLogging {
		offerLogging(p, run.NotLogged, new(refine.LogOption), s)
	}
}

// mainFindings returns the first few findings. Where something needs attention, it leaves out those that do not.
func mainFindings(run *result.Run) []result.Finding {
	const most = 3
	var main []result.Finding
	for _, f := range run.Findings {
		if len(main) < most && (f.Severity != result.SeverityInfo || !needsAttention(run)) {
			main = append(main, f)
		}
	}
	return main
}

func layOutFullDiagnosis(p page, run *result.Run, s setting) {
	for _, f := range run.Findings {
		layOutFinding(p, &f, view.FindingInFull(&f))
	}
	p.table(view.Stores(run.Stores))
	p.aside(view.StoreNotes(run))
	layOutPlan(p, run.Plan)
	p.table(view.Pauses(run))
	p.table(view.WorstPauses(run))
	p.section("Checks that this log does not allow", "", view.FactsOf(run.NotAssessed,
		func(rule result.Unassessed) (string, string) { return rule.ID, rule.Reason }))
	p.facts(view.Each("Note", run.Notes))
	offerLogging(p, run.NotLogged, run.SuggestedLogging, s)
}

func layOutFinding(p page, f *result.Finding, facts []view.Fact) {
	p.section(view.FindingHeading(f), f.Severity, facts)
}

func layOutPlan(p page, plan []result.Step) {
	if len(plan) > 0 {
		p.subheading("What to try, best first", "")
		p.steps(plan)
	}
}

// layOutManyDiagnoses adds to the table the main findings of each case's first run that needs attention.
func layOutManyDiagnoses(p page, runs []*result.Run, style Style) {
	cases := layOutCases(p, runs)
	if style.Details {
		return
	}
	for _, c := range cases {
		measured := c.MeasuredRuns()
		if i := slices.IndexFunc(measured, needsAttention); i >= 0 {
			p.subheading(view.Heading(measured[i], len(runs)), "")
			p.titles(mainFindings(measured[i]))
		}
	}
	p.separate()
	suggestCommand(p, "For one run's causes and what to try", style.Arguments, "diagnose", "--run", runToLookAt(runs))
}
