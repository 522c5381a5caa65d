package chart

import (
	"strconv"

	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/refine"
)

func distributionPanel(s *scene) *panel {
	var names []string
	var rates []*refine.Rate
	for _, w := range s.Workers[:min(len(s.Workers), maxWorkers)] {
		names, rates = append(names, strconv.Itoa(w.ID)), append(rates, w.Rate)
	}
	p := boxPanel(append(names, "all"), append(rates, s.Total.Rate))
	p.xLabel = "worker"
	if s.isEstimated() {
		p.title, p.yLabel = "Estimated rates of working spans", "cards/ms, estimated"
	}
	switch {
	case s.Total.Rate == nil && s.Design == refine.DesignSweeps && s.Stats == nil:
		return p.missing("the sweeps' thread time", "gc+refine+stats=debug")
	case s.Total.Rate == nil:
		return s.noWork(p)
	case s.Design == refine.DesignSweeps:
		p.title, p.xLabel, p.remark = "Rates of sweeps", "", "per thread; JDK 26 logs no workers"
	case len(s.Workers) == 0:
		p.remark = "only the mean: the log has no per-worker lines"
	case s.Total.Rate.P50 == nil:
		p.remark = "only means where the clock is too coarse for single spans; log with uptimenanos"
	}
	return p
}

// boxPanel draws each rate's spread; a nil one leaves its place empty.
func boxPanel(names []string, rates []*refine.Rate) *panel {
	p := &panel{title: "Rates of working spans", yLabel: "cards/ms", height: panelHeight, xMax: float64(len(names))}
	centre := func(i int) float64 { return float64(i) + 0.5 }
	p.xTicks = namedTicks(names, 22, centre)
	if last := len(names) - 1; len(p.xTicks) < len(names) { // the last is the total, which must keep its name
		p.xTicks[len(p.xTicks)-1].Value, p.xTicks[len(p.xTicks)-1].Label = centre(last), names[last]
	}
	p.legend = []legendEntry{{"mean: cards over time", pen{colour: vermillion}, true}}
	for _, r := range rates {
		if r == nil {
			continue
		}
		if p.yMax = max(p.yMax, r.Mean); r.Max != nil {
			p.yMax = max(p.yMax, *r.Max)
			p.legend = append(p.legend[:1], legendEntry{"p50 to p90", pen{colour: tint(blue, 0.45)}, true},
				legendEntry{label: "min to max, with p99", pen: pen{colour: blue}})
		}
	}
	half := min(0.3, float64(len(names))/25)
	p.layers = append(p.layers, func(s *surface) {
		var whiskers [][]vg.Point
		var boxes []vg.Rectangle
		var dots []vg.Point
		for i, r := range rates {
			if r == nil {
				continue
			}
			x := centre(i)
			if dots = append(dots, s.point(x, r.Mean)); r.Max != nil {
				boxes = append(boxes, s.box(x-half, x+half, *r.P50, *r.P90, 1))
				whiskers = append(whiskers, []vg.Point{s.point(x, *r.Min), s.point(x, *r.Max)},
					[]vg.Point{s.point(x-half/2, *r.P99), s.point(x+half/2, *r.P99)})
			}
		}
		s.fill(tint(blue, 0.45), boxes)
		s.stroke(pen{colour: blue, width: 1}, whiskers)
		s.dots(vermillion, min(4, max(1.5, 200/vg.Length(len(rates)))), dots)
	})
	return p
}
