package accum

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
)

func TestARunExtendsFromItsEarliestLineToItsLatest(t *testing.T) {
	lines := ratedSpan(5, 0, 1, 1) + ratedSpan(4.5, 0, 1, 1) + ratedSpan(7, 0, 1, 1) + ratedSpan(6.5, 0, 1, 1)
	exit := lineAt(9, "Metaspace       used 100K, committed 200K, reserved 300K")
	o := accumulate(t, lines+exit)
	want(t, "the start", o.StartS, 4.5)
	want(t, "the end", o.EndS, 7)
	want(t, "the end without refinement lines", accumulate(t, youngPause(1, 0, 1)+exit).EndS, 9)
	wantEqual(t, "the first line", o.facts.FirstPlace, record.Place{Path: "gc.log", Line: 1})
	wantEqual(t, "the sources", len(o.Sources), 1)
	const date = "2026-12-25T15:57:48.725+05:30"
	wantEqual(t, "the date", *accumulate(t, "[2026-12-25T15:57:48.725+0530] Using G1\n").StartTime, date)
}

func TestEachPauseGetsTheWorkDoneSinceTheLast(t *testing.T) {
	o := accumulate(t, `
[1.100s] Deactivated worker 0, off threshold: 9, cards: 8, refined 600, rate 300.00c/ms
[1.200s] Deactivated worker 1, off threshold: 9, cards: 8, refined 400, rate 100.00c/ms
`+youngPause(1.3, 0, 10)+`[1.400s] Deactivated worker 0, off threshold: 9, cards: 8, refined 50, rate 50.00c/ms
`+youngPause(1.5, 1, 10))
	first, second := o.intervals[0].Spans, o.intervals[1].Spans
	if first != (record.Effort{Cards: 600 + 400, Ms: 2 + 4}) || second != (record.Effort{Cards: 50, Ms: 1}) {
		t.Errorf("the work before the pauses is %+v and %+v", first, second)
	}
}

