package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const saturatedPauses = 0.25

var workersSaturated = &Rule{
	ID: "workers-saturated",
	Threshold: fmt.Sprintf("before at least %s of pauses, all workers were busy or wanted for %s of the time, and the pause still "+
		"found over %v times the target or yellow zone; a warning unless the budget goes unused and application threads refine little",
		units.Percent(saturatedPauses), units.Percent(causes.BusyShare), causes.OverTargetFactor),
	Why:     "All workers are often wanted for a moment, and the backlog swings between pauses; only both, at the pause, show a shortage.",
	needs:   needsTarget,
	holds:   areWorkersSaturated,
	chart:   "backlog",
	explain: explainSaturation,
}

func needsTarget(p *pass) string {
	isOftenOverTarget := func(_ *pass, t *periods.Tally) bool { return isOften(t.Control.OverTarget, t.Control.WithTarget) }
	switch {
	case p.DisabledBy != "":
		return "refinement is switched off, so there are no workers"
	case p.stats().Concurrent != nil && p.isTimed() && !p.areWorkersBusy() && p.steady.Control.PeakWanted == 0:
		return p.needsCollections(p.steady.Stats.Count)
	case p.run.Controller.Zones == nil && p.run.Controller.TargetCards == nil:
		return p.needsLines("no target or zones; log gc+ergo+refine=trace")
	case !p.anywhere(isOftenOverTarget): // then what the workers did does not matter
	case p.stats().Concurrent == nil && p.WorkersSeen == 0:
		return needsWorkLines
	case !p.maxWorkers().IsKnown && (p.run.Design != result.DesignZones || p.WorkersSeen == 0):
		return p.needsHeader("the number of workers")
	}
	return p.needsCollections(p.steady.Control.WithTarget)
}

// isOften asks for two pauses, where there are that many.
func isOften(pauses, of float64) bool { return pauses >= max(1, min(2, of), saturatedPauses*of) }

func areWorkersSaturated(_ *pass, t *periods.Tally) bool {
	return isOften(t.Control.Saturated, t.Control.WithTarget)
}

func explainSaturation(p *pass, t *periods.Tally) *finding {
	target, unit, c := "target", "cards", &t.Control
	if p.run.Design == result.DesignZones {
		target = "yellow zone"
	}
	if p.run.CardsPerUnit() > 1 {
		unit = "buffers"
	}
	f := &finding{harm: "the workers cannot keep up", levers: []*plan.Lever{p.moreCapacity(t), plan.WidenZones}}
	f.Severity, f.Title = result.SeverityWarning, "All workers run, and the backlog still exceeds its "+target
	f.Explanation = "Cards come faster than all the workers there are refine them, so the rest is left to pauses or to application threads."
	if p.areWantedButIdle(t) {
		f.harm, f.Title = "the controller wants more workers than there are", "All workers are wanted, and the backlog still exceeds its "+target
		f.Explanation = "They refine for only " + units.Percent(p.busyShare(t)) + " of their time: the controller hands cards to application threads whenever it wants more workers than there are."
	}
	// Zones can be so narrow that to exceed them harms no one.
	if plan.IsBudgetUnused(t) && t.Stats.Count > 0 && t.Stats.MutatorShare() < mutatorShare {
		f.Severity = result.SeverityInfo
	}
	found := fmt.Sprintf("%s of %s found %s %s on average, against a %s of %s, although every worker was busy or wanted",
		units.Count(c.Saturated), units.Plural(c.WithTarget, "pause"), units.Count(c.SaturatedBacklog/c.Saturated), unit, target,
		units.Count(c.SaturatedTarget/c.Saturated))
	f.Evidence = []string{found}
	if workers := p.maxWorkers(); workers.IsKnown && p.cpus() > 0 {
		f.note("%s on %s", units.Plural(workers.Value, "worker"), units.Amount(p.cpus(), "CPU"))
	}
	f.blame(causes.Saturated.ID, 1, found)
	p.blameStarvation(f, t)
	return f
}
