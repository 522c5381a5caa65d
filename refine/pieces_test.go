package refine_test

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// joinFiles joins files as cat does or, with withNames, as grep -H does.
func joinFiles(t *testing.T, withNames bool, patterns ...string) string {
	t.Helper()
	var text strings.Builder
	for _, pattern := range patterns {
		paths, err := filepath.Glob(logs + pattern)
		if err != nil || len(paths) == 0 {
			t.Fatal(pattern, err)
		}
		for _, path := range paths {
			for line := range strings.Lines(testLog(t, strings.TrimPrefix(filepath.ToSlash(path), logs))) {
				if withNames {
					text.WriteString(filepath.Base(path) + ":")
				}
				text.WriteString(line)
			}
		}
	}
	return text.String()
}

func TestARotatedSetJoinedInOrderIsOneRun(t *testing.T) {
	for _, withNames := range []bool{false, true} {
		res := analyzeText(t, joinFiles(t, withNames, "one-run/rotated/gc.log.*", "one-run/rotated/gc.log"))
		if *onlyRun(t, res).Total.RefinedCards != oneRunCards || len(res.Warnings) > 0 {
			t.Errorf("with names %t: %v", withNames, res.Warnings)
		}
	}
}

func TestARotatedSetJoinedByNameIsNotJudged(t *testing.T) {
	for _, set := range []string{"one-run/rotated", "awkward/ring-overwritten", "faults/overlap"} {
		wantOutOfOrder(t, "cat "+set, analyzeText(t, joinFiles(t, false, set+"/gc.log*")))
		wantOutOfOrder(t, "grep -H "+set, analyzeText(t, joinFiles(t, true, set+"/gc.log*")))
	}
	for _, name := range logsToCut {
		lines := linesOf(testLog(t, name))
		for _, order := range [][]int{{3, 0, 1, 2}, {3, 2, 1, 0}, {3, 1, 2, 0}, {3, 2, 0, 1}} {
			var text string
			for _, quarter := range order {
				text += strings.Join(lines[quarter*len(lines)/4:(quarter+1)*len(lines)/4], "")
			}
			wantOutOfOrder(t, fmt.Sprint(name, order), analyzeText(t, text))
		}
	}
}

func TestPiecesOutOfOrderMayAlsoLeapForwards(t *testing.T) {
	lines := linesOf(new(synthetic).header("21", 8, 8).repeat(1200, calm).String())
	var text string
	for _, sixth := range []int{1, 0, 4, 3, 2, 5} { // a ring that has wrapped, joined from its highest number down
		text += strings.Join(lines[sixth*len(lines)/6:(sixth+1)*len(lines)/6], "")
	}
	wantOutOfOrder(t, "six pieces", analyzeText(t, text))
}

func TestPiecesOutOfOrderNeedNotStartWithTheNewest(t *testing.T) {
	for _, name := range []string{
		"scenarios/jdk17-narrow-zones.log", "scenarios/jdk21-default.log", "scenarios/jdk27-quiet.log",
	} {
		lines := linesOf(testLog(t, name))
		// The first two are "cat gc.log.* gc.log" on a ring that has wrapped.
		for _, order := range [][]int{{4, 1, 2, 3, 5}, {4, 0, 1, 2, 3, 5}, {0, 2, 3, 4, 1, 5}} {
			var text string
			for _, sixth := range order {
				text += strings.Join(lines[sixth*len(lines)/6:(sixth+1)*len(lines)/6], "")
			}
			wantOutOfOrder(t, fmt.Sprint(name, order), analyzeText(t, text))
		}
	}
}

func TestARestartAfterALogsLastPartIsInOrder(t *testing.T) {
	for _, name := range []string{
		"one-run/decorators/default.log", "one-run/decorators/none.log", "awkward/selector-trace-jdk21.log",
	} {
		lines := linesOf(testLog(t, name))
		res := analyzeText(t, strings.Join(lines[len(lines)*3/4:], "")+anotherJVM(strings.Join(lines, "")))
		if len(res.Runs) != 2 || strings.Contains(warningCodes(res), "out-of-order") {
			t.Errorf("%s: %d runs, %v", name, len(res.Runs), res.Warnings)
		}
	}
}

