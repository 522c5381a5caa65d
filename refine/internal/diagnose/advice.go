package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// advice says when the plan offers one of the tuning options of package jvmflags.
// That package has already checked that the JDK has the option, and that the JVM has room for it.
type advice struct {
	option *jvmflags.Option
	// fits reports whether the evidence calls for the option.
	fits func(*situation) bool
	// cures, if set, reports whether the option removes the main cause, and does not just move the cost.
	cures func(*situation) bool
	// value, if set, returns the value to try. By default that is the option's first.
	value func(*situation) float64
	// burdens are the parts that the option moves the cost to. It is not offered if one of those is further over
	// its threshold than the part that it would relieve.
	burdens []periods.Part

	// isUserSetting reports whether the user has set what the option changes.
	isUserSetting func(*situation) bool
	// hasOpposite, if set, reports whether the user's setting may be what another piece of advice asks for.
	// To advise undoing it would then send the user in a circle, so the option is only offered as a test.
	hasOpposite func(*situation) bool
}

// adviceFor lists the advice for each part of the cost. Options that did best in experiments come first.
var adviceFor = [periods.Parts][]*advice{
	periods.PauseTime: {
		growRememberedSets, growRegions, enableWorkers, freeZones, addWorkers, growYoung, tenureSooner, lowerBudget,
	},
	periods.Goal: {
		growRememberedSets, growRegions, enableWorkers, freeZones, addWorkers, tenureSooner, lowerBudget,
	},
	periods.Application: {enableWorkers, stopRefining, widenZones, addWorkers, growYoung, raiseBudget},
	periods.Workers:     {stopRefining, widenZones, tenureSooner, raiseBudget, shrinkCards},
}

// describeJVM returns what the tuning options need to know, with what the diagnosis knows better filled in.
func (s *situation) describeJVM() jvmflags.JVM {
	jvm := jvmflags.Describe(s.run)
	jvm.IsRefinementOff = s.isRefinementOff()
	jvm.HasFixedZones = jvm.HasFixedZones || s.HasFixedZones
	jvm.MeasuredYoungMB = calc.Divide(s.totals.YoungMB, s.totals.Collections)
	jvm.InitialHeapMB = cmp.Or(jvm.InitialHeapMB, float64(s.InitialHeap.Value)/jvmflags.Megabyte)
	jvm.CPUs = cmp.Or(math.Floor(s.scale.CPUs), jvm.CPUs)
	jvm.RegionMB = cmp.Or(jvm.RegionMB, float64(s.RegionBytes.Value)/jvmflags.Megabyte, defaultRegionMB(jvm.HeapMB))
	if !s.isBudgetRecorded() {
		// The log shows only the product of this percentage and the pause goal, so the goal is assumed.
		jvm.BudgetPercent = 100 * s.fullBudgetMs / s.goalMs()
	}
	return jvm
}

// defaultRegionMB returns the smallest region size that G1 chooses by itself for a heap. It aims at 2,048
// regions of a power of two. Up to JDK 14 it goes by the mean of -Xms and -Xmx, which can be half of the heap.
func defaultRegionMB(heapMB float64) float64 {
	const regions, largestMB = 2048, 32
	return min(math.Exp2(math.Floor(math.Log2(max(1, heapMB/2/regions)))), largestMB)
}

func (a *analysis) isRegionSizeKnown() bool {
	return a.RegionBytes.IsKnown || a.flags.Megabytes(jvmflags.G1HeapRegionSize) > 0
}

func always(*situation) bool { return true }

// setByUser returns a test of whether a recording shows that the user set any of the flags.
func setByUser(names ...jvmflags.Name) func(*situation) bool {
	return func(s *situation) bool { return slices.ContainsFunc(names, s.flags.IsSetByUser) }
}

// Advice that changes how many cards there are.

var growYoung = &advice{
	option: jvmflags.GrowYoung,
	// Where pauses were far apart and their cards came from remembered sets, this only did harm.
	fits: func(s *situation) bool {
		const minPendingShareOfPause = 0.2
		t := s.totals
		if s.jvm.DoubledYoungMB() > s.jvm.MaxYoungMB() {
			return false // a smaller step is for tune to try
		}
		if s.part == periods.Application {
			isFinalStretch := t.Stats.Mutators.Ms > 0 && t.Stats.FinalMutatorMs >= leadingShare*t.Stats.Mutators.Ms
			return s.arePausesFrequent() && isFinalStretch
		}
		return s.arePausesFrequent() || t.Cards.PendingWallMs >= minPendingShareOfPause*t.Cards.PauseLengthMs
	},
	cures:         (*situation).arePausesFrequent,
	isUserSetting: setByUser(jvmflags.NewSize, jvmflags.MaxNewSize),
}

func (s *situation) arePausesFrequent() bool { return meanGapMs(s.totals) < frequentGapMs }

