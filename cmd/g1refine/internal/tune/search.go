package tune

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

// bench is all that a search knows of the command and the directory.
type bench struct {
	// trial returns a candidate's trial in a round, and runs it if it is not stored.
	// step tells the user what the trial is for.
	trial func(c Candidate, round int, step string) (*trial, error)
	// storedRounds returns the rounds, from earlier uses of the directory, that both a candidate and the base finished.
	storedRounds func(c Candidate) []int
	// newRound returns a number that no round has had.
	newRound func() int
	timeLeft func() time.Duration
}

var errOutOfTime = errors.New("out of time")

// side is the base or a candidate, with the trials that it is judged by.
type side struct {
	Candidate
	trials []*trial
	// assessment compares those trials with the base's. It is brought up to date after each round.
	assessment compare.Assessment
	// unusedRounds are the stored rounds that the side has yet to use.
	unusedRounds []int
	// failure is "" unless a trial failed, which ends the side.
	failure failure
	// isFinalist means that the side may be kept.
	isFinalist bool
	// droppedFor, if not nil, is the side that made this one needless.
	droppedFor *side
}

func (d *side) hasRun(round int) bool {
	return slices.ContainsFunc(d.trials, func(t *trial) bool { return t.round == round })
}

func (d *side) hasFailed() bool { return d.failure != "" }

// search decides which trials to run. A list of sides in its methods never includes the base.
type search struct {
	bench
	goal advice.Goal
	// exactRounds, if not 0, is how many rounds the user asked for.
	exactRounds int

	base       *side
	candidates []*side
	// openRound is the round of the base's first trial, until candidates have joined it. It is 0 if that was stored.
	openRound int
	// newRounds counts the rounds that were run, and trialCount the trials that were run or read.
	newRounds, trialCount int
	// hasDecimalComma means that some score has shown that the command writes 1.5 as 1,5.
	hasDecimalComma bool
	// wasCutShort means that some trial was left out for lack of time.
	wasCutShort bool
	// err, once set, ends the search.
	err error
}

func newSearch(b bench, goal advice.Goal, exactRounds int) *search {
	return &search{bench: b, goal: goal, exactRounds: exactRounds, base: &side{}}
}

const (
	// decisiveRounds is the fewest rounds that can tell a change from noise.
	decisiveRounds = 4
	// mostRounds is where a doubt that remains is not worth more rounds.
	mostRounds = 30
	// A search combines candidates this many times, and makes at most so many new ones each time.
	combiningSteps, mostCombinations = 2, 4
)

// A schedule says how many candidates may run in each round of a screening. Its last number holds for any later round.
type schedule []int

const everyone = math.MaxInt

var (
	// One trial says little, so the first cut is mild.
	singlesSchedule      = schedule{everyone, 10, 6, 4}
	combinationsSchedule = schedule{everyone, 3, 2}
	// The user's own candidates are never cut during the screening.
	givenSchedule = schedule{everyone}
)

// leastRounds returns how many rounds every finalist gets.
func (s *search) leastRounds() int { return cmp.Or(s.exactRounds, decisiveRounds) }

// try tests the user's own candidates.
func (s *search) try(candidates []Candidate) {
	sides := s.enter(candidates)
	if s.exactRounds > 0 {
		s.decideInExactRounds(sides, givenSchedule)
		return
	}
	if len(sides) > 1 {
		sides = s.screen("trying", sides, givenSchedule, decisiveRounds)
	}
	// A candidate that is alone was not chosen for its trials, so they still count.
	if len(sides) > 1 {
		sides = s.chooseFinalists(sides)
	}
	s.confirm(sides)
}

// explore finds the best that the tuning options can do, alone and together. optionsFor returns those that suit a run.
func (s *search) explore(optionsFor func(*result.Run) []Candidate) {
	singles := s.enter(optionsFor(s.base.trials[0].run))
	if s.exactRounds > 0 {
		s.decideInExactRounds(singles, singlesSchedule)
		return
	}
	contenders := s.screen("screening", singles, singlesSchedule, len(singlesSchedule))
	for range combiningSteps {
		combinations := s.enter(s.combine(contenders, singles, optionsFor))
		survivors := s.screen("combining", combinations, combinationsSchedule, len(combinationsSchedule))
		contenders = append(contenders, filter(survivors, (*side).hasTrials)...)
	}
	finalists := s.chooseFinalists(contenders)
	s.confirm(finalists)
	s.preferFewerFlags(finalists)
}

