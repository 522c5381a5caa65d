package refine_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// The totals are those on each log's last summary.
func TestCPUTimeFromTheSummaryAtExit(t *testing.T) {
	for name, wantMs := range map[string]float64{
		"remset-jdk11": 460, "remset-jdk17": 480, "remset-jdk21": 120, "remset-jdk27": 290 + 10,
		"cpu-jdk17": 1880, "cpu-jdk21": 1280, "cpu-jdk27": 670 + 10,
	} {
		run := onlyRun(t, analyzePath(t, "sources/"+name+".log", refine.Options{}))
		if cpu := run.CPU; cpu.Basis != result.CPUBasisRemsetSummary || cpu.RefinementMs != wantMs ||
			cpu.WaitMs != nil {
			t.Errorf("%s: %+v", name, cpu)
		}
		if name == "remset-jdk11" && math.Abs(*run.Stats.MutatorShare-752.0/2278) > 1e-6 {
			t.Errorf("the mutator share is %v", *run.Stats.MutatorShare)
		}
	}
}

func TestPeriodicSummariesAreAddedUp(t *testing.T) {
	summary := func(at, title, times string) string {
		var text string
		for _, message := range []string{
			title + " RS summary", "  Concurrent refinement threads times (s)", "    " + times,
			"  Sampling task time (ms)", "    9.000",
		} {
			text += "[" + at + "][trace][gc,remset] " + message + "\n"
		}
		return text
	}
	periodic := summary("1.000s", "GC(0) Before GC", "0.10  0.00") + summary("2.000s", "GC(1) Before GC", "0.20  0.05")
	for name, c := range map[string]struct {
		log               string
		wantMs, wantFromS float64
	}{
		"from the start":             {"[0.010s][info][gc] Using G1\n" + periodic, 350, 0},
		"the first has no start":     {periodic, 250, 1},
		"the one at exit has it all": {periodic + summary("3.000s", "Cumulative", "0.40  0.10"), 500, 0},
	} {
		if cpu := onlyRun(
			t,
			analyzeWith(t, c.log, refine.Options{}),
		).CPU; cpu.RefinementMs != c.wantMs ||
			*cpu.FromS != c.wantFromS {
			t.Errorf("%s: %v ms from %v s", name, cpu.RefinementMs, *cpu.FromS)
		}
	}
}

// In each second the worker refines 100,000 cards, runs for 200 ms and waits for 300; the control thread runs for 10.
func sampled(s *synthetic, seconds int) string {
	for second := 1; second <= seconds; second++ {
		s.repeat(1, interval{ms: 1000, workerCards: 100_000, rate: 200, costMs: 15})
		s.line(
			"g1refine",
			fmt.Sprintf(
				"Sampled by g1refine: thread 7 cpu %d.000ms wait %d.000ms name G1 Refine#0",
				200*second,
				300*second,
			),
		)
		s.line(
			"g1refine",
			fmt.Sprintf("Sampled by g1refine: thread 6 cpu %d.000ms wait 0.000ms name G1 Refi..ontrol", 10*second),
		)
		s.line(
			"g1refine",
			fmt.Sprintf(
				"Sampled by g1refine: process cpu %d.000ms, "+
					"pause threads cpu %d.000ms wait 0.000ms, throttled nanms, cpus 1.50",
				900*second,
				50*second,
			),
		)
	}
	return s.String()
}

func TestSamplesCountBetweenRoundsInTheRange(t *testing.T) {
	whole := sampled(new(synthetic).header("21", 8, 8), 10)
	for name, c := range map[string]struct {
		log     string
		opts    refine.Options
		seconds float64
	}{
		"launched":    {whole, refine.Options{}, 10},
		"attached":    {sampled(new(synthetic), 10), refine.Options{}, 9},
		"from 3 to 8": {whole, refine.Options{From: uptime(t, "2.5"), To: uptime(t, "8.5")}, 5},
	} {
		cpu := onlyRun(t, analyzeWith(t, c.log, c.opts)).CPU
		got := []float64{
			*cpu.ToS - *cpu.FromS,
			cpu.RefinementMs,
			*cpu.WaitMs,
			*cpu.PauseThreadsMs,
			*cpu.ProcessMs,
			*cpu.Share,
			*cpu.Rate,
			*cpu.Threads[0].Rate,
		}
		want := []float64{c.seconds, 210 * c.seconds, 300 * c.seconds, 50 * c.seconds, 900 * c.seconds, 0.14, 500, 500}
		if !slices.Equal(got, want) || cpu.ThrottledMs != nil || cpu.Threads[1].Name != "G1 Refine Control" ||
			cpu.Threads[1].Worker != nil {
			t.Errorf("%s: got %v, want %v; %+v", name, got, want, cpu.Threads)
		}
	}
}

func TestASampleShowsThatTheJVMLivedOn(t *testing.T) {
	s := new(synthetic).header("21", 8, 8).repeat(2, calm)
	s.ms = 60_000
	s.line(
		"g1refine",
		"Sampled by g1refine: process cpu 9.000ms, pause threads cpu 1.000ms wait nanms, throttled nanms, cpus nan",
	)
	if run := onlyRun(t, analyzeText(t, s.String())); *run.EndS != 60 || *run.Pauses.PausedShare != 30.0/60_000 {
		t.Errorf("it ends at %v, paused for %v", *run.EndS, *run.Pauses.PausedShare)
	}
}

func TestTheNumberOfCPUs(t *testing.T) {
	headless := testLog(t, "faults/no-header-jdk17.log")
	if run := onlyRun(
		t,
		analyzeWith(t, headless, refine.Options{CPUs: 2}),
	); run.Verdict != result.VerdictAttention ||
		findingOf(run, "refinement-cost") == nil {
		t.Errorf("with --cpus: %s", run.VerdictText)
	}
	claimed := strings.Replace(
		testLog(t, "scenarios/jdk21-default.log"),
		"2 total, 2 available",
		"2 total, 16 available",
		1,
	)
	if run := onlyRun(t, analyzeWith(t, claimed, refine.Options{CPUs: 64})); *run.Config.CPUs != 2 {
		t.Errorf("%d CPUs", *run.Config.CPUs)
	}
}
