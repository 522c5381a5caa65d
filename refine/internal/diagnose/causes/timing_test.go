package causes

import (
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// Half of the excess of [overTarget] is 1,500 cards, which is reached at a backlog of 2,500.

func TestAPauseCameEarlyIfItWasExpectedTwiceAsLateAndAPeriodLater(t *testing.T) {
	for actualMs, predictedMs := range map[float64]float64{200: 2 * 200, 0.5: 0.5 + 50} {
		atLeast.check(t, "predicted", predictedMs, holdsWith(CameEarly, func(c *record.Collection, ms float64) {
			c.Decisions.Decisive = record.Decision{PredictedMs: ms, ActualMs: actualMs}
		}))
	}
}

func TestALullCountsIfItTookHalfOfTheTimeLeftAndBuiltUpHalfOfTheExcess(t *testing.T) {
	atLeast.check(t, "the backlog after it", 2500, holdsWith(CameEarly, func(c *record.Collection, cards float64) {
		lull(0)(c)
		c.Decisions.AfterLull.Backlog = uint64(cards)
	}))
	atMost.check(t, "the time after it", 600/2, holdsWith(CameEarly, func(c *record.Collection, ms float64) {
		lull(0)(c)
		c.Decisions.AfterLull.ActualMs = ms
	}))
}

func TestASilentControllerWasAsleepUnlessTheWorkersKeptItBusy(t *testing.T) {
	under.check(t, "the silence", 125, holdsWith(Saturated, func(c *record.Collection, ms float64) {
		allWanted(c)
		c.Decisions.Decisive.ActualMs = ms
	}))
	// It slept if each of the two workers was idle for 125 ms, which is half of the silence.
	over.check(t, "the workers' time", 2*(1000-125), holdsWith(Saturated, func(c *record.Collection, ms float64) {
		c.Decisions.Decisive.ActualMs = 250
		c.Workers.Ms = ms
	}))
	checkCauses(t, "workers-saturated", busy, sweeping) // It is silent throughout a sweep.
	checkCauses(t, "", allWanted, sweeping)
	checkCauses(t, "", allWanted, withoutTotals)
}

func TestAnEarlyPauseIsACauseOnlyIfWorkersWereHeldBack(t *testing.T) {
	const early = "gc-came-early"
	undecided := func(c *record.Collection) { c.Decisions.Decisive.ActualMs = 0 }
	foreseen := func(c *record.Collection) { c.Decisions.Lull.PredictedMs = 600 }
	checkCauses(t, early, awake, mistaken)
	checkCauses(t, "target-too-high", awake, mistaken, nearTarget)
	checkCauses(t, "", mistaken, undecided)
	checkCauses(t, "", awake, mistaken, bothCalled)
	checkCauses(t, early, awake, mistaken, bothCalled, unknownWorkers)
	checkCauses(t, early, mistaken, bothCalled) // the controller slept for the last 200 ms
	checkCauses(t, early, lull(1))
	checkCauses(t, "", lull(1), sweeping)
	checkCauses(t, early, lull(0), sweeping)
	checkCauses(t, "", lull(0), foreseen)
	checkCauses(t, "workers-saturated", lull(1), awake, busy)

	for wantMs, iv := range map[float64]*interval{1000: changed(lull(0), mistaken), 2000: changed(lull(0))} {
		if got := MistakenDecision(&iv.Collection).PredictedMs; got != wantMs {
			t.Errorf("the mistaken decision predicted %v ms, want %v", got, wantMs)
		}
	}
}

func TestThereWasNoTimeIfThePreviousPauseLeftHalfOfTheExcessAndTheWorkersNeededLonger(t *testing.T) {
	atLeast.check(t, "cards left", 2500, holdsWith(NoTimeBetweenPauses, func(c *record.Collection, cards float64) {
		c.GCMade = calc.Known(cards)
		c.Began = 10 * time.Millisecond
	}))
	// After a period of 50 ms, two workers at 10 cards/ms need 150 ms for the 3,000 cards.
	under.check(t, "time between", 50+150, holdsWith(NoTimeBetweenPauses, func(c *record.Collection, ms float64) {
		c.GCMade = calc.Known(4000.0)
		c.Began = calc.Duration(ms)
		c.Workers = record.Effort{Cards: 100, Ms: 10}
	}))
}

// The previous pause left 3,000 cards over the target. One worker needs 50 + 3,000 / 10 = 350 ms for those.
func TestTooLittleTimeBetweenPausesNeedsAClockAndWorkers(t *testing.T) {
	after := func(ms float64) change {
		return func(c *record.Collection) {
			c.GCMade, c.Began = calc.Known(4000.0), calc.Duration(ms)
			c.Workers = record.Effort{Cards: 100, Ms: 10}
		}
	}
	checkCauses(t, "no-time-between-pauses", after(349), unknownWorkers)
	checkCauses(t, "", after(351), unknownWorkers)
	checkCauses(t, "", after(30), untimed)
	checkCauses(t, "refinement-disabled", after(30), disabled)
	checkCauses(t, "target-too-high", after(30), nearTarget)
}

func TestAnInterruptedSweepIsACauseIfItWasLongOrLeftHalfOfTheExcess(t *testing.T) {
	over.check(t, "its length", 100, holdsWith(SweepUnfinished, func(c *record.Collection, ms float64) {
		interrupted(c)
		c.Decisions.Last = record.Decision{ActualMs: ms}
	}))
	// It left 1,500 of the 4,000 cards if the other 2,500 were dirtied in the last 40 ms.
	atMost.check(t, "dirtying", 2500.0/40, holdsWith(SweepUnfinished, func(c *record.Collection, rate float64) {
		estimateBacklog(c, 0, rate)
		interrupted(c)
		unfinished(c)
	}))
}

func TestCardsThatTheControllerDidNotSeeAreACauseIfTheyAreHalfOfTheExcess(t *testing.T) {
	atMost.check(t, "counted", 4000-1500, holdsWith(DirtiedTooLate, func(c *record.Collection, cards float64) {
		lastDecision(uint64(cards), 40)(c)
	}))
	atLeast.check(t, "by their rate", 1500.0/40, holdsWith(DirtiedTooLate, func(c *record.Collection, rate float64) {
		estimateBacklog(c, 0, rate)
	}))
	// At 10 cards/ms, 3,600 of the cards were dirty 40 ms before the pause.
	atMost.check(t, "assumed", 3600-1500, holdsWith(BacklogUnderestimated, func(c *record.Collection, cards float64) {
		estimateBacklog(c, cards, 10)
	}))
}

func TestWhatHappenedAfterTheLastDecision(t *testing.T) {
	estimated := func(rate float64) change { return func(c *record.Collection) { estimateBacklog(c, 0, rate) } }
	withoutRate := func(c *record.Collection) { c.DirtyingRate = calc.Optional[float64]{} }
	checkCauses(t, "dirtied-too-late", lastDecision(0, 100))
	checkCauses(t, "dirtied-too-late", lastDecision(0, 0.5))
	checkCauses(t, "", lastDecision(0, 100.1))
	checkCauses(t, "", lastDecision(0, 0))
	checkCauses(t, "target-too-high", lastDecision(0, 40), nearTarget)
	checkCauses(t, "target-too-high", interrupted, nearTarget)
	checkCauses(t, "sweep-unfinished", lastDecision(4000, 40), interrupted, unfinished)
	checkCauses(t, "", lastDecision(4000, 40), interrupted)
	checkCauses(t, "", lastDecision(4000, 0), interrupted, unfinished)
	checkCauses(t, "gc-came-early", lastDecision(4000, 40), interrupted, unfinished, mistaken)
	checkCauses(t, "backlog-underestimated", estimated(10))
	checkCauses(t, "", estimated(10), withoutRate)
	checkCauses(t, "", estimated(10), lastDecision(0, 0))
	checkCauses(t, "target-too-high", estimated(10), nearTarget)

	if _, _, ok := SplitAtLastDecision(&changed(withoutFound).Collection); ok {
		t.Error("a backlog that is not known was split")
	}

	// At 500 cards/ms, the last 40 ms would have dirtied more than the 4,000 cards that were found.
	before, after, _ := SplitAtLastDecision(&changed(estimated(500), lastDecision(1000, 40)).Collection)
	if before != 0 || after != 4000 {
		t.Errorf("%v cards came before the decision, and %v after it", before, after)
	}
}
