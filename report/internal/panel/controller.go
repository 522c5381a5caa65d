package panel

import (
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// This file has the panels of G1's refinement controller: what it saw, what it decided, and what came of that.

// The zones of JDK 9 to 19 are drawn in the colours that they are named after.
var (
	redZoneColour    = Colour{0xF01818, 0xFF5050}
	yellowZoneColour = Colour{0xC9B400, 0xF0E040}
	greenZoneColour  = Colour{0x18A030, 0x40D060}
)

func (s *scene) backlog(p *Panel) {
	t := s.Timeline
	p.Unit = view.BacklogUnit(s.Backlog)
	p.Caption = "The number rises and falls between pauses. A pause must scan the cards that are left when it begins."
	name := "between pauses"
	if s.Design == result.DesignSweeps {
		name = "between pauses, as G1 estimates it"
	}
	pen := Pen{Colour: pendingCardsColour, Fade: 0.5, Width: 0.9}
	p.add(Series{Name: name, Shape: Line, Pen: pen, Segments: s.buckets(t.Pending).meansAndExtremes()})

	peak := p.peak()
	for _, limit := range []struct {
		name, meaning string
		colour        Colour
		values        result.Series
	}{
		{"red zone", "application threads must help", redZoneColour, t.Red},
		{"yellow zone", "all workers run", yellowZoneColour, t.Yellow},
		{"green zone", "workers start", greenZoneColour, t.Green},
		{"target", "what G1 aims to leave for a pause", ink, t.Target},
	} {
		segments := held(s.buckets(limit.values).means(), p.X.To)
		wouldFlattenBacklog := func(s Segment) bool { return peak > 0 && s.Value > 100*peak }
		if slices.ContainsFunc(segments, wouldFlattenBacklog) {
			p.addToCaption("The " + limit.name + " lies far above this chart.")
			continue
		}
		pen := Pen{Colour: limit.colour, Width: 1.3, IsDashed: true}
		p.add(Series{Name: limit.name, Summary: limit.meaning, Shape: Steps, Pen: pen, Segments: segments})
	}

	found := Series{Name: "when a pause began", Shape: Dots, Pen: Pen{Colour: pendingCardsColour, Width: 4.5}}
	s.addPerPause(p, found, t.PendingAtPause, func(d *result.PauseDetail) (float64, bool) {
		return d.Found.Value, d.Found.IsKnown
	})
	if len(p.Series) == 0 {
		p.Missing = s.missing(evidence{what: "how many dirty cards were waiting", selector: "gc+refine*=trace"})
		return
	}
	s.shadePauses(p)
}

func (s *scene) threads(p *Panel) {
	wanted := held(s.buckets(s.Timeline.Wanted).maxima(), p.X.To)
	p.addSteps("most that G1 asked for", Pen{Colour: ink, Fade: 0.3, Width: 1}, wanted)
	running := s.buckets(s.threadsAtWork(s.allWork)).means()
	p.addSteps("running, on average", Pen{Colour: workersColour, Width: 1.2}, running)
	if len(p.Series) == 0 {
		p.Missing = s.missingWork()
	} else if limit := s.Config.RefinementWorkers; limit != nil {
		p.addLimit("the JVM's limit", float64(*limit))
	}
}

func (s *scene) balance(p *Panel) {
	t := s.Timeline
	p.Caption = "Each step is the time from one pause to the next. Cards that are not refined are left to the pause."
	byGC := "dirtied by the GC"
	if s.Stats != nil && s.Stats.GCMadeEstimated {
		byGC += " (estimated)"
	}
	add := func(name string, pen Pen, cardsPerMs result.Series) {
		p.addSteps(name, pen, s.buckets(cardsPerMs).meansAndExtremes())
	}
	add("dirtied by the application", Pen{Colour: applicationColour, Width: 1.4, IsDashed: true}, t.Dirtied)
	add(byGC, Pen{Colour: grey, Width: 1.2, IsDashed: true}, t.GCMade)
	add("refined by workers", Pen{Colour: workersColour, Width: 1.4}, t.ByWorkers)
	add("refined by application threads", Pen{Colour: applicationColour, Width: 1.4}, t.ByMutators)
	if len(p.Series) == 0 {
		p.Missing = s.missing(evidence{
			what: "how many cards are dirtied between pauses", selector: "gc+refine+stats=debug", firstJDK: 15,
		})
	}
}

func (s *scene) prediction(p *Panel) {
	t := s.Timeline
	p.Caption = "When G1 predicts too long a time, it starts the workers too late. The scale is logarithmic."
	p.add(Series{Name: "actual", Shape: Dots, Pen: Pen{Colour: tan, Width: 3}, Segments: s.buckets(t.ActualMs).means()})
	predicted := s.buckets(t.PredictedMs).means()
	p.add(Series{Name: "predicted by G1", Shape: Dots, Pen: Pen{Colour: ink, Width: 3}, Segments: predicted})
	if len(p.Series) == 0 {
		p.Missing = s.missing(evidence{
			what: "G1's prediction of a pause together with that pause", selector: "gc,gc+refine=debug", firstJDK: 20,
		})
	}
}
