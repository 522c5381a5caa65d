package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/g1refine/g1refine/refine/result"
)

// watcher is a watch command that is running.
type watcher struct {
	url     string
	signals chan os.Signal
	status  chan int
	stdout  strings.Builder
}

func startWatching(t *testing.T, path string) *watcher {
	t.Helper()
	w := &watcher{signals: make(chan os.Signal), status: make(chan int, 1)}
	stderr, sink := io.Pipe()
	go func() {
		w.status <- run(t.Context(), []string{"watch", "--listen", "0", "--format", "json", "--interval", "50ms", path},
			environment{nil, &w.stdout, sink, w.signals})
		_ = sink.Close()
	}()
	first, err := bufio.NewReader(stderr).ReadString('\n')
	must(t, err)
	go func() { _, _ = io.Copy(io.Discard, stderr) }()
	w.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/metrics`).FindString(first)
	if w.url == "" {
		t.Fatal("a bare port did not bind to loopback:", first)
	}
	return w
}

// await returns the metrics once they have the text.
func (w *watcher) await(t *testing.T, text string) (metrics string) {
	t.Helper()
	for range 1500 {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, w.url, nil)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		body, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		metrics = string(body)
		if strings.Contains(metrics, text) {
			return metrics
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("no %q in\n%s", text, metrics)
	return ""
}

// stop returns the final summary, and the cards that the records add up to.
func (w *watcher) stop(t *testing.T) (res *result.Result, recorded uint64) {
	t.Helper()
	w.signals <- os.Interrupt
	if status := <-w.status; status != 0 {
		t.Fatal("the status is", status)
	}
	lines := strings.Split(strings.TrimSpace(w.stdout.String()), "\n")
	for _, line := range lines[:len(lines)-1] {
		var record struct {
			Workers []struct {
				Cards uint64 `json:"refined_cards"`
			}
		}
		must(t, json.Unmarshal([]byte(line), &record))
		for _, worker := range record.Workers {
			recorded += worker.Cards
		}
	}
	return load(t, lines[len(lines)-1]), recorded
}

func wantSameTotals(t *testing.T, got, want *result.Run) {
	t.Helper()
	if diff := cmp.Diff(want.Workers, got.Workers) + cmp.Diff(want.Total, got.Total) + cmp.Diff(want.Stats, got.Stats) +
		cmp.Diff(want.Pauses, got.Pauses); diff != "" {
		t.Error(diff)
	}
}

func TestWatchEqualsSummaryThroughRotationAndRestart(t *testing.T) {
	t.Chdir(t.TempDir())
	w := startWatching(t, "gc.log")
	if metrics := w.await(t, "g1refine_lines_total 0"); strings.Contains(metrics, "mutator") {
		t.Error("absent is not zero:", metrics)
	}
	text := read(t, jdk21)
	cut := strings.LastIndex(text[:len(text)/2], "\n") + 1
	write(t, "gc.log", text[:cut-20]) // half a line
	w.await(t, "g1refine_activations_total")
	file, err := os.OpenFile("gc.log", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	_, err = file.WriteString(text[cut-20 : cut])
	must(t, err)
	must(t, file.Close())
	must(t, os.Rename("gc.log", "gc.log.0"))
	// Another JVM, not a copy.
	write(t, "gc.log", text[cut:]+"[0.001s][info][gc] Using G1\n"+strings.Replace(text, "Using G1", "", 1))

	// Twice what expected.json has for worker 0.
	metrics := w.await(t, `g1refine_refined_cards_total{worker="3"} 249344`)
	for _, series := range []string{
		`g1refine_refined_cards_total{worker="0"} 736724`, `g1refine_busy_seconds_total{worker="0"} 1.32838`,
		`g1refine_activations_total{worker="0"} 80`,
		"g1refine_mutator_refined_cards_total 666404",
		"g1refine_backlog_cards 78443",
		"g1refine_target_cards",
		"g1refine_lost_lines_total 0",
	} {
		if !strings.Contains(metrics, series) {
			t.Errorf("no %s in\n%s", series, metrics)
		}
	}
	if problems, err := promlint.New(strings.NewReader(metrics)).Lint(); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
	res, recorded := w.stop(t)
	if len(res.Runs) != 2 || recorded != 2*819195 || len(res.Warnings) > 0 {
		t.Fatalf("%d runs, %d cards in the records, %v", len(res.Runs), recorded, res.Warnings)
	}
	wantSameTotals(t, res.Runs[0], load(t, g1refine(t, "--format", "json", jdk21).stdout).Runs[0])
}

func TestMetricsLabelEstimates(t *testing.T) {
	w := startWatching(t, testdata("releases/jdk11.log"))
	w.await(t, `g1refine_busy_seconds_total{basis="estimated",worker="0"}`)
	w.await(t, `g1refine_refined_cards_total{basis="estimated",worker="0"}`)
	w.stop(t)
}

func TestPipedWatchPrintsPairsAndThenTheSummary(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signals <- os.Interrupt // what has been written is still read
	var stdout strings.Builder
	status := run(t.Context(), []string{"watch", "--interval", "1h", jdk21},
		environment{nil, &stdout, io.Discard, signals})
	if status != 0 {
		t.Fatal("the status is", status)
	}
	record, summary, _ := strings.Cut(stdout.String(), "\n")
	pairs := map[string]string{}
	for pair := range strings.FieldsSeq(record) {
		name, value, _ := strings.Cut(pair, "=")
		pairs[name] = value
	}
	if _, err := time.Parse(time.RFC3339, pairs["time"]); err != nil || pairs["verdict"] == "" {
		t.Error(record, err)
	}
	// From expected.json. Worker 0 took 664.19 ms, and 368,362 / 664.19 = 554.6.
	want := map[string]string{"cards.0": "368362", "cards.3": "124672", "mutator_cards": "333202",
		"lines": strconv.Itoa(strings.Count(read(t, jdk21), "\n")), "cpu_ms.0": ""}
	for name, value := range want {
		if pairs[name] != value {
			t.Errorf("%s is not %q in %s", name, value, record)
		}
	}
	wantSummary, _, _ := strings.Cut(g1refine(t, jdk21).stdout, "For the causes") // the hint differs
	if !strings.HasPrefix(pairs["rate.0"], "554.6") || !strings.HasPrefix(summary, wantSummary) {
		t.Error(stdout.String())
	}
}
