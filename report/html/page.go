package html

import (
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/chart"
	"github.com/g1refine/g1refine/report/internal/view"
)

// MaxChartedRuns is how many runs of one page should have timelines.
const MaxChartedRuns = 20

// maxWorkerRows keeps a page small.
const maxWorkerRows = 512

type pageData struct {
	frame
	Index    string
	Runs     []runData
	Warnings []string
}

type runData struct {
	*refine.Run
	Anchor, Heading, Description string
	Findings                     []findingData
	Facts                        []view.Fact
	Charts                       []chartData
	Tables                       []tableData
}

type findingData struct {
	refine.Finding
	Where string
	Chart chart.Kind
}

type chartData struct {
	Kind    chart.Kind
	SVG     template.HTML
	Readout string
}

type tableData struct {
	Title string
	*view.Table
}

var pageCharts = []chart.Kind{chart.Rate, chart.Timeline, chart.Backlog, chart.Balance, chart.Pauses, chart.Distribution}

// chartOf returns the chart that shows a finding best.
func chartOf(id string) chart.Kind {
	switch id {
	case "mutator-refinement", "gc-made-cards", "refinement-disabled":
		return chart.Balance
	case "over-budget":
		return chart.Pauses
	case "workers-saturated":
		return chart.Backlog
	case "contention", "rate-drop", "sweep-overhead":
		return chart.Rate
	default:
		return chart.Timeline
	}
}

// Page writes the runs of a result: verdict and findings first, then charts,
// tables and notes. If index is not empty, the page links back to it.
func Page(w io.Writer, result *refine.Result, index string) error {
	title := "G1 refinement"
	if len(result.Runs) == 1 {
		title += ": " + result.Runs[0].Title()
	}
	page := pageData{frame: newFrame(title), Index: index, Warnings: inputNotes(result)}
	for _, run := range result.Runs {
		data, err := newRunData(run, len(result.Runs))
		if err != nil {
			return err
		}
		page.Runs = append(page.Runs, data)
	}
	return templates().ExecuteTemplate(w, "page.html", page)
}

// inputNotes lists what was wrong with the inputs.
func inputNotes(result *refine.Result) []string {
	const most = 100
	var notes []string
	for _, in := range result.Inputs {
		if in.Error != nil {
			notes = append(notes, in.Path+" could not be read: "+*in.Error)
		}
	}
	for i := range result.Warnings {
		notes = append(notes, view.WarningText(&result.Warnings[i]))
	}
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("and %d more, which the JSON form lists", len(notes)-most))
	}
	return notes
}

func newRunData(run *refine.Run, among int) (runData, error) {
	data := runData{
		Run: run, Anchor: fmt.Sprintf("run-%d", run.Number), Heading: view.Heading(run, among),
		Description: view.Description(run), Facts: view.Facts(run),
	}
	marks := map[chart.Kind][]chart.Mark{}
	for i, f := range run.Findings {
		kind := chartOf(f.ID)
		data.Findings = append(data.Findings, findingData{f, view.Where(&f), kind})
		if f.FromS != nil && f.ToS != nil {
			marks[kind] = append(marks[kind], chart.Mark{Label: fmt.Sprintf("%d. %s", i+1, f.ID), FromS: *f.FromS, ToS: *f.ToS})
		}
	}
	for _, kind := range pageCharts {
		embedded := chart.Embed(run, kind, marks[kind])
		c := chartData{Kind: kind, SVG: trustedSVG(embedded.SVG)}
		if embedded.Readout != nil {
			readout, err := json.Marshal(embedded.Readout)
			if err != nil {
				return data, err
			}
			c.Readout = string(readout)
		}
		data.Charts = append(data.Charts, c)
	}
	workers := tableData{"Workers", view.Workers(run)}
	if len(run.Workers) > maxWorkerRows {
		workers.Title, workers.Rows = fmt.Sprintf("The first %d workers; summary lists all", maxWorkerRows), workers.Rows[:maxWorkerRows]
	}
	data.Tables = slices.DeleteFunc([]tableData{
		workers, {"Pauses", view.Pauses(run)}, {"Iterations", view.Phases(run)},
	}, func(t tableData) bool { return t.Table == nil })
	return data, nil
}

// trustedSVG takes the chart package's output, which escapes its text. In a page it needs no namespaces.
func trustedSVG(svg string) template.HTML {
	return template.HTML(strings.NewReplacer(
		"\n\txmlns=\"http://www.w3.org/2000/svg\"", "", "\n\txmlns:xlink=\"http://www.w3.org/1999/xlink\"", "",
	).Replace(svg))
}
