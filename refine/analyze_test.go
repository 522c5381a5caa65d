package refine_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

func TestAnalyzeFailsOnlyIfNothingCanBeRead(t *testing.T) {
	res, err := refine.Analyze(t.Context(), "absent.log", "missing.log")
	if !errors.Is(err, refine.ErrNoInput) || !errors.Is(err, fs.ErrNotExist) || len(res.Inputs) != 2 {
		t.Fatalf("two absent files: %v", err)
	}
	if !strings.Contains(err.Error(), "absent.log") || !strings.Contains(err.Error(), "missing.log") {
		t.Errorf("the error does not name both: %v", err)
	}
	for _, paths := range [][]string{nil, {t.TempDir()}} {
		if _, err := refine.Analyze(t.Context(), paths...); !errors.Is(err, refine.ErrNoInput) {
			t.Errorf("%q: %v", paths, err)
		}
	}
	res, err = refine.Analyze(t.Context(), "absent.log", logs+"awkward/jdk8.log")
	if err != nil || len(res.Runs) > 0 {
		t.Errorf("a readable file without a run is no error: %v", err)
	}
}

func TestEachInputSaysWhyItGaveNoRun(t *testing.T) {
	const short, long = "releases/jdk21.log", "scenarios/jdk21-default.log" // They last 3.3 s and 5.2 s.
	for name, c := range map[string]struct {
		opts refine.Options
		file string
		want result.ReasonCode
	}{
		"a run":        {refine.Options{}, short, ""},
		"only pauses":  {refine.Options{}, "awkward/selector-gc-star-jdk21.log", ""},
		"no file":      {refine.Options{}, "absent.log", result.ReasonUnreadable},
		"no lines":     {refine.Options{}, "awkward/selector-info-jdk21.log", result.ReasonEmpty},
		"ParallelGC":   {refine.Options{}, "awkward/parallel-gc.log", result.ReasonOtherCollector},
		"JDK 8":        {refine.Options{}, "awkward/jdk8.log", result.ReasonJDK8},
		"a quiet test": {refine.Options{}, "tests/jtreg/gc/g1/TestNoLogging.jtr", result.ReasonLevelTooLow},
		"another run":  {refine.Options{Run: 1}, short, result.ReasonNotChosen},
		"a late start": {refine.Options{From: refine.AtUptime(4 * time.Second)}, short, result.ReasonOutOfRange},
	} {
		res, err := refine.AnalyzeWith(t.Context(), c.opts, logs+long, logs+c.file)
		if err != nil {
			t.Fatal(err)
		}
		var got result.ReasonCode
		if reason := res.Inputs[1].NoRun; reason != nil {
			got = reason.Code
		}
		if got != c.want || res.Inputs[0].NoRun != nil {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBoundsAreIncluded(t *testing.T) {
	var text strings.Builder
	for _, second := range []string{"1", "2", "3", "4"} { // A worker refines 1, 2, 3 and then 4 cards.
		text.WriteString("[2026-03-05T09:00:0" + second + ".000+0100][" + second + ".000s][trace][gc,refine] " +
			"Deactivated worker 0, cards: 1, refined " + second + ", rate 1.00c/ms\n")
	}
	inUTC := func(second int) refine.Bound { return refine.AtTime(time.Date(2026, 3, 5, 8, 0, second, 0, time.UTC)) }
	for name, opts := range map[string]refine.Options{
		"uptimes":        {From: refine.AtUptime(2 * time.Second), To: refine.AtUptime(3 * time.Second)},
		"instants":       {From: inUTC(2), To: inUTC(3)},
		"the log's zone": {From: uptime(t, "2026-03-05 09:00:02"), To: uptime(t, "2026-03-05T08:00:03Z")},
		"seconds":        {From: uptime(t, "1.5"), To: uptime(t, "3500ms")},
	} {
		if cards := *onlyRun(t, analyzeWith(t, text.String(), opts)).Total.RefinedCards; cards != 2+3 {
			t.Errorf("%s: %d cards", name, cards)
		}
	}
	if !inUTC(3).After(inUTC(2)) || inUTC(2).After(inUTC(2)) || inUTC(3).After(refine.AtUptime(0)) {
		t.Error("only a later bound of the same kind is after another")
	}
}

func TestAnAnalyzerHandsItsRunsOver(t *testing.T) {
	var taken []uint64
	a := refine.NewAnalyzer(refine.Options{TakeRun: func(run *result.Run) {
		taken = append(taken, *run.Total.RefinedCards)
	}})
	if err := a.Read(t.Context(), "gc.log", strings.NewReader(life(1, 10)+life(1, 20)+life(1, 30))); err != nil {
		t.Fatal(err)
	}
	if open := onlyRun(t, a.Result()); !slices.Equal(taken, []uint64{10, 20}) || open.Number != 3 {
		t.Errorf("before Close: %v were taken, and run %d is open", taken, open.Number)
	}
	if err := a.Close(); err != nil || !slices.Equal(taken, []uint64{10, 20, 30}) || len(a.Result().Runs) > 0 {
		t.Errorf("after Close: %v were taken; %v", taken, err)
	}
}

func TestCloseGivesTheLastPauseAndItsError(t *testing.T) {
	const pause = "[1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(64M) 2.000ms\n"
	errFull := errors.New("the disk is full")
	a := refine.NewAnalyzer(refine.Options{OnPause: func(int, *result.Pause) error { return errFull }})
	if err := a.Read(t.Context(), "gc.log", strings.NewReader(pause)); err != nil {
		t.Fatal("the pause must wait for its gc+cpu line:", err)
	}
	if err := a.Close(); !errors.Is(err, errFull) {
		t.Error(err)
	}
}

func TestAJtregTestIsHandedOverBeforeItsFileEnds(t *testing.T) {
	taken := 0
	a := refine.NewAnalyzer(refine.Options{TakeRun: func(*result.Run) { taken++ }})
	text := "#Test Results (version 2)\ntest=A.java\n#section:main\n" + life(1, 10) + "#section:main\n"
	if err := a.Read(t.Context(), "A.jtr", strings.NewReader(text)); err != nil || taken != 1 {
		t.Errorf("%d runs taken; %v", taken, err)
	}
}

func TestAFileThatIsNoGCLogIsToldWhatItIs(t *testing.T) {
	const jvmWarning = "[0.002s][warning][cds] The shared archive file has a bad magic number.\n"
	application, dump := testLog(t, "faults/application.log"), testLog(t, "faults/thread-dump.txt")
	for text, want := range map[string]string{
		application:              "an application's own log",
		jvmWarning + application: "an application's own log",
		`{"level":"info","msg":"started"}` + "\n": "an application's own log",
		dump:               "a thread dump",
		application + dump: "a thread dump",
		"FLR\x00\x00\x02\x00\x01\x00\x00\x00\x00\x00\x03\x14\x42": "Flight Recorder",
		"JAVA PROFILE 1.0.2\x00\x00\x00\x00\x08":                  "a heap dump",
	} {
		reason := analyzeListing(t, strings.NewReader(text), refine.Options{}, "-").Inputs[0].Reason
		if reason.Code != "not-a-gc-log" || !strings.Contains(reason.Message, want) ||
			!strings.Contains(reason.Message, "g1refine record --pid") {
			t.Errorf("%.40q: %+v", text, reason)
		}
	}
	withPauses := application + testLog(t, "awkward/selector-gc-star-jdk21.log") + dump
	if reason := analyzeText(t, withPauses).Inputs[0].Reason; reason.Code != "level-too-low" {
		t.Errorf("a GC log among other text: %+v", reason)
	}
}

func TestADamagedFileCountsAsRead(t *testing.T) {
	whole, err := os.ReadFile(logs + "apps/jgrapht-jdk21.log.gz")
	path := filepath.Join(t.TempDir(), "cut.log.gz")
	if err := errors.Join(err, os.WriteFile(path, whole[:len(whole)/2], 0o600)); err != nil {
		t.Fatal(err)
	}
	res, err := refine.Analyze(t.Context(), path)
	if err != nil || len(res.Runs) != 1 || res.Inputs[0].Error == nil {
		t.Errorf("%v: %+v", err, res.Inputs)
	}
}

func TestAJVMThatIsNoRunTakesNoNumber(t *testing.T) {
	res := analyzeText(t, testLog(t, "awkward/parallel-gc.log")+testLog(t, "releases/jdk21.log"))
	if number := onlyRun(t, res).Number; number != 1 {
		t.Error(number)
	}
}
