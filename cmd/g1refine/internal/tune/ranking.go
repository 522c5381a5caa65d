package tune

// This file decides which candidates stay in a search. The rule has three parts:
//
//  1. A winner is a candidate that is clearly better than the base in some figure, and clearly worse in none.
//     A winner is dropped only for another winner that beats it: one that is clearly better in each of the same
//     figures, and by at least as much. Winners rank first.
//  2. The other candidates are put in order three times: by their gain in speed, in CPU time, and in pauses. Each order
//     goes by its own figures alone. The best of each order rank next, then the second best of each, and so on.
//     With --goal there is only that goal's order.
//  3. A candidate that is clearly slower than the base ranks last.
//
// For example, suppose that A cuts pause time by 58% in all four rounds, and that its score is 1% lower. B's score is
// 8% higher, which may be noise. A is a winner, and B is the best by speed, so the ranking is A, B. No score of B's can
// push A out unless B also cuts pause time by as much.

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
)

// worthwhileGain is the least [advice.Goal.Gain] that is worth more rounds.
const worthwhileGain = 1

// isWinner reports whether a side is clearly better in something that the user wants, and clearly worse in nothing.
func (s *search) isWinner(d *side) bool {
	if d.assessment.Conclusion() != compare.ConclusionBetter {
		return false
	}
	return s.goal == advice.NoGoal || s.goal.IsGained(d.assessment)
}

// beats reports whether one winner is clearly better in every figure in which another is, and by at least as much.
func beats(a, b *side) bool {
	for _, gain := range b.assessment.Gains() {
		isAsLarge := func(own compare.Change) bool { return own.ID == gain.ID && own.Improvement >= gain.Improvement }
		if !slices.ContainsFunc(a.assessment.Gains(), isAsLarge) {
			return false
		}
	}
	return true
}

// winners returns the winners that no other beats, the best first. Of two that beat each other, the first stays.
func (s *search) winners(sides []*side) []*side {
	all := filter(sides, s.isWinner)
	slices.SortStableFunc(all, func(a, b *side) int { return s.goal.Compare(b.assessment, a.assessment) })
	var unbeaten []*side
	for _, d := range all {
		if !slices.ContainsFunc(unbeaten, func(other *side) bool { return beats(other, d) }) {
			unbeaten = append(unbeaten, d)
		}
	}
	return unbeaten
}

// noteBeaten notes in each winner that is no finalist which of the finalists beats it, so that the user can be told.
func (s *search) noteBeaten(finalists []*side) {
	for _, d := range filter(s.candidates, s.isWinner) {
		i := slices.IndexFunc(finalists, func(other *side) bool { return s.isWinner(other) && beats(other, d) })
		if i >= 0 && !slices.Contains(finalists, d) {
			d.droppedFor = finalists[i]
		}
	}
}

func (d *side) isClearlySlower() bool {
	return d.assessment.Of(compare.AspectSpeed).Effect == compare.EffectCost
}

// orderFor returns the sides that may serve a goal, with the largest gain first.
func orderFor(goal advice.Goal, sides []*side) []*side {
	order := filter(sides, func(d *side) bool { return !d.hasFailed() && !d.isClearlySlower() })
	slices.SortStableFunc(order, func(a, b *side) int {
		return cmp.Compare(goal.Gain(b.assessment), goal.Gain(a.assessment))
	})
	return order
}

// inTurns merges orders: the first of each, then the second of each, and so on. It names each side only once.
// Within a turn, the side with the largest gain comes first.
func (s *search) inTurns(orders [][]*side) []*side {
	var merged []*side
	for place := 0; ; place++ {
		var turn []*side
		for _, order := range orders {
			if place < len(order) {
				turn = append(turn, order[place])
			}
		}
		if turn == nil {
			return merged
		}
		merged = appendNew(merged, orderFor(s.goal, turn)...)
	}
}

// appendNew appends the sides that a list does not have yet.
func appendNew(list []*side, sides ...*side) []*side {
	for _, d := range sides {
		if !slices.Contains(list, d) {
			list = append(list, d)
		}
	}
	return list
}

// rank puts sides in order by the rule above, and leaves out the sides that have failed.
// Sides without a trial keep their order, in which the likeliest options are first.
func (s *search) rank(sides []*side) []*side {
	sides = filter(sides, func(d *side) bool { return !d.hasFailed() })
	var orders [][]*side
	for _, goal := range s.goal.Parts() {
		orders = append(orders, orderFor(goal, sides))
	}
	ranked := appendNew(s.winners(sides), s.inTurns(orders)...)
	return appendNew(ranked, sides...)
}

// survivors returns the best sides: so many, or all the winners if those are more.
func (s *search) survivors(sides []*side, size int) []*side {
	ranked := s.rank(sides)
	return ranked[:min(len(ranked), max(size, len(s.winners(sides))))]
}

