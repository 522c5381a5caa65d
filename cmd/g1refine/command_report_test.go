package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"html"
	"io"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

func TestReportOnALogWithOnlyPauses(t *testing.T) {
	t.Chdir(t.TempDir())
	log := testdata("apps/caffeine-jdk21.gc-star.log.gz")
	g1refine(t, "report", "-o", "r.html", log).want(t, exitNoRefinement, "no refinement lines")
	page := read(t, "r.html")
	for _, text := range []string{"GC(21): 327 ms", "611 MB in use before", "«" + refine.LogOption + "»"} {
		if !strings.Contains(textOf(page), text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	if first := regexp.MustCompile(`<h2[^>]*>([^<]*)`).FindStringSubmatch(page)[1]; first != "GC pauses" {
		t.Errorf("the first section is %q, and not the pauses", first)
	}
}

// textOf returns a page's words on one line, with each command that can be copied in «».
func textOf(page string) string {
	page = regexp.MustCompile(`<span class="copyable"><code>(.*?)</code>`).ReplaceAllString(page, "«$1»")
	page = regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<[^>]*>`).ReplaceAllString(page, " ")
	return strings.Join(strings.Fields(html.UnescapeString(page)), " ")
}

// Wherever a section of a page asks for more logging or for a recording, that section also has the whole command.
func TestAHintComesWithItsWholeCommand(t *testing.T) {
	t.Chdir(t.TempDir())
	commandOfHint := map[string]string{
		"-Xlog:gc+":       "«-Xlog:",
		"no time on them": "«-Xlog:",
		"A recording":     "«g1refine record -o ",
		"Let tune search": "«g1refine tune -o ",
		"Find the fields": "«g1refine blame --pid ",
	}
	unseen := maps.Clone(commandOfHint)
	for _, log := range []string{
		"apps/caffeine-jdk21.gc-star.log.gz", "apps/caffeine-jdk21.log.gz", "apps/tomcat-jdk21.log.gz",
		"releases/jdk11.log", "one-run/decorators/none.log", "awkward/selector-trace-jdk21.log",
		"awkward/selector-debug-jdk21.log", "tests/jmh",
	} {
		g1refine(t, "report", "-o", "r.html", testdata(log))
		for _, section := range regexp.MustCompile(`<(h1|h2|details)`).Split(read(t, "r.html"), -1) {
			text := textOf(section)
			for hint, command := range commandOfHint {
				if !strings.Contains(text, hint) {
					continue
				}
				delete(unseen, hint)
				if !strings.Contains(text, command) {
					t.Errorf("%s: %s is missing from: %s", log, command, text)
				}
			}
		}
	}
	if len(unseen) > 0 {
		t.Error("none of the logs has the hints", unseen)
	}
}

func TestComparesPageSaysWhatToKeepAndWhatDiffers(t *testing.T) {
	t.Chdir(t.TempDir())
	wantPage := func(args []string, patterns ...string) string {
		t.Helper()
		g1refine(t, append([]string{"compare", "-o", "c.html"}, args...)...).want(t, 0)
		page := textOf(read(t, "c.html"))
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(page) {
				t.Errorf("%s is missing from: %s", pattern, page)
			}
		}
		return page
	}
	logs := testdata("apps/experiment")
	wantPage([]string{"--from", "8s", "base=" + logs + "/base-*", "new-size=" + logs + "/new-size-*"},
		`Keep (base|new-size)`, `base 4 \S+base-\*`, `«g1refine record -o gc.log -- COMMAND»`)

	// These sizes are 64 and 512 times 2^20.
	write(t, "a.log", read(t, testdata("scenarios/jdk21-quiet.log"))+"Recorded by g1refine: NewSize=67108864\n")
	write(t, "b.log", read(t, testdata("scenarios/jdk21-small-young.log"))+"Recorded by g1refine: NewSize=536870912\n")
	page := wantPage([]string{"old=a.log", "new=b.log"},
		`old 1 a.log .*NewSize: 64 MB new 1 b.log .*NewSize: 512 MB`, `Findings new: \w`)
	if strings.Contains(page, "g1refine record") {
		t.Error("the page asks for recordings, which both sides are")
	}
}

// rereadsIn returns the arguments that a page offers for reading each of its runs again.
func rereadsIn(t *testing.T, page string) (all [][]string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`data-arguments="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		all = append(all, strings.Fields(strings.ReplaceAll(html.UnescapeString(match[1]), "'", "")))
	}
	return all
}

func TestAPagesCommandReadsItsOwnRun(t *testing.T) {
	t.Chdir(t.TempDir())
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for name, log := range map[string]string{
		"a/gc.log": tinyLog, "b/gc.log": read(t, testdata("awkward/two-jvms.log")),
	} {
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
