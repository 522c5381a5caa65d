package refine

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/units"
)

// The rules here answer whether refinement keeps up, and who pays if not.

func weighMutators(t *tally) float64 {
	if t.mutatorShare() < mutatorShare {
		return 0
	}
	return t.mutator.ms + 1e-3
}

func mutatorsRefine(t *tally, _ *run) bool {
	// Without a clock, a pause's worth of time stands in for the share of elapsed time.
	return t.mutatorShare() >= mutatorShare && t.mutator.ms >= max(mutatorTime*t.statsMs, 10)
}

func explainMutators(c *casefile, t *tally) *Finding {
	f := &Finding{
		Severity: SeverityWarning,
		Title:    "Application threads refine " + units.Percent(t.mutatorShare()) + " of the cards",
		Evidence: []string{fmt.Sprintf("application threads refined %s of %s cards, which took them %s",
			units.Count(t.mutator.cards), units.Count(t.mutator.cards+t.concurrent.cards), units.Millis(t.mutator.ms))},
	}
	if t.statsMs > 0 {
		f.Evidence[0] += " in " + units.Duration(t.statsMs/1000)
		if t.mutatorShare() >= mutatorCriticalShare && t.mutator.ms >= mutatorCriticalTime*t.statsMs {
			f.Severity = SeverityCritical
		}
	}
	if whole := c.out.Stats.MutatorShare; whole != nil && units.Percent(*whole) != units.Percent(t.mutatorShare()) {
		f.Evidence = append(f.Evidence, "over the whole run, start-up included, their share is "+units.Percent(*whole))
	}
	betweenMs := num.Divide(t.betweenMs, t.withStats)
	_, isDisabled := c.disabledBy()
	switch {
	case isDisabled:
		f.Explanation = "There are no workers, so the threads that dirty cards must refine them."
		f.Remedies = c.remedies(c.enableWorkers(), c.raiseBudget(t))
	case t.allRunning >= t.withStats/2 || areWorkersSaturated(t, c.run):
		f.Explanation = "The workers are saturated: all of them run, and cards are still dirtied faster than they refine."
		f.Evidence = append(f.Evidence, fmt.Sprintf("every worker was busy before %s of %s",
			units.Count(t.allRunning), units.Plural(t.withStats, "pause")))
		f.Remedies = c.remedies(c.widenZones(t), c.raiseBudget(t), c.addThreads())
	case c.out.Design == DesignZones:
		f.Explanation = "The backlog passes the red zone in bursts, before the workers can catch up."
		f.Remedies = c.remedies(c.widenZones(t))
	default:
		f.Explanation = "GCs are so frequent that the controller hands application threads the work: it does so " +
			"whenever the next GC is predicted within 50 ms. The workers are not saturated, so more of them would not help."
		if betweenMs > 0 {
			f.Evidence = append(f.Evidence, "pauses are "+units.Millis(betweenMs)+" apart on average")
		}
		f.Evidence = append(f.Evidence, c.workerUse(t)...)
		f.Remedies = c.remedies(c.raiseBudget(t), c.growYoung(t))
	}
	return f
}

// workerUse says how much of the workers was called on.
func (c *casefile) workerUse(t *tally) []string {
	workers := c.header.refinementWorkers
	if workers.value == 0 || c.controller.wanted.count == 0 {
		return nil
	}
	use := fmt.Sprintf("at most %s of %s wanted", units.Count(t.peakWanted), units.Plural(float64(workers.value), "worker"))
	if t.betweenMs > 0 {
		use += ", and they were busy for " + units.Percent(t.concurrent.ms/t.betweenMs/float64(workers.value)) + " of the time between pauses"
	}
	return []string{use}
}

func isOverBudget(t *tally, _ *run) bool {
	return t.farOver >= 2 && t.farOver >= overBudgetPauses*t.withBudget && t.farOverMs >= overBudgetExcess*t.budgetMs
}

