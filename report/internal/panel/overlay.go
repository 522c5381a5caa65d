package panel

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// quantity is something that sides can be set against each other in.
type quantity struct {
	kind, title, unit string
	// shape is Line for the median of a side's runs, or Dots for the events of them all.
	shape Shape
	of    func(*scene) result.Series
}

var quantities = []quantity{
	{"cost", "Young and mixed pauses", "% of the time", Line, func(s *scene) result.Series { return s.Timeline.Stopped }},
	{"cost", "The application is stopped for cards", "% of the time", Line, func(s *scene) result.Series { return s.Timeline.StoppedForCards }},
	{"cost", "Its threads refine", "% of a thread", Line, func(s *scene) result.Series { return s.Timeline.ApplicationRefining }},
	{"cost", "Workers use", "% of a thread", Line, func(s *scene) result.Series { return s.workersShare(1) }},
	{"rate", "Refinement rate of one worker", "cards/ms", Line, func(s *scene) result.Series { return s.allWorkers().Rate }},
	{"backlog", "Backlog that pauses found", "cards", Dots, func(s *scene) result.Series {
		found := slices.Clone(s.Timeline.PendingAtPause)
		for i := range found {
			found[i].Max *= s.CardsPerUnit()
		}
		return found
	}},
	{"balance", "Cards made by the application", "cards/ms", Line, func(s *scene) result.Series { return s.Timeline.Dirtied }},
	{"balance", "Cards refined by workers", "cards/ms", Line, func(s *scene) result.Series { return s.Timeline.ByWorkers }},
	{"balance", "Cards refined by application threads", "cards/ms", Line, func(s *scene) result.Series { return s.Timeline.ByMutators }},
	{"pauses", "Pauses", "ms", Dots, func(s *scene) result.Series { return sum(s.Timeline.PauseMs[:]...) }},
	{"pauses", "Pending cards in pauses", "ms", Dots, func(s *scene) result.Series { return s.Timeline.PendingMs }},
	{"cpu", "Refinement running", "CPUs", Line, func(s *scene) result.Series { return s.Timeline.RefinementCPU }},
	{"cpu", "Refinement waiting for a CPU", "CPUs", Line, func(s *scene) result.Series { return s.Timeline.RefinementWait }},
	{"prediction", "Time to the next GC, predicted", "ms", Dots, func(s *scene) result.Series { return s.Timeline.PredictedMs }},
	{"prediction", "Time to the next GC, actual", "ms", Dots, func(s *scene) result.Series { return s.Timeline.ActualMs }},
}

// overlay is sides on one time axis.
type overlay struct {
	sides []compare.Side
	scale Scale
	axis  Axis
	// isOnUptime says that the runs begin at about the same uptime. If not, each is moved to begin at 0.
	isOnUptime bool
}

// Overlay returns panels of some kinds, each with all the sides on its axes. Lanes cannot be overlaid.
func Overlay(sides []compare.Side, scale Scale, kinds ...string) []*Panel {
	o := overlay{sides: sides, scale: scale, isOnUptime: true}
	firstStart, lastStart, end, length := math.MaxFloat64, 0.0, 0.0, 0.0
	for _, side := range sides {
		for _, s := range scenesOf(side) {
			firstStart, lastStart, end = min(firstStart, s.axis.From), max(lastStart, s.axis.From), max(end, s.axis.To)
			length, o.isOnUptime = max(length, s.axis.To-s.axis.From), o.isOnUptime && s.IsUptime
		}
	}
	o.axis = timeAxis(0, length, "time since each run's first line that was read", time.Time{})
	if o.isOnUptime = o.isOnUptime && length > 0 && lastStart-firstStart < length/10; o.isOnUptime {
		o.axis = timeAxis(firstStart, end, "uptime", time.Time{})
	}
	var panels []*Panel
	for _, kind := range kinds {
		if kind == "distribution" {
			panels = append(panels, o.boxes())
		}
		for _, q := range quantities {
			if q.kind == kind {
				panels = append(panels, o.panel(q))
			}
		}
	}
	return panels
}

// scenesOf returns the runs that can be drawn over time.
func scenesOf(side compare.Side) (scenes []*scene) {
	for _, run := range side.Runs {
		if run.Timeline != nil {
			scenes = append(scenes, newScene(run))
		}
	}
	return scenes
}

