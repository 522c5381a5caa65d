package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report"
)

type watchCommand struct {
	File string `arg:"" optional:"" help:"The log that a JVM writes, or will write."`
	PID  *int32 `name:"pid" placeholder:"N" help:"Watch this running JVM instead, with its threads' CPU time. Its logging is put back at the end."`
	rangeFlags
	Interval time.Duration `default:"1s" help:"How often to refresh the table, or print a record."`
	Listen   string        `placeholder:"ADDR" help:"Serve Prometheus metrics at /metrics. A bare port binds to loopback."`
	Format   string        `enum:"text,json" default:"text" help:"Form of the records and the final summary: ${enum}."`
}

func (*watchCommand) Help() string {
	return "Ctrl-C ends it, with a summary. Alone, it lists the running JVMs that use G1.\n\n" + examples(
		"g1refine watch --pid 4711",
		"g1refine watch gc.log",
		"g1refine watch --listen 9464 --interval 1m --format json gc.log >> refinement.ndjson",
	)
}

const minInterval = 10 * time.Millisecond

func (c *watchCommand) checkUsage() error {
	switch {
	case c.PID != nil && c.File != "":
		return usageError("give either a log file, or --pid N")
	case c.PID != nil && *c.PID <= 0:
		return errBadPID
	case c.Interval < minInterval:
		return usageError("--interval must be at least " + minInterval.String())
	case c.File == "-":
		return usageError(`watch follows a file; "g1refine events" streams a pipe`)
	}
	return nil
}

func (c *watchCommand) name() string {
	if c.PID != nil {
		return fmt.Sprintf("JVM %d", *c.PID)
	}
	return c.File
}

func (c *watchCommand) Run(ctx context.Context, a *app) error {
	if c.PID == nil && c.File == "" {
		return a.listJVMs(a.stdout)
	}
	opts, err := c.options()
	if err := cmp.Or(err, c.checkUsage()); err != nil {
		return err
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
	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	follow, err := c.open(ctx, a)
	if err != nil {
		return err
	}

	var followErr error
	followed := make(chan struct{})
	go func() {
		defer close(followed)
		followErr = follow(func(r io.Reader, afterGap bool) error {
			if afterGap {
				analyzer.MarkGap(c.name())
			}
			return analyzer.Read(context.WithoutCancel(ctx), c.name(), r) // to the last line written
		})
	}()
	live := report.Live{HasLogging: c.PID != nil}
	displayErr := c.display(a, &live, analyzer, followed)
	cancel()
	<-followed // even if nobody reads our output any more, a JVM's logging must be put back
	if displayErr != nil {
		return cmp.Or(followErr, displayErr)
	}

	a.tellIfEnded(c.PID)
	result := analyzer.Result()
	a.tellFaults(result)
	if err := live.Final(a.stdout, result, a.style("", c.Format)); err != nil {
		return cmp.Or(followErr, err)
	}
	switch {
	case c.PID != nil && followErr != nil:
		return followErr
	case c.PID != nil:
		return a.concludeAttached(result, opts)
	case followErr != nil && unreadableStatus(result) == nil:
		return fmt.Errorf("%s: %w", c.File, followErr)
	case len(result.Inputs) == 0:
		return exitError{exitNoRefinement, c.File + " never appeared; run the JVM with " + refine.LogOption}
	}
	return a.conclude(result, opts)
}

// logReader takes one unbroken stretch of a followed log.
type logReader = func(r io.Reader, afterGap bool) error

// open returns a function that follows the log until ctx is done, and that must be called.
func (c *watchCommand) open(ctx context.Context, a *app) (follow func(logReader) error, err error) {
	if c.PID == nil {
		if _, err := os.Stat(c.File); errors.Is(err, os.ErrNotExist) {
			a.log.Info().Msg(report.Plain("waiting for " + c.File + " to appear"))
		}
		return func(read logReader) error { return input.Follow(ctx, c.File, read) }, nil
	}
	running, err := jvm.Attach(ctx, int(*c.PID))
	if err != nil {
		return nil, err
	}
	running.Warn = a.warn
	return func(read logReader) error {
		reader, writer := io.Pipe()
		var readErr error
		var reading sync.WaitGroup
		reading.Go(func() {
			readErr = read(reader, false)
			_ = reader.Close() // after a fault, this ends the recording
		})
		copyErr, stopErr := running.Record(ctx, writer)
		_ = writer.Close() // a pipe cannot fail to
		reading.Wait()
		return errors.Join(cmp.Or(readErr, copyErr), stopErr)
	}, running.Start(ctx)
}
