package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

// rangeFlags choose a part of each log, and say what it may not.
type rangeFlags struct {
	From    refine.Bound `placeholder:"TIME" help:"Start at this uptime (90s) or timestamp (2026-12-25T15:57:48)."`
	To      refine.Bound `placeholder:"TIME" help:"End at this uptime or timestamp."`
	Worker  []uint16     `placeholder:"ID" help:"Only these workers' rows, series and events."`
	CPUs    *uint16      `name:"cpus" placeholder:"N" help:"How many CPUs the JVM had, for a log without its header."`
	Helpers bool         `help:"Include helper JVMs, such as the javac that jtreg starts, or a launcher."`
}

func (f *rangeFlags) options() (refine.Options, error) {
	opts := refine.Options{From: f.From, To: f.To, Helpers: f.Helpers, CPUs: int(*cmp.Or(f.CPUs, new(uint16)))}
	for _, id := range f.Worker {
		opts.Workers = append(opts.Workers, int(id))
	}
	switch {
	case f.From.After(f.To):
		return opts, usageError("--from is later than --to")
	case f.CPUs != nil && *f.CPUs == 0:
		return opts, usageError("--cpus must be 1 or more")
	}
	return opts, nil
}

// inputFlags say what to read.
type inputFlags struct {
	Inputs []string `arg:"" optional:"" name:"input" help:"Logs, directories, archives, globs or -. Without any, a piped stdin."`
	rangeFlags
	RunNumber *uint32  `name:"run" placeholder:"N" help:"Only run N, counting from 1."`
	Include   []string `placeholder:"GLOB" sep:"none" help:"In directories and archives, read only files that match."`
	Exclude   []string `placeholder:"GLOB" sep:"none" help:"In directories and archives, skip files and directories that match."`

	opts refine.Options
}

// job is a reading of some inputs.
type job struct {
	paths []string
	list  input.Options
	opts  refine.Options
	// outputs are the files to be written, none of which may be an input.
	outputs []string
}

// AfterApply is called by kong, before the command runs.
func (f *inputFlags) AfterApply() (err error) {
	f.opts, err = f.options()
	f.opts.Run = int(*cmp.Or(f.RunNumber, new(uint32)))
	if f.RunNumber != nil && f.opts.Run == 0 {
		return usageError("--run counts from 1")
	}
	return err
}

func (f *inputFlags) job(outputs ...string) job {
	return job{f.Inputs, input.Options{Include: f.Include, Exclude: f.Exclude}, f.opts, outputs}
}

// list finds a job's files. The caller closes the listing.
func (a *app) list(ctx context.Context, j job) (*input.Listing, error) {
	stdinFile, _ := a.stdin.(*os.File)
	if len(j.paths) == 0 {
		if a.stdin == nil || stdinFile != nil && isDevice(stdinFile) {
			return nil, usageError(`no input: give a log, as in "g1refine gc.log", or pipe one in; see "g1refine --help"`)
		}
		j.paths = []string{"-"}
	}
	j.list.Stdin = a.stdin
	listing, err := input.List(ctx, j.paths, j.list)
	if err != nil {
		if ctx.Err() == nil {
			err = usageError(err.Error())
		}
		return nil, err
	}
	for _, output := range j.outputs {
		if !isStdout(output) && (listing.Contains(output) || stdinFile != nil && isSameFile(stdinFile.Stat, output)) {
			listing.Close()
			return nil, overwriteError(output)
		}
	}
	return listing, nil
}

func overwriteError(output string) error {
	return usageError(output + " is an input, and will not be overwritten")
}

func isDevice(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func isSameFile(stat func() (os.FileInfo, error), path string) bool {
	a, errA := stat()
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && a.Mode().IsRegular() && os.SameFile(a, b)
}

func (a *app) analyze(ctx context.Context, j job) (*result.Result, error) {
	listing, err := a.list(ctx, j)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return a.analyzeListing(ctx, listing, j.opts)
}

func (a *app) analyzeListing(ctx context.Context, listing *input.Listing, opts refine.Options) (*result.Result, error) {
	began := time.Now()
	opts.Jobs = int(a.Jobs)
	// A bar would break into rows that stream to the same terminal.
	if !a.Quiet && a.LogFormat == "text" && isTerminal(a.stderr) && (opts.Observer == nil && opts.OnPause == nil || !isTerminal(a.stdout)) {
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

func (a *app) style(output, format string) report.Style {
	return report.Style{Format: report.Format(format), Colour: isStdout(output) && wantsColour(a.stdout)}
}
