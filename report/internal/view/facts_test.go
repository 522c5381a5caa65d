package view

// In these tests no two figures are equal, so that a sentence or a cell with the wrong figure cannot pass.

import (
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func TestEachFactHasItsOwnFigures(t *testing.T) {
	run := &result.Run{
		JDK:    new("21.0.1+2"),
		Config: result.Config{RefinementWorkers: count(3), ParallelWorkers: count(4)},
		Stats: &result.Stats{
			Concurrent:   &result.Effort{RefinedCards: 5, Ms: 6, Rate: new(7.0)},
			Mutator:      &result.Effort{RefinedCards: 8, Ms: 9},
			MutatorShare: new(0.10), DirtiedCards: count(11), DirtyingRate: new(12.0),
			GCMadeCards: count(13), GCMadeEstimated: true,
		},
		Backlog: &result.Backlog{Unit: new("cards"), Max: 14, AtPause: &result.Spread{Mean: 15, Max: 16}},
		Controller: result.Controller{
			TargetCards: &result.Spread{Mean: 17}, WantedThreads: &result.Spread{Mean: 1.8, Max: 19},
			NextGCRatio: new(2.1), Predicted: count(22), CameEarly: count(20),
		},
		Pauses: &result.Pauses{
			PauseTotals: result.PauseTotals{Count: 123, TotalMs: 24, MaxMs: 25},
			ByKind:      []result.PausesOfKind{{Kind: "young"}},
			PausedShare: new(0.26), P50Ms: new(27.0), P99Ms: new(28.0),
		},
		CardCost: &result.CardCost{MeanMs: 29, MaxMs: 30, BudgetMs: new(31.0)},
		CPU: &result.CPU{
			RefinementMs: 32, WaitMs: new(33.0), PauseThreadsMs: new(34.0), ProcessMs: new(35.0),
			ThrottledShare: new(0.36), FromS: new(37.0), ToS: new(38.0),
		},
	}
	wantFacts(t, Facts(run),
		"JVM: This is JDK 21.0.1+2. It may use 3 refinement workers and 4 GC threads in a pause.",
		"Refined: By the JVM's own totals, the workers refined 5 cards in 6 ms (7 cards/ms). "+
			"Application threads refined 8 cards in 9 ms, which is 10% of all refined cards.",
		"Dirtied: The application dirtied 11 cards (12 cards/ms between pauses). "+
			"The GC dirtied about 13 cards itself when it moved objects.",
		"Backlog: Up to 14 cards were waiting to be refined. "+
			"When a pause began, 15 were waiting on average, and 16 at most.",
		"Controller: G1 aimed to leave 17 dirty cards for a pause, on average. "+
			"G1 asked for 1.8 refinement workers on average, and for 19 at most.",
		"Predictions: G1's prediction of the time to the next collection was 2.1 times the real time, at the median. "+
			"Of 22 collections, 20 came in under half the predicted time.",
		"Pauses: 123 young pauses stopped the application for 24 ms, which is 26% of the run's time.",
		"Pause lengths: The median pause took 27 ms, the 99th percentile 28 ms and the longest 25 ms.",
		"Budget: By G1's own estimate, dirty cards not yet refined took 29 ms of a pause on average, "+
			"and 30 ms at most. Its budget for them was 31 ms on average.",
		"CPU time: Refinement threads used 32 ms of CPU time, and waited 33 ms for a CPU. "+
			"The threads of GC pauses used 34 ms. The whole JVM used 35 ms. "+
			"The JVM ran into its CPU quota in 36% of the quota's periods. "+
			"These figures were sampled from the operating system, and cover 37s to 38s.",
	)
}

func TestSweepsHaveTheirOwnFigures(t *testing.T) {
	run := &result.Run{Sweeps: &result.Sweeps{
		Count: 2, Interrupted: count(1), RefinedCards: count(3), ScannedCards: count(4), WallMs: new(5.0),
		PoolRate: new(6.0), CycleWallMs: new(8.0), CycleMs: new(7.0), CycleShare: new(0.09),
	}}
	wantFacts(t, FactsWithoutWorkers(run),
		"Sweeps: The workers swept the card table for dirty cards 2 times, and a pause cut 1 of those sweeps short. "+
			"They refined 3 cards of the 4 that they looked at, in 5 ms of wall-clock time "+
			"(6 cards/ms for all workers together). With their preparation, the sweeps lasted 8 ms. "+
			"Of that, 7 ms was outside pauses, which is 9% of the run's time.",
	)
}

func TestRemarksSplitThePauseTimeAndSayWhatRefinementSaves(t *testing.T) {
	run := &result.Run{Cost: result.Cost{
		StoppedShare: new(0.01), PendingShare: new(0.14), RememberedShare: new(0.43),
		RescannedShare: new(0.9), IsRefiningWasted: true,
	}}
	want := []string{
		"Dirty cards not yet refined took 14% of all pause time, and cards from remembered sets took 43%.",
		"Refinement saves little pause time here: 90% of the cards that it scanned " +
			"had to be scanned again in the next pause.",
	}
	if got := CostRemarks(run); !slices.Equal(got[:2], want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTablesOfPausesHaveTheirOwnFigures(t *testing.T) {
	run := &result.Run{Pauses: &result.Pauses{
		PauseTotals: result.PauseTotals{Count: 1, TotalMs: 2, MeanMs: 3, MaxMs: 4, PendingCardsMs: new(5.0)},
		Worst: []result.Pause{{
			GCID: count(6), TimeS: new(7.0), Kind: "young", Ms: 8, AllCardsMs: new(9.0), PendingCardsMs: new(10.0),
			HeapBeforeMB: count(11), HeapAfterMB: count(12), Causes: []string{"a", "b"},
		}},
	}}
	wantRows(t, Pauses(run),
		"kind | count | total ms | mean ms | max ms | pending cards ms",
		"all | 1 | 2.0 | 3.0 | 4.0 | 5.0",
	)
	wantRows(t, WorstPauses(run),
		"pause | ended at | kind | length ms | on cards ms | heap MB: before | heap MB: after | causes",
		"GC(6) | 7.000s | young | 8.0 | 9.0 | 11 | 12 | a, b",
	)
}
