package report

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

const (
	pageWidth  = 100
	labelWidth = 12
)

// ANSI attributes.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

// columns measures text the same way in every locale, so that equal inputs give equal bytes.
var columns = &runewidth.Condition{StrictEmojiNeutral: true}

// textPage lays out a page for a terminal.
type textPage struct {
	*blocks
	colour bool
	width  int
}

func newTextPage(w io.Writer, colour bool) *textPage {
	return &textPage{newBlocks(w), colour, pageWidth}
}

func (p *textPage) paint(attribute, text string) string {
	if !p.colour || attribute == plain {
		return text
	}
	return "\x1b[" + attribute + "m" + text + "\x1b[0m"
}

// wrap breaks text at spaces, or within a word that is longer than a line.
func wrap(text string, width int) []string {
	text = view.Safe(text)
	var lines []string
	for columns.StringWidth(text) > width {
		head := columns.Truncate(text, width+1, "")
		if space := strings.LastIndexByte(head, ' '); space > 0 {
			lines, text = append(lines, text[:space]), text[space+1:]
		} else {
			head = columns.Truncate(text, width, "")
			lines, text = append(lines, head), text[len(head):]
		}
	}
	return append(lines, text)
}

func (p *textPage) wrapped(attribute, text string) {
	for _, line := range wrap(text, p.width) {
		p.line(p.paint(attribute, line))
	}
}

func (p *textPage) heading(text string) {
	p.separate()
	p.wrapped(bold, text)
}

var severityColours = map[result.Severity]string{result.SeverityCritical: red, result.SeverityWarning: yellow, result.SeverityInfo: bold}

func (p *textPage) subheading(text string, severity result.Severity) {
	p.separate()
	p.wrapped(cmp.Or(severityColours[severity], bold), text)
	p.glue()
}

func (p *textPage) paragraph(text string) { p.wrapped(plain, text) }

// labelled hangs text beside a label.
func (p *textPage) labelled(attribute, label string, width int, text string) {
	lead := p.paint(attribute, label) + strings.Repeat(" ", max(1, width-columns.StringWidth(label)))
	for _, line := range wrap(text, p.width-width) {
		p.line(lead + line)
		lead = strings.Repeat(" ", width)
	}
}

func (p *textPage) facts(facts []view.Fact) {
	if len(facts) == 0 {
		return
	}
	p.separate()
	width := labelWidth
	for _, f := range facts {
		width = min(pageWidth/3, max(width, columns.StringWidth(view.Safe(f.Label))+2))
	}
	for _, f := range facts {
		p.labelled(faint, columns.Truncate(view.Safe(f.Label), width-2, "..."), width, f.Text)
	}
}

func (p *textPage) verdict(run *result.Run) {
	p.separate()
	attribute := map[result.Verdict]string{result.VerdictHealthy: green, result.VerdictAttention: yellow}[run.Verdict]
	p.labelled(attribute, "Verdict", labelWidth, string(run.Verdict)+": "+run.VerdictText)
}

func (p *textPage) titles(findings []result.Finding) {
	for _, f := range findings {
		p.labelled(severityColours[f.Severity], "  "+string(f.Severity), labelWidth, f.Title)
	}
}

func (p *textPage) command(lead, text string) {
	p.labelled(plain, "", labelWidth, lead)
	p.copyable(text)
}

// copyable never breaks its text.
func (p *textPage) copyable(text string) { p.line(strings.Repeat(" ", labelWidth) + view.Safe(text)) }

func (p *textPage) steps(plan []result.Step) {
	for i, step := range plan {
		p.labelled(green, "Step "+strconv.Itoa(i+1), labelWidth, step.Text+" Price: "+step.Price+".")
		if text := toCopy(&step); text != "" {
			p.copyable(text)
		}
	}
}
