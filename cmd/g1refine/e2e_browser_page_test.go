//go:build e2e

package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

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

// wantInSight waits for all of an element to be in the window, and clear of the toolbar.
func (b browser) wantInSight(selector string) {
	b.t.Helper()
	const floor = `Math.min(innerHeight, $(".toolbar").hidden ? Infinity : box(".toolbar").top)`
	b.want(fmt.Sprintf("box(%q).top >= 0 && box(%[1]q).bottom <= %s", selector, floor), "true")
}

// link waits until the address has the reader's place, and returns the part from the # on.
func (b browser) link() string {
	b.t.Helper()
	b.want(`(fields => Math.abs(box("#" + fields.get("at")).top - fields.get("y") * innerHeight) < 2)(
		new URLSearchParams(location.hash.slice(1)))`, "true")
	return b.get("location.hash")
}

func TestE2EPageShowsBeforeItTells(t *testing.T) {
	page, b := pageOf(t, caffeineLog), newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 800))
	b.open(page)
	for _, part := range []string{".what-is-a-card", ".verdict", ".cost", ".first", "#run-1-cost", "#run-1-workers"} {
		b.wantInSight(part)
	}
	b.wantText(".what-is-a-card", "A card is")
	b.wantText("#run-1-application figcaption", "(CPUs)")
	b.wantText("#run-1-workers figcaption", "(CPUs)")
	b.wantText("main", "g1refine blame --pid PID", "g1refine tune -o ")
	b.want(`texts("h2").slice(0, 2)`, "Refinement,Findings")
	b.want(`shown("details[open]").length`, "0")
	b.do(chromedp.EmulateViewport(1280, 1080))
	b.keep("report.png", chromedp.CaptureScreenshot())
}

func TestE2EPageNamesTheChartsThatItLacks(t *testing.T) {
	page, b := pageOf(t, "testdata/releases/jdk11.log"), newBrowser(t)
	b.open(page)
	b.want(`texts(".missing dt")`, "")
	b.click(".missing summary")
	b.want(`texts(".missing dt")`,
		"Application threads refining cards,Cards dirtied and refined,Measured CPU use,Time until the next GC pause")
	b.wantText(".missing", "Before JDK 15", "Before JDK 20", "g1refine record -o gc.log --pid PID")
}

func TestE2EPageNeverCutsOffBlamesTable(t *testing.T) {
	const owner = "org.apache.catalina.session.AnExceptionallyLongNameForAStandardSessionImplementation"
	const store = `{"class":"java.util.concurrent.ConcurrentHashMap$Node","field":"val","share":0.9,"margin":0.01,` +
		`"owners":[{"class":"` + owner + `","field":"items","share":1,` +
		`"values":[{"class":"java.util.Date","share":1}]}]}`
	log := filepath.Join(t.TempDir(), "blamed.log")
	write(t, log, read(t, filepath.Join(root, h2Log))+"Recorded by g1refine: store="+store+"\n")
	page, b := pageOf(t, log), newBrowser(t)
	b.open(page)
	b.click(".stores summary")
	for _, width := range []int64{320, 375, 701, 900, 1280} {
		b.do(chromedp.EmulateViewport(width, 1000))
		b.wantText(".stores td", "Implementation.items")
		b.wantText(".stores", "90%", "Date", owner, "ConcurrentHashMap$Node.val")
		b.want(`$(".stores .scroll").scrollWidth <= $(".stores .scroll").clientWidth`, "true")
		b.want(`shown(".stores *").every(e => e.getBoundingClientRect().right <= innerWidth)`, "true")
		b.keep(fmt.Sprintf("blame-%d.png", width), chromedp.CaptureScreenshot())
	}
}

func TestE2EPageShowsTheTimeStoppedInAFullGC(t *testing.T) {
	log := filepath.Join(t.TempDir(), "full.log")
	write(t, log, `[0.000s] Activated worker 0, current: 9
[1.000s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) 10.000ms
[8.000s] GC(1) Pause Full (System.gc()) 90M->10M(99M) 5000.000ms
[10.000s] GC(2) Pause Young (Normal) (G1 Evacuation Pause) 20M->11M(99M) 10.000ms
`)
	page, b := pageOf(t, log), newBrowser(t)
	b.open(page)
	b.hover("#run-1-cost svg", 0.55)
	b.wantText(readout, "all GC pauses: 100% of the time")
	b.hover("#run-1-heap svg", 0.55)
	b.wantText(readout, "before a pause: 90 MB GC(1)", "after a pause: 10 MB")
	b.hover("#run-1-allocation svg", 0.9) // 10 MB in the 2 s from one pause's end to the next
	b.wantText(readout, "5 MB/s")
	b.wantText(".stories", "GC(1)", "90 MB in use before, 10 MB after")
}

