package report

import (
	"io"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Summary writes each run's per-worker table, totals and verdict, as Text, Markdown, JSON or CSV.
// Where there is no run, Text and Markdown have the [Pauses] of the logs without refinement lines.
func Summary(w io.Writer, result *refine.Result, style Style) error {
	if style.Format == CSV {
		return writeWorkers(w, result.Runs, true)
	}
	return writeResult(w, result, style, func(p page, run *refine.Run) {
		p.table(view.Workers(run))
		p.table(view.CPU(run))
		p.table(view.Phases(run))
		p.facts(view.Facts(run))
		writeNotes(p, run.Notes, run.SuggestedLogging)
		p.verdict(run, true)
	})
}
