package compare

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
)

// compared lists the rows of a comparison. New ones go last, since scripts may count them.
var compared = []*measure{
	&measurePauseTotal, &measurePauseMean, &measurePauseMax, &measurePauseCount, &measureRunLength, &measureScore,
	&measureRate, &measureRefined, &measureDirtied, &measureMutatorShare, &measureBacklog, &measureCardCost, &measureOverBudget,
	&measureCardShare, &measureRunTime, &measureCostApplication, &measurePausedShare, &measurePauseP50, &measurePauseP99, &measurePauseRate,
	&measureRefinementCPU, &measurePauseCPU, &measureGCCPU, &measureProcessCPU, &measureCPUPerOp, &measurePausePerOp,
	&measureCostStopped, &measureCostWorkers, &measureYoung,
}

var measureRunLength = measure{id: "run_length", name: "run length", unit: "s", of: (*result.Run).Seconds}

// Pauses.
var (
	measurePausedShare = measure{id: "paused_share", name: "share of time paused", unit: unitShare, worse: 1, slack: 0.002, of: pausedShareOf}
	measurePauseP50    = pauseLength("pause_p50", "median pause", func(p *result.Pauses) *float64 { return p.P50Ms })
	measurePauseP99    = pauseLength("pause_p99", "p99 pause", func(p *result.Pauses) *float64 { return p.P99Ms })
	measurePauseMean   = pauseLength("pause_mean", "mean pause", func(p *result.Pauses) *float64 { return &p.MeanMs })
	measurePauseMax    = pauseLength("pause_max", "longest pause", func(p *result.Pauses) *float64 { return &p.MaxMs })
	measurePauseTotal  = measure{id: "pause_total", name: "pause time", unit: unitMs, isTotal: true,
		of: ofPauses(func(p *result.Pauses) *float64 { return &p.TotalMs })}
	measurePauseCount = measure{id: "pause_count", name: "pauses", isTotal: true,
		of: ofPauses(func(p *result.Pauses) *float64 { return new(float64(p.Count)) })}
	measurePauseRate = measure{id: "pauses_per_second", name: "pause rate", unit: "pauses/s",
		of: func(r *result.Run) *float64 { return perSecond(r, measurePauseCount.of(r)) }}
	measureYoung = measure{id: "young_size", name: "estimated young generation", unit: "MB",
		of: ofPauses(func(p *result.Pauses) *float64 { return p.YoungMB })}
	measureCardShare = measure{id: "card_share", name: "pending cards' share of pause time", unit: unitShare,
		of: ofPauses(func(p *result.Pauses) *float64 { return p.CardShare })}
)

// The account of what cards cost.
var (
	measureCostStopped = measure{id: "cost_stopped", name: "time stopped for cards", unit: unitShare, worse: 1, slack: 0.002,
		of: func(r *result.Run) *float64 { return r.Cost.StoppedShare },
		kind: func(r *result.Run) string {
			return either(r.Cost.StoppedShareAtMost != nil, "for pending cards only", "for all cards")
		}}
	measureCostApplication = measure{id: "mutator_time", name: "application refining", unit: unitThreads, worse: 1, slack: 0.05,
		of:   func(r *result.Run) *float64 { return r.Cost.ApplicationShare },
		kind: func(r *result.Run) string { return either(r.Cost.ApplicationEstimated, "estimated", "logged") }}
	measureCostWorkers = measure{id: "cost_workers", name: "workers' share of the CPUs", unit: unitShare, worse: 1, slack: 0.01,
		of:   func(r *result.Run) *float64 { return r.Cost.WorkersShare },
		kind: func(r *result.Run) string { return either(r.Cost.WorkersMeasured, "CPU time", "elapsed time") }}
)

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// CPU time.
var (
	measureRefinementCPU = cpuUse("refinement_cpu", "refinement CPU", func(c *result.CPU) *float64 { return &c.RefinementMs })
	measurePauseCPU      = cpuUse("pause_cpu", "pause threads' CPU", func(c *result.CPU) *float64 { return c.PauseThreadsMs })
	measureProcessCPU    = cpuUse("process_cpu", "process CPU", func(c *result.CPU) *float64 { return c.ProcessMs })
	measureGCCPU         = cpuUse("gc_cpu", "refinement and pause CPU", func(c *result.CPU) *float64 {
		if c.PauseThreadsMs == nil {
			return nil
		}
		return new(c.RefinementMs + *c.PauseThreadsMs)
	})
	measureCPUShare = measure{name: "refinement's share of the CPUs", unit: unitShare, worse: 1,
		of: func(r *result.Run) *float64 { return num.OrZero(r.CPU).Share }}
)

