package panel

import (
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// Labelled is a run to set against others. Runs of one label share a colour.
type Labelled struct {
	Label string
	Run   *result.Run
}

// quantity is something that runs can be set against each other in.
type quantity struct {
	kind, title, unit string
	shape             Shape
	of                func(*scene) []Segment
}

var quantities = []quantity{
	{"rate", "Refinement rate of one thread", "cards/ms", Steps, func(s *scene) []Segment {
		t := s.rateTime()
		return means(t, threadRate(t))
	}},
	{"backlog", "Backlog that pauses found", "cards", Dots, func(s *scene) []Segment {
		found := largest(s.time, s.time.PendingAtPause)
		for i := range found {
			found[i].Value *= s.CardsPerUnit()
		}
		return found
	}},
	{"balance", "Cards made by the application", "cards/ms", Steps, func(s *scene) []Segment { return means(s.time, s.time.Dirtied) }},
	{"balance", "Cards refined by workers", "cards/ms", Steps, func(s *scene) []Segment { return means(s.time, s.time.ByWorkers) }},
	{"balance", "Cards refined by mutators", "cards/ms", Steps, func(s *scene) []Segment { return means(s.time, s.time.ByMutators) }},
	{"pauses", "Pauses", "ms", Dots, func(s *scene) []Segment {
		return ofAnyPause(s.time, func(p result.PauseTimeline) result.Series { return p.LengthMs })
	}},
	{"pauses", "Card cost in pauses", "ms", Dots, func(s *scene) []Segment {
		return ofAnyPause(s.time, func(p result.PauseTimeline) result.Series { return p.CardMs })
	}},
	{"cpu", "Refinement running", "CPUs", Steps, func(s *scene) []Segment { return means(s.time, s.time.RefinementCPU) }},
	{"cpu", "Refinement waiting for a CPU", "CPUs", Steps, func(s *scene) []Segment { return means(s.time, s.time.RefinementWait) }},
	{"prediction", "Time to the next GC, predicted", "ms", Dots, func(s *scene) []Segment { return means(s.time, s.time.PredictedMs) }},
	{"prediction", "Time to the next GC, actual", "ms", Dots, func(s *scene) []Segment { return means(s.time, s.time.ActualMs) }},
}

func ofAnyPause(t *result.Timeline, pick func(result.PauseTimeline) result.Series) []Segment {
	var all result.Series
	for _, kind := range t.Pauses {
		for i, bucket := range pick(kind) {
			all.Add(i, bucket)
		}
	}
	return largest(t, all)
}

// Overlay returns panels of some kinds, each with all the runs on its axes. Lanes cannot be overlaid.
func Overlay(runs []Labelled, kinds ...string) []*Panel {
	var labels []string
	var scenes []*scene
	var length, step float64
	for _, r := range runs {
		if !slices.Contains(labels, r.Label) {
			labels = append(labels, r.Label)
		}
		s := newScene(r.Run)
		scenes = append(scenes, s)
		length, step = max(length, s.axis.To-s.axis.From), max(step, s.axis.Step)
	}
	axis := timeAxis(0, length, step, "time since each run's first line", time.Time{})
	var panels []*Panel
	for _, kind := range kinds {
		if kind == "distribution" {
			panels = append(panels, overlaidBoxes(runs))
		}
		for _, q := range quantities {
			if q.kind == kind {
				panels = append(panels, q.overlay(runs, scenes, labels, axis))
			}
		}
	}
	return panels
}

func (q quantity) overlay(runs []Labelled, scenes []*scene, labels []string, axis Axis) *Panel {
	p := &Panel{Title: q.title, Unit: q.unit, Height: 2.0 / 3, X: axis}
	if q.kind == "prediction" {
		p.Scale = ScaleLog
	}
	var without []string
	for i, s := range scenes {
		series := Series{Name: runs[i].Label, Shape: q.shape, Pen: Pen{Colour: colourOf(slices.Index(labels, runs[i].Label), len(labels)), Width: 1.3}}
		if q.shape == Dots {
			series.Pen.Width = 4
		}
		if s.time != nil {
			series.Segments = q.of(s)
		}
		for j := range series.Segments {
			series.Segments[j].From -= s.axis.From
			series.Segments[j].To -= s.axis.From
		}
		p.add(series)
		if len(series.Segments) == 0 {
			without = append(without, series.Name)
		}
	}
	if len(p.Series) == 0 {
		p.Note = "Not logged in any of these runs, or there was no work."
	} else if len(without) > 0 {
		p.Remark = "none logged in " + strings.Join(slices.Compact(without), ", ")
	}
	return p
}

func overlaidBoxes(runs []Labelled) *Panel {
	var labels []string
	var rates []*result.Rate
	for _, r := range runs {
		labels, rates = append(labels, r.Label), append(rates, r.Run.Total.Rate)
	}
	return boxPanel("run", labels, rates)
}

// RateKinds says what the runs' rates are, and whether they can be compared.
func RateKinds(runs []Labelled) string {
	var kinds, described []string
	for _, r := range runs {
		if r.Run.Total.Rate == nil {
			continue
		}
		kinds = append(kinds, r.Run.RateKind())
		described = append(described, r.Label+" is "+r.Run.RateKind())
	}
	if kinds == nil {
		return ""
	}
	if len(slices.Compact(kinds)) == 1 {
		return "Rates are " + kinds[0] + "."
	}
	return "Rates are not like for like: " + strings.Join(slices.Compact(described), "; ") + "."
}
