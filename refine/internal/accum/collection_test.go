package accum

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

const jvmStart = "[0.000s] Using G1\n"

// lineAt returns a line with this uptime in seconds.
func lineAt(atS float64, message string, args ...any) string {
	return fmt.Sprintf("[%.3fs] %s\n", atS, fmt.Sprintf(message, args...))
}

func flagLine(flag string) string { return "Recorded by g1refine: " + flag + "\n" }

func fullGC(endS float64, id int) string {
	return lineAt(endS, "GC(%d) Pause Full (System.gc()) 9M->1M(9M) 50.000ms", id)
}

func remarkPause(endS float64, id int, ms float64) string {
	return lineAt(endS, "GC(%d) Pause Remark 9M->1M(9M) %.3fms", id, ms)
}

// costLine returns the line of JDK 21 to 25 on what 100 pending cards cost in a pause.
func costLine(atS float64, id int, ms float64) string {
	return lineAt(atS, "GC(%d) GC refinement: goal: 1000 + 0 / 20.00ms, actual: 100 / %.2fms,", id, ms)
}

// decisionLine returns a decision of the controller of JDK 20 to 25.
func decisionLine(atS float64, threads, backlog int, predictedMs float64) string {
	const line = "Concurrent refinement: wanted %d, cards: %d, predicted: 5000, time: %.2fms"
	return lineAt(atS, line, threads, backlog, predictedMs)
}

// sweepLine returns a "Refinement took" line of JDK 26, with 6 ms on dirty cards.
func sweepLine(atS, ms float64, refined int) string {
	return lineAt(atS, "Refinement took %.2fms (pre-sweep 0.10ms card refine 6.00ms) (scanned 50000 "+
		"clean 1 (1.00%%) not_clean %d (1.00%%) not_parsable 0 refers_to_cset 300 (1.00%%) "+
		"still_refers_to_cset 200 (1.00%%) no_cross_region 0 pending 0)", ms, refined)
}

// sweepStats returns a stats line of JDK 26. The prefix is a GC id, or is empty outside a pause.
func sweepStats(atS float64, prefix string, ms float64, refined int) string {
	return lineAt(atS, "%sRefinement: sweep: %.2fms, yield: 0.00ms refined: %d, dirtied: 0", prefix, ms, refined)
}

func wantEqual[T comparable](t *testing.T, name string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s is %+v, want %+v", name, got, wanted)
	}
}

func TestTheTwoCostLinesOfJDK17AreJoinedInEitherOrder(t *testing.T) {
	times := lineAt(1, "GC(3) Concurrent refinement times: Logged Cards Scan time goal: 18.00ms "+
		"Logged Cards Scan time: 3.00ms HCC time: 2.00ms")
	zones := lineAt(1, "GC(3) Updating Refinement Zones: logged cards scan time: 3.000ms, processed cards: 700, "+
		"goal time: 18.000ms")
	for _, lines := range []string{times + zones, zones + times} {
		c := collectionOf(t, threads("Hot Card Cache", 9, 9), lines)
		want(t, "the pending cards", c.Found.Pointer(), 700)
		want(t, "their time", c.PendingCardsMs.Pointer(), 3)
		want(t, "the budget", c.BudgetMs.Pointer(), 18)
		want(t, "the hot card cache", c.HotCardsMs.Pointer(), 2)
		wantEqual(t, "the line to point to", c.Place.Line, 3)
		wantEqual(t, "lacking a target", c.LacksTarget, false)
		wantEqual(t, "having zones", c.HasZones, true)
		wantEqual(t, "counting buffers", c.CountsBuffers, false)
		wantEqual(t, "the basis", c.PendingBasis, result.CardBasisLogged)
	}
}

func TestFromJDK20APauseWithoutATargetIsMarked(t *testing.T) {
	c := collectionOf(t, lineAt(1, "GC(3) GC refinement: goal: 18446744073709551615 + 0 / 20.00ms, "+
		"actual: 5 / 1.00ms, HCC: 0 / 0.00ms"))
	wantEqual(t, "lacking a target", c.LacksTarget, true)
	wantUnknown(t, "the target", c.Target.Pointer())
}

func TestG1sCountOfPendingCardsIsPreferredToTheRows(t *testing.T) {
	c := collectionOf(t, costLine(1, 3, 1), threads("Log Buffers", 1, 1), counted("Dirty Cards", 90))
	want(t, "the pending cards", c.Found.Pointer(), 100)
}

