package refine_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheMeanIsCardsOverTime(t *testing.T) {
	run := onlyRun(t, analyzeText(t, `[1.000s] Activated worker 0, current: 9
[1.001s] Paused worker 0, cards: 9, refined 1000, rate 1000.00c/ms
[1.010s] Resumed worker 0, current: 9
[1.020s] Deactivated worker 0, cards: 9, refined 1000, rate 100.00c/ms
[1.070s] Activated worker 0, current: 9
[1.070s] Deactivated worker 0, cards: 9, refined 0, rate 0.00c/ms
[1.080s] Deactivated worker 1, cards: 9, refined 7, rate 0.00c/ms
`))
	w := run.Workers[0] // 1 ms and 10 ms
	if *w.Activations != 2 || *w.Spans != 3 || *w.IdleSpans != 1 || *w.BusyMs != 11 || w.Rate.Mean != 181.818 ||
		*w.Rate.Min != 100 {
		t.Errorf("%+v %+v", w, w.Rate)
	}
	// Worker 1's span has no opening line and no time: its cards count, but in no rate.
	if w := run.Workers[1]; *w.RefinedCards != 7 || w.Rate != nil || w.BusyMs != nil || w.ActiveMs != nil ||
		run.Total.Rate.Mean != 181.818 {
		t.Errorf("%+v", w)
	}
}

// No real log of JDK 14 with worker lines is at hand, so this one is synthetic.
func TestEstimatesLeaveOutPausesAndLifetimeTotals(t *testing.T) {
	run := onlyRun(t, analyzeText(t, `[1000000000ns] Activated worker 0, on threshold: 5, current: 9
[1025000000ns] Activated worker 1, on threshold: 5, current: 9
[1030000000ns] GC(4) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 20.000ms
[1034000000ns] Deactivated worker 1, off threshold: 1, current: 1, refined cards: 400, total refined cards: 90400
[1040000000ns] Deactivated worker 0, off threshold: 1, current: 1, refined cards: 6000, total refined cards: 96000
`))
	// Worker 0: 40 ms less the whole pause. Worker 1 starts inside it: 9 ms less 5.
	for i, want := range []struct{ activeMs, rate float64 }{{20, 300}, {4, 100}} {
		if w := run.Workers[i]; *w.ActiveMs != want.activeMs || w.Rate.Mean != want.rate || *w.Rate.P50 != want.rate ||
			w.Rate.Basis != result.BasisEstimated {
			t.Errorf("worker %d: %v ms, %+v", i, *w.ActiveMs, w.Rate)
		}
	}
	if *run.Total.RefinedCards != 6400 || run.Releases.First != 14 || *run.Releases.Last != 14 {
		t.Errorf("%d cards, JDK %+v", *run.Total.RefinedCards, run.Releases)
	}
}

func TestNoSpanIsTimedAcrossAGap(t *testing.T) {
	for _, gap := range []string{
		"[2.000s][warning][ ] 38 messages dropped due to async logging",
		"Mar 05 09:00:00 db-7 systemd-journald[1]: Suppressed 38 messages from app.service",
	} {
		res := analyzeText(t, "[1.000s] Activated worker 0, on threshold: 5, current: 9\n"+gap+
			"\n[9.000s] Deactivated worker 0, off threshold: 1, current: 1, refined cards: 400\n")
		run := onlyRun(t, res)
		if *run.Total.RefinedCards != 400 || run.Total.ActiveMs != nil || run.Total.Rate != nil ||
			*run.LostLines != 38 ||
			warningCodes(res) != "gap" {
			t.Errorf("%s: %+v", gap, run.Total)
		}
	}
}

func TestAbsentIsNotZero(t *testing.T) {
	run := onlyRun(t, analyzeText(t, "[5.000s][debug][gc,refine] Activated worker 0, on threshold: 19, current: 80\n"))
	if w := run.Workers[0]; *w.Activations != 1 || *w.Spans != 0 || w.RefinedCards != nil {
		t.Errorf("%+v", w)
	}
	if run.Stats != nil || run.Pauses != nil || run.CardCost != nil || run.Sweeps != nil || run.JDK != nil ||
		run.Backlog.Unit != nil ||
		run.Verdict != result.VerdictUnknown {
		t.Errorf("%+v", run)
	}
}

func TestBuffersAreLabelled(t *testing.T) {
	run := runOf(t, "releases/jdk11.log")
	if total := run.Total; !total.CardsEstimated || *total.RefinedCards != 256**total.RefinedBuffers ||
		*run.Backlog.Unit != "buffers" {
		t.Errorf("%+v", total)
	}
}