func TestLabelsTellJVMsApartUnlessTheyAreFilesOfOneSet(t *testing.T) {
	pid := regexp.MustCompile(`(?m)^(\[[\d.]+s\])\[2169(\d)\]`)
	for _, label := range []string{"gc.log.1733$2:$1", "gc.log.1733$2.0:$1", "web.$2 | $1", "$1[10.0.0.$2]"} {
		res := analyzeText(t,
			pid.ReplaceAllString(testLog(t, "awkward/two-jvms.log"), strings.ReplaceAll(label, "$2", "${2}")))
		if got := slices.Sorted(slices.Values(cardsByRun(res))); !slices.Equal(got, twoJVMsCards) {
			t.Errorf("%s: %v", label, got)
		}
	}
}

func TestSternsPodsAreRunsOfTheirOwn(t *testing.T) {
	res := analyzePaths(t, logs+"faults/stern.log")
	got := slices.Sorted(slices.Values(cardsByRun(res)))
	if !slices.Equal(got, []uint64{577_265, 1_082_356}) || len(res.Warnings) > 0 {
		t.Fatal(got, res.Warnings)
	}
	if res.Runs[0].Pauses.Count != 21 || res.Runs[1].Pauses.Count != 21 {
		t.Errorf("%+v", res.Runs)
	}
}

func TestWrappedLogsReadAsTheCleanOnes(t *testing.T) {
	for wrapped, clean := range map[string]string{
		"html-escaped.log":  "jdk21-default.log",
		"quoted.dumpstream": "jdk17-one-worker.log",
		"middle-column.tsv": "jdk17-one-worker.log",
	} {
		diff := differenceFromClean(analyzePaths(t, logs+"scenarios/"+clean), analyzePaths(t, logs+"faults/"+wrapped))
		if diff != "" {
			t.Errorf("%s: %s", wrapped, diff)
		}
	}
}

