package refine_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

func sum(numbers []uint64) (total uint64) {
	for _, n := range numbers {
		total += n
	}
	return total
}

var closingLine = regexp.MustCompile(`(?:Deactivated|Paused) worker .*refined (?:cards: )?(\d+)`)

// cardsIn adds up a text's closing lines.
func cardsIn(text string) (cards uint64) {
	for _, match := range closingLine.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseUint(match[1], 10, 64)
		cards += n
	}
	return cards
}

// The cards are the sums of the logs' closing lines.
func TestRealLinesAreNeverDropped(t *testing.T) {
	for name, want := range map[string]string{
		"restarted-ring.tar.gz": "3 runs, 7648416 cards, []", "no-clock-jdk17.log": "1 runs, 14848 cards, [no-clock]",
		"short-jvms.tar.gz": "40 runs, 575744 cards, []", "short-jvms-joined.log": "40 runs, 575744 cards, []",
		"same-fingerprint.log": "1 runs, 2000 cards, []",
	} {
		res := analyzePaths(t, logs+"order/"+name)
		got := fmt.Sprintf("%d runs, %d cards, [%s]", len(res.Runs), sum(cardsByRun(res)), warningCodes(res))
		if got != want {
			t.Errorf("%s: %s", name, got)
		}
	}
	got := cardsByRun(analyzePaths(t, logs+"order/restarted-ring.tar.gz"))
	if !slices.Equal(got, []uint64{2_533_521, 2_559_868, 2_555_027}) {
		t.Errorf("the ring's runs have %v cards", got)
	}
}

// The JVMs of ring-of-restarts ran for 20, 22, 24, 26, 28 and 30 pauses, in that order.
func TestARingOfRestartsIsOrderedByItsFilesTimes(t *testing.T) {
	res := analyzePaths(t, logs+"order/ring-of-restarts.tar.gz")
	var pauses []uint64
	for _, run := range res.Runs {
		pauses = append(pauses, run.Pauses.Count)
	}
	if !slices.Equal(pauses, []uint64{20, 22, 24, 26, 28, 30}) || len(res.Warnings) > 0 {
		t.Errorf("the runs have %v pauses, and the warnings are %v", pauses, res.Warnings)
	}
}

// The second JVM of killed-twice begins at line 1865.
func TestTwoKilledJVMsInOneFileGetAWarning(t *testing.T) {
	text := testLog(t, "order/killed-twice.log.gz")
	res := analyzeText(t, text)
	if warningCodes(res) != result.WarningMaybeRestart || res.Warnings[0].Line != 1865 {
		t.Errorf("the warnings are %v", res.Warnings)
	}
	if first := analyzeText(t, strings.Join(linesOf(text)[:1864], "")); len(first.Warnings) > 0 {
		t.Errorf("the first JVM alone has the warnings %v", first.Warnings)
	}
}

// steadyLives returns the logs of real JVMs that did much the same, and repeat no line.
func steadyLives(t *testing.T) map[string][]string {
	lives := map[string][]string{"short": strings.SplitAfter(testLog(t, "order/short-jvms-joined.log"), "Stopping 1\n")}
	lives["short"] = lives["short"][:len(lives["short"])-1]
	for i := range 3 {
		lives["steady"] = append(lives["steady"], testLog(t, fmt.Sprintf("order/steady-jdk17-%d.log.gz", i+1)))
	}
	for _, name := range []string{"releases/jdk17.log", "releases/jdk21.log", "scenarios/jdk17-narrow-zones.log"} {
		lives[name] = []string{testLog(t, name)}
	}
	return lives
}

