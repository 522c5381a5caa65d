package accum

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheExampleInThePackageComment(t *testing.T) {
	o := accumulate(t, `
[1.100s] Activated worker 0, current: 900
[1.102s] Deactivated worker 0, cards: 300, refined 600, rate 300.00c/ms
[1.295s] GC(4) GC refinement: goal: 400 + 7 / 20.00ms, actual: 500 / 3.00ms,
[1.300s] GC(4) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 10.000ms
[1.300s] GC(4) User=0.02s Sys=0.01s Real=0.01s
`)
	const ms = time.Millisecond
	known := calc.Known[uint64]
	wantEqual(t, "the interval", o.intervals[0], record.Interval{
		From: 1100 * ms, To: 1300 * ms, IsTimed: true, IsStartup: true, Place: onLine(3),
		Spans: record.Effort{Cards: 600, Ms: 2}, BusyMs: 2,
		HasPause: true,
		Pause: record.Pause{
			ID: known(4), Kind: logparse.PauseYoung, Title: "Young (Normal) (G1 Evacuation Pause)",
			Place: onLine(4), End: 1300 * ms, IsTimed: true, Ms: 10,
			CPUMs: calc.Known(30.0), SysMs: calc.Known(10.0),
			HeapBeforeMB: known(30), HeapAfterMB: known(10), HeapCommittedMB: known(64),
		},
		HasCollection: true,
		Collection: record.Collection{
			ID: known(4), Kind: logparse.PauseYoung, Place: onLine(3), Began: 1290 * ms, Ended: 1300 * ms,
			YoungMB: 30 - 10, Found: known(500), LastBacklog: known(300), Target: known(400), Buffered: 7,
			CardsPerBuffer: 256, PendingCardsMs: calc.Known(3.0), BudgetMs: calc.Known(20.0),
			PendingBasis: result.CardBasisLogged,
		},
	})
}

func TestTheCursorMovesThroughABatch(t *testing.T) {
	r := newRun(t).readBatch(pauseCPU(1, 0) + activation(1.5, 0) + unratedSpan(1.7, 0, 10))
	wantEqual(t, "the line", r.At.Line, 3)
	want(t, "the span's length", r.finish().Total.ActiveMs, 200)
}

func TestADetailDoesNotMoveTheClock(t *testing.T) {
	o := accumulate(t, youngPause(1, 0, 1)+youngPause(5, 1, 1)+"[4.000s] Pre-touch: Disabled\n")
	if o.run.At.Now != 5*time.Second || o.run.At.Line != 3 {
		t.Errorf("the cursor is at %v, on line %d", o.run.At.Now, o.run.At.Line)
	}
}

func TestFinishingASnapshotLeavesTheRunAsItWas(t *testing.T) {
	before := decisionLine(1, 1, 1, 100) + youngPause(1.2, 0, 100) + decisionLine(2, 1, 1, 300) + costLine(2.1, 1, 1)
	after := youngPause(2.2, 1, 100)
	r := chartedRun(t).read(before)
	snapshot := r.Snapshot()
	snapshot.Next = func(*record.Interval) {}
	early, _ := snapshot.Finish()
	want(t, "the snapshot's pauses", &early.Pauses.Count, 1)

	watched := r.read(after).finish()
	plain := chartedRun(t).read(before).read(after).finish()
	wantEqual(t, "the result", watched.Run, plain.Run)
	wantEqual(t, "the intervals", watched.intervals, plain.intervals)
}

