package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressLine shows a bar on a terminal, once the work proves to be long.
type progressLine struct {
	mu   sync.Mutex
	quit chan struct{}
	done sync.WaitGroup
}

const (
	progressDelay   = 400 * time.Millisecond
	progressRefresh = 150 * time.Millisecond
)

// start shows bytes that are read.
func (p *progressLine) start(w io.Writer, measure func() (done, total int64)) {
	p.show(w, progressDelay, measure, progressbar.OptionSetDescription("reading"),
		progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true))
}

// startTimed shows a step of some work, and the time spent on all of it. Its whole time is 0 if unknown.
func (p *progressLine) startTimed(w io.Writer, step string, began time.Time, whole time.Duration) {
	measure := func() (done, total int64) { return int64(min(time.Since(began), whole*99/100)), int64(whole) }
	// A line that wraps cannot be drawn over.
	p.show(w, 0, measure, progressbar.OptionSetDescription(fmt.Sprintf("%-44.44s", strings.ReplaceAll(step, "-XX:", ""))),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
}

func (p *progressLine) show(w io.Writer, delay time.Duration, measure func() (done, total int64), options ...progressbar.Option) {
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	quit := make(chan struct{})
	p.quit = quit
	p.done.Go(func() { showProgress(w, delay, measure, options, quit) })
}

// stop leaves the line empty. It may be called at any time, from any goroutine.
func (p *progressLine) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.quit != nil {
		close(p.quit)
		p.quit = nil
		p.done.Wait()
	}
}

// showProgress ignores the bar's errors: a terminal that fails must not fail the work.
func showProgress(w io.Writer, delay time.Duration, measure func() (done, total int64), options []progressbar.Option, quit <-chan struct{}) {
	select {
	case <-quit:
		return
	case <-time.After(delay):
	}
	done, total := measure()
	if total == 0 {
		total = -1
	}
	bar := progressbar.NewOptions64(total,
		append(options, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(24), progressbar.OptionSetSpinnerChangeInterval(0))...)
	bar.StartWithoutRender()
	for {
		_ = bar.Set64(done)
		select {
		case <-quit:
			_, _ = io.WriteString(w, "\r\x1b[K")
			return
		case <-time.After(progressRefresh):
			done, _ = measure()
		}
	}
}
