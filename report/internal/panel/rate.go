package panel

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

const curveWidth = 2

func (s *scene) rate(p *Panel) {
	if view.IsRateEstimated(s.Run) {
		p.Title, p.Unit = "Estimated refinement rate", "cards/ms, estimated"
	}
	const allMarks = 1300
	t, all := s.Timeline, s.allWorkers()
	switch {
	case len(t.Workers) > len(workerColours):
		p.addClouds(s.cloudOf(all, "all workers", workersColour, allMarks))
		s.addWorkerCurves(p, 0.8)
		s.addRateCurve(p, "all workers", Pen{Colour: workersColour, Width: curveWidth}, s.Total.Rate, all.Rate)
	case len(t.Workers) > 0:
		var clouds []cloud
		for i, w := range t.Workers {
			clouds = append(clouds, s.cloudOf(w, nameOf(w), workerColour(t.Workers, i), allMarks/len(t.Workers)))
		}
		p.addClouds(clouds...)
		s.addWorkerCurves(p, curveWidth)
	case s.Total.RefinedCards == nil:
	case len(all.Rate) == 0: // sweeps without their threads' time
		p.addClouds(s.cloudOf(result.WorkerTimeline{Rate: t.PoolRate}, "the whole pool", workersColour, allMarks))
	default:
		p.addClouds(s.cloudOf(all, "per worker", workersColour, allMarks))
		s.addRateCurve(p, "per worker", Pen{Colour: workersColour, Width: curveWidth}, s.Total.Rate, all.Rate)
	}
	s.addRateCurve(p, "the whole pool", Pen{Colour: workersColour, Width: 1.2, IsDashed: true}, nil, t.PoolRate)
	if !s.lacksWork(p) {
		p.Remark = s.marksRemark()
		p.setSpikesAside()
		s.shadePauses(p)
	}
}

func (s *scene) marksRemark() string {
	if s.marksSpans() {
		return "a dot is a span, sized by its cards; a line is their smoothed mean"
	}
	return "a dot is a moment's work, sized by its cards, within its spans' range; a line is the smoothed mean"
}

func (s *scene) addRateCurve(p *Panel, name string, pen Pen, rate *result.Rate, rates result.Series) {
	series := Series{Name: name, Pen: pen}
	if rate != nil {
		series.Summary = "mean " + units.Whole(rate.Mean)
	}
	p.addCurve(series, smooth(s.Timeline, rates, p.X, s.leastWorkMs()))
}

func (s *scene) addWorkerCurves(p *Panel, width float64) {
	for i, w := range s.Timeline.Workers {
		var rate *result.Rate // a group has none
		if at := slices.IndexFunc(s.Workers, func(one result.Worker) bool { return one.ID == w.ID }); at >= 0 && w.LastID == w.ID {
			rate = s.Workers[at].Rate
		}
		s.addRateCurve(p, nameOf(w), Pen{Colour: workerColour(s.Timeline.Workers, i), Width: width}, rate, w.Rate)
	}
}

// allWorkers is one thread's rate, from the workers' lines if there are any.
func (s *scene) allWorkers() result.WorkerTimeline {
	if len(s.Timeline.Workers) == 0 {
		return result.WorkerTimeline{Rate: s.Timeline.ThreadRate}
	}
	all := result.WorkerTimeline{LastID: math.MaxInt}
	for _, w := range s.Timeline.Workers {
		all.Rate = sum(all.Rate, w.Rate)
	}
	return all
}
