package diagnose

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// plainSituation returns 100 s of JDK 21 on 4 CPUs, with 2 workers and a heap of 1,000 MB, in which one part of
// the cost is at twice its threshold. Each second has a pause of 100 ms. Its cards take 20 ms, which is the
// budget, and all of them are dirty cards. The whole run is twice as long, and no change to the situation reaches it.
func plainSituation(part periods.Part) *situation {
	t := &periods.Totals{Place: record.Place{Line: 1}}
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
	a.Steady = periods.Sum(t, t)
	a.parts[part] = partOutcome{over: []*periods.Totals{t}, weight: 2}
	return &situation{analysis: a, part: part, totals: t}
}

// offered returns the step that the plan makes of a piece of advice, or nil if it makes none.
func offered(s *situation, adv *advice) *step {
	s.flags = jvmflags.Of(s.run)
	s.jvm = s.describeJVM()
	var p planner
	p.addOption(s, adv)
	if p.steps == nil {
		return nil
	}
	return p.steps[0]
}

func isOffered(s *situation, adv *advice) bool { return offered(s, adv) != nil }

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

// setPendingWall has dirty cards take the given time of the 2,000 ms on cards, and of the 10,000 ms of pauses.
func setPendingWall(s *situation, ms float64) { s.totals.Cards.PendingWallMs = ms }

// setRescanned has the pauses scan a share of the refined cards again.
func setRescanned(s *situation, share float64) {
	s.totals.Cards.Refined, s.totals.Cards.Rescanned = 1e6, share*1e6
}

// saturate has application threads refine for 1,000 ms, of which the given time is for lack of workers.
func saturate(s *situation, ms float64) {
	s.totals.Stats.Mutators = record.Effort{Cards: 1e6, Ms: 1000}
	s.totals.Stats.SaturatedMutatorMs = ms
}

// situationChange alters one thing about what [plainSituation] returns.
type situationChange func(*situation)

func changedSituation(part periods.Part, changes ...situationChange) *situation {
	s := plainSituation(part)
	for _, change := range changes {
		change(s)
	}
	s.flags = jvmflags.Of(s.run)
	s.jvm = s.describeJVM()
	return s
}

func recordedFlag(name jvmflags.Name, value string, isSetByUser bool) situationChange {
	return func(s *situation) {
		config := &s.run.Config
		if config.Flags == nil {
			config.Flags = map[string]string{}
		}
		config.Flags[string(name)] = value
		if isSetByUser {
			config.SetByUser = append(config.SetByUser, string(name))
		}
	}
}

func recordedBudget(percent int, isSetByUser bool) situationChange {
	return recordedFlag(jvmflags.G1RSetUpdatingPauseTimePercent, strconv.Itoa(percent), isSetByUser)
}

func loggedBudget(ms float64) situationChange { return func(s *situation) { s.fullBudgetMs = ms } }

func usingOfBudget(share float64) situationChange {
	return func(s *situation) { s.totals.Budget.Ms = share * s.totals.Budget.BudgetMs }
}

func withZones(s *situation) { useZones(s, 10) }

func withFixedZones(s *situation) {
	withZones(s)
	s.HasFixedZones = true
}

func withCoarseSets(s *situation) {
	withZones(s)
	setCoarse(s.totals, 0.25)
}

func withoutWorkers(s *situation) { s.DisabledBy = "a flag" }

// refiningOneCard has application threads refine a card at some time in the run.
func refiningOneCard(s *situation) { s.Steady.Stats.Mutators = record.Effort{Cards: 1} }

func withWastedRefining(s *situation) { setRescanned(s, 0.9) }

func withSaturatedWorkers(s *situation) { saturate(s, 1000) }

func withFrequentPauses(s *situation) { setGap(s, 400) }

func withGCMadeShare(share float64) situationChange {
	return func(s *situation) { s.totals.Stats.GCMade, s.totals.Stats.Dirtied = 1e6*share, 1e6*(1-share) }
}

