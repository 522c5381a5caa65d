package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	saturatedUse     = 0.5
	saturatedBacklog = 1.25
	saturatedPauses  = 0.25
)

var workersSaturated = &Rule{
	ID:        "workers-saturated",
	Threshold: fmt.Sprintf("before at least %s of pauses, all workers were busy for half the time or more, and the pause still found over %v times the target or yellow zone", units.Percent(saturatedPauses), saturatedBacklog),
	Why:       "All workers are often wanted for a moment, and the backlog swings between pauses; only both, at the pause, show a shortage.",
	lacks:     lacksTarget, weigh: func(t *tally) float64 { return num.Divide(t.saturatedPending, max(1, t.saturatedTarget)) },
	holds: areWorkersSaturated, explain: explainSaturation,
}

func lacksTarget(p *pass) string {
	if isDisabled := p.DisabledBy != ""; isDisabled {
		return "refinement is switched off, so there are no workers"
	}
	switch {
	case !p.maxWorkers().IsKnown && p.run.Design != result.DesignZones:
		return "the number of workers is not logged; log gc+init"
	case !p.maxWorkers().IsKnown && p.WorkersSeen == 0:
		return "no worker lines; log gc+refine=trace"
	case p.run.Controller.Zones == nil && p.run.Controller.TargetCards == nil:
		return "no target or zones; log gc+ergo+refine=trace"
	}
	return p.lacksLength(p.steady.withTarget)
}

func areWorkersSaturated(t *tally, _ uint64) bool {
	return t.saturated >= min(2, t.withTarget) && t.saturated >= max(1, saturatedPauses*t.withTarget)
}

func explainSaturation(p *pass, t *tally) *result.Finding {
	aim, unit := "target", "cards"
	if p.run.Design == result.DesignZones {
		aim = "yellow zone"
	}
	if p.backlogUnit() == "buffers" {
		unit = "buffers"
	}
	f := &result.Finding{
		Severity:    result.SeverityWarning,
		Title:       "All workers run, and the backlog still exceeds its " + aim,
		Explanation: "Cards are dirtied faster than all the workers there are can refine them, so the rest is left to others.",
		Evidence: []string{
			fmt.Sprintf("%s of %s found too long a backlog, although every worker was busy",
				units.Count(t.saturated), units.Plural(t.withTarget, "pause")),
			fmt.Sprintf("those found %s %s on average, against a %s of %s",
				units.Count(t.saturatedPending/t.saturated), unit, aim, units.Count(t.saturatedTarget/t.saturated)),
		},
		Remedies: remedies(p.widenZones(t), p.addThreads(), p.raiseBudget(t)),
	}
	if workers, cpus := p.maxWorkers(), optional(p.run.Config.CPUs); workers.IsKnown && cpus.IsKnown {
		f.Evidence = append(f.Evidence, units.Plural(float64(workers.Value), "worker")+" on "+units.Plural(float64(cpus.Value), "CPU"))
	}
	return f
}
