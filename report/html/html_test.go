package html

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

const oneBurst = `[1.000s] Activated worker 0, current: 9
[1.100s] Deactivated worker 0, cards: 1, refined 100, rate 1.00c/ms
`

func resultOf(tb testing.TB, name, log string) *result.Result {
	tb.Helper()
	a := refine.NewAnalyzer(refine.Options{Timelines: 1, WorstPauses: 10})
	if err := a.Read(tb.Context(), name, strings.NewReader(log)); err != nil {
		tb.Fatal(err)
	}
	return a.Result()
}

func pageOf(t *testing.T, name, log string) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, resultOf(t, name, log), Options{}); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

// submatches returns what the first group of a pattern matches, at each place in a text.
func submatches(pattern, text string) []string {
	var all []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

// noisyLog has noise in every bucket of every series, which makes the largest page there can be. It covers a month,
// in 1,500 pauses and nearly 640 buckets.
func noisyLog(workers int) string {
	random := rand.New(rand.NewPCG(11, uint64(workers)))
	var log strings.Builder
	var nowMs int
	line := func(format string, args ...any) {
		fmt.Fprintf(&log, "[%d.%03ds] %s\n", nowMs/1000, nowMs%1000, fmt.Sprintf(format, args...))
	}
	for i := range 12_000 {
		worker, n := random.IntN(workers), random.IntN(1e6)
		nowMs = 2e9 + i*228_000
		line("Activated worker %d, current: %d", worker, n)
		nowMs += 9000
		cards, rate := n*random.IntN(2), 1+random.IntN(2000)
		line("Deactivated worker %d, cards: 1, refined %d, rate %d.00c/ms", worker, cards, rate)
		if i%8 != 0 {
			continue
		}
		line("Concurrent refinement: wanted %d, cards: %d, predicted: %[2]d, time: %[2]d.00ms", worker, n)
		line("Sampled by g1refine: thread 7 cpu %d.000ms wait %[1]d.000ms name G1 Refine#0", i*1e5+n/2)
		line("Sampled by g1refine: process cpu %d.000ms, pause threads cpu %[1]d.000ms wait 0.000ms, "+
			"throttled 0.000ms, cpus 2.00", i*2e5+n)
		nowMs += 6000
		gcID, kind := i/8, []string{"Young", "Mixed", "Initial Mark"}[n%3]
		line("GC(%d) Mutator refinement: 1.00ms, refined: %d, precleaned: 0, dirtied: %d", gcID, n/3, n)
		line("GC(%d) Concurrent refinement: 9.00ms, refined: %d, precleaned: 0, dirtied: 0", gcID, n/2)
		line("GC(%d) GC refinement: goal: 9 + 0 / 2.00ms, actual: %d / %d.00ms,", gcID, n, n%5)
		line("GC(%d) New pending cards target: %d", gcID, n)
		line("GC(%d) Pause %s %dM->%dM(9999M) %d.000ms", gcID, kind, 5000+n%4000, n%4000, n%9000)
	}
	return log.String()
}

func TestAPageStaysUnderTwoMegabytes(t *testing.T) {
	for _, workers := range []int{8, 32, 4096} {
		page := pageOf(t, "gc.log", noisyLog(workers))
		if charts := strings.Count(page, "<figure"); len(page) >= 2e6 || charts != 14 {
			t.Errorf("%d workers: the page has %d bytes, and %d of the 14 charts", workers, len(page), charts)
		}
		if strings.Contains(page, "http:") {
			t.Error("the page refers to the network")
		}
	}
}

func TestAFilesNameStaysText(t *testing.T) {
	const name = `"></script><img src=x>`
	log := oneBurst + "[2.000s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 1.000ms\n"
	page := pageOf(t, name, log)
	if strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img src=x&gt;:3") {
		t.Error("the file's name is markup, or the pause's place in the log is missing")
	}
}

func TestWhatGoWritesAsHTMLIsEscaped(t *testing.T) {
	const text = "<i>'\"\x1b"
	p := &panel.Panel{
		X:      panel.Axis{To: 1, Marking: panel.MarkNames, Names: []string{text}},
		Series: []panel.Series{{Name: text, Summary: text}},
	}
	for _, written := range []any{
		facts{{Label: text, Text: text}}.HTML(),
		cells{{Text: text}, {Text: text, Link: &link{Anchor: text, State: text}}}.HTML(),
		newFigure(p, "chart").LegendList(),
		newFigure(p, "chart").XLabels(),
		tableHead{Columns: []view.Column{{Name: text}}}.Labels(),
	} {
		if html := fmt.Sprint(written); strings.ContainsAny(html, "\x1b") || strings.Contains(html, "<i>") {
			t.Errorf("%q has the text as it came", html)
		}
	}
}

