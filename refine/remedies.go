package refine

import (
	"fmt"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/units"
)

// Each function here returns a remedy, or nil where it does not fit the run or its JDK.

func (c *casefile) remedies(candidates ...*Remedy) []Remedy {
	var remedies []Remedy
	for _, r := range candidates {
		if r != nil {
			r.Flags = append([]string{}, r.Flags...)
			remedies = append(remedies, *r)
		}
	}
	// What a flag can do comes before what takes hardware or an upgrade.
	slices.SortStableFunc(remedies, func(a, b Remedy) int { return min(len(b.Flags), 1) - min(len(a.Flags), 1) })
	return remedies
}

// onlyIfCPUsAreShort qualifies a remedy that frees the workers' CPU. With a CPU to
// spare for them it makes an application slower, by its longer pauses.
func onlyIfCPUsAreShort(r *Remedy) *Remedy {
	if r != nil && len(r.Flags) > 0 {
		r.Text = "Only if the CPU is needed elsewhere; with a CPU to spare, change nothing. " + r.Text
	}
	return r
}

// isAtMost reports whether the run is certainly from this release or an older one.
func (c *casefile) isAtMost(release int) bool {
	return c.out.Releases.Last != nil && *c.out.Releases.Last <= release
}

const (
	defaultBudgetPercent = 10
	maxBudgetPercent     = 60
	// budgetHeadroom keeps the new budget over the cost's own variation.
	budgetHeadroom = 1.5
)

// budgetRemedy asks for a budget of wantedMs. The log shows only the product of
// the pause goal and the percentage, so the flag assumes that one is at its default.
func (c *casefile) budgetRemedy(t *tally, wantedMs float64, purpose, price string) *Remedy {
	if t.withBudget == 0 {
		return &Remedy{Text: "Raise the card budget " + purpose + ".", Flags: []string{"-XX:G1RSetUpdatingPauseTimePercent=30"}, Price: price}
	}
	budgetMs := t.budgetMs / t.withBudget
	const defaultPauseGoalMs = 200
	percentNow := c.header.numericFlag("G1RSetUpdatingPauseTimePercent").or(known(float64(defaultBudgetPercent))).value
	goalMs := num.Divide(budgetMs*100, percentNow)
	if goalMs < 1 {
		goalMs = defaultPauseGoalMs
	}
	goalMs = c.header.numericFlag("MaxGCPauseMillis").or(known(goalMs)).value
	wanted := min(math.Ceil(num.Divide(max(wantedMs, 2*budgetMs), goalMs)*20)*5, maxBudgetPercent)
	if wanted <= percentNow && percentNow >= maxBudgetPercent || budgetMs >= defaultPauseGoalMs*maxBudgetPercent/100 {
		return &Remedy{Text: "The card budget is already " + units.Millis(budgetMs) + "; only a longer MaxGCPauseMillis can raise it much.", Price: price}
	}
	assumption := ""
	if c.header.flags == nil && math.Abs(budgetMs-defaultPauseGoalMs*defaultBudgetPercent/100) > 1 {
		assumption = " The flag assumes that the percentage is now 10; if it is lower, a smaller value will do."
	}
	return &Remedy{
		Text:  fmt.Sprintf("Raise the card budget from %s towards an estimated %s ms, %s.", units.Millis(budgetMs), units.Count(max(wantedMs, 2*budgetMs, 1)), purpose) + assumption,
		Flags: []string{fmt.Sprintf("-XX:G1RSetUpdatingPauseTimePercent=%.0f", max(wanted, 2*defaultBudgetPercent))},
		Price: price,
	}
}

// raiseBudget leaves cards to the pause, which scans each only once. With zones
// it does little while the budget goes unused, as those grow only a tenth a pause.
func (c *casefile) raiseBudget(t *tally) *Remedy {
	switch {
	case c.out.Design == DesignZones && t.costMs < costUnusedShare*t.budgetMs:
		return nil
	case c.out.Design == DesignSweeps:
		return &Remedy{
			Text: "Leave the card budget as it is: with sweeps, raising it frees the workers' CPU, " +
				"but lengthens pauses and makes the application no faster.",
			Price: "none",
		}
	}
	return c.budgetRemedy(t, budgetHeadroom*num.Divide(t.unrefinedMs, t.withBudget), "so that fewer cards need refining", "longer pauses")
}

