package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const costShare, costHighShare = 0.10, 0.25

var refinementCost = &Rule{
	ID: "refinement-cost",
	Threshold: fmt.Sprintf("the workers' CPU time, or without that their thread time, is at least %s of what the CPUs offer; "+
		"a warning from %s, or if pauses use under %s of their budget", units.Percent(costShare), units.Percent(costHighShare), units.Percent(plan.UnusedBudget)),
	Why:     "G1 aims to spend under a tenth of the time on all of GC. An unused budget means that the work buys nothing that was asked for.",
	needs:   needsLoad,
	holds:   func(p *pass, t *periods.Tally) bool { return num.Divide(p.load(t), p.cpus()) >= costShare },
	chart:   "timeline",
	explain: explainCost,
}

func needsLoad(p *pass) string {
	reason := ""
	switch {
	case !p.isTimed():
		return needsClock
	case p.steady.IsSampled():
	case p.run.Design == result.DesignSweeps && p.DisabledBy == "":
		reason = needsSweeps(p)
	case p.stats().Concurrent != nil && p.WorkersSeen == 0:
		reason = p.needsCollections(p.steady.Stats.Count)
	case p.DisabledBy == "" && (p.run.CPU == nil || p.run.CPU.RefinementMs > 0):
		reason = needsTimedSpans(p)
	}
	// Less than that is under the threshold on any machine.
	needsCPUs := p.cpus() == 0 && p.anywhere(func(p *pass, t *periods.Tally) bool { return p.load(t) >= costShare })
	switch {
	case reason != "":
		return reason
	case p.steady.Seconds < 1:
		return needsSeconds
	case needsCPUs:
		return "the workers kept " + units.Amount(p.steady.BusyThreads(), "thread") + " busy on average, but the log does not say on how many CPUs; give --cpus N"
	default:
		return ""
	}
}

// load is the CPUs that the workers used, as well as the log tells: thread time is an upper bound.
func (p *pass) load(t *periods.Tally) float64 {
	if t.IsSampled() {
		return t.RefinementCPUs()
	}
	if busyMs := p.summarisedBusyMs(); busyMs > 0 {
		return t.BusyThreads() * min(1, p.run.CPU.RefinementMs/busyMs)
	}
	return t.BusyThreads()
}

func explainCost(p *pass, t *periods.Tally) *finding {
	share, busy := p.load(t)/p.cpus(), units.Amount(t.BusyThreads(), "thread")
	f := &finding{harm: "refinement keeps " + busy + " busy on average", levers: []*plan.Lever{plan.WidenZones}}
	f.Explanation = "Refining takes CPU from the application, to keep pauses short."
	f.note("the workers kept %s busy on average, on %s", busy, units.Amount(p.cpus(), "CPU"))
	switch cpu := p.run.CPU; {
	case t.IsSampled():
		f.harm = fmt.Sprintf("refinement uses %s of the CPU time of %s", units.Percent(share), units.Amount(p.cpus(), "CPU"))
		f.note("they used %s of CPU in %s", units.Duration(t.CPU.RefinementMs/1000), units.Duration(t.CPU.ElapsedMs/1000))
		f.levers = append(f.levers, plan.RaiseBudget)
	case p.summarisedBusyMs() > 0 && cpu.Share != nil:
		f.Explanation = fmt.Sprintf("That is thread time. Over the whole run they used %s of CPU, %s of what %s offer.",
			units.Duration(cpu.RefinementMs/1000), units.Percent(*cpu.Share), units.Amount(p.cpus(), "CPU"))
		f.levers = append(f.levers, plan.RaiseBudget)
	default:
		f.Explanation = "That is thread time, which a worker also accrues while it waits for a CPU. The log does not show how much of it was CPU time."
		f.levers = append(f.levers, plan.MeasureCPU)
	}
	f.Title, f.levers = units.Capital(f.harm), append(f.levers, plan.WriteLess)
	isUnused := plan.IsBudgetUnused(t)
	if t.Cost.BudgetMs > 0 {
		f.note("pauses use %s of their card budget", units.Percent(t.Cost.Ms/t.Cost.BudgetMs))
	}
	if isUnused {
		f.Title += ", while the pause budget goes unused"
	}
	f.Severity = severity(isUnused || share >= costHighShare)
	return f
}