func TestAPathIsWrittenInRelativeSteps(t *testing.T) {
	box := []panel.Point{{X: 0.1, Y: 0}, {X: 0.1, Y: 0.5}, {X: 0.2, Y: 0.5}, {X: 0.3, Y: 1}}
	dot := []panel.Point{{X: 1, Y: 0.5}}
	// The SVG is 1,500 wide and 300 high, and its y counts down from the top.
	const want = "m150 300v-150h150l150-150" + "m1050 150h0"
	if got := string(appendPathData(nil, [][]panel.Point{box, dot})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheScriptGetsEachPauseOfTheLog(t *testing.T) {
	page := pageOf(t, "gc.log", oneBurst+`[2.000s] GC(4) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 12.345ms
[3.000s] GC(5) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 500.000ms
`)
	packed := submatches(`data-unpack-as="application/json">([^<]*)`, page)[0]
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	if err != nil {
		t.Fatal(err)
	}
	var group chartGroup
	if err := json.NewDecoder(unzipped).Decode(&group); err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(group.Charts, func(c chartData) bool { return c.Anchor == "run-1-pauses" })
	got, _ := json.Marshal(group.Charts[i].Series[0].Segments)
	// In tenths of a millisecond, the pauses last from 19,877 to 20,000 and from 25,000 to 30,000.
	const want = `{"gap":[19877,5000],"length":[123,5000],"value":[12.3,500],"gcID":[4,5]}`
	if string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheIndexHasOneRowForEachTestWithItsWorstRunFirst(t *testing.T) {
	res := &result.Result{}
	links := map[int]Links{}
	for i, name := range []string{"a.Calm.run", "a.Calm.run", "a.Busy.run", "a.Busy.run"} {
		test := &result.Test{Harness: result.HarnessJMH, Name: name, Fork: new(i%2 + 1)}
		res.Runs = append(res.Runs, &result.Run{Number: i + 1, Test: test, Verdict: result.VerdictHealthy})
		links[i+1] = Links{Page: fmt.Sprintf("runs/%d #.html", i+1)}
	}
	res.Runs[3].Verdict = result.VerdictAttention
	res.Runs[3].Findings = []result.Finding{{ID: "costly-cards", Severity: result.SeverityWarning}}
	var page bytes.Buffer
	if err := Index(&page, res, rank.Runs(res.Runs), links); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string][]string{
		`data-runs="([^"]*)"`:                  {"3 4", "1 2"},
		`name" title="([^"]*)"`:                {"a.Busy.run", "a.Calm.run"},
		`name" title="[^"]*"><a href="([^"]*)`: {"runs/4%20%23.html", "runs/1%20%23.html"},
		`class="tag [^>]*>([^<]*)`:             {"warning: costly-cards"},
	} {
		if got := submatches(pattern, page.String()); !slices.Equal(got, want) {
			t.Errorf("%s matches %q, want %q", pattern, got, want)
		}
	}
}

// The bundle is one scope, in which a second function of the same name would silently replace the first.
func TestTheScriptsNamesDiffer(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range submatches(`(?m)^(?:export )?(?:function|class|const) (\w+)`, readEmbedded("script/*.js")) {
		if seen[name] {
			t.Error("declared twice:", name)
		}
		seen[name] = true
	}
	if !seen["main"] || strings.Contains(bundledScript(), "import ") {
		t.Error("the bundle lacks main, or still imports")
	}
}

func FuzzPage(f *testing.F) {
	const largest = "18446744073709551614"
	f.Add("[1.000s] Deactivated worker 4095, cards: " + largest + ", refined " + largest + ", rate 0.000000001c/ms\n")
	f.Add(`[0.000s] Updated Refinement Zones: green: 0, yellow: 0, red: 0
[999999999.000s] GC(1) Pause Remark 0M->0M(0M) 99999999999999.000ms
`)
	f.Add(`[9.000s] GC(7) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 0.000ms
[8.999s] GC(8) Pause Full 9M->1M(9M) 9999.000ms
`)
	f.Add(`[1.000s] Concurrent refinement: wanted 1, cards: 0, predicted: 0, time: -nanms
[1.000s] GC(0) Pause Young 9M->1M(9M) 1.000ms
[1.000s] Sampled by g1refine: process cpu 9.000ms, pause threads cpu 0.000ms wait nanms, throttled nanms, cpus nan
`)
	notANumber := regexp.MustCompile(` (style|d|data-state|data-end)="[^"]*(NaN|Inf|ZgotmplZ)`)
	f.Fuzz(func(t *testing.T, log string) {
		if found := notANumber.FindString(pageOf(t, "gc.log", log)); found != "" {
			t.Error(found)
		}
	})
}

func BenchmarkPage(b *testing.B) {
	log, err := os.ReadFile("../../testdata/releases/jdk21.log")
	if err != nil {
		b.Fatal(err)
	}
	res := resultOf(b, "gc.log", string(log))
	for b.Loop() {
		if err := Write(io.Discard, res, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
