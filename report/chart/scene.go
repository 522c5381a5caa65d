package chart

import (
	"github.com/g1refine/g1refine/refine"
)

// scene is a run, with its timeline at the resolution to draw it in.
type scene struct {
	*refine.Run
	time *refine.Timeline
}

const (
	// maxWorkers is more than a picture has lines for.
	maxWorkers = 512
	// maxWorkerBuckets keeps a chart of very many workers small and quick.
	maxWorkerBuckets = 6000
	// A rate from a millisecond clock needs this much work in a bucket, on average, to mean something.
	minEstimatedMs = 12
	minBuckets     = 16
)

// newScene takes whether rates are to be drawn, which may need wider buckets than the rest.
func newScene(run *refine.Run, forRates bool) *scene {
	s := &scene{run, run.Timeline}
	if s.time != nil && len(s.time.Workers) > maxWorkers {
		some := *s.time
		some.Workers = some.Workers[:maxWorkers]
		s.time = &some
	}
	isCoarse := forRates && s.isEstimated() && run.Total.Rate.P50 == nil
	for t := s.time; t != nil && t.Len > minBuckets; t = s.time {
		if t.Len*len(t.Workers) <= maxWorkerBuckets && (!isCoarse || meanWorkMs(t) >= minEstimatedMs) {
			break
		}
		s.time = t.Coarser()
	}
	return s
}

// meanWorkMs is the time that a worker's bucket holds, among those that hold any.
func meanWorkMs(t *refine.Timeline) float64 {
	var ms, buckets float64
	for _, w := range t.Workers {
		for _, b := range w.Rate {
			if b.Weight > 0 {
				ms, buckets = ms+b.Weight, buckets+1
			}
		}
	}
	return ms / max(buckets, 1)
}

func (s *scene) isEstimated() bool {
	return s.Total.Rate != nil && s.Total.Rate.Basis == refine.BasisEstimated
}

// timePanel starts a chart over time. It has a note if there can be none.
func (s *scene) timePanel(title, yLabel string) *panel {
	p := &panel{title: title, yLabel: yLabel, xLabel: "seconds since the run's first line", height: panelHeight}
	switch {
	case s.StartS == nil:
		p.note = "Not logged: the log has no time decorator. Add uptimenanos to chart it over time."
	case s.time == nil:
		p.note = "Not drawn: the input has too many runs. Choose this one with --run."
	default:
		p.xMin, p.xMax, p.step = s.time.StartS, s.time.StartS+float64(s.time.Len)*s.time.StepS, s.time.StepS
		if s.IsUptime {
			p.xLabel = "uptime, s"
		}
	}
	return p
}

// missing puts a note in the panel's place, with the logging that would fill it.
func (p *panel) missing(what, selector string) *panel {
	p.note = "Not logged: " + what + ". Add " + selector + " to -Xlog."
	return p
}

// noWork says why there is no work to draw.
func (s *scene) noWork(p *panel) *panel {
	switch cards := s.Total.RefinedCards; {
	case cards != nil && *cards == 0, s.Sweeps != nil && s.Sweeps.Count == 0 && s.Controller.WantedThreads != nil:
		p.note = "No work: the workers refined no cards in this run."
	case cards != nil && len(s.Workers) > 0:
		p.note = "Not timed: no working span has both its ends in the log, a clock tick apart."
	case cards == nil && len(s.Workers) == 0 && s.Stats != nil && s.Stats.Concurrent != nil:
		p.note = "No work: none of the workers asked for is in this log."
	case len(s.Workers) > 0:
		p.note = "No work: no worker's span ends in this log."
	case s.Design == refine.DesignZones && s.Stats == nil:
		p.note = "No work to draw: no worker started, or gc+refine was not logged at debug level."
	default:
		p.missing("the workers' work", "gc+refine*=trace")
	}
	return p
}

// reach makes room for a track's values.
func (p *panel) reach(t track) {
	peak, _ := t.peak()
	p.yMax = max(p.yMax, peak)
}

// addSteps draws a track that has values, with its legend and readout.
func (p *panel) addSteps(name, unit string, t track, with pen) {
	if t.isEmpty() {
		return
	}
	p.reach(t)
	p.layers = append(p.layers, func(s *surface) { s.steps(t, with) })
	p.legend = append(p.legend, legendEntry{label: name, pen: with})
	p.readouts = append(p.readouts, readout{name, unit, t})
}

// addBand draws a series' extremes, under whatever is added later.
func (p *panel) addBand(t *refine.Timeline, series refine.Series, with pen) {
	low, high := minima(t, series), maxima(t, series)
	p.reach(high)
	p.layers = append(p.layers, func(s *surface) { s.band(low, high, tint(with.colour, 0.25)) })
}

// underlayPauses shades the pauses behind all else.
func (s *scene) underlayPauses(p *panel) {
	paused := occupancy(s.time, s.time.Paused)
	if paused.isEmpty() {
		return
	}
	shade := func(surf *surface) { surf.shade(paused, 0, surf.axes.Y.Max, pauseGrey, [3]float64{0.13, 0.2, 0.26}) }
	p.layers = append([]func(*surface){shade}, p.layers...)
	p.legend = append(p.legend, legendEntry{"pause", pen{colour: tint(pauseGrey, 0.26)}, true})
}
