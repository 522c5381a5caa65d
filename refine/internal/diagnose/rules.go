package diagnose

import (
	"cmp"
	"math"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// This file has the rules. What each of them says is in words_findings.go.

// rules lists every rule. Findings of equal severity and weight keep this order.
var rules = []*rule{
	threadCreationFailed, overBudget, costlyCards, mutatorRefinement, refinementCost,
	ignoredYoungSize, obsoleteFlag, refinementDisabled, coarseSets, workersSaturated, gcMadeCards, rateDrop,
}

// The ids of the causes that findings name, besides those of package causes. Some are also a rule's id.
const (
	overBudgetID        = "over-budget"
	withinBudgetID      = "within-budget"
	rememberedSetsID    = "remembered-sets"
	coarseSetsID        = "coarse-remembered-sets"
	frequentPausesID    = "frequent-pauses"
	finalStretchID      = "final-stretch"
	applicationStoresID = "application-stores"
	gcMadeCardsID       = "gc-made-cards"
	sweepOverheadID     = "sweep-overhead"
	harderCardsID       = "harder-cards"
)

var (
	pauseParts  = []periods.Part{periods.PauseTime, periods.Goal}
	threadParts = []periods.Part{periods.Application, periods.Workers}
)

func isAboutPauses(part periods.Part) bool { return part == periods.PauseTime || part == periods.Goal }

// Rules about what cards cost in pauses.

var costlyCards = &rule{
	id: "costly-cards", chart: "cost", parts: pauseParts, statesCost: true, words: costlyCardsWords,
	needs: func(a *analysis) lack {
		return unless(a.isEverOver(pauseParts...), cmp.Or(a.parts[periods.PauseTime].lack, a.parts[periods.Goal].lack))
	},
	holdsIn: func(a *analysis, t *periods.Totals) bool {
		isLeftToOverBudget := isOverBudget(t) && isMostlyExcess(t)
		return a.isOver(t, pauseParts...) && !isLeftToOverBudget
	},
	amount: func(t *periods.Totals) float64 { return t.Cards.CardsMsAtLeast },
	causes: costlyCardsCauses,
}

const (
	// frequentGapMs is the time between pauses under which the last 50 ms before a pause, when G1 makes
	// application threads refine, are over a tenth of that time.
	frequentGapMs = 10 * record.ControlPeriodMs
	// crowdedGapMs is the time between pauses under which the controller cannot act at all.
	crowdedGapMs = 2 * record.ControlPeriodMs
)

// meanGapMs returns the mean time from one young or mixed pause to the next. It is infinite without a clock.
func meanGapMs(t *periods.Totals) float64 {
	if t.Seconds == 0 {
		return math.Inf(1)
	}
	return max(0, 1000*t.Seconds-t.Cards.PauseLengthMs) / max(1, t.Cards.Pauses)
}

// pendingShare returns the share of the pauses' time on cards that went on dirty cards not yet refined.
func pendingShare(t *periods.Totals) float64 {
	return min(1, calc.Divide(t.Cards.PendingWallMs, t.Cards.CardsMsAtLeast))
}

// rememberedShare returns the share of that time that went on cards from remembered sets, or 0 if it is unknown.
func rememberedShare(t *periods.Totals) float64 {
	if !t.Cards.HasRows() || t.Cards.WithPending == 0 {
		return 0
	}
	return 1 - pendingShare(t)
}

// excessShare returns the share of that time that is due to dirty cards far over their budget.
// The budget is in G1's own figure, so the excess is first taken as a share of that figure.
func excessShare(t *periods.Totals) float64 {
	return pendingShare(t) * calc.Divide(t.Budget.ExcessMs, t.Cards.PendingCardsMs)
}

// minUnevenness is the [unevenness] from which it is worth mentioning.
const minUnevenness = 3

// unevenness returns how many times as long cards held pauses up as the average GC thread worked on them.
// Both times are known for the dirty cards. It returns 0 if theirs are too short for the log's precision.
func unevenness(t *periods.Totals) float64 {
	const minMeanMs = 0.1
	if t.Cards.PendingCardsMs < minMeanMs*t.Cards.Pauses {
		return 0
	}
	return calc.Divide(t.Cards.PendingWallMs, t.Cards.PendingCardsMs)
}

func costlyCardsCauses(a *analysis, t *periods.Totals) []cause {
	var found []cause
	// Pauses come fast in any start-up, so their spacing is judged where they are costly.
	costly := periods.Sum(a.parts[periods.PauseTime].over...)
	if !a.isRefinementOff() && max(meanGapMs(costly), meanGapMs(t)) < crowdedGapMs {
		found = append(found, cause{frequentPausesID, 1})
	}
	pending := pendingShare(t)
	if a.isRefinementOff() {
		found = append(found, cause{causes.Disabled.ID, pending})
	} else {
		budgeted := pending * calc.Divide(t.Budget.BudgetMs, t.Cards.PendingCardsMs)
		found = append(found, cause{withinBudgetID, min(pending-excessShare(t), budgeted)})
	}
	found = append(found, cause{overBudgetID, excessShare(t)})

	// Coarsening is the more specific cause, so it takes its share away from the remembered sets.
	remembered := rememberedShare(t)
	if a.areSetsCoarse(t) {
		coarse := min(remembered, a.coarseShare(t))
		found = append(found, cause{coarseSetsID, coarse})
		remembered -= coarse
	}
	found = append(found, cause{rememberedSetsID, remembered})
	return append(found, cause{causes.CPUStarved.ID, calc.Divide(t.Cards.StarvedMs, t.Cards.CardsMsAtLeast)})
}

var overBudget = &rule{
	id: overBudgetID, chart: "pauses", parts: pauseParts, statesCost: true, words: overBudgetWords,
	needs: func(a *analysis) lack {
		return cmp.Or(a.lackOfBudget(), unless(a.Steady.Budget.Count > 0, a.tooShort()))
	},
	holdsIn:      func(_ *analysis, t *periods.Totals) bool { return isOverBudget(t) },
	explainsMost: isMostlyExcess,
	amount:       func(t *periods.Totals) float64 { return t.Budget.ExcessMs },
	causes: func(_ *analysis, t *periods.Totals) []cause {
		found := make([]cause, len(causes.All))
		for i, c := range causes.All {
			found[i] = cause{c.ID, calc.Divide(t.Budget.ByCause[i].ExcessMs, t.Budget.ExcessMs)}
		}
		return found
	},
	place: func(_ *analysis, t *periods.Totals) record.Place { return t.Peak.Place },
}

const (
	// At least minFarOverPauses pauses, and minFarOverShare of all, must be far over their budget.
	minFarOverPauses, minFarOverShare = 2, 0.05
	// Their excess must add up to minExcessShare of all the pauses' budgets.
	minExcessShare = 0.25
)

// isOverBudget reports whether pauses exceed their budget by much, and more than once in a while.
func isOverBudget(t *periods.Totals) bool {
	b := &t.Budget
	return b.FarOver >= max(minFarOverPauses, minFarOverShare*b.Count) && b.ExcessMs >= minExcessShare*b.BudgetMs
}

// isMostlyExcess reports whether pauses would spend at most half as long on cards if they kept to their budget.
func isMostlyExcess(t *periods.Totals) bool { return excessShare(t) >= 0.5 }

var coarseSets = &rule{
	id: coarseSetsID, chart: "cost", parts: pauseParts, words: coarseSetsWords,
	needs: func(a *analysis) lack {
		// From JDK 18 a remembered set takes a whole region only if nearly all of its cards belong there.
		isShown := a.run.Cost.CoarseShare != nil || !a.isBeforeJDK(18)
		return unless(isShown || !a.isEverOver(pauseParts...), lacksCoarsening)
	},
	holdsIn: (*analysis).areSetsCoarse,
}

// coarseShare returns the share of the scanned cards that are due to coarsening, or 0 if that is unknown.
func (a *analysis) coarseShare(t *periods.Totals) float64 { return a.scale.CoarseShare(t).Value }

func (a *analysis) areSetsCoarse(t *periods.Totals) bool {
	return a.coarseShare(t) >= periods.LargeCoarseShare
}

// Rules about what refining costs application threads and workers.

// The controller hands application threads a few cards before most pauses. That is mentioned only if they
// refine minMutatorShare of the cards, and spend both minMutatorCPUs and minMutatorMs on it.
const minMutatorShare, minMutatorCPUs, minMutatorMs = 0.10, 0.01, 10

var mutatorRefinement = &rule{
	id: "mutator-refinement", chart: "balance", parts: []periods.Part{periods.Application}, statesCost: true,
	words: mutatorRefinementWords,
	needs: func(a *analysis) lack {
		// Without a clock, the JVM's totals still show the application threads' share of the cards.
		return unless(!a.hasClock() && a.scale.LogsApplication, a.parts[periods.Application].lack)
	},
	holdsIn: func(a *analysis, t *periods.Totals) bool {
		if a.isEverOver(periods.Application) {
			return a.isOver(t, periods.Application)
		}
		stats := &t.Stats
		return stats.MutatorShare() >= minMutatorShare &&
			stats.Mutators.Ms >= max(minMutatorCPUs*stats.ElapsedMs, minMutatorMs)
	},
	amount: func(t *periods.Totals) float64 { return t.Stats.Mutators.Ms },
	causes: func(a *analysis, t *periods.Totals) []cause {
		if a.isRefinementOff() {
			return []cause{{causes.Disabled.ID, 1}}
		}
		saturated := calc.Divide(t.Stats.SaturatedMutatorMs, t.Stats.Mutators.Ms)
		return []cause{
			{causes.Saturated.ID, saturated},
			{causes.CPUStarved.ID, min(a.starvedShare(t), saturated)},
			{finalStretchID, calc.Divide(t.Stats.FinalMutatorMs, t.Stats.Mutators.Ms)},
		}
	},
}

var refinementCost = &rule{
	id: "refinement-cost", chart: "cost", parts: []periods.Part{periods.Workers}, statesCost: true,
	words:   refinementCostWords,
	needs:   func(a *analysis) lack { return a.parts[periods.Workers].lack },
	holdsIn: func(a *analysis, t *periods.Totals) bool { return a.isOver(t, periods.Workers) },
	amount:  func(t *periods.Totals) float64 { return t.BusyThreads() * t.Seconds },
	causes: func(a *analysis, t *periods.Totals) []cause {
		var found []cause
		if stats := &t.Stats; a.knowsCardOrigin() && stats.Dirtied+stats.GCMade > 0 {
			found = []cause{{applicationStoresID, 1 - stats.GCMadeShare()}, {gcMadeCardsID, stats.GCMadeShare()}}
		}
		// Most of the cards that a sweep passes are always clean, so it is their time that counts.
		const minCleanShare = 0.5
		if clean := calc.Divide(t.Sweeps.ThreadMs-t.Sweeps.DirtyMs, t.Sweeps.ThreadMs); clean >= minCleanShare {
			found = append(found, cause{sweepOverheadID, clean})
		}
		return found
	},
}

// The GC must dirty minGCMadeShare of the cards, and at least minGCMadeCards of them.
const minGCMadeShare, minGCMadeCards = 0.5, 100_000

var gcMadeCards = &rule{
	id: gcMadeCardsID, chart: "balance", parts: []periods.Part{periods.PauseTime, periods.Goal, periods.Workers},
	words: gcMadeCardsWords,
	needs: (*analysis).lackOfCardOrigin,
	holdsIn: func(_ *analysis, t *periods.Totals) bool {
		return t.Stats.GCMadeShare() >= minGCMadeShare && t.Stats.GCMade >= minGCMadeCards
	},
	amount: func(t *periods.Totals) float64 { return t.Stats.GCMade },
}

// minSaturatedShare is the share of the pauses before which the workers must have been saturated.
const minSaturatedShare = 0.25

var workersSaturated = &rule{
	id: causes.Saturated.ID, chart: "backlog", words: workersSaturatedWords,
	parts: []periods.Part{periods.PauseTime, periods.Goal, periods.Application},
	needs: func(a *analysis) lack {
		if a.isRefinementOff() {
			return lacksNothing
		}
		controller := &a.run.Controller
		hasTarget := controller.Zones != nil || controller.TargetCards != nil || a.hasBudget()
		// With zones, every worker starts once the backlog is over target, so those seen are all there are.
		needsCount := a.run.Design != result.DesignZones && a.Steady.Control.OverTarget > 0
		return cmp.Or(a.unlessLogged(hasTarget, lacksBudget), a.lackOfWorkerCount(a.maxWorkers() > 0 || !needsCount))
	},
	holdsIn: func(_ *analysis, t *periods.Totals) bool { return areWorkersSaturated(t) },
	amount:  func(t *periods.Totals) float64 { return t.Control.Saturated },
	causes: func(a *analysis, t *periods.Totals) []cause {
		return []cause{{causes.Saturated.ID, 1}, {causes.CPUStarved.ID, a.starvedShare(t)}}
	},
}

// areWorkersSaturated reports whether the workers were saturated before a quarter of the pauses.
// It asks for two such pauses, unless there is only one pause.
func areWorkersSaturated(t *periods.Totals) bool {
	c := &t.Control
	return c.Saturated >= max(1, min(2, c.WithTarget), minSaturatedShare*c.WithTarget)
}

// areWorkersWantedButIdle reports whether application threads get to the cards before the workers do. From
// JDK 20 to 25 they are handed the cards whenever the controller wants more workers than there are.
func (a *analysis) areWorkersWantedButIdle(t *periods.Totals) bool {
	const maxUse = 0.25
	isIdle := t.Seconds > 0 && t.BusyThreads() < maxUse*a.maxWorkers()
	return isIdle && t.Control.AllWanted > 0 && t.Stats.MutatorShare() >= minMutatorShare
}

// minWaitShare is the share of their time that workers must wait for a CPU, to count as short of one.
const minWaitShare = 1.0 / 3

// starvedShare is like waitShare, but returns 0 unless the workers waited enough to be short of CPU.
func (a *analysis) starvedShare(t *periods.Totals) float64 {
	if share := a.waitShare(t); share >= minWaitShare {
		return share
	}
	return 0
}

// waitShare returns the share of the workers' time that went on waiting for a CPU, or 0 if it was not measured.
func (a *analysis) waitShare(t *periods.Totals) float64 {
	// A thread that only wakes up and sleeps again always waits longer than it runs, so a little waiting is ignored.
	const minCPUs = 0.05
	if cpu := &t.CPU; t.IsSampled() && cpu.WaitMs >= minCPUs*cpu.WaitElapsedMs {
		return calc.Divide(cpu.WaitMs, cpu.WaitMs+cpu.RefinementMs)
	}
	// The JVM's own summary of CPU time is for the whole run, so it applies only where most of the work was done.
	const minShareOfWork = 2.0 / 3
	if a.scale.CPUPerBusy.IsKnown && t.Work().Ms >= minShareOfWork*a.BusyMs && t.BusyThreads() >= minCPUs {
		return max(0, 1-a.scale.CPUPerBusy.Value)
	}
	return 0
}

// A rate must stay down for minDropSeconds, or for the last minDropShare of the run. Shorter dips are common.
const minDropSeconds, minDropShare = 60, 0.2

var rateDrop = &rule{
	id: "rate-drop", chart: "rate", parts: []periods.Part{periods.Workers}, words: rateDropWords,
	needs: func(a *analysis) lack {
		return cmp.Or(unless(a.hasClock(), lacksClock), a.unlessLogged(a.scale.LogsWorkers, lacksWorkLines))
	},
	holdsIn: func(a *analysis, t *periods.Totals) bool {
		endsTheRun := t.To == a.Steady.To && t.Seconds >= minDropShare*a.Steady.Seconds
		return (t.Seconds >= minDropSeconds || endsTheRun) && isSlower(t, a.beforeDrop(t))
	},
	causes: func(a *analysis, t *periods.Totals) []cause {
		harder := harderCardsShare(a.beforeDrop(t), t)
		return []cause{{harderCardsID, harder}, {causes.CPUStarved.ID, min(a.starvedShare(t), 1-harder)}}
	},
}

// beforeDrop returns the sum of the segments before t, without those in which the rate had already dropped.
func (a *analysis) beforeDrop(t *periods.Totals) *periods.Totals {
	sum := new(periods.Totals)
	for _, earlier := range a.Segments {
		if earlier.From < t.From && earlier.HasRate() && !isSlower(earlier, sum) {
			sum.Add(earlier)
		}
	}
	return sum
}

// isSlower reports whether a worker's rate in t is well under what it was before.
func isSlower(t, before *periods.Totals) bool {
	return t.HasRate() && before.Work().Ms > 0 && t.Work().Rate() <= periods.RateDrop*before.Work().Rate()
}

// cardsPerCPUMs returns how many cards the workers refined in a millisecond of CPU time, or 0 if it was not sampled.
func cardsPerCPUMs(t *periods.Totals) float64 {
	if !t.IsSampled() {
		return 0
	}
	return calc.Divide(t.Work().Rate()*t.BusyThreads(), t.RefinementCPUs())
}

// harderCardsShare returns the share of a fall in the rate that is due to each card taking more CPU time.
//
// The rate is the cards per millisecond of CPU, times the share of their time for which the workers have a
// CPU. So on a logarithmic scale the two add up to the fall. If the rate falls from 400 to 100 while the cards
// per millisecond of CPU fall from 400 to 200, then harder cards explain log 2 / log 4, or half of it.
func harderCardsShare(before, after *periods.Totals) float64 {
	perCPUFall := calc.Divide(cardsPerCPUMs(before), cardsPerCPUMs(after))
	rateFall := calc.Divide(before.Work().Rate(), after.Work().Rate())
	if perCPUFall <= 1 || rateFall <= 1 {
		return 0
	}
	return min(1, math.Log(perCPUFall)/math.Log(rateFall))
}

// Rules about the JVM's set-up. They hold for the whole run, start-up included.

var refinementDisabled = &rule{
	id: causes.Disabled.ID, chart: "balance", words: refinementDisabledWords,
	parts:  []periods.Part{periods.PauseTime, periods.Goal, periods.Application},
	needs:  func(a *analysis) lack { return a.lackOfWorkerCount(a.isRefinementOff() || a.HasWorkers) },
	holds:  (*analysis).isRefinementOff,
	causes: func(*analysis, *periods.Totals) []cause { return []cause{{causes.Disabled.ID, 1}} },
	place:  func(a *analysis, _ *periods.Totals) record.Place { return a.DisabledAt },
}

var threadCreationFailed = &rule{
	id: "thread-creation-failed", isAlwaysCritical: true, repair: raiseThreadLimitID, words: threadCreationFailedWords,
	needs: func(a *analysis) lack {
		// The JVM reports the failure under the tag gc, as it does its pauses and its start.
		logsGC := a.run.Pauses != nil || a.HasStart || a.IsRecorded
		return unless(logsGC || a.ThreadFailures.Count > 0, lacksPauses)
	},
	holds: func(a *analysis) bool { return a.ThreadFailures.Count > 0 },
	place: func(a *analysis, _ *periods.Totals) record.Place { return a.ThreadFailures.First },
}

var obsoleteFlag = &rule{
	id: "obsolete-flag", repair: replaceFlagsID, words: obsoleteFlagWords,
	holds: func(a *analysis) bool { return a.obsoleteFlags() != nil },
}

// obsoleteFlags returns the flags for cards that the JVM warned it ignores.
func (a *analysis) obsoleteFlags() []string {
	return filter(a.IgnoredFlags, func(name string) bool { return jvmflags.Name(name).IsRetired() })
}

var ignoredYoungSize = &rule{
	id: "ignored-young-size", repair: moveYoungSizeID, words: ignoredYoungSizeWords,
	holds: func(a *analysis) bool { return len(a.flags.Ignored()) > 0 },
}
