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
	"github.com/rs/zerolog"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/heap"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/recording"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report"
)

type recordCommand struct {
	Output string `short:"o" placeholder:"FILE" help:"Write the log to this file. A name in .gz or .zst is compressed."`

	PID *int32        `name:"pid" placeholder:"N" help:"Record the running JVM that has this process id."`
	For time.Duration `placeholder:"DURATION" help:"Record for this long. A command is then ended."`

	MaxSize byteSize `placeholder:"SIZE" help:"Stop recording when the files reach this size in all (default: 2GB)."`
	Blame   bool     `help:"Also record which fields dirty the cards. This puts names of your classes in the log."`
	Force   bool     `help:"Replace an earlier recording in FILE. A file that the command writes is never replaced."`
	lookThroughFlag

	Command []string `arg:"" optional:"" passthrough:"partial" help:"The command to run, after --."`
}

func (*recordCommand) Help() string {
	return "It switches on the GC logging that g1refine needs, in a running JVM or in every JVM that a command " +
		"starts, and prints a summary at the end. If a command starts several JVMs, FILE is the application's log, " +
		"and the others get their process id in the name, as in gc-4711.log. " +
		"With no arguments, it lists the running JVMs that use G1.\n\n" +
		examples(
			"g1refine record -o gc.log -- java -jar app.jar",
			"g1refine record -o gc.log --for 5m -- ./run.sh",
			"g1refine record -o gc.log.gz --pid 4711 --for 60s",
		)
}

// byteSize is a flag's value such as "500MB".
type byteSize int64

// UnmarshalText refuses a size that could not hold a JVM's header and flags.
func (s *byteSize) UnmarshalText(text []byte) error {
	const smallest = 10e3
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil || bytes < smallest || bytes > math.MaxInt64 {
		return fmt.Errorf("%q is not a size of 10kB or more, such as 500MB", text)
	}
	*s = byteSize(bytes)
	return nil
}

// unwrittenFormat matches the extensions of the compression and archive formats that we read but do not write.
var unwrittenFormat = regexp.MustCompile(`(?i)\.(xz|bz2|zip|tgz|tar(\.gz|\.zst)?)$`)

func (c *recordCommand) check() error {
	if err := checkTarget(c.PID, c.Command, c.For); err != nil {
		return err
	}
	switch {
	case isStdout(c.Output):
		return usageError("give the file to write, with -o FILE")
	case strings.Contains(c.Output, "%p"):
		return usageError("leave %p out of -o: if there are several JVMs, their process ids are added anyway")
	case unwrittenFormat.MatchString(c.Output):
		return usageError("record cannot write that format; to compress the log, end its name in .gz or .zst")
	case len(c.LookThrough) > 0 && !c.Blame:
		return usageError("--look-through goes with --blame")
	}
	return c.checkLookThrough()
}

func (c *recordCommand) Run(ctx context.Context, a *app) error {
	c.Command = afterDashes(c.Command)
	if c.PID == nil && len(c.Command) == 0 {
		if c.Output == "" {
			return a.listJVMs(a.stdout)
		}
		_ = a.listJVMs(a.stderr) // The list only helps the user to correct the error that follows.
	}
	if err := c.check(); err != nil {
		return err
	}
	if c.PID != nil {
		return c.recordRunningJVM(ctx, a)
	}
	return c.recordLaunch(ctx, a)
}

// recordRunningJVM records until the time is up, a signal comes or the JVM ends. The summary goes to stdout.
func (c *recordCommand) recordRunningJVM(ctx context.Context, a *app) error {
	pid := int(*c.PID)
	files, err := recording.New(c.Output, c.Force, int64(c.MaxSize))
	if err != nil {
		return err
	}
	recordingCtx, cancel := a.untilSignal(ctx)
	defer cancel()
	running, err := jvm.Attach(recordingCtx, pid)
	if err != nil {
		return err
	}
	if running.Uses(ctx, c.Output) {
		return fmt.Errorf("JVM %d already logs to %s; choose another file", pid, c.Output)
	}
	running.Warn = a.warn
	running.Beside = c.blameFunc(a)
	if err := running.Start(ctx); err != nil {
		return err
	}
	howLong := "until Ctrl-C"
	if c.For > 0 {
		howLong = "for " + c.For.String()
		recordingCtx, cancel = context.WithTimeout(recordingCtx, c.For)
		defer cancel()
	}
	a.inform(fmt.Sprintf("recording JVM %d to %s %s", pid, c.Output, howLong))

	file := files.Add(pid)
	copyErr, stopErr := running.Record(recordingCtx, file)
	a.tellIfEnded(c.PID)
	finishErr := files.Finish(file, false)
	copyErr = file.Explain(cmp.Or(copyErr, finishErr))
	if errors.Is(copyErr, recording.ErrLimit) {
		a.warn(copyErr.Error())
		copyErr = nil
	}
	var summaryErr error
	if path := file.Path(); path != "" {
		summaryErr = a.summariseRecording(ctx, []string{path}, a.stdout)
		if files.IsNameLost() {
			a.tellOfLostName("another program", c.Output, path)
		}
	}
	return cmp.Or(errors.Join(copyErr, stopErr), summaryErr)
}

