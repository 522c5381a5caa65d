package report

import (
	"cmp"
	"io"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Summary writes what cards cost in each run, its per-worker table, totals and verdict, as Text, Markdown, JSON or CSV.
// A run that shows nothing of its workers has its longest pauses in their place.
func Summary(w io.Writer, res *result.Result, style Style) error {
	if style.Format == CSV {
		return writeWorkers(w, res.Runs, true)
	}
	return writeResult(w, res, style, func(p page, run *result.Run) {
		writeAccount(p, run)
		p.table(cmp.Or(view.Workers(run), view.WorstPauses(run)))
		p.table(view.CPU(run))
		p.table(view.Phases(run))
		p.facts(view.Facts(run))
		writeNotes(p, run.Notes, loggingToSuggest(res, run))
		p.verdict(run)
		p.titles(run.Findings)
	})
}

func writeAccount(p page, run *result.Run) {
	p.table(view.Account(&run.Cost))
	for _, remark := range view.AccountRemarks(&run.Cost) {
		p.paragraph(remark)
	}
}

// loggingToSuggest is nil if no input has refinement lines, since the inputs' own reasons then give the option.
func loggingToSuggest(res *result.Result, run *result.Run) *string {
	if slices.ContainsFunc(res.Inputs, func(in result.Input) bool { return in.Reason == nil && in.Error == nil }) {
		return run.SuggestedLogging
	}
	return nil
}
