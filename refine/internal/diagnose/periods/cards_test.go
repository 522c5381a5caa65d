package periods

import (
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestWhatAPauseAddsToTheCardsDependsOnWhichOfItsLinesAreLogged(t *testing.T) {
	besideGap := func(iv *record.Interval) *record.Interval {
		iv.Collection.IsBesideGap = true
		return iv
	}
	withoutItsLine := withoutRows(40)
	withoutItsLine.HasPause = false
	onlyRows := withRows(40)
	onlyRows.Collection.PendingCardsMs = calc.Optional[float64]{}
	onlyTotal := second(func(_ *record.Interval, c *record.Collection) { c.AllCardsMs = calc.Known(40.0) })
	for name, c := range map[string]struct {
		iv   *record.Interval
		want Cards
	}{
		"all, though beside a gap": {besideGap(withRows(40)), Cards{
			Pauses: 1, PauseLengthMs: 100, WithRows: 1, WithPending: 1, WithCost: 1,
			CardsMsAtLeast: 40, CardsMsAtMost: 40, PendingWallMs: 10, PendingCardsMs: 4,
		}},
		"rows, but not G1's figure": {onlyRows, Cards{
			Pauses: 1, PauseLengthMs: 100, WithRows: 1, WithCost: 1,
			CardsMsAtLeast: 40, CardsMsAtMost: 40, PendingWallMs: 10,
		}},
		"rows that do not tell pending cards apart": {besideGap(onlyTotal), Cards{
			Pauses: 1, PauseLengthMs: 100, WithRows: 1, WithCost: 1, CardsMsAtLeast: 40, CardsMsAtMost: 40,
		}},
		"no rows, beside a gap": {besideGap(withoutRows(40)), Cards{
			Pauses: 1, PauseLengthMs: 100, RowsInGap: 1, WithPending: 1, WithCost: 1,
			CardsMsAtLeast: 40, CardsMsAtMost: 100, PendingWallMs: 40, PendingCardsMs: 40,
		}},
		"only G1's figure": {withoutItsLine, Cards{
			Pauses: 1, WithPending: 1, WithCost: 1,
			CardsMsAtLeast: 40, CardsMsAtMost: 40, PendingWallMs: 40, PendingCardsMs: 40,
		}},
	} {
		checkEqual(t, name, totalsOf(c.iv).Cards, c.want)
	}
}

func TestCardsMakeAPauseMissItsGoalIfTheyAreAThirdOfIt(t *testing.T) {
	for name, c := range map[string]struct {
		goalMs, pauseMs, cardsMs float64
		overGoal, missed         float64
	}{
		"at the default goal": {0, 200, 200, 0, 0},
		"just over it":        {0, 200.1, 200, 1, 1},
		"at a recorded goal":  {30, 30, 30, 0, 0},
		"a third":             {29.9, 30, 10, 1, 1},
		"under a third":       {29.9, 30, 9.99, 1, 0},
	} {
		iv := withRows(c.cardsMs)
		iv.Pause.Ms = c.pauseMs
		iv.Collection.GoalMs = c.goalMs
		got := totalsOf(iv).Cards
		checkEqual(t, name,
			[]float64{got.OverGoal, got.Missed, got.MayHaveMissed}, []float64{c.overGoal, c.missed, c.missed})
	}
}

func TestPendingCardsThatAreLoggedInBuffersAreCountedInCards(t *testing.T) {
	iv := scanning(logparse.PauseYoung, 9000, 0)
	iv.Collection.CountsBuffers = true
	iv.Collection.CardsPerBuffer = 4
	checkEqual(t, "cards", totalsOf(iv).Cards.Found, 4*1000)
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
		"two of 199":                {repeated(197, withRows(1), bare, bare), false},
		"one of two":                {totalsOf(withRows(1), bare), true},
		"the only one":              {totalsOf(bare), false},
		"both sides of a gap":       {repeated(8, withRows(1), besideGap, besideGap), true},
		"all, each beside some gap": {totalsOf(besideGap, besideGap), false},
	} {
		if got := c.totals.Cards.HasRows(); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestTheRescannedShare(t *testing.T) {
	const young, mixed = logparse.PauseYoung, logparse.PauseMixed
	quarter := scanning(young, 1000+5000, 0)
	for name, c := range map[string]struct {
		totals *Totals
		want   float64
	}{
		"a young pause":                       {totalsOf(quarter), 5000.0 / 20_000},
		"a mixed pause does not count":        {totalsOf(quarter, scanning(mixed, 21_000, 0)), 0.25},
		"no more than was refined":            {totalsOf(quarter, scanning(young, 99_000, 0)), 25_000 / 40_000.0},
		"a pause with coarse entries is out":  {repeated(9, quarter, scanning(young, 16_000, 4000)), 0.25},
		"one with just under a quarter is in": {repeated(9, quarter, scanning(young, 16_000, 3999)), 0.3},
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

func TestRefiningIsWastedIfAThirdOfItsCardsAreScannedAgain(t *testing.T) {
	for _, c := range []struct {
		rescanned, share float64
		isWasted         bool
	}{{1_000_002, 0.333334, true}, {999_996, 0.333332, false}, {2_000_000, 0.666667, true}} {
		totals := &Totals{Sums: Sums{Cards: Cards{Refined: 3_000_000, Rescanned: c.rescanned}}}
		checkEqual(t, "cost", new(Scale).Cost(totals),
			result.Cost{RescannedShare: &c.share, IsRefiningWasted: c.isWasted})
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

func TestTheRescannedShareNeedsAllOfItsCountsAnd10000Cards(t *testing.T) {
	noMutators, noBacklog := scanning(logparse.PauseYoung, 6000, 0), scanning(logparse.PauseYoung, 6000, 0)
	noMutators.Collection.HasMutators = false
	noBacklog.Collection.Found = calc.Optional[uint64]{}
	noScanned := scanning(logparse.PauseYoung, 0, 0)
	noScanned.Collection.Scanned = calc.Optional[uint64]{}
	checkEqual(t, "refined", totalsOf(noMutators, noBacklog, noScanned).Cards.Refined, 0)

	var totals Totals
	totals.Sweeps = record.SweepTotals{Refined: 10_000, ToCollectionSet: 12_000}
	want(t, "a share that is at most 1", totals.RescannedShare().Pointer(), 1)
}

func TestCoarseCardsAreSummedOverThePausesThatCountThem(t *testing.T) {
	uncounted := scanning(logparse.PauseYoung, 5000, 0)
	uncounted.Collection.CoarseCards = calc.Optional[float64]{}
	totals := totalsOf(scanning(logparse.PauseYoung, 2000, 300), scanning(logparse.PauseYoung, 3000, 200), uncounted)
	want(t, "the coarse share", new(Scale).CoarseShare(totals).Pointer(), (300+200)/10_000.0)
	one := totalsOf(scanning(logparse.PauseYoung, 3000, 2000))
	checkEqual(t, "the share of one pause", new(Scale).Cost(one).CoarseShare, new(0.666667))
}

func TestThePausesOwnCountOfCoarseCardsComesBeforeTheSummarysEvenIfItIs0(t *testing.T) {
	scale := Scale{runCoarseShare: calc.Known(0.5)}
	want(t, "the coarse share", scale.CoarseShare(totalsOf(scanning(logparse.PauseYoung, 2000, 0))).Pointer(), 0)
}

func TestG1sFigureIsHeldAgainstItsBudgetInThePausesThatHaveBoth(t *testing.T) {
	budgeted := func(ms float64) *record.Interval {
		iv := withoutRows(ms)
		iv.Collection.BudgetMs = calc.Known(15.0)
		return iv
	}
	onlyBudget := budgeted(0)
	onlyBudget.Collection.PendingCardsMs = calc.Optional[float64]{}
	onlyRows := withRows(40)
	onlyRows.Collection.PendingCardsMs = calc.Optional[float64]{}
	// This one is over twice its budget, but by too little to be far over it.
	tiny := budgeted(0.3)
	tiny.Collection.BudgetMs.Value = 0.1
	for name, c := range map[string]struct {
		totals *Totals
		want   *result.CardCost
	}{
		"no figure": {totalsOf(onlyBudget, onlyRows), nil},
		"no time": {totalsOf(budgeted(0)), &result.CardCost{
			Count: 1, BudgetMs: new(15.0), Ratio: new(0.0), OverTwice: new(uint64(0)),
		}},
		"no budget": {totalsOf(withoutRows(2.0 / 3)), &result.CardCost{Count: 1, MeanMs: 0.667, MaxMs: 0.667}},
		"one pause": {totalsOf(tiny), &result.CardCost{
			Count: 1, MeanMs: 0.3, MaxMs: 0.3, BudgetMs: new(0.1), Ratio: new(3.0), OverTwice: new(uint64(1)),
		}},
		"some of each": {
			totalsOf(budgeted(30), withoutRows(90), budgeted(30.01), budgeted(9.99), onlyBudget, onlyRows),
			// The ratio is 70 ms to 3 × 15 ms.
			&result.CardCost{
				Count: 4, MeanMs: (70 + 90) / 4, MaxMs: 90,
				BudgetMs: new(15.0), Ratio: new(1.556), OverTwice: new(uint64(1)),
			},
		},
	} {
		checkEqual(t, name, c.totals.PendingCost(), c.want)
	}
	checkEqual(t, "budget", totalsOf(budgeted(30), tiny).Budget,
		Budget{Count: 2, Ms: 30.3, BudgetMs: 15.1, OverTwice: 1})
}
