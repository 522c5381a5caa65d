package refine_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

const logs = "../testdata/"

func testLog(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(logs + name)
	if err == nil && strings.HasSuffix(name, ".gz") {
		var r io.Reader
		r, err = gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(r)
		}
	}
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func analyzePaths(tb testing.TB, paths ...string) *result.Result {
	tb.Helper()
	res, err := refine.Analyze(tb.Context(), paths...)
	if err != nil {
		tb.Fatal(err)
	}
	return res
}

func analyzeWith(tb testing.TB, text string, opts refine.Options) *result.Result {
	tb.Helper()
	a := refine.NewAnalyzer(opts)
	if err := a.Read(tb.Context(), "gc.log", strings.NewReader(text)); err != nil {
		tb.Fatal(err)
	}
	return a.Result()
}

func analyzeText(tb testing.TB, text string) *result.Result {
	tb.Helper()
	return analyzeWith(tb, text, refine.Options{})
}

// anotherJVM makes a log that of a JVM which did the same work at the same times, but whose backlogs differ.
func anotherJVM(text string) string {
	return strings.NewReplacer("current: ", "current: 1", ", cards: ", ", cards: 1", "M->", "1M->").Replace(text)
}

func onlyRun(tb testing.TB, res *result.Result) *result.Run {
	tb.Helper()
	if len(res.Runs) != 1 {
		tb.Fatalf("got %d runs, want 1; warnings: %v", len(res.Runs), res.Warnings)
	}
	return res.Runs[0]
}

func runOf(tb testing.TB, name string) *result.Run {
	tb.Helper()
	return onlyRun(tb, analyzePaths(tb, logs+name))
}

func warningCodes(res *result.Result) string {
	var codes []string
	for _, w := range res.Warnings {
		codes = append(codes, w.Code)
	}
	return strings.Join(codes, " ")
}

func findingOf(run *result.Run, id string) *result.Finding {
	if i := slices.IndexFunc(run.Findings, func(f result.Finding) bool { return f.ID == id }); i >= 0 {
		return &run.Findings[i]
	}
	return nil
}

// synthetic builds a log for a case that no real log in testdata shows.
type synthetic struct {
	strings.Builder
	ms, gc int
}

func (s *synthetic) line(tags, message string) {
	fmt.Fprintf(&s.Builder, "[%d.%03ds][debug][%s] %s\n", s.ms/1000, s.ms%1000, tags, message)
}

func (s *synthetic) header(version string, cpus, workers int) *synthetic {
	s.line("gc", "Using G1")
	s.line("gc,init", "Version: "+version+" (release)")
	s.line("gc,init", fmt.Sprintf("CPUs: %d total, %[1]d available", cpus))
	s.line("gc,init", fmt.Sprintf("Concurrent Refinement Workers: %d", workers))
	return s
}

// interval is what happens from one pause of JDK 21 to the next. The budget for pending cards is 20 ms.
type interval struct {
	ms, workerCards, mutatorCards int
	rate, costMs                  float64
}

var calm = interval{ms: 2000, workerCards: 50_000, rate: 1000, costMs: 15}

// repeat adds the same interval again and again, for about the given time.
func (s *synthetic) repeat(seconds int, in interval) *synthetic {
	for end := s.ms + seconds*1000; s.ms < end; s.gc++ {
		busy := float64(in.workerCards) / in.rate
		s.ms += in.ms - int(busy) - 30
		s.line("gc,refine", "Activated worker 0, current: 60000")
		s.line("gc,refine", "Concurrent refinement: wanted 1, cards: 60000, predicted: 70000, time: 60.00ms")
		s.ms += int(busy)
		s.line("gc,refine", fmt.Sprintf("Deactivated worker 0, cards: 10000, refined %d, rate %.2fc/ms",
			in.workerCards, in.rate))
		gc := fmt.Sprintf("GC(%d) ", s.gc)
		s.line("gc,refine,stats", gc+fmt.Sprintf("Mutator refinement: %d.00ms, refined: %d, precleaned: 0, dirtied: %d",
			in.mutatorCards/1000, in.mutatorCards, in.mutatorCards+in.workerCards+10_000))
		s.line("gc,refine,stats", gc+fmt.Sprintf(
			"Concurrent refinement: %.2fms, refined: %d, precleaned: 0, dirtied: 0", busy, in.workerCards))
		s.ms += 30
		s.line("gc,ergo,refine", gc+fmt.Sprintf("GC refinement: goal: 12000 + 0 / 20.00ms, actual: 10000 / %.2fms, ",
			in.costMs))
		s.line("gc,ergo,refine", gc+"New pending cards target: 12000")
		s.line("gc", gc+fmt.Sprintf("Pause Young (Normal) (G1 Evacuation Pause) 700M->100M(1024M) %.3fms",
			max(30, in.costMs)))
	}
	return s
}

// analyzePath reads a file under testdata, which may be compressed.
func analyzePath(tb testing.TB, name string, opts refine.Options) *result.Result {
	tb.Helper()
	res, err := refine.AnalyzeWith(tb.Context(), opts, logs+name)
	if err != nil {
		tb.Fatal(err)
	}
	return res
}

// uptime parses a bound of a time range.
func uptime(tb testing.TB, text string) refine.Bound {
	tb.Helper()
	bound, err := refine.ParseBound(text)
	if err != nil {
		tb.Fatal(err)
	}
	return bound
}
