package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	overBudgetFactor   = 2
	overBudgetPauses   = 0.05
	overBudgetExcess   = 0.25
	overBudgetCritical = 4
)

var overBudget = &Rule{
	ID:        "over-budget",
	Threshold: "at least " + units.Percent(overBudgetPauses) + " of pauses cost over twice the budget and 1 ms more than it, and their excess is at least " + units.Percent(overBudgetExcess) + " of all the budget",
	Why:       "The controller aims at the budget, so about half of a healthy JVM's pauses exceed it a little. Critical if the mean is 4 times it and 10 ms more.",
	lacks:     lacksBudget, weigh: func(t *tally) float64 { return t.farOverMs }, holds: isOverBudget, explain: explainOverBudget,
}

func lacksBudget(p *pass) string {
	if p.run.CardCost == nil || p.run.CardCost.BudgetMs == nil {
		return "no lines with card cost and budget; log gc+ergo+refine=trace"
	}
	return p.lacksLength(p.steady.withBudget)
}

func isOverBudget(t *tally, _ uint64) bool {
	return t.farOver >= 2 && t.farOver >= overBudgetPauses*t.withBudget && t.farOverMs >= overBudgetExcess*t.budgetMs
}

func explainOverBudget(p *pass, t *tally) *result.Finding {
	budgetMs := t.budgetMs / t.withBudget
	f := &result.Finding{
		Severity: result.SeverityWarning,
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
			f.Severity = result.SeverityCritical
		}
	}
	isDisabled := p.DisabledBy != ""
	switch {
	case isDisabled:
		f.Explanation = "Refinement is switched off, so pauses find the cards unrefined."
		f.Remedies = remedies(p.enableWorkers())
	case t.farOverHurried >= t.farOver/2:
		f.Explanation = "There is no time between pauses: the next one comes before refinement can work off the backlog."
		f.Evidence = append(f.Evidence, units.Count(t.farOverHurried)+" of them came within 50 ms of the pause before")
		f.Remedies = remedies(p.growYoung(t), p.meetableBudget(t))
	case t.farOverSaturated >= t.farOver/2:
		f.Explanation = "The workers are saturated: all of them run, and cannot bring the backlog down to what this budget allows."
		f.Evidence = append(f.Evidence, "every worker was busy before "+units.Count(t.farOverSaturated)+" of them")
		f.Remedies = remedies(p.addThreads(), p.meetableBudget(t))
	default:
		f.Explanation = "There is no time to refine the last cards: what is dirtied just before a pause, " +
			"after the controller last acted, already costs more than this budget allows."
		f.Evidence = append(f.Evidence, p.workerUse(t)...)
		f.Remedies = remedies(p.meetableBudget(t))
	}
	return f
}
