package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const pausedForCards = 0.25

var frequentPauses = &Rule{
	ID:        "frequent-pauses",
	Threshold: "cards are within their budget, yet pauses come so often that cards take at least " + units.Percent(pausedForCards) + " of the elapsed time",
	Why:       "The budget is for one pause, and says nothing of how many there are.",
	needs: func(p *pass) string {
		if !p.isTimed() {
			return needsClock
		}
		return needsBudget(p)
	},
	holds: func(p *pass, t *periods.Tally) bool {
		return !isOverBudget(p, t) && !areCardsCostly(p, t) && cardTimeShare(t) >= pausedForCards
	},
	chart:   "pauses",
	explain: explainFrequentPauses,
}

func cardTimeShare(t *periods.Tally) float64 { return min(1, num.Divide(t.Cost.Ms, 1000*t.Seconds)) }

func explainFrequentPauses(_ *pass, t *periods.Tally) *finding {
	f := &finding{levers: []*plan.Lever{plan.GrowYoung, plan.WriteLess}}
	f.harm = "cards keep the application paused for " + units.Percent(cardTimeShare(t)) + " of the time"
	f.Severity, f.Title = result.SeverityWarning, units.Capital(f.harm)
	f.Explanation = fmt.Sprintf("They cost only %s a pause, but there are %s a second.", units.Millis(t.Cost.MeanMs()), units.Amount(t.Cost.Count/t.Seconds, "pause"))
	f.note("cards cost %s in %s, over %s", units.Millis(t.Cost.Ms), units.Plural(t.Cost.Count, "pause"), units.Duration(t.Seconds))
	return f
}
