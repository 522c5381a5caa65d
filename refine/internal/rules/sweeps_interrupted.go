package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/units"
)

const interruptedPauses, minInterrupted = 0.5, 3

var sweepsInterrupted = &Rule{
	ID: "sweeps-interrupted",
	Threshold: fmt.Sprintf("at least %s of the pauses, and %d or more, cut a sweep short; a warning if that puts pauses over budget",
		units.Percent(interruptedPauses), minInterrupted),
	Why:     "Some interruptions are by design.",
	designs: withSweeps,
	needs: func(p *pass) string {
		if !p.hasSweepLines() {
			return needsSweeps(p)
		}
		return p.needsCollections(p.steady.Collections)
	},
	mayHide: never,
	holds: func(_ *pass, t *periods.Tally) bool {
		return t.Sweeps.Interrupted >= max(minInterrupted, interruptedPauses*t.Collections)
	},
	chart:   "timeline",
	explain: explainInterruptions,
}

func explainInterruptions(p *pass, t *periods.Tally) *finding {
	f := &finding{harm: "pauses cut sweeps short", levers: []*plan.Lever{plan.GrowYoung, plan.LookElsewhere}}
	f.Severity = severity(p.putsOverBudget(t, causes.SweepUnfinished))
	f.Title = fmt.Sprintf("%s of %s cut a sweep short", units.Count(min(t.Sweeps.Interrupted, t.Collections)), units.Plural(t.Collections, "pause"))
	f.Explanation = "A pause that finds a sweep under way must take over the rest of it."
	f.note("%s of %s were interrupted", units.Count(t.Sweeps.Interrupted), units.Plural(t.Sweeps.Count, "sweep"))
	return f
}
