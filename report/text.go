package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Widths are in a terminal's columns.
const (
	pageWidth = 100
	// labelWidth is the room for a short label, such as a severity, beside its text.
	labelWidth = 12
	// widestLabel is the most room that the label of a fact gets.
	widestLabel = pageWidth / 3
)

// indent sets what belongs to a heading apart from it.
const indent = "  "

// These are ANSI attributes.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

var (
	severityColours = map[result.Severity]string{
		result.SeverityCritical: red,
		result.SeverityWarning:  yellow,
		result.SeverityInfo:     bold,
	}
	verdictColours = map[result.Verdict]string{
		result.VerdictAttention: yellow,
		result.VerdictHealthy:   green,
		result.VerdictUnknown:   bold,
	}
)

// columns measures text the same way in every locale, so that equal inputs give equal bytes.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

// widthOf returns the width of text that has no control characters.
func widthOf(text string) int {
	if isASCII(text) {
		return len(text)
	}
	return columns.StringWidth(text)
}

// cutTo returns as much of the start of text as fits in width.
func cutTo(text string, width int) string {
	if isASCII(text) {
		return text[:min(len(text), width)]
	}
	return columns.Truncate(text, width, "")
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return false
		}
	}
	return true
}

func spaces(count int) string { return strings.Repeat(" ", max(0, count)) }

// wrap breaks text into lines at spaces. It breaks within a word only if the word is longer than a line.
func wrap(text string, width int) []string {
	text = view.Safe(text)
	var lines []string
	for widthOf(text) > width {
		// A space just past the line's end is a place to break too.
		space := strings.LastIndexByte(cutTo(text, width+1), ' ')
		if space > 0 {
			lines = append(lines, text[:space])
			text = text[space+1:]
		} else {
			line := cutTo(text, width)
			lines = append(lines, line)
			text = text[len(line):]
		}
	}
	return append(lines, text)
}

// textPage is a [page] for a terminal.
type textPage struct {
	*blocks
	colour bool
	width  int
}

func newTextPage(w io.Writer, colour bool) *textPage {
	return &textPage{blocks: newBlocks(w), colour: colour, width: pageWidth}
}

// fitTerminal narrows the page for a narrow terminal, but keeps room for text beside the widest label.
func (p *textPage) fitTerminal(width int) {
	const narrowest = widestLabel + 17
	p.width = max(narrowest, min(width, pageWidth))
}

// paint gives text an ANSI attribute, if the page has colour.
func (p *textPage) paint(attribute, text string) string {
	if !p.colour || attribute == plain || text == "" {
		return text
	}
	return "\x1b[" + attribute + "m" + text + "\x1b[0m"
}

func (p *textPage) wrapped(attribute, text string) {
	if text == "" {
		return
	}
	for _, line := range wrap(text, p.width) {
		p.line(p.paint(attribute, line))
	}
}

func (p *textPage) heading(text string) {
	p.separate()
	p.wrapped(bold, text)
}

func (p *textPage) subheading(text string, severity result.Severity) {
	p.separate()
	p.wrapped(cmp.Or(severityColours[severity], bold), text)
	p.glue()
}

func (p *textPage) paragraph(text string) { p.wrapped(plain, text) }

func (p *textPage) aside(sentences []string) {
	if len(sentences) > 0 {
		p.separate()
		p.wrapped(faint, strings.Join(sentences, " "))
	}
}

// labelled writes a label in a margin of the given width, and wraps text beside it.
func (p *textPage) labelled(attribute, label string, margin int, text string) {
	lead := p.paint(attribute, label) + spaces(max(1, margin-widthOf(label)))
	for _, line := range wrap(text, p.width-margin) {
		p.line(lead + line)
		lead = spaces(margin)
	}
}

func (p *textPage) facts(facts []view.Fact) {
	if len(facts) > 0 {
		p.separate()
		p.factsBehind("", facts)
	}
}

func (p *textPage) section(title string, severity result.Severity, facts []view.Fact) {
	if len(facts) > 0 {
		p.subheading(title, severity)
		p.factsBehind(indent, facts)
	}
}

// factsBehind lines the facts' texts up beside their labels. A label that repeats the one before is left out.
func (p *textPage) factsBehind(lead string, facts []view.Fact) {
	const gap = 2
	labels := make([]string, len(facts))
	margin := 0
	for i, fact := range facts {
		if i > 0 && fact.Label == facts[i-1].Label {
			continue
		}
		labels[i] = lead + view.Safe(fact.Label)
		if widthOf(labels[i]) > widestLabel {
			labels[i] = columns.Truncate(labels[i], widestLabel, "...")
		}
		margin = max(margin, widthOf(labels[i])+gap)
	}
	for i, fact := range facts {
		p.labelled(faint, labels[i], margin, fact.Text)
	}
}

func (p *textPage) verdict(run *result.Run) {
	p.separate()
	label := view.VerdictName(run.Verdict) + ":"
	lines := wrap(label+" "+run.VerdictText, p.width)
	lines[0] = strings.Replace(lines[0], label, p.paint(verdictColours[run.Verdict], label), 1)
	for _, line := range lines {
		p.line(line)
	}
}

func (p *textPage) titles(findings []result.Finding) {
	for _, f := range findings {
		p.labelled(severityColours[f.Severity], indent+string(f.Severity), labelWidth, f.Title)
	}
}

func (p *textPage) command(lead, text string) {
	p.paragraph(lead)
	p.copyable(len(indent), text)
}

// copyable writes text on one line however long it is, so that it can be pasted.
func (p *textPage) copyable(margin int, text string) { p.line(spaces(margin) + view.Safe(text)) }

