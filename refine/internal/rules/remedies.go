package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Each function here returns a remedy, or nil where it does not fit the run or its JDK.

func remedies(candidates ...*result.Remedy) []result.Remedy {
	remedies := []result.Remedy{}
	for _, r := range candidates {
		if r != nil {
			r.Flags = append([]string{}, r.Flags...)
			remedies = append(remedies, *r)
		}
	}
	// What a flag can do comes before what takes hardware or an upgrade.
	slices.SortStableFunc(remedies, func(a, b result.Remedy) int { return min(len(b.Flags), 1) - min(len(a.Flags), 1) })
	return remedies
}

// onlyIfCPUsAreShort qualifies a remedy that frees the workers' CPU. With a CPU to
// spare for them it makes an application slower, by its longer pauses.
func onlyIfCPUsAreShort(r *result.Remedy) *result.Remedy {
	if r != nil && len(r.Flags) > 0 {
		r.Text = "Only if the CPU is needed elsewhere; with a CPU to spare, change nothing. " + r.Text
	}
	return r
}

// isAtMost reports whether the run is certainly from this release or an older one.
func (p *pass) isAtMost(release int) bool {
	return p.run.Releases.Last != nil && *p.run.Releases.Last <= release
}

const (
	defaultBudgetPercent = 10
	maxBudgetPercent     = 60
	// budgetHeadroom keeps the new budget over the cost's own variation.
	budgetHeadroom = 1.5
)

// budgetRemedy asks for a budget of wantedMs. The log shows only the product of
// the pause goal and the percentage, so the flag assumes that one is at its default.
func (p *pass) budgetRemedy(t *tally, wantedMs float64, purpose, price string) *result.Remedy {
	if t.withBudget == 0 {
		return &result.Remedy{Text: "Raise the card budget " + purpose + ".", Flags: []string{"-XX:G1RSetUpdatingPauseTimePercent=30"}, Price: price}
	}
	budgetMs := t.budgetMs / t.withBudget
	const defaultPauseGoalMs = 200
	percentNow := p.flag("G1RSetUpdatingPauseTimePercent").Or(num.Known(float64(defaultBudgetPercent))).Value
	goalMs := num.Divide(budgetMs*100, percentNow)
	if goalMs < 1 {
		goalMs = defaultPauseGoalMs
	}
	goalMs = p.flag("MaxGCPauseMillis").Or(num.Known(goalMs)).Value
	wanted := min(math.Ceil(num.Divide(max(wantedMs, 2*budgetMs), goalMs)*20)*5, maxBudgetPercent)
	if wanted <= percentNow && percentNow >= maxBudgetPercent || budgetMs >= defaultPauseGoalMs*maxBudgetPercent/100 {
		return &result.Remedy{Text: "The card budget is already " + units.Millis(budgetMs) + "; only a longer MaxGCPauseMillis can raise it much.", Price: price}
	}
	assumption := ""
	if p.run.Config.Flags == nil && math.Abs(budgetMs-defaultPauseGoalMs*defaultBudgetPercent/100) > 1 {
		assumption = " The flag assumes that the percentage is now 10; if it is lower, a smaller value will do."
	}
	return &result.Remedy{
		Text:  fmt.Sprintf("Raise the card budget from %s towards an estimated %s ms, %s.", units.Millis(budgetMs), units.Count(max(wantedMs, 2*budgetMs, 1)), purpose) + assumption,
		Flags: []string{fmt.Sprintf("-XX:G1RSetUpdatingPauseTimePercent=%.0f", max(wanted, 2*defaultBudgetPercent))},
		Price: price,
	}
}

// raiseBudget leaves cards to the pause, which scans each only once. With zones
// it does little while the budget goes unused, as those grow only a tenth a pause.
func (p *pass) raiseBudget(t *tally) *result.Remedy {
	switch {
	case p.run.Design == result.DesignZones && t.costMs < costUnusedShare*t.budgetMs:
		return nil
	case p.run.Design == result.DesignSweeps:
		return &result.Remedy{
			Text: "Leave the card budget as it is: with sweeps, raising it frees the workers' CPU, " +
				"but lengthens pauses and makes the application no faster.",
			Price: "none",
		}
	}
	return p.budgetRemedy(t, budgetHeadroom*num.Divide(t.unrefinedMs, t.withBudget), "so that fewer cards need refining", "longer pauses")
}

func (p *pass) meetableBudget(t *tally) *result.Remedy {
	wantedMs := budgetHeadroom * max(num.Divide(t.unrefinedMs, t.withBudget), num.Divide(t.farOverMs, t.farOver))
	return p.budgetRemedy(t, wantedMs, "so that it can be met and threads stop refining in vain",
		"pauses get no shorter, and may get longer; it saves CPU, which speeds the application up only if CPUs are short")
}

