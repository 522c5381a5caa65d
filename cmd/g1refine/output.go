package main

// This file has what commands share to write their output: where it goes, in what style, and when it is written.

import (
	"context"
	"io"
	"os"
	"reflect"
	"slices"

	"golang.org/x/term"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

// outputFlag is for commands that print their result unless they are given a file.
type outputFlag struct {
	Output string `short:"o" placeholder:"FILE" help:"Write to this file instead of stdout."`
}

// write has fill write a command's output. It goes to stdout if path is empty or "-".
// A file is written whole or not at all.
func (a *app) write(path string, fill func(io.Writer) error) error {
	if isStdout(path) {
		return fill(a.stdout)
	}
	return a.files.Write(path, fill)
}

func isStdout(path string) bool { return path == "" || path == "-" }

// renderer writes a whole result.
type renderer func(io.Writer, *result.Result, report.Style) error

// show is the whole of a command that needs all runs at once: it analyses the inputs, and has render write the result.
func (a *app) show(ctx context.Context, j job, path, format string, render renderer) error {
	style := a.style(path, format)
	res, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	return a.writeAndConclude(res, j, path, style.Format, func(w io.Writer) error { return render(w, res, style) })
}

// showRuns is like [app.show] for an output that takes one run at a time, so that few runs are in memory.
func (a *app) showRuns(ctx context.Context, j job, path string, format report.Format, out report.Output) error {
	res, err := a.analyzeRuns(ctx, j, out.Add)
	if err != nil {
		return err
	}
	return a.writeAndConclude(res, j, path, format, func(w io.Writer) error { return out.Write(w, res) })
}

// analyzeRuns hands each run to take, and returns a result that has only their brief copies.
func (a *app) analyzeRuns(ctx context.Context, j job, take func(*result.Run)) (*result.Result, error) {
	listing, err := a.list(ctx, j)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	j.opts.TakeRun = take
	return a.analyzeBriefly(ctx, listing, j.opts)
}

// analyzeBriefly is like [app.analyzeListing], but its result has only a brief copy of each run.
// The whole runs still go to opts.TakeRun, if that is set.
func (a *app) analyzeBriefly(ctx context.Context, listing *input.Listing, opts refine.Options) (*result.Result, error) {
	restorePace := func() {}
	defer func() { restorePace() }()
	var briefs []*result.Run
	take := opts.TakeRun
	opts.TakeRun = func(run *result.Run) {
		briefs = append(briefs, run.Brief())
		if len(briefs) == manyRuns {
			restorePace = manyRunsPace.apply()
		}
		if take != nil {
			take(run)
		}
	}
	res, err := a.analyzeListing(ctx, listing, opts)
	if err != nil {
		return nil, err
	}
	res.Runs = append(res.Runs, briefs...)
	return res, nil
}

func (a *app) writeAndConclude(
	res *result.Result, j job, path string, format report.Format, fill func(io.Writer) error,
) error {
	// JSON is written even without a run, since it says why there is none.
	if len(res.Runs) > 0 || format == report.JSON {
		if err := a.write(path, fill); err != nil {
			return err
		}
	}
	// Text on the terminal has already said what more to log.
	if format != report.Text || !isStdout(path) {
		a.tellMissingLogging(res)
	}
	return a.conclude(res, j.opts)
}

// style returns how to write a format to a path. Only a terminal gets colour and its own width.
func (a *app) style(path, format string) report.Style {
	style := report.Style{Format: report.Format(format)}
	if fd, ok := terminalOf(a.stdout); ok && isStdout(path) {
		style.Colour = wantsColour(a.stdout)
		style.Width, _, _ = term.GetSize(fd) // 0 stands for unknown
	}
	return style
}

// pageStyle is [app.style] for a command whose text suggests other commands to run on the same input.
func (a *app) pageStyle(inputs *inputFlags, path, format string, details bool) report.Style {
	style := a.style(path, format)
	style.Details = details
	style.Arguments = argumentsToRepeat(inputs)
	return style
}

// argumentsToRepeat returns the arguments that make another command read the same input. It returns nil
// unless the input is a few files or directories, which can be read again, and no flag chooses a part of them.
func argumentsToRepeat(f *inputFlags) []string {
	const mostInputs = 3
	otherFlags := *f
	otherFlags.Inputs = nil
	otherFlags.RunNumber = nil
	otherFlags.opts = refine.Options{}
	if !reflect.ValueOf(otherFlags).IsZero() || len(f.Inputs) == 0 || len(f.Inputs) > mostInputs {
		return nil
	}
	if slices.ContainsFunc(f.Inputs, func(path string) bool { return !canBeReadAgain(path) }) {
		return nil
	}
	// The output adds --run itself for any run but the first, which it cannot tell from an only one.
	if f.opts.Run == 1 {
		return append([]string{"--run", "1"}, asArguments(f.Inputs)...)
	}
	return asArguments(f.Inputs)
}

// canBeReadAgain reports whether another command could read the input at path too. It could not read stdin or a pipe.
func canBeReadAgain(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && err == nil && (info.Mode().IsRegular() || info.IsDir())
}

// terminalOf returns the file descriptor of a stream, and reports whether the stream is a terminal.
func terminalOf(stream io.Writer) (fd int, ok bool) {
	file, ok := stream.(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

func isTerminal(stream io.Writer) bool {
	_, ok := terminalOf(stream)
	return ok
}

// wantsColour follows the convention of NO_COLOR.
func wantsColour(stream io.Writer) bool {
	return isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
