package periods

import (
	"cmp"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
)

const (
	// DefaultGoalMs is G1's pause goal, which stands in where the flags were not recorded.
	DefaultGoalMs = 200
	// LargePart is the part of a pause from which cards are a reason for its missing the goal.
	LargePart = 1.0 / 3
	// LargeCoarseShare is the share of the scanned cards from which coarse remembered sets matter.
	LargeCoarseShare = 0.25
)

// Cards sums the time that young and mixed pauses spent on cards of both kinds.
type Cards struct {
	// Of the Pauses, WithRows have phase rows, WithPending the pending cards' cost, and WithCost either.
	Pauses, WithRows, WithPending, WithCost float64
	// LengthMs is the pauses' own.
	LeastMs, MostMs, PendingMs, LengthMs float64
	// Missed counts the pauses over their goal of which cards were a large part, and MayHaveMissed those of which they may have been.
	Missed, MayHaveMissed float64
	// OverGoal counts all the pauses that were over their goal.
	OverGoal float64
	// PendingMs sums G1's own figure for pending cards, and PendingWallMs is their part of LeastMs.
	PendingWallMs float64
	// Scanned counts the cards that pauses with phase rows scanned, and Found the pending ones among them.
	Scanned, Found float64
	// CoarseCards estimates those that were scanned only because of coarse remembered sets, and CoarseMs their part
	// of LeastMs. WithCoarseCount counts the pauses that log such entries, even if there were none, and CoarsePauses
	// those in which they made up [LargeCoarseShare] of the scanned cards.
	CoarseCards, CoarseMs, WithCoarseCount, CoarsePauses float64
	// Starved counts the pauses that were short of CPU, and StarvedMs is the part of LeastMs that they spent without one.
	Starved, StarvedMs float64
	// Refined counts the cards refined before young pauses with phase rows, and Rescanned those that the pauses scanned anyway.
	Refined, Rescanned float64
}

// HasRows reports whether so few pauses lack phase rows, as one at the edge of a log may, that LeastMs is the whole cost.
func (s *Cards) HasRows() bool { return s.Pauses-s.WithRows <= min(s.WithRows, max(1, s.Pauses/100)) }

func count(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (s *Cards) addInterval(iv *record.Interval) {
	c := &iv.Collection
	least, most := iv.AllCardsBounds()
	missed := func(cardsMs float64) float64 {
		return count(iv.HasPause && iv.Pause.Ms > cmp.Or(c.GoalMs, DefaultGoalMs) && cardsMs >= LargePart*iv.Pause.Ms)
	}
	s.Pauses++
	s.WithRows += count(c.AllCardsMs.IsKnown)
	s.WithPending += count(c.PendingCardsMs.IsKnown)
	s.WithCost += count(least.IsKnown)
	s.LeastMs += least.Value
	s.MostMs += max(least.Value, most.Value)
	s.PendingMs += c.PendingCardsMs.Value
	s.PendingWallMs += c.PendingWallMs.Or(c.PendingCardsMs).Value
	s.OverGoal += count(iv.HasPause && iv.Pause.Ms > cmp.Or(c.GoalMs, DefaultGoalMs))
	if c.Scanned.IsKnown {
		s.Scanned += float64(c.Scanned.Value)
		s.Found += float64(min(c.FoundCards().Value, c.Scanned.Value))
	}
	s.CoarseCards += c.CoarseCards.Value
	s.CoarseMs += c.CoarseShare() * least.Value
	s.WithCoarseCount += count(c.CoarseCards.IsKnown)
	s.CoarsePauses += count(c.CoarseShare() >= LargeCoarseShare)
	s.LengthMs += count(iv.HasPause) * iv.Pause.Ms
	s.Missed += missed(least.Value)
	s.MayHaveMissed += missed(most.Value)
	if causes.CPUStarved.Holds(iv) {
		s.Starved++
		s.StarvedMs += least.Value * causes.IdleShare(&iv.Pause)
	}
	// A mixed pause also scans what was remembered long ago.
	if c.HasMutators && c.Scanned.IsKnown && c.Found.IsKnown && c.Kind != logparse.PauseMixed && c.CoarseShare() < LargeCoarseShare {
		refined := c.Workers.Cards + c.Mutators.Cards
		s.Refined += refined
		s.Rescanned += min(refined, max(0, float64(c.Scanned.Value)-float64(c.Found.Value)))
	}
}

// RescannedShare is the part of the refined cards that the next pause scanned anyway. From JDK 26 the sweeps
// count them, and those that a sweep finds marked already are left out, or each would count once for every sweep.
func (t *Totals) RescannedShare() calc.Optional[float64] {
	const fewCards = 10_000
	refined, rescanned := t.Cards.Refined+t.Sweeps.Refined-t.Sweeps.StillToCollectionSet, t.Cards.Rescanned+t.Sweeps.ToCollectionSet
	return calc.Optional[float64]{Value: calc.Round(min(1, calc.Divide(rescanned, refined)), 6), IsKnown: refined >= fewCards && t.CoarseShare().Value < LargeCoarseShare}
}

// WastedShare is the rescanned share from which refining buys little. A card that stays dirty is scanned once however
// often it is written, so the count flatters refinement: at 43%, switching it off changed no pause of JGraphT's.
const WastedShare = 1.0 / 3

// IsRefiningWasted reports whether pauses scan so many of the refined cards anyway that refining hardly shortens them.
func (t *Totals) IsRefiningWasted() bool {
	share := t.RescannedShare()
	return share.IsKnown && share.Value >= WastedShare
}

// CoarseShare estimates the share of the scanned cards that were scanned only because of coarse remembered sets.
// It is known where the pauses count coarse entries, which those of JDK 14 to 17 do.
func (t *Totals) CoarseShare() calc.Optional[float64] {
	c := &t.Cards
	return calc.KnownIf(c.WithCoarseCount > 0, calc.Round(calc.Divide(c.CoarseCards, c.Scanned), 6))
}
