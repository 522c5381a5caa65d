// Package report writes results as text, Markdown, JSON, CSV, JUnit XML and
// traces. It formats and does not compute: every figure comes from package refine.
//
// Text from a log or a file name stays text in every form.
package report

import (
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Format is a form of output.
type Format string

// Formats. Each function says which it takes.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
	CSV      Format = "csv"
	NDJSON   Format = "ndjson"
	Trace    Format = "trace"
)

// Style is a format, and whether text may have colour.
type Style struct {
	Format Format
	Colour bool
}

// page is what text and Markdown have in common.
type page interface {
	heading(text string)
	subheading(text string, severity result.Severity)
	paragraph(text string)
	facts([]view.Fact)
	table(*view.Table)
	verdict(*result.Run)
	titles([]result.Finding)
	command(lead, text string)
	steps([]result.Step)
	separate()
	flush() error
}

// writePage has write lay out a page of Text or Markdown.
func writePage(w io.Writer, style Style, write func(page)) error {
	var p page
	switch style.Format {
	case Text:
		p = newTextPage(w, style.Colour)
	case Markdown:
		p = markdownPage{newBlocks(w)}
	default:
		return fmt.Errorf("the format %q is not one for this output", style.Format)
	}
	write(p)
	return p.flush()
}

// writeResult writes JSON, or has write lay out each run.
func writeResult(w io.Writer, res *result.Result, style Style, write func(page, *result.Run)) error {
	if style.Format == JSON {
		return writeJSON(w, res, res.Runs)
	}
	return writePage(w, style, func(p page) {
		for _, run := range res.Runs {
			p.heading(view.Heading(run, len(res.Runs)))
			p.paragraph(view.Description(run))
			write(p, run)
		}
	})
}

func writeNotes(p page, notes []string, suggestedLogging *string) {
	p.facts(view.Each("Note", notes))
	if suggestedLogging != nil {
		if len(notes) == 0 {
			p.separate()
		}
		p.command("For the rest, run the JVM with", *suggestedLogging)
	}
}

// Warning returns a warning with its place, as one line that is safe to show on a terminal.
func Warning(w *result.Warning) string { return view.Safe(view.WarningText(w)) }

// Plain makes text from a log or a file name safe to show on a terminal.
func Plain(text string) string { return view.Safe(text) }
