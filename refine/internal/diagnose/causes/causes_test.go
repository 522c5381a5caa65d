package causes

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

func TestNoCauseHoldsWithoutItsEvidence(t *testing.T) {
	for _, cause := range All {
		if cause.Holds(overTarget()) {
			t.Error(cause.ID)
		}
	}
}

func TestACostIsFarOverItsBudgetAtOverTwiceAsMuchAndAtLeast1MsMore(t *testing.T) {
	isFarOver := func(budgetMs float64) func(float64) bool {
		return func(ms float64) bool {
			return IsFarOverBudget(&record.Collection{PendingCardsMs: calc.Known(ms), BudgetMs: calc.Known(budgetMs)})
		}
	}
	over.check(t, "a budget of 20 ms", 40, isFarOver(20))
	atLeast.check(t, "a budget of 0.25 ms", 1.25, isFarOver(0.25))
	if IsFarOverBudget(&changed(withoutBudget).Collection) {
		t.Error("a pause is far over a budget that is not known")
	}
}

func TestTheTargetWasTooHighIfThePauseFoundAtMostAQuarterMore(t *testing.T) {
	atMost.check(t, "cards", 1250, holdsWith(TargetTooHigh, func(c *record.Collection, cards float64) {
		c.Found.Value = uint64(cards)
	}))
}

func TestABudgetThatHotCardsUsedUpIsNotABudgetOfZero(t *testing.T) {
	budget := func(ms, beforeHotCardsMs float64) change {
		return func(c *record.Collection) {
			c.BudgetMs = calc.Known(ms)
			c.FullBudgetMs = calc.KnownIf(beforeHotCardsMs > 0, beforeHotCardsMs)
		}
	}
	checkCauses(t, "budget-zero", budget(0, 0), nearTarget)
	checkCauses(t, "hot-card-cache", budget(0, 0.1), nearTarget)
	checkCauses(t, "target-too-high", budget(0.1, 0), nearTarget)
}

