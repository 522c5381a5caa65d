package compare_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

func TestEachLoggedSettingIsReadFromItsOwnField(t *testing.T) {
	silent := compare.Side{Runs: []*result.Run{{}}}
	full := compare.Side{Runs: []*result.Run{{
		JDK: new("27"), Build: new("fastdebug"), Design: result.DesignSweeps,
		Config: result.Config{
			CPUs: new(uint64(8)), ParallelWorkers: new(uint64(6)), RefinementWorkers: new(uint64(3)),
			CardBytes: new(uint64(128)), HeapMB: new(uint64(900)),
		},
		CardCost: &result.CardCost{BudgetMs: new(19.46)},
		Test:     &result.Test{Mode: new("avgt")},
	}}}
	var got []string
	for _, d := range compare.Differences([]compare.Side{silent, full}) {
		got = append(got, d.Name+": "+d.Values[1])
		isOfRelease := d.Name == "JDK" || d.Name == "design"
		if d.Values[0] != "not logged" || d.IsCertain || (d.Kind == compare.SettingRelease) != isOfRelease {
			t.Errorf("%+v", d)
		}
	}
	want := []string{
		"JDK: 27", "build: fastdebug", "design: " + string(result.DesignSweeps), "CPUs: 8", "parallel workers: 6",
		"refinement workers: 3", "card size: 128 bytes", "heap: 900 MB", "card budget: 19.5 ms", "JMH mode: avgt",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheCardBudgetIsComparedToATenthOfAMillisecond(t *testing.T) {
	withBudget := func(ms *float64) compare.Side {
		return compare.Side{Runs: []*result.Run{{CardCost: &result.CardCost{BudgetMs: ms}}}}
	}
	got := compare.Differences([]compare.Side{withBudget(new(0.46)), withBudget(new(0.54)), withBudget(nil)})
	want := []compare.ConfigDifference{{Name: "card budget", Values: []string{"0.5 ms", "0.5 ms", "not logged"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAFlagIsShownWithEveryValueThatASideHas(t *testing.T) {
	recorded := func(flags ...map[string]string) compare.Side {
		var s compare.Side
		for _, ofRun := range flags {
			s.Runs = append(s.Runs, &result.Run{Config: result.Config{Flags: ofRun}})
		}
		return s
	}
	got := compare.Differences([]compare.Side{
		recorded(map[string]string{"ASize": "1048575", "Same": "1"}, nil),
		recorded(
			map[string]string{"ASize": "2621440", "Count": "2097152", "Same": "1"},
			map[string]string{"ASize": "1048576", "Count": "2097152", "Same": "1"},
		),
	})
	want := []compare.ConfigDifference{
		{Name: "ASize", Values: []string{"1048575", "1 MB / 2.5 MB"}, Kind: compare.SettingFlag, IsCertain: true},
		{Name: "Count", Values: []string{"not set", "2097152"}, Kind: compare.SettingFlag, IsCertain: true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}

	got = compare.Differences([]compare.Side{recorded(nil), recorded(map[string]string{"Count": "1"})})
	want = []compare.ConfigDifference{{Name: "Count", Values: []string{"not logged", "1"}, Kind: compare.SettingFlag}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("against a plain log: got %+v, want %+v", got, want)
	}
}

func TestASideKeepsItsOwnDescription(t *testing.T) {
	other := compare.Side{
		Label: "b", Paths: []string{"b.log"}, Flags: []string{"-Db"}, Rounds: []int{3, 4},
		Dropped: "It was slow.", Failure: "It crashed.",
		Runs: []*result.Run{{Verdict: result.VerdictHealthy}, {Verdict: result.VerdictAttention}},
	}
	base := compare.Side{Label: "a", Runs: []*result.Run{{Verdict: result.VerdictUnknown}}}
	none := []string{}
	want := []compare.ComparedSide{
		{Label: "a", Runs: 1, Verdicts: []result.Verdict{"unknown"}, Findings: none, Gained: none, Lost: none},
		{
			Label: "b", Paths: []string{"b.log"}, Flags: []string{"-Db"}, Rounds: []int{3, 4},
			Dropped: "It was slow.", Failure: new("It crashed."),
			Runs: 2, Verdicts: []result.Verdict{"healthy", "attention"}, Findings: none, Gained: none, Lost: none,
			Conclusion: new(compare.ConclusionTooFewRuns), Summary: "It crashed.",
		},
	}
	if got, want := jsonOf(t, compared(base, other).Sides), jsonOf(t, want); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestASideCanBeDroppedWithoutFailingAndFailWithoutBeingDropped(t *testing.T) {
	sides := compared(side("a", unchanged), compare.Side{Dropped: "Slow."}, compare.Side{Failure: "Broken."}).Sides
	if dropped := sides[1]; dropped.Dropped != "Slow." || dropped.Failure != nil {
		t.Errorf("the dropped side is %s", jsonOf(t, dropped))
	}
	if failed := sides[2]; failed.Dropped != "" || !reflect.DeepEqual(failed.Failure, new("Broken.")) {
		t.Errorf("the failed side is %s", jsonOf(t, failed))
	}
}

func TestAFindingCountsIfHalfOfTheRunsHaveIt(t *testing.T) {
	// having returns a side of some runs, of which the first few have each finding.
	having := func(runs int, runsWithFinding map[string]int) compare.Side {
		var s compare.Side
		for i := range runs {
			run := &result.Run{}
			for id, count := range runsWithFinding {
				if i < count {
					run.Findings = append(run.Findings, result.Finding{ID: id})
				}
			}
			s.Runs = append(s.Runs, run)
		}
		return s
	}
	base := edited(having(4, map[string]int{"gone": 2, "rare": 1, "same": 4}), func(run *result.Run) {
		run.NotAssessed = []result.Unassessed{{ID: "unchecked"}}
	})
	other := having(5, map[string]int{"added": 5, "gone": 2, "rare": 3, "same": 3, "unchecked": 3})
	var got []string
	for _, s := range compared(base, other, compare.Side{Failure: "It crashed."}).Sides {
		got = append(got, fmt.Sprintf("has %v, gained %v, lost %v", s.Findings, s.Gained, s.Lost))
	}
	want := []string{
		"has [gone same], gained [], lost []",
		"has [added rare same unchecked], gained [added rare], lost [gone]",
		"has [], gained [], lost []",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThePauseGoalIsMissedByTheP99OrElseByTheLongestPause(t *testing.T) {
	goalOf50 := map[string]string{"MaxGCPauseMillis": "50"}
	for name, c := range map[string]struct {
		p99Ms *float64
		maxMs float64
		flags map[string]string
		want  compare.PauseGoal
	}{
		"at the default":   {new(200.0), 900, nil, compare.PauseGoal{}},
		"over the default": {new(201.0), 900, nil, compare.PauseGoal{MissedRuns: 3, Ms: 200}},
		"no p99":           {nil, 201, nil, compare.PauseGoal{MissedRuns: 3, Ms: 200}},
		"a recorded goal":  {new(51.0), 60, goalOf50, compare.PauseGoal{MissedRuns: 3, Ms: 50, IsRecorded: true}},
	} {
		s := edited(side("a", unchanged), func(run *result.Run) {
			run.Pauses.P99Ms = c.p99Ms
			run.Pauses.MaxMs = c.maxMs
			run.Config.Flags = c.flags
		})
		s.Runs[0].Pauses = nil
		if got := compared(side("base", unchanged), s).Sides[1].PauseGoal; got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
