package diagnose

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestEachRuleExplainsItsOwnPartsOfTheCost(t *testing.T) {
	type traits struct {
		ID, Chart, Repair    string
		Parts                []periods.Part
		StatesCost, Critical bool
	}
	const pause, goal, application, workers = periods.PauseTime, periods.Goal, periods.Application, periods.Workers
	type parts = []periods.Part
	var got []traits
	for _, r := range rules {
		got = append(got, traits{r.id, r.chart, r.repair, r.parts, r.statesCost, r.isAlwaysCritical})
	}
	checkEqual(t, "rules", got, []traits{
		{"thread-creation-failed", "", "raise-thread-limit", nil, false, true},
		{"over-budget", "pauses", "", parts{pause, goal}, true, false},
		{"costly-cards", "cost", "", parts{pause, goal}, true, false},
		{"mutator-refinement", "balance", "", parts{application}, true, false},
		{"refinement-cost", "cost", "", parts{workers}, true, false},
		{"ignored-young-size", "", "move-young-size", nil, false, false},
		{"obsolete-flag", "", "replace-flags", nil, false, false},
		{"refinement-disabled", "balance", "", parts{pause, goal, application}, false, false},
		{"coarse-remembered-sets", "cost", "", parts{pause, goal}, false, false},
		{"workers-saturated", "backlog", "", parts{pause, goal, application}, false, false},
		{"gc-made-cards", "balance", "", parts{pause, goal, workers}, false, false},
		{"rate-drop", "rate", "", parts{workers}, false, false},
	})
}

// costlyRun returns 100 s in which cards take 8,000 ms of the pauses. Dirty cards take 6,000 ms of that, which is
// 75%. G1's own figure for them is 4,000 ms, of which 800 ms are far over budget. The budgets add up to 2,000 ms.
func costlyRun() (*analysis, *periods.Totals) {
	a := runOfSegments(100)
	t := a.Segments[0]
	setWeight(t, periods.PauseTime, 1.6)
	t.Cards.PendingWallMs, t.Cards.PendingCardsMs = 6000, 4000
	t.Budget = periods.Budget{Count: 100, Ms: 4000, BudgetMs: 2000, FarOver: 10, ExcessMs: 800}
	judgeSegments(a)
	a.Steady = quietSegment(10, 100) // A rule that took a figure from the whole run would find none here.
	return a, t
}

func TestABurstIsSoughtInWhatTheRuleIsAbout(t *testing.T) {
	_, totals := costlyRun()
	totals.Stats.Mutators.Ms, totals.Stats.Workers.Ms = 700, 30_000
	totals.Stats.GCMade, totals.Control.Saturated = 12_345, 17
	totals.Cards.CardsMsAtMost = 9000
	for r, want := range map[*rule]float64{
		costlyCards: 8000, overBudget: 800, mutatorRefinement: 700, refinementCost: 30, gcMadeCards: 12_345,
		workersSaturated: 17,
	} {
		checkEqual(t, r.id, r.amount(totals), want)
	}
}

func TestTheTimeOnCardsIsSharedOut(t *testing.T) {
	_, totals := costlyRun()
	checkEqual(t, "pending", pendingShare(totals), 6000.0/8000)
	checkEqual(t, "remembered", rememberedShare(totals), 2000.0/8000)
	checkEqual(t, "excess", excessShare(totals), 0.75*800/4000)
	totals.Cards.WithRows = 0
	checkEqual(t, "remembered without rows", rememberedShare(totals), 0)
	totals.Cards.WithRows, totals.Cards.WithPending = 100, 0
	checkEqual(t, "remembered without dirty cards", rememberedShare(totals), 0)
	totals.Cards.PendingWallMs = 9000
	checkEqual(t, "pending is at most all", pendingShare(totals), 1)
}

func TestUnevennessNeedsATenthOfAMillisecondInEachPause(t *testing.T) {
	for meanMs, want := range map[float64]float64{4000: 6000.0 / 4000, 10: 6000.0 / 10, 9.9: 0} {
		_, totals := costlyRun()
		totals.Cards.PendingCardsMs = meanMs
		checkEqual(t, "unevenness", unevenness(totals), want)
	}
}

