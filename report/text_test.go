package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// wantText fails unless layOut gives these lines on a text page of the given width.
func wantText(t *testing.T, width int, layOut func(*textPage), want ...string) {
	t.Helper()
	var text strings.Builder
	p := newTextPage(&text, false)
	p.width = width
	layOut(p)
	if err := p.flush(); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")); diff != "" {
		t.Errorf("in %d columns: %s", width, diff)
	}
}

func TestTextIsWrappedByItsWidthOnATerminal(t *testing.T) {
	wantText(t, 9, func(p *textPage) { p.paragraph("four five 日本語の文 abcdefghijk") },
		"four five", "日本語の", "文", "abcdefghi", "jk")
}

func TestATableGivesUpAsLittleAsItMustToFit(t *testing.T) {
	table := func(p *textPage) {
		p.table(&view.Table{
			Columns: []view.Column{
				{Name: "name", IsText: true},
				{Name: "a", Expendable: 2},
				{Name: "b", Expendable: 1},
				{Name: "c"},
			},
			Rows: [][]string{{"some.name", "11", "22", "33"}, {"x", "4", "5", "6"}},
		})
	}
	wantText(t, 21, table, "name        a   b   c", "some.name  11  22  33", "x           4   5   6")
	wantText(t, 20, table, "name       a  b  c", "some.name 11 22 33", "x          4  5  6")
	wantText(t, 17, table, "name        a   c", "some.name  11  33", "x           4   6")
	wantText(t, 10, table, "name     c", "some.name", "        33", "x        6")
}

func TestFactsLineUpAndRepeatNoLabel(t *testing.T) {
	facts := []view.Fact{{Label: "Why", Text: "one"}, {Label: "Why", Text: "two and three"}, {Label: "Heap", Text: "4"}}
	wantText(t, 16, func(p *textPage) { p.section("GC(1)", "", facts) },
		"GC(1)", "  Why   one", "        two and", "        three", "  Heap  4")
}

func TestAStepsFlagsStayInOnePiece(t *testing.T) {
	plan := []result.Step{
		{Text: "Try it.", Flags: []string{"-XX:+First", "-XX:+Second"}, Price: "memory"},
		{Text: "Measure.", Price: result.NoPrice},
	}
	wantText(t, 30, func(p *textPage) { p.steps(plan) },
		"  Step 1  Try it.", "            -XX:+First -XX:+Second", "          Trade-off: memory.", "  Step 2  Measure.")
}

func TestMarkdownCodeCannotBeClosedByItsText(t *testing.T) {
	for text, want := range map[string]string{
		"a_b":      "`a_b`",
		"a`<b>``c": "``` a`<b>``c ```",
		"a\nb":     "`a\\nb`",
	} {
		if got := markdownCode(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
