package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// Three logs of one JVM.
var (
	caffeine       = testdata("apps/caffeine-jdk21.log.gz")
	caffeineGCStar = testdata("apps/caffeine-jdk21.gc-star.log.gz")
	caffeinePhases = testdata("apps/caffeine-jdk21.phases.log.gz")
)

type pausesJSON struct {
	Runs []struct {
		Count     *int
		TotalMs   float64 `json:"total_ms"`
		CardBasis string  `json:"card_basis"`
		CPU       *result.CPU
		Worst     []result.Pause
	}
}

func decodePauses(t *testing.T, o outcome) (pauses pausesJSON) {
	t.Helper()
	must(t, json.Unmarshal([]byte(o.stdout), &pauses))
	return pauses
}

// unwrapped undoes the breaking of lines.
func (o outcome) unwrapped() outcome {
	o.stdout = strings.Join(strings.Fields(o.stdout), " ")
	return o
}

// linesWith returns the lines of a log that match a pattern.
func linesWith(t *testing.T, path, pattern string) string {
	t.Helper()
	return strings.Join(regexp.MustCompile(`(?m)^.*(`+pattern+`).*\n`).FindAllString(read(t, path), -1), "")
}

// The logs have "611M->514M(2048M) 327.103ms", "User=0.18s Sys=0.03s"
// and "goal: 45825 + 297 / 20.00ms, actual: 207329 / 227.64ms".
func TestEachLogSaysAsMuchOfAPauseAsItCan(t *testing.T) {
	for _, c := range []struct {
		log, basis string
		// Only the phase rows can tell a shortage of CPU from threads that had no work.
		isStarved bool
		says      []string
	}{
		{caffeineGCStar, "", false, []string{
			"180 ms in the JVM (User), 30 ms in the kernel (Sys)", "Evacuate Collection Set 301.8",
		}},
		{caffeinePhases, "phases", true, []string{"By G1's formula", "228 ms on average", "207,329 dirty cards"}},
		{caffeine, "logged", false, []string{
			"228 ms on average, against a budget of 20 ms", "207,329 dirty cards", "218,044 cards in 741 ms",
		}},
	} {
		t.Run(filepath.Base(c.log), func(t *testing.T) {
			story := g1refine(t, "pauses", "--gc", "21", c.log).unwrapped()
			story.want(t, 0, c.says...).want(t, 0, "GC(21): 327 ms", "611 MB in use before, 514 MB after")

			run := decodePauses(t, g1refine(t, "pauses", "--gc", "21", "--format", "json", c.log).want(t, 0)).Runs[0]
			if len(run.Worst) != 1 || run.CardBasis != c.basis {
				t.Fatalf("%+v", run)
			}
			p := run.Worst[0]
			if p.Ms != 327.103 || (p.BudgetMs != nil) != (c.basis == "logged") {
				t.Errorf("%+v", p)
			}
			if slices.Contains(p.Causes, "cpu-starved") != c.isStarved ||
				slices.Contains(p.Causes, "workers-saturated") {
				t.Errorf("the causes are %q", p.Causes)
			}
			if (p.PendingCardsMs != nil) != (c.basis != "") {
				t.Fatalf("%+v", p)
			}
			if p.PendingCardsMs != nil && math.Abs(*p.PendingCardsMs-227.64) > 0.11 {
				t.Errorf("pending cards took %v ms", *p.PendingCardsMs)
			}
		})
	}
}

func TestPausesAgreeWithThePlainestLog(t *testing.T) {
	log := linesWith(t, jdk21, `\]\[gc *\]`)
	var lengths []float64
	for _, match := range regexp.MustCompile(`Pause .* ([\d.]+)ms`).FindAllStringSubmatch(log, -1) {
		ms, err := strconv.ParseFloat(match[1], 64)
		must(t, err)
		lengths = append(lengths, ms)
	}
	table := g1refineWith(t, strings.NewReader(log), "pauses", "--format", "csv").want(t, 0).stdout
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	must(t, err)
	if len(lengths) < 10 || len(rows) != len(lengths)+1 {
		t.Fatalf("%d rows for %d pauses", len(rows), len(lengths))
	}
	total := 0.0
	for i, row := range rows[1:] {
		total += lengths[i]
		if row[slices.Index(rows[0], "ms")] != strconv.FormatFloat(lengths[i], 'f', -1, 64) ||
			row[slices.Index(rows[0], "card_ms")] != "" {
			t.Errorf("the pause of %v ms is %q", lengths[i], row)
		}
	}
	asJSON := g1refineWith(t, strings.NewReader(log), "pauses", "--format", "json", "--top", "7").want(t, 0)
	run := decodePauses(t, asJSON).Runs[0]
	if *run.Count != len(lengths) || math.Abs(run.TotalMs-total) > 0.001 || len(run.Worst) != 7 {
		t.Fatalf("%+v", run)
	}
	slices.Sort(lengths)
	for i, p := range run.Worst {
		if want := lengths[len(lengths)-1-i]; p.Ms != want {
			t.Errorf("number %d of the longest is %v ms, want %v", i+1, p.Ms, want)
		}
	}
}

