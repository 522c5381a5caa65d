// Package periods sums a run's intervals up, and cuts the run where its behaviour changed.
package periods

import (
	"time"
	"unsafe"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Totals is what is known of any stretch of a run.
type Totals struct {
	// From and To are 0 without a clock. Place is where the stretch begins.
	From, To time.Duration
	Place    record.Place
	Sums
	// Peak is the pause whose pending cards cost most, and PeakWanted the most workers that the controller wanted.
	Peak       Peak
	PeakWanted uint64

	// These are for a piece that is being joined. Its behaviour is on a log scale, on which 1 is a change
	// worth a cut, and NaN where it is not known. Joining must not lower its level.
	behaviour [6]float64
	level     Level
}

// Peak is a pause, and its time on pending cards.
type Peak struct {
	Ms    float64
	ID    calc.Optional[uint64]
	Place record.Place
}

// Sums must have only float64s, at any depth. [Totals.Add] adds them all, so a new one need only be counted from each interval.
type Sums struct {
	Seconds, PausedMs    float64
	Collections, YoungMB float64
	Spans                record.Effort
	SpanBusyMs           float64
	CPU                  record.CPU
	Sweeps               record.SweepTotals
	Cards                Cards
	Stats                Stats
	Budget               Budget
	Control              Control
}

// Stats sums the JVM's own totals.
type Stats struct {
	Count float64
	// ElapsedMs is the time that they cover, and BetweenMs the part of it outside pauses.
	ElapsedMs, BetweenMs float64
	Workers, Mutators    record.Effort
	Dirtied, GCMade      float64
	// The application threads' time is shared out between the two reasons for which they refine.
	SaturatedMutatorMs, FinalMutatorMs float64
}

// Budget sums what pending cards cost in the pauses that have a budget.
type Budget struct {
	Count, Ms, BudgetMs, OverTwice float64
	// FarOver counts the pauses far over their budget, and ExcessMs sums by how much.
	FarOver, ExcessMs float64
	// ByCause has those of them for which each of [causes.All] holds.
	ByCause [len(causes.All)]struct{ FarOver, ExcessMs float64 }
}

// Control sums how the controller fared.
type Control struct {
	// WithTarget counts the collections that have a backlog and a target, and UsedAll those before which every worker was in use.
	WithTarget, OverTarget, UsedAll float64
	// Saturated counts those that were both, and the next two sum their backlogs and targets.
	Saturated, SaturatedBacklog, SaturatedTarget float64
	Decisions, AllWanted, Final                  float64
}

func (t *Totals) isEmpty() bool { return t.Place.Line == 0 }

func (t *Totals) addInterval(iv *record.Interval) {
	if t.isEmpty() {
		t.From, t.Place = iv.From, iv.Place
	}
	t.To = iv.To
	t.Seconds += max(0, iv.To-iv.From).Seconds()
	t.Spans.Add(iv.Spans)
	t.SpanBusyMs += iv.BusyMs
	t.CPU.Add(&iv.CPU)
	if iv.HasPause {
		t.PausedMs += iv.Pause.Ms
	}
	if !iv.HasCollection {
		return
	}
	t.Cards.addInterval(iv)
	c := &iv.Collection
	t.keepPeak(Peak{c.PendingCardsMs.Value, c.ID, c.Place})
	if c.PendingCardsMs.IsKnown && c.BudgetMs.IsKnown {
		t.Budget.addInterval(iv)
	}
	// Totals whose stretch of time is unknown would skew every share of time.
	if c.IsPartial || iv.IsTimed && !c.IsTimed {
		return
	}
	t.Collections++
	t.YoungMB += c.YoungMB
	t.PeakWanted = max(t.PeakWanted, c.Decisions.PeakWanted)
	t.Sweeps.Add(c.Sweeps)
	t.Control.addCollection(c)
	if c.HasStats {
		t.Stats.addCollection(c)
	}
}

func (t *Totals) keepPeak(p Peak) {
	if p.Ms > t.Peak.Ms {
		t.Peak = p
	}
}

func (s *Stats) addCollection(c *record.Collection) {
	s.Count++
	s.Workers.Add(c.Workers)
	s.Mutators.Add(c.Mutators)
	s.Dirtied += c.Dirtied
	s.GCMade += c.AllGCMadeCards()
	if c.IsTimed {
		s.ElapsedMs += calc.Milliseconds(max(0, c.Ended-c.Since))
		s.BetweenMs += c.BetweenMs()
	}
	saturated, final := causes.MutatorShares(c)
	s.SaturatedMutatorMs += saturated * c.Mutators.Ms
	s.FinalMutatorMs += final * c.Mutators.Ms
}

func (s *Budget) addInterval(iv *record.Interval) {
	c := &iv.Collection
	s.Count++
	s.Ms += c.PendingCardsMs.Value
	s.BudgetMs += c.BudgetMs.Value
	s.OverTwice += count(c.PendingCardsMs.Value > 2*c.BudgetMs.Value)
	if !causes.IsFarOverBudget(c) {
		return
	}
	excessMs := c.PendingCardsMs.Value - c.BudgetMs.Value
	s.FarOver++
	s.ExcessMs += excessMs
	for i, cause := range causes.All {
		if cause.Holds(iv) {
			s.ByCause[i].FarOver++
			s.ByCause[i].ExcessMs += excessMs
		}
	}
}

func (s *Control) addCollection(c *record.Collection) {
	usedAll, isOver, backlog := causes.UsedAllWorkers(c), causes.IsOverTarget(c), c.Found.Or(c.LastBacklog)
	s.Decisions += c.Decisions.Count
	s.AllWanted += c.Decisions.AllWanted
	s.Final += c.Decisions.Final
	s.UsedAll += count(usedAll)
	s.WithTarget += count(backlog.IsKnown && c.Target.IsKnown)
	s.OverTarget += count(isOver)
	if usedAll && isOver {
		s.Saturated++
		s.SaturatedBacklog += float64(backlog.Value)
		s.SaturatedTarget += float64(c.Target.Value)
	}
}

// Add adds a later stretch.
func (t *Totals) Add(o *Totals) {
	switch {
	case t.isEmpty():
		*t = *o
	case !o.isEmpty():
		t.To, t.PeakWanted = o.To, max(t.PeakWanted, o.PeakWanted)
		t.keepPeak(o.Peak)
		for i, v := range o.floats() {
			t.floats()[i] += v
		}
	}
}

// floats sees the sums as one array. Reflection made a long run take twice as long.
func (s *Sums) floats() *[unsafe.Sizeof(Sums{}) / 8]float64 {
	return (*[unsafe.Sizeof(Sums{}) / 8]float64)(unsafe.Pointer(s))
}
