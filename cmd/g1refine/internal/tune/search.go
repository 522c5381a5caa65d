package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

// search races candidates beside the base, and confirms the best on fresh runs.
type search struct {
	bench
	goal compare.Goal
	// A finalist gets the least rounds, and up to the most while the answer is in doubt.
	leastRounds, mostRounds int

	// sides has the base first.
	sides []*side
	// openRound is that of the base's first run, until candidates have joined it. It is 0 if that run was a stored one.
	openRound, freshRounds int
	hasDecimalComma        bool
	// err ends the search.
	err         error
	isOutOfTime bool
}

// newSearch takes the runs that decide on a side, or 0 for as many as that takes.
func newSearch(b bench, goal compare.Goal, runs int) *search {
	return &search{bench: b, goal: goal, leastRounds: cmp.Or(runs, decisiveRounds), mostRounds: cmp.Or(runs, mostRounds), sides: []*side{{}}}
}

// heat is a round of a screening: it is for the best few of those that have some merit.
type heat struct {
	few   int
	merit float64
}

var (
	everyone = heat{math.MaxInt, math.Inf(-1)}
	// One run says little, so the first cut is mild.
	screening = []heat{everyone, {11, -6}, {6, -1}, {4, 0}}
	combining = []heat{everyone, {3, 0}, {2, 1}}
)

const (
	// decisiveRounds is the fewest that can tell a change from noise.
	decisiveRounds = 4
	// mostRounds is where a doubt that remains is not worth more runs.
	mostRounds = 30
	// Each generation joins the best so far with other winners, or takes it further.
	generations, offspring = 2, 4
)

// try gives each candidate the same rounds. If one is then chosen among several, it must be confirmed.
func (s *search) try(candidates []Candidate) {
	field := s.enter(candidates)
	if len(field) > 1 {
		s.race("trying", field, slices.Repeat([]heat{everyone}, s.leastRounds))
		field = s.ranked(field, everyone)
	}
	if len(field) > 1 && s.leastRounds >= decisiveRounds {
		field = s.finalists()
	}
	s.confirm(field)
}

// explore finds the best that the levers for a run can do, alone and together.
func (s *search) explore(levers func(*result.Run) []Candidate) {
	singles := s.enter(levers(s.sides[0].trials[0].run))
	s.race("screening", singles, screening)
	for range generations {
		best := s.ranked(s.leading(), heat{1, 1})
		if best == nil {
			break
		}
		next := best[0].further()
		for _, winner := range s.ranked(singles, heat{math.MaxInt, 1}) {
			if s.beats(winner, s.sides[0]) {
				next = append(next, best[0].with(winner.Candidate)...)
			}
		}
		// One cost can hide another: workers are idle between pauses that come back to back.
		for _, lever := range slices.DeleteFunc(levers(best[0].trials[0].run), s.hasEntered) {
			if lever.moves[0].knob != youngKnob { // its sizes differ a little with every run
				next = append(next, best[0].with(lever)...)
			}
		}
		next = slices.DeleteFunc(next, s.hasEntered)
		s.race("combining", s.enter(next[:min(len(next), offspring)]), combining)
	}
	finalists := s.finalists()
	s.confirm(slices.Clone(finalists))
	// Fewer flags are better advice, where more did not show their worth.
	for _, d := range finalists {
		d.isFinalist = !slices.ContainsFunc(finalists, func(simpler *side) bool {
			return simpler.isPartOf(d.Candidate) && simpler.standings[s.goal].IsProved && !s.beats(d, simpler)
		})
	}
}

// beats reports whether a side served some goal better than a rival in nearly all of their rounds, which luck alone rarely does.
func (s *search) beats(d, rival *side) bool {
	rounds, wins := 0, map[compare.Goal]int{}
	for _, t := range d.trials {
		if rival.hasRun(t.round) {
			rounds++
			for goal, standing := range compare.Stand(s.compared(rival), s.compared(&side{trials: []*trial{t}}), s.goal.Wanted()) {
				if standing.Merit >= 0.5 {
					wins[goal]++
				}
			}
		}
	}
	return rounds > 1 && slices.ContainsFunc(s.goal.Wanted(), func(goal compare.Goal) bool { return wins[goal] >= rounds-rounds/5 })
}

