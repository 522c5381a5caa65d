package html

import (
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
	Rows          []indexRow
	Others        *view.Table
	Warnings      []string
}

// indexRow is a run, with the text of its cells.
type indexRow struct {
	compare.Ranked
	Links
	JDK, RateIs, Status, Score string
	Figures                    []string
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
	data := indexData{
		Title: "G1 refinement: " + units.Plural(len(ranked), "run"), Totals: view.Totals(res), Columns: indexColumns,
		Others:   &view.Table{Columns: []view.Column{{Name: "file", IsText: true}, {Name: "reason", IsText: true}}},
		Warnings: inputNotes(&result.Result{Warnings: res.Warnings}),
	}
	for i, p := range panel.Across(ranked) {
		data.Charts = append(data.Charts, figure{Panel: p, Anchor: "chart-" + strconv.Itoa(i+1)})
	}
	for _, run := range ranked {
		data.Rows = append(data.Rows, newIndexRow(run, links[run.Number]))
	}
	for _, in := range res.Inputs {
		if in.Error != nil {
			data.Others.Rows = append(data.Others.Rows, []string{in.Path, "could not be read: " + *in.Error})
		} else if in.Reason != nil {
			data.Others.Rows = append(data.Others.Rows, []string{in.Path, in.Reason.Message})
		}
	}
	return templates().ExecuteTemplate(w, "index.html", data)
}

func newIndexRow(run compare.Ranked, links Links) indexRow {
	links = Links{(&url.URL{Path: links.Page}).String(), (&url.URL{Path: links.Plot}).String()}
	row := indexRow{Ranked: run, Links: links, JDK: strings.TrimPrefix(view.JDK(run.Run), "JDK "), RateIs: units.Absent}
	if run.Total.Rate != nil {
		row.RateIs, _, _ = strings.Cut(strings.Replace(run.RateKind(), " from", ",", 1), ",")
	}
	cost := &run.Cost
	stopped, workers := units.Maybe(cost.StoppedShare, units.Percent), units.Maybe(cost.WorkersShare, units.Percent)
	if cost.WorkersShare != nil && *cost.WorkersShare > 0 && !cost.WorkersMeasured {
		workers = "≤" + workers
	}
	if cost.Basis != nil && *cost.Basis == result.CostPendingOnly {
		stopped = "≥" + stopped
	}
	rate := units.Maybe(view.RateFigures(run.Total.Rate)[0], units.Whole)
	row.Figures = []string{stopped, units.Maybe(cost.ApplicationShare, units.Percent), workers, rate}
	row.Status, row.Score = testResult(run.Test)
	return row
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
