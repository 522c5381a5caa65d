package accum

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// oneAnd returns the times of 32 threads, of which one differs from the rest.
func oneAnd(oneMs, restMs float64) []float64 {
	return append(slices.Repeat([]float64{restMs}, 31), oneMs)
}

func TestScanningCostsTheWallClockTimeThatItAdds(t *testing.T) {
	const scan, copying, codeRoots = "Scan Heap Roots", "Object Copy", "Code Root Scan"
	for name, c := range map[string]struct {
		evacuationMs float64
		rows         []string
		wantMs       float64
	}{
		"even work": {100, []string{threads(scan, 60, 60), threads(copying, 40, 40)}, 60},
		"one thread scans while the others wait": {
			297, []string{threads(scan, oneAnd(289, 2)...), threads(copying, oneAnd(6, 6)...)}, 289,
		},
		"one thread is late for another reason": {
			297, []string{threads(scan, oneAnd(2, 2)...), threads(codeRoots, oneAnd(288, 1)...)}, 2,
		},
		// Without cards, the late thread would still have needed 288 ms.
		"a slow scan hides behind a thread that is later still": {
			297, []string{threads(scan, oneAnd(100, 2)...), threads(codeRoots, oneAnd(288, 1)...),
				threads(copying, oneAnd(6, 6)...)}, 297 - 288,
		},
		// Both are busy throughout, so the 200 ms of scanning cost half of that.
		"the thread that scans less copies more": {
			200, []string{threads(scan, 150, 50), threads(copying, 50, 150)}, 200.0 / 2,
		},
		// The other work, 2 x (30 + 30) ms, would take 60 ms if it were shared evenly.
		"other work of several kinds": {
			140, []string{threads("Ext Root Scanning", 30, 30), threads(scan, 100, 20), threads(copying, 10, 50)}, 80,
		},
		// The threads never worked at the same time, so no row shows two at work. The whole evacuation does.
		"the rows alone show one thread": {100, []string{threads(scan, 100, 0), threads(copying, 0, 100)}, 100.0 / 2},
		"waiting is no work": {
			100, []string{threads(scan, 95, 0), threads(copying, 5, 0), threads("Termination", 0, 100)}, 95,
		},
		// A step of 0.1 ms may be rounded, so it is no proof that 32 threads worked.
		"a very short step": {
			100, []string{threads("Ext Root Scanning", oneAnd(0.1, 0.1)...), threads(scan, oneAnd(50, 0)...),
				threads(copying, oneAnd(96.8, 0)...)}, 50 / 1.5,
		},
	} {
		t.Run(name, func(t *testing.T) {
			rows := wall("Merge Heap Roots", 0.5) + wall("Evacuate Collection Set", c.evacuationMs)
			got := collectionOf(t, rows, strings.Join(c.rows, ""))
			want(t, "the time on cards", got.AllCardsMs.Pointer(), 0.5+c.wantMs)
		})
	}
}

func TestARowOfHalfAMillisecondShowsHowManyThreadsWorked(t *testing.T) {
	// One thread scans for 80 ms while another copies for 96, so the scan costs its time shared among the threads.
	for rootsMs, wantThreads := range map[float64]float64{0.5: 8, 0.49: (8*0.49 + 80 + 96) / 100} {
		c := collectionOf(t, wall("Merge Heap Roots", 0), wall("Evacuate Collection Set", 100),
			threads("Ext Root Scanning", slices.Repeat([]float64{rootsMs}, 8)...),
			threads("Scan Heap Roots", 80, 0), threads("Object Copy", 0, 96))
		want(t, "the time on cards", c.AllCardsMs.Pointer(), 80/wantThreads)
	}
}

func TestTheRowsOfJDK10IncludeTheHotCardCache(t *testing.T) {
	pause := lineAt(1, "GC(3) Pause Young (G1 Evacuation Pause) 30M->10M(64M) 20.000ms")
	o := accumulate(t, threads("Update RS", 3, 3)+threads("Object Copy", 1, 1, 1)+threads("Parallel Redirty", 1)+pause)
	want(t, "the threads, by the row on copying", o.pauses()[0].Threads.Pointer(), 3)
	wantEqual(t, "including the cache", o.collections()[0].IncludesHotCards, true)
	wantEqual(t, "the notes", len(o.Pauses.Notes), 1)
	wantEqual(t, "including it without Update RS", accumulate(t, pause).collections()[0].IncludesHotCards, false)
}