func TestTheMeanGapLeavesThePausesOut(t *testing.T) {
	for _, c := range []struct{ seconds, pauses, pausesMs, want float64 }{
		{10, 20, 2000, (10_000 - 2000) / 20}, {10, 0, 0, 10_000}, {1, 2, 1100, 0}, {0, 20, 2000, math.Inf(1)},
	} {
		totals := new(periods.Totals)
		totals.Seconds, totals.Cards.Pauses, totals.Cards.PauseLengthMs = c.seconds, c.pauses, c.pausesMs
		checkEqual(t, "gap", meanGapMs(totals), c.want)
	}
}

func TestTheCausesOfCostlyCards(t *testing.T) {
	const pending, excess = 0.75, 0.75 * 800 / 4000
	within := cause{"within-budget", pending * 2000 / 4000}
	over := cause{"over-budget", excess}
	remembered := cause{"remembered-sets", 0.25}
	for name, c := range map[string]struct {
		change func(*analysis, *periods.Totals)
		want   []cause
	}{
		"the budget is used up": {func(*analysis, *periods.Totals) {}, []cause{within, over, remembered}},
		"the budget has room": {
			func(_ *analysis, t *periods.Totals) { t.Budget.BudgetMs = 5000 },
			[]cause{{"within-budget", pending - excess}, over, remembered},
		},
		"no workers, so frequent pauses do no harm": {
			func(a *analysis, t *periods.Totals) { a.DisabledBy, t.Seconds = "a flag", 11 },
			[]cause{{"refinement-disabled", pending}, over, remembered},
		},
		"coarsening explains all of the remembered sets": {
			func(_ *analysis, t *periods.Totals) { setCoarse(t, 0.4) },
			[]cause{within, over, {"coarse-remembered-sets", 0.25}},
		},
		"coarsening explains some of them": {
			func(_ *analysis, t *periods.Totals) {
				setCoarse(t, 0.25)
				t.Cards.CardsMsAtLeast = 20_000 // dirty cards take 30%
			},
			[]cause{
				{"within-budget", 0.3 * 2000 / 4000}, {"over-budget", 0.3 * 800 / 4000},
				{"coarse-remembered-sets", 0.25}, {"remembered-sets", 0.7 - 0.25},
			},
		},
		"too little coarsening": {
			func(_ *analysis, t *periods.Totals) { setCoarse(t, 0.24) }, []cause{within, over, remembered},
		},
		"pauses wait for a CPU": {
			func(_ *analysis, t *periods.Totals) { t.Cards.StarvedMs, t.Cards.CardsMsAtMost = 1000, 9000 },
			[]cause{within, over, remembered, {"cpu-starved", 1000.0 / 8000}},
		},
	} {
		a, costly := costlyRun()
		c.change(a, costly)
		// Of the time in which pauses are costly, only their spacing counts. All else is the finding's own.
		covered := *costly
		costly.Cards, costly.Budget = periods.Cards{Pauses: 100, PauseLengthMs: 10_000}, periods.Budget{}
		got := filter(costlyCards.causes(a, &covered), func(c cause) bool { return c.share != 0 })
		checkEqual(t, name, got, c.want)
	}
}

