package refine

import (
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/units"
)

// The rules here answer what refinement costs, and whether the time is well spent.

func weighCost(t *tally) float64 {
	if busy, elapsed := t.threadMs(); busy >= costShare*elapsed {
		return busy
	}
	return 0
}

func machineShare(t *tally, r *run) float64 {
	busy, elapsed := t.threadMs()
	return num.Divide(busy, elapsed*float64(r.header.cpus.value))
}

func isCostly(t *tally, r *run) bool { return machineShare(t, r) >= costShare }

func explainCost(c *casefile, t *tally) *Finding {
	share := machineShare(t, c.run)
	busy, elapsed := t.threadMs()
	f := &Finding{
		Severity: SeverityInfo,
		Title:    "Refining takes " + units.Percent(share) + " of the machine's elapsed time",
		Explanation: "This is elapsed time, not CPU time: a thread that waits for a CPU still accrues it. " +
			"Cards left for the pause are scanned once, however often they are dirtied.",
		Evidence: []string{fmt.Sprintf("threads refined for %s in %s on %s",
			units.Duration(busy/1000), units.Duration(elapsed/1000), units.Plural(float64(c.header.cpus.value), "CPU"))},
		Remedies: c.remedies(onlyIfCPUsAreShort(c.widenZones(t)), onlyIfCPUsAreShort(c.raiseBudget(t))),
	}
	isUnused := t.costMs < costUnusedShare*t.budgetMs
	if t.budgetMs > 0 {
		f.Evidence = append(f.Evidence, "pauses use "+units.Percent(t.costMs/t.budgetMs)+" of their card budget")
	}
	if isUnused {
		f.Title += ", while the pause budget goes unused"
	}
	if isUnused || share >= costHighShare {
		f.Severity = SeverityWarning
	}
	return f
}

// companyExtremes returns the classes with the fewest and the most workers that have enough work to compare.
func (t *tally) companyExtremes() (few, many companyTally, ok bool) {
	classes := 0
	for _, class := range &t.byCompany {
		if class.spans >= minContentionSpans && class.ms >= minContentionMs {
			if classes++; classes == 1 {
				few = class
			}
			many = class
		}
	}
	return few, many, classes >= 2
}

func weighCompany(t *tally) float64 {
	var ms float64
	for _, class := range t.byCompany[1:] {
		ms += class.ms
	}
	return ms
}

func isContended(t *tally, _ *run) bool {
	few, many, ok := t.companyExtremes()
	return ok && many.rate() <= contentionRatio*few.rate()
}

func explainContention(c *casefile, t *tally) *Finding {
	few, many, _ := t.companyExtremes()
	fewWorkers, manyWorkers := few.company/few.spans, many.company/many.spans
	f := &Finding{
		Severity: SeverityInfo,
		Title:    "A worker's rate falls to " + units.Percent(many.rate()/few.rate()) + " when more of them run",
		Explanation: "Workers wait for CPUs or for memory, and the rate is measured in elapsed time. " +
			"More threads would add little.",
		Evidence: []string{fmt.Sprintf("%s cards/ms each with about %s running, but %s with about %s",
			units.Count(few.rate()), units.Number(fewWorkers), units.Count(many.rate()), units.Number(manyWorkers))},
		Remedies: c.remedies(c.fewerThreads()),
	}
	// It harms only if the crowd does no more than the few, and runs for long.
	if many.rate()*manyWorkers <= few.rate()*fewWorkers && many.ms >= materialTime*t.seconds*1000*manyWorkers {
		f.Severity = SeverityWarning
	}
	return f
}

func weighChurn(t *tally) float64 {
	if !isChurning(t, nil) {
		return 0
	}
	return t.shortActivations
}

func isChurning(t *tally, _ *run) bool {
	return num.Divide(t.shortActivations, t.seconds) >= churnPerSecond
}

func explainChurn(c *casefile, t *tally) *Finding {
	perSecond := t.shortActivations / t.seconds
	f := &Finding{
		Severity: SeverityInfo,
		Title:    "Workers wake " + units.Count(perSecond) + " times a second for very little work",
		Explanation: "The backlog hovers about a threshold, so workers switch on and off all the time. " +
			"Each wake-up costs a context switch, and two log lines.",
		Evidence: []string{fmt.Sprintf("%s activations in %s refined 2,048 cards or fewer",
			units.Count(t.shortActivations), units.Duration(t.seconds))},
		Remedies: c.remedies(onlyIfCPUsAreShort(c.widenZones(t)), c.upgradeController()),
	}
	if perSecond >= churnFloodPerSecond {
		f.Severity = SeverityWarning
	}
	return f
}

func areSweepsInterrupted(t *tally, _ *run) bool {
	return t.interrupted >= math.Max(3, interruptedPauses*t.collections)
}

func explainInterruptions(c *casefile, t *tally) *Finding {
	f := &Finding{
		Severity:    SeverityInfo,
		Title:       "Pauses keep cutting sweeps short",
		Explanation: "A pause that finds a sweep under way must take over the rest of it.",
		Evidence: []string{fmt.Sprintf("%s of %s interrupted one of %s",
			units.Count(t.interrupted), units.Plural(t.collections, "pause"), units.Plural(t.sweeps, "sweep"))},
		Remedies: c.remedies(c.growYoung(t), onlyIfCPUsAreShort(c.raiseBudget(t))),
	}
	if c.hasFired(idOverBudget) {
		f.Severity = SeverityWarning
		f.Evidence = append(f.Evidence, "pauses are over their card budget too")
	}
	return f
}

func hasSweepOverhead(t *tally, _ *run) bool {
	cleanMs := t.pairedMs - t.dirtyMs
	return t.statsMs > 0 && cleanMs >= overheadShare*t.pairedMs && cleanMs >= overheadTime*t.statsMs
}

func explainSweepOverhead(c *casefile, t *tally) *Finding {
	cleanMs := t.pairedMs - t.dirtyMs
	f := &Finding{
		Severity: SeverityInfo,
		Title:    "Sweeps spend " + units.Percent(cleanMs/t.pairedMs) + " of their time on clean cards",
		Explanation: "Each sweep walks the whole old generation's card table, however few cards are dirty. " +
			"Fewer sweeps would each find more.",
		Evidence: []string{fmt.Sprintf("%s took %s of thread time in %s, of which %s went on dirty cards",
			units.Plural(t.sweeps, "sweep"), units.Millis(t.pairedMs), units.Duration(t.statsMs/1000), units.Millis(t.dirtyMs))},
		Remedies: c.remedies(onlyIfCPUsAreShort(c.raiseBudget(t))),
	}
	if cleanMs >= overheadHighTime*t.statsMs {
		f.Severity = SeverityWarning
	}
	return f
}
