package accum

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestAWorkersRowHasOnlyWhatItsLinesShow(t *testing.T) {
	wantUnknown(t, "the cards of an open span", accumulate(t, activation(1, 0)).Total.RefinedCards)
	idle := accumulate(t, ratedSpan(1, 0, 0, 0)).Total
	want(t, "an idle worker's time", idle.BusyMs, 0)
	wantUnknown(t, "its rate", idle.Rate)
	want(t, "a time under a millisecond", accumulate(t, ratedSpan(1, 0, 10, 100)).Total.BusyMs, 0.1)
	// JDK 18 is the first that logs a rate, and from then on the clock does not stand in for one.
	endOfJDK18 := lineAt(1.5, "Deactivated worker 0, off threshold: 9, cards: 8, refined 10, rate 0.00c/ms")
	zeroRate := accumulate(t, activation(1, 0)+endOfJDK18).Total
	wantUnknown(t, "the time of cards with a rate of 0", zeroRate.BusyMs)
	wantUnknown(t, "the buffers", zeroRate.RefinedBuffers)
}

func TestPercentilesOfSpansAreTheirRanks(t *testing.T) {
	var log string
	for rate := 1; rate <= 100; rate++ {
		log += ratedSpan(1, rate%2, 100, float64(rate))
	}
	rate := accumulate(t, log).Total.Rate
	want(t, "p50", rate.P50, 50)
	want(t, "p90", rate.P90, 90)
	want(t, "p99", rate.P99, 99)
	wantEqual(t, "the spread by cards", *rate.ByCards, result.RateSpread{P10: 10, P50: 50, P90: 90})
}

func TestTheSpreadByCardsIsNotLedByTinySpans(t *testing.T) {
	// Of 10,000 cards, the slowest 1,500 went at 100 a millisecond, the next 4,000 at 500, and the next 4,000 at 900.
	large := ratedSpan(1, 0, 1500, 100) + ratedSpan(1, 0, 4000, 500) + ratedSpan(1, 0, 4000, 900)
	rate := accumulate(t, large+strings.Repeat(ratedSpan(1, 0, 10, 13_000), 50)).Total.Rate
	wantEqual(t, "the spread by cards", rate.ByCards, &result.RateSpread{P10: 100, P50: 500, P90: 900})
	want(t, "the median span's rate", rate.P50, 13_000)
	want(t, "p90 of the spans", rate.P90, 13_000)
	rate = accumulate(t, ratedSpan(1, 0, 1000, 100)+ratedSpan(1, 0, 1, 900)).Total.Rate
	want(t, "p99 of two spans, of which the faster is tiny", rate.P99, 900)
}

func TestPercentilesNeedSpansThatTheClockCanTime(t *testing.T) {
	spans := func(count, ms int) string {
		return strings.Repeat(fmt.Sprintf("[1.000s] Activated worker 0, on threshold: 9, current: 10\n"+
			"[1.%03ds] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 500\n", ms), count)
	}
	want(t, "the median with one brief span to 100", accumulate(t, spans(100, 100)+spans(1, 99)).Total.Rate.P50, 5)
	wantUnknown(t, "the median with one to 99", accumulate(t, spans(99, 100)+spans(1, 99)).Total.Rate.P50)
	wantUnknown(t, "the median with two to 199", accumulate(t, spans(199, 100)+spans(2, 99)).Total.Rate.P50)
	other := strings.ReplaceAll(spans(99, 100), "worker 0", "worker 1")
	wantUnknown(t, "that with another worker's 99", accumulate(t, spans(1, 99)+other).Total.Rate.P50)
	paused := activation(1, 0) + youngPause(1.1, 0, 100) + unratedSpan(1.199, 0, 500)
	wantUnknown(t, "that of a span that is brief without its pause", accumulate(t, paused).Total.Rate.P50)
}

