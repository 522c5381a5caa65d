package html

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// maxOverlaidRuns keeps the charts legible, and the page small.
const maxOverlaidRuns = 16

type comparisonsData struct {
	frame
	Comparisons []comparisonData
	Charts      timeCharts
	ChartsNote  string
	Runs        table
}

type comparisonData struct {
	*compare.Comparison
	// Flags are those that the advice says to keep.
	Flags      []string
	Candidates []table
	Sides      []sideData
	Notes      []view.Fact
}

type sideData struct {
	compare.ComparedSide
	Heading string
	Table   table
	Facts   []view.Fact
}

// Comparisons writes what compare or tune concluded. The sides' runs that have timelines are overlaid in charts.
func Comparisons(w io.Writer, comparisons []compare.Comparison, sides []compare.Side) error {
	data := comparisonsData{frame: newFrame("G1 refinement: comparison")}
	for i := range comparisons {
		data.Comparisons = append(data.Comparisons, newComparisonData(&comparisons[i]))
	}
	// Runs of different tests have nothing to show on the same axes.
	if runs := runsToOverlay(sides); len(runs) > 0 && len(comparisons) == 1 {
		panels := slices.DeleteFunc(panel.Overlay(runs, "pauses", "cpu", "rate", "backlog", "balance"), func(p *panel.Panel) bool { return p.Note != "" })
		charts, err := newTimeCharts("runs", panels, nil, Source{})
		if err != nil {
			return err
		}
		data.Charts, data.ChartsNote, data.Runs = charts, panel.RateKinds(runs), runsTable(charts.Key, runs)
	}
	return templates().ExecuteTemplate(w, "comparison.html", data)
}

func newComparisonData(c *compare.Comparison) comparisonData {
	data := comparisonData{Comparison: c, Notes: view.ComparedNotes(c)}
	if c.Advice != "" {
		data.Candidates, data.Notes = withRows(table{Table: view.Candidates(c)}), view.CandidateFacts(c)
	}
	for i, side := range c.Sides {
		if side.Label == c.Keep {
			data.Flags = side.Flags
		}
		if i > 0 && side.Failure == nil {
			data.Sides = append(data.Sides, sideData{side, view.ComparedHeading(c, i), table{Table: view.ComparedTable(c, i)}, view.ComparedFacts(c, i)})
		}
	}
	return data
}

// runsTable has a row for each run in the charts, which zooms to its longest pause.
func runsTable(key string, runs []panel.Labelled) table {
	t := table{Key: key, Table: &view.Table{Columns: []view.Column{
		{Name: "longest pause", IsText: true}, {Name: "ms"}, {Name: "side", IsText: true}, {Name: "log", IsText: true},
		{Name: "verdict", IsText: true}, {Name: "causes of that pause", IsText: true},
	}}}
	for _, r := range runs {
		row := []string{units.Absent, units.Absent, r.Label, r.Run.Title(), string(r.Run.Verdict), units.Absent}
		to := link{Anchor: key + "-charts"}
		if pauses := r.Run.Pauses; pauses != nil && len(pauses.Worst) > 0 && pauses.Worst[0].TimeS != nil {
			p := &pauses.Worst[0]
			row[0], row[1], row[5] = view.PauseName(p), units.Tenths(p.Ms), cmp.Or(strings.Join(p.Causes, ", "), units.Absent)
			end, reach := *p.TimeS-r.Run.Timeline.StartS, 10*r.Run.Timeline.StepS
			to.State = fmt.Sprintf("%s.view=%.3f_%.3f", key, end-reach, end+reach)
		}
		t.Rows, t.Links = append(t.Rows, row), append(t.Links, to)
	}
	return t
}

// runsToOverlay takes as many of each side's first runs as there is room for.
func runsToOverlay(sides []compare.Side) []panel.Labelled {
	var runs []panel.Labelled
	for _, side := range sides {
		room := max(1, maxOverlaidRuns/len(sides))
		for _, run := range side.Runs {
			if run.Timeline != nil && room > 0 {
				runs, room = append(runs, panel.Labelled{Label: side.Label, Run: run}), room-1
			}
		}
	}
	return runs
}
