package result

import (
	"maps"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/units"
)

// The values of [Test.Harness].
const (
	HarnessJtreg = "jtreg"
	HarnessJMH   = "jmh"
)

// The values of [Test.Status] that g1refine acts on.
const (
	StatusPassed = "passed"
	StatusFailed = "failed"
)

// Test is the jtreg test or JMH benchmark that a run belongs to.
type Test struct {
	// Harness is "jtreg" or "jmh".
	Harness string `json:"harness"`
	// Name is jtreg's, such as "gc/g1/TestA.java#id0", or the benchmark's method with its class and package.
	Name string `json:"name"`
	// Status is jtreg's: "passed", "failed", "error" or "not run". A JMH fork has one only if it failed.
	Status *string `json:"status"`
	// Params has the values of a benchmark's parameters, by name.
	Params map[string]string `json:"params"`
	// Fork counts a benchmark's forks from 1. It is nil for jtreg, and for a benchmark run without forks.
	Fork *int `json:"fork"`
	// Mode is JMH's: "thrpt", "avgt", "sample" or "ss". Each mode of a benchmark is a test of its own.
	// It is nil for jtreg, and in a result that was saved without it.
	Mode *string `json:"mode"`
	// IsWarmupFork marks a fork whose results JMH discards.
	IsWarmupFork bool `json:"is_warmup_fork"`
	// Score is the mean of this fork's measured iterations. It is nil unless all of them could be read.
	// BenchmarkScore is JMH's figure for all forks. Both are in Unit, such as "ns/op".
	Score          *float64 `json:"score"`
	BenchmarkScore *float64 `json:"benchmark_score"`
	Unit           *string  `json:"unit"`
	// Profile has this fork's results of -prof gc, by name, such as "gc.alloc.rate".
	Profile map[string]Metric `json:"profile"`
	// Warmup and Measurement divide a fork's life at the start of its first measured iteration.
	Warmup      *Phase `json:"warmup"`
	Measurement *Phase `json:"measurement"`
}

// Metric is a result of a JMH profiler.
type Metric struct {
	Score float64 `json:"score"`
	Unit  string  `json:"unit"`
}

// Phase is what happened in a fork's warm-up iterations, or in its measured ones.
type Phase struct {
	Iterations int `json:"iterations"`
	// Score is the mean of the iterations' scores.
	Score *float64 `json:"score"`
	// RefinedCards and Rate are the refinement workers'.
	RefinedCards *uint64  `json:"refined_cards"`
	Rate         *float64 `json:"rate"`
	// MutatorCards is how many cards application threads refined.
	MutatorCards *uint64 `json:"mutator_cards"`
	// Pauses counts the GC pauses, and PauseMs is their total length.
	Pauses  *uint64  `json:"pauses"`
	PauseMs *float64 `json:"pause_ms"`
}

// Label returns the test's name followed by its parameters, such as "demo.Store.put size=10".
func (t *Test) Label() string {
	label := t.Name
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		label += " " + name + "=" + t.Params[name]
	}
	return label
}

// Title returns a name for the run that people will recognise: that of its test, or else of its first file.
// Several runs may have the same title. [Cases] gives names that are unique.
func (r *Run) Title() string {
	var title string
	switch {
	case r.Test != nil && r.Test.Fork != nil:
		title = r.Test.Label() + " fork " + strconv.Itoa(*r.Test.Fork)
	case r.Test != nil:
		title = r.Test.Label()
	case len(r.Sources) > 1:
		title = r.Sources[0] + " and " + units.Plural(float64(len(r.Sources)-1), "more file")
	case len(r.Sources) == 1:
		title = r.Sources[0]
	}
	return title + r.helperSuffix()
}

// helperSuffix marks the name of a helper JVM, so that it is not taken for the application.
func (r *Run) helperSuffix() string {
	if r.Helper == nil {
		return ""
	}
	return " (helper: " + string(*r.Helper) + ")"
}

// HelperRole says why a JVM is a helper: one that a harness, launcher or build tool started for its own
// ends. A helper's log says nothing about the application, so by default it is not a run.
type HelperRole string

// Roles of a JVM.
const (
	// NoHelper is the role of the application's or the test's own JVM.
	NoHelper HelperRole = ""
	// HelperLauncher starts the application's JVM, as JMH's main JVM and Spark's launcher do.
	HelperLauncher HelperRole = "launcher"
	// HelperBuildTool compiles or builds, as javac, Maven and Gradle do.
	HelperBuildTool HelperRole = "build-tool"
	// HelperProbe only asks a JDK or another JVM about itself, as "java -version" does.
	HelperProbe HelperRole = "probe"
	// HelperAgent is one of the JVMs that jtreg reuses with -agentvm, outside the time that it runs a test.
	HelperAgent HelperRole = "agent"
)
