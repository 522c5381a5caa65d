package report

import (
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// markdownPage is a [page] in GitHub's Markdown.
type markdownPage struct{ *blocks }

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
)

// markdown escapes plain text.
func markdown(text string) string { return markdownEscaper.Replace(view.Safe(text)) }

// markdownCode makes a code span of plain text. A backslash escapes nothing there,
// so the span is fenced with more backticks than the text has in a row.
func markdownCode(text string) string {
	text = view.Safe(text)
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

func (p markdownPage) block(text string) {
	if text != "" {
		p.separate()
		p.line(text)
	}
}

func (p markdownPage) heading(text string) { p.block("## " + markdown(text)) }

func (p markdownPage) subheading(text string, _ result.Severity) { p.block("### " + markdown(text)) }

func (p markdownPage) paragraph(text string) { p.block(markdown(text)) }

func (p markdownPage) aside(sentences []string) { p.paragraph(strings.Join(sentences, " ")) }

func (p markdownPage) command(lead, text string) { p.block(markdown(lead) + " " + markdownCode(text)) }

func (p markdownPage) facts(facts []view.Fact) {
	if len(facts) > 0 {
		p.separate()
	}
	for _, f := range facts {
		p.line("- **" + markdown(f.Label) + ":** " + markdown(f.Text))
	}
}

func (p markdownPage) section(title string, severity result.Severity, facts []view.Fact) {
	if len(facts) > 0 {
		p.subheading(title, severity)
		p.facts(facts)
	}
}

func (p markdownPage) table(t *view.Table) {
	if t == nil {
		return
	}
	if t.Caption != "" {
		p.subheading(t.Caption, "")
	}
	p.separate()
	titles := make([]string, len(t.Columns))
	alignments := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		titles[i] = column.Title()
		alignments[i] = "--:"
		if column.IsText {
			alignments[i] = ":--"
		}
	}
	p.tableRow(titles)
	p.tableRow(alignments)
	for _, row := range t.AllRows() {
		p.tableRow(row)
	}
	p.aside(t.Legend)
}

func (p markdownPage) tableRow(row []string) {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = markdown(cell)
		// Markdown drops the spaces that set a sub-phase apart from its phase.
		if name, isIndented := strings.CutPrefix(cells[i], indent); isIndented {
			cells[i] = "&emsp;" + name
		}
	}
	p.line("| " + strings.Join(cells, " | ") + " |")
}

func (p markdownPage) verdict(run *result.Run) {
	p.block("**" + view.VerdictName(run.Verdict) + ":** " + markdown(run.VerdictText))
}

func (p markdownPage) titles(findings []result.Finding) {
	p.facts(view.FactsOf(findings, func(f result.Finding) (string, string) { return string(f.Severity), f.Title }))
}

func (p markdownPage) steps(plan []result.Step) {
	p.separate()
	for i, step := range plan {
		line := strconv.Itoa(i+1) + ". " + markdown(step.Text)
		if text := textToCopy(&step); text != "" {
			line += " " + markdownCode(text)
		}
		if text := view.TradeOff(&step); text != "" {
			line += " " + markdown(text)
		}
		p.line(line)
	}
}
