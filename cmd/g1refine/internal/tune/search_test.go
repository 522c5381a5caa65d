package tune

// These tests take the steps of a search one at a time, on a command without noise.

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// steadySearch returns a search that has had only the base's trial of round 1. A trial takes 10 s.
func steadySearch(effects effects) *search {
	var started *search
	simulate(steady, effects).search(func(s *search) { started = s })
	return started
}

// leaveTimeFor makes a search of [steadySearch] have room for so many more trials, however many it runs.
func leaveTimeFor(s *search, trials int) {
	s.timeLeft = func() time.Duration { return time.Duration(11*trials+5) * time.Second }
}

// The base's trials take 10 s and 30 s. With a tenth added to their mean, a trial needs 22 s.
func TestTheTrialsLeftAreThoseThatFitWithATenthToSpare(t *testing.T) {
	for _, c := range []struct {
		seconds            time.Duration
		err                error
		left, confirmation int
	}{
		{221, nil, 10, 8},
		{219, nil, 9, 8},
		{1277, nil, 58, (2 + 58) / 3},
		{1277, errOutOfTime, 0, 8},
	} {
		s := newSearch(bench{timeLeft: func() time.Duration { return c.seconds * time.Second }}, advice.NoGoal, 0)
		s.add(s.base, &trial{receipt: receipt{Seconds: 10}})
		s.add(s.base, &trial{receipt: receipt{Seconds: 30}})
		s.err = c.err
		if s.trialsLeft() != c.left || s.confirmationTrials() != c.confirmation {
			t.Errorf("%+v: got %d and %d", c, s.trialsLeft(), s.confirmationTrials())
		}
	}
}

func TestARoundNeedsRoomForTheBaseButNotForAStoredSide(t *testing.T) {
	stored := assessed("stored")
	stored.unusedRounds = []int{1}
	for trials, want := range map[int]string{1: "stored", 2: "a stored", 3: "a stored b"} {
		s := newSearch(bench{}, advice.NoGoal, 0)
		got := namesOfSides(s.fit([]*side{assessed("a"), stored, assessed("b")}, trials))
		if got != want || s.wasCutShort != (trials < 3) {
			t.Errorf("with room for %d: got %q, and wasCutShort is %v", trials, got, s.wasCutShort)
		}
	}
}

func TestStoredRoundsAreUsedUpBeforeANewOneIsRun(t *testing.T) {
	s := steadySearch(nil)
	sides := s.enter([]Candidate{given("a"), given("b"), given("a")})
	sides[0].unusedRounds = []int{7, 8}
	sides[1].unusedRounds = []int{7}
	for range 3 {
		s.runRound("", sides)
	}
	got := fmt.Sprint(len(sides), s.measured(s.base).Rounds, s.measured(sides[0]).Rounds, s.measured(sides[1]).Rounds)
	if want := "2 [1 7 8 2] [7 8 2] [7 1 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyACandidatesOwnFailureLetsTheSearchGoOn(t *testing.T) {
	for _, c := range []struct {
		isBase   bool
		err      error
		wantsEnd bool
	}{{false, failure("crashed"), false}, {true, failure("crashed"), true}, {false, errOutOfTime, true}} {
		s := steadySearch(nil)
		attempts := 0
		s.trial = func(Candidate, int, string) (*trial, error) {
			attempts++
			return nil, c.err
		}
		d := &side{Candidate: given("a")}
		if c.isBase {
			d = s.base
		}
		s.take(d, 2, "")
		s.take(&side{Candidate: given("b")}, 2, "")
		if (s.err != nil) != c.wantsEnd || d.hasFailed() == c.wantsEnd || (attempts == 1) != c.wantsEnd {
			t.Errorf("%+v: the error is %v and the failure %q after %d attempts", c, s.err, d.failure, attempts)
		}
	}
}

func TestASideIsMeasuredWithItsScoresAndItsOwnRunTimes(t *testing.T) {
	s := newSearch(bench{}, advice.NoGoal, 0)
	d, rival := &side{}, assessed("rival")
	s.candidates = []*side{d, rival, {}}
	for _, seconds := range []float64{3, 4} {
		s.add(d, &trial{
			receipt: receipt{Seconds: seconds, WasStopped: true},
			score:   &score{jmhResults: 1, jmhMean: 7, unit: "ms/op", lowerIsBetter: true},
		})
	}
	if m := s.measured(d); m.RunSeconds != nil || m.Rivals != 0 || fmt.Sprint(*m.Score) != "{[7 7] ms/op true}" {
		t.Errorf("stopped trials: %+v with the score %v", m, *m.Score)
	}
	d.trials[1].WasStopped = false
	s.exactRounds = 2
	if m := s.measured(d); !slices.Equal(m.RunSeconds, []float64{3, 4}) || m.Rivals != 1 {
		t.Errorf("one trial ended by itself, and one rival ran: %+v", m)
	}
	d.failure = "crashed"
	if m := s.measured(d); m.Runs != nil {
		t.Errorf("a failed side: %+v", m)
	}
}

