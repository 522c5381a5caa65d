package rules

import (
	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
)

var refinementDisabled = &Rule{
	ID:        "refinement-disabled",
	Threshold: "the header, the flags or the controller's lines show that there are no workers",
	Why:       "Idle workers, or workers that are not logged, do not count.",
	needs: func(p *pass) string {
		if p.DisabledBy != "" || p.HasWorkers {
			return ""
		}
		return p.needsHeader("whether there are workers")
	},
	chart:   "balance",
	explain: explainDisabled,
}

func explainDisabled(p *pass, _ *periods.Tally) *finding {
	if p.DisabledBy == "" {
		return nil
	}
	f := &finding{harm: "concurrent refinement is switched off", place: p.DisabledAt}
	f.Severity, f.Title = result.SeverityWarning, "Concurrent refinement is switched off"
	f.Explanation = "Every card is left to pauses or to application threads. If that is for throughput, and pauses are short enough, leave it."
	f.Evidence = []string{p.DisabledBy}
	f.blame(causes.Disabled.ID, 1, "there are no workers: "+p.DisabledBy, plan.EnableWorkers)
	return f
}
