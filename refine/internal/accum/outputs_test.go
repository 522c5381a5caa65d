package accum

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/result"
)

// chartedRun returns an empty run that has a timeline.
func chartedRun() *Run {
	ignore := func(*record.Interval) {}
	return &Run{Config: Config{Warnings: new(record.Warnings), Timeline: timeline.New(), Next: ignore}}
}

// addBatch gives a run all the lines of a log as one batch, and leaves the run open.
func addBatch(t *testing.T, r *Run, log string) {
	t.Helper()
	add := func(events []logparse.Event) error {
		r.MoveTo("gc.log", &events[0])
		r.AddAll(events)
		return nil
	}
	_, err := logparse.Read(t.Context(), strings.NewReader(log), logparse.Options{Jobs: 1}, add)
	if err != nil {
		t.Fatal(err)
	}
}

func timelineOf(t *testing.T, log string) *result.Timeline {
	t.Helper()
	r := chartedRun()
	addBatch(t, r, log)
	r.Finish()
	return r.FinishTimeline()
}

// meanOf returns the mean of a whole series, or nil if it is empty.
func meanOf(series result.Series) *float64 {
	var sum, weight float64
	for _, bucket := range series {
		sum += bucket.Sum
		weight += bucket.Weight
	}
	if weight == 0 {
		return nil
	}
	return new(sum / weight)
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

func TestOnlyTheChosenWorkersAreCharted(t *testing.T) {
	r := chartedRun()
	r.Workers = []int{1}
	addBatch(t, r, jvmStart+ratedSpan(1, 0, 3000, 100)+ratedSpan(1, 1, 1000, 500))
	r.Finish()
	workers := r.FinishTimeline().Workers
	if len(workers) != 1 {
		t.Fatalf("%d workers are charted", len(workers))
	}
	want(t, "the rate", meanOf(workers[0].Rate), 500)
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

func TestTheCursorMovesThroughABatch(t *testing.T) {
	r := chartedRun()
	addBatch(t, r, lineAt(1, "GC(0) User=0.02s Sys=0.00s Real=0.01s")+activation(1.5, 0)+unratedSpan(1.7, 0, 10))
	wantEqual(t, "the line", r.At.Line, 3)
	out, _ := r.Finish()
	want(t, "the span's length", out.Total.ActiveMs, 200)
}

func TestEachIntervalIsHandedOnOnceWithItsPlace(t *testing.T) {
	cpuLine := lineAt(1, "GC(0) User=0.02s Sys=0.00s Real=0.01s")
	o := accumulate(t, jvmStart+totalsLines(1, 0, 9, 0, 0, 9)+youngPause(1, 0, 100)+cpuLine+
		remarkPause(1.5, 1, 900)+sweepStats(2, "GC(2) ", 0, 0)+youngPause(2, 2, 1))
	var got []string
	for _, iv := range o.intervals[:3] {
		got = append(got, fmt.Sprint(iv.From, " ", iv.IsTimed, " ", iv.Place.Line, " ", iv.Pause.Place.Line))
	}
	wantEqual(t, "the intervals", strings.Join(got, ", "), "0s true 4 5, 1s true 7 7, 1.5s true 8 9")
	want(t, "the share of the pauses", o.Pauses.PausedShare, (100+900+1)/2000.0)
	first := accumulate(t, youngPause(0.1, 0, 300)).intervals[0]
	wantEqual(t, "the start of a pause that began before the clock", first.From, -200*time.Millisecond)
}

func TestAnIntervalWaitsForAnOpenSpanOnlyIfItIsLong(t *testing.T) {
	for _, c := range []struct {
		worker string
		endS   float64
		isHeld bool
	}{
		{activation(0, 0), 2.001, true},
		{activation(0, 0), 2, false},
		{"", 9, false},
	} {
		r := chartedRun()
		addBatch(t, r, jvmStart+c.worker+youngPause(c.endS, 0, 1)+
			lineAt(c.endS, "GC(0) User=0.02s Sys=0.00s Real=0.01s"))
		wantEqual(t, fmt.Sprint(c), r.intervals.isHeld, c.isHeld)
	}
}

func TestBusyTimeIsTheLoggedOneWhereThereIsOne(t *testing.T) {
	rated := accumulate(t, lineAt(1, "Activated worker 0, current: 9")+ratedSpan(1.5, 0, 1000, 100))
	want(t, "a worker's", &rated.intervals[0].BusyMs, 1000/100)
	want(t, "a sweep's", &accumulate(t, sweepStats(1, "", 7, 100)).intervals[0].BusyMs, 7)
	want(t, "that by the JVM's totals", accumulate(t, totalsLines(1, 0, 0, 0, 4000, 0)).Total.BusyMs, 4000/500)
	want(t, "the cards by a sweep's own line", accumulate(t, sweepLine(1, 1, 70)).Total.RefinedCards, 70)
}

func TestStartUpEndsWithItsLastCollectionOrElseItsLastInterval(t *testing.T) {
	for log, wantMs := range map[string]int64{
		youngPause(0.5, 0, 1) + youngPause(1, 1, 1) + remarkPause(1.5, 2, 1) + youngPause(9, 3, 1): 1000,
		remarkPause(1, 0, 1) + remarkPause(9, 1, 1):                                                1000,
	} {
		wantEqual(t, log, accumulate(t, jvmStart+log).run.intervals.startupEnd.Milliseconds(), wantMs)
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

func TestWhatOnePauseShowedHoldsForTheRun(t *testing.T) {
	old := lineAt(1, "GC(3) Pause Young (G1 Evacuation Pause) 30M->10M(64M) 20.000ms")
	rows := threads("Update RS", 3, 3)
	laterRows := strings.ReplaceAll(rows, "GC(3)", "GC(4)") + youngPause(2, 4, 1)
	logged := accumulate(t, costLine(1, 3, 1)+old+laterRows).Pauses
	wantEqual(t, "the basis", *logged.CardBasis, result.CardBasisLogged)
	wantEqual(t, "what is not logged", strings.Contains(fmt.Sprint(logged.NotLogged), lacksBudget), false)
	wantEqual(t, "the notes on the hot card cache", len(accumulate(t, rows+old+laterRows).Pauses.Notes), 1)
	buffers := lineAt(1, "GC(3) Updating Refinement Zones: update_rs time: 9.000ms, update_rs buffers: 3, "+
		"update_rs goal time: 20.000ms")
	c := collectionOf(t, buffers)
	want(t, "the cards in three buffers", c.FoundCards().Pointer(), 3*256)
}

func TestAPauseWhoseOwnLineIsMissingLeavesNothingToTheNext(t *testing.T) {
	p := accumulate(t, lineAt(1, "GC(0) To-space exhausted")+youngPause(2, 1, 1)).pauses()[0]
	wantEqual(t, "the failure", p.FailedEvacuation, false)
}

func TestWithoutAClockNothingIsTimed(t *testing.T) {
	log := jvmStart + activation(0, 0) + unratedSpan(0, 0, 10) + youngPause(0, 0, 1) + youngPause(0, 1, 1)
	o := accumulate(t, strings.ReplaceAll(log, "[0.000s]", "[info][gc]"))
	wantUnknown(t, "the active time", o.Total.ActiveMs)
	wantUnknown(t, "the pauses' share", o.Pauses.PausedShare)
	wantEqual(t, "a collection's being timed", o.collections()[1].IsTimed, false)
	wantEqual(t, "what it lacks first", o.NotLogged[0], lacksTimes)
}

func TestALoggedBudgetIsNotAskedFor(t *testing.T) {
	o := accumulate(t, totalsLines(1, 0, 0, 0, 0, 0)+youngPause(1, 0, 1))
	o.CardCost = &result.CardCost{BudgetMs: new(20.0)}
	wantEqual(t, "lacking lines with a budget", o.run.Annotate(o.Run), false)
	o.CardCost.BudgetMs = nil
	wantEqual(t, "without one", o.run.Annotate(o.Run), true)
	o.run.controller.pausesWithoutTarget = 1
	wantEqual(t, "with one in a pause that has no target", o.run.Annotate(o.Run), false)
}

func TestALineThatSetsATargetShowsThatRefinementIsOn(t *testing.T) {
	r := accumulate(t, lineAt(1, "New pending cards target: 4")).run
	r.controller.pausesWithoutTarget = 3
	wantEqual(t, "what switches it off", r.disabledBy(), "")
}

func TestSamplesAloneGiveARunItsExtent(t *testing.T) {
	o := accumulate(t, processSample(5, 100)+processSample(8, 200))
	want(t, "the start", o.StartS, 5)
	want(t, "the end", o.EndS, 8)
	wantEqual(t, "the sources", len(o.Sources), 1)
	lagging := accumulate(t, youngPause(9, 0, 1)+lineAt(8, "Cumulative RS summary"))
	want(t, "the end after a summary that lags", lagging.EndS, 9)
}

func TestARecordingsFlagsReachTheResult(t *testing.T) {
	o := accumulate(t, flagLine("MaxGCPauseMillis=50")+flagLine("origin=MaxGCPauseMillis:environment")+jvmStart)
	wantEqual(t, "the flag", o.Config.NumericFlag("MaxGCPauseMillis"), 50)
	wantEqual(t, "its origin", o.Config.FlagOrigins["MaxGCPauseMillis"], "environment")
	o.run.RecordIgnoredFlag("G1ConcRSHotCardLimit")
	wantEqual(t, "the ignored flags", fmt.Sprint(o.run.facts().IgnoredFlags), "[G1ConcRSHotCardLimit]")
	wantEqual(t, "the first release that it may be", o.Releases.First, 9)
}

func TestASkippedLineEndsWhatWasBeingTimed(t *testing.T) {
	skipped := ratedSpan(0.5, 1, 1, 1) // It comes late, and lies before the range.
	o := accumulateFrom(t, time.Second, youngPause(1, 0, 1)+activation(1, 0)+skipped+unratedSpan(1.5, 0, 10)+
		youngPause(2, 1, 1))
	wantUnknown(t, "the span's length", o.Total.ActiveMs)
	wantUnknown(t, "the allocation rate", o.Pauses.AllocationRate)
}

func TestALateLineGivesNoNegativeTime(t *testing.T) {
	o := accumulate(t, activation(1, 0)+unratedSpan(0.9, 0, 10))
	want(t, "a span that ends before its start", o.Total.ActiveMs, 0)
	o = accumulate(t, activation(1, 0)+youngPause(0.9, 0, 10)+unratedSpan(1.2, 0, 10))
	want(t, "a span after a pause that is logged late", o.Total.ActiveMs, 200)
	wantEqual(t, "the backlog at a worker's start", accumulate(t, activation(1, 0)).Backlog.Last, 10)
}
