package panel

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/view"
)

// This file has the panels of the refinement workers: how fast they refined, and when they ran.

const (
	// poolID stands in for a worker's id from JDK 26 on, where the log has only the sweeps of the whole pool.
	poolID   = -1
	poolName = "all workers together"
	// curveWidth is the width of a smoothed line, in points.
	curveWidth = 2
)

// rate draws a dot for each burst of work, and a smoothed line through each worker's dots.
func (s *scene) rate(p *Panel) {
	const mostDots = 1300
	t := s.Timeline
	if view.IsRateEstimated(s.Run) {
		p.Title = "Estimated refinement rate"
	}
	addMeanOfWorkers := func(name string) {
		s.addRateCurve(p, name, Pen{Colour: workersColour, Width: curveWidth}, s.Total.Rate, s.allWork)
	}
	const meanName = "per worker"
	switch {
	case len(t.Workers) > len(workerColours):
		// Dots in so many colours could not be told apart.
		p.addClouds(s.cloudOf(s.allWorkers(), meanName, workersColour, mostDots))
		s.addWorkerCurves(p, 0.8)
		addMeanOfWorkers(meanName)
	case len(t.Workers) > 0:
		var clouds []cloud
		for i, w := range t.Workers {
			clouds = append(clouds, s.cloudOf(w, workerName(w), workerColour(t.Workers, i), mostDots/len(t.Workers)))
		}
		p.addClouds(clouds...)
		s.addWorkerCurves(p, curveWidth)
	case s.Total.RefinedCards == nil:
		// Nothing is known of single workers.
	case len(s.allWork) == 0:
		// The log has sweeps, but not their threads' time.
		p.addClouds(s.cloudOf(result.WorkerTimeline{Rate: t.PoolRate}, poolName, workersColour, mostDots))
	default:
		p.addClouds(s.cloudOf(s.allWorkers(), meanName, workersColour, mostDots))
		addMeanOfWorkers(meanName)
	}
	s.addRateCurve(p, poolName, Pen{Colour: workersColour, Width: 1.2, IsDashed: true}, nil, t.PoolRate)
	if len(p.Series) == 0 {
		p.Missing = s.missingWork()
		return
	}
	p.Caption = s.dotsCaption(p)
	p.setSpikesAside()
	s.shadePauses(p)
}

// allWorkers returns the work of all the workers as if it were one's.
func (s *scene) allWorkers() result.WorkerTimeline {
	return result.WorkerTimeline{LastID: math.MaxInt, Rate: s.allWork}
}

// addRateCurve draws a smoothed line of rates. The legend gives the mean of the whole run, if overall is not nil.
func (s *scene) addRateCurve(p *Panel, name string, pen Pen, overall *result.Rate, rates result.Series) {
	series := Series{Name: name, Pen: pen}
	if overall != nil {
		series.Summary = "mean " + units.Whole(overall.Mean)
	}
	p.addCurves(series, s.buckets(rates).smoothed(p.X, s.leastTimedWorkMs()))
}

func (s *scene) addWorkerCurves(p *Panel, width float64) {
	for i, w := range s.Timeline.Workers {
		var overall *result.Rate // A group of workers has none.
		at := slices.IndexFunc(s.Workers, func(worker result.Worker) bool { return worker.ID == w.ID })
		if at >= 0 && w.LastID == w.ID {
			overall = s.Workers[at].Rate
		}
		pen := Pen{Colour: workerColour(s.Timeline.Workers, i), Width: width}
		s.addRateCurve(p, workerName(w), pen, overall, w.Rate)
	}
}

// lanes draws a row for each worker, with bars for the share of the time that it was busy.
func (s *scene) lanes(p *Panel) {
	const mostBars = 5200 // This keeps a chart of many workers small and quick.
	workers := s.Timeline.Workers
	p.Caption = "A taller bar means that the worker was busier."
	if sweeping := s.Timeline.Sweeping; len(sweeping) > 0 {
		workers = []result.WorkerTimeline{{ID: poolID, LastID: poolID, Rate: sweeping}}
		p.Unit = ""
		p.Caption = "From JDK 26 on, the log shows only all workers together. A taller bar means that they were busier."
	}
	for i, w := range workers {
		height := 1 / float64(len(workers))
		top := 1 - float64(i)*height
		series := Series{
			Name: poolName, Unit: "% of the time", Shape: Bars, Pen: Pen{Colour: workersColour, Width: 0.5},
			Strip: &Strip{Bottom: top - 0.9*height, Top: top - 0.1*height, Full: allTheTime},
		}
		lane := "all"
		if w.ID != poolID {
			lane = workerIDs(w)
			series.Name = workerName(w)
			series.Pen.Colour = workerColour(workers, i)
		}
		percentBusy := scaled(s.threadsAtWork(w.Rate), allTheTime/float64(w.LastID-w.ID+1))
		bars := s.buckets(percentBusy).atMost(mostBars / len(workers)).means()
		series.Segments = slices.DeleteFunc(bars, func(bar Segment) bool { return bar.Value == 0 })
		for _, span := range s.spansInDetails(w) {
			bar := Segment{From: span.FromS, To: span.ToS, Value: allTheTime, Cards: span.Cards}
			series.Exact = append(series.Exact, bar)
		}
		p.Lanes = append(p.Lanes, lane)
		p.add(series)
	}
	p.Height = min(0.2+0.11*float64(len(workers)), 1.5)
	if len(p.Series) == 0 {
		p.Missing = s.missingWork()
		if s.Total.Rate != nil && len(s.Workers) == 0 {
			p.Missing = s.missing(evidence{what: "when each worker starts and stops", selector: "gc+refine*=trace"})
		}
		return
	}
	s.shadePauses(p)
}