// widenZones sets zones that the budget can afford. These flags are ignored from
// JDK 20, and stop the JVM from starting from 24.
func (p *pass) widenZones(t *tally) *result.Remedy {
	if p.run.Design != result.DesignZones || !p.isAtMost(19) || t.withBudget == 0 || t.costMs >= costUnusedShare*t.budgetMs {
		return nil
	}
	// Pauses scan about 2,500 cards a millisecond, where the log does not show better.
	cardsPerMs := 2500.0
	if p.backlogUnit() == "cards" && p.run.Backlog.AtPause != nil {
		cardsPerMs = max(cardsPerMs, num.Divide(p.run.Backlog.AtPause.Mean, p.run.CardCost.MeanMs))
	}
	green := math.Ceil(min(cardsPerMs*t.budgetMs/t.withBudget/result.CardsPerBuffer, 1e6)/10) * 10
	var current float64
	if zones := p.run.Controller.Zones; zones != nil {
		current = float64(zones.Green)
	}
	if p.backlogUnit() != "buffers" {
		current /= result.CardsPerBuffer
	}
	if green < 2*current {
		return nil
	}
	return &result.Remedy{
		Text: "Fix the zones at what the unused budget can afford, since adaptive ones grow only a tenth with each pause. " +
			"Drop these flags before moving to JDK 20 or later.",
		Flags: []string{
			"-XX:-G1UseAdaptiveConcRefinement", fmt.Sprintf("-XX:G1ConcRefinementGreenZone=%.0f", green),
			fmt.Sprintf("-XX:G1ConcRefinementYellowZone=%.0f", 3*green), fmt.Sprintf("-XX:G1ConcRefinementRedZone=%.0f", 6*green),
		},
		Price: "longer pauses, and zones that no longer follow the load",
	}
}

// addThreads is for saturated workers only, and only if there are CPUs to run more.
func (p *pass) addThreads() *result.Remedy {
	workers, cpus := p.maxWorkers(), optional(p.run.Config.CPUs)
	switch {
	case !workers.IsKnown || !cpus.IsKnown:
		return &result.Remedy{Text: "If CPUs are free, raise G1ConcRefinementThreads; if not, give the JVM more CPUs.", Price: "CPU"}
	case workers.Value >= cpus.Value:
		return &result.Remedy{Text: "Give the JVM more CPUs: it already has a worker for each.", Price: "hardware"}
	}
	return &result.Remedy{
		Text:  "If CPUs are free, add workers.",
		Flags: []string{fmt.Sprintf("-XX:G1ConcRefinementThreads=%d", min(2*workers.Value, cpus.Value))},
		Price: "CPU; where the application already fills every CPU, it gains nothing",
	}
}

func (p *pass) fewerThreads() *result.Remedy {
	workers, cpus := p.maxWorkers(), optional(p.run.Config.CPUs)
	if cpus.Value == 0 || workers.Value <= cpus.Value {
		return &result.Remedy{Text: "Give the JVM more CPUs, or run less beside it.", Price: "hardware"}
	}
	return &result.Remedy{
		Text:  "Use no more workers than there are CPUs.",
		Flags: []string{fmt.Sprintf("-XX:G1ConcRefinementThreads=%d", cpus.Value)},
		Price: "a burst of cards takes longer to work off",
	}
}

func (p *pass) enableWorkers() *result.Remedy {
	remedy := &result.Remedy{
		Text:  "Switch refinement on: remove -XX:G1ConcRefinementThreads=0.",
		Price: "CPU for the workers, and often some throughput",
	}
	if threads := optional(p.run.Config.ParallelWorkers).Or(optional(p.run.Config.CPUs)); threads.Value > 0 {
		remedy.Flags = []string{fmt.Sprintf("-XX:G1ConcRefinementThreads=%d", threads.Value)}
	}
	if p.run.Releases.First >= 20 {
		remedy.Text = "Switch refinement on: remove -XX:-G1UseConcRefinement or -XX:G1ConcRefinementThreads=0."
		remedy.Flags = append([]string{"-XX:+UnlockDiagnosticVMOptions", "-XX:+G1UseConcRefinement"}, remedy.Flags...)
	}
	return remedy
}

// growYoung spaces collections out, if the young generation is small beside the heap.
func (p *pass) growYoung(t *tally) *result.Remedy {
	const smallYoung, largerYoung = 0.1, 0.2
	remedy := &result.Remedy{
		Text:  "Enlarge the young generation, so that pauses come less often; remove any -Xmn or G1NewSizePercent that keeps it small.",
		Price: "memory, and longer single pauses",
	}
	heapMB := float64(optional(p.run.Config.HeapMB).Value)
	if heapMB == 0 {
		return remedy
	}
	if num.Divide(t.reclaimedMB, t.collections) >= smallYoung*heapMB {
		return nil
	}
	remedy.Flags = []string{fmt.Sprintf("-XX:NewSize=%.0fm", math.Ceil(largerYoung*heapMB))}
	return remedy
}

func (p *pass) upgradeController() *result.Remedy {
	if p.run.Design != result.DesignZones {
		return nil
	}
	return &result.Remedy{Text: "Move to JDK 21 or later, whose controller runs workers in longer stretches.", Price: "an upgrade"}
}
