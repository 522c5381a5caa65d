package report

import (
	"io"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// BatchTotals writes the totals of many runs, and the few that need attention most.
func BatchTotals(w io.Writer, res *result.Result, ranked []compare.Ranked, index string, colour bool) error {
	const shown = 5
	p := newTextPage(w, colour)
	p.paragraph(view.Totals(res))
	listed := 0
	for _, run := range ranked {
		if run.Verdict != result.VerdictAttention && len(run.Outliers) == 0 {
			continue
		}
		listed++
		if listed > shown {
			continue
		}
		p.heading(view.Heading(run.Run, len(ranked)))
		for _, f := range run.Findings {
			if f.Severity != result.SeverityInfo {
				p.labelled(severityColour(f.Severity), "  "+string(f.Severity), labelWidth, f.Title)
			}
		}
		if len(run.Outliers) > 0 {
			p.labelled(bold, "  outlier", labelWidth, strings.Join(run.Outliers, "; "))
		}
	}
	p.separate()
	if listed > shown {
		p.paragraph(units.Count(listed-shown) + " more need attention or stand out.")
	}
	p.paragraph("All runs, the worst first: " + index)
	return p.flush()
}
