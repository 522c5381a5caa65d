package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/report/internal/view"
)

// csvRow collects a row's cells together with their columns' names, so that the two cannot drift apart.
// A figure that is absent gives an empty cell.
type csvRow struct{ names, cells []string }

func (r *csvRow) reset() {
	r.names = r.names[:0]
	r.cells = r.cells[:0]
}

// add adds a cell as it is. It is for our own words; text from a log or a file name goes through text.
func (r *csvRow) add(name, cell string) {
	r.names = append(r.names, name)
	r.cells = append(r.cells, cell)
}

func (r *csvRow) text(name string, text *string) { r.add(name, textCell(*orZero(text))) }

func (r *csvRow) count(name string, n *uint64) {
	r.add(name, view.Text(n, func(n uint64) string { return strconv.FormatUint(n, 10) }))
}

func (r *csvRow) number(name string, v *float64) { r.add(name, view.Text(v, inFull)) }

// inFull writes a number with all its digits, for programs to read.
func inFull(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// textCell puts an apostrophe before text that a spreadsheet would take for a formula.
// A lone "-", which is the name of stdin, is no formula.
func textCell(text string) string {
	trimmed := strings.TrimLeft(text, " ")
	isFormula := trimmed != "" && text != "-" && strings.ContainsRune("=+-@\t\r", rune(trimmed[0]))
	if isFormula {
		return "'" + view.Safe(text)
	}
	return view.Safe(text)
}

// csvTable writes a header, and then a row for each item that it is given.
type csvTable[Item any] struct {
	// out keeps its first error for flush to return.
	out  *csv.Writer
	fill func(*csvRow, Item)
	row  csvRow
}

// newCSVTable writes the header, which has the names that fill gives for a blank item.
func newCSVTable[Item any](w io.Writer, blank Item, fill func(*csvRow, Item)) *csvTable[Item] {
	t := &csvTable[Item]{out: csv.NewWriter(w), fill: fill}
	fill(&t.row, blank)
	_ = t.out.Write(t.row.names)
	return t
}

func (t *csvTable[Item]) add(item Item) {
	t.row.reset()
	t.fill(&t.row, item)
	_ = t.out.Write(t.row.cells)
}

func (t *csvTable[Item]) flush() error {
	t.out.Flush()
	return t.out.Error()
}

// writeCSV writes a whole [csvTable].
func writeCSV[Item any](w io.Writer, blank Item, items []Item, fill func(*csvRow, Item)) error {
	t := newCSVTable(w, blank, fill)
	for _, item := range items {
		t.add(item)
	}
	return t.flush()
}

// orZero returns part, or a pointer to a zero value if it is nil. The optional figures of that value are nil in turn.
func orZero[T any](part *T) *T {
	if part == nil {
		return new(T)
	}
	return part
}

// when returns a pointer to v if the figure is known, and otherwise nil.
func when[T uint64 | float64](isKnown bool, v T) *T {
	if !isKnown {
		return nil
	}
	return &v
}
