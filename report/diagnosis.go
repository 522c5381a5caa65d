package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// briefWords is what a brief diagnosis has room for beside its heading.
const briefWords = 270

// briefSize is how many findings, and how many steps and stores, are shown.
type briefSize struct{ findings, steps int }

// BriefDiagnosis writes under 300 words for each run: the verdict, what cards cost, the periods, up to three findings
// with one cause each, and the first steps of the plan. It takes Text, Markdown or JSON, which always has all of [Diagnosis].
func BriefDiagnosis(w io.Writer, res *result.Result, style Style) error {
	return writeResult(w, res, style, func(p page, run *result.Run) {
		var size briefSize
		for _, size = range []briefSize{{3, 3}, {3, 2}, {2, 2}, {1, 2}, {1, 1}} {
			var text strings.Builder
			trial := newTextPage(&text, false)
			writeBrief(trial, res, run, size)
			if trial.flush() == nil && len(strings.Fields(text.String())) <= briefWords {
				break
			}
		}
		writeBrief(p, res, run, size)
	})
}

func writeBrief(p page, res *result.Result, run *result.Run, size briefSize) {
	writeJudgement(p, run)
	shown := 0
	for _, f := range run.Findings[:min(len(run.Findings), size.findings)] {
		if f.Severity != result.SeverityInfo || run.Verdict != result.VerdictAttention {
			shown++
			writeFinding(p, shown, &f, view.FindingInBrief(&f))
		}
	}
	p.table(view.Stores(run.Stores).Head(size.steps))
	steps := slices.Clone(run.Plan[:min(len(run.Plan), size.steps)])
	// Whoever recorded the stores wants the step that names them.
	if i := slices.IndexFunc(run.Plan, func(s result.Step) bool { return s.ID == "write-less" }); i >= len(steps) && run.Stores != nil {
		steps = append(steps[:max(1, len(steps)-1)], run.Plan[i])
	}
	writePlan(p, steps)
	if len(run.Findings) > shown || len(run.Plan) > len(steps) {
		p.separate()
		p.paragraph("--details has more.")
	}
	if run.Verdict == result.VerdictUnknown {
		writeNotes(p, nil, loggingToSuggest(res, run))
	}
}

// Diagnosis adds to [BriefDiagnosis] every finding with all its causes and evidence, the whole plan,
// the pauses, and why a rule was not assessed. It takes Text, Markdown or JSON.
func Diagnosis(w io.Writer, res *result.Result, style Style) error {
	return writeResult(w, res, style, func(p page, run *result.Run) {
		writeJudgement(p, run)
		for i, f := range run.Findings {
			writeFinding(p, i+1, &f, view.FindingInFull(&f))
		}
		p.table(view.Stores(run.Stores))
		writePlan(p, run.Plan)
		p.table(view.Pauses(run))
		writeWorstPauses(p, run)
		if len(run.NotAssessed) > 0 {
			p.subheading("Not assessed", "")
			p.facts(view.FactsOf(run.NotAssessed, func(u result.Unassessed) (string, string) { return u.ID, u.Reason }))
		}
		writeNotes(p, run.Notes, loggingToSuggest(res, run))
	})
}

func writeJudgement(p page, run *result.Run) {
	p.verdict(run)
	writeAccount(p, run)
	p.table(view.PeriodFigures(run))
}

func writeFinding(p page, number int, f *result.Finding, facts []view.Fact) {
	p.subheading(fmt.Sprintf("%d. %s: %s [%s]", number, f.Severity, f.Title, f.ID), f.Severity)
	p.facts(facts)
}

func writePlan(p page, plan []result.Step) {
	if len(plan) > 0 {
		p.subheading("What to try, best first", "")
		p.steps(plan)
	}
}

func toCopy(step *result.Step) string { return cmp.Or(step.Command, strings.Join(step.Flags, " ")) }