func (c *casefile) meetableBudget(t *tally) *Remedy {
	wantedMs := budgetHeadroom * max(num.Divide(t.unrefinedMs, t.withBudget), num.Divide(t.farOverMs, t.farOver))
	return c.budgetRemedy(t, wantedMs, "so that it can be met and threads stop refining in vain",
		"pauses get no shorter, and may get longer; it saves CPU, which speeds the application up only if CPUs are short")
}

// widenZones sets zones that the budget can afford. These flags are ignored from
// JDK 20, and stop the JVM from starting from 24.
func (c *casefile) widenZones(t *tally) *Remedy {
	atPause := &c.controller.atPause
	if c.out.Design != DesignZones || !c.isAtMost(19) || t.withBudget == 0 || t.costMs >= costUnusedShare*t.budgetMs {
		return nil
	}
	// Pauses scan about 2,500 cards a millisecond, where the log does not show better.
	cardsPerMs := 2500.0
	if atPause.count > 0 && c.header.countsCards() {
		cardsPerMs = max(cardsPerMs, num.Divide(atPause.sum, c.pauses.costMs))
	}
	green := math.Ceil(min(cardsPerMs*t.budgetMs/t.withBudget/cardsPerBuffer, 1e6)/10) * 10
	current := float64(c.controller.zones.Green)
	if !c.header.countsBuffers() {
		current /= cardsPerBuffer
	}
	if green < 2*current {
		return nil
	}
	return &Remedy{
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
func (c *casefile) addThreads() *Remedy {
	workers, cpus := c.header.refinementWorkers, c.header.cpus
	switch {
	case !workers.known || !cpus.known:
		return &Remedy{Text: "If CPUs are free, raise G1ConcRefinementThreads; if not, give the JVM more CPUs.", Price: "CPU"}
	case workers.value >= cpus.value:
		return &Remedy{Text: "Give the JVM more CPUs: it already has a worker for each.", Price: "hardware"}
	}
	return &Remedy{
		Text:  "If CPUs are free, add workers.",
		Flags: []string{fmt.Sprintf("-XX:G1ConcRefinementThreads=%d", min(2*workers.value, cpus.value))},
		Price: "CPU; where the application already fills every CPU, it gains nothing",
	}
}

func (c *casefile) fewerThreads() *Remedy {
	workers, cpus := c.header.refinementWorkers, c.header.cpus
	if cpus.value == 0 || workers.value <= cpus.value {
		return &Remedy{Text: "Give the JVM more CPUs, or run less beside it.", Price: "hardware"}
	}
	return &Remedy{
		Text:  "Use no more workers than there are CPUs.",
		Flags: []string{fmt.Sprintf("-XX:G1ConcRefinementThreads=%d", cpus.value)},
		Price: "a burst of cards takes longer to work off",
	}
}

func (c *casefile) enableWorkers() *Remedy {
	remedy := &Remedy{
		Text:  "Switch refinement on: remove -XX:G1ConcRefinementThreads=0.",
		Price: "CPU for the workers, and often some throughput",
	}
	if threads := c.header.parallelWorkers.or(c.header.cpus); threads.value > 0 {
		remedy.Flags = []string{fmt.Sprintf("-XX:G1ConcRefinementThreads=%d", threads.value)}
	}
	if c.out.Releases.First >= 20 {
		remedy.Text = "Switch refinement on: remove -XX:-G1UseConcRefinement or -XX:G1ConcRefinementThreads=0."
		remedy.Flags = append([]string{"-XX:+UnlockDiagnosticVMOptions", "-XX:+G1UseConcRefinement"}, remedy.Flags...)
	}
	return remedy
}

// growYoung spaces collections out, if the young generation is small beside the heap.
func (c *casefile) growYoung(t *tally) *Remedy {
	const smallYoung, largerYoung = 0.1, 0.2
	remedy := &Remedy{
		Text:  "Enlarge the young generation, so that pauses come less often; remove any -Xmn or G1NewSizePercent that keeps it small.",
		Price: "memory, and longer single pauses",
	}
	heapMB := float64(c.pauses.heapMB.value)
	if heapMB == 0 {
		return remedy
	}
	if num.Divide(t.reclaimedMB, t.collections) >= smallYoung*heapMB {
		return nil
	}
	remedy.Flags = []string{fmt.Sprintf("-XX:NewSize=%.0fm", math.Ceil(largerYoung*heapMB))}
	return remedy
}

func (c *casefile) upgradeController() *Remedy {
	if c.out.Design != DesignZones {
		return nil
	}
	return &Remedy{Text: "Move to JDK 21 or later, whose controller runs workers in longer stretches.", Price: "an upgrade"}
}
