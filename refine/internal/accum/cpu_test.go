package accum

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

func TestSampledCPUTime(t *testing.T) {
	round := func(second int) string {
		at := fmt.Sprintf("[%d.000s] ", second)
		sampled := at + "Sampled by g1refine: "
		return at + "Deactivated worker 0, cards: 9, refined 100000, rate 200.00c/ms\n" +
			fmt.Sprintf("%sthread 6 cpu %d.000ms wait 0.000ms name G1 Refi..ontrol\n", sampled, 10*second) +
			fmt.Sprintf("%sthread 7 cpu %d.000ms wait %d.000ms name G1 Refine#0\n", sampled, 200*second, 300*second) +
			fmt.Sprintf("%sprocess cpu %d.000ms, pause threads cpu %d.000ms wait 0.000ms, throttled 1.000ms "+
				"in %d of %d periods, cpus 1.50\n", sampled, 900*second, 50*second, second, 10*second)
	}
	// The first round only sets the totals that the next two are counted from.
	o := accumulate(t, round(7)+round(8)+round(9))
	cpu := o.CPU
	want(t, "the start", cpu.FromS, 7)
	want(t, "the refinement threads' time", &cpu.RefinementMs, 2*(200+10))
	want(t, "their wait", cpu.WaitMs, 2*300)
	want(t, "the pause threads' time", cpu.PauseThreadsMs, 2*50)
	want(t, "the process's time", cpu.ProcessMs, 2*900)
	want(t, "the throttled periods", cpu.ThrottledShare, 2.0/20)
	want(t, "the share of the CPUs", cpu.Share, 420/(1.5*2000))
	want(t, "the cards per CPU millisecond", cpu.Rate, 200_000.0/400)
	want(t, "the CPUs", o.Config.CPUs, 2)
	if cpu.Threads[0].Name != "G1 Refine#0" || cpu.Threads[1].Name != "G1 Refine Control" {
		t.Errorf("%+v", cpu.Threads)
	}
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

func TestSamplesAloneGiveARunItsExtent(t *testing.T) {
	o := accumulate(t, processSample(5, 100)+processSample(8, 200))
	want(t, "the start", o.StartS, 5)
	want(t, "the end", o.EndS, 8)
	wantEqual(t, "the sources", len(o.Sources), 1)
	lagging := accumulate(t, youngPause(9, 0, 1)+lineAt(8, "Cumulative RS summary"))
	want(t, "the end after a summary that lags", lagging.EndS, 9)
}

func TestCPUTimeFromStartUpIsInNoInterval(t *testing.T) {
	sample := func(second, cpuMs int) string {
		return fmt.Sprintf("[%d.000s] Sampled by g1refine: process cpu %d.000ms, pause threads cpu 0.000ms "+
			"wait 0.000ms, throttled nanms, cpus 2.00\n", second, cpuMs)
	}
	// Start-up ends with the first pause. The first round of samples lies mostly before that, and the second after.
	o := accumulate(
		t,
		"[0.000s] Using G1\n"+youngPause(1.9, 0, 1)+sample(2, 4000)+sample(3, 4500)+youngPause(3.5, 1, 1),
	)
	want(t, "the run's CPU time", o.CPU.ProcessMs, 4500)
	want(t, "that of the second interval", &o.intervals[1].CPU.ProcessMs, 500)
}