func TestBuffersAreTurnedIntoCards(t *testing.T) {
	want(t, "the cards", accumulate(t, bufferSpan(1, 7)).Total.RefinedCards, 7*256)
	large := accumulate(t, flagLine("G1UpdateBufferSize=2048")+bufferSpan(1, 7)).Total
	want(t, "the cards in larger buffers", large.RefinedCards, 7*2048)
	want(t, "the buffers", large.RefinedBuffers, 7)
	ofWorker1 := strings.Replace(bufferSpan(1, 4), "worker 0", "worker 1", 1)
	three := accumulate(t, bufferSpan(1, 7)+bufferSpan(1, 2)+ofWorker1)
	want(t, "the buffers of three spans", three.Total.RefinedBuffers, 7+2+4)
	want(t, "their cards", three.Total.RefinedCards, (7+2+4)*256)
	want(t, "the cards of an absurd count", accumulate(t, bufferSpan(1, 1<<60)).Total.RefinedCards, (1<<40)*256)
}

func TestASpanWithoutALoggedRateLeavesItsPauseOut(t *testing.T) {
	o := accumulate(t, "[1.000s] Activated worker 0, on threshold: 9, current: 10\n"+youngPause(1.3, 0, 100)+
		"[1.500s] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 2000\n")
	want(t, "the rate", &o.Total.Rate.Mean, 2000.0/(500-100))
	want(t, "the worker's time before the pause", &o.intervals[0].BusyMs, 200)
	want(t, "its time after the pause", &o.intervals[1].BusyMs, 200)
	wantUnknown(t, "the busy time", o.Total.BusyMs)
	if o.Total.Rate.Basis != result.BasisEstimated || o.collections()[0].RunningWorkers != 1 {
		t.Errorf("%+v", o.Total.Rate)
	}
}

func TestASpanLosesOnlyThePartOfAPauseThatIsInsideIt(t *testing.T) {
	// The pause runs from 1.2 to 1.3 s. Worker 1 starts in the middle of it, and worker 2 has stopped before.
	o := accumulate(t, activation(1, 0)+activation(1, 2)+unratedSpan(1.02, 2, 10)+activation(1.25, 1)+
		youngPause(1.3, 0, 100)+unratedSpan(1.4, 0, 10)+unratedSpan(1.4, 1, 10)+
		activation(1.5, 0)+unratedSpan(1.57, 0, 10))
	want(t, "worker 0's time", o.Workers[0].ActiveMs, 400-100+70)
	want(t, "worker 1's", o.Workers[1].ActiveMs, 150-50)
	want(t, "all workers' time up to the pause", &o.intervals[0].BusyMs, 200+0+20)
	want(t, "their time after it", &o.intervals[1].BusyMs, 100+100+70)
	wantEqual(t, "the workers that the pause found running", o.collections()[0].RunningWorkers, 2)
	from, isTimed := o.run.LastSpan()
	wantEqual(t, "the last span's start", from, 1500*time.Millisecond)
	wantEqual(t, "its being timed", isTimed, true)
}

func TestASpanLosesEachOfItsPausesOnceButKeepsItsStart(t *testing.T) {
	o := accumulate(t, activation(1, 0)+youngPause(1.2, 0, 100)+youngPause(1.5, 1, 30)+unratedSpan(1.6, 0, 10))
	want(t, "its time", o.Total.ActiveMs, 600-100-30)
	want(t, "its time between the pauses", &o.intervals[1].BusyMs, 300-30)
	from, _ := o.run.LastSpan()
	wantEqual(t, "its start", from, time.Second)
}

func TestASpanWithoutAStartBeginsWhereItEnds(t *testing.T) {
	from, _ := accumulate(t, ratedSpan(7, 0, 10, 1)).run.LastSpan()
	wantEqual(t, "its start", from, 7*time.Second)
}

