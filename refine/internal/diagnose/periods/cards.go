package periods

import (
	"cmp"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
)

const (
	// LargePart is the share of a pause from which cards count as a reason for its missing the goal.
	LargePart = 1.0 / 3
	// LargeCoarseShare is the share of the scanned cards from which coarse remembered sets matter.
	LargeCoarseShare = 0.25
	// wastedShare is the [Totals.RescannedShare] from which refinement saves little pause time. It is well under 1
	// because the count flatters refinement: a card that is written to often is refined many times, but if it were
	// left dirty, the pause would scan it only once.
	wastedShare = 1.0 / 3
)

// Cards sums up the cards of young and mixed pauses, and the time that those pauses spent on them.
type Cards struct {
	// Pauses counts the young and mixed pauses, and PauseLengthMs sums their lengths.
	Pauses, PauseLengthMs float64
	// Of those pauses, WithRows have phase rows, WithPending have G1's figure for pending cards, and WithCost either.
	WithRows, WithPending, WithCost float64
	// RowsInGap counts those that have no phase rows, but may have lost them in a gap.
	RowsInGap float64

	// CardsMsAtLeast and CardsMsAtMost bound the time that cards added to the pauses; see
	// [record.Interval.AllCardsBounds].
	CardsMsAtLeast, CardsMsAtMost float64
	// PendingWallMs is the pending cards' part of CardsMsAtLeast. PendingCardsMs sums G1's own figure for those cards.
	// That is a mean over the GC threads, and so is smaller wherever some threads were idle.
	PendingWallMs, PendingCardsMs float64

	// OverGoal counts the pauses that were longer than their goal. Missed counts those of which cards are known to be
	// a [LargePart], and MayHaveMissed those of which they may be.
	OverGoal, Missed, MayHaveMissed float64
	// Starved counts the pauses that were short of CPU, and StarvedMs is the part of CardsMsAtLeast spent waiting for
	// one.
	Starved, StarvedMs float64

	// Scanned counts the cards that the pauses scanned, and Found the pending ones among them.
	Scanned, Found float64
	// CoarseCards estimates the cards that were scanned only because of coarse remembered sets. WithCoarseCount counts
	// the pauses whose rows tell of those.
	CoarseCards, WithCoarseCount float64
	// Refined counts the cards that were refined before young pauses, and Rescanned those that the pauses scanned
	// all the same. Both cover only pauses with phase rows, on JDK 15 to 25.
	Refined, Rescanned float64
}

// addInterval counts an interval that ends in a collection.
func (s *Cards) addInterval(iv *record.Interval) {
	c := &iv.Collection
	least, most := iv.AllCardsBounds()
	s.Pauses++
	s.WithRows += oneIf(c.AllCardsMs.IsKnown)
	s.RowsInGap += oneIf(c.IsBesideGap && !c.AllCardsMs.IsKnown)
	s.WithPending += oneIf(c.PendingCardsMs.IsKnown)
	s.WithCost += oneIf(least.IsKnown)
	s.CardsMsAtLeast += least.Value
	s.CardsMsAtMost += max(least.Value, most.Value)
	s.PendingWallMs += c.PendingWallMs.Or(c.PendingCardsMs).Value
	s.PendingCardsMs += c.PendingCardsMs.Value

	if pauseMs := iv.Pause.Ms; iv.HasPause {
		s.PauseLengthMs += pauseMs
		if pauseMs > cmp.Or(c.GoalMs, jvmflags.DefaultPauseGoalMs) {
			s.OverGoal++
			s.Missed += oneIf(least.Value >= LargePart*pauseMs)
			s.MayHaveMissed += oneIf(most.Value >= LargePart*pauseMs)
		}
	}
	if causes.CPUStarved.Holds(iv) {
		s.Starved++
		s.StarvedMs += least.Value * causes.IdleShare(&iv.Pause)
	}
	if c.Scanned.IsKnown {
		s.addScannedCards(c)
	}
}