func (d *side) hasTrials() bool { return len(d.trials) > 0 }

// combine returns new candidates that build on the best of the contenders, the likeliest first.
func (s *search) combine(contenders, singles []*side, optionsFor func(*result.Run) []Candidate) []Candidate {
	leaders := s.shortlist(contenders)
	if len(leaders) == 0 {
		return nil
	}
	best := leaders[0]
	next := best.bolderVariants()
	for _, partner := range s.rank(singles) {
		if s.isSteadilyBetter(partner, s.base) && best.canAdd(partner.Candidate) {
			next = append(next, best.plus(partner.Candidate))
		}
	}
	for _, other := range leaders[1:] {
		next = append(next, other.bolderVariants()...)
	}
	// One cost can hide another. For example, workers look idle between pauses that come back to back. So the best
	// candidate's own run may call for options that the base's did not.
	for _, option := range optionsFor(best.trials[0].run) {
		// Young sizes follow the measured one, so every run would give new ones.
		isNew := !s.hasEntered(option) && option.changes[0].knob != jvmflags.KnobYoungSize
		if isNew && best.canAdd(option) {
			next = append(next, best.plus(option))
		}
	}
	next = slices.DeleteFunc(next, s.hasEntered)
	return next[:min(len(next), mostCombinations)]
}

// screen runs sides for some rounds, cuts them as the schedule says, and returns those that are left.
// It leaves enough time for a confirmation. If there is no time for even one round, it returns them all.
func (s *search) screen(step string, sides []*side, sizes schedule, rounds int) []*side {
	for i := range rounds {
		next := s.fit(s.survivors(sides, sizes.size(i)), s.trialsLeft()-s.confirmationTrials())
		if len(next) == 0 {
			break
		}
		sides = next
		s.runRound(fmt.Sprintf("%s, round %d of %d", step, i+1, rounds), sides)
	}
	return slices.DeleteFunc(slices.Clone(sides), (*side).hasFailed)
}

func (sizes schedule) size(round int) int { return sizes[min(round, len(sizes)-1)] }

// confirmationTrials returns how many trials to save for the confirmation: a third of all that fit in the time, and at
// least enough for one finalist.
func (s *search) confirmationTrials() int {
	return max(2*decisiveRounds, (s.trialCount+s.trialsLeft())/3)
}

// decideInExactRounds runs the number of rounds that the user asked for, and lets those same rounds decide.
// The choice among the candidates is then allowed for by a stricter test: see [compare.Side.Rivals].
func (s *search) decideInExactRounds(sides []*side, sizes schedule) {
	for i := range s.exactRounds {
		laterTrials := 2 * (s.exactRounds - i - 1) // enough for the base and one candidate
		next := s.fit(s.survivors(sides, sizes.size(i)), max(s.trialsLeft()-laterTrials, min(2, s.trialsLeft())))
		if len(next) == 0 {
			break
		}
		sides = next
		s.runRound(fmt.Sprintf("round %d of %d", i+1, s.exactRounds), sides)
	}
	for _, d := range filter(sides, (*side).hasTrials) {
		d.isFinalist = true
	}
	s.noteBeaten(sides)
}

// confirm gives each finalist the decisive rounds, and more while the answer for it is in doubt.
func (s *search) confirm(finalists []*side) {
	for _, d := range finalists {
		d.isFinalist = true
	}
	for sides := finalists; s.err == nil; {
		sides = s.fit(filter(sides, s.needsAnotherRound), s.trialsLeft())
		if len(sides) == 0 {
			return
		}
		s.runRound(fmt.Sprintf("confirming, round %d", len(sides[0].trials)+1), sides)
	}
}

func (s *search) needsAnotherRound(d *side) bool {
	rounds := len(d.trials)
	if d.hasFailed() || rounds >= mostRounds {
		return false
	}
	// Rounds alternate in their order, so only an even number of them is fair.
	return rounds < decisiveRounds || rounds%2 == 1 || s.isInDoubt(d)
}

func (s *search) hasEntered(c Candidate) bool {
	return slices.ContainsFunc(s.candidates, func(d *side) bool { return d.label() == c.label() })
}

