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
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/metrics"
)

type watchCommand struct {
	File string `arg:"" optional:"" help:"The log file to follow. It need not exist yet."`
	PID  *int32 `name:"pid" placeholder:"N" help:"Watch the running JVM that has this process id, in place of a file."`
	rangeFlags

	Interval time.Duration `default:"1s" help:"Refresh the table this often. Piped output gets a line each time."`

	Listen string `placeholder:"ADDR" help:"Serve Prometheus metrics at /metrics. A port alone listens on 127.0.0.1."`
	Format string `enum:"text,json" default:"text" help:"Write text or json."`
}

func (*watchCommand) Help() string {
	return "Ctrl-C ends it and prints a summary. With --pid it switches on the GC logging that it needs, and " +
		"switches that off again at the end. With no arguments, it lists the running JVMs that use G1.\n\n" +
		examples(
			"g1refine watch --pid 4711",
			"g1refine watch gc.log",
			"g1refine watch --listen 9464 --interval 1m --format json gc.log >> refinement.ndjson",
		)
}

const minWatchInterval = 10 * time.Millisecond

func (c *watchCommand) check() error {
	switch {
	case c.PID != nil && c.File != "":
		return usageError("give either a log file, or --pid N")
	case c.PID != nil && *c.PID <= 0:
		return errBadPID
	case c.Interval < minWatchInterval:
		return usageError("--interval must be at least " + minWatchInterval.String())
	case c.File == "-":
		return usageError(`watch follows a file, and cannot read stdin; "g1refine events" can stream a pipe`)
	}
	return nil
}

// name returns what is being watched, for the output.
func (c *watchCommand) name() string {
	if c.PID != nil {
		return fmt.Sprintf("JVM %d", *c.PID)
	}
	return c.File
}

// Run feeds an analyzer on one goroutine, while this one shows its result at each interval.
func (c *watchCommand) Run(ctx context.Context, a *app) error {
	if c.PID == nil && c.File == "" {
		return a.listJVMs(a.stdout)
	}
	opts, err := c.options()
	if err := cmp.Or(err, c.check()); err != nil {
		return err
	}
	opts.Jobs = 1 // A second job would only wait for the file to grow.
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
	hasEnded := make(chan struct{})
	go func() {
		defer close(hasEnded)
		followErr = follow(func(r io.Reader, isAfterGap bool) error {
			if isAfterGap {
				analyzer.MarkGap(c.name())
			}
			// The reader ends by itself after Ctrl-C, once it has given the last line that was written.
			return analyzer.Read(context.WithoutCancel(ctx), c.name(), r)
		})
	}()
	live := report.Live{HasLogging: c.PID != nil}
	displayErr := c.display(a, &live, analyzer, hasEnded)
	cancel()
	<-hasEnded // Even if nobody reads our output any more, the JVM's logging must be switched off.
	if displayErr != nil {
		return cmp.Or(followErr, displayErr)
	}

	a.tellIfEnded(c.PID)
	res := analyzer.Result()
	a.tellFaults(res)
	style := a.style("", c.Format)
	if c.PID == nil {
		style.Arguments = argumentsToRepeat(&inputFlags{Inputs: []string{c.File}})
	}
	if err := live.Final(a.stdout, res, style); err != nil {
		return cmp.Or(followErr, err)
	}
	return c.conclude(a, res, opts, followErr)
}

// conclude returns the command's exit status. followErr is why the log could not be followed further, or nil.
func (c *watchCommand) conclude(a *app, res *result.Result, opts refine.Options, followErr error) error {
	switch {
	case c.PID != nil && followErr != nil:
		return followErr
	case c.PID != nil:
		return a.concludeRecorded(res, opts)
	case followErr != nil && unreadableStatus(res) == nil: // Otherwise the error has been printed with its input.
		return fmt.Errorf("%s: %w", c.File, followErr)
	case len(res.Inputs) == 0:
		return exitError{exitNoRefinement, c.File + " never appeared; run the JVM with " + refine.LogOption}
	default:
		return a.conclude(res, opts)
	}
}

// partReader reads one unbroken part of a log that is being followed, such as a file up to its rotation.
type partReader = func(r io.Reader, isAfterGap bool) error

