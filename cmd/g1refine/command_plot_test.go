package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestPlotSaysWhenAPDFHasNoTemporaryDirectory(t *testing.T) {
	if os.Getenv("G1REFINE_TEST_ALONE") == "" { // a process that has drawn a PDF keeps the font, and needs no directory
		alone := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		alone.Env = append(os.Environ(), "G1REFINE_TEST_ALONE=1")
		if out, err := alone.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	dir := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, filepath.Join(dir, "missing"))
	}
	out := filepath.Join(dir, "p.pdf")
	g1refine(t, "plot", "-o", out, jdk21).want(t, exitInputOutput, "cannot draw a PDF", "TMPDIR")
	if left := filesIn(t, filepath.Join(dir, "*")); left != nil {
		t.Error("left behind:", left)
	}
	g1refine(t, "plot", "-o", filepath.Join(dir, "p.png"), jdk21).want(t, 0)
}

func TestAnOverlayHasALineForEachSide(t *testing.T) {
	t.Chdir(testdata("apps/experiment"))
	out := filepath.Join(t.TempDir(), "both.svg")
	g1refine(t, "plot", "--overlay", "--title", "My <patch>", "--from", "8s", "-o", out,
		"before=base-*", "after=new-size-[12]*", "after=new-size-[34]*").want(t, 0)
	svg := read(t, out)
	for _, pattern := range []string{
		`>My &lt;patch&gt;<`,
		`>JDK 27\.`,
		`>before: mean \d+ \(.* in 4 runs\)<`,
		`>after: mean \d+ \(.* in 4 runs\)<`,
		`>time since the JVM started \(s\)<`,
	} {
		if !regexp.MustCompile(pattern).MatchString(svg) {
			t.Error("no", pattern)
		}
	}
	if strings.Contains(svg, ".log") {
		t.Error("a run is named by its path")
	}
}

func TestALegendHasTheWorkersMeans(t *testing.T) {
	out := filepath.Join(t.TempDir(), "rates.svg")
	g1refine(t, "plot", "-o", out, jdk21).want(t, 0)
	for _, w := range load(t, g1refine(t, "summary", "--format", "json", jdk21).stdout).Runs[0].Workers {
		if want := fmt.Sprintf(">worker %d: mean %.0f<", w.ID, w.Rate.Mean); !strings.Contains(read(t, out), want) {
			t.Error("no", want)
		}
	}
}

func TestPlotDrawsWhatALogHas(t *testing.T) {
	out := filepath.Join(t.TempDir(), "plot.svg")
	g1refine(t, "plot", "-o", out, testdata("awkward/selector-debug-jdk21.log")).
		want(t, 0, "backlog chart is drawn in place of the rate chart")
	svg := read(t, out)
	if !strings.Contains(svg, ">Dirty cards not yet refined<") || strings.Contains(svg, ">Refinement rate<") {
		t.Error("the picture lacks the backlog, or has an empty chart of rates")
	}

	// The chart of the heap needs no refinement lines.
	g1refine(t, "plot", "--kind", "heap", "-o", out, testdata("apps/caffeine-jdk21.gc-star.log.gz")).want(t, 0)
	svg = read(t, out)
	if !strings.Contains(svg, ">Heap in use<") || !strings.Contains(svg, ">Allocation rate<") {
		t.Error("the picture lacks the heap or the allocation rate")
	}
}

func TestPlotDrawsEveryKindThatItOffers(t *testing.T) {
	out := filepath.Join(t.TempDir(), "plot.svg")
	help := g1refine(t, "plot", "--help").stdout
	for kind := range strings.SplitSeq(plotKinds, ",") {
		g1refine(t, "plot", "--kind", kind, "-o", out, jdk21).want(t, 0)
		if !strings.Contains(help, "  "+kind+"  ") {
			t.Error("--help does not explain", kind)
		}
	}
}
