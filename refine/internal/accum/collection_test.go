package accum

import (
	"strings"
	"testing"
	"time"
)

func TestACollectionBeginsAtItsFirstLineOrItsPausesStart(t *testing.T) {
	for pauseMs, wantMs := range map[float64]int64{10: 900, 300: 1000 - 300} {
		c := accumulate(t, costLine(0.9, 0, 1)+youngPause(1, 0, pauseMs)).collections()[0]
		wantEqual(t, "the start", c.Began.Milliseconds(), wantMs)
		wantEqual(t, "the end", c.Ended, time.Second)
	}
}

func TestWithoutPauseLinesTheNextIDEndsACollection(t *testing.T) {
	o := accumulate(t, totalsLines(1, 0, 100, 0, 0, 100)+totalsLines(2, 1, 200, 0, 0, 200))
	if c := o.collections(); len(c) != 2 || c[0].Dirtied != 100 || c[1].Dirtied != 200 || o.Pauses != nil {
		t.Errorf("%+v", c)
	}
}

func TestACollectionWithoutAPauseLineKeepsItsFigures(t *testing.T) {
	mutator := lineAt(1, "GC(0) Mutator refinement: 1.00ms, refined: 100, precleaned: 0, dirtied: 50")
	concurrent := lineAt(3, "GC(2) Concurrent refinement: 2.00ms, refined: 900, precleaned: 0, dirtied: 0")
	o := accumulate(t, lineAt(0.2, "Using G1")+decisionLine(0.5, 3, 7, 900)+mutator+fullGC(2, 1)+concurrent)
	c := o.collections()
	if len(c) != 2 || !c[0].HasStats || !c[1].HasStats {
		t.Fatalf("%+v", c)
	}
	wantEqual(t, "its start", c[0].Since, 200*time.Millisecond)
	wantEqual(t, "its line", c[0].Place.Line, 3)
	wantEqual(t, "its last decision", c[0].Decisions.Last.Wanted, 3)
	wantEqual(t, "the GC's cards being estimated", o.Stats.GCMadeEstimated, false)
	wantUnknown(t, "the application threads' share", accumulate(t, concurrent).Stats.MutatorShare)
}

func TestAFullGCStartsTheNextCollectionsTime(t *testing.T) {
	o := accumulate(t, "[0.000s] Using G1\n[2.000s] GC(0) Pause Full (System.gc()) 9M->1M(9M) 50.000ms\n"+
		"[2.200s] GC(1) Pause Remark 9M->1M(9M) 1.000ms\n"+youngPause(2.5, 2, 100))
	want(t, "the time before the young pause", new(o.collections()[0].BetweenMs()), 400)
}

func TestOnlyWithZonesDoTheWorkersSeenStandInForTheirLimit(t *testing.T) {
	zones := lineAt(0.5, "Activated worker 0, on threshold: 9, current: 10") +
		lineAt(0.5, "Deactivated worker 1, off threshold: 9, current: 8, refined cards: 20")
	wantEqual(t, "the limit with zones", collectionOf(t, zones).MaxWorkers, 2)
	wantEqual(t, "a known limit", collectionOf(t, flagLine("G1ConcRefinementThreads=5"), zones).MaxWorkers, 5)
	wantEqual(t, "the limit with a target", collectionOf(t, ratedSpan(0.5, 0, 20, 10)).MaxWorkers, 0)
	wantEqual(t, "having zones where no line tells", collectionOf(t).HasZones, false)
	wantEqual(t, "being switched off", collectionOf(t, zones).IsDisabled, false)
	wantEqual(t, "that with no sign either way", collectionOf(t).IsDisabled, false)
	wantEqual(t, "that with no workers", collectionOf(t, flagLine("G1ConcRefinementThreads=0")).IsDisabled, true)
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
	wantUnknown(t, "the part without rows", collectionOf(t, costLine(1, 3, 3)).PendingWallMs.Pointer())
}

