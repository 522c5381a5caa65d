package rank_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
)

// runsAt returns a run for each rate. Unless size is "", they are forks of one benchmark with that parameter.
func runsAt(size string, rates ...float64) []*result.Run {
	var runs []*result.Run
	for i, rate := range rates {
		run := &result.Run{Sources: []string{"gc.log"}, Total: result.Work{Rate: &result.Rate{Mean: rate}}}
		if size != "" {
			run.Test = &result.Test{Name: "bench", Params: map[string]string{"size": size}, Fork: new(i + 1)}
		}
		runs = append(runs, run)
	}
	return runs
}

// ranking numbers the runs of some lists, and ranks them together.
func ranking(lists ...[]*result.Run) []rank.Run {
	var all []*result.Run
	for _, runs := range lists {
		for _, run := range runs {
			all = append(all, run)
			run.Number = len(all)
		}
	}
	return rank.Runs(all)
}

func outlierRates(ranked []rank.Run) string {
	var rates []float64
	for _, run := range ranked {
		if len(run.Outliers) > 0 {
			rates = append(rates, run.Total.Rate.Mean)
		}
	}
	return fmt.Sprint(rates)
}

func TestOutliersAreJudgedAmongRunsOfOneTest(t *testing.T) {
	warmedUp := runsAt("1", 400, 990, 1000, 1010, 1020)
	warmedUp[0].Test.IsWarmupFork = true
	for name, c := range map[string]struct {
		ranked []rank.Run
		want   string
	}{
		"one slow fork":         {ranking(runsAt("1", 990, 1000, 1010, 400)), "[400]"},
		"one fast fork":         {ranking(runsAt("1", 990, 1000, 1010, 4000)), "[]"},
		"too few forks":         {ranking(runsAt("1", 990, 1000, 400)), "[]"},
		"a heavier parameter":   {ranking(runsAt("1", 990, 1000), runsAt("2", 1010, 1020), runsAt("9", 400)), "[]"},
		"a warm-up fork":        {ranking(warmedUp), "[]"},
		"logs without a test":   {ranking(runsAt("", 990, 1000, 1010, 400)), "[400]"},
		"a log beside the test": {ranking(runsAt("1", 990, 1000, 1010, 1020), runsAt("", 400)), "[]"},
		// The median is 1,000, so a quarter of it allows 750.
		"within a quarter": {ranking(runsAt("1", 751, 749, 1000, 1000, 1000, 1000, 1000)), "[749]"},
		// The median distance from 1,000 is 100, so 3.5 x 1.4826 x 100 = 519 is allowed.
		"within the spread": {ranking(runsAt("1", 482, 480, 1000, 1000, 1100, 1100, 1100)), "[480]"},
	} {
		if got := outlierRates(c.ranked); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	text := ranking(runsAt("1", 990, 1000, 1010, 400, 1020))[0].Outliers[0]
	if !strings.Contains(text, "is 400 cards/ms, against a median of 1,000 cards/ms in 5") {
		t.Error(text)
	}
}

func TestTheWorstRunsComeFirst(t *testing.T) {
	runs := runsAt("", 1000, 1000, 1000, 100, 1000, 1000, 1000)
	runs[1].Cost.StoppedShare = new(0.01)
	runs[2].Verdict = result.VerdictUnknown
	runs[4].Test = &result.Test{Name: "test", Status: new("failed")}
	runs[5].Findings = []result.Finding{{Severity: result.SeverityWarning}}
	runs[6].Findings = []result.Finding{{Severity: result.SeverityCritical}, {Severity: result.SeverityWarning}}
	var order []int
	for _, run := range ranking(runs) {
		order = append(order, run.Number)
	}
	if got := fmt.Sprint(order); got != "[7 6 5 4 3 2 1]" {
		t.Error(got)
	}
}

func TestNoTwoRunsHaveOneName(t *testing.T) {
	ranked := ranking(runsAt("1", 1, 2), runsAt("1", 3), runsAt("2", 4), runsAt("", 5, 6))
	names := map[string]bool{}
	for _, run := range ranked {
		names[run.Name] = true
	}
	if len(names) != len(ranked) || !names["bench size=2"] {
		t.Error(names)
	}
}