func TestWhichLogsAreRunsOfG1(t *testing.T) {
	pause := func(title string) string { return "[1.000s] GC(0) Pause " + title + " 30M->10M(64M) 1.000ms\n" }
	for log, want := range map[string]bool{
		pause("Young (G1 Evacuation Pause)"):                                  true,
		pause("Young (Normal) (GCLocker Initiated GC)"):                       true,
		pause("Mixed (GCLocker Initiated GC)"):                                true,
		pause("Cleanup"):                                                      true,
		pause("Remark"):                                                       false,
		pause("Young (Allocation Failure)"):                                   false,
		"[0.001s] Using G1\n":                                                 false,
		"[0.001s] Using G1\n" + pause("Full (System.gc())"):                   true,
		"[0.001s] Using Shenandoah\n" + pause("Cleanup"):                      false,
		wall("Other", 1) + youngPauseOfAnyCollector:                           true,
		"[1.000s] GC(3) Class Unloading 1.000ms\n" + youngPauseOfAnyCollector: false,
		threads("Scan Heap Roots", 1, 1):                                      true,
		"[1.000s] Stopping 0\n":                                               true,
	} {
		if got := accumulate(t, log).run.IsRun(); got != want {
			t.Errorf("%sis a run: %v", log, got)
		}
		if got := accumulateFrom(t, time.Hour, log).run.IsRun(); got != want && !strings.Contains(log, "Other") {
			t.Errorf("%sis a run, outside the range: %v", log, got)
		}
	}
}

const youngPauseOfAnyCollector = "[1.000s] GC(3) Pause Young (Allocation Failure) 30M->10M(64M) 1.000ms\n"

func TestLinesBeforeTheRangeStillSetUpItsFirstCollection(t *testing.T) {
	const from = 2 * time.Second
	for name, skipped := range map[string]string{
		"a young pause": youngPause(1, 0, 1), "a mixed pause": mixedPause(1, 0, 1), "a Full GC": fullGC(1, 0),
	} {
		log := decisionLine(0.5, 1, 1, 9) + skipped + decisionLine(1.2, 1, 1, 9) + remarkPause(1.5, 1, 1)
		c := accumulateFrom(t, from, log+youngPause(3, 2, 1)).collections()[0]
		wantEqual(t, "the start after "+name, c.Since, time.Second)
		wantEqual(t, "the decisions after "+name, c.Decisions.Count, 1)
	}
	for zones, yellow := range map[string]float64{initialZones: 10, updatedZones: 15} {
		c := accumulateFrom(t, from, zones+youngPause(3, 4, 1)).collections()[0]
		want(t, "the target", c.Target.Pointer(), yellow)
	}
}

