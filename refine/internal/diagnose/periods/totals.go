// Package periods adds up a run's intervals, cuts the run where its behaviour changed, and works out what card
// processing costs in any part of it. It deals only in values; package diagnose draws the conclusions.
//
//  1. [Totals] holds the sums of any stretch of a run (totals.go and cards.go). Two neighbouring stretches are joined
//     by adding their sums, so every figure can be had for one second or for a month.
//  2. A [Cutter] takes the intervals in order, and ends with a [Cut]: the start-up, and the segments of like behaviour
//     that follow it (cut.go).
//  3. A [Scale] knows what the run's log shows, and how many CPUs the JVM had. It turns Totals into the cost, and
//     holds each [Part] of the cost against its threshold (scale.go and cost.go).
//
// To add a sum, give it a field in one of the structs below, count it in that struct's addInterval or addCollection,
// and add it in that struct's add. A test fails if add leaves it out.
package periods

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Totals is what is known of one stretch of a run. Counts are float64s, because nearly every use divides them.
type Totals struct {
	// From and To are 0 in a log without a clock. Place is the line where the stretch begins.
	From, To time.Duration
	Place    record.Place
	Sums
	// Peak is the pause whose pending cards cost most, and PeakWanted is the most workers that the controller wanted.
	Peak       Peak
	PeakWanted uint64

	// These two are set only while the stretch is a piece that may be joined with its neighbours. Joining must not
	// make a piece's cost fall below keptLevel.
	behaviour behaviour
	keptLevel Level
}

// Peak is a pause, with G1's own figure for its pending cards.
type Peak struct {
	Ms    float64
	ID    calc.Optional[uint64]
	Place record.Place
}

// Sums holds the figures of a stretch that are added when two stretches are joined.
type Sums struct {
	// Seconds is the stretch's length less any gaps, and PausedMs is the length of its pauses of every kind.
	Seconds, PausedMs float64
	// Collections counts the young and mixed pauses for which the time since the one before is known. YoungMB sums the
	// size of their young generation.
	Collections, YoungMB float64
	// Spans is the work of the spans that ended in the stretch, and SpanBusyMs is the workers' time inside it.
	Spans      record.Effort
	SpanBusyMs float64
	CPU        record.CPU
	Sweeps     record.SweepTotals
	Cards      Cards
	Stats      Stats
	Budget     Budget
	Control    Control
}

func (s *Sums) add(other *Sums) {
	s.Seconds += other.Seconds
	s.PausedMs += other.PausedMs
	s.Collections += other.Collections
	s.YoungMB += other.YoungMB
	s.Spans.Add(other.Spans)
	s.SpanBusyMs += other.SpanBusyMs
	s.CPU.Add(&other.CPU)
	s.Sweeps.Add(other.Sweeps)
	s.Cards.add(&other.Cards)
	s.Stats.add(&other.Stats)
	s.Budget.add(&other.Budget)
	s.Control.add(&other.Control)
}

// Sum adds up stretches, which must be in order.
func Sum(stretches ...*Totals) *Totals {
	sum := new(Totals)
	for _, t := range stretches {
		sum.Add(t)
	}
	return sum
}

// Add adds a later stretch to t.
func (t *Totals) Add(later *Totals) {
	switch {
	case t.isEmpty():
		*t = *later
	case !later.isEmpty():
		t.To = later.To
		t.add(&later.Sums)
		t.keepPeak(later.Peak)
		t.PeakWanted = max(t.PeakWanted, later.PeakWanted)
	}
}

func (t *Totals) isEmpty() bool { return t.Place.Line == 0 }

func (t *Totals) keepPeak(p Peak) {
	if p.Ms > t.Peak.Ms {
		t.Peak = p
	}
}