func TestTheRowsOfJDK11(t *testing.T) {
	c := collectionOf(t,
		wall("Evacuate Collection Set", 100),
		threads("Update RS", 30, 10), counted("Processed Buffers", 4), counted("Scanned Cards", 1000),
		threads("Scan RS", 60, 60), counted("Scanned Cards", 9000),
		threads("Object Copy", 10, 10),
	)
	want(t, "the time on all cards", c.AllCardsMs.Pointer(), 30+60)
	want(t, "G1's figure", c.PendingCardsMs.Pointer(), 20)
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), 90*40/160.0)
	want(t, "the scanned cards", c.Scanned.Pointer(), 1000+9000)
	want(t, "the pending cards", c.FoundCards().Pointer(), 4*256)
	if c.IncludesHotCards {
		t.Error("from JDK 11, Update RS leaves the hot card cache out")
	}
}

func TestTheRowsOfJDK21(t *testing.T) {
	c := collectionOf(t,
		wall("Pre Evacuate Collection Set", 2),
		wall("Merge Heap Roots", 5),
		threads("Remembered Sets", 3, 1), counted("Dirty Cards", 7777), // This one is not the pending cards.
		threads("Log Buffers", 4, 2), counted("Dirty Cards", 1000),
		wall("Evacuate Collection Set", 70),
		threads("Scan Heap Roots", 60, 20), counted("Scanned Cards", 3000),
		threads("Object Copy", 5, 5),
		wall("Merge Optional Heap Roots", 1),
		wall("Evacuate Optional Collection Set", 12),
		threads("Optional Scan Heap Roots", 9, 1), counted("Scanned Cards", 1000),
		threads("Optional Object Copy", 4, 4),
	)
	want(t, "the pending cards", c.Found.Pointer(), 1000)
	want(t, "the scanned cards", c.Scanned.Pointer(), 3000+1000)
	// The first scan adds its slowest thread's 60 ms. The optional one adds the 12 ms less 4 ms of copying.
	const allMs = 5 + 60 + 1 + 8
	want(t, "the time on all cards", c.AllCardsMs.Pointer(), allMs)
	// G1 goes by the means: Log Buffers, and a quarter of the two scans.
	want(t, "G1's figure", c.PendingCardsMs.Pointer(), 3+(40+5)/4.0)
	// All threads spent 4 + 6 + 80 + 10 ms on cards. Of that, 6 ms and a quarter of the scans were for pending ones.
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), allMs*(6+90/4.0)/100)
	if c.PendingBasis != result.CardBasisPhases || c.CountsBuffers {
		t.Errorf("%+v", c)
	}
}

func TestTheRowsOfJDK27(t *testing.T) {
	o := accumulate(t, "[1.000s] GC(3) Generate dirty cards rate: 1.00 cards/ms dirtying time 10.00 "+
		"(start 0.00 end 10.00 yield 0.00) dirtied 10 (pending 10 during_gc 3)\n"+
		wall("Merge Heap Roots", 2)+wall("Merge Refinement Table", 1)+
		wall("Evacuate Collection Set", 50)+
		threads("Scan Heap Roots", 40, 40)+counted("Pending Cards", 100)+counted("Scanned Cards", 1000)+
		threads("Flush Per-Thread State", 0.1)+counted("Pending Cards", 55)+counted("To-Young-Gen Cards", 900)+
		youngPause(1, 3, 60))
	c := o.collections()[0]
	want(t, "the pending cards", c.Found.Pointer(), 100)
	want(t, "G1's figure", c.PendingCardsMs.Pointer(), 1+40/10.0)
	want(t, "the cards that point to survivors", c.ToYoungCards.Pointer(), 900)
	want(t, "the cards that the GC made", o.Stats.GCMadeCards, 3+900)
}