func without(text string, marks ...string) string {
	var kept strings.Builder
lines:
	for line := range strings.Lines(text) {
		for _, mark := range marks {
			if strings.Contains(line, mark) {
				continue lines
			}
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func TestTotalsWithoutWorkerLines(t *testing.T) {
	for _, c := range []struct {
		text  string
		cards uint64 // from expected.json
	}{
		{without(testLog(t, "releases/jdk21.log"), "[trace]"), 763642},
		// A sweep that two pauses print counts once.
		{without(testLog(t, "awkward/decimal-comma-jdk27.log"), "gc,refine  "), 1273654},
		{without(testLog(t, "awkward/decimal-comma-jdk27.log"), "gc,refine,stats"), 1273654},
	} {
		run := onlyRun(t, analyzeText(t, c.text))
		if *run.Total.RefinedCards != c.cards || len(run.Workers) != 0 || run.Total.Spans != nil ||
			!strings.HasPrefix(run.WorkersNote, "There are no figures for each worker") || run.SuggestedLogging == nil {
			t.Errorf("%d cards, want %d; notes %q", *run.Total.RefinedCards, c.cards, run.Notes)
		}
	}
}

func TestCostsAreCountedWithoutPauseLines(t *testing.T) {
	text := testLog(t, "scenarios/jdk21-default.log")
	whole, bare := onlyRun(t, analyzeText(t, text)), onlyRun(t, analyzeText(t, without(text, " Pause ")))
	if want := uint64(
		strings.Count(text, "GC refinement:"),
	); bare.CardCost.Count != want || whole.CardCost.Count != want ||
		bare.Pauses != nil ||
		findingOf(bare, "mutator-refinement") == nil {
		t.Errorf("%+v, want %d costs", bare.CardCost, want)
	}
}

func bound(t *testing.T, text string) (b refine.Bound) {
	t.Helper()
	if err := b.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return b
}

func TestRangesAndWorkers(t *testing.T) {
	var text string
	for second := 1; second <= 9; second++ {
		text += fmt.Sprintf(
			"[2026-12-25T12:00:0%d.000+0100][%[1]d.000s] Deactivated worker %d, cards: 1, refined %d, rate 1.00c/ms\n",
			second,
			second%2,
			1<<second,
		)
	}
	for _, c := range []struct {
		from, to string
		workers  []int
		cards    uint64
	}{
		{"3s", "5", nil, 8 + 16 + 32},
		{"2026-12-25T11:00:08Z", "1h", nil, 256 + 512},
		{"0", "2026-12-25 12:00:02", nil, 2 + 4},
		{"3s", "5s", []int{1}, 8 + 32},
	} {
		run := onlyRun(
			t,
			analyzeWith(t, text, refine.Options{From: bound(t, c.from), To: bound(t, c.to), Workers: c.workers}),
		)
		if *run.Total.RefinedCards != c.cards {
			t.Errorf("%+v: got %d", c, *run.Total.RefinedCards)
		}
	}
	if res := analyzeWith(
		t,
		text,
		refine.Options{From: bound(t, "1h")},
	); len(res.Runs) != 0 ||
		warningCodes(res) != "out-of-range" {
		t.Errorf("past the end: %+v", res)
	}
}

func TestLimits(t *testing.T) {
	huge := "[1.000s] Deactivated worker 0, cards: 1, refined 18446744073709551614, rate 0.01c/ms\n"
	res := analyzeText(
		t,
		huge+strings.Replace(huge, "1.000s", "1.001s", 1)+"[1.001s] Activated worker 4000000000, current: 1\n",
	)
	if run := onlyRun(
		t,
		res,
	); *run.Total.RefinedCards != math.MaxUint64 || len(run.Workers) != 1 ||
		warningCodes(res) != "worker-limit" {
		t.Errorf("%+v, %v", run.Total, res.Warnings)
	}
	a := refine.NewAnalyzer(refine.Options{})
	err := a.Read(
		t.Context(),
		"gc.log",
		strings.NewReader(strings.Repeat("[0.001s] Using G1\n[0.002s] Stopping 0\n", 50_001)),
	)
	if err == nil || !strings.Contains(err.Error(), "limit of 50000 runs") || len(a.Result().Runs) != 50_000 {
		t.Errorf("too many runs: %v", err)
	}
}

func TestReasonsForNoRefinementLines(t *testing.T) {
	for name, want := range map[string]string{
		"awkward/selector-info-jdk21.log":     "empty",
		"awkward/selector-gc-star-jdk21.log":  "level-too-low",
		"awkward/jdk8.log":                    "jdk8",
		"awkward/parallel-gc.log":             "other-collector",
		"workload/Churn.java":                 "not-a-gc-log",
		"tests/jtreg/gc/g1/TestNoLogging.jtr": "level-too-low",
	} {
		if res := analyzePaths(t, logs+name); string(res.Inputs[0].Reason.Code) != want {
			t.Errorf("%s: %+v", name, res.Inputs[0].Reason)
		}
	}
	if res := analyzeText(t, "Stopping 3\nContinue existing work\n"); len(res.Runs) != 0 {
		t.Error("an application's words made a run")
	}
}

func TestUnknownLinesShareOneWarning(t *testing.T) {
	res := analyzeText(
		t,
		"[1.000s][debug][gc,refine] Stopping 0\n"+strings.Repeat("[1.000s][debug][gc,refine] New words\n", 500),
	)
	if w := res.Warnings; len(w) != 1 || w[0].Line != 2 || w[0].Count != 500 || res.Inputs[0].UnrecognizedLines != 500 {
		t.Errorf("%+v", w)
	}
}
