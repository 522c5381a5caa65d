package panel

import (
	"cmp"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// scene is a run, with what all its panels over time share.
type scene struct {
	*result.Run
	// time is at full resolution, and has groups in place of very many workers.
	time   *result.Timeline
	axis   Axis
	paused Series
}

var builders = map[string][]func(*scene) *Panel{
	"pauses":       {pausesPanel},
	"timeline":     {lanesPanel},
	"rate":         {ratePanel},
	"backlog":      {backlogPanel, threadsPanel},
	"balance":      {balancePanel},
	"cpu":          {cpuPanel},
	"prediction":   {predictionPanel},
	"distribution": {distributionPanel},
}

// Of returns a run's panels of some kinds, which are those of the plot command. An unknown kind has none.
func Of(run *result.Run, kinds ...string) []*Panel {
	s := newScene(run)
	var panels []*Panel
	for _, kind := range kinds {
		for _, build := range builders[kind] {
			p := build(s)
			p.ID = cmp.Or(p.ID, kind)
			panels = append(panels, p)
		}
	}
	return panels
}

func newScene(run *result.Run) *scene {
	s := &scene{Run: run}
	if run.Timeline == nil || run.Seconds() == nil {
		return s
	}
	s.time = cmp.Or(run.Timeline.Grouped, run.Timeline)
	s.axis = s.axisBetween(s.time.StartS, *run.EndS)
	s.paused = s.pausedSeries()
	return s
}

func (s *scene) axisBetween(from, to float64) Axis {
	name := "time since the run's first line"
	if s.IsUptime {
		name = "uptime"
	}
	var zero time.Time
	if s.StartTime != nil {
		start, err := time.Parse(time.RFC3339, *s.StartTime)
		if err == nil {
			_, offset := start.Zone() // fixed, or this machine's daylight saving would apply
			zero = start.Add(-time.Duration(*s.StartS * float64(time.Second))).In(time.FixedZone("", offset))
		}
	}
	axis := timeAxis(from, *s.EndS, s.time.StepS, name, zero) // the run's end, so that all its axes count alike
	axis.To = max(to, from+rounding)
	return axis
}

// timePanel starts a chart over time. It has a note if there can be none.
func (s *scene) timePanel(title, unit string) *Panel {
	p := &Panel{Title: title, Unit: unit, Height: 1, X: s.axis}
	switch {
	case s.StartS == nil:
		p.Note = "Not logged: the log has no time decorator. Add uptimenanos to chart it over time."
	case s.time == nil:
		p.Note = "Not drawn: the input has too many runs. Choose this one with --run."
	}
	return p
}

// isBefore reports whether the JVM is known to be older than a release.
func (s *scene) isBefore(release int) bool {
	return s.Releases.Last != nil && *s.Releases.Last < release
}

func (s *scene) isEstimated() bool {
	return s.Total.Rate != nil && s.Total.Rate.Basis == result.BasisEstimated
}

// noWork says why there is no work to draw.
func (s *scene) noWork(p *Panel) *Panel {
	switch cards := s.Total.RefinedCards; {
	case cards != nil && *cards == 0, s.Sweeps != nil && s.Sweeps.Count == 0 && s.Controller.WantedThreads != nil:
		p.Note = "No work: the workers refined no cards in this run."
	case cards != nil && len(s.Workers) > 0:
		p.Note = "Not timed: no working span has both its ends in the log, a clock tick apart."
	case cards == nil && len(s.Workers) == 0 && s.Stats != nil && s.Stats.Concurrent != nil:
		p.Note = "No work: none of the workers asked for is in this log."
	case len(s.Workers) > 0:
		p.Note = "No work: no worker's span ends in this log."
	case s.Design == result.DesignZones && s.Stats == nil:
		p.Note = "No work to draw: no worker started, or gc+refine was not logged at debug level."
	default:
		p.missing("the workers' work", "gc+refine*=trace")
	}
	return p
}
