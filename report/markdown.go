package report

import (
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// markdownPage lays out a page in GitHub's Markdown.
type markdownPage struct{ *blocks }

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "#", `\#`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;",
)

func markdown(text string) string { return markdownEscaper.Replace(view.Safe(text)) }

func (p markdownPage) block(text string) {
	p.separate()
	p.line(text)
}

func (p markdownPage) heading(text string)                       { p.block("## " + markdown(text)) }
func (p markdownPage) subheading(text string, _ result.Severity) { p.block("### " + markdown(text)) }
func (p markdownPage) paragraph(text string)                     { p.block(markdown(text)) }
func (p markdownPage) command(lead, text string)                 { p.block(lead + " `" + text + "`") }

func (p markdownPage) facts(facts []view.Fact) {
	if len(facts) > 0 {
		p.separate()
	}
	for _, f := range facts {
		p.line("- **" + markdown(f.Label) + ":** " + markdown(f.Text))
	}
}

func (p markdownPage) table(t *view.Table) {
	if t == nil {
		return
	}
	p.separate()
	titles, rules := make([]string, len(t.Columns)), make([]string, len(t.Columns))
	for i, c := range t.Columns {
		titles[i], rules[i] = strings.TrimSuffix(c.Name+" "+c.Group, " "), "--:"
		if c.IsText {
			rules[i] = ":--"
		}
	}
	for _, row := range append([][]string{titles, rules}, t.AllRows()...) {
		line := "|"
		for _, cell := range row {
			line += " " + markdown(cell) + " |"
		}
		p.line(line)
	}
}

func (p markdownPage) verdict(run *result.Run) {
	p.block("**Verdict: " + string(run.Verdict) + ".** " + markdown(run.VerdictText))
}

func (p markdownPage) titles(findings []result.Finding) {
	p.facts(view.FactsOf(findings, func(f result.Finding) (string, string) { return string(f.Severity), f.Title }))
}

func (p markdownPage) steps(plan []result.Step) {
	p.separate()
	for i, step := range plan {
		line := strconv.Itoa(i+1) + ". " + markdown(step.Text)
		if text := toCopy(&step); text != "" {
			line += " `" + text + "`"
		}
		p.line(line + " Price: " + markdown(step.Price) + ".")
	}
}
