package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	costShare       = 0.10
	costHighShare   = 0.25
	costUnusedShare = 0.5
)

var refinementCost = &Rule{
	ID:        "refinement-cost",
	Threshold: "refining takes at least " + units.Percent(costShare) + " of all CPUs' elapsed time; a warning from " + units.Percent(costHighShare) + ", or if pauses use under half their budget",
	Why:       "G1 aims to spend under a tenth of the time on all of GC. An unused budget means that the work buys nothing that was asked for.",
	lacks:     lacksCPUs, weigh: weighCost, holds: isCostly, explain: explainCost,
}

func lacksCPUs(p *pass) string {
	switch last := p.run.Releases.Last; {
	case p.cpus() == 0 && last != nil && *last < 15:
		return "before JDK 15 the number of CPUs is not logged; g1refine record --pid fetches it"
	case p.cpus() == 0:
		return "the number of CPUs is not logged; log gc+init"
	case p.run.StartS == nil:
		return needsClock
	case p.stats().Concurrent != nil:
		return p.lacksLength(p.steady.withStats)
	}
	return lacksTimedSpans(p)
}

func weighCost(t *tally) float64 {
	if busy, elapsed := t.threadMs(); busy >= costShare*elapsed {
		return busy
	}
	return 0
}

func machineShare(t *tally, cpus uint64) float64 {
	busy, elapsed := t.threadMs()
	return num.Divide(busy, elapsed*float64(cpus))
}

func isCostly(t *tally, cpus uint64) bool { return machineShare(t, cpus) >= costShare }

func explainCost(p *pass, t *tally) *result.Finding {
	share := machineShare(t, p.cpus())
	busy, elapsed := t.threadMs()
	f := &result.Finding{
		Severity: result.SeverityInfo,
		Title:    "Refining takes " + units.Percent(share) + " of the machine's elapsed time",
		Explanation: "This is elapsed time, not CPU time: a thread that waits for a CPU still accrues it. " +
			"Cards left for the pause are scanned once, however often they are dirtied.",
		Evidence: []string{fmt.Sprintf("threads refined for %s in %s on %s",
			units.Duration(busy/1000), units.Duration(elapsed/1000), units.Plural(float64(p.cpus()), "CPU"))},
		Remedies: remedies(onlyIfCPUsAreShort(p.widenZones(t)), onlyIfCPUsAreShort(p.raiseBudget(t))),
	}
	isUnused := t.costMs < costUnusedShare*t.budgetMs
	if t.budgetMs > 0 {
		f.Evidence = append(f.Evidence, "pauses use "+units.Percent(t.costMs/t.budgetMs)+" of their card budget")
	}
	if isUnused {
		f.Title += ", while the pause budget goes unused"
	}
	if isUnused || share >= costHighShare {
		f.Severity = result.SeverityWarning
	}
	return f
}
