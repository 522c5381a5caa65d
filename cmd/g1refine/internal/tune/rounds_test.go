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

// turning returns a candidate that turns a knob to the first of the values, and has the others as bolder ones.
func turning(knob jvmflags.Knob, values ...string) Candidate {
	var changes []*change
	for _, value := range values {
		changes = append(changes, &change{knob: knob, args: []string{value}})
	}
	return mildestFirst(changes)[0]
}

// Any knobs will do, as long as they differ from each other and from the young generation's size.
var knobA, knobB, knobC = jvmflags.ShrinkCards.Knob, jvmflags.GrowRegions.Knob, jvmflags.TenureSooner.Knob

// sortedLabels writes each candidate as its sorted arguments, joined by "+".
func sortedLabels(candidates []Candidate) string {
	var labels []string
	for _, c := range candidates {
		labels = append(labels, strings.Join(slices.Sorted(slices.Values(c.args())), "+"))
	}
	return strings.Join(labels, " ")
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

// A winner needs room for 4 rounds with the base. A side that only may gain needs room for 8 rounds of all finalists.
func TestWinnersBecomeFinalistsFirstWhenTimeIsShort(t *testing.T) {
	for _, c := range []struct {
		trials     int
		hasWinners bool
		want       string
	}{
		{7, true, ""},
		{8, true, "cheap"},
		{11, true, "cheap"},
		{12, true, "cheap calm"},
		{31, true, "cheap calm"},
		{32, true, "cheap calm lucky"},
		{8, false, "lucky"},
		{23, false, "lucky"},
		{24, false, "lucky cheap"},
	} {
		s := steadySearch(nil)
		leaveTimeFor(s, c.trials)
		s.candidates = []*side{assessed("lucky", unclear(speed, 0.5)), assessed("cheap", unclear(cpu, 0.3))}
		if c.hasWinners {
			s.candidates[1] = assessed("cheap", clearly(cpu, 0.3))
			s.candidates = append(s.candidates, assessed("calm", clearly(median, 0.3)))
		}
		for _, d := range s.candidates {
			d.trials = []*trial{{round: 9}}
		}
		finalists := s.chooseFinalists(s.candidates)
		if got := namesOfSides(finalists); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
		for _, d := range finalists {
			if d.hasTrials() || d.assessment.IsTested() {
				t.Errorf("%s keeps what it showed in the screening", d.label())
			}
		}
	}
}

func TestTheShortlistHasTwoSidesForAGoalAndOtherwiseOneForEach(t *testing.T) {
	failed := assessed("failed", unclear(cpu, 0.9))
	failed.failure = "crashed"
	sides := []*side{
		assessed("third", unclear(cpu, 0.1)), assessed("second", unclear(cpu, 0.2)), failed,
		assessed("first", unclear(cpu, 0.3)), assessed("fast", unclear(speed, 0.06)),
	}
	for goal, want := range map[advice.Goal]string{advice.CPU: "first second", advice.NoGoal: "first fast"} {
		if got := namesOfSides(newSearch(bench{}, goal, 0).shortlist(sides)); got != want {
			t.Errorf("for the goal %q: got %q, want %q", goal, got, want)
		}
	}
}

func TestACombinationIsConfirmedBesideOneOfItsParts(t *testing.T) {
	weak, strong := assessed("weak", unclear(cpu, 0.1)), assessed("strong", unclear(cpu, 0.2))
	whole := &side{Candidate: weak.plus(strong.Candidate)}
	s := newSearch(bench{}, advice.CPU, 0)
	s.candidates = []*side{weak, strong, whole, assessed("other", unclear(cpu, 0.9))}
	if got := namesOfSides(s.withParts([]*side{whole})[1:]); got != "strong" {
		t.Errorf("alone, it is joined by %q", got)
	}
	if got := namesOfSides(s.withParts([]*side{whole, weak})[1:]); got != "weak" {
		t.Errorf("with a part, it is joined by %q", got)
	}
}

func TestACombinationIsDroppedOnlyForAProvedPartThatDidAsWell(t *testing.T) {
	for name, c := range map[string]struct {
		effects effects
		want    bool
	}{
		"the second flag adds nothing": {effects{"a": faster(2)}, false},
		"the second flag adds speed":   {effects{"a": faster(2), "b": faster(1.1)}, true},
		"the part is not proved":       {nil, true},
	} {
		s := steadySearch(c.effects)
		part := turning(knobA, "a")
		finalists := s.enter([]Candidate{part, part.plus(turning(knobB, "b"))})
		s.confirm(finalists)
		s.preferFewerFlags(finalists)
		whole := finalists[1]
		if whole.isFinalist != c.want || (whole.droppedFor == nil) != c.want || !finalists[0].isFinalist {
			t.Errorf("%s: %+v", name, whole)
		}
	}
}

func TestAWinnerIsNotedAsBeatenOnlyByAFinalistThatIsAWinner(t *testing.T) {
	best, beaten := assessed("best", clearly(cpu, 0.3)), assessed("beaten", clearly(cpu, 0.2))
	trade := assessed("trade", clearly(cpu, 0.9), clearly(median, -0.5))
	other, plain := assessed("other", clearly(median, 0.2)), assessed("plain")
	s := newSearch(bench{}, advice.NoGoal, 0)
	s.candidates = []*side{trade, best, beaten, other, plain}
	s.noteBeaten([]*side{trade, best})
	noted := filter(s.candidates, func(d *side) bool { return d.droppedFor != nil })
	if namesOfSides(noted) != "beaten" || beaten.droppedFor != best {
		t.Errorf("noted as beaten: %q", namesOfSides(noted))
	}
}

// After 15 rounds, only a side that could be kept is still in doubt.
func TestDoubtEndsWhenASideCannotBeKeptOrAnotherIsProvedAsGood(t *testing.T) {
	mayGain := []compare.Change{unclear(cpu, 0.1)}
	tradeOff := []compare.Change{unclear(cpu, 0.1), clearly(median, -0.3)}
	for name, c := range map[string]struct {
		goal            advice.Goal
		changes         []compare.Change
		rival           compare.Change
		isRivalFinalist bool
		want            bool
	}{
		"a trade-off":              {advice.NoGoal, tradeOff, compare.Change{}, false, false},
		"a trade-off for the goal": {advice.CPU, tradeOff, compare.Change{}, false, true},
		"a faster trade-off": {
			advice.NoGoal, []compare.Change{unclear(speed, 0.05), clearly(median, -0.3)}, compare.Change{}, false, true,
		},
		"too small a gain":     {advice.CPU, []compare.Change{unclear(cpu, 0.049)}, compare.Change{}, false, false},
		"a small, clear gain":  {advice.CPU, []compare.Change{clearly(cpu, 0.049)}, compare.Change{}, false, true},
		"an equal rival":       {advice.CPU, mayGain, clearly(cpu, 0.1), true, false},
		"a weaker rival":       {advice.CPU, mayGain, clearly(cpu, 0.09), true, true},
		"an unproved rival":    {advice.CPU, mayGain, unclear(cpu, 0.5), true, true},
		"a rival that dropped": {advice.CPU, mayGain, clearly(cpu, 0.5), false, true},
	} {
		d, rival := assessed("d", c.changes...), assessed("rival", c.rival)
		d.trials = make([]*trial, 15)
		rival.isFinalist = c.isRivalFinalist
		s := newSearch(bench{}, c.goal, 0)
		s.candidates = []*side{rival}
		if got := s.isInDoubt(d); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRoundsThatTheRivalLacksDoNotCountTowardsSteadiness(t *testing.T) {
	s := newSearch(bench{}, advice.Throughput, 0)
	d := &side{}
	for round := range 5 {
		s.add(d, &trial{round: round, run: &result.Run{}, score: &score{text: "150"}})
	}
	for round := range 2 {
		s.add(s.base, &trial{round: round, run: &result.Run{}, score: &score{text: "100"}})
	}
	if !s.isSteadilyBetter(d, s.base) {
		t.Error("a side that won both shared rounds is not steadily better")
	}
}

func TestWithoutAScreeningOnlyTheLikeliestCandidateIsAFinalist(t *testing.T) {
	s := steadySearch(nil)
	if got := namesOfSides(s.chooseFinalists(s.enter([]Candidate{given("a"), given("b")}))); got != "a" {
		t.Error(got)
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
