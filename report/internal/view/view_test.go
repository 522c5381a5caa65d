package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/result"
)

// wantRows fails unless a table has these rows, with its titles first. Their cells are joined by " | ".
func wantRows(t *testing.T, table *Table, want ...string) {
	t.Helper()
	if table == nil {
		t.Fatal("there is no table")
	}
	var titles []string
	for _, column := range table.Columns {
		titles = append(titles, column.Title())
	}
	got := []string{strings.Join(titles, " | ")}
	for _, row := range table.AllRows() {
		got = append(got, strings.Join(row, " | "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// wantFacts fails unless these are the facts, each as "label: text".
func wantFacts(t *testing.T, facts []Fact, want ...string) {
	t.Helper()
	var got []string
	for _, fact := range facts {
		got = append(got, fact.Label+": "+fact.Text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func count(n uint64) *uint64 { return &n }

func TestSafeSpellsOutWhatATerminalWouldActOn(t *testing.T) {
	if got, want := Safe("a\x1b[0m\u202e\xff日"), `a\x1b[0m\u202e\xff日`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShellWordsCanBePasted(t *testing.T) {
	got := ShellWords([]string{"logs/gc.log", "my log", "$(reboot)", "it's", "", "a*"})
	if want := `logs/gc.log 'my log' '$(reboot)' 'it'\''s' '' 'a*'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDescriptionSaysWhatIsKnown(t *testing.T) {
	for want, run := range map[string]result.Run{
		"JDK 21.0.10, 2 CPUs, 40 s": {
			JDK: new("21.0.10+7-LTS"), Build: new("release"), Config: result.Config{CPUs: count(2)},
			StartS: new(0.01), EndS: new(40.01),
		},
		"JDK 28-ea (fastdebug)":                     {JDK: new("28-ea+3"), Build: new("fastdebug")},
		"JDK 26 or later":                           {Releases: result.Releases{First: 26}},
		"JDK 9 to 13":                               {Releases: result.Releases{First: 9, Last: new(13)}},
		"JDK 17, 30 min (from 360h to 360h30m)":     {JDK: new("17"), StartS: new(1296000.0), EndS: new(1297800.0)},
		"JDK 17, 0.2 s (from 200.100s to 200.300s)": {JDK: new("17"), StartS: new(200.1), EndS: new(200.3)},
	} {
		if got := Description(&run); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWorkersShowTheSpreadByCardsAndSpansTheRest(t *testing.T) {
	work := result.Work{
		Activations: count(1), Spans: count(2), IdleSpans: count(3), RefinedCards: count(4000),
		Share: new(0.05), BusyMs: new(6.0), ActiveMs: new(7.0),
		Rate: &result.Rate{
			Mean: 8, Min: new(9.0), P50: new(10.0), P90: new(11.0), P99: new(12.0), Max: new(13.0),
			ByCards: &result.RateSpread{P10: 14, P50: 15, P90: 16},
		},
	}
	run := &result.Run{Workers: []result.Worker{{ID: 3, Work: work}}, Total: result.Work{BusyMs: new(17.0)}}
	wantRows(t, Workers(run),
		"worker | activations | cards | share | busy ms | rate (cards/ms): mean | "+
			"rate (cards/ms): p10 | rate (cards/ms): p50 | rate (cards/ms): p90",
		"3 | 1 | 4,000 | 5% | 6 | 8 | 14 | 15 | 16",
		"total | - | - | - | 17 | - | - | - | -",
	)
	want := []string{"3", "2", "3", "7", "9", "10", "11", "12", "13"}
	if got := Spans(run).Rows[0]; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEstimatesOfWorkersAreLabelled(t *testing.T) {
	table := Workers(&result.Run{Total: result.Work{
		RefinedCards: count(512), CardsEstimated: true, ActiveMs: new(2.0),
		Rate: &result.Rate{Basis: result.BasisEstimated, Mean: 256},
	}})
	wantRows(
		t,
		table,
		"worker | estimated cards | active ms | estimated rate (cards/ms): mean",
		"total | 512 | 2 | 256",
	)
	if legend := strings.Join(
		table.Legend,
		" ",
	); !strings.Contains(legend, "up to 256 cards") ||
		len(table.Legend) != 2 {
		t.Error(legend)
	}
	if Workers(&result.Run{Total: result.Work{RefinedCards: count(0), BusyMs: new(0.0)}}) != nil {
		t.Error("a run in which nothing was refined has a table of workers")
	}
}

func TestCostSaysHowExactEachPartIs(t *testing.T) {
	wantFacts(t, Cost(&result.Run{Cost: result.Cost{
		Basis: new(result.CostPhases), StoppedShare: new(0.081), PauseShare: new(0.47), ApplicationShare: new(0.09),
		WorkersThreads: new(0.38), WorkersShare: new(0.19), CPUs: new(2.0), WorkersMeasured: true,
	}}),
		"GC pauses: 8.1% of the run's time goes on cards (47% of all pause time)",
		"Application threads: 0.09 CPUs spent refining cards",
		"Refinement workers: 0.38 CPUs (of 2)",
	)
	wantFacts(t, Cost(&result.Run{Cost: result.Cost{
		Basis: new(
			result.CostPendingOnly,
		),
		StoppedShare:         new(0.03),
		StoppedShareAtMost:   new(0.07),
		PauseShare:           new(0.42),
		ApplicationShare:     new(0.09),
		ApplicationEstimated: true,
		WorkersThreads:       new(0.38),
	}}),
		"GC pauses: 3% to 7% of the run's time goes on cards (at least 42% of all pause time); "+
			"the log has only part of this cost",
		"Application threads: about 0.09 CPUs spent refining cards",
		"Refinement workers: at most 0.38 CPUs, since the log counts waiting for a CPU as work",
	)
	wantFacts(t, Cost(&result.Run{Cost: result.Cost{StoppedShareAtMost: new(0.19)}}),
		"GC pauses: at most 19% of the run's time, which is all of the young and mixed pauses")
	wantFacts(t, Cost(&result.Run{Design: result.DesignSweeps, Cost: result.Cost{ApplicationShare: new(0.0)}}))
}

func TestPeriodsMarkTheFigureThatNeedsAttention(t *testing.T) {
	cost := result.Cost{
		Basis: new(result.CostPhases), StoppedShare: new(0.014), ApplicationShare: new(0.02), WorkersThreads: new(0.3),
		OverGoal: count(10), MissedGoal: count(4),
	}
	run := &result.Run{Cost: cost}
	for i, over := range [][]result.Threshold{
		{result.ThresholdPauseGoal},
		{result.ThresholdPauseTime, result.ThresholdWorkers},
		{result.ThresholdApplication},
	} {
		const dayS = 86400
		run.Periods = append(run.Periods, result.Period{
			FromS: new(15*dayS + 1800*float64(i)), ToS: new(15*dayS + 1800*float64(i+1)),
			Verdict: result.VerdictAttention, OverThreshold: over, Cost: cost, DirtyingRate: new(50.0), Rate: new(60.0),
		})
	}
	wantRows(t, PeriodFigures(run),
		"period | verdict | cost of card processing: GC pauses | cost of card processing: application | "+
			"cost of card processing: workers | pauses: over goal | cards/ms: dirtied | cards/ms: per worker",
		"360h to 360h30m | attention | 1.4% | 0.02 | 0.30 | *10 | 50 | 60",
		"360h30m to 361h | attention | *1.4% | 0.02 | *0.30 | 10 | 50 | 60",
		"361h to 361h30m | attention | 1.4% | *0.02 | 0.30 | 10 | 50 | 60",
	)
}

func TestWhereToLookSaysOnlyWhatIsKnown(t *testing.T) {
	for want, finding := range map[string]result.Finding{
		"1s to 2.5s, gc.log:7": {FromS: new(1.0), ToS: new(2.5), Path: "gc.log", Line: 7},
		"1s to 2.5s":           {FromS: new(1.0), ToS: new(2.5)},
		"gc.log:7":             {Path: "gc.log", Line: 7},
		"gc.log":               {Path: "gc.log"},
		"":                     {FromS: new(0.083), ToS: new(0.0)},
	} {
		if got := whereToLook(&finding); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPauseShowsItsHeapItsSysAndItsSlowestThread(t *testing.T) {
	pause := &result.Pause{
		Reasons: []string{"One.", "Two."}, CPUMs: new(15790.0), SysMs: new(12290.0), Threads: count(32),
		HeapBeforeMB: count(900), HeapAfterMB: count(500), HeapCommittedMB: count(2048),
		Phases: []result.PausePhase{
			{Name: "Evacuate Collection Set", Ms: 297},
			{Name: "Object Copy", Ms: 12, MaxMs: new(13.0), IsPart: true},
			{Name: "Scan Heap Roots", Ms: 11, MaxMs: new(280.0), IsPart: true},
			{Name: "Termination", Ms: 270, MaxMs: new(287.0), IsPart: true},
		},
	}
	wantFacts(t, PauseInBrief(pause),
		"Why: One.",
		"Why: Two.",
		"Heap: 900 MB in use before, 500 MB after, of 2,048 MB",
		"CPU time: 3,500 ms in the JVM (User), 12,290 ms in the kernel (Sys), with 32 GC threads",
		"Longest phase: Scan Heap Roots: 11 ms per GC thread on average, 280 ms on the slowest (Max)",
	)
	wantRows(t, PausePhases(pause),
		"phase | ms | ms of a GC thread: mean | ms of a GC thread: Max",
		"Evacuate Collection Set | 297.0 | - | -",
		"  Object Copy | - | 12.0 | 13.0",
		"  Scan Heap Roots | - | 11.0 | 280.0",
		"  Termination | - | 270.0 | 287.0",
	)
	wantFacts(t, PauseInBrief(&result.Pause{}))
}

func TestCasesHaveTheirFiguresOverTheirForks(t *testing.T) {
	runs := func(numbers ...int) []*result.Run {
		var all []*result.Run
		for _, number := range numbers {
			all = append(all, &result.Run{Number: number})
		}
		return all
	}
	benchmark := func(name string) *result.Test { return &result.Test{Harness: result.HarnessJMH, Name: name} }
	wantRows(t, Cases([]*result.Case{
		{
			Name: "a.b.Stores.old size=0.5", Test: benchmark("a.b.Stores.old"), Runs: runs(1, 2, 3),
			Score: new(105.0), Unit: "ops/s", Rate: new(500.0), IsRateEstimated: true,
			PauseShareOfTime: new(0.18), IsPauseLowerBound: true, ApplicationCPUs: new(0.16), WorkersCPUs: new(0.27),
			Verdict: result.VerdictAttention, AttentionRuns: 1,
		},
		{Name: "a.b.Stop.now", Test: benchmark("a.b.Stop.now"), Runs: runs(4, 9), Verdict: result.VerdictUnknown},
	}),
		"test | runs | score: ops/s | cards/ms | cost of card processing: GC pauses | "+
			"cost of card processing: application | cost of card processing: workers | verdict",
		"Stores.old size=0.5 | 1-3 | 105 | ~500 | ≥18% | 0.16 | 0.27 | attention (1 of 3)",
		"Stop.now | 4, 9 | - | - | - | - | - | unknown",
	)
}

func TestNamesLoseOnlyWholeDirectories(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"logs/v1.2/gc.log", "logs/v1.3/gc.log", "logs/"},
		{"logs/gc.log (run 1)", "logs/gc.log (run 2)", "logs/"},
		{"/a/gc.log", "/b/gc.log", ""},
		{"a/gc.log", "gc.log", ""},
	} {
		if got := commonPrefix([]*result.Case{{Name: c.first}, {Name: c.second}}); got != c.want {
			t.Errorf("%s and %s share %q, want %q", c.first, c.second, got, c.want)
		}
	}
}
