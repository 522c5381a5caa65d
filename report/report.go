// Package report writes results as text, Markdown, JSON, CSV, JUnit XML and
// traces. It formats and does not compute: every figure comes from package refine.
//
// Text from a log or a file name stays text in every form.
package report

import (
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine"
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
	subheading(text string, severity refine.Severity)
	paragraph(text string)
	facts([]view.Fact)
	table(*view.Table)
	verdict(run *refine.Run, withTitles bool)
	command(lead, text string)
	remedy(*refine.Remedy)
	flush() error
}

func newPage(w io.Writer, style Style) (page, error) {
	switch style.Format {
	case Text:
		return newTextPage(w, style.Colour), nil
	case Markdown:
		return newMarkdownPage(w), nil
	default:
		return nil, fmt.Errorf("the format %q is not one for this output", style.Format)
	}
}

func writeRuns(w io.Writer, result *refine.Result, style Style, write func(page, *refine.Run)) error {
	if style.Format == JSON {
		return writeJSON(w, result, result.Runs)
	}
	p, err := newPage(w, style)
	if err != nil {
		return err
	}
	for _, run := range result.Runs {
		p.heading(view.Heading(run, len(result.Runs)))
		p.paragraph(view.Description(run))
		write(p, run)
	}
	return p.flush()
}

// Summary writes each run's per-worker table, totals and verdict, as Text, Markdown, JSON or CSV.
func Summary(w io.Writer, result *refine.Result, style Style) error {
	if style.Format == CSV {
		return writeWorkers(w, result.Runs, true)
	}
	return writeRuns(w, result, style, func(p page, run *refine.Run) {
		p.table(view.Workers(run))
		p.table(view.Phases(run))
		p.facts(view.Facts(run))
		writeNotes(p, run)
		p.verdict(run, true)
	})
}

func writeNotes(p page, run *refine.Run) {
	notes := make([]view.Fact, len(run.Notes))
	for i, note := range run.Notes {
		notes[i] = view.Fact{Label: "Note", Text: note}
	}
	p.facts(notes)
	if run.SuggestedLogging != nil {
		p.command("For the rest, run the JVM with", *run.SuggestedLogging)
	}
}

// Diagnosis writes each run's verdict and findings, as Text, Markdown or JSON.
func Diagnosis(w io.Writer, result *refine.Result, style Style) error {
	return writeRuns(w, result, style, func(p page, run *refine.Run) {
		p.verdict(run, false)
		for i := range run.Findings {
			writeFinding(p, i+1, &run.Findings[i])
		}
		p.table(view.Pauses(run))
		if len(run.NotAssessed) > 0 {
			p.subheading("Not assessed", "")
			unassessed := make([]view.Fact, len(run.NotAssessed))
			for i, u := range run.NotAssessed {
				unassessed[i] = view.Fact{Label: u.ID, Text: u.Reason}
			}
			p.facts(unassessed)
		}
		writeNotes(p, run)
	})
}

func writeFinding(p page, number int, f *refine.Finding) {
	p.subheading(fmt.Sprintf("%d. %s: %s [%s]", number, f.Severity, f.Title, f.ID), f.Severity)
	facts := []view.Fact{{Label: "Why", Text: f.Explanation}}
	for _, evidence := range f.Evidence {
		facts = append(facts, view.Fact{Label: "Evidence", Text: evidence})
	}
	p.facts(view.Known(append(facts, view.Fact{Label: "Threshold", Text: f.Threshold}, view.Fact{Label: "Where", Text: view.Where(f)})))
	for i := range f.Remedies {
		p.remedy(&f.Remedies[i])
	}
}

// Warning returns a warning with its place, as one line that is safe to show on a terminal.
func Warning(w *refine.Warning) string { return view.Safe(view.WarningText(w)) }

// Plain makes text from a log or a file name safe to show on a terminal.
func Plain(text string) string { return view.Safe(text) }
