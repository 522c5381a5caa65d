package periods

import (
	"math"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheCostInPausesHasWhatTheirLinesShow(t *testing.T) {
	full := second(func(iv *record.Interval, _ *record.Collection) {
		iv.HasCollection = false
		iv.Pause.Ms = 300
	})
	onlyRows := withRows(40)
	onlyRows.Collection.PendingCardsMs = calc.Optional[float64]{}
	withoutFigures := second(func(iv *record.Interval, _ *record.Collection) { iv.HasPause = false })
	none := new(uint64(0))
	for name, c := range map[string]struct {
		totals *Totals
		want   result.Cost
	}{
		"phase rows, and a Full GC": {totalsOf(withRows(40), withRows(80), full), result.Cost{
			Basis: new(result.CostPhases), PauseMs: new(120.0), PendingMs: new(30.0), StoppedShare: new(120.0 / 3000),
			PauseShare: new(120.0 / 500), PendingShare: new(30.0 / 500), RememberedShare: new(90.0 / 500),
			MissedGoal: none,
		}},
		"rows, but not G1's figure": {totalsOf(onlyRows), result.Cost{
			Basis: new(result.CostPhases), PauseMs: new(40.0), StoppedShare: new(0.04), PauseShare: new(0.4),
			MissedGoal: none,
		}},
		"no rows": {totalsOf(withoutRows(20.0 / 3)), result.Cost{
			Basis: new(result.CostPendingOnly), PauseMs: new(6.667), PendingMs: new(6.667),
			StoppedShare: new(0.006667), StoppedShareAtMost: new(100.0 / 1000),
			PauseShare: new(0.066667), PendingShare: new(0.066667), MissedGoal: none,
		}},
		"only the pause's own line": {
			totalsOf(second(func(*record.Interval, *record.Collection) {})),
			result.Cost{StoppedShareAtMost: new(100.0 / 1000)},
		},
		"a collection without any figure": {totalsOf(withoutFigures), result.Cost{StoppedShareAtMost: new(0.0)}},
		"no young or mixed pause": {totalsOf(full), result.Cost{
			Basis: new(result.CostPhases), PauseMs: new(0.0), StoppedShare: new(0.0), PauseShare: new(0.0),
		}},
	} {
		c.want.GoalMs = new(200.0)
		c.want.OverGoal = none
		checkEqual(t, name, (&Scale{LogsPauses: true}).Cost(c.totals), c.want)
	}
}

// The stretch lasts 3 s, and pauses take 300 ms of it. Each figure is a recurring decimal.
func TestSharesHaveSixDecimalsAndTimesThree(t *testing.T) {
	totals := &Totals{Sums: Sums{
		Seconds: 3, PausedMs: 300,
		Cards: Cards{
			Pauses: 1, WithRows: 1, WithPending: 1, WithCost: 1,
			CardsMsAtLeast: 400.0 / 3, CardsMsAtMost: 200, PendingWallMs: 100.0 / 3,
		},
		Stats: Stats{
			Count: 1, ElapsedMs: 3000, Workers: record.Effort{Ms: 2000.0 / 3}, Mutators: record.Effort{Ms: 1000.0 / 3},
		},
		Sweeps: record.SweepTotals{Refined: 300, StillToCollectionSet: 200},
		Budget: Budget{Count: 3, BudgetMs: 50},
	}}
	scale := Scale{CPUs: 4, LogsApplication: true, LogsWorkers: true}
	checkEqual(t, "cost", scale.Cost(totals), result.Cost{
		Basis: new(result.CostPhases), PauseMs: new(133.333), PendingMs: new(33.333), StoppedShare: new(0.044444),
		PauseShare: new(0.444444), PendingShare: new(0.111111), RememberedShare: new(0.333333),
		CPUs: new(4.0), ApplicationMs: new(333.333), ApplicationShare: new(0.111111), NoScanShare: new(0.666667),
		WorkersMs: new(666.667), WorkersThreads: new(0.222222), WorkersShare: new(0.055556),
	})
	checkEqual(t, "budget", totals.PendingCost().BudgetMs, new(16.667))

	totals.Cards.WithRows = 0
	scale.LogsPauses = true
	checkEqual(t, "upper bound", scale.Cost(totals).StoppedShareAtMost, new(0.066667))
	run := &result.Run{CPU: &result.CPU{FromS: new(0.0), ToS: new(3.0), RefinementMs: 1000}}
	checkEqual(t, "measured CPUs", scale.RunCost(totals, run, new(record.Facts)).WorkersThreads, new(0.333333))
}

func TestEvenTheShortestGoalCountsAsRecorded(t *testing.T) {
	cost := (&Scale{LogsPauses: true, GoalMs: 1}).Cost(new(Totals))
	checkEqual(t, "goal", cost.GoalMs, new(1.0))
	checkEqual(t, "recorded", cost.IsGoalRecorded, true)
}

func TestCardsNeverCostMoreThanAllPauses(t *testing.T) {
	lostItsLine := withRows(90)
	lostItsLine.HasPause = false
	cost := (&Scale{LogsPauses: true}).Cost(totalsOf(withRows(90), lostItsLine))
	want(t, "the time on cards", cost.PauseMs, 100)
	want(t, "its share of the time", cost.StoppedShare, 100.0/2000)
	lostItsLine.Collection.PendingWallMs = calc.Known(90.0)
	cost = (&Scale{LogsPauses: true}).Cost(totalsOf(withRows(90), lostItsLine))
	want(t, "the time on pending cards", cost.PendingMs, 100)
}

func TestRememberedSetsNeverTakeANegativeShare(t *testing.T) {
	iv := withRows(10)
	iv.Collection.PendingWallMs = calc.Known(12.0)
	want(t, "their share", (&Scale{LogsPauses: true}).Cost(totalsOf(iv)).RememberedShare, 0)
}

func TestAStretchWithoutAPauseCostsNothingOnlyIfPausesAreLogged(t *testing.T) {
	quiet := totalsOf(&record.Interval{To: time.Second, IsTimed: true, Place: record.Place{Line: 1}})
	for name, c := range map[string]struct {
		run     result.Run
		facts   record.Facts
		isKnown bool
	}{
		"other times have pauses":  {result.Run{Pauses: new(result.Pauses)}, record.Facts{}, true},
		"a recording had none":     {result.Run{}, record.Facts{IsRecorded: true}, true},
		"a plain log has none":     {result.Run{}, record.Facts{}, false},
		"their lines are left out": {result.Run{}, record.Facts{IsRecorded: true, Collections: 1}, false},
	} {
		scale := NewScale(&c.run, &c.facts)
		if got := scale.Cost(quiet).StoppedShare; (got != nil) != c.isKnown || got != nil && *got != 0 {
			t.Errorf("%s: the share is %v", name, got)
		}
	}
}

// The stretch lasts 10 s, and the JVM's totals cover 8 s of it.
func TestTheWorkersCostIsTheirCPUTimeWhereThatIsKnown(t *testing.T) {
	for name, c := range map[string]struct {
		cpuPerBusy calc.Optional[float64]
		sampled    record.CPU
		ms, cpus   float64
		isMeasured bool
	}{
		"elapsed time":     {ms: 6400, cpus: 6400.0 / 8000},
		"by the summary":   {calc.Known(0.5), record.CPU{}, 3200, 3200.0 / 8000, true},
		"sampled for half": {calc.Known(0.5), record.CPU{ElapsedMs: 5000, RefinementMs: 1500}, 3000, 0.3, true},
	} {
		scale := Scale{CPUs: 4, LogsApplication: true, LogsWorkers: true, CPUPerBusy: c.cpuPerBusy}
		totals := &Totals{Sums: Sums{Seconds: 10, CPU: c.sampled, Stats: Stats{
			Count: 8, ElapsedMs: 8000, Workers: record.Effort{Ms: 6400}, Mutators: record.Effort{Ms: 1600},
		}}}
		checkEqual(t, name, scale.Cost(totals), result.Cost{
			CPUs: new(4.0), ApplicationMs: new(1600.0), ApplicationShare: new(1600.0 / 8000),
			WorkersMs: &c.ms, WorkersThreads: &c.cpus, WorkersShare: new(c.cpus / 4), WorkersMeasured: c.isMeasured,
		})
	}
}

func TestLessThanAMillisecondOnLessThanOneCPUStillHasACost(t *testing.T) {
	totals := &Totals{Sums: Sums{
		Seconds: 0.0005, CPU: record.CPU{ElapsedMs: 0.5, RefinementMs: 0.1},
		Stats: Stats{Count: 1, ElapsedMs: 0.5, Mutators: record.Effort{Ms: 0.05}},
	}}
	wanted := result.Cost{
		CPUs: new(0.5), ApplicationMs: new(0.05), ApplicationShare: new(0.1),
		WorkersMs: new(0.1), WorkersThreads: new(0.2), WorkersShare: new(0.4), WorkersMeasured: true,
	}
	checkEqual(t, "logged", (&Scale{CPUs: 0.5, LogsApplication: true}).Cost(totals), wanted)
	wanted.ApplicationEstimated = true
	checkEqual(t, "estimated", (&Scale{CPUs: 0.5, ApplicationThreads: calc.Known(0.1)}).Cost(totals), wanted)
}

func TestSamplesOrTheSummaryMakeTheWorkersTimeCPUTime(t *testing.T) {
	totals := totalsOf(refining(0, 100))
	checkEqual(t, "by the summary", (&Scale{CPUPerBusy: calc.Known(0.5)}).IsMeasured(totals), true)
	for sampledMs, wanted := range map[float64]bool{499: false, 500: true} {
		totals.CPU.ElapsedMs = sampledMs
		checkEqual(t, "by samples", new(Scale).IsMeasured(totals), wanted)
	}
	checkEqual(t, "without a clock or samples", new(Scale).IsMeasured(new(Totals)), false)
}

func TestOnlyTheWorkersOwnFigureForTheRunIsCPUTime(t *testing.T) {
	checkEqual(t, "the workers'", (&Scale{WorkerThreads: calc.Known(0.5)}).IsMeasured(new(Totals)), true)
	checkEqual(t, "the application's", (&Scale{ApplicationThreads: calc.Known(0.5)}).IsMeasured(new(Totals)), false)
}

// The stretch lasts 10 s. The JVM's totals cover only 2 s of it, and CPU time was measured for 4 s.
func TestCPUTimeMustCoverHalfOfTheStretchAndNotJustOfItsTotals(t *testing.T) {
	totals := &Totals{Sums: Sums{
		Seconds: 10, CPU: record.CPU{ElapsedMs: 4000, RefinementMs: 600},
		Stats: Stats{Count: 2, ElapsedMs: 2000, Workers: record.Effort{Ms: 900}},
	}}
	run := &result.Run{CPU: &result.CPU{FromS: new(0.0), ToS: new(4.0), RefinementMs: 600}}
	cost := (&Scale{LogsWorkers: true}).RunCost(totals, run, new(record.Facts))
	checkEqual(t, "cost", cost, result.Cost{WorkersMs: new(900.0), WorkersThreads: new(900.0 / 2000)})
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
	scale.MinSeconds = 0.5
	checkEqual(t, "the moment after the last pause", scale.Level(new(Totals)), UnderThreshold)
	from26 := Scale{ApplicationThreads: calc.Known(0.0)}
	checkEqual(t, "threads that never refine", from26.Cost(&Totals{Sums: Sums{Seconds: 10}}),
		result.Cost{ApplicationMs: new(0.0), ApplicationShare: new(0.0)})
}

func TestWhatTheLogDoesNotShowStaysUnknown(t *testing.T) {
	bare := totalsOf(second(func(*record.Interval, *record.Collection) {}))
	scale := Scale{LogsPauses: true, CPUPerBusy: calc.Known(0.5)}
	cost := scale.Cost(bare)
	checkEqual(t, "times", []*float64{cost.PauseMs, cost.ApplicationMs, cost.WorkersMs}, []*float64{nil, nil, nil})
	checkEqual(t, "the application's level", scale.Levels(bare)[Application], MaybeOverThreshold)

	scale.LogsApplication = true
	checkEqual(t, "a stretch without totals", scale.Cost(bare).ApplicationMs, nil)
	checkEqual(t, "the level without a clock", scale.Levels(new(Totals))[Application], MaybeOverThreshold)

	run := &result.Run{Pauses: &result.Pauses{PausedShare: new(0.1)}}
	cost = scale.RunCost(totalsOf(withRows(40)), run, new(record.Facts))
	checkEqual(t, "the run's workers", cost.WorkersMs, nil)
	want(t, "the run's stopped share", cost.StoppedShare, 0.04)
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
	run.CPU = &result.CPU{FromS: new(0.0), ToS: new(0.0005), RefinementMs: 0.1}
	want(t, "the CPUs in half a millisecond", scale.RunCost(new(Totals), run, facts).WorkersThreads, 0.2)
}

// The stretch lasts 10 s, and the JVM's totals cover 8 s of it.
func TestEachPartHasItsBoundsAndTheTimeThatTheyWereMeasuredOver(t *testing.T) {
	totals := &Totals{Sums: Sums{
		Seconds: 10, PausedMs: 2000,
		Cards: Cards{Pauses: 20, CardsMsAtLeast: 300, CardsMsAtMost: 1500, Missed: 5, MayHaveMissed: 10},
		Stats: Stats{Count: 8, ElapsedMs: 8000, Workers: record.Effort{Ms: 6400}, Mutators: record.Effort{Ms: 1600}},
	}}
	scale := Scale{CPUs: 2, LogsPauses: true, LogsApplication: true, LogsWorkers: true}
	checkEqual(t, "all is logged", scale.shares(totals), [Parts]bounds{
		PauseTime: {0.03, 0.15, 10_000}, Goal: {0.25, 0.5, 10_000},
		Application: {0.2, 0.2, 8000}, Workers: {0.4, 0.4, 10_000},
	})
	scale.CPUs = 0
	checkEqual(t, "the CPUs are unknown", scale.shares(totals)[Workers], bounds{0, 0.8, 10_000})

	quiet := &Totals{Sums: Sums{Seconds: 10}}
	anything := bounds{0, math.Inf(1), 10_000}
	checkEqual(t, "nothing is logged", (&Scale{CPUs: 2}).shares(quiet),
		[Parts]bounds{anything, anything, anything, anything})
	checkEqual(t, "not even the CPUs", new(Scale).shares(quiet)[Workers], anything)
	checkEqual(t, "no pause happened", scale.shares(quiet)[PauseTime], bounds{0, 0, 10_000})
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

func TestEachThresholdFromBothSides(t *testing.T) {
	scale := Scale{CPUs: 4, LogsPauses: true, LogsApplication: true, LogsWorkers: true}
	missing := func(cardsMs float64) *record.Interval {
		iv := withRows(cardsMs)
		iv.Pause.Ms, iv.Collection.GoalMs = 30, 29
		return iv
	}
	missed, met := missing(10), withRows(0)
	mayHaveMissed := withoutRows(1)
	mayHaveMissed.Pause.Ms = 201
	for name, c := range map[string]struct {
		part   Part
		totals *Totals
		want   Level
	}{
		"5% in pauses":              {PauseTime, totalsOf(withRows(50)), OverThreshold},
		"4.9% in pauses":            {PauseTime, totalsOf(withRows(49)), UnderThreshold},
		"4.9% to 10% in pauses":     {PauseTime, totalsOf(withoutRows(49)), MaybeOverThreshold},
		"at most 5% in pauses":      {PauseTime, totalsOf(withRows(0), withoutRows(1)), MaybeOverThreshold},
		"0.05 CPUs":                 {Application, totalsOf(refining(50, 0)), OverThreshold},
		"0.049 CPUs":                {Application, totalsOf(refining(49, 0)), UnderThreshold},
		"a tenth of 4 CPUs":         {Workers, totalsOf(refining(0, 400)), OverThreshold},
		"less than that":            {Workers, totalsOf(refining(0, 399)), UnderThreshold},
		"4 of 12 miss the goal":     {Goal, repeated(8, met, missed, missed, missed, missed), OverThreshold},
		"4 of 13 miss it":           {Goal, repeated(9, met, missed, missed, missed, missed), UnderThreshold},
		"all miss it, without rows": {Goal, repeated(12, mayHaveMissed), MaybeOverThreshold},
		"3 of 3 miss it":            {Goal, repeated(3, missed), UnderThreshold},
		"all miss it, not by cards": {Goal, repeated(12, missing(9.9)), UnderThreshold},
	} {
		if got := scale.Levels(c.totals)[c.part]; got != c.want {
			t.Errorf("%s: the level is %v, want %v", name, got, c.want)
		}
	}

	cost := scale.Cost(totalsOf(missed, missing(9.9), mayHaveMissed, met))
	want(t, "the pauses over the goal", cost.OverGoal, 3)
	want(t, "those of which cards are known to be a third", cost.MissedGoal, 1)

	scale.CPUs = 0
	if got := scale.Levels(totalsOf(refining(0, 4000)))[Workers]; got != MaybeOverThreshold {
		t.Errorf("on an unknown number of CPUs, the workers' level is %v", got)
	}
}

// A cost must last 10 s, so in 2 s it needs five times the threshold of 50 ms a second.
func TestABriefCostMustBeLarger(t *testing.T) {
	scale := Scale{LogsApplication: true, MinSeconds: 10}
	for ms, wanted := range map[float64]Level{250: OverThreshold, 249.9: UnderThreshold} {
		checkEqual(t, "level", scale.Levels(repeated(2, refining(ms, 0)))[Application], wanted)
	}
}

func TestAStretchWithoutPausesIsJudgedToo(t *testing.T) {
	scale := Scale{CPUs: 4, LogsWorkers: true, MinSeconds: 10}
	busy := &Totals{Sums: Sums{Seconds: 10, SpanBusyMs: 10_000}}
	checkEqual(t, "one CPU of four", scale.Levels(busy)[Workers], OverThreshold)
}

func TestAWeightIsTheLowerBoundAsAMultipleOfTheThreshold(t *testing.T) {
	scale := Scale{LogsPauses: true}
	want(t, "the weight", new(scale.Weight(totalsOf(withoutRows(75)), PauseTime)), 0.075/0.05)
	scale = Scale{CPUs: 2, LogsWorkers: true}
	want(t, "the workers' weight", new(scale.Weight(totalsOf(refining(0, 600)), Workers)), 0.3/0.1)
}
