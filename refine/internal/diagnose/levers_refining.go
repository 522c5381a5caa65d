package diagnose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// These levers change how much is refined, and by whom.

const (
	budgetFlag = "G1RSetUpdatingPauseTimePercent"
	// A step moves the budget by this factor, within these bounds.
	budgetFactor                 = 3
	defaultPercent, maxPercent   = 10, 60
	defaultBudgetMs, minBudgetMs = 20, 3
	unlockDiagnostic             = "-XX:+UnlockDiagnosticVMOptions"
)

var threadLines = []line{periods.Application, periods.Workers}

func setFlag(name string, value float64) string { return fmt.Sprintf("-XX:%s=%.0f", name, value) }

// wouldRefiningHelp reports whether the line is one that more refining can lower: in a pause it removes only pending cards.
func (s *situation) wouldRefiningHelp() bool {
	return !s.isAboutPauses() || pendingPart(s.t) >= 0.5 && !s.t.IsRefiningWasted()
}

// isBudgetUnused reports whether pauses could take many more cards than they are left.
// A stretch without a pause goes by the rest of the run.
func (s *situation) isBudgetUnused() bool { return s.budget().Ms < s.budget().BudgetMs/2 }

func (s *situation) budget() *periods.Budget {
	if s.t.Budget.Count == 0 {
		return &s.Steady.Budget
	}
	return &s.t.Budget
}

// percent returns the budget's flag. The log shows only its product with the pause goal, so unless that was recorded the goal is assumed.
func (s *situation) percent() (percent float64, isRecorded bool) {
	if _, ok := s.run.Config.Flags[budgetFlag]; ok {
		return s.run.Config.NumericFlag(budgetFlag), true
	}
	return 100 * s.budget().MeanBudgetMs() / s.goalMs(), false
}

func (s *situation) setBudget(verb string, to float64, price string) *result.Step {
	text := fmt.Sprintf("%s the budget for pending cards from %s, %s", verb, units.Millis(s.budget().MeanBudgetMs()), s.gain())
	if _, isRecorded := s.percent(); !isRecorded {
		text += "; this assumes the default pause goal"
	}
	return &result.Step{Text: text + ".", Flags: []string{setFlag(budgetFlag, to)}, Price: price}
}

// lowerBudget needs workers with time to spare, and a controller that meets its present target.
// From the default, it was found to help only with the controller of JDK 20 to 25.
var lowerBudget = &lever{id: "lower-budget", knob: "budget", burdens: threadLines, step: func(s *situation) *result.Step {
	percent, _ := s.percent()
	budgetMs, isStretched := s.budget().MeanBudgetMs(), s.t.Control.UsedAll >= s.t.Collections/2
	isHeeded := s.run.Design == result.DesignTarget || budgetMs > defaultBudgetMs
	isOutOfReach := meanGapMs(s.t) < crowdedGapMs || isMostlyExcess(s.t) && s.t.Control.OverTarget >= s.t.Control.WithTarget/2
	if !s.wouldRefiningHelp() || !isHeeded || isStretched || isOutOfReach || s.DisabledBy != "" || budgetMs < minBudgetMs || percent <= 1 {
		return nil
	}
	// A budget that pauses do not fill must come down to under what they use.
	used := min(1, s.budget().Ms/s.budget().BudgetMs)
	return s.setBudget("Lower", max(1, math.Round(min(percent, 100)*used/budgetFactor)), "more CPU for refining")
}}

// raiseBudget leaves cards to the pause, which scans each only once. From JDK 20 application threads refine when
// the backlog is at its target, which grows with the budget whatever pauses then cost. Otherwise an unused budget is large enough.
var raiseBudget = &lever{id: "raise-budget", knob: "budget", burdens: pauseLines, lengthensPauses: true, step: func(s *situation) *result.Step {
	percent, isRecorded := s.percent()
	isPointless := s.HasFixedZones || (s.line == periods.Workers || s.run.Design == result.DesignZones) && s.isBudgetUnused() && s.t.Collections > 0
	doPausesSuffer := isOverBudget(s.t) && s.budget().MeanBudgetMs() >= defaultBudgetMs*0.9
	if s.budget().Count == 0 || percent >= maxPercent || isPointless || doPausesSuffer || s.DisabledBy != "" {
		return nil
	}
	least := float64(defaultPercent)
	if !isRecorded { // so that it is a rise also where a short goal made the budget small
		least *= budgetFactor
	}
	return s.setBudget("Raise", math.Round(min(max(budgetFactor*percent, least), maxPercent)), "longer pauses")
}}

// stopRefining has no flag before JDK 20, where application threads would take the work.
var stopRefining = &lever{id: "stop-refining", knob: "budget", step: func(s *situation) *result.Step {
	arePendingCostly := s.weights[periods.Stopped]+s.weights[periods.Goal] > 0 && pendingPart(s.t) >= 0.5
	if !s.t.IsRefiningWasted() || arePendingCostly || s.run.Releases.First < 20 || s.DisabledBy != "" {
		return nil
	}
	return &result.Step{
		Text: "Switch refinement off, since it buys little here.", Price: "pauses may grow",
		Flags: []string{unlockDiagnostic, "-XX:-G1UseConcRefinement"},
	}
}}

// freeZones undoes [widenZones], or the user's own fixed zones, where they leave pauses too much.
var freeZones = &lever{id: "free-zones", knob: "budget", burdens: threadLines, step: func(s *situation) *result.Step {
	if !s.HasFixedZones || !s.wouldRefiningHelp() {
		return nil
	}
	return &result.Step{
		Text:  "Let the zones follow the budget again, " + s.gain() + ": remove the flags that fix them.",
		Flags: []string{"-XX:+G1UseAdaptiveConcRefinement"}, Price: "more CPU for refining",
	}
}}