func TestCardsWithoutATimeCountInAWorkersShare(t *testing.T) {
	workers := accumulate(t, ratedSpan(1, 0, 100, 10)+ratedSpan(1, 1, 200, 0)).Workers
	want(t, "the share of the worker that has a rate", workers[0].Share, 100.0/300)
	want(t, "the other's", workers[1].Share, 200.0/300)
}

func TestEveryIdleSpanIsCounted(t *testing.T) {
	want(t, "the idle spans", accumulate(t, strings.Repeat(ratedSpan(1, 0, 0, 0), 3)).Total.IdleSpans, 3)
}

func TestAnEstimatedRateIsRoundedToThreeDecimals(t *testing.T) {
	rate := new(6.667) // 2,000 cards took 300 ms.
	wantEqual(t, "the rate", accumulate(t, activation(1, 0)+unratedSpan(1.3, 0, 2000)).Total.Rate, &result.Rate{
		Basis: result.BasisEstimated, Mean: *rate, Min: rate, P50: rate, P90: rate, P99: rate, Max: rate,
		ByCards: &result.RateSpread{P10: *rate, P50: *rate, P90: *rate},
	})
}

// Vendors backport refinement's messages, so a phase row of a later release does not show that rates are logged.
func TestOnlyRefinementLinesShowWhetherRatesAreLogged(t *testing.T) {
	o := accumulate(t, wall("Merge Refinement Table", 1)+activation(1, 0)+unratedSpan(1.5, 0, 2000))
	want(t, "the rate", &o.Total.Rate.Mean, 2000/500)
}

func TestALongPauseInsideASpanIsNoJumpOfTheClock(t *testing.T) {
	// The pause lasts 9 s. Without it, the first span is not long, and the second is not slow.
	for endS, cards := range map[float64]int{12: 1, 14: 4000} {
		o := accumulate(t, activation(1, 0)+youngPause(10.5, 0, 9000)+unratedSpan(endS, 0, cards))
		wantEqual(t, "the warnings", o.warnings, nil)
	}
}

func TestEachJumpOfTheClockIsJudgedByItself(t *testing.T) {
	jump := func(fromS float64) string { return activation(fromS, 0) + unratedSpan(fromS+10, 0, 10) }
	o := accumulate(t, jump(100)+jump(120)+activation(140, 0)+unratedSpan(143, 0, 1_000_000))
	want(t, "the time of a busy span after two jumps", o.Total.ActiveMs, 3000)
}

func TestNoSpanIsTimedAcrossAGapOrASecondStart(t *testing.T) {
	gap := accumulate(t, activation(1, 0)+gapLine+unratedSpan(1.5, 0, 700)+youngPause(2, 0, 1))
	wantUnknown(t, "the time across a gap", gap.Total.ActiveMs)
	want(t, "the cards", gap.Total.RefinedCards, 700)
	wantEqual(t, "the running workers", gap.collections()[0].RunningWorkers, 0)
	twice := accumulate(t, activation(1, 0)+activation(1.3, 0)+unratedSpan(1.5, 0, 700)+youngPause(2, 0, 1))
	want(t, "the time from the second start", twice.Total.ActiveMs, 200)
	wantEqual(t, "the running workers", twice.collections()[0].RunningWorkers, 0)
}

func TestALateLineGivesNoNegativeTime(t *testing.T) {
	o := accumulate(t, activation(1, 0)+unratedSpan(0.9, 0, 10))
	want(t, "a span that ends before its start", o.Total.ActiveMs, 0)
	from, _ := o.run.LastSpan()
	wantEqual(t, "its start", from, 900*time.Millisecond)
	o = accumulate(t, activation(1, 0)+youngPause(0.9, 0, 10)+unratedSpan(1.2, 0, 10))
	want(t, "a span after a pause that is logged late", o.Total.ActiveMs, 200)
}

