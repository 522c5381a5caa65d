package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	mutatorShare         = 0.10
	mutatorTime          = 0.01
	mutatorCriticalShare = 0.50
	mutatorCriticalTime  = 0.25
)

var mutatorRefinement = &Rule{
	ID:        "mutator-refinement",
	Threshold: "application threads refine at least " + units.Percent(mutatorShare) + " of the cards, for at least " + units.Percent(mutatorTime) + " of the elapsed time",
	Why:       "The controller hands them a little before most pauses; a large share of next to nothing harms no one. Critical from half the cards and a quarter of one thread's time.",
	designs:   withWorkers, lacks: lacksStats, weigh: weighMutators, holds: mutatorsRefine, explain: explainMutators,
}

func lacksStats(p *pass) string {
	switch last := p.run.Releases.Last; {
	case p.stats().Mutator != nil:
		return p.lacksLength(p.steady.withStats)
	case last != nil && *last < 15:
		return "before JDK 15 only the gc+remset=trace summary shows it, which is not read"
	default:
		return "no stats lines; log gc+refine+stats=debug"
	}
}

func weighMutators(t *tally) float64 {
	if t.mutatorShare() < mutatorShare {
		return 0
	}
	return t.mutator.Ms + 1e-3
}

func mutatorsRefine(t *tally, _ uint64) bool {
	// Without a clock, a pause's worth of time stands in for the share of elapsed time.
	return t.mutatorShare() >= mutatorShare && t.mutator.Ms >= max(mutatorTime*t.statsMs, 10)
}

func explainMutators(p *pass, t *tally) *result.Finding {
	f := &result.Finding{
		Severity: result.SeverityWarning,
		Title:    "Application threads refine " + units.Percent(t.mutatorShare()) + " of the cards",
		Evidence: []string{fmt.Sprintf("application threads refined %s of %s cards, which took them %s",
			units.Count(t.mutator.Cards), units.Count(t.mutator.Cards+t.concurrent.Cards), units.Millis(t.mutator.Ms))},
	}
	if t.statsMs > 0 {
		f.Evidence[0] += " in " + units.Duration(t.statsMs/1000)
		if t.mutatorShare() >= mutatorCriticalShare && t.mutator.Ms >= mutatorCriticalTime*t.statsMs {
			f.Severity = result.SeverityCritical
		}
	}
	if whole := p.run.Stats.MutatorShare; whole != nil && units.Percent(*whole) != units.Percent(t.mutatorShare()) {
		f.Evidence = append(f.Evidence, "over the whole run, start-up included, their share is "+units.Percent(*whole))
	}
	betweenMs := num.Divide(t.betweenMs, t.withStats)
	isDisabled := p.DisabledBy != ""
	switch {
	case isDisabled:
		f.Explanation = "There are no workers, so the threads that dirty cards must refine them."
		f.Remedies = remedies(p.enableWorkers(), p.raiseBudget(t))
	case t.allRunning >= t.withStats/2 || areWorkersSaturated(t, p.cpus()):
		f.Explanation = "The workers are saturated: all of them run, and cards are still dirtied faster than they refine."
		f.Evidence = append(f.Evidence, fmt.Sprintf("every worker was busy before %s of %s",
			units.Count(t.allRunning), units.Plural(t.withStats, "pause")))
		f.Remedies = remedies(p.widenZones(t), p.raiseBudget(t), p.addThreads())
	case p.run.Design == result.DesignZones:
		f.Explanation = "The backlog passes the red zone in bursts, before the workers can catch up."
		f.Remedies = remedies(p.widenZones(t))
	default:
		f.Explanation = "GCs are so frequent that the controller hands application threads the work: it does so " +
			"whenever the next GC is predicted within 50 ms. The workers are not saturated, so more of them would not help."
		if betweenMs > 0 {
			f.Evidence = append(f.Evidence, "pauses are "+units.Millis(betweenMs)+" apart on average")
		}
		f.Evidence = append(f.Evidence, p.workerUse(t)...)
		f.Remedies = remedies(p.raiseBudget(t), p.growYoung(t))
	}
	return f
}

// workerUse says how much of the workers was called on.
func (p *pass) workerUse(t *tally) []string {
	workers := p.maxWorkers()
	if workers.Value == 0 || p.run.Controller.WantedThreads == nil {
		return nil
	}
	use := fmt.Sprintf("at most %s of %s wanted", units.Count(t.peakWanted), units.Plural(float64(workers.Value), "worker"))
	if t.betweenMs > 0 {
		use += ", and they were busy for " + units.Percent(t.concurrent.Ms/t.betweenMs/float64(workers.Value)) + " of the time between pauses"
	}
	return []string{use}
}