func TestWithoutCountsG1sFigureIsThePendingPartUpToTheWhole(t *testing.T) {
	rows := wall("Merge Heap Roots", 1) + threads("Scan Heap Roots", 4, 2)
	want(t, "a small figure", collectionOf(t, costLine(1, 3, 3), rows).PendingWallMs.Pointer(), 3)
	want(t, "a large one", collectionOf(t, costLine(1, 3, 9), rows).PendingWallMs.Pointer(), 1+4)
	wantUnknown(t, "the part without that figure", collectionOf(t, rows).PendingWallMs.Pointer())
}

func TestRowsWithoutThePausesOwnLineAreNotCapped(t *testing.T) {
	o := accumulate(t, threads("Update RS", 3, 3)+threads("Scan RS", 4, 4)+lineAt(2, "GC(4) Other: 1.0ms"))
	c := o.collections()[0]
	want(t, "the time on all cards", c.AllCardsMs.Pointer(), 3+4)
	wantEqual(t, "including the hot card cache", c.IncludesHotCards, false)
}

func TestTheRowsOfOnePauseDoNotCountForTheNext(t *testing.T) {
	o := accumulate(t, wall("Merge Heap Roots", 1)+threads("Scan Heap Roots", 4, 2)+costLine(2, 4, 3))
	want(t, "the first pause's time on cards", o.collections()[0].AllCardsMs.Pointer(), 1+4)
	wantUnknown(t, "the second's", o.collections()[1].AllCardsMs.Pointer())
}

func TestEveryRowOnMergingCountsTowardsItsKindOfCard(t *testing.T) {
	c := collectionOf(t,
		wall("Merge Heap Roots", 10), wall("Distribute Log Buffers", 2),
		threads("Hot Card Cache", 5, 3), threads("Log Buffers", 4, 2), counted("Dirty Cards", 500),
		threads("Scan Heap Roots", 30, 10), counted("Scanned Cards", 1000),
		threads("Optional Remembered Sets", 3, 1),
	)
	want(t, "the hot card cache", c.HotCardsMs.Pointer(), (5+3)/2)
	want(t, "G1's figure", c.PendingCardsMs.Pointer(), 2+3+20/2)
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), (10+30)*(2+6+40/2)/(2+8+6+40+4.0))
	want(t, "the cache up to JDK 13", collectionOf(t, threads("Scan HCC", 5, 3)).HotCardsMs.Pointer(), (5+3)/2)
}

func TestThePendingCardsShareOfTheScanIsAtMostAll(t *testing.T) {
	scan := threads("Scan Heap Roots", 10, 10) + counted("Scanned Cards", 1000)
	pending := threads("Log Buffers", 1, 1) + counted("Dirty Cards", 3000)
	want(t, "G1's figure", collectionOf(t, pending, scan).PendingCardsMs.Pointer(), 1+10)
	wantUnknown(t, "it without scanned cards", collectionOf(t, pending).PendingCardsMs.Pointer())
	withoutCount := collectionOf(t, threads("Log Buffers", 1, 1), scan)
	wantUnknown(t, "it without pending cards", withoutCount.PendingCardsMs.Pointer())
	wantUnknown(t, "the time on cards without merging", withoutCount.AllCardsMs.Pointer())
}

func TestARowOfHalfAMillisecondShowsHowManyThreadsWorked(t *testing.T) {
	for maxMs, wantThreads := range map[float64]float64{0.5: 8, 0.49: 0} {
		var v evacuation
		v.addOtherWork(rowTimes{maxMs: maxMs, sumMs: 8 * maxMs})
		want(t, "the threads", &v.leastThreads, wantThreads)
	}
}

func TestTheLogDelayIsAtMostThePause(t *testing.T) {
	row := lineAt(1, "GC(7) Pre Evacuate Collection Set: 0.5ms")
	want(t, "the delay", accumulate(t, row+youngPause(1.5, 7, 20)).pauses()[0].LogDelayMs.Pointer(), 20)
	wantUnknown(t, "a delay below 0", accumulate(t, row+youngPause(0.9, 7, 20)).pauses()[0].LogDelayMs.Pointer())
}

func TestToSpaceExhaustedMarksOnlyItsOwnPause(t *testing.T) {
	pauses := accumulate(t, lineAt(1, "GC(0) To-space exhausted")+youngPause(1, 0, 1)+youngPause(2, 1, 1)).pauses()
	wantEqual(t, "the first pause's failure", pauses[0].FailedEvacuation, true)
	wantEqual(t, "the second's", pauses[1].FailedEvacuation, false)
}

