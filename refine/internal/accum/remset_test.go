package accum

import (
	"fmt"
	"slices"
	"testing"
	"time"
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
	summary := func(second int, times string) string {
		return fmt.Sprintf("[%d.000s] Before GC RS summary\n[%[1]d.000s] Concurrent refinement threads times (s)\n"+
			"[%[1]d.000s] %s\n", second, times)
	}
	log := "[0.001s] Using G1\n" + summary(1, "0.10 0.00") + summary(2, "0.20 0.05") + summary(3, "0.40 0.00")
	whole := accumulate(t, log)
	want(t, "the CPU time", &whole.CPU.RefinementMs, 100+250+400)
	if whole.facts.HasWholeSummary {
		t.Error("periodic summaries miss the time after the last pause")
	}
	// The summary at 2 s covers time before the range.
	ranged := accumulateFrom(t, 1500*time.Millisecond, log).CPU
	want(t, "the CPU time in a range", &ranged.RefinementMs, 400)
	want(t, "the start of that time", ranged.FromS, 2)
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

// The summary at exit covers the JVM's whole life, so it has CPU time from before the range.
func TestARangeLeavesOutTheSummaryAtExit(t *testing.T) {
	log := "[0.001s] Using G1\n" + youngPause(1, 0, 10) + youngPause(5, 1, 10) +
		"[9.000s] Cumulative RS summary\n[9.000s] Concurrent RS threads times (s)\n[9.000s] 0.40 0.06\n"
	want(t, "the whole run's CPU time", &accumulate(t, log).CPU.RefinementMs, 400+60)
	wantUnknown(t, "the CPU time from 2 s on", accumulateFrom(t, 2*time.Second, log).CPU)
}