func TestPausesAsCSVComeBeforeTheInputEnds(t *testing.T) {
	stdin, log := io.Pipe()
	printed, stdout := io.Pipe()
	text := strings.Repeat(read(t, jdk21), 10) // its rows are too few to fill a buffer
	go func() { _, _ = io.WriteString(log, text) }()
	status := make(chan int)
	go func() {
		env := environment{stdin: stdin, stdout: stdout, stderr: io.Discard}
		status <- run(t.Context(), []string{"pauses", "--format", "csv"}, env)
	}()
	rows := bufio.NewScanner(printed)
	rows.Scan() // the header
	if !rows.Scan() || !strings.HasPrefix(rows.Text(), "1,-,") {
		t.Errorf("the first row is %q", rows.Text())
	}
	must(t, log.Close())
	go func() { _, _ = io.Copy(io.Discard, printed) }()
	if got := <-status; got != 0 {
		t.Errorf("status %d", got)
	}
	must(t, stdout.Close())
}

func TestPausesSayWhyThereAreNone(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, format := range []string{"text", "csv", "markdown"} {
		pauses := func(args ...string) outcome {
			return g1refine(t, append([]string{"pauses", "-o", "out", "--format", format}, args...)...)
		}
		pauses(testdata("awkward/parallel-gc.log")).want(t, exitNoRefinement, "Parallel, not G1", refine.LogOption)
		pauses(testdata("awkward/jdk8.log")).want(t, exitNoRefinement, "JDK 8")
		pauses(testdata("awkward/selector-trace-jdk21.log")).want(t, exitNoRefinement, "lacks the tag gc")
		pauses("--from", "1h", jdk21).want(t, exitNoRefinement, "between --from and --to")
		pauses("--gc", "999", jdk21).want(t, exitUsage, "no pause called GC(999)")
		pauses("--run", "2", jdk21).want(t, exitUsage, "no run 2")
		pauses("--top", "0", jdk21).want(t, exitUsage, "--top")
		pauses("missing.log").want(t, exitInputOutput, "no such file")
	}
	if left := filesIn(t, "*"); len(left) > 0 {
		t.Error("files were written:", left)
	}
	g1refine(t, "pauses", "--format", "json", testdata("awkward/parallel-gc.log")).
		want(t, exitNoRefinement, `"runs": []`, "other-collector")
	g1refine(t, "pauses", testdata("awkward/jdk8.log"), caffeineGCStar).want(t, 0, "jdk8.log: no G1 pauses", "GC(21)")
}

func TestPlainLogsOfJDK27TimeTheSweeps(t *testing.T) {
	for _, command := range []string{"summary", "pauses"} {
		g1refine(t, command, "--details", testdata("faults/gc-star-jdk27.log")).want(t, 0).unwrapped().
			inOrder(t, "51 times", "lasted 1,112 ms", "was outside pauses", "% of the run's time")
	}
}

func TestPausesKeepToTheirSchema(t *testing.T) {
	logs := append([]string{"missing.log", testdata("apps"), testdata("sources")}, everyLog...)
	document := g1refine(t, append([]string{"pauses", "--format", "json"}, logs...)...).want(t, exitInputOutput).stdout
	validate(t, "pauses.schema.json", document, onlyKnownMembers)
	alone := g1refine(t, append([]string{"pauses", "--format", "json", "--jobs", "1"}, logs...)...).stdout
	if alone != document {
		t.Error("one job gives other bytes")
	}
}