func TestCombinationsBuildOnTheBestCandidate(t *testing.T) {
	cheaper := func(f *figures) { f.cpus *= 0.8 }
	a, b := turning(knobA, "a1", "a2"), turning(knobB, "b1", "b2")
	for name, c := range map[string]struct {
		effects          effects
		singles, options []Candidate
		want             string
	}{
		"nothing gains":         {nil, []Candidate{a, b}, nil, ""},
		"no steady partner":     {effects{"a1": faster(2)}, []Candidate{a, b}, []Candidate{a, b}, "a2"},
		"a bolder one is known": {effects{"a1": faster(2)}, []Candidate{a, given("a2")}, nil, ""},
		"a second leader":       {effects{"a1": faster(2), "b1": shorterPauses}, []Candidate{b, a}, nil, "a2 a1+b1 b2"},
		"the same knob": {
			effects{"a1": faster(2), "a9": cheaper}, []Candidate{a, turning(knobA, "a9")}, nil, "a2",
		},
		"new options": {
			effects{"a1": faster(2)}, []Candidate{a},
			[]Candidate{turning(jvmflags.KnobYoungSize, "young"), turning(knobA, "a9"), b}, "a2 a1+b1",
		},
		"at most four": {
			effects{"a1": faster(2), "b1": shorterPauses}, []Candidate{a, b},
			[]Candidate{turning(knobC, "c1"), turning(knobC, "c2")}, "a2 a1+b1 b2 a1+c1",
		},
	} {
		s := steadySearch(c.effects)
		singles := s.screen("", s.enter(c.singles), givenSchedule, 4)
		got := sortedLabels(s.combine(singles, singles, func(*result.Run) []Candidate { return c.options }))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func shorterPauses(f *figures) { f.p99Ms *= 0.5 }

func TestASearchGoesBolderTwiceAndScreensEachStepForThreeRounds(t *testing.T) {
	s := steadySearch(effects{"a1": faster(1.5), "a2": faster(3), "a3": faster(6), "a4": faster(12)})
	var steps []string
	runTrial := s.trial
	s.trial = func(c Candidate, round int, step string) (*trial, error) {
		if !c.isBase() && strings.HasPrefix(step, "combining") {
			steps = append(steps, c.label())
		}
		return runTrial(c, round, step)
	}
	s.explore(func(*result.Run) []Candidate { return []Candidate{turning(knobA, "a1", "a2", "a3", "a4")} })
	if got := strings.Join(steps, " "); got != "a2 a2 a2 a3 a3 a3" {
		t.Error(got)
	}
}

func TestCombinationsAreCutToThreeAndThenTwo(t *testing.T) {
	s := steadySearch(nil)
	sides := s.enter([]Candidate{given("a"), given("b"), given("c"), given("d")})
	s.screen("", sides, combinationsSchedule, 3)
	for i, want := range []int{3, 3, 2, 1} {
		if got := len(sides[i].trials); got != want {
			t.Errorf("%s ran %d times, want %d", sides[i].label(), got, want)
		}
	}
}

func TestOneGivenCandidateIsConfirmedAtOnceAndSeveralAreScreenedFirst(t *testing.T) {
	for args, wantRounds := range map[string]string{"a": "[1 2 3 4]", "a b": "[5 6 7 8]"} {
		s := steadySearch(effects{"a": faster(2)})
		trying(strings.Fields(args)...)(s)
		if got := fmt.Sprint(s.measured(s.candidates[0]).Rounds); got != wantRounds || !s.candidates[0].isFinalist {
			t.Errorf("%s: decided in the rounds %s, want %s", args, got, wantRounds)
		}
	}
}

// Three later rounds need 6 trials. The first round gets the rest, but room for one candidate at least.
func TestExactRoundsSaveTwoTrialsForEachLaterRound(t *testing.T) {
	for trials, want := range map[int]int{10: 3, 9: 2, 8: 1, 2: 1, 1: 0} {
		s := steadySearch(nil)
		s.exactRounds = 4
		leaveTimeFor(s, trials)
		trying("a", "b", "c", "d")(s)
		ran := filter(s.candidates, (*side).hasTrials)
		finalists := filter(s.candidates, func(d *side) bool { return d.isFinalist })
		if len(ran) != want || len(finalists) != want {
			t.Errorf("with room for %d trials, %d ran and %d are finalists", trials, len(ran), len(finalists))
		}
	}
}

func TestASingleCandidateHasNoRivals(t *testing.T) {
	s := steadySearch(nil)
	s.exactRounds = 4
	trying("a")(s)
	if rivals := s.measured(s.candidates[0]).Rivals; rivals != 0 {
		t.Errorf("%d rivals", rivals)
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
