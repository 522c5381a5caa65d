// Package report writes results as text, Markdown, JSON, CSV, JUnit XML and traces.
//
// It formats and does not judge: every figure and verdict comes from package refine. The words and tables that
// text, Markdown and HTML have in common are in package view. This package chooses among them for each command,
// and lays them out on a page, which is either a terminal's text or Markdown.
//
// Text from a log or a file name stays text in every format: it cannot act on a terminal, a spreadsheet or a renderer.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Format is a form of output.
type Format string

// These are the formats. Each function says which of them it takes.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	JSON     Format = "json"
	CSV      Format = "csv"
	NDJSON   Format = "ndjson"
	Trace    Format = "trace"
)

// Style says how to write a result. Only Format affects JSON and CSV.
type Style struct {
	Format Format
	// Colour allows ANSI colours in Text.
	Colour bool
	// Width, if not 0, is that of the terminal. Text is wrapped to it, within limits.
	Width int
	// Details adds what a GC engineer needs to the short output that anyone can read.
	Details bool
	// Arguments are those that make another command read the same input, so that a hint can give
	// a whole command to copy. If there are none, the hint names only the command.
	Arguments []string
}

// Warning returns a warning with its place in the log, as one line that is safe to show on a terminal.
func Warning(w *result.Warning) string { return view.Safe(view.WarningText(w)) }

// LoggingAdvice returns one line, safe to show on a terminal, on what a run's log lacks and the option that adds it.
// It is empty if the log lacks nothing.
func LoggingAdvice(run *result.Run) string {
	if run.SuggestedLogging == nil {
		return ""
	}
	return view.Safe(run.Title() + ": " + view.LoggingLead(run.NotLogged) + " " + *run.SuggestedLogging)
}

// Plain makes text from a log or a file name safe to show on a terminal.
func Plain(text string) string { return view.Safe(text) }

// page is what a command's output is laid out on: a terminal's text, or Markdown. Its methods take plain text,
// and escape it themselves. A method that is given nothing to show writes nothing.
type page interface {
	heading(text string)
	// subheading is followed by the next block without a blank line. The severity, if any, gives its colour.
	subheading(text string, severity result.Severity)
	// paragraph continues the current block in text; call separate first for a blank line before it.
	paragraph(text string)
	// aside is a block of sentences that explain the output, which a regular user can skip.
	aside(sentences []string)
	facts([]view.Fact)
	// section is a subheading with facts under it.
	section(title string, severity result.Severity, facts []view.Fact)
	table(*view.Table)
	verdict(*result.Run)
	// titles lists findings, one to a line.
	titles([]result.Finding)
	// command shows text to be copied, in one piece, after the words that lead to it.
	command(lead, text string)
	steps([]result.Step)
	// separate starts a new block.
	separate()
	flush() error
}

func newPage(w io.Writer, style Style) (page, error) {
	switch style.Format {
	case Text:
		p := newTextPage(w, style.Colour)
		if style.Width > 0 {
			p.fitTerminal(style.Width)
		}
		return p, nil
	case Markdown:
		return markdownPage{newBlocks(w)}, nil
	default:
		return nil, fmt.Errorf("this output cannot be written in the format %q", style.Format)
	}
}

// writePage calls layOut with a page of Text or Markdown that goes to w.
func writePage(w io.Writer, style Style, layOut func(page)) error {
	p, err := newPage(w, style)
	if err != nil {
		return err
	}
	layOut(p)
	return p.flush()
}

// textToCopy returns a step's command or flags, or "" if it has neither.
func textToCopy(step *result.Step) string { return cmp.Or(step.Command, strings.Join(step.Flags, " ")) }

// blocks writes lines in blocks, with one blank line between two blocks.
type blocks struct {
	out *bufio.Writer
	// needsGap reports whether the next block must be preceded by a blank line.
	needsGap bool
}

func newBlocks(w io.Writer) *blocks { return &blocks{out: bufio.NewWriter(w)} }

// line adds a line to the current block. Any error is left for flush to return.
func (b *blocks) line(text string) {
	_, _ = b.out.WriteString(text)
	_ = b.out.WriteByte('\n')
	b.needsGap = true
}

func (b *blocks) separate() {
	if b.needsGap {
		b.line("")
	}
	b.needsGap = false
}

// glue makes the next block follow this one without a blank line.
func (b *blocks) glue() { b.needsGap = false }

func (b *blocks) flush() error { return b.out.Flush() }
