//go:build e2e

package main

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestE2EIndexKeepsItsView(t *testing.T) {
	const rates, filter = `texts("#runs td:nth-child(9)")`, `$("#filter input").value`
	dir := t.TempDir()
	t.Chdir(root)
	g1refine(t, "batch", "-o", dir, "testdata/tests").want(t, 0)
	b := newBrowser(t)
	b.open(dir + "/index.html")
	b.wantText("#runs tbody tr", "attention")
	b.wantText("#others tbody", "testdata/tests/jtreg/gc/g1/TestNoLogging.jtr")

	b.click("#filter input")
	b.do(chromedp.KeyEvent("tworuns"))
	b.click("#runs th:nth-child(9)")
	b.want(rates, "630,1,179") // from expected.json
	b.click("#runs th:nth-child(9)")
	b.want(rates, "1,179,630")
	for _, comeBack := range []func(){b.back, func() { b.click("#index") }} {
		b.click("#runs tbody tr:not([hidden]) a")
		b.wantText("h1", "TestTwoRuns")
		b.want(`document.readyState`, "complete")
		comeBack()
		b.want(rates, "1,179,630")
		b.want(filter, "tworuns")
	}
}

func TestE2EIndexSortsScoresAndKeepsItsPlace(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(root)
	g1refine(t, "batch", "-o", dir, "testdata/tests", "testdata/scenarios").want(t, 0)
	b := newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 500))
	b.open(dir + "/index.html")
	b.click("#runs th:last-child")
	b.want(`(s => s.length > 1 && s.every((n, i) => i === 0 || s[i - 1] <= n) && !$("#runs th:last-child").matches(".text"))(
		texts("#runs td:last-child").filter(s => s !== "-").map(s => parseFloat(s.replaceAll(",", ""))))`, "true")
	b.click("#runs tbody tr:last-child a")
	b.wantText("nav", "All runs")
	b.want(`document.readyState`, "complete")
	b.click("#index")
	b.want(`(r => r.top >= 0 && r.bottom <= innerHeight + 1)($("#runs tbody tr:last-child").getBoundingClientRect())`, "true")
}

func TestE2EIndexFiltersBySeverityAndRelease(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(testdata("scenarios"))
	g1refine(t, "batch", "-o", dir, "jdk17-one-worker.log", "jdk17-quiet.log", "jdk21-quiet.log", "jdk27-quiet.log").want(t, 0)
	b := newBrowser(t)
	for query, want := range map[string]string{
		"critical": "jdk17-one-worker.log", "JDK 27": "jdk27-quiet.log", "quiet jdk 17": "jdk17-quiet.log", "jdk21-q": "jdk21-quiet.log", "JDK 2": "",
	} {
		b.open(dir + "/index.html")
		b.tabTo("#filter input")
		b.do(chromedp.KeyEvent(query))
		b.want(`texts("#runs .name > a")`, want)
	}
}
