package diagnose

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// This file decides what evidence a log lacks. Each function returns lacksNothing or a lack, so that
// cmp.Or picks the first thing that is missing. The words for each lack are in words_verdict.go.

// lack is a piece of evidence that a log does not have.
type lack int

const (
	lacksNothing lack = iota
	lacksOrder
	lacksClock
	lacksSteadyClock
	lacksLength
	lacksLostLines
	lacksPauses
	lacksPhases
	lacksStats
	lacksSummary
	lacksStatsOrSummary
	lacksExit
	lacksLastPause
	lacksWorkLines
	lacksCPUs
	lacksBudget
	lacksBudgetOfFixedZones
	lacksWorkerCount
	lacksWorkerCountBefore15
	lacksCardOrigin
	lacksCardOriginBefore15
	lacksCoarsening
	lackCount // how many there are, lacksNothing included
)

// unless returns lacksNothing if the evidence is there, and otherwise the given lack.
func unless(isThere bool, missing lack) lack {
	if isThere {
		return lacksNothing
	}
	return missing
}

// lackIf returns the given lack if the evidence is missing, and otherwise lacksNothing.
func lackIf(isMissing bool, missing lack) lack { return unless(!isMissing, missing) }

// unlessLogged is like [unless], for lines that the JVM prints in each collection. A JVM that never
// collected has no such lines whatever it was told to log, so what it lacks is a longer run.
func (a *analysis) unlessLogged(isThere bool, missing lack) lack {
	if isThere {
		return lacksNothing
	}
	// Worker lines without pauses mean that pauses were not logged, unless g1refine chose the logging.
	wouldShowPauses := a.IsRecorded || a.HasStart && a.WorkersSeen == 0
	if wouldShowPauses && a.run.Pauses == nil && a.Collections == 0 {
		return a.tooShort()
	}
	return missing
}

// tooShort returns the lack of a log that covers too little time.
func (a *analysis) tooShort() lack {
	if a.run.Gaps > 0 {
		return lacksLostLines
	}
	return lacksLength
}

// lackOfTime says why a part of the cost cannot be set against time at all.
func (a *analysis) lackOfTime(part periods.Part) lack {
	// A verdict needs a second after start-up and, for pauses, three of them. One pause after
	// start-up will do if the whole run has five, as when pauses are far apart.
	const minSeconds, minPauses, minPausesWithStartup = 1, 3, 5
	pauses := a.Steady.Cards.Pauses
	hasEnoughPauses := pauses >= minPauses || pauses >= 1 && a.Collections >= minPausesWithStartup
	switch {
	case a.run.Interleaved:
		return lacksOrder
	case a.IsDiluted:
		return lacksSteadyClock
	case !a.hasClock():
		// Counting the pauses that miss their goal needs no clock.
		return unless(part == periods.Goal && pauses >= minPauses, lacksClock)
	case isAboutPauses(part):
		return unless(a.Steady.Seconds >= minSeconds && hasEnoughPauses, a.tooShort())
	default:
		return unless(a.Steady.Seconds >= minSeconds, a.tooShort())
	}
}

// lackOfPart says why a part that is not shown to be over its threshold is not shown to be under it.
// mayBeOver says that the log gives only bounds for it, and that the upper one is over the threshold.
func (a *analysis) lackOfPart(part periods.Part, mayBeOver bool) lack {
	time := a.lackOfTime(part)
	switch {
	case time == lacksOrder || time == lacksClock:
		return time
	case part == periods.Application:
		return cmp.Or(a.lackOfApplicationTime(), time)
	case part == periods.Workers:
		return cmp.Or(a.lackOfWorkersTime(), time, lackIf(mayBeOver, lacksCPUs))
	default:
		pauses := a.unlessLogged(a.scale.LogsPauses, lacksPauses)
		return cmp.Or(pauses, time, lackIf(mayBeOver && !a.Steady.Cards.HasRows(), lacksPhases))
	}
}

