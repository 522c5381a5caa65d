// Command g1refine reads the GC log of a JVM that uses G1. It says what concurrent refinement did,
// what the processing of cards cost the application, and what to change. Run "g1refine --help" for the commands.
//
// Each command is a struct of its flags with a Run method, in a file named command_NAME.go.
// The other files are what the commands share:
//
//   - main.go runs a command, and turns its error or a signal into an exit status.
//   - cli.go lists the commands and parses the command line, and config.go reads flags from a file.
//   - inputs.go has the flags that choose logs, and reads those logs.
//   - output.go writes a command's result to stdout or to a file.
//   - memory.go sets the pace of Go's garbage collector.
//   - messages.go and progress.go write to stderr.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/rs/zerolog"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
	"github.com/g1refine/g1refine/report"
)

func main() {
	// Catching SIGPIPE makes a closed pipe an error from Write, on which a command cleans up and ends quietly.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, proc.Ending()...)
	env := environment{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, signals: signals}
	os.Exit(run(context.Background(), os.Args[1:], env))
}

// environment is all that a command takes from its process, so that tests can run commands within theirs.
type environment struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	signals        chan os.Signal
}

// app is what every command's Run method is given.
type app struct {
	environment
	globalFlags
	log      zerolog.Logger
	files    atomicfile.Writer
	progress progressLine
}

// run runs the command that the arguments name, and returns its exit status.
func run(ctx context.Context, args []string, env environment) int {
	var cli commandLine
	parsed, err := parse(args, &cli, env.stdout)
	// Goroutines may warn while a command prints. A file is safe for that, but another writer may not be.
	if _, isFile := env.stderr.(*os.File); !isFile {
		env.stderr = zerolog.SyncWriter(env.stderr)
	}
	a := &app{environment: env, globalFlags: cli.globalFlags}
	a.log = a.newLogger()
	if errors.Is(err, errHandled) {
		return exitDone
	}
	if err != nil {
		return a.statusOf(err)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	parsed.BindTo(ctx, (*context.Context)(nil))
	if parsed.Selected().Tag.Has("ends-on-signal") {
		return a.statusOf(parsed.Run(a))
	}
	done := make(chan error, 1)
	go func() { done <- parsed.Run(a) }()
	select {
	case err := <-done:
		return a.statusOf(err)
	case sig := <-env.signals:
		// The command may be blocked on a pipe, so do not wait for it. Only remove its unfinished files.
		a.files.Abandon()
		a.progress.stop()
		return signalled(sig).status
	}
}

// untilSignal returns a context that the first signal ends, with that signal's [exitError] as the cause.
// It is for the commands that have the tag ends-on-signal.
func (a *app) untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case sig := <-a.signals:
			cancel(signalled(sig))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// These are the exit statuses, which --help describes.
const (
	exitDone         = 0
	exitCheckFailed  = 1
	exitUsage        = 2
	exitInputOutput  = 3
	exitNoRefinement = 4
	// exitSignalled has the signal's number added to it, as a shell does.
	exitSignalled = 128
)

// exitError ends a command with a status. Its message is empty if the command has already said what is wrong.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }

func usageError(message string) error { return exitError{exitUsage, message} }

func signalled(sig os.Signal) exitError {
	number, _ := sig.(syscall.Signal)
	return exitError{status: exitSignalled + int(number)}
}

// statusOf prints a command's error, and returns its exit status.
// Any error that is no [exitError] is a failure to read or to write.
func (a *app) statusOf(err error) int {
	if err == nil || isClosedPipe(err) {
		return exitDone
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		// errors.Join gives each error a line, but a message is one line.
		exit = exitError{exitInputOutput, strings.ReplaceAll(err.Error(), "\n", "; ")}
	}
	if exit.message != "" {
		a.log.Error().Msg(report.Plain(exit.message))
	}
	return exit.status
}

// isClosedPipe reports whether the reader of our output has gone, as head does. That is no failure.
func isClosedPipe(err error) bool {
	const windowsErrorNoData = syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, windowsErrorNoData)
}

// newLogger returns the logger for stderr. As text, a message looks like "g1refine: warning: ...".
func (a *app) newLogger() zerolog.Logger {
	level := zerolog.InfoLevel
	switch {
	case a.Quiet:
		level = zerolog.ErrorLevel
	case a.Verbose:
		level = zerolog.DebugLevel
	}
	if a.LogFormat == "json" {
		return zerolog.New(a.stderr).Level(level)
	}
	levelNames := map[string]string{"warn": " warning:", "error": " error:"}
	return zerolog.New(zerolog.ConsoleWriter{
		Out:        a.stderr,
		NoColor:    true,
		PartsOrder: []string{zerolog.LevelFieldName, zerolog.MessageFieldName},
		// These fields are for programs. The message has the same in words.
		FieldsExclude: []string{"code", "path", "line"},
		FormatLevel:   func(level any) string { return "g1refine:" + levelNames[fmt.Sprint(level)] },
	}).Level(level)
}
