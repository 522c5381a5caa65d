package advice_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/internal/sidetest"
	"github.com/g1refine/g1refine/refine/result"
)

// The first tests give advice on assessments that are made up, and the later ones on those of runs.

// given is what [advice.Give] fills in.
type given struct {
	Keep, Advice, Brief string
	Offers              []compare.Offer
}

func checkAdvice(t *testing.T, name string, c compare.Comparison, goal advice.Goal, want given) {
	t.Helper()
	advice.Give(&c, goal)
	if diff := cmp.Diff(want, given{c.Keep, c.Advice, c.BriefAdvice, c.Offers}); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// against returns a comparison of a base named "old" with sides named "A", "B" and so on. Each has four runs.
func against(assessments ...compare.Assessment) compare.Comparison {
	sides := []compare.ComparedSide{{Label: "old", Runs: 4}}
	for i, a := range assessments {
		sides = append(sides, compare.ComparedSide{Label: string(rune('A' + i)), Runs: 4, Assessment: a})
	}
	return compare.Comparison{Sides: sides}
}

func asExperiment(c compare.Comparison) compare.Comparison {
	c.Sides[0].Rounds = []int{0, 1, 2, 3}
	return c
}

// dropFirst marks the side named "A" as dropped.
func dropFirst(c compare.Comparison) compare.Comparison {
	c.Sides[1].Dropped = "It was lucky."
	return c
}

const (
	cpuFalls = "the CPU time falls from 100 to 80 (-20%)."
	p99Rises = "the p99 pause rises from 100 to 130 (+30%)."
	noCost   = " No cost was measured."
	byLuck   = " The best of several sides may be best by luck, so confirm it with new runs."
)

var (
	cheaper       = assessed(clearly(cpu, 0.2))
	cheaperAtCost = assessed(clearly(cpu, 0.2), clearly(longPause, -0.3))
)

func TestThereIsNoAdviceWithoutSides(t *testing.T) {
	checkAdvice(t, "no sides", compare.Comparison{}, advice.NoGoal, given{})
}

func TestTheBestSideThatIsProvedIsKept(t *testing.T) {
	slightlyCheaper := assessed(clearly(cpu, 0.1))
	unsafe := mayBeSlower(clearly(cpu, 0.9))
	for name, c := range map[string]struct {
		comparison compare.Comparison
		keep, rest string
	}{
		"the only side":        {against(cheaper), "A", noCost},
		"the better of two":    {against(slightlyCheaper, cheaper), "B", noCost + byLuck},
		"the first of equals":  {against(cheaper, cheaper), "A", noCost + byLuck},
		"in an experiment":     {asExperiment(against(slightlyCheaper, cheaper)), "B", noCost},
		"beside a dropped one": {dropFirst(against(cheaper, cheaper)), "B", noCost + byLuck},
		"beside an unsafe one": {against(unsafe, cheaper), "B", noCost + byLuck},
		"at a cost":            {against(cheaperAtCost), "A", " In return, " + p99Rises},
	} {
		want := given{Keep: c.keep, Advice: "Keep " + c.keep + ": " + cpuFalls + c.rest, Brief: "Keep " + c.keep + "."}
		checkAdvice(t, name, c.comparison, advice.CPU, want)
	}
}

func TestTheBaseIsKeptIfNothingClearlyGains(t *testing.T) {
	const (
		notJudged = ": nothing else was measured often enough to judge."
		noGain    = ": nothing that was tried is clearly better."
		mayGain   = ": nothing that was tried is clearly better, though more runs may show a gain."
	)
	// A gain of 10% in CPU time is twice the least that is worth having.
	promising := assessed(unclear(cpu, 0.1))
	untested := assessed(compare.Change{Aspect: cpu, Improvement: 0.5})
	for name, c := range map[string]struct {
		comparison compare.Comparison
		want       string
	}{
		"only the base":              {against(), "Keep old" + notJudged},
		"too few runs":               {against(untested), "Keep old" + notJudged},
		"a clear cost":               {against(assessed(clearly(cpu, -0.5))), "Keep old" + noGain},
		"an unclear gain of 9.9%":    {against(assessed(unclear(cpu, 0.099))), "Keep old" + noGain},
		"an unclear gain of 10%":     {against(promising, assessed()), "Keep old" + mayGain},
		"a gain for another goal":    {against(assessed(unclear(speed, 0.5))), "Keep old" + noGain},
		"dropped in spite of a gain": {dropFirst(against(cheaper)), "Keep old" + noGain},
		"dropped before a test":      {dropFirst(against(assessed())), "Keep old" + noGain},
		"in an experiment":           {asExperiment(against(promising)), "Keep what you have" + mayGain},
	} {
		checkAdvice(t, name, c.comparison, advice.CPU, given{Advice: c.want, Brief: c.want})
	}
}

func TestASideThatGainsButIsNotProvedIsLeftToTheUser(t *testing.T) {
	const (
		tradeOff  = "Keep old, unless this trade-off suits you."
		notSafe   = "Keep old for now. One change gains, but is not yet shown to be safe."
		slower    = " The runs do not rule out that the run time is worse."
		allocates = " The application allocates less each second, so it may get less done."
	)
	gain := clearly(cpu, 0.2)
	allocatesLess := mayBeSlower(gain)
	allocatesLess.AllocatesLess = true
	for name, c := range map[string]struct {
		side               compare.Assessment
		lead, costs, doubt string
	}{
		"a gain for another goal": {cheaper, tradeOff, noCost, ""},
		"a cost":                  {cheaperAtCost, tradeOff, " In return, " + p99Rises, ""},
		"a possible cost": {
			assessed(gain, unclear(longPause, -0.3)), tradeOff, " Also, though perhaps by chance, " + p99Rises, "",
		},
		"it may be slower":  {mayBeSlower(gain, unclear(speed, 0)), notSafe, "", slower},
		"it allocates less": {allocatesLess, notSafe, "", allocates},
		"it is slower": {
			mayBeSlower(gain, clearly(speed, -0.1)), tradeOff,
			" In return, the run time rises from 100 to 110 (+10%).", "",
		},
		"all that can count against it": {
			mayBeSlower(gain, unclear(speed, 0), unclear(pauseTime, -0.1), clearly(longPause, -0.3)), tradeOff,
			" In return, " + p99Rises + " Also, though perhaps by chance, the pause time rises from 100 to 110 (+10%).",
			slower,
		},
	} {
		want := given{Advice: c.lead + " With A, " + cpuFalls + c.costs + c.doubt, Brief: c.lead + c.doubt}
		checkAdvice(t, name, against(c.side), advice.Throughput, want)
	}
}

func TestWithoutAGoalTheBestSideForEachGoalIsOfferedOnce(t *testing.T) {
	offer := compare.Offer{Goal: "cpu", Label: "A", Text: "With A, " + cpuFalls + " In return, " + p99Rises}
	checkAdvice(t, "beside a faster side", against(cheaperAtCost, assessed(clearly(speed, 0.1))), advice.NoGoal, given{
		Keep: "B", Brief: "Keep B.", Offers: []compare.Offer{offer},
		Advice: "Keep B: the run time falls from 100 to 90 (-10%)." + noCost + byLuck,
	})

	servesTwo := assessed(clearly(cpu, 0.2), clearly(usualPause, 0.4), clearly(refining, -0.5))
	offer.Text = "With A, the CPU time falls from 100 to 80 (-20%) and the median pause falls from 100 to 60 (-40%). " +
		"In return, the refining time rises from 100 to 150 (+50%)."
	checkAdvice(t, "with none to keep", against(servesTwo), advice.NoGoal, given{
		Brief: "Keep old, unless this trade-off suits you.", Offers: []compare.Offer{offer},
		Advice: "Keep old, unless one of the trade-offs on offer suits you. " +
			"Nothing was faster, and every gain had a cost.",
	})
}

// The base misses the goal in 2 of 6 runs, which is as often as 3 of 9.
func TestASideThatMissesThePauseGoalInALargerShareOfItsRunsComesWithAWarning(t *testing.T) {
	missing := func(c compare.Comparison, goal compare.PauseGoal, runs int) compare.Comparison {
		c.Sides[0].Runs = 6
		c.Sides[0].PauseGoal = compare.PauseGoal{MissedRuns: 2, Ms: 70}
		c.Sides[1].Runs = runs
		c.Sides[1].PauseGoal = goal
		return c
	}
	const keep = "Keep A: " + cpuFalls + noCost
	c := missing(against(cheaper), compare.PauseGoal{MissedRuns: 3, Ms: 200}, 9)
	checkAdvice(t, "as often", c, advice.CPU, given{Keep: "A", Advice: keep, Brief: "Keep A."})

	c = missing(against(cheaper), compare.PauseGoal{MissedRuns: 3, Ms: 200}, 8)
	warning := "Take care: the p99 pause is over G1's default pause goal of 200 ms in 3 of 8 runs with A, " +
		"and in 2 of 6 with old."
	checkAdvice(t, "kept", c, advice.CPU, given{Keep: "A", Advice: warning + " " + keep, Brief: "Keep A. " + warning})

	c = missing(asExperiment(against(cheaper)), compare.PauseGoal{MissedRuns: 1, Ms: 20, IsRecorded: true}, 1)
	warning = " Take care: the p99 pause is over the JVM's pause goal of 20 ms in 1 of 1 run with A, " +
		"and in 2 of 6 with nothing changed."
	const lead = "Keep what you have, unless this trade-off suits you."
	checkAdvice(t, "not kept", c, advice.Pauses, given{
		Advice: lead + " With A, " + cpuFalls + noCost + warning, Brief: lead + warning,
	})
}

type figures = sidetest.Figures

var side = sidetest.Side

func advised(goal advice.Goal, sides ...compare.Side) compare.Comparison {
	c := compare.Workload(sides)
	advice.Give(&c, goal)
	return c
}

// like returns a side with a score, a share of time paused, the process's use of CPUs and a p99 pause.
func like(label string, score, pausedShare, cpus, p99Ms float64) compare.Side {
	return side(label, func(f *figures) {
		f.Score = score
		f.PausedShare = pausedShare
		f.ProcessCPUs = cpus
		f.P99Ms = p99Ms
	})
}

func TestRunsMustShowThatASideIsNoSlower(t *testing.T) {
	scored := func(scores ...float64) compare.Side {
		s := like("new", 100, 0.1, 2, 40)
		s.Score = &compare.Score{Values: scores}
		return s
	}
	for _, c := range []struct {
		side       compare.Side
		keep, want string
	}{
		{scored(99, 100, 100, 101), "new", "No cost was measured."},
		{scored(120, 61, 61, 61), "", "perhaps by chance, the score falls"},
		{scored(60, 90, 110, 140), "", "not yet shown to be safe"},
		{compare.Side{Label: "broken", Failure: "It did not start."}, "", "often enough"},
	} {
		got := advised(advice.NoGoal, like("base", 100, 0.1, 2, 90), c.side)
		if got.Keep != c.keep || !strings.Contains(got.Advice, c.want) {
			t.Errorf("keep %q: %s\nwant %q: %s", got.Keep, got.Advice, c.keep, c.want)
		}
	}
}

// Half a CPU given back is 25% of two CPUs. That outweighs 24 points more of pausing, but not 26.
func TestWithoutAScoreLessRefiningByTheApplicationCountsAsSpeed(t *testing.T) {
	for pausedShare, keep := range map[float64]string{0.34: "relieved", 0.36: ""} {
		relieved := side("relieved", func(f *figures) {
			f.ApplicationCPUs = 0
			f.PausedShare = pausedShare
		})
		if c := advised(advice.NoGoal, side("base", sidetest.Unchanged), relieved); c.Keep != keep {
			t.Error(pausedShare, c.Advice)
		}
	}
}

func TestWithoutAScoreASideThatAllocatesLessIsNotKept(t *testing.T) {
	collecting := func(s compare.Side, collections uint64) compare.Side {
		for _, run := range s.Runs {
			run.Pauses.YoungMB = new(50.0)
			run.Pauses.ByKind = []result.PausesOfKind{
				{Kind: "young", PauseTotals: result.PauseTotals{Count: collections}},
			}
		}
		return s
	}
	base := collecting(side("base", sidetest.Unchanged), 100)
	for collections, keep := range map[uint64]string{91: "cheap", 89: ""} {
		cheap := collecting(side("cheap", func(f *figures) { f.ProcessCPUs = 1 }), collections)
		c := advised(advice.NoGoal, base, cheap)
		if c.Keep != keep || strings.Contains(c.Advice, "allocates less") != (keep == "") {
			t.Error(c.Advice)
		}
	}
}

func TestEachGoalHasItsBest(t *testing.T) {
	sides := sidetest.InRounds(
		like("base", 100, 0.1, 2, 90),
		like("fast", 130, 0.1, 2, 450),
		like("thrifty", 100, 0.15, 1.2, 90),
		like("smooth", 100, 0.1, 2.2, 45),
		like("slow", 90, 0.1, 0.5, 10),
	)
	for goal, want := range map[advice.Goal]string{
		advice.NoGoal: "fast [cpu thrifty pauses smooth]", advice.Throughput: "fast []",
		advice.CPU: "thrifty []", advice.Pauses: "smooth []",
	} {
		c := advised(goal, sides...)
		var offers []string
		for _, offer := range c.Offers {
			offers = append(offers, offer.Goal, offer.Label)
		}
		if got := fmt.Sprint(c.Keep, " ", offers); got != want {
			t.Errorf("%q: got %s, want %s", goal, got, want)
		}
		if strings.Contains(c.Advice, "over G1's default pause goal of 200 ms in 4 of 4 runs") != (c.Keep == "fast") {
			t.Error(c.Advice)
		}
	}
}
