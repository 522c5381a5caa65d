package periods

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// Scale holds what is needed, besides a stretch's own sums, to turn those sums into a cost: which kinds of line the
// run's log has, and how many CPUs the JVM had.
type Scale struct {
	// CPUs is 0 if it is not known.
	CPUs float64
	// GoalMs is the pause goal, or 0 unless it was recorded.
	GoalMs float64
	// These report whether the log has the lines for each part. If it does, a stretch without them had no such cost.
	LogsPauses, LogsWorkers, LogsApplication bool
	// CPUPerBusy is the share of the workers' elapsed time that was CPU time, if the JVM's summary shows that.
	CPUPerBusy calc.Optional[float64]
	// ApplicationThreads and WorkerThreads are how many CPUs each used for refining, on average. They are set where
	// the log has only one figure for the whole run, which then stands for every stretch of it.
	ApplicationThreads, WorkerThreads calc.Optional[float64]
	// MinSeconds is how long a cost must last; see [Scale.Levels]. [Cutter.Finish] sets it.
	MinSeconds float64

	// runCoarseShare is the whole run's [Scale.CoarseShare], for a JDK whose pauses do not count coarse entries.
	// [Cutter.Finish] works it out from the next two, which are from the remembered-set summary.
	runCoarseShare               calc.Optional[float64]
	coarsenings, summarisedCards calc.Optional[uint64]
}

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
func (s *Scale) estimateCoarseShare(startup, steady *Totals) calc.Optional[float64] {
	c := startup.Cards
	c.add(&steady.Cards)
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
