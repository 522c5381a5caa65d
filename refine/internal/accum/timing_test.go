package accum

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// activation returns a line that starts a worker.
func activation(atS float64, worker int) string {
	return lineAt(atS, "Activated worker %d, on threshold: 9, current: 10", worker)
}

// ratedSpan returns the line that ends a span from JDK 20.
func ratedSpan(atS float64, worker, cards int, rate float64) string {
	return lineAt(atS, "Deactivated worker %d, cards: 9, refined %d, rate %.2fc/ms", worker, cards, rate)
}

// unratedSpan returns the line that ends a span up to JDK 17.
func unratedSpan(atS float64, worker, cards int) string {
	return lineAt(atS, "Deactivated worker %d, off threshold: 9, current: 8, refined cards: %d", worker, cards)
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

func TestAJumpOfGCIDsLeavesTheOpenIntervalOut(t *testing.T) {
	r := accumulate(t, activation(1, 0)).run
	r.intervals.spans = record.Effort{Cards: 5, Ms: 1}
	r.BreakTiming()
	if r.workers.running != 0 || r.intervals.isTiming || r.intervals.spans != (record.Effort{}) {
		t.Errorf("%d workers run, and the intervals are %+v", r.workers.running, r.intervals)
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

func TestACycleLosesOnlyThePausesInsideIt(t *testing.T) {
	// The cycle runs from 1 to 2 s. The first pause is before it, and the second is half inside.
	o := accumulate(t, remarkPause(0.5, 0, 100)+remarkPause(1.05, 1, 100)+remarkPause(1.5, 2, 30)+
		remarkPause(1.7, 3, 7)+youngPause(2, 4, 200)+lineAt(2, "Concurrent Refine Cycle 1000.000ms"))
	want(t, "the cycle's time", o.Sweeps.CycleMs, 1000-50-30-7-200)
	want(t, "its length", o.Sweeps.CycleWallMs, 1000)
	const cycle = "Concurrent Refine Cycle 4.000ms"
	wantUnknown(t, "the time without a clock", accumulate(t, "[info][gc,refine] "+cycle+"\n").Sweeps.CycleMs)
	alone := accumulate(t, lineAt(1, cycle)+lineAt(1.001, cycle))
	want(t, "the share of cycles that outlast the log", alone.Sweeps.CycleShare, 1)
}

func TestEachSweepIsCountedOnceWithItsThreadsTime(t *testing.T) {
	o := accumulate(t, lineAt(0.1, "Concurrent Refine Sweep Using 1 of 4 Workers")+
		sweepLine(0.1, 10, 9000)+sweepStats(0.1, "", 90, 9000)+
		lineAt(0.2, "Concurrent Refine Sweep Using 3 of 4 Workers")+
		sweepLine(0.2, 5, 200)+sweepStats(0.2, "", 0.25, 200)+
		sweepLine(0.3, 2, 200)+sweepStats(0.3, "GC(0) ", 0.25, 200)+ // This equals the last one by chance.
		youngPause(0.3, 0, 1)+sweepLine(0.4, 1, 0)+lineAt(0.4, "Continue existing work")+youngPause(0.5, 1, 1))
	wantEqual(t, "the first collection's sweeps", o.collections()[0].Sweeps, record.SweepTotals{
		Count: 3, ThreadMs: 90 + 0.25 + 0.25, DirtyMs: 3 * 6,
		Refined: 9000 + 200 + 200, ToCollectionSet: 3 * 300, StillToCollectionSet: 3 * 200,
	})
	wantEqual(t, "its work", o.intervals[0].Spans, record.Effort{Cards: 9400, Ms: 90.5})
	wantEqual(t, "the second's interrupted sweeps", o.collections()[1].Sweeps.Interrupted, 1)
	wantEqual(t, "those that had refined cards", o.collections()[1].Sweeps.Unfinished, 0)
	want(t, "the sweeps' length", o.Sweeps.WallMs, 10+5+2+1)
	wantUnknown(t, "the cycles' length", o.Sweeps.CycleWallMs)
	wantEqual(t, "the threads", *o.Sweeps.Threads, result.Spread{Min: 1, Mean: 2, Max: 3, Last: 3})
	want(t, "the median sweep's rate", o.Total.Rate.P50, 200/0.25)
	want(t, "the median card's", &o.Total.Rate.ByCards.P50, 9000/90)
	want(t, "the workers' time", &o.facts.BusyMs, 90.5)

	reports := accumulate(t, sweepStats(1, "", 2, 100)+sweepStats(2, "", 2, 0)+sweepStats(3, "GC(0) ", 3, 100))
	wantEqual(t, "the sweeps by the stats lines that have work", reports.Sweeps.Count, 2)
	wantEqual(t, "the progress without stats lines", accumulate(t, sweepLine(1, 1, 70)).run.Progress().Cards, 70)
}

// threadSample returns the sample of a refinement thread.
func threadSample(atS float64, id int, name string, cpuMs, waitMs float64) string {
	return lineAt(atS, "Sampled by g1refine: thread %d cpu %.3fms wait %.3fms name %s", id, cpuMs, waitMs, name)
}

// processSample returns the sample that ends a round, in which pauses took a tenth of the CPU time.
func processSample(atS, cpuMs float64) string {
	return lineAt(atS, "Sampled by g1refine: process cpu %.3fms, pause threads cpu %.3fms wait 0.000ms, "+
		"throttled %.3fms in 5 of 2 periods, cpus 2.25", cpuMs, cpuMs/10, cpuMs/100)
}

func TestEachThreadHasTheGrowthOfItsOwnSamples(t *testing.T) {
	log := ratedSpan(7, 0, 111, 1) + threadSample(7, 8, "G1 Refine#1", 10, 1) +
		threadSample(7, 7, "G1 Refine#0", 20, 2) + processSample(7, 1000) +
		ratedSpan(8, 0, 6000, 100) + ratedSpan(8, 1, 1000, 100) +
		threadSample(9, 7, "G1 Refine#0", 120, 32) + threadSample(9, 8, "G1 Refine#1", 60, 5) + processSample(9, 3000)
	o := accumulate(t, log+youngPause(9.5, 50, 1))
	want(t, "worker 0's time", &o.CPU.Threads[0].CPUMs, 120-20)
	want(t, "its wait", o.CPU.Threads[0].WaitMs, 32-2)
	want(t, "its rate", o.CPU.Threads[0].Rate, 6000.0/100)
	want(t, "worker 1's rate", o.CPU.Threads[1].Rate, 1000.0/50)
	want(t, "the rate of both", o.CPU.Rate, 7000.0/150)
	want(t, "the throttled time", o.CPU.ThrottledMs, 30-10)
	want(t, "the end", o.CPU.ToS, 9)
	want(t, "the CPUs, rounded up", o.Config.CPUs, 3)
	var all record.CPU
	for _, iv := range o.intervals {
		all.Add(&iv.CPU)
	}
	wantEqual(t, "the intervals' CPU time", all, record.CPU{
		ElapsedMs: 2000, RefinementMs: 100 + 50, PauseThreadsMs: 300 - 100, ProcessMs: 3000 - 1000,
		WaitMs: 30 + 4, WaitElapsedMs: 2000,
	})

	gap := accumulate(t, log+gapLine).CPU
	wantUnknown(t, "the rate with a gap", gap.Rate)
	wantUnknown(t, "a thread's rate with a gap", gap.Threads[0].Rate)
	buffers := lineAt(9, "Deactivated worker 0, off threshold: 4, current: 2, processed: 7")
	wantUnknown(t, "the rate from buffers", accumulate(t, log+buffers).CPU.Rate)
}

func TestOnlyRoundsThatFollowAnotherInTheRangeAreCounted(t *testing.T) {
	log := jvmStart + processSample(1, 100) + processSample(2, 300) + processSample(3, 700)
	whole := accumulate(t, log)
	want(t, "the time from the JVM's start", whole.CPU.ProcessMs, 700)
	want(t, "more throttled periods than periods", whole.CPU.ThrottledShare, 1)
	wantEqual(t, "being sampled", whole.run.IsSampled(), true)
	want(t, "the time in a range", accumulateFrom(t, 2*time.Second, log).CPU.ProcessMs, 700-300)
	want(t, "the time with a round out of order", accumulate(t, log+processSample(2.5, 900)).CPU.ProcessMs, 700)
	one := accumulate(t, processSample(5, 100))
	wantUnknown(t, "the time of one round", one.CPU)
	wantEqual(t, "its being recorded", one.facts.IsRecorded, true)
	wantEqual(t, "its being a run", one.run.IsRun(), true)
}

func TestATotalThatFallsAddsNothingUntilItHasRecovered(t *testing.T) {
	var total runningTotal
	var growth []float64
	for _, reading := range []float64{10, 4, 12} {
		growth = append(growth, total.update(calc.Known(reading), true))
	}
	if !slices.Equal(growth, []float64{10, 0, 12 - 10}) {
		t.Errorf("the growth is %v", growth)
	}
	thread := sampledThread{
		previous: threadUsage{cpuMs: 9, waitMs: calc.Known(9.0)},
		latest:   threadUsage{cpuMs: 1, waitMs: calc.Known(1.0)},
	}
	var all record.CPU
	thread.countGrowth(&all)
	wantEqual(t, "a thread's growth", all, record.CPU{})
}

func TestARatePerCPUTimeNeedsCardsAnd50Milliseconds(t *testing.T) {
	want(t, "the rate in 50 ms", cardsPerCPUMs(1000, 50), 1000.0/50)
	wantUnknown(t, "the rate in 49 ms", cardsPerCPUMs(1000, 49))
	wantUnknown(t, "the rate without cards", cardsPerCPUMs(0, 50))
}

func TestTheJVMsCountOfCPUsComesFirstAndTheUsersLast(t *testing.T) {
	r := Run{Config: Config{CPUs: 16}}
	want(t, "the user's", r.cpus().Pointer(), 16)
	r.samples.cpus = calc.Known(4.0)
	want(t, "the sampler's", r.cpus().Pointer(), 4)
	r.header.cpus = calc.Known[uint64](2)
	r.RecordFact("cpus=8")
	want(t, "the JVM's", r.cpus().Pointer(), 2)
	wantUnknown(t, "nobody's", new(Run).cpus().Pointer())
}

func TestTheSummaryGivesARateOnlyIfItAndTheLogCoverTheWholeLife(t *testing.T) {
	summary := func(title, times string) string {
		return lineAt(10, "%s RS summary", title) + lineAt(10, "Concurrent refinement threads times (s)") +
			lineAt(10, "%s", times)
	}
	work := lineAt(0, "CPUs: 4 total, 4 available") + ratedSpan(1, 0, 8000, 100) + ratedSpan(1, 1, 1000, 100)
	periodic := summary("Before GC", "0.10 0.00")
	atExit := summary("Cumulative", "0.40 0.10")
	cpu := accumulate(t, jvmStart+work+periodic+atExit).CPU
	want(t, "the rate", cpu.Rate, 9000.0/500)
	want(t, "worker 1's rate", cpu.Threads[1].Rate, 1000.0/100)
	want(t, "the share of the CPUs", cpu.Share, 500.0/(4*10_000))
	wantEqual(t, "worker 1's name", cpu.Threads[1].Name, "G1 Refine#1")
	for name, log := range map[string]string{
		"without the start": work + atExit,
		"with a gap":        jvmStart + work + gapLine + atExit,
		"without the exit":  jvmStart + work + periodic,
	} {
		o := accumulate(t, log)
		wantUnknown(t, "the rate "+name, o.CPU.Rate)
		wantEqual(t, "being whole "+name, o.facts.HasWholeSummary, false)
	}
	want(t, "the end of periodic summaries", accumulate(t, jvmStart+periodic).CPU.ToS, 10)
}

func TestTheSummaryOfJDK14CountsCards(t *testing.T) {
	summary := func(byMutators int) outcome {
		return accumulate(t, jvmStart+lineAt(9, "Cumulative RS summary")+lineAt(9, "Of 2000 refined cards:")+
			lineAt(9, "%d ( 25.0%%) by mutator threads.", byMutators))
	}
	want(t, "all cards", summary(500).facts.SummarisedCards.Pointer(), 2000)
	want(t, "the application threads' cards", summary(500).facts.SummarisedMutatorCards.Pointer(), 500)
	want(t, "a share that would be over all", summary(2500).Stats.MutatorShare, 1)
}

func TestTheSummaryOfJDK26HasTheControlThread(t *testing.T) {
	cpu := accumulate(t, jvmStart+lineAt(9, "Cumulative RS summary")+
		lineAt(9, "Concurrent refinement threads times (s)")+lineAt(9, "Control 0.03 Workers")+lineAt(9, "0.40")).CPU
	var got []string
	for _, thread := range cpu.Threads {
		got = append(got, fmt.Sprint(thread.Name, " ", thread.CPUMs, " ", thread.Worker != nil))
	}
	if !slices.Equal(got, []string{"G1 Refinement Workers#0 400 true", "G1 Refine Control 30 false"}) {
		t.Errorf("the threads are %q", got)
	}
}
