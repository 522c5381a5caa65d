package record

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// IsInCollection reports whether a line of this kind that has a GC id was logged inside a young or mixed pause.
func IsInCollection(kind logparse.Kind) bool {
	switch kind {
	case logparse.KindMutatorStats, logparse.KindConcurrentStats, logparse.KindSweepStats,
		logparse.KindZones, logparse.KindCardCost:
		return true
	default:
		return false
	}
}

// Collection is a young or mixed pause, together with what happened since the one before. These are the pauses that
// scan cards. Pending cards are the dirty cards that refinement had not reached when the pause began.
type Collection struct {
	ID calc.Optional[uint64]
	// Kind is [logparse.PauseUnknown] if the pause's own line is not logged.
	Kind  logparse.PauseKind
	Place Place
	// The pause lasted from Began to Ended. Since is when the one before ended, which is known only if IsTimed.
	Since, Began, Ended time.Duration
	IsTimed             bool
	// IsPartial reports whether Since lies before the range analysed.
	IsPartial bool
	// IsBesideGap reports whether lines are missing just before the collection or inside it, so it may lack some.
	IsBesideGap bool
	// YoungMB estimates the size of the young generation.
	YoungMB float64

	// The work since the collection before.

	// HasStats reports whether the JVM's totals give Workers and Dirtied, and HasMutators whether they give Mutators.
	HasStats, HasMutators bool
	// Workers and Mutators are what the refinement workers and the application's threads refined.
	Workers, Mutators Effort
	// Dirtied counts the cards that the application dirtied, and GCMade those that the pause before left pending.
	Dirtied float64
	GCMade  calc.Optional[float64]
	// Sweeps and DirtyingRate are logged from JDK 26. The rate is in cards per millisecond since the last whole sweep.
	Sweeps       SweepTotals
	DirtyingRate calc.Optional[float64]

	// The workers and their controller.

	// MaxWorkers is how many workers there may be, or 0 if that is unknown. RunningWorkers ran as the pause began.
	MaxWorkers, RunningWorkers uint64
	Decisions                  Decisions
	// HasZones reports whether the JVM steers by zones, as it does up to JDK 19.
	HasZones bool
	// IsDisabled reports whether there are no workers, and LacksTarget whether the controller had no target yet.
	IsDisabled, LacksTarget bool
	// Found is the backlog that the pause found, and LastBacklog is the last one logged before the pause.
	Found, LastBacklog calc.Optional[uint64]
	// Target is the backlog that the controller meant the pause to find or, up to JDK 19, the yellow zone. Buffered is
	// what it expected in the threads' own buffers on top of that.
	Target   calc.Optional[uint64]
	Buffered uint64
	// CountsBuffers reports whether those four are in buffers of CardsPerBuffer cards, as they are up to JDK 13.
	CountsBuffers  bool
	CardsPerBuffer uint64

	// What cards cost in the pause.

	// AllCardsMs is the wall-clock time that cards of every kind added to the pause, and PendingWallMs is the part of
	// it that went on pending cards. Only phase rows give them.
	AllCardsMs, PendingWallMs calc.Optional[float64]
	// PendingCardsMs is G1's own figure for the pending cards, and BudgetMs is what G1 allows for them. The figure is a
	// mean over the GC threads, so idle threads lower it. Compare it with the budget, and never with AllCardsMs.
	PendingCardsMs, BudgetMs calc.Optional[float64]
	// PendingBasis says whether PendingCardsMs was logged, or was worked out from the phase rows.
	PendingBasis result.CardBasis
	// IncludesHotCards reports whether PendingCardsMs includes the hot card cache, as the rows of JDK 9 and 10 do.
	IncludesHotCards bool
	// HotCardsMs is the time spent on the hot card cache, which G1 takes off the budget up to JDK 20. Where that left
	// nothing, FullBudgetMs is the budget before it was taken off.
	HotCardsMs, FullBudgetMs calc.Optional[float64]
	// GoalMs is MaxGCPauseMillis, or 0 unless that was recorded.
	GoalMs float64

	// What the phase rows count.

	// Scanned counts the cards that the pause scanned, and ToYoungCards those that it marked for the next pause to
	// scan because they point to survivors. The latter is logged from JDK 26.
	Scanned, ToYoungCards calc.Optional[uint64]
	// CoarseEntries counts the remembered-set entries that stand for a whole region (JDK 14 to 17), and CoarseCards
	// estimates how many cards the pause scanned only because of them.
	CoarseEntries calc.Optional[uint64]
	CoarseCards   calc.Optional[float64]
}

