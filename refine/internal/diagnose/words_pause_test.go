package diagnose

import (
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
)

func TestEachReasonHasItsOwnSentence(t *testing.T) {
	// The pause takes 200 ms on 4 threads, which could have used 800 ms of CPU time.
	iv := pauseWith()
	iv.Pause.Threads, iv.Pause.CPUs, iv.Pause.CPUMs = calc.Known[uint64](4), calc.Known[uint64](8), calc.Known(230.0)
	iv.Collection.Scanned, iv.Collection.CoarseCards = calc.Known[uint64](5000), calc.Known(2000.0)
	phase := record.ParallelPhase(logparse.PhaseObjectCopy, 55, 150, 220)
	const part = "120 ms (60% of the pause)"
	for kind, pattern := range map[reasonKind]string{
		reasonFullGC:            "This is a Full GC…. Cards and refinement have no part in its length.",
		reasonMarking:           "This pause is a step of concurrent marking…. Logging gc+phases=debug would show….",
		reasonEvacuationFailure: "Evacuation failed….",
		reasonLateThread:        "One GC thread … phase Object Copy. It spent " + part + " … spent 55 ms.",
		reasonTermination:       "The average GC thread spent " + part + " waiting for the others to finish.",
		reasonLongestPhase:      "The longest phase, Object Copy, took " + part + ".",
		reasonUnaccounted:       "The logged phases leave " + part + " unaccounted for….",
		reasonCoarse:            "About 40% of the 5,000 cards that it scanned came from coarse remembered sets….",
		reasonNoCause:           "The log does not show why so many dirty cards were left for this pause.",
		reasonSlowLogging:       "After its work was done, " + part + " passed…. …. From JDK 17, -Xlog:async….",
		reasonIdleThreads:       "Its 4 GC threads used 230 ms of CPU time, of a possible 800 ms. Either…. Logging….",
	} {
		checkText(t, "reason", reasonSentence(iv, &reason{kind: kind, ms: 120, phase: phase}), pattern)
	}
	for id, subject := range map[string]string{
		"object-copy":          "Copying live objects",
		"root-scanning":        "Scanning thread stacks…",
		"reference-processing": "Processing weak…",
		"marking-wait":         "Waiting for concurrent marking…",
		"class-unloading":      "Unloading classes…",
		"finalize-marking":     "Finishing the marking…",
	} {
		got := reasonSentence(iv, &reason{kind: reasonWork, ms: 120, ids: []string{id}})
		checkText(t, id, got, subject+" took "+part+".")
	}
}

func TestAPartOfAPauseIsNeverMoreThanAllOfIt(t *testing.T) {
	checkEqual(t, "part", partOfPause(210, &pauseWith().Pause), "210 ms (100% of the pause)")
}

func TestACauseOfDirtyCardsIsStatedAfterTheirTimeAndBudget(t *testing.T) {
	iv := pauseWith()
	iv.Collection = record.Collection{PendingCardsMs: calc.Known(100.0), BudgetMs: calc.Known(20.0), LacksTarget: true}
	checkWords(t, "reasons", DescribePause(iv).Reasons,
		"Scanning dirty cards … took 100 ms (50% of the pause).", "G1's budget for the dirty cards was 20 ms.",
		"G1 had not yet measured what a card costs: ….")
}

// The pause takes 200 ms. A kind of card is left out if it takes under 2% of the time on cards.
func TestTheTimeOnCardsIsDividedOnlyIfBothKindsMatter(t *testing.T) {
	var unknown calc.Optional[float64]
	ms := calc.Known[float64]
	const (
		took    = "Scanning cards took 100 ms (50% of the pause)"
		pending = "dirty cards that were not yet refined"
	)
	for _, c := range []struct {
		all, pending calc.Optional[float64]
		hasHotCards  bool
		want         string
	}{
		{unknown, ms(30), false, "Scanning " + pending + " took 30 ms (15% of the pause)."},
		{unknown, ms(30), true, "Scanning " + pending + ", and the hot card cache took 30 ms (15% of the pause)."},
		{ms(0), ms(0), false, "Scanning cards took no measurable time."},
		{ms(1), ms(0.5), false, "Scanning cards took only 1 ms (0.5% of the pause)."},
		{ms(48), ms(30), false, "Scanning cards took only 48 ms (24% of the pause)."},
		{ms(48), unknown, false, "Scanning cards took only 48 ms (24% of the pause)."},
		{ms(100), unknown, false, took + "."},
		{ms(100), ms(98.01), false, took + ", nearly all of it for " + pending + "."},
		{ms(100), ms(98), false, took + ": 2 ms for cards from remembered sets, and 98 ms for " + pending + "."},
		{ms(100), ms(2), false, took + ": 98 ms for cards from remembered sets, and 2 ms for " + pending + "."},
		{ms(100), ms(1.9), false, took + ", nearly all of it for cards from remembered sets."},
	} {
		iv := pauseWith()
		iv.Collection = record.Collection{AllCardsMs: c.all, PendingWallMs: c.pending, IncludesHotCards: c.hasHotCards}
		checkText(t, "cards", reasonSentence(iv, &reason{kind: reasonCards}), c.want)
	}
}

