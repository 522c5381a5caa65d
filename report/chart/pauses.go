package chart

import (
	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/logparse"
)

func pausesPanel(s *scene) *panel {
	p := s.timePanel("Card cost in pauses", "ms")
	if p.note != "" {
		return p
	}
	t := s.time
	width := vg.Length(1)
	if s.Pauses != nil {
		width = min(max(250/vg.Length(s.Pauses.Count), 1), 4)
	}
	var costLayers []func(*surface)
	for i, series := range t.Pauses {
		kind := logparse.PauseKind(i)
		colour := palette[[...]int{0, 0, 2, 1, 7, 3, 4}[kind]]
		length, cost := maxima(t, series.LengthMs), maxima(t, series.CardMs)
		if !length.isEmpty() {
			p.reach(length)
			p.layers = append(p.layers, func(surf *surface) { surf.bars(length, tint(colour, 0.35), width) })
			p.legend = append(p.legend, legendEntry{kind.String(), pen{colour: tint(colour, 0.35)}, true})
			p.readouts = append(p.readouts, readout{kind.String() + " pause", "ms", length})
		}
		if !cost.isEmpty() {
			name := "cards in " + kind.String()
			if kind == logparse.PauseUnknown {
				name = "cards; pause not logged"
			}
			p.reach(cost)
			costLayers = append(costLayers, func(surf *surface) { surf.bars(cost, colour, width) })
			p.legend = append(p.legend, legendEntry{name, pen{colour: colour}, true})
			p.readouts = append(p.readouts, readout{name, "ms", cost})
		}
	}
	if len(p.legend) == 0 {
		return p.missing("pauses and their card cost", "gc,gc+ergo+refine=trace")
	}
	p.layers = append(p.layers, costLayers...)
	if p.remark = "pale is the whole pause, dark the JVM's estimate for cards"; costLayers == nil {
		p.remark = "the card cost is not logged: add gc+ergo+refine=trace to -Xlog"
	}
	p.addSteps("card budget", "ms", means(t, t.BudgetMs).held(), pen{ink, 1, true})
	return p
}