func TestG1sOwnFigureIsKeptBesideTheWallClockTime(t *testing.T) {
	c := collectionOf(t,
		lineAt(1, "GC(3) GC refinement: goal: 9000 + 0 / 20.00ms, actual: 8000 / 0.58ms,"),
		wall("Merge Heap Roots", 0), threads("Log Buffers", oneAnd(0, 0)...), counted("Dirty Cards", 8000),
		wall("Evacuate Collection Set", 20),
		threads("Scan Heap Roots", oneAnd(18, 0)...), counted("Scanned Cards", 8000),
	)
	want(t, "G1's figure", c.PendingCardsMs.Pointer(), 0.58)
	want(t, "the time on all cards", c.AllCardsMs.Pointer(), 18)
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), 18)
}

func TestCardsNeverCostMoreThanTheirPause(t *testing.T) {
	rows := wall("Merge Heap Roots", 0.1) + threads("Scan Heap Roots", 0.1, 0.1)
	c := accumulate(t, rows+youngPause(1, 3, 0.16)).collections()[0]
	want(t, "the time on all cards", c.AllCardsMs.Pointer(), 0.16)
	c = accumulate(t, costLine(1, 3, 9)+rows+youngPause(1, 3, 0.16)).collections()[0]
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), 0.16)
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
	next := strings.Replace(threads("Update RS", 9, 9), "GC(3)", "GC(4)", 1)
	o = accumulate(t, threads("Update RS", 3, 3)+next)
	want(t, "G1's figure where the next pause begins with a row", o.collections()[0].PendingCardsMs.Pointer(), 3)
}

func TestCoarseEntriesExplainOnlyCardsThatNothingElseDoes(t *testing.T) {
	for name, c := range map[string]struct {
		header, kind string
		entries      int
		wantCards    float64
	}{
		"no entries":              {"", "Normal", 0, 0},
		"regions of 1 MB":         {"", "Normal", 10, 10 * 2048},
		"regions of 2 MB":         {"[0.001s] Using G1\n[0.001s] Heap Region Size: 2M\n", "Normal", 10, 10 * 4096},
		"less what was refined":   {"", "Normal", 900, 100_000 - 1000 - 4000 - 20_000},
		"a mixed pause's are old": {"", "Mixed", 900, 100_000 - 1000},
	} {
		got := accumulate(t, c.header+
			"[1.000s] GC(3) Mutator refinement: 1.00ms, refined: 4000, precleaned: 0, dirtied: 25000\n"+
			"[1.000s] GC(3) Concurrent refinement: 9.00ms, refined: 20000, precleaned: 0, dirtied: 0\n"+
			threads("Remembered Sets", 1, 1)+counted("Merged Coarse", c.entries)+
			threads("Log Buffers", 1, 1)+counted("Dirty Cards", 1000)+
			threads("Scan Heap Roots", 9, 9)+counted("Scanned Cards", 100_000)+
			"[1.000s] GC(3) Pause Young ("+c.kind+") (G1 Evacuation Pause) 30M->10M(64M) 20.000ms\n").collections()[0]
		want(t, name, got.CoarseCards.Pointer(), c.wantCards)
		want(t, name+", as a share", new(got.CoarseShare()), c.wantCards/100_000)
	}
}

func TestCoarseCardsAreNeverNegativeAndNeedBothCounts(t *testing.T) {
	entries := threads("Remembered Sets", 1, 1) + counted("Merged Coarse", 3)
	scan := threads("Scan Heap Roots", 9, 9) + counted("Scanned Cards", 800)
	wantUnknown(t, "the cards without a scan", collectionOf(t, entries).CoarseCards.Pointer())
	wantUnknown(t, "the cards without entries", collectionOf(t, scan).CoarseCards.Pointer())
	want(t, "the cards where 900 were refined", collectionOf(t, workerTotals, entries, scan).CoarseCards.Pointer(), 0)
	sizes := flagLine("G1HeapRegionSize=131072") + flagLine("GCCardSizeInBytes=1024")
	want(t, "those of large cards", collectionOf(t, sizes, entries, scan).CoarseCards.Pointer(), 3*131072/1024)
}

func TestTheGCsCardsAreNeverNegative(t *testing.T) {
	c := collectionOf(t, totalsLines(1, 3, 9000, 1000, 2000, 500))
	want(t, "the GC's cards", c.GCMade.Pointer(), max(0, 1000+2000+500-9000))
}