// spansInDetails returns the bursts of work of a worker, or of a group of workers, that the timeline holds singly.
func (s *scene) spansInDetails(w result.WorkerTimeline) []result.SpanDetail {
	var spans []result.SpanDetail
	for _, detail := range s.Timeline.Details {
		for _, span := range detail.Spans {
			if w.ID <= span.Worker && span.Worker <= w.LastID {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// workerIDs returns "3" for one worker, and "4-7" for a group.
func workerIDs(w result.WorkerTimeline) string {
	if w.LastID > w.ID {
		return fmt.Sprintf("%d-%d", w.ID, w.LastID)
	}
	return strconv.Itoa(w.ID)
}

func workerName(w result.WorkerTimeline) string {
	if w.LastID > w.ID {
		return "workers " + workerIDs(w)
	}
	return "worker " + workerIDs(w)
}

// workerColour returns the colour of the i'th worker. It is the same in every panel and, while the ids are low, in
// every run.
func workerColour(workers []result.WorkerTimeline, i int) Colour {
	if workers[len(workers)-1].ID < len(workerColours) {
		return workerColours[workers[i].ID]
	}
	return distinctColour(workerColours, i, len(workers))
}

// distribution draws a box for the spread of each worker's rates. It needs no timeline.
func (s *scene) distribution(scale Scale) *Panel {
	const mostBoxes = 512
	var names []string
	var rates []*result.Rate
	for _, w := range s.Workers[:min(len(s.Workers), mostBoxes)] {
		names = append(names, strconv.Itoa(w.ID))
		rates = append(rates, w.Rate)
	}
	p := boxPanel("worker", scale, append(names, "all"), append(rates, s.Total.Rate))
	if view.IsRateEstimated(s.Run) {
		p.Title = "Spread of the estimated refinement rate"
	}
	switch {
	case s.Total.Rate == nil && s.Design == result.DesignSweeps && s.Stats == nil:
		p.Missing = s.missing(evidence{what: "the workers' time spent refining", selector: "gc+refine+stats=debug"})
	case len(p.Series) == 0:
		p.Missing = s.missingWork()
	case s.Design == result.DesignSweeps:
		p.Caption = "From JDK 26 on, the log shows no single workers. This is the rate of one worker, on average."
	case len(s.Workers) == 0:
		p.Caption = "Only the mean is known, because the log has no lines for single workers."
	case len(s.Workers) > mostBoxes:
		p.Caption = fmt.Sprintf("Only the first %d workers are drawn. Choose others with --worker.", mostBoxes)
	case s.hasCoarseClock():
		p.Caption = "Only the means are known, because the log's clock is too coarse to time single bursts of work."
	}
	return p
}

// boxPanel draws the spread of each of some rates, weighted by cards, so that a short burst of work counts for little.
// A nil rate leaves its place empty.
func boxPanel(axisLabel string, scale Scale, names []string, rates []*result.Rate) *Panel {
	p := &Panel{
		ID: string(KindDistribution), Title: "Spread of the refinement rate", Unit: "cards/ms", Height: 1, Scale: scale,
		X: Axis{To: float64(len(names)), Label: axisLabel, Marking: MarkNames, Names: names},
	}
	halfWidth := min(0.3, float64(len(names))/25)
	var boxes, medians, means []Segment
	for i, rate := range rates {
		if rate == nil {
			continue
		}
		x := float64(i) + 0.5
		means = append(means, Segment{From: x, To: x, Value: rate.Mean})
		if spread := rate.ByCards; spread != nil {
			boxes = append(boxes, Segment{From: x - halfWidth, To: x + halfWidth, Low: spread.P10, High: spread.P90})
			medians = append(medians, Segment{From: x - halfWidth, To: x + halfWidth, Value: spread.P50})
		}
	}
	boxPen := Pen{Colour: workersColour, Fade: 0.6, Width: 1}
	p.add(Series{Name: "80% of the cards were refined at these rates", Shape: Ranges, Pen: boxPen, Segments: boxes})
	p.addSteps("median", Pen{Colour: workersColour, Width: 1.5}, medians)
	p.add(Series{Name: "mean", Shape: Dots, Pen: Pen{Colour: ink, Width: dotWidth(len(rates))}, Segments: means})
	return p
}

// dotWidth returns a width in points at which so many dots fit side by side.
func dotWidth(dots int) float64 { return min(7, max(3, 400/float64(dots))) }
