package accum

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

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
	wantEqual(t, "the threads", whole.CPU.Threads, []result.ThreadCPU{})
	wantEqual(t, "being sampled", whole.run.IsSampled(), true)
	wantEqual(t, "the intervals, which rounds do not cut", whole.bounds(), "0s to 3s")

	want(t, "the time from 2 s", accumulateFrom(t, 2*time.Second, log).CPU.ProcessMs, 700-300)
	upTo := accumulateTo(t, 2*time.Second, log)
	want(t, "the time up to 2 s", upTo.CPU.ProcessMs, 300)
	wantEqual(t, "that being a run", upTo.run.IsRun(), true)

	want(t, "the time with a round out of order", accumulate(t, log+processSample(2.5, 900)).CPU.ProcessMs, 700)
	want(t, "that with two rounds at once", accumulate(t, log+processSample(3, 900)).CPU.ProcessMs, 900)
	strayed := lineAt(2, "Using G1") + processSample(3, 100) + processSample(1, 100) + processSample(4, 700)
	want(t, "that after a round from outside", accumulateFrom(t, 2*time.Second, strayed).CPU.ProcessMs, 100)

	one := accumulate(t, processSample(5, 100))
	wantUnknown(t, "the time of one round", one.CPU)
	wantEqual(t, "its being sampled", one.run.IsSampled(), false)
	wantEqual(t, "its being recorded", one.facts.IsRecorded, true)
	wantEqual(t, "its being a run", one.run.IsRun(), true)
}

func TestATotalThatFallsAddsNothingUntilItHasRecovered(t *testing.T) {
	cpu := accumulate(t, jvmStart+threadSample(1, 7, "G1 Refine#0", 9, 8)+processSample(1, 100)+
		threadSample(2, 7, "G1 Refine#0", 1, 1)+processSample(2, 40)+processSample(3, 120)).CPU
	want(t, "the process's time", cpu.ProcessMs, 100+0+20)
	want(t, "the thread's time", &cpu.RefinementMs, 9)
	want(t, "its wait", cpu.WaitMs, 8)
}

func TestARatePerCPUTimeNeedsCardsAnd50Milliseconds(t *testing.T) {
	rateOf := func(work string, cpuMs float64) *float64 {
		samples := threadSample(1, 7, "G1 Refine#0", cpuMs, 0) + processSample(1, 900)
		return accumulate(t, jvmStart+work+samples).CPU.Threads[0].Rate
	}
	want(t, "the rate in 50 ms", rateOf(ratedSpan(1, 0, 1000, 9), 50), 1000.0/50)
	wantUnknown(t, "the rate in 49 ms", rateOf(ratedSpan(1, 0, 1000, 9), 49.9))
	wantUnknown(t, "the rate without cards", rateOf(ratedSpan(1, 0, 0, 0), 50))
	wantUnknown(t, "the rate where only another worker has lines", rateOf(ratedSpan(1, 1, 1000, 9), 50))
}

func TestTheJVMsCountOfCPUsComesFirstAndTheUsersLast(t *testing.T) {
	cpusOf := func(byUser int, log string) *uint64 {
		r := newRun(t)
		r.CPUs = byUser
		return r.read(jvmStart + log).finish().Config.CPUs
	}
	sampled := processSample(1, 100) // It has 2.25 CPUs.
	wantUnknown(t, "nobody's", cpusOf(0, ""))
	want(t, "the user's", cpusOf(1, ""), 1)
	want(t, "the sampler's", cpusOf(16, sampled), 3)
	want(t, "the recording's", cpusOf(16, sampled+flagLine("cpus=8")), 8)
	want(t, "the header's", cpusOf(16, lineAt(0, "CPUs: 4 total, 2 available")+sampled+flagLine("cpus=8")), 2)
	want(t, "an absurd sample's", cpusOf(0, strings.Replace(sampled, "2.25", "9000000000.00", 1)), math.MaxInt32)
}

func TestSamplesAloneGiveARunItsExtent(t *testing.T) {
	o := accumulate(t, processSample(5, 100)+processSample(8, 200))
	want(t, "the start", o.StartS, 5)
	want(t, "the end", o.EndS, 8)
	want(t, "the start after a sample that lags", accumulate(t, youngPause(9, 0, 1)+processSample(8, 1)).StartS, 8)
	lagging := accumulate(t, jvmStart+youngPause(9, 0, 1)+lineAt(8, "Cumulative RS summary"))
	want(t, "the end after a summary that lags", lagging.EndS, 9)
}

func TestCPUTimeFromStartUpIsInNoInterval(t *testing.T) {
	// Start-up ends with the pause at 1.9 s. A round counts if the middle of its time is not before that.
	for roundS, wantMs := range map[float64]float64{2.798: 0, 2.8: 500} {
		o := accumulate(t, jvmStart+processSample(1, 4000)+youngPause(1.9, 0, 1)+processSample(roundS, 4500)+
			youngPause(3.5, 1, 1))
		want(t, "the run's CPU time", o.CPU.ProcessMs, 4500)
		want(t, "that of the second interval", &o.intervals[1].CPU.ProcessMs, wantMs)
	}
}