// G1's own figure for the dirty cards is 80 ms, and a quarter more than that is 100 ms.
func TestAPauseOverItsBudgetIsGivenTheFiguresThatTheLogHas(t *testing.T) {
	const budget = "G1's budget for the dirty cards was 20 ms"
	cards := calc.Known[uint64]
	for _, c := range []struct {
		collection record.Collection
		want       string
	}{
		{record.Collection{PendingWallMs: calc.Known(100.0)}, budget + "."},
		{record.Collection{PendingWallMs: calc.Known(101.0)}, budget + ", and they took the average GC thread 80 ms."},
		{record.Collection{FullBudgetMs: calc.Known(0.5)}, "None of G1's budget of 0.5 ms was left…."},
		{record.Collection{Found: cards(9000)}, budget + "."},
		{record.Collection{Target: cards(1200)}, budget + "."},
		{
			record.Collection{Found: cards(9000), LastBacklog: cards(7000), Target: cards(1200)},
			budget + ". The pause found 9,000 dirty cards, where G1 aimed to leave at most 1,200.",
		},
		{
			record.Collection{LastBacklog: cards(70), Target: cards(12), CountsBuffers: true},
			budget + ". The pause found 70 buffers of dirty cards, where G1 aimed to leave at most 12.",
		},
	} {
		iv := pauseWith()
		iv.Collection = c.collection
		iv.Collection.PendingCardsMs, iv.Collection.BudgetMs = calc.Known(80.0), calc.Known(20.0)
		checkText(t, "budget", reasonSentence(iv, &reason{kind: reasonOverBudget}), c.want)
	}
}

func TestKernelTimeIsExplainedByWhatTheLogShowsOfTheHeap(t *testing.T) {
	const (
		share    = "The kernel used 75% of the pause's CPU time (Sys was 300 ms, and User 100 ms). "
		preTouch = " -XX:+AlwaysPreTouch, with -Xms equal to -Xmx, …."
	)
	var unknown calc.Optional[bool]
	for _, c := range []struct {
		growthMB   uint64
		preTouched calc.Optional[bool]
		want       string
	}{
		{1, calc.Known(false), "The heap grew by 1 MB … and is not pre-touched, so the kernel…." + preTouch},
		{1, calc.Known(true), "The heap grew by 1 MB since the previous pause, and the kernel…." + preTouch},
		{64, unknown, "The heap grew by 64 MB since the previous pause, and the kernel…." + preTouch},
		{0, calc.Known(false), "The heap is not pre-touched, so the kernel…." + preTouch},
		{0, calc.Known(true), "The heap is pre-touched and did not grow, so look at swapping…."},
		{0, unknown, "The log does not show why. The usual reasons…."},
	} {
		iv := pauseWith()
		p := &iv.Pause
		p.CPUMs, p.SysMs, p.HeapPreTouched = calc.Known(400.0), calc.Known(300.0), c.preTouched
		p.PreviousCommittedMB, p.HeapCommittedMB = calc.Known[uint64](512), calc.Known(512+c.growthMB)
		checkText(t, "kernel", reasonSentence(iv, &reason{kind: reasonKernelTime}), share+c.want)
	}
}

// variedInterval returns a pause of 200 ms that comes 400 ms after the one before. No two of its figures are alike.
// It has 4 workers, and they refined for 30% of their time.
func variedInterval() *record.Interval {
	iv := pauseWith()
	iv.Pause.CPUMs = calc.Known(70.0)
	iv.Collection = record.Collection{
		IsTimed: true, Since: time.Second, Began: 1400 * time.Millisecond, Ended: 1600 * time.Millisecond,
		MaxWorkers: 4, RunningWorkers: 3, Workers: record.Effort{Ms: 0.3 * 4 * 400},
		GCMade: calc.Known(31_000.0), Dirtied: 77_000, Found: calc.Known[uint64](90_000),
		PendingCardsMs: calc.Known(90.0), PendingWallMs: calc.Known(110.0), BudgetMs: calc.Known(20.0),
		HotCardsMs: calc.Known(27.0), FullBudgetMs: calc.Known(25.0),
		Decisions: record.Decisions{
			Count: 9, Final: 5,
			Last:     record.Decision{Wanted: 2, Backlog: 15_000, PredictedMs: 45, ActualMs: 35},
			Decisive: record.Decision{Wanted: 1, PredictedMs: 600, ActualMs: 85},
			Lull:     record.Decision{PredictedMs: 950, ActualMs: 310},
		},
	}
	return iv
}

func causeSentence(iv *record.Interval, c *causes.Cause) string {
	return reasonSentence(iv, &reason{kind: reasonCause, cause: c})
}

