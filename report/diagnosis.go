package report

import (
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Diagnosis writes each run's verdict and findings, as Text, Markdown or JSON.
func Diagnosis(w io.Writer, result *refine.Result, style Style) error {
	return writeResult(w, result, style, func(p page, run *refine.Run) {
		p.verdict(run, false)
		for i := range run.Findings {
			writeFinding(p, i+1, &run.Findings[i])
		}
		p.table(view.Pauses(run))
		p.table(view.WorstPauses(run))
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

func writeFinding(p page, number int, f *refine.Finding) {
	p.subheading(fmt.Sprintf("%d. %s: %s [%s]", number, f.Severity, f.Title, f.ID), f.Severity)
	facts := []view.Fact{{Label: "Why", Text: f.Explanation}}
	for _, evidence := range f.Evidence {
		facts = append(facts, view.Fact{Label: "Evidence", Text: evidence})
	}
	p.facts(view.Known(append(facts, view.Fact{Label: "Threshold", Text: f.Threshold}, view.Fact{Label: "Where", Text: view.Where(f)})))
	for i := range f.Remedies {
		p.remedy(&f.Remedies[i])
	}
}