func TestASpanEndsAnIntervalOfASecondOrMore(t *testing.T) {
	var log string
	for _, at := range []string{"1.000", "1.999", "2.000", "2.500", "3.100", "3.200"} {
		log += "[" + at + "s] Deactivated worker 0, cards: 8, refined 10, rate 10.00c/ms\n"
	}
	var endsMs []int64
	for _, iv := range accumulate(t, log).intervals {
		endsMs = append(endsMs, iv.To.Milliseconds())
	}
	if !slices.Equal(endsMs, []int64{2000, 3100, 3200}) {
		t.Errorf("the intervals end at %v ms", endsMs)
	}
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

func TestBusyTimeIsTheLoggedOneWhereThereIsOne(t *testing.T) {
	rated := accumulate(t, lineAt(1, "Activated worker 0, current: 9")+ratedSpan(1.5, 0, 1000, 100))
	want(t, "a worker's", &rated.intervals[0].BusyMs, 1000/100)
	want(t, "a sweep's", &accumulate(t, sweepStats(1, "", 7, 100)).intervals[0].BusyMs, 7)
	want(t, "that by the JVM's totals", accumulate(t, totalsLines(1, 0, 0, 0, 4000, 0)).Total.BusyMs, 4000/500)
	want(t, "the cards by a sweep's own line", accumulate(t, sweepLine(1, 1, 70)).Total.RefinedCards, 70)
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

func TestSharesOfTimeLeaveAGapOut(t *testing.T) {
	const worker = "Deactivated worker 0, cards: 8, refined 10, rate 10.00c/ms\n"
	o := accumulate(t, "[0.000s] Using G1\n"+youngPause(0.5, 0, 50)+"[0.800s] "+worker+
		gapLine+youngPause(9, 20, 100)+youngPause(9.1, 21, 50))
	// The log covers 0 to 0.8 s, and from the start of GC(20) at 8.9 s to 9.1 s.
	want(t, "the pauses' share", o.Pauses.PausedShare, (50+100+50)/(800.0+200))
	want(t, "the lost lines", o.LostLines, 12)
	want(t, "the allocation rate", o.Pauses.AllocationRate, 20/0.1)
	if c := o.collections(); !c[0].IsTimed || c[1].IsTimed || !c[2].IsTimed {
		t.Errorf("only the collection after the gap should have an unknown start: %+v", c)
	}
}

func TestAPauseThatAGapDividesIsCoveredOnce(t *testing.T) {
	const worker = "Deactivated worker 0, cards: 8, refined 10, rate 10.00c/ms\n"
	o := accumulate(t, "[0.000s] Using G1\n[0.950s] "+worker+gapLine+youngPause(1, 0, 100))
	want(t, "the pause's share", o.Pauses.PausedShare, 100.0/1000)
}

// The jump lasts 10 s, and came after 1 s. The intervals that have been handed on last 20 s.
func TestAJumpLeavesTheIntervalThatHasOverHalfOfIt(t *testing.T) {
	for name, c := range map[string]struct {
		heldMs, openFromMs         int64
		wantHeldMs, wantObservedMs int64
	}{
		"a long interval that is held": {12_000, 13_000, 12_000 - 10_000, 20_000},
		"one with just over half":      {5001, 6001, 0, 20_000},
		"the open interval":            {5000, 6000, 5000, 20_000},
		"one that was handed on":       {100, 6001, 100, 20_000 - 10_000},
	} {
		var r Run
		iv := &r.intervals
		iv.observed = 20 * time.Second
		iv.from = time.Duration(c.openFromMs) * time.Millisecond
		iv.ended = record.Interval{From: iv.from - time.Duration(c.heldMs)*time.Millisecond, To: iv.from}
		iv.isHeld = true
		r.leaveOutClockJump(time.Second, 10*time.Second)
		wantEqual(t, name+": the held interval", (iv.ended.To - iv.ended.From).Milliseconds(), c.wantHeldMs)
		wantEqual(t, name+": the run's length", iv.observed.Milliseconds(), c.wantObservedMs)
		wantEqual(t, name+": being diluted", r.facts().IsDiluted, c.wantObservedMs < 20_000)
	}
}

func TestAJumpOfTheClockIsTakenOutOfAnIntervalThatHasEnded(t *testing.T) {
	o := accumulate(t, "[0.000s] Using G1\n[0.900s] Activated worker 0, on threshold: 9, current: 10\n"+
		youngPause(3601, 0, 100)+"[3601.000s] GC(0) User=0.10s Sys=0.00s Real=0.10s\n"+
		"[3601.000s] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 2000\n")
	want(t, "the pause's share", o.Pauses.PausedShare, 100.0/1000)
	if o.facts.IsDiluted {
		t.Error("the interval should have waited for the open span")
	}
}

func TestStartUp(t *testing.T) {
	const start = "[0.000s] Using G1\n"
	pauses := func(firstID, count int, everyS float64) string {
		var log string
		for i := range count {
			log += youngPause(float64(i+1)*everyS, firstID+i, 1)
		}
		return log
	}
	wanted := func(atS, predictedMs float64) string {
		const line = "[%.3fs] Concurrent refinement: wanted 0, cards: 1, predicted: 1, time: %.2fms\n"
		return fmt.Sprintf(line, atS, predictedMs)
	}
	wallClockPause := func(second, id int) string {
		return fmt.Sprintf("[2026-12-25T12:00:0%d.000+0000]%s", second, youngPause(0, id, 1)[len("[0.000s]"):])
	}
	for name, c := range map[string]struct {
		log          string
		startupCount int
	}{
		// The middle of the third interval is at 1.75 s, and that of the fourth at 2.45 s.
		"two seconds": {start + pauses(0, 6, 0.7), 3},
		"ten pauses":  {start + pauses(0, 20, 0.05), 10},
		// Without an uptime or the header, only the GC ids tell the JVM's age.
		"a wall clock":      {wallClockPause(1, 8) + wallClockPause(4, 9) + wallClockPause(9, 10), 2},
		"a late excerpt":    {pauses(50, 6, 0.1), 0},
		"a prediction":      {start + youngPause(3, 0, 1) + wanted(4, 900) + youngPause(5, 1, 1), 1},
		"no prediction yet": {start + youngPause(3, 0, 1) + wanted(4, 0) + youngPause(5, 1, 1), 2},
	} {
		var got int
		for _, iv := range accumulate(t, c.log).intervals {
			if iv.HasPause && iv.IsStartup {
				got++
			}
		}
		if got != c.startupCount {
			t.Errorf("%s: %d pauses are in start-up, want %d", name, got, c.startupCount)
		}
	}
}

func TestWhichIntervalsAreInStartUp(t *testing.T) {
	wallClock := func(line string) string { return strings.Replace(line, "[0.000s]", "[1767225600000ms]", 1) }
	remarks := func(count int) string { return strings.Repeat(remarkPause(0.1, 0, 1), count) }
	for name, c := range map[string]struct {
		log  string
		want bool // This is for the last interval that has a pause.
	}{
		"a middle just before 2 s":     {jvmStart + youngPause(3.998, 0, 1), true},
		"a middle at 2 s":              {jvmStart + youngPause(4, 0, 1), false},
		"totals that reach back":       {jvmStart + remarkPause(3, 0, 1) + youngPause(3.5, 1, 1), true},
		"the tenth pause":              {remarks(10), true},
		"the eleventh":                 {remarks(11), false},
		"GC id 9":                      {youngPause(0.1, 9, 1), true},
		"GC id 10":                     {youngPause(0.1, 10, 1), false},
		"a Full GC with that id":       {fullGC(0.1, 10), false},
		"an age that nothing shows":    {wallClock(remarkPause(0, 0, 1)), false},
		"no prediction in mid-run":     {decisionLine(50, 0, 1, 0) + remarkPause(51, 0, 1), false},
		"no prediction from the start": {jvmStart + decisionLine(50, 0, 1, 0) + remarkPause(51, 0, 1), true},
		"one prediction of two": {
			jvmStart + decisionLine(50, 0, 1, 0) + decisionLine(50, 0, 1, 9) + remarkPause(51, 0, 1), false,
		},
	} {
		var got bool
		for _, iv := range accumulate(t, c.log).intervals {
			if iv.HasPause {
				got = iv.IsStartup
			}
		}
		wantEqual(t, name, got, c.want)
	}
}

func TestStartUpEndsWithItsLastCollectionOrElseItsLastInterval(t *testing.T) {
	for log, wantMs := range map[string]int64{
		youngPause(0.5, 0, 1) + youngPause(1, 1, 1) + remarkPause(1.5, 2, 1) + youngPause(9, 3, 1): 1000,
		remarkPause(1, 0, 1) + remarkPause(9, 1, 1):                                                1000,
	} {
		wantEqual(t, log, accumulate(t, jvmStart+log).run.intervals.startupEnd.Milliseconds(), wantMs)
	}
}
