package record

import (
	"math"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

func TestTotalsZonesAndCostsAreLoggedInsideACollection(t *testing.T) {
	checkEqual(t, "kinds", kindsFor(IsInCollection), []logparse.Kind{
		logparse.KindMutatorStats, logparse.KindConcurrentStats, logparse.KindZones, logparse.KindCardCost,
		logparse.KindSweepStats,
	})
}

func TestTheTimeBetweenCollectionsEndsWhenThePauseBegins(t *testing.T) {
	c := Collection{Since: time.Second, Began: 3 * time.Second, Ended: 4 * time.Second}
	checkEqual(t, "untimed", c.BetweenMs(), 0)
	c.IsTimed = true
	checkEqual(t, "timed", c.BetweenMs(), 2000)
	c.Began = 0
	checkEqual(t, "out of order", c.BetweenMs(), 0)
}

func TestABacklogInBuffersIsConvertedToCards(t *testing.T) {
	c := Collection{Found: count(3), CardsPerBuffer: 512}
	checkEqual(t, "logged in cards", c.FoundCards(), count(3))
	c.CountsBuffers = true
	checkEqual(t, "logged in buffers", c.FoundCards(), count(3*512))
	c.Found = count(math.MaxUint64)
	checkEqual(t, "too many buffers", c.FoundCards(), count(1<<40*512))
	c.Found = calc.Optional[uint64]{}
	checkEqual(t, "not logged", c.FoundCards(), calc.Optional[uint64]{})
}

func TestTheCoarseShareIsOfTheScannedCards(t *testing.T) {
	c := Collection{CoarseCards: calc.Known(100.0), Scanned: count(400)}
	checkEqual(t, "share", c.CoarseShare(), 0.25)
}

func TestTheGCDirtiesTheCardsThatItLeavesPendingOrMarksForTheNextPause(t *testing.T) {
	c := Collection{GCMade: calc.Known(100.0), ToYoungCards: count(30)}
	checkEqual(t, "cards", c.AllGCMadeCards(), 130)
}

func TestEachFigureOfSweepsIsAddedToItsOwnSum(t *testing.T) {
	sum := SweepTotals{1, 2, 3, 4, 5, 6, 7, 8}
	sum.Add(SweepTotals{10, 20, 30, 40, 50, 60, 70, 80})
	checkEqual(t, "sum", sum, SweepTotals{11, 22, 33, 44, 55, 66, 77, 88})
}

func TestTheControllerHasMissedALookAfterTwoAndAHalfOfItsPeriods(t *testing.T) {
	checkEqual(t, "the period", ControlPeriodMs, 50)
	checkEqual(t, "a missed look", MissedLookMs, 125)
}