func (s *search) race(step string, field []*side, heats []heat) {
	for i, h := range heats {
		// If most look bad after one round, the base's one run was lucky. That round still ranks them, but counts no further.
		next, regardless := s.ranked(field, h), s.ranked(field, heat{h.few, everyone.merit})
		if i == 1 && 2*len(next) < len(regardless) {
			field = afresh(s.fit(regardless, s.spareRuns()))
		} else {
			field = s.fit(next, s.spareRuns())
		}
		s.round(fmt.Sprintf("%s, round %d of %d", step, i+1, len(heats)), field)
	}
}

// merit is less for a side of several parts, so that one which adds nothing does not ride along by luck.
func (d *side) merit(goal compare.Goal) float64 {
	merit := d.standings[goal].Merit
	return merit - float64(max(0, len(d.moves)-1))*max(1, merit/10)
}

// ranked returns the best for each goal, then the second best for each, and so on.
func (s *search) ranked(field []*side, h heat) (ranked []*side) {
	for place := range field {
		for _, goal := range s.goal.Wanted() {
			d := slices.SortedStableFunc(slices.Values(field), func(a, b *side) int { return cmp.Compare(b.merit(goal), a.merit(goal)) })[place]
			if d.failure == "" && d.merit(goal) >= h.merit && !slices.Contains(ranked, d) {
				ranked = append(ranked, d)
			}
		}
	}
	return ranked[:min(len(ranked), h.few)]
}

// leading returns the sides that have stayed in the race for more than a round, or else all that have run.
func (s *search) leading() []*side {
	for _, least := range []int{2, 1} {
		if field := slices.DeleteFunc(slices.Clone(s.sides[1:]), func(d *side) bool { return len(d.trials) < least }); len(field) > 0 {
			return field
		}
	}
	return nil
}

// finalists are the best few, as time allows. They start afresh: the runs that chose them were lucky more often than not.
func (s *search) finalists() []*side {
	field := s.ranked(s.leading(), heat{max(2, len(s.goal.Wanted())-1), 1})
	for _, whole := range field { // a combination must be seen beside one of its parts
		isPart := func(d *side) bool { return d.isPartOf(whole.Candidate) }
		if !slices.ContainsFunc(field, isPart) {
			field = append(field, s.ranked(slices.DeleteFunc(s.leading(), func(d *side) bool { return !isPart(d) }), heat{1, 1})...)
		}
	}
	if s.leading() == nil { // there was no time to screen, so the likeliest gets what there is
		field = slices.Clone(s.sides[1:min(2, len(s.sides))])
	}
	return afresh(s.fit(field, s.runsLeft()/s.leastRounds))
}

func afresh(field []*side) []*side {
	for _, d := range field {
		d.trials = nil
	}
	return field
}

// confirm looks at the runs only after an even number of rounds, since those take turns in order.
func (s *search) confirm(field []*side) {
	for _, d := range field {
		d.isFinalist = true
	}
	for len(field) > 0 && s.err == nil {
		field = slices.DeleteFunc(field, func(d *side) bool {
			rounds := len(d.trials)
			return d.failure != "" || rounds >= s.mostRounds || rounds >= s.leastRounds && rounds%2 == 0 && !s.isInDoubt(d)
		})
		if field = s.fit(field, s.runsLeft()); len(field) > 0 {
			s.round(fmt.Sprintf("confirming, round %d", len(field[0].trials)+1), field)
		}
	}
}

// isInDoubt reports whether more rounds may yet make a side the best for a goal. Other goals than the user's get half as many.
func (s *search) isInDoubt(d *side) bool {
	return slices.ContainsFunc(s.goal.Wanted(), func(goal compare.Goal) bool {
		isSettled := slices.ContainsFunc(s.sides[1:], func(r *side) bool {
			return r.isFinalist && r.standings[goal].IsProved && r.merit(goal) >= d.merit(goal) && !d.isPartOf(r.Candidate)
		})
		return d.standings[goal].IsPromising && !isSettled && (goal == s.goal || len(d.trials) < s.mostRounds/2)
	})
}
