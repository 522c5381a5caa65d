package refine

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Test is the jtreg test or JMH benchmark that a run belongs to.
type Test struct {
	// Harness is "jtreg" or "jmh".
	Harness string `json:"harness"`
	Name    string `json:"name"`
	// Status is jtreg's: "passed", "failed", "error" or "not run".
	Status *string           `json:"status"`
	Params map[string]string `json:"params"`
	Fork   *int              `json:"fork"`
	// IsWarmupFork marks a fork whose results JMH discards.
	IsWarmupFork bool `json:"is_warmup_fork"`
	// Score is the mean of this fork's measured iterations, and BenchmarkScore JMH's figure for all forks.
	Score          *float64 `json:"score"`
	BenchmarkScore *float64 `json:"benchmark_score"`
	Unit           *string  `json:"unit"`
	// Profile has this fork's results of -prof gc, by name, such as "gc.alloc.rate".
	Profile     map[string]Metric `json:"profile"`
	Warmup      *Phase            `json:"warmup"`
	Measurement *Phase            `json:"measurement"`

	build string // as the harness names it
}

// Metric is a result of a JMH profiler.
type Metric struct {
	Score float64 `json:"score"`
	Unit  string  `json:"unit"`
}

// Phase is what happened in a fork's warm-up iterations, or in its measured ones.
type Phase struct {
	Iterations   int      `json:"iterations"`
	Score        *float64 `json:"score"`
	RefinedCards *uint64  `json:"refined_cards"`
	Rate         *float64 `json:"rate"`
	MutatorCards *uint64  `json:"mutator_cards"`
	Pauses       *uint64  `json:"pauses"`
	PauseMs      *float64 `json:"pause_ms"`
}

// Label names the test with its parameters, which is how runs are matched across results.
func (t *Test) Label() string {
	label := t.Name
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		label += " " + name + "=" + t.Params[name]
	}
	return label
}

// Title names a run for people: by its test, or else by its first file.
func (r *Run) Title() string {
	switch {
	case r.Test != nil && r.Test.Fork != nil:
		return r.Test.Label() + " fork " + strconv.Itoa(*r.Test.Fork)
	case r.Test != nil:
		return r.Test.Label()
	case len(r.Sources) > 1:
		return r.Sources[0] + " and " + plural(float64(len(r.Sources)-1), "more file")
	default:
		return strings.Join(r.Sources, "")
	}
}

// harness reads the text around a log, for the test that it belongs to.
type harness struct {
	jtreg *jtregReader
	jmh   *jmhReader
	// prefixWords is how many words, such as a CI server's timestamp, precede the harness's own.
	prefixWords int
}

func (h *harness) isJtreg() bool  { return h.jtreg != nil }
func (h *harness) isActive() bool { return h.jtreg != nil || h.jmh != nil }

func (h *harness) currentTest() *Test {
	switch {
	case h.jmh != nil:
		return h.jmh.fork
	case h.jtreg != nil && h.jtreg.test.Name != "":
		return h.jtreg.test
	default:
		return nil
	}
}

func (h *harness) read(line []byte, runs *runSplitter) {
	if at := bytes.IndexByte(line, '#'); at >= 0 {
		h.detect(line[:at], line[at:], runs)
	}
	if !h.isActive() {
		return
	}
	for range h.prefixWords {
		_, line, _ = bytes.Cut(bytes.TrimLeft(line, " "), []byte(" "))
	}
	if h.jmh != nil {
		h.jmh.read(bytes.TrimSpace(line), runs)
	} else {
		h.jtreg.read(bytes.TrimSpace(line), runs)
	}
}

func (h *harness) detect(prefix, rest []byte, runs *runSplitter) {
	switch {
	case bytes.HasPrefix(rest, []byte("#Test Results (version")):
		runs.closeAll()
		h.jtreg, h.jmh = newJtregReader(), nil
	case h.jmh == nil && (bytes.HasPrefix(rest, []byte("# JMH ")) || bytes.HasPrefix(rest, []byte("# Benchmark: "))):
		h.jmh = &jmhReader{}
	default:
		return
	}
	h.prefixWords = len(bytes.Fields(prefix))
	if len(prefix) > 0 && prefix[len(prefix)-1] != ' ' { // a byte order mark
		h.prefixWords = max(0, h.prefixWords-1)
	}
}

// buildOf finds the kind of build in a line of "java -version".
func buildOf(line []byte) string {
	for _, build := range []string{"fastdebug", "slowdebug"} {
		if bytes.Contains(line, []byte(build)) {
			return build
		}
	}
	return ""
}