func TestChosenWorkersHaveTheirShareOfAllCards(t *testing.T) {
	choosing := func(worker int) outcome {
		r := newRun(t)
		r.Workers = []int{worker}
		return r.read(ratedSpan(1, 0, 3000, 100) + ratedSpan(1, 1, 1000, 500)).finish()
	}
	o := choosing(1)
	want(t, "the cards", o.Total.RefinedCards, 1000)
	want(t, "their share", o.Total.Share, 1000.0/4000)
	want(t, "all workers' time", &o.facts.BusyMs, 30+2)
	wantEqual(t, "the progress", o.run.Progress(), Progress{Cards: 1000, Rated: record.Effort{Cards: 1000, Ms: 2}})
	wantEqual(t, "the total of an absent worker", choosing(7).Total, result.Work{})
}

func TestAJumpOfTheClockIsLeftOut(t *testing.T) {
	// The run's rate is 100 cards a millisecond, so 10,000 cards should take 100 ms. Over 50 times that is a jump.
	withSpanOf := func(seconds float64) outcome {
		return accumulate(t, jvmStart+ratedSpan(0.1, 0, 10_000, 100)+youngPause(1, 0, 100)+
			lineAt(1, "Activated worker 0, current: 9")+ratedSpan(1+seconds, 0, 10_000, 100))
	}
	slow := withSpanOf(4.999)
	want(t, "the active time of a slow span", slow.Total.ActiveMs, 4999)
	wantEqual(t, "its warnings", slow.warnings, nil)
	jumped := withSpanOf(5.001)
	wantUnknown(t, "the active time across a jump", jumped.Total.ActiveMs)
	want(t, "the pauses' share", jumped.Pauses.PausedShare, 100.0/1000)
	want(t, "the rate, which the JVM timed itself", &jumped.Total.Rate.Mean, 100)
	wantEqual(t, "the warnings", jumped.warnings, record.Warnings{{
		Code: result.WarningClockStep, Path: "gc.log", Line: 5, Count: 1,
		Message: "a worker seems to have run for 5 s, far too long for the cards that it refined, so that time was " +
			"left out; either the clock was set forward, or the process was suspended or in a pause that is not logged",
	}})
}

// A jump is a span of over 2 s that is 50 times slower than the run. With under 100 ms of work, the run is taken to
// refine 50 cards a millisecond, so a span is a jump if it refines under one card a millisecond.
func TestWhichSpansShowAJumpOfTheClock(t *testing.T) {
	for name, c := range map[string]struct {
		before  string
		seconds float64
		cards   int
		want    bool
	}{
		"two seconds":              {"", 2, 1, false},
		"just over two":            {"", 2.001, 1, true},
		"a card a ms":              {"", 4, 4000, false},
		"under a card a ms":        {"", 4, 3999, true},
		"after 99 ms of fast work": {ratedSpan(1, 1, 99_000, 1000), 4, 4001, false},
		"after 100 ms of it":       {ratedSpan(1, 1, 100_000, 1000), 4, 4001, true},
	} {
		o := accumulate(t, c.before+activation(1, 0)+unratedSpan(1+c.seconds, 0, c.cards))
		wantEqual(t, name, len(o.warnings) == 1, c.want)
	}
}

func TestAJumpInTwoSpansIsLeftOutOnce(t *testing.T) {
	o := accumulate(t, jvmStart+youngPause(0.5, 0, 100)+activation(1, 0)+activation(1, 1)+youngPause(101, 1, 100)+
		unratedSpan(101, 0, 10)+unratedSpan(101, 1, 1_000_000))
	wantUnknown(t, "the active time", o.Total.ActiveMs)
	// The spans last 100 s less the pause, and that much leaves a run of 101 s.
	want(t, "the pauses' share", o.Pauses.PausedShare, 200.0/(101_000-99_900))
	wantEqual(t, "the spans that are warned of", o.warnings[0].Count, 2)
	wantEqual(t, "the workers' time in the interval", o.intervals[1].BusyMs, 0)
	wantEqual(t, "being diluted", o.facts.IsDiluted, false)
}

