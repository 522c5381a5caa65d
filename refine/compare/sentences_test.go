package compare_test

import (
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

func TestASummaryGivesTheFirstReasonThatApplies(t *testing.T) {
	// The sides' runs have no figure but a score and a median pause.
	runs := func(medianPauseMs float64, scores ...float64) compare.Side {
		s := compare.Side{Score: &compare.Score{Values: scores}}
		for range scores {
			s.Runs = append(s.Runs, &result.Run{Pauses: &result.Pauses{P50Ms: &medianPauseMs}})
		}
		return s
	}
	dropped := func(s compare.Side) compare.Side {
		s.Dropped = "It was dropped."
		return s
	}
	failed := dropped(runs(40, 50, 50, 50, 50))
	failed.Failure = "It failed."
	// Only three of its runs have a pause, so a change in that cannot be tested.
	fewPauses := runs(80, 100, 100, 100, 100)
	fewPauses.Runs[0].Pauses = nil

	const none = "None of the deciding figures has clearly changed."
	for _, c := range []struct {
		side compare.Side
		want string
	}{
		{failed, "It failed."},
		{dropped(runs(40)), "It was dropped."},
		{dropped(runs(40, 50)), "It was dropped."},
		{runs(40), "The sides have no pauses, CPU time or score that can be compared."},
		{runs(40, 50), "There are too few runs to tell a change from noise."},
		{dropped(runs(40, 50, 50, 50, 50)), "Costs: the score falls from 100 to 50 (-50%)."},
		{
			runs(20, 50, 50, 50, 50),
			"Gains: the median pause falls from 40 to 20 ms (-50%). Costs: the score falls from 100 to 50 (-50%).",
		},
		{fewPauses, none},
		// An unclear change is mentioned from twice its threshold, which is 10 for the score.
		{runs(40, 50, 109.9, 109.9, 200), none},
		{runs(40, 50, 110, 110, 200), none + " It may be only chance that the score rises from 100 to 110 (+10%)."},
		{
			runs(20, 50, 90, 90, 200),
			"Gains: the median pause falls from 40 to 20 ms (-50%). " +
				"It may be only chance that the score falls from 100 to 90 (-10%).",
		},
	} {
		if got := compared(runs(40, 100, 100, 100, 100), c.side).Sides[1].Summary; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestTheCaveatOnUnlikeFiguresSaysHowEachSideMeasuredThem(t *testing.T) {
	estimate := func(run *result.Run) { run.Cost.ApplicationEstimated = true }
	partly := side("d", unchanged)
	estimate(partly.Runs[0])
	c := compared(side("a", unchanged), edited(side("b", unchanged), estimate), side("c", unchanged), partly)
	want := `No change is given for "time that application threads refine", because it is not measured in the ` +
		"same way: for a it is logged; for b it is estimated; for d it is estimated or logged."
	if !slices.Contains(c.Caveats, want) {
		t.Errorf("%q", c.Caveats)
	}

	withUnit := scored("b", 1, 2, 3, 4)
	withUnit.Score.Unit = "ops/s"
	c = compared(scored("a", 1, 2, 3, 4), withUnit)
	if !hasCaveat(c, "for a it is in no unit; for b it is in ops/s.") {
		t.Errorf("%q", c.Caveats)
	}
}

func TestDescribeKeepsEnoughDigitsForItsPercentage(t *testing.T) {
	got := compare.Describe([]compare.Change{
		{Name: "median pause", Unit: "ms", From: 1.049, To: 1.251},
		{Name: "share of time paused", Unit: "share", From: 0.1234, To: 0},
		{Name: "refining", Unit: "threads", From: 0, To: 1234.5},
		{Name: "score", From: 5, To: 5},
	})
	want := "the median pause rises from 1.05 to 1.25 ms (+19%), " +
		"the share of time paused falls from 12.3% to 0% (-100%), " +
		"the refining rises from 0 to 1,235 CPUs and the score falls from 5 to 5 (0%)"
	if got != want {
		t.Error(got)
	}
}

func TestAPercentChangeIsRoundedAndHasNoSignAtZero(t *testing.T) {
	for change, want := range map[float64]string{0.004: "0%", -0.004: "0%", 0.006: "+1%", -0.126: "-13%"} {
		if got := compare.PercentChange(change); got != want {
			t.Errorf("%v: got %s, want %s", change, got, want)
		}
	}
}
