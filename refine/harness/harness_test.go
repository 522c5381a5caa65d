package harness

import (
	"slices"
	"testing"
)

// read returns the lines at which something begins.
func read(h *Reader, lines ...string) (newJVMs, newPhases []int) {
	for i, line := range lines {
		switch h.Read([]byte(line)) {
		case NewJVM, NewHarness:
			newJVMs = append(newJVMs, i)
		case NewPhase:
			newPhases = append(newPhases, i)
		case None:
		}
	}
	return newJVMs, newPhases
}

func TestAJMHForkIsScoredByItsMeasurementAlone(t *testing.T) {
	var h Reader
	newJVMs, newPhases := read(&h,
		"# JMH version: 1.37", "# Benchmark mode: Throughput, ops/time", "# Benchmark: a.B.store", "# Parameters: (size = 10)", "# Fork: 1 of 1",
		"# Warmup Iteration   1: 1.000 ops/s", "Iteration   1: 10.000 ops/s", "Iteration   2: ", "20.000 ops/s",
	)
	if !slices.Equal(newJVMs, []int{0, 2, 4}) || !slices.Equal(newPhases, []int{5, 6}) {
		t.Errorf("JVMs begin at %v, and phases at %v", newJVMs, newPhases)
	}
	fork := h.Context().Test
	if fork.Name != "a.B.store" || fork.Params["size"] != "10" || *fork.Mode != "thrpt" || *fork.Score != (10+20)/2 {
		t.Errorf("%+v", fork)
	}
}

func TestEachJtregSectionIsANewJVMOfOneTest(t *testing.T) {
	var h Reader
	newJVMs, _ := read(&h,
		"#Test Results (version 2)", "execStatus=Failed. Unexpected exit", `test=gc/g1/TestA.java\#id0`, "#section:main", "test=the application's", "#section:main",
	)
	test := h.Context().Test
	if !slices.Equal(newJVMs, []int{0, 3, 5}) || test.Name != "gc/g1/TestA.java#id0" || *test.Status != "failed" {
		t.Errorf("JVMs begin at %v, in %+v", newJVMs, test)
	}
}

func TestAnApplicationsTextIsNoHarness(t *testing.T) {
	var h Reader
	if newJVMs, newPhases := read(&h, "# Fork: 1 of 1", "Iteration   1: 10.000 ops/s", "#section:main"); newJVMs != nil || newPhases != nil || h.IsActive() {
		t.Errorf("JVMs begin at %v, and phases at %v", newJVMs, newPhases)
	}
}
