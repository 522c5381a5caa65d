package main

import (
	"strings"
	"testing"
)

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
	o := g1refine(t, "--format", "csv", "a.log", "b.log", "c.log.0", "c.log", "d.log").want(t, 0, "b.log: This log lacks", "d.log: no refinement lines")
	if strings.Contains(o.stderr, "c.log.0") {
		t.Error(o.stderr)
	}
	g1refine(t, "plot", "-o", "rate.svg", testdata("scenarios")).want(t, 0, "the first 8 of 18 runs")
}

func TestOnlyADashIsCalledStdin(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "x-", "")
	g1refineWith(t, strings.NewReader(""), "x-", "-").want(t, exitNoRefinement, " x-: no refinement lines", " stdin: no refinement lines")
}
