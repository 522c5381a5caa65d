package refine_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// everyPause returns the options that collect each pause by its GC id.
func everyPause() (refine.Options, map[uint64]*result.Pause) {
	pauses := map[uint64]*result.Pause{}
	return refine.Options{OnPause: func(_ int, p *result.Pause) error {
		pauses[*p.GCID] = p
		return nil
	}}, pauses
}

func TestCardCostFromPhasesIsTheJVMsOwn(t *testing.T) {
	files, _ := filepath.Glob(logs + "releases/*.log")
	more, _ := filepath.Glob(logs + "sources/phases-*.log")
	for _, path := range append(files, more...) {
		text := testLog(t, strings.TrimPrefix(filepath.ToSlash(path), logs))
		opts, logged := everyPause()
		analyzeWith(t, text, opts)
		opts, worked := everyPause()
		run := onlyRun(t, analyzeWith(t, without(text, ",refine", "Refine Sweep"), opts))

		hasHotCards := strings.HasSuffix(path, "jdk09.log") || strings.HasSuffix(path, "jdk10.log")
		if says := strings.Contains(strings.Join(run.Pauses.Notes, " "), "hot card cache"); says != hasHotCards {
			t.Errorf("%s: notes %q", path, run.Pauses.Notes)
		}
		compared := 0
		for id, want := range logged {
			if want.CardBasis == nil || *want.CardBasis != result.CardBasisLogged {
				continue
			}
			compared++
			got := worked[id]
			if got.PendingCardsMs == nil || *got.CardBasis != result.CardBasisPhases || got.BudgetMs != nil {
				t.Fatalf("%s GC(%d): %+v", path, id, got)
			}
			// The hot card cache only adds, up to 2.1 ms in these logs.
			if over := *got.PendingCardsMs - *want.PendingCardsMs; over < -0.11 || over > 0.11 && !hasHotCards ||
				over > 2.2 {
				t.Errorf(
					"%s GC(%d): cards cost %v, and by the JVM %v",
					path,
					id,
					*got.PendingCardsMs,
					*want.PendingCardsMs,
				)
			}
			if *got.FoundCards != *want.FoundCards {
				t.Errorf("%s GC(%d): found %d, and by the JVM %d", path, id, *got.FoundCards, *want.FoundCards)
			}
		}
		if compared < 5 {
			t.Errorf("%s: only %d pauses were compared", path, compared)
		}
	}
}

// These are three logs of one JVM. GC(21) used 210 ms of CPU time in 327 ms, on two threads. Only the phase rows show
// that both threads had work, and only the refinement lines show why there were so many cards.
func TestAPauseSaysAsMuchAsItsLogCan(t *testing.T) {
	for name, want := range map[string]string{
		"caffeine-jdk21.gc-star.log.gz": "",
		"caffeine-jdk21.phases.log.gz":  "cpu-starved",
		"caffeine-jdk21.log.gz":         "gc-came-early",
	} {
		opts, pauses := everyPause()
		analyzePath(t, "apps/"+name, opts)
		p := pauses[21]
		if p.Ms != 327.103 || strings.Join(p.Causes, " ") != want {
			t.Errorf("%s: %v, %v", name, p.Ms, p.Reasons)
		}
		// With gc* alone, the cost of the dirty cards is not known.
		isKnown := p.PendingCardsMs != nil
		if isKnown != (want != "") || isKnown && math.Abs(*p.PendingCardsMs-227.64) > 0.011 {
			t.Errorf("%s: %+v", name, p)
		}
	}
}

// Each is a pause whose phase lines show the cause, and another, whose lines do not.
func TestAPauseSlowForAnotherReasonSaysSo(t *testing.T) {
	for _, c := range []struct {
		cause, log    string
		with, without uint64
	}{
		{"full-gc", "releases/jdk21.log", 3, 4},
		{"object-copy", "releases/jdk21.log", 1, 20},
		{"uneven-work", "releases/jdk11.log", 5, 4},
		{"remembered-sets", "apps/caffeine-jdk21.phases.log.gz", 82, 21},
		{"reference-processing", "causes/pinned-jdk21.log.gz", 10, 0},
		{"root-scanning", "causes/steady-jdk27.log.gz", 0, 1},
	} {
		opts, pauses := everyPause()
		analyzePath(t, c.log, opts)
		if !slices.Contains(pauses[c.with].Causes, c.cause) || slices.Contains(pauses[c.without].Causes, c.cause) {
			t.Errorf("%s: %v, and %v", c.cause, pauses[c.with].Reasons, pauses[c.without].Reasons)
		}
	}
}

func TestBothFormsOfAnEvacuationFailureAreNamed(t *testing.T) {
	const young = "Pause Young (Normal) (G1 Evacuation Pause) "
	const failed = "[1.000s][info][gc] GC(0) To-space exhausted\n" +
		"[1.000s][info][gc] GC(0) " + young + "9M->9M(9M) 90.000ms\n" +
		"[2.000s][info][gc] GC(1) " + young + "(Evacuation Failure: Allocation) 9M->9M(9M) 80.000ms\n" +
		"[3.000s][info][gc] GC(2) " + young + "9M->1M(9M) 70.000ms\n" +
		"[3.000s][info][gc,cpu] GC(2) User=0.07s Sys=0.00s Real=0.07s\n"
	opts, pauses := everyPause()
	analyzeWith(t, failed, opts)
	if got := fmt.Sprint(
		pauses[0].Causes,
		pauses[1].Causes,
		pauses[2].Causes,
	); got != "[evacuation-failure] [evacuation-failure] []" {
		t.Error(got)
	}
}

