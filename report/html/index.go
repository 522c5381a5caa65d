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
	frame
	Totals       string
	Charts       []figure
	Columns      []view.Column
	Rows, Others template.HTML
	Warnings     []string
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
	var rows, others rowWriter
	for _, run := range ranked {
		rows.run(run, links[run.Number])
	}
	for _, in := range res.Inputs {
		if in.Error != nil {
			others.row(in.Path, "could not be read: "+*in.Error)
		} else if in.Reason != nil {
			others.row(in.Path, in.Reason.Message)
		}
	}
	var charts []figure
	for i, p := range panel.Across(ranked) {
		charts = append(charts, newFigure("chart-"+strconv.Itoa(i+1), p))
	}
	return templates().ExecuteTemplate(w, "index.html", indexData{
		frame: newFrame("G1 refinement: " + units.Plural(len(ranked), "run")), Totals: view.Totals(res),
		Charts: charts, Columns: indexColumns,
		Rows: template.HTML(rows.String()), Others: template.HTML(others.String()),
		Warnings: inputNotes(&result.Result{Warnings: res.Warnings}),
	})
}

// rowWriter writes table rows directly, as a template takes a second over ten
// thousand. All text goes through its text method.
type rowWriter struct{ strings.Builder }

func (w *rowWriter) text(text string) { w.WriteString(html.EscapeString(view.Safe(text))) }

func (w *rowWriter) element(name, class, text string) {
	w.WriteString("<" + name)
	if class != "" {
		w.WriteString(` class="`)
		w.text(class)
		w.WriteString(`"`)
	}
	w.WriteString(">")
	w.text(text)
	w.WriteString("</" + name + ">")
}

func (w *rowWriter) link(path, text string) {
	w.WriteString(`<a href="`)
	w.text((&url.URL{Path: path}).String())
	w.WriteString(`">`)
	w.text(text)
	w.WriteString("</a>")
}

func (w *rowWriter) row(cells ...string) {
	w.WriteString("<tr>")
	for _, cell := range cells {
		w.element("td", "text", cell)
	}
	w.WriteString("</tr>\n")
}

func (w *rowWriter) run(run compare.Ranked, links Links) {
	w.WriteString(`<tr id="run-` + strconv.Itoa(run.Number) + `" data-jdk="` + strconv.Itoa(run.Releases.First) + "-")
	if last := run.Releases.Last; last != nil {
		w.WriteString(strconv.Itoa(*last))
	}
	w.WriteString(`">`)
	w.element("td", "", strconv.Itoa(run.Number))
	w.WriteString(`<td class="text name">`)
	if links.Page == "" {
		w.text(run.Title())
	} else {
		w.link(links.Page, run.Title())
		w.WriteString(" <small>")
		w.link(links.Plot, "plot")
		w.WriteString("</small>")
	}
	w.WriteString(`</td><td class="text">`)
	w.element("span", "badge "+string(run.Verdict), string(run.Verdict))
	w.WriteString(`</td><td class="text tags">`)
	for _, f := range run.Findings {
		w.element("span", "tag "+string(f.Severity), string(f.Severity)+": "+f.ID)
		w.WriteString(" ")
	}
	for _, outlier := range run.Outliers {
		w.element("div", "outlier", "outlier: "+outlier)
	}
	w.WriteString("</td>")
	w.element("td", "text jdk", strings.TrimPrefix(view.JDK(run.Run), "JDK "))
	w.figures(run.Run)
	status, score := testResult(run.Test)
	w.element("td", "text", status)
	w.element("td", "", score)
	w.WriteString("</tr>\n")
}

func (w *rowWriter) figures(run *result.Run) {
	kind := units.Absent
	if run.Total.Rate != nil {
		kind, _, _ = strings.Cut(strings.Replace(run.RateKind(), " from", ",", 1), ",")
	}
	cost := &run.Cost
	stopped := units.Maybe(cost.StoppedShare, units.Percent)
	if cost.Basis != nil && *cost.Basis == result.CostPendingOnly {
		stopped += " or more"
	}
	for _, cell := range []string{
		stopped, units.Maybe(cost.ApplicationShare, units.Percent), units.Maybe(cost.WorkersShare, units.Percent),
		units.Maybe(view.RateFigures(run.Total.Rate)[0], units.Whole),
	} {
		w.element("td", "", cell)
	}
	w.element("td", "text", kind)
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
