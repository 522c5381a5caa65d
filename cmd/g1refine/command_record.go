package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os/exec"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/heap"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type recordCommand struct {
	Output  string        `short:"o" placeholder:"FILE" help:"The log to write, compressed if it ends in .gz or .zst. Further JVMs get FILE with their pid before the extension."`
	PID     *int32        `name:"pid" placeholder:"N" help:"Switch logging on in this running JVM."`
	For     time.Duration `placeholder:"DURATION" help:"Stop after this long: logging for --pid, or the command, by SIGTERM."`
	MaxSize byteSize      `placeholder:"SIZE" help:"Stop logging when the files take this much in all (default: 2GB)."`
	Blame   bool          `help:"Also record which fields' stores dirty the cards. This puts names of your classes in FILE."`
	Force   bool          `help:"Replace FILE, and the files of its further JVMs."`
	Command []string      `arg:"" optional:"" passthrough:"partial" help:"The command to run, after --."`
}

type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes < 10e3 || bytes > math.MaxInt64 {
		return fmt.Errorf("%q is no size of 10kB or more, such as 500MB", text)
	}
	*s = byteSize(bytes)
	return nil
}

func (*recordCommand) Help() string {
	return "Alone, it lists the running JVMs that use G1.\n\n" +
		examples("g1refine record -o gc.log -- java -jar app.jar", "g1refine record -o gc.log.gz --pid 4711 --for 60s")
}

var otherPacking = regexp.MustCompile(`(?i)\.(xz|bz2|zip|tgz|tar(\.gz|\.zst)?)$`)

var errBadPID = usageError("--pid takes a process id over 0")

// afterDashes drops the "--" that kong leaves before a command.
func afterDashes(command []string) []string {
	if len(command) > 0 && command[0] == "--" {
		return command[1:]
	}
	return command
}

// checkTarget checks the flags that say which JVM to look at, and for how long.
func checkTarget(pid *int32, command []string, limit time.Duration) error {
	switch {
	case (pid == nil) == (len(command) == 0):
		return usageError(`give either --pid N, or a command after --; "g1refine record" lists the running JVMs`)
	case pid != nil && *pid <= 0:
		return errBadPID
	case limit < 0:
		return usageError("--for takes a duration over 0, such as 60s")
	}
	return nil
}

func (c *recordCommand) Run(ctx context.Context, a *app) error {
	c.Command = afterDashes(c.Command)
	if c.PID == nil && len(c.Command) == 0 {
		if c.Output == "" {
			return a.listJVMs(a.stdout)
		}
		_ = a.listJVMs(a.stderr) // a help with the error
	}
	switch err := checkTarget(c.PID, c.Command, c.For); {
	case err != nil:
		return err
	case isStdout(c.Output):
		return usageError("give the file to write, with -o FILE")
	case strings.Contains(c.Output, "%p"):
		return usageError("-o takes no %p: further JVMs get their pid in the name anyway")
	case otherPacking.MatchString(c.Output):
		return usageError("-o takes a name that ends in .gz or .zst to compress; no other packing is written")
	case c.PID != nil:
		return c.recordRunning(ctx, a)
	}
	return c.recordCommand(ctx, a)
}

func (a *app) listJVMs(out io.Writer) error {
	jvms, err := jvm.List()
	if err != nil {
		return usageError("give --pid N; " + err.Error())
	} else if jvms == nil {
		a.log.Info().Msg("no JVM that uses G1 is in sight; in a debug container, share its process namespace")
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "pid\tuid\tprogram") // Flush tells of a fault
	for _, j := range jvms {
		_, _ = fmt.Fprintf(table, "%d\t%d\t%s\n", j.PID, j.UID, report.Plain(j.Program))
	}
	return table.Flush()
}