// addInterval extends the stretch by the next interval.
func (t *Totals) addInterval(iv *record.Interval) {
	if t.isEmpty() {
		t.From = iv.From
		t.Place = iv.Place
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

	c := &iv.Collection
	t.Cards.addInterval(iv)
	t.keepPeak(Peak{Ms: c.PendingCardsMs.Value, ID: c.ID, Place: c.Place})
	if c.PendingCardsMs.IsKnown && c.BudgetMs.IsKnown {
		t.Budget.addInterval(iv)
	}

	// The rest covers the time since the collection before. If that is not all in the log, it would skew every share.
	if reachesOutsideLog := c.IsPartial || iv.IsTimed && !c.IsTimed; reachesOutsideLog {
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

// elapsedMs returns the stretch's length less any gaps.
func (t *Totals) elapsedMs() float64 { return 1000 * t.Seconds }

// prefersStats reports whether the workers' figures should come from the JVM's own totals, and not from their spans.
// They do if the totals cover most of the stretch, so that leaving the workers' lines out of a log changes little.
func (t *Totals) prefersStats() bool {
	const mostOfTheTime = 0.7
	return t.Stats.Count > 0 && t.Stats.ElapsedMs >= mostOfTheTime*t.elapsedMs()
}

// statsMs returns the time that the JVM's totals stand for. They stop at the last pause. A short time after that is
// taken to belong to them, but nothing is known of a long one.
func (t *Totals) statsMs() float64 {
	const nearlyAll = 0.9
	if t.Stats.ElapsedMs >= nearlyAll*t.elapsedMs() {
		return max(t.Stats.ElapsedMs, t.elapsedMs())
	}
	return t.Stats.ElapsedMs
}

// Work returns what the workers refined, and the time that it took them.
func (t *Totals) Work() record.Effort {
	if t.prefersStats() || t.Spans.Ms == 0 {
		return t.Stats.Workers
	}
	return t.Spans
}

// workersTime returns the workers' elapsed time, and the length of time that it was spent in.
func (t *Totals) workersTime() (busyMs, overMs float64) {
	if t.Stats.Count > 0 && (t.prefersStats() || t.SpanBusyMs == 0) {
		return t.Stats.Workers.Ms, t.statsMs()
	}
	return t.SpanBusyMs, t.elapsedMs()
}

// BusyThreads returns how many workers were refining on average, counting the time that they waited for a CPU.
func (t *Totals) BusyThreads() float64 { return calc.Divide(t.workersTime()) }

// HasRate reports whether there is enough work for its rate to say something about the workers.
func (t *Totals) HasRate() bool {
	const minMs, minThreads = 100, 0.01
	return t.Work().Ms >= minMs && t.BusyThreads() >= minThreads
}

// IsSampled reports whether CPU time was sampled over at least half of the stretch.
func (t *Totals) IsSampled() bool { return t.CPU.ElapsedMs > 0 && t.CPU.ElapsedMs >= t.elapsedMs()/2 }

// RefinementCPUs returns how many CPUs the refinement threads used on average, if [Totals.IsSampled].
func (t *Totals) RefinementCPUs() float64 { return calc.Divide(t.CPU.RefinementMs, t.CPU.ElapsedMs) }

// Stats sums the JVM's own totals, which it prints in each young or mixed pause from JDK 15.
type Stats struct {
	Count float64
	// ElapsedMs is the time that they cover, and BetweenMs is the part of it outside those pauses.
	ElapsedMs, BetweenMs float64
	// Workers and Mutators are what the refinement workers and the application's threads refined.
	Workers, Mutators record.Effort
	// Dirtied counts the cards that the application dirtied, and GCMade those that the GC did.
	Dirtied, GCMade float64
	// These divide Mutators.Ms between its two reasons; see [causes.MutatorShares].
	SaturatedMutatorMs, FinalMutatorMs float64
}

func (s *Stats) addCollection(c *record.Collection) {
	s.Count++
	if c.IsTimed {
		s.ElapsedMs += calc.Milliseconds(max(0, c.Ended-c.Since))
		s.BetweenMs += c.BetweenMs()
	}
	s.Workers.Add(c.Workers)
	s.Mutators.Add(c.Mutators)
	s.Dirtied += c.Dirtied
	s.GCMade += c.AllGCMadeCards()
	saturated, final := causes.MutatorShares(c)
	s.SaturatedMutatorMs += saturated * c.Mutators.Ms
	s.FinalMutatorMs += final * c.Mutators.Ms
}

func (s *Stats) add(other *Stats) {
	s.Count += other.Count
	s.ElapsedMs += other.ElapsedMs
	s.BetweenMs += other.BetweenMs
	s.Workers.Add(other.Workers)
	s.Mutators.Add(other.Mutators)
	s.Dirtied += other.Dirtied
	s.GCMade += other.GCMade
	s.SaturatedMutatorMs += other.SaturatedMutatorMs
	s.FinalMutatorMs += other.FinalMutatorMs
}

// MutatorShare returns the application threads' share of the refined cards.
func (s *Stats) MutatorShare() float64 {
	return calc.Divide(s.Mutators.Cards, s.Mutators.Cards+s.Workers.Cards)
}

// DirtyingRate returns the cards that the application dirtied per millisecond between pauses.
func (s *Stats) DirtyingRate() float64 { return calc.Divide(s.Dirtied, s.BetweenMs) }

// GCMadeShare returns the GC's share of all the cards that were dirtied.
func (s *Stats) GCMadeShare() float64 { return calc.Divide(s.GCMade, s.GCMade+s.Dirtied) }

// Budget holds G1's own figure for pending cards against its budget, in the pauses that have both.
type Budget struct {
	// Ms and BudgetMs are summed over Count pauses, of which OverTwice took more than twice their budget.
	Count, Ms, BudgetMs, OverTwice float64
	// FarOver counts the pauses for which [causes.IsFarOverBudget] holds, and ExcessMs sums by how much they were over.
	FarOver, ExcessMs float64
	// ByCause has those two sums for the pauses in which each of [causes.All] holds.
	ByCause [len(causes.All)]struct{ FarOver, ExcessMs float64 }
}

func (b *Budget) addInterval(iv *record.Interval) {
	c := &iv.Collection
	ms, budgetMs := c.PendingCardsMs.Value, c.BudgetMs.Value
	b.Count++
	b.Ms += ms
	b.BudgetMs += budgetMs
	b.OverTwice += oneIf(ms > 2*budgetMs)
	if !causes.IsFarOverBudget(c) {
		return
	}
	b.FarOver++
	b.ExcessMs += ms - budgetMs
	for i, cause := range causes.All {
		if cause.Holds(iv) {
			b.ByCause[i].FarOver++
			b.ByCause[i].ExcessMs += ms - budgetMs
		}
	}
}

func (b *Budget) add(other *Budget) {
	b.Count += other.Count
	b.Ms += other.Ms
	b.BudgetMs += other.BudgetMs
	b.OverTwice += other.OverTwice
	b.FarOver += other.FarOver
	b.ExcessMs += other.ExcessMs
	for i := range b.ByCause {
		b.ByCause[i].FarOver += other.ByCause[i].FarOver
		b.ByCause[i].ExcessMs += other.ByCause[i].ExcessMs
	}
}

// MeanBudgetMs returns what G1 allowed for pending cards in an average pause.
func (b *Budget) MeanBudgetMs() float64 { return calc.Divide(b.BudgetMs, b.Count) }

// Control sums up how well the controller held the backlog to its target.
type Control struct {
	// WithTarget counts the collections that have a backlog and a target, and OverTarget those well over the target.
	WithTarget, OverTarget float64
	// UsedAll counts the collections before which every worker was in use.
	UsedAll float64
	// Saturated counts those that were over their target all the same. The next two sum their backlogs and targets.
	Saturated, SaturatedBacklog, SaturatedTarget float64
	// These sum the counts of the same names in [record.Decisions].
	Decisions, AllWanted, Final float64
}

func (s *Control) addCollection(c *record.Collection) {
	backlog := c.Found.Or(c.LastBacklog)
	isOver := causes.IsOverTarget(c)
	usedAll := causes.UsedAllWorkers(c)
	s.WithTarget += oneIf(backlog.IsKnown && c.Target.IsKnown)
	s.OverTarget += oneIf(isOver)
	s.UsedAll += oneIf(usedAll)
	if usedAll && isOver {
		s.Saturated++
		s.SaturatedBacklog += float64(backlog.Value)
		s.SaturatedTarget += float64(c.Target.Value)
	}
	s.Decisions += c.Decisions.Count
	s.AllWanted += c.Decisions.AllWanted
	s.Final += c.Decisions.Final
}

func (s *Control) add(other *Control) {
	s.WithTarget += other.WithTarget
	s.OverTarget += other.OverTarget
	s.UsedAll += other.UsedAll
	s.Saturated += other.Saturated
	s.SaturatedBacklog += other.SaturatedBacklog
	s.SaturatedTarget += other.SaturatedTarget
	s.Decisions += other.Decisions
	s.AllWanted += other.AllWanted
	s.Final += other.Final
}

// oneIf returns 1 if the condition holds, and otherwise 0. Adding it to a sum counts the cases in which it holds.
func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
