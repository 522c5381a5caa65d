package panel

import (
	"cmp"
	"fmt"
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
	{"cost", "The application is stopped for pending cards", "% of the time", Line, func(s *scene) result.Series { return s.Timeline.StoppedForPending }},
	{"cost", "Its threads refine", "% of a thread", Line, func(s *scene) result.Series { return s.Timeline.ApplicationRefining }},
	{"cost", "Workers use", "% of a thread, elapsed", Line, func(s *scene) result.Series { return s.busy(s.allWorkers().Rate, 100) }},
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
	{"pauses", "Pending cards in pauses", "ms", Dots, func(s *scene) result.Series { return s.Timeline.PendingCardsMs }},
	{"cpu", "Refinement running", "CPUs", Line, func(s *scene) result.Series { return s.Timeline.RefinementCPU }},
	{"cpu", "Refinement waiting for a CPU", "CPUs", Line, func(s *scene) result.Series { return s.Timeline.RefinementWait }},
	{"prediction", "Time to the next GC, predicted", "ms", Dots, func(s *scene) result.Series { return s.Timeline.PredictedMs }},
	{"prediction", "Time to the next GC, actual", "ms", Dots, func(s *scene) result.Series { return s.Timeline.ActualMs }},
}

// overlay is sides on one time axis.
type overlay struct {
	sides []compare.Side
	// scenes has each side's runs that can be drawn over time.
	scenes [][]*scene
	scale  Scale
	axis   Axis
}

// Overlay returns panels of some kinds, each with all the sides on its axes. Lanes cannot be overlaid.
func Overlay(sides []compare.Side, scale Scale, kinds ...string) (panels []*Panel) {
	o := overlay{sides: sides, scenes: make([][]*scene, len(sides)), scale: scale}
	for i, side := range sides {
		for _, run := range side.Runs {
			if run.Timeline != nil {
				o.scenes[i] = append(o.scenes[i], newScene(run))
			}
		}
	}
	o.axis = align(slices.Concat(o.scenes...))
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

// align returns an axis for some runs. Unless they begin at about the same uptime, it moves each to begin at 0.
func align(scenes []*scene) Axis {
	firstStart, lastStart, end, length, isOnUptime := math.MaxFloat64, 0.0, 0.0, 0.0, true
	for _, s := range scenes {
		firstStart, lastStart, end = min(firstStart, s.axis.From), max(lastStart, s.axis.From), max(end, s.axis.To)
		length, isOnUptime = max(length, s.axis.To-s.axis.From), isOnUptime && s.IsUptime
	}
	if isOnUptime && length > 0 && lastStart-firstStart < length/10 {
		return timeAxis(firstStart, end, "uptime", time.Time{})
	}
	for _, s := range scenes {
		run, moved := *s.Run, *s.Timeline
		run.Timeline, moved.StartS, moved.Details = &moved, 0, nil
		*s = scene{&run, Axis{To: s.axis.To - s.axis.From}}
	}
	return timeAxis(0, length, "time since each run's first line that was read", time.Time{})
}

func (o *overlay) panel(q quantity) *Panel {
	p := &Panel{ID: q.kind, Title: q.title, Unit: q.unit, Height: 0.6, X: o.axis, Scale: o.scale}
	var without []string
	for i, side := range o.sides {
		drawn := len(p.Series)
		p.addSide(q, side.Label, colourOf(sideColours, i, len(o.sides)), o.scenes[i])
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

func (p *Panel) addSide(q quantity, label string, colour Colour, scenes []*scene) {
	series := Series{Name: label, Pen: Pen{Colour: colour, Width: curveWidth}}
	var curves [][]float64
	for _, s := range scenes {
		switch values := q.of(s); {
		case len(values) == 0:
		case q.shape == Dots:
			p.add(Series{Name: label, Shape: Dots, Pen: Pen{Colour: colour, Fade: 0.4, Width: 4}, Segments: largest(s.Timeline, values)})
		case q.kind != "rate":
			curves = append(curves, smooth(s.Timeline, values, p.X, 0))
		default:
			curves, series.Summary = append(curves, smooth(s.Timeline, values, p.X, s.leastWorkMs())), sideMean(scenes)
			if len(scenes) == 1 {
				p.Remark = cmp.Or(p.Remark, s.marksRemark())
				p.addClouds(cloud{name: label, colour: colour, marks: s.cloudOf(s.allWorkers(), label, colour, curvePoints).marks})
			}
		}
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
	if means == nil {
		return ""
	}
	text := "mean " + units.Whole(median(means))
	if len(means) > 1 {
		text += fmt.Sprintf(" (%s to %s in %d runs)", units.Whole(slices.Min(means)), units.Whole(slices.Max(means)), len(means))
	}
	return text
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
