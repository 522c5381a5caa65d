package html

import (
	"fmt"
	"html/template"
	"strings"
	"unicode"

	"github.com/g1refine/g1refine/report/internal/view"
)

// mostRows is how many rows of a long table a page shows, so that it stays small.
const mostRows = 256

// table is a [view.Table] as a page shows it.
type table struct {
	// Key names the table's order in the page's address. A table without a key cannot be sorted.
	Key string
	// Wraps is set for a table of long names. Its cells break anywhere, and on a phone each row becomes a block,
	// so that nothing is ever out of sight.
	Wraps   bool
	Caption string
	Head    tableHead
	Rows    []cells
	Footer  cells
	Legend  []string
}

// tableHead is a table's column headings.
type tableHead struct {
	// Groups is the row above the columns' names. It is empty if no column is in a group.
	Groups  []columnGroup
	Columns []view.Column
}

// Labels returns the columns' names as CSS properties. On a phone, they label the cells of a table that wraps.
func (h tableHead) Labels() template.CSS {
	var css strings.Builder
	for i, column := range h.Columns {
		fmt.Fprintf(&css, "--column-%d:'", i)
		for _, char := range view.Safe(column.Name) {
			// A name can come from a log, as a score's unit does, so all but letters are escaped.
			if unicode.IsLetter(char) {
				css.WriteRune(char)
			} else {
				fmt.Fprintf(&css, `\%x `, char)
			}
		}
		css.WriteString("';")
	}
	return template.CSS(css.String())
}

// columnGroup heads Span neighbouring columns.
type columnGroup struct {
	Name string
	Span int
}

// cells are the cells of one row.
type cells []cell

type cell struct {
	Text string
	// IsText is false for a number, which is set to the right.
	IsText bool
	// Link is nil unless the cell is one.
	Link *link
}

// newTable returns nil for a nil table, which a page leaves out.
func newTable(t *view.Table) *table {
	if t == nil {
		return nil
	}
	out := &table{
		Caption: t.Caption,
		Head:    newTableHead(t.Columns),
		Footer:  cellsOf(t.Columns, t.Footer),
		Legend:  t.Legend,
	}
	for _, row := range t.Rows {
		out.Rows = append(out.Rows, cellsOf(t.Columns, row))
	}
	return out
}

// newSortableTable is like newTable for a table that may be long. It keeps only the first rows.
func newSortableTable(key string, t *view.Table) *table {
	out := newTable(t)
	if out == nil {
		return nil
	}
	out.Key = key
	if len(out.Rows) > mostRows {
		out.Rows = out.Rows[:mostRows]
		note := fmt.Sprintf("These are the first %d rows. The summary command lists all.", mostRows)
		out.Legend = append(out.Legend, note)
	}
	return out
}

// newWrappingTable is like newTable for a table of long names.
func newWrappingTable(t *view.Table) *table {
	out := newTable(t)
	if out != nil {
		out.Wraps = true
	}
	return out
}

func newTableHead(columns []view.Column) tableHead {
	head := tableHead{Columns: columns}
	hasGroup := false
	for i, column := range columns {
		if i == 0 || column.Group != columns[i-1].Group {
			head.Groups = append(head.Groups, columnGroup{Name: column.Group})
		}
		head.Groups[len(head.Groups)-1].Span++
		hasGroup = hasGroup || column.Group != ""
	}
	if !hasGroup {
		head.Groups = nil
	}
	return head
}

func cellsOf(columns []view.Column, texts []string) cells {
	row := make(cells, len(texts))
	for i, text := range texts {
		row[i] = cell{Text: text, IsText: columns[i].IsText}
	}
	return row
}

// HTML returns the row's cells. It leaves out their end tags, as HTML allows.
func (row cells) HTML() template.HTML {
	var html strings.Builder
	for _, c := range row {
		if c.IsText {
			html.WriteString(`<td class="text">`)
		} else {
			html.WriteString(`<td>`)
		}
		if c.Link != nil {
			fmt.Fprintf(&html, `<a %s>%s</a>`, c.Link.Attributes(), escape(c.Text))
		} else {
			html.WriteString(escape(c.Text))
		}
	}
	return template.HTML(html.String())
}

// facts is a list of labelled sentences.
type facts []view.Fact

// HTML returns the list, or nothing if it is empty. A label is left out where it would repeat the one above.
func (list facts) HTML() template.HTML {
	if len(list) == 0 {
		return ""
	}
	var html strings.Builder
	html.WriteString("<dl>")
	for i, fact := range list {
		if i == 0 || fact.Label != list[i-1].Label {
			html.WriteString("<dt>" + escape(fact.Label))
		}
		html.WriteString("<dd>" + escape(fact.Text))
	}
	html.WriteString("</dl>")
	return template.HTML(html.String())
}
