package periods

import (
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestAStretchKeepsItsEndsAndTheMostWorkersThatWereWanted(t *testing.T) {
	first, last := withRows(1), withRows(1)
	first.From, first.To, first.Collection.Decisions.PeakWanted = time.Second, 2*time.Second, 3
	last.From, last.To, last.Collection.Decisions.PeakWanted = 2*time.Second, 3*time.Second, 1
	for _, totals := range []*Totals{totalsOf(first, last), Sum(totalsOf(first), totalsOf(last))} {
		checkEqual(t, "ends", []time.Duration{totals.From, totals.To}, []time.Duration{time.Second, 3 * time.Second})
		checkEqual(t, "workers", totals.PeakWanted, 3)
	}
}

func TestAClockThatGoesBackAddsNoTime(t *testing.T) {
	iv := refining(0, 0)
	iv.From, iv.Collection.Since = 2*time.Second, 2*time.Second
	totals := totalsOf(iv)
	checkEqual(t, "time", []float64{totals.Seconds, totals.Stats.ElapsedMs}, []float64{0, 0})
}

func TestOnlyAPauseWithBothFiguresIsHeldAgainstItsBudget(t *testing.T) {
	onlyBudget := second(func(_ *record.Interval, c *record.Collection) { c.BudgetMs = calc.Known(20.0) })
	checkEqual(t, "budget", totalsOf(withoutRows(10), onlyBudget).Budget, Budget{})
}

func TestAPauseBesideAGapIsExcusedOnlyIfItLacksRows(t *testing.T) {
	iv := withRows(1)
	iv.Collection.IsBesideGap = true
	checkEqual(t, "excused", totalsOf(iv).Cards.RowsInGap, 0)
}

func TestWithoutItsOwnLineAPausesUpperBoundIsNotUnderItsLowerOne(t *testing.T) {
	iv := withoutRows(40)
	iv.HasPause = false
	checkEqual(t, "upper bound", totalsOf(iv).Cards.CardsMsAtMost, 40)
}

func TestCoarseCardsAreSummedOverThePausesThatCountThem(t *testing.T) {
	uncounted := scanning(logparse.PauseYoung, 5000, 0)
	uncounted.Collection.CoarseCards = calc.Optional[float64]{}
	totals := totalsOf(scanning(logparse.PauseYoung, 2000, 300), scanning(logparse.PauseYoung, 3000, 200), uncounted)
	want(t, "the coarse share", new(Scale).CoarseShare(totals).Pointer(), (300+200)/10_000.0)
}

func TestTheRescannedShareNeedsAllOfItsCountsAnd10000Cards(t *testing.T) {
	noMutators, noBacklog := scanning(logparse.PauseYoung, 6000, 0), scanning(logparse.PauseYoung, 6000, 0)
	noMutators.Collection.HasMutators = false
	noBacklog.Collection.Found = calc.Optional[uint64]{}
	checkEqual(t, "refined", totalsOf(noMutators, noBacklog).Cards.Refined, 0)

	var totals Totals
	totals.Sweeps = record.SweepTotals{Refined: 10_000, ToCollectionSet: 12_000}
	want(t, "a share that is at most 1", totals.RescannedShare().Pointer(), 1)
}

func TestAWeightIsTheLowerBoundAsAMultipleOfTheThreshold(t *testing.T) {
	scale := Scale{LogsPauses: true}
	want(t, "the weight", new(scale.Weight(totalsOf(withoutRows(75)), PauseTime)), 0.075/0.05)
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

func TestSamplesOrTheSummaryMakeTheWorkersTimeCPUTime(t *testing.T) {
	totals := totalsOf(refining(0, 100))
	checkEqual(t, "by the summary", (&Scale{CPUPerBusy: calc.Known(0.5)}).IsMeasured(totals), true)
	for sampledMs, wanted := range map[float64]bool{499: false, 500: true} {
		totals.CPU.ElapsedMs = sampledMs
		checkEqual(t, "by samples", new(Scale).IsMeasured(totals), wanted)
	}
}

func TestRememberedSetsNeverTakeANegativeShare(t *testing.T) {
	iv := withRows(10)
	iv.Collection.PendingWallMs = calc.Known(12.0)
	want(t, "their share", (&Scale{LogsPauses: true}).Cost(totalsOf(iv)).RememberedShare, 0)
}
