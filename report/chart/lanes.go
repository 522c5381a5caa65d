package chart

import (
	"strconv"

	"gonum.org/v1/plot/vg"
)

func lanesPanel(s *scene) *panel {
	p := s.timePanel("When workers ran", "worker")
	if p.note != "" {
		return p
	}
	t := s.time
	var names []string
	var active, idle []track
	for _, w := range t.Workers {
		names = append(names, strconv.Itoa(w.ID))
		active, idle = append(active, occupancy(t, w.Active)), append(idle, maxima(t, w.Idle))
	}
	p.remark = "darker is busier"
	p.readouts = []readout{{"running", "workers", occupancy(t, t.Active())}}
	if sweeping := occupancy(t, t.Sweeping); !sweeping.isEmpty() {
		names, active, p.yLabel = []string{"pool"}, []track{sweeping}, ""
		p.remark = "the pool's sweeps, since JDK 26 logs no workers"
		p.readouts = []readout{{"sweeping", "% of the time", sweeping.mapped(func(v float64) float64 { return 100 * min(v, 1) })}}
	}
	if len(names) == 0 {
		return s.noWork(p)
	}
	lanes := float64(len(names))
	p.isLanes, p.yMax, p.height = true, lanes, min(max(22*vg.Length(lanes), 60), 1.5*panelHeight)
	centre := func(i int) float64 { return lanes - float64(i) - 0.5 }
	p.yTicks = namedTicks(names, 10, centre)
	p.legend = []legendEntry{{"refining", pen{colour: blue}, true}}
	for _, wakeUps := range idle {
		if !wakeUps.isEmpty() && len(p.legend) == 1 {
			p.legend = append(p.legend, legendEntry{"idle or untimed span", pen{colour: orange}, true})
		}
	}
	p.layers = append(p.layers, func(surf *surface) {
		for i := range idle {
			surf.shade(idle[i], centre(i)-0.42, centre(i)-0.26, orange, [3]float64{1, 1, 1})
		}
		for i := range active {
			surf.shade(active[i], centre(i)-0.26, centre(i)+0.4, blue, [3]float64{0.4, 0.7, 1})
		}
	})
	s.underlayPauses(p)
	return p
}
