//go:build e2e

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// The values in these tests are from the logs' own lines.
const (
	// h2Log runs from 0.006 s to 19.820 s, and has:
	//	[13.742s] GC(142) Pause Young (Mixed) ... 50.841ms
	//	[13.742s] Resumed worker 0
	//	[13.755s] Paused worker 0, cards: 136858, refined 11202, rate 839.63c/ms
	//	[13.815s] GC(143) Pause Young (Mixed) ... 59.881ms
	h2Log          = "testdata/scenarios/jdk21-h2-small-young.log"
	h2Start, h2End = 0.006, 19.820
	// caffeineLog's second longest pause is GC(21): it ends at 80.103 s after 327.1 ms, of which cards cost 227.6.
	caffeineLog = "testdata/apps/caffeine-jdk21.log.gz"

	pausesPlot = "#run-1-pauses svg"
	readout    = ".readout"
)

func pageOf(t *testing.T, args ...string) string {
	t.Helper()
	t.Chdir(root)
	path := filepath.Join(t.TempDir(), "page.html")
	g1refine(t, append([]string{"report", "-o", path}, args...)...).want(t, 0)
	return path
}

// wantView waits for the toolbar to show a stretch, to within a hundredth of its length.
func (b browser) wantView(from, to float64) {
	b.t.Helper()
	b.waitFor(`text(".toolbar output").split(": ")[1]`, fmt.Sprint(from, " s to ", to, " s"), func(got string) bool {
		var gotFrom, gotTo float64
		_, err := fmt.Sscanf(got, "%f s to %f s", &gotFrom, &gotTo)
		return err == nil && math.Abs(gotFrom-from)+math.Abs(gotTo-to) < (to-from)/50
	})
}

func (b browser) wantWhole() {
	b.t.Helper()
	b.want(`$(".toolbar").hidden && $("figure.live") !== null`, "true")
}

// wantInSight waits for all of an element to be in the window, clear of the toolbar.
func (b browser) wantInSight(element string) {
	b.t.Helper()
	b.want(`(r => r.top >= 0 && r.bottom <= ($(".toolbar").hidden ? innerHeight : $(".toolbar").getBoundingClientRect().top))(`+element+`.getBoundingClientRect())`, "true")
}

func (b browser) hash() string {
	b.t.Helper()
	hash, err := evaluate[string](b, "location.hash")
	must(b.t, err)
	return hash
}

func TestE2EPageShowsBeforeItTells(t *testing.T) {
	page, b := pageOf(t, caffeineLog), newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 800))
	b.open(page)
	for _, part := range []string{".verdict", ".account", ".first", "#run-1-cost", "#run-1-workers"} {
		b.wantInSight(`$("` + part + `")`)
	}
	b.want(`texts("h2").slice(0, 2)`, "Workers,Findings")
	b.want(`document.querySelectorAll("details[open]").length`, "0")
	b.do(chromedp.EmulateViewport(1280, 1400))
	b.keep("report.png", chromedp.CaptureScreenshot())

	log := filepath.Join(t.TempDir(), "blamed.log")
	write(t, log, read(t, h2Log)+`Recorded by g1refine: store={"class":"a.Node","field":"next","share":0.9}`+"\n")
	b.open(pageOf(t, log))
	b.wantText(".account + div", "a.Node.next", "90%")
	b.want(`$(".account").offsetTop === $(".account + div").offsetTop`, "true")
}

func TestE2EPageSharesAndUndoesAZoom(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 700))
	b.open(page)
	b.click(".worst a") // a link made later must not open here
	b.drag("#run-1-backlog svg", 0.2, 0.8)
	b.wantText(".toolbar", "address is now a link")
	b.open(page + b.hash())
	b.wantInSight(`$("#run-1-backlog")`)

	b.open(page)
	b.tabTo(".plot")
	b.do(chromedp.KeyEvent("++"))
	b.wantView(7.436, 12.390) // the middle quarter
	for range 40 {
		b.do(chromedp.KeyEvent("\t"))
		b.wantInSight(`document.activeElement`)
	}
	b.back()
	b.wantWhole()

	// One of these lands on a bar, and one beside it.
	for _, part := range []float64{0.4, 0.26} {
		b.open(page + "#run-1.view=13.700_13.900")
		p := b.at(pausesPlot, part)
		b.do(chromedp.MouseClickXY(p.x, p.y), chromedp.MouseClickXY(p.x, p.y, chromedp.ClickCount(2)))
		b.wantWhole()
	}
}

