package causes

import (
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// overTarget is a pause of 100 ms on 2 threads, a second after the last, that found 4,000 cards for a target of 1,000.
// Nothing about it gives a cause.
func overTarget() *record.Interval {
	decision := record.Decision{Wanted: 1, Backlog: 4000, PredictedMs: 200, ActualMs: 200}
	return &record.Interval{
		HasPause: true, HasCollection: true,
		Pause: record.Pause{Kind: logparse.PauseYoung, Ms: 100, Threads: num.Known[uint64](2), CPUMs: num.Known(200.0)},
		Collection: record.Collection{
			Began: time.Second, IsTimed: true, HasStats: true, MaxWorkers: 2,
			PendingCardsMs: num.Known(80.0), BudgetMs: num.Known(20.0), Found: num.Known[uint64](4000), Target: num.Known[uint64](1000),
			Decisions: record.Decisions{Count: 100, PeakWanted: 2, Last: decision, Decisive: decision},
		},
	}
}

// estimate has the controller of JDK 26 take its last look 40 ms before the pause.
func estimate(iv *record.Interval, assumedCards, measuredRate float64) {
	c := &iv.Collection
	c.Decisions.IsBacklogEstimated, c.DirtyingRate = true, num.Known(measuredRate)
	c.Decisions.Last.Backlog, c.Decisions.Last.ActualMs = uint64(assumedCards), 40
}

func TestNoCauseIsAFallThrough(t *testing.T) {
	for _, cause := range All {
		if cause.Holds(overTarget()) {
			t.Error(cause.ID)
		}
	}
}

// Each threshold is restated here, and tried 1% under and 1% over.
func TestEachThresholdFromBothSides(t *testing.T) {
	type interval = record.Interval
	isFarOver := func(iv *interval) bool { return IsFarOverBudget(&iv.Collection) }
	for name, c := range map[string]struct {
		holds     func(*interval) bool
		at        float64
		holdsOver bool
		set       func(iv *interval, v float64)
	}{
		"twice the budget": {isFarOver, 40, true, func(iv *interval, v float64) { iv.Collection.PendingCardsMs.Value = v }},
		"1 ms over it":     {isFarOver, 1, true, func(iv *interval, v float64) { iv.Collection.PendingCardsMs.Value, iv.Collection.BudgetMs.Value = v, 0 }},
		"about the target": {TargetTooHigh.Holds, 1250, false, func(iv *interval, v float64) { iv.Collection.Found.Value = uint64(v) }},
		"busy workers": {Saturated.Holds, 1000, true, func(iv *interval, v float64) {
			iv.Collection.Workers.Ms, iv.Collection.Decisions.Decisive.ActualMs = v, 60
		}},
		// They were idle for half of the last 200 ms, in which the controller did not look.
		"busy, but then asleep": {Saturated.Holds, 1800, true, func(iv *interval, v float64) { iv.Collection.Workers.Ms = v }},
		"all wanted": {Saturated.Holds, 50, true, func(iv *interval, v float64) {
			iv.Collection.Decisions.AllWanted, iv.Collection.Decisions.Decisive.ActualMs = v, 60
		}},
		"all wanted, but asleep": {Saturated.Holds, 125, false, func(iv *interval, v float64) {
			iv.Collection.Decisions.AllWanted, iv.Collection.Decisions.Decisive.ActualMs = 100, v
		}},
		"early": {CameEarly.Holds, 400, true, func(iv *interval, v float64) { iv.Collection.Decisions.Decisive.PredictedMs = v }},
		"early by a period": {CameEarly.Holds, 60, true, func(iv *interval, v float64) {
			iv.Collection.Decisions.Decisive = record.Decision{PredictedMs: v, ActualMs: 10}
		}},
		"left by the last pause": {NoTimeBetweenPauses.Holds, 2500, true, func(iv *interval, v float64) {
			iv.Collection.GCMade, iv.Collection.Began = num.Known(v), 10*time.Millisecond
		}},
		// Two workers at 10 cards/ms need 150 ms for the 3,000 cards, after a period.
		"time to refine": {NoTimeBetweenPauses.Holds, 200, false, func(iv *interval, v float64) {
			iv.Collection.GCMade, iv.Collection.Began, iv.Collection.Workers = num.Known(4000.0), num.Duration(v), record.Effort{Cards: 100, Ms: 10}
		}},
		"a long sweep": {SweepUnfinished.Holds, 100, true, func(iv *interval, v float64) {
			iv.Collection.Sweeps.Interrupted, iv.Collection.Decisions.Last.Backlog, iv.Collection.Decisions.Last.ActualMs = 1, 0, v
		}},
		"late cards": {DirtiedTooLate.Holds, 2500, false, func(iv *interval, v float64) {
			iv.Collection.Decisions.Last.Backlog, iv.Collection.Decisions.Last.ActualMs = uint64(v), 40
		}},
		// Half of the excess is 1,500 cards, whatever the controller assumed.
		"late cards by their rate": {DirtiedTooLate.Holds, 1500.0 / 40, true, func(iv *interval, v float64) { estimate(iv, 0, v) }},
		"a short sweep": {SweepUnfinished.Holds, 2500.0 / 40, false, func(iv *interval, v float64) {
			estimate(iv, 0, v)
			iv.Collection.Sweeps.Interrupted, iv.Collection.Sweeps.Unfinished = 1, 1
		}},
		// At 10 cards/ms, 3,600 of the cards were there 40 ms before the pause.
		"underestimated": {BacklogUnderestimated.Holds, 2100, false, func(iv *interval, v float64) { estimate(iv, v, 10) }},
		// 60% of 2 x 100 ms, less a step of gc+cpu.
		"short of CPU": {CPUStarved.Holds, 110, false, func(iv *interval, v float64) { iv.Pause.CPUMs.Value = v }},
		// Only the 50 ms of evacuation had work for the second thread.
		"short of CPU by its phases": {CPUStarved.Holds, 80, false, func(iv *interval, v float64) {
			iv.Pause.CPUMs.Value = v
			iv.Pause.Phases.Add(record.SerialPhase(logparse.PhaseEvacuateCollectionSet, 50))
		}},
		"long enough to judge": {CPUStarved.Holds, 30, true, func(iv *interval, v float64) { iv.Pause.Ms, iv.Pause.CPUMs.Value = v, 0 }},
	} {
		for factor, want := range map[float64]bool{0.99: !c.holdsOver, 1.01: c.holdsOver} {
			iv := overTarget()
			c.set(iv, factor*c.at)
			if c.holds(iv) != want {
				t.Errorf("%s at %v: want %v", name, factor*c.at, want)
			}
		}
	}
}

// Threads dirtied 1,000 cards over 9 decisions. The 1 final decision and the one left over cover 200 of those.
func TestTheFinalStretchExplainsNoMoreThanWasDirtiedInIt(t *testing.T) {
	for refined, want := range map[float64]float64{100: 1, 200: 1, 400: 0.5, 800: 0.25} {
		c := record.Collection{
			MaxWorkers: 2, Dirtied: 1000, Mutators: record.Effort{Cards: refined},
			Decisions: record.Decisions{Count: 9, Final: 1, AllWanted: 8},
		}
		if saturated, final := MutatorShares(&c); final != want || saturated != 1-want {
			t.Errorf("%v cards: %v saturated and %v final", refined, saturated, final)
		}
	}
}
