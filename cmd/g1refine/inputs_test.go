package main

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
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
	o := g1refine(t, "--format", "csv", "a.log", "b.log", "c.log.0", "c.log", "d.log").
		want(t, 0, "b.log: This log lacks", "d.log: no refinement lines")
	if strings.Contains(o.stderr, "c.log.0") {
		t.Error(o.stderr)
	}
	g1refine(t, "plot", "-o", "rate.svg", testdata("scenarios")).want(t, 0, "the first 8 of 18 runs")
}

func TestOnlyADashIsCalledStdin(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "x-", "")
	g1refineWith(t, strings.NewReader(""), "x-", "-").
		want(t, exitNoRefinement, " x-: no refinement lines", " stdin: no refinement lines")
}

func TestALogOfPausesAloneIsARunInEveryCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		arguments, shows string
		status           int
	}{
		{"summary", "99 young", exitNoRefinement},
		{"summary --format json", `"run": 1`, exitNoRefinement},
		{"summary --format csv", "\n1,", exitNoRefinement},
		{"diagnose", "unknown", exitNoRefinement},
		{"check --min-rate 1", "FAIL", exitNoRefinement},
		{"report -o -", "GC(21)", exitNoRefinement},
		{"batch -o out", "1 run", exitNoRefinement},
		{"pauses", "GC(21)", exitDone},
		{"plot --kind pauses -o pauses.svg", "", exitDone},
		{"compare " + caffeineGCStar, "7.11%", exitDone},
	} {
		o := g1refine(t, append(strings.Fields(c.arguments), caffeineGCStar)...).want(t, c.status, c.shows)
		if strings.Contains(o.stderr, "error") || strings.Count(o.stderr, refine.LogOption) > 1 {
			t.Errorf("%s answers with an error, or several hints:\n%s", c.arguments, o.stderr)
		}
	}
	if !strings.Contains(read(t, "pauses.svg"), "<svg") ||
		!strings.Contains(read(t, "out/index.html"), "caffeine-jdk21.gc-star") {
		t.Error("the chart or the index lacks the run")
	}
}

func TestARunHasOneNumberInEveryCommand(t *testing.T) {
	for _, command := range []string{"summary", "diagnose", "pauses"} {
		g1refine(t, command, "--run", "1", caffeineGCStar, jdk21).want(t, exitDone, "gc-star")
		g1refine(t, command, "--run", "2", caffeineGCStar, jdk21).want(t, exitDone, "releases/jdk21.log")
		g1refine(t, command, "--run", "3", caffeineGCStar, jdk21).want(t, exitUsage, "there is no run 3")
	}
	g1refine(t, "--run", "2", caffeineGCStar).want(t, exitUsage, "there is no run 2")
}

func TestARecordedBufferSizeScalesTheCards(t *testing.T) {
	g1refine(t, testdata("faults/buffer-2048-jdk11.log.gz")).want(t, exitDone, "1,325,056") // 647 buffers x 2,048
}