// open returns a function that follows the log until ctx is done. The caller must call it, because that is what
// switches a JVM's logging off again.
func (c *watchCommand) open(ctx context.Context, a *app) (follow func(partReader) error, err error) {
	if c.PID == nil {
		if _, err := os.Stat(c.File); errors.Is(err, os.ErrNotExist) {
			a.inform("waiting for " + c.File + " to appear")
		}
		return func(read partReader) error { return input.Follow(ctx, c.File, read) }, nil
	}
	running, err := jvm.Attach(ctx, int(*c.PID))
	if err != nil {
		return nil, err
	}
	running.Warn = a.warn
	if err := running.Start(ctx); err != nil {
		return nil, err
	}
	return func(read partReader) error { return followJVM(ctx, running, read) }, nil
}

// followJVM pipes a JVM's recording to read.
func followJVM(ctx context.Context, running *jvm.Process, read partReader) error {
	reader, writer := io.Pipe()
	var readErr error
	var reading sync.WaitGroup
	reading.Go(func() {
		readErr = read(reader, false)
		_ = reader.Close() // After an error, this ends the recording.
	})
	copyErr, stopErr := running.Record(ctx, writer)
	_ = writer.Close() // Closing a pipe cannot fail.
	reading.Wait()
	return errors.Join(cmp.Or(readErr, copyErr), stopErr)
}

// These control a terminal. The table is drawn on the alternate screen, which leaves the scrollback as it was.
const (
	enterScreen = "\x1b[?1049h\x1b[?25l" // It also hides the cursor.
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	toTop       = "\x1b[H"
	clearLine   = "\x1b[K"
	clearBelow  = "\x1b[J"
)

// display shows the analyzer's result at each interval, until hasEnded is closed. A terminal gets a table that is
// redrawn, and anything else gets a line each time.
func (c *watchCommand) display(a *app, live *report.Live, analyzer *refine.Analyzer, hasEnded <-chan struct{}) error {
	show := func() error { return live.Record(a.stdout, analyzer.Result(), time.Now(), report.Format(c.Format)) }
	firstWait := c.Interval
	if fd, ok := terminalOf(a.stdout); ok && c.Format == "text" && os.Getenv("TERM") != "dumb" {
		_, _ = io.WriteString(a.stdout, enterScreen) // If this fails, so does the next write.
		defer func() { _, _ = io.WriteString(a.stdout, leaveScreen) }()
		show = func() error { return c.drawTable(a.stdout, fd, live, analyzer.Result()) }
		firstWait = min(firstWait, 200*time.Millisecond) // The screen should not stay empty for long.
	}
	timer := time.NewTimer(firstWait)
	defer timer.Stop()
	for {
		select {
		case <-hasEnded:
			return show() // With the last part of an interval, the lines add up to the summary.
		case <-timer.C:
			timer.Reset(c.Interval)
			if err := show(); err != nil {
				return err
			}
		}
	}
}

// drawTable draws over the last table, on the terminal that has the descriptor fd.
func (c *watchCommand) drawTable(terminal io.Writer, fd int, live *report.Live, res *result.Result) error {
	const defaultWidth, defaultHeight = 100, 40
	width, height, _ := term.GetSize(fd) // They are 0 if the terminal does not say.
	width = cmp.Or(width, defaultWidth)
	height = cmp.Or(height, defaultHeight)
	lines := live.Screen(c.name(), res, width, height, wantsColour(terminal))
	const endOfLine = clearLine + "\n"
	_, err := io.WriteString(terminal, toTop+strings.Join(lines, endOfLine)+endOfLine+clearBelow)
	return err
}

// listenAddress returns the address for --listen. It is on loopback unless the user has named a host.
func listenAddress(address string) string {
	if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		return net.JoinHostPort("127.0.0.1", port)
	}
	return address
}

// serveMetrics serves the analyzer's result to Prometheus in the background, until stop is called.
func (a *app) serveMetrics(ctx context.Context, address string, analyzer *refine.Analyzer) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listenAddress(address))
	if _, isBadAddress := errors.AsType[*net.AddrError](err); isBadAddress {
		return nil, usageError(fmt.Sprintf("--listen %s: give a port, or host:port", address))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", metrics.Handler(analyzer.Result))
	server := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      10 * time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.log.Error().Msg("metrics are no longer served: " + err.Error())
		}
	}()
	a.log.Info().Msgf("serving metrics at http://%s/metrics", listener.Addr())
	return func() { _ = server.Close() }, nil // The process is about to end anyway.
}
