package accum

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestWorkersWithALoggedRate(t *testing.T) {
	o := accumulate(t, `
[1.000s] Activated worker 0, current: 9
[1.002s] Paused worker 0, cards: 9, refined 1000, rate 1000.00c/ms
[1.010s] Resumed worker 0, current: 9
[1.022s] Deactivated worker 0, cards: 9, refined 2000, rate 200.00c/ms
[1.070s] Activated worker 0, current: 9
[1.071s] Deactivated worker 0, cards: 9, refined 0, rate 0.00c/ms
[1.080s] Deactivated worker 2, cards: 9, refined 1000, rate 250.00c/ms
`)
	first := o.Workers[0]
	want(t, "the activations", first.Activations, 2)
	want(t, "the spans", first.Spans, 3)
	want(t, "the idle spans", first.IdleSpans, 1)
	want(t, "the busy time", first.BusyMs, 1+10)
	want(t, "the active time", first.ActiveMs, 2+12+1)
	want(t, "the share", first.Share, 3000.0/4000)
	want(t, "the mean rate", &first.Rate.Mean, 3000.0/11)
	wantUnknown(t, "the active time of a span without a start", o.Workers[1].ActiveMs)
	want(t, "all cards", o.Total.RefinedCards, 4000)
	want(t, "all activations", o.Total.Activations, 2)
	want(t, "all idle spans", o.Total.IdleSpans, 1)
	want(t, "all spans", o.Total.Spans, 4)
	want(t, "all active time", o.Total.ActiveMs, 15)
	want(t, "the mean rate of all", &o.Total.Rate.Mean, 4000.0/(11+4))
	want(t, "the lowest rate", o.Total.Rate.Min, 200)
	want(t, "the median rate", o.Total.Rate.P50, 250)
	want(t, "the highest rate", o.Total.Rate.Max, 1000)
	want(t, "the workers' time", &o.facts.BusyMs, 15)
}

func TestAWorkersRowHasOnlyWhatItsLinesShow(t *testing.T) {
	wantUnknown(t, "the cards of an open span", accumulate(t, activation(1, 0)).Total.RefinedCards)
	idle := accumulate(t, ratedSpan(1, 0, 0, 0)).Total
	want(t, "an idle worker's time", idle.BusyMs, 0)
	wantUnknown(t, "its rate", idle.Rate)
	zeroRate := accumulate(t, lineAt(1, "Activated worker 0, current: 9")+ratedSpan(1.5, 0, 10, 0)).Total
	wantUnknown(t, "the time of cards with a rate of 0", zeroRate.BusyMs)
	wantUnknown(t, "the buffers", zeroRate.RefinedBuffers)
	limit := accumulate(t, ratedSpan(1, 4095, 10, 1)+ratedSpan(1, 4096, 10, 1))
	want(t, "the cards up to the last id", limit.Total.RefinedCards, 10)
	wantEqual(t, "the warning", limit.warnings[0].Code, result.WarningWorkerLimit)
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
	span := func(cards, rate int) string {
		return fmt.Sprintf("[1.000s] Deactivated worker 0, cards: 9, refined %d, rate %d.00c/ms\n", cards, rate)
	}
	// Of 10,000 cards, the slowest 1,500 went at 100 a millisecond, the next 4,000 at 500, and the next 4,000 at 900.
	rate := accumulate(
		t,
		span(1500, 100)+span(4000, 500)+span(4000, 900)+strings.Repeat(span(10, 13000), 50),
	).Total.Rate
	if *rate.ByCards != (result.RateSpread{P10: 100, P50: 500, P90: 900}) || *rate.P50 != 13000 {
		t.Errorf("by cards %+v, and by spans a median of %v", rate.ByCards, *rate.P50)
	}
}

func TestPercentilesNeedSpansThatTheClockCanTime(t *testing.T) {
	spans := func(count, ms int) string {
		return strings.Repeat(fmt.Sprintf("[1.000s] Activated worker 0, on threshold: 9, current: 10\n"+
			"[1.%03ds] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 500\n", ms), count)
	}
	want(t, "the median with one brief span to 100", accumulate(t, spans(100, 100)+spans(1, 99)).Total.Rate.P50, 5)
	wantUnknown(t, "the median with one to 99", accumulate(t, spans(99, 100)+spans(1, 99)).Total.Rate.P50)
}

