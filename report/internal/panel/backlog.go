package panel

import (
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

func (s *scene) backlog(p *Panel) {
	t := s.Timeline
	p.Unit = "pending " + view.BacklogUnit(s.Backlog)
	name := "backlog, when logged"
	if s.Design == result.DesignSweeps {
		name = "backlog, as the controller estimates it"
	}
	p.add(Series{Name: name, Shape: Line, Pen: Pen{Colour: blue, Width: 0.9}, Segments: meansAndExtremes(t, t.Pending)})
	if len(p.Series) > 0 {
		p.Remark = "it swings between pauses; what counts is what a pause finds"
	}
	_, peak := p.extremes()
	for _, limit := range []struct {
		name   string
		series result.Series
		colour Colour
	}{{"red zone", t.Red, vermillion}, {"yellow zone", t.Yellow, orange}, {"green zone", t.Green, teal}, {"target", t.Target, vermillion}} {
		segments := held(means(t, limit.series), p.X.To)
		wouldFlatten := func(s Segment) bool { return s.Value > 100*peak }
		if peak > 0 && slices.ContainsFunc(segments, wouldFlatten) {
			p.Remark = "the " + limit.name + " lies far above this chart"
			continue
		}
		p.addSteps(limit.name, Pen{Colour: limit.colour, Width: 1.3, IsDashed: true}, segments)
	}
	s.addPauses(p, Series{Name: "found by a pause", Shape: Dots, Pen: Pen{Colour: ink, Width: 4}}, t.PendingAtPause,
		func(d result.PauseDetail) *float64 { return d.Found })
	if len(p.Series) == 0 {
		p.missing("the backlog", "gc+refine*=trace")
		return
	}
	s.shadePauses(p)
}

func (s *scene) threads(p *Panel) {
	t := s.Timeline
	p.addSteps("wanted, at most", Pen{Colour: orange, Width: 1.3}, held(maxima(t, t.Wanted), p.X.To))
	p.addSteps("at work, mean", Pen{Colour: workersColour, Width: 0.9}, means(t, s.busy(s.allWorkers().Rate, 1)))
	if len(p.Series) == 0 {
		s.noWork(p)
		return
	}
	if s.Design == result.DesignZones {
		p.Remark = "before JDK 20 there is no wanted number"
	}
	if most := s.Config.RefinementWorkers; most != nil {
		p.addSteps("all there may be", Pen{Colour: grey, Width: 1, IsDashed: true}, []Segment{{From: p.X.From, To: p.X.To, Value: float64(*most)}})
	}
}
