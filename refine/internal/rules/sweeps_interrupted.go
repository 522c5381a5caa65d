package rules

import (
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	interruptedPauses = 0.5
)

var sweepsInterrupted = &Rule{
	ID:        "sweeps-interrupted",
	Threshold: "at least half of the pauses, and 3 or more, cut a sweep short; a warning if pauses are over budget too",
	Why:       "Some interruptions are by design.",
	designs:   withSweeps, lacks: lacksSweeps, weigh: func(t *tally) float64 { return t.sweeps.Interrupted * (1 + t.costMs) },
	holds: areSweepsInterrupted, explain: explainInterruptions,
}

func lacksSweeps(p *pass) string {
	if (p.run.Sweeps == nil || p.run.Sweeps.WallMs == nil) && p.run.Controller.WantedThreads == nil {
		return "no sweep lines; log gc+refine=debug"
	}
	if p.Collections == 0 {
		return "no pauses; log gc"
	}
	return p.lacksLength(p.steady.collections)
}

func areSweepsInterrupted(t *tally, _ uint64) bool {
	return t.sweeps.Interrupted >= math.Max(3, interruptedPauses*t.collections)
}

func explainInterruptions(p *pass, t *tally) *result.Finding {
	f := &result.Finding{
		Severity:    result.SeverityInfo,
		Title:       "Pauses keep cutting sweeps short",
		Explanation: "A pause that finds a sweep under way must take over the rest of it.",
		Evidence: []string{fmt.Sprintf("%s of %s interrupted one of %s",
			units.Count(t.sweeps.Interrupted), units.Plural(t.collections, "pause"), units.Plural(t.sweeps.Count, "sweep"))},
		Remedies: remedies(p.growYoung(t), onlyIfCPUsAreShort(p.raiseBudget(t))),
	}
	if p.holds(overBudget) {
		f.Severity = result.SeverityWarning
		f.Evidence = append(f.Evidence, "pauses are over their card budget too")
	}
	return f
}
