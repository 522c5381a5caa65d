package panel

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

// Kind is a kind of chart, as "plot --kind" and [result.Finding.Chart] name it. A kind has one panel or a few.
type Kind string

// The kinds of chart.
const (
	KindCost         Kind = "cost"
	KindRate         Kind = "rate"
	KindPauses       Kind = "pauses"
	KindTimeline     Kind = "timeline"
	KindHeap         Kind = "heap"
	KindBacklog      Kind = "backlog"
	KindBalance      Kind = "balance"
	KindCPU          Kind = "cpu"
	KindPrediction   Kind = "prediction"
	KindDistribution Kind = "distribution"
)

// KindsOverTime are the kinds whose x axis is time, in the order of [Of]. That is all but [KindDistribution].
var KindsOverTime = []Kind{
	KindCost, KindRate, KindPauses, KindTimeline, KindHeap, KindBacklog, KindBalance, KindCPU, KindPrediction,
}

// timePanels lists the panels over time. Each starts as a copy of its blank, and fill adds the series or says why
// there are none. A blank without an ID takes the name of its kind.
var timePanels = []struct {
	kind  Kind
	blank Panel
	fill  func(*scene, *Panel)
}{
	{KindCost, Panel{Title: "Time in GC pauses", Unit: "% of the time", Height: 0.6}, (*scene).timeInPauses},
	{
		KindCost, Panel{ID: "application", Title: "Application threads refining cards", Unit: "CPUs", Height: 0.3},
		(*scene).applicationCPUs,
	},
	{KindCost, Panel{ID: "workers", Title: "Refinement workers", Unit: "CPUs", Height: 0.3}, (*scene).workerCPUs},
	{KindRate, Panel{Title: "Refinement rate", Unit: "cards/ms", Height: 1.2}, (*scene).rate},
	{KindPauses, Panel{Title: "Length of each GC pause", Unit: "ms", Height: 1}, (*scene).pauses},
	{KindTimeline, Panel{Title: "When the refinement workers ran", Unit: "worker", Scale: ScaleLanes}, (*scene).lanes},
	{KindHeap, Panel{Title: "Heap in use", Unit: "MB", Height: 0.8}, (*scene).heapInUse},
	{KindHeap, Panel{ID: "allocation", Title: "Allocation rate", Unit: "MB/s", Height: 0.45}, (*scene).allocationRate},
	{KindBacklog, Panel{Title: "Dirty cards not yet refined", Height: 1}, (*scene).backlog},
	{
		KindBacklog,
		Panel{ID: "threads", Title: "Refinement workers running", Unit: "threads", Height: 0.5},
		(*scene).threads,
	},
	{KindBalance, Panel{Title: "Cards dirtied and refined", Unit: "cards/ms", Height: 1}, (*scene).balance},
	{KindCPU, Panel{Title: "Measured CPU use", Unit: "CPUs", Height: 1}, (*scene).measuredCPU},
	{
		KindPrediction, Panel{Title: "Time until the next GC pause", Unit: "ms", Height: 1, Scale: ScaleLog},
		(*scene).prediction,
	},
}

// Of returns a run's panels of some kinds, including those that are [Missing]. An unknown kind has no panels.
// A panel that has no scale of its own gets the one given.
func Of(run *result.Run, scale Scale, kinds ...Kind) []*Panel {
	s := newScene(run)
	var panels []*Panel
	for _, entry := range timePanels {
		if !slices.Contains(kinds, entry.kind) {
			continue
		}
		p := entry.blank
		p.ID = cmp.Or(p.ID, string(entry.kind))
		p.Scale = cmp.Or(p.Scale, scale)
		p.X = s.axis
		p.AreCardsUpperBounds = run.Total.CardsEstimated
		switch {
		case run.StartS == nil:
			p.Missing = &Missing{Reason: "The log's lines have no time on them.", Need: result.NeedLogging}
		case run.Timeline == nil:
			p.Missing = &Missing{Reason: "The input has too many runs to chart them all. Choose this one with --run."}
		default:
			entry.fill(s, &p)
		}
		panels = append(panels, &p)
	}
	if slices.Contains(kinds, KindDistribution) {
		panels = append(panels, s.distribution(scale))
	}
	return panels
}

