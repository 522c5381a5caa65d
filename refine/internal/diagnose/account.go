package diagnose

import (
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// scaleOf says which lines of the account a run's log supports.
func scaleOf(run *result.Run, facts *record.Facts) periods.Scale {
	stats := num.OrZero(run.Stats)
	s := periods.Scale{
		CPUs: float64(num.OptionalOf(run.Config.CPUs).Value), LogsPauses: run.Pauses != nil || facts.IsRecorded && facts.Collections == 0,
		LogsApplication: stats.Mutator != nil,
		LogsWorkers:     facts.WorkersSeen > 0 || stats.Concurrent != nil || facts.DisabledBy != "",
	}
	if cpu := run.CPU; cpu != nil {
		s.CPUs, s.LogsWorkers = num.OptionalOf(cpu.CPUs).Value, s.LogsWorkers || cpu.Basis == result.CPUBasisSampled
		if cpu.Basis == result.CPUBasisRemsetSummary && facts.HasWholeSummary && facts.BusyMs > 0 {
			s.CPUPerBusy = num.Known(cpu.RefinementMs / facts.BusyMs)
		}
		if !s.LogsWorkers && cpu.FromS != nil && *cpu.ToS > *cpu.FromS {
			s.WorkerThreads = num.Known(cpu.RefinementMs / 1000 / (*cpu.ToS - *cpu.FromS))
		}
	}
	cards, rate, seconds := facts.SummarisedMutatorCards, num.OrZero(run.Total.Rate).Mean, num.OptionalOf(run.Seconds()).Value
	switch {
	case s.LogsApplication:
	case run.Design == result.DesignSweeps || run.Design == result.DesignUnknown && run.Releases.First >= 26:
		s.ApplicationThreads = num.Known(0.0)
	case cards.IsKnown && (rate > 0 || cards.Value == 0):
		s.ApplicationThreads = num.Known(num.Divide(float64(cards.Value), rate*1000*seconds))
	}
	return s
}

// wholeCost is the account of a whole run. Its totals also cover what no interval does, such as the time before the first sample.
func (s *subject) wholeCost(whole *tally) result.Cost {
	run := s.run
	whole.Sweeps = s.Sweeps
	cost := s.scale.Cost(whole)
	if mutator := num.OrZero(run.Stats).Mutator; mutator != nil {
		cost.ApplicationMs = new(mutator.Ms)
	}
	if cpu := run.CPU; cpu != nil && cpu.FromS != nil {
		if ms := 1000 * (*cpu.ToS - *cpu.FromS); ms > 0 && (cost.WorkersMs == nil || ms >= 1000*whole.Seconds/2) {
			cost.WorkersMs, cost.WorkersMeasured = new(cpu.RefinementMs), true
			cost.WorkersThreads, cost.WorkersShare = num.Share(cpu.RefinementMs, ms), cpu.Share
		}
	}
	return cost
}

// pendingCost is nil if no pause shows what its pending cards cost.
func pendingCost(t *tally) *result.CardCost {
	if t.Cards.WithPending == 0 {
		return nil
	}
	cost := &result.CardCost{Count: uint64(t.Cards.WithPending), MeanMs: num.RoundMs(t.Cards.PendingMs / t.Cards.WithPending), MaxMs: num.RoundMs(t.Peak.Ms)}
	if b := &t.Budget; b.Count > 0 {
		cost.BudgetMs, cost.Ratio, cost.OverTwice = new(num.RoundMs(b.MeanBudgetMs())), num.Quotient(b.Ms, b.BudgetMs, 3), new(uint64(b.OverTwice))
	}
	return cost
}