func TestEachWorkerHasARowAndTheTotalMergesThem(t *testing.T) {
	o := accumulate(t, `
[1.000s] Activated worker 0, current: 9
[1.002s] Paused worker 0, cards: 9, refined 1000, rate 1000.00c/ms
[1.010s] Resumed worker 0, current: 9
[1.022s] Deactivated worker 0, cards: 9, refined 2000, rate 200.00c/ms
[1.070s] Activated worker 0, current: 9
[1.071s] Deactivated worker 0, cards: 9, refined 0, rate 0.00c/ms
[1.080s] Deactivated worker 2, cards: 9, refined 1000, rate 250.00c/ms
`)
	// Among so few spans, p90 and p99 are the highest rate. The slowest span has at least half of the cards.
	rate := func(mean, lowest, median, highest float64) *result.Rate {
		return &result.Rate{
			Basis: result.BasisLogged, Mean: mean, Min: &lowest, P50: &median, P90: &highest, P99: &highest,
			Max: &highest, ByCards: &result.RateSpread{P10: lowest, P50: lowest, P90: highest},
		}
	}
	wantEqual(t, "the workers", o.Workers, []result.Worker{
		{ID: 0, Work: result.Work{
			Activations: count(2), Spans: count(3), IdleSpans: count(1), RefinedCards: count(3000),
			Share: new(0.75), BusyMs: new(1 + 10.0), ActiveMs: new(2 + 12 + 1.0),
			Rate: rate(272.727, 200, 200, 1000), // The mean is 3,000 cards in 11 ms.
		}},
		{ID: 2, Work: result.Work{
			Activations: count(0), Spans: count(1), IdleSpans: count(0), RefinedCards: count(1000),
			Share: new(0.25), BusyMs: new(4.0), Rate: rate(250, 250, 250, 250),
		}},
	})
	wantEqual(t, "the total", o.Total, result.Work{
		Activations: count(2), Spans: count(4), IdleSpans: count(1), RefinedCards: count(4000),
		Share: new(1.0), BusyMs: new(11 + 4.0), ActiveMs: new(15.0),
		Rate: rate(266.667, 200, 250, 1000), // The mean is 4,000 cards in 15 ms.
	})
	want(t, "the workers' time", &o.facts.BusyMs, 15)
}

func TestALineWithoutItsNumberDoesNotChangeHowTheRunIsCounted(t *testing.T) {
	rates := accumulate(t, ratedSpan(1, 0, 500, 100)+lineAt(1, "Paused worker 0, cards: 9, refined 1, rate infc/ms"))
	wantEqual(t, "the rate's basis", rates.Total.Rate.Basis, result.BasisLogged)
	buffers := accumulate(t, bufferSpan(1, 7)+bufferSpan(1, math.MaxUint64))
	want(t, "the buffers", buffers.Total.RefinedBuffers, 7)
	backlog := accumulate(t, activation(1, 0)+lineAt(1, "Activated worker 1, on threshold: 9, current: %s", noValue))
	wantEqual(t, "the backlog", backlog.Backlog.Last, 10)
}

func TestLinesOfAWorkerOver4095AreLeftOutWithAWarning(t *testing.T) {
	o := accumulate(t, ratedSpan(1, 4095, 10, 1)+activation(1, 0)+ratedSpan(1.1, 0, 5, 1)+
		activation(1.2, 4096)+ratedSpan(1.3, 4096, 700, 1)+
		lineAt(1.4, "Deactivated worker %s, cards: 9, refined 900, rate 1.00c/ms", noValue))
	want(t, "the cards", o.Total.RefinedCards, 10+5)
	wantEqual(t, "the warnings", o.warnings, record.Warnings{{
		Code: result.WarningWorkerLimit, Message: "a worker id is over the limit of 4095; its lines were left out",
		Path: "gc.log", Line: 4, Count: 3,
	}})
	_, isTimed := o.run.LastSpan()
	wantEqual(t, "the last span's being timed", isTimed, false)
}

