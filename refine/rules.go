package refine

import (
	"slices"

	"github.com/g1refine/g1refine/refine/internal/num"
)

// Ids of the rules that others refer to.
const (
	idMutatorRefinement = "mutator-refinement"
	idOverBudget        = "over-budget"
	idWorkersSaturated  = "workers-saturated"
)

// Thresholds. docs/findings.md gives the reason for each.
const (
	mutatorShare         = 0.10
	mutatorTime          = 0.01
	mutatorCriticalShare = 0.50
	mutatorCriticalTime  = 0.25

	overBudgetFactor   = 2
	overBudgetPauses   = 0.05
	overBudgetExcess   = 0.25
	overBudgetCritical = 4

	saturatedUse     = 0.5
	saturatedBacklog = 1.25
	saturatedPauses  = 0.25

	costShare       = 0.10
	costHighShare   = 0.25
	costUnusedShare = 0.5

	gcMadeShare = 0.5
	gcMadeCards = 10_000

	churnPerSecond      = 100
	churnFloodPerSecond = 1000

	contentionRatio    = 0.6
	minContentionCards = 2048
	minContentionSpans = 5
	minContentionMs    = 100

	interruptedPauses = 0.5
	overheadShare     = 0.5
	overheadTime      = 0.02
	overheadHighTime  = 0.10

	// materialTime is the part of one thread's time under which a slow rate harms nothing.
	materialTime = 0.10
)

// rule is one row of the table. A windowed rule has weigh, fires and explain; any other has find.
type rule struct {
	id        string
	threshold string
	designs   []Design // nil for all
	// lacks says what evidence is missing, or "".
	lacks func(*casefile) string

	// weigh says how much one slice offends, or 0; it places the finding in time.
	weigh   func(*tally) float64
	fires   func(*tally, *run) bool
	explain func(*casefile, *tally) *Finding

	find func(*casefile) *Finding
}

func (r *rule) appliesTo(design Design) bool {
	return r.designs == nil || design == DesignUnknown || slices.Contains(r.designs, design)
}

// The windowed rules come first in the table.
const windowedRules = 9

var (
	withWorkers = []Design{DesignZones, DesignTarget}
	withSweeps  = []Design{DesignSweeps}
)

// rules is set in init, because explanations look up other rules.
var rules []rule

// Findings of equal severity keep the order of this table.
func init() {
	rules = []rule{
		{
			id: idMutatorRefinement, designs: withWorkers,
			threshold: "application threads refine at least 10% of the cards, for at least 1% of the elapsed time",
			lacks:     lacksStats, weigh: weighMutators, fires: mutatorsRefine, explain: explainMutators,
		},
		{
			id: idOverBudget,
			threshold: "at least 5% of pauses cost over twice the budget and 1 ms more than it, " +
				"and their excess is at least 25% of all the budget",
			lacks: lacksBudget, weigh: func(t *tally) float64 { return t.farOverMs },
			fires: isOverBudget, explain: explainOverBudget,
		},
		{
			id: idWorkersSaturated,
			threshold: "before at least 25% of pauses, all workers were busy for half the time or more, " +
				"and the pause still found over 1.25 times the target or yellow zone",
			lacks: lacksAim, weigh: func(t *tally) float64 { return num.Divide(t.saturatedPending, max(1, t.saturatedAim)) },
			fires: areWorkersSaturated, explain: explainSaturation,
		},
		{
			id:        "refinement-cost",
			threshold: "refining takes at least 10% of all CPUs' elapsed time; a warning from 25%, or if pauses use under half their budget",
			lacks:     lacksCPUs, weigh: weighCost, fires: isCostly, explain: explainCost,
		},
		{
			id:        "gc-made-cards",
			threshold: "the GC makes at least half of the cards, and at least 10,000 are refined; a warning if that puts pauses over budget",
			lacks:     lacksGCMade, weigh: weighGCMade, fires: gcMakesMostCards, explain: explainGCMade,
		},
		{
			id: "contention",
			threshold: "a worker's rate in company is at most 60% of its rate with the fewest others, " +
				"over at least 5 spans and 100 ms each way",
			lacks: lacksCompany, weigh: weighCompany, fires: isContended, explain: explainContention,
		},
		{
			id: "activation-churn", designs: withWorkers,
			threshold: "at least 100 activations a second refine 2,048 cards or fewer; a warning from 1,000",
			lacks:     lacksTimedSpans, weigh: weighChurn, fires: isChurning, explain: explainChurn,
		},
		{
			id: "sweeps-interrupted", designs: withSweeps,
			threshold: "at least half of the pauses, and 3 or more, cut a sweep short; a warning if pauses are over budget too",
			lacks:     lacksSweeps, weigh: func(t *tally) float64 { return t.interrupted * (1 + t.costMs) },
			fires: areSweepsInterrupted, explain: explainInterruptions,
		},
		{
			id: "sweep-overhead", designs: withSweeps,
			threshold: "at least half of the sweeps' thread time goes on clean cards, and that is at least 2% of " +
				"the elapsed time; a warning from 10%",
			lacks: lacksSweepTimes, weigh: func(t *tally) float64 { return max(0, t.pairedMs-t.dirtyMs) },
			fires: hasSweepOverhead, explain: explainSweepOverhead,
		},
		{
			id:        "refinement-disabled",
			threshold: "the header, the flags or the controller's lines show that there are no workers",
			lacks:     lacksSwitch, find: findDisabled,
		},
		{
			id:        "thread-creation-failed",
			threshold: "the JVM logged the failure at least once",
			lacks:     lacksGCTag, find: findThreadFailure,
		},
		{
			id: "rate-drop",
			threshold: "the rate stays at or under 60% of what it was before, for a minute, " +
				"or to the end and for a fifth of the run",
			lacks: lacksTrend, find: findRateDrop,
		},
	}
}
