package periods

import (
	"math"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// second returns one second of a run that ends in a young pause of 100 ms. The change is applied to it last.
func second(change func(iv *record.Interval, c *record.Collection)) *record.Interval {
	iv := &record.Interval{
		To: time.Second, IsTimed: true, Place: record.Place{Line: 1}, HasPause: true, HasCollection: true,
		Pause: record.Pause{Kind: logparse.PauseYoung, Ms: 100},
		Collection: record.Collection{
			Kind: logparse.PauseYoung, Began: 900 * time.Millisecond, Ended: time.Second, IsTimed: true,
		},
	}
	change(iv, &iv.Collection)
	return iv
}

// withRows returns a second whose pause spends allMs on cards, and a quarter of that on pending ones. G1's own figure
// for those is a tenth of allMs.
func withRows(allMs float64) *record.Interval {
	return second(func(_ *record.Interval, c *record.Collection) {
		c.AllCardsMs = calc.Known(allMs)
		c.PendingWallMs = calc.Known(allMs / 4)
		c.PendingCardsMs = calc.Known(allMs / 10)
	})
}

// withoutRows returns a second whose pause has only G1's own figure.
func withoutRows(pendingMs float64) *record.Interval {
	return second(func(_ *record.Interval, c *record.Collection) { c.PendingCardsMs = calc.Known(pendingMs) })
}

func totalsOf(intervals ...*record.Interval) *Totals {
	var t Totals
	for _, iv := range intervals {
		t.addInterval(iv)
	}
	return &t
}

func repeated(count int, iv *record.Interval, more ...*record.Interval) *Totals {
	for range count {
		more = append(more, iv)
	}
	return totalsOf(more...)
}

func want[T uint64 | float64](t *testing.T, name string, got *T, wanted float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is unknown, want %v", name, wanted)
	} else if math.Abs(float64(*got)-wanted) > 1e-6 {
		t.Errorf("%s is %v, want %v", name, *got, wanted)
	}
}

func TestTheCostWithPhaseRows(t *testing.T) {
	full := second(func(iv *record.Interval, _ *record.Collection) { iv.HasCollection, iv.Pause.Ms = false, 300 })
	totals := totalsOf(withRows(40), withRows(80), full)
	cost := (&Scale{LogsPauses: true}).Cost(totals)
	want(t, "the time on cards", cost.PauseMs, 40+80)
	want(t, "its share of the time", cost.StoppedShare, 120.0/3000)
	want(t, "its share of all pauses", cost.PauseShare, 120.0/(100+100+300))
	want(t, "the pending cards' time", cost.PendingMs, 30)
	want(t, "their share", cost.PendingShare, 30.0/500)
	want(t, "the share of the rest", cost.RememberedShare, 90.0/500)
	want(t, "the mean of G1's own figure", &totals.PendingCost().MeanMs, (4+8)/2)
	if *cost.Basis != result.CostPhases || cost.StoppedShareAtMost != nil {
		t.Errorf("%+v", cost)
	}
}

func TestTheCostWithoutPhaseRowsHasTwoBounds(t *testing.T) {
	cost := (&Scale{LogsPauses: true}).Cost(totalsOf(withoutRows(10), withoutRows(20)))
	want(t, "the lower bound", cost.StoppedShare, 30.0/2000)
	want(t, "the upper bound", cost.StoppedShareAtMost, 200.0/2000)
	if *cost.Basis != result.CostPendingOnly || cost.RememberedShare != nil {
		t.Errorf("%+v", cost)
	}
}

func TestCardsNeverCostMoreThanAllPauses(t *testing.T) {
	lostItsLine := withRows(90)
	lostItsLine.HasPause = false
	cost := (&Scale{LogsPauses: true}).Cost(totalsOf(withRows(90), lostItsLine))
	want(t, "the time on cards", cost.PauseMs, 100)
	want(t, "its share of the time", cost.StoppedShare, 100.0/2000)
}

