package diagnose

import (
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
)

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
	}{{"", 14.9, true}, {"", 15, false}, {"", 20.005, false}, {"", 20.015, true}, {"50", 5, false}} {
		a := runOfSegments(100)
		a.run.Config.Flags = map[string]string{"MaxGCPauseMillis": c.goal}
		a.flags, a.fullBudgetMs = jvmflags.Of(a.run), c.budgetMs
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