// Refinement's own work.
var (
	measureRate = measure{id: "rate", name: "mean rate", unit: unitRate, worse: -1, kind: rateKind, of: func(r *result.Run) *float64 {
		if r.Total.Rate == nil {
			return nil
		}
		return &r.Total.Rate.Mean
	}}
	measureRefined = measure{id: "refined_per_second", name: "refined by workers", unit: unitFlow, kind: cardCountKind,
		of: func(r *result.Run) *float64 { return perSecond(r, r.Total.RefinedCards) }}
	measureDirtied = measure{id: "dirtied_per_second", name: "dirtied by the application", unit: unitFlow, kind: dirtiedKind,
		of: func(r *result.Run) *float64 { return perSecond(r, num.OrZero(r.Stats).DirtiedCards) }}
	measureMutatorShare = measure{id: "mutator_share", name: "mutator share", unit: unitShare, worse: 1, slack: 0.05, of: (*result.Run).MutatorShare}
	measureBacklog      = measure{id: "backlog_at_pause", name: "mean backlog at a pause", unit: "cards", worse: 1, slack: 1024, kind: cardCountKind,
		of: ofBacklog(func(s *result.Spread) float64 { return s.Mean })}
	measurePeakBacklog = measure{name: "largest backlog at a pause", unit: "cards", worse: 1,
		of: ofBacklog(func(s *result.Spread) float64 { return float64(s.Max) })}
	measureCardCost = measure{id: "card_cost", name: "mean card cost", unit: unitMs, worse: 1, slack: 1,
		of: func(r *result.Run) *float64 {
			if r.CardCost == nil {
				return nil
			}
			return &r.CardCost.MeanMs
		}}
	measureOverBudget = measure{id: "cost_over_budget", name: "card cost over budget", unit: unitRatio, worse: 1, slack: 0.1,
		of: func(r *result.Run) *float64 { return num.OrZero(r.CardCost).Ratio }}
)

func pauseLength(id, name string, pick func(*result.Pauses) *float64) measure {
	return measure{id: id, name: name, unit: unitMs, worse: 1, slack: 1, of: ofPauses(pick)}
}

func cpuUse(id, name string, pickMs func(*result.CPU) *float64) measure {
	return measure{id: id, name: name, unit: unitCPUs, worse: 1, slack: 0.02, of: func(r *result.Run) *float64 {
		if r.CPU == nil {
			return nil
		}
		ms, seconds := pickMs(r.CPU), r.Seconds()
		if r.CPU.FromS != nil && r.CPU.ToS != nil {
			seconds = new(*r.CPU.ToS - *r.CPU.FromS)
		}
		if ms == nil || seconds == nil {
			return nil
		}
		return num.Share(*ms, 1000**seconds)
	}}
}

func ofPauses(pick func(*result.Pauses) *float64) func(*result.Run) *float64 {
	return func(r *result.Run) *float64 {
		if r.Pauses == nil {
			return nil
		}
		return pick(r.Pauses)
	}
}

func ofBacklog(pick func(*result.Spread) float64) func(*result.Run) *float64 {
	return func(r *result.Run) *float64 {
		if r.Backlog == nil || r.Backlog.AtPause == nil {
			return nil
		}
		return new(pick(r.Backlog.AtPause) * r.CardsPerUnit())
	}
}

func pausedShareOf(r *result.Run) *float64 {
	switch {
	case r.Pauses != nil:
		return r.Pauses.PausedShare
	case r.CPU != nil && r.CPU.Basis == result.CPUBasisSampled: // a recording logs every pause, so there was none
		return new(0.0)
	default:
		return nil
	}
}

func perSecond[T uint64 | float64](r *result.Run, count *T) *float64 {
	length := r.Seconds()
	if count == nil || length == nil {
		return nil
	}
	return num.Quotient(float64(*count), *length, 3)
}

func cardCountKind(r *result.Run) string {
	if r.Total.CardsEstimated || r.CardsPerUnit() > 1 {
		return "estimated from buffers"
	}
	return "logged" + cardSizeKind(r)
}

// cardSizeKind is "" for the default, which is the only size up to JDK 17.
func cardSizeKind(r *result.Run) string {
	const usual = 512
	if size := r.Config.CardBytes; size != nil && *size != usual {
		return fmt.Sprintf(" for cards of %d bytes", *size)
	}
	return ""
}

func rateKind(r *result.Run) string { return r.RateKind() + cardSizeKind(r) }

func dirtiedKind(r *result.Run) string { return "logged" + cardSizeKind(r) }
