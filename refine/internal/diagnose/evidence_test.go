package diagnose

import (
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/result"
)

// lackCase gives the lack that a log has after some changes.
type lackCase struct {
	want    lack
	changes []logChange
}

func lackAfter(want lack, changes ...logChange) lackCase { return lackCase{want, changes} }

func checkLacks(t *testing.T, name string, lackOf func(*analysis) lack, cases ...lackCase) {
	t.Helper()
	for i, c := range cases {
		a := runOfSegments(100)
		for _, change := range c.changes {
			change(a)
		}
		if got := lackOf(a); got != c.want {
			t.Errorf("%s, case %d: the log lacks %q, want %q",
				name, i, lackWords[got].problem, lackWords[c.want].problem)
		}
	}
}

func TestAJVMThatNeverCollectedLacksTimeAndNotLogging(t *testing.T) {
	collected := func(a *analysis) { a.Collections = 1 }
	checkLacks(t, "totals", func(a *analysis) lack { return a.unlessLogged(false, lacksStats) },
		lackAfter(lacksLength, noPauseLines, recorded),
		lackAfter(lacksLength, noPauseLines, recorded, workerLines),
		lackAfter(lacksLength, noPauseLines, fromTheStart),
		lackAfter(lacksLostLines, noPauseLines, fromTheStart, withGap),
		lackAfter(lacksStats, noPauseLines, fromTheStart, workerLines),
		lackAfter(lacksStats, noPauseLines),
		lackAfter(lacksStats, noPauseLines, recorded, collected),
		lackAfter(lacksStats, recorded))
}

func TestWhatKeepsAPartFromBeingSetAgainstTime(t *testing.T) {
	diluted := func(a *analysis) { a.IsDiluted = true }
	for part, c := range [periods.Parts]struct{ withoutClock, withTwoPauses lack }{
		periods.PauseTime:   {lacksClock, lacksLength},
		periods.Goal:        {lacksNothing, lacksLength},
		periods.Application: {lacksClock, lacksNothing},
		periods.Workers:     {lacksClock, lacksNothing},
	} {
		lackOf := func(a *analysis) lack { return a.lackOfTime(periods.Part(part)) }
		checkLacks(t, string(thresholdNames[part]), lackOf,
			lackAfter(lacksOrder, interleaved, diluted),
			lackAfter(lacksSteadyClock, diluted, noClock),
			lackAfter(c.withoutClock, noClock, withPauses(3)),
			lackAfter(lacksClock, noClock, withPauses(2)),
			lackAfter(c.withTwoPauses, withPauses(2)),
			lackAfter(lacksNothing, lasting(1)),
			lackAfter(lacksLength, lasting(0.99)),
			lackAfter(lacksLostLines, lasting(0.99), withGap))
	}
}

