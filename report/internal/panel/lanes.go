package panel

import (
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// allTheTime is a share of time, in percent.
const allTheTime = 100

func (s *scene) lanes(p *Panel) {
	const allBuckets = 5200 // keeps a chart of many workers small and quick
	workers := s.Timeline.Workers
	p.Remark = "taller is busier"
	if sweeping := s.Timeline.Sweeping; len(sweeping) > 0 {
		workers = []result.WorkerTimeline{{ID: pool, LastID: pool, Rate: sweeping}}
		p.Unit, p.Remark = "", "the pool's sweeps, since JDK 26 logs no workers; taller is busier"
	}
	for i, w := range workers {
		height := 1 / float64(len(workers))
		top := 1 - float64(i)*height
		series := Series{
			Name: "the whole pool", Unit: "% of the time", Shape: Bars, Pen: Pen{Colour: workersColour, Width: 0.5},
			Strip: &Strip{top - 0.9*height, top - 0.1*height, allTheTime},
		}
		lane := "pool"
		if w.ID != pool {
			lane, series.Name, series.Pen.Colour = idsOf(w), nameOf(w), workerColour(workers, i)
		}
		shares := means(atMost(allBuckets/len(workers), s.Timeline, s.busy(w.Rate, allTheTime/float64(w.LastID-w.ID+1))))
		series.Segments = slices.DeleteFunc(shares, func(s Segment) bool { return s.Value == 0 })
		for _, span := range s.heldSpans(w) {
			series.Exact = append(series.Exact, Segment{From: span.FromS, To: span.ToS, Value: allTheTime, Note: s.cardsNote(span.Cards)})
		}
		p.Lanes = append(p.Lanes, lane)
		p.add(series)
	}
	p.Height = min(0.2+0.11*float64(len(workers)), 1.5)
	if !s.lacksWork(p) {
		s.shadePauses(p)
	}
}
