package accum

import (
	"fmt"
	"strings"
	"testing"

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
	wantEqual(t, "a whole second in UTC", *accumulate(t, onWallClock(jvmStart)).StartTime, "2026-12-25T12:00:00.000Z")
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
	o := accumulate(t, log)
	wantEqual(t, "the intervals", o.bounds(), "1s to 2s, 2s to 3.1s, 3.1s to 3.2s")
	var busyMs []float64
	for _, iv := range o.intervals {
		busyMs = append(busyMs, iv.BusyMs)
	}
	wantEqual(t, "their work, with that of the span that ends each", busyMs, []float64{3, 2, 1})
}

func TestEachIntervalIsHandedOnOnceWithItsPlace(t *testing.T) {
	o := accumulate(t, jvmStart+totalsLines(1, 0, 9, 0, 0, 9)+youngPause(1, 0, 100)+pauseCPU(1, 0)+
		remarkPause(1.5, 1, 900)+sweepStats(2, "GC(2) ", 0, 0)+youngPause(2, 2, 1))
	var got []string
	for _, iv := range o.intervals[:3] {
		got = append(got, fmt.Sprint(iv.From, " ", iv.IsTimed, " ", iv.Place.Line, " ", iv.Pause.Place.Line))
	}
	wantEqual(t, "the intervals", got, []string{"0s true 4 5", "1s true 7 7", "1.5s true 8 9"})
	want(t, "the share of the pauses", o.Pauses.PausedShare, (100+900+1)/2000.0)
}

