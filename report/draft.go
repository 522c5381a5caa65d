package report

import (
	"io"

	"github.com/g1refine/g1refine/refine"
)

// Draft collects runs for a [Summary] or a [Diagnosis], which can as well be called with the whole result.
type Draft struct {
	write func(io.Writer, *refine.Result, Style) error
	style Style
	runs  []*refine.Run
}

// NewSummaryDraft starts a [Summary].
func NewSummaryDraft(style Style) *Draft { return &Draft{write: Summary, style: style} }

// NewDiagnosisDraft starts a [Diagnosis].
func NewDiagnosisDraft(style Style) *Draft { return &Draft{write: Diagnosis, style: style} }

// Add takes the next run.
func (d *Draft) Add(run *refine.Run) { d.runs = append(d.runs, run) }

// Write writes result with the runs that were added in place of its own.
func (d *Draft) Write(w io.Writer, result *refine.Result) error {
	whole := *result
	whole.Runs = d.runs
	return d.write(w, &whole, d.style)
}

// Close lets go of the runs.
func (d *Draft) Close() { d.runs = nil }