var tenureSooner = &advice{
	option:        jvmflags.TenureSooner,
	fits:          func(s *situation) bool { return s.totals.Stats.GCMadeShare() >= leadingShare },
	cures:         func(s *situation) bool { return s.totals.Stats.GCMadeShare() >= minGCMadeShare },
	isUserSetting: setByUser(jvmflags.MaxTenuringThreshold),
}

// shrinkCards is for cards that are scanned again and again, which is cheaper if they are small.
var shrinkCards = &advice{
	option:        jvmflags.ShrinkCards,
	fits:          func(s *situation) bool { return s.totals.IsRefiningWasted() },
	isUserSetting: setByUser(jvmflags.GCCardSizeInBytes),
}

var growRememberedSets = &advice{
	option:        jvmflags.GrowRememberedSets,
	fits:          func(s *situation) bool { return s.areSetsCoarse(s.totals) },
	cures:         always,
	isUserSetting: setByUser(jvmflags.G1RSetRegionEntries),
}

var growRegions = &advice{
	option:        jvmflags.GrowRegions,
	fits:          func(s *situation) bool { return s.areSetsCoarse(s.totals) },
	cures:         always,
	isUserSetting: setByUser(jvmflags.G1HeapRegionSize),
}

// Advice that changes how many of the cards are refined. Each has an opposite among the others, as lowering
// the budget is the opposite of raising it.

// wouldMoreRefiningHelp reports whether refining more cards can lower the situation's part of the cost.
// In a pause it removes only the dirty cards, and only those that the pause would not scan anyway.
func (s *situation) wouldMoreRefiningHelp() bool {
	return !isAboutPauses(s.part) || areCardsMostlyPending(s.totals) && !s.totals.IsRefiningWasted()
}

func areCardsMostlyPending(t *periods.Totals) bool { return pendingShare(t) >= 0.5 }

// budget returns how pauses fared against their budget. A time without pauses goes by the rest of the run.
func (s *situation) budget() *periods.Budget {
	if s.totals.Budget.Count == 0 {
		return &s.Steady.Budget
	}
	return &s.totals.Budget
}

// isBudgetUnused reports whether dirty cards take less than half of their budget.
func (s *situation) isBudgetUnused() bool { return s.budget().Ms < s.budget().BudgetMs/2 }

func (a *analysis) isBudgetRecorded() bool {
	_, isRecorded := a.flags.Number(jvmflags.G1RSetUpdatingPauseTimePercent)
	return isRecorded
}

// isBudgetSetByUser reports whether a flag of the user's sets the budget. In a plain log, any budget
// other than the default shows that.
func (s *situation) isBudgetSetByUser() bool {
	if s.isBudgetRecorded() {
		return s.flags.IsSetByUser(jvmflags.G1RSetUpdatingPauseTimePercent) ||
			s.jvm.BudgetPercent != jvmflags.DefaultBudgetPercent
	}
	return !s.hasDefaultBudget()
}

var lowerBudget = &advice{
	option: jvmflags.LowerBudget, burdens: threadParts,
	fits: func(s *situation) bool {
		const minBudgetMs = 3
		t, budgetMs := s.totals, s.budget().MeanBudgetMs()
		// Going below the default was found to help only with the controller of JDK 20 to 25.
		isHeeded := s.run.Design == result.DesignTarget || budgetMs > defaultBudgetMs
		haveWorkersTime := t.Control.UsedAll < t.Collections/2
		missesPresentTarget := isMostlyExcess(t) && t.Control.OverTarget >= t.Control.WithTarget/2
		isWithinReach := haveWorkersTime && !missesPresentTarget && meanGapMs(t) >= crowdedGapMs
		return s.wouldMoreRefiningHelp() && isHeeded && isWithinReach && budgetMs >= minBudgetMs
	},
	// A budget that pauses do not fill must come down to under what they use.
	value: func(s *situation) float64 {
		usedShare := min(1, s.budget().Ms/s.budget().BudgetMs)
		return max(1, math.Round(min(s.jvm.BudgetPercent, 100)*usedShare/jvmflags.BudgetFactor))
	},
	isUserSetting: (*situation).isBudgetSetByUser, hasOpposite: always,
}

var raiseBudget = &advice{
	option: jvmflags.RaiseBudget, burdens: pauseParts,
	fits: func(s *situation) bool {
		// From JDK 20, application threads refine when the backlog is at its target, which grows with the
		// budget whatever pauses then cost. In every other case an unused budget is large enough already.
		followsUse := s.part == periods.Workers || s.run.Design == result.DesignZones
		isLargeEnough := followsUse && s.isBudgetUnused() && s.totals.Collections > 0
		// Pauses that are far over a small budget may still be short. Over the default one, they are not.
		const nearly = 0.9
		doPausesSuffer := isOverBudget(s.totals) && s.budget().MeanBudgetMs() >= nearly*defaultBudgetMs
		return s.budget().Count > 0 && !isLargeEnough && !doPausesSuffer
	},
	value: func(s *situation) float64 {
		percent := jvmflags.RaiseBudget.Values(s.jvm)[0]
		if s.isBudgetRecorded() {
			return percent
		}
		// A short pause goal may be what made the budget small, and the new value must be a rise even then.
		return max(percent, jvmflags.BudgetFactor*jvmflags.DefaultBudgetPercent)
	},
	isUserSetting: (*situation).isBudgetSetByUser, hasOpposite: always,
}