// shortlist returns the sides that are worth more rounds, the best first: the winners, and for each goal the best one
// or two whose gain is large enough to matter.
func (s *search) shortlist(sides []*side) []*side {
	perGoal := 2
	if s.goal == advice.NoGoal {
		perGoal = 1
	}
	var orders [][]*side
	for _, goal := range s.goal.Parts() {
		order := filter(orderFor(goal, sides), func(d *side) bool { return goal.Gain(d.assessment) >= worthwhileGain })
		orders = append(orders, order[:min(len(order), perGoal)])
	}
	return appendNew(s.winners(sides), s.inTurns(orders)...)
}

// chooseFinalists returns the sides to confirm, and clears their trials: the trials that chose them were lucky more
// often than not.
//
// If time is short, it goes to the sides that have shown the most. The best side, the winners and the sides that gained
// in every round need room for the decisive rounds. Any other is added only if all finalists can have twice as many.
func (s *search) chooseFinalists(contenders []*side) []*side {
	if !slices.ContainsFunc(contenders, (*side).hasTrials) {
		// There was no time to screen, so the likeliest candidate gets what there is.
		return s.fit(contenders[:min(1, len(contenders))], s.trialsLeft()/decisiveRounds)
	}
	shortlist := s.withParts(s.shortlist(contenders))
	strong := filter(shortlist, func(d *side) bool { return s.isWinner(d) || s.isSteadilyBetter(d, s.base) })
	if len(strong) == 0 {
		strong = shortlist[:min(1, len(shortlist))]
	}
	finalists := s.fit(strong, s.trialsLeft()/decisiveRounds)
	finalists = appendNew(finalists, s.fit(appendNew(strong, shortlist...), s.trialsLeft()/(2*decisiveRounds))...)
	s.noteBeaten(finalists)
	for _, d := range finalists {
		d.trials = nil
		d.assessment = compare.Assessment{}
	}
	return finalists
}

// withParts adds the best part of each combination among the sides. That shows whether all its flags are needed.
func (s *search) withParts(sides []*side) []*side {
	for _, whole := range sides {
		isPart := func(d *side) bool { return d.isPartOf(whole.Candidate) }
		if !slices.ContainsFunc(sides, isPart) {
			best := s.shortlist(filter(s.candidates, isPart))
			sides = append(sides, best[:min(1, len(best))]...)
		}
	}
	return sides
}

// preferFewerFlags drops each combination that did no better than a part of it which is proved.
func (s *search) preferFewerFlags(finalists []*side) {
	for _, whole := range finalists {
		for _, part := range finalists {
			isEnough := part.isPartOf(whole.Candidate) && s.goal.IsProved(part.assessment)
			if isEnough && !s.isSteadilyBetter(whole, part) {
				whole.isFinalist = false
				whole.droppedFor = part
			}
		}
	}
}

// isSteadilyBetter reports whether, for some goal, a side gained on a rival in at least four of every five rounds that
// they share. Luck alone rarely does that. Half of a worthwhile gain counts.
func (s *search) isSteadilyBetter(d, rival *side) bool {
	rivalTrials := s.measured(rival)
	rounds := 0
	wins := map[advice.Goal]int{}
	for _, t := range d.trials {
		if !rival.hasRun(t.round) {
			continue
		}
		rounds++
		inRound := compare.Assess(rivalTrials, s.measured(&side{trials: []*trial{t}}))
		for _, goal := range s.goal.Parts() {
			if goal.Gain(inRound) >= worthwhileGain/2.0 {
				wins[goal]++
			}
		}
	}
	return rounds > 1 && slices.ContainsFunc(s.goal.Parts(), func(goal advice.Goal) bool {
		return 5*wins[goal] >= 4*rounds
	})
}

// isInDoubt reports whether more rounds may yet prove a finalist to be the best for a goal. Without a goal from the
// user, a trade-off can only be offered, so it gets half as many rounds as a side that could be kept.
func (s *search) isInDoubt(d *side) bool {
	if d.isClearlySlower() {
		return false
	}
	couldBeKept := s.goal != advice.NoGoal || len(d.assessment.Costs()) == 0 ||
		advice.Throughput.Gain(d.assessment) >= worthwhileGain
	if couldBeKept && s.mayProveBest(d, s.goal) {
		return true
	}
	return len(d.trials) < mostRounds/2 &&
		slices.ContainsFunc(s.goal.Parts(), func(goal advice.Goal) bool { return s.mayProveBest(d, goal) })
}

// mayProveBest reports whether a finalist seems to serve a goal, and neither it nor a better one is proved to.
// A combination does not settle the question for its own parts, since fewer flags would be better advice.
func (s *search) mayProveBest(d *side, goal advice.Goal) bool {
	gain := goal.Gain(d.assessment)
	if gain < worthwhileGain && !goal.IsGained(d.assessment) {
		return false
	}
	return !slices.ContainsFunc(s.candidates, func(other *side) bool {
		isProved := other.isFinalist && goal.IsProved(other.assessment)
		return isProved && goal.Gain(other.assessment) >= gain && !d.isPartOf(other.Candidate)
	})
}