func (o *overlay) panel(q quantity) *Panel {
	p := &Panel{ID: q.kind, Title: q.title, Unit: q.unit, Height: 0.6, X: o.axis, Scale: o.scale}
	var without []string
	for i, side := range o.sides {
		drawn := len(p.Series)
		o.addSide(p, q, Series{Name: side.Label, Pen: Pen{Colour: colourOf(i, len(o.sides)), Width: curveWidth}}, scenesOf(side))
		if len(p.Series) == drawn && len(side.Runs) > 0 {
			without = append(without, side.Label)
		}
	}
	switch q.kind {
	case "prediction":
		p.Scale = ScaleLog
	case "rate":
		p.Height = 1.2
		p.setSpikesAside()
	}
	if len(p.Series) == 0 {
		p.Note = "Not logged in any of these runs, or there was no work."
	} else if len(without) > 0 {
		p.Remark = "none in " + strings.Join(without, ", ")
	}
	return p
}

func (o *overlay) addSide(p *Panel, q quantity, series Series, scenes []*scene) {
	var curves [][]float64
	for _, s := range scenes {
		shift, drawn := s.axis.From, len(p.Series)
		if o.isOnUptime {
			shift = 0
		}
		p.X.To += shift // the run is drawn on its own clock, and then moved
		switch values := q.of(s); {
		case q.shape == Dots:
			p.add(Series{Name: series.Name, Shape: Dots, Pen: Pen{Colour: series.Pen.Colour, Fade: 0.4, Width: 4}, Segments: largest(s.Timeline, values)})
		case len(values) > 0 && q.kind == "rate":
			curves = append(curves, smooth(s.Timeline, values, p.X.From+shift, p.X.To, s.leastWorkMs()))
		case len(values) > 0:
			curves = append(curves, smooth(s.Timeline, values, p.X.From+shift, p.X.To, 0))
		}
		if q.kind == "rate" && len(scenes) == 1 {
			c := s.cloudOf(s.allWorkers(), series.Name, series.Pen.Colour, curvePoints)
			c.exact, p.Remark = nil, cmp.Or(p.Remark, s.marksRemark())
			p.addClouds(c)
		}
		p.X = o.axis
		for _, dots := range p.Series[drawn:] {
			for i := range dots.Segments {
				dots.Segments[i].From -= shift
				dots.Segments[i].To -= shift
			}
		}
	}
	if q.kind == "rate" {
		series.Summary = sideMean(scenes)
	}
	if len(curves) > 1 {
		p.Remark = "the median of each side's runs, smoothed, within their range"
	}
	p.addCurve(series, curves...)
}

// sideMean is the median of some runs' mean rates, as compare gives it.
func sideMean(scenes []*scene) string {
	var means []float64
	for _, s := range scenes {
		if s.Total.Rate != nil {
			means = append(means, s.Total.Rate.Mean)
		}
	}
	switch len(means) {
	case 0:
		return ""
	case 1:
		return "mean " + units.Whole(means[0])
	default:
		return "mean " + units.Whole(median(means)) + " (" + units.Whole(slices.Min(means)) + " to " + units.Whole(slices.Max(means)) +
			" in " + units.Plural(len(means), "run") + ")"
	}
}

func (o *overlay) boxes() *Panel {
	var labels []string
	var rates []*result.Rate
	for _, side := range o.sides {
		for _, run := range side.Runs {
			labels, rates = append(labels, side.Label), append(rates, run.Total.Rate)
		}
	}
	return boxPanel("run", o.scale, labels, rates)
}

// RateKinds says what the sides' rates are, unless all are as the JVM logged them.
func RateKinds(sides []compare.Side) string {
	var kinds, described []string
	for _, side := range sides {
		for _, run := range side.Runs {
			if run.Total.Rate != nil {
				kinds, described = append(kinds, run.RateKind()), append(described, side.Label+" is "+run.RateKind())
			}
		}
	}
	switch kinds = slices.Compact(kinds); {
	case len(kinds) > 1:
		return "Rates are not like for like: " + strings.Join(slices.Compact(described), "; ") + "."
	case len(kinds) == 1 && kinds[0] != "logged":
		return "Rates are " + kinds[0] + "."
	default:
		return ""
	}
}
