package compare_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

type figures = sidetest.Figures

var (
	side      = sidetest.Side
	scored    = sidetest.Scored
	unchanged = sidetest.Unchanged
)

func compared(sides ...compare.Side) compare.Comparison { return compare.Compare(sides)[0] }

func conclusion(sides ...compare.Side) compare.Conclusion {
	return *compared(sides...).Sides[1].Conclusion
}

func rowOf(t *testing.T, c compare.Comparison, id string) compare.ComparedRow {
	t.Helper()
	i := slices.IndexFunc(c.Metrics, func(row compare.ComparedRow) bool { return row.ID == id })
	if i < 0 {
		t.Fatalf("there is no row %s", id)
	}
	return c.Metrics[i]
}

func valueOf(t *testing.T, c compare.Comparison, id string, side int) *compare.ComparedValue {
	t.Helper()
	return rowOf(t, c, id).Values[side]
}

// jsonOf writes a value as JSON, which shows what its pointers point to.
func jsonOf[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// edited returns a side after a change to each of its runs.
func edited(s compare.Side, edit func(*result.Run)) compare.Side {
	for _, run := range s.Runs {
		edit(run)
	}
	return s
}

// timed returns a side whose command took the given time to finish in each of its four runs.
func timed(s compare.Side, seconds float64) compare.Side {
	s.RunSeconds = []float64{seconds, seconds, seconds, seconds}
	return s
}

// withScores returns a side with a run for each score.
func withScores(label string, scores ...float64) compare.Side {
	s := scored(label, scores...)
	s.Runs = slices.Repeat(s.Runs[:1], len(scores))
	return s
}

// forks returns four forks of a benchmark, which take the JMH modes in turn.
func forks(modes ...string) compare.Side {
	s := side("forks", unchanged)
	for i, run := range s.Runs {
		run.Test = &result.Test{Name: "bench", Mode: &modes[i%len(modes)], Score: new(5.0), Unit: new("ms/op")}
	}
	return s
}

// logged returns a side with the runs in some logs of testdata.
func logged(t *testing.T, glob string, opts refine.Options) compare.Side {
	t.Helper()
	res, err := refine.AnalyzeWith(t.Context(), opts, "../../testdata/"+glob)
	if err != nil {
		t.Fatal(err)
	}
	return compare.Side{Label: glob, Runs: res.Runs}
}

func idsOf(changes []compare.Change) string {
	var ids []string
	for _, change := range changes {
		ids = append(ids, change.ID)
	}
	return strings.Join(ids, " ")
}

func isNear(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func hasCaveat(c compare.Comparison, text string) bool {
	return strings.Contains(strings.Join(c.Caveats, " "), text)
}

func TestSidesAreSplitByTestOnlyIfOneHoldsSeveral(t *testing.T) {
	ofTest := func(name string) compare.Side {
		return edited(side(name, unchanged), func(run *result.Run) { run.Test = &result.Test{Name: name} })
	}
	if got := compare.Compare([]compare.Side{ofTest("x"), ofTest("y")}); len(got) != 1 || got[0].Test != nil {
		t.Errorf("one test on each side gives %d comparisons", len(got))
	}
	two := ofTest("x")
	two.Runs = two.Runs[:2]
	two.Runs[1].Test = nil
	got := compare.Compare([]compare.Side{two, ofTest("x")})
	if len(got) != 2 || *got[0].Test != "x" || got[1].Test != nil {
		t.Errorf("two tests on one side give %d comparisons", len(got))
	}
}

// The first log has two forks for each of two of the benchmarks, and the second has one fork for each of the four.
func TestBenchmarksAreKeptApart(t *testing.T) {
	twoForks := logged(t, "tests/jmh/two-forks.txt", refine.Options{})
	fourBenchmarks := logged(t, "tests/jmh/four-benchmarks.txt", refine.Options{})
	comparisons := compare.Compare([]compare.Side{twoForks, fourBenchmarks})
	var runs [][2]int
	for _, c := range comparisons {
		runs = append(runs, [2]int{c.Sides[0].Runs, c.Sides[1].Runs})
	}
	if want := [][2]int{{2, 1}, {2, 1}, {0, 1}, {0, 1}}; !slices.Equal(runs, want) {
		t.Errorf("the sides have %v runs, want %v", runs, want)
	}
	if test := *comparisons[0].Test; test != "bench.Rewire.oldToOld writes=1" {
		t.Errorf("the first test is %q", test)
	}
}

func TestModesAreKeptApartAndWarmupForksLeftOut(t *testing.T) {
	warmedUp := forks("avgt", "ss")
	warmedUp.Runs[0].Test.IsWarmupFork = true
	var got []string
	for _, c := range compare.Compare([]compare.Side{warmedUp, forks("avgt", "ss")}) {
		got = append(got, fmt.Sprintf("%s: %d and %d", *c.Test, c.Sides[0].Runs, c.Sides[1].Runs))
	}
	if want := []string{"bench (ss): 2 and 2", "bench (avgt): 1 and 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	// A mode that only a warm-up fork has does not count as a second one.
	warmedUp = forks("ss", "avgt", "avgt", "avgt")
	warmedUp.Runs[0].Test.IsWarmupFork = true
	warmedUp.Runs[3].Test.Name = "other"
	if test := *compared(warmedUp).Test; test != "bench" {
		t.Errorf("the first test is %q", test)
	}
}

func TestAWarmupForksScoreIsLeftOutWhetherOrNotSidesAreSplit(t *testing.T) {
	for _, modes := range [][]string{{"avgt"}, {"avgt", "avgt", "avgt", "ss"}} {
		s := forks(modes...)
		s.Runs[0].Test.IsWarmupFork = true
		s.Runs[0].Test.Score = new(900.0)
		if got := valueOf(t, compared(s), "score", 0); got.Max != 5 {
			t.Errorf("in the modes %q: %+v", modes, got)
		}
	}
}

func TestInterleavedRunsAreLeftOutUnlessASideHasNoOthers(t *testing.T) {
	clean, mixed := side("a", unchanged), side("b", func(f *figures) { f.PausedShare = 0.5 })
	mixed.Runs[0].Interleaved = true
	c := compared(clean, mixed)
	if c.Sides[1].Runs != 3 || !hasCaveat(c, "The comparison leaves out 1 run of b, whose log mixes several JVMs") {
		t.Error(c.Sides[1], c.Caveats)
	}

	for _, run := range mixed.Runs {
		run.Interleaved = true
	}
	for _, c := range []compare.Comparison{compared(clean, mixed), compared(mixed, clean)} {
		other := c.Sides[1]
		if other.Runs != 4 || other.Assessment.Changes != nil || *other.Conclusion != "too-few-runs" {
			t.Errorf("%+v", other)
		}
		paused := valueOf(t, c, "paused_share", 1)
		if paused.Change != nil || *paused.Significance != "not-comparable" {
			t.Errorf("%+v", paused)
		}
		if !hasCaveat(c, "The log of b mixes several JVMs") || hasCaveat(c, "log of a") {
			t.Error(c.Caveats)
		}
	}
}

func TestEachSideWithInterleavedRunsHasItsOwnCaveat(t *testing.T) {
	mixing := func(label string, runs int) compare.Side {
		s := side(label, unchanged)
		for _, run := range s.Runs[:runs] {
			run.Interleaved = true
		}
		return s
	}
	got := compared(mixing("a", 1), mixing("b", 4), mixing("c", 3)).Caveats
	want := []string{
		"The comparison leaves out 1 run of a,", "The log of b mixes", "The comparison leaves out 3 runs of c,",
		"With so few runs", "A JVM does not log its flags",
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("%q", got)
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
}

func TestTheCallersSidesAreNotChanged(t *testing.T) {
	sides := []compare.Side{scored("a", 1, 2, 3, 4), scored("b", 1, 2, 3, 4)}
	sides[0].Runs[0].Interleaved = true
	sides[1].Runs[0].Test = &result.Test{IsWarmupFork: true}
	want := jsonOf(t, sides)
	compare.Workload(sides)
	compare.Compare(sides)
	if got := jsonOf(t, sides); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAComparisonOfNothingHasEmptyListsAndIsNoExperiment(t *testing.T) {
	got := compare.Workload(nil)
	want := compare.Comparison{Metrics: []compare.ComparedRow{}, Caveats: []string{}}
	if !reflect.DeepEqual(got, want) || got.IsExperiment() {
		t.Errorf("%+v", got)
	}
}

func TestAnExperimentIsKnownByItsBasesRounds(t *testing.T) {
	plain, inRounds := side("a", unchanged), sidetest.InRounds(side("b", unchanged))[0]
	if c := compared(inRounds); !c.IsExperiment() {
		t.Error("a base in rounds is no experiment")
	}
	if c := compared(plain, inRounds); c.IsExperiment() {
		t.Error("a base without rounds is an experiment")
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
	afterRounds := func(s compare.Side) []compare.Side { return append(sidetest.InRounds(usual()), s) }
	withPlainLog := forks("ss")
	withPlainLog.Runs[0].Test = nil
	const tooFew, length, flags, unlike = "so few runs", "differ in length", "does not log its flags", "the same way"
	for name, c := range map[string]struct {
		sides  []compare.Side
		caveat string
		want   bool
	}{
		"a small base":          {[]compare.Side{few("", ""), usual()}, tooFew, true},
		"3 runs against 5":      {[]compare.Side{few("", ""), withScores("b", 1, 2, 3, 4, 5)}, tooFew, false},
		"a small third side":    {[]compare.Side{usual(), usual(), few("", "")}, tooFew, true},
		"a small dropped side":  {[]compare.Side{usual(), few("dropped", "")}, tooFew, false},
		"a small failed side":   {[]compare.Side{usual(), few("", "failed")}, tooFew, false},
		"10% longer":            {[]compare.Side{usual(), lasting(110)}, length, false},
		"10.5% longer":          {[]compare.Side{usual(), lasting(110.5)}, length, true},
		"9.5% shorter":          {[]compare.Side{usual(), lasting(90.5)}, length, false},
		"10.5% shorter":         {[]compare.Side{usual(), lasting(89.5)}, length, true},
		"longer in rounds":      {sidetest.InRounds(usual(), lasting(200)), length, false},
		"longer, not in rounds": {afterRounds(lasting(200)), length, true},
		"a base with no flags":  {[]compare.Side{usual(), recorded()}, flags, true},
		"a side with no flags":  {[]compare.Side{recorded(), usual()}, flags, true},
		"two recordings":        {[]compare.Side{recorded(), recorded()}, flags, false},
		"no flags in rounds":    {sidetest.InRounds(usual(), usual()), flags, false},
		"flagless, no rounds":   {afterRounds(usual()), flags, true},
		"two methods":           {[]compare.Side{usual(), estimated()}, unlike, true},
		"two methods in rounds": {sidetest.InRounds(usual(), estimated()), unlike, false},
		"unlike, not in rounds": {afterRounds(estimated()), unlike, true},
		"unlike totals":         {[]compare.Side{usual(), lasting(200)}, unlike, false},
		"one mode":              {[]compare.Side{forks("ss"), withPlainLog}, "modes", false},
		"two modes in the base": {[]compare.Side{forks("avgt", "ss"), forks("")}, "modes", true},
	} {
		got := compare.Workload(c.sides)
		if hasCaveat(got, c.caveat) != c.want {
			t.Errorf("%s: %q", name, got.Caveats)
		}
		if got.LacksFlags != hasCaveat(got, flags) {
			t.Errorf("%s: LacksFlags is %v", name, got.LacksFlags)
		}
	}
}

func TestCaveatsOnTheWholeComparisonComeInAFixedOrder(t *testing.T) {
	short := edited(forks("avgt", "ss"), func(run *result.Run) { run.EndS = new(50.0) })
	short.Runs[0].Interleaved = true
	got := compare.Workload([]compare.Side{side("a", unchanged), short}).Caveats
	want := []string{
		"The comparison leaves out", "With so few runs", "The runs differ in length", "The benchmark's JMH modes",
		"A JVM does not log its flags",
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("%q", got)
	}
}

func TestInRealRunsALargerYoungGenerationIsATradeOffAndALargerBudgetNoChange(t *testing.T) {
	from, err := refine.ParseBound("8s")
	if err != nil {
		t.Fatal(err)
	}
	var sides []compare.Side
	for _, name := range []string{"base", "percent-60", "new-size"} {
		sides = append(sides, logged(t, "apps/experiment/"+name+"-*", refine.Options{From: from}))
	}
	for _, form := range []string{"as analysed", "as saved before percentiles were kept"} {
		c := compared(sides...)
		if c.Sides[0].Conclusion != nil || *c.Sides[1].Conclusion != "no-difference" ||
			*c.Sides[2].Conclusion != "trade-off" {
			t.Errorf("%s: %+v", form, c.Sides)
		}
		// The base's pause lines add up to 25.0, 25.6, 29.1 and 32.2% of the time,
		// and new-size's to 11.9, 13.6, 16.5 and 17.6%.
		base, larger := valueOf(t, c, "paused_share", 0), valueOf(t, c, "paused_share", 2)
		if !isNear(base.Median, 0.274, 0.005) || !isNear(larger.Median, 0.150, 0.005) ||
			*larger.Effect != compare.EffectGain {
			t.Errorf("%s: %+v %+v", form, base, larger)
		}
		if goal := c.Sides[2].PauseGoal; goal != (compare.PauseGoal{MissedRuns: 4, Ms: 200}) {
			t.Errorf("%s: %+v", form, goal)
		}
		for _, s := range sides {
			for _, run := range s.Runs {
				run.Pauses.P50Ms = nil
				run.Pauses.P99Ms = nil
			}
		}
	}
}

func TestABriefRunHasOnlyWhatAComparisonReads(t *testing.T) {
	flags := map[string]string{"NewSize": "1"}
	byKind := []result.PausesOfKind{{Kind: "young"}}
	run := &result.Run{
		Config:      result.Config{Flags: flags, FlagOrigins: map[string]string{"NewSize": "environment"}},
		Workers:     []result.Worker{{}},
		Sweeps:      &result.Sweeps{},
		Pauses:      &result.Pauses{ByKind: byKind, Notes: []string{"A note."}},
		Controller:  result.Controller{NextGCRatio: new(1.0)},
		Findings:    []result.Finding{{ID: "found", Title: "A title."}},
		NotAssessed: []result.Unassessed{{ID: "unchecked", Reason: "a reason"}},
	}
	want := &result.Run{
		Config:      result.Config{Flags: flags},
		Pauses:      &result.Pauses{ByKind: byKind},
		Findings:    []result.Finding{{ID: "found"}},
		NotAssessed: []result.Unassessed{{ID: "unchecked"}},
	}
	if got := compare.Brief(run); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %s\nwant %s", jsonOf(t, got), jsonOf(t, want))
	}
	if run.Workers == nil || run.Findings[0].Title == "" {
		t.Errorf("the run itself became %s", jsonOf(t, run))
	}
	if got := compare.Brief(&result.Run{}); got.Pauses != nil {
		t.Errorf("a run without pauses has %+v", got.Pauses)
	}
}

func TestBriefRunsGiveTheSameComparison(t *testing.T) {
	var whole, brief []compare.Side
	globs := []string{"scenarios/jdk21-*", "faults/throttled.log", "releases/jdk1*", "tests/jmh/two-forks.txt"}
	for _, glob := range globs {
		s := logged(t, glob, refine.Options{})
		whole = append(whole, s)
		s.Runs = slices.Clone(s.Runs)
		for i, run := range s.Runs {
			s.Runs[i] = compare.Brief(run)
		}
		brief = append(brief, s)
	}
	if got, want := jsonOf(t, compare.Compare(brief)), jsonOf(t, compare.Compare(whole)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
