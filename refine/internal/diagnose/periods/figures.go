package periods

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// hasStats reports whether the JVM's totals cover most of the stretch. They are preferred to
// spans, so that leaving the worker lines out of a log changes little.
func (t *Totals) hasStats() bool {
	const most = 0.7
	return t.Stats.Count > 0 && t.Stats.ElapsedMs >= most*1000*t.Seconds
}

// statsMs is the time that the JVM's totals stand for. They stop at the last pause, and nothing is known of a long time after it.
func (t *Totals) statsMs() float64 {
	const nearlyAll = 0.9
	if ms := 1000 * t.Seconds; t.Stats.ElapsedMs >= nearlyAll*ms {
		return max(t.Stats.ElapsedMs, ms)
	}
	return t.Stats.ElapsedMs
}

// Work is what the workers refined, and the time that took them.
func (t *Totals) Work() record.Effort {
	if t.hasStats() || t.Spans.Ms == 0 {
		return t.Stats.Workers
	}
	return t.Spans
}

// BusyThreads is how many workers were refining on average.
func (t *Totals) BusyThreads() float64 {
	if t.hasStats() || t.SpanBusyMs == 0 {
		return calc.Divide(t.Stats.Workers.Ms, t.statsMs())
	}
	return calc.Divide(t.SpanBusyMs, 1000*t.Seconds)
}

// HasRate reports whether there is enough work for its rate to say something of the workers.
func (t *Totals) HasRate() bool {
	const minMs, minThreads = 100, 0.01
	return t.Work().Ms >= minMs && t.BusyThreads() >= minThreads
}

// IsSampled reports whether CPU time was sampled over most of the stretch.
func (t *Totals) IsSampled() bool { return t.CPU.ElapsedMs > 0 && t.CPU.ElapsedMs >= 1000*t.Seconds/2 }

// RefinementCPUs is how many CPUs the refinement threads used on average, if [Totals.IsSampled].
func (t *Totals) RefinementCPUs() float64 { return calc.Divide(t.CPU.RefinementMs, t.CPU.ElapsedMs) }

// MutatorShare is the application threads' part of the refined cards.
func (s *Stats) MutatorShare() float64 {
	return calc.Divide(s.Mutators.Cards, s.Mutators.Cards+s.Workers.Cards)
}

// DirtyingRate is the application's cards per millisecond between pauses.
func (s *Stats) DirtyingRate() float64 { return calc.Divide(s.Dirtied, s.BetweenMs) }

// MeanBudgetMs is what pending cards were meant to cost in a pause.
func (s *Budget) MeanBudgetMs() float64 { return calc.Divide(s.BudgetMs, s.Count) }

// GCMadeShare is the pauses' part of the cards that were made.
func (s *Stats) GCMadeShare() float64 { return calc.Divide(s.GCMade, s.GCMade+s.Dirtied) }
