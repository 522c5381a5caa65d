package rank_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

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
	for name, c := range map[string]struct {
		ranked []rank.Run
		want   string
	}{
		"one slow fork":         {ranking(runsAt("1", 990, 1000, 1010, 400)), "[400]"},
		"one fast fork":         {ranking(runsAt("1", 990, 1000, 1010, 4000)), "[]"},
		"too few forks":         {ranking(runsAt("1", 990, 1000, 400)), "[]"},
		"a heavier parameter":   {ranking(runsAt("1", 990, 1000), runsAt("2", 1010, 1020), runsAt("9", 400)), "[]"},
		"logs without a test":   {ranking(runsAt("", 990, 1000, 1010, 400)), "[400]"},
		"a log beside the test": {ranking(runsAt("1", 990, 1000, 1010, 1020), runsAt("", 400)), "[]"},
		// The median is 1,000, so a quarter of it allows 750.
		"within a quarter": {ranking(runsAt("1", 750, 749, 1000, 1000, 1000, 1000, 1000)), "[749]"},
		// The median distance from 1,000 is 100, so 3.5 x 1.4826 x 100 = 518.91 is allowed.
		"within the spread": {ranking(runsAt("1", 481.1, 481.08, 1000, 1000, 1100, 1100, 1100)), "[481.08]"},
	} {
		if got := outlierRates(c.ranked); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRunsThatAreUnlikeTheOthersAreNotTheirPeers(t *testing.T) {
	for name, change := range map[string]func(*result.Run){
		"a warm-up fork": func(run *result.Run) { run.Test.IsWarmupFork = true },
		"a mix of JVMs":  func(run *result.Run) { run.Interleaved = true },
		"another design": func(run *result.Run) { run.Design = result.DesignZones },
		"smaller cards":  func(run *result.Run) { run.Config.CardBytes = new(uint64(128)) },
	} {
		runs := runsAt("1", 400, 990, 1000, 1010, 300)
		change(runs[0])
		if got := outlierRates(ranking(runs)); got != "[300]" {
			t.Errorf("%s: got %s, want [300]", name, got)
		}
	}
	logs := runsAt("", 400, 990, 1000, 1010, 300)
	logs[0].Helper = new(result.HelperBuildTool)
	if got := outlierRates(ranking(logs)); got != "[300]" {
		t.Errorf("a helper: got %s, want [300]", got)
	}
}

// The slack is 5 points for the share and 0.1 for the multiple, and an outlier is over twice that from the median.
func TestAnOutlierHasAPhraseForEachFigureInWhichItIsFarWorse(t *testing.T) {
	runs := runsAt("1", 1000, 1000, 1000, 1000, 1000, 400)
	for _, run := range runs[1:] {
		run.Stats = &result.Stats{MutatorShare: new(0.02)}
		run.CardCost = &result.CardCost{Ratio: new(0.5)}
	}
	runs[4].Stats.MutatorShare = new(0.119)
	runs[4].CardCost.Ratio = new(0.699)
	runs[5].Stats.MutatorShare = new(0.121)
	runs[5].CardCost.Ratio = new(0.701)

	var got [][]string
	for _, run := range ranking(runs) {
		got = append(got, run.Outliers)
	}
	phrases := []string{
		"the mean refinement rate is 400 cards/ms, against a median of 1,000 cards/ms in 6 similar runs",
		"the application threads' share of refining is 12.1%, against a median of 2% in 5 similar runs",
		"the multiple of the budget for unrefined cards is 0.701, against a median of 0.5 in 5 similar runs",
	}
	if diff := cmp.Diff([][]string{phrases, nil, nil, nil, nil, nil}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Each run is of its own test, which has three more runs for it to stand out from.
func TestEachReasonToLookAtARunOutweighsAllTheLesserOnes(t *testing.T) {
	withFindings := func(severities ...result.Severity) func(*result.Run) {
		return func(run *result.Run) {
			for _, severity := range severities {
				run.Findings = append(run.Findings, result.Finding{Severity: severity})
			}
		}
	}
	leastFirst := []func(*result.Run){
		func(run *result.Run) { run.Cost.StoppedShare = new(0.9) },
		func(run *result.Run) { run.Verdict = result.VerdictUnknown },
		func(run *result.Run) { run.Total.Rate.Mean = 100 },
		func(run *result.Run) { run.Test.Status = new("failed") },
		withFindings(result.SeverityWarning, result.SeverityInfo),
		withFindings(result.SeverityCritical, result.SeverityWarning),
	}
	for i, reason := range leastFirst {
		lesser, greater := runsAt("1", 1000, 1000, 1000, 1000), runsAt("2", 1000, 1000, 1000, 1000)
		for _, lesserReason := range leastFirst[:i] {
			lesserReason(lesser[3])
		}
		reason(greater[3])
		if first := ranking(lesser, greater)[0]; first.Run != greater[3] {
			t.Errorf("with reason %d, %s comes first", i, first.Name)
		}
	}
}

func TestReasonsAddUpAndEqualRunsKeepTheirOrder(t *testing.T) {
	runs := runsAt("1", 1000, 1000, 1000, 1000, 1000, 100, 1000, 100, 100, 100, 1000, 1000, 1000, 1000)
	runs[0].Cost.StoppedShare = new(0.0)
	runs[1].Test.Status = new("passed")
	runs[2].Findings = []result.Finding{{Severity: result.SeverityInfo}}
	runs[3].Cost.StoppedShare = new(0.01)
	runs[4].Cost.StoppedShare = new(0.02)
	// The sixth run is only an outlier. Each of the next four has one more reason than the run before it.
	for _, run := range runs[6:10] {
		run.Test.Status = new("error")
	}
	for _, run := range runs[8:10] {
		run.Verdict = result.VerdictUnknown
	}
	runs[9].Findings = []result.Finding{{Severity: result.SeverityWarning}}
	// A second warning adds nothing.
	runs[10].Findings = slices.Repeat(runs[9].Findings, 2)

	var order []int
	for _, run := range ranking(runs) {
		order = append(order, run.Number)
	}
	if want := []int{10, 11, 9, 8, 7, 6, 5, 4, 1, 2, 3, 12, 13, 14}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestNoTwoRunsHaveOneName(t *testing.T) {
	var names []string
	for _, run := range ranking(runsAt("1", 1, 2), runsAt("2", 3), runsAt("", 4, 5)) {
		names = append(names, run.Name)
	}
	want := []string{
		"bench size=1, fork 1 (run 1)", "bench size=1, fork 2 (run 2)", "bench size=2",
		"gc.log (run 4)", "gc.log (run 5)",
	}
	if !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}