func TestEachPartOfTheCostHasItsOwnOptionsInOrder(t *testing.T) {
	var got [periods.Parts]string
	for part, list := range adviceFor {
		var ids []string
		for _, adv := range list {
			ids = append(ids, adv.option.ID)
		}
		got[part] = strings.Join(ids, " ")
	}
	const forPauses = "grow-remembered-sets grow-regions enable-workers free-zones add-workers "
	checkEqual(t, "options", got, [...]string{
		periods.PauseTime:   forPauses + "grow-young tenure-sooner lower-budget",
		periods.Goal:        forPauses + "tenure-sooner lower-budget",
		periods.Application: "enable-workers stop-refining widen-zones add-workers grow-young raise-budget",
		periods.Workers:     "stop-refining widen-zones tenure-sooner raise-budget shrink-cards",
	})
}

// The kinds of step that a piece of advice can become.
const (
	noStep = "no step"
	cure   = "a cure"
	trade  = "a trade"
	// ownSetting follows either of those if the option changes something that the user has set.
	ownSetting = " of the user's own setting"
	onlyATest  = "only a test"
)

func kindOf(s *step) string {
	if s == nil {
		return noStep
	}
	if s.isTestOnly {
		return onlyATest
	}
	kind := map[rank]string{rankCure: cure, rankTrade: trade}[s.rank]
	if s.isUserSetting {
		kind += ownSetting
	}
	return kind
}

func TestAdviceIsACureOrATradeAndOnlyTestsHowMuchTheUserChoseToRefine(t *testing.T) {
	const pauses, application, workers = periods.PauseTime, periods.Application, periods.Workers
	check := func(adv *advice, want string, part periods.Part, changes ...situationChange) {
		t.Helper()
		checkEqual(t, adv.option.ID, kindOf(offered(changedSituation(part, changes...), adv)), want)
	}
	userSets := func(name jvmflags.Name, value string) situationChange { return recordedFlag(name, value, true) }

	check(growYoung, trade, pauses)
	check(growYoung, cure, pauses, withFrequentPauses)
	check(growYoung, trade+ownSetting, pauses, userSets("NewSize", "1048576"))
	check(growYoung, trade+ownSetting, pauses, userSets("MaxNewSize", "52428800"))
	check(growYoung, trade, pauses, userSets("MaxTenuringThreshold", "8"))

	check(tenureSooner, noStep, workers, withGCMadeShare(0.249))
	check(tenureSooner, trade, workers, withGCMadeShare(0.25))
	check(tenureSooner, trade, workers, withGCMadeShare(0.499))
	check(tenureSooner, cure, workers, withGCMadeShare(0.5))
	check(tenureSooner, cure+ownSetting, workers, withGCMadeShare(0.5), userSets("MaxTenuringThreshold", "8"))

	check(shrinkCards, trade, workers, withWastedRefining)
	check(shrinkCards, trade+ownSetting, workers, withWastedRefining, userSets("GCCardSizeInBytes", "1024"))

	check(growRememberedSets, noStep, pauses, withZones)
	check(growRememberedSets, cure, pauses, withCoarseSets)
	check(growRememberedSets, cure+ownSetting, pauses, withCoarseSets, userSets("G1RSetRegionEntries", "64"))

	check(growRegions, noStep, pauses, withZones)
	check(growRegions, cure, pauses, withCoarseSets)
	check(growRegions, cure+ownSetting, pauses, withCoarseSets, userSets("G1HeapRegionSize", "1048576"))

	check(lowerBudget, trade, pauses)
	check(lowerBudget, onlyATest, pauses, recordedBudget(10, true))
	check(raiseBudget, trade, workers)
	check(raiseBudget, onlyATest, workers, recordedBudget(10, true))

	check(stopRefining, trade, workers, withWastedRefining)
	check(stopRefining, onlyATest, workers, withWastedRefining, userSets("G1UseConcRefinement", "true"))

	// If application threads refine, or the JDK has no switch, then the user has only set the workers to 0.
	check(enableWorkers, noStep, pauses)
	check(enableWorkers, onlyATest, pauses, withoutWorkers)
	check(enableWorkers, cure+ownSetting, application, withoutWorkers, refiningOneCard)
	check(enableWorkers, cure+ownSetting, pauses, withoutWorkers, withZones)
	check(enableWorkers, cure+ownSetting, pauses, withoutWorkers, refiningOneCard)

	check(freeZones, noStep, pauses, withZones)
	check(freeZones, onlyATest, pauses, withFixedZones)
	check(freeZones, onlyATest, pauses, withZones, recordedFlag("G1UseAdaptiveConcRefinement", "false", false))
	check(freeZones, noStep, pauses, withFixedZones, withWastedRefining)

	check(widenZones, trade, workers, withZones)
	check(widenZones, onlyATest, workers, withFixedZones)
	check(widenZones, onlyATest, workers, withZones, userSets("G1UseAdaptiveConcRefinement", "true"))

	check(addWorkers, cure, application, withSaturatedWorkers)
	check(addWorkers, cure+ownSetting, application, withSaturatedWorkers, userSets("G1ConcRefinementThreads", "2"))
}