// recordLaunch runs the command and records its JVMs. The command keeps stdout and gives the exit status, so the
// summary goes to stderr.
func (c *recordCommand) recordLaunch(ctx context.Context, a *app) error {
	launch := jvm.Launch{
		Command:   c.Command,
		Log:       c.Output,
		Overwrite: c.Force,
		MaxBytes:  int64(c.MaxSize),
		Label:     true,
		Limit:     c.For,
		Stdin:     a.stdin,
		Stdout:    a.stdout,
		Stderr:    a.stderr,
		Signals:   a.signals,
		Tell:      a.warn,
		Warn:      a.warn,
		Beside:    c.blameFunc(a),
	}
	outcome, err := launch.Run(ctx)
	if notStarted, ok := errors.AsType[jvm.StartError](err); ok {
		return cannotRun(c.Command[0], notStarted.Cause)
	}
	if err == nil || len(outcome.Logs) > 0 {
		_ = a.statusOf(c.summariseLaunch(ctx, a, outcome)) // This prints an error, but the status is the command's.
	}
	switch {
	case err == nil:
		return exitError{status: outcome.Status}
	case outcome.Status != 0:
		return fmt.Errorf("%w; the command ended with status %d", err, outcome.Status)
	default:
		return err
	}
}

// summariseLaunch prints the summary of the application's logs, and then says where the logs are.
func (c *recordCommand) summariseLaunch(ctx context.Context, a *app, outcome jvm.Outcome) error {
	if len(outcome.Logs) == 0 {
		return errors.New("no JVM wrote a log, so no file was changed; the command must start a JVM of JDK 9 or " +
			"later with the java launcher, pass JDK_JAVA_OPTIONS on to it, and not use -Xlog:disable")
	}
	var applications, helpers []string
	main := outcome.Logs[0].Path
	for _, log := range outcome.Logs {
		if log.IsMain {
			main = log.Path
		}
		if log.Role == result.NoHelper || log.IsMain {
			applications = append(applications, log.Path)
		} else {
			helpers = append(helpers, log.Path)
		}
	}
	out := a.stderr
	if a.Quiet {
		out = io.Discard
	}
	ctx, cancel := a.untilSignal(ctx)
	defer cancel()
	err := a.summariseRecording(ctx, applications, out)

	switch {
	case len(applications) > 1:
		a.inform(fmt.Sprintf("the application ran in %d JVMs, whose logs are %s",
			len(applications), nameSome(applications)))
	case len(helpers) > 0:
		a.inform("the application's log is " + main)
	}
	if len(helpers) > 0 {
		a.inform("the summary leaves out launchers, build tools and other helper JVMs, which were recorded in " +
			nameSome(helpers))
	}
	for _, log := range outcome.Logs {
		if log.Role == result.NoHelper && log.RunningPID != 0 {
			a.warn(fmt.Sprintf("the command has left JVM %d running in the background, and its recording has ended; "+
				`to record more, run "g1refine record -o FILE --pid %[1]d"`, log.RunningPID))
		}
	}
	if outcome.IsNameLost {
		a.tellOfLostName("the command", c.Output, main)
	}
	return err
}

// nameSome names the first few paths, and counts the rest.
func nameSome(paths []string) string {
	const maxNamed = 4
	if len(paths) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:maxNamed-1], ", "), len(paths)-maxNamed+1)
	}
	return units.List(paths)
}

// tellOfLostName says where the recording is, since writer has written to the file that it was meant for. Even --quiet
// does not hide that, because a script would otherwise go on with the wrong file.
func (a *app) tellOfLostName(writer, wanted, actual string) {
	log := a.log.Level(zerolog.WarnLevel)
	log.Warn().Str("path", actual).Msg(report.Plain(
		fmt.Sprintf("%s writes %s itself, so that file was left alone; the recording is in %s",
			writer, wanted, actual)))
}

