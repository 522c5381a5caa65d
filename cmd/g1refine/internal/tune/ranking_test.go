package tune

import (
	"fmt"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

// assessed returns a side with the given changes after four rounds.
func assessed(name string, changes ...compare.Change) *side {
	return &side{Candidate: given(name), trials: make([]*trial, 4), assessment: compare.Assessment{Changes: changes}}
}

// unclear returns an improvement, or if negative a loss, that may be noise.
func unclear(aspect compare.Aspect, improvement float64) compare.Change {
	return compare.Change{Aspect: aspect, ID: fmt.Sprint(aspect), Improvement: improvement, IsTested: true}
}

// clearly returns an improvement, or if negative a loss, that is clear.
func clearly(aspect compare.Aspect, improvement float64) compare.Change {
	c := unclear(aspect, improvement)
	c.Effect = compare.EffectGain
	if improvement < 0 {
		c.Effect = compare.EffectCost
	}
	return c
}

func namesOfSides(sides []*side) string {
	var names []string
	for _, d := range sides {
		names = append(names, d.label())
	}
	return strings.Join(names, " ")
}

const (
	speed     = compare.AspectSpeed
	cpu       = compare.AspectCPU
	pauseTime = compare.AspectPauseTime
	median    = compare.AspectUsualPause
)

// These are the changes that a real search of ZooKeeper had measured when it chose its finalists.
func TestZooKeepersBestFlagRanksFirst(t *testing.T) {
	sides := []*side{
		assessed(
			"regions",
			unclear(speed, 0.02),
			unclear(cpu, 0.01),
			unclear(pauseTime, -0.08),
			unclear(median, -0.12),
		),
		assessed(
			"one+young",
			unclear(speed, 0.01),
			unclear(cpu, 0.03),
			clearly(pauseTime, 0.46),
			clearly(median, -0.2),
		),
		assessed("young", unclear(speed, 0.07), unclear(cpu, 0.07), clearly(pauseTime, 0.39), clearly(median, -0.22)),
		assessed(
			"zero+young",
			unclear(speed, 0.08),
			unclear(cpu, 0.09),
			unclear(pauseTime, 0.59),
			unclear(median, 0.09),
		),
		assessed("zero", unclear(speed, -0.01), unclear(cpu, 0.01), clearly(pauseTime, 0.58), clearly(median, 0.29)),
	}
	s := newSearch(bench{}, advice.NoGoal, 0)
	if got := namesOfSides(s.shortlist(sides)); got != "zero zero+young" {
		t.Error(got)
	}
	if got := namesOfSides(s.rank(sides)); got != "zero zero+young young one+young regions" {
		t.Error(got)
	}
}

func TestAWinnerIsDroppedOnlyForOneThatBeatsIt(t *testing.T) {
	winner := assessed("winner", clearly(pauseTime, 0.3), clearly(median, 0.2))
	for _, c := range []struct {
		rival *side
		want  string
	}{
		{assessed("noisy", unclear(speed, 0.9)), "winner"},
		{assessed("trade", clearly(pauseTime, 0.9), clearly(median, 0.9), clearly(cpu, -0.1)), "winner"},
		{assessed("faster", clearly(speed, 0.1)), "faster winner"},
		{assessed("unproved", clearly(pauseTime, 0.4), unclear(median, 0.4)), "winner unproved"},
		{assessed("partly", clearly(pauseTime, 0.9), clearly(median, 0.19)), "partly winner"},
		{assessed("better", clearly(pauseTime, 0.4), clearly(median, 0.2)), "better"},
		{assessed("equal", clearly(pauseTime, 0.3), clearly(median, 0.2)), "winner"},
	} {
		s := newSearch(bench{}, advice.NoGoal, 0)
		if got := namesOfSides(s.survivors([]*side{winner, c.rival}, 1)); got != c.want {
			t.Errorf("beside %s: got %q, want %q", c.rival.label(), got, c.want)
		}
	}
}

func TestAGoalRanksByItsOwnFigures(t *testing.T) {
	sides := []*side{
		assessed("slow", clearly(speed, -0.3), clearly(cpu, 0.9)),
		assessed("calm", clearly(pauseTime, 0.6)),
		assessed("tiny", unclear(cpu, 0.049)),
		assessed("cheap", unclear(cpu, 0.05)),
		assessed("cheaper", unclear(cpu, 0.2)),
	}
	s := newSearch(bench{}, advice.CPU, 0)
	if got := namesOfSides(s.rank(sides)); got != "cheaper cheap tiny calm slow" {
		t.Error(got)
	}
	if got := namesOfSides(s.shortlist(sides[:4])); got != "cheap" {
		t.Error(got)
	}
}

func TestSteadilyBetterMeansFourRoundsOfFive(t *testing.T) {
	// The rival scores 100 in each round. Half of a worthwhile gain is 2.5% of the larger score.
	for scores, want := range map[string]bool{
		"103 103 103 103 90": true, "103 103 103 102 90": false, "150 150 150 90": false, "150 150": true, "150": false,
	} {
		s := newSearch(bench{}, advice.Throughput, 0)
		d := &side{}
		for round, text := range strings.Fields(scores) {
			s.add(s.base, &trial{round: round, run: &result.Run{}, score: &score{text: "100"}})
			s.add(d, &trial{round: round, run: &result.Run{}, score: &score{text: text}})
		}
		if got := s.isSteadilyBetter(d, s.base); got != want {
			t.Errorf("%s: %v", scores, got)
		}
	}
}

func TestRoundsGoOnWhileAFinalistIsInDoubt(t *testing.T) {
	mayGain := []compare.Change{unclear(cpu, 0.1)}
	tradeOff := []compare.Change{unclear(cpu, 0.1), clearly(median, -0.3)}
	for name, c := range map[string]struct {
		changes []compare.Change
		rounds  int
		want    bool
	}{
		"too few rounds":        {nil, 2, true},
		"no gain":               {nil, 4, false},
		"an odd number":         {nil, 5, true},
		"proved":                {[]compare.Change{clearly(cpu, 0.1)}, 4, false},
		"clearly slower":        {[]compare.Change{clearly(speed, -0.1), unclear(cpu, 0.5)}, 4, false},
		"may gain":              {mayGain, 28, true},
		"may gain, at the last": {mayGain, 30, false},
		"a trade-off":           {tradeOff, 14, true},
		"a trade-off, at half":  {tradeOff, 16, false},
	} {
		d := assessed(name, c.changes...)
		d.trials = make([]*trial, c.rounds)
		d.isFinalist = true
		s := newSearch(bench{}, advice.NoGoal, 0)
		s.candidates = []*side{d}
		if got := s.needsAnotherRound(d); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

// Without a score, two figures can decide on CPU time.
func TestAGainInOneFigureDoesNotBeatAGainInAnother(t *testing.T) {
	process, gc := clearly(cpu, 0.06), clearly(cpu, 0.5)
	process.ID = "process_cpu"
	gc.ID = "gc_cpu"
	unchanged := compare.Change{Aspect: cpu, ID: "process_cpu", IsTested: true}
	a, b := assessed("a", process), assessed("b", unchanged, gc)
	if beats(a, b) || beats(b, a) || !beats(b, b) {
		t.Errorf("a beats b: %v; b beats a: %v; b beats b: %v", beats(a, b), beats(b, a), beats(b, b))
	}
}

// The combination is proved to save 20% of the CPU time, and the other two finalists may save 10%.
func TestAProvedCombinationLeavesOnlyItsOwnPartsInDoubt(t *testing.T) {
	part, unrelated := assessed("part", unclear(cpu, 0.1)), assessed("unrelated", unclear(cpu, 0.1))
	whole := assessed("whole", clearly(cpu, 0.2))
	whole.Candidate = part.plus(given("rest"))
	s := newSearch(bench{}, advice.CPU, 0)
	s.candidates = []*side{whole, part, unrelated}
	for _, d := range s.candidates {
		d.isFinalist = true
	}
	if got := namesOfSides(filter(s.candidates, s.isInDoubt)); got != "part" {
		t.Errorf("in doubt: got %q, want only the part", got)
	}
}