func explainOverBudget(c *casefile, t *tally) *Finding {
	budgetMs := t.budgetMs / t.withBudget
	f := &Finding{
		Severity: SeverityWarning,
		Title:    fmt.Sprintf("Cards cost up to %s of a pause, against a budget of %s", units.Millis(t.peakCost), units.Millis(budgetMs)),
		Evidence: []string{
			fmt.Sprintf("%s of %s cost over twice the budget", units.Count(t.farOver), units.Plural(t.withBudget, "pause")),
			"the mean cost is " + units.Millis(t.costMs/t.withBudget),
		},
	}
	if t.budgetMs > 0 {
		f.Evidence[1] += fmt.Sprintf(", %s times the budget; the worst is %s times it",
			units.Number(t.costMs/t.budgetMs), units.Number(t.peakCost/budgetMs))
		if t.costMs >= overBudgetCritical*t.budgetMs && t.costMs-t.budgetMs >= 10*t.withBudget {
			f.Severity = SeverityCritical
		}
	}
	_, isDisabled := c.disabledBy()
	switch {
	case isDisabled:
		f.Explanation = "Refinement is switched off, so pauses find the cards unrefined."
		f.Remedies = c.remedies(c.enableWorkers())
	case t.farOverHurried >= t.farOver/2:
		f.Explanation = "There is no time between pauses: the next one comes before refinement can work off the backlog."
		f.Evidence = append(f.Evidence, units.Count(t.farOverHurried)+" of them came within 50 ms of the pause before")
		f.Remedies = c.remedies(c.growYoung(t), c.meetableBudget(t))
	case t.farOverSaturated >= t.farOver/2:
		f.Explanation = "The workers are saturated: all of them run, and cannot bring the backlog down to what this budget allows."
		f.Evidence = append(f.Evidence, "every worker was busy before "+units.Count(t.farOverSaturated)+" of them")
		f.Remedies = c.remedies(c.addThreads(), c.meetableBudget(t))
	default:
		f.Explanation = "There is no time to refine the last cards: what is dirtied just before a pause, " +
			"after the controller last acted, already costs more than this budget allows."
		f.Evidence = append(f.Evidence, c.workerUse(t)...)
		f.Remedies = c.remedies(c.meetableBudget(t))
	}
	return f
}

func areWorkersSaturated(t *tally, _ *run) bool {
	return t.saturated >= min(2, t.withAim) && t.saturated >= max(1, saturatedPauses*t.withAim)
}

func explainSaturation(c *casefile, t *tally) *Finding {
	aim, unit := "target", "cards"
	if c.out.Design == DesignZones {
		aim = "yellow zone"
	}
	if c.header.countsBuffers() {
		unit = "buffers"
	}
	f := &Finding{
		Severity:    SeverityWarning,
		Title:       "All workers run, and the backlog still exceeds its " + aim,
		Explanation: "Cards are dirtied faster than all the workers there are can refine them, so the rest is left to others.",
		Evidence: []string{
			fmt.Sprintf("%s of %s found too long a backlog, although every worker was busy",
				units.Count(t.saturated), units.Plural(t.withAim, "pause")),
			fmt.Sprintf("those found %s %s on average, against a %s of %s",
				units.Count(t.saturatedPending/t.saturated), unit, aim, units.Count(t.saturatedAim/t.saturated)),
		},
		Remedies: c.remedies(c.widenZones(t), c.addThreads(), c.raiseBudget(t)),
	}
	if workers, cpus := c.header.refinementWorkers, c.header.cpus; workers.known && cpus.known {
		f.Evidence = append(f.Evidence, units.Plural(float64(workers.value), "worker")+" on "+units.Plural(float64(cpus.value), "CPU"))
	}
	return f
}

func weighGCMade(t *tally) float64 {
	if t.gcMade <= t.dirtied || t.concurrent.cards+t.mutator.cards == 0 {
		return 0
	}
	return t.gcMade
}

func gcMakesMostCards(t *tally, _ *run) bool {
	return t.gcMade >= gcMadeShare*(t.gcMade+t.dirtied) && t.gcMade > 0 && t.concurrent.cards+t.mutator.cards >= gcMadeCards
}

func explainGCMade(c *casefile, t *tally) *Finding {
	about := "about "
	if c.out.Design == DesignSweeps {
		about = ""
	}
	f := &Finding{
		Severity: SeverityInfo,
		Title:    "The GC itself makes " + about + units.Percent(t.gcMade/(t.gcMade+t.dirtied)) + " of the cards",
		Explanation: "Evacuation, above all in mixed pauses, dirties cards as it moves objects. " +
			"Writing fewer references in the application would not lessen this work.",
		Evidence: []string{fmt.Sprintf("the application dirtied %s cards and pauses %s%s; %s were refined",
			units.Count(t.dirtied), about, units.Count(t.gcMade), units.Count(t.concurrent.cards+t.mutator.cards))},
	}
	if c.hasFired(idOverBudget) {
		f.Severity = SeverityWarning
		f.Evidence = append(f.Evidence, "pauses are over their card budget too")
		f.Remedies = c.remedies(c.growYoung(t))
	}
	return f
}
