package report

import (
	"slices"
	"strings"

	"github.com/g1refine/g1refine/report/internal/view"
)

// tableLayout is the width of each column, and of the gap between two.
type tableLayout struct {
	widths []int
	gap    int
}

func (l tableLayout) span(from, to int) int {
	width := l.gap * (to - from - 1)
	for _, w := range l.widths[from:to] {
		width += w
	}
	return width
}

func measure(t *view.Table, gap, least int) tableLayout {
	l := tableLayout{make([]int, len(t.Columns)), gap}
	rows := t.AllRows()
	for i, c := range t.Columns {
		l.widths[i] = max(least, columns.StringWidth(view.Safe(c.Name)))
		for _, row := range rows {
			l.widths[i] = max(l.widths[i], columns.StringWidth(view.Safe(row[i])))
		}
	}
	for from := 0; from < len(t.Columns); {
		to := groupEnd(t, from)
		l.widths[from] += max(0, len(t.Columns[from].Group)-l.span(from, to))
		from = to
	}
	return l
}

func groupEnd(t *view.Table, from int) int {
	to := from + 1
	for to < len(t.Columns) && t.Columns[to].Group == t.Columns[from].Group {
		to++
	}
	return to
}

// fit narrows the gaps, and then drops expendable columns, until the table fits the page.
func fit(t *view.Table, width int) tableLayout {
	for {
		var l tableLayout
		for _, spacing := range []struct{ gap, least int }{{2, 0}, {1, 5}, {1, 0}} {
			l = measure(t, spacing.gap, spacing.least)
			if l.span(0, len(l.widths)) <= width {
				return l
			}
		}
		expendable := slices.DeleteFunc(slices.Clone(t.Columns), func(c view.Column) bool { return c.Expendable == 0 })
		if len(expendable) == 0 {
			return l
		}
		t.Drop(slices.Index(t.Columns, slices.MinFunc(expendable, func(a, b view.Column) int { return a.Expendable - b.Expendable })))
	}
}

func (p *textPage) table(t *view.Table) {
	if t == nil {
		return
	}
	p.separate()
	l := fit(t, p.width)
	if groups := groupLine(t, l); groups != "" {
		p.line(p.paint(faint, groups))
	}
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	p.line(p.paint(faint, tableLine(t, l, names)))
	for _, row := range t.Rows {
		p.line(tableLine(t, l, row))
	}
	if t.Footer != nil {
		p.line(p.paint(bold, tableLine(t, l, t.Footer)))
	}
}

func groupLine(t *view.Table, l tableLayout) string {
	var parts []string
	for from := 0; from < len(t.Columns); {
		to := groupEnd(t, from)
		group, width := t.Columns[from].Group, l.span(from, to)
		if spare := width - len(group) - 2; group != "" && spare >= 2 {
			group = strings.Repeat("-", spare/2) + " " + group + " " + strings.Repeat("-", spare-spare/2)
		}
		parts, from = append(parts, columns.FillLeft(group, width)), to
	}
	return strings.TrimRight(strings.Join(parts, strings.Repeat(" ", l.gap)), " ")
}

func tableLine(t *view.Table, l tableLayout, row []string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if t.Columns[i].IsText {
			cells[i] = columns.FillRight(view.Safe(cell), l.widths[i])
		} else {
			cells[i] = columns.FillLeft(view.Safe(cell), l.widths[i])
		}
	}
	return strings.TrimRight(strings.Join(cells, strings.Repeat(" ", l.gap)), " ")
}