func TestCoarseCardsAreNeverNegativeAndNeedBothCounts(t *testing.T) {
	c := record.Collection{CoarseEntries: calc.Known[uint64](3)}
	wantUnknown(t, "the cards without a scan", coarseCards(&c, 2048).Pointer())
	c.Scanned = calc.Known[uint64](1000)
	c.Workers.Cards = 5000
	want(t, "the cards where more were refined than scanned", coarseCards(&c, 2048).Pointer(), 0)
	c.CoarseEntries = calc.Optional[uint64]{}
	wantUnknown(t, "the cards without entries", coarseCards(&c, 2048).Pointer())
	h := header{regionBytes: calc.Known[uint64](4 << 20), cardBytes: calc.Known[uint64](1024)}
	wantEqual(t, "the cards in a region", h.cardsPerRegion(), (4<<20)/1024)
}

func TestTheGCsCardsAreNeverNegative(t *testing.T) {
	c := collectionOf(t, totalsLines(1, 3, 9000, 1000, 2000, 500))
	want(t, "the GC's cards", c.GCMade.Pointer(), max(0, 1000+2000+500-9000))
}

func TestOnlyWithZonesDoTheWorkersSeenStandInForTheirLimit(t *testing.T) {
	zones := lineAt(0.5, "Activated worker 0, on threshold: 9, current: 10") +
		lineAt(0.5, "Deactivated worker 1, off threshold: 9, current: 8, refined cards: 20")
	wantEqual(t, "the limit with zones", collectionOf(t, zones).MaxWorkers, 2)
	wantEqual(t, "a known limit", collectionOf(t, flagLine("G1ConcRefinementThreads=5"), zones).MaxWorkers, 5)
	wantEqual(t, "the limit with a target", collectionOf(t, ratedSpan(0.5, 0, 20, 10)).MaxWorkers, 0)
	wantEqual(t, "being switched off", collectionOf(t, zones).IsDisabled, false)
	wantEqual(t, "that with no workers", collectionOf(t, flagLine("G1ConcRefinementThreads=0")).IsDisabled, true)
}

func TestACollectionBeginsAtItsFirstLineOrItsPausesStart(t *testing.T) {
	for pauseMs, wantMs := range map[float64]int64{10: 900, 300: 1000 - 300} {
		c := accumulate(t, costLine(0.9, 0, 1)+youngPause(1, 0, pauseMs)).collections()[0]
		wantEqual(t, "the start", c.Began.Milliseconds(), wantMs)
		wantEqual(t, "the end", c.Ended, time.Second)
	}
}

func TestTheDirtyingLinesOfJDK26AreAddedUp(t *testing.T) {
	dirtying := func(prefix string, rate, ms float64, dirtied, byGC int) string {
		return lineAt(1, "%sGenerate dirty cards rate: %.2f cards/ms dirtying time %.2f "+
			"(start 0.00 end 10.00 yield 0.00) dirtied %d (pending 10 during_gc %d)", prefix, rate, ms, dirtied, byGC)
	}
	first := dirtying("", 100, 10, 1000, 30)
	log := first + sweepStats(1, "GC(0) ", 0, 0) + dirtying("GC(0) ", 50, 40, 2000, 4) + youngPause(1, 0, 1)
	o := accumulate(t, log)
	c := o.collections()[0]
	want(t, "the collection's dirtied cards", &c.Dirtied, 1000+2000)
	want(t, "those of the GC", c.GCMade.Pointer(), 30+4)
	want(t, "the rate in the pause", c.DirtyingRate.Pointer(), 50)
	want(t, "the run's dirtied cards", o.Stats.DirtiedCards, 1000+2000)
	want(t, "those of the GC", o.Stats.GCMadeCards, 30+4)
	want(t, "the run's rate", o.Stats.DirtyingRate, 3000.0/(10+40))
	wantEqual(t, "being an estimate", o.Stats.GCMadeEstimated, false)
	wantUnknown(t, "the application threads' work", o.Stats.Mutator)

	outside := collectionOf(t, first)
	wantUnknown(t, "the rate from outside the pause", outside.DirtyingRate.Pointer())
	wantUnknown(t, "the GC's cards without a stats line", outside.GCMade.Pointer())
	partial := accumulateFrom(t, time.Second, sweepLine(0.5, 1, 1)+log).collections()[0]
	wantEqual(t, "having totals after a skipped sweep", partial.HasStats, false)
}