func TestE2EPageLinkOpensWhereItsSenderWas(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 700))
	b.open(page)
	// The sender zooms in on the first chart and looks at the glossary, but then reads a finding.
	b.drag("#run-1-cost svg", 0.2, 0.8)
	b.wantText(".toolbar", "address is now a link")
	b.click(".what-is-a-card a")
	b.want(`location.hash.includes("at=terms")`, "true")
	b.click(".findings summary")
	b.want(`location.hash.includes("open=run-1-finding")`, "true")
	link, top := b.link(), b.get(`Math.round(box(".findings").top)`)
	b.open(page + link)
	b.want(`Math.abs(box(".findings").top - `+top+`) < 2 && $(".findings details").open`, "true")
	b.wantView(h2Start+0.2*(h2End-h2Start), h2Start+0.8*(h2End-h2Start))

	// The chart that the sender used is in sight in a window of another size too.
	b.drag("#run-1-backlog svg", 0.2, 0.8)
	link = b.link()
	b.do(chromedp.EmulateViewport(600, 900))
	b.open(page + link)
	b.wantInSight("#run-1-backlog .plot")

	// A link from the top of the page opens there.
	b.run("scrollTo(0, 0)")
	b.want(`location.hash.includes("at=")`, "false")
}

func TestE2EPageUndoesAZoom(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.do(chromedp.EmulateViewport(1280, 700))
	b.open(page)
	b.tabTo(".plot")
	b.do(chromedp.KeyEvent("++"))
	b.wantView(7.436, 12.390) // This is the middle quarter.
	for range 30 {
		b.do(chromedp.KeyEvent("\t"))
		b.wantInSight(":focus")
	}
	b.back()
	b.wantWhole()
}

func TestE2EPageDoubleClickKeepsTheChosenPause(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	// The first of these lands on the bar of GC(143), and the second beside it.
	for _, part := range []float64{0.4, 0.26} {
		b.open(page + "#run-1.view=13.700_13.900&run-1.pause=GC(7)")
		p := b.at(pausesPlot, part)
		b.do(chromedp.MouseClickXY(p.x, p.y), chromedp.MouseClickXY(p.x, p.y, chromedp.ClickCount(2)))
		b.wantWhole()
		b.want(`text(".chosen-pause")`, "GC(7)")
	}
}

func TestE2EPageMarksTheChosenPause(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.open(page + "#run-1.view=13.700_13.900")
	// GC(142) lasts from 13.691 s to 13.742 s, and GC(143) from 13.755 s to 13.815 s.
	const markedRange = `[box(".chosen-pause").left, box(".chosen-pause").right].map(x =>
		(13.7 + 0.2 * (x - box("#run-1-pauses svg").left) / box("#run-1-pauses svg").width).toFixed(3))`
	for _, pause := range []struct {
		part        float64
		name, times string
	}{{0.1, "GC(142)", "13.700,13.742"}, {0.4, "GC(143)", "13.755,13.815"}} {
		p := b.at(pausesPlot, pause.part)
		b.do(chromedp.MouseClickXY(p.x, p.y))
		b.want(`text(".chosen-pause")`, pause.name)
		b.want(markedRange, pause.times)
	}
	b.wantText(".worst .chosen", "GC(143)")
	b.open(page + "#run-1.view=1_2&run-1.pause=GC(143)")
	b.want(`shown(".chosen-pause").length`, "0")
}

func TestE2EPageHidesAWorkersTicksWithIt(t *testing.T) {
	var text strings.Builder
	for i := range 400 {
		rate := 500
		if i == 101 {
			rate = 70_000
		}
		fmt.Fprintf(&text, "[%d.000s] Activated worker %d, current: 9\n", i, i%2)
		fmt.Fprintf(&text, "[%d.100s] Deactivated worker %d, cards: 1, refined 500, rate %d.00c/ms\n", i, i%2, rate)
	}
	log := filepath.Join(t.TempDir(), "spike.log")
	write(t, log, text.String())
	page, b := pageOf(t, log), newBrowser(t)
	b.open(page)
	const ticks = `shown("#run-1-rate path[style*='#222222']").filter(path => path.getAttribute("d")).length`
	b.want(ticks, "1")
	b.click("#run-1-rate .legend li:nth-child(1) button")
	b.want(`location.hash.includes("hide=worker+0") && `+ticks, "1")
	b.click("#run-1-rate .legend li:nth-child(2) button") // The spike is worker 1's.
	b.want(ticks, "0")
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
		b.wantText(readout, "when a pause began: 133,743 cards GC(143)")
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
	const heap = "611 MB in use before, 514 MB after"
	told := g1refine(t, "pauses", "--gc", "21", caffeineLog).want(t, 0).stdout
	if !strings.Contains(told, heap) || !strings.Contains(story, heap) {
		t.Errorf("the command tells %q, and the page %q", told, story)
	}
	b.want(`texts(".story h3").length`, "1")
	b.wantInSight(".story:not([hidden])")
	b.do(chromedp.EmulateViewport(1280, 950))
	b.run(`$("#run-1-pauses").scrollIntoView()`)
	b.keep("pause.png", chromedp.CaptureScreenshot())
	b.hover(pausesPlot, 0.93)
	b.wantText(
		readout,
		"young pause: 327 ms GC(21)",
		"scanning cards not yet refined: 228 ms",
		"to 80.103 s",
		"budget for cards not yet refined: 20 ms",
	)

	b.run(`$("#run-1-pauses").scrollIntoView()`)
	b.open(page + b.link())
	b.wantText(".stories", "GC(21): 327 ms")
	b.wantInSight("#run-1-pauses")
	b.wantInSight(".story:not([hidden]) h3")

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
	b.wantInSight("#run-1-rate")
	b.hover("#run-1-rate svg", 0.1)
	b.wantText(readout, "at 12")
}