func (s *Cards) addScannedCards(c *record.Collection) {
	scanned := float64(c.Scanned.Value)
	found := min(scanned, float64(c.FoundCards().Value))
	s.Scanned += scanned
	s.Found += found
	s.CoarseCards += c.CoarseCards.Value
	s.WithCoarseCount += oneIf(c.CoarseCards.IsKnown)

	// The cards that a young pause scans besides the pending ones were refined since the pause before. That is not so
	// for a mixed pause, which scans cards of any age, nor where coarse entries add cards that were never dirty.
	scansOtherCards := c.Kind == logparse.PauseMixed || c.CoarseShare() >= LargeCoarseShare
	if c.HasMutators && c.Found.IsKnown && !scansOtherCards {
		refined := c.Workers.Cards + c.Mutators.Cards
		s.Refined += refined
		s.Rescanned += min(refined, scanned-found)
	}
}

func (s *Cards) add(other *Cards) {
	s.Pauses += other.Pauses
	s.PauseLengthMs += other.PauseLengthMs
	s.WithRows += other.WithRows
	s.RowsInGap += other.RowsInGap
	s.WithPending += other.WithPending
	s.WithCost += other.WithCost
	s.CardsMsAtLeast += other.CardsMsAtLeast
	s.CardsMsAtMost += other.CardsMsAtMost
	s.PendingWallMs += other.PendingWallMs
	s.PendingCardsMs += other.PendingCardsMs
	s.OverGoal += other.OverGoal
	s.Missed += other.Missed
	s.MayHaveMissed += other.MayHaveMissed
	s.Starved += other.Starved
	s.StarvedMs += other.StarvedMs
	s.Scanned += other.Scanned
	s.Found += other.Found
	s.CoarseCards += other.CoarseCards
	s.WithCoarseCount += other.WithCoarseCount
	s.Refined += other.Refined
	s.Rescanned += other.Rescanned
}

// HasRows reports whether CardsMsAtLeast stands for the whole cost, because the pauses have phase rows. Pauses beside a
// gap may lack them. So may one other, as one at the edge of a log often does, or one in a hundred. But the pauses
// without rows must never outnumber those with them.
func (s *Cards) HasRows() bool {
	without := s.Pauses - s.WithRows
	return without <= s.RowsInGap+max(1, s.Pauses/100) && without <= s.WithRows
}

// RescannedShare returns the share of the refined cards that the next pause scanned all the same. It is unknown for
// few cards, and where coarse remembered sets hide the count.
//
// From JDK 26 the sweeps count these cards. Those that a sweep finds marked already are left out, or else each would
// count once for every sweep that passes it.
func (t *Totals) RescannedShare() calc.Optional[float64] {
	const minRefined = 10_000
	refined := t.Cards.Refined + t.Sweeps.Refined - t.Sweeps.StillToCollectionSet
	rescanned := t.Cards.Rescanned + t.Sweeps.ToCollectionSet
	if refined < minRefined || t.coarseShare().Value >= LargeCoarseShare {
		return calc.Optional[float64]{}
	}
	return calc.Known(calc.Round(min(1, rescanned/refined), 6))
}

// IsRefiningWasted reports whether pauses scan so many of the refined cards again that refining hardly shortens them.
func (t *Totals) IsRefiningWasted() bool { return t.RescannedShare().Value >= wastedShare }

// coarseShare is [Scale.CoarseShare] for JDK 14 to 17, whose pauses count coarse entries.
func (t *Totals) coarseShare() calc.Optional[float64] {
	c := &t.Cards
	return calc.KnownIf(c.WithCoarseCount > 0, calc.Round(calc.Divide(c.CoarseCards, c.Scanned), 6))
}

// PendingCost sets G1's own figure for pending cards against its budget. It is nil if no pause has that figure.
func (t *Totals) PendingCost() *result.CardCost {
	if t.Cards.WithPending == 0 {
		return nil
	}
	cost := &result.CardCost{
		Count:  uint64(t.Cards.WithPending),
		MeanMs: calc.RoundMs(t.Cards.PendingCardsMs / t.Cards.WithPending),
		MaxMs:  calc.RoundMs(t.Peak.Ms),
	}
	if b := &t.Budget; b.Count > 0 {
		cost.BudgetMs = new(calc.RoundMs(b.MeanBudgetMs()))
		cost.Ratio = calc.Quotient(b.Ms, b.BudgetMs, 3)
		cost.OverTwice = new(uint64(b.OverTwice))
	}
	return cost
}
