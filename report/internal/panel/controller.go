package panel

import (
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// These panels show what the controller saw and decided, and what came of it.

var aimPen = Pen{Colour: ink, Width: 1, IsDashed: true}

func (s *scene) backlog(p *Panel) {
	t := s.Timeline
	p.Unit, p.Remark = "pending "+view.BacklogUnit(s.Backlog), "it swings between pauses; what counts is what a pause finds"
	name := "backlog, when logged"
	if s.Design == result.DesignSweeps {
		name = "backlog, as the controller estimates it"
	}
	p.add(Series{Name: name, Shape: Line, Pen: Pen{Colour: pendingColour, Fade: 0.5, Width: 0.9}, Segments: meansAndExtremes(t, t.Pending)})
	_, peak := p.extremes()
	addLimit := func(name string, colour Colour, series result.Series) {
		segments := held(means(t, series), p.X.To)
		if peak > 0 && slices.ContainsFunc(segments, func(s Segment) bool { return s.Value > 100*peak }) {
			p.Remark = "the " + name + " lies far above this chart"
		} else {
			p.addSteps(name, Pen{Colour: colour, Width: 1.3, IsDashed: true}, segments)
		}
	}
	addLimit("red zone", Colour{0xF01818, 0xFF5050}, t.Red)
	addLimit("yellow zone", Colour{0xC9B400, 0xF0E040}, t.Yellow)
	addLimit("green zone", Colour{0x18A030, 0x40D060}, t.Green)
	addLimit("target", ink, t.Target)
	s.addPauses(p, Series{Name: "found by a pause", Shape: Dots, Pen: Pen{Colour: pendingColour, Width: 4.5}}, t.PendingAtPause,
		func(d result.PauseDetail) *float64 { return d.Found.Pointer() })
	if !s.lacks(p, "the backlog", "gc+refine*=trace", 0) {
		s.shadePauses(p)
	}
}

func (s *scene) threads(p *Panel) {
	t := s.Timeline
	p.addSteps("wanted, at most", Pen{Colour: ink, Fade: 0.3, Width: 1}, held(maxima(t, t.Wanted), p.X.To))
	p.addSteps("at work, mean", Pen{Colour: workersColour, Width: 1.2}, means(t, s.busy(s.allWorkers().Rate, 1)))
	if most := s.Config.RefinementWorkers; !s.lacksWork(p) && most != nil {
		p.addSteps("all there may be", aimPen, []Segment{{From: p.X.From, To: p.X.To, Value: float64(*most)}})
	}
}

func (s *scene) balance(p *Panel) {
	t := s.Timeline
	p.Remark = "from pause to pause; what is made and not refined is left to the pause"
	byGC := "made by the GC"
	if s.Stats != nil && s.Stats.GCMadeEstimated {
		byGC += " (est.)"
	}
	p.addSteps("made by the application", Pen{Colour: applicationColour, Width: 1.4, IsDashed: true}, meansAndExtremes(t, t.Dirtied))
	p.addSteps(byGC, Pen{Colour: grey, Width: 1.2, IsDashed: true}, meansAndExtremes(t, t.GCMade))
	p.addSteps("refined by workers", Pen{Colour: workersColour, Width: 1.4}, meansAndExtremes(t, t.ByWorkers))
	p.addSteps("refined by application threads", Pen{Colour: applicationColour, Width: 1.4}, meansAndExtremes(t, t.ByMutators))
	s.lacks(p, "the JVM's totals from one pause to the next", "gc+refine+stats=debug", 15)
}

func (s *scene) prediction(p *Panel) {
	t := s.Timeline
	p.Remark = "log scale; a prediction that is too high makes the workers start late"
	p.add(Series{Name: "actual", Shape: Dots, Pen: Pen{Colour: tan, Width: 3}, Segments: means(t, t.ActualMs)})
	p.add(Series{Name: "predicted", Shape: Dots, Pen: Pen{Colour: ink, Width: 3}, Segments: means(t, t.PredictedMs)})
	s.lacks(p, "a prediction of the controller, and the collection after it", "gc,gc+refine=debug", 20)
}