func TestBusyTimeIsTheLoggedOneWhereThereIsOne(t *testing.T) {
	rated := accumulate(t, lineAt(1, "Activated worker 0, current: 9")+ratedSpan(1.5, 0, 1000, 100))
	want(t, "a worker's", &rated.intervals[0].BusyMs, 1000/100)
	want(t, "a sweep's", &accumulate(t, sweepStats(1, "", 7, 100)).intervals[0].BusyMs, 7)
	want(t, "that by the JVM's totals", accumulate(t, totalsLines(1, 0, 0, 0, 4000, 0)).Total.BusyMs, 4000/500)
	want(t, "the cards by a sweep's own line", accumulate(t, sweepLine(1, 1, 70)).Total.RefinedCards, 70)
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

// A span from 1 to 11 s shows a jump of 10 s. Pauses of no length cut it into intervals. After it come 20 s more,
// with a pause of 100 ms whose share gives the run's length.
func TestAJumpLeavesTheIntervalThatHasOverHalfOfIt(t *testing.T) {
	for name, c := range map[string]struct {
		pausesS   []float64
		wantMs    float64
		isDiluted bool
	}{
		"the last interval, which has all":  {[]float64{11}, 11_000 - 10_000, false},
		"the last, with just over half":     {[]float64{1, 6.001}, 1000, false},
		"the open interval, which has half": {[]float64{1, 6}, 6000, false},
		"an interval that was handed on":    {[]float64{5.901, 6.001}, 6001 - 10_000, true},
	} {
		log := jvmStart + activation(1, 0)
		for id, atS := range c.pausesS {
			log += youngPause(atS, id, 0)
		}
		o := accumulate(t, log+unratedSpan(11, 0, 10)+youngPause(11, 8, 0)+youngPause(31, 9, 100))
		want(t, name+": the pause's share", o.Pauses.PausedShare, 100/(c.wantMs+20_000))
		wantEqual(t, name+": being diluted", o.facts.IsDiluted, c.isDiluted)
	}
}

func TestAJumpOfTheClockIsTakenOutOfAnIntervalThatHasEnded(t *testing.T) {
	o := accumulate(t, jvmStart+activation(0.9, 0)+youngPause(3601, 0, 100)+pauseCPU(3601, 0)+
		unratedSpan(3601, 0, 2000))
	want(t, "the pause's share", o.Pauses.PausedShare, 100.0/1000)
	wantEqual(t, "being diluted", o.facts.IsDiluted, false)
}

func TestWhichIntervalsAreInStartUp(t *testing.T) {
	remarks := func(count int) string { return strings.Repeat(remarkPause(0.1, 0, 1), count) }
	unpredicted := decisionLine(50, 0, 1, 0)
	for name, c := range map[string]struct {
		log  string
		want bool // This is for the last interval that has a pause.
	}{
		"a middle just before 2 s":     {jvmStart + youngPause(3.998, 0, 1), true},
		"a middle at 2 s":              {jvmStart + youngPause(4, 0, 1), false},
		"totals that reach back":       {jvmStart + remarkPause(3, 0, 1) + youngPause(3.5, 1, 1), true},
		"a Remark, which has none":     {jvmStart + youngPause(0.5, 0, 1) + remarkPause(3.9, 1, 1), false},
		"a Remark's middle before 2 s": {jvmStart + remarkPause(3.998, 0, 1), true},
		"totals of an unknown start":   {activation(3, 0) + youngPause(3.5, 0, 1), false},

		"the tenth pause":        {remarks(10), true},
		"the eleventh":           {remarks(11), false},
		"GC id 9":                {youngPause(0.1, 9, 1), true},
		"GC id 10":               {youngPause(0.1, 10, 1), false},
		"a Full GC with that id": {fullGC(0.1, 10), false},
		"one after a small id":   {youngPause(0.1, 0, 1) + fullGC(0.2, 10), false},
		"a Remark after that id": {youngPause(0.1, 10, 1) + remarkPause(0.2, 11, 1), false},
		"the tenth collection":   {strings.Repeat(youngPause(0.1, 0, 1), 10), true},

		// Without an uptime or the header, only the GC ids tell the JVM's age.
		"a wall clock and a small id": {onWallClock(youngPause(1, 8, 1) + youngPause(60, 9, 1)), true},
		"a wall clock and no such id": {onWallClock(remarkPause(0, 0, 1)), false},
		"a wall clock and the header": {onWallClock(jvmStart + youngPause(60, 0, 1)), false},
		"a time only in a detail":     {lineAt(60, "Pre-touch: Enabled") + untimed(youngPause(0, 9, 1)), true},

		"no prediction in mid-run":     {unpredicted + remarkPause(51, 0, 1), false},
		"no prediction at a small id":  {unpredicted + youngPause(51, 1, 1), true},
		"no prediction from the start": {jvmStart + unpredicted + remarkPause(51, 0, 1), true},
		"no prediction twice":          {jvmStart + unpredicted + unpredicted + remarkPause(51, 0, 1), true},
		"one prediction of two": {
			jvmStart + unpredicted + decisionLine(50, 0, 1, 900) + remarkPause(51, 0, 1), false,
		},
		"no prediction before a Full GC": {jvmStart + unpredicted + fullGC(51, 0), false},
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

// The end of start-up shows in which CPU time the intervals get. The round of samples has its middle at 1.2 s.
func TestStartUpEndsWithItsLastCollectionOrElseItsLastInterval(t *testing.T) {
	for log, wantMs := range map[string]float64{
		youngPause(1, 0, 1) + youngPause(1.5, 1, 1):   0,
		youngPause(1, 0, 1) + youngPause(1.5, 10, 1):  700, // This GC id is past start-up.
		youngPause(0.7, 0, 1) + youngPause(1, 1, 1):   700,
		youngPause(1, 0, 1) + remarkPause(1.5, 1, 1):  700,
		remarkPause(1, 0, 1) + remarkPause(1.5, 1, 1): 0,
	} {
		intervals := accumulate(t, jvmStart+log+processSample(2.4, 700)).intervals
		want(t, log, &intervals[len(intervals)-1].CPU.ProcessMs, wantMs)
	}
}

func TestEachFileIsListedOnceAmongTheSources(t *testing.T) {
	r := newRun(t).read(youngPause(1, 0, 1) + youngPause(2, 1, 1))
	r.path = "later.log"
	o := r.read(youngPause(3, 2, 1) + youngPause(4, 3, 1)).finish()
	wantEqual(t, "the sources", o.Sources, []string{"gc.log", "later.log"})
	wantEqual(t, "the first line", o.facts.FirstPlace, onLine(1))
}

func TestTheFirstIntervalReachesBackToTheStartOfATimedPause(t *testing.T) {
	wantEqual(t, "a timed pause", accumulate(t, youngPause(0.1, 0, 300)).bounds(), "-200ms to 100ms, 100ms to 100ms")
	log := activation(1, 0) + untimed(youngPause(0, 0, 300))
	wantEqual(t, "a pause without a time", accumulate(t, log).bounds(), "1s to 1s, 1s to 1s")
}

func TestAfterAGapLinesWithoutATimeGiveAnIntervalNoLength(t *testing.T) {
	for line, wanted := range map[string]string{
		untimed(youngPause(0, 20, 100)):  "5s to 5s, 5s to 5s",
		untimed(ratedSpan(0, 0, 10, 10)): "",
	} {
		r := newRun(t).read(jvmStart + activation(5, 0))
		r.BreakTiming()
		wantEqual(t, line, r.read(line).finish().bounds(), wanted)
	}
}

func TestAnIntervalHasNoNegativeTime(t *testing.T) {
	late := accumulate(t, jvmStart+youngPause(1, 0, 100)+youngPause(0.9, 1, 100)+youngPause(2, 2, 100))
	want(t, "the pauses' share with a line out of order", late.Pauses.PausedShare, 300.0/(1000+0+1100))
	overlapping := accumulate(t, activation(1, 0)+youngPause(1.1, 0, 100)+youngPause(1.15, 1, 100))
	want(t, "a worker's time between pauses that overlap", &overlapping.intervals[1].BusyMs, 0)
}

func TestAnIntervalWaitsForAnOpenSpanOnlyIfItIsOverTwoSeconds(t *testing.T) {
	for _, c := range []struct {
		firstLine  string
		endS       float64
		isHandedOn bool
	}{
		{activation(1, 0), 3.001, false},
		{activation(1, 0), 3, true},
		{unratedSpan(1, 0, 9), 9, true},
	} {
		r := newRun(t).read(c.firstLine + youngPause(c.endS, 0, 1))
		wantEqual(t, "the intervals before the pause's CPU time", len(r.intervals), 0)
		r.read(pauseCPU(c.endS, 0))
		wantEqual(t, fmt.Sprint(c), len(r.intervals) == 1, c.isHandedOn)
	}
}

func TestAJumpInAnIntervalTooShortToWaitDilutesTheRun(t *testing.T) {
	o := accumulate(t, activation(1, 0)+youngPause(3, 0, 0)+pauseCPU(3, 0)+unratedSpan(4, 0, 10))
	wantEqual(t, "being diluted", o.facts.IsDiluted, true)
}

func TestTheTimeAfterTheTenthCollectionIsNotStartUp(t *testing.T) {
	for collections, wanted := range map[int]bool{9: true, 10: false} {
		var log string
		for id := range collections {
			log += youngPause(0.1, id, 1)
		}
		intervals := accumulate(t, log+activation(0.2, 0)).intervals
		wantEqual(t, fmt.Sprint("start-up after ", collections), intervals[collections].IsStartup, wanted)
	}
}

func TestAnIntervalThatIsShorterThanItsJumpIsLeftWithNoLength(t *testing.T) {
	o := accumulate(t, activation(1, 0)+youngPause(8, 0, 0)+unratedSpan(11, 0, 10))
	wantEqual(t, "the intervals", o.bounds(), "8s to 8s")
}

// In floating point, 1,000 times 2.01 is just under 2,010.
func TestAPauseOfAnyKindHasItsCPUTimeInWholeMilliseconds(t *testing.T) {
	p := accumulate(t, fullGC(1, 0)+lineAt(1, "GC(0) User=0.00s Sys=2.01s Real=0.05s")).pauses()[0]
	want(t, "the CPU time", p.CPUMs.Pointer(), 2010)
	want(t, "the kernel's part", p.SysMs.Pointer(), 2010)
}

func TestAnIntervalWithAJumpHasOnlyTheBusyTimeOfItsOtherSpans(t *testing.T) {
	o := accumulate(t, activation(1, 0)+activation(1, 1)+unratedSpan(1.2, 1, 700)+youngPause(101, 0, 0)+
		unratedSpan(101, 0, 10))
	want(t, "the busy time", &o.intervals[0].BusyMs, 200)
}

func TestEachIntervalHasOnlyItsOwnPartOfALongSpan(t *testing.T) {
	o := accumulate(t, activation(1, 0)+youngPause(1.1, 0, 0)+youngPause(1.3, 1, 0)+youngPause(1.7, 2, 0))
	want(t, "the third interval's busy time", &o.intervals[2].BusyMs, 400)
}

// Worker 0's jump leaves out the time from 0.5 s to the next line, at 19.5 s. The middle of worker 1's is in that time.
func TestAJumpInTimeThatIsAlreadyLeftOutIsNotTakenOffAgain(t *testing.T) {
	o := accumulate(t, jvmStart+youngPause(0.5, 0, 100)+activation(1, 0)+activation(6, 1)+unratedSpan(11, 0, 10)+
		activation(19.5, 2)+unratedSpan(20, 1, 10)+youngPause(21, 1, 100)+youngPause(41, 2, 100))
	want(t, "the pauses' share", o.Pauses.PausedShare, 300.0/(500+100+20_000))
	wantEqual(t, "being diluted", o.facts.IsDiluted, false)
}
