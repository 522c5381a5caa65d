package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/metrics"
)

type watchCommand struct {
	File string `arg:"" help:"The log that a JVM writes, or will write."`
	rangeFlags
	Interval time.Duration `default:"1s" help:"How often to refresh the table, or print a record."`
	Listen   string        `placeholder:"ADDR" help:"Serve Prometheus metrics at /metrics. A bare port binds to loopback."`
	Format   string        `enum:"text,json" default:"text" help:"Form of the records and the final summary: ${enum}."`
}

func (*watchCommand) Help() string {
	return "Ctrl-C ends it, with a summary.\n\n" + examples(
		"g1refine watch gc.log",
		"g1refine watch --listen 9464 --interval 1m --format json gc.log >> refinement.ndjson",
	)
}

const minInterval = 10 * time.Millisecond

func (c *watchCommand) Run(ctx context.Context, a *app) error {
	opts, err := c.options()
	if err != nil {
		return err
	}
	if c.Interval < minInterval {
		return usageError("--interval must be at least " + minInterval.String())
	}
	if c.File == "-" {
		return usageError(`watch follows a file; "g1refine events" streams a pipe`)
	}
	opts.Jobs = 1 // a second job would only wait for the file
	analyzer := refine.NewAnalyzer(opts)
	if c.Listen != "" {
		stop, err := a.serveMetrics(ctx, c.Listen, analyzer)
		if err != nil {
			return err
		}
		defer stop()
	}
	if _, err := os.Stat(c.File); errors.Is(err, os.ErrNotExist) {
		a.log.Info().Msg(report.Plain("waiting for " + c.File + " to appear"))
	}

	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	followed := make(chan error, 1)
	go func() {
		followed <- input.Follow(ctx, c.File, func(r io.Reader, afterGap bool) error {
			if afterGap {
				analyzer.MarkGap(c.File)
			}
			return analyzer.Read(context.WithoutCancel(ctx), c.File, r) // to the last line written
		})
	}()
	var live report.Live
	followErr, err := c.display(a, &live, analyzer, followed)
	if err != nil {
		return err
	}
	result := analyzer.Result()
	a.tellFaults(result)
	if err := live.Final(a.stdout, result, a.style("", c.Format)); err != nil {
		return err
	}
	switch {
	case followErr != nil && unreadableStatus(result) == nil:
		return fmt.Errorf("%s: %w", c.File, followErr)
	case len(result.Inputs) == 0:
		return exitError{exitNoRefinement, c.File + " never appeared; run the JVM with " + refine.LogOption}
	}
	return a.conclude(result, opts)
}

// Terminal controls. The other screen leaves the scrollback as it was.
const (
	enterScreen = "\x1b[?1049h\x1b[?25l"
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	toTop       = "\x1b[H"
	clearLine   = "\x1b[K"
	clearBelow  = "\x1b[J"
)

// display shows each interval until the following ends.
func (c *watchCommand) display(a *app, live *report.Live, analyzer *refine.Analyzer, followed <-chan error) (followErr, err error) {
	show := func() error { return live.Record(a.stdout, analyzer.Result(), time.Now(), report.Format(c.Format)) }
	first := c.Interval
	if fd, ok := terminalOf(a.stdout); ok && c.Format == "text" && os.Getenv("TERM") != "dumb" {
		_, _ = io.WriteString(a.stdout, enterScreen) // a fault shows in the next write
		defer func() { _, _ = io.WriteString(a.stdout, leaveScreen) }()
		first = min(first, 200*time.Millisecond)
		show = func() error {
			width, height, _ := term.GetSize(fd)
			lines := live.Screen(c.File, analyzer.Result(), cmp.Or(width, 100), cmp.Or(height, 40), wantsColour(a.stdout))
			_, err := io.WriteString(a.stdout, toTop+strings.Join(lines, clearLine+"\n")+clearLine+"\n"+clearBelow)
			return err
		}
	}
	timer := time.NewTimer(first)
	defer timer.Stop()
	for {
		select {
		case followErr := <-followed:
			return followErr, show() // the last part of an interval, so that records add up to the total
		case <-timer.C:
			timer.Reset(c.Interval)
			if err := show(); err != nil {
				return nil, err
			}
		}
	}
}

// listenAddress binds to loopback unless a host is named.
func listenAddress(address string) string {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}

func (a *app) serveMetrics(ctx context.Context, address string, analyzer *refine.Analyzer) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listenAddress(address))
	if _, isBadAddress := errors.AsType[*net.AddrError](err); isBadAddress {
		return nil, usageError(fmt.Sprintf("--listen %s: give a port, or host:port", address))
	} else if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.Handler(analyzer.Result))
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 10 * time.Second,
		WriteTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.log.Error().Msg("metrics are no longer served: " + err.Error())
		}
	}()
	a.log.Info().Msgf("serving metrics at http://%s/metrics", listener.Addr())
	return func() { _ = server.Close() }, nil // the process is about to end
}