// blameFunc returns what --blame runs beside each JVM, or nil without that flag.
func (c *recordCommand) blameFunc(a *app) jvm.BesideFunc {
	if !c.Blame {
		return nil
	}
	return func(ctx context.Context, pid int) []recorded.Fact {
		blame, err := heap.Sample(ctx, pid, heap.Options{LookThrough: c.LookThrough})
		if err != nil {
			a.warn("the recording lacks the fields that dirty cards: " + err.Error())
			return nil
		}
		for _, warning := range blame.Warnings {
			a.warn(fmt.Sprintf("JVM %d: %s", pid, warning.Message))
		}
		return recorded.BlameFacts(blame)
	}
}

// summariseRecording writes the summary of logs that have just been recorded.
func (a *app) summariseRecording(ctx context.Context, logs []string, out io.Writer) error {
	res, err := a.analyze(ctx, job{paths: logs, isOwnRecording: true})
	if err != nil {
		return err
	}
	style := report.Style{Format: report.Text, Colour: wantsColour(out)}
	style.Arguments = argumentsToRepeat(&inputFlags{Inputs: logs})
	if err := report.Summary(out, res, style); err != nil {
		return err
	}
	return a.concludeRecorded(res, refine.Options{})
}

// The rest of this file is shared by the commands that look at live JVMs: record, watch, blame and tune.

// concludeRecorded is [app.conclude] for a log that we switched on ourselves, so it never suggests more logging.
func (a *app) concludeRecorded(res *result.Result, opts refine.Options) error {
	switch res.WhyNoRuns() {
	case result.ReasonEmpty, result.ReasonLevelTooLow, result.ReasonNotAGCLog, result.ReasonNoNewLines,
		result.ReasonNoInput:
		return exitError{exitNoRefinement,
			"the JVM had no GC pause and refined no cards while it was recorded; record for longer, and under load"}
	case result.ReasonOtherCollector:
		for _, in := range res.Inputs {
			if in.NoRun.Code == result.ReasonOtherCollector {
				return exitError{exitNoRefinement, in.Path + ": " + in.NoRun.Message}
			}
		}
	default:
	}
	return a.conclude(res, opts)
}

// afterDashes returns a command without the "--" that kong leaves before it.
func afterDashes(command []string) []string {
	if len(command) > 0 && command[0] == "--" {
		return command[1:]
	}
	return command
}

var errBadPID = usageError("--pid takes a process id over 0")

// checkTarget checks the flags that say which JVM to look at, and for how long.
func checkTarget(pid *int32, command []string, limit time.Duration) error {
	hasPID, hasCommand := pid != nil, len(command) > 0
	switch {
	case hasPID == hasCommand:
		return usageError(`give either --pid N, or a command after --; "g1refine record" lists the running JVMs`)
	case hasPID && *pid <= 0:
		return errBadPID
	case limit < 0:
		return usageError("--for takes a duration over 0, such as 60s")
	}
	return nil
}

// exitNotFound is a shell's status for a command that does not exist.
const exitNotFound = 127

// cannotRun returns the error for a command that could not be started.
func cannotRun(name string, err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitError{exitNotFound, fmt.Sprintf("cannot run %s: no such command", name)}
	}
	return fmt.Errorf("cannot run %s: %w", name, cmp.Or(errors.Unwrap(err), err))
}

// listJVMs writes a table of the running JVMs that use G1.
func (a *app) listJVMs(out io.Writer) error {
	jvms, err := jvm.List()
	if err != nil {
		return usageError("give --pid N; " + err.Error())
	}
	if len(jvms) == 0 {
		a.inform("no running JVM that uses G1 was found; a debug container must share the JVM's process namespace")
		return nil
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "pid\tuid\tprogram") // Flush returns any error.
	for _, listed := range jvms {
		_, _ = fmt.Fprintf(table, "%d\t%d\t%s\n", listed.PID, listed.UID, report.Plain(listed.Program))
	}
	return table.Flush()
}

// tellIfEnded says so if a JVM has ended. pid may be nil.
func (a *app) tellIfEnded(pid *int32) {
	if pid != nil && !proc.IsAlive(int(*pid)) {
		a.inform(fmt.Sprintf("JVM %d has ended", *pid))
	}
}

// warn and inform print a sentence on stderr. It may contain text from a JVM or a file's name.
func (a *app) warn(sentence string)   { a.log.Warn().Msg(report.Plain(sentence)) }
func (a *app) inform(sentence string) { a.log.Info().Msg(report.Plain(sentence)) }
