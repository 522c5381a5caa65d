package html

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// maxRows keeps a page small.
const maxRows = 256

// article is one run on a page.
type article struct {
	*result.Run
	Anchor, Heading string
	// Inputs are the arguments that read the run again.
	Inputs string

	Axis *timeAxis
	// Charts has those with something to draw, by kind.
	Charts map[string][]figure
	// NoRate says why a log with refinement lines has no chart of rates.
	NoRate string

	PeriodTable, Stores, Workers, Worst table
	Tables                              []table
}

// table is a [view.Table] on a page. One that is nil is left out.
type table struct {
	*view.Table
	// Key names its order in the address. A table without one cannot be sorted.
	Key, Title string
	// Links, if any, are those of the rows.
	Links []*link
}

// link leads to an element of the page. With the script, it also puts State into the address.
type link struct{ Anchor, State string }

func newArticle(run *result.Run, among int, arguments []string) *article {
	const mostStores = 5
	a := &article{Run: run, Anchor: fmt.Sprintf("run-%d", run.Number), Heading: view.Heading(run, among), Inputs: shellWords(arguments)}
	a.addCharts()
	a.addPeriods()
	a.addWorstPauses()
	a.Stores = table{Table: view.Stores(run.Stores).Head(mostStores), Title: view.StoresHeading}
	a.Workers = a.sortable("workers", "", view.Workers(run))
	a.Tables = []table{
		a.sortable("kinds", "Pauses", view.Pauses(run)), a.sortable("cpu", "CPU time", view.CPU(run)),
		a.sortable("iterations", "Iterations", view.Phases(run)),
	}
	return a
}

func (a *article) sortable(key, title string, t *view.Table) table {
	if t != nil && len(t.Rows) > maxRows {
		title, t.Rows = fmt.Sprintf("The first %d; the summary command lists all", maxRows), t.Rows[:maxRows]
	}
	return table{Table: t, Key: a.Anchor + "." + key, Title: title}
}

func (a *article) addCharts() {
	a.Charts = map[string][]figure{}
	for _, kind := range []string{"cost", "rate", "pauses", "timeline", "backlog", "balance", "cpu", "prediction", "distribution"} {
		for _, p := range panel.Of(a.Run, panel.ScaleLinear, kind) {
			f := figure{Panel: p, Anchor: a.Anchor + "-" + p.ID}
			if p.Note != "" {
				if kind == "rate" && a.Design != result.DesignUnknown {
					a.NoRate = p.Note
				}
				continue
			}
			if kind != "distribution" {
				f.Periods, f.Data, a.Axis = a.Periods, dataOf(p), newTimeAxis(p.X, a.Timeline)
			}
			a.Charts[kind] = append(a.Charts[kind], f)
		}
	}
}

// linkTo leads to the first of some kinds of chart that the page has, and zooms if it is given a stretch.
func (a *article) linkTo(from, to *float64, kinds ...string) *link {
	for _, kind := range kinds {
		if figures := a.Charts[kind]; figures != nil {
			l := &link{Anchor: figures[0].Anchor}
			if from != nil && to != nil {
				l.State = fmt.Sprintf("%s.view=%.3f_%.3f", a.Anchor, *from, *to)
			}
			return l
		}
	}
	return nil
}

func (a *article) addPeriods() {
	a.PeriodTable.Table = view.PeriodFigures(a.Run)
	if a.PeriodTable.Table == nil {
		return
	}
	for i, p := range a.Periods {
		a.PeriodTable.Rows[i][0] = fmt.Sprintf("%d: %s", i+1, a.PeriodTable.Rows[i][0]) // as on the charts
		a.PeriodTable.Links = append(a.PeriodTable.Links, a.linkTo(p.FromS, p.ToS, "cost", "rate", "pauses"))
	}
}

// FindingLink is nil if no chart shows the finding.
func (a *article) FindingLink(f *result.Finding) *link {
	if f.FromS == nil || f.ToS == nil {
		return a.linkTo(nil, nil, f.Chart)
	}
	margin := max((*f.ToS-*f.FromS)/20, 0.05)
	return a.linkTo(new(*f.FromS-margin), new(*f.ToS+margin), f.Chart)
}

// StoryAnchor is that of one of the worst pauses, by its index.
func (a *article) StoryAnchor(i int) string { return fmt.Sprintf("%s-pause-%d", a.Anchor, i+1) }

func (a *article) addWorstPauses() {
	if a.Pauses == nil {
		return
	}
	a.Worst = a.sortable("worst", "The longest pauses", view.WorstPauses(a.Run))
	for i, p := range a.Pauses.Worst {
		to := &link{Anchor: a.StoryAnchor(i), State: a.Anchor + ".pause=" + view.PauseName(&p)}
		if p.TimeS != nil {
			from, end := panel.Around(a.Run, &p)
			if chart := a.linkTo(&from, &end, "pauses"); chart != nil {
				to.State += "&" + chart.State + "&at=" + chart.Anchor
			}
		}
		a.Worst.Links = append(a.Worst.Links, to)
	}
}
