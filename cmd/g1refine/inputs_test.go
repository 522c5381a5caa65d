package main

import (
	"io"
	"runtime"
	"strings"
	"testing"
)

// heapWatcher notes the live heap when its input ends, with every run but the last finished.
type heapWatcher struct {
	io.Reader
	live uint64
}

func (w *heapWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&stats)
		w.live = stats.HeapAlloc
	}
	return n, err
}

func TestMemoryDoesNotGrowWithTheRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := strings.SplitAfter(read(t, testdata("scenarios/jdk21-pause-percent-1.log")), "\n")
	text := strings.Join(lines[:60], "")
	const few, many = 1000, 6000
	log := strings.Repeat(text, many)
	// Kept, a run would take over 1 KB. Buffers that are in use or not account for less.
	const allowed = (many - few) * 600
	for _, command := range []string{"summary", "diagnose --format json", "events", "plot -o rate.svg"} {
		liveAfter := func(runs int) int64 {
			stdin := &heapWatcher{Reader: strings.NewReader(log[:runs*len(text)])}
			var stderr strings.Builder
			if status := run(t.Context(), append(strings.Fields(command), "--jobs", "1"), environment{stdin, io.Discard, &stderr, nil}); status != 0 {
				t.Fatalf("%s: status %d: %s", command, status, &stderr)
			}
			return int64(stdin.live)
		}
		if before, after := liveAfter(few), liveAfter(many); after-before > allowed {
			t.Errorf("%s: %d bytes are live after %d runs, and %d after %d", command, before, few, after, many)
		}
	}
}

func TestMessagesSpeakOfLaterRunsToo(t *testing.T) {
	t.Chdir(t.TempDir())
	text := read(t, jdk21)
	write(t, "a.log", text)
	write(t, "b.log", read(t, testdata("awkward/selector-debug-jdk21.log")))
	// A rotated set whose first file has only the header.
	lines := strings.SplitAfter(text, "\n")
	write(t, "c.log.0", strings.Join(lines[:5], ""))
	write(t, "c.log", strings.Join(lines[5:], ""))
	write(t, "d.log", "")
	o := g1refine(t, "--format", "csv", "a.log", "b.log", "c.log.0", "c.log", "d.log").want(t, 0, "b.log: Not logged", "d.log: no refinement lines")
	if strings.Contains(o.stderr, "c.log.0") {
		t.Error(o.stderr)
	}
	g1refineWith(t, strings.NewReader(strings.Repeat(text, 11)), "plot", "-o", "rate.svg").want(t, 0, "the first 8 of 11 runs")
}
