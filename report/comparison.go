package report

import (
	"io"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Comparisons writes sides against their base, as Text, Markdown or JSON.
func Comparisons(w io.Writer, comparisons []compare.Comparison, style Style) error {
	if style.Format == JSON {
		return newJSONEncoder(w, "").Encode(struct {
			Schema      int                  `json:"schema"`
			Comparisons []compare.Comparison `json:"comparisons"`
		}{result.Schema, comparisons})
	}
	return writePage(w, style, func(p page) {
		for i := range comparisons {
			c := &comparisons[i]
			for side := 1; side < len(c.Sides); side++ {
				t := view.ComparedTable(c, side)
				for column := range t.Columns {
					t.Columns[column].Name = shortLabel(t.Columns[column].Name)
				}
				p.heading(view.ComparedHeading(c, side))
				p.table(t)
				p.facts(append([]view.Fact{view.Conclusion(&c.Sides[side])}, view.ComparedFacts(c, side)...))
			}
			p.facts(view.ComparedNotes(c))
			advise(p, c)
		}
	})
}

// Advice writes a row for each side of an advised comparison, and ends with its advice and flags, as Text or
// Markdown. Its JSON is that of [Comparisons].
func Advice(w io.Writer, c *compare.Comparison, style Style) error {
	if style.Format == JSON {
		return Comparisons(w, []compare.Comparison{*c}, style)
	}
	return writePage(w, style, func(p page) {
		if len(c.Sides) > 1 {
			p.table(view.Candidates(c))
		}
		p.facts(view.CandidateFacts(c))
		advise(p, c)
	})
}

func advise(p page, c *compare.Comparison) {
	p.facts(view.Offers(c))
	p.subheading(c.Advice, "")
	if flags := view.KeptFlags(c); flags != "" {
		p.command("Put these after the command's own JVM options:", flags)
	}
}

// shortLabel keeps the end of a path, which is what tells two apart.
func shortLabel(label string) string {
	const width = 16
	label = view.Safe(label)
	if excess := columns.StringWidth(label) - width; excess > 0 {
		return columns.TruncateLeft(label, excess+len("..."), "...")
	}
	return label
}
