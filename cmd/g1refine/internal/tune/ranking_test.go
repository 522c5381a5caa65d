package tune

import (
	"fmt"
	"slices"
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

func TestWithoutAGoalALargeLossThatMayBeNoiseLeavesASideAWinner(t *testing.T) {
	loss := unclear(median, -0.5)
	loss.GainInThresholds = -5
	if !newSearch(bench{}, advice.NoGoal, 0).isWinner(assessed("a", clearly(cpu, 0.1), loss)) {
		t.Error("it is no winner")
	}
}

func TestWinnersAreInTheOrderOfTheGoal(t *testing.T) {
	sides := []*side{assessed("fast", clearly(speed, 0.1), clearly(cpu, 0.1)), assessed("cheap", clearly(cpu, 0.3))}
	for goal, want := range map[advice.Goal]string{advice.NoGoal: "fast cheap", advice.CPU: "cheap fast"} {
		if got := namesOfSides(newSearch(bench{}, goal, 0).winners(sides)); got != want {
			t.Errorf("for the goal %q: got %q, want %q", goal, got, want)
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

// scoring returns a trial of which only its round and its score are known.
func scoring(round int, text string) *trial {
	return &trial{round: round, run: &result.Run{}, score: &score{text: text}}
}

func TestSteadilyBetterMeansFourRoundsOfFive(t *testing.T) {
	// The rival scores 100 in each round. Half of a worthwhile gain is 2.5% of the larger score.
	for scores, want := range map[string]bool{
		"103 103 103 103 90": true, "103 103 103 102 90": false, "150 150 150 90": false, "150 150": true, "150": false,
	} {
		s := newSearch(bench{}, advice.Throughput, 0)
		d := &side{}
		for round, text := range strings.Fields(scores) {
			s.add(s.base, scoring(round, "100"))
			s.add(d, scoring(round, text))
		}
		if got := s.isSteadilyBetter(d, s.base); got != want {
			t.Errorf("%s: %v", scores, got)
		}
	}
}

// A gain of 1 in 40 is exactly half of the 5% that are worthwhile.
func TestHalfOfAWorthwhileGainWinsARound(t *testing.T) {
	s := newSearch(bench{}, advice.Throughput, 0)
	d := &side{}
	for round := range 2 {
		s.add(s.base, scoring(round, "39"))
		s.add(d, scoring(round, "40"))
	}
	if !s.isSteadilyBetter(d, s.base) {
		t.Error("it is not steadily better")
	}
}

func TestGainsInDifferentFiguresDoNotAddUpToSteadiness(t *testing.T) {
	inTurn := []func(*figures){faster(1.05), shorterPauses}
	s := steadySearch(effects{"a": func(f *figures) {
		inTurn[0](f)
		slices.Reverse(inTurn)
	}})
	sides := s.screen("", s.enter([]Candidate{given("a")}), givenSchedule, 4)
	if s.isSteadilyBetter(sides[0], s.base) {
		t.Error("a side that gained speed in two rounds and pause time in the other two is steadily better")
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

// Two rounds are too few to make a winner. There is then room for 4 rounds of the base and two finalists.
func TestSidesThatGainedInEveryRoundNeedNoMoreTimeThanWinners(t *testing.T) {
	s := steadySearch(effects{"a": faster(2), "b": faster(1.5)})
	s.goal = advice.Throughput
	sides := s.screen("", s.enter([]Candidate{given("a"), given("b")}), givenSchedule, 2)
	leaveTimeFor(s, 12)
	if got := namesOfSides(s.chooseFinalists(sides)); got != "a b" {
		t.Error(got)
	}
}

// Eight rounds of the base and two finalists are 24 trials.
func TestASideThatGainedInEveryRoundGoesBeforeOneThatOnlySeemsBetter(t *testing.T) {
	for trials, want := range map[int]string{23: "steady", 24: "steady lucky"} {
		s := steadySearch(effects{"steady": faster(1.1)})
		s.goal = advice.Throughput
		sides := s.screen("", s.enter([]Candidate{given("steady")}), givenSchedule, 2)
		lucky := assessed("lucky", unclear(speed, 0.9))
		lucky.trials = []*trial{{round: 9}}
		leaveTimeFor(s, trials)
		if got := namesOfSides(s.chooseFinalists(append(sides, lucky))); got != want {
			t.Errorf("with room for %d trials: got %q, want %q", trials, got, want)
		}
	}
}

// Four rounds of the base and one finalist are 8 trials.
func TestAWinnerIsNotNotedAsBeatenByOneThatHadNoTime(t *testing.T) {
	for trials, want := range map[int]bool{7: false, 8: true} {
		s := steadySearch(nil)
		leaveTimeFor(s, trials)
		best, good := assessed("best", clearly(cpu, 0.3)), assessed("good", clearly(cpu, 0.2))
		s.candidates = []*side{best, good}
		s.chooseFinalists(s.candidates)
		if got := good.droppedFor == best; got != want {
			t.Errorf("with room for %d trials: got %v", trials, got)
		}
	}
}

func TestABeatenWinnerIsNoFinalistHoweverMuchTimeThereIs(t *testing.T) {
	s := steadySearch(nil)
	leaveTimeFor(s, 1000)
	s.candidates = []*side{assessed("good", clearly(cpu, 0.2)), assessed("best", clearly(cpu, 0.3))}
	if got := namesOfSides(s.chooseFinalists(s.candidates)); got != "best" {
		t.Errorf("the finalists are %q", got)
	}
}

func TestASideThatWasCutBecomesAFinalistOnlyAsPartOfACombination(t *testing.T) {
	part, cut := assessed("a", clearly(cpu, 0.1)), assessed("cut", clearly(speed, 0.5))
	whole := assessed("", clearly(cpu, 0.3))
	whole.Candidate = part.plus(given("b"))
	s := steadySearch(nil)
	s.candidates = []*side{part, cut, whole}
	if got := s.chooseFinalists([]*side{whole}); !slices.Equal(got, []*side{whole, part}) {
		t.Errorf("the finalists are %q", namesOfSides(got))
	}
}

// Four rounds of the base and one finalist are 8 trials.
func TestWithoutAScreeningOnlyTheLikeliestCandidateIsAFinalist(t *testing.T) {
	two := []Candidate{given("a"), given("b")}
	for _, c := range []struct {
		candidates []Candidate
		trials     int
		want       string
	}{{two, 100, "a"}, {two, 8, "a"}, {two, 7, ""}, {nil, 100, ""}} {
		s := steadySearch(nil)
		leaveTimeFor(s, c.trials)
		if got := namesOfSides(s.chooseFinalists(s.enter(c.candidates))); got != c.want {
			t.Errorf("of %d candidates, with room for %d trials: got %q", len(c.candidates), c.trials, got)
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
		goal    advice.Goal
		effects effects
		want    bool
	}{
		"the second flag adds nothing": {advice.NoGoal, effects{"a": faster(2)}, false},
		"the second flag adds speed":   {advice.NoGoal, effects{"a": faster(2), "b": faster(1.1)}, true},
		"the second flag undoes it":    {advice.NoGoal, effects{"a": faster(2), "b": faster(0.5)}, false},
		"the part is not proved":       {advice.NoGoal, nil, true},
		"the part serves another goal": {advice.Throughput, effects{"a": shorterPauses}, true},
	} {
		s := steadySearch(c.effects)
		s.goal = c.goal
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

// The user has no goal, and the side may save 10% of the CPU time.
func TestARivalSettlesTheQuestionOfCPUTimeOnlyByItsOwnCPUTime(t *testing.T) {
	for want, rival := range map[bool]*side{
		false: assessed("cheaper, with longer pauses", clearly(cpu, 0.2), clearly(median, -0.3)),
		true:  assessed("faster, but hardly cheaper", clearly(cpu, 0.06), clearly(speed, 0.5)),
	} {
		rival.isFinalist = true
		s := newSearch(bench{}, advice.NoGoal, 0)
		s.candidates = []*side{rival}
		if got := s.mayProveBest(assessed("d", unclear(cpu, 0.1)), advice.CPU); got != want {
			t.Errorf("beside one that is %s: got %v", rival.label(), got)
		}
	}
}

func TestRoundsThatTheRivalLacksDoNotCountTowardsSteadiness(t *testing.T) {
	s := newSearch(bench{}, advice.Throughput, 0)
	d := &side{}
	for round := range 5 {
		s.add(d, scoring(round, "150"))
	}
	for round := range 2 {
		s.add(s.base, scoring(round, "100"))
	}
	if !s.isSteadilyBetter(d, s.base) {
		t.Error("a side that won both shared rounds is not steadily better")
	}
}