// After the last decision, 1,000 cards/ms are dirtied for 35 ms. So 55,000 of the 90,000 were there before it.
func TestEachCauseOfDirtyCardsIsStatedWithItsEvidence(t *testing.T) {
	iv := variedInterval()
	iv.Collection.Decisions.IsBacklogEstimated, iv.Collection.DirtyingRate = true, calc.Known(1000.0)
	for c, pattern := range map[*causes.Cause]string{
		causes.Disabled:     "Concurrent refinement is switched off: there are no workers….",
		causes.NoTargetYet:  "G1 had not yet measured what a card costs: it starts to refine only after….",
		causes.BudgetZero:   "The JVM's flags set the budget for dirty cards to 0: any dirty card … is over it.",
		causes.HotCardCache: "The hot card cache used up the budget: … took 27 ms of a budget of 25 ms.",
		causes.NoTimeBetweenPauses: "There was no time between pauses to refine: " +
			"the previous pause left about 31,000 dirty cards, and this one came 400 ms later.",
		causes.TargetTooHigh:   "G1 underestimated the time that a card takes: … took 4.5 times the budget.",
		causes.SweepUnfinished: "… sweeping the card table: they began 35 ms before the pause, with 2 of 4 workers.",
		causes.BacklogUnderestimated: "G1 underestimated how many cards were dirty: " +
			"35 ms before the pause it assumed 15,000, but there were about 55,000 or more.",
		causes.DirtiedTooLate: "Many cards were dirtied too late…: about 35,000 were dirtied in the last 35 ms….",
	} {
		checkText(t, c.ID, causeSentence(iv, c), pattern)
	}
}

// Between them, the four workers have 1,600 ms.
func TestSaturationIsShownByTheWorkersUseOrElseByG1sDecisions(t *testing.T) {
	for _, c := range []struct {
		busyMs, allWanted float64
		want              string
	}{
		{2000, 1, "the 4 workers refined for 100% of the 400 ms before the pause."},
		{800, 1, "the 4 workers refined for 50% of the 400 ms before the pause."},
		{799, 1, "G1 needed every worker in 1 of its 9 checks before the pause."},
		{799, 0, "the pause began with 3 of 4 workers still refining."},
	} {
		iv := variedInterval()
		iv.Collection.Workers.Ms, iv.Collection.Decisions.AllWanted = c.busyMs, c.allWanted
		checkText(t, "saturation", causeSentence(iv, causes.Saturated), "… workers could not keep up: "+c.want)
	}
}

// The controller is silent for the last 130 ms, so it has missed a decision.
func TestAnEarlyPauseSaysHowManyWorkersG1RanUnlessItRanThemAll(t *testing.T) {
	for _, c := range []struct {
		wanted, workers uint64
		want            string
	}{{3, 4, "ran 3 of 4 workers"}, {3, 0, "ran 3 workers"}, {1, 1, "did not check again in time"}} {
		iv := variedInterval()
		iv.Collection.MaxWorkers, iv.Collection.RunningWorkers = c.workers, 0
		iv.Collection.Decisions.Decisive = record.Decision{Wanted: c.wanted, PredictedMs: 600, ActualMs: 130}
		checkText(t, "early", causeSentence(iv, causes.CameEarly),
			"The pause came earlier…: 130 ms before the pause, G1 expected it in 600 ms, and so "+c.want+".")
	}
	iv := variedInterval()
	iv.Collection.Decisions.Decisive.PredictedMs = 85
	checkText(t, "a lull", causeSentence(iv, causes.CameEarly),
		"…: 310 ms before the pause, G1 expected it in 950 ms, and so ran 0 of 4 workers.")
}

// The threads work for 480 ms in an evacuation of 180 ms, and one of them for the other 20 ms of the pause.
func TestAShortageOfCPUNamesTheThreadsOnlyIfTheyOutnumberTheCPUs(t *testing.T) {
	const times = "… short of CPU: their working time adds up to 500 ms, but they got only 70 ms of CPU time"
	for cpus, want := range map[uint64]string{
		0: times + ".", 3: times + ", with 4 GC threads on 3 CPUs.", 4: times + ".",
	} {
		iv := pauseWith(evacuation(180), record.ParallelPhase(logparse.PhaseObjectCopy, 120, 130, 480))
		iv.Pause.CPUMs, iv.Pause.Threads = calc.Known(70.0), calc.Known[uint64](4)
		iv.Pause.CPUs = calc.KnownIf(cpus > 0, cpus)
		checkText(t, "starved", causeSentence(iv, causes.CPUStarved), want)
	}
}

func TestTheSummarysCoarseningsAreCountedForTheWholeRun(t *testing.T) {
	checkText(t, "coarsenings", coarseningsSentence(1200),
		"Remembered sets overflowed 1,200 times in this run…. This JDK does not log how much….")
}
