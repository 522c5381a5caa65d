package chart

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/refine"
)

// Across draws the mean rate and the card cost of many runs, as an svg element.
func Across(runs []refine.Ranked) string {
	rate := acrossPanel(runs, "Mean rate", "cards/ms", func(r *refine.Run) *float64 {
		if r.Total.Rate == nil {
			return nil
		}
		return &r.Total.Rate.Mean
	})
	for _, r := range runs {
		if r.Total.Rate != nil && r.RateKind() != "logged" {
			rate.remark = "not all like for like: see the table for each rate's kind"
		}
	}
	cost := acrossPanel(runs, "Card cost over budget", "times the budget", func(r *refine.Run) *float64 {
		if r.CardCost == nil {
			return nil
		}
		return r.CardCost.Ratio
	})
	return inline([]*panel{rate, cost})
}

func acrossPanel(runs []refine.Ranked, title, label string, value func(*refine.Run) *float64) *panel {
	p := &panel{title: title, yLabel: label, xLabel: "run", height: panelHeight / 2, xMin: 0.5, note: "No run logs this."}
	for _, r := range runs {
		if p.xMax = max(p.xMax, float64(r.Number)+0.5); value(r.Run) != nil {
			p.yMax, p.note = max(p.yMax, *value(r.Run)), ""
		}
	}
	if p.note != "" {
		return p
	}
	p.xTicks = roundTicks(p.xMin, p.xMax, min(10, p.xMax-p.xMin))
	radius := min(4, max(1.5, 400/vg.Length(len(runs))))
	for _, class := range []struct {
		entry legendEntry
		has   func(refine.Ranked) bool
	}{
		{legendEntry{"outlier", pen{colour: ink}, true}, func(r refine.Ranked) bool { return len(r.Outliers) > 0 }},
		{legendEntry{"unknown", pen{colour: pauseGrey}, true}, func(r refine.Ranked) bool { return r.Verdict == refine.VerdictUnknown }},
		{legendEntry{"healthy", pen{colour: blue}, true}, func(r refine.Ranked) bool { return r.Verdict == refine.VerdictHealthy }},
		{legendEntry{"attention", pen{colour: orange}, true}, func(r refine.Ranked) bool { return r.Verdict == refine.VerdictAttention }},
	} {
		size := radius
		if len(p.legend) == 0 { // an outlier's mark lies under its dot, as a rim
			size, class.entry.label = radius+2.5, "outlier (dark rim)"
		}
		p.legend = append(p.legend, class.entry)
		p.layers = append(p.layers, func(s *surface) {
			var centres []vg.Point
			taken := map[vg.Point]bool{} // thousands of runs land on the same few places
			for _, r := range runs {
				if v := value(r.Run); v != nil && class.has(r) {
					c := s.point(float64(r.Number), *v)
					if cell := (vg.Point{X: vg.Length(math.Round(float64(c.X))), Y: vg.Length(math.Round(float64(c.Y)))}); !taken[cell] {
						taken[cell], centres = true, append(centres, c)
					}
				}
			}
			s.dots(class.entry.pen.colour, size, centres)
		})
	}
	return p
}
