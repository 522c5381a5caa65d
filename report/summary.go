package report

import (
	"io"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Summary writes each run's per-worker table, totals and verdict, as Text, Markdown, JSON or CSV.
func Summary(w io.Writer, res *result.Result, style Style) error {
	if style.Format == CSV {
		return writeWorkers(w, res.Runs, true)
	}
	return writeResult(w, res, style, func(p page, run *result.Run) {
		p.table(view.Account(&run.Cost))
		p.table(view.Workers(run))
		p.table(view.CPU(run))
		p.table(view.Phases(run))
		p.facts(view.Facts(run))
		writeNotes(p, run.Notes, run.SuggestedLogging)
		p.verdict(run, true)
	})
}