func TestSamplesGiveTheCPUTimeFromTheFirstRoundToTheLast(t *testing.T) {
	round := func(s float64) string {
		return ratedSpan(s, 0, 100_000, 200) + threadSample(s, 6, "G1 Refi..ontrol", 10*s, 4*s) +
			threadSample(s, 7, "G1 Refi..kers#0", 200*s, 300*s) +
			lineAt(s, "Sampled by g1refine: process cpu %.3fms, pause threads cpu %.3fms wait 0.000ms, "+
				"throttled %.3fms in %.0f of %.0f periods, cpus 1.50", 900*s, 50*s, 3*s, s, 10*s)
	}
	// The first round only sets the totals that the next two are counted from.
	o := accumulate(t, round(7)+round(8)+round(9))
	wantEqual(t, "the CPU time", o.CPU, &result.CPU{
		Basis: result.CPUBasisSampled, FromS: new(7.0), ToS: new(9.0),
		RefinementMs: 2 * (200 + 10), WaitMs: new(2 * (300 + 4.0)),
		PauseThreadsMs: new(2 * 50.0), ProcessMs: new(2 * 900.0),
		ThrottledMs: new(2 * 3.0), ThrottledShare: new(2.0 / 20),
		CPUs: new(1.5), Share: new(420 / (1.5 * 2000)), Rate: new(200_000.0 / 400),
		Threads: []result.ThreadCPU{
			{Name: "G1 Refinement Workers#0", Worker: new(0), CPUMs: 400, WaitMs: new(600.0), Rate: new(500.0)},
			{Name: "G1 Refine Control", CPUMs: 20, WaitMs: new(8.0)},
		},
	})
}

func TestWhatTheSystemDoesNotMeasureStaysUnknown(t *testing.T) {
	o := accumulate(t, jvmStart+`[1.000s] Sampled by g1refine: thread 7 cpu 30.000ms wait nanms name G1 Refine#0
[1.000s] Sampled by g1refine: process cpu 90.000ms, pause threads cpu nanms wait nanms, throttled nanms, cpus nan
`)
	wantEqual(t, "the CPU time", o.CPU, &result.CPU{
		Basis: result.CPUBasisSampled, FromS: new(0.0), ToS: new(1.0), RefinementMs: 30, ProcessMs: new(90.0),
		Threads: []result.ThreadCPU{{Name: "G1 Refine#0", Worker: new(0), CPUMs: 30}},
	})
	wantEqual(t, "the interval's", o.intervals[0].CPU, record.CPU{ElapsedMs: 1000, RefinementMs: 30, ProcessMs: 90})
}

// The JVM's totals stand in for the workers' lines until the first of those, so the count of cards can fall.
func TestACountOfCardsThatFallsTakesNothingFromTheRate(t *testing.T) {
	cpu := accumulate(t, jvmStart+workerTotals+processSample(1, 900)+ratedSpan(2, 0, 100, 9)+
		threadSample(2, 7, "G1 Refine#0", 100, 0)+processSample(2, 900)).CPU
	want(t, "the rate", cpu.Rate, 900.0/100)
}

func TestSamplesAreKeptOf4096WorkersAndOneControlThread(t *testing.T) {
	var log strings.Builder
	for id := range 4098 {
		log.WriteString(threadSample(1, id, "G1 Refine#0", 1, 0))
	}
	wantEqual(t, "the threads", len(accumulate(t, jvmStart+log.String()+processSample(1, 9000)).CPU.Threads), 4097)
}

func TestCPUTimeIsChartedOverTheTimeBetweenItsRounds(t *testing.T) {
	chart := timelineOf(t, activation(1, 0)+processSample(5, 100)+processSample(8, 1600))
	want(t, "the process's CPUs", meanOf(chart.ProcessCPU), 1500.0/3000)
	wantCovers(t, "the process", chart, chart.ProcessCPU, 5, 8)
	brief := timelineOf(t, processSample(5, 100)+processSample(5.001, 102))
	want(t, "the CPUs in a millisecond", meanOf(brief.ProcessCPU), 2)
	wantEqual(t, "the buckets of one round", len(timelineOf(t, processSample(5, 100)).ProcessCPU), 0)
}

func TestTheLatestSampledCountOfCPUsHoldsForPausesAndShares(t *testing.T) {
	fewer := strings.Replace(processSample(2, 200), "2.25", "1.50", 1)
	o := accumulate(t, jvmStart+processSample(1, 100)+fewer+youngPause(3, 0, 1))
	want(t, "the run's CPUs", o.CPU.CPUs, 1.5)
	want(t, "a pause's, rounded up", o.pauses()[0].CPUs.Pointer(), 2)
}

func TestTheUsersCountOfCPUsGivesTheSummaryAShare(t *testing.T) {
	r := newRun(t)
	r.CPUs = 8
	want(t, "the share", r.read(jvmStart+summaryLines(10, "Cumulative", "0.40")).finish().CPU.Share, 400.0/(8*10_000))
}

func TestAThreadsNameGivesItsWorker(t *testing.T) {
	for name, worker := range map[string]int{"G1 Refine#12": 12, "G1 Refine#4095": 4095} {
		cpu := accumulate(t, jvmStart+threadSample(1, 7, name, 1, 0)+processSample(1, 9)).CPU
		wantEqual(t, name, cpu.Threads[0].Worker, &worker)
	}
}

func TestAThreadThatMissesARoundKeepsItsCards(t *testing.T) {
	cpu := accumulate(t, jvmStart+ratedSpan(1, 0, 700, 0)+threadSample(1, 7, "G1 Refine#0", 100, 0)+
		processSample(1, 900)+processSample(2, 900)).CPU
	want(t, "its rate, from cards that have no time of their own", cpu.Threads[0].Rate, 700.0/100)
}

func TestPeriodsOfThrottlingAreCountedFromTheRoundBefore(t *testing.T) {
	round := func(atS float64, throttled, periods int) string {
		return strings.Replace(processSample(atS, 100), "5 of 2", fmt.Sprint(throttled, " of ", periods), 1)
	}
	want(t, "the share", accumulate(t, round(7, 60, 70)+round(8, 61, 80)).CPU.ThrottledShare, (61-60)/(80-70.0))
}
