package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type recordCommand struct {
	Output  string        `short:"o" required:"" placeholder:"FILE" help:"The log to write. Further JVMs get FILE with their pid before the extension."`
	PID     *int32        `name:"pid" placeholder:"N" help:"Switch logging on in this running JVM."`
	For     time.Duration `placeholder:"DURATION" help:"Stop after this long: logging for --pid, or the command, by SIGTERM."`
	Force   bool          `help:"Overwrite FILE if it exists."`
	Command []string      `arg:"" optional:"" passthrough:"partial" help:"The command to run, after --."`
}

func (*recordCommand) Help() string {
	return examples("g1refine record -o gc.log -- java -jar app.jar", "g1refine record -o gc.log --pid 4711 --for 60s")
}

func (c *recordCommand) Run(ctx context.Context, a *app) error {
	if len(c.Command) > 0 && c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	path, err := c.checkUsage()
	if err != nil {
		return err
	}
	if c.PID != nil {
		return c.recordRunning(ctx, a, path)
	}
	return c.recordCommand(ctx, a, path)
}

var errBadPID = usageError("--pid takes a process id over 0")

// checkUsage returns the output's absolute path, since the JVM has a working directory of its own.
func (c *recordCommand) checkUsage() (string, error) {
	path, err := filepath.Abs(c.Output)
	if err != nil {
		return "", err
	}
	pathErr := jvm.CheckLogPath(path)
	info, statErr := os.Lstat(path)
	switch {
	case (c.PID == nil) == (len(c.Command) == 0):
		return "", usageError("give either --pid N, or a command after --")
	case c.PID != nil && *c.PID <= 0:
		return "", errBadPID
	case c.For < 0:
		return "", usageError("--for takes a duration over 0, such as 60s")
	case pathErr != nil:
		return "", usageError(c.Output + ": " + pathErr.Error())
	case statErr == nil && !info.Mode().IsRegular():
		return "", fmt.Errorf("cannot write %s: it exists, and is not a regular file", c.Output)
	case statErr == nil && !c.Force:
		return "", fmt.Errorf("%s exists; use --force to overwrite it", c.Output)
	}
	return path, nil
}

func (c *recordCommand) recordRunning(ctx context.Context, a *app, path string) error {
	waiting, cancel := a.untilSignal(ctx)
	defer cancel()
	process, err := jvm.Attach(waiting, int(*c.PID))
	if err != nil {
		return err
	}
	// From here on a signal must not cut a command short, or the logging could be left on.
	log, err := process.StartLogging(ctx, path)
	if err != nil {
		return err
	}
	until := "until Ctrl-C"
	if c.For > 0 {
		until = "for " + c.For.String()
		waiting, cancel = context.WithTimeout(waiting, c.For)
		defer cancel()
	}
	a.log.Info().Msg(report.Plain(fmt.Sprintf("recording JVM %d to %s %s", *c.PID, c.Output, until)))
	process.Annotate(waiting, log, a.warnOfGap)
	if process.HasEnded() {
		a.log.Info().Msgf("JVM %d has ended", *c.PID)
	}
	stopErr := errors.Join(process.StopLogging(ctx, path), log.Close())
	res, err := a.analyze(ctx, job{paths: []string{c.Output}})
	if err == nil {
		err = report.Summary(a.stdout, res, a.style("", "text"))
	}
	if stopErr != nil || err != nil {
		return errors.Join(stopErr, err)
	}
	return a.concludeAttached(res, refine.Options{})
}

// concludeAttached does not suggest logging, since we switched that on ourselves.
func (a *app) concludeAttached(res *result.Result, opts refine.Options) error {
	if len(res.Runs) == 0 && unreadableStatus(res) == nil {
		return exitError{exitNoRefinement, "the JVM neither collected nor refined while it was recorded; record for longer, under load"}
	}
	return a.conclude(res, opts)
}

func (a *app) warnOfGap(gap string) { a.log.Warn().Msg(report.Plain(gap)) }

// exitNotFound is a shell's status for a command that does not exist.
const exitNotFound = 127

func (c *recordCommand) recordCommand(ctx context.Context, a *app, path string) error {
	launch := jvm.Launch{
		Command: c.Command, Log: path, Overwrite: c.Force, Limit: c.For,
		Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr, Signals: a.signals,
	}
	status, logs, err := launch.Run(ctx)
	if _, isLookup := errors.AsType[*exec.Error](err); isLookup || errors.Is(err, fs.ErrNotExist) && status < 0 {
		return exitError{exitNotFound, fmt.Sprintf("cannot run %s: no such command", c.Command[0])}
	} else if err != nil {
		return err
	}
	for _, gap := range launch.Gaps() {
		a.warnOfGap(gap)
	}
	a.statusOf(c.summarise(ctx, a, logs)) // this tells of a fault, but the status is the command's
	return exitError{status: status}
}

func (c *recordCommand) summarise(ctx context.Context, a *app, logs []string) error {
	if len(logs) == 0 {
		return errors.New("no JVM wrote a log: the command must start the java launcher of JDK 9 or later, and keep JDK_JAVA_OPTIONS for it")
	}
	for i, log := range logs {
		logs[i] = filepath.Join(filepath.Dir(c.Output), filepath.Base(log))
	}
	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	res, err := a.analyze(ctx, job{paths: logs})
	if err != nil {
		return err
	}
	if !a.Quiet {
		if err := report.Summary(a.stderr, res, report.Style{Format: report.Text, Colour: wantsColour(a.stderr)}); err != nil {
			return err
		}
	}
	if len(res.Runs) == 0 && res.Inputs[0].Reason != nil && res.Inputs[0].Reason.Code != "other-collector" {
		return errors.New("the logs have no refinement lines: the JVM ended before its first collection, or -Xlog:disable undid the logging")
	}
	return a.conclude(res, refine.Options{})
}
