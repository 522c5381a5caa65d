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

	"github.com/g1refine/g1refine/refine"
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

// textOf returns a page's words, with each command that can be copied in «».
func textOf(page string) string {
	page = regexp.MustCompile(`<span class="copyable"><code>(.*?)</code>`).ReplaceAllString(page, "«$1»")
	return html.UnescapeString(regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<[^>]*>`).ReplaceAllString(page, " "))
}

func TestAHintComesWithItsWholeCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	seen := map[string]bool{}
	for _, log := range []string{
		"apps/caffeine-jdk21.gc-star.log.gz", "apps/caffeine-jdk21.log.gz", "apps/tomcat-jdk21.log.gz", "releases/jdk11.log",
		"one-run/decorators/none.log", "awkward/selector-trace-jdk21.log", "tests/jmh",
	} {
		g1refine(t, "report", "-o", "r.html", testdata(log))
		for _, section := range regexp.MustCompile(`<(h1|h2|details)`).Split(read(t, "r.html"), -1) {
			for hint, command := range map[string]string{"gc+": "«" + refine.LogOption + "»", "uptimenanos": "«-Xlog:", "g1refine record": "«g1refine record -o "} {
				if text := textOf(section); strings.Contains(text, hint) {
					seen[hint] = true
					if strings.Count(text, command) != 1 {
						t.Errorf("%s: %s is not there once in: %s", log, command, strings.Join(strings.Fields(text), " "))
					}
				}
			}
		}
	}
	if len(seen) != 3 {
		t.Error("the logs have only the hints", seen)
	}
}

func TestComparesPageSaysWhatToKeepAndWhatDiffers(t *testing.T) {
	t.Chdir(t.TempDir())
	pageFor := func(args ...string) string {
		g1refine(t, append([]string{"compare", "-o", "c.html"}, args...)...).want(t, 0)
		return strings.Join(strings.Fields(textOf(read(t, "c.html"))), " ")
	}
	want := func(page string, patterns ...string) {
		t.Helper()
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(page) {
				t.Errorf("no %s in: %s", pattern, page)
			}
		}
	}
	page := pageFor("--from", "8s", "base="+testdata("apps/experiment/base-*"), "new-size="+testdata("apps/experiment/new-size-*"))
	want(page, `comparison Keep (base|new-size)`, `does not record its flags.* «g1refine record -o gc.log --»`, `uptime, s`)
	// The median pause has a p of 0.029, and yet is too scattered to count, as the conclusion says.
	want(page, `May be noise[^.]*: median pause`, `median pause, ms \* [^a-z]*no clear change`)

	// 64 and 512 times 2^20.
	write(t, "a.log", read(t, testdata("scenarios/jdk21-quiet.log"))+"Recorded by g1refine: NewSize=67108864\n")
	write(t, "b.log", read(t, testdata("scenarios/jdk21-small-young.log"))+"Recorded by g1refine: NewSize=536870912\n")
	page = pageFor("a.log", "b.log")
	want(page, `NewSize: 64 MB -> 512 MB`, `Findings new: \w`)
	if found := regexp.MustCompile(`Gained|536,?870|record its flags`).FindString(page); found != "" {
		t.Error("the page says", found)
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
