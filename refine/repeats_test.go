package refine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine/result"
)

func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// analyzeFiles reads the pieces as a rotated set. The first gets the number ringStart, and the numbers wrap around.
func analyzeFiles(t *testing.T, pieces []string, ringStart int) *result.Result {
	t.Helper()
	dir := t.TempDir()
	for i, piece := range pieces {
		name := "gc.log"
		if i < len(pieces)-1 {
			name += fmt.Sprintf(".%d", (i+ringStart)%(len(pieces)-1))
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(piece), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return analyzePaths(t, dir)
}

// differenceFromClean is empty if got has the clean log's runs, and warns of nothing else than duplicates.
func differenceFromClean(clean, got *result.Result) string {
	warnings := slices.DeleteFunc(slices.Clone(got.Warnings), isDuplicate)
	if len(warnings) != len(clean.Warnings) || len(got.Runs) != len(clean.Runs) {
		return fmt.Sprintf("%d runs, %.600s", len(got.Runs), fmt.Sprint(got.Warnings))
	}
	if !reflect.DeepEqual(totalsOf(clean), totalsOf(got)) {
		return cmp.Diff(totalsOf(clean), totalsOf(got))
	}
	return ""
}

// totalsOf leaves out what names a file or a line.
func totalsOf(res *result.Result) (totals []any) {
	for _, r := range res.Runs {
		totals = append(totals, r.JDK, r.StartS, r.EndS, r.Total.RefinedCards, r.Total.BusyMs, r.Stats, r.Sweeps,
			r.Verdict, r.Gaps)
		if r.StartS != nil { // without a clock, one idle span is like another
			totals = append(totals, r.Workers, r.Total, r.Controller)
		}
		if r.Pauses != nil {
			totals = append(totals, r.Pauses.Count, r.Pauses.TotalMs)
		}
	}
	return totals
}

// The clean logs' own totals are checked against expected.json elsewhere.
var logsToCut = []string{
	"one-run/decorators/default.log", "one-run/decorators/time.log", "one-run/decorators/uptimenanos.log",
	"one-run/decorators/all.log", "one-run/decorators/none.log", "awkward/selector-trace-jdk21.log",
	"scenarios/jdk17-one-worker.log", "scenarios/jdk17-narrow-zones.log", "releases/jdk11.log", "releases/jdk27.log",
}

// leastOverlaps has the shortest overlap to try, for a log in which a span really comes twice in a millisecond.
var leastOverlaps = map[string]int{"releases/jdk11.log": 12}

// cutWithRepeats cuts lines into pieces, of which some start inside the one before, and some come twice.
func cutWithRepeats(random *rand.Rand, lines []string, leastOverlap int) (pieces []string, bounds [][2]int) {
	const shortest = 200
	for from, to := 0, 0; to < len(lines); {
		to = min(len(lines), to+shortest+random.IntN(len(lines)/2))
		for range 1 + random.IntN(4)/3 {
			pieces = append(pieces, strings.Join(lines[from:to], ""))
			bounds = append(bounds, [2]int{from, to})
		}
		overlap := random.IntN(1 + []int{0, 10, 150, 150, to - from}[random.IntN(5)])
		if overlap > 0 {
			overlap = min(max(overlap, leastOverlap), to-from)
		}
		from = to - overlap
	}
	return pieces, bounds
}

func TestOverlappingAndRepeatedPiecesGiveTheCleanResult(t *testing.T) {
	const cutsPerLog = 12
	for i, name := range logsToCut {
		text := testLog(t, name)
		clean, lines := analyzeText(t, text), linesOf(text)
		for seed := range uint64(cutsPerLog) {
			random := rand.New(rand.NewPCG(uint64(i), seed))
			pieces, bounds := cutWithRepeats(random, lines, leastOverlaps[name])
			asFiles := analyzeFiles(t, pieces, random.IntN(10))
			// Each file has its own warnings, where the clean log has each once.
			isSameCode := func(a, b result.Warning) bool { return a.Code == b.Code }
			asFiles.Warnings = slices.CompactFunc(slices.DeleteFunc(asFiles.Warnings, isDuplicate), isSameCode)
			joined := analyzeText(t, strings.Join(pieces, ""))
			for form, got := range map[string]*result.Result{"joined": joined, "as files": asFiles} {
				// Without a clock, some repeats cannot be proved. They are warned of unless they are slight, and no
				// line is lost.
				run := got.Runs[0]
				isInDoubt := run.StartS == nil && *run.Total.RefinedCards >= oneRunCards && run.Pauses.Count == 30 &&
					(strings.Contains(warningCodes(got),
						"maybe-duplicate") || *run.Total.RefinedCards < oneRunCards+100)
				if diff := differenceFromClean(clean, got); diff != "" && !isInDoubt {
					t.Errorf("%s, lines %v %s: %s", name, bounds, form, diff)
				}
			}
		}
	}
}

func isDuplicate(w result.Warning) bool { return w.Code == "duplicate" }

func TestTwoFilesThatShareTwentyLines(t *testing.T) {
	res := analyzePaths(t, logs+"faults/overlap")
	run := onlyRun(t, res)
	if *run.Total.RefinedCards != oneRunCards || run.Pauses.Count != 30 || warningCodes(res) != "duplicate" {
		t.Errorf("%d cards, %d pauses, %v", *run.Total.RefinedCards, run.Pauses.Count, res.Warnings)
	}
}

func TestARepeatOfLinesLongPast(t *testing.T) {
	// 40,000 lines, far more than are remembered.
	text := new(synthetic).header("21", 8, 8).repeat(10_000, calm).String()
	clean, lines := analyzeText(t, text), linesOf(text)
	part := func(from, to int) string { return strings.Join(lines[from:to], "") }
	for name, pieces := range map[string][]string{
		"all of it":            {text, text},
		"a longer copy":        {part(0, 20_000), text},
		"its start again":      {part(0, 20_000), part(0, 300), part(20_000, len(lines))},
		"a long overlap":       {part(0, 20_000), part(1003, len(lines))},
		"a stretch, then more": {part(0, 20_000), part(5001, 5100), part(20_000, len(lines))},
		"two lines, then more": {part(0, 20_000), part(5002, 5004), part(20_000, len(lines))},
	} {
		got := analyzeFiles(t, pieces, 0)
		if differenceFromClean(clean, got) != "" || !slices.ContainsFunc(got.Warnings, isDuplicate) {
			t.Errorf("%s, as files: %v %s", name, got.Warnings, differenceFromClean(clean, got))
		}
		joined := analyzeText(t, strings.Join(pieces, ""))
		if name == "its start again" { // which reads as a restart, with a gap
			continue
		}
		last := joined.Runs[len(joined.Runs)-1]
		if !strings.Contains(warningCodes(joined), "out-of-order") || last.Verdict != result.VerdictUnknown {
			t.Errorf("%s, joined: %s, %v", name, last.Verdict, joined.Warnings)
		}
	}

	other := calm
	other.rate++
	restarted := analyzeText(t, text+new(synthetic).header("21", 8, 8).repeat(100, other).String())
	if len(restarted.Runs) != 2 || len(restarted.Warnings) > 0 {
		t.Errorf("a restart with the same header gives %d runs, %v", len(restarted.Runs), restarted.Warnings)
	}
}

// twoOutputs merges two outputs of one JVM, the second up to lag lines behind. It leaves out lines for which second
// gives "".
func twoOutputs(random *rand.Rand, lines []string, lag int, second func(string) string) string {
	var text strings.Builder
	for len(lines) > 0 {
		count := min(len(lines), 1+random.IntN(lag))
		text.WriteString(strings.Join(lines[:count], ""))
		for _, line := range lines[:count] {
			text.WriteString(second(line))
		}
		lines = lines[count:]
	}
	return text.String()
}

func TestLinesOfTwoOutputsCountOnce(t *testing.T) {
	same := func(line string) string { return line }
	twice := func(line string) string { return line + line }
	onlyPauses := func(line string) string {
		if strings.Contains(line, "GC(") {
			return line
		}
		return ""
	}
	decorators := regexp.MustCompile(`^(\[[^\]]*\])+`)
	otherClock := func(line string) string { return decorators.ReplaceAllString(line, "[1767225600000ms][info]") }
	for i, name := range slices.Concat(logsToCut, []string{"releases/jdk10.log", "releases/jdk26.log"}) {
		text := testLog(t, name)
		clean := analyzeText(t, text)
		for _, c := range []struct {
			name   string
			lag    int
			second func(string) string
		}{
			{"in step", 1, same},
			{"lagging", 8, same},
			{"a third output", 1, twice},
			{"narrower", 1, onlyPauses},
			{"another clock", 1, otherClock},
		} {
			if c.name == "another clock" && !strings.Contains(name, "jdk") ||
				c.name == "narrower" && strings.Contains(name, "selector") {
				continue
			}
			got := analyzeText(t, twoOutputs(rand.New(rand.NewPCG(uint64(i), 0)), linesOf(text), c.lag, c.second))
			diff := differenceFromClean(clean, got)
			// Equal lines of one millisecond may change places, and a third output is noticed only after some lines.
			// Neither changes the cards.
			if (c.lag > 1 || c.name == "a third output") && len(got.Runs) == 1 {
				diff = cmp.Diff(cardsByRun(clean), cardsByRun(got)) + cmp.Diff(clean.Runs[0].Stats, got.Runs[0].Stats)
			}
			if diff != "" || !slices.ContainsFunc(got.Warnings, isDuplicate) {
				t.Errorf("%s, %s: %s", name, c.name, diff)
			}
		}
	}
}

func TestLinesThatAreAlikeCanBeReal(t *testing.T) {
	const buffers = "[1.000s] Activated worker 0, on threshold: 3, current: 4\n" +
		"[1.000s] Deactivated worker 0, off threshold: 2, current: 2, processed: 2\n"
	const idle = "Activated worker 0, current: 9\n" +
		"Concurrent refinement: wanted 0, cards: 9, predicted: 9, time: 3600000.00ms\n" +
		"Deactivated worker 0, cards: 9, refined 0, rate 0.00c/ms\n"
	const cards = "[1.%03[1]ds] Activated worker 0, on threshold: 768, current: 1024\n" +
		"[1.%03[1]ds] Deactivated worker 0, off threshold: 512, current: 512, refined cards: 512\n"
	var pairs strings.Builder
	for i := range 100 {
		fmt.Fprintf(&pairs, cards, i/2)
	}
	for name, text := range map[string]string{
		"two buffers of cards twice": pairs.String(),
		"spans within a millisecond": strings.Repeat(buffers, 100),
		"closing lines alone":        without(strings.Repeat(buffers, 100), " Activated"),
		"an idle JVM with no clock":  strings.Repeat(idle, 100),
	} {
		res := analyzeText(t, text)
		if spans := *onlyRun(t, res).Total.Spans; spans != 100 || slices.ContainsFunc(res.Warnings, isDuplicate) {
			t.Errorf("%s: %d spans, %v", name, spans, res.Warnings)
		}
	}
}

func TestIdleSpansThatBeginAFileWithNoClockAreNoDoubt(t *testing.T) {
	span := func(cards int) string {
		return fmt.Sprintf("Activated worker 0, on threshold: 512, current: 600\n"+
			"Deactivated worker 0, off threshold: 512, current: 512, refined cards: %d\n", cards)
	}
	idle := strings.Repeat(span(0), 10)
	res := analyzeFiles(t, []string{span(256) + idle + span(512), idle + span(768)}, 0)
	if *onlyRun(t, res).Total.Spans != 23 || warningCodes(res) != "no-clock" {
		t.Errorf("%d spans, %v", *res.Runs[0].Total.Spans, res.Warnings)
	}
}

func wantOutOfOrder(t *testing.T, name string, res *result.Result) {
	t.Helper()
	if !strings.Contains(warningCodes(res), "out-of-order") {
		t.Errorf("%s: %d runs, %v", name, len(res.Runs), res.Warnings)
	}
	for _, run := range res.Runs {
		if run.Verdict != result.VerdictUnknown || len(run.Findings) > 0 {
			t.Errorf("%s: run %d is judged %s", name, run.Number, run.Verdict)
		}
	}
}