func TestCausesAreListedInTheOrderInWhichTheyAreNamed(t *testing.T) {
	var got []string
	for _, cause := range All {
		got = append(got, cause.ID)
	}
	want := []string{
		"refinement-disabled", "no-target-yet", "budget-zero", "hot-card-cache", "workers-saturated",
		"no-time-between-pauses", "gc-came-early", "target-too-high", "sweep-unfinished", "backlog-underestimated",
		"dirtied-too-late", "cpu-starved",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATargetIsAtFaultOnlyIfThereAreWorkersToMeetIt(t *testing.T) {
	lastBacklog := func(c *record.Collection) { c.LastBacklog = calc.Known[uint64](9000) }
	buffered := func(c *record.Collection) { c.Buffered = 2200 } // 1.25 × (1,000 + 2,200) = 4,000
	checkCauses(t, "no-target-yet", noTargetYet)
	checkCauses(t, "refinement-disabled", noTargetYet, disabled)
	checkCauses(t, "target-too-high", nearTarget)
	checkCauses(t, "target-too-high", buffered)
	checkCauses(t, "refinement-disabled", nearTarget, disabled)
	checkCauses(t, "", nearTarget, withoutBudget)
	checkCauses(t, "", withoutFound, busy, awake)
	checkCauses(t, "", withoutTarget, busy, awake)
	checkCauses(t, "workers-saturated", withoutFound, lastBacklog, busy, awake, lastDecision(0, 0))
	checkCauses(t, "target-too-high", nearTarget, lastBacklog)
}

func TestWorkersAreSaturatedIfTheyWereBusyOrWantedForHalfOfTheTime(t *testing.T) {
	for _, betweenMs := range []float64{1000, 0.5} {
		// There are two workers, so each was busy for half of their time.
		atLeast.check(t, "busy", betweenMs, holdsWith(Saturated, func(c *record.Collection, ms float64) {
			awake(c)
			c.Began = calc.Duration(betweenMs)
			c.Workers.Ms = ms
		}))
	}
	for decisions, needed := range map[float64]float64{100: 50, 2: 2} {
		atLeast.check(t, "wanted", needed, holdsWith(Saturated, func(c *record.Collection, wantedAll float64) {
			awake(c)
			c.Decisions.Count = decisions
			c.Decisions.AllWanted = wantedAll
		}))
	}
}

func TestWhatShowsThatEveryWorkerWasInUse(t *testing.T) {
	const saturated = "workers-saturated"
	oneCalled := func(c *record.Collection) { c.Decisions.PeakWanted = 1 }
	decisions := func(count, wantedAll float64) change {
		return func(c *record.Collection) { c.Decisions.Count, c.Decisions.AllWanted = count, wantedAll }
	}
	checkCauses(t, "target-too-high", busy, awake, nearTarget)
	checkCauses(t, "", allWanted, awake, unknownWorkers)
	checkCauses(t, "", busy, awake, oneCalled)
	checkCauses(t, saturated, busy, awake, oneCalled, running(2))
	checkCauses(t, saturated, busy, awake, oneCalled, decisions(0, 0))
	checkCauses(t, "", awake, running(2))
	checkCauses(t, saturated, withoutTotals, running(2))
	checkCauses(t, saturated, untimed, running(2))
	checkCauses(t, "", withoutTotals, awake, running(1))
	checkCauses(t, saturated, awake, decisions(2, 2))
	checkCauses(t, "", awake, decisions(1, 1))
	checkCauses(t, "gc-came-early", allWanted, awake, lull(0))
}

// The application dirties 400,000 cards, and its threads refine 200,000.
func TestWhyApplicationThreadsRefined(t *testing.T) {
	decisions := func(count, final, finalMs, wantedAll float64) change {
		return func(c *record.Collection) {
			c.Decisions = record.Decisions{
				Count: count, Final: final, FinalMs: finalMs, AllWanted: wantedAll, PeakWanted: 2,
			}
			c.Dirtied, c.Mutators.Cards = 400_000, 200_000
		}
	}
	for name, c := range map[string]struct {
		iv               *interval
		saturated, final float64
	}{
		"no workers":                {changed(decisions(10, 1, 30, 9), disabled), 0, 0},
		"zones, and busy workers":   {changed(decisions(0, 0, 0, 0), busy), 1, 0},
		"zones, and idle workers":   {changed(decisions(0, 0, 0, 0)), 0, 0},
		"zones, switched off":       {changed(decisions(0, 0, 0, 0), busy, disabled), 0, 0},
		"zones, unknown workers":    {changed(decisions(0, 0, 0, 0), withoutTotals, unknownWorkers), 0, 0},
		"only an untimed final one": {changed(decisions(10, 1, 0, 0), untimed), 0, 1},
		"no decision handed over":   {changed(decisions(10, 0, 0, 0), busy), 0, 0},
		"no final decision":         {changed(decisions(10, 0, 0, 1)), 1, 0},
		"as many of either kind":    {changed(decisions(10, 1, 30, 1)), 0.94, 2 * 30.0 / 1000},
		"no clock":                  {changed(decisions(10, 1, 30, 9), untimed), 0.8, 2 * 1.0 / 10},
		"no time for the decisions": {changed(decisions(10, 1, 0, 9)), 0.8, 2 * 1.0 / 10},
		"a short final stretch":     {changed(decisions(10, 1, 0.5, 9)), 0.999, 2 * 0.5 / 1000},
		"a short interval": {
			changed(decisions(10, 1, 0.125, 9), func(c *record.Collection) { c.Began = calc.Duration(0.5) }),
			0.5, 2 * 0.125 / 0.5,
		},
		"one worker, never wanted": {
			changed(decisions(10, 1, 30, 0), func(c *record.Collection) { c.MaxWorkers = 1 }), 0, 1,
		},
	} {
		saturated, final := MutatorShares(&c.iv.Collection)
		if math.Abs(saturated-c.saturated) > 1e-9 || math.Abs(final-c.final) > 1e-9 {
			t.Errorf("%s: %v saturated and %v in the final stretch", name, saturated, final)
		}
	}
}

// The final stretch lasted 30 ms of 600, so 20,000 of the 400,000 cards were dirtied in it.
func TestTheFinalStretchExplainsNoMoreThanWasDirtiedInIt(t *testing.T) {
	for _, c := range []struct {
		name               string
		refined, allWanted float64
		workers            uint64
		saturated, final   float64
	}{
		{"few cards", 10_000, 8, 2, 0, 1},
		{"many cards", 80_000, 8, 2, 0.75, 0.25},
		{"the workers were never all wanted", 80_000, 0, 2, 0, 1},
		{"the number of workers is unknown", 80_000, 0, 0, 0, 0.25},
	} {
		collection := record.Collection{
			IsTimed: true, Began: 600 * time.Millisecond, MaxWorkers: c.workers,
			Dirtied: 400_000, Mutators: record.Effort{Cards: c.refined},
			Decisions: record.Decisions{Count: 9, Final: 1, FinalMs: 30, AllWanted: c.allWanted},
		}
		saturated, final := MutatorShares(&collection)
		if math.Abs(saturated-c.saturated) > 1e-9 || math.Abs(final-c.final) > 1e-9 {
			t.Errorf("%s: %v saturated and %v in the final stretch", c.name, saturated, final)
		}
	}
}