func TestHowManyPausesAVerdictNeeds(t *testing.T) {
	for _, c := range []struct {
		seconds, afterStartup float64
		inAll                 uint64
		want                  lack
	}{
		{1, 3, 3, lacksNothing}, {0.9, 3, 3, lacksLength}, {1, 2, 4, lacksLength},
		{1, 1, 5, lacksNothing}, {1, 0, 10, lacksLength},
	} {
		s := plainSituation(periods.PauseTime)
		s.run.StartS = new(0.0)
		s.Steady.Seconds, s.Steady.Cards.Pauses, s.Collections = c.seconds, c.afterStartup, c.inAll
		if got := s.lackOfTime(periods.PauseTime); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}

func TestMissingLinesAreAskedForBeforeALongerRunAndBoundsComeLast(t *testing.T) {
	of := func(part periods.Part, mayBeOver bool) func(*analysis) lack {
		return func(a *analysis) lack { return a.lackOfPart(part, mayBeOver) }
	}
	brief := lasting(0.5)
	checkLacks(t, "pauses that may be over", of(periods.PauseTime, true),
		lackAfter(lacksOrder, interleaved, noPauseLines),
		lackAfter(lacksClock, noClock, noPauseLines),
		lackAfter(lacksPauses, noPauseLines, brief, noRows),
		lackAfter(lacksLength, brief, noRows),
		lackAfter(lacksPhases, noRows),
		lackAfter(lacksNothing))
	checkLacks(t, "pauses", of(periods.PauseTime, false), lackAfter(lacksNothing, noRows))
	checkLacks(t, "application", of(periods.Application, true),
		lackAfter(lacksOrder, interleaved, noApplication), lackAfter(lacksClock, noClock, noApplication),
		lackAfter(lacksStats, noApplication, brief), lackAfter(lacksLength, brief), lackAfter(lacksNothing))
	checkLacks(t, "workers that may be over", of(periods.Workers, true),
		lackAfter(lacksOrder, interleaved, noWorkerFigure), lackAfter(lacksClock, noClock, noWorkerFigure),
		lackAfter(lacksWorkLines, noWorkerFigure, brief), lackAfter(lacksLength, brief), lackAfter(lacksCPUs))
	checkLacks(t, "workers", of(periods.Workers, false), lackAfter(lacksNothing))
}

func TestWhatHidesTheApplicationThreadsTime(t *testing.T) {
	estimated := func(a *analysis) { a.scale.ApplicationThreads = calc.Known(0.0) }
	maybe14 := func(a *analysis) { a.run.Releases.First = 14 }
	// Each handover stands for 50 ms, so there are 20 in a second.
	unreported := func(handovers, minSeconds float64) logChange {
		return func(a *analysis) { a.UnreportedHandovers, a.scale.MinSeconds = handovers, minSeconds }
	}
	checkLacks(t, "application", (*analysis).lackOfApplicationTime,
		lackAfter(lacksNothing, onJDK(14), noApplication, estimated),
		lackAfter(lacksNothing, onJDK(14), noApplication, estimated, recorded),
		lackAfter(lacksExit, onJDK(14), noApplication, recorded),
		lackAfter(lacksSummary, onJDK(14), noApplication),
		lackAfter(lacksStatsOrSummary, maybe14, noApplication),
		lackAfter(lacksNothing, maybe14),
		lackAfter(lacksStats, onJDK(15), noApplication),
		lackAfter(lacksStats, onJDK(15), noApplication, recorded),
		lackAfter(lacksNothing, unreported(199, 10)),
		lackAfter(lacksLastPause, unreported(200, 10)),
		lackAfter(lacksNothing, unreported(19, 0.5)),
		lackAfter(lacksLastPause, unreported(20, 0.5)))
}

func TestWhatHidesTheWorkersTime(t *testing.T) {
	sampled := func(a *analysis) { a.Steady.CPU.ElapsedMs = 100_000 }
	sweeps := func(a *analysis) { a.run.Sweeps = &result.Sweeps{} }
	refined := func(a *analysis) { a.run.Stats = &result.Stats{Concurrent: &result.Effort{RefinedCards: 1}} }
	totalsEndEarly := func(a *analysis) { a.Steady.Stats.ElapsedMs = 10_000 }
	checkLacks(t, "workers", (*analysis).lackOfWorkersTime,
		lackAfter(lacksWorkLines, noWorkerFigure),
		lackAfter(lacksNothing, noWorkerFigure, sampled),
		lackAfter(lacksWorkLines, noWorkerFigure, sweeps),
		lackAfter(lacksNothing, noWorkerFigure, workerLines),
		lackAfter(lacksNothing, noWorkerFigure, refinementOff),
		lackAfter(lacksWorkLines, totalsEndEarly, refined),
		lackAfter(lacksNothing, totalsEndEarly, refined, sweeps),
		lackAfter(lacksNothing, totalsEndEarly))
}

// The JVM's totals end at the last pause. They must cover all but a quarter of these 100 s.
func TestTotalsStandInForWorkerLinesOnlyIfTheyCoverTheRun(t *testing.T) {
	for coveredMs, want := range map[float64]lack{75_001: lacksNothing, 75_000: lacksWorkLines} {
		s := plainSituation(periods.Workers)
		s.scale.LogsWorkers, s.scale.MinSeconds = true, 25
		s.run.Stats = &result.Stats{Concurrent: &result.Effort{RefinedCards: 1}}
		s.Steady.Seconds, s.Steady.Stats.ElapsedMs = 100, coveredMs
		if got := s.lackOfWorkersTime(); got != want {
			t.Errorf("%v ms: %v", coveredMs, got)
		}
	}
}

func TestTheEvidenceThatRulesAboutPausesNeed(t *testing.T) {
	checkLacks(t, "costly-cards", costlyCards.needs,
		lackAfter(lacksClock, lacking(periods.PauseTime, lacksClock), lacking(periods.Goal, lacksPhases)),
		lackAfter(lacksPhases, lacking(periods.Goal, lacksPhases)),
		lackAfter(lacksNothing, lacking(periods.PauseTime, lacksClock), overThreshold(periods.Goal)))

	fixedZones := func(a *analysis) { a.HasFixedZones = true }
	afterStartup := func(a *analysis) { a.Steady.Budget.Count = 1 }
	checkLacks(t, "over-budget", overBudget.needs,
		lackAfter(lacksNothing, budgetLogged, afterStartup),
		lackAfter(lacksLength, budgetLogged),
		lackAfter(lacksBudget, func(a *analysis) { a.run.CardCost = &result.CardCost{} }),
		lackAfter(lacksBudget, onJDK(13)),
		lackAfter(lacksBudget, onJDK(14), fixedZones),
		lackAfter(lacksBudgetOfFixedZones, onJDK(13), fixedZones),
		lackAfter(lacksNothing, onJDK(13), fixedZones, budgetLogged, afterStartup))

	costly := overThreshold(periods.Goal)
	checkLacks(t, "coarse-remembered-sets", coarseSets.needs,
		lackAfter(lacksCoarsening, onJDK(17), costly),
		lackAfter(lacksNothing, onJDK(18), costly),
		lackAfter(lacksNothing, onJDK(17), overThreshold(periods.Workers)),
		lackAfter(lacksNothing, onJDK(17), costly, func(a *analysis) { a.run.Cost.CoarseShare = new(0.0) }))
}

func TestTheEvidenceThatRulesAboutThreadsNeed(t *testing.T) {
	untimed := lacking(periods.Application, lacksClock)
	checkLacks(t, "mutator-refinement", mutatorRefinement.needs,
		lackAfter(lacksNothing, untimed, noClock),
		lackAfter(lacksClock, untimed, noClock, noApplication),
		lackAfter(lacksLength, lacking(periods.Application, lacksLength)))
	checkLacks(t, "refinement-cost", refinementCost.needs,
		lackAfter(lacksCPUs, lacking(periods.Workers, lacksCPUs)), lackAfter(lacksNothing, untimed))
	checkLacks(t, "gc-made-cards", gcMadeCards.needs,
		lackAfter(lacksCardOriginBefore15, onJDK(14)),
		lackAfter(lacksCardOrigin, onJDK(15), func(a *analysis) { a.run.Stats = &result.Stats{} }),
		lackAfter(lacksNothing, func(a *analysis) { a.run.Stats = &result.Stats{GCMadeCards: new(uint64(0))} }))
	checkLacks(t, "rate-drop", rateDrop.needs,
		lackAfter(lacksNothing),
		lackAfter(lacksClock, noClock, noWorkerFigure),
		lackAfter(lacksWorkLines, noWorkerFigure))

	overTarget := func(a *analysis) { a.Steady.Control.OverTarget = 1 }
	oneWorker := func(a *analysis) { a.run.Config.RefinementWorkers = new(uint64(1)) }
	zones := func(a *analysis) { a.run.Design, a.run.Controller.Zones = result.DesignZones, &result.Zones{} }
	checkLacks(t, "workers-saturated", workersSaturated.needs,
		lackAfter(lacksBudget, overTarget, noWorkerCount),
		lackAfter(lacksNothing, refinementOff),
		lackAfter(lacksNothing, func(a *analysis) { a.run.Controller.TargetCards = &result.Spread{} }),
		lackAfter(lacksNothing, budgetLogged, overTarget, oneWorker),
		lackAfter(lacksNothing, budgetLogged, noWorkerCount),
		lackAfter(lacksNothing, zones, overTarget, noWorkerCount),
		lackAfter(lacksWorkerCount, budgetLogged, overTarget, noWorkerCount))
}

func TestTheEvidenceThatRulesAboutTheSetUpNeed(t *testing.T) {
	checkLacks(t, "refinement-disabled", refinementDisabled.needs,
		lackAfter(lacksWorkerCount, onJDK(15)),
		lackAfter(lacksWorkerCountBefore15, onJDK(14)),
		lackAfter(lacksNothing, onJDK(14), refinementOff),
		lackAfter(lacksNothing, func(a *analysis) { a.HasWorkers = true }))
	checkLacks(t, "thread-creation-failed", threadCreationFailed.needs,
		lackAfter(lacksNothing),
		lackAfter(lacksPauses, noPauseLines),
		lackAfter(lacksNothing, noPauseLines, fromTheStart),
		lackAfter(lacksNothing, noPauseLines, recorded),
		lackAfter(lacksNothing, noPauseLines, func(a *analysis) { a.ThreadFailures.Count = 1 }))
}

func TestStartUpNeitherSuppliesEvidenceNorCallsForIt(t *testing.T) {
	a := runOfSegments(100)
	budgetLogged(a)
	noWorkerCount(a)
	a.Startup.Cards.WithRows = 0
	a.Startup.Budget.Count = 9
	a.Startup.Control.OverTarget = 9
	checkEqual(t, "phase rows", a.lackOfPart(periods.PauseTime, true), lacksNothing)
	checkEqual(t, "a budget", overBudget.needs(a), lacksLength)
	checkEqual(t, "the number of workers", workersSaturated.needs(a), lacksNothing)
}

func TestOnlyTheLackThatTheVerdictNamesBlocksIt(t *testing.T) {
	got := skippedResult([]skippedRule{{overBudget, lacksBudget}, {costlyCards, lacksPhases}}, lacksPhases)
	budget, phases := lackWords[lacksBudget], lackWords[lacksPhases]
	checkEqual(t, "skipped", got, []result.Unassessed{
		{ID: "over-budget", Reason: budget.clause(), Need: budget.need},
		{ID: "costly-cards", Reason: phases.clause(), Need: phases.need, BlocksVerdict: true},
	})
}