func TestE2EPageZoomsByMouseAndKeyboard(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.open(page)
	b.wantWhole()
	part := func(s float64) float64 { return (s - h2Start) / (h2End - h2Start) }
	b.hover(pausesPlot, part(13.780))
	if got := b.wantText(readout, "mixed pause: 59.9 ms GC(143)"); strings.Contains(got, "GC(142)") {
		t.Error("the readout mixes neighbours:", got)
	}

	b.drag("#run-1-rate svg", part(12), part(16))
	b.wantView(12, 16)
	b.want(`new Set([...document.querySelectorAll(".live .x")].map(axis => axis.textContent)).size`, "1")
	b.drag("#run-1-rate .x", 0.5, 0.25)
	b.wantView(13, 17)
	b.back()
	b.wantView(12, 16)

	b.tabTo(".plot")
	b.do(chromedp.KeyEvent("+"))
	b.wantView(13, 15)
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	b.wantView(12.5, 14.5)
	b.do(chromedp.KeyEvent("0"))
	b.wantWhole()
	// Ctrl and the wheel must not zoom the page as well.
	b.want(`$(".plot").dispatchEvent(new WheelEvent("wheel", {ctrlKey: true, cancelable: true, deltaY: 50}))`, "false")

	b.open(page + "#run-1.view=13.700_13.900")
	b.hover("#run-1-timeline svg", 0.24) // 13.748 s
	b.wantText(readout, "worker 0: 11,202 cards, 13.742 s to 13.755 s")
	b.hover("#run-1-rate svg", 0.24)
	b.wantText(readout, "worker 0: 840 cards/ms")
	b.hover("#run-1-timeline svg", 0.4) // 13.780 s
	if got := b.wantText(readout, "pause: GC(143)"); strings.Contains(got, "worker") {
		t.Error("a worker runs in a pause:", got)
	}
	for _, part := range []float64{0.3, 0.4, 0.56} { // all inside GC(143), which logs "actual: 133743"
		b.hover("#run-1-backlog svg", part)
		b.wantText(readout, "found by a pause: 133,743 pending cards GC(143)")
	}
	b.do(chromedp.EmulateViewport(700, 1250))
	b.hover(pausesPlot, 0.4)
	b.wantText(readout, "mixed pause: 59.9 ms GC(143)")
	b.click(".toolbar button")
	b.wantWhole()
}

func TestE2EPageTellsAPausesStory(t *testing.T) {
	page, b := pageOf(t, caffeineLog), newBrowser(t)
	b.open(page)
	b.click(".worst tbody tr:nth-child(2) td:nth-child(4)")
	story := b.wantText(".stories", "GC(21): 327 ms", "228 ms", "207,329")
	for line := range strings.Lines(g1refine(t, "pauses", "--gc", "21", caffeineLog).want(t, 0).stdout) {
		if label, told, _ := strings.Cut(line, "  "); label == "Found" && !strings.Contains(story, strings.TrimSpace(told)) {
			t.Errorf("the command tells %q, and the page %q", told, story)
		}
	}
	b.want(`texts(".story h3").length`, "1")
	b.keep("pause.png", chromedp.CaptureScreenshot())
	b.hover(pausesPlot, 0.93)
	b.wantText(readout, "young pause: 327 ms GC(21)", "pending cards: 228 ms", "to 80.103 s", "budget for pending cards: 20 ms")

	b.open(page + b.hash())
	b.wantText(".stories", "GC(21): 327 ms")
	b.wantInSight(`$("#run-1-pauses")`)
	b.wantInSight(`$(".story:not([hidden])")`)

	// The pause before, by keyboard. It is not among the worst.
	b.tabTo("#run-1-pauses .plot")
	b.do(chromedp.KeyEvent(kb.ArrowRight, chromedp.KeyModifiers(chromedp.ModifierShift)))
	b.wantText(readout, "GC(20)")
	b.do(chromedp.KeyEvent("\r"))
	b.wantText(".stories", "g1refine pauses --gc 20 "+caffeineLog)

	b.open(page + "#run-1.view=79.000_81.000")
	b.click(pausesPlot) // 80 s
	b.wantText(".stories", "GC(21): 327 ms")
}

// The load in caffeineLog steps up at 120 s.
func TestE2EPageZoomsToAPeriodAndAFinding(t *testing.T) {
	page, b := pageOf(t, caffeineLog), newBrowser(t)
	periods := load(t, g1refine(t, "diagnose", "--format", "json", caffeineLog).stdout).Runs[0].Periods
	last := periods[len(periods)-1]
	b.open(page)
	b.want(`document.querySelectorAll("#run-1-rate .bands span").length`, fmt.Sprint(len(periods)))
	b.click(".rows tbody tr:last-child")
	b.wantView(*last.FromS, *last.ToS)
	b.want(`$("#run-1-rate .bands span:last-child").offsetWidth / $("#run-1-rate .bands").offsetWidth > 0.99`, "true")

	// The rate falls from the step on.
	b.click(".findings a[href='#run-1-rate']")
	b.want(`document.activeElement.id`, "run-1-rate")
	b.wantInSight(`$("#run-1-rate")`)
	b.hover("#run-1-rate svg", 0.1)
	b.wantText(readout, "at 12")
}

