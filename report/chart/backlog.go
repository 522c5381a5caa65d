package chart

import (
	"gonum.org/v1/plot/vg"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/internal/view"
)

func backlogPanel(s *scene) *panel {
	unit := view.BacklogUnit(s.Backlog)
	p := s.timePanel("Backlog", "pending "+unit)
	if p.note != "" {
		return p
	}
	t := s.time
	if pending := maxima(t, t.Pending); !pending.isEmpty() {
		line, mean := pen{colour: blue, width: 0.9}, means(t, t.Pending)
		p.addBand(t, t.Pending, line)
		p.layers = append(p.layers, func(surf *surface) { surf.stroke(line, [][]vg.Point{surf.centres(mean)}) })
		p.legend = append(p.legend, legendEntry{label: "pending, when logged", pen: line})
		p.readouts = append(p.readouts, readout{"pending, at most", unit, pending})
		p.remark = "it swings between pauses; what counts is what a pause finds"
	}
	dataMax := p.yMax
	for _, aim := range []struct {
		name   string
		series refine.Series
		pen    pen
	}{
		{"red zone", t.Red, pen{vermillion, 1.3, true}}, {"yellow zone", t.Yellow, pen{orange, 1.3, true}},
		{"green zone", t.Green, pen{teal, 1.3, true}}, {"target", t.Target, pen{vermillion, 1.3, true}},
	} {
		values := means(t, aim.series).held()
		// A limit far above the data would flatten it.
		if peak, _ := values.peak(); dataMax > 0 && peak > 100*dataMax {
			p.remark = "the " + aim.name + " lies far above this chart"
			continue
		}
		p.addSteps(aim.name, unit, values, aim.pen)
	}
	if found := maxima(t, t.PendingAtPause); !found.isEmpty() {
		p.layers = append(p.layers, func(surf *surface) { surf.dots(ink, 2.4, surf.centres(found)) })
		p.legend = append(p.legend, legendEntry{"found by a pause", pen{colour: ink}, true})
		p.readouts = append(p.readouts, readout{"found by a pause", unit, found})
	}
	if len(p.legend) == 0 {
		return p.missing("the backlog", "gc+refine*=trace")
	}
	p.yMax = max(p.yMax, 1)
	s.underlayPauses(p)
	return p
}

func threadsPanel(s *scene) *panel {
	p := s.timePanel("Threads", "workers")
	if p.note != "" {
		return p
	}
	t := s.time
	p.height = panelHeight / 2
	p.addSteps("running, mean", "workers", occupancy(t, t.Active()), pen{colour: blue, width: 0.9})
	p.addSteps("wanted, at most", "workers", maxima(t, t.Wanted).held(), pen{colour: orange, width: 1.3})
	if len(p.legend) == 0 {
		return s.noWork(p)
	}
	if s.Design == refine.DesignZones {
		p.remark = "before JDK 20 there is no wanted number"
	}
	if most := s.Config.RefinementWorkers; most != nil {
		limit := means(t, nil).mapped(func(float64) float64 { return float64(*most) })
		p.addSteps("all there may be", "workers", limit, pen{muted, 1, true})
	}
	p.yMax = max(p.yMax, 1)
	p.yTicks = wholeTicks(p.yMax)
	return p
}

func balancePanel(s *scene) *panel {
	p := s.timePanel("Cards made and refined", "cards/ms")
	if p.note != "" {
		return p
	}
	t := s.time
	p.remark = "from pause to pause; what is made and not refined is left to the pause"
	byGC := "made by the GC"
	if s.Stats != nil && s.Stats.GCMadeEstimated {
		byGC += " (est.)"
	}
	flows := []struct {
		name   string
		series refine.Series
		pen    pen
	}{
		{"made by the application", t.Dirtied, pen{ink, 1.2, true}}, {byGC, t.GCMade, pen{pink, 1.4, true}},
		{"refined by workers", t.ByWorkers, pen{blue, 1.4, false}}, {"refined by mutators", t.ByMutators, pen{vermillion, 1.4, false}},
	}
	for _, flow := range flows {
		p.addBand(t, flow.series, flow.pen)
	}
	for _, flow := range flows {
		p.addSteps(flow.name, "cards/ms", means(t, flow.series), flow.pen)
	}
	switch last := s.Releases.Last; {
	case len(p.legend) > 0:
		p.yMax = max(p.yMax, 1)
	case last != nil && *last < 15:
		p.note = "Not logged: before JDK 15 the JVM does not say how many cards are made, or who refines them."
	default:
		p.missing("the JVM's totals from one pause to the next", "gc+refine+stats=debug")
	}
	return p
}
