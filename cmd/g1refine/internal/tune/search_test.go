package tune

// These tests take the steps of a search one at a time, on a command without noise.

import (
	"fmt"
	"math"
	"reflect"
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

// stepsOf returns a list that gets the step of each trial that a search gives to a candidate, by its label.
func stepsOf(s *search, label string) *[]string {
	var steps []string
	runTrial := s.trial
	s.trial = func(c Candidate, round int, step string) (*trial, error) {
		if c.label() == label {
			steps = append(steps, step)
		}
		return runTrial(c, round, step)
	}
	return &steps
}

// crashing makes every trial of a candidate fail, by its label.
func crashing(s *search, label string) {
	runTrial := s.trial
	s.trial = func(c Candidate, round int, step string) (*trial, error) {
		if c.label() == label {
			return nil, failure("crashed")
		}
		return runTrial(c, round, step)
	}
}

// offering returns the options of a search that are the same for every run.
func offering(options ...Candidate) func(*result.Run) []Candidate {
	return func(*result.Run) []Candidate { return options }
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

func TestWithoutABoundTheTrialsLeftStillFitInAnInt(t *testing.T) {
	s := newSearch(bench{timeLeft: func() time.Duration { return math.MaxInt64 }}, advice.NoGoal, 0)
	s.add(s.base, &trial{receipt: receipt{Seconds: 0.001}})
	if got := s.trialsLeft(); got != 1<<30-1 {
		t.Errorf("%d trials are left", got)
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

func TestACandidateIsAssessedByItsStoredRounds(t *testing.T) {
	s := steadySearch(effects{"a": faster(2)})
	s.storedRounds = func(Candidate) []int { return []int{5, 6, 7, 8} }
	trying("a")(s)
	d := s.candidates[0]
	if rounds := s.measured(d).Rounds; !slices.Equal(rounds, []int{5, 6, 7, 8}) || !s.isWinner(d) {
		t.Errorf("the rounds %v gave %+v", rounds, d.assessment)
	}
}

// The base has already had its trial of the first round.
func TestEveryOtherRoundRunsInReverse(t *testing.T) {
	s := steadySearch(nil)
	sides := s.enter([]Candidate{given("a"), given("b")})
	var order []string
	runTrial := s.trial
	s.trial = func(c Candidate, round int, step string) (*trial, error) {
		order = append(order, fmt.Sprint(round, ":", c.label()))
		return runTrial(c, round, step)
	}
	for range 4 {
		s.runRound("", sides)
	}
	if got := strings.Join(order, " "); got != "1:a 1:b 2:b 2:a 2:base 3:base 3:a 3:b 4:b 4:a 4:base" {
		t.Error(got)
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
	runs := []*result.Run{{JDK: new("17")}, {JDK: new("21")}}
	// If --for ended every trial, there are no run times.
	for wasFirstStopped, runSeconds := range map[bool][]float64{true: nil, false: {3, 4}} {
		s := newSearch(bench{}, advice.NoGoal, 0)
		d := &side{Candidate: given("-Da -Db")}
		s.add(d, &trial{
			receipt: receipt{Seconds: 3, WasStopped: wasFirstStopped}, round: 5, run: runs[0],
			score: &score{jmhResults: 1, jmhMean: 7, unit: "ms/op", lowerIsBetter: true},
		})
		s.add(d, &trial{
			receipt: receipt{Seconds: 4, WasStopped: true}, round: 6, run: runs[1],
			score: &score{jmhResults: 1, jmhMean: 8, unit: "ms/op", lowerIsBetter: true},
		})
		want := compare.Side{
			Label: "-Da -Db", Flags: []string{"-Da", "-Db"}, Runs: runs, Rounds: []int{5, 6}, RunSeconds: runSeconds,
			Score: &compare.Score{Values: []float64{7, 8}, Unit: "ms/op", LowerIsBetter: true},
		}
		if got := s.measured(d); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v with the score %+v, want %+v", got, got.Score, want)
		}
	}
}

func TestASideThatFailedIsMeasuredWithoutItsEarlierTrials(t *testing.T) {
	d := &side{Candidate: given("-Da"), trials: []*trial{lasting(10)}, failure: "crashed"}
	want := compare.Side{Label: "-Da", Flags: []string{"-Da"}, Rounds: []int{}}
	if got := newSearch(bench{}, advice.NoGoal, 0).measured(d); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestInExactRoundsEveryOtherCandidateThatRanIsARival(t *testing.T) {
	for _, c := range []struct{ exactRounds, ran, want int }{{0, 3, 0}, {1, 3, 2}, {4, 1, 0}, {4, 0, 0}} {
		s := newSearch(bench{}, advice.NoGoal, c.exactRounds)
		untried := &side{}
		s.candidates = append(slices.Repeat([]*side{assessed("ran")}, c.ran), untried)
		if got := s.measured(untried).Rivals; got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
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
		"the best partner first": {
			effects{"a1": faster(2), "b1": faster(1.1), "c1": faster(1.2)}, []Candidate{a, b, turning(knobC, "c1")},
			nil, "a2 a1+c1 a1+b1",
		},
		"the same knob": {
			effects{"a1": faster(2), "a9": cheaper}, []Candidate{a, turning(knobA, "a9")}, nil, "a2",
		},
		"new options": {
			effects{"a1": faster(2)}, []Candidate{a},
			[]Candidate{turning(jvmflags.KnobYoungSize, "young"), turning(knobA, "a9"), b}, "a2 a1+b1",
		},
		"a new option that was tried with the best": {
			effects{"a1": faster(2)}, []Candidate{turning(knobA, "a1"), a.plus(b)}, []Candidate{b}, "",
		},
		"at most four": {
			effects{"a1": faster(2), "b1": shorterPauses}, []Candidate{a, b},
			[]Candidate{turning(knobC, "c1"), turning(knobC, "c2")}, "a2 a1+b1 b2 a1+c1",
		},
	} {
		s := steadySearch(c.effects)
		singles := s.enter(c.singles)
		contenders := s.screen("", singles, givenSchedule, 4)
		got := sortedLabels(s.combine(contenders, singles, offering(c.options...)))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPartnerMayHaveBeenCutAndNewOptionsFollowFromTheBestCandidatesRun(t *testing.T) {
	s := steadySearch(effects{"a": faster(2), "b": shorterPauses})
	singles := s.screen("", s.enter([]Candidate{turning(knobA, "a"), turning(knobB, "b")}), givenSchedule, 4)
	best := singles[0]
	optionsFor := func(run *result.Run) []Candidate {
		if run != best.trials[0].run {
			return nil
		}
		return []Candidate{turning(knobC, "c")}
	}
	if got := sortedLabels(s.combine([]*side{best}, singles, optionsFor)); got != "a+b a+c" {
		t.Error(got)
	}
}

// Alone, b raises the score from 100 to 104, which makes it a partner. Beside a, it adds under 2.5%: 4 to 200.
func TestASearchDropsACombinationThatIsBarelyBetterThanItsPart(t *testing.T) {
	s := steadySearch(effects{"a": faster(2), "b": func(f *figures) { f.score += 4 }})
	s.explore(offering(turning(jvmflags.KnobCardSize, "a"), turning(jvmflags.KnobRegionSize, "b")))
	if got := s.outcome().Comparison.Sides[3]; got.Label != "a b" || got.Dropped != "It did no better than a alone." {
		t.Errorf("%s: %q", got.Label, got.Dropped)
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
	s.explore(offering(turning(knobA, "a1", "a2", "a3", "a4")))
	if got := strings.Join(steps, " "); got != "a2 a2 a2 a3 a3 a3" {
		t.Error(got)
	}
}

func TestASearchTakesItsFirstOptionsFromTheBasesRun(t *testing.T) {
	s := steadySearch(nil)
	var asked []*result.Run
	s.explore(func(run *result.Run) []Candidate {
		asked = append(asked, run)
		return nil
	})
	if !slices.Equal(asked, []*result.Run{s.base.trials[0].run}) {
		t.Errorf("it asked for the options of %v", asked)
	}
}

// The four values of one knob push b out before the last round of the screening.
func TestASearchCombinesTheBestOptionWithOneThatItHasCut(t *testing.T) {
	s := steadySearch(effects{"a1": faster(5), "a2": faster(4), "a3": faster(3), "a4": faster(2), "b": faster(1.1)})
	s.goal = advice.Throughput
	best, partner := turning(knobA, "a1"), turning(knobB, "b")
	steps := stepsOf(s, "b")
	s.explore(offering(best, turning(knobA, "a2"), turning(knobA, "a3"), turning(knobA, "a4"), partner))
	if slices.Contains(*steps, "screening, round 4 of 4") || !s.hasEntered(best.plus(partner)) {
		t.Errorf("b ran in %q, and the candidates were %q", *steps, namesOfSides(s.candidates))
	}
}

func TestASearchScreensItsOptionsForFourRounds(t *testing.T) {
	s := steadySearch(nil)
	steps := stepsOf(s, "a")
	s.explore(offering(turning(knobA, "a")))
	if len(*steps) != 4 || (*steps)[3] != "screening, round 4 of 4" {
		t.Errorf("the steps were %q", *steps)
	}
}

func TestASideThatFailsInTheLastRoundDoesNotSurviveAScreening(t *testing.T) {
	s := steadySearch(nil)
	crashing(s, "broken")
	sides := s.enter([]Candidate{given("broken"), given("a")})
	if got := namesOfSides(s.screen("", sides, givenSchedule, 1)); got != "a" {
		t.Error(got)
	}
}

// searchWithFourPartners returns a search whose best option, a, can be combined with four others. Those all turn one
// knob, so no combination can take a second.
func searchWithFourPartners() (*search, []Candidate) {
	gains := effects{"a": faster(2)}
	options := []Candidate{turning(knobA, "a")}
	for name := range strings.FieldsSeq("b1 b2 b3 b4") {
		gains[name] = faster(1.1)
		options = append(options, turning(knobB, name))
	}
	return steadySearch(gains), options
}

func TestCombinationsAreCutToThreeAndThenTwo(t *testing.T) {
	s, options := searchWithFourPartners()
	trialsByStep := map[string]int{}
	runTrial := s.trial
	s.trial = func(c Candidate, round int, step string) (*trial, error) {
		if !c.isBase() && strings.HasPrefix(step, "combining") {
			trialsByStep[step]++
		}
		return runTrial(c, round, step)
	}
	s.explore(offering(options...))
	want := map[string]int{"combining, round 1 of 3": 4, "combining, round 2 of 3": 3, "combining, round 3 of 3": 2}
	if !reflect.DeepEqual(trialsByStep, want) {
		t.Errorf("the combinations ran in %v", trialsByStep)
	}
}

// The four combinations score 220 in their first round. Those that go on then score only 120, and a alone scores 200.
func TestACombinationThatWasCutDoesNotReturnWhenTheOthersFade(t *testing.T) {
	s, options := searchWithFourPartners()
	runTrial := s.trial
	s.trial = func(c Candidate, round int, step string) (*trial, error) {
		ran, err := runTrial(c, round, step)
		if len(c.changes) > 1 && step != "combining, round 1 of 3" {
			ran.score.text = "120"
		}
		return ran, err
	}
	s.explore(offering(options...))
	var got []string
	for _, combination := range s.outcome().Comparison.Sides[6:] {
		got = append(got, combination.Dropped)
	}
	if !saysExactly(got, "after 3 rounds.", "after 3 rounds.", "after 2 rounds.", "after 1 round.") {
		t.Errorf("%q", got)
	}
}

func TestOneGivenCandidateIsConfirmedAtOnceAndSeveralAreScreenedFirst(t *testing.T) {
	screening := []string{
		"trying, round 1 of 4", "trying, round 2 of 4", "trying, round 3 of 4", "trying, round 4 of 4",
	}
	confirming := []string{"confirming, round 1", "confirming, round 2", "confirming, round 3", "confirming, round 4"}
	for args, want := range map[string]struct {
		steps          []string
		decidingRounds []int
	}{
		"a":   {confirming, []int{1, 2, 3, 4}},
		"a b": {slices.Concat(screening, confirming), []int{5, 6, 7, 8}},
		// A candidate whose only rival failed was not chosen for its trials, so they still count.
		"a broken": {screening, []int{1, 2, 3, 4}},
	} {
		s := steadySearch(effects{"a": faster(2)})
		crashing(s, "broken")
		steps := stepsOf(s, "a")
		trying(strings.Fields(args)...)(s)
		rounds := s.measured(s.candidates[0]).Rounds
		if !slices.Equal(*steps, want.steps) || !slices.Equal(rounds, want.decidingRounds) {
			t.Errorf("%s: the steps were %q, and the rounds %v decided", args, *steps, rounds)
		}
		if !s.candidates[0].isFinalist {
			t.Errorf("%s: the faster candidate is no finalist", args)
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

// Besides the base's first trial, the time has room for the three trials that complete two rounds.
func TestACandidateStaysAFinalistIfTimeEndsBeforeItsExactRounds(t *testing.T) {
	w := simulate(steady, nil)
	w.exactRounds = 4
	w.maxTime = 45 * time.Second
	if got := w.search(trying("a")).Sides[1]; got.Runs != 2 || got.Dropped != "" {
		t.Errorf("it has %d runs: %s", got.Runs, got.Dropped)
	}
}

// No candidate gains anything, so none goes on from a screening to be confirmed.
func TestOnlyASearchCutsItsCandidates(t *testing.T) {
	var candidates []Candidate
	for name := range strings.FieldsSeq("a b c d e f g h i j k") {
		candidates = append(candidates, given(name))
	}
	explore := func(s *search) { s.explore(offering(candidates...)) }
	try := func(s *search) { s.try(candidates) }
	for want, c := range map[string]struct {
		run         func(*search)
		exactRounds int
	}{
		"[4 4 4 4 3 3 2 2 2 2 1]": {explore, 0},
		"[4 4 4 4 4 4 4 4 4 4 4]": {try, 0},
		"[5 5 5 5 3 3 2 2 2 2 1]": {explore, 5},
		"[5 5 5 5 5 5 5 5 5 5 5]": {try, 5},
	} {
		s := steadySearch(nil)
		s.exactRounds = c.exactRounds
		c.run(s)
		var rounds []int
		for _, d := range s.candidates {
			rounds = append(rounds, len(d.trials))
		}
		if got := fmt.Sprint(rounds); got != want {
			t.Errorf("the candidates ran for %s rounds, want %s", got, want)
		}
	}
}

// Both candidates are winners after four rounds, and the fifth is for one alone.
func TestAWinnerThatIsCutFromExactRoundsIsDroppedForTheOneThatBeatIt(t *testing.T) {
	s := steadySearch(effects{"good": faster(1.5), "best": faster(2)})
	s.exactRounds = 5
	sides := s.enter([]Candidate{given("good"), given("best")})
	s.decideInExactRounds(sides, schedule{2, 2, 2, 2, 1})
	if good, best := sides[0], sides[1]; good.isFinalist || good.droppedFor != best {
		t.Errorf("%+v", good)
	}
}

// The first finalist has had its four rounds. Each further round has room for the base and one other.
func TestAConfirmationGoesOnOnlyWithFinalistsThatNeedItAndHaveMissedNoRound(t *testing.T) {
	s := steadySearch(nil)
	finalists := s.enter([]Candidate{given("settled"), given("open"), given("late")})
	s.screen("", finalists[:1], givenSchedule, 4)
	leaveTimeFor(s, 2)
	settled, open, late := stepsOf(s, "settled"), stepsOf(s, "open"), stepsOf(s, "late")
	s.confirm(finalists)
	if *settled != nil || *late != nil || !saysExactly(*open, "round 1", "round 2", "round 3", "round 4") {
		t.Errorf("the steps were %q, %q and %q", *settled, *open, *late)
	}
}

func TestAFinalistThatFailsGetsNoMoreRounds(t *testing.T) {
	d := assessed("a")
	d.trials = d.trials[:1]
	d.failure = "crashed"
	if newSearch(bench{}, advice.NoGoal, 0).needsAnotherRound(d) {
		t.Error("it needs another round")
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
