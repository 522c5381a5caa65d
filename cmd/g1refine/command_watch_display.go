package main

import (
	"cmp"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report"
)

// Terminal controls. The other screen leaves the scrollback as it was.
const (
	enterScreen = "\x1b[?1049h\x1b[?25l"
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	toTop       = "\x1b[H"
	clearLine   = "\x1b[K"
	clearBelow  = "\x1b[J"
)

// display shows each interval until the following ends.
func (c *watchCommand) display(a *app, live *report.Live, analyzer *refine.Analyzer, followed <-chan struct{}) error {
	show := func() error { return live.Record(a.stdout, analyzer.Result(), time.Now(), report.Format(c.Format)) }
	first := c.Interval
	if fd, ok := terminalOf(a.stdout); ok && c.Format == "text" && os.Getenv("TERM") != "dumb" {
		_, _ = io.WriteString(a.stdout, enterScreen) // a fault shows in the next write
		defer func() { _, _ = io.WriteString(a.stdout, leaveScreen) }()
		first = min(first, 200*time.Millisecond)
		show = func() error {
			width, height, _ := term.GetSize(fd)
			lines := live.Screen(c.name(), analyzer.Result(), cmp.Or(width, 100), cmp.Or(height, 40), wantsColour(a.stdout))
			_, err := io.WriteString(a.stdout, toTop+strings.Join(lines, clearLine+"\n")+clearLine+"\n"+clearBelow)
			return err
		}
	}
	timer := time.NewTimer(first)
	defer timer.Stop()
	for {
		select {
		case <-followed:
			return show() // the last part of an interval, so that records add up to the total
		case <-timer.C:
			timer.Reset(c.Interval)
			if err := show(); err != nil {
				return err
			}
		}
	}
}