func TestHowManyPausesMayLackRows(t *testing.T) {
	bare := withoutRows(1)
	besideGap := withoutRows(1)
	besideGap.Collection.IsBesideGap = true
	for name, c := range map[string]struct {
		totals *Totals
		want   bool
	}{
		"one of ten":                {repeated(9, withRows(1), bare), true},
		"two of ten":                {repeated(8, withRows(1), bare, bare), false},
		"two of 200":                {repeated(198, withRows(1), bare, bare), true},
		"the only one":              {totalsOf(bare), false},
		"both sides of a gap":       {repeated(8, withRows(1), besideGap, besideGap), true},
		"all, each beside some gap": {totalsOf(besideGap, besideGap), false},
	} {
		if got := c.totals.Cards.HasRows(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// refining returns a second in which application threads and workers refine for the given times.
func refining(applicationMs, workersMs float64) *record.Interval {
	return second(func(_ *record.Interval, c *record.Collection) {
		c.AllCardsMs = calc.Known(0.0)
		c.HasStats, c.HasMutators = true, true
		c.Mutators = record.Effort{Cards: 100 * applicationMs, Ms: applicationMs}
		c.Workers = record.Effort{Cards: 500 * workersMs, Ms: workersMs}
	})
}

func TestTheThreadsCost(t *testing.T) {
	scale := Scale{CPUs: 4, LogsApplication: true, LogsWorkers: true}
	totals := totalsOf(refining(100, 1000), refining(300, 600))
	cost := scale.Cost(totals)
	want(t, "the application threads' time", cost.ApplicationMs, 400)
	want(t, "their CPUs", cost.ApplicationShare, 400.0/2000)
	want(t, "the workers' time", cost.WorkersMs, 1600)
	want(t, "their CPUs", cost.WorkersThreads, 0.8)
	want(t, "their share of the CPUs", cost.WorkersShare, 0.8/4)

	scale.CPUPerBusy = calc.Known(0.5)
	want(t, "their CPUs by the JVM's summary", scale.Cost(totals).WorkersThreads, 0.4)
	totals.CPU = record.CPU{ElapsedMs: 1000, RefinementMs: 300}
	sampled := scale.Cost(totals)
	want(t, "their CPUs as sampled", sampled.WorkersThreads, 0.3)
	if cost.WorkersMeasured || !sampled.WorkersMeasured {
		t.Error("only CPU time counts as measured")
	}
}

func TestTheJVMsTotalsAreNotSpreadOverALongTimeAfterThem(t *testing.T) {
	scale := Scale{LogsApplication: true}
	after := func(length time.Duration) *record.Interval { return &record.Interval{To: length, IsTimed: true} }
	short := repeated(9, refining(100, 0), after(time.Second))
	short.Place.Line = 1
	want(t, "the share with a tenth after them", scale.Cost(short).ApplicationShare, 900.0/10_000)
	long := repeated(9, refining(100, 0), after(2*time.Second))
	want(t, "the share with more after them", scale.Cost(long).ApplicationShare, 900.0/9000)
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

	cost := scale.Cost(totalsOf(missed, missing(9.9), met))
	want(t, "the pauses over the goal", cost.OverGoal, 2)
	want(t, "those of which cards were a third", cost.MissedGoal, 1)

	scale.CPUs = 0
	if got := scale.Levels(totalsOf(refining(0, 4000)))[Workers]; got != MaybeOverThreshold {
		t.Errorf("on an unknown number of CPUs, the workers' level is %v", got)
	}
}

func TestABriefCostMustBeLarger(t *testing.T) {
	scale := Scale{LogsApplication: true, MinSeconds: 10}
	for ms, want := range map[float64]Level{251: OverThreshold, 249: UnderThreshold} {
		if got := scale.Levels(repeated(2, refining(ms, 0)))[Application]; got != want {
			t.Errorf("%v ms in each of 2 seconds: the level is %v, want %v", ms, got, want)
		}
	}
}

// scanning returns a second in which 20,000 cards are refined, and whose pause finds 1,000 pending cards.
func scanning(kind logparse.PauseKind, scanned uint64, coarse float64) *record.Interval {
	iv := refining(50, 30)
	c := &iv.Collection
	c.Kind = kind
	c.Found = calc.Known[uint64](1000)
	c.Scanned = calc.Known(scanned)
	c.CoarseCards = calc.Known(coarse)
	return iv
}

func TestTheRescannedShare(t *testing.T) {
	const young, mixed = logparse.PauseYoung, logparse.PauseMixed
	quarter := scanning(young, 1000+5000, 0)
	for name, c := range map[string]struct {
		totals *Totals
		want   float64
	}{
		"a young pause":                      {totalsOf(quarter), 5000.0 / 20_000},
		"a mixed pause does not count":       {totalsOf(quarter, scanning(mixed, 21_000, 0)), 0.25},
		"no more than was refined":           {totalsOf(quarter, scanning(young, 99_000, 0)), 25_000 / 40_000.0},
		"a pause with coarse entries is out": {repeated(9, quarter, scanning(young, 16_000, 4000)), 0.25},
	} {
		want(t, name, c.totals.RescannedShare().Pointer(), c.want)
		if got := c.totals.IsRefiningWasted(); got != (c.want >= 1.0/3) {
			t.Errorf("%s: refining is wasted: %v", name, got)
		}
	}
	coarse := totalsOf(quarter, scanning(young, 94_000, 25_000))
	want(t, "the coarse share", new(Scale).CoarseShare(coarse).Pointer(), 25_000.0/(6000+94_000))
	if coarse.RescannedShare().IsKnown {
		t.Error("coarse remembered sets should hide the share")
	}
}

func TestTheRescannedShareOfSweeps(t *testing.T) {
	var totals Totals
	totals.Sweeps = record.SweepTotals{Refined: 100_000, ToCollectionSet: 14_000, StillToCollectionSet: 72_000}
	cost := new(Scale).Cost(&totals)
	want(t, "the share that needed no scan", cost.NoScanShare, 0.72)
	want(t, "the rescanned share", cost.RescannedShare, 14_000.0/28_000)
	totals.Sweeps.StillToCollectionSet = 90_001
	if totals.RescannedShare().IsKnown {
		t.Error("9,999 cards are too few")
	}
}

func TestTheCoarseShareByTheSummary(t *testing.T) {
	iv := scanning(logparse.PauseYoung, 100_000, 0)
	iv.Collection.CoarseCards = calc.Optional[float64]{}
	for coarsenings, share := range map[uint64]float64{0: 0, 7: (100_000 - 1000 - 39_000) / 100_000.0} {
		facts := record.Facts{Coarsenings: calc.Known(coarsenings), SummarisedCards: calc.Known[uint64](39_000)}
		scale := NewScale(new(result.Run), &facts)
		var cutter Cutter
		cutter.Add(iv)
		want(t, "the share", scale.CoarseShare(cutter.Finish(&scale).Steady).Pointer(), share)
	}
}

func TestApplicationThreadsAreEstimatedBeforeJDK15(t *testing.T) {
	run := &result.Run{StartS: new(0.0), EndS: new(10.0), Total: result.Work{Rate: &result.Rate{Mean: 500}}}
	scale := NewScale(run, &record.Facts{SummarisedMutatorCards: calc.Known[uint64](1_000_000)})
	// A million cards at 500 a millisecond take 2 s of the 10.
	want(t, "their CPUs", scale.ApplicationThreads.Pointer(), 0.2)
}

func TestG1sFigureAgainstItsBudget(t *testing.T) {
	budgeted := func(ms float64) *record.Interval {
		iv := withoutRows(ms)
		iv.Collection.BudgetMs = calc.Known(20.0)
		return iv
	}
	totals := totalsOf(budgeted(10), budgeted(40), budgeted(70))
	cost := totals.PendingCost()
	want(t, "the largest", &cost.MaxMs, 70)
	want(t, "the budget", cost.BudgetMs, 20)
	want(t, "the ratio", cost.Ratio, (10+40+70)/60.0)
	want(t, "the pauses over twice the budget", cost.OverTwice, 1)
	want(t, "their excess", &totals.Budget.ExcessMs, 70-20)
}

func TestTotalsOfAnUnknownLengthOfTimeAreLeftOut(t *testing.T) {
	afterGap := refining(900, 900)
	afterGap.Collection.IsTimed = false
	partial := refining(900, 900)
	partial.Collection.IsPartial = true
	totals := totalsOf(afterGap, partial, refining(10, 20))
	if totals.Stats.Mutators.Ms != 10 || totals.Collections != 1 || totals.Cards.Pauses != 3 {
		t.Errorf("%+v", totals.Sums)
	}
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

func TestTheWorkersCPUTimeFromTheSummary(t *testing.T) {
	summary := func(toS float64) *result.Run {
		return &result.Run{CPU: &result.CPU{
			Basis: result.CPUBasisRemsetSummary, FromS: new(0.0), ToS: &toS, RefinementMs: 600, CPUs: new(2.0),
		}}
	}
	whole := repeated(10, refining(0, 200))

	scale := NewScale(summary(10), &record.Facts{WorkersSeen: 1, HasWholeSummary: true, BusyMs: 2000})
	want(t, "the CPU time in each millisecond of work", scale.CPUPerBusy.Pointer(), 600.0/2000)
	scale = NewScale(summary(10), new(record.Facts))
	want(t, "the CPUs where nothing else tells of workers", scale.WorkerThreads.Pointer(), 600.0/10_000)

	// A summary of only part of the run stands for the whole if it covers half.
	facts := record.Facts{WorkersSeen: 1, BusyMs: 2000}
	for toS, wantCPUs := range map[float64]float64{5: 600.0 / 5000, 4.9: 2000.0 / 10_000} {
		run := summary(toS)
		scale = NewScale(run, &facts)
		want(t, "the run's CPUs", scale.RunCost(whole, run, &facts).WorkersThreads, wantCPUs)
	}
}

func TestTheWorkersRateNeedsEnoughWork(t *testing.T) {
	for name, c := range map[string]struct {
		totals *Totals
		want   bool
	}{
		"100 ms in 10 s": {repeated(10, refining(0, 10)), true},
		"99 ms":          {totalsOf(refining(0, 99)), false},
		"180 ms in 20 s": {repeated(20, refining(0, 9)), false},
	} {
		if got := c.totals.HasRate(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatACollectionAddsToTheTotals(t *testing.T) {
	iv := refining(10, 1800)
	c := &iv.Collection
	c.YoungMB = 50
	c.Dirtied = 9000
	c.GCMade = calc.Known(1000.0)
	c.ToYoungCards = calc.Known[uint64](2000)
	c.MaxWorkers = 2
	c.Found = calc.Known[uint64](5000)
	c.Target = calc.Known[uint64](1000)
	c.Decisions = record.Decisions{Count: 18, AllWanted: 17, Final: 1, PeakWanted: 2}
	totals := repeated(2, iv)
	want(t, "the young generation", &totals.YoungMB, 2*50)
	want(t, "the rate of dirtying", new(totals.Stats.DirtyingRate()), 9000.0/900)
	want(t, "the GC's share of the cards", new(totals.Stats.GCMadeShare()), 3000.0/12_000)
	want(t, "the application threads' share", new(totals.Stats.MutatorShare()), 1000.0/901_000)
	want(t, "their time, by its reasons", new(totals.Stats.SaturatedMutatorMs+totals.Stats.FinalMutatorMs), 2*10)
	wantControl := Control{
		WithTarget: 2, OverTarget: 2, UsedAll: 2, Saturated: 2, SaturatedBacklog: 10_000, SaturatedTarget: 2000,
		Decisions: 36, AllWanted: 34, Final: 2,
	}
	if totals.Control != wantControl || totals.PeakWanted != 2 {
		t.Errorf("%+v", totals.Control)
	}
}
