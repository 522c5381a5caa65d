package main

import (
	"strings"
	"testing"
)

func TestCompareConcludesInEveryFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	sides := []string{"base=" + testdata("apps/experiment/base-*"), "young=" + testdata("apps/experiment/new-size-*")}
	for options, want := range map[string]string{
		"": "Conclusion  Trade-off", "--format json": `"conclusion": "trade-off"`,
		"--format markdown": "**Conclusion:** Trade-off",
		"--format html":     "<svg", "-o page.html": "",
	} {
		g1refine(t, append(strings.Fields("compare --from 8s "+options), sides...)...).want(t, exitDone, want)
	}
	if page := read(t, "page.html"); !strings.Contains(page, "<svg") || !strings.Contains(page, "trade-off") {
		t.Errorf("%.200s", page)
	}
}

func TestCompareSaysWhatToKeepAndWhatItCannotKnow(t *testing.T) {
	o := g1refine(
		t,
		"compare",
		"--from",
		"8s",
		"young="+testdata("apps/experiment/new-size-*"),
		"small="+testdata("apps/experiment/base-*"),
	)
	o.want(t, exitDone, "Keep young", "time paused for cards", "estimated young generation")
	deciding, others, _ := strings.Cut(o.stdout, "Figures that explain")
	if !strings.Contains(deciding, "median pause (ms)") || strings.Contains(others, "median pause (ms)") {
		t.Error("the deciding figures do not come first:", o.stdout)
	}
	if strings.Contains(deciding, "changed (") {
		t.Error("a deciding figure must be a gain, a cost or no clear change:", deciding)
	}
	g1refine(
		t,
		"compare",
		testdata("releases/jdk21.log"),
		testdata("releases/jdk22.log"),
	).want(t, exitDone, "does not log its flags")
}

func TestCompareTakesAResultOfTheFirstRelease(t *testing.T) {
	old := testdata("results/schema1.json")
	g1refine(t, "compare", old, old).want(t, exitDone, "share of time paused", "longest pause (ms)", "Too few runs")
}
