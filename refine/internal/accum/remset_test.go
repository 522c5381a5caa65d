package accum

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

func TestTheRememberedSetSummaryOfJDK11(t *testing.T) {
	o := accumulate(t, `
[0.001s] Using G1
[9.000s] Cumulative RS summary
[9.000s] Of 2000 completed buffers:
[9.000s] 500 ( 25.0%) by mutator threads.
[9.000s] Did 609365 coarsenings.
[9.000s] Concurrent RS threads times (s)
[9.000s] 0.40 0.06
[9.000s] Concurrent sampling threads times (s)
[9.000s] 7.00
`)
	want(t, "the workers' CPU time", &o.CPU.RefinementMs, 400+60)
	want(t, "the application threads' share", o.Stats.MutatorShare, 0.25)
	want(t, "their cards", o.facts.SummarisedMutatorCards.Pointer(), 500*256)
	want(t, "all cards", o.facts.SummarisedCards.Pointer(), 2000*256)
	want(t, "the coarsenings", o.facts.Coarsenings.Pointer(), 609_365)
	want(t, "the run's end", o.EndS, 9)
	want(t, "the end of the time that it covers", o.CPU.ToS, 9)
	if !o.facts.HasWholeSummary {
		t.Error("the summary covers the whole run")
	}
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

func TestPeriodicSummariesAreAddedUp(t *testing.T) {
	log := jvmStart + summaryLines(1, "Before GC", "0.10 0.00") + summaryLines(2, "After GC", "0.20 0.05") +
		summaryLines(3, "Before GC", "0.40 0.00")
	between := func(fromS, toS, firstMs, secondMs float64) *result.CPU {
		return &result.CPU{
			Basis: result.CPUBasisRemsetSummary, FromS: &fromS, ToS: &toS, RefinementMs: firstMs + secondMs,
			Threads: []result.ThreadCPU{
				{Name: "G1 Refine#0", Worker: new(0), CPUMs: firstMs},
				{Name: "G1 Refine#1", Worker: new(1), CPUMs: secondMs},
			},
		}
	}
	wantEqual(t, "the CPU time", accumulate(t, log).CPU, between(0, 3, 100+200+400, 50))
	// The summary at 2 s covers time before this range.
	wantEqual(t, "that from 1.5 s", accumulateFrom(t, 1500*time.Millisecond, log).CPU, between(2, 3, 400, 0))
	wantEqual(t, "that up to 2.5 s", accumulateTo(t, 2500*time.Millisecond, log).CPU, between(0, 2, 100+200, 50))
}

func TestTheSummaryGivesARateOnlyIfItAndTheLogCoverTheWholeLife(t *testing.T) {
	work := lineAt(0, "CPUs: 4 total, 4 available") + ratedSpan(1, 0, 8000, 100) + ratedSpan(1, 1, 1000, 100)
	periodic := summaryLines(10, "Before GC", "0.10 0.00")
	atExit := summaryLines(10, "Cumulative", "0.40 0.10")
	cpu := accumulate(t, jvmStart+work+periodic+atExit).CPU
	want(t, "the rate", cpu.Rate, 9000.0/500)
	want(t, "worker 1's rate", cpu.Threads[1].Rate, 1000.0/100)
	want(t, "the share of the CPUs", cpu.Share, 500.0/(4*10_000))
	for name, log := range map[string]string{
		"without the start": work + atExit,
		"with a gap":        jvmStart + work + gapLine + atExit,
		"without the exit":  jvmStart + work + periodic,
	} {
		o := accumulate(t, log)
		wantUnknown(t, "the rate "+name, o.CPU.Rate)
		wantEqual(t, "being whole "+name, o.facts.HasWholeSummary, false)
	}
	wantUnknown(t, "the rate from buffers", accumulate(t, jvmStart+bufferSpan(1, 7)+atExit).CPU.Rate)
}

// The summary at exit covers the JVM's whole life, so it has CPU time from outside the range.
func TestARangeLeavesOutTheSummaryAtExit(t *testing.T) {
	log := jvmStart + youngPause(1, 0, 10) + youngPause(5, 1, 10) + summaryLines(9, "Cumulative", "0.40 0.06")
	want(t, "the whole run's CPU time", &accumulate(t, log).CPU.RefinementMs, 400+60)
	wantUnknown(t, "the CPU time from 2 s on", accumulateFrom(t, 2*time.Second, log).CPU)
	wantUnknown(t, "the CPU time up to 8 s", accumulateTo(t, 8*time.Second, log).CPU)
}

func TestOnAWallClockTheSummaryHasNoBoundsAndNoShare(t *testing.T) {
	log := jvmStart + lineAt(0, "CPUs: 4 total, 4 available") + summaryLines(10, "Cumulative", "0.40")
	wantEqual(t, "the CPU time", accumulate(t, onWallClock(log)).CPU, &result.CPU{
		Basis: result.CPUBasisRemsetSummary, RefinementMs: 400, CPUs: new(4.0),
		Threads: []result.ThreadCPU{{Name: "G1 Refine#0", Worker: new(0), CPUMs: 400}},
	})
}

func TestOnlyTheNumbersRightAfterTheirHeadingAreTheWorkersTimes(t *testing.T) {
	title := lineAt(9, "Cumulative RS summary")
	heading := lineAt(9, "Concurrent refinement threads times (s)")
	numbers := lineAt(9, "0.40")
	for _, log := range []string{
		title + numbers,
		title + heading + title + numbers,
		title + heading + lineAt(9, "Sampling task time (ms)") + numbers,
	} {
		wantUnknown(t, "the CPU time of "+log, accumulate(t, log).CPU)
	}
	want(t, "the CPU time with two lines", &accumulate(t, title+heading+numbers+numbers).CPU.RefinementMs, 400)
}

func TestADamagedSummaryIsCapped(t *testing.T) {
	o := accumulate(t, summaryLines(9, "Cumulative", strings.Repeat(" 0.01", 4097))+
		lineAt(9, "Of %d completed buffers:", 1<<60))
	wantEqual(t, "the threads", len(o.CPU.Threads), 4096)
	want(t, "the cards", o.facts.SummarisedCards.Pointer(), (1<<40)*256)
	wantUnknown(t, "the application threads' share without their line", o.Stats)
}

func TestEveryCountOfPeriodicSummariesIsAddedUp(t *testing.T) {
	summary := func(atS float64, n int) string {
		return lineAt(atS, "Before GC RS summary") + lineAt(atS, "Of %d refined cards:", 1000*n) +
			lineAt(atS, "%d ( 25.0%%) by mutator threads.", 250*n) + lineAt(atS, "Did %d coarsenings.", 7*n) +
			lineAt(atS, "Concurrent refinement threads times (s)") + lineAt(atS, "Control 0.0%d Workers", n) +
			lineAt(atS, "0.00")
	}
	o := accumulate(t, jvmStart+summary(1, 1)+summary(2, 2))
	want(t, "all cards", o.facts.SummarisedCards.Pointer(), 1000+2000)
	want(t, "the application threads' cards", o.facts.SummarisedMutatorCards.Pointer(), 250+500)
	want(t, "their share", o.Stats.MutatorShare, 0.25)
	want(t, "the coarsenings", o.facts.Coarsenings.Pointer(), 7+14)
	want(t, "the control thread's time", &o.CPU.RefinementMs, 10+20)
}

func TestASummaryAtExitThatHasOnlyItsTotalIsStillPreferred(t *testing.T) {
	o := accumulate(t, jvmStart+lineAt(9, "Cumulative RS summary")+lineAt(9, "Of 2000 refined cards:"))
	want(t, "all cards", o.facts.SummarisedCards.Pointer(), 2000)
}

func TestWithoutWorkersLinesTheSummarysRateGoesByTheJVMsTotals(t *testing.T) {
	cpu := accumulate(t, jvmStart+workerTotals+summaryLines(10, "Cumulative", "0.40")).CPU
	want(t, "the rate", cpu.Rate, 900.0/400)
}

func TestASummaryIsNotWholeIfALaterLineIsOutsideTheRange(t *testing.T) {
	o := accumulateTo(t, 9*time.Second, jvmStart+summaryLines(9, "Cumulative", "0.40")+ratedSpan(9.1, 0, 10, 1))
	wantEqual(t, "being whole", o.facts.HasWholeSummary, false)
}
