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

func TestE2EPageZoomsByMouseAndKeyboard(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.open(page)
	b.wantView(h2Start, h2End)
	part := func(s float64) float64 { return (s - h2Start) / (h2End - h2Start) }
	b.hover(pausesPlot, part(13.780))
	if got := b.wantText(readout, "mixed pause: 59.9 ms GC(143)"); strings.Contains(got, "GC(142)") {
		t.Error("the readout mixes neighbours:", got)
	}

	b.drag("#run-1-rate svg", part(12), part(16))
	b.wantView(12, 16)
	b.want(`new Set([...document.querySelectorAll(".charts .x")].map(axis => axis.textContent)).size`, "1")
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
	b.wantText(".toolbar", "The whole run")

	b.open(page + "#run-1.view=13.700_13.900")
	b.hover("#run-1-timeline svg", 0.24) // 13.748 s
	b.wantText(readout, "worker 0: 11,202 cards, 13.742 s to 13.755 s")
	b.hover("#run-1-rate svg", 0.24)
	b.wantText(readout, "worker 0: 840 cards/ms")
	b.hover("#run-1-timeline svg", 0.4) // 13.780 s
	if got := b.wantText(readout, "paused: GC(143)"); strings.Contains(got, "worker") {
		t.Error("a worker runs in a pause:", got)
	}
	b.click("[data-move=reset]")
	b.wantView(h2Start, h2End)
}

func TestE2EPageTellsAPausesStory(t *testing.T) {
	page, b := pageOf(t, caffeineLog), newBrowser(t)
	b.open(page)
	b.keep("report.png", chromedp.CaptureScreenshot())
	b.click(".worst tbody tr:nth-child(2) td:nth-child(4)")
	story := b.wantText(".stories", "GC(21): 327 ms", "228 ms", "207,329", "Spans before this pause", "worker 1")
	for line := range strings.Lines(g1refine(t, "pauses", "--gc", "21", caffeineLog).want(t, 0).stdout) {
		if label, told, _ := strings.Cut(line, "  "); label == "Found" && !strings.Contains(story, strings.TrimSpace(told)) {
			t.Errorf("the command tells %q, and the page %q", told, story)
		}
	}
	b.want(`texts(".story h3").length`, "1")
	b.keep("pause.png", chromedp.CaptureScreenshot())
	b.hover(pausesPlot, 0.93)
	b.wantText(readout, "young pause: 327 ms GC(21)", "cards in young: 228 ms", "to 80.103 s", "card budget: 20 ms")

	link, err := evaluate[string](b, "location.hash")
	must(t, err)
	b.open(page + link)
	b.wantText(".stories", "GC(21): 327 ms")
	b.want(`Math.abs($(".story:not([hidden])").getBoundingClientRect().top) < 30`, "true")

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
	b.click(".periods li:last-child a")
	b.wantView(*last.FromS, *last.ToS)
	b.click(".periods li:last-child a:last-of-type")
	b.wantText(".toolbar", "Every pause and working span here is drawn")
	b.hover(pausesPlot, 0.5)
	b.wantText(readout, "at 12")

	// The rate falls from the step on. The view has a margin of a twentieth of the stretch at each end.
	b.click(".findings a[href='#run-1-rate']")
	b.wantView(*last.ToS-1.1*(*last.ToS-*last.FromS), *last.ToS)
	b.want(`document.activeElement.id === "run-1-rate" && document.activeElement.getBoundingClientRect().top < 200`, "true")
}

