package report

import (
	"io"
	"slices"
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
	listed := slices.DeleteFunc(slices.Clone(ranked), func(run compare.Ranked) bool {
		return run.Verdict != result.VerdictAttention && len(run.Outliers) == 0
	})
	for _, run := range listed[:min(len(listed), shown)] {
		p.heading(view.Heading(run.Run, len(ranked)))
		p.titles(slices.DeleteFunc(slices.Clone(run.Findings), func(f result.Finding) bool { return f.Severity == result.SeverityInfo }))
		if len(run.Outliers) > 0 {
			p.labelled(bold, "  outlier", labelWidth, strings.Join(run.Outliers, "; "))
		}
	}
	p.separate()
	if len(listed) > shown {
		p.paragraph(units.Count(len(listed)-shown) + " more need attention or stand out.")
	}
	p.paragraph("All runs, the worst first: " + index)
	return p.flush()
}