// The 100 pauses take 10 s, so in 20 s they are 100 ms apart.
func TestPausesAreFrequentIfUnder100MsApartBothInTheFindingAndWhereTheyAreCostly(t *testing.T) {
	for _, c := range []struct {
		costlySeconds, findingSeconds float64
		want                          bool
	}{{19.9, 19.9, true}, {20, 19.9, false}, {19.9, 20, false}} {
		a, costly := costlyRun()
		covered := *costly
		costly.Seconds, covered.Seconds = c.costlySeconds, c.findingSeconds
		if slices.Contains(costlyCards.causes(a, &covered), cause{"frequent-pauses", 1}) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestHowManyPausesMustBeFarOverBudgetAndByHowMuch(t *testing.T) {
	for _, c := range []struct {
		pauses, farOver, excessMs float64
		want                      bool
	}{
		{100, 5, 500, true}, {100, 4, 500, false}, {100, 5, 499, false}, {10, 2, 500, true}, {10, 1, 500, false},
	} {
		a, totals := costlyRun()
		totals.Budget.Count, totals.Budget.FarOver, totals.Budget.ExcessMs = c.pauses, c.farOver, c.excessMs
		if overBudget.holdsIn(a, totals) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

// All of the cards are dirty ones here, and G1's figure for them is 4,000 ms.
func TestOverBudgetTakesOverFromCostlyCardsWhenHalfOfTheTimeIsExcess(t *testing.T) {
	for _, c := range []struct {
		farOver, excessMs float64
		want              map[string]result.Severity
	}{
		{10, 2000, map[string]result.Severity{"over-budget": result.SeverityWarning}},
		{10, 1990, map[string]result.Severity{
			"over-budget": result.SeverityInfo, "costly-cards": result.SeverityWarning,
		}},
		{1, 2000, map[string]result.Severity{"costly-cards": result.SeverityWarning}},
	} {
		a, totals := costlyRun()
		totals.Cards.PendingWallMs = 8000
		totals.Budget.FarOver, totals.Budget.ExcessMs = c.farOver, c.excessMs
		got := map[string]result.Severity{}
		for _, f := range []*finding{a.apply(overBudget), a.apply(costlyCards)} {
			if f != nil {
				got[f.rule.id] = f.severity
			}
		}
		checkEqual(t, "findings", got, c.want)
	}
}

func TestEachCauseOfOverBudgetHasItsShareOfTheExcess(t *testing.T) {
	a, totals := costlyRun()
	var want []cause
	for i, c := range causes.All {
		totals.Budget.ByCause[i].FarOver, totals.Budget.ByCause[i].ExcessMs = 3, 8*float64(i)
		want = append(want, cause{c.ID, 8 * float64(i) / 800})
	}
	checkEqual(t, "causes", overBudget.causes(a, totals), want)
}

func TestRememberedSetsAreCoarseFromAQuarterOfTheScannedCards(t *testing.T) {
	for share, want := range map[float64]bool{0.249: false, 0.25: true} {
		a := runOfSegments(100)
		setCoarse(a.Segments[0], share)
		checkEqual(t, fmt.Sprint(share), coarseSets.holdsIn(a, a.Segments[0]), want)
	}
}

func TestALittleRefiningByApplicationThreadsIsNotedFromThreeLimits(t *testing.T) {
	for _, c := range []struct {
		seconds, cards, ms float64
		want               bool
	}{
		{100, 100, 1000, true},
		{100, 99, 1000, false}, // under a tenth of the cards
		{100, 100, 999, false}, // under 0.01 CPUs
		{0.5, 100, 10, true},
		{0.5, 100, 9, false}, // under 10 ms
	} {
		a := runOfSegments(c.seconds)
		stats := &a.Segments[0].Stats
		stats.Mutators, stats.Workers.Cards = record.Effort{Cards: c.cards, Ms: c.ms}, 900
		if mutatorRefinement.holdsIn(a, a.Segments[0]) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestACostlyTimeHidesTheTimesInWhichThreadsRefineALittle(t *testing.T) {
	for r, part := range map[*rule]periods.Part{
		mutatorRefinement: periods.Application, refinementCost: periods.Workers, costlyCards: periods.Goal,
	} {
		a := runOfSegments(100, 100)
		a.Segments[0].Stats.Mutators.Cards = 1e6
		setWeight(a.Segments[0], part, 0.9)
		setWeight(a.Segments[1], part, 1.1)
		judgeSegments(a)
		checkEqual(t, r.id, []bool{r.holdsIn(a, a.Segments[0]), r.holdsIn(a, a.Segments[1])}, []bool{false, true})
	}
}

// Of the application threads' 2,000 ms, 1,200 ms are for lack of workers and 600 ms are in the final stretch.
func TestWaitingForACPUExplainsNoMoreOfTheApplicationsRefiningThanSaturationDoes(t *testing.T) {
	a := runOfSegments(100)
	totals := a.Segments[0]
	totals.Stats.Mutators.Ms, totals.Stats.SaturatedMutatorMs, totals.Stats.FinalMutatorMs = 2000, 1200, 600
	for waiting, starved := range map[float64]float64{0.33: 0, 0.34: 0.34, 0.8: 0.6} {
		setWaiting(totals, waiting)
		checkEqual(t, "causes", mutatorRefinement.causes(a, totals),
			[]cause{{"workers-saturated", 0.6}, {"cpu-starved", starved}, {"final-stretch", 0.3}})
	}
	a.DisabledBy = "a flag"
	checkEqual(t, "no workers", mutatorRefinement.causes(a, totals), []cause{{"refinement-disabled", 1}})
	checkEqual(t, "no workers", refinementDisabled.causes(a, totals), []cause{{"refinement-disabled", 1}})
}

func TestWorkersAreSaturatedFromAQuarterOfThePauses(t *testing.T) {
	for _, c := range []struct {
		saturated, pauses float64
		want              bool
	}{{25, 100, true}, {24, 100, false}, {1, 3, false}, {2, 3, true}, {1, 1, true}, {0, 0, false}} {
		totals := new(periods.Totals)
		totals.Control.Saturated, totals.Control.WithTarget = c.saturated, c.pauses
		if workersSaturated.holdsIn(nil, totals) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestSaturatedWorkersMayAlsoBeShortOfCPU(t *testing.T) {
	for waiting, starved := range map[float64]float64{0.3: 0, 0.4: 0.4} {
		a := runOfSegments(100)
		setWaiting(a.Segments[0], waiting)
		checkEqual(t, "causes", workersSaturated.causes(a, a.Segments[0]),
			[]cause{{"workers-saturated", 1}, {"cpu-starved", starved}})
	}
}

// Sweeps take 1,000 ms here.
func TestTheCausesOfTheWorkersCost(t *testing.T) {
	for name, c := range map[string]struct {
		knowsOrigin              bool
		dirtied, gcMade, dirtyMs float64
		want                     []cause
	}{
		"both dirty cards":  {true, 700, 300, 510, []cause{{"application-stores", 0.7}, {"gc-made-cards", 0.3}}},
		"a single card":     {true, 1, 0, 510, []cause{{"application-stores", 1}, {"gc-made-cards", 0}}},
		"only the GC does":  {true, 0, 300, 510, []cause{{"application-stores", 0}, {"gc-made-cards", 1}}},
		"no cards":          {true, 0, 0, 500, []cause{{"sweep-overhead", 0.5}}},
		"an unknown origin": {false, 700, 300, 200, []cause{{"sweep-overhead", 0.8}}},
	} {
		a := runOfSegments(100)
		a.run.Stats = &result.Stats{GCMadeCards: calc.KnownIf(c.knowsOrigin, uint64(c.gcMade)).Pointer()}
		a.Segments[0].Stats.Dirtied, a.Segments[0].Stats.GCMade = c.dirtied, c.gcMade
		a.Segments[0].Sweeps = record.SweepTotals{ThreadMs: 1000, DirtyMs: c.dirtyMs}
		checkEqual(t, name, refinementCost.causes(a, a.Segments[0]), c.want)
	}
}

func TestTheGCMustDirtyHalfOfTheCardsAnd100000ToBeMentioned(t *testing.T) {
	for _, c := range []struct {
		gcMade, dirtied float64
		want            bool
	}{{200_000, 200_000, true}, {200_000, 200_001, false}, {100_000, 0, true}, {99_999, 0, false}} {
		totals := new(periods.Totals)
		totals.Stats.GCMade, totals.Stats.Dirtied = c.gcMade, c.dirtied
		checkEqual(t, fmt.Sprintf("%+v", c), gcMadeCards.holdsIn(nil, totals), c.want)
	}
}

// Two workers have 200 s between them, of which a quarter is 50 s.
func TestWorkersAreWantedButIdleUnderAQuarterOfTheirTime(t *testing.T) {
	for _, c := range []struct {
		seconds, busyMs, allWanted, mutatorCards float64
		want                                     bool
	}{
		{100, 49_000, 1, 100, true}, {100, 50_000, 1, 100, false}, {100, 49_000, 0, 100, false},
		{100, 49_000, 1, 99, false}, {0.5, 0, 1, 100, true}, {0, 0, 1, 100, false},
	} {
		a := runOfSegments(c.seconds, 100)
		totals := a.Segments[0]
		totals.Stats.Workers = record.Effort{Cards: 900, Ms: c.busyMs}
		totals.Stats.Mutators.Cards, totals.Control.AllWanted = c.mutatorCards, c.allWanted
		if a.areWorkersWantedButIdle(totals) != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestWorkersAreShortOfCPUFromAThirdOfTheirTime(t *testing.T) {
	for _, c := range []struct{ cpuMs, waitMs, want float64 }{
		{6000, 4000, 0.4},
		{6000, 3000, 1.0 / 3},
		{6010, 2990, 0},
		{400, 600, 0.6},
		{100, 400, 0}, // under 0.05 CPUs of waiting
	} {
		totals := sampledWork(400, c.cpuMs/10_000)
		totals.CPU.WaitMs, totals.CPU.WaitElapsedMs = c.waitMs, 10_000
		checkEqual(t, fmt.Sprintf("%+v", c), new(analysis).starvedShare(totals), c.want)
	}
}

// The run lasts 100 s, but waiting was measured for only 60 s. So 0.05 CPUs of waiting are 3,000 ms.
func TestSampledWaitingCountsFromATwentiethOfACPU(t *testing.T) {
	for _, c := range []struct{ sampledMs, waitMs, want float64 }{
		{100_000, 3000, 3000.0 / (3000 + 9000)}, {100_000, 2990, 0}, {40_000, 3000, 0},
	} {
		a := runOfSegments(100)
		totals := a.Segments[0]
		totals.CPU = record.CPU{ElapsedMs: c.sampledMs, WaitElapsedMs: 60_000, WaitMs: c.waitMs, RefinementMs: 9000}
		checkEqual(t, "waiting", a.waitShare(totals), c.want)
	}
}

func TestTheSummarysWaitingAppliesWhereTwoThirdsOfTheWorkWasDone(t *testing.T) {
	for _, c := range []struct{ cpuPerBusy, busyMs, wholeRunMs, want float64 }{
		{0.3, 6000, 9000, 1 - 0.3},
		{0.3, 5999, 9000, 0},
		{0.3, 5000, 5000, 1 - 0.3},
		{0.3, 4900, 4900, 0}, // under 0.05 CPUs
		{1.2, 6700, 10_000, 0},
		{0, 6700, 10_000, 0}, // no summary
	} {
		a := runOfSegments(100)
		a.scale.CPUPerBusy = calc.KnownIf(c.cpuPerBusy > 0, c.cpuPerBusy)
		a.BusyMs, a.Segments[0].Stats.Workers.Ms = c.wholeRunMs, c.busyMs
		checkEqual(t, "waiting", a.waitShare(a.Segments[0]), c.want)
	}
}

func TestARateMustFallTo60PercentAndStayThere(t *testing.T) {
	for name, c := range map[string]struct {
		seconds, rates []float64
		want           []bool
	}{
		"60% for a minute":     {[]float64{100, 60, 100}, []float64{500, 300, 500}, []bool{false, true, false}},
		"not so far":           {[]float64{100, 60, 100}, []float64{500, 305, 500}, []bool{false, false, false}},
		"not so long":          {[]float64{100, 59, 100}, []float64{500, 300, 500}, []bool{false, false, false}},
		"the last fifth":       {[]float64{80, 20}, []float64{500, 300}, []bool{false, true}},
		"less than a fifth":    {[]float64{81, 19}, []float64{500, 300}, []bool{false, false}},
		"a drop is no measure": {[]float64{60, 600, 60}, []float64{500, 100, 290}, []bool{false, true, true}},
		"a slow start":         {[]float64{60, 600}, []float64{100, 500}, []bool{false, false}},
		// The mean of the first two is 600 cards/ms, and 60% of that is 360.
		"under the mean": {[]float64{60, 60, 60}, []float64{400, 800, 350}, []bool{false, false, true}},
		"over the mean":  {[]float64{60, 60, 60}, []float64{400, 800, 370}, []bool{false, false, false}},
	} {
		a := runOfSegments(c.seconds...)
		var got []bool
		for i, segment := range a.Segments {
			ms := 100 * segment.Seconds
			segment.Stats.Workers = record.Effort{Cards: c.rates[i] * ms, Ms: ms}
		}
		for _, segment := range a.Segments {
			got = append(got, rateDrop.holdsIn(a, segment))
		}
		checkEqual(t, name, got, c.want)
	}
}

// 50 ms of work give no rate to compare.
func TestARateDropNeedsEnoughWorkOnBothSides(t *testing.T) {
	for _, ms := range [][2]float64{{50, 10_000}, {10_000, 50}} {
		a := runOfSegments(100, 100)
		a.Segments[0].Stats.Workers = record.Effort{Cards: 500 * ms[0], Ms: ms[0]}
		a.Segments[1].Stats.Workers = record.Effort{Cards: 100 * ms[1], Ms: ms[1]}
		checkEqual(t, "holds", rateDrop.holdsIn(a, a.Segments[1]), false)
	}
}

func TestWorkersThatRefineNothingAreSlowerOnlyIfThereWasWorkBefore(t *testing.T) {
	for beforeMs, want := range map[float64]bool{0: false, 0.5: true} {
		before := new(periods.Totals)
		before.Spans = record.Effort{Ms: beforeMs}
		checkEqual(t, "slower", isSlower(sampledWork(0, 1), before), want)
	}
}

// sampledWork returns 10 s in which one worker was busy throughout, and had a CPU for a share of that time.
func sampledWork(cardsPerMs, cpuShare float64) *periods.Totals {
	t := new(periods.Totals)
	t.Seconds, t.SpanBusyMs = 10, 10_000
	t.Spans = record.Effort{Cards: 10_000 * cardsPerMs, Ms: 10_000}
	t.CPU = record.CPU{ElapsedMs: 10_000, RefinementMs: 10_000 * cpuShare}
	return t
}

func TestCardsPerCPUTimeNeedSamples(t *testing.T) {
	totals := sampledWork(400, 0.2)
	totals.SpanBusyMs = 5000
	checkEqual(t, "sampled", cardsPerCPUMs(totals), 400*0.5/0.2)
	totals.CPU.ElapsedMs = 4000
	checkEqual(t, "sampled too briefly", cardsPerCPUMs(totals), 0)
}

// The cards per millisecond of CPU time are the rate divided by the share of a CPU.
func TestAFallingRateIsSharedBetweenHarderCardsAndLessCPU(t *testing.T) {
	for name, c := range map[string]struct {
		before, after *periods.Totals
		want          float64
	}{
		"only harder cards":          {sampledWork(400, 1), sampledWork(100, 1), 1},
		"half of each":               {sampledWork(400, 1), sampledWork(100, 0.5), math.Log(2) / math.Log(4)},
		"slightly harder cards":      {sampledWork(400, 1), sampledWork(100, 0.26), math.Log(1.04) / math.Log(4)},
		"only less CPU":              {sampledWork(400, 1), sampledWork(100, 0.25), 0},
		"slightly easier cards":      {sampledWork(400, 1), sampledWork(100, 0.24), 0},
		"harder cards, and more CPU": {sampledWork(400, 0.5), sampledWork(100, 1), 1},
		"a small fall":               {sampledWork(404, 1), sampledWork(400, 1), 1},
		"no fall":                    {sampledWork(400, 0.5), sampledWork(400, 1), 0},
	} {
		checkEqual(t, name, harderCardsShare(c.before, c.after), c.want)
	}
}

// The rate falls from 400 to 100 cards/ms, and the cards per millisecond of CPU time from 800 to 400. So harder cards
// explain half of the fall, and waiting can explain only the other half. The worker has a CPU for 2,500 ms.
func TestWaitingExplainsOnlyWhatHarderCardsLeaveOfAFallingRate(t *testing.T) {
	for waitMs, starved := range map[float64]float64{7500: 0.5, 1500: 1500.0 / (1500 + 2500), 1000: 0} {
		before, after := sampledWork(400, 0.5), sampledWork(100, 0.25)
		before.Place.Line = 1
		before.To = 10 * time.Second
		after.From, after.To = 10*time.Second, 20*time.Second
		after.CPU.WaitMs, after.CPU.WaitElapsedMs = waitMs, 10_000
		a := new(analysis)
		a.Segments = []*periods.Totals{before, after}
		checkEqual(t, "causes", rateDrop.causes(a, after), []cause{{"harder-cards", 0.5}, {"cpu-starved", starved}})
	}
}

func TestEachRuleAboutTheSetUpHoldsOnlyForItsOwnFault(t *testing.T) {
	for name, c := range map[string]struct {
		change logChange
		want   []string
	}{
		"no fault":              {func(*analysis) {}, nil},
		"no workers":            {refinementOff, []string{"refinement-disabled"}},
		"a failed thread":       {func(a *analysis) { a.ThreadFailures.Count = 1 }, []string{"thread-creation-failed"}},
		"a flag for cards":      {ignoring("G1ConcRefinementGreenZone"), []string{"obsolete-flag"}},
		"another flag":          {ignoring("UseBiasedLocking"), nil},
		"a size in a variable":  {setFrom("environment", "NewSize"), []string{"ignored-young-size"}},
		"a size as an argument": {setFrom("command line", "NewSize"), nil},
	} {
		a := runOfSegments(100)
		c.change(a)
		var got []string
		for _, r := range rules {
			if r.holds != nil && r.holds(a) {
				got = append(got, r.id)
			}
		}
		checkEqual(t, name, got, c.want)
	}
}
