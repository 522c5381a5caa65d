package record

import (
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

func TestAPausesFiguresLeaveOutAStaleCollection(t *testing.T) {
	iv := Interval{
		HasPause: true,
		Pause: Pause{
			ID: count(7), Kind: logparse.PauseFull, Title: "Full (System.gc())", Place: Place{"gc.log", 12},
			End: 1_234_567_890 * time.Nanosecond, IsTimed: true, Ms: 50,
			CPUMs: calc.Known(90.0), SysMs: calc.Known(10.0), Threads: count(2), CPUs: count(4),
			HeapBeforeMB: count(300), HeapAfterMB: count(100), HeapCommittedMB: count(512),
			LogDelayMs: calc.Known(2.0 / 3),
		},
		Collection: Collection{Found: count(1000)},
	}
	checkEqual(t, "figures", iv.PauseFigures(), result.Pause{
		GCID: new(uint64(7)), Kind: "full", Title: "Full (System.gc())", Path: "gc.log", Line: 12,
		TimeS: new(1.234568), Ms: 50, CPUMs: new(90.0), SysMs: new(10.0), Threads: new(uint64(2)),
		HeapBeforeMB: new(uint64(300)), HeapAfterMB: new(uint64(100)), HeapCommittedMB: new(uint64(512)),
		LogDelayMs: new(0.667), Phases: []result.PausePhase{},
	})
}

func TestAStepIsListedIfItsSlowestThreadTookAHundredthOfThePause(t *testing.T) {
	iv := Interval{Pause: Pause{Ms: 200, Phases: rowsOf(
		SerialPhase(logparse.PhasePreEvacuate, 0.1),
		ParallelPhase(logparse.PhaseScanRS, 1, 1.99, 8),
		ParallelPhase(logparse.PhaseObjectCopy, 1, 2, 8),
		SerialPhase(logparse.PhaseWeakProcessing, 1.99),
		SerialPhase(logparse.PhaseReferenceProcessing, 2),
	)}}
	checkEqual(t, "phases", iv.PauseFigures().Phases, []result.PausePhase{
		{Name: "Pre Evacuate Collection Set", Ms: 0.1},
		{Name: "Object Copy", Ms: 1, MaxMs: new(2.0), IsPart: true},
		{Name: "Reference Processing", Ms: 2, IsPart: true},
	})
}

func figuresOf(c Collection) result.Pause {
	iv := Interval{HasCollection: true, Collection: c}
	return iv.PauseFigures()
}

func TestACollectionAddsItsCardsToAPausesFigures(t *testing.T) {
	for name, c := range map[string]struct {
		collection Collection
		want       result.Pause
	}{
		"no figures": {Collection{CountsBuffers: true}, result.Pause{}},
		"cards": {
			Collection{Found: count(900), Target: count(500)},
			result.Pause{FoundCards: new(uint64(900)), TargetCards: new(uint64(500))},
		},
		"a backlog in buffers": {
			Collection{Found: count(9), CountsBuffers: true, CardsPerBuffer: 256},
			result.Pause{FoundCards: new(uint64(9 * 256)), CardsEstimated: true},
		},
		"a target in buffers": {
			Collection{Target: count(5), CountsBuffers: true, CardsPerBuffer: 256},
			result.Pause{TargetCards: new(uint64(5 * 256)), CardsEstimated: true},
		},
		"only all cards' time": {Collection{AllCardsMs: calc.Known(20.0 / 3)}, result.Pause{AllCardsMs: new(6.667)}},
		"only a budget":        {Collection{BudgetMs: calc.Known(19.5)}, result.Pause{BudgetMs: new(19.5)}},
		"G1's own times": {
			Collection{
				PendingCardsMs: calc.Known(10.0 / 3), PendingBasis: result.CardBasisLogged,
				BudgetMs: calc.Known(19.5), HotCardsMs: calc.Known(1.0 / 3),
			},
			result.Pause{
				PendingCardsMs: new(3.333), CardBasis: new(result.CardBasisLogged),
				BudgetMs: new(19.5), HotCardsMs: new(0.333),
			},
		},
	} {
		c.want.Kind = "unknown"
		c.want.Phases = []result.PausePhase{}
		checkEqual(t, name, figuresOf(c.collection), c.want)
	}
}

func TestTheTimeBeforeACollectionHasOnlyTheFiguresThatWereLogged(t *testing.T) {
	workers := Effort{Cards: 1000, Ms: 2}
	workersResult := &result.Effort{RefinedCards: 1000, Ms: 2, Rate: new(500.0)}
	last := Decision{PredictedMs: 40, PredictedCards: 700}
	decisive := Decision{PredictedMs: 90, PredictedCards: 800, ActualMs: 2.0 / 3}
	for name, c := range map[string]struct {
		collection Collection
		want       result.Interval
	}{
		"a clock": {Collection{IsTimed: true, Began: 1_234_567 * time.Nanosecond}, result.Interval{Ms: new(1.235)}},
		"the workers' totals": {
			Collection{IsTimed: true, Began: 3 * time.Millisecond, HasStats: true, Dirtied: 5000, Workers: workers},
			result.Interval{
				Ms: new(3.0), DirtiedCards: new(uint64(5000)), Workers: workersResult, BusyThreads: new(0.667),
			},
		},
		"an unfinished sweep": {
			Collection{HasStats: true, Dirtied: 5000, Workers: workers, Sweeps: SweepTotals{Unfinished: 1}},
			result.Interval{DirtiedCards: new(uint64(5000)), DirtiedAtLeast: true, Workers: workersResult},
		},
		"the application's totals": {
			Collection{HasMutators: true, Mutators: Effort{Cards: 600, Ms: 3}},
			result.Interval{Mutators: &result.Effort{RefinedCards: 600, Ms: 3, Rate: new(200.0)}},
		},
		"cards left by the GC": {
			Collection{GCMade: calc.Known(80.0), ToYoungCards: count(5)}, result.Interval{LeftCards: new(uint64(80))},
		},
		"one untimed decision": {
			Collection{Decisions: Decisions{Count: 1, PeakWanted: 2, Last: last}},
			result.Interval{WantedThreads: new(uint64(2)), Prediction: &result.Prediction{NextGCMs: 40, Cards: 700}},
		},
		"a decisive decision": {
			Collection{Decisions: Decisions{
				Count: 2, PeakWanted: 3, Last: last, Decisive: decisive, NextGCRatio: calc.Known(4.0 / 3),
			}},
			result.Interval{
				WantedThreads: new(uint64(3)), NextGCRatio: new(1.333),
				Prediction: &result.Prediction{NextGCMs: 90, Cards: 800, ActualMs: new(0.667)},
			},
		},
	} {
		checkEqual(t, name, figuresOf(c.collection).Before, &c.want)
	}
}
