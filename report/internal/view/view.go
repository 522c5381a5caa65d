// Package view puts a result into the words and tables that the text, Markdown and HTML outputs share.
// Its strings are plain text, which each output escapes in its own way.
//
// The sentences of verdicts, findings, plans and the reasons for a pause are already in the result. This package has
// all the other words, one file to a topic. What the log does not show is left out: a table is then nil, a
// column is dropped, and a [Fact] or a part of its sentence is missing.
package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/g1refine/g1refine/refine/units"
)

// Table has a cell for each column in every row, and in the footer if there is one.
type Table struct {
	// Caption, if not empty, says what the table is about.
	Caption string
	Columns []Column
	Rows    [][]string
	Footer  []string
	// Legend has sentences that explain the columns and the marks in the cells.
	Legend []string
}

// Column is a table's column. Its cells are numbers unless IsText.
type Column struct {
	Name string
	// Group is a heading shared with neighbouring columns, such as their unit.
	Group  string
	IsText bool
	// Expendable, if not 0, allows a narrow page to drop the column. The lowest number goes first.
	Expendable int
}

// Title returns the column's name with its group, for a table that has only one line of headings.
func (c Column) Title() string { return join(": ", c.Group, c.Name) }

// AllRows returns the rows, followed by the footer if there is one.
func (t *Table) AllRows() [][]string {
	if t.Footer == nil {
		return t.Rows
	}
	return append(slices.Clip(t.Rows), t.Footer)
}

// Head cuts a table down to its first rows, and returns it. The table may be nil.
func (t *Table) Head(rows int) *Table {
	if t == nil {
		return nil
	}
	t.Rows = t.Rows[:min(rows, len(t.Rows))]
	return t.trimmed()
}

// Drop removes the column with the given index.
func (t *Table) Drop(column int) {
	t.Columns = slices.Delete(t.Columns, column, column+1)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Delete(row, column, column+1)
	}
	if t.Footer != nil {
		t.Footer = slices.Delete(t.Footer, column, column+1)
	}
}

// trimmed drops the columns in which every cell is absent. It returns nil if only the first, with the labels, remains.
func (t *Table) trimmed() *Table {
	for column := len(t.Columns) - 1; column > 0; column-- {
		hasValue := func(row []string) bool { return row[column] != units.Absent }
		if !slices.ContainsFunc(t.AllRows(), hasValue) {
			t.Drop(column)
		}
	}
	if len(t.Columns) == 1 {
		return nil
	}
	return t
}

// explain adds a sentence to the legend if it applies.
func (t *Table) explain(applies bool, sentence string) {
	if applies {
		t.Legend = append(t.Legend, sentence)
	}
}

// Estimated marks a column's name if its figures are estimates.
func Estimated(name string, isEstimated bool) string {
	if isEstimated {
		return "estimated " + name
	}
	return name
}

// Fact is a figure or a few sentences, with a label.
type Fact struct{ Label, Text string }

// FactsOf makes a fact of each item.
func FactsOf[T any](items []T, describe func(T) (label, text string)) []Fact {
	facts := make([]Fact, len(items))
	for i, item := range items {
		facts[i].Label, facts[i].Text = describe(item)
	}
	return facts
}

// Each makes a fact of each text, all with the same label.
func Each(label string, texts []string) []Fact {
	return FactsOf(texts, func(text string) (string, string) { return label, text })
}

// known leaves out the facts that have no text.
func known(facts []Fact) []Fact {
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

// Text writes *value with the given function, or returns "" if value is nil.
func Text[T any](value *T, write func(T) string) string {
	if value == nil {
		return ""
	}
	return write(*value)
}

// phrase writes *value in place of the template's %s, or returns "" if value is nil.
func phrase[T any](template string, value *T, write func(T) string) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf(template, write(*value))
}

// asIs writes a text unchanged, for use with [phrase].
func asIs(text string) string { return text }

// counted returns a function that writes a count with the noun, for use with [phrase].
func counted(noun string) func(uint64) string {
	return func(n uint64) string { return units.Plural(n, noun) }
}

// join joins the phrases that are not empty.
func join(separator string, phrases ...string) string {
	return strings.Join(nonEmpty(phrases...), separator)
}

// sentences joins the sentences that are not empty.
func sentences(all ...string) string { return join(" ", all...) }

func nonEmpty(texts ...string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

// Safe spells out as escapes whatever a terminal, an XML parser or a text renderer would act on:
// control characters, overrides of the writing direction, and invalid UTF-8.
func Safe(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var b strings.Builder
	for char := range strings.SplitSeq(text, "") {
		if strings.ContainsFunc(char, isUnsafe) {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		b.WriteString(char)
	}
	return b.String()
}

func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	isNoCharacter := r == utf8.RuneError || r == 0xfffe || r == 0xffff
	return isNoCharacter || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// ShellWords joins words for a POSIX shell. It quotes those that need it, so that pasting a file's name runs nothing.
func ShellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Safe(word)
		if word == "" || strings.ContainsFunc(word, needsQuotes) {
			quoted[i] = "'" + strings.ReplaceAll(quoted[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	isAlphanumeric := r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
	return !isAlphanumeric && !strings.ContainsRune("_@%+=:,./-", r)
}