func TestMoreRefiningBurdensThreadsAndLessRefiningBurdensPauses(t *testing.T) {
	got := map[string][]periods.Part{}
	for _, adv := range slices.Concat(adviceFor[:]...) {
		if adv.burdens != nil {
			got[adv.option.ID] = adv.burdens
		}
	}
	threads := []periods.Part{periods.Application, periods.Workers}
	pauses := []periods.Part{periods.PauseTime, periods.Goal}
	checkEqual(t, "burdens", got, map[string][]periods.Part{
		"lower-budget": threads, "free-zones": threads, "raise-budget": pauses, "widen-zones": pauses,
	})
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
	check("time between pauses", lowerBudget, pauses, 100, 99, setGap)
	check("rescanned cards", lowerBudget, pauses, 0.32, 0.34, setRescanned)
	check("the share of dirty cards", lowerBudget, pauses, 1000, 999, setPendingWall)
	check("a tiny budget", lowerBudget, pauses, 3, 2.99, func(s *situation, ms float64) {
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
	check("pauses with a budget", raiseBudget, application, 1, 0, func(s *situation, n float64) {
		s.totals.Budget = periods.Budget{Count: n, Ms: 20 * n, BudgetMs: 20 * n}
		s.Steady.Budget = s.totals.Budget
	})
	check("collections that leave the budget unused", raiseBudget, workers, 0, 1, func(s *situation, n float64) {
		s.totals.Collections, s.totals.Budget.Ms = n, 800
	})
	check("pauses are over budget", raiseBudget, application, 17.9, 18, func(s *situation, ms float64) {
		s.totals.Budget = periods.Budget{Count: 100, Ms: 6000, BudgetMs: 100 * ms, FarOver: 50, ExcessMs: 4000}
	})

	check("rescanned cards", stopRefining, workers, 0.34, 0.32, setRescanned)
	check("rescanned cards", shrinkCards, workers, 0.34, 0.32, setRescanned)
	check("costly dirty cards", stopRefining, workers, 999, 1000, func(s *situation, ms float64) {
		setRescanned(s, 0.9)
		s.parts[pauses].over = s.parts[workers].over
		s.totals.Cards.PendingWallMs = ms
	})

	check("the present zone", widenZones, workers, 100, 101, useZones)
	check("an unused budget", widenZones, workers, 999, 1000, func(s *situation, ms float64) {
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
	check("a CPU for each idle worker", addWorkers, application, 2, 1.9, func(s *situation, cpus float64) {
		saturate(s, 1000)
		s.scale.CPUs, s.totals.Control.AllWanted = cpus, 10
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

	check("time between pauses", growYoung, pauses, 499, 500, func(s *situation, ms float64) {
		setGap(s, ms)
		s.totals.Cards.PendingWallMs = 0
	})
	check("the share of dirty cards", growYoung, pauses, 2000, 1999, setPendingWall)
	// The doubled size may be 40% of the heap, which is 400 MB.
	check("the present size", growYoung, pauses, 200, 201, func(s *situation, mb float64) {
		s.totals.YoungMB = 100 * mb
	})
	check("the final stretch", growYoung, application, 250, 240, func(s *situation, ms float64) {
		setGap(s, 200)
		s.totals.Stats.Mutators.Ms, s.totals.Stats.FinalMutatorMs = 1000, ms
	})
}

// A plain log's budget of 60 ms is 30% of the default goal.
func TestTheBudgetIsLoweredToAThirdOfWhatPausesUseAndRaisedThreefold(t *testing.T) {
	for name, c := range map[string]struct {
		budget                situationChange
		used, lowered, raised float64
		isSetByUser           bool
	}{
		"the default":               {loggedBudget(20), 0.9, 10 * 0.9 / 3, 30, false},
		"2.67 is rounded up":        {loggedBudget(20), 0.8, 3, 30, false},
		"2.33 is rounded down":      {loggedBudget(20), 0.7, 2, 30, false},
		"less the hot cards":        {loggedBudget(18), 1, 9 / 3, 30, false},
		"half used":                 {loggedBudget(60), 0.5, 30 * 0.5 / 3, 60, true},
		"more than used up":         {loggedBudget(30), 1.5, 15 / 3, 45, true},
		"perhaps a short goal":      {loggedBudget(4), 0.1, 1, 30, true},
		"a recorded small budget":   {recordedBudget(6, false), 1, 6 / 3, 18, true},
		"a recorded default":        {recordedBudget(10, false), 0.6, 10 * 0.6 / 3, 30, false},
		"the user sets the default": {recordedBudget(10, true), 0.6, 10 * 0.6 / 3, 30, true},
	} {
		s := changedSituation(periods.PauseTime, c.budget, usingOfBudget(c.used))
		checkEqual(t, name, []float64{lowerBudget.value(s), raiseBudget.value(s)}, []float64{c.lowered, c.raised})
		checkEqual(t, name, s.isBudgetSetByUser(), c.isSetByUser)
	}
	s := changedSituation(periods.PauseTime, loggedBudget(1000), usingOfBudget(0.9))
	checkEqual(t, "a budget is at most the whole goal", lowerBudget.value(s), 100*0.9/3)
}

func TestATimeWithoutPausesGoesByTheBudgetOfTheRestOfTheRun(t *testing.T) {
	s := plainSituation(periods.Workers)
	s.totals = new(periods.Totals)
	checkEqual(t, "without pauses", s.budget().MeanBudgetMs(), 20)
	s.totals.Budget = periods.Budget{Count: 1, BudgetMs: 7}
	checkEqual(t, "with one", s.budget().MeanBudgetMs(), 7)
}

func TestConditionsThatDecideBetweenSimilarSituations(t *testing.T) {
	const pauses, application, workers = periods.PauseTime, periods.Application, periods.Workers
	unused := usingOfBudget(0.4)
	final := func(s *situation) { s.totals.Stats.Mutators.Ms, s.totals.Stats.FinalMutatorMs = 0.5, 0.5 }
	oneWorker := func(s *situation) { s.run.Config.RefinementWorkers = new(uint64(1)) }
	fewDirtyCards := func(s *situation) { s.totals.Cards.PendingWallMs = 900 }
	saturated := func(s *situation) { s.totals.Control.Saturated = 100 }
	unknownWorkers := func(s *situation) { s.run.Config.RefinementWorkers = nil }
	farOver := func(s *situation) { s.totals.Budget.FarOver, s.totals.Budget.ExcessMs = 5, 500 }
	noBacklog := func(s *situation) { s.run.Backlog = nil }
	zonesUnlogged := func(s *situation) { s.run.Controller.Zones = nil }
	byTarget := func(s *situation) { s.run.Design = result.DesignTarget }
	for i, c := range []struct {
		advice    *advice
		situation *situation
		want      bool
	}{
		{raiseBudget, changedSituation(application, unused), true},
		{raiseBudget, changedSituation(application, withZones), false},
		{raiseBudget, changedSituation(workers, unused), false},
		{raiseBudget, changedSituation(application, usingOfBudget(0)), true},
		{raiseBudget, changedSituation(application, farOver), false},
		{growYoung, changedSituation(application, withFrequentPauses, final), true},
		{growYoung, changedSituation(application, final), false},
		{growYoung, changedSituation(application, withFrequentPauses), false},
		{growYoung, changedSituation(pauses, fewDirtyCards), false},
		{enableWorkers, changedSituation(application, fewDirtyCards), true},
		{enableWorkers, changedSituation(pauses, fewDirtyCards), false},
		{addWorkers, changedSituation(pauses, saturated, final), true},
		{addWorkers, changedSituation(application, saturated, final), false},
		{addWorkers, changedSituation(pauses, saturated, oneWorker), true},
		{addWorkers, changedSituation(pauses, saturated, unknownWorkers), false},
		{addWorkers, changedSituation(pauses, saturated, fewDirtyCards), false},
		{addWorkers, changedSituation(pauses, saturated, unused), false},
		{addWorkers, changedSituation(application, saturated, unused), true},
		{widenZones, changedSituation(workers, withZones, zonesUnlogged), true},
		{widenZones, changedSituation(workers, withZones, farOver), false},
		{widenZones, changedSituation(workers, withZones, noBacklog), false},
		{widenZones, changedSituation(workers, withZones, byTarget), false},
	} {
		if c.advice.fits(c.situation) != c.want {
			t.Errorf("case %d, %s: want %v", i, c.advice.option.ID, c.want)
		}
	}
}

// A buffer has 256 cards. So a budget of 20 ms has room for 195.3 buffers at 2,500 cards/ms, and 390.6 at 5,000.
func TestZonesAreWidenedByTheMeasuredRateIfThatIsFaster(t *testing.T) {
	for name, c := range map[string]struct {
		unit                  string
		perMs, budgetMs, want float64
	}{
		"a slow rate":       {"cards", 1000, 20, 200},
		"a large budget":    {"cards", 1000, 2560, 25_000},
		"a fast rate":       {"cards", 5000, 20, 400},
		"a rate in buffers": {"buffers", 5000, 20, 200},
		"an absurd rate":    {"cards", 1e9, 20, 1_000_000},
	} {
		s := changedSituation(periods.Workers, withZones)
		s.totals.Budget.BudgetMs = 100 * c.budgetMs
		s.run.Backlog = &result.Backlog{Unit: new(c.unit), AtPause: &result.Spread{Mean: 5 * c.perMs}}
		s.run.CardCost = &result.CardCost{MeanMs: 5}
		checkEqual(t, name, widenZones.value(s), c.want)
	}
}

func TestTheLogFillsInWhatARecordingDoesNotShowOfTheJVM(t *testing.T) {
	type figures struct{ YoungMB, InitialHeapMB, RegionMB, CPUs, BudgetPercent float64 }
	logged := func(s *situation) {
		s.InitialHeap, s.RegionBytes = calc.Known[uint64](64<<20), calc.Known[uint64](2<<20)
		s.totals.Collections, s.totals.YoungMB = 80, 80*30
		s.scale.CPUs, s.fullBudgetMs = 2.5, 30
		s.run.Config.ParallelWorkers = new(uint64(8))
	}
	check := func(name string, want figures, changes ...situationChange) {
		t.Helper()
		jvm := changedSituation(periods.Workers, changes...).jvm
		got := figures{jvm.MeasuredYoungMB, jvm.InitialHeapMB, jvm.RegionMB, jvm.CPUs, jvm.BudgetPercent}
		checkEqual(t, name, got, want)
	}
	check("a plain log", figures{30, 64, 2, 2, 100 * 30 / 200}, logged)
	check("a recorded goal", figures{30, 64, 2, 2, 100 * 30 / 60}, logged, recordedFlag("MaxGCPauseMillis", "60", true))
	check("unknown CPUs", figures{30, 64, 2, 8, 100 * 30 / 200}, logged, func(s *situation) { s.scale.CPUs = 0 })
	check("a recording", figures{30, 128, 4, 2, 7}, logged, recordedBudget(7, true),
		recordedFlag("InitialHeapSize", "134217728", true), recordedFlag("G1HeapRegionSize", "4194304", true))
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
