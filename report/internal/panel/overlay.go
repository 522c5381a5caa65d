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

// This file has the panels that show several runs at once: sides overlaid on one time axis, and a dot for each run.

// quantity is something that the sides of a comparison can be overlaid in.
type quantity struct {
	kind        Kind
	title, unit string
	// shape is Line for the median of a side's runs, or Dots for the events of all its runs.
	shape  Shape
	series func(*scene) result.Series
}

var quantities = []quantity{
	{
		KindCost, "Time in GC pauses", "% of the time", Line,
		func(s *scene) result.Series { return s.Timeline.Stopped },
	}, {
		KindCost, "Time in GC pauses spent " + allCardsName, "% of the time", Line,
		func(s *scene) result.Series { return s.Timeline.StoppedForCards },
	}, {
		KindCost, "Time in GC pauses spent " + pendingCardsName, "% of the time", Line,
		func(s *scene) result.Series { return s.Timeline.StoppedForPending },
	}, {
		KindCost, "Application threads refining cards", "CPUs", Line,
		func(s *scene) result.Series { return scaled(s.Timeline.ApplicationRefining, 1.0/percentPerCPU) },
	}, {
		KindCost, "Refinement workers, including any wait for a CPU", "CPUs", Line,
		func(s *scene) result.Series { return s.threadsAtWork(s.allWork) },
	}, {
		KindRate, "Refinement rate of one worker", "cards/ms", Line,
		func(s *scene) result.Series { return s.allWork },
	}, {
		KindBacklog, "Dirty cards not yet refined when a pause began", "cards", Dots,
		func(s *scene) result.Series { return scaled(s.Timeline.PendingAtPause, s.CardsPerUnit()) },
	}, {
		KindBalance, "Cards dirtied by the application", "cards/ms", Line,
		func(s *scene) result.Series { return s.Timeline.Dirtied },
	}, {
		KindBalance, "Cards refined by workers", "cards/ms", Line,
		func(s *scene) result.Series { return s.Timeline.ByWorkers },
	}, {
		KindBalance, "Cards refined by application threads", "cards/ms", Line,
		func(s *scene) result.Series { return s.Timeline.ByMutators },
	}, {
		KindPauses, "Length of each GC pause", "ms", Dots,
		func(s *scene) result.Series { return sumOf(s.Timeline.PauseMs[:]...) },
	}, {
		KindPauses, "Time in each pause spent " + pendingCardsName, "ms", Dots,
		func(s *scene) result.Series { return s.Timeline.PendingCardsMs },
	}, {
		KindHeap, "Heap in use after each pause", "MB", Dots,
		func(s *scene) result.Series { return s.Timeline.HeapAfterMB },
	}, {
		KindHeap, "Allocation rate", "MB/s", Line,
		func(s *scene) result.Series { return s.Timeline.AllocationRate },
	}, {
		KindCPU, "Refinement workers running", "CPUs", Line,
		func(s *scene) result.Series { return s.Timeline.RefinementCPU },
	}, {
		KindCPU, "Refinement workers waiting for a CPU", "CPUs", Line,
		func(s *scene) result.Series { return s.Timeline.RefinementWait },
	}, {
		KindPrediction, "Time until the next GC pause, as G1 predicted it", "ms", Dots,
		func(s *scene) result.Series { return s.Timeline.PredictedMs },
	}, {
		KindPrediction, "Time until the next GC pause, as it turned out", "ms", Dots,
		func(s *scene) result.Series { return s.Timeline.ActualMs },
	},
}

// overlay is the sides of a comparison on one time axis.
type overlay struct {
	sides []compare.Side
	// scenes has, for each side, the runs that can be drawn over time.
	scenes [][]*scene
	scale  Scale
	axis   Axis
}

