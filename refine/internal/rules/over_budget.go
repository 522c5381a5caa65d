package rules

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	overBudgetCount  = 2
	overBudgetPauses = 0.05
	overBudgetExcess = 0.25
	// It is critical if the mean cost is so many times the budget, and so much more than it.
	overBudgetCritical   = 4
	overBudgetCriticalMs = 10
)

var overBudget = &Rule{
	ID: "over-budget",
	Threshold: fmt.Sprintf("in at least %d pauses, and %s of them, cards cost over %d times the budget and %d ms more than it, and "+
		"the excess is at least %s of all the budget; critical if the mean is %d times the budget and %d ms more",
		overBudgetCount, units.Percent(overBudgetPauses), causes.OverBudgetFactor, causes.MinExcessMs,
		units.Percent(overBudgetExcess), overBudgetCritical, overBudgetCriticalMs),
	Why:     "The controller aims at the budget, so about half of a healthy JVM's pauses exceed it a little.",
	needs:   needsBudget,
	holds:   isOverBudget,
	chart:   "pauses",
	explain: explainOverBudget,
}

func isOverBudget(_ *pass, t *periods.Tally) bool {
	c := &t.Cost
	return c.FarOver >= max(overBudgetCount, overBudgetPauses*c.Count) && c.ExcessMs >= overBudgetExcess*c.BudgetMs
}

func explainOverBudget(p *pass, t *periods.Tally) *finding {
	c := &t.Cost
	budget := units.Millis(c.MeanBudgetMs())
	f := &finding{place: c.PeakPlace, from: c.FarOverFrom, to: c.FarOverTo, harm: fmt.Sprintf("cards are far over their %s budget in %s of %s, by %s on average",
		budget, units.Count(c.FarOver), units.Plural(c.Count, "pause"), units.Millis(c.ExcessMs/c.FarOver))}
	f.Severity = result.SeverityWarning
	if c.BudgetMs > 0 && c.Ms >= overBudgetCritical*c.BudgetMs && c.MeanMs()-c.MeanBudgetMs() >= overBudgetCriticalMs {
		f.Severity = result.SeverityCritical
	}
	f.Title = fmt.Sprintf("Cards cost up to %s of a pause, against a budget of %s", units.Millis(c.PeakMs), budget)
	f.note("%s of %s cost over %d times the budget, and %d ms more than it",
		units.Count(c.FarOver), units.Plural(c.Count, "pause"), causes.OverBudgetFactor, causes.MinExcessMs)
	f.note("the mean cost of all %s is %s", units.Count(c.Count), units.Millis(c.MeanMs()))
	if c.BudgetMs > 0 {
		f.Evidence[1] += fmt.Sprintf(", %s times the budget; the worst is %s times it", units.Number(c.Ms/c.BudgetMs), units.Number(c.PeakMs/c.MeanBudgetMs()))
	}
	for i, cause := range causes.All {
		if blame := &c.ByCause[i]; blame.Pauses > 0 {
			f.blame(cause.ID, blame.ExcessMs/c.ExcessMs, causeText(cause, blame, c), p.leverAgainst(cause, t)...)
		}
	}
	f.levers = append(f.levers, plan.LookElsewhere, plan.WriteLess)
	f.Explanation = "A pause must scan the cards that refinement has left. One pause can have several causes."
	if share := c.UnexplainedMs / c.ExcessMs; share >= minCauseShare {
		f.Explanation = "For " + units.Percent(share) + " of the time over budget, the log does not show why" + p.whatWouldShow(t) + "."
	}
	return f
}

func causeText(cause *causes.Cause, blame *periods.Blame, of *periods.Cost) string {
	example := "One"
	if id := blame.Example.Collection.ID; id.IsKnown {
		example = fmt.Sprintf("GC(%d)", id.Value)
	}
	if backlog := causes.Backlog(&blame.Example.Collection); backlog != "" && cause != causes.CPUStarved && cause != causes.BudgetZero {
		example += " found " + backlog
	}
	return fmt.Sprintf("%s in %s of the %s, with %s of the time over budget. %s: %s", cause.Brief, units.Count(blame.Pauses),
		units.Plural(of.FarOver, "pause"), units.Percent(roundShare(blame.ExcessMs/of.ExcessMs)), example, cause.Evidence(blame.Example))
}

func (p *pass) leverAgainst(cause *causes.Cause, t *periods.Tally) []*plan.Lever {
	switch cause {
	case causes.Disabled:
		return []*plan.Lever{plan.EnableWorkers}
	case causes.Saturated:
		return []*plan.Lever{p.moreCapacity(t), plan.GrowYoung}
	case causes.CPUStarved:
		return []*plan.Lever{plan.MoreCPU}
	case causes.TargetTooHigh:
		return []*plan.Lever{plan.FreeZones, plan.LowerBudget}
	case causes.CameEarly, causes.NoTimeBetweenPauses, causes.SweepUnfinished, causes.DirtiedTooLate:
		return []*plan.Lever{plan.GrowYoung}
	default:
		return nil
	}
}

func (p *pass) whatWouldShow(t *periods.Tally) string {
	switch {
	case p.run.Design != result.DesignZones && t.Control.Decisions == 0:
		return "; " + needsDecisions
	case p.pauses() == 0:
		return "; log the pauses, with gc and gc+cpu"
	case !p.maxWorkers().IsKnown && p.run.Design != result.DesignZones:
		return "; " + p.needsHeader("the number of workers")
	case !p.HasPauseCPU:
		return "; log gc+cpu to see whether the pauses were short of CPU"
	default:
		return ""
	}
}

// putsOverBudget reports whether pauses in a stretch are over budget, and that is largely for this cause.
func (p *pass) putsOverBudget(t *periods.Tally, cause *causes.Cause) bool {
	return isOverBudget(p, t) && t.Cost.ByCause[slices.Index(causes.All[:], cause)].ExcessMs >= leadingShare*t.Cost.ExcessMs
}
