package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/rs/zerolog"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/report"
)

// Exit statuses.
const (
	exitDone         = 0
	exitCheckFailed  = 1
	exitUsage        = 2
	exitInputOutput  = 3
	exitNoRefinement = 4
	exitSignalled    = 128 // plus the signal's number
)

// exitError ends a command with a status. Its message is empty if all has been said.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }

func usageError(message string) error { return exitError{exitUsage, message} }

// environment is all that a command takes from its process.
type environment struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	signals        chan os.Signal
}

// app is what every command is given.
type app struct {
	environment
	globalFlags
	log      zerolog.Logger
	files    atomicfile.Writer
	progress progressLine
}

func run(ctx context.Context, args []string, env environment) int {
	var cli commandLine
	parsed, err := parse(args, &cli, env.stdout)
	if _, isFile := env.stderr.(*os.File); !isFile {
		env.stderr = zerolog.SyncWriter(env.stderr) // recorders warn while a command prints
	}
	a := &app{environment: env, globalFlags: cli.globalFlags}
	a.log = a.newLogger()
	if errors.Is(err, errHandled) {
		return exitDone
	} else if err != nil {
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
	case sig := <-env.signals: // not waiting for the command, which may be blocked on a pipe
		a.files.Abandon()
		a.progress.stop()
		return signalled(sig).status
	}
}

func signalled(sig os.Signal) exitError {
	number, _ := sig.(syscall.Signal)
	return exitError{status: exitSignalled + int(number)}
}

func (a *app) statusOf(err error) int {
	if err == nil || isClosedPipe(err) {
		return exitDone
	}
	exit, ok := errors.AsType[exitError](err)
	if !ok {
		exit = exitError{exitInputOutput, strings.ReplaceAll(err.Error(), "\n", "; ")} // errors.Join puts each on a line
	}
	if exit.message != "" {
		a.log.Error().Msg(report.Plain(exit.message))
	}
	return exit.status
}

func isClosedPipe(err error) bool {
	const windowsNoData = syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, windowsNoData)
}

func (a *app) newLogger() zerolog.Logger {
	level := zerolog.InfoLevel
	if a.Quiet {
		level = zerolog.ErrorLevel
	} else if a.Verbose {
		level = zerolog.DebugLevel
	}
	if a.LogFormat == "json" {
		return zerolog.New(a.stderr).Level(level)
	}
	return zerolog.New(zerolog.ConsoleWriter{
		Out: a.stderr, NoColor: true, PartsOrder: []string{zerolog.LevelFieldName, zerolog.MessageFieldName},
		FieldsExclude: []string{"code", "path", "line"}, // the message has them in words
		FormatLevel: func(level any) string { // zerolog's signature
			return "g1refine:" + map[string]string{"warn": " warning:", "error": " error:"}[fmt.Sprint(level)]
		},
	}).Level(level)
}

// untilSignal returns a context that the first signal ends, with its [exitError] as the cause.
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
