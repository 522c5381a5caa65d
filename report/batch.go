package report

import (
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// A batch may have thousands of tests, so the terminal shows only the worst, and the index has them all.
const (
	maxBatchRows      = 20
	maxBatchExplained = 5
)

// BatchTotals writes what the batch command prints: how many runs there are, a table of the worst tests,
// and what is wrong with the worst few. ranked has the result's runs, the worst first. index is the path of
// the page that lists them all.
func BatchTotals(w io.Writer, res *result.Result, ranked []rank.Run, index string, colour bool) error {
	p := newTextPage(w, colour)
	p.paragraph(view.Totals(res))
	cases, worstRuns := casesWorstFirst(res.Runs, ranked)
	if len(ranked) > 1 {
		p.table(view.Cases(cases[:min(len(cases), maxBatchRows)]))
	}
	if more := len(cases) - maxBatchRows; more > 0 {
		p.separate()
		p.paragraph("The table shows the worst, and leaves out " + units.Plural(more, "more row") + ".")
	}

	troubled := slices.DeleteFunc(worstRuns, func(run rank.Run) bool {
		return run.Verdict != result.VerdictAttention && len(run.Outliers) == 0
	})
	for _, run := range troubled[:min(len(troubled), maxBatchExplained)] {
		p.heading(view.Heading(run.Run, len(ranked)))
		p.titles(slices.DeleteFunc(slices.Clone(run.Findings), func(f result.Finding) bool {
			return f.Severity == result.SeverityInfo
		}))
		if len(run.Outliers) > 0 {
			p.facts([]view.Fact{{Label: "Outlier", Text: strings.Join(run.Outliers, "; ")}})
		}
	}
	p.separate()
	p.paragraph("This page lists every run, the worst first: " + index)
	return p.flush()
}

// casesWorstFirst groups runs into cases, and orders those by their worst run, which it returns for each.
func casesWorstFirst(runs []*result.Run, ranked []rank.Run) (cases []*result.Case, worstRuns []rank.Run) {
	caseOf := map[*result.Run]*result.Case{}
	for _, c := range result.Cases(runs) {
		for _, run := range c.Runs {
			caseOf[run] = c
		}
	}
	isListed := map[*result.Case]bool{}
	for _, run := range ranked {
		if c := caseOf[run.Run]; !isListed[c] {
			isListed[c] = true
			cases = append(cases, c)
			worstRuns = append(worstRuns, run)
		}
	}
	return cases, worstRuns
}