// maxUnseenSeconds returns the longest time of which the JVM's totals may say nothing, without that
// hiding a cost that would count.
func (a *analysis) maxUnseenSeconds() float64 { return max(1, a.scale.MinSeconds) }

func (a *analysis) lackOfApplicationTime() lack {
	switch {
	case a.scale.ApplicationThreads.IsKnown:
		return lacksNothing
	case a.isBeforeJDK(15) && a.IsRecorded:
		return lacksExit
	case a.isBeforeJDK(15):
		return lacksSummary
	case !a.scale.LogsApplication && a.run.Releases.First < 15:
		return a.unlessLogged(false, lacksStatsOrSummary)
	case !a.scale.LogsApplication:
		return a.unlessLogged(false, lacksStats)
	}
	// Only a young or mixed pause reports what application threads refined. None comes if the
	// application goes on writing but stops allocating, or has only Full GCs.
	unreportedSeconds := a.UnreportedHandovers * record.ControlPeriodMs / 1000
	return unless(unreportedSeconds < a.maxUnseenSeconds(), lacksLastPause)
}

func (a *analysis) lackOfWorkersTime() lack {
	switch {
	case a.Steady.IsSampled() || a.WorkersSeen > 0 || a.isRefinementOff():
		return lacksNothing
	case !a.scale.LogsWorkers:
		return a.unlessLogged(false, lacksWorkLines)
	case a.run.Sweeps != nil:
		return lacksNothing // each sweep reports itself
	}
	// Without worker lines there are only the JVM's totals, which end at the last pause.
	unreportedSeconds := a.Steady.Seconds - a.Steady.Stats.ElapsedMs/1000
	neverRefined := calc.OrZero(calc.OrZero(a.run.Stats).Concurrent).RefinedCards == 0
	return unless(unreportedSeconds < a.maxUnseenSeconds() || neverRefined, lacksWorkLines)
}

func (a *analysis) hasBudget() bool { return a.run.CardCost != nil && a.run.CardCost.BudgetMs != nil }

// lackOfBudget says why the log does not show G1's budget for dirty cards.
func (a *analysis) lackOfBudget() lack {
	// Up to JDK 13, G1 logs the budget only as it adapts the zones.
	if a.HasFixedZones && a.isBeforeJDK(14) {
		return a.unlessLogged(a.hasBudget(), lacksBudgetOfFixedZones)
	}
	return a.unlessLogged(a.hasBudget(), lacksBudget)
}

// lackOfWorkerCount returns lacksNothing if isKnown, and otherwise the lack that suits the JDK:
// the header that counts the workers came with JDK 15.
func (a *analysis) lackOfWorkerCount(isKnown bool) lack {
	if a.isBeforeJDK(15) {
		return unless(isKnown, lacksWorkerCountBefore15)
	}
	return unless(isKnown, lacksWorkerCount)
}

// knowsCardOrigin reports whether the log shows how many cards the application dirtied, and how many the GC.
func (a *analysis) knowsCardOrigin() bool {
	return a.run.Stats != nil && a.run.Stats.GCMadeCards != nil
}

func (a *analysis) lackOfCardOrigin() lack {
	if a.isBeforeJDK(15) {
		return lacksCardOriginBefore15
	}
	return a.unlessLogged(a.knowsCardOrigin(), lacksCardOrigin)
}

// skippedRule is a rule that was not applied, because the log lacks its evidence.
type skippedRule struct {
	rule *rule
	lack lack
}

// skippedResult lists the skipped rules, and marks those whose lack is the one that blocks the verdict.
func skippedResult(skipped []skippedRule, blocking lack) []result.Unassessed {
	list := make([]result.Unassessed, len(skipped))
	for i, s := range skipped {
		words := lackWords[s.lack]
		list[i] = result.Unassessed{
			ID: s.rule.id, Reason: words.clause(), Need: words.need, BlocksVerdict: s.lack == blocking,
		}
	}
	return list
}
