package tune

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
)

// bench is all that a search knows of the command and the directory.
type bench struct {
	// trial returns a candidate's run in a round, and does that run if it is not stored. Step says what it is for.
	trial func(c Candidate, round int, step string) (*trial, error)
	// storedRounds are those of earlier sittings in which both a candidate and the base came to an end.
	storedRounds func(c Candidate) []int
	// newRound returns a number that no round has had.
	newRound func() int
	timeLeft func() time.Duration
}

var errOutOfTime = errors.New("out of time")

// side is a candidate with the runs that it is judged by.
type side struct {
	Candidate
	trials []*trial
	// stored are the rounds of earlier sittings that it has yet to use.
	stored  []int
	failure failure
	// isFinalist says that its runs had no part in choosing it.
	isFinalist bool
	standings  map[compare.Goal]compare.Standing
}

func (d *side) hasRun(round int) bool {
	return slices.ContainsFunc(d.trials, func(t *trial) bool { return t.round == round })
}

func (s *search) hasEntered(c Candidate) bool {
	return slices.ContainsFunc(s.sides, func(other *side) bool { return other.label() == c.label() })
}

func (s *search) enter(candidates []Candidate) (field []*side) {
	for _, c := range candidates {
		if !s.hasEntered(c) {
			field = append(field, &side{Candidate: c, stored: s.storedRounds(c)})
			s.sides = append(s.sides, field[len(field)-1])
		}
	}
	return field
}

// round gives each side a run, with one of the base from the same sitting. Every other
// round is in reverse, so that a steady drift favours no side.
func (s *search) round(step string, field []*side) {
	base, fresh := s.sides[0], []*side{s.sides[0]}
	for _, d := range field {
		if len(d.stored) == 0 {
			fresh = append(fresh, d)
			continue
		}
		s.take(base, d.stored[0], step)
		s.take(d, d.stored[0], step)
		d.stored = d.stored[1:]
	}
	if len(fresh) > 1 {
		round := s.openRound
		if s.openRound = 0; round == 0 {
			round = s.newRound()
		}
		if s.freshRounds++; s.freshRounds%2 == 0 {
			slices.Reverse(fresh)
		}
		for _, d := range fresh {
			s.take(d, round, step)
		}
	}
	for _, d := range field {
		d.standings = compare.Stand(s.compared(base), s.compared(d), s.goal.Wanted())
	}
}

func (s *search) take(d *side, round int, step string) {
	if s.err != nil || d.hasRun(round) {
		return
	}
	t, err := s.trial(d.Candidate, round, step)
	if fault, isFailure := errors.AsType[failure](err); isFailure && d != s.sides[0] {
		d.failure = fault
	} else if s.err = err; err == nil {
		s.add(d, t)
	}
}

func (s *search) add(d *side, t *trial) {
	d.trials = append(d.trials, t)
	s.hasDecimalComma = s.hasDecimalComma || t.score != nil && t.score.provesDecimalComma()
}

// fit cuts a field to a round of so many runs, the base's among them. A stored run takes no time.
func (s *search) fit(field []*side, runs int) []*side {
	return slices.DeleteFunc(slices.Clone(field), func(d *side) bool {
		if len(d.stored) > 0 {
			return false
		}
		runs--
		s.isOutOfTime = s.isOutOfTime || runs < 1
		return runs < 1
	})
}

// runsLeft is how many more fit in the time, if they take a little longer than the base's have.
func (s *search) runsLeft() int {
	if s.err != nil {
		return 0
	}
	var seconds float64
	for _, t := range s.sides[0].trials {
		seconds += t.Seconds / float64(len(s.sides[0].trials))
	}
	return int(min(s.timeLeft().Seconds()/(1.1*seconds), math.MaxInt32))
}

// spareRuns is what a screening may use. The rest is to confirm one side, with some rounds over.
func (s *search) spareRuns() int {
	return s.runsLeft() - 2*min(s.mostRounds, s.leastRounds+s.freshRounds/2)
}

func (s *search) compared(d *side) compare.Side {
	compared := compare.Side{Label: d.label(), Flags: d.options(), Rounds: []int{}}
	switch {
	case d.failure != "":
		compared.Failure = fmt.Sprintf("The command %s.", d.failure)
		return compared
	case d.isFinalist || d == s.sides[0]:
	case len(d.trials) == 0:
		compared.Dropped = "There was no time to try it."
	default:
		compared.Dropped = fmt.Sprintf("It was dropped after %s.", units.Plural(len(d.trials), "round"))
	}
	for _, t := range d.trials {
		compared.Runs, compared.Rounds = append(compared.Runs, t.run), append(compared.Rounds, t.round)
		compared.RunTimes = append(compared.RunTimes, t.Seconds)
		if t.score != nil {
			compared.Score = cmp.Or(compared.Score, &compare.Score{Unit: t.score.unit, LowerIsBetter: t.score.lowerIsBetter})
			compared.Score.Values = append(compared.Score.Values, t.score.read(s.hasDecimalComma))
		}
	}
	if !slices.ContainsFunc(d.trials, func(t *trial) bool { return !t.WasStopped }) {
		compared.RunTimes = nil
	}
	return compared
}
