package measure

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// RunLength is the time that a run's log covers.
var RunLength = &Measure{ID: "run_length", Name: "run length", Unit: "s", Of: (*result.Run).Seconds}

// These figures describe a run's pauses.
var (
	PausedShare = &Measure{
		ID: "paused_share", Name: "share of time paused", Unit: UnitShare, Worse: MoreIsWorse, Slack: 0.002,
		Of: pausedShare,
	}
	PauseP50  = pauseLength("pause_p50", "median pause", func(p *result.Pauses) *float64 { return p.P50Ms })
	PauseP99  = pauseLength("pause_p99", "p99 pause", func(p *result.Pauses) *float64 { return p.P99Ms })
	PauseMean = pauseLength("pause_mean", "mean pause", func(p *result.Pauses) *float64 { return &p.MeanMs })
	PauseMax  = pauseLength("pause_max", "longest pause", func(p *result.Pauses) *float64 { return &p.MaxMs })

	PauseTotal = &Measure{
		ID: "pause_total", Name: "total pause time", Unit: "ms", IsTotal: true,
		Of: ofPauses(func(p *result.Pauses) *float64 { return &p.TotalMs }),
	}
	PauseCount = &Measure{
		ID: "pause_count", Name: "number of pauses", IsTotal: true,
		Of: ofPauses(func(p *result.Pauses) *float64 { return new(float64(p.Count)) }),
	}
	PauseRate = &Measure{
		ID: "pauses_per_second", Name: "pause frequency", Unit: "pauses/s",
		Of: func(run *result.Run) *float64 { return perSecond(run, PauseCount.Of(run)) },
	}
	YoungSize = &Measure{
		ID: "young_size", Name: "estimated young generation", Unit: "MB",
		Of: ofPauses(func(p *result.Pauses) *float64 { return p.YoungMB }),
	}
	// Allocation is the allocation rate, estimated from how often the young generation fills up.
	Allocation = &Measure{Name: "allocation rate", Unit: "MB/s", Of: allocationRate}
)

func pauseLength(id, name string, pickMs func(*result.Pauses) *float64) *Measure {
	return &Measure{ID: id, Name: name, Unit: "ms", Worse: MoreIsWorse, Slack: 1, Of: ofPauses(pickMs)}
}

func ofPauses(pick func(*result.Pauses) *float64) func(*result.Run) *float64 {
	return func(run *result.Run) *float64 {
		if run.Pauses == nil {
			return nil
		}
		return pick(run.Pauses)
	}
}

func pausedShare(run *result.Run) *float64 {
	if run.Pauses != nil {
		return run.Pauses.PausedShare
	}
	// Only a recording has sampled CPU time. It logs every pause, so this JVM never paused.
	if run.CPU != nil && run.CPU.Basis == result.CPUBasisSampled {
		return new(0.0)
	}
	return nil
}

// allocationRate is nil for a run with few collections, since the young generation that it ends in is never counted.
func allocationRate(run *result.Run) *float64 {
	const leastCollections = 20
	if run.Pauses == nil || run.Pauses.YoungMB == nil {
		return nil
	}
	var collections uint64
	for _, pauses := range run.Pauses.ByKind {
		switch pauses.Kind {
		case "young", "concurrent-start", "mixed":
			collections += pauses.Count
		}
	}
	frequency := perSecond(run, &collections)
	if frequency == nil || collections < leastCollections {
		return nil
	}
	return new(*frequency * *run.Pauses.YoungMB)
}

// These are the three parts of the cost of card processing.
var (
	CostInPauses = &Measure{
		ID: "cost_stopped", Name: "share of time paused for cards", Unit: UnitShare, Worse: MoreIsWorse, Slack: 0.002,
		Of: func(run *result.Run) *float64 { return run.Cost.StoppedShare },
		Method: func(run *result.Run) string {
			if run.Cost.StoppedShareAtMost != nil {
				return "for unrefined cards only"
			}
			return "for all cards"
		},
	}
	CostInApplication = &Measure{
		ID: "mutator_time", Name: "time that application threads refine", Unit: UnitThreads, Worse: MoreIsWorse,
		Slack: 0.05,
		Of:    func(run *result.Run) *float64 { return run.Cost.ApplicationShare },
		Method: func(run *result.Run) string {
			if run.Cost.ApplicationEstimated {
				return "estimated"
			}
			return "logged"
		},
	}
	CostInWorkers = &Measure{
		ID: "cost_workers", Name: "workers' share of all CPUs", Unit: UnitShare, Worse: MoreIsWorse, Slack: 0.01,
		Of: func(run *result.Run) *float64 { return run.Cost.WorkersShare },
		Method: func(run *result.Run) string {
			if run.Cost.WorkersMeasured {
				return "CPU time"
			}
			return "elapsed time"
		},
	}
)

// These figures are measured CPU time, as the average number of CPUs in use.
var (
	RefinementCPU = cpuUse("refinement_cpu", "CPU use of refinement",
		func(c *result.CPU) *float64 { return &c.RefinementMs })
	PauseCPU   = cpuUse("pause_cpu", "CPU use of pauses", func(c *result.CPU) *float64 { return c.PauseThreadsMs })
	ProcessCPU = cpuUse("process_cpu", "CPU use of the process", func(c *result.CPU) *float64 { return c.ProcessMs })
	GCCPU      = cpuUse("gc_cpu", "CPU use of refinement and pauses", func(c *result.CPU) *float64 {
		if c.PauseThreadsMs == nil {
			return nil
		}
		return new(c.RefinementMs + *c.PauseThreadsMs)
	})
)