func (c *recordCommand) recordRunning(ctx context.Context, a *app) error {
	files, err := recording.New(c.Output, c.Force, int64(c.MaxSize))
	if err != nil {
		return err
	}
	waiting, cancel := a.untilSignal(ctx)
	defer cancel()
	running, err := jvm.Attach(waiting, int(*c.PID))
	if err != nil {
		return err
	} else if running.Uses(ctx, c.Output) {
		return fmt.Errorf("JVM %d already logs to %s; choose another file", *c.PID, c.Output)
	}
	running.Warn, running.Beside = a.warn, c.beside(a)
	if err := running.Start(ctx); err != nil {
		return err
	}
	until := "until Ctrl-C"
	if c.For > 0 {
		until = "for " + c.For.String()
		waiting, cancel = context.WithTimeout(waiting, c.For)
		defer cancel()
	}
	a.log.Info().Msg(report.Plain(fmt.Sprintf("recording JVM %d to %s %s", *c.PID, c.Output, until)))
	file := files.Add(int(*c.PID))
	copyErr, stopErr := running.Record(waiting, file)
	a.tellIfEnded(c.PID)
	logs, err := files.Finish(false)
	if copyErr = file.Explain(cmp.Or(copyErr, err)); errors.Is(copyErr, recording.ErrLimit) {
		a.warn(copyErr.Error())
		copyErr = nil
	}
	var summaryErr error
	if logs != nil {
		summaryErr = a.summarise(ctx, logs, a.stdout)
	}
	return cmp.Or(errors.Join(copyErr, stopErr), summaryErr)
}

func (a *app) tellIfEnded(pid *int32) {
	if pid != nil && !proc.IsAlive(int(*pid)) {
		a.log.Info().Msgf("JVM %d has ended", *pid)
	}
}

// beside is what runs beside each JVM, or nil.
func (c *recordCommand) beside(a *app) func(context.Context, int) []recorded.Fact {
	if !c.Blame {
		return nil
	}
	return func(ctx context.Context, pid int) []recorded.Fact {
		blame, err := heap.Sample(ctx, pid, heap.Options{})
		if err != nil {
			a.warn("the recording lacks the stores: " + err.Error())
			return nil
		}
		for _, warning := range blame.Warnings {
			a.warn(fmt.Sprintf("JVM %d: %s", pid, warning.Message))
		}
		return recorded.BlameFacts(blame)
	}
}

func (a *app) summarise(ctx context.Context, logs []string, out io.Writer) error {
	res, err := a.analyze(ctx, job{paths: logs})
	if err != nil {
		return err
	}
	if err := report.Summary(out, res, report.Style{Format: report.Text, Colour: wantsColour(out)}); err != nil {
		return err
	}
	return a.concludeAttached(res, refine.Options{})
}

// concludeAttached does not suggest logging, since we switched that on ourselves.
func (a *app) concludeAttached(res *result.Result, opts refine.Options) error {
	if len(res.Runs) > 0 || unreadableStatus(res) != nil {
		return a.conclude(res, opts)
	}
	for _, in := range res.Inputs {
		if in.Reason != nil && in.Reason.Code == "other-collector" {
			return exitError{exitNoRefinement, in.Path + ": " + in.Reason.Message}
		}
	}
	return exitError{exitNoRefinement, "the JVM neither collected nor refined while it was recorded; record for longer, under load"}
}

func (a *app) warn(text string) { a.log.Warn().Msg(report.Plain(text)) }

// exitNotFound is a shell's status for a command that does not exist.
const exitNotFound = 127

// cannotRun words the fault of a command that did not start.
func cannotRun(name string, err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitError{exitNotFound, fmt.Sprintf("cannot run %s: no such command", name)}
	}
	return fmt.Errorf("cannot run %s: %w", name, cmp.Or(errors.Unwrap(err), err))
}

func (c *recordCommand) recordCommand(ctx context.Context, a *app) error {
	launch := jvm.Launch{
		Command: c.Command, Log: c.Output, Overwrite: c.Force, MaxBytes: int64(c.MaxSize), Limit: c.For,
		Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr, Signals: a.signals, Warn: a.warn, Tell: a.warn, Beside: c.beside(a),
	}
	status, logs, err := launch.Run(ctx)
	if status < 0 {
		return cannotRun(c.Command[0], err)
	}
	if err == nil || logs != nil {
		a.statusOf(a.summariseLogs(ctx, logs)) // this tells of a fault, but the status is the command's
	}
	if err != nil && status > 0 {
		return fmt.Errorf("%w; the command ended with status %d", err, status)
	}
	return cmp.Or(err, error(exitError{status: status}))
}

func (a *app) summariseLogs(ctx context.Context, logs []string) error {
	if len(logs) == 0 {
		return errors.New("no JVM wrote a log, so no file was changed: the command must start a JVM of JDK 9 or later " +
			"with the java launcher, keep JDK_JAVA_OPTIONS for it, and have no -Xlog:disable")
	}
	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	if a.Quiet {
		return a.summarise(ctx, logs, io.Discard)
	}
	return a.summarise(ctx, logs, a.stderr)
}