func TestBuffersAreTurnedIntoCards(t *testing.T) {
	const span = "[1.000s] Deactivated worker 0, off threshold: 4, current: 2, processed: 7\n"
	want(t, "the cards", accumulate(t, span).Total.RefinedCards, 7*256)
	recorded := accumulate(t, "Recorded by g1refine: G1UpdateBufferSize=2048\n"+span).Total
	want(t, "the cards in larger buffers", recorded.RefinedCards, 7*2048)
	want(t, "the buffers", recorded.RefinedBuffers, 7)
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
	o = accumulate(t, activation(1, 0)+youngPause(0.9, 0, 10)+unratedSpan(1.2, 0, 10))
	want(t, "a span after a pause that is logged late", o.Total.ActiveMs, 200)
	wantEqual(t, "the backlog at a worker's start", accumulate(t, activation(1, 0)).Backlog.Last, 10)
}

func TestChosenWorkersHaveTheirShareOfAllCards(t *testing.T) {
	r := accumulate(t, ratedSpan(1, 0, 3000, 100)+ratedSpan(1, 1, 1000, 500)).run
	r.Workers = []int{1}
	out, facts := r.Finish()
	want(t, "the cards", out.Total.RefinedCards, 1000)
	want(t, "their share", out.Total.Share, 1000.0/4000)
	want(t, "all workers' time", &facts.BusyMs, 30+2)
	wantEqual(t, "the progress", r.Progress(), Progress{Cards: 1000, Rated: record.Effort{Cards: 1000, Ms: 2}})
	note, _ := r.workersNote(out)
	wantEqual(t, "a note on the total", strings.HasPrefix(note, "The total covers only"), true)
	r.Workers = []int{7}
	out, _ = r.Finish()
	note, _ = r.workersNote(out)
	wantEqual(t, "a note on an absent worker", strings.Contains(note, "none of the workers"), true)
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

func TestAJumpOfTheClockIsLeftOut(t *testing.T) {
	// The run's rate is 100 cards a millisecond, so 10,000 cards should take 100 ms. Over 50 times that is a jump.
	withSpanOf := func(seconds float64) outcome {
		return accumulate(t, "[0.000s] Using G1\n"+
			"[0.100s] Deactivated worker 0, cards: 9, refined 10000, rate 100.00c/ms\n"+youngPause(1, 0, 100)+
			"[1.000s] Activated worker 0, current: 9\n"+
			fmt.Sprintf("[%.3fs] Deactivated worker 0, cards: 9, refined 10000, rate 100.00c/ms\n", 1+seconds))
	}
	slow := withSpanOf(4.9)
	want(t, "the active time of a slow span", slow.Total.ActiveMs, 4900)
	jumped := withSpanOf(5.1)
	wantUnknown(t, "the active time across a jump", jumped.Total.ActiveMs)
	want(t, "the pauses' share", jumped.Pauses.PausedShare, 100.0/1000)
	want(t, "the rate, which the JVM timed itself", &jumped.Total.Rate.Mean, 100)
	if len(slow.warnings) != 0 || len(jumped.warnings) != 1 || jumped.warnings[0].Code != result.WarningClockStep {
		t.Errorf("the warnings are %v and %v", slow.warnings, jumped.warnings)
	}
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
		"over a card a ms":         {"", 4, 4001, false},
		"under a card a ms":        {"", 4, 3999, true},
		"after 99 ms of fast work": {ratedSpan(1, 1, 99_000, 1000), 4, 4001, false},
		"after 100 ms of it":       {ratedSpan(1, 1, 100_000, 1000), 4, 4001, true},
	} {
		o := accumulate(t, c.before+activation(1, 0)+unratedSpan(1+c.seconds, 0, c.cards))
		wantEqual(t, name, len(o.warnings) == 1, c.want)
	}
}

// The span lasts 4,000 ms, so 100 cards at 0.05 a millisecond would be exactly half of it.
func TestALoggedRateThatCoversHalfOfAJumpIsLeftOut(t *testing.T) {
	withRate := func(rate float64) *result.Rate {
		return accumulate(t, activation(1, 0)+ratedSpan(5, 0, 100, rate)).Total.Rate
	}
	wantUnknown(t, "the rate of 2,500 ms of work", withRate(0.04))
	want(t, "that of 1,667 ms", &withRate(0.06).Mean, 0.06)
}

func TestAJumpInTwoSpansIsLeftOutOnce(t *testing.T) {
	o := accumulate(t, jvmStart+youngPause(0.5, 0, 100)+activation(1, 0)+activation(1, 1)+youngPause(101, 1, 100)+
		unratedSpan(101, 0, 10)+unratedSpan(101, 1, 1_000_000))
	wantUnknown(t, "the active time", o.Total.ActiveMs)
	// The spans last 100 s less the pause, and that much leaves a run of 101 s.
	want(t, "the pauses' share", o.Pauses.PausedShare, 200.0/(101_000-99_900))
	wantEqual(t, "the workers' time in the interval", o.intervals[1].BusyMs, 0)
	wantEqual(t, "being diluted", o.facts.IsDiluted, false)
}