func TestE2EPageLegendAndCopy(t *testing.T) {
	page, b := pageOf(t, jdk21), newBrowser(t)
	b.open(page)
	colours := func(chart string) string {
		return `[...new Set([...document.querySelectorAll("#run-1-` + chart + ` path:not([data-shape=shade], [style*='#222222'])")]
			.filter(p => p.getAttribute("d")).map(p => p.style.getPropertyValue("--light")))].sort()`
	}
	b.want(colours("rate"), "#0072b2,#00b3a4,#06305c,#7fa800")
	b.click("#run-1-rate .legend [data-name='worker 1'] button")
	b.do(chromedp.Reload())
	b.want(colours("rate"), "#0072b2,#00b3a4,#06305c")
	b.want(colours("timeline"), "#0072b2,#00b3a4,#06305c")

	b.click("[data-key='run-1.workers'] th:nth-child(5)")
	b.want(`texts("[data-key='run-1.workers'] tbody td:nth-child(5)")`, "124,672,155,424,170,737,368,362") // from expected.json

	b.open(pageOf(t, h2Log))
	b.tabTo(".copyable button")
	b.do(chromedp.KeyEvent("\r"))
	b.wantText(".copyable", "-XX:", "Copied")
	b.want(`(document.body.prepend(document.createElement("textarea")), $("textarea").focus(), true)`, "true")
	b.do(chromedp.KeyEvent(kb.Insert, chromedp.KeyModifiers(chromedp.ModifierShift)))
	b.want(`$("textarea").value === $(".copyable code").textContent`, "true")
}

// monthLog has a span every 100 s for 30 days and a pause after every other, all alike but for GC(5000).
func monthLog() string {
	var log strings.Builder
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.FixedZone("", 2*3600))
	line := func(s int, text string) {
		fmt.Fprintf(&log, "[%s][%d.000s] %s\n", start.Add(time.Duration(s)*time.Second).Format("2006-01-02T15:04:05.000-0700"), s, text)
	}
	for i := range 30 * 864 {
		line(100*i, "Activated worker 0, current: 9")
		line(100*i+20, fmt.Sprintf("Deactivated worker 0, cards: 1, refined %d, rate 500.00c/ms", 10_000_000+i))
		if i%2 == 0 {
			ms := map[bool]int{false: 100, true: 900}[i == 10_000]
			line(100*i+50, fmt.Sprintf("GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) %d.000ms", i/2, ms))
		}
	}
	return log.String()
}

func TestE2EPageOfAMonth(t *testing.T) {
	log := filepath.Join(t.TempDir(), "a month.log")
	write(t, log, monthLog())
	page, b := pageOf(t, log), newBrowser(t)
	b.open(page)
	labels := "Mar 6,Mar 11,Mar 16,Mar 21,Mar 26,Mar 31"
	b.want(`texts("#run-1-timeline .x span")`, labels)
	for label := range strings.SplitSeq(labels, ",") {
		if !strings.Contains(read(t, page), ">"+label+"<") {
			t.Error("without the script, the axis lacks", label)
		}
	}

	b.hover(pausesPlot, 1_000_050.0/(30*86_400))
	b.wantText(readout, "900 ms")
	b.click(".worst a")
	b.wantText(".stories", "GC(5000): 900 ms")
	b.wantText(".toolbar", "Every pause and span here is drawn")
	b.wantText("#run-1-timeline", "2026-03-13")
	b.hover("#run-1-timeline svg", 0.76) // the view is 210 s long, and the pause ends at 0.95 of it
	b.wantText(readout, "worker 0: 10,010,000 cards, 01:46:40.000 to 01:47:00.000")

	b.open(page + "#run-1.view=2000000_2000200")
	b.wantText(".toolbar", "holds this stretch only in steps of 1h 13m")
	b.want(`text(".notice code")`, "g1refine report -o zoom.html --from 2000000s --to 2000200s '"+log+"'")
	b.open(pageOf(t, "--from", "2000000s", "--to", "2000200s", log) + "#run-1.view=2000090_2000130")
	b.hover("#run-1-timeline svg", 0.5)
	b.wantText(readout, "worker 0: 10,020,001 cards")
}

