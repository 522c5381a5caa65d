package report

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/report/internal/view"
)

// csvRow builds one line of CSV. Every cell is added together with its column's name, so that the header and
// the rows cannot drift apart. A figure that is absent gives an empty cell.
//
// It appends to one buffer and does not use encoding/csv, which is much slower for the many rows of pauses.
type csvRow struct {
	// isHeader makes the line take the names in place of the cells.
	isHeader bool
	// line has a comma after each cell so far.
	line []byte
}

// add adds a cell of our own words. Text from a log or a file name goes through text instead.
func (r *csvRow) add(name, cell string) {
	if r.isHeader {
		cell = name
	}
	r.line = append(r.line, quoteCell(cell)...)
	r.line = append(r.line, ',')
}

func (r *csvRow) text(name string, text *string) { r.add(name, textCell(*orZero(text))) }

func (r *csvRow) count(name string, n *uint64) {
	if n == nil || r.isHeader {
		r.add(name, "")
		return
	}
	r.line = append(strconv.AppendUint(r.line, *n, 10), ',')
}

func (r *csvRow) number(name string, v *float64) {
	if v == nil || r.isHeader {
		r.add(name, "")
		return
	}
	r.line = append(appendDecimal(r.line, *v), ',')
}

// quoteCell puts a cell in quotes if it needs them. No cell has a line break, since [textCell] spells those out.
func quoteCell(cell string) string {
	for i := range len(cell) {
		if cell[i] == '"' || cell[i] == ',' {
			return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	return cell
}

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
	// out keeps its first error, and returns it from every later call.
	out  *bufio.Writer
	fill func(*csvRow, Item)
	row  csvRow
}

// newCSVTable writes the header, which has the names that fill gives for a blank item.
func newCSVTable[Item any](w io.Writer, blank Item, fill func(*csvRow, Item)) *csvTable[Item] {
	const bufferBytes = 64 << 10
	t := &csvTable[Item]{out: bufio.NewWriterSize(w, bufferBytes), fill: fill}
	t.row.isHeader = true
	_ = t.add(blank)
	t.row.isHeader = false
	return t
}

// add writes an item's row. A caller may ignore its error, since flush returns that too.
func (t *csvTable[Item]) add(item Item) error {
	t.row.line = t.row.line[:0]
	t.fill(&t.row, item)
	t.row.line[len(t.row.line)-1] = '\n' // in place of the last comma
	_, err := t.out.Write(t.row.line)
	return err
}

func (t *csvTable[Item]) flush() error { return t.out.Flush() }

// writeCSV writes a whole [csvTable].
func writeCSV[Item any](w io.Writer, blank Item, items []Item, fill func(*csvRow, Item)) error {
	t := newCSVTable(w, blank, fill)
	for _, item := range items {
		_ = t.add(item)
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