// BetweenMs returns the time from the end of the collection before to the start of this one, or 0 if that is unknown.
func (c *Collection) BetweenMs() float64 {
	if !c.IsTimed {
		return 0
	}
	return calc.Milliseconds(max(0, c.Began-c.Since))
}

// FoundCards returns the backlog that the pause found, in cards. Up to JDK 13 that is an upper estimate.
func (c *Collection) FoundCards() calc.Optional[uint64] { return c.inCards(c.Found) }

// inCards converts a backlog to cards, if this JDK logs it in buffers.
func (c *Collection) inCards(backlog calc.Optional[uint64]) calc.Optional[uint64] {
	if c.CountsBuffers {
		backlog.Value = min(backlog.Value, MaxBuffers) * c.CardsPerBuffer
	}
	return backlog
}

// CoarseShare returns the share of the scanned cards that the pause scanned only because of coarse entries.
func (c *Collection) CoarseShare() float64 {
	return calc.Divide(c.CoarseCards.Value, float64(c.Scanned.Value))
}

// AllGCMadeCards returns the cards that the GC dirtied itself: those that the pause before left pending, and those
// that this pause marked for the next one to scan.
func (c *Collection) AllGCMadeCards() float64 { return c.GCMade.Value + float64(c.ToYoungCards.Value) }

// SweepTotals sums up some sweeps of JDK 26 and later.
type SweepTotals struct {
	// Of Count sweeps, a pause cut Interrupted short. Unfinished counts those of them that had refined some cards.
	// The JVM leaves such cards out of its count of dirtied cards.
	Count, Interrupted, Unfinished float64
	// ThreadMs is the threads' time, and DirtyMs is the part of it that went on dirty cards and not on finding them.
	// Both cover only the sweeps for which both are logged.
	ThreadMs, DirtyMs float64
	// Of the Refined cards, ToCollectionSet were found to point into the collection set, so the next pause scans them.
	// StillToCollectionSet were already known to, and needed no scan.
	Refined, ToCollectionSet, StillToCollectionSet float64
}

// Add adds other sweeps to t.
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

const (
	// ControlPeriodMs is how often the controller of JDK 20 and later looks at the backlog and takes a decision.
	ControlPeriodMs = 50
	// MissedLookMs is a time between two decisions that shows that the controller missed at least one.
	MissedLookMs = 2.5 * ControlPeriodMs
)

// Decision is one decision of the controller on how many workers should run.
type Decision struct {
	// Wanted is that number, and Backlog is the backlog that the controller saw.
	Wanted, Backlog uint64
	// PredictedCards is the backlog that it expected at the next collection if nothing more were refined.
	PredictedCards uint64
	// PredictedMs is the time that it expected until that collection, and ActualMs is what the time turned out to be.
	PredictedMs, ActualMs float64
}

// Decisions sums up the controller's decisions between two collections.
//
// From JDK 20 to 25, two kinds of decision make application threads refine the cards that are over the target. A final
// decision expects the collection within one control period. The other kind wants every worker that there is.
type Decisions struct {
	// Of Count decisions, Final were final, and AllWanted of the rest wanted every worker.
	Count, Final, AllWanted float64
	// FinalMs is the time for which final decisions were in force: each until the next decision, or until the pause.
	FinalMs float64
	// Handovers counts the decisions of either kind that saw the backlog at its target, or over it.
	Handovers float64
	// Unpredicted counts the final decisions that predicted 0 ms, which they do until the allocation rate is known.
	Unpredicted float64
	// PeakWanted is the most workers that any decision wanted.
	PeakWanted uint64

	// Last is the last decision. Decisive is the last that left the workers a control period to act in, or the first.
	Last, Decisive Decision
	// Lull is the last decision that wanted no worker, or after which the controller missed one. AfterLull followed it.
	Lull, AfterLull Decision
	// IsBacklogEstimated reports whether the controller did not count the backlog. From JDK 26 it cannot, and instead
	// multiplies the time since the last sweep by the rate of dirtying that it expects.
	IsBacklogEstimated bool
	// NextGCRatio is the median, over the decisions, of the predicted time divided by the actual time.
	NextGCRatio calc.Optional[float64]
}
