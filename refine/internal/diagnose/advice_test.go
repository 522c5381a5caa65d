package diagnose

import (
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// plainSituation returns 100 s of JDK 21 on 4 CPUs, with 2 workers and a heap of 1,000 MB, in which one part of
// the cost is at twice its threshold. Each second has a pause of 100 ms. Its cards take 20 ms, which is the
// budget, and all of them are dirty cards.
func plainSituation(part periods.Part) *situation {
	t := new(periods.Totals)
	t.Seconds, t.Collections, t.YoungMB = 100, 100, 100*50
	t.Cards = periods.Cards{
		Pauses: 100, WithRows: 100, WithPending: 100, WithCost: 100,
		PauseLengthMs: 10_000, CardsMsAtLeast: 2000, PendingCardsMs: 2000, PendingWallMs: 2000,
	}
	t.Budget = periods.Budget{Count: 100, Ms: 2000, BudgetMs: 2000}
	t.Control.WithTarget = 100
	run := &result.Run{
		Design: result.DesignTarget, Releases: result.Releases{First: 21, Last: new(21)},
		Config: result.Config{RefinementWorkers: new(uint64(2)), HeapMB: new(uint64(1000))},
	}
	a := &analysis{Facts: &record.Facts{}, run: run, scale: periods.Scale{CPUs: 4}, fullBudgetMs: 20}
	a.Steady = t
	a.parts[part] = partOutcome{over: []*periods.Totals{t}, weight: 2}
	return &situation{analysis: a, part: part, totals: t}
}

// isOffered reports whether the plan for a situation takes a piece of advice.
func isOffered(s *situation, adv *advice) bool {
	s.flags = jvmflags.Of(s.run)
	s.jvm = s.describeJVM()
	var p planner
	p.addOption(s, adv)
	return len(p.steps) == 1
}

// useZones makes the JVM a JDK 17 whose yellow zone has the given number of buffers, and whose pauses use a
// quarter of their budget. At 2,500 cards/ms, that budget has room for 200 buffers.
func useZones(s *situation, yellowBuffers float64) {
	s.run.Design, s.run.Releases = result.DesignZones, result.Releases{First: 17, Last: new(17)}
	s.run.Backlog = &result.Backlog{}
	s.run.Controller.Zones = &result.Zones{Yellow: uint64(yellowBuffers * 256)}
	s.totals.Budget.Ms = 500
}

// setGap spaces the pauses the given time apart.
func setGap(s *situation, ms float64) { s.totals.Seconds = 100 * (ms + 100) / 1000 }

// setRescanned has the pauses scan a share of the refined cards again.
func setRescanned(s *situation, share float64) {
	s.totals.Cards.Refined, s.totals.Cards.Rescanned = 1e6, share*1e6
}

// saturate has application threads refine for 1,000 ms, of which the given time is for lack of workers.
func saturate(s *situation, ms float64) {
	s.totals.Stats.Mutators = record.Effort{Cards: 1e6, Ms: 1000}
	s.totals.Stats.SaturatedMutatorMs = ms
}

// Each case sets one value, first so that the advice is offered, and then just so that it is not.
func TestEachConditionOfTheAdviceFromBothSides(t *testing.T) {
	const pauses, application, workers = periods.PauseTime, periods.Application, periods.Workers
	check := func(name string, adv *advice, part periods.Part, yes, no float64, set func(*situation, float64)) {
		t.Helper()
		for value, want := range map[float64]bool{yes: true, no: false} {
			s := plainSituation(part)
			set(s, value)
			if isOffered(s, adv) != want {
				t.Errorf("%s, %s at %v: want %v", adv.option.ID, name, value, want)
			}
		}
	}

	check("busy workers", lowerBudget, pauses, 49, 50, func(s *situation, n float64) { s.totals.Control.UsedAll = n })
	check("time between pauses", lowerBudget, pauses, 101, 99, setGap)
	check("rescanned cards", lowerBudget, pauses, 0.32, 0.34, setRescanned)
	check("a tiny budget", lowerBudget, pauses, 3.1, 2.9, func(s *situation, ms float64) {
		s.totals.Budget.BudgetMs, s.fullBudgetMs = 100*ms, ms
	})
	check("zones, and the default budget", lowerBudget, pauses, 21, 20, func(s *situation, ms float64) {
		s.run.Design, s.totals.Budget.BudgetMs = result.DesignZones, 100*ms
	})
	check("the target is missed", lowerBudget, pauses, 49, 50, func(s *situation, n float64) {
		s.totals.Budget.ExcessMs, s.totals.Control.OverTarget = 1000, n
	})
	check("the excess", lowerBudget, pauses, 990, 1000, func(s *situation, ms float64) {
		s.totals.Budget.ExcessMs, s.totals.Control.OverTarget = ms, 100
	})
	check("the workers cost more", lowerBudget, pauses, 1.9, 2.1, func(s *situation, weight float64) {
		s.parts[workers].weight = weight
	})

	check("pauses cost more", raiseBudget, application, 1.9, 2.1, func(s *situation, weight float64) {
		s.parts[pauses].weight = weight
	})
	check("pauses are over budget", raiseBudget, application, 17, 19, func(s *situation, ms float64) {
		s.totals.Budget = periods.Budget{Count: 100, Ms: 6000, BudgetMs: 100 * ms, FarOver: 50, ExcessMs: 4000}
	})

	check("rescanned cards", stopRefining, workers, 0.34, 0.32, setRescanned)
	check("rescanned cards", shrinkCards, workers, 0.34, 0.32, setRescanned)
	check("costly dirty cards", stopRefining, workers, 990, 1010, func(s *situation, ms float64) {
		setRescanned(s, 0.9)
		s.parts[pauses].over = s.parts[workers].over
		s.totals.Cards.PendingWallMs = ms
	})

	check("the present zone", widenZones, workers, 100, 101, useZones)
	check("an unused budget", widenZones, workers, 990, 1010, func(s *situation, ms float64) {
		useZones(s, 10)
		s.totals.Budget.Ms = ms
	})

	check("the share for lack of workers", addWorkers, application, 250, 240, saturate)
	check("spare CPUs", addWorkers, application, 3, 2, func(s *situation, cpus float64) {
		saturate(s, 1000)
		s.scale.CPUs = cpus
	})
	// With one CPU each, more workers help only if the present ones refine for under a quarter of the time.
	check("idle workers", addWorkers, application, 49_000, 51_000, func(s *situation, busyMs float64) {
		saturate(s, 1000)
		s.scale.CPUs, s.totals.Control.AllWanted, s.totals.SpanBusyMs = 2, 10, busyMs
	})
	check("waiting for a CPU", addWorkers, application, 32_000, 34_000, func(s *situation, waitMs float64) {
		saturate(s, 1000)
		s.totals.CPU = record.CPU{ElapsedMs: 1e5, WaitElapsedMs: 1e5, WaitMs: waitMs, RefinementMs: 1e5 - waitMs}
	})
	for _, part := range []periods.Part{pauses, application} {
		check("saturated before pauses", addWorkers, part, 25, 24, func(s *situation, n float64) {
			s.totals.Control.Saturated = n
		})
	}

	check("time between pauses", growYoung, pauses, 490, 510, func(s *situation, ms float64) {
		setGap(s, ms)
		s.totals.Cards.PendingWallMs = 0
	})
	check("the final stretch", growYoung, application, 250, 240, func(s *situation, ms float64) {
		setGap(s, 200)
		s.totals.Stats.Mutators.Ms, s.totals.Stats.FinalMutatorMs = 1000, ms
	})
}

func TestAKnobIsTurnedOnlyOneWay(t *testing.T) {
	s := plainSituation(periods.Workers)
	setRescanned(s, 0.9)
	if !isOffered(s, stopRefining) || !isOffered(s, raiseBudget) {
		t.Fatal("each must be offered when it is alone")
	}
	var p planner
	p.addOption(s, stopRefining)
	p.addOption(s, raiseBudget)
	p.addOption(s, stopRefining)
	if len(p.steps) != 1 || p.steps[0].option != jvmflags.StopRefining {
		t.Errorf("the plan has %d steps", len(p.steps))
	}
}

func TestMoreCPUIsOfferedFromAQuarterOfTheTimeOnCards(t *testing.T) {
	for starvedMs, want := range map[float64]bool{490: false, 510: true} {
		s := plainSituation(periods.PauseTime)
		s.totals.Cards.StarvedMs = starvedMs
		var p planner
		p.addOtherSteps(s)
		if slices.ContainsFunc(p.steps, func(s *step) bool { return s.id == moreCPUID }) != want {
			t.Errorf("%v ms of 2,000: want %v", starvedMs, want)
		}
	}
}

func TestTheRegionSizeComesFromTheLogOrElseFromTheHeap(t *testing.T) {
	for heapMB, want := range map[uint64]float64{0: 1, 1000: 1, 8191: 1, 8192: 2, 32_768: 8, 1 << 20: 32} {
		s := plainSituation(periods.PauseTime)
		s.run.Config.HeapMB = new(heapMB)
		if got := s.describeJVM().RegionMB; got != want {
			t.Errorf("a heap of %d MB has regions of %v MB, want %v", heapMB, got, want)
		}
		s.RegionBytes = calc.Known[uint64](16 << 20)
		if got := s.describeJVM().RegionMB; got != 16 {
			t.Errorf("the log has regions of 16 MB, not %v", got)
		}
	}
}

func TestTheGCMustDirtyManyCardsToBeMentioned(t *testing.T) {
	for cards, want := range map[float64]bool{99_000: false, 100_000: true} {
		totals := new(periods.Totals)
		totals.Stats.GCMade = cards
		if gcMadeCards.holdsIn(nil, totals) != want {
			t.Errorf("%v cards: want %v", cards, want)
		}
	}
}

// The JVM's totals end at the last pause. They must cover all but a quarter of these 100 s.
func TestTotalsStandInForWorkerLinesOnlyIfTheyCoverTheRun(t *testing.T) {
	for coveredMs, want := range map[float64]lack{76_000: lacksNothing, 74_000: lacksWorkLines} {
		s := plainSituation(periods.Workers)
		s.scale.LogsWorkers, s.scale.MinSeconds = true, 25
		s.run.Stats = &result.Stats{Concurrent: &result.Effort{RefinedCards: 1}}
		s.Steady.Stats.ElapsedMs = coveredMs
		if got := s.lackOfWorkersTime(); got != want {
			t.Errorf("%v ms: %v", coveredMs, got)
		}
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

// Full GCs take a fifth of the time here, which is 2,000 ms.
func TestFullGCsComeFirstOnlyIfTheyRecurAndCostMoreThanCards(t *testing.T) {
	for _, c := range []struct {
		count         uint64
		cardsMs, want float64
	}{{2, 1900, 0.2}, {1, 1900, 0}, {2, 2100, 0}} {
		s := plainSituation(periods.PauseTime)
		full := result.PausesOfKind{Kind: "full", PauseTotals: result.PauseTotals{Count: c.count, TotalMs: 2000}}
		s.run.Pauses = &result.Pauses{
			PauseTotals: result.PauseTotals{TotalMs: 4000}, PausedShare: new(0.4), ByKind: []result.PausesOfKind{full},
		}
		s.run.Cost.PauseMs = new(c.cardsMs)
		if got := s.dominantFullGCShare(); got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