func TestE2EPageLegendAndCopy(t *testing.T) {
	page, b := pageOf(t, jdk21), newBrowser(t)
	b.open(page)
	drawn := func(chart string) string {
		return `[...new Set([...document.querySelectorAll("#run-1-` + chart + ` path")].filter(p => p.getAttribute("d") && p.dataset.series < 4).map(p => p.dataset.series))].sort()`
	}
	b.want(drawn("rate"), "0,1,2,3")
	b.want(`[...document.querySelectorAll("#run-1-rate path")].every(p => getComputedStyle(p).color ===
		getComputedStyle(document.querySelectorAll("#run-1-rate .legend i")[p.dataset.series]).color)`, "true")
	b.click("#run-1-rate .legend li:nth-child(2) button")
	b.want(drawn("rate"), "0,2,3")
	b.click("#run-1-rate .legend li:nth-child(3) .only")
	b.want(drawn("rate"), "2")
	b.want(drawn("timeline"), "2")
	b.do(chromedp.Reload())
	b.want(drawn("rate"), "2")
	b.tabTo("#run-1-rate .legend li:nth-child(3) .only")
	b.do(chromedp.KeyEvent("\r"))
	b.want(drawn("timeline"), "0,1,2,3")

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
		line(100*i+20, fmt.Sprintf("Deactivated worker 0, cards: 1, refined %d, rate 500.00c/ms", 1000+i))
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
	b.want(`texts("#run-1-pauses .x span")`, labels)
	for label := range strings.SplitSeq(labels, ",") {
		if !strings.Contains(read(t, page), ">"+label+"<") {
			t.Error("without the script, the axis lacks", label)
		}
	}
	b.want(`$("#run-1-rate [data-shape=shade]").getBBox().height < 1`, "true") // of 1,000: pauses take 0.05% of the time

	b.hover(pausesPlot, 1_000_050.0/(30*86_400))
	b.wantText(readout, "900 ms")
	b.click(".worst a")
	b.wantText(".stories", "GC(5000): 900 ms")
	b.wantText(".toolbar", "Every pause and working span here is drawn")
	b.wantText("#run-1-pauses", "2026-03-13")
	b.hover("#run-1-timeline svg", 0.76) // the view is 210 s long, and the pause ends at 0.95 of it
	b.wantText(readout, "worker 0: 11,000 cards, 01:46:40.000 to 01:47:00.000")

	b.open(page + "#run-1.view=2000000_2000200")
	b.wantText(".toolbar", "holds the lines of this stretch only in steps of 1h 13m")
	b.want(`text(".notice code")`, "g1refine report -o zoom.html --from 2000000s --to 2000200s '"+log+"'")
	b.open(pageOf(t, "--from", "2000000s", "--to", "2000200s", log) + "#run-1.view=2000090_2000130")
	b.hover("#run-1-timeline svg", 0.5)
	b.wantText(readout, "worker 0: 21,001 cards")
}

func TestE2EPageByTouch(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.do(chromedp.EmulateViewport(375, 800, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.open(page + "#run-1.view=10_18")
	b.swipe(pausesPlot, [2]float64{0.25, 0.75})
	b.wantView(12, 16)
	b.swipe("#run-1-pauses .x", [2]float64{0.75, 0.5})
	b.wantView(13, 17)
	b.open(page + "#run-1.view=13_17")
	b.swipe(pausesPlot, [2]float64{0.375, 0.25}, [2]float64{0.625, 0.75})
	b.wantView(14, 16)
}

func TestE2EPagesFitAndReadWithoutTheScript(t *testing.T) {
	dir := t.TempDir()
	pages := map[string]string{
		"run": pageOf(t, "testdata/causes/pinned-jdk21.log.gz"), "runs": pageOf(t, "testdata/scenarios/jdk21-quiet.log", h2Log),
		"index": dir + "/index.html", "pauses": dir + "/pauses.html", "compare": dir + "/compare.html",
	}
	g1refine(t, "batch", "-o", dir, "testdata/tests").want(t, 0)
	g1refine(t, "report", "-o", pages["pauses"], "testdata/apps/caffeine-jdk21.gc-star.log.gz").want(t, exitNoRefinement)
	g1refine(t, "compare", "--format", "html", "-o", pages["compare"],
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
	b.click(".worst a")
	b.hover("#runs-chart-1 svg", 0.5)
	longest, err := evaluate[string](b, `Math.round(text(".worst td:nth-child(2)"))+""`)
	must(t, err)
	b.wantText(readout, "base: "+longest+" ms")

	b.open(pages["runs"])
	b.wantText("#top li", "attention", "Run 2")
	b.hover("#run-2-rate svg", 0.5)
	b.want(`document.elementFromPoint(innerWidth / 2, 10).textContent`, "Run 2: "+h2Log)

	_, err = chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(t, err)
	b.open(pages["pauses"])
	b.want(`[texts("button").length, texts(".story h3").length, $("#jvm-1-pauses path").getBBox().width > 9000]`, "0,10,true")
	b.wantText("main", "GC(21): 327 ms", "short of CPU")
	b.open(pages["run"])
	b.keep("run.pdf", chromedp.PrintToPDF())
}
