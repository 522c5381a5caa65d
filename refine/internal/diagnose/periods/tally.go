// Package periods sums a run's intervals up, and cuts the run where its behaviour changed.
package periods

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Tally is the sums over any stretch of a run.
type Tally struct {
	// From, To and Seconds are 0 without a clock. Place is where the stretch begins.
	From, To time.Duration
	Seconds  float64
	Place    position.Place

	Spans      record.SpanTotals
	SpanBusyMs float64
	CPU        record.CPU
	PausedMs   float64

	Collections, YoungMB float64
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
	Dirtied              float64
	GCMade               float64
	// The application threads' time is shared out between the two reasons for which they refine.
	SaturatedMutatorMs, FinalMutatorMs float64
}

// Budget sums what pending cards cost in the pauses that have a budget.
type Budget struct {
	Count, Ms, BudgetMs float64
	PeakMs              float64
	PeakPlace           position.Place
	// FarOver counts the pauses far over their budget, and ExcessMs sums by how much.
	FarOver, ExcessMs float64
	// ByCause is indexed like [causes.All].
	ByCause [len(causes.All)]Blame
}

// Blame is the pauses far over their budget for which a cause holds.
type Blame struct {
	Pauses, ExcessMs float64
	// Example is the one whose cards cost most. It is never changed, so tallies may share it.
	Example *record.Interval
}

// Control sums how the controller fared.
type Control struct {
	// WithTarget counts the collections that have a backlog and a target, and UsedAll those before which every worker was in use.
	WithTarget, OverTarget, UsedAll float64
	// Saturated counts those that were both, and the next two sum their backlogs and targets.
	Saturated, SaturatedBacklog, SaturatedTarget float64
	Decisions, AllWanted, Final                  float64
	PeakWanted                                   uint64
}

func (t *Tally) isEmpty() bool { return t.Place.Line == 0 }

func (t *Tally) addInterval(iv *record.Interval) {
	if t.isEmpty() {
		t.From, t.Place = iv.From, iv.Place
	}
	t.To = iv.To
	t.Seconds += max(0, iv.To-iv.From).Seconds()
	t.Spans.Add(&iv.Spans)
	t.SpanBusyMs += iv.BusyMs
	t.CPU.Add(&iv.CPU)
	if iv.HasPause {
		t.PausedMs += iv.Pause.Ms
	}
	if iv.HasCollection {
		t.Cards.addInterval(iv)
	}
	c := &iv.Collection
	// Totals whose stretch of time is unknown would skew every share of time.
	if !iv.HasCollection || c.IsPartial || iv.IsTimed && !c.IsTimed {
		return
	}
	t.Collections++
	t.YoungMB += c.YoungMB
	t.Sweeps.Add(c.Sweeps)
	t.Stats.addCollection(c)
	t.Budget.addInterval(iv)
	t.Control.addCollection(c)
}

func (s *Stats) addCollection(c *record.Collection) {
	if !c.HasStats {
		return
	}
	s.GCMade += c.GCMade.Value
	s.Count++
	s.Workers.Add(c.Workers)
	s.Mutators.Add(c.Mutators)
	s.Dirtied += c.Dirtied
	if c.IsTimed {
		s.ElapsedMs += num.Milliseconds(max(0, c.Ended-c.Since))
		s.BetweenMs += c.BetweenMs()
	}
	saturated, final := causes.MutatorShares(c)
	s.SaturatedMutatorMs += saturated * c.Mutators.Ms
	s.FinalMutatorMs += final * c.Mutators.Ms
}

func (s *Budget) addInterval(iv *record.Interval) {
	c := &iv.Collection
	if !c.CostMs.IsKnown || !c.BudgetMs.IsKnown {
		return
	}
	s.Count++
	s.Ms += c.CostMs.Value
	s.BudgetMs += c.BudgetMs.Value
	if c.CostMs.Value > s.PeakMs {
		s.PeakMs, s.PeakPlace = c.CostMs.Value, c.Place
	}
	if causes.IsFarOverBudget(c) {
		s.blame(iv, c.CostMs.Value-c.BudgetMs.Value)
	}
}