func TestE2EPageLegendAndCopy(t *testing.T) {
	page, b := pageOf(t, jdk21), newBrowser(t)
	b.open(page)
	colours := func(chart string) string {
		return `[...new Set(shown("#run-1-` + chart + ` path:not([style*='#777777'], [style*='#222222'])")
			.filter(p => p.getAttribute("d")).map(p => p.style.getPropertyValue("--light")))].sort()`
	}
	b.want(colours("rate"), "#0072b2,#00b3a4,#06305c,#7fa800")
	b.click("#run-1-rate .legend li:nth-child(2) button")
	b.do(chromedp.Reload())
	b.waitForScript()
	b.want(colours("rate"), "#0072b2,#00b3a4,#06305c")
	b.want(colours("timeline"), "#0072b2,#00b3a4,#06305c")

	b.click("[data-key='run-1.workers'] tr:last-child th:nth-child(3)")
	const cards = `texts("[data-key='run-1.workers'] tbody td:nth-child(3)").join(" ")`
	b.want(cards, "124,672 155,424 170,737 368,362") // These are from expected.json.

	b.open(pageOf(t, h2Log))
	b.tabTo(".copyable button")
	b.do(chromedp.KeyEvent("\r"))
	b.wantText(".copyable", "Copied")
	b.run(`document.body.prepend(document.createElement("textarea")), $("textarea").focus()`)
	b.do(chromedp.KeyEvent(kb.Insert, chromedp.KeyModifiers(chromedp.ModifierShift)))
	b.want(`$("textarea").value === $(".copyable code").textContent`, "true")
}