// Overlay returns the panels of some kinds, each with all the sides on its axes. [KindTimeline] cannot be overlaid,
// and has no panels.
func Overlay(sides []compare.Side, scale Scale, kinds ...Kind) []*Panel {
	o := overlay{sides: sides, scenes: make([][]*scene, len(sides)), scale: scale}
	for i, side := range sides {
		for _, run := range side.Runs {
			if run.Timeline != nil {
				o.scenes[i] = append(o.scenes[i], newScene(run))
			}
		}
	}
	o.axis = align(slices.Concat(o.scenes...))
	var panels []*Panel
	for _, kind := range kinds {
		if kind == KindDistribution {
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

// align returns one time axis for some runs. If they all begin at about the same uptime, the axis is uptime.
// Otherwise each scene is moved to begin at 0. The runs themselves are not changed.
func align(scenes []*scene) Axis {
	firstStart := math.MaxFloat64
	var lastStart, end, longest float64
	areAllUptime := true
	for _, s := range scenes {
		firstStart = min(firstStart, s.axis.From)
		lastStart = max(lastStart, s.axis.From)
		end = max(end, s.axis.To)
		longest = max(longest, s.axis.To-s.axis.From)
		areAllUptime = areAllUptime && s.IsUptime
	}
	if areAllUptime && longest > 0 && lastStart-firstStart < longest/10 {
		return timeAxis(firstStart, end, uptimeLabel, time.Time{})
	}
	for _, s := range scenes {
		timeline := *s.Timeline
		timeline.StartS = 0
		timeline.Details = nil // Their times are on the run's own clock.
		run := *s.Run
		run.Timeline = &timeline
		s.Run = &run
		s.axis = Axis{To: s.axis.To - s.axis.From}
	}
	return timeAxis(0, longest, "time since the first line read of each run", time.Time{})
}

func (o *overlay) panel(q quantity) *Panel {
	p := &Panel{ID: string(q.kind), Title: q.title, Unit: q.unit, Height: 0.6, X: o.axis, Scale: o.scale}
	var emptySides []string
	for i, side := range o.sides {
		seriesBefore := len(p.Series)
		p.addSide(q, side.Label, distinctColour(sideColours, i, len(o.sides)), o.scenes[i])
		if len(p.Series) == seriesBefore && len(side.Runs) > 0 {
			emptySides = append(emptySides, side.Label)
		}
	}
	if q.kind == KindPrediction {
		p.Scale = ScaleLog
	}
	if q.kind == KindRate {
		p.Height = 1.2
		p.setSpikesAside()
	}
	if len(p.Series) == 0 {
		p.Missing = noRunShowsIt
	} else if len(emptySides) > 0 {
		p.addToCaption("There is nothing to draw for " + units.List(emptySides) + ".")
	}
	return p
}

var noRunShowsIt = &Missing{Reason: "None of these logs shows it."}

// addSide draws one side's runs in a quantity.
func (p *Panel) addSide(q quantity, label string, colour Colour, scenes []*scene) {
	var curves []*curve
	for _, s := range scenes {
		values := s.buckets(q.series(s))
		switch {
		case len(values.series) == 0:
			continue
		case q.shape == Dots:
			pen := Pen{Colour: colour, Fade: 0.4, Width: 4}
			p.add(Series{Name: label, Shape: Dots, Pen: pen, Segments: values.largestEvents()})
		case q.kind == KindRate:
			curves = append(curves, values.smoothed(p.X, s.leastTimedWorkMs()))
		default:
			curves = append(curves, values.smoothed(p.X, 0))
		}
	}
	line := Series{Name: label, Pen: Pen{Colour: colour, Width: curveWidth}}
	if q.kind == KindRate && len(curves) > 0 {
		line.Summary = meanRateSummary(scenes)
		if len(scenes) == 1 {
			// A side of one run has no range to show, so it shows its dots.
			only := scenes[0]
			dots := only.cloudOf(only.allWorkers(), label, colour, curvePoints).dots
			p.addClouds(cloud{name: label, colour: colour, dots: dots})
			p.Caption = cmp.Or(p.Caption, only.dotsCaption(p))
		}
	}
	if len(curves) > 1 {
		p.Caption = "Each line is the smoothed median of one side's runs. " +
			"Its band reaches from the lowest run to the highest."
	}
	p.addCurves(line, curves...)
}

// meanRateSummary gives the median of some runs' mean rates, as the compare command does, with their range.
func meanRateSummary(scenes []*scene) string {
	var means []float64
	for _, s := range scenes {
		if s.Total.Rate != nil {
			means = append(means, s.Total.Rate.Mean)
		}
	}
	if len(means) == 0 {
		return ""
	}
	text := "mean " + units.Whole(median(means))
	if len(means) > 1 {
		lowest, highest := units.Whole(slices.Min(means)), units.Whole(slices.Max(means))
		text += fmt.Sprintf(" (%s to %s in %d runs)", lowest, highest, len(means))
	}
	return text
}

func (o *overlay) boxes() *Panel {
	var labels []string
	var rates []*result.Rate
	for _, side := range o.sides {
		for _, run := range side.Runs {
			labels = append(labels, side.Label)
			rates = append(rates, run.Total.Rate)
		}
	}
	p := boxPanel("run", o.scale, labels, rates)
	if len(p.Series) == 0 {
		p.Missing = noRunShowsIt
	}
	return p
}

// RatesCaveat returns a sentence on how the sides' rates were measured, or "" if all are as the JVM logged them.
func RatesCaveat(sides []compare.Side) string {
	var methods []result.RateMethod
	var clauses []string
	for _, side := range sides {
		for _, run := range side.Runs {
			if run.Total.Rate != nil {
				methods = append(methods, run.RateMethod())
				clauses = append(clauses, "for "+side.Label+" it is "+describeRateMethod(run.RateMethod()))
			}
		}
	}
	methods = slices.Compact(methods)
	switch {
	case len(methods) > 1:
		return "The sides' refinement rates cannot be compared: " + strings.Join(slices.Compact(clauses), "; ") + "."
	case len(methods) == 1 && methods[0] != result.RateMethod{}:
		return "The refinement rate is " + describeRateMethod(methods[0]) + "."
	default:
		return ""
	}
}

// describeRateMethod completes the sentence "The rate is ...".
func describeRateMethod(m result.RateMethod) string {
	text := "logged by the JVM"
	switch {
	case m.IsPerSweep:
		text = "an average that includes the time to skip clean cards"
	case m.IsFromBuffers:
		text = "estimated from buffer counts and the log's clock"
	case m.IsFromClock:
		text = "estimated from the log's clock"
	}
	if m.DebugBuild != "" {
		text += ", in a " + m.DebugBuild + " build"
	}
	return text
}

// Across returns two panels with a dot for each of many runs: the time that cards take in pauses, and the mean
// refinement rate. An outlier's dot has a rim.
func Across(runs []*result.Run, isOutlier func(*result.Run) bool) []*Panel {
	pauses := &Panel{ID: "pauses", Title: "Scanning cards in GC pauses", Unit: "% of the time"}
	pauses.addRunDots(runs, isOutlier, func(run *result.Run) (float64, bool) {
		if run.Cost.StoppedShare == nil {
			return 0, false
		}
		return 100 * *run.Cost.StoppedShare, true
	})
	rates := &Panel{ID: "rates", Title: "Mean refinement rate", Unit: "cards/ms"}
	rates.addRunDots(runs, isOutlier, func(run *result.Run) (float64, bool) {
		if run.Total.Rate == nil {
			return 0, false
		}
		return run.Total.Rate.Mean, true
	})

	methods := map[result.RateMethod]bool{}
	for _, run := range runs {
		if run.Total.Rate != nil {
			methods[run.RateMethod()] = true
		}
		if run.Cost.Basis != nil && *run.Cost.Basis == result.CostPendingOnly {
			pauses.Caption = "Some logs show only a part of this time."
		}
	}
	if len(methods) > 1 {
		rates.Caption = "Different JDKs measure this differently."
	}
	return []*Panel{pauses, rates}
}

// addRunDots fills a panel with a dot for each run that has a value, in the colour of the run's verdict.
func (p *Panel) addRunDots(
	runs []*result.Run, isOutlier func(*result.Run) bool, value func(*result.Run) (float64, bool),
) {
	p.Height = 0.5
	p.Scale = ScaleLinear
	p.X = Axis{From: 0.5, To: 1.5, Label: "run number", Marking: MarkCounts}
	var outliers []Segment
	byVerdict := map[result.Verdict][]Segment{}
	for _, run := range runs {
		x := float64(run.Number)
		p.X.To = max(p.X.To, x+0.5)
		v, ok := value(run)
		if !ok {
			continue
		}
		dot := Segment{From: x, To: x, Value: v}
		byVerdict[run.Verdict] = append(byVerdict[run.Verdict], dot)
		if isOutlier(run) {
			outliers = append(outliers, dot)
		}
	}
	width := dotWidth(len(runs) / 2)
	add := func(name string, colour Colour, width float64, dots []Segment) {
		slices.SortFunc(dots, byTime)
		p.add(Series{Name: name, Shape: Dots, Pen: Pen{Colour: colour, Width: width}, Segments: dots})
	}
	add("outlier (a dot with a rim)", ink, width+4, outliers)
	add("unknown", grey, width, byVerdict[result.VerdictUnknown])
	add("healthy", blue, width, byVerdict[result.VerdictHealthy])
	add("needs attention", vermillion, width, byVerdict[result.VerdictAttention])
	if len(p.Series) == 0 {
		p.Missing = noRunShowsIt
	}
}