func (s *Budget) blame(iv *record.Interval, excessMs float64) {
	s.FarOver++
	s.ExcessMs += excessMs
	for i, cause := range causes.All {
		if cause.Holds(iv) {
			blame := Blame{1, excessMs, iv}
			if blame.isWorseThan(&s.ByCause[i]) { // the record is only lent
				blame.Example = new(*iv)
			}
			s.ByCause[i].add(blame)
		}
	}
}

func (b *Blame) add(other Blame) {
	b.Pauses += other.Pauses
	b.ExcessMs += other.ExcessMs
	if other.isWorseThan(b) {
		b.Example = other.Example
	}
}

func (b *Blame) isWorseThan(other *Blame) bool {
	return other.Example == nil || b.Example != nil && b.Example.Collection.CostMs.Value > other.Example.Collection.CostMs.Value
}

func (s *Control) addCollection(c *record.Collection) {
	s.Decisions += c.Decisions.Count
	s.AllWanted += c.Decisions.AllWanted
	s.Final += c.Decisions.Final
	s.PeakWanted = max(s.PeakWanted, c.Decisions.PeakWanted)
	usedAll, backlog := causes.UsedAllWorkers(c), c.Found.Or(c.LastBacklog)
	if usedAll {
		s.UsedAll++
	}
	if backlog.IsKnown && c.Target.IsKnown {
		s.WithTarget++
	}
	if !causes.IsOverTarget(c) {
		return
	}
	s.OverTarget++
	if usedAll {
		s.Saturated++
		s.SaturatedBacklog += float64(backlog.Value)
		s.SaturatedTarget += float64(c.Target.Value)
	}
}

// Add adds a later stretch.
func (t *Tally) Add(o *Tally) {
	if o.isEmpty() {
		return
	}
	if t.isEmpty() {
		t.From, t.Place = o.From, o.Place
	}
	t.To = o.To
	t.Seconds += o.Seconds
	t.Spans.Add(&o.Spans)
	t.SpanBusyMs += o.SpanBusyMs
	t.CPU.Add(&o.CPU)
	t.PausedMs += o.PausedMs
	t.Collections += o.Collections
	t.YoungMB += o.YoungMB
	t.Sweeps.Add(o.Sweeps)
	t.Cards.add(&o.Cards)
	t.Stats.add(&o.Stats)
	t.Budget.add(&o.Budget)
	t.Control.add(&o.Control)
}

func (s *Stats) add(o *Stats) {
	s.Count += o.Count
	s.ElapsedMs += o.ElapsedMs
	s.BetweenMs += o.BetweenMs
	s.Workers.Add(o.Workers)
	s.Mutators.Add(o.Mutators)
	s.Dirtied += o.Dirtied
	s.GCMade += o.GCMade
	s.SaturatedMutatorMs += o.SaturatedMutatorMs
	s.FinalMutatorMs += o.FinalMutatorMs
}

func (s *Budget) add(o *Budget) {
	s.Count += o.Count
	s.Ms += o.Ms
	s.BudgetMs += o.BudgetMs
	if o.PeakMs > s.PeakMs {
		s.PeakMs, s.PeakPlace = o.PeakMs, o.PeakPlace
	}
	s.FarOver += o.FarOver
	s.ExcessMs += o.ExcessMs
	for i := range o.ByCause {
		s.ByCause[i].add(o.ByCause[i])
	}
}

func (s *Control) add(o *Control) {
	s.WithTarget += o.WithTarget
	s.OverTarget += o.OverTarget
	s.UsedAll += o.UsedAll
	s.Saturated += o.Saturated
	s.SaturatedBacklog += o.SaturatedBacklog
	s.SaturatedTarget += o.SaturatedTarget
	s.Decisions += o.Decisions
	s.AllWanted += o.AllWanted
	s.Final += o.Final
	s.PeakWanted = max(s.PeakWanted, o.PeakWanted)
}
