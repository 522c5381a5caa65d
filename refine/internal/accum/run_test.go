package accum

import (
	"reflect"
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
[1.300s] GC(4) User=0.02s Sys=0.00s Real=0.01s
`)
	iv := o.intervals[0]
	c := iv.Collection
	if iv.From != 1100*time.Millisecond || iv.To != 1300*time.Millisecond || c.Began != 1290*time.Millisecond {
		t.Errorf("the interval is from %v to %v, and its pause begins at %v", iv.From, iv.To, c.Began)
	}
	if iv.Spans != (record.Effort{Cards: 600, Ms: 2}) || iv.BusyMs != 2 || c.ID != calc.Known[uint64](4) {
		t.Errorf("%+v", iv)
	}
	want(t, "the cards found", c.Found.Pointer(), 500)
	want(t, "the target", c.Target.Pointer(), 400)
	want(t, "the cards in threads' buffers", &c.Buffered, 7)
	want(t, "the backlog before the pause", c.LastBacklog.Pointer(), 300)
	want(t, "the pending cards' time", c.PendingCardsMs.Pointer(), 3)
	want(t, "the budget", c.BudgetMs.Pointer(), 20)
	want(t, "the CPU time", iv.Pause.CPUMs.Pointer(), 20)
}

func TestTheCursorMovesThroughABatch(t *testing.T) {
	r := chartedRun()
	addBatch(t, r, lineAt(1, "GC(0) User=0.02s Sys=0.00s Real=0.01s")+activation(1.5, 0)+unratedSpan(1.7, 0, 10))
	wantEqual(t, "the line", r.At.Line, 3)
	out, _ := r.Finish()
	want(t, "the span's length", out.Total.ActiveMs, 200)
}

func TestADetailDoesNotMoveTheClock(t *testing.T) {
	o := accumulate(t, youngPause(1, 0, 1)+youngPause(5, 1, 1)+"[4.000s] Pre-touch: Disabled\n")
	if o.run.At.Now != 5*time.Second || o.run.At.Line != 3 {
		t.Errorf("the cursor is at %v, on line %d", o.run.At.Now, o.run.At.Line)
	}
}

func TestFinishingASnapshotLeavesTheRunAsItWas(t *testing.T) {
	finish := func(takesSnapshot bool) (*result.Run, *result.Timeline) {
		r := chartedRun()
		addBatch(t, r, decisionLine(1, 1, 1, 100)+youngPause(1.2, 0, 100)+
			decisionLine(2, 1, 1, 300)+costLine(2.1, 1, 1))
		if takesSnapshot {
			r.Snapshot().Finish()
		}
		addBatch(t, r, youngPause(2.2, 1, 100))
		out, _ := r.Finish()
		return out, r.FinishTimeline()
	}
	plain, plainTimeline := finish(false)
	watched, watchedTimeline := finish(true)
	if !reflect.DeepEqual(plain, watched) || !reflect.DeepEqual(plainTimeline, watchedTimeline) {
		t.Error("the snapshot changed the run's figures or its timeline")
	}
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
	for name, skipped := range map[string]string{"a young pause": youngPause(1, 0, 1), "a Full GC": fullGC(1, 0)} {
		log := decisionLine(0.5, 1, 1, 9) + skipped + decisionLine(1.2, 1, 1, 9) + remarkPause(1.5, 1, 1)
		c := accumulateFrom(t, from, log+youngPause(3, 2, 1)).collections()[0]
		wantEqual(t, "the start after "+name, c.Since, time.Second)
		wantEqual(t, "the decisions after "+name, c.Decisions.Count, 1)
	}
	zones := lineAt(0, "Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8")
	want(t, "the target", accumulateFrom(t, from, zones+youngPause(3, 0, 1)).collections()[0].Target.Pointer(), 10)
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
	r := accumulate(t, activation(1, 0)).run
	r.intervals.spans = record.Effort{Cards: 5, Ms: 1}
	r.BreakTiming()
	if r.workers.running != 0 || r.intervals.isTiming || r.intervals.spans != (record.Effort{}) {
		t.Errorf("%d workers run, and the intervals are %+v", r.workers.running, r.intervals)
	}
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
}

func TestWithoutAClockNothingIsTimed(t *testing.T) {
	log := jvmStart + activation(0, 0) + unratedSpan(0, 0, 10) + youngPause(0, 0, 1) + youngPause(0, 1, 1)
	o := accumulate(t, strings.ReplaceAll(log, "[0.000s]", "[info][gc]"))
	wantUnknown(t, "the active time", o.Total.ActiveMs)
	wantUnknown(t, "the pauses' share", o.Pauses.PausedShare)
	wantEqual(t, "a collection's being timed", o.collections()[1].IsTimed, false)
	wantEqual(t, "what it lacks first", o.NotLogged[0], lacksTimes)
}

func TestTheTimelineGetsEachFigureInItsOwnSeries(t *testing.T) {
	target := timelineOf(t, lineAt(100, "New pending cards target: 1000")+decisionLine(100.1, 3, 100, 700)+
		costLine(100.5, 40, 4)+youngPause(100.5, 40, 100))
	want(t, "the target", meanOf(target.Target), 1000)
	want(t, "the threads wanted", meanOf(target.Wanted), 3)
	want(t, "the backlog", meanOf(target.Pending), 100)
	want(t, "the prediction", meanOf(target.PredictedMs), 700)
	want(t, "the real time to the pause", meanOf(target.ActualMs), 500-100-100)
	want(t, "the pending cards' time", meanOf(target.PendingCardsMs), 4)
	want(t, "the pause", meanOf(target.PauseMs[logparse.PauseYoung]), 100)
	wantEqual(t, "a start near the first line", target.StartS > 99, true)

	zones := timelineOf(t, lineAt(0, "Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8"))
	want(t, "the yellow zone", meanOf(zones.Yellow), 10)

	sweeps := timelineOf(t, jvmStart+sweepLine(0.5, 10, 4000)+sweepStats(0.5, "", 20, 4000))
	want(t, "the pool's rate", meanOf(sweeps.PoolRate), 4000/10)
	want(t, "a thread's rate", meanOf(sweeps.ThreadRate), 4000/20)
	wantUnknown(t, "the timeline without a clock", timelineOf(t, "[info][gc] Using G1\n"))
	wantUnknown(t, "one that was not asked for", accumulate(t, jvmStart).run.FinishTimeline())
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
