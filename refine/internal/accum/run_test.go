package accum

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// outcome is all that a Run makes of a log.
type outcome struct {
	*result.Run
	facts     record.Facts
	intervals []record.Interval
	warnings  record.Warnings
	// run is the finished Run itself.
	run *Run
}

// accumulate gives a log to a Run, as package refine does.
func accumulate(t *testing.T, log string) outcome {
	t.Helper()
	return accumulateFrom(t, 0, log)
}

// accumulateFrom is accumulate for a range that leaves out the lines before the given time.
func accumulateFrom(t *testing.T, from time.Duration, log string) outcome {
	t.Helper()
	var o outcome
	keep := func(iv *record.Interval) { o.intervals = append(o.intervals, *iv) }
	r := &Run{Config: Config{Warnings: &o.warnings, Next: keep}}
	add := func(event []logparse.Event) {
		e := &event[0]
		at, _ := e.Time()
		switch {
		case e.Kind == logparse.KindText, e.Kind == logparse.KindUnrecognized:
			t.Fatalf("line %d of the test's log is no message: %s", e.Line, e.Text())
		case e.Kind == logparse.KindRecordedFact:
			r.RecordFact(string(e.Text()))
		case e.Kind == logparse.KindGap:
			r.CountGap(calc.CountOf(e, logparse.FieldLost))
			r.Interrupt()
		case e.Kind.IsDetail():
			r.MoveTo("gc.log", e)
			if !r.AddPauseDetail(e) {
				r.AddDetail(e, at, at >= from)
			}
		case at < from:
			r.MoveTo("gc.log", e)
			r.Skip(e)
		default:
			r.MoveTo("gc.log", e)
			r.NoteSource()
			r.AddAll(event)
		}
	}
	text := strings.NewReader(strings.TrimLeft(log, "\n"))
	_, err := logparse.Read(t.Context(), text, logparse.Options{}, func(events []logparse.Event) error {
		for i := range events {
			add(events[i : i+1])
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	o.run = r
	o.Run, o.facts = r.Finish()
	r.Annotate(o.Run)
	return o
}

// collections returns the records of the young and mixed pauses.
func (o outcome) collections() []record.Collection {
	var all []record.Collection
	for _, iv := range o.intervals {
		if iv.HasCollection {
			all = append(all, iv.Collection)
		}
	}
	return all
}

// pauses returns the records of the pauses of every kind.
func (o outcome) pauses() []record.Pause {
	var all []record.Pause
	for _, iv := range o.intervals {
		if iv.HasPause {
			all = append(all, iv.Pause)
		}
	}
	return all
}

// want checks a figure, to within the rounding of results.
func want[T uint64 | float64](t *testing.T, name string, got *T, wanted float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is unknown, want %v", name, wanted)
	} else if math.Abs(float64(*got)-wanted) > 0.0006 {
		t.Errorf("%s is %v, want %v", name, *got, wanted)
	}
}

func wantUnknown[T any](t *testing.T, name string, got *T) {
	t.Helper()
	if got != nil {
		t.Errorf("%s is %v, want it unknown", name, *got)
	}
}

// youngPause returns the line of a young pause that ends at the given second.
func youngPause(endS float64, id int, ms float64) string {
	return fmt.Sprintf("[%.3fs] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) %.3fms\n", endS, id, ms)
}

const gapLine = "12 messages dropped due to async logging\n"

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

func TestPausesAreSummedByKind(t *testing.T) {
	o := accumulate(t, `
[0.000s] Using G1
[1.000s] GC(0) GC refinement: goal: 1 + 0 / 20.00ms, actual: 100 / 3.00ms,
[1.000s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 110M->10M(200M) 10.000ms
[2.000s] GC(1) GC refinement: goal: 1 + 0 / 20.00ms, actual: 300 / 9.00ms,
[2.000s] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 210M->30M(300M) 30.000ms
[3.000s] GC(2) GC refinement: goal: 1 + 0 / 20.00ms, actual: 200 / 4.00ms,
[3.000s] GC(2) Pause Young (Mixed) (G1 Evacuation Pause) 130M->10M(300M) 20.000ms
[4.000s] GC(3) Pause Full (System.gc()) 70M->8M(256M) 140.000ms
`)
	p := o.Pauses
	want(t, "the count", &p.Count, 4)
	want(t, "the total", &p.TotalMs, 10+30+20+140)
	want(t, "the mean", &p.MeanMs, 200.0/4)
	want(t, "the longest", &p.MaxMs, 140)
	want(t, "the median", p.P50Ms, 20)
	want(t, "p99", p.P99Ms, 140)
	want(t, "the share of the time", p.PausedShare, 200.0/4000)
	want(t, "the pending cards' time", p.PendingCardsMs, 3+9+4)
	want(t, "its share", p.CardShare, 16.0/200)
	// The first pause freed 100 MB. 200 MB were allocated before the second. The third freed 120 MB.
	want(t, "the young generation", p.YoungMB, (100+200+120)/3.0)
	want(t, "the allocation rate", p.AllocationRate, (200+100+60)/3.0)
	want(t, "the heap in use", p.LiveMB, 8)
	want(t, "the heap's size", o.Config.HeapMB, 256)
	if len(p.ByKind) != 3 || p.ByKind[0].Kind != "young" || *p.CardBasis != result.CardBasisLogged {
		t.Fatalf("%+v", p)
	}
	want(t, "the young pauses' total", &p.ByKind[0].TotalMs, 10+30)
	want(t, "their longest", &p.ByKind[0].MaxMs, 30)
	want(t, "their pending cards' share", p.ByKind[0].CardShare, 12.0/40)
	wantUnknown(t, "a Full GC's pending cards", p.ByKind[2].PendingCardsMs)
	if *o.Backlog.AtPause != (result.Spread{Min: 100, Mean: 200, Max: 300, Last: 200}) || o.Backlog.Max != 300 {
		t.Errorf("the backlog is %+v, and at pauses %+v", o.Backlog, o.Backlog.AtPause)
	}

	var grewMB []uint64
	for _, pause := range o.pauses() {
		grewMB = append(grewMB, pause.HeapGrewMB())
	}
	if !slices.Equal(grewMB, []uint64{0, 100, 0, 0}) {
		t.Errorf("the heap grew by %v MB", grewMB)
	}
}

func TestAPauseHasItsHeapAndItsCPUTime(t *testing.T) {
	o := accumulate(t, `
[0.010s] Using G1
[0.010s] CPUs: 64 total, 48 available
[0.010s] Heap Region Size: 4M
[0.010s] Pre-touch: Enabled
[5.000s] GC(7) Using 40 workers of 43 for evacuation
[5.000s] GC(7) Using 2 workers of 8 for marking
[5.300s] GC(7) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure) 6000M->5000M(9000M) 300.000ms
[5.300s] GC(7) User=1.50s Sys=10.20s Real=0.30s
[5.400s] GC(8) User=9.00s Sys=9.00s Real=9.00s
`)
	p := o.intervals[0].PauseFigures()
	want(t, "the heap before", p.HeapBeforeMB, 6000)
	want(t, "the heap after", p.HeapAfterMB, 5000)
	want(t, "the heap's size", p.HeapCommittedMB, 9000)
	want(t, "the CPU time", p.CPUMs, 1500+10200)
	want(t, "the kernel's time", p.SysMs, 10200)
	want(t, "the threads", p.Threads, 40)
	want(t, "the region size", o.Pauses.RegionMB, 4)
	wantUnknown(t, "the delay in logging", p.LogDelayMs)
	if r := o.pauses()[0]; !r.HeapPreTouched.Value || !r.FailedEvacuation || r.CPUs.Value != 48 {
		t.Errorf("%+v", r)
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

func TestOnePauseFromMidRunHasNoShareOfTheTime(t *testing.T) {
	wantUnknown(t, "the share", accumulate(t, youngPause(60, 30, 100)).Pauses.PausedShare)
	two := accumulate(t, youngPause(60, 30, 100)+youngPause(60.9, 31, 100))
	want(t, "the share of two", two.Pauses.PausedShare, 200.0/1000)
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

func TestMessageFormatsNarrowTheReleases(t *testing.T) {
	const row = " (ms): Min: 1.0, Avg: 1.0, Max: 1.0, Diff: 0.0, Sum: 2.0, Workers: 2\n"
	const rate = "[1.000s] Deactivated worker 0, cards: 8, refined 10, rate 10.00c/ms\n"
	const buffers = "[1.000s] Deactivated worker 0, off threshold: 4, current: 2, processed: 7\n"
	for _, c := range []struct {
		log, releases string
		design        result.Design
	}{
		{rate, "20 to 25", result.DesignTarget},
		{buffers, "10 to 13", result.DesignZones},
		{rate + buffers, "20 to 25", result.DesignTarget},
		{"[0.001s] Version: 21.0.10+7 (release)\n" + rate, "21 to 21", result.DesignTarget},
		{"[1.000s] Concurrent refinement rate: 4.00 cards/ms\n", "15 to 25", result.DesignUnknown},
		{"[1.000s] New pending cards target: 4\n", "20 to 0", result.DesignUnknown},
		{"[0.001s] Heap region size: 1M\n" + youngPause(1, 0, 1), "9 to 14", result.DesignUnknown},
		{"[1.000s] Concurrent Refine Cycle 4.000ms\n", "26 to 0", result.DesignSweeps},
		{"[1.000s] GC(1) Update RS" + row, "9 to 13", result.DesignUnknown},
		{"[1.000s] GC(1) Log Buffers" + row, "14 to 25", result.DesignUnknown},
	} {
		o := accumulate(t, c.log)
		got := fmt.Sprintf("%d to %d", o.Releases.First, *calc.OrZero(o.Releases.Last))
		if got != c.releases || o.Design != c.design {
			t.Errorf("%sgives JDK %s and the design %s, want %s and %s", c.log, got, o.Design, c.releases, c.design)
		}
	}
}

func TestWhatShowsThatRefinementIsOff(t *testing.T) {
	const header = "[0.001s] Using G1\n[0.001s] Parallel Workers: 2\n"
	withoutTarget := func(pauses int) string {
		var log string
		for id := range pauses {
			const line = "[%d.000s] GC(%[1]d) GC refinement: goal: %d + 0 / 20.00ms, actual: 5 / 1.00ms,\n"
			log += fmt.Sprintf(line, id, uint64(math.MaxUint64))
		}
		return log
	}
	pause := youngPause(1, 0, 1)
	for _, c := range []struct{ log, want string }{
		{header + pause, disabledByHeader},
		{header, ""}, // The line about the workers may be the next.
		{header + "[0.001s] Concurrent Refinement Workers: 2\n" + pause, ""},
		{"Recorded by g1refine: G1ConcRefinementThreads=0\n" + pause, disabledByThreadCount},
		{"Recorded by g1refine: G1ConcRefinementThreads=2\nRecorded by g1refine: G1UseConcRefinement=false\n" + pause,
			disabledByFlag},
		{"[0.001s] Initial Refinement Zones: green: 2, yellow: 2, red: 2, min yellow size: 0\n", disabledByZones},
		{withoutTarget(3), disabledByMissingTarget},
		{withoutTarget(2), ""},
	} {
		if got := accumulate(t, c.log).facts.DisabledBy; got != c.want {
			t.Errorf("%sgives %q, want %q", c.log, got, c.want)
		}
	}
}

func TestWhatALogLacks(t *testing.T) {
	const version = "[0.001s] Using G1\n[0.001s] Version: %d.0.1 (release)\n"
	const totals = "[1.000s] GC(0) Concurrent refinement: 2.00ms, refined: 900, precleaned: 0, dirtied: 0\n"
	const worker = "[0.500s] Deactivated worker 0, cards: 8, refined 10, rate 10.00c/ms\n"
	const buffers = "[0.500s] Deactivated worker 0, off threshold: 4, current: 2, processed: 7\n"
	pause := youngPause(1, 0, 1)
	for _, c := range []struct {
		log  string
		want []string
	}{
		{fmt.Sprintf(version, 21) + pause, []string{lacksWorkers, lacksPhases}},
		{fmt.Sprintf(version, 27) + pause, []string{lacksSweeps, lacksPhases}},
		{fmt.Sprintf(version, 21) + totals + pause, []string{lacksWorkers, lacksBudget}},
		{fmt.Sprintf(version, 21) + worker + "[1.000s] GC(0) Pause Full (System.gc()) 9M->1M(9M) 5.000ms\n", nil},
		{"Recorded by g1refine: MaxGCPauseMillis=200\n" + worker + pause, nil},
		{worker, []string{lacksPauses, lacksTotals, lacksBudget}},
		{buffers, []string{lacksPauses, lacksBudget}}, // JDK 10 to 13 have no totals to log.
		{fmt.Sprintf(version, 21) + worker, nil},      // It ended before its first pause.
	} {
		if got := accumulate(t, c.log).NotLogged; !slices.Equal(got, c.want) {
			t.Errorf("%slacks %q, want %q", c.log, got, c.want)
		}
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

func TestTheJVMsSetUp(t *testing.T) {
	logged := accumulate(t, `
[0.001s] CardTable entry size: 1024
[0.001s] Using G1
[0.001s] Version: 21.0.10+7 (fastdebug)
[0.001s] CPUs: 8 total, 16 available
[0.001s] Heap Region Size: 4M
[0.001s] Heap Initial Capacity: 512M
[0.001s] Heap Max Capacity: 2G
[0.001s] Parallel Workers: 7
[0.001s] Concurrent Refinement Workers: 3
`+youngPause(1, 0, 1))
	recorded := accumulate(t, `
Recorded by g1refine: version=21.0.10+7 (fastdebug)
Recorded by g1refine: cpus=8
Recorded by g1refine: GCCardSizeInBytes=1024
Recorded by g1refine: G1HeapRegionSize=4194304
Recorded by g1refine: InitialHeapSize=536870912
Recorded by g1refine: ParallelGCThreads=7
Recorded by g1refine: G1ConcRefinementThreads=3
`+youngPause(1, 0, 1))
	for _, o := range []outcome{logged, recorded} {
		want(t, "the CPUs", o.Config.CPUs, 8)
		want(t, "the card size", o.Config.CardBytes, 1024)
		want(t, "the region size", o.Pauses.RegionMB, 4)
		want(t, "the initial heap", o.facts.InitialHeap.Pointer(), 512<<20)
		want(t, "the GC threads", o.Config.ParallelWorkers, 7)
		want(t, "the workers", &o.collections()[0].MaxWorkers, 3)
		if *o.JDK != "21.0.10+7" || *o.Build != "fastdebug" || !o.facts.HasWorkers {
			t.Errorf("JDK %s, a %s build", *o.JDK, *o.Build)
		}
	}
	if logged.facts.IsRecorded || !logged.facts.HasStart || !recorded.facts.IsRecorded || recorded.facts.HasStart {
		t.Errorf("%+v\n%+v", logged.facts, recorded.facts)
	}
	before15 := accumulate(t, "[0.001s] Heap region size: 2M\n"+youngPause(1, 0, 1))
	want(t, "the region size before JDK 15", before15.Pauses.RegionMB, 2)
}

func TestFixedZonesGetTheirBudgetFromTheRecordedFlags(t *testing.T) {
	o := accumulate(t, `
Recorded by g1refine: G1UseAdaptiveConcRefinement=false
Recorded by g1refine: MaxGCPauseMillis=50
Recorded by g1refine: G1RSetUpdatingPauseTimePercent=30
`+threads("Update RS", 4, 4)+youngPause(1, 3, 10))
	c := o.collections()[0]
	want(t, "the budget", c.BudgetMs.Pointer(), 50*0.3)
	want(t, "the goal", &c.GoalMs, 50)
	if !o.facts.HasFixedZones || *o.Pauses.CardBasis != result.CardBasisPhases {
		t.Errorf("%+v", o.facts)
	}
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

func TestADetailDoesNotMoveTheClock(t *testing.T) {
	o := accumulate(t, youngPause(1, 0, 1)+youngPause(5, 1, 1)+"[4.000s] Pre-touch: Disabled\n")
	if o.run.At.Now != 5*time.Second || o.run.At.Line != 3 {
		t.Errorf("the cursor is at %v, on line %d", o.run.At.Now, o.run.At.Line)
	}
}