func TestTheFirstCollectionCountsFromTheJVMsFirstLine(t *testing.T) {
	c := collectionOf(t, lineAt(0.1, "CardTable entry size: 512"), lineAt(0.2, "Using G1"))
	wantEqual(t, "the start", c.Since, 100*time.Millisecond)
}

func TestALineWithoutAGCIDBelongsToTheOpenCollection(t *testing.T) {
	withoutID := func(line string) string { return strings.Replace(line, "GC(3) ", "", 1) }
	c := collectionOf(t, costLine(1, 3, 1), wall("Merge Heap Roots", 1), withoutID(threads("Scan Heap Roots", 4, 2)),
		withoutID(mutatorTotals))
	want(t, "the time on cards", c.AllCardsMs.Pointer(), 1+4)
	want(t, "the dirtied cards", &c.Dirtied, 50)
}

func TestBeforeJDK26ACollectionAtTheStartOfARangeKeepsItsTotals(t *testing.T) {
	c := accumulateFrom(t, time.Second, ratedSpan(0.5, 0, 1, 1)+workerTotals).collections()[0]
	wantEqual(t, "being partial", c.IsPartial, true)
	wantEqual(t, "having totals", c.HasStats, true)
}

func TestRemarkAndCleanupShareAnIDButNotTheirPhases(t *testing.T) {
	pauses := accumulate(t, lineAt(1, "GC(5) Class Unloading 2.000ms")+remarkPause(1, 5, 3)+
		lineAt(2, "GC(5) Pause Cleanup 9M->9M(9M) 0.100ms")).pauses()
	wantEqual(t, "the Remark's phases", len(pauses[0].Phases.All()), 1)
	wantEqual(t, "the Cleanup's", len(pauses[1].Phases.All()), 0)
}

func TestACollectionWithoutAPauseLineEndsAtItsOwnLastLine(t *testing.T) {
	o := chartedRun(t).read(jvmStart + initialZones + activation(0.5, 0) + zonesCost + costLine(1.8, 4, 1) +
		fullGC(2.5, 5)).finish()
	wantEqual(t, "the intervals", o.bounds(), "0s to 1s, 1s to 1.8s, 1.8s to 2.5s, 2.5s to 2.5s")
	wantEqual(t, "the second collection's start", o.collections()[1].Since, time.Second)
	wantEqual(t, "the pauses, of which only the Full GC is logged", len(o.pauses()), 1)
	want(t, "the worker's time in the first interval", &o.intervals[0].BusyMs, 500)
	want(t, "that in the second", &o.intervals[1].BusyMs, 800-50) // The Full GC is already known by then.
	wantCovers(t, "the yellow zone", o.Timeline, o.Timeline.Yellow, 0, 1.8)
}

func TestTheRowsCountOfPendingCardsServesForTheGCsCards(t *testing.T) {
	rows := threads("Log Buffers", 1, 1) + counted("Dirty Cards", 70)
	want(t, "the GC's cards", collectionOf(t, mutatorTotals, workerTotals, rows).GCMade.Pointer(), 100+900+70-50)
	wantUnknown(t, "those without the dirtied cards", collectionOf(t, workerTotals, rows).GCMade.Pointer())
}

func TestARecordedSizeOfBuffersHoldsWhereverBuffersAreCounted(t *testing.T) {
	o := accumulate(t, flagLine("G1UpdateBufferSize=2048")+bufferSpan(0.5, 7)+youngPause(1, 0, 1)+
		lineAt(9, "Cumulative RS summary")+lineAt(9, "Of 20 completed buffers:"))
	wantEqual(t, "a collection's size of buffers", o.collections()[0].CardsPerBuffer, 2048)
	want(t, "the summary's cards", o.facts.SummarisedCards.Pointer(), 20*2048)
	wantMentions(t, "the note", o.Notes[0], []string{"2,048 cards"}, "2,048 cards")
}

func TestAMixedPauseIsComparedWithItsPredictionToo(t *testing.T) {
	c := accumulate(t, decisionLine(0.5, 1, 1, 800)+mixedPause(1, 0, 100)).collections()[0]
	want(t, "the ratio", c.Decisions.NextGCRatio.Pointer(), 800/400)
}
