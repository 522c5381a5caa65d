package refine

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"strings"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Analyze reads the logs at paths with default [Options]: files, directories,
// archives, globs or "-". An input that cannot be read is reported in
// [result.Input.Error], and does not stop the others.
func Analyze(ctx context.Context, paths ...string) (*result.Result, error) {
	listing, err := input.List(ctx, paths, input.Options{})
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	return AnalyzeListing(ctx, listing, Options{})
}

// AnalyzeListing is [Analyze] with options. Its error is from ctx or from one of
// the callbacks in opts.
func AnalyzeListing(ctx context.Context, listing *input.Listing, opts Options) (*result.Result, error) {
	if opts.Jobs <= 0 {
		opts.Jobs = runtime.GOMAXPROCS(0)
	}
	m := merger{opts: opts, result: newResult()}
	add := m.addInParallel
	// Choosing or following a run needs its number while it is read.
	if opts.Observer != nil || opts.OnPause != nil || opts.Run > 0 || opts.Jobs == 1 || len(listing.Sets) == 1 {
		add = m.addInTurn
	}
	if err := add(ctx, listing.Sets); err != nil {
		return nil, err
	}
	return m.result, nil
}

func newResult() *result.Result {
	return &result.Result{Schema: result.Schema, Inputs: []result.Input{}, Warnings: []result.Warning{}, Runs: []*result.Run{}}
}

// setResult is the result for one set of files.
type setResult struct {
	*result.Result
	before, count int // runs taken to come before these, and these, whether kept or not
	err           error
}

func (a *Analyzer) analyzeSet(ctx context.Context, set input.Set) setResult {
	runsBefore := a.runs.numbered
	for _, part := range stream.Order(ctx, set) {
		switch part.Seam {
		case stream.NewJVM:
			a.endRuns()
		case stream.AfterGap:
			a.MarkGap(part.Path)
		case stream.Continues:
		}
		a.beginInput(part.Path, part.Name, part.Repeated)
		a.reading.clues.head = part.Head()
		_ = a.endInput(part.Read(func(r io.Reader) error { return a.decode(ctx, r) })) // it is in the input's record
		if err := cmp.Or(a.callbackErr, ctx.Err()); err != nil {                       // these end the whole analysis, and not just one input
			return setResult{err: err}
		}
	}
	if len(set.Siblings) > 0 {
		a.warnings.Add(record.WarnSiblings, record.Place{Path: set.Files[0].Path}, siblingsMessage(set.Siblings))
	}
	a.endRuns()
	if err := a.runs.pauseErr; err != nil {
		return setResult{err: err}
	}
	return setResult{Result: a.Result(), before: runsBefore, count: a.runs.numbered - runsBefore}
}

func siblingsMessage(siblings []string) string {
	const shown = 3
	names := strings.Join(siblings[:min(len(siblings), shown)], ", ")
	if len(siblings) > shown {
		names += " and " + units.Count(len(siblings)-shown) + " more"
	}
	return "only this file was read, but its rotated set also has " + names +
		"; give them all, or their directory, to read the whole run"
}