// Drawn returns the panels that have something to draw.
func Drawn(panels []*Panel) []*Panel {
	return slices.DeleteFunc(slices.Clone(panels), func(p *Panel) bool { return p.Missing != nil })
}

// scene is a run, with what all its panels over time share.
type scene struct {
	*result.Run
	axis Axis
	// allWork is the refinement rate of one thread, over all the workers. Its weights are the milliseconds of work.
	allWork result.Series
}

func newScene(run *result.Run) *scene {
	t := run.Timeline
	if t == nil {
		return &scene{Run: run}
	}
	clock := "time since the run's first line"
	if run.IsUptime {
		clock = uptimeLabel
	}
	s := &scene{Run: run, axis: timeAxis(t.StartS, *run.EndS, clock, wallClockAtZero(run)), allWork: t.ThreadRate}
	if len(t.Workers) > 0 {
		rates := make([]result.Series, len(t.Workers))
		for i, w := range t.Workers {
			rates[i] = w.Rate
		}
		s.allWork = sumOf(rates...)
	}
	return s
}

const uptimeLabel = "time since the JVM started"

// wallClockAtZero returns the date and time at which the run's clock read 0, or the zero time if the log has no dates.
func wallClockAtZero(run *result.Run) time.Time {
	if run.StartTime == nil {
		return time.Time{}
	}
	start, err := time.Parse(time.RFC3339, *run.StartTime)
	if err != nil {
		return time.Time{}
	}
	// The zone must be a fixed one, or this machine's daylight saving would apply to the log's times.
	_, offset := start.Zone()
	return start.Add(-time.Duration(*run.StartS * float64(time.Second))).In(time.FixedZone("", offset))
}

// evidence describes the log lines that a panel is drawn from.
type evidence struct {
	// what completes the sentence "The log does not show ...".
	what string
	// selector is the part of -Xlog that switches the lines on.
	selector string
	// firstJDK is the first release that has the lines, or 0 if all have.
	firstJDK int
}

// missing says why the run has none of some evidence. It asks for more logging only where that could help.
func (s *scene) missing(e evidence) *Missing {
	switch {
	case s.Releases.Last != nil && *s.Releases.Last < e.firstJDK:
		return &Missing{Reason: fmt.Sprintf("Before JDK %d, no log shows %s.", e.firstJDK, e.what)}
	case s.SuggestedLogging == nil:
		return &Missing{Reason: fmt.Sprintf("The log does not show %s.", e.what)}
	}
	reason := fmt.Sprintf("The log does not show %s. That takes -Xlog:%s", e.what, e.selector)
	if s.Releases.First < e.firstJDK {
		reason += fmt.Sprintf(" on JDK %d or later", e.firstJDK)
	}
	return &Missing{Reason: reason + ".", Need: result.NeedLogging}
}

// missingWork says why a panel of the workers' work is empty. They may have had no work to do.
func (s *scene) missingWork() *Missing {
	cards := s.Total.RefinedCards
	neverSwept := s.Sweeps != nil && s.Sweeps.Count == 0 && s.Controller.WantedThreads != nil
	switch {
	case cards != nil && *cards == 0, neverSwept:
		return &Missing{Reason: "The refinement workers refined no cards in this run."}
	case len(s.Workers) > 0:
		return &Missing{
			Reason: "The workers' bursts of work cannot be timed: each is cut off, or too short for the log's clock.",
		}
	case cards == nil && s.Stats != nil && s.Stats.Concurrent != nil:
		return &Missing{Reason: "The log has none of the workers that --worker asks for."}
	case s.Design == result.DesignZones && s.Stats == nil:
		return &Missing{
			Reason: "Either no refinement worker started, or the log lacks -Xlog:gc+refine=debug.",
			Need:   result.NeedLogging,
		}
	default:
		return s.missing(evidence{what: "the refinement workers' work", selector: "gc+refine*=trace"})
	}
}
