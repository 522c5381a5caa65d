// Package refine says what G1's concurrent refinement did: when each worker ran, how many cards it refined
// and how fast, what cards cost the application, and what to change.
//
// [Analyze] and [AnalyzeWith] take files, directories and archives, and an [Analyzer] takes streams. All
// give a [result.Result], which is also the JSON that the g1refine command writes. A figure that the log
// does not support is a nil pointer, never a zero.
//
// Memory does not grow with the length of a run. The package never prints, logs or exits.
//
// # How a log is analysed
//
// The files are grouped into sets: a file by itself, or the files that one log was rotated into. Several
// sets are read at once, each by its own Analyzer, and their results are joined in order (sets.go). An
// Analyzer takes each line of its set through these steps once:
//
//  1. Package logparse turns the line into an event.
//  2. Text that is not a JVM's goes to package harness, which knows the jtreg test or JMH benchmark that
//     is running. A JVM's event goes to package stream, which tells one JVM's events from another's and
//     drops repeats (stages.go).
//  3. Each JVM has a run, which passes its events to package accum to be added up. At each pause, accum
//     passes a record of the time since the last one to package diagnose (run.go).
//  4. When the JVM's log ends, its run is numbered and becomes a [result.Run], unless the JVM is a helper
//     or the options leave it out (run_list.go).
//  5. A file that gave no run gets the reason (input.go).
package refine

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/result"
)

// LogOption is the JVM option that logs all that the analysis can use, on every JDK from 9.
const LogOption = "-Xlog:" + LogSelectors + ":file=gc.log:" + LogDecorators

// ConsoleLogOption is [LogOption] for standard output, where jtreg and JMH collect the log.
const ConsoleLogOption = "-Xlog:" + LogSelectors + ":stdout:" + LogDecorators

// The parts of [LogOption], for switching the logging on by other means.
const (
	LogSelectors  = "gc,gc+init,gc+task,gc+cpu,gc+phases=debug,gc+refine*=trace,gc+remset+exit=trace"
	LogDecorators = "uptimenanos,level,tags"
)

// ErrNoInput is wrapped by the error of [Analyze] and [AnalyzeWith] if they could read no input at all.
var ErrNoInput = errors.New("no input could be read")

// Analyze reads the logs at paths, which are files, directories, archives or globs.
//
// An input that cannot be read does not stop the others, and has its fault in [result.Input.Error]. If no
// input can be read, the error wraps [ErrNoInput] and each input's own error, and the result is returned
// with it. A readable input without a run is no error: [result.Input.NoRun] says why it has none.
func Analyze(ctx context.Context, paths ...string) (*result.Result, error) {
	return AnalyzeWith(ctx, Options{}, paths...)
}

// AnalyzeWith is [Analyze] with options.
func AnalyzeWith(ctx context.Context, opts Options, paths ...string) (*result.Result, error) {
	listing, err := input.List(ctx, paths, input.Options{})
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	res, err := AnalyzeListing(ctx, listing, opts)
	if err != nil {
		return nil, err
	}
	return res, errorIfNothingWasRead(res.Inputs)
}

// errorIfNothingWasRead counts a damaged input as read if some of its lines came before the damage.
func errorIfNothingWasRead(inputs []result.Input) error {
	if len(inputs) == 0 {
		return fmt.Errorf("%w: no log file was given or found", ErrNoInput)
	}
	var faults []error
	for _, in := range inputs {
		if in.Err == nil || in.Lines > 0 {
			return nil
		}
		faults = append(faults, fmt.Errorf("%s: %w", in.Path, in.Err))
	}
	return fmt.Errorf("%w: %w", ErrNoInput, errors.Join(faults...))
}

// AnalyzeListing is [AnalyzeWith] for files that the caller has listed, for example to filter them or to
// show progress. Its error is only ever from ctx or from a callback in opts, even if no input can be read.
func AnalyzeListing(ctx context.Context, listing *input.Listing, opts Options) (*result.Result, error) {
	if opts.Jobs <= 0 {
		opts.Jobs = runtime.GOMAXPROCS(0)
	}
	return analyzeSets(ctx, listing.Sets, opts)
}

func newResult() *result.Result {
	return &result.Result{
		Schema: result.Schema, Inputs: []result.Input{}, Warnings: []result.Warning{}, Runs: []*result.Run{},
	}
}