func TestALevelIsNoLabelAndAMarkedPauseCounts(t *testing.T) {
	text := testLog(t, "scenarios/jdk21-default.log")
	for name, changed := range map[string]string{
		"a column of levels": regexp.MustCompile(`(?m)^\[[\d.]+s\]\[(\w+)`).ReplaceAllString(text,
			"10:00:00 | $1 | $0"),
		"a remark":    strings.Replace(text, " 42.747ms", " 42.747ms  <-- this one", 1),
		"bold pauses": regexp.MustCompile(`.* Pause Young .*ms`).ReplaceAllString(text, "**$0**"),
		"dashes":      strings.ReplaceAll(text, "->", "–>"),
	} {
		if diff := differenceFromClean(analyzeText(t, text), analyzeText(t, changed)); diff != "" || changed == text {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestAPauseThatCannotBeReadIsNotLostInSilence(t *testing.T) {
	const pauses = 33
	res := analyzeText(t,
		strings.ReplaceAll(testLog(t, "scenarios/jdk21-default.log"), " Pause ", " <mark>Pause</mark> "))
	if warningCodes(res) != "unrecognized" || res.Warnings[0].Count != pauses || res.Inputs[0].UnrecognizedLines != 0 {
		t.Errorf("%+v", res.Warnings)
	}
}

func TestMoreJVMsAtOnceThanTheLimit(t *testing.T) {
	for jvms, warnings := range map[int]string{1024: "", 1030: "jvm-limit"} {
		var text strings.Builder
		for round := 1; round <= 3; round++ {
			for pid := 1; pid <= jvms; pid++ {
				fmt.Fprintf(&text, "[%d.000s][%d][2][trace][gc,refine] "+
					"Deactivated worker 0, cards: 1, refined 1, rate 1.00c/ms\n", round, pid)
			}
		}
		res := analyzeText(t, text.String())
		whole := slices.DeleteFunc(cardsByRun(res), func(cards uint64) bool { return cards != 3 })
		if len(res.Runs) != jvms || len(whole) != 1024 || warningCodes(res) != warnings {
			t.Errorf("%d JVMs: %d runs, %d of them whole, %v", jvms, len(res.Runs), len(whole), res.Warnings)
		}
	}
}

func TestALongLivedJVMOutlastsManyThatNeverLogTheirEnd(t *testing.T) {
	const others = 1500
	var text strings.Builder
	text.WriteString(life(1, 1))
	for pid := 2; pid < 2+others; pid++ {
		fmt.Fprintf(&text, life(pid,
			1)+"[%d.000s][1][2][trace][gc,refine] Deactivated worker 0, cards: 1, refined 1, rate 1.00c/ms\n", 5+pid)
	}
	res := analyzeText(t, text.String())
	if len(res.Runs) != 1+others || cardsByRun(res)[0] != 1+others || len(res.Warnings) > 0 {
		t.Errorf("%d runs, %v", len(res.Runs), res.Warnings)
	}
}

// lookingReader gives a line at a time, and takes the analyzer's result before each, as watch may.
type lookingReader struct {
	lines    []string
	analyzer *refine.Analyzer
	seen     []*result.Result
}

func (r *lookingReader) Read(p []byte) (int, error) {
	if len(r.lines) == 0 {
		return 0, io.EOF
	}
	if len(r.seen) < 100 {
		r.seen = append(r.seen, r.analyzer.Result())
	}
	n := copy(p, r.lines[0])
	r.lines[0] = r.lines[0][n:]
	if r.lines[0] == "" {
		r.lines = r.lines[1:]
	}
	return n, nil
}

func TestTakingAResultWhileLinesWaitChangesNothing(t *testing.T) {
	text := testLog(t, "awkward/two-jvms.log")
	want, lines := analyzeText(t, text), linesOf(text)
	looked := refine.NewAnalyzer(refine.Options{Jobs: 1})
	err := looked.Read(t.Context(), "gc.log", &lookingReader{lines: slices.Clone(lines), analyzer: looked})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, looked.Result()); diff != "" {
		t.Error(diff)
	}
	for cut := 1; cut < 10; cut++ {
		inTwo := refine.NewAnalyzer(refine.Options{})
		for _, part := range [][]string{lines[:cut], lines[cut:]} {
			if err := inTwo.Read(t.Context(), "gc.log", strings.NewReader(strings.Join(part, ""))); err != nil {
				t.Fatal(err)
			}
			inTwo.Result()
		}
		if diff := differenceFromClean(want, inTwo.Result()); diff != "" {
			t.Errorf("cut after line %d: %s", cut, diff)
		}
	}
}

func TestAQuietJVMWithThreadIDsCanBeWatched(t *testing.T) {
	var lines []string
	for id := range 5 {
		lines = append(lines,
			fmt.Sprintf("[%d0.000s][101][info][gc] GC(%[1]d) "+
				"Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 1.000ms\n", id+1),
			fmt.Sprintf("[%d1.000s][102][trace][gc,refine] "+
				"Deactivated worker 0, cards: 1, refined 10, rate 1.00c/ms\n", id+1))
	}
	a := refine.NewAnalyzer(refine.Options{Jobs: 1})
	reader := &lookingReader{lines: lines, analyzer: a}
	if err := a.Read(t.Context(), "gc.log", reader); err != nil {
		t.Fatal(err)
	}
	if got := cardsByRun(reader.seen[len(reader.seen)-1]); !slices.Equal(got, []uint64{40}) {
		t.Errorf("before the last line: %v", got)
	}
}

func TestNothingIsTimedAcrossAMarkedGap(t *testing.T) {
	for isMarked, want := range map[bool]string{
		false: "30 cards, 1100 ms, 0 gaps, [], <nil>",
		true:  "30 cards, 100 ms, 1 gaps, [gap], <nil>",
	} {
		a := refine.NewAnalyzer(refine.Options{})
		err := a.Read(t.Context(), "gc.log.0", strings.NewReader(
			"[1.000s] Activated worker 0, current: 9\n"+
				"[1.100s] Deactivated worker 0, cards: 1, refined 10, rate 1.00c/ms\n"+
				"[2.000s] Activated worker 0, current: 9\n"))
		if isMarked {
			a.MarkGap("gc.log")
		}
		err = errors.Join(err, a.Read(t.Context(), "gc.log",
			strings.NewReader("[3.000s] Deactivated worker 0, cards: 1, refined 20, rate 1.00c/ms\n")))
		res := a.Result()
		run := onlyRun(t, res)
		got := fmt.Sprintf("%d cards, %v ms, %d gaps, [%s], %v", *run.Total.RefinedCards, *run.Total.ActiveMs,
			run.Gaps, warningCodes(res), err)
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
