package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Comparisons writes sides against their base, as Text, Markdown or JSON.
func Comparisons(w io.Writer, comparisons []refine.Comparison, style Style) error {
	if style.Format == JSON {
		return newJSONEncoder(w, "").Encode(struct {
			Schema      int                 `json:"schema"`
			Comparisons []refine.Comparison `json:"comparisons"`
		}{refine.Schema, comparisons})
	}
	p, err := newPage(w, style)
	if err != nil {
		return err
	}
	for i := range comparisons {
		c := &comparisons[i]
		for side := 1; side < len(c.Sides); side++ {
			writeSide(p, c, side)
		}
		caveats := make([]view.Fact, len(c.Caveats))
		for j, caveat := range c.Caveats {
			caveats[j] = view.Fact{Label: "Note", Text: caveat}
		}
		p.facts(caveats)
	}
	return p.flush()
}

func writeSide(p page, c *refine.Comparison, side int) {
	base, other := &c.Sides[0], &c.Sides[side]
	heading := fmt.Sprintf("%s (%s) against %s (%s)", other.Label, units.Plural(other.Runs, "run"), base.Label, units.Plural(base.Runs, "run"))
	if c.Test != nil {
		heading = *c.Test + ": " + heading
	}
	p.heading(heading)
	t := &view.Table{Columns: []view.Column{
		{IsText: true}, {Name: shortLabel(base.Label)}, {Name: shortLabel(other.Label)}, {Name: "change"}, {IsText: true},
	}}
	for _, row := range c.Metrics {
		name := row.Name
		if row.Unit != "" && row.Unit != "share" && row.Unit != "ratio" {
			name += ", " + row.Unit
		}
		change, remark := changeCells(row.Values[side])
		t.Rows = append(t.Rows, []string{name, valueCell(row.Values[0], row.Unit), valueCell(row.Values[side], row.Unit), change, remark})
	}
	p.table(t)

	facts := []view.Fact{{Label: "Verdict", Text: verdictsText(base.Verdicts) + " -> " + verdictsText(other.Verdicts)}}
	for i, ids := range [][]string{other.Gained, other.Lost} {
		if len(ids) > 0 {
			facts = append(facts, view.Fact{Label: []string{"Gained", "Lost"}[i], Text: strings.Join(ids, ", ")})
		}
	}
	for _, setting := range c.Config {
		if setting.Values[0] != setting.Values[side] {
			facts = append(facts, view.Fact{Label: "Differs", Text: setting.Name + ": " + setting.Values[0] + " -> " + setting.Values[side]})
		}
	}
	p.facts(facts)
}

// shortLabel keeps the end of a path, which is what tells two apart.
func shortLabel(label string) string {
	const width = 18
	label = view.Safe(label)
	if excess := columns.StringWidth(label) - width; excess > 0 {
		return columns.TruncateLeft(label, excess+len("..."), "...")
	}
	return label
}

func valueCell(v *refine.ComparedValue, unit string) string {
	if v == nil {
		return units.Absent
	}
	text := units.Number(v.Median)
	switch unit {
	case "share":
		text = units.Percent(v.Median)
	case "":
		text = units.Whole(v.Median)
	}
	if v.Runs > 1 && v.Median > 0 {
		text += fmt.Sprintf(" ±%.0f%%", 100*max(v.Max-v.Median, v.Median-v.Min)/v.Median)
	}
	return text
}

func changeCells(v *refine.ComparedValue) (change, remark string) {
	if v == nil || v.Significance == nil {
		return units.Absent, ""
	}
	if change = units.Absent; v.Change != nil {
		change = fmt.Sprintf("%+.1f%%", 100**v.Change)
	}
	switch *v.Significance {
	case refine.SignificanceUnlike:
		return units.Absent, "not like for like"
	case refine.SignificanceNoise:
		return "~", fmt.Sprintf("noise (p=%.3f)", *v.P)
	case refine.SignificanceChanged:
		return change, fmt.Sprintf("changed (p=%.3f)", *v.P)
	default:
		return change, "may be noise"
	}
}

func verdictsText(verdicts []refine.Verdict) string {
	var parts []string
	for _, verdict := range slices.Compact(slices.Sorted(slices.Values(verdicts))) {
		n := len(slices.DeleteFunc(slices.Clone(verdicts), func(v refine.Verdict) bool { return v != verdict }))
		if n == len(verdicts) {
			return string(verdict)
		}
		parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
	}
	if parts == nil {
		return "no run"
	}
	return strings.Join(parts, ", ")
}
