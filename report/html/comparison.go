package html

import (
	"fmt"
	"io"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/report/internal/panel"
)

type comparisonsData struct {
	Comparisons []compare.Comparison
	Axis        *timeAxis
	// Lead are the charts above the tables, and More those below.
	Lead, More []figure
	RateKinds  string
}

// Comparisons writes what compare or tune concluded. The sides' runs that have timelines are overlaid in charts.
func Comparisons(w io.Writer, comparisons []compare.Comparison, sides []compare.Side) error {
	data := comparisonsData{Comparisons: comparisons, RateKinds: panel.RateKinds(sides)}
	for i, p := range panel.Overlay(sides, panel.ScaleLinear, "cost", "rate", "pauses", "backlog", "cpu") {
		if p.Note != "" || len(comparisons) > 1 { // runs of different tests have nothing to show on the same axes
			continue
		}
		f := figure{Panel: p, Anchor: fmt.Sprint("chart-", i+1), Data: dataOf(p)}
		if data.Axis == nil || p.ID == "rate" {
			data.Lead, data.Axis = append(data.Lead, f), newTimeAxis(p.X, nil)
		} else {
			data.More = append(data.More, f)
		}
	}
	return templates().ExecuteTemplate(w, "comparison.html", data)
}
