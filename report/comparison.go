package report

import (
	"io"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Comparisons writes each side against its base, with the advice, as Text, Markdown or JSON.
func Comparisons(w io.Writer, comparisons []compare.Comparison, style Style) error {
	if style.Format == JSON {
		return newJSONEncoder(w).Encode(struct {
			Schema      int                  `json:"schema"`
			Comparisons []compare.Comparison `json:"comparisons"`
		}{result.Schema, comparisons})
	}
	return writePage(w, style, func(p page) {
		for i := range comparisons {
			c := &comparisons[i]
			for side := 1; side < len(c.Sides); side++ {
				writeSide(p, c, side)
			}
			p.facts(view.ComparedNotes(c))
			if !isPair(c) {
				writeAdvice(p, c)
			}
		}
	})
}

// isPair reports whether there are just two sides. The advice then goes with the one conclusion, at the top.
func isPair(c *compare.Comparison) bool { return len(c.Sides) == 2 }

// writeSide writes one side's conclusion, the figures that decide it, and then the figures that only explain it.
func writeSide(p page, c *compare.Comparison, side int) {
	p.heading(view.ComparedHeading(c, side))
	answer := []view.Fact{view.Conclusion(&c.Sides[side])}
	if isPair(c) && c.BriefAdvice != "" {
		answer = append(answer, view.Fact{Label: "Advice", Text: c.BriefAdvice})
	}
	p.facts(answer)
	for _, table := range []*view.Table{view.DecidingFigures(c, side), view.OtherFigures(c, side)} {
		if table == nil {
			continue
		}
		for i := range table.Columns {
			table.Columns[i].Name = shortLabel(table.Columns[i].Name)
		}
		p.table(table)
	}
	p.facts(view.ComparedFacts(c, side))
}

// Experiment writes what tune found, as Text or Markdown: a row for each candidate, the advice, and last the flags to
// paste. Its JSON is that of [Comparisons].
func Experiment(w io.Writer, c *compare.Comparison, style Style) error {
	if style.Format == JSON {
		return Comparisons(w, []compare.Comparison{*c}, style)
	}
	return writePage(w, style, func(p page) {
		if len(c.Sides) > 1 {
			p.table(view.Candidates(c))
		}
		p.facts(view.CandidateFacts(c))
		writeAdvice(p, c)
	})
}

func writeAdvice(p page, c *compare.Comparison) {
	p.facts(view.Offers(c))
	p.subheading(c.Advice, "")
	if flags := view.KeptFlags(c); flags != "" {
		p.command("Put these after the command's own JVM options:", flags)
	}
}

// shortLabel fits a side's label into the heading of a column. It keeps the end, which is what tells two paths apart.
func shortLabel(label string) string {
	const width, ellipsis = 16, "..."
	label = view.Safe(label)
	if excess := columns.StringWidth(label) - width; excess > 0 {
		return columns.TruncateLeft(label, excess+len(ellipsis), ellipsis)
	}
	return label
}
