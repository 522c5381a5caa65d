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
	{Name: "JDK", IsText: true}, {Name: "cards/ms"}, {Name: "rate is", IsText: true}, {Name: "refined cards"},
	{Name: "mutator share"}, {Name: "cost / budget"}, {Name: "pause ms"}, {Name: "test result", IsText: true},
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
	return templates().ExecuteTemplate(w, "index.html", indexData{
		frame: newFrame("G1 refinement: " + units.Plural(len(ranked), "run")), Totals: view.Totals(res),
		Charts: figuresOf("runs", panel.Across(ranked)), Columns: indexColumns,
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
	w.WriteString(`<tr data-jdk="` + strconv.Itoa(run.Releases.First) + "-")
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
	w.element("td", "text", testResult(run.Test))
	w.WriteString("</tr>\n")
}

func (w *rowWriter) figures(run *result.Run) {
	kind := units.Absent
	if run.Total.Rate != nil {
		kind, _, _ = strings.Cut(strings.Replace(run.RateKind(), " from", ",", 1), ",")
	}
	w.element("td", "", units.Maybe(view.RateFigures(run.Total.Rate)[0], units.Whole))
	w.element("td", "text", kind)
	var share, ratio, pauseMs *float64
	if run.Stats != nil {
		share = run.Stats.MutatorShare
	}
	if run.CardCost != nil {
		ratio = run.CardCost.Ratio
	}
	if run.Pauses != nil {
		pauseMs = &run.Pauses.TotalMs
	}
	cards := units.Maybe(run.Total.RefinedCards, units.Count)
	if run.Total.CardsEstimated {
		cards += " est."
	}
	for _, cell := range []string{cards, units.Maybe(share, units.Percent), units.Maybe(ratio, units.Number), units.Maybe(pauseMs, units.Whole)} {
		w.element("td", "", cell)
	}
}

func testResult(test *result.Test) string {
	switch {
	case test != nil && test.Status != nil:
		return *test.Status
	case test != nil && test.Score != nil && test.Unit != nil:
		text := units.Number(*test.Score) + " " + *test.Unit
		if alloc, ok := test.Profile["gc.alloc.rate"]; ok {
			text += ", " + units.Whole(alloc.Score) + " " + alloc.Unit
		}
		return text
	default:
		return units.Absent
	}
}
