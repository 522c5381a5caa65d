package plan

import (
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	budgetFlag = "G1RSetUpdatingPauseTimePercent"
	// A step moves the budget by this factor, within these bounds.
	budgetFactor                 = 3
	defaultPercent, maxPercent   = 10, 60
	defaultBudgetMs, minBudgetMs = 20, 3

	// UnusedBudget is the part of their budget under which pauses leave it unused.
	UnusedBudget = 0.5
)

// IsBudgetUnused reports whether pauses could take many more cards than they are left.
func IsBudgetUnused(t *periods.Tally) bool { return t.Cost.Ms < UnusedBudget*t.Cost.BudgetMs }

// percent returns the present flag, with the pause goal that it is a part of. The log shows only their product.
func (s *situation) percent() (percent, goalMs float64, ok bool) {
	_, ok = s.run.Config.Flags[budgetFlag]
	percent, goalMs = s.run.Config.NumericFlag(budgetFlag), s.run.Config.NumericFlag("MaxGCPauseMillis")
	if goalMs == 0 {
		goalMs = num.Divide(100*s.Cost.MeanBudgetMs(), percent)
	}
	return percent, goalMs, ok && goalMs > 0
}

func setBudget(verb string, from, to, goalMs float64) (text string, flags []string) {
	return fmt.Sprintf("%s the card budget from %s to %s", verb, units.Millis(from*goalMs/100), units.Millis(to*goalMs/100)),
		[]string{fmt.Sprintf("-XX:%s=%.0f", budgetFlag, to)}
}

// LowerBudget has more cards refined before a pause. It needs workers with time to spare.
// It was found to help only with the controller of JDK 20 to 25.
var LowerBudget = &Lever{id: "lower-budget", knob: "budget", step: func(s *situation) *result.Step {
	isStretched := s.Control.UsedAll >= s.Tally.Collections/2
	if s.Cost.MeanBudgetMs() < minBudgetMs || isStretched || s.run.Design != result.DesignTarget || AreCardsMinor(s.run) {
		return nil
	}
	const gain = ", so that pauses find fewer cards and get shorter"
	step := &result.Step{Price: "more refining, which costs CPU and can cost throughput"}
	percent, goalMs, ok := s.percent()
	switch {
	case !ok:
		step.Text = fmt.Sprintf("Lower the card budget of %s%s: %s, and set a third of it.", units.Millis(s.Cost.MeanBudgetMs()), gain, lookUp(budgetFlag))
	case percent <= 1:
		return nil
	default:
		step.Text, step.Flags = setBudget("Lower", percent, max(1, math.Round(percent/budgetFactor)), goalMs)
		step.Text += gain + "."
	}
	return step
}}

// RaiseBudget leaves cards to the pause, which scans each only once. It is a trade and never a cure, so
// it is for measured CPU or application time only, and not where pauses already suffer at a usual budget.
var RaiseBudget = &Lever{id: "raise-budget", knob: "budget", step: func(s *situation) *result.Step {
	budgetMs := s.Cost.MeanBudgetMs()
	// Application threads refine when the backlog is at its target, which grows with the budget, whatever pauses then cost.
	doMutatorsRefine := s.Stats.MutatorShare() >= periods.MaterialMutatorShare
	isPointless := IsBudgetUnused(s.Tally) && s.Tally.Collections > 0 && !doMutatorsRefine
	doPausesSuffer := s.isOverBudget && budgetMs >= defaultBudgetMs*0.9
	if s.Cost.Count == 0 || isPointless || doPausesSuffer || s.run.Design == result.DesignZones {
		return nil
	}
	gain := ", so that the workers use less CPU"
	if doMutatorsRefine {
		gain = ", so that application threads refine less and get more done"
	}
	const onlyIf = "Only if that matters more than pauses: "
	step := &result.Step{Price: "longer pauses; it makes none shorter"}
	percent, goalMs, ok := s.percent()
	switch {
	case !ok:
		step.Text = fmt.Sprintf("Raise the card budget of %s%s. %s%s, and raise it.", units.Millis(budgetMs), gain, onlyIf, lookUp(budgetFlag))
	case percent >= maxPercent:
		return nil
	default:
		step.Text, step.Flags = setBudget("Raise", percent, min(max(budgetFactor*percent, defaultPercent), maxPercent), goalMs)
		step.Text += gain + ", but only if that matters more than pauses."
	}
	return step
}}

// FreeZones undoes [WidenZones], or the user's own fixed zones, where they leave pauses too much.
var FreeZones = &Lever{id: "free-zones", knob: "budget", step: func(s *situation) *result.Step {
	if !s.HasFixedZones || AreCardsMinor(s.run) {
		return nil
	}
	return &result.Step{
		Text: "Let the zones follow the budget again, so that pauses find fewer cards and get shorter: " +
			"remove -XX:-G1UseAdaptiveConcRefinement, and the flags that set the zones.",
		Flags: []string{"-XX:+G1UseAdaptiveConcRefinement"},
		Price: "more refining, which costs CPU and can cost throughput",
	}
}}

// WidenZones fixes the zones at what an unused budget can afford. These flags are ignored from
// JDK 20, and stop the JVM from starting from 24.
var WidenZones = &Lever{id: "widen-zones", knob: "budget", step: func(s *situation) *result.Step {
	last, zones, backlog := s.run.Releases.Last, s.run.Controller.Zones, s.run.Backlog
	if s.run.Design != result.DesignZones || last == nil || *last > 19 || backlog == nil || !IsBudgetUnused(s.Tally) || s.isOverBudget {
		return nil
	}
	// Pauses scan about 2,500 cards a millisecond, where the log does not show better.
	cardsPerMs := 2500.0
	if backlog.AtPause != nil && s.run.CardsPerUnit() == 1 {
		cardsPerMs = max(cardsPerMs, num.Divide(backlog.AtPause.Mean, s.run.CardCost.MeanMs))
	}
	// With fixed zones no worker wakes before the yellow one, so that is what a pause may find.
	yellow := math.Ceil(min(cardsPerMs*s.Cost.MeanBudgetMs()/float64(s.run.Config.CardsPerBuffer()), 1e6)/10) * 10
	if zones != nil && yellow < 2*float64(zones.Yellow)*s.run.CardsPerUnit()/float64(s.run.Config.CardsPerBuffer()) {
		return nil
	}
	gain := "the workers refine less; whether that frees CPU that you need is for g1refine tune to show"
	if s.run.MutatorShare() != nil && *s.run.MutatorShare() >= periods.MaterialMutatorShare {
		gain = "application threads refine less and get more done"
	} else if s.run.CPU != nil {
		gain = "the workers use less CPU"
	}
	return &result.Step{
		Text: "Fix the zones at what the unused budget can afford, so that " + gain + ". Drop these flags before moving to JDK 20 or later.",
		Flags: []string{
			"-XX:-G1UseAdaptiveConcRefinement", fmt.Sprintf("-XX:G1ConcRefinementGreenZone=%.0f", yellow/3),
			fmt.Sprintf("-XX:G1ConcRefinementYellowZone=%.0f", yellow), fmt.Sprintf("-XX:G1ConcRefinementRedZone=%.0f", 2*yellow),
		},
		Price: "longer pauses, with cards at up to twice the budget if the workers fall behind; and zones that no longer follow the load",
	}
}}
