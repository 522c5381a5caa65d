package html

import (
	"cmp"
	"io"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Links are the paths of a run's own files, relative to the index.
type Links struct{ Page, Plot string }

// rowsAtFirst is how many rows of the index the script shows until it is asked for more. A browser takes many seconds
// to lay out a table of 20,000 rows. Without the script, all rows are shown.
const rowsAtFirst = 200

// indexPage is the data of assets/index.html.
type indexPage struct {
	Title, Totals, Helpers string
	Charts                 []*figure
	// Subject is what the rows are, as in "Tests".
	Subject string
	Head    tableHead
	Legend  []string
	// FirstRows and LaterRows make each row only as it is written, so that a large index needs little memory.
	FirstRows, LaterRows iter.Seq[indexRow]
	// WithoutRun lists the inputs that gave no run.
	WithoutRun *table
	Warnings   []string
}

// indexRow is a test, a benchmark case or a plain log, with all its runs.
type indexRow struct {
	// Name leaves out what all the names begin with, and FullName does not.
	Name, FullName string
	// Numbers has the numbers of the runs, and Releases the first and last JDK that they may be from, for the filter.
	Numbers, Releases string
	Verdict           result.Verdict
	VerdictText       string
	// Findings has each finding of any run once, at its highest severity.
	Findings []result.Finding
	Outliers []string
	Figures  cells
	// Worst is the run that the name links to. Runs lists all of them, if there are several.
	Worst indexRun
	Runs  []indexRun
}

// indexRun is one run of a row.
type indexRun struct {
	Number int
	// Links are empty if the batch has no pages.
	Links
	Name, Score string
	Verdict     result.Verdict
}

// index builds the rows of an index.
type index struct {
	// cases are in the order of their worst runs, and figures has a row for each.
	cases   []*result.Case
	figures *view.Table
	// places gives each run's place in ranked, from 0 for the worst.
	places map[*result.Run]int
	ranked []rank.Run
	links  map[int]Links
}

// Index writes the index of a batch: a chart across the runs, a table with a row for each test, and the inputs that
// gave no run. The rows are in the order of their worst runs in ranked. Links are by run number, and may be missing.
func Index(w io.Writer, res *result.Result, ranked []rank.Run, links map[int]Links) error {
	x := index{places: map[*result.Run]int{}, ranked: ranked, links: links}
	runs := make([]*result.Run, len(ranked))
	for i, r := range ranked {
		runs[i] = r.Run
		x.places[r.Run] = i
	}
	slices.SortStableFunc(runs, func(a, b *result.Run) int { return cmp.Compare(a.Number, b.Number) })
	x.cases = result.Cases(runs)
	slices.SortFunc(x.cases, func(a, b *result.Case) int {
		return cmp.Compare(x.places[x.worstRun(a)], x.places[x.worstRun(b)])
	})

	page := indexPage{
		Title: "G1 refinement: " + units.Plural(len(runs), "run"), Subject: "Logs",
		Totals: view.Totals(res), Helpers: helpersText(res.Inputs),
		WithoutRun: inputsWithoutRun(res.Inputs), Warnings: warningTexts(res.Warnings),
	}
	if slices.ContainsFunc(runs, func(run *result.Run) bool { return run.Test != nil }) {
		page.Subject = "Tests"
	}
	isOutlier := func(run *result.Run) bool { return len(x.outliersOf(run)) > 0 }
	for _, p := range panel.Drawn(panel.Across(runs, isOutlier)) {
		page.Charts = append(page.Charts, newFigure(p, "chart-"+p.ID))
	}
	if len(x.cases) > 0 {
		x.figures = view.Cases(x.cases)
		page.Head = newTableHead(x.columns())
		page.Legend = x.figures.Legend
		split := min(len(x.cases), rowsAtFirst)
		page.FirstRows, page.LaterRows = x.rows(0, split), x.rows(split, len(x.cases))
	}
	return render(w, "index.html", page)
}

func (x *index) worstRun(c *result.Case) *result.Run {
	return slices.MinFunc(c.MeasuredRuns(), func(a, b *result.Run) int { return cmp.Compare(x.places[a], x.places[b]) })
}

func (x *index) outliersOf(run *result.Run) []string { return x.ranked[x.places[run]].Outliers }

// splitCaseRow takes a row of [view.Cases] apart. The name is its first element, and the verdict its last.
func splitCaseRow[Row ~[]T, T any](row Row) (name T, figures Row, verdict T) {
	return row[0], row[1 : len(row)-1], row[len(row)-1]
}

var jdkColumn = view.Column{Name: "version", IsText: true}

// columns returns the columns of [view.Cases], with the verdict and the findings beside the name, and the JDK last.
func (x *index) columns() []view.Column {
	name, figures, verdict := splitCaseRow(x.figures.Columns)
	lead := []view.Column{name, verdict, {Name: "findings", IsText: true}}
	return slices.Concat(lead, figures, []view.Column{jdkColumn})
}

func (x *index) rows(from, to int) iter.Seq[indexRow] {
	return func(yield func(indexRow) bool) {
		for i := from; i < to; i++ {
			if !yield(x.row(i)) {
				return
			}
		}
	}
}

func (x *index) row(i int) indexRow {
	c := x.cases[i]
	name, figures, verdict := splitCaseRow(cellsOf(x.figures.Columns, x.figures.Rows[i]))
	worst := x.worstRun(c)
	row := indexRow{
		Name: view.Safe(name.Text), FullName: view.Safe(c.Name), Verdict: c.Verdict, VerdictText: verdict.Text,
		Releases: strconv.Itoa(worst.Releases.First) + "-" + view.Text(worst.Releases.Last, strconv.Itoa),
		Figures:  append(figures, cell{Text: view.ShortJDK(worst), IsText: true}),
		Findings: findingsOf(c.MeasuredRuns()),
	}
	var numbers []string
	for j, run := range c.Runs {
		numbers = append(numbers, strconv.Itoa(run.Number))
		entry := indexRun{
			Number:  run.Number,
			Links:   asURLs(x.links[run.Number]),
			Name:    c.RunName(j),
			Verdict: run.Verdict,
		}
		if test := run.Test; test != nil && test.Score != nil && test.Unit != nil {
			entry.Score = view.Safe(units.Number(*test.Score) + " " + *test.Unit)
		}
		if run == worst {
			row.Worst = entry
		}
		if len(c.Runs) > 1 {
			row.Runs = append(row.Runs, entry)
		}
		for _, reason := range x.outliersOf(run) {
			row.Outliers = append(row.Outliers, view.Safe(entry.Name+" is an outlier: "+reason))
		}
	}
	row.Numbers = strings.Join(numbers, " ")
	return row
}

// asURLs escapes the characters of a path that have a meaning in a URL.
func asURLs(links Links) Links {
	return Links{Page: (&url.URL{Path: links.Page}).String(), Plot: (&url.URL{Path: links.Plot}).String()}
}

// findingsOf returns each finding of some runs once, the most severe first.
func findingsOf(runs []*result.Run) []result.Finding {
	var all []result.Finding
	for _, run := range runs {
		all = append(all, run.Findings...)
	}
	slices.SortStableFunc(all, func(a, b result.Finding) int { return b.Severity.Compare(a.Severity) })
	var distinct []result.Finding
	for _, f := range all {
		if !slices.ContainsFunc(distinct, func(other result.Finding) bool { return other.ID == f.ID }) {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

// harmlessReasons are those for which a file is expected to give no run.
var harmlessReasons = []result.ReasonCode{result.ReasonHelpersOnly, result.ReasonNotChosen, result.ReasonNoNewLines}

// helpersText says how many helper JVMs were left out of some inputs, or is empty if none were.
func helpersText(inputs []result.Input) string {
	count := 0
	for _, in := range inputs {
		count += len(in.Helpers)
	}
	if count == 0 {
		return ""
	}
	return "That leaves out " + units.Plural(count, "helper JVM") + ", such as a compiler or a launcher; " +
		"--helpers includes them."
}

// inputsWithoutRun returns a table of the inputs that gave no run, with those that could not be read first. It is nil
// if there are none.
func inputsWithoutRun(inputs []result.Input) *table {
	const mostInputs = 1000
	var unreadable, others [][]string
	for _, in := range inputs {
		if in.Error != nil {
			unreadable = append(unreadable, []string{in.Path, "It could not be read: " + *in.Error})
		} else if in.NoRun != nil && !slices.Contains(harmlessReasons, in.NoRun.Code) {
			others = append(others, []string{in.Path, in.NoRun.Message})
		}
	}
	t := &view.Table{
		Columns: []view.Column{{Name: "file", IsText: true}, {Name: "reason", IsText: true}},
		Rows:    append(unreadable, others...),
	}
	if len(t.Rows) == 0 {
		return nil
	}
	if more := len(t.Rows) - mostInputs; more > 0 {
		t.Rows = t.Rows[:mostInputs]
		t.Legend = []string{"There are " + units.Count(more) + " more, which summary.json lists."}
	}
	return newWrappingTable(t)
}
