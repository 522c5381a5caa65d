package compare_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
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

func TestAFlagIsShownWithEveryValueThatASideHas(t *testing.T) {
	recorded := func(flags ...map[string]string) compare.Side {
		var s compare.Side
		for _, ofRun := range flags {
			s.Runs = append(s.Runs, &result.Run{Config: result.Config{Flags: ofRun}})
		}
		return s
	}
	var got []string
	for _, d := range compare.Differences([]compare.Side{
		recorded(map[string]string{"ASize": "1048575", "Same": "1"}, nil),
		recorded(
			map[string]string{"ASize": "2097152", "Count": "2097152", "Same": "1"},
			map[string]string{"ASize": "1048576", "Count": "2097152", "Same": "1"},
		),
	}) {
		got = append(got, fmt.Sprintf("%s %q", d.Name, d.Values))
	}
	want := []string{`ASize ["1048575" "1 MB / 2 MB"]`, `Count ["not set" "2097152"]`}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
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

func TestAFailedSideLosesNoFindings(t *testing.T) {
	base := edited(side("a", unchanged), func(run *result.Run) { run.Findings = []result.Finding{{ID: "x"}} })
	c := compared(base, compare.Side{Failure: "It crashed."}, base)
	if failed := c.Sides[1]; len(failed.Lost) != 0 || *failed.Failure != "It crashed." {
		t.Errorf("%+v", failed)
	}
	if same := c.Sides[2]; len(same.Lost)+len(same.Gained) != 0 || same.Failure != nil {
		t.Errorf("%+v", same)
	}
}

func TestACaveatIsGivenOnlyWhereItApplies(t *testing.T) {
	usual := func() compare.Side { return side("a", unchanged) }
	lasting := func(seconds float64) compare.Side { return side("b", func(f *figures) { f.Seconds = seconds }) }
	few := func(dropped, failure string) compare.Side {
		return compare.Side{Runs: usual().Runs[:3], Dropped: dropped, Failure: failure}
	}
	recorded := func() compare.Side {
		return edited(usual(), func(run *result.Run) { run.Config.Flags = map[string]string{"A": "1"} })
	}
	estimated := func() compare.Side {
		return edited(usual(), func(run *result.Run) { run.Cost.ApplicationEstimated = true })
	}
	inMode := edited(usual(), func(run *result.Run) { run.Test = &result.Test{Name: "bench", Mode: new("ss")} })
	const tooFew, length, flags, unlike = "so few runs", "differ in length", "does not log its flags", "the same way"
	for name, c := range map[string]struct {
		sides  []compare.Side
		caveat string
		want   bool
	}{
		"a small base":          {[]compare.Side{few("", ""), usual()}, tooFew, true},
		"a small dropped side":  {[]compare.Side{usual(), few("dropped", "")}, tooFew, false},
		"a small failed side":   {[]compare.Side{usual(), few("", "failed")}, tooFew, false},
		"10% longer":            {[]compare.Side{usual(), lasting(110)}, length, false},
		"10.5% longer":          {[]compare.Side{usual(), lasting(110.5)}, length, true},
		"9.5% shorter":          {[]compare.Side{usual(), lasting(90.5)}, length, false},
		"10.5% shorter":         {[]compare.Side{usual(), lasting(89.5)}, length, true},
		"longer in rounds":      {sidetest.InRounds(usual(), lasting(200)), length, false},
		"a base with no flags":  {[]compare.Side{usual(), recorded()}, flags, true},
		"two recordings":        {[]compare.Side{recorded(), recorded()}, flags, false},
		"no flags in rounds":    {sidetest.InRounds(usual(), usual()), flags, false},
		"two methods":           {[]compare.Side{usual(), estimated()}, "it is logged; for a it is estimated", true},
		"two methods in rounds": {sidetest.InRounds(usual(), estimated()), unlike, false},
		"unlike totals":         {[]compare.Side{usual(), lasting(200)}, unlike, false},
		"one mode":              {[]compare.Side{inMode, inMode}, "modes", false},
	} {
		got := compare.Workload(c.sides)
		if hasCaveat(got, c.caveat) != c.want {
			t.Errorf("%s: %q", name, got.Caveats)
		}
		if got.IsExperiment() != (c.sides[0].Rounds != nil) {
			t.Errorf("%s: IsExperiment is %v", name, got.IsExperiment())
		}
	}
}

func TestARunThatIsLeftOutTakesItsScoreTimeAndRoundWithIt(t *testing.T) {
	s := scored("a", 40, 900, 10, 20)
	s.RunSeconds = []float64{4, 90, 1, 2}
	s.Rounds = []int{5, 6, 7, 8}
	s.Runs[1].Interleaved = true
	c := compared(s)
	// The geometric mean of 10, 20 and 40 is 20.
	want := compare.ComparedValue{Median: 20, Min: 10, Max: 40, Runs: 3, Typical: 20}
	if got := valueOf(t, c, "score", 0); *got != want {
		t.Errorf("%+v", got)
	}
	if got := valueOf(t, c, "run_time", 0); got.Max != 4 || !slices.Equal(c.Sides[0].Rounds, []int{5, 7, 8}) {
		t.Errorf("%+v in the rounds %v", got, c.Sides[0].Rounds)
	}
	if len(s.Score.Values) != 4 {
		t.Errorf("the caller's scores became %v", s.Score.Values)
	}
}

func TestASideOfMixedLogsAloneHasNoChanges(t *testing.T) {
	mixed := edited(side("b", unchanged), func(run *result.Run) { run.Interleaved = true })
	if changes := compared(side("a", unchanged), mixed).Sides[1].Assessment.Changes; len(changes) > 0 {
		t.Errorf("%+v", changes)
	}
}

func TestSidesAreSplitByTestOnlyIfOneHoldsSeveral(t *testing.T) {
	ofTest := func(name string) compare.Side {
		return edited(side(name, unchanged), func(run *result.Run) { run.Test = &result.Test{Name: name} })
	}
	if got := compare.Compare([]compare.Side{ofTest("x"), ofTest("y")}); len(got) != 1 || got[0].Test != nil {
		t.Errorf("one test on each side gives %d comparisons", len(got))
	}
	two := ofTest("x")
	two.Runs[3].Test = nil
	got := compare.Compare([]compare.Side{two, ofTest("x")})
	if len(got) != 2 || *got[0].Test != "x" || got[1].Test != nil {
		t.Errorf("two tests on one side give %d comparisons", len(got))
	}
}

func TestARowSaysWhetherItDecidesAndWhatItsTestFound(t *testing.T) {
	// One pair of runs overlaps, so p is 4 / 70, which is just over 5%.
	c := compared(scored("a", 10, 20, 30, 42), scored("b", 40, 50, 70, 80))
	v := valueOf(t, c, "score", 1)
	if *v.P != 0.0571 || *v.Significance != compare.SignificanceNoise || v.Effect != nil || v.Base != nil {
		t.Errorf("%+v, p %v", v, *v.P)
	}
	if v.Typical != 60 || !isNear(*v.Change, 60.0/25-1, 1e-9) {
		t.Errorf("%+v, change %v", v, *v.Change)
	}
	var deciding []string
	for _, row := range c.Metrics {
		if row.Decides {
			deciding = append(deciding, row.ID)
		}
		if row.ID == "run_time" {
			t.Error("there is a row for a figure that no side has")
		}
	}
	want := []string{"score", "pause_p50", "pause_p99", "cpu_per_op", "pause_per_op"}
	if !slices.Equal(deciding, want) {
		t.Errorf("got %v, want %v", deciding, want)
	}
	onlyOnSide := valueOf(t, compared(side("a", unchanged), scored("b", 1, 2, 3, 4)), "score", 1)
	if onlyOnSide.Significance != nil {
		t.Errorf("a figure that the base lacks is %s", *onlyOnSide.Significance)
	}
}

func TestAPercentChangeIsRoundedAndHasNoSignAtZero(t *testing.T) {
	for change, want := range map[float64]string{0.004: "0%", -0.004: "0%", 0.006: "+1%", -0.126: "-13%"} {
		if got := compare.PercentChange(change); got != want {
			t.Errorf("%v: got %s, want %s", change, got, want)
		}
	}
}

func TestASideKeepsItsOwnDescription(t *testing.T) {
	other := compare.Side{
		Label: "b", Paths: []string{"b.log"}, Flags: []string{"-Db"}, Rounds: []int{3}, Dropped: "It was slow.",
		Runs: side("b", unchanged).Runs[:1],
	}
	s := compared(side("a", unchanged), other).Sides[1]
	got := fmt.Sprintln(s.Label, s.Runs, s.Paths, s.Flags, s.Rounds, s.Dropped)
	if got != "b 1 [b.log] [-Db] [3] It was slow.\n" {
		t.Error(got)
	}
	alone, empty := compared(other), compare.Workload(nil)
	if !alone.IsExperiment() || empty.IsExperiment() {
		t.Error("an experiment is not known by its base's rounds alone")
	}
}

func TestARowHasTheUnitOfTheFirstSideWithTheFigure(t *testing.T) {
	first, second := scored("b", 1, 2, 3, 4), scored("c", 1, 2, 3, 4)
	first.Score.Unit = "ops/s"
	second.Score.Unit = "ops/ms"
	rows := compared(side("a", unchanged), first, second).Metrics
	row := rows[slices.IndexFunc(rows, func(row compare.ComparedRow) bool { return row.ID == "score" })]
	if row.Unit != "ops/s" {
		t.Errorf("the unit is %q", row.Unit)
	}
}