func TestEveryRowOnMergingCountsTowardsItsKindOfCard(t *testing.T) {
	c := collectionOf(t,
		wall("Merge Heap Roots", 10), threads("Remembered Sets", 6, 1), threads("Hot Card Cache", 5, 3),
		threads("Log Buffers", 4, 2), counted("Dirty Cards", 500), wall("Distribute Log Buffers", 2),
		threads("Scan Heap Roots", 30, 10), counted("Scanned Cards", 1000),
		threads("Optional Remembered Sets", 3, 1),
	)
	want(t, "the hot card cache", c.HotCardsMs.Pointer(), (5+3)/2)
	want(t, "G1's figure", c.PendingCardsMs.Pointer(), 2+3+20/2)
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), (10+30)*(2+6+40/2)/(7+8+6+2+40+4.0))
	c = collectionOf(t, wall("Distribute Log Buffers", 2), threads("Log Buffers", 4, 2), counted("Dirty Cards", 500),
		threads("Scan Heap Roots", 30, 10), counted("Scanned Cards", 1000))
	want(t, "G1's figure with those two rows in the other order", c.PendingCardsMs.Pointer(), 2+3+20/2)
	want(t, "the cache up to JDK 13", collectionOf(t, threads("Scan HCC", 5, 3)).HotCardsMs.Pointer(), (5+3)/2)
}

func TestThePendingCardsShareOfTheScanIsAtMostAll(t *testing.T) {
	scan := threads("Scan Heap Roots", 10, 10) + counted("Scanned Cards", 1000)
	pending := threads("Log Buffers", 1, 1) + counted("Dirty Cards", 3000)
	want(t, "G1's figure", collectionOf(t, pending, scan).PendingCardsMs.Pointer(), 1+10)
	wantUnknown(t, "it without scanned cards", collectionOf(t, pending).PendingCardsMs.Pointer())
	withoutMerging := collectionOf(t, scan, counted("Pending Cards", 100))
	wantUnknown(t, "it without the row on merging them", withoutMerging.PendingCardsMs.Pointer())
	withoutCount := collectionOf(t, threads("Log Buffers", 1, 1), scan)
	wantUnknown(t, "it without pending cards", withoutCount.PendingCardsMs.Pointer())
	wantUnknown(t, "the time on cards without merging", withoutCount.AllCardsMs.Pointer())
}

func TestTopLevelRowsAloneDoNotGiveTheCost(t *testing.T) {
	c := collectionOf(t, wall("Merge Heap Roots", 5), wall("Evacuate Collection Set", 70))
	wantUnknown(t, "the time on all cards", c.AllCardsMs.Pointer())
	wantUnknown(t, "G1's figure", c.PendingCardsMs.Pointer())
}

func TestTheTimeBetweenAPausesOwnLines(t *testing.T) {
	p := accumulate(t, `
[30.010s] GC(7) Reference Processing: 0.1ms
[30.020s] GC(7) Pre Evacuate Collection Set: 0.5ms
[30.100s] GC(7) Other: 0.5ms
`+youngPause(30.27, 7, 270)).pauses()[0]
	want(t, "the delay", p.LogDelayMs.Pointer(), 270-20)
}

func TestTheLogDelayIsAtMostThePause(t *testing.T) {
	delay := func(log string) *float64 { return accumulate(t, log).pauses()[0].LogDelayMs.Pointer() }
	row := lineAt(1, "GC(7) Pre Evacuate Collection Set: 0.5ms")
	pause := youngPause(1.5, 7, 20)
	want(t, "the delay", delay(row+pause), 20)
	want(t, "that of a mixed pause", delay(row+mixedPause(1.5, 7, 20)), 20)
	want(t, "that on a wall clock", delay(onWallClock(row+pause)), 20)
	wantUnknown(t, "that of a Full GC", delay(row+fullGC(1.5, 7)))
	wantUnknown(t, "a delay below 0", delay(row+youngPause(0.9, 7, 20)))
	wantUnknown(t, "a delay without a clock", delay(untimed(row)+untimed(pause)))
	wantUnknown(t, "a delay from one clock to another", delay(row+onWallClock(pause)))
}

func TestToSpaceExhaustedMarksOnlyItsOwnPause(t *testing.T) {
	pauses := accumulate(t, lineAt(1, "GC(0) To-space exhausted")+youngPause(1, 0, 1)+youngPause(2, 1, 1)).pauses()
	wantEqual(t, "the first pause's failure", pauses[0].FailedEvacuation, true)
	wantEqual(t, "the second's", pauses[1].FailedEvacuation, false)
}

func TestAPauseWhoseOwnLineIsMissingLeavesNothingToTheNext(t *testing.T) {
	p := accumulate(t, lineAt(1, "GC(0) To-space exhausted")+youngPause(2, 1, 1)).pauses()[0]
	wantEqual(t, "the failure", p.FailedEvacuation, false)
	c := accumulate(t, threads("Update RS", 3, 3)+youngPause(2, 4, 1)).collections()
	wantUnknown(t, "the pending cards' time", c[len(c)-1].PendingCardsMs.Pointer())
}