// monthLog has a span every 100 s for 30 days and a pause after every other, all alike but for GC(5000).
func monthLog() string {
	var log strings.Builder
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.FixedZone("", 2*3600))
	line := func(s int, text string) {
		date := start.Add(time.Duration(s) * time.Second).Format("2006-01-02T15:04:05.000-0700")
		fmt.Fprintf(&log, "[%s][%d.000s] %s\n", date, s, text)
	}
	for i := range 30 * 864 {
		line(100*i, "Activated worker 0, current: 9")
		line(100*i+20, fmt.Sprintf("Deactivated worker 0, cards: 1, refined %d, rate 500.00c/ms", 10_000_000+i))
		if i%2 == 0 {
			ms := 100
			if i == 10_000 {
				ms = 900
			}
			const pause = "GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 9M->1M(9M) %d.000ms"
			line(100*i+50, fmt.Sprintf(pause, i/2, ms))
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
	b.want(`texts("#run-1-timeline .x b")`, labels)
	for label := range strings.SplitSeq(labels, ",") {
		if !strings.Contains(read(t, page), ">"+label+"<") {
			t.Error("without the script, the axis lacks", label)
		}
	}

	b.hover(pausesPlot, 1_000_050.0/(30*86_400))
	b.wantText(readout, "900 ms")
	b.click(".worst a")
	b.wantText(".stories", "GC(5000): 900 ms")
	b.wantText(".toolbar", "Every pause and burst of work here is drawn")
	b.wantText("#run-1-timeline", "2026-03-13")
	b.hover("#run-1-timeline svg", 0.76) // the view is 210 s long, and the pause ends at 0.95 of it
	b.wantText(readout, "worker 0: 10,010,000 cards, 01:46:40.000 to 01:47:00.000")

	b.open(page + "#run-1.view=2000000_2000200")
	b.wantText(".toolbar", "holds this range of time only in steps of 1h 13m")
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
	for page, text := range map[string]string{
		pageOf(t, log):          name,
		dir + "/out/index.html": name,
		dir + "/compare.html":   "</script><img src>",
	} {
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
	b.becomePhone()
	b.open(page + "#run-1.view=10_18")
	b.swipe(pausesPlot, [2]float64{0.25, 0.75})
	b.wantView(12, 16)
	b.swipe("#run-1-timeline .x", [2]float64{0.5, 0.25})
	b.wantView(13, 17)
	b.open(page + "#run-1.view=13_17")
	b.swipe(pausesPlot, [2]float64{0.375, 0.25}, [2]float64{0.625, 0.75})
	b.wantView(14, 16)

	b.open(page + "#run-1.view=13.700_13.900")
	b.at(pausesPlot, 0.4)
	top := b.get(`box("#run-1-pauses").top`)
	b.swipe(pausesPlot, [2]float64{0.4, 0.4})
	b.wantText(readout, "GC(143)")
	b.wantText(".stories", "GC(143)")
	b.want(`box("#run-1-pauses").top`, top)
	b.want(`box(".readout").top >= box("#run-1-pauses .plot").bottom`, "true")
}

// smallTargets lists what can be tapped but is smaller than a fingertip.
const smallTargets = `shown("a, button, summary, input, .live .x")
	.filter(e => e.offsetHeight < 44 || e.offsetWidth < 44).map(e => e.outerHTML.slice(0, 100))`

func TestE2EPageOnAPhoneCoversNothingAndHasLargeTargets(t *testing.T) {
	page, b := pageOf(t, h2Log), newBrowser(t)
	b.becomePhone()
	b.open(page + "#run-1.view=13.700_13.900&at=run-1-pauses")
	b.want(`box(".stories").top < innerHeight && box(".toolbar").top > box(".stories").bottom`, "true")
	const floating = `shown("main :not(table *)").filter(e => /sticky|fixed/.test(getComputedStyle(e).position))`
	b.want(floating, "")
	b.want(smallTargets, "")
	b.keep("phone-pause.png", chromedp.CaptureScreenshot())
	b.swipe("#run-1-timeline .x-label button", [2]float64{0.5, 0.5})
	b.wantWhole()
}

func TestE2EPagesFitAndReadWithoutTheScript(t *testing.T) {
	dir := t.TempDir()
	pages := map[string]string{
		"run":   pageOf(t, "testdata/causes/pinned-jdk21.log.gz"),
		"runs":  pageOf(t, "testdata/scenarios/jdk21-quiet.log", h2Log),
		"index": dir + "/index.html", "pauses": dir + "/pauses.html", "compare": dir + "/compare.html",
	}
	g1refine(t, "batch", "-o", dir, "testdata/tests").want(t, 0)
	const onlyPauses = "testdata/apps/caffeine-jdk21.gc-star.log.gz"
	g1refine(t, "report", "-o", pages["pauses"], onlyPauses).want(t, exitNoRefinement)
	g1refine(t, "compare", "--from", "8s", "-o", pages["compare"],
		"base=testdata/apps/experiment/base-*", "new-size=testdata/apps/experiment/new-size-*").want(t, 0)
	b := newBrowser(t)
	for name, page := range pages {
		for width, theme := range map[int64]string{375: "dark", 1280: "light"} {
			b.setTheme(theme)
			b.do(chromedp.EmulateViewport(width, 1000))
			b.open(page)
			b.want(`document.documentElement.scrollWidth <= innerWidth`, "true")
			b.want(`innerWidth < 1280 || shown(".scroll").every(e => e.scrollWidth <= e.clientWidth)`, "true")
			const isWhite = `getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)"`
			b.want(isWhite, fmt.Sprint(theme == "light"))
			b.keep(name+"-"+theme+".png", chromedp.FullScreenshot(100))
		}
	}

	b.do(chromedp.EmulateViewport(1280, 1000))
	b.open(pages["compare"])
	b.want(`texts(".x-label span").at(-1) + " from " + text(".x b")`, "time since the JVM started (s) from 10")
	b.hover("#chart-1 svg", 0.5)
	b.wantText(readout, "base:", "new-size:")

	b.open(pages["runs"])
	b.wantText("#top li", "Needs attention", "Run 2")
	b.hover("#run-2-rate svg", 0.5)
	const barAtTop = `document.elementFromPoint(innerWidth / 2, 10).closest(".whereabouts").textContent`
	b.want(barAtTop, "Needs attention Run 2: "+h2Log+" All runs")
	b.open(pages["runs"] + "#run-2.pause=GC(3)")
	b.wantText("#run-2 .stories", "g1refine pauses --gc 3 --run 2 ")

	b.disableScripts()
	b.load(pages["pauses"])
	b.want(
		`[texts("button").length, texts(".story h3").length, $("#run-1-pauses path").getBBox().width > 1400]`,
		"0,10,true",
	)
	b.wantText("main", "GC(21): 327 ms", "MB in use before")
	b.wantText(".first code", "-Xlog:gc", "gc+phases=debug")
	b.load(pages["run"])
	b.keep("run.pdf", chromedp.PrintToPDF())
}
