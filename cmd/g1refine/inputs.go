package main

// This file has what commands share to read their input: the flags that choose it, and the reading itself.

import (
	"context"
	"os"
	"time"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
)

// rangeFlags choose the part of each log to analyse, and supply what a log may not say.
type rangeFlags struct {
	From    refine.Bound `placeholder:"TIME" help:"Start at this uptime (90s) or timestamp (2026-12-25T15:57:48)."`
	To      refine.Bound `placeholder:"TIME" help:"End at this uptime or timestamp."`
	Worker  []uint16     `placeholder:"ID" help:"Show only the refinement workers with these ids, such as 0,1."`
	CPUs    *uint16      `name:"cpus" placeholder:"N" help:"How many CPUs the JVM had, if its log does not say."`
	Helpers bool         `help:"Include the JVMs that a harness or launcher starts for itself, such as jtreg's javac."`
}

func (f *rangeFlags) options() (refine.Options, error) {
	opts := refine.Options{From: f.From, To: f.To, Helpers: f.Helpers}
	if f.From.After(f.To) {
		return opts, usageError("--from is later than --to")
	}
	if f.CPUs != nil {
		if *f.CPUs == 0 {
			return opts, usageError("--cpus must be 1 or more")
		}
		opts.CPUs = int(*f.CPUs)
	}
	for _, id := range f.Worker {
		opts.Workers = append(opts.Workers, int(id))
	}
	return opts, nil
}

// inputFlags say what to read.
type inputFlags struct {
	Inputs []string `arg:"" optional:"" name:"input" help:"Logs, directories, archives or globs; - or none for stdin."`
	rangeFlags
	RunNumber *uint32  `name:"run" placeholder:"N" help:"Show only run N. Each JVM is a run, and they count from 1."`
	Include   []string `placeholder:"GLOB" sep:"none" help:"In directories and archives, read only files that match."`
	Exclude   []string `placeholder:"GLOB" sep:"none" help:"In directories and archives, skip whatever matches."`

	// opts has the flags above, once they are checked.
	opts refine.Options
}

// AfterApply checks the flags. Kong calls it before the command runs.
func (f *inputFlags) AfterApply() error {
	opts, err := f.options()
	if err != nil {
		return err
	}
	if f.RunNumber != nil {
		if *f.RunNumber == 0 {
			return usageError("--run counts from 1")
		}
		opts.Run = int(*f.RunNumber)
	}
	f.opts = opts
	return nil
}

// job says which files to read, and how to analyse them.
type job struct {
	paths []string
	list  input.Options
	opts  refine.Options
	// outputs are the files that the command will write. None of them may be an input.
	outputs []string
	// isOwnRecording reports that the command has just recorded the files, and names their other JVMs itself.
	isOwnRecording bool
}

func (f *inputFlags) job(outputs ...string) job {
	return job{
		paths:   f.Inputs,
		list:    input.Options{Include: f.Include, Exclude: f.Exclude},
		opts:    f.opts,
		outputs: outputs,
	}
}

// list finds a job's files, and makes sure that none is also an output. The caller closes the listing.
func (a *app) list(ctx context.Context, j job) (*input.Listing, error) {
	if len(j.paths) == 0 {
		if !a.hasPipedStdin() {
			return nil, usageError(
				`no input: give a log, as in "g1refine gc.log", or pipe one in; see "g1refine --help"`)
		}
		j.paths = []string{"-"}
	}
	j.list.Stdin = a.stdin
	listing, err := input.List(ctx, j.paths, j.list)
	if err != nil {
		if ctx.Err() != nil {
			return nil, err
		}
		return nil, usageError(err.Error())
	}
	for _, output := range j.outputs {
		if isStdout(output) {
			continue
		}
		if listing.Contains(output) || a.isStdin(output) {
			listing.Close()
			return nil, overwriteError(output)
		}
	}
	if len(j.paths) == 1 && !j.isOwnRecording {
		a.tellOtherRecordedLogs(j.paths[0])
	}
	return listing, nil
}

// hasPipedStdin reports whether stdin is a pipe or a file, rather than a terminal or another device.
func (a *app) hasPipedStdin() bool {
	file, isFile := a.stdin.(*os.File)
	if !isFile {
		return a.stdin != nil
	}
	info, err := file.Stat()
	return err != nil || info.Mode()&os.ModeCharDevice == 0
}

// isStdin reports whether the shell has redirected stdin from the file at path.
func (a *app) isStdin(path string) bool {
	file, isFile := a.stdin.(*os.File)
	return isFile && isSameFile(file.Stat, path)
}

// isSameFile reports whether stat describes a regular file, and the file at path is that same one.
func isSameFile(stat func() (os.FileInfo, error), path string) bool {
	first, err := stat()
	if err != nil || !first.Mode().IsRegular() {
		return false
	}
	second, err := os.Stat(path)
	return err == nil && os.SameFile(first, second)
}

func overwriteError(output string) error {
	return usageError(output + " is an input, and will not be overwritten")
}

// analyze reads a job's files, and prints what was wrong with them.
func (a *app) analyze(ctx context.Context, j job) (*result.Result, error) {
	listing, err := a.list(ctx, j)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return a.analyzeListing(ctx, listing, j.opts)
}

// analyzeListing is [app.analyze] for a command that has listed the files itself.
func (a *app) analyzeListing(ctx context.Context, listing *input.Listing, opts refine.Options) (*result.Result, error) {
	began := time.Now()
	opts.Jobs = int(a.Jobs)
	if a.wantsProgress(opts) {
		a.progress.start(a.stderr, listing.Progress)
	}
	res, err := refine.AnalyzeListing(ctx, listing, opts)
	a.progress.stop()
	if err != nil {
		return nil, err
	}
	a.tellFaults(res)
	a.log.Debug().Msgf("read %d files in %s", len(res.Inputs), time.Since(began).Round(time.Millisecond))
	return res, nil
}

// wantsProgress reports whether a person is watching stderr, and a progress bar there would disturb nothing.
func (a *app) wantsProgress(opts refine.Options) bool {
	if a.Quiet || a.LogFormat != "text" || !isTerminal(a.stderr) {
		return false
	}
	printsWhileReading := opts.Observer != nil || opts.OnPause != nil
	return !printsWhileReading || !isTerminal(a.stdout)
}