func TestATitleShowsAFailedEvacuationWithOrWithoutItsCause(t *testing.T) {
	for _, failure := range []string{"(Evacuation Failure)", "(Evacuation Failure: Allocation)"} {
		line := lineAt(1, "GC(0) Pause Young (Normal) (G1 Evacuation Pause) %s 9M->9M(9M) 1.000ms", failure)
		wantEqual(t, failure, accumulate(t, line).pauses()[0].FailedEvacuation, true)
	}
}

func TestThePausesOwnCountOfThreadsIsPreferredToThatOfARow(t *testing.T) {
	log := lineAt(1, "GC(3) Using 4 workers of 8 for evacuation") + threads("Object Copy", 1, 1) + youngPause(1, 3, 9)
	want(t, "the threads", accumulate(t, log).pauses()[0].Threads.Pointer(), 4)
}

func TestWithoutTimeInTheScanTheRowsOnMergingDivideTheCost(t *testing.T) {
	c := collectionOf(t, wall("Merge Heap Roots", 4), threads("Remembered Sets", 3, 3),
		threads("Log Buffers", 1, 1), counted("Dirty Cards", 5),
		threads("Scan Heap Roots", 0, 0), counted("Scanned Cards", 10))
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), 4*2/(6+2.0))
}

// phaseList describes the phases of the first pause, with a ">" before each step.
func phaseList(o outcome) string {
	var list []string
	for _, phase := range o.intervals[0].PauseFigures().Phases {
		text := fmt.Sprint(phase.Name, " ", phase.Ms)
		if phase.MaxMs != nil {
			text += fmt.Sprint(" max ", *phase.MaxMs)
		}
		if phase.IsPart {
			text = ">" + text
		}
		list = append(list, text)
	}
	return strings.Join(list, ", ")
}

func TestThePhasesOfEachKindOfPause(t *testing.T) {
	for _, c := range []struct{ log, want string }{
		{
			// A step is listed if its slowest thread took 1% of the pause.
			wall("Evacuate Collection Set", 99) + threads("Ext Root Scanning", 0.99, 0.99) +
				threads("Code Root Scan", 1, 0) + wall("Other", 0) + youngPause(1, 3, 100),
			"Evacuate Collection Set 99, >Code Root Scan 0.5 max 1, Other 0",
		},
		{`
[2.350s] GC(5) Finalize Marking 0.300ms
[2.350s] GC(5) Reference Processing: 0.1ms
[2.600s] GC(5) Class Unloading 248.540ms
[2.600s] GC(5) Pause Remark 61M->19M(70M) 250.767ms
`, "Finalize Marking 0.3, Class Unloading 248.54"},
		{`
[1.010s] GC(5) Phase 1: Reference Processing 4.000ms
[1.020s] GC(5) Phase 1: Class Unloading and Cleanup 5.000ms
[1.050s] GC(5) Phase 1: Mark live objects 50.000ms
[1.100s] GC(5) Phase 4: Compact heap 50.000ms
[1.100s] GC(5) Pause Full (System.gc()) 61M->19M(70M) 100.000ms
`, "Phase 1: Mark live objects 50, >Phase 1: Reference Processing 4, >Phase 1: Class Unloading and Cleanup 5, " +
			"Phase 4: Compact heap 50"},
	} {
		o := accumulate(t, c.log)
		if got := phaseList(o); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
		if p := o.pauses()[0]; p.LogDelayMs.IsKnown != p.Kind.Evacuates() {
			t.Errorf("%s: only a young or mixed pause logs its phases after its work", p.Title)
		}
	}
}

func TestARowOnCardsShowsHowManyThreadsWorkedToo(t *testing.T) {
	c := collectionOf(t, wall("Evacuate Collection Set", 100), threads("Update RS", 10, 10, 10, 10),
		threads("Scan RS", 60, 0, 0, 0), threads("Object Copy", 0, 80, 0, 0))
	want(t, "the time on cards", c.AllCardsMs.Pointer(), (40+60)/4)
}

