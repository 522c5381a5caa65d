package periods

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func checkEqual[T any](t *testing.T, name string, got, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, got, cmp.AllowUnexported(Scale{}, bounds{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestTheScaleKnowsWhatTheLogShows(t *testing.T) {
	// 600 ms of CPU time are measured from 2 s to 12 s.
	cpu := func(basis result.CPUBasis) result.Run {
		return result.Run{
			Config: result.Config{CPUs: new(uint64(8))},
			CPU:    &result.CPU{Basis: basis, FromS: new(2.0), ToS: new(12.0), RefinementMs: 600, CPUs: new(1.5)},
		}
	}
	summary, sampled := cpu(result.CPUBasisRemsetSummary), cpu(result.CPUBasisSampled)
	config := result.Config{CPUs: new(uint64(8)), Flags: map[string]string{"MaxGCPauseMillis": "50"}}
	from26 := result.Releases{First: 26}
	workers, never := Scale{LogsWorkers: true}, Scale{ApplicationThreads: calc.Known(0.0)}
	workersOnCPUs := Scale{CPUs: 1.5, LogsWorkers: true}
	noCards := record.Facts{SummarisedMutatorCards: calc.Known[uint64](0)}
	for name, c := range map[string]struct {
		run   result.Run
		facts record.Facts
		want  Scale
	}{
		"the set-up":      {run: result.Run{Config: config}, want: Scale{CPUs: 8, GoalMs: 50}},
		"worker lines":    {facts: record.Facts{WorkersSeen: 1}, want: workers},
		"no workers":      {facts: record.Facts{DisabledBy: "a flag"}, want: workers},
		"workers' totals": {run: result.Run{Stats: &result.Stats{Concurrent: new(result.Effort)}}, want: workers},
		"application's totals": {
			result.Run{Stats: &result.Stats{Mutator: new(result.Effort)}}, noCards, Scale{LogsApplication: true},
		},
		"samples":           {sampled, record.Facts{HasWholeSummary: true, BusyMs: 2000}, workersOnCPUs},
		"a partial summary": {summary, record.Facts{WorkersSeen: 1, BusyMs: 2000}, workersOnCPUs},
		"only a summary": {
			summary, record.Facts{HasWholeSummary: true}, Scale{CPUs: 1.5, WorkerThreads: calc.Known(600.0 / 10_000)},
		},
		"an untimed summary":   {run: result.Run{CPU: &result.CPU{RefinementMs: 600}}},
		"sweeps":               {run: result.Run{Design: result.DesignSweeps}, want: never},
		"JDK 26":               {run: result.Run{Design: result.DesignUnknown, Releases: from26}, want: never},
		"JDK 25":               {run: result.Run{Design: result.DesignUnknown, Releases: result.Releases{First: 25}}},
		"JDK 26 before sweeps": {run: result.Run{Design: result.DesignTarget, Releases: from26}},
		"no cards and no rate": {facts: noCards, want: never},
		"cards but no rate":    {facts: record.Facts{SummarisedMutatorCards: calc.Known[uint64](1)}},
	} {
		checkEqual(t, name, NewScale(&c.run, &c.facts), c.want)
	}
}

// Start-up and the rest each scan 500 cards, of which 100 were pending.
func TestTheSummaryGivesACoarseShareOnlyWithAllOfItsCounts(t *testing.T) {
	count := calc.Known[uint64]
	half := &Totals{Sums: Sums{Cards: Cards{Scanned: 500, Found: 100}}}
	for name, c := range map[string]struct {
		scale  Scale
		totals *Totals
		want   *float64
	}{
		"all":            {Scale{coarsenings: count(1), summarisedCards: count(300)}, half, new(500.0 / 1000)},
		"all explained":  {Scale{coarsenings: count(1), summarisedCards: count(900)}, half, new(0.0)},
		"no refined":     {Scale{coarsenings: count(1)}, half, nil},
		"no coarsenings": {Scale{summarisedCards: count(300)}, half, nil},
		"none scanned":   {Scale{coarsenings: count(0)}, new(Totals), nil},
	} {
		checkEqual(t, name, c.scale.estimateCoarseShare(c.totals, c.totals).Pointer(), c.want)
	}
}

func TestTheBoundsOfPauseTimeDependOnWhichLinesAreLogged(t *testing.T) {
	lineless := func(iv *record.Interval) *Totals {
		iv.HasPause = false
		return totalsOf(iv)
	}
	overlong := totalsOf(withRows(1500))
	overlong.PausedMs = 2000
	for name, c := range map[string]struct {
		logsPauses bool
		totals     *Totals
		want       bounds
	}{
		"only rows":        {false, lineless(withRows(40)), bounds{0.04, 0.04, 1000}},
		"only G1's figure": {false, lineless(withoutRows(40)), bounds{0.04, math.Inf(1), 1000}},
		"nothing":          {false, &Totals{Sums: Sums{Seconds: 1}}, bounds{0, math.Inf(1), 1000}},
		"no clock":         {true, new(Totals), bounds{0, math.Inf(1), 0}},
		"at most all":      {true, overlong, bounds{1, 1, 1000}},
	} {
		scale := Scale{LogsPauses: c.logsPauses}
		checkEqual(t, name, scale.pauseTimeShare(c.totals), c.want)
	}
	want(t, "the stopped share", (&Scale{LogsPauses: true}).Cost(overlong).StoppedShare, 1)
}

func TestTheWorkersTimeComesFromTotalsIfTheyCover70PercentOfTheStretch(t *testing.T) {
	for _, c := range []struct{ count, coveredMs, spanMs, cards, busyMs, overMs float64 }{
		{1, 7000, 500, 111, 1400, 7000},
		{1, 6900, 500, 222, 500, 10_000},
		{1, 5600, 0, 111, 1400, 5600},
		{1, 14_000, 500, 111, 1400, 14_000},
		{1, 8900, 500, 111, 1400, 8900},
		{0, 7000, 500, 222, 500, 10_000},
	} {
		totals := &Totals{Sums: Sums{
			Seconds: 10, Spans: record.Effort{Cards: 222, Ms: c.spanMs}, SpanBusyMs: c.spanMs,
			Stats: Stats{Count: c.count, ElapsedMs: c.coveredMs, Workers: record.Effort{Cards: 111, Ms: 1400}},
		}}
		want(t, "the cards", new(totals.Work().Cards), c.cards)
		want(t, "the threads", new(totals.BusyThreads()), c.busyMs/c.overMs)
		want(t, "the time", (&Scale{LogsWorkers: true}).Cost(totals).WorkersMs, c.busyMs)
	}
}

func TestARunsCostTakesTheRunsOwnTotals(t *testing.T) {
	run := &result.Run{
		Pauses: new(result.Pauses), Stats: &result.Stats{Mutator: &result.Effort{Ms: 77}},
		CPU: &result.CPU{FromS: new(1.0), ToS: new(3.0), RefinementMs: 600, Share: new(0.15)},
	}
	facts := &record.Facts{
		Coarsenings: calc.Known[uint64](7), Sweeps: record.SweepTotals{Refined: 100, StillToCollectionSet: 30},
	}
	scale := Scale{LogsPauses: true, GoalMs: 50}
	cost := scale.RunCost(repeated(10, withoutRows(10)), run, facts)
	checkEqual(t, "cost", cost, result.Cost{
		PauseMs: new(100.0), Basis: new(result.CostPendingOnly), PendingMs: new(100.0),
		PauseShare: new(0.1), PendingShare: new(0.1), // one pause alone gives no share of the time
		GoalMs: new(50.0), IsGoalRecorded: true, OverGoal: new(uint64(0)), MissedGoal: new(uint64(0)),
		ApplicationMs: new(77.0), NoScanShare: new(0.3), Coarsenings: new(uint64(7)),
		WorkersMs: new(600.0), WorkersMeasured: true, WorkersThreads: new(600.0 / 2000), WorkersShare: new(0.15),
	})
}

func TestOneFigureForTheRunStandsForEveryStretch(t *testing.T) {
	scale := Scale{CPUs: 2, ApplicationThreads: calc.Known(0.2), WorkerThreads: calc.Known(0.5)}
	checkEqual(t, "cost", scale.Cost(&Totals{Sums: Sums{Seconds: 10}}), result.Cost{
		CPUs: new(2.0), ApplicationMs: new(2000.0), ApplicationShare: new(0.2), ApplicationEstimated: true,
		WorkersMs: new(5000.0), WorkersMeasured: true, WorkersThreads: new(0.5), WorkersShare: new(0.25),
	})
	checkEqual(t, "without a clock", scale.Cost(new(Totals)), result.Cost{CPUs: new(2.0)})
	checkEqual(t, "levels without a clock", scale.Levels(new(Totals)),
		[Parts]Level{MaybeOverThreshold, MaybeOverThreshold, MaybeOverThreshold, MaybeOverThreshold})
	scale.MinSeconds = 5
	checkEqual(t, "the moment after the last pause", scale.Level(new(Totals)), UnderThreshold)
}

// The pause takes 300 ms and gets a fifth of that in CPU time. It has no phase rows, and G1 has no workers.
func TestWhatASlowPauseAddsToTheTotals(t *testing.T) {
	iv := second(func(iv *record.Interval, c *record.Collection) {
		iv.From, iv.To = 2*time.Second, 3*time.Second
		iv.Spans, iv.BusyMs = record.Effort{Cards: 700, Ms: 7}, 5
		iv.Pause = record.Pause{Kind: logparse.PauseYoung, Ms: 300, CPUMs: calc.Known(60.0)}
		c.PendingCardsMs, c.BudgetMs, c.IsDisabled = calc.Known(90.0), calc.Known(20.0), true
		c.Scanned, c.Found = calc.Known[uint64](400), calc.Known[uint64](500)
		c.Sweeps.Refined = 9
	})
	totals := repeated(2, iv)
	checkEqual(t, "cards", totals.Cards, Cards{
		Pauses: 2, PauseLengthMs: 600, WithPending: 2, WithCost: 2, CardsMsAtLeast: 180, CardsMsAtMost: 600,
		PendingWallMs: 180, PendingCardsMs: 180, OverGoal: 2, MayHaveMissed: 2, Starved: 2, StarvedMs: 180 * 0.8,
		Scanned: 800, Found: 800,
	})
	budget := Budget{Count: 2, Ms: 180, BudgetMs: 40, OverTwice: 2, FarOver: 2, ExcessMs: 2 * 70}
	for i, cause := range causes.All {
		if cause == causes.Disabled || cause == causes.CPUStarved {
			budget.ByCause[i].FarOver, budget.ByCause[i].ExcessMs = 2, 2*70
		}
	}
	checkEqual(t, "budget", totals.Budget, budget)
	checkEqual(t, "control", totals.Control, Control{})
	checkEqual(t, "stats", totals.Stats, Stats{})
	checkEqual(t, "others", []float64{totals.Seconds, totals.Spans.Ms, totals.SpanBusyMs, totals.Sweeps.Refined},
		[]float64{2, 2 * 7, 2 * 5, 2 * 9})
}

func TestSaturationNeedsBothBusyWorkersAndABacklog(t *testing.T) {
	var control Control
	for _, c := range []struct{ backlog, running uint64 }{{5000, 2}, {5000, 1}, {1000, 2}, {1000, 2}} {
		control.addCollection(&record.Collection{
			LastBacklog: calc.Known(c.backlog), Target: calc.Known[uint64](1000),
			MaxWorkers: 2, RunningWorkers: c.running,
		})
	}
	control.addCollection(&record.Collection{Target: calc.Known[uint64](1000)})
	checkEqual(t, "control", control, Control{
		WithTarget: 4, OverTarget: 2, UsedAll: 3, Saturated: 1, SaturatedBacklog: 5000, SaturatedTarget: 1000,
	})
}
