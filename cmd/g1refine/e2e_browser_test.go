//go:build e2e

package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// browser is headless Chromium. At the test's end it fails if a page asked for anything but itself.
type browser struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // chromedp keeps the browser in its context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopTimer := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1100, 1250))
	requests := chromedp.Events(ctx, network.RequestWillBeSent)
	var listener sync.WaitGroup
	listener.Go(func() {
		for request, err := range requests {
			if err != nil {
				return
			}
			if url := request.Request.URL; !strings.HasPrefix(url, "data:") && (!strings.HasPrefix(url, "file:") || !strings.Contains(url, ".html")) {
				t.Error("the page asked for", url)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopTimer()
		listener.Wait()
	})
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// want waits for a JavaScript expression to give the text.
func (b browser) want(expression, want string) {
	b.t.Helper()
	var got string
	var err error
	for range 100 {
		if got, err = chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")); err == nil && got == want {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	b.t.Errorf("%s is %q (%v), want %q", expression, got, err, want)
}

// centre scrolls to an element, and returns where its middle is.
func (b browser) centre(selector string) (x, y float64) {
	b.t.Helper()
	point, err := chromedp.Run(b.ctx, chromedp.Evaluate[[]float64](`(e => { e.scrollIntoView({block: "center"});
		const r = e.getClientRects()[0]; return [r.x + r.width / 2, r.y + r.height / 2]; })(document.querySelector("`+selector+`"))`))
	must(b.t, err)
	return point[0], point[1]
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(b.centre(selector)))
}

// keep saves a picture for people to look at, if G1REFINE_SCREENSHOTS names a directory.
func (b browser) keep(name string, picture chromedp.Action[[]byte]) {
	b.t.Helper()
	data, err := chromedp.Run(b.ctx, picture)
	if err != nil || len(data) < 10_000 {
		b.t.Errorf("%s has %d bytes: %v", name, len(data), err)
	}
	if dir := os.Getenv("G1REFINE_SCREENSHOTS"); dir != "" {
		write(b.t, filepath.Join(dir, name), string(data))
	}
}

func column(table, n string) string {
	return `[...document.querySelector("` + table + `").tBodies[0].rows].filter(r => !r.hidden).map(r => r.cells[` + n + `].textContent)`
}

func TestE2EPage(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(root)
	g1refine(t, "report", "-o", dir+"/h2.html", "testdata/scenarios/jdk21-h2-small-young.log").want(t, 0)
	g1refine(t, "report", "-o", dir+"/21.html", jdk21).want(t, 0)
	b := newBrowser(t)
	b.do(chromedp.Navigate("file://" + dir + "/h2.html"))
	b.want(`document.querySelectorAll("figure svg").length`, "6")
	b.keep("report.png", chromedp.CaptureScreenshot())
	b.keep("report.pdf", chromedp.PrintToPDF())

	b.click(".findings a")
	b.want(`document.querySelector(":target").id + document.querySelector(":target").textContent.includes("1. over-budget")`, "run-1-pausestrue")
	x, y := b.centre(":target svg")
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
	b.want(`/^near [\d.]+ s\n(.|\n)*card budget: 2 ms/.test(document.querySelector(":target .readout").innerText)`, "true")
	b.keep("report-hover.png", chromedp.CaptureScreenshot())

	b.do(chromedp.Navigate("file://" + dir + "/21.html"))
	b.click("table.sortable th:nth-child(5)")
	b.want(column("table.sortable", "4"), "124,672,155,424,170,737,368,362")

	b.do(chromedp.EmulateViewport(375, 1100, chromedp.EmulateMobile))
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(t, err)
	b.do(chromedp.Navigate("file://" + dir + "/h2.html"))
	b.want(`[document.documentElement.scrollWidth, document.querySelectorAll("th button").length, document.body.innerText.includes("does not keep up")]`, "375,0,true")
	b.keep("report-phone.png", chromedp.CaptureScreenshot())
}

func TestE2EIndex(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(root)
	g1refine(t, "batch", "-o", dir, "testdata/tests").want(t, 0)
	b := newBrowser(t)
	b.do(chromedp.EmulateViewport(1400, 1250), chromedp.Navigate("file://"+dir+"/index.html"))
	b.want(column("#runs", "2")+`[0] + " " + `+column("#runs", "2")+`.length`, "attention 13")
	b.want(column("#others", "0"), "testdata/tests/jtreg/gc/g1/TestNoLogging.jtr")
	b.keep("index.png", chromedp.CaptureScreenshot())

	b.click("#filter input")
	b.do(chromedp.KeyEvent("tworuns"))
	b.click("#runs th:nth-child(6)")
	b.want(column("#runs", "5"), "630,1,179") // from expected.json
	b.click("#runs th:nth-child(6)")
	b.want(column("#runs", "5"), "1,179,630")
	b.click("#runs tbody tr:not([hidden]) a")
	b.want(`document.querySelector("h1").textContent.includes("TestTwoRuns")`, "true")
	b.click("nav a")
	b.want(`document.title`, "G1 refinement: 13 runs")
}
