//go:build e2e

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// rowNames lists the names of the rows that the index shows.
const rowNames = `shown("#runs .name").map(cell => cell.title)`

// indexOf writes a batch of some inputs, which are relative to the repository, and returns the path of its index.
func indexOf(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	t.Chdir(root)
	g1refine(t, append([]string{"batch", "-o", dir}, args...)...).want(t, 0)
	return filepath.Join(dir, "index.html")
}

// column returns the number, from 1, of the index's column with some name.
func (b browser) column(name string) string {
	b.t.Helper()
	return b.get(fmt.Sprintf(`1 + texts("#runs thead tr:last-child th").indexOf(%q)`, name))
}

func (b browser) sortBy(name string) {
	b.t.Helper()
	b.click("#runs thead tr:last-child th:nth-child(" + b.column(name) + ")")
}

func (b browser) filter(query string) {
	b.t.Helper()
	b.run(`$("#filter input").select()`)
	b.do(chromedp.KeyEvent(query))
}

func TestE2EIndexKeepsItsView(t *testing.T) {
	page := indexOf(t, "testdata/releases/jdk21.log", "testdata/releases/jdk22.log", "testdata/tests/jtreg")
	b := newBrowser(t)
	b.open(page)
	b.wantText("#runs tbody tr", "attention")
	b.wantText("#others tbody", "testdata/tests/jtreg/gc/g1/TestNoLogging.jtr")
	b.wantText("#list", "the worst first")

	const names = `shown("#runs .name").map(cell => cell.title.split("/").at(-1))`
	b.filter("releases")
	b.sortBy("test")
	b.want(names, "jdk21.log,jdk22.log")
	b.sortBy("test")
	b.want(names, "jdk22.log,jdk21.log")
	for _, comeBack := range []func(){b.back, func() { b.click("#index") }} {
		b.click("#runs tbody a")
		b.wantText("h1", "jdk22.log")
		b.waitForScript()
		comeBack()
		b.want(names, "jdk22.log,jdk21.log")
		b.want(`$("#filter input").value`, "releases")
		b.want(`text("#order")`, "sorted by test, in reverse")
	}
	b.sortBy("test")
	b.want(`text("#order")`, "the worst first")
}

func TestE2EIndexSortsScoresAndKeepsItsPlace(t *testing.T) {
	page, b := indexOf(t, "testdata/tests", "testdata/releases"), newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 500))
	b.open(page)
	b.sortBy("cards/ms")
	b.want(`text("#order")`, "sorted by cards/ms, the lowest first")
	rates := `texts("#runs tbody td:nth-child(` + b.column("cards/ms") + `)")
		.filter(rate => rate !== "-").map(rate => Number(rate.replace(/[~,]/g, "")))`
	b.want(rates+`.every((rate, i, all) => all.length > 10 && (i === 0 || all[i - 1] <= rate))`, "true")

	b.click("#runs tbody tr:last-child a")
	b.wantText("nav", "All runs")
	b.waitForScript()
	b.click("#index")
	b.waitFor(`box("#runs tbody tr:last-child").top / innerHeight`, "a place in the window", func(got string) bool {
		return strings.HasPrefix(got, "0.")
	})
}

func TestE2EIndexFiltersByNumberSeverityAndRelease(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(testdata("scenarios"))
	logs := []string{"jdk17-one-worker.log", "jdk17-quiet.log", "jdk21-quiet.log", "jdk27-quiet.log"}
	g1refine(t, append([]string{"batch", "-o", dir}, logs...)...).want(t, 0)
	b := newBrowser(t)
	b.open(dir + "/index.html")
	for _, test := range []struct{ query, want string }{
		{"critical", logs[0]},
		{"JDK 27", logs[3]},
		{"quiet jdk 17", logs[1]},
		{"jdk21-q", logs[2]},
		{"JDK 2", ""},
		{"run 2", logs[1]},
		{"#4", logs[3]},
	} {
		b.filter(test.query)
		b.want(rowNames, test.want)
	}
	// A bare number is in names and versions too, so its run only comes first.
	b.filter("2")
	b.want(rowNames+"[0]", logs[1])
}

// The log has five benchmark cases of two forks each.
func TestE2EIndexHasARowForEachBenchmarkCase(t *testing.T) {
	page, b := indexOf(t, "testdata/harness/jmh-jdk21.txt.gz"), newBrowser(t)
	b.open(page)
	b.want(`[`+rowNames+`.length, new Set(texts("#runs .name > a")).size]`, "5,5")
	b.keep("index-jmh.png", chromedp.FullScreenshot(100))
	b.filter("run 4")
	b.click("#runs .name summary")
	b.want(`texts("#runs li a:first-child")`, "fork 1 (run 3),fork 2 (run 4)")
	b.click("#runs li:last-child a")
	b.wantText("h1", "Run 4", "fork 2")

	b.becomePhone()
	b.open(page)
	b.click("#runs .name summary")
	b.want(smallTargets, "")
	b.want(`getComputedStyle($("#runs tbody td:nth-last-child(2)"), "::before").content.trim()`, `"workers "`)
}

func TestE2EIndexOfManyRunsShowsAFewHundredAtOnce(t *testing.T) {
	dir := t.TempDir()
	for i := range 450 {
		write(t, filepath.Join(dir, fmt.Sprintf("%03d.log", i+1)), "[1.000s] Activated worker 0, current: 9\n"+
			fmt.Sprintf("[1.100s] Deactivated worker 0, cards: 1, refined 500, rate %d.00c/ms\n", 100+i))
	}
	page, b := indexOf(t, "--no-pages", dir), newBrowser(t)
	b.open(page)
	b.want(rowNames+".length", "200")

	// The order and the filter cover the rows that are not shown too.
	b.sortBy("cards/ms")
	b.sortBy("cards/ms")
	b.wantText("#runs tbody tr", "450.log", "549")
	b.filter("run 3")
	b.want(`texts("#runs .name")`, "003.log")
	b.filter("log")
	b.click("#more")
	b.want(rowNames+".length", "400")
	b.click("#more")
	b.want(`[`+rowNames+`.length, $("#more").hidden]`, "450,true")

	b.disableScripts()
	b.load(page)
	b.want(rowNames+".length", "450")
}
