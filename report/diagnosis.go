package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// BriefDiagnosis writes about a screen for each run: the verdict, the periods, the findings with their causes,
// the longest pauses and the plan. It takes Text, Markdown or JSON, which always has all of [Diagnosis].
func BriefDiagnosis(w io.Writer, res *result.Result, style Style) error {
	const shownPauses = 3
	return writeResult(w, res, style, func(p page, run *result.Run) {
		p.verdict(run, false)
		p.facts(view.Periods(run))
		for i, f := range run.Findings {
			writeFinding(p, i+1, &f, view.FindingInBrief(&f))
		}
		p.table(view.WorstPauses(run).Head(shownPauses))
		writePlan(p, run.Plan)
		if run.Verdict == result.VerdictUnknown {
			writeNotes(p, run.Notes, run.SuggestedLogging) // all that there is to say
			return
		}
		p.facts(view.Known([]view.Fact{{Label: "Unassessed", Text: unassessedIDs(run)}}))
		writeNotes(p, nil, run.SuggestedLogging)
	})
}

func unassessedIDs(run *result.Run) string {
	ids := make([]string, len(run.NotAssessed))
	for i, u := range run.NotAssessed {
		ids[i] = u.ID
	}
	if len(ids) == 0 {
		return ""
	}
	return strings.Join(ids, ", ") + "; --details says why"
}

// Diagnosis adds to [BriefDiagnosis] each finding's evidence and threshold, the figures of each period,
// the pauses by kind, and why a rule was not assessed. It takes Text, Markdown or JSON.
func Diagnosis(w io.Writer, res *result.Result, style Style) error {
	return writeResult(w, res, style, func(p page, run *result.Run) {
		p.verdict(run, false)
		p.facts(view.Periods(run))
		p.table(view.PeriodFigures(run))
		for i, f := range run.Findings {
			writeFinding(p, i+1, &f, view.FindingInFull(&f))
		}
		p.table(view.Pauses(run))
		writeWorstPauses(p, run)
		writePlan(p, run.Plan)
		if len(run.NotAssessed) > 0 {
			p.subheading("Not assessed", "")
			unassessed := make([]view.Fact, len(run.NotAssessed))
			for i, u := range run.NotAssessed {
				unassessed[i] = view.Fact{Label: u.ID, Text: u.Reason}
			}
			p.facts(unassessed)
		}
		writeNotes(p, run.Notes, run.SuggestedLogging)
	})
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
