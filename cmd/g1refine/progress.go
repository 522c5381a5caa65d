package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressLine shows one progress bar at a time on a terminal. Its zero value shows none.
type progressLine struct {
	mu sync.Mutex
	// quit ends the goroutine that draws the bar, and is nil if there is none.
	quit    chan struct{}
	drawing sync.WaitGroup
}

// measurer returns how much of some work is done, and how much there is. A total of 0 is unknown.
type measurer func() (done, total int64)

// start shows how many bytes have been read, unless the reading ends too soon to need a bar.
func (p *progressLine) start(w io.Writer, measure measurer) {
	const delay = 400 * time.Millisecond
	p.show(w, delay, measure,
		progressbar.OptionSetDescription("reading"),
		progressbar.OptionShowBytes(true),
		progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(true),
	)
}

// startTimed names the current step of some work, with a bar of the time since all of it began.
// The time that it is expected to take is whole, or 0 if that is unknown.
func (p *progressLine) startTimed(w io.Writer, step string, began time.Time, whole time.Duration) {
	// The bar stays short of its end, in case the work takes longer than expected.
	measure := func() (done, total int64) { return int64(min(time.Since(began), whole*99/100)), int64(whole) }
	// The step's name gets a fixed width, since a line that wraps cannot be drawn over.
	name := fmt.Sprintf("%-44.44s", strings.ReplaceAll(step, "-XX:", ""))
	p.show(w, 0, measure,
		progressbar.OptionSetDescription(name),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetElapsedTime(false),
	)
}

// show replaces any current bar with one that appears after the delay.
func (p *progressLine) show(w io.Writer, delay time.Duration, measure measurer, options ...progressbar.Option) {
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	quit := make(chan struct{})
	p.quit = quit
	p.drawing.Go(func() {
		select {
		case <-quit:
		case <-time.After(delay):
			drawBar(w, measure, options, quit)
		}
	})
}

// stop removes the bar, and leaves the line empty. It may be called at any time, from any goroutine.
func (p *progressLine) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.quit != nil {
		close(p.quit)
		p.quit = nil
		p.drawing.Wait()
	}
}

// drawBar redraws a bar until quit is closed. It ignores errors, since a failing terminal must not fail the work.
func drawBar(w io.Writer, measure measurer, options []progressbar.Option, quit <-chan struct{}) {
	const refresh = 150 * time.Millisecond
	const eraseLine = "\r\x1b[K"
	done, total := measure()
	if total == 0 {
		total = -1 // which makes the bar a spinner
	}
	options = append(options,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetWidth(24),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
	bar := progressbar.NewOptions64(total, options...)
	bar.StartWithoutRender()
	for {
		_ = bar.Set64(done)
		select {
		case <-quit:
			_, _ = io.WriteString(w, eraseLine)
			return
		case <-time.After(refresh):
			done, _ = measure()
		}
	}
}
