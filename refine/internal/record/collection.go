package record

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// IsInCollection reports whether lines of this kind, given a GC id, are logged inside a young or mixed pause.
func IsInCollection(kind logparse.Kind) bool {
	switch kind {
	case logparse.KindMutatorStats, logparse.KindConcurrentStats, logparse.KindSweepStats, logparse.KindZones, logparse.KindCardCost:
		return true
	default:
		return false
	}
}

// Collection is a young or mixed pause, with what happened since the one before.
type Collection struct {
	ID calc.Optional[uint64]
	// Kind is unknown where the pause's own line is not logged.
	Kind  logparse.PauseKind
	Place Place
	// Since is when the one before ended, if IsTimed.
	Since, Began, Ended time.Duration
	IsTimed             bool
	// IsPartial says that the time since then began before the range analysed.
	IsPartial bool

	// HasStats says that the JVM's totals give Workers and Dirtied.
	HasStats, HasMutators bool
	Workers, Mutators     Effort
	Dirtied               float64
	GCMade                calc.Optional[float64]
	Sweeps                SweepTotals
	// DirtyingRate is in cards/ms since the last whole sweep, as the pause measured it. Only JDK 26 and later have it.
	DirtyingRate calc.Optional[float64]

	// MaxWorkers is how many there may be, or 0 if that is unknown, and RunningWorkers how many ran as the pause began.
	MaxWorkers, RunningWorkers uint64
	Decisions                  Decisions
	// IsDisabled says that there are no workers, and LacksTarget that the controller had no target.
	HasZones, IsDisabled, LacksTarget bool

	// AllCardsMs is the wall-clock time that cards of every kind added to the pause, and PendingWallMs is the part of
	// it that went on pending cards. Only phase rows give them.
	AllCardsMs, PendingWallMs calc.Optional[float64]
	// Scanned counts the cards that the pause scanned, and ToYoungCards those that it marked for the next pause to
	// scan, because they point to survivors. The latter is logged from JDK 26.
	Scanned, ToYoungCards calc.Optional[uint64]
	// CoarseEntries counts the remembered-set entries that stand for a whole region (JDK 14 to 17), and CoarseCards
	// estimates how many cards the pause scanned only because of them.
	CoarseEntries calc.Optional[uint64]
	CoarseCards   calc.Optional[float64]
	// GoalMs is MaxGCPauseMillis, or 0 unless that was recorded.
	GoalMs float64
	// PendingCardsMs is G1's own figure for the pending cards, a mean over the GC threads. BudgetMs is what it allows.
	PendingCardsMs, BudgetMs calc.Optional[float64]
	CostBasis                result.CardBasis
	// HotCardsMs is the time spent on the hot card cache, which G1 takes off the budget up to JDK 20. Where that left
	// nothing, FullBudgetMs is the budget before it was taken off.
	HotCardsMs, FullBudgetMs calc.Optional[float64]
	// IncludesHotCards says that the cost has the hot card cache's in it, as the phases of JDK 9 and 10 do.
	IncludesHotCards bool
	// Found is the backlog that the pause found. Target is what the controller meant it to, or the yellow zone, and Buffered
	// what it expected in threads' own buffers besides. LastBacklog is as the workers last saw it.
	Found, Target, LastBacklog calc.Optional[uint64]
	Buffered                   uint64
	CountsBuffers              bool // and not cards
	CardsPerBuffer             uint64
	YoungMB                    float64
}

// BetweenMs is the time from the last pause to this one, or 0 if that is unknown.
func (c *Collection) BetweenMs() float64 {
	if !c.IsTimed {
		return 0
	}
	return calc.Milliseconds(max(0, c.Began-c.Since))
}

// SweepTotals sums sweeps.
type SweepTotals struct {
	Count, Interrupted float64
	// Unfinished counts those of Interrupted that had refined cards. The JVM's count of dirtied cards leaves those cards out.
	Unfinished float64
	// ThreadMs is the threads' time in the sweeps for which DirtyMs, the part on dirty cards, is known too.
	ThreadMs, DirtyMs float64
	// Of the Refined cards, ToCollectionSet were found to point into it, and StillToCollectionSet were known to and needed no scan.
	Refined, ToCollectionSet, StillToCollectionSet float64
}

// Add sums totals.
func (t *SweepTotals) Add(other SweepTotals) {
	t.Count += other.Count
	t.Interrupted += other.Interrupted
	t.Unfinished += other.Unfinished
	t.ThreadMs += other.ThreadMs
	t.DirtyMs += other.DirtyMs
	t.Refined += other.Refined
	t.ToCollectionSet += other.ToCollectionSet
	t.StillToCollectionSet += other.StillToCollectionSet
}

// CoarseShare returns the share of the scanned cards that the pause scanned only because of coarse entries.
func (c *Collection) CoarseShare() float64 {
	return calc.Divide(c.CoarseCards.Value, float64(c.Scanned.Value))
}

// AllGCMadeCards returns the cards that the GC dirtied itself: those that the pause before left pending, and those
// that this pause marked for the next one to scan.
func (c *Collection) AllGCMadeCards() float64 { return c.GCMade.Value + float64(c.ToYoungCards.Value) }