var stopRefining = &advice{
	option: jvmflags.StopRefining,
	fits: func(s *situation) bool {
		arePendingCardsCostly := s.isEverOver(pauseParts...) && areCardsMostlyPending(s.totals)
		return s.totals.IsRefiningWasted() && !arePendingCardsCostly
	},
	isUserSetting: setByUser(jvmflags.G1UseConcRefinement), hasOpposite: always,
}

var enableWorkers = &advice{
	option: jvmflags.EnableWorkers,
	fits:   (*situation).wouldMoreRefiningHelp,
	cures:  always,
	// stopRefining also stops application threads from refining. If they do refine, the user has only set the
	// number of workers to 0, which the plan never asks for.
	isUserSetting: always,
	hasOpposite: func(s *situation) bool {
		return s.flags.Exists(jvmflags.G1UseConcRefinement) && s.Steady.Stats.Mutators.Cards == 0
	},
}

var freeZones = &advice{
	option: jvmflags.FreeZones, burdens: threadParts,
	fits:          (*situation).wouldMoreRefiningHelp,
	isUserSetting: always, hasOpposite: always,
}

var widenZones = &advice{
	option: jvmflags.WidenZones, burdens: pauseParts,
	fits: func(s *situation) bool {
		if s.run.Design != result.DesignZones || s.run.Backlog == nil || !s.isBudgetUnused() || isOverBudget(s.totals) {
			return false
		}
		// The step must at least double the yellow zone to be worth trying.
		zones := s.run.Controller.Zones
		buffersPerUnit := s.run.CardsPerUnit() / float64(s.run.Config.CardsPerBuffer())
		return zones == nil || s.buffersInBudget() >= 2*float64(zones.Yellow)*buffersPerUnit
	},
	// With fixed zones no worker wakes before the yellow zone, so that is what a pause may find.
	value: (*situation).buffersInBudget,
	isUserSetting: func(s *situation) bool {
		return s.jvm.HasFixedZones || s.flags.IsSetByUser(jvmflags.G1UseAdaptiveConcRefinement)
	},
	hasOpposite: always,
}

// buffersInBudget returns how many buffers of dirty cards a pause can scan within its budget,
// rounded up to a multiple of ten. The run must have a backlog.
func (s *situation) buffersInBudget() float64 {
	const (
		usualCardsPerMs = 2500 // a pause with few cards looks slower than this, because of its fixed costs
		maxBuffers      = 1e6
	)
	cardsPerMs := float64(usualCardsPerMs)
	if atPause := s.run.Backlog.AtPause; atPause != nil && s.run.CardsPerUnit() == 1 {
		cardsPerMs = max(cardsPerMs, calc.Divide(atPause.Mean, s.run.CardCost.MeanMs))
	}
	buffers := cardsPerMs * s.budget().MeanBudgetMs() / float64(s.run.Config.CardsPerBuffer())
	return math.Ceil(min(buffers, maxBuffers)/10) * 10
}

// Advice that changes who refines.

var addWorkers = &advice{
	option: jvmflags.AddWorkers,
	fits: func(s *situation) bool {
		return s.maxWorkers() > 0 && s.needsMoreWorkers() && s.wouldMoreWorkersRun()
	},
	cures:         always,
	isUserSetting: setByUser(jvmflags.G1ConcRefinementThreads),
}

// needsMoreWorkers reports whether saturated workers are a leading cause of the situation.
func (s *situation) needsMoreWorkers() bool {
	stats := &s.totals.Stats
	switch {
	case s.part == periods.Application && stats.Mutators.Ms > 0:
		return stats.SaturatedMutatorMs >= leadingShare*stats.Mutators.Ms
	case s.part == periods.Application:
		return areWorkersSaturated(s.totals)
	default:
		return areWorkersSaturated(s.totals) && s.wouldMoreRefiningHelp() && !s.isBudgetUnused()
	}
}

// wouldMoreWorkersRun reports whether there are CPUs for more workers. There are none if the present
// workers wait for a CPU, or have one each and use it.
func (s *situation) wouldMoreWorkersRun() bool {
	if s.starvedShare(s.totals) > 0 {
		return false
	}
	workers, cpus := s.maxWorkers(), math.Floor(s.scale.CPUs)
	return workers < cpus || workers == cpus && s.areWorkersWantedButIdle(s.totals)
}