// RefinementCPUShare is the refinement threads' measured share of all the CPU time that the JVM could have used.
var RefinementCPUShare = &Measure{
	Name: "share of all CPUs that refinement uses", Unit: UnitShare, Worse: MoreIsWorse,
	Of: func(run *result.Run) *float64 { return calc.OrZero(run.CPU).Share },
}

func cpuUse(id, name string, pickMs func(*result.CPU) *float64) *Measure {
	of := func(run *result.Run) *float64 {
		if run.CPU == nil {
			return nil
		}
		seconds := run.Seconds()
		if run.CPU.FromS != nil && run.CPU.ToS != nil {
			seconds = new(*run.CPU.ToS - *run.CPU.FromS)
		}
		cpuMs := pickMs(run.CPU)
		if cpuMs == nil || seconds == nil {
			return nil
		}
		elapsedMs := *seconds * 1000
		return calc.Share(*cpuMs, elapsedMs)
	}
	return &Measure{ID: id, Name: name, Unit: UnitCPUs, Worse: MoreIsWorse, Slack: 0.02, Of: of}
}

// These figures describe refinement's own work.
var (
	Rate = &Measure{
		ID: "rate", Name: "mean refinement rate", Unit: "cards/ms", Worse: LessIsWorse,
		Of: func(run *result.Run) *float64 {
			if run.Total.Rate == nil {
				return nil
			}
			return &run.Total.Rate.Mean
		},
		Method: func(run *result.Run) string { return run.RateKind() + unusualCardSize(run) },
	}
	RefinedPerSecond = &Measure{
		ID: "refined_per_second", Name: "cards refined by workers", Unit: "cards/s", Method: cardCountMethod,
		Of: func(run *result.Run) *float64 { return perSecond(run, run.Total.RefinedCards) },
	}
	DirtiedPerSecond = &Measure{
		ID: "dirtied_per_second", Name: "cards dirtied by the application", Unit: "cards/s",
		Of:     func(run *result.Run) *float64 { return perSecond(run, calc.OrZero(run.Stats).DirtiedCards) },
		Method: func(run *result.Run) string { return "logged" + unusualCardSize(run) },
	}
	MutatorShare = &Measure{
		ID: "mutator_share", Name: "application threads' share of refining", Unit: UnitShare, Worse: MoreIsWorse,
		Slack: 0.05, Of: (*result.Run).MutatorShare,
	}
)

// These figures describe the pending cards: the dirty cards that refinement had not reached when a pause began.
var (
	MeanBacklog = &Measure{
		ID: "backlog_at_pause", Name: "mean unrefined backlog at a pause", Unit: "cards", Worse: MoreIsWorse,
		Slack: 1024, Method: cardCountMethod,
		Of: ofBacklog(func(s *result.Spread) float64 { return s.Mean }),
	}
	PeakBacklog = &Measure{
		Name: "largest unrefined backlog at a pause", Unit: "cards", Worse: MoreIsWorse,
		Of: ofBacklog(func(s *result.Spread) float64 { return float64(s.Max) }),
	}
	PendingCardsTime = &Measure{
		ID: "card_cost", Name: "mean time on unrefined cards in a pause", Unit: "ms", Worse: MoreIsWorse, Slack: 1,
		Of: func(run *result.Run) *float64 {
			if run.CardCost == nil {
				return nil
			}
			return &run.CardCost.MeanMs
		},
	}
	PendingCardsShare = &Measure{
		ID: "card_share", Name: "unrefined cards' share of pause time", Unit: UnitShare,
		Of: ofPauses(func(p *result.Pauses) *float64 { return p.CardShare }),
	}
	OverBudget = &Measure{
		ID: "cost_over_budget", Name: "multiple of the budget for unrefined cards", Unit: UnitRatio, Worse: MoreIsWorse,
		Slack: 0.1,
		Of:    func(run *result.Run) *float64 { return calc.OrZero(run.CardCost).Ratio },
	}
)

func ofBacklog(pick func(*result.Spread) float64) func(*result.Run) *float64 {
	return func(run *result.Run) *float64 {
		if run.Backlog == nil || run.Backlog.AtPause == nil {
			return nil
		}
		return new(pick(run.Backlog.AtPause) * run.CardsPerUnit())
	}
}

func perSecond[T uint64 | float64](run *result.Run, count *T) *float64 {
	seconds := run.Seconds()
	if count == nil || seconds == nil {
		return nil
	}
	return calc.Quotient(float64(*count), *seconds, 3)
}

func cardCountMethod(run *result.Run) string {
	if run.Total.CardsEstimated || run.CardsPerUnit() > 1 {
		return "estimated from buffers"
	}
	return "logged" + unusualCardSize(run)
}

// unusualCardSize returns words to add to a method if a run's cards do not have the default size, and otherwise "".
func unusualCardSize(run *result.Run) string {
	if size := run.Config.CardBytes; size != nil && *size != jvmflags.DefaultCardBytes {
		return fmt.Sprintf(" for cards of %d bytes", *size)
	}
	return ""
}
