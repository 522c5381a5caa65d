package periods

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// NewScale works out from a finished run which parts of the cost its log shows.
func NewScale(run *result.Run, facts *record.Facts) Scale {
	stats := calc.OrZero(run.Stats)
	s := Scale{
		CPUs:            float64(calc.OptionalOf(run.Config.CPUs).Value),
		GoalMs:          run.Config.NumericFlag("MaxGCPauseMillis"),
		LogsPauses:      run.Pauses != nil || facts.IsRecorded && facts.Collections == 0,
		LogsApplication: stats.Mutator != nil,
		LogsWorkers:     facts.WorkersSeen > 0 || stats.Concurrent != nil || facts.DisabledBy != "",
		coarsenings:     facts.Coarsenings,
		summarisedCards: facts.SummarisedCards,
	}
	if run.CPU != nil {
		s.useCPUTime(run.CPU, facts)
	}
	if !s.LogsApplication {
		s.ApplicationThreads = estimateApplicationThreads(run, facts)
	}
	return s
}

// useCPUTime takes the workers' CPU time into account, where a recording or the JVM's summary gives it.
func (s *Scale) useCPUTime(cpu *result.CPU, facts *record.Facts) {
	s.CPUs = calc.OptionalOf(cpu.CPUs).Value
	s.LogsWorkers = s.LogsWorkers || cpu.Basis == result.CPUBasisSampled
	if cpu.Basis == result.CPUBasisRemsetSummary && facts.HasWholeSummary && facts.BusyMs > 0 {
		s.CPUPerBusy = calc.Known(cpu.RefinementMs / facts.BusyMs)
	}
	if ms := measuredMs(cpu); !s.LogsWorkers && ms > 0 {
		s.WorkerThreads = calc.Known(cpu.RefinementMs / ms)
	}
}

// measuredMs returns the elapsed time over which CPU time was measured, or 0 if that is unknown.
func measuredMs(cpu *result.CPU) float64 {
	if cpu == nil || cpu.FromS == nil {
		return 0
	}
	return 1000 * (*cpu.ToS - *cpu.FromS)
}

// estimateApplicationThreads returns how many application threads were refining on average, for a log without the
// JVM's own totals. From JDK 26 they never refine. Up to JDK 14 the remembered-set summary counts their cards, which
// are taken to go at the workers' rate.
func estimateApplicationThreads(run *result.Run, facts *record.Facts) calc.Optional[float64] {
	isFrom26 := run.Design == result.DesignSweeps || run.Design == result.DesignUnknown && run.Releases.First >= 26
	if isFrom26 {
		return calc.Known(0.0)
	}
	cards := facts.SummarisedMutatorCards
	rate := calc.OrZero(run.Total.Rate).Mean
	if !cards.IsKnown || rate == 0 && cards.Value > 0 {
		return calc.Optional[float64]{}
	}
	runMs := 1000 * calc.OptionalOf(run.Seconds()).Value
	return calc.Known(calc.Divide(float64(cards.Value), rate*runMs))
}

// estimateCoarseShare returns the share of a run's scanned cards that coarse remembered sets explain, for JDK 10 to
// 13, where only the summary counts coarsenings. A card gets into a remembered set by being refined, or by being
// pending at a pause. What pauses scanned from remembered sets beyond all those cards is put down to coarsening.
func (s *Scale) estimateCoarseShare(whole *Totals) calc.Optional[float64] {
	c := &whole.Cards
	switch {
	case !s.coarsenings.IsKnown || c.Scanned == 0:
		return calc.Optional[float64]{}
	case s.coarsenings.Value == 0:
		return calc.Known(0.0)
	case !s.summarisedCards.IsKnown:
		return calc.Optional[float64]{}
	}
	unexplained := c.Scanned - c.Found - float64(s.summarisedCards.Value)
	return calc.Known(calc.Round(max(0, unexplained)/c.Scanned, 6))
}

// RunCost returns the cost of a whole run, given the sum of all its intervals. It also covers the work that belongs
// to no interval, such as sweeps after the last pause and CPU time before the first sample.
func (s *Scale) RunCost(whole *Totals, run *result.Run, facts *record.Facts) result.Cost {
	withAllSweeps := *whole
	withAllSweeps.Sweeps = facts.Sweeps
	cost := s.Cost(&withAllSweeps)
	cost.Coarsenings = facts.Coarsenings.Pointer()
	if run.Pauses != nil && run.Pauses.PausedShare == nil { // One pause alone gives no share of the time.
		cost.StoppedShare, cost.StoppedShareAtMost = nil, nil
	}
	if mutator := calc.OrZero(run.Stats).Mutator; mutator != nil {
		cost.ApplicationMs = new(mutator.Ms)
	}
	cpuElapsedMs := measuredMs(run.CPU)
	coversMostOfRun := cpuElapsedMs >= 1000*whole.Seconds/2
	if cpuElapsedMs > 0 && (cost.WorkersMs == nil || coversMostOfRun) {
		cost.WorkersMs = new(run.CPU.RefinementMs)
		cost.WorkersMeasured = true
		cost.WorkersThreads = calc.Share(run.CPU.RefinementMs, cpuElapsedMs)
		cost.WorkersShare = run.CPU.Share
	}
	return cost
}

// PendingCost sets G1's own figure for pending cards against its budget. It is nil if no pause has that figure.
func (t *Totals) PendingCost() *result.CardCost {
	if t.Cards.WithPending == 0 {
		return nil
	}
	cost := &result.CardCost{
		Count:  uint64(t.Cards.WithPending),
		MeanMs: calc.RoundMs(t.Cards.PendingMs / t.Cards.WithPending),
		MaxMs:  calc.RoundMs(t.Peak.Ms),
	}
	if b := &t.Budget; b.Count > 0 {
		cost.BudgetMs = new(calc.RoundMs(b.MeanBudgetMs()))
		cost.Ratio = calc.Quotient(b.Ms, b.BudgetMs, 3)
		cost.OverTwice = new(uint64(b.OverTwice))
	}
	return cost
}
