package html

import (
	"html"
	"html/template"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// Links are the relative paths of a run's own files.
type Links struct{ Page, Plot string }

type indexData struct {
	Title, Totals string
	Charts        []figure
	Columns       []view.Column
	Rows, Others  template.HTML
	Warnings      []string
}

var indexColumns = []view.Column{
	{Name: "run"}, {Name: "name", IsText: true}, {Name: "verdict", IsText: true}, {Name: "findings and outliers", IsText: true},
	{Name: "JDK", IsText: true}, {Name: "stopped", Group: "of the time"}, {Name: "its threads refine", Group: "of a thread"},
	{Name: "workers use", Group: "of the CPUs"}, {Name: "cards/ms"}, {Name: "rate is", IsText: true},
	{Name: "test", IsText: true}, {Name: "score"},
}

// Index writes a table of runs in the order given, with a chart across them and
// the inputs that gave no run. Links are by run number, and may be missing.
func Index(w io.Writer, res *result.Result, ranked []compare.Ranked, links map[int]Links) error {
	const otherRow = `<tr><td class="text">?</td><td class="text">?</td></tr>` + "\n"
	var rows, others rowWriter
	for _, run := range ranked {
		rows.run(run, links[run.Number])
	}
	for _, in := range res.Inputs {
		if in.Error != nil {
			others.write(otherRow, in.Path, "could not be read: "+*in.Error)
		} else if in.Reason != nil {
			others.write(otherRow, in.Path, in.Reason.Message)
		}
	}
	var charts []figure
	for i, p := range panel.Across(ranked) {
		charts = append(charts, figure{Panel: p, Anchor: "chart-" + strconv.Itoa(i+1)})
	}
	return templates().ExecuteTemplate(w, "index.html", indexData{
		Title: "G1 refinement: " + units.Plural(len(ranked), "run"), Totals: view.Totals(res),
		Charts: charts, Columns: indexColumns,
		Rows: template.HTML(rows.String()), Others: template.HTML(others.String()),
		Warnings: inputNotes(&result.Result{Warnings: res.Warnings}),
	})
}

// rowWriter writes table rows directly, as a template takes a second over ten thousand.
type rowWriter struct{ strings.Builder }

// write puts a text, escaped, in place of each ? in some markup.
func (w *rowWriter) write(markup string, texts ...string) {
	for _, text := range texts {
		before, after, _ := strings.Cut(markup, "?")
		w.WriteString(before + html.EscapeString(view.Safe(text)))
		markup = after
	}
	w.WriteString(markup)
}

func (w *rowWriter) run(run compare.Ranked, links Links) {
	number, last := strconv.Itoa(run.Number), ""
	if run.Releases.Last != nil {
		last = strconv.Itoa(*run.Releases.Last)
	}
	w.write(`<tr id="run-?" data-jdk="?-?"><td>?</td><td class="text name">`, number, strconv.Itoa(run.Releases.First), last, number)
	if links.Page == "" {
		w.write("?", run.Title())
	} else {
		w.write(`<a href="?">?</a> <small><a href="?">plot</a></small>`, (&url.URL{Path: links.Page}).String(), run.Title(), (&url.URL{Path: links.Plot}).String())
	}
	w.write(`</td><td class="text"><span class="badge ?">?</span></td><td class="text tags">`, string(run.Verdict), string(run.Verdict))
	for _, f := range run.Findings {
		w.write(`<span class="tag ?">?: ?</span> `, string(f.Severity), string(f.Severity), f.ID)
	}
	for _, outlier := range run.Outliers {
		w.write(`<div class="outlier">outlier: ?</div>`, outlier)
	}
	w.write(`</td><td class="text jdk">?</td>`, strings.TrimPrefix(view.JDK(run.Run), "JDK "))
	w.figures(run.Run)
	status, score := testResult(run.Test)
	w.write(`<td class="text">?</td><td>?</td></tr>`+"\n", status, score)
}

func (w *rowWriter) figures(run *result.Run) {
	kind := units.Absent
	if run.Total.Rate != nil {
		kind, _, _ = strings.Cut(strings.Replace(run.RateKind(), " from", ",", 1), ",")
	}
	cost := &run.Cost
	stopped, workers := units.Maybe(cost.StoppedShare, units.Percent), units.Maybe(cost.WorkersShare, units.Percent)
	if cost.WorkersShare != nil && *cost.WorkersShare > 0 && !cost.WorkersMeasured {
		workers = "≤" + workers
	}
	if cost.Basis != nil && *cost.Basis == result.CostPendingOnly {
		stopped = "≥" + stopped
	}
	w.write(`<td>?</td><td>?</td><td>?</td><td>?</td><td class="text">?</td>`, stopped, units.Maybe(cost.ApplicationShare, units.Percent),
		workers, units.Maybe(view.RateFigures(run.Total.Rate)[0], units.Whole), kind)
}

func testResult(test *result.Test) (status, score string) {
	status, score = units.Absent, units.Absent
	if test != nil && test.Status != nil {
		status = *test.Status
	}
	if test != nil && test.Score != nil && test.Unit != nil {
		score = units.Number(*test.Score) + " " + *test.Unit
		if alloc, ok := test.Profile["gc.alloc.rate"]; ok {
			status = "allocates " + units.Whole(alloc.Score) + " " + alloc.Unit
		}
	}
	return status, score
}