func (p *textPage) steps(plan []result.Step) {
	margin := len(indent + "Step " + strconv.Itoa(len(plan)) + indent)
	for i, step := range plan {
		p.labelled(green, indent+"Step "+strconv.Itoa(i+1), margin, step.Text)
		if text := textToCopy(&step); text != "" {
			p.copyable(margin+len(indent), text)
		}
		if text := view.TradeOff(&step); text != "" {
			p.labelled(plain, "", margin, text)
		}
	}
}

// table writes the caption, a line for the columns' groups, a line for their names, the rows and the legend.
func (p *textPage) table(t *view.Table) {
	if t == nil {
		return
	}
	p.separate()
	g := fit(t, p.width)

	// The caption shares the groups' line if there is room before the first group.
	caption, groups := view.Safe(t.Caption), g.groupLine()
	if rest, hasRoom := strings.CutPrefix(groups, spaces(widthOf(caption)+1)); hasRoom {
		p.line(p.paint(bold, caption) + " " + p.paint(faint, rest))
	} else {
		p.wrapped(bold, t.Caption)
		if groups != "" {
			p.line(p.paint(faint, groups))
		}
	}

	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	p.tableRow(faint, g, names)
	for _, row := range t.Rows {
		p.tableRow(plain, g, row)
	}
	if t.Footer != nil {
		p.tableRow(bold, g, t.Footer)
	}
	p.aside(t.Legend)
}

// tableRow gives a name that is too long for the first column a line of its own, above the row's other cells.
func (p *textPage) tableRow(attribute string, g grid, row []string) {
	if widthOf(view.Safe(row[0])) > g.widths[0] {
		p.wrapped(attribute, row[0])
		row = slices.Concat([]string{""}, row[1:])
	}
	p.line(p.paint(attribute, g.line(row)))
}

// grid is where a table's columns go: the width of each, and of the gap between two.
type grid struct {
	columns []view.Column
	widths  []int
	gap     int
}

// fit finds a grid of at most the given width. It tries these in turn:
//
//  1. Narrow the gaps from two spaces to one.
//  2. Drop expendable columns from the table, one at a time.
//  3. Narrow a first column of names. The longer names then get lines of their own.
//
// If the table is still too wide, its lines are too long, since a figure is never cut.
func fit(t *view.Table, width int) grid {
	const wideGap, narrowGap = 2, 1
	for {
		if g := measure(t, wideGap); g.width() <= width {
			return g
		}
		if g := measure(t, narrowGap); g.width() <= width {
			return g
		}
		column := mostExpendable(t.Columns)
		if column < 0 {
			break
		}
		t.Drop(column)
	}
	if !t.Columns[0].IsText {
		return measure(t, narrowGap)
	}
	var g grid
	for _, gap := range []int{wideGap, narrowGap} {
		g = measure(t, gap)
		room := g.widths[0] - (g.width() - width)
		g.widths[0] = max(room, widthOf(t.Columns[0].Name))
		if g.width() <= width {
			break
		}
	}
	return g
}

// mostExpendable returns the index of the column to drop first, or -1 if none may be dropped.
func mostExpendable(all []view.Column) int {
	first := -1
	for i, column := range all {
		if column.Expendable > 0 && (first < 0 || column.Expendable < all[first].Expendable) {
			first = i
		}
	}
	return first
}

// measure returns the grid in which every name and cell fits.
func measure(t *view.Table, gap int) grid {
	g := grid{columns: t.Columns, widths: make([]int, len(t.Columns)), gap: gap}
	rows := t.AllRows()
	for i, column := range t.Columns {
		g.widths[i] = widthOf(view.Safe(column.Name))
		for _, row := range rows {
			g.widths[i] = max(g.widths[i], widthOf(view.Safe(row[i])))
		}
	}
	for from := 0; from < len(t.Columns); from = g.groupEnd(from) {
		lacking := widthOf(t.Columns[from].Group) - g.widthBetween(from, g.groupEnd(from))
		g.widths[from] += max(0, lacking)
	}
	return g
}

func (g grid) width() int { return g.widthBetween(0, len(g.widths)) }

// widthBetween returns the width of the columns from one index up to another, with the gaps between them.
func (g grid) widthBetween(from, to int) int {
	width := g.gap * (to - from - 1)
	for _, w := range g.widths[from:to] {
		width += w
	}
	return width
}

// groupEnd returns the index after the last column of the group that starts at from.
func (g grid) groupEnd(from int) int {
	to := from + 1
	for to < len(g.columns) && g.columns[to].Group == g.columns[from].Group {
		to++
	}
	return to
}

// groupLine has each group's name over its columns, between dashes that show its extent. It is "" without groups.
func (g grid) groupLine() string {
	var parts []string
	for from := 0; from < len(g.columns); from = g.groupEnd(from) {
		group := view.Safe(g.columns[from].Group)
		width := g.widthBetween(from, g.groupEnd(from))
		if dashes := width - widthOf(group) - 2; group != "" && dashes >= 2 {
			group = strings.Repeat("-", dashes/2) + " " + group + " " + strings.Repeat("-", dashes-dashes/2)
		}
		parts = append(parts, spaces(width-widthOf(group))+group)
	}
	return strings.TrimRight(strings.Join(parts, spaces(g.gap)), " ")
}

// line sets text to the left of its column, and numbers to the right.
func (g grid) line(row []string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cell = view.Safe(cell)
		padding := spaces(g.widths[i] - widthOf(cell))
		if g.columns[i].IsText {
			cells[i] = cell + padding
		} else {
			cells[i] = padding + cell
		}
	}
	return strings.TrimRight(strings.Join(cells, spaces(g.gap)), " ")
}