func TestLogsWithoutARepeatLoseNoLine(t *testing.T) {
	uptime := regexp.MustCompile(`(?m)^\[[\d.]+s\]`)
	forms := map[string]func(string) string{
		"as logged":     func(text string) string { return text },
		"with no clock": func(text string) string { return uptime.ReplaceAllString(text, "") },
		"workers alone": func(text string) string {
			return without(text, "GC(", "Using G1", "gc,init", "Initial Ref", "gc,heap")
		},
	}
	for name, lives := range steadyLives(t) {
		for form, change := range forms {
			var texts []string
			var want []uint64
			for _, life := range lives {
				texts, want = append(texts, change(life)), append(want, cardsIn(life))
			}
			if got := cardsByRun(analyzeText(t, strings.Join(texts, ""))); !slices.Equal(got, want) {
				t.Errorf("%s %s, joined: %v, want %v", name, form, got, want)
			}
			for seed := range uint64(4) {
				random := rand.New(rand.NewPCG(seed, 1))
				var files []string
				size := 20 + random.IntN(600)
				for _, text := range texts {
					for lines := range slices.Chunk(linesOf(text), size) {
						files = append(files, strings.Join(lines, ""))
					}
				}
				// Only a clock and a header show where a ring has wrapped. Elsewhere, no card may be lost all the same.
				res := analyzeFiles(t, files, int(seed%2)*random.IntN(len(files)))
				got := cardsByRun(res)
				losesLines := sum(got) != sum(want) || slices.ContainsFunc(res.Warnings, isDuplicate)
				losesOrder := seed%2 == 0 && !slices.Equal(got, want)
				hasSameRuns := slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
				if losesLines || losesOrder || form == "as logged" && !hasSameRuns {
					t.Errorf("%s %s, in files of %d lines, seed %d: %v, want %v; %s", name, form, size, seed, got,
						want, warningCodes(res))
				}
			}
		}
	}
}

func TestShortJVMsKeepTheOrderOfTheirRing(t *testing.T) {
	lives := steadyLives(t)["short"]
	for first := range len(lives) - 5 {
		var files []string
		var want []uint64
		for _, life := range lives[first : first+5] {
			for lines := range slices.Chunk(linesOf(life), 18) {
				files = append(files, strings.Join(lines, ""))
			}
			want = append(want, cardsIn(life))
		}
		if got := cardsByRun(analyzeFiles(t, files, 0)); !slices.Equal(got, want) {
			t.Errorf("from JVM %d: %v, want %v", first, got, want)
		}
	}
}

func TestNewestFirstReadsAsTheCleanLog(t *testing.T) {
	clean := analyzePaths(t, logs+"releases/jdk21.log")
	if diff := differenceFromClean(clean, analyzePaths(t, logs+"order/newest-first.txt.gz")); diff != "" {
		t.Error(diff)
	}
	lines := linesOf(testLog(t, "releases/jdk21.log"))
	for i, wrapper := range wrappers {
		random := rand.New(rand.NewPCG(uint64(i), 0))
		var export []string
		for _, line := range lines {
			export = append(export, linesOf(wrapper(random, strings.TrimSuffix(line, "\n")))...)
		}
		slices.Reverse(export)
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write([]byte(strings.Join(export, ""))); errors.Join(err, w.Close()) != nil {
			t.Fatal(err)
		}
		if diff := differenceFromClean(clean, analyzeListing(t, &packed, refine.Options{}, "-")); diff != "" {
			t.Errorf("wrapper %d: %s", i, diff)
		}
	}
}

func TestAClockThatJumpsInsideASpan(t *testing.T) {
	jumped := testLog(t, "order/clock-forward.log.gz")
	steady := strings.ReplaceAll(jumped, "T17:", "T16:")
	want := onlyRun(t, analyzeText(t, steady))
	for name, text := range map[string]string{
		"an hour on":   jumped,
		"an hour back": strings.ReplaceAll(jumped, "T17:", "T15:"),
		"a minute on":  strings.ReplaceAll(jumped, "T17:09", "T16:10"),
	} {
		res := analyzeText(t, text)
		got := onlyRun(t, res)
		if warningCodes(res) != "clock-step" || *got.Total.RefinedCards != cardsIn(steady) ||
			got.Verdict != want.Verdict ||
			math.Abs(got.Total.Rate.Mean/465-1) > 0.03 ||
			math.Abs(*got.Pauses.PausedShare / *want.Pauses.PausedShare - 1) > 0.05 {
			t.Errorf("%s: %+v, %s, %v", name, got.Total.Rate, got.Verdict, res.Warnings)
		}
	}
}