func TestWhichDecisionsHandCardsToApplicationThreads(t *testing.T) {
	// The target is 1,000 cards, of which nine tenths count as having reached it. A decision is final within 50 ms.
	for _, c := range []struct {
		wanted, backlog, maxWorkers, target uint64
		predictedMs                         float64
		final, allWanted, handovers         float64
	}{
		{1, 900, 4, 1000, 50, 1, 0, 1},
		{1, 899, 4, 1000, 50, 1, 0, 0},
		{3, 900, 4, 1000, 51, 0, 0, 0},
		{4, 900, 4, 1000, 51, 0, 1, 1},
		{4, 900, 4, 1000, 50, 1, 0, 1},
		{4, 900, 0, 1000, 51, 0, 0, 0},
		{4, 900, 4, 0, 51, 0, 1, 0},
	} {
		var d decisions
		decision := record.Decision{Wanted: c.wanted, Backlog: c.backlog, PredictedMs: c.predictedMs}
		d.add(timedDecision{Decision: decision}, c.maxWorkers, c.target)
		if d.sums.Final != c.final || d.sums.AllWanted != c.allWanted || d.sums.Handovers != c.handovers {
			t.Errorf("%+v gives %+v", c, d.sums)
		}
	}
}

// The pause begins at 2 s. Each decision is known by its backlog.
func TestWhichDecisionsAreDecisiveAndWhichBeginALull(t *testing.T) {
	for name, c := range map[string]struct {
		log                       string
		decisive, lull, afterLull uint64
	}{
		"50 ms before the pause": {decisionLine(1.9, 1, 1, 9) + decisionLine(1.95, 1, 2, 9), 2, 0, 0},
		"49 ms before":           {decisionLine(1.9, 1, 1, 9) + decisionLine(1.951, 1, 2, 9), 1, 0, 0},
		"only late ones":         {decisionLine(1.98, 1, 1, 9) + decisionLine(1.99, 1, 2, 9), 1, 0, 0},
		"a sleep of 126 ms":      {decisionLine(1, 1, 1, 9) + decisionLine(1.126, 1, 2, 9), 2, 1, 2},
		"one of 124 ms":          {decisionLine(1, 1, 1, 9) + decisionLine(1.124, 1, 2, 9), 2, 0, 0},
		"none wanted at the end": {decisionLine(1, 1, 1, 9) + decisionLine(1.05, 0, 2, 9), 2, 0, 0},
	} {
		d := accumulate(t, c.log+youngPause(2.1, 0, 100)).collections()[0].Decisions
		if d.Decisive.Backlog != c.decisive || d.Lull.Backlog != c.lull || d.AfterLull.Backlog != c.afterLull {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestTheRunsRatioIsTheMedianOfItsPauses(t *testing.T) {
	var log string
	// Each pause begins 100 ms after its decision. A prediction of 0 is none, and is in no ratio.
	for id, predictedMs := range []float64{50, 100, 150, 201, 800} {
		atS := float64(id + 1)
		log += decisionLine(atS, 3, 7, 0) + decisionLine(atS, 1, 7, predictedMs) + youngPause(atS+0.2, id, 100)
	}
	o := accumulate(t, log)
	want(t, "the ratio", o.Controller.NextGCRatio, 150.0/100)
	want(t, "the pauses that were predicted", o.Controller.Predicted, 5)
	want(t, "those that came over twice as soon", o.Controller.CameEarly, 2)
	d := o.collections()[0].Decisions
	wantEqual(t, "the most workers wanted", d.PeakWanted, 3)
	wantEqual(t, "the decisions without a prediction", d.Unpredicted, 1)
	wantEqual(t, "the predicted cards", d.Last.PredictedCards, 5000)
	wantEqual(t, "the backlog's being an estimate", d.IsBacklogEstimated, false)
}

func TestADecisionInsideThePauseHasNoRatioAndNoTime(t *testing.T) {
	d := collectionOf(t, decisionLine(0.9, 1, 1, 30)).Decisions
	wantUnknown(t, "the ratio", d.NextGCRatio.Pointer())
	wantEqual(t, "its time in force", d.FinalMs, 0)
	wantEqual(t, "the time to the pause", d.Last.ActualMs, 0)
}

func TestHandoversThatNoPauseReportsAreCounted(t *testing.T) {
	handover := func(atS float64) string { return decisionLine(atS, 1, 1000, 10) }
	o := accumulate(t, lineAt(0, "New pending cards target: 9000")+lineAt(0, "New pending cards target: 1000")+
		handover(1)+youngPause(2, 0, 1)+handover(3)+handover(3.1)+fullGC(4, 1)+handover(5)+fullGC(6, 2)+handover(7))
	wantEqual(t, "the handovers", o.facts.UnreportedHandovers, 2+1+1)
	wantEqual(t, "the target", *o.Controller.TargetCards, result.Spread{Min: 1000, Mean: 5000, Max: 9000, Last: 1000})
	wantEqual(t, "the backlog's unit", *o.Backlog.Unit, "cards")
}

func TestAGapPartsWhatComesBeforeItFromWhatFollows(t *testing.T) {
	o := accumulate(t, jvmStart+costLine(1, 0, 1)+gapLine+decisionLine(2, 1, 1, 9)+gapLine+
		youngPause(3, 5, 1)+youngPause(4, 6, 1))
	var besideGap []bool
	for _, c := range o.collections() {
		besideGap = append(besideGap, c.IsBesideGap)
	}
	if !slices.Equal(besideGap, []bool{true, true, false}) {
		t.Errorf("the collections beside a gap are %v", besideGap)
	}
	wantEqual(t, "the decisions from before the gap", o.collections()[1].Decisions.Count, 0)
	wantEqual(t, "the gaps", o.Gaps, 2)
	want(t, "the lost lines", o.LostLines, 12+12)
}

func TestLinesBeforeTheRangeStillSetUpItsFirstCollection(t *testing.T) {
	const from = 2 * time.Second
	for name, skipped := range map[string]string{"a young pause": youngPause(1, 0, 1), "a Full GC": fullGC(1, 0)} {
		log := decisionLine(0.5, 1, 1, 9) + skipped + decisionLine(1.2, 1, 1, 9) + remarkPause(1.5, 1, 1)
		c := accumulateFrom(t, from, log+youngPause(3, 2, 1)).collections()[0]
		wantEqual(t, "the start after "+name, c.Since, time.Second)
		wantEqual(t, "the decisions after "+name, c.Decisions.Count, 1)
	}
	zones := lineAt(0, "Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8")
	want(t, "the target", accumulateFrom(t, from, zones+youngPause(3, 0, 1)).collections()[0].Target.Pointer(), 10)
}

func TestTheYoungGenerationIsWhatWasAllocatedOrFreed(t *testing.T) {
	for name, c := range map[string]struct {
		pausesBefore, lastAfterMB, afterMB uint64
		isPartial                          bool
		wantMB                             float64
	}{
		"more allocated":     {1, 10, 40, false, 100 - 10},
		"more freed":         {1, 60, 40, false, 100 - 40},
		"the first pause":    {0, 0, 40, false, 100 - 40},
		"after a skip":       {1, 10, 40, true, 100 - 40},
		"a heap that swells": {0, 0, 110, false, 0},
	} {
		totals := pauseTotals{count: c.pausesBefore, usedMB: calc.Known(c.lastAfterMB)}
		p := record.Pause{HeapBeforeMB: calc.Known[uint64](100), HeapAfterMB: calc.Known(c.afterMB)}
		wantEqual(t, name, totals.estimateYoungMB(&p, c.isPartial), c.wantMB)
	}
}

func TestAllocationNeedsTwoPausesInOrderAndAYoungOne(t *testing.T) {
	// The young pauses leave 10 MB, and the Remark finds only 9.
	pauses := accumulate(t, youngPause(1, 0, 1)+youngPause(2, 1, 1)+remarkPause(3, 2, 1)+youngPause(2.5, 3, 1)).pauses()
	wantUnknown(t, "the allocation before the first pause", pauses[0].AllocatedMB.Pointer())
	want(t, "that before the second", pauses[1].AllocatedMB.Pointer(), 30-10)
	wantEqual(t, "its start", pauses[1].PreviousEnd, time.Second)
	want(t, "that of a heap that shrank", pauses[2].AllocatedMB.Pointer(), 0)
	wantUnknown(t, "that before a pause out of order", pauses[3].AllocatedMB.Pointer())
	marking := accumulate(t, jvmStart+remarkPause(1, 0, 1)+remarkPause(2, 1, 1))
	wantUnknown(t, "the rate without a young pause", marking.Pauses.AllocationRate)
}

func TestTheLongestPauseNeedNotBeTheLast(t *testing.T) {
	var log string
	for id := range 100 {
		log += youngPause(float64(id+1), id, float64(100-id))
	}
	p := accumulate(t, log+remarkPause(200, 100, 1)).Pauses
	want(t, "the longest", &p.MaxMs, 100)
	want(t, "the 100th of 101", p.P99Ms, 99)
	wantEqual(t, "the second kind", p.ByKind[1].Kind, logparse.PauseRemark.String())
	want(t, "the share of a pause that outlasts the log", accumulate(t, jvmStart+youngPause(0, 0, 0)+
		youngPause(0.1, 1, 500)).Pauses.PausedShare, 1)
}