func TestAClockInNanosecondsCanTimeABriefSpan(t *testing.T) {
	o := accumulate(t, `
[1000000000ns] Activated worker 0, on threshold: 9, current: 10
[1000500000ns] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 200
`)
	want(t, "the median rate", o.Total.Rate.P50, 200/0.5)
}

func TestASpanIsTimedOnlyIfBothItsLinesAre(t *testing.T) {
	start, end := activation(1, 3), unratedSpan(1.5, 3, 700)
	wantUnknown(t, "the length without a start", accumulate(t, jvmStart+untimed(start)+end).Total.ActiveMs)
	wantUnknown(t, "the length without an end", accumulate(t, start+untimed(end)).Total.ActiveMs)
	wantUnknown(t, "the length across a gap", accumulate(t, start+gapLine+end).Total.ActiveMs)
	want(t, "the length across a pause", accumulate(t, start+youngPause(1.3, 0, 100)+end).Total.ActiveMs, 500-100)
	unplaced := activation(1.3, 0) + untimed(youngPause(0, 0, 100))
	want(t, "that across a pause without a time", accumulate(t, start+unplaced+end).Total.ActiveMs, 500)
}

func TestOnlyTheChosenWorkersAreChartedButEveryBacklogIs(t *testing.T) {
	r := chartedRun(t)
	r.Workers = []int{3}
	chart := r.read(activation(0.8, 0) + activation(0.9, 3) + ratedSpan(1, 0, 3000, 100) + ratedSpan(1, 3, 1000, 500)).
		finish().Timeline
	wantEqual(t, "the spans", chart.Details[0].Spans, []result.SpanDetail{
		{Worker: 3, FromS: 0.9, ToS: 1, Cards: 1000, Rate: 500},
	})
	want(t, "the backlog", meanOf(chart.Pending), (10+10+9+9)/4.0)
}

// The span lasts 4,000 ms, so 500 cards at 0.25 a millisecond are exactly half of it.
func TestALoggedRateThatCoversOverHalfOfAJumpIsLeftOut(t *testing.T) {
	rateOf := func(cards int) *result.Rate {
		return accumulate(t, activation(1, 0)+ratedSpan(5, 0, cards, 0.25)).Total.Rate
	}
	wantUnknown(t, "the rate of 2,004 ms of work", rateOf(501))
	want(t, "that of 2,000 ms", &rateOf(500).Mean, 0.25)
}

// Worker 0 shows a jump in its span from 1 to 11 s, whose middle is at 6 s. Worker 1's span ends at 20 s.
func TestASpanThatOpenedBeforeTheMiddleOfAJumpHasThatJump(t *testing.T) {
	withSpan := func(fromS float64, cards int) outcome {
		return accumulate(t, activation(1, 0)+activation(fromS, 1)+unratedSpan(11, 0, 10)+activation(19.5, 2)+
			unratedSpan(20, 1, cards))
	}
	wantUnknown(t, "the length of a busy span from before", withSpan(5.999, 1_000_000).Total.ActiveMs)
	want(t, "that of one from the middle", withSpan(6, 1_000_000).Total.ActiveMs, 14_000)
	wantEqual(t, "the intervals with a slow span from before", withSpan(5.999, 10).bounds(), "19.5s to 20s")
	wantEqual(t, "those with one from the middle, which is a new jump", withSpan(6, 10).bounds(), "")
}

func TestTwentyWorkersNeedUnderAMegabyte(t *testing.T) {
	var log string
	for worker := range 20 {
		log += activation(1, worker)
	}
	r := newRun(t)
	events := parse(t, log)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.MoveTo("gc.log", &events[0])
	r.AddAll(events)
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; bytes >= 1<<20 {
		t.Errorf("they allocate %d bytes", bytes)
	}
}
