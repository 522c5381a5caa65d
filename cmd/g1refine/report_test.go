package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"html"
	"io"
	"regexp"
	"strings"
	"testing"
)

func TestReportOnALogWithOnlyPauses(t *testing.T) {
	t.Chdir(t.TempDir())
	g1refine(t, "report", "-o", "r.html", testdata("apps/caffeine-jdk21.gc-star.log.gz")).want(t, exitNoRefinement, "no refinement lines")
	page := read(t, "r.html")
	for _, text := range []string{"GC(21): 327 ms", "short of CPU", "gc&#43;refine*=trace", `id="run-1-pauses"`} {
		if !strings.Contains(page, text) {
			t.Errorf("no %q", text)
		}
	}
	if _, rest, _ := strings.Cut(page, "<h2"); !strings.HasPrefix(rest, ">Pauses") || strings.Contains(page, `class="missing"`) {
		t.Error("the pauses do not come first, or a chart is empty")
	}
}

// rereadsIn returns the arguments that a page offers for reading each of its runs again.
func rereadsIn(t *testing.T, page string) (all [][]string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`data-inputs="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		all = append(all, strings.Fields(strings.ReplaceAll(html.UnescapeString(match[1]), "'", "")))
	}
	return all
}

func TestAPagesCommandReadsItsOwnRun(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for name, log := range map[string]string{"a/gc.log": tinyLog, "b/gc.log": read(t, testdata("awkward/two-jvms.log"))} {
		member, err := zipper.Create(name)
		must(t, err)
		_, err = io.WriteString(member, log)
		must(t, errors.Join(err, zipper.Flush()))
	}
	must(t, zipper.Close())
	write(t, "logs.zip", archive.String())
	g1refine(t, "report", "-o", "r.html", "logs.zip").want(t, 0)
	g1refine(t, "batch", "-o", "out", "logs.zip").want(t, 0)

	for _, pattern := range []string{"r.html", "out/runs/*.html"} {
		cards := map[uint64]bool{}
		for _, path := range filesIn(t, pattern) {
			for _, args := range rereadsIn(t, read(t, path)) {
				runs := load(t, g1refine(t, append(args, "--format", "json")...).want(t, 0).stdout).Runs
				cards[*runs[0].Total.RefinedCards] = true
			}
		}
		if len(cards) != 3 {
			t.Errorf("%s: the commands read runs of %v cards, want three different ones", pattern, cards)
		}
	}
}