func TestARangeRoundOnePauseKeepsWhatLedToIt(t *testing.T) {
	run := onlyRun(
		t,
		analyzePath(t, "apps/caffeine-jdk21.log.gz", refine.Options{From: uptime(t, "79.7"), To: uptime(t, "80.2")}),
	)
	// GC(20) ended at 74.816 s, and GC(21) began at 79.776 s.
	if p := run.Pauses.Worst[0]; len(run.Pauses.Worst) != 1 || !slices.Contains(p.Causes, "gc-came-early") ||
		math.Abs(*p.Before.Ms-4960) > 1 {
		t.Errorf("%+v", run.Pauses.Worst)
	}
}

func TestTheWorstPausesAreTheLongestOfAll(t *testing.T) {
	for _, limit := range []int{1, 7, 1000} {
		opts, pauses := everyPause()
		opts.WorstPauses = limit
		run := onlyRun(t, analyzePath(t, "apps/caffeine-jdk21.gc-star.log.gz", opts))
		var all, worst []float64
		for _, p := range pauses {
			all = append(all, p.Ms)
		}
		for _, p := range run.Pauses.Worst {
			worst = append(worst, p.Ms)
		}
		slices.Sort(all)
		median := all[(len(all)+1)/2-1]
		slices.Reverse(all)
		if !slices.Equal(worst, all[:min(limit, len(all))]) || math.Abs(*run.Pauses.P50Ms/median-1) > 0.01 {
			t.Errorf("the worst %d are %v, the median %v", limit, worst, *run.Pauses.P50Ms)
		}
	}
}

func TestALogOfPausesAloneIsARunIfItsCollectorIsG1(t *testing.T) {
	for name, want := range map[string]int{"selector-gc-star-jdk21.log": 1, "parallel-gc.log": 0} {
		text := testLog(t, "awkward/"+name)
		for _, text := range []string{text, without(text, "Using ", "gc,init")} {
			if res := analyzeText(t, text); len(res.Runs) != want {
				t.Errorf("%s: %d runs", name, len(res.Runs))
			}
		}
	}
}

func TestPausesAreTakenOutOfTimedCycles(t *testing.T) {
	const log = "[0.000s][info][gc] Using G1\n" +
		"[1.060s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 40.000ms\n" +
		"[1.100s][info][gc,refine] Concurrent Refine Cycle 100.000ms\n" +
		"[2.000s][info][gc,refine] Concurrent Refine Cycle 140.000ms\n"
	if s := onlyRun(t, analyzeText(t, log)).Sweeps; *s.CycleWallMs != 240 || *s.CycleMs != 200 || *s.CycleShare != 0.1 {
		t.Errorf("%v, %v, %v", *s.CycleWallMs, *s.CycleMs, *s.CycleShare)
	}
	run := runOf(t, "faults/gc-star-jdk27.log")
	if run.Sweeps.Count != 51 || math.Round(*run.Sweeps.CycleWallMs) != 1112 ||
		strings.Contains(fmt.Sprint(run.NotAssessed), "worker lines") {
		t.Errorf("%+v, %v", run.Sweeps, run.NotAssessed)
	}
}

// Each pause lasts 100 ms, and has the given rows.
func TestTheReasonsOfAPauseFollowItsRows(t *testing.T) {
	row := func(name string, meanMs, maxMs float64) string {
		return fmt.Sprintf("    %s (ms): Min: 0.0, Avg: %.1f, Max: %.1f, Diff: 0.0, Sum: %.1f, Workers: 2",
			name, meanMs, maxMs, 2*meanMs)
	}
	const evacuation = "  Evacuate Collection Set: 98.0ms"
	for _, c := range []struct {
		rows         []string
		causes, says string
	}{
		{[]string{evacuation, row("Object Copy", 26, 26)}, "object-copy", "Copying live objects took 26 ms (26%"},
		{[]string{evacuation, row("Object Copy", 24, 24)}, "", "phase, Evacuate Collection Set, took 98 ms"},
		{
			[]string{evacuation, row("Ext Root Scanning", 30, 30), row("Object Copy", 60, 60)},
			"object-copy root-scanning", "took 30 ms",
		},
		{[]string{evacuation, row("Termination", 40, 41)}, "uneven-work", "spent 40 ms (40% of the pause) waiting"},
		{[]string{"  Evacuate Collection Set: 49.0ms"}, "", "leave 51 ms (51% of the pause) unaccounted for"},
		{[]string{"  Evacuate Collection Set: 51.0ms", "  Other: 300.0ms"}, "", "Evacuate Collection Set, took 51 ms"},
		{nil, "", "does not show why"},
	} {
		log := new(synthetic).header("21", 2, 2)
		log.ms = 5000
		for _, text := range c.rows {
			log.line("gc,phases", "GC(0) "+text)
		}
		log.line("gc", "GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 100.000ms")
		pause := onlyRun(t, analyzeText(t, log.String())).Pauses.Worst[0]
		if got := strings.Join(pause.Causes, " "); got != c.causes {
			t.Errorf("%q: the causes are %q, want %q", c.rows, got, c.causes)
		}
		wantText(t, strings.Join(pause.Reasons, " "), c.says)
	}
}