func TestWithoutTheEvacuationsLengthAScanCostsItsSlowestThread(t *testing.T) {
	c := collectionOf(t, wall("Merge Heap Roots", 1), threads("Scan Heap Roots", 10, 0), threads("Object Copy", 5, 5))
	want(t, "the time on cards", c.AllCardsMs.Pointer(), 1+10)
}

// Two threads evacuate for 100 ms. One scans cards for 60 ms, and both do other work for 70 ms if that row counts.
func TestEachRowCountsTowardsItsOwnEvacuation(t *testing.T) {
	const initial, optional = "Evacuate Collection Set", "Evacuate Optional Collection Set"
	for _, c := range []struct {
		evacuation, scan, other string
		wantMs                  float64
	}{
		{initial, "Scan Heap Roots", "Ext Root Scanning", 30},
		{initial, "Scan Heap Roots", "Code Root Scan", 30},
		{initial, "Scan RS", "Code Root Scanning", 30},
		{initial, "Scan RS", "Object Copy", 30},
		{initial, "Scan RS", "Optional Object Copy", 60},
		{optional, "Optional Scan Heap Roots", "Optional Code Root Scan", 30},
		{optional, "Optional Scan RS", "Optional Object Copy", 30},
		{optional, "Optional Scan RS", "Object Copy", 60},
		{optional, "Optional Scan RS", "Optional Termination", 60},
	} {
		got := collectionOf(t, wall("Merge Heap Roots", 0), threads("Scan Heap Roots", 0, 0), wall(c.evacuation, 100),
			threads(c.scan, 60, 0), counted("Scanned Cards", 700), threads(c.other, 70, 70))
		want(t, fmt.Sprint("the time on cards in ", c), got.AllCardsMs.Pointer(), c.wantMs)
		want(t, fmt.Sprint("the scanned cards in ", c), got.Scanned.Pointer(), 700)
	}
}

func TestACountUnderAnotherPhaseCountsForNothing(t *testing.T) {
	for _, c := range []struct{ parent, row string }{
		{"Object Copy", "Scanned Cards"},
		{"Log Buffers", "Scanned Cards"},
		{"Log Buffers", "Pending Cards"},
		{"Scan Heap Roots", "Dirty Cards"},
		{"Hot Card Cache", "Dirty Cards"},
		{"Update RS", "Dirty Cards"},
		{"Scan RS", "Processed Buffers"},
	} {
		got := collectionOf(t, threads(c.parent, 1, 1), counted(c.row, 700))
		counts := [4]calc.Optional[uint64]{got.Found, got.Scanned, got.ToYoungCards, got.CoarseEntries}
		wantEqual(t, fmt.Sprint("the counts of ", c), counts, [4]calc.Optional[uint64]{})
	}
}

func TestRowsOfNoCardsAndNoTimeLeaveMergingToThePendingCards(t *testing.T) {
	c := collectionOf(t, wall("Merge Heap Roots", 0.1), threads("Log Buffers", 0, 0), counted("Dirty Cards", 0),
		threads("Scan Heap Roots", 0, 0), counted("Scanned Cards", 0))
	want(t, "G1's figure", c.PendingCardsMs.Pointer(), 0)
	want(t, "the pending cards' part", c.PendingWallMs.Pointer(), 0.1)
}

func TestAPauseKeepsOnlyTheRowsThatAreItsOwnAndTookTime(t *testing.T) {
	for log, wanted := range map[string][]record.PhaseTime{
		threads("Object Copy", 0, 0) + threads("Scan Heap Roots", 3, 1) + wall("Merge Heap Roots", -0.1) +
			youngPause(1, 3, 9): {
			record.ParallelPhase(logparse.PhaseScanHeapRoots, 2, 3, 4),
			record.SerialPhase(logparse.PhaseMergeHeapRoots, 0),
		},
		wall("Reference Processing", 5) + lineAt(1, "GC(3) Class Unloading 2.000ms") + remarkPause(1, 3, 9): {
			record.SerialPhase(logparse.PhaseClassUnloading, 2),
		},
	} {
		wantEqual(t, log, accumulate(t, log).pauses()[0].Phases.All(), wanted)
	}
}

func TestATitleIsCutAt200Bytes(t *testing.T) {
	title := "Full (" + strings.Repeat("x", 200) + ")"
	o := accumulate(t, lineAt(1, "GC(0) Pause %s 9M->1M(9M) 5.000ms", title))
	wantEqual(t, "the title", o.pauses()[0].Title, title[:200])
}