func TestE2EPagesKeepNamesAsText(t *testing.T) {
	const name = `<img src=x onerror=alert(1)>"'&amp;{{.}}`
	dir := t.TempDir()
	log := filepath.Join(dir, name+".log")
	write(t, log, read(t, jdk21))
	g1refine(t, "batch", "-o", dir+"/out", log).want(t, 0)
	g1refine(t, "compare", "-o", dir+"/compare.html", `</script><img src>=`+log, "b="+jdk21).want(t, 0)
	b := newBrowser(t)
	for page, text := range map[string]string{pageOf(t, log): name, dir + "/out/index.html": name, dir + "/compare.html": "</script><img src>"} {
		b.open(page)
		b.wantText("main", text)
		b.want(`document.images.length`, "0")
	}
	b.open(dir + "/compare.html")
	b.hover("#chart-1 svg", 0.5)
	b.wantText(readout, "</script><img src>: ")
}

func TestE2EPageByTouch(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.do(chromedp.EmulateViewport(375, 800, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.open(page + "#run-1.view=10_18")
	b.swipe(pausesPlot, [2]float64{0.25, 0.75})
	b.wantView(12, 16)
	b.swipe("#run-1-timeline .x", [2]float64{0.75, 0.5})
	b.wantView(13, 17)
	b.open(page + "#run-1.view=13_17")
	b.swipe(pausesPlot, [2]float64{0.375, 0.25}, [2]float64{0.625, 0.75})
	b.wantView(14, 16)

	b.open(page + "#run-1.view=13.700_13.900")
	b.at(pausesPlot, 0.4)
	top, err := evaluate[string](b, `$("#run-1-pauses").getBoundingClientRect().top + ""`)
	must(t, err)
	b.swipe(pausesPlot, [2]float64{0.4, 0.4})
	b.wantText(readout, "GC(143)")
	b.wantText(".stories", "GC(143)")
	b.want(`$("#run-1-pauses").getBoundingClientRect().top`, top)
	b.want(`$(".readout").getBoundingClientRect().top >= $("#run-1-pauses .plot").getBoundingClientRect().bottom`, "true")
}

func TestE2EPagesFitAndReadWithoutTheScript(t *testing.T) {
	dir := t.TempDir()
	pages := map[string]string{
		"run": pageOf(t, "testdata/causes/pinned-jdk21.log.gz"), "runs": pageOf(t, "testdata/scenarios/jdk21-quiet.log", h2Log),
		"index": dir + "/index.html", "pauses": dir + "/pauses.html", "compare": dir + "/compare.html",
	}
	g1refine(t, "batch", "-o", dir, "testdata/tests").want(t, 0)
	g1refine(t, "report", "-o", pages["pauses"], "testdata/apps/caffeine-jdk21.gc-star.log.gz").want(t, exitNoRefinement)
	g1refine(t, "compare", "--from", "8s", "-o", pages["compare"],
		"base=testdata/apps/experiment/base-*", "new-size=testdata/apps/experiment/new-size-*").want(t, 0)
	b := newBrowser(t)
	for name, page := range pages {
		for width, theme := range map[int64]string{375: "dark", 1280: "light"} {
			b.setTheme(theme)
			b.do(chromedp.EmulateViewport(width, 1000))
			b.open(page)
			b.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
			b.want(`innerWidth < 1280 || [...document.querySelectorAll(".scroll")].every(box => box.scrollWidth <= box.clientWidth)`, "true")
			b.want(`getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)"`, fmt.Sprint(theme == "light"))
			b.keep(name+"-"+theme+".png", chromedp.FullScreenshot(100))
		}
	}

	b.open(pages["compare"])
	b.want(`texts(".x-label").at(-1) + " from " + text(".x span")`, "uptime, s from 10")
	b.wantText(".verdict", "Keep ")
	b.wantText("main", "not record")
	b.wantText(".command", "g1refine record -o gc.log --", "Copy")
	b.hover("#chart-1 svg", 0.5)
	b.wantText(readout, "base:", "new-size:")

	b.open(pages["runs"])
	b.wantText("#top li", "attention", "Run 2")
	b.hover("#run-2-rate svg", 0.5)
	b.want(`document.elementFromPoint(innerWidth / 2, 10).textContent`, "Run 2: "+h2Log)
	b.open(pages["runs"] + "#run-2.pause=GC(3)")
	b.wantText("#run-2 .stories", "g1refine pauses --gc 3 --run 2 ")

	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(t, err)
	b.open(pages["pauses"])
	b.want(`[texts("button").length, texts(".story h3").length, $("#run-1-pauses path").getBBox().width > 9000]`, "0,10,true")
	b.wantText("main", "GC(21): 327 ms", "short of CPU")
	b.wantText(".first code", "-Xlog:gc", "gc+phases=debug")
	b.open(pages["run"])
	b.keep("run.pdf", chromedp.PrintToPDF())
}
