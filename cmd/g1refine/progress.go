package main

import (
	"io"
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

func (p *progressLine) start(w io.Writer, measure func() (done, total int64)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	quit := make(chan struct{})
	p.quit = quit
	p.done.Go(func() { showProgress(w, measure, quit) })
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
func showProgress(w io.Writer, measure func() (done, total int64), quit <-chan struct{}) {
	select {
	case <-quit:
		return
	case <-time.After(progressDelay):
	}
	done, total := measure()
	if total == 0 {
		total = -1
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("reading"), progressbar.OptionSetWidth(24),
		progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionSetPredictTime(true),
		progressbar.OptionSetSpinnerChangeInterval(0),
	)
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