// widenZones fixes the zones at what an unused budget can afford. These flags stop the JVM from starting from JDK 24.
var widenZones = &lever{id: "widen-zones", knob: "budget", burdens: pauseLines, lengthensPauses: true, step: func(s *situation) *result.Step {
	zones, backlog, perBuffer := s.run.Controller.Zones, s.run.Backlog, float64(s.run.Config.CardsPerBuffer())
	if s.run.Design != result.DesignZones || !s.isBefore(20) || backlog == nil || !s.isBudgetUnused() || isOverBudget(s.t) {
		return nil
	}
	// Pauses scan about 2,500 cards a millisecond, where the log does not show better.
	cardsPerMs := 2500.0
	if backlog.AtPause != nil && s.run.CardsPerUnit() == 1 {
		cardsPerMs = max(cardsPerMs, num.Divide(backlog.AtPause.Mean, s.run.CardCost.MeanMs))
	}
	// With fixed zones no worker wakes before the yellow one, so that is what a pause may find.
	yellow := math.Ceil(min(cardsPerMs*s.budget().MeanBudgetMs()/perBuffer, 1e6)/10) * 10
	if zones != nil && yellow < 2*float64(zones.Yellow)*s.run.CardsPerUnit()/perBuffer {
		return nil
	}
	return &result.Step{
		Text: "Widen the zones to what the unused budget affords, " + s.gain() + ". Drop these flags from JDK 20.",
		Flags: []string{
			"-XX:-G1UseAdaptiveConcRefinement", setFlag("G1ConcRefinementGreenZone", yellow/3),
			setFlag("G1ConcRefinementYellowZone", yellow), setFlag("G1ConcRefinementRedZone", 2*yellow),
		},
		Price: "longer pauses",
	}
}}

var enableWorkers = &lever{id: "enable-workers", knob: "workers", step: func(s *situation) *result.Step {
	if s.DisabledBy == "" || !s.wouldRefiningHelp() {
		return nil
	}
	threads := cmp.Or(float64(*num.OrZero(s.run.Config.ParallelWorkers)), math.Ceil(s.scale.CPUs), 1)
	step := &result.Step{Text: "Switch refinement on, " + s.gain() + ".", Price: "CPU for the workers"}
	if s.run.Releases.First >= 20 {
		step.Flags = []string{unlockDiagnostic, "-XX:+G1UseConcRefinement"}
	}
	step.Flags = append(step.Flags, setFlag("G1ConcRefinementThreads", threads))
	return step
}}

// lacksWorkers reports whether saturated workers are a leading cause of the line.
func (s *situation) lacksWorkers() bool {
	if s.line == periods.Application && s.t.Stats.Mutators.Ms > 0 {
		return s.t.Stats.SaturatedMutatorMs >= leadingShare*s.t.Stats.Mutators.Ms
	}
	return areSaturated(s.t) && s.wouldRefiningHelp() && (s.line == periods.Application || !s.isBudgetUnused())
}

// wouldWorkersRun is false if those there are wait for CPUs, or have one each and use it.
func (s *situation) wouldWorkersRun() bool {
	cpus := math.Floor(s.scale.CPUs)
	return s.waitShare(s.t) < starvedShare && (s.workers() < cpus || s.workers() == cpus && s.areWantedButIdle(s.t))
}

var addWorkers = &lever{id: "add-workers", knob: "workers", step: func(s *situation) *result.Step {
	if s.workers() == 0 || !s.lacksWorkers() || !s.wouldWorkersRun() {
		return nil
	}
	more := 2 * s.workers()
	if cpus := math.Floor(s.scale.CPUs); s.workers() < cpus {
		more = min(more, cpus)
	}
	return &result.Step{
		Text:  fmt.Sprintf("Go from %.0f to %.0f workers, %s.", s.workers(), more, s.gain()),
		Flags: []string{setFlag("G1ConcRefinementThreads", more)}, Price: "CPU",
	}
}}

// moreCPU is for a quota that bites, for pauses that wait for a CPU, and for saturated workers that more threads would not help.
var moreCPU = &lever{id: "more-cpu", effort: hardware, step: func(s *situation) *result.Step {
	if share := *num.OrZero(num.OrZero(s.run.CPU).ThrottledShare); share >= minCauseShare {
		return &result.Step{Text: "Raise the CPU quota, " + s.gain() + ": the JVM ran into it in " + units.Percent(share) + " of its periods.", Price: "CPU"}
	}
	isStarved := s.isAboutPauses() && s.t.Cards.StarvedMs >= leadingShare*s.t.Cards.LeastMs
	if !isStarved && (s.scale.CPUs == 0 || s.workers() == 0 || !s.lacksWorkers() || s.wouldWorkersRun()) {
		return nil
	}
	return &result.Step{Text: "Give the JVM more CPU, or run less beside it, " + s.gain() + ".", Price: "hardware"}
}}

var upgrade = &lever{id: "upgrade", effort: newJDK, step: func(s *situation) *result.Step {
	if !s.isBefore(26) || s.run.Design == result.DesignSweeps {
		return nil
	}
	return &result.Step{Text: "Move to JDK 26 or later, where application threads never refine.", Price: "an upgrade"}
}}

var measureCPU = &lever{id: "measure-cpu", effort: measurement, step: func(s *situation) *result.Step {
	if s.scale.IsMeasured(s.t) {
		return nil
	}
	return &result.Step{
		Text:    "Measure how much of the workers' time is CPU, and how much is waiting for one.",
		Command: "g1refine record -o recording.log --pid PID --for 60s", Price: "none",
	}
}}
