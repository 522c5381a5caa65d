package panel

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// scene is a run, with what all its panels over time share.
type scene struct {
	*result.Run
	axis Axis
}

// builders list the panels over time, by the kind of chart that they belong to.
var builders = []struct {
	kind  string
	panel Panel
	fill  func(*scene, *Panel)
}{
	{"cost", Panel{Title: "The application is stopped", Unit: "% of the time", Height: 0.6}, (*scene).stopped},
	{"cost", Panel{ID: "application", Title: "Its threads refine", Unit: "% of a thread", Height: 0.3}, (*scene).application},
	{"cost", Panel{ID: "workers", Title: "Workers use", Unit: "% of a thread", Height: 0.3}, (*scene).workers},
	{"rate", Panel{Title: "Refinement rate", Unit: "cards/ms", Height: 1.2}, (*scene).rate},
	{"pauses", Panel{Title: "Pauses", Unit: "ms", Height: 1}, (*scene).pauses},
	{"timeline", Panel{Title: "When workers ran", Unit: "worker", Scale: ScaleLanes}, (*scene).lanes},
	{"backlog", Panel{Title: "Backlog", Height: 1}, (*scene).backlog},
	{"backlog", Panel{ID: "threads", Title: "Threads", Unit: "workers", Height: 0.5}, (*scene).threads},
	{"balance", Panel{Title: "Cards made and refined", Unit: "cards/ms", Height: 1}, (*scene).balance},
	{"cpu", Panel{Title: "CPU and wait", Unit: "CPUs", Height: 1}, (*scene).cpu},
	{"prediction", Panel{Title: "Time to the next GC", Unit: "ms", Height: 1, Scale: ScaleLog}, (*scene).prediction},
}

// Of returns a run's panels of some kinds, which are those of the plot command. An unknown kind has none.
// Those that have no scale of their own take the one given.
func Of(run *result.Run, scale Scale, kinds ...string) (panels []*Panel) {
	s := newScene(run)
	for _, b := range builders {
		if !slices.Contains(kinds, b.kind) {
			continue
		}
		p := b.panel
		p.ID, p.Scale, p.X = cmp.Or(p.ID, b.kind), cmp.Or(p.Scale, scale), s.axis
		switch {
		case s.StartS == nil:
			p.Note = "Not logged: the log has no time decorator. Add uptimenanos to chart it over time."
		case s.Timeline == nil:
			p.Note = "Not drawn: the input has too many runs. Choose this one with --run."
		default:
			b.fill(s, &p)
		}
		panels = append(panels, &p)
	}
	if slices.Contains(kinds, "distribution") {
		panels = append(panels, s.distribution(scale))
	}
	return panels
}

// Drawn leaves out the panels that have nothing to draw, but for the first if that is all of them.
func Drawn(panels []*Panel) []*Panel {
	if drawn := slices.DeleteFunc(slices.Clone(panels), func(p *Panel) bool { return p.Note != "" }); len(drawn) > 0 {
		return drawn
	}
	return panels[:min(len(panels), 1)]
}

func newScene(run *result.Run) *scene {
	if run.Timeline == nil {
		return &scene{Run: run}
	}
	name := "time since the run's first line"
	if run.IsUptime {
		name = "uptime"
	}
	var zero time.Time
	if run.StartTime != nil {
		start, err := time.Parse(time.RFC3339, *run.StartTime)
		if err == nil {
			_, offset := start.Zone() // fixed, or this machine's daylight saving would apply
			zero = start.Add(-time.Duration(*run.StartS * float64(time.Second))).In(time.FixedZone("", offset))
		}
	}
	return &scene{run, timeAxis(run.Timeline.StartS, *run.EndS, name, zero)}
}

// lacks reports whether a panel is empty. If so, its note says what logging would fill it, from which release on.
func (s *scene) lacks(p *Panel, what, selector string, since int) bool {
	switch {
	case len(p.Series) > 0:
		return false
	case s.Releases.Last != nil && *s.Releases.Last < since:
		p.Note = fmt.Sprintf("Not in this release: before JDK %d, no log has %s.", since, what)
	case s.Releases.First < since:
		p.Note = fmt.Sprintf("Not logged: %s. Run JDK %d or later with -Xlog:%s", what, since, selector)
	default:
		p.Note = fmt.Sprintf("Not logged: %s. Run the JVM with -Xlog:%s", what, selector)
	}
	return true
}

// lacksWork is lacks for a panel of the workers' work, of which there may have been none.
func (s *scene) lacksWork(p *Panel) bool {
	switch cards := s.Total.RefinedCards; {
	case !s.lacks(p, "the workers' work", "gc+refine*=trace", 0):
		return false
	case cards != nil && *cards == 0, s.Sweeps != nil && s.Sweeps.Count == 0 && s.Controller.WantedThreads != nil:
		p.Note = "No work: the workers refined no cards in this run."
	case len(s.Workers) > 0:
		p.Note = "Not timed: no working span has both its ends in the log, a clock tick apart."
	case cards == nil && s.Stats != nil && s.Stats.Concurrent != nil:
		p.Note = "No work: none of the workers asked for is in this log."
	case s.Design == result.DesignZones && s.Stats == nil:
		p.Note = "No work to draw: no worker started, or gc+refine was not logged at debug level."
	}
	return true
}
