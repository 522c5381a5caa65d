//go:build e2e

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// browser is headless Chromium. It fails the test if a page asks for anything but itself, or if its script throws.
type browser struct {
	t   *testing.T
	ctx context.Context //nolint:containedctx // chromedp keeps the browser in its context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	options := append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stopTimer := context.WithTimeout(context.Background(), 15*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 1250))
	requests := chromedp.Events(ctx, network.RequestWillBeSent)
	var listener sync.WaitGroup
	listener.Go(func() {
		for request, err := range requests {
			if err != nil {
				return
			}
			url := request.Request.URL
			isPage := strings.HasPrefix(url, "file:") && strings.Contains(url, ".html")
			if !isPage && !strings.HasPrefix(url, "data:") {
				t.Error("the page asked for", url)
			}
		}
	})
	exceptions := chromedp.Events(ctx, runtime.ExceptionThrown)
	listener.Go(func() {
		for exception, err := range exceptions {
			if err != nil {
				return
			}
			t.Error("the script failed:", exception.ExceptionDetails.Exception.Description)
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

// load loads a page anew, even if the one at hand differs only after the #.
func (b browser) load(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate("data:,"), chromedp.Navigate("file://"+path))
}

// open loads a page, and waits for its script to start.
func (b browser) open(path string) {
	b.t.Helper()
	b.load(path)
	b.waitForScript()
}

func (b browser) waitForScript() {
	b.t.Helper()
	b.want(`$("html").className`, "interactive")
}

// run evaluates an expression for its effect.
func (b browser) run(expression string) {
	b.t.Helper()
	_, err := evaluate[bool](b, "("+expression+", true)")
	must(b.t, err)
}

// get returns an expression's value as text.
func (b browser) get(expression string) string {
	b.t.Helper()
	text, err := evaluate[string](b, "String("+expression+")")
	must(b.t, err)
	return text
}

// becomePhone makes the window a phone's, with touch in place of a mouse.
func (b browser) becomePhone() {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(375, 800, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// helpers are functions that the tests' expressions can use.
const helpers = `
	const $ = selector => document.querySelector(selector);
	const box = selector => $(selector).getBoundingClientRect();
	const text = selector => $(selector).innerText.replace(/\s+/g, " ").trim();
	const shown = selector => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility());
	const texts = selector => shown(selector).map(e => e.textContent.trim());`

func evaluate[T any](b browser, expression string) (T, error) {
	script := "(async () => {" + helpers + "return " + expression + "})()"
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// waitFor waits until an expression's text passes, and returns that text. The time limit is long, for the sake of
// busy machines. A page that works never reaches it.
func (b browser) waitFor(expression, wanted string, passes func(got string) bool) string {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		got, err := evaluate[string](b, "String("+expression+")")
		if err == nil && passes(got) {
			return got
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is %q (%v), want %s", expression, got, err, wanted)
		}
	}
}

func (b browser) want(expression, want string) {
	b.t.Helper()
	b.waitFor(expression, want, func(got string) bool { return got == want })
}

// wantText waits for an element to show all the texts, and returns what it shows.
func (b browser) wantText(selector string, texts ...string) string {
	b.t.Helper()
	return b.waitFor(fmt.Sprintf("text(%q)", selector), fmt.Sprintf("all of %q", texts), func(got string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got, text) })
	})
}

type point struct{ x, y float64 }

// at scrolls to an element, and returns the point that is a part of the way along its first line or box.
func (b browser) at(selector string, part float64) point {
	b.t.Helper()
	// Input goes by what has been painted, so two frames must pass.
	xy, err := evaluate[[]float64](b, fmt.Sprintf(`(async e => {
		e.scrollIntoView({block: "center"});
		await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
		const r = e.getClientRects()[0];
		return [r.x + r.width * %v, r.y + r.height / 2];
	})($(%q))`, part, selector))
	must(b.t, err)
	return point{xy[0], xy[1]}
}

func (b browser) click(selector string) {
	b.t.Helper()
	p := b.at(selector, 0.5)
	b.do(chromedp.MouseClickXY(p.x, p.y))
}

func (b browser) hover(selector string, part float64) {
	b.t.Helper()
	p := b.at(selector, part)
	b.do(chromedp.MouseEvent("mouseMoved", p.x, p.y))
}

// drag drags the mouse between two parts of an element's width.
func (b browser) drag(selector string, from, to float64) {
	b.t.Helper()
	start, end := b.at(selector, from), b.at(selector, to)
	b.do(
		chromedp.MouseEvent("mousePressed", start.x, start.y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", end.x, end.y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", end.x, end.y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
	)
}

// swipe moves some fingers at once, each between two parts of an element's width.
func (b browser) swipe(selector string, fingers ...[2]float64) {
	b.t.Helper()
	left, right := b.at(selector, 0), b.at(selector, 1)
	touch := func(kind input.DispatchTouchEventType, progress float64, fingers [][2]float64) {
		points := []*input.TouchPoint{}
		for i, finger := range fingers {
			part := finger[0] + progress*(finger[1]-finger[0])
			x := left.x + part*(right.x-left.x)
			points = append(points, &input.TouchPoint{X: x, Y: left.y, ID: new(float64(i))})
		}
		event := input.DispatchTouchEventParams{Type: kind, TouchPoints: points}
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event)
		must(b.t, err)
	}
	touch("touchStart", 0, fingers)
	touch("touchMove", 0.5, fingers)
	touch("touchMove", 1, fingers)
	touch("touchEnd", 1, nil)
}

// tabTo presses Tab until an element has the focus.
func (b browser) tabTo(selector string) {
	b.t.Helper()
	for range 200 {
		b.do(chromedp.KeyEvent("\t"))
		isThere, err := evaluate[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector))
		must(b.t, err)
		if isThere {
			return
		}
	}
	b.t.Fatal("Tab never reaches", selector)
}

func (b browser) back() {
	b.t.Helper()
	b.run("setTimeout(() => history.back())")
}

func (b browser) disableScripts() {
	b.t.Helper()
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled)
	must(b.t, err)
}

func (b browser) setTheme(theme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	must(b.t, err)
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
