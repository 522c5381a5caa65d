package rules

import (
	"cmp"
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	costlyPauseShare = 0.5
	// These are parts of the pause goal.
	costlyGoalShare, costlyHighGoalShare = 0.2, 0.5
	defaultPauseGoalMs                   = 200
)

var costlyCards = &Rule{
	ID: "costly-cards",
	Threshold: fmt.Sprintf("cards are within a raised budget, yet cost at least %s of pause time and %s of the pause goal "+
		"(%d ms unless recorded) on average; a warning from %s of the goal",
		units.Percent(costlyPauseShare), units.Percent(costlyGoalShare), defaultPauseGoalMs, units.Percent(costlyHighGoalShare)),
	Why:     "Raising the budget makes `over-budget` go away without making any pause shorter.",
	needs:   func(p *pass) string { return cmp.Or(needsBudget(p), needsPauses(p)) },
	holds:   areCardsCostly,
	chart:   "pauses",
	explain: explainCostlyCards,
}

func needsPauses(p *pass) string {
	if p.pauses() == 0 {
		return "no pause lines; log gc"
	}
	return ""
}

func (p *pass) pauseGoalMs() float64 {
	return cmp.Or(p.run.Config.NumericFlag("MaxGCPauseMillis"), defaultPauseGoalMs)
}

func areCardsCostly(p *pass, t *periods.Tally) bool {
	c := &t.Cost
	leastMs := costlyGoalShare * p.pauseGoalMs()
	return !isOverBudget(p, t) && c.PauseShare() >= costlyPauseShare && c.MeanMs() >= leastMs && c.MeanBudgetMs() >= leastMs
}

func explainCostlyCards(p *pass, t *periods.Tally) *finding {
	c := &t.Cost
	f := &finding{place: c.PeakPlace, levers: []*plan.Lever{plan.FreeZones, plan.LowerBudget, plan.GrowYoung, plan.WriteLess}}
	f.Severity = severity(c.MeanMs() >= costlyHighGoalShare*p.pauseGoalMs())
	f.harm = fmt.Sprintf("cards take %s of pause time, %s a pause", units.Percent(c.PauseShare()), units.Millis(c.MeanMs()))
	f.Title = fmt.Sprintf("Cards cost %s of a pause on average, against a large budget of %s", units.Millis(c.MeanMs()), units.Millis(c.MeanBudgetMs()))
	f.Explanation = "The controller aims only at this budget. The log does not show whether it could make them cost less."
	f.note("cards cost %s of the %s in %s", units.Millis(c.Ms), units.Millis(c.PausedMs), units.Plural(c.Count, "pause"))
	return f
}
