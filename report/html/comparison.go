package html

import (
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

type comparisonsData struct {
	frame
	Comparisons []comparisonData
	Axis        *timeAxis
	Charts      []figure
	ChartsNote  string
}

type comparisonData struct {
	*compare.Comparison
	// Flags are those that the advice says to keep.
	Flags      []string
	Candidates table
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
	if len(comparisons) == 1 {
		for i, p := range panel.Overlay(sides, panel.ScaleLinear, "cost", "rate", "pauses", "backlog") {
			if p.Note == "" {
				data.Charts, data.Axis = append(data.Charts, zoomable(fmt.Sprint("chart-", i+1), p)), newTimeAxis(p.X, nil)
			}
		}
		data.ChartsNote = panel.RateKinds(sides)
	}
	return templates().ExecuteTemplate(w, "comparison.html", data)
}

func newComparisonData(c *compare.Comparison) comparisonData {
	data := comparisonData{Comparison: c, Notes: view.ComparedNotes(c)}
	if c.Advice != "" {
		data.Candidates, data.Notes = table{Table: view.Candidates(c)}, view.CandidateFacts(c)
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
