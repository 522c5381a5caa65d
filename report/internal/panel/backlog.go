package panel

import (
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

func backlogPanel(s *scene) *Panel {
	p := s.timePanel("Backlog", "pending "+view.BacklogUnit(s.Backlog))
	if p.Note != "" {
		return p
	}
	t := s.time
	name := "backlog, when logged"
	if s.Design == result.DesignSweeps {
		name = "backlog, as the controller estimates it"
	}
	p.add(Series{Name: name, Shape: Line, Pen: Pen{Colour: blue, Width: 0.9}, Segments: meansAndExtremes(t, t.Pending)})
	if len(p.Series) > 0 {
		p.Remark = "it swings between pauses; what counts is what a pause finds"
	}
	peak := p.peak()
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
	p.add(Series{Name: "found by a pause", Shape: Dots, Pen: Pen{Colour: ink, Width: 4}, Segments: largest(t, t.PendingAtPause)})
	if len(p.Series) == 0 {
		return p.missing("the backlog", "gc+refine*=trace")
	}
	p.add(s.paused)
	return p
}

func threadsPanel(s *scene) *Panel {
	p := s.timePanel("Threads", "workers")
	p.ID, p.Height, p.Scale = "threads", 0.5, ScaleWhole
	if p.Note != "" {
		return p
	}
	t := s.time
	p.addSteps("wanted, at most", Pen{Colour: orange, Width: 1.3}, held(maxima(t, t.Wanted), p.X.To))
	running := s.occupancy(t, t.Active(), 1)
	if s.Gaps == 0 { // no line is missing, so no worker worked between the spans
		running = withZeroGaps(running)
	}
	p.addSteps("running, mean", Pen{Colour: blue, Width: 0.9}, running)
	if len(p.Series) == 0 {
		return s.noWork(p)
	}
	if s.Design == result.DesignZones {
		p.Remark = "before JDK 20 there is no wanted number"
	}
	if most := s.Config.RefinementWorkers; most != nil {
		p.addSteps("all there may be", Pen{Colour: grey, Width: 1, IsDashed: true}, []Segment{{From: p.X.From, To: p.X.To, Value: float64(*most)}})
	}
	return p
}