// enter makes a side of each candidate that has none yet, and returns those sides.
func (s *search) enter(candidates []Candidate) []*side {
	var sides []*side
	for _, c := range candidates {
		if s.hasEntered(c) {
			continue
		}
		d := &side{Candidate: c, unusedRounds: s.storedRounds(c)}
		s.candidates = append(s.candidates, d)
		sides = append(sides, d)
	}
	return sides
}

// runRound gives each of the sides one more trial, and assesses it again. A side that has a stored round uses that,
// with the base's trial of the same round. The others share a new round.
func (s *search) runRound(step string, sides []*side) {
	toRun := []*side{s.base}
	for _, d := range sides {
		if len(d.unusedRounds) == 0 {
			toRun = append(toRun, d)
			continue
		}
		s.take(s.base, d.unusedRounds[0], step)
		s.take(d, d.unusedRounds[0], step)
		d.unusedRounds = d.unusedRounds[1:]
	}
	if len(toRun) > 1 {
		round := s.openRound
		if round == 0 {
			round = s.newRound()
		}
		s.openRound = 0
		s.newRounds++
		// Every other round is in reverse, so that a machine that gets steadily faster or slower favours no side.
		if s.newRounds%2 == 0 {
			slices.Reverse(toRun)
		}
		for _, d := range toRun {
			s.take(d, round, step)
		}
	}
	base := s.measured(s.base)
	for _, d := range sides {
		d.assessment = compare.Assess(base, s.measured(d))
	}
}

// take gives a side its trial in a round, unless it has that already.
func (s *search) take(d *side, round int, step string) {
	if s.err != nil || d.hasRun(round) {
		return
	}
	t, err := s.trial(d.Candidate, round, step)
	fault, isFailure := errors.AsType[failure](err)
	switch {
	case isFailure && d != s.base:
		d.failure = fault
	case err != nil:
		s.err = err
	default:
		s.add(d, t)
	}
}

func (s *search) add(d *side, t *trial) {
	d.trials = append(d.trials, t)
	s.trialCount++
	if t.score != nil && t.score.provesDecimalComma() {
		s.hasDecimalComma = true
	}
}

// fit returns as many of the sides as a round of so many trials has room for, the base's trial included.
// A side with a stored round takes no time, and always fits. If any side is left out, fit sets wasCutShort.
func (s *search) fit(sides []*side, trials int) []*side {
	var fitting []*side
	room := trials - 1
	for _, d := range sides {
		switch {
		case len(d.unusedRounds) > 0:
			fitting = append(fitting, d)
		case room > 0:
			room--
			fitting = append(fitting, d)
		default:
			s.wasCutShort = true
		}
	}
	return fitting
}

// trialsLeft returns how many more trials fit in the time, if they take a little longer than the base's have so far.
func (s *search) trialsLeft() int {
	const margin = 1.1
	if s.err != nil {
		return 0
	}
	var totalSeconds float64
	for _, t := range s.base.trials {
		totalSeconds += t.Seconds
	}
	meanSeconds := totalSeconds / float64(len(s.base.trials))
	return int(min(s.timeLeft().Seconds()/(margin*meanSeconds), math.MaxInt32/2))
}

// measured returns a side's trials in the form that package compare takes.
func (s *search) measured(d *side) compare.Side {
	measured := compare.Side{Label: d.label(), Flags: d.args(), Rounds: []int{}}
	if d.hasFailed() {
		return measured
	}
	if s.exactRounds > 0 {
		measured.Rivals = max(0, len(filter(s.candidates, (*side).hasTrials))-1)
	}
	for _, t := range d.trials {
		measured.Runs = append(measured.Runs, t.run)
		measured.Rounds = append(measured.Rounds, t.round)
		measured.RunSeconds = append(measured.RunSeconds, t.Seconds)
		if t.score == nil {
			continue
		}
		if measured.Score == nil {
			measured.Score = &compare.Score{Unit: t.score.unit, LowerIsBetter: t.score.lowerIsBetter}
		}
		measured.Score.Values = append(measured.Score.Values, t.score.number(s.hasDecimalComma))
	}
	// If --for ended every trial, their lengths say nothing about speed.
	endedByItself := func(t *trial) bool { return !t.WasStopped }
	if !slices.ContainsFunc(d.trials, endedByItself) {
		measured.RunSeconds = nil
	}
	return measured
}

// filter returns a new list of the elements for which keep is true.
func filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !keep(element) })
}
