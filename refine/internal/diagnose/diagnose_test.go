package diagnose

import (
	"fmt"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// quietSecond returns the given second of a run in which cards cost little. It ends in a pause of 20 ms, of which
// cards take 8 ms. G1's own figure for the dirty ones is 6 ms, against a budget of 20 ms.
func quietSecond(second int) *record.Interval {
	from := time.Duration(second) * time.Second
	to := from + time.Second
	return &record.Interval{
		From: from, To: to, IsTimed: true, IsStartup: second == 0,
		Place:    record.Place{Path: "gc.log", Line: int64(1 + second)},
		HasPause: true, HasCollection: true,
		Pause: record.Pause{ID: calc.Known(uint64(second)), Kind: logparse.PauseYoung, End: to, IsTimed: true, Ms: 20},
		Collection: record.Collection{
			Since: from, Began: to - 20*time.Millisecond, Ended: to, IsTimed: true, HasStats: true, HasMutators: true,
			AllCardsMs: calc.Known(8.0), PendingCardsMs: calc.Known(6.0), BudgetMs: calc.Known(20.0),
		},
	}
}

// finish returns the diagnosis of a run of JDK 21 on 4 CPUs, with 2 workers, that lasted the given time.
func finish(r *Run, seconds float64, flags map[string]string) *result.Run {
	out := &result.Run{
		Design: result.DesignTarget, Releases: result.Releases{First: 21, Last: new(21)},
		StartS: new(0.0), EndS: new(seconds), Pauses: &result.Pauses{PausedShare: new(0.02)},
		Config: result.Config{CPUs: new(uint64(4)), RefinementWorkers: new(uint64(2)), Flags: flags},
		Stats:  &result.Stats{Mutator: &result.Effort{}, Concurrent: &result.Effort{}},
	}
	r.Finish(out, &record.Facts{HasWorkers: true})
	return out
}

// This is the example in the package's comment. From 120 s on, application threads refine for 110 ms a second.
func TestARunGetsItsCostFindingsPlanVerdictAndPeriods(t *testing.T) {
	r := NewRun(2)
	for second := range 240 {
		iv := quietSecond(second)
		if second >= 120 {
			iv.Collection.Mutators = record.Effort{Cards: 50_000, Ms: 110}
		}
		r.Add(iv)
	}
	run := finish(&r, 240, nil)

	checkEqual(t, "time on cards", *run.Cost.PauseMs, 240*8)
	checkEqual(t, "dirty cards", run.CardCost, &result.CardCost{
		Count: 240, MeanMs: 6, MaxMs: 6, BudgetMs: new(20.0), Ratio: new(6.0 / 20), OverTwice: new(uint64(0)),
	})
	checkEqual(t, "longest pauses", run.Pauses.Worst,
		[]result.Pause{DescribePause(quietSecond(0)), DescribePause(quietSecond(1))})
	checkEqual(t, "verdict", run.Verdict, result.VerdictAttention)
	checkText(t, "verdict", run.VerdictText, "From 120s on, application threads spend 0.11 CPUs refining cards.")

	var rows []string
	for _, f := range run.Findings {
		rows = append(rows, fmt.Sprintf("%s, %s %s: %d remedies", f.ID, f.Severity, f.When, len(f.Remedies)))
	}
	for _, s := range run.Plan {
		rows = append(rows, fmt.Sprint(s.ID, s.Flags))
	}
	for _, skipped := range run.NotAssessed {
		rows = append(rows, "skipped "+skipped.ID)
	}
	for _, p := range run.Periods {
		rows = append(rows, fmt.Sprintf("%s %s, paused %v: %s", p.Verdict, p.When, *p.PausedShare, p.Text))
	}
	checkWords(t, "findings, plan, skipped rules and periods", rows,
		"mutator-refinement, warning from 120s on: 4 remedies",
		"write-less[]", "raise-budget[-XX:G1RSetUpdatingPauseTimePercent=30]", "test-flags[]", "upgrade[]",
		"skipped gc-made-cards",
		"healthy until 120s, paused 0.02: Card processing costs the application little.",
		"attention from 120s on, paused 0.02: Application threads spend 0.11 CPUs refining cards.")
}

// From 120 s on, cards take 100 ms of each pause. The longest pause of all is at 50 s.
func TestTheVerdictMentionsTheLongestPauseHoweverManyAreKept(t *testing.T) {
	for _, keep := range []int{1, 5} {
		r := NewRun(keep)
		for second := range 240 {
			iv := quietSecond(second)
			switch {
			case second == 49:
				iv.Pause.Ms, iv.Collection.AllCardsMs = 190, calc.Known(70.0)
			case second >= 120:
				iv.Pause.Ms, iv.Collection.AllCardsMs = 120, calc.Known(100.0)
			}
			r.Add(iv)
		}
		checkText(t, "verdict", finish(&r, 240, nil).VerdictText,
			"From 120s on, scanning cards … 10% of the time. Cards also slow the longest pause (190 ms at 50s)….")
	}
}

// Cards take 8 ms of each pause of 20 ms, which would matter under a short goal.
func TestTheLogsBudgetOrTheRecordedFlagsShowTheGoal(t *testing.T) {
	const healthy = "Card processing costs the application little. Cards are a large share of its GC pauses…."
	for name, c := range map[string]struct {
		budgetMs float64
		flags    map[string]string
		want     string
	}{
		"the default budget": {20, nil, healthy},
		"another budget":     {10, nil, healthy + " This assumes the default pause goal of 200 ms…."},
		"a recorded goal":    {10, map[string]string{"MaxGCPauseMillis": "100"}, healthy},
	} {
		r := NewRun(1)
		for second := range 30 {
			iv := quietSecond(second)
			iv.Collection.BudgetMs = calc.Known(c.budgetMs)
			r.Add(iv)
		}
		checkText(t, name, finish(&r, 30, c.flags).VerdictText, c.want)
	}
}

func TestARunWithoutIntervalsIsTooShortToJudge(t *testing.T) {
	r := NewRun(1)
	run := finish(&r, 0, nil)
	checkEqual(t, "verdict", run.Verdict, result.VerdictUnknown)
	var blocked []string
	for _, skipped := range filter(run.NotAssessed, func(u result.Unassessed) bool { return u.BlocksVerdict }) {
		blocked = append(blocked, skipped.ID)
	}
	checkEqual(t, "rules that need more time", blocked,
		[]string{"costly-cards", "mutator-refinement", "refinement-cost"})
}

func TestACloneIsAddedToAndFinishedWithoutChangingTheOriginal(t *testing.T) {
	original, untouched := NewRun(2), NewRun(2)
	for second := range 30 {
		original.Add(quietSecond(second))
		untouched.Add(quietSecond(second))
	}
	clone := original.Clone()
	// So many intervals make the clone join the pieces that it began with.
	for second := 30; second < 300; second++ {
		iv := quietSecond(second)
		iv.Pause.Ms = 30
		clone.Add(iv)
	}
	checkEqual(t, "the clone's time on cards", *finish(&clone, 300, nil).Cost.PauseMs, 300*8)
	checkEqual(t, "the original", finish(&original, 30, nil), finish(&untouched, 30, nil))
}

func TestTheLongestPausesAreKeptAndTheEarlierWinsATie(t *testing.T) {
	for keep, want := range map[int][]uint64{1: {1}, 3: {1, 4, 6}, 0: {1, 4, 6, 3, 0}} {
		r := NewRun(keep)
		iv := pauseWith()
		for id, ms := range []float64{20, 90, 10, 30, 90, 20, 40} {
			iv.Pause.ID, iv.Pause.Ms = calc.Known(uint64(id)), ms
			r.Add(iv)
		}
		r.Add(&record.Interval{Pause: record.Pause{Ms: 1000}}) // a stale pause
		var got []uint64
		for _, kept := range r.worst {
			got = append(got, kept.Pause.ID.Value)
		}
		checkEqual(t, "pauses", got, want)
	}
}

func TestAFullGCCanBeTheLongestPauseButACollectionWithoutItsOwnLineCannot(t *testing.T) {
	full := quietSecond(1)
	full.HasCollection = false
	full.Pause.Kind = logparse.PauseFull
	full.Pause.Ms = 500
	withoutItsLine := quietSecond(2)
	withoutItsLine.HasPause = false
	withoutItsLine.Pause.Ms = 900 // a stale figure

	r := NewRun(1)
	for _, iv := range []*record.Interval{quietSecond(0), full, withoutItsLine} {
		r.Add(iv)
	}
	checkEqual(t, "longest pauses", finish(&r, 3, nil).Pauses.Worst, []result.Pause{DescribePause(full)})
}

func TestTheGoalIsTheRecordedOneOrElse200Ms(t *testing.T) {
	for goal, want := range map[string]float64{"50": 50, "": 200, "0": 200} {
		a := runOfSegments(100)
		recordedGoal(goal)(a)
		checkEqual(t, "the goal for "+goal, a.goalMs(), want)
	}
}

func TestTheFullBudgetIsTheLargestThatAnyPauseShows(t *testing.T) {
	r := NewRun(1)
	for _, c := range []struct {
		hasCollection          bool
		budgetMs, fullMs, want float64
	}{{true, 12, 0, 12}, {true, 8, 0, 12}, {true, 0, 20, 20}, {false, 50, 0, 20}} {
		collection := record.Collection{BudgetMs: calc.Known(c.budgetMs), FullBudgetMs: calc.Known(c.fullMs)}
		r.Add(&record.Interval{HasCollection: c.hasCollection, Collection: collection})
		checkEqual(t, "budget", r.fullBudgetMs, c.want)
	}
}

func TestTheGoalIsAssumedUnlessItIsRecordedOrTheBudgetIs15To20Ms(t *testing.T) {
	for _, c := range []struct {
		goal     string
		budgetMs float64
		want     bool
	}{{"", 14.9, true}, {"", 15, false}, {"", 20.01, false}, {"", 20.0105, true}, {"50", 5, false}} {
		a := runOfSegments(100)
		recordedGoal(c.goal)(a)
		a.fullBudgetMs = c.budgetMs
		if a.isGoalAssumed() != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestAPartIsWeighedOnlyWhereItIsOverItsThreshold(t *testing.T) {
	a := runOfSegments(100, 100, 300)
	setWeight(a.Segments[0], periods.Application, 0.9)
	setWeight(a.Segments[1], periods.Application, 2)
	setWeight(a.Segments[2], periods.Application, 6)
	setWeight(a.Segments[0], periods.Goal, 2)
	a.Segments[0].Cards.CardsMsAtMost, a.Segments[0].Cards.WithRows = 9000, 0
	judgeSegments(a)
	checkEqual(t, "parts", a.costlyParts, []periods.Part{periods.Application, periods.Goal})
	checkEqual(t, "weight", a.parts[periods.Application].weight, (100*2+300*6)/400)
	checkEqual(t, "bounds in the first segment alone", a.parts[periods.PauseTime].lack, lacksPhases)
	checkEqual(t, "a part that is under", a.parts[periods.Workers].lack, lacksNothing)
}

func TestHalfASecondIsTooShortToBeOverAThreshold(t *testing.T) {
	a := runOfSegments(0.5)
	setWeight(a.Segments[0], periods.Application, 9)
	judgeSegments(a)
	checkEqual(t, "parts", a.costlyParts, nil)
	checkEqual(t, "lack", a.parts[periods.Application].lack, lacksLength)
}

func TestAnOpenRangeOfReleasesIsNotBeforeAny(t *testing.T) {
	a := runOfSegments(100)
	a.run.Releases.Last = nil
	checkEqual(t, "before JDK 26", a.isBeforeJDK(26), false)
}
