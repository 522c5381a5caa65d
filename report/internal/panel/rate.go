package panel

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const curveWidth = 2

func (s *scene) rate(p *Panel) {
	if s.isEstimated() {
		p.Title, p.Unit = "Estimated refinement rate", "cards/ms, estimated"
	}
	const allMarks = 1300
	t, all := s.Timeline, s.allWorkers()
	addCurve := func(name string, pen Pen, mean *result.Rate, rates result.Series) {
		p.addCurve(Series{Name: name, Summary: meanText(mean), Pen: pen}, smooth(t, rates, p.X.From, p.X.To, s.leastWorkMs()))
	}
	switch {
	case len(t.Workers) > len(palette):
		p.addClouds(s.cloudOf(all, "all workers", grey, allMarks))
		for i, w := range t.Workers {
			addCurve(nameOf(w), Pen{Colour: workerColour(t.Workers, i), Width: 0.8}, s.rateOf(w), w.Rate)
		}
		addCurve("all workers", Pen{Colour: ink, Width: curveWidth}, s.Total.Rate, all.Rate)
	case len(t.Workers) > 0:
		var clouds []cloud
		for i, w := range t.Workers {
			clouds = append(clouds, s.cloudOf(w, nameOf(w), workerColour(t.Workers, i), allMarks/len(t.Workers)))
		}
		p.addClouds(clouds...)
		for i, w := range t.Workers {
			addCurve(nameOf(w), Pen{Colour: workerColour(t.Workers, i), Width: curveWidth}, s.rateOf(w), w.Rate)
		}
	case s.Total.RefinedCards == nil:
	case len(all.Rate) == 0: // sweeps without their threads' time
		p.addClouds(s.cloudOf(result.WorkerTimeline{Rate: t.PoolRate}, "the whole pool", navy, allMarks))
	default:
		p.addClouds(s.cloudOf(all, "per worker", workersColour, allMarks))
		addCurve("per worker", Pen{Colour: workersColour, Width: curveWidth}, s.Total.Rate, all.Rate)
	}
	addCurve("the whole pool", Pen{Colour: navy, Width: 1.2, IsDashed: true}, nil, t.PoolRate)
	if len(p.Series) == 0 {
		s.noWork(p)
		return
	}
	p.Remark = s.marksRemark()
	p.setSpikesAside()
	s.shadePauses(p)
}

func (s *scene) marksRemark() string {
	if s.marksSpans() {
		return "a dot is a span, sized by its cards; a line is their smoothed mean"
	}
	return "a dot is a moment's work, sized by its cards, within its spans' range; a line is the smoothed mean"
}

func meanText(rate *result.Rate) string {
	if rate == nil {
		return ""
	}
	return "mean " + units.Whole(rate.Mean)
}

// rateOf returns a worker's rate over the run. A group has none.
func (s *scene) rateOf(w result.WorkerTimeline) *result.Rate {
	i := slices.IndexFunc(s.Workers, func(worker result.Worker) bool { return worker.ID == w.ID })
	if i < 0 || w.LastID > w.ID {
		return nil
	}
	return s.Workers[i].Rate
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