func TestASkippedLineEndsWhatWasBeingTimed(t *testing.T) {
	skipped := ratedSpan(0.5, 1, 1, 1) // It comes late, and lies before the range.
	o := accumulateFrom(t, time.Second, youngPause(1, 0, 1)+activation(1, 0)+skipped+unratedSpan(1.5, 0, 10)+
		youngPause(2, 1, 1))
	wantUnknown(t, "the span's length", o.Total.ActiveMs)
	wantUnknown(t, "the allocation rate", o.Pauses.AllocationRate)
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

func TestAJumpOfGCIDsLeavesTheOpenIntervalOut(t *testing.T) {
	r := newRun(t).read(jvmStart + activation(0.2, 0) + ratedSpan(0.5, 1, 500, 100))
	r.BreakTiming()
	o := r.read(youngPause(9, 20, 100) + unratedSpan(9, 0, 10)).finish()
	wantEqual(t, "the intervals", o.bounds(), "8.9s to 9s, 9s to 9s")
	wantEqual(t, "the work before the pause", o.intervals[0].Spans, record.Effort{})
	wantEqual(t, "being beside a gap", o.collections()[0].IsBesideGap, true)
	wantUnknown(t, "the length of the span across the jump", o.Total.ActiveMs)
}

func TestTheKindOfClock(t *testing.T) {
	for decorator, isUptime := range map[string]bool{
		"[0.014s]": true, "[14242744ns]": true, "[576117394914ns]": false, "[2026-12-25T15:57:48.725+0530]": false,
	} {
		o := accumulate(t, decorator+" Using G1\n")
		if o.IsUptime != isUptime || (*o.StartS == 0) == isUptime {
			t.Errorf("%s starts at %v s, and is an uptime: %v", decorator, *o.StartS, o.IsUptime)
		}
	}
	wantEqual(t, "being an uptime with no line in the range", accumulateFrom(t, time.Hour, jvmStart).IsUptime, false)
}

func TestWithoutAClockNothingIsTimed(t *testing.T) {
	log := jvmStart + activation(0, 0) + unratedSpan(0, 0, 10) + youngPause(0, 0, 1) + decisionLine(0, 2, 7, 900) +
		youngPause(0, 1, 1)
	o := accumulate(t, strings.ReplaceAll(log, "[0.000s]", "[info][gc]"))
	wantUnknown(t, "the active time", o.Total.ActiveMs)
	wantUnknown(t, "the pauses' share", o.Pauses.PausedShare)
	wantEqual(t, "the intervals", len(o.intervals), 2)
	wantEqual(t, "a collection's being timed", o.collections()[1].IsTimed, false)
	wantEqual(t, "the decision that was in time", o.collections()[1].Decisions.Decisive, record.Decision{})
	wantEqual(t, "what it lacks first", o.NotLogged[0], "timestamps")
}

func TestTheTimelineGetsEachFigureInItsOwnSeries(t *testing.T) {
	target := timelineOf(t, lineAt(100, "New pending cards target: 1000")+decisionLine(100.1, 3, 100, 700)+
		costLine(100.5, 40, 4)+youngPause(100.5, 40, 100))
	want(t, "the target", meanOf(target.Target), 1000)
	want(t, "the threads wanted", meanOf(target.Wanted), 3)
	want(t, "the backlog", meanOf(target.Pending), 100)
	want(t, "the prediction", meanOf(target.PredictedMs), 700)
	wantCovers(t, "the prediction", target, target.PredictedMs, 100.1, 100.1)
	want(t, "the real time to the pause", meanOf(target.ActualMs), 500-100-100)
	want(t, "the pending cards' time", meanOf(target.PendingCardsMs), 4)
	want(t, "the pause", meanOf(target.PauseMs[logparse.PauseYoung]), 100)
	wantUnknown(t, "the yellow zone", meanOf(target.Yellow))
	wantEqual(t, "the start", target.StartS, 100)

	wantUnknown(t, "the timeline without a clock", timelineOf(t, untimed(jvmStart)))
	wantUnknown(t, "one that was not asked for", accumulate(t, jvmStart).Timeline)
	early := timelineOf(t, untimed(costLine(0, 0, 4))+untimed(youngPause(0, 0, 9))+activation(1, 0))
	wantUnknown(t, "the cost of a pause before the first time", meanOf(early.PendingCardsMs))
}

func TestAFigureThatNeedsTwoKindsOfLineIsUnknownWithOne(t *testing.T) {
	const mutator = "[1.000s] GC(0) Mutator refinement: 1.00ms, refined: 100, precleaned: 0, dirtied: 50\n"
	const cost = "[1.000s] GC(0) GC refinement: goal: 1 + 0 / 20.00ms, actual: 100 / 3.00ms,\n"
	const wanted = "[0.500s] Concurrent refinement: wanted 0, cards: 1, predicted: 1, time: 900.00ms\n"
	pause := youngPause(1, 0, 1)
	wantUnknown(t, "the GC's cards without the cards found", accumulate(t, mutator+pause).Stats.GCMadeCards)
	wantUnknown(t, "the GC's cards without totals", accumulate(t, cost+pause).collections()[0].GCMade.Pointer())
	wantUnknown(t, "the share without the workers' line", accumulate(t, mutator+pause).Stats.MutatorShare)
	wantUnknown(t, "the ratio without the pause's start", accumulate(t, wanted+cost).Controller.NextGCRatio)
	remark := "[2.000s] GC(1) Pause Remark 9M->1M(9M) 1.000ms\n"
	wantUnknown(t, "the basis without the pause's own line", accumulate(t, cost+remark).Pauses.CardBasis)
}

func TestABatchGivesTheSameAsItsLinesOneByOne(t *testing.T) {
	for release, log := range sampleLogs() {
		wantSameOutcome(t, release, chartedRun(t).readBatch(log).finish(), chartedRun(t).read(log).finish())
	}
}

func TestAWallClockGivesTheSameAsAnUptimeThatStartsAt0(t *testing.T) {
	for release, log := range sampleLogs() {
		for _, from := range []time.Duration{0, 2800 * time.Millisecond} {
			read := func(log string) outcome {
				r := chartedRun(t)
				r.from = from
				return r.read(log + gapLine).finish()
			}
			dated := read(onWallClock(log))
			dated.IsUptime = true
			dated.StartTime = nil
			wantSameOutcome(t, release, dated, read(log))
		}
	}
}

func TestLinesThatOnlyRepeatOrAnnounceOthersChangeNoFigure(t *testing.T) {
	for release, messages := range map[string][]string{
		"JDK 21": {
			"GC(7) Total refinement: 38.62ms, refined: 19003, precleaned: 73, dirtied: 21281",
			"GC(7) Concurrent refinement rate: 492.04 cards/ms",
			"GC(8) Pause Young (Normal) (G1 Evacuation Pause)",
			"Stopping 3",
		},
		"JDK 27": {
			"Concurrent Refine Adjust Only (#threads wanted: 2 adjustment_needed: true " +
				"wait_for_heap_lock: true) 0.00ms",
			"GC completed sweeping, aborting concurrent operation",
			"Yielded from card table sweeping for 0.41ms, no GC inbetween, continue",
			"G1 Refine Control inactive (Deactivated)",
		},
	} {
		log := sampleLogs()[release] + targetLine(4, 75)
		plain := accumulate(t, log)
		for _, message := range messages {
			wantEqual(t, message, accumulate(t, log+lineAt(4, "%s", message)).Run, plain.Run)
		}
	}
}

func TestSpansAndPausesAllocateNoMemory(t *testing.T) {
	r := Run{Config: Config{Warnings: new(record.Warnings), Next: func(*record.Interval) {}}}
	log := decisionLine(0.1, 2, 70, 900) + activation(0.2, 0) + ratedSpan(0.5, 0, 700, 20) + costLine(1, 3, 1) +
		wall("Merge Heap Roots", 5) + threads("Scan Heap Roots", 60, 20) + youngPause(1, 3, 100) + pauseCPU(1, 3)
	events := parse(t, log)
	allocations := testing.AllocsPerRun(100, func() {
		r.MoveTo("gc.log", &events[0])
		r.AddAll(events)
	})
	wantEqual(t, "the allocations", allocations, 0)
}

// A detail at the start of a batch does not move the clock, so the cursor does not yet know that the batch has times.
func TestABatchIsTimedIfItsLinesAreOnTheRunsClock(t *testing.T) {
	before := jvmStart + untimed(activation(0, 0))
	batch := pauseCPU(5, 0) + activation(5, 0)
	for name, c := range map[string]struct {
		batch string
		want  time.Duration
	}{
		"the run's clock": {batch, 5 * time.Second},
		"another clock":   {onWallClock(batch), 0},
		"no clock":        {untimed(pauseCPU(5, 0)) + untimed(activation(5, 0)), 0},
	} {
		wantEqual(t, "the time with "+name, newRun(t).read(before).readBatch(c.batch).At.Now, c.want)

		r := newRun(t).read(before)
		events := parse(t, c.batch)
		r.MoveTo("gc.log", &events[0])
		r.AddAll(events[:1])
		wantEqual(t, "having a time after the detail alone", r.At.IsCurrent, false)
		r.AddAll(events[1:])
		wantEqual(t, "the time with "+name+", in two steps", r.At.Now, c.want)
	}
}

func TestALineWithoutATimeLeavesTheClockAndTheChartsAlone(t *testing.T) {
	r := chartedRun(t).read(youngPause(5, 0, 1) + untimed(decisionLine(0, 3, 100, 700)) + untimed(activation(0, 0)))
	for _, line := range []string{
		ratedSpan(0, 0, 700, 20), targetLine(0, 75), initialZones, sweepLine(0, 10, 4000), sweepStats(0, "", 20, 4000),
	} {
		r.read(untimed(line))
	}
	wantEqual(t, "the time", r.At.Now, 5*time.Second)
	chart := r.finish().Timeline
	for name, series := range map[string]result.Series{
		"threads": chart.Wanted, "backlog": chart.Pending, "target": chart.Target, "yellow zone": chart.Yellow,
		"pool's rate": chart.PoolRate, "thread's rate": chart.ThreadRate,
	} {
		wantUnknown(t, "the charted "+name, meanOf(series))
	}
	wantEqual(t, "the charted workers", len(chart.Workers), 0)
}

func TestMoveToReportsAWallClockThatWasSetBack(t *testing.T) {
	var r Run
	var got []bool
	for _, e := range parse(t, onWallClock(activation(60, 0)+pauseCPU(30, 0)+activation(30, 0))) {
		got = append(got, r.MoveTo("gc.log", &e))
	}
	wantEqual(t, "being set back at a line, a detail and a line", got, []bool{false, false, true})
}

func TestOnlyTheDetailsOfAPauseAreTakenAsSuch(t *testing.T) {
	for line, wanted := range map[string]bool{
		wall("Other", 1):                                    true,
		counted("Dirty Cards", 1):                           true,
		pauseCPU(1, 3):                                      true,
		lineAt(1, "GC(3) To-space exhausted"):               true,
		lineAt(1, "GC(3) Using 2 workers of 8 for marking"): true,
		processSample(1, 1):                                 false,
		lineAt(1, "Pre-touch: Enabled"):                     false,
	} {
		wantEqual(t, line, newRun(t).AddPauseDetail(&parse(t, line)[0]), wanted)
	}
}

func TestADetailExtendsTheRunOnlyInsideTheRangeAndOnItsClock(t *testing.T) {
	for _, detail := range []string{lineAt(9, "Cumulative RS summary"), processSample(9, 100)} {
		want(t, "the end", accumulate(t, jvmStart+detail).EndS, 9)
		want(t, "the end of a range", accumulateTo(t, 8*time.Second, jvmStart+detail).EndS, 0)
		for _, offClock := range []string{untimed(detail), onWallClock(detail)} {
			r := newRun(t).read(jvmStart)
			r.AddDetail(&parse(t, offClock)[0], 9*time.Second, true)
			want(t, "the end after "+offClock, r.finish().EndS, 0)
		}
		alone := accumulate(t, untimed(detail))
		wantUnknown(t, "the end without a clock", alone.EndS)
		wantEqual(t, "the sources", alone.Sources, []string{"gc.log"})
	}
}

func TestWhatARunHasToShow(t *testing.T) {
	type answers struct{ isG1, isRun, hasOtherFigures bool }
	row := threads("Scan Heap Roots", 1, 1)
	for log, wanted := range map[string]answers{
		jvmStart:                               {true, false, false},
		activation(1, 0):                       {true, true, false},
		row + lineAt(1, "Parallel Workers: 2"): {true, true, true},
		// The first of these has a collection that is still open, and the second one that has ended.
		costLine(1, 0, 1):                     {true, true, true},
		costLine(1, 0, 1) + gapLine:           {true, true, true},
		summaryLines(1, "Cumulative", "0.40"): {false, true, true},
	} {
		r := newRun(t).read(log)
		wantEqual(t, log, answers{r.IsG1(), r.IsRun(), r.HasOtherFigures()}, wanted)
	}
}

func TestARangeThatEndsInsideAPauseKeepsItsCollection(t *testing.T) {
	all := accumulateTo(t, time.Second, jvmStart+costLine(1, 0, 3)+youngPause(1.1, 0, 200)).collections()
	if len(all) != 1 {
		t.Fatalf("there are %d collections", len(all))
	}
	want(t, "the pending cards' time", all[0].PendingCardsMs.Pointer(), 3)
	wantEqual(t, "being partial", all[0].IsPartial, false)
}

func TestAGapEndsAnIntervalOnlyIfItHasALength(t *testing.T) {
	pause := jvmStart + youngPause(1, 0, 1)
	wantEqual(t, "a gap at a pause", accumulate(t, pause+gapLine).bounds(), "0s to 1s")
	later := pause + activation(1.5, 0) + gapLine
	wantEqual(t, "a later gap", accumulate(t, later).bounds(), "0s to 1s, 1s to 1.5s")

	r := newRun(t).read(pause + activation(1.5, 0))
	r.BreakTiming()
	wantEqual(t, "a gap after a jump of GC ids", r.read(gapLine).finish().bounds(), "0s to 1s")
}

func TestLinesBeforeTheRangeAreInNoFigureOfTheController(t *testing.T) {
	r := chartedRun(t)
	r.from = 2 * time.Second
	o := r.read(initialZones + decisionLine(1, 3, 700, 9) + remarkPause(3, 0, 1)).finish()
	wantUnknown(t, "the threads wanted", o.Controller.WantedThreads)
	wantUnknown(t, "the backlog", o.Backlog)
	wantUnknown(t, "the charted zones", meanOf(o.Timeline.Yellow))
}

func TestAGapEndsTheOpenCollectionAndThenTheTimeUpToTheLastLine(t *testing.T) {
	r := newRun(t).read(jvmStart + costLine(1, 0, 1) + activation(1.5, 0))
	r.MoveTo("gc.log", &parse(t, lineAt(9, "12 messages dropped due to async logging"))[0])
	r.Interrupt()
	o := r.finish()
	wantEqual(t, "the intervals", o.bounds(), "0s to 1s, 1s to 1.5s")
	wantEqual(t, "the collection's being timed", o.collections()[0].IsTimed, true)
	wantEqual(t, "one line between two gaps", accumulate(t, gapLine+activation(1, 0)+gapLine).bounds(), "")
}

// The JVM's first line is what shows that no pause came before, and the rest of its header does not.
func TestAHeaderWithoutItsFirstLineGivesTheFirstCollectionNoStart(t *testing.T) {
	wantEqual(t, "being timed", collectionOf(t, lineAt(0.1, "Parallel Workers: 2")).IsTimed, false)
}

func TestARangeThatSkipsTheJVMsFirstLineStillKnowsOfIt(t *testing.T) {
	o := accumulateFrom(t, time.Second, jvmStart+ratedSpan(1, 0, 10, 10))
	wantEqual(t, "having the start", o.facts.HasStart, true)
	wantEqual(t, "what is not logged", o.NotLogged, []string{lacksVersion})

	o = accumulateFrom(t, time.Second, jvmStart+ratedSpan(1, 0, 10, 10)+totalsLines(2, 0, 0, 0, 20_000, 0)+
		youngPause(2, 0, 1)+summaryLines(3, "Cumulative", "0.40"))
	wantUnknown(t, "the share of one pause", o.Pauses.PausedShare)
	wantUnknown(t, "the CPU time of the JVM's whole life", o.CPU)
	wantMentions(t, "the note", o.Notes[0], []string{"before the first line"}, "before the first line")
}

func TestAPausesDetailInABatchDoesNotExtendTheRun(t *testing.T) {
	want(t, "the end", newRun(t).readBatch(youngPause(1, 0, 1)+pauseCPU(1.5, 0)).finish().EndS, 1)
}