func TestOnlyASpanOutOfAllProportionIsNotTimed(t *testing.T) {
	const usual = "[1.000s] Activated worker 0, current: 9\n" +
		"[2.000s] Deactivated worker 0, cards: 1, refined 500000, rate 500.00c/ms\n"
	for _, c := range []struct {
		before         string
		seconds, cards int
		isTimed        bool
	}{
		{usual, 1, 256, true}, {usual, 5, 256, false},
		{usual, 60, 1_500_000, true}, {usual, 60, 300_000, false}, // 20 and 100 times slower than usual
		{"", 60, 180_000, true}, {"", 60, 18_000, false}, // 3 and 0.3 cards/ms
	} {
		// A suspended JVM's own timer runs on, so the rate that it logs is as wrong.
		res := analyzeText(t, c.before+fmt.Sprintf("[3.000s] Activated worker 1, current: 9\n"+
			"[%d.000s] Deactivated worker 1, cards: 1, refined %d, rate %.2fc/ms\n",
			3+c.seconds, c.cards, float64(c.cards)/float64(1000*c.seconds)))
		workers := onlyRun(t, res).Workers
		w := workers[len(workers)-1]
		if (w.ActiveMs != nil) != c.isTimed || (w.Rate != nil) != c.isTimed || (len(res.Warnings) == 0) != c.isTimed ||
			*w.RefinedCards != uint64(c.cards) {
			t.Errorf("%d cards in %d s: %+v, %v", c.cards, c.seconds, w, res.Warnings)
		}
	}
}

func TestARunsNumberDependsOnNoOption(t *testing.T) {
	paths := []string{logs + "awkward/selector-gc-star-jdk21.log", logs + "awkward/parallel-gc.log", logs +
		"awkward/restarted", logs + "awkward/two-jvms.log"}
	numbers := func(opts refine.Options) map[int]string {
		sources := map[int]string{}
		for _, run := range analyzeListing(t, nil, opts, paths...).Runs {
			sources[run.Number] = run.Sources[0] + fmt.Sprint(run.Releases.First)
		}
		return sources
	}
	want := numbers(refine.Options{Jobs: 1})
	for _, opts := range []refine.Options{
		{Jobs: 4},
		{Run: 3},
		{OnPause: func(int, *result.Pause) error { return nil }},
		{To: uptime(t, "0.1")},
		{Jobs: 4, To: uptime(t, "0.1")},
	} {
		got := numbers(opts)
		for number, source := range got {
			if source != want[number] {
				t.Errorf("%+v: %s", opts, cmp.Diff(want, got))
			}
		}
		if len(got) == 0 || len(want) != 6 {
			t.Errorf("%+v: %d of %d runs", opts, len(got), len(want))
		}
	}
}

// Up to JDK 19 a span goes on through pauses, whose intervals end before its length is known.
func TestAClockThatJumpsInALongSpanNeverPassesForHealth(t *testing.T) {
	uptime := regexp.MustCompile(`^\[([\d.]+)s\]`)
	lines, verdicts := linesOf(testLog(t, "releases/jdk17.log")), map[result.Verdict]int{}
	for jump := 100; jump < len(lines); jump += 200 {
		var text strings.Builder
		for i, line := range lines {
			clock := uptime.FindStringSubmatch(line)
			seconds, _ := strconv.ParseFloat(clock[1], 64)
			if i >= jump {
				seconds += 3600
			}
			fmt.Fprintf(&text, "[%.0fms]%s", 1767225600000+1000*seconds, line[len(clock[0]):])
		}
		if res := analyzeText(t, text.String()); warningCodes(res) == "clock-step" {
			verdicts[onlyRun(t, res).Verdict]++
		}
	}
	if verdicts[result.VerdictHealthy] > 0 || verdicts[result.VerdictAttention] < 10 {
		t.Errorf("the steady log's verdict is attention, and with a jump it is %v", verdicts)
	}
}

// A new JVM starts with a low threshold, so a higher one after a silence shows that there was no restart.
func TestARaisedThresholdAfterASilenceIsTheSameJVMs(t *testing.T) {
	const (
		activated   = "[2026-03-05T09:00:%06.3f+0000] Activated worker 0, on threshold: %d, current: 999\n"
		deactivated = "[2026-03-05T09:00:%06.3f+0000] Deactivated worker 0, off threshold: 1, current: 1, " +
			"refined cards: %d\n"
	)
	for threshold, wantsWarning := range map[int]bool{70: true, 900: false} {
		var log strings.Builder
		for i := range 50 {
			fmt.Fprintf(&log, deactivated, 0.01*float64(i), 100+i)
		}
		fmt.Fprintf(&log, activated+deactivated, 0.6, 70, 0.7, 500)
		fmt.Fprintf(&log, activated+deactivated, 5.6, threshold, 5.7, 600)
		hasWarning := slices.ContainsFunc(analyzeText(t, log.String()).Warnings, func(w result.Warning) bool {
			return w.Code == result.WarningMaybeRestart
		})
		if hasWarning != wantsWarning {
			t.Errorf("with a threshold of %d, the warning is given: %v", threshold, hasWarning)
		}
	}
}
