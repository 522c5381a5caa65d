package main

import (
	"context"
	"io"
	"slices"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report"
)

// stream is analyzeListing in flat memory: it gives each run to take, and the
// result has only the few that messages on stderr go by.
func (a *app) stream(ctx context.Context, listing *input.Listing, opts refine.Options, take func(*refine.Run)) (*refine.Result, error) {
	var notable []*refine.Run
	hasLacking := false
	opts.TakeRun = func(run *refine.Run) {
		isFirstLacking := !hasLacking && run.SuggestedLogging != nil
		hasLacking = hasLacking || isFirstLacking
		if len(notable) == 0 || isFirstLacking {
			notable = append(notable, run)
		} else if len(run.Sources) > 1 { // one of them may have no refinement lines, and need no excuse
			notable = append(notable, &refine.Run{Sources: slices.Clone(run.Sources)})
		}
		take(run)
	}
	result, err := a.analyzeListing(ctx, listing, opts)
	if err == nil {
		result.Runs = notable
	}
	return result, err
}

// show is the whole of a command that analyses its inputs and writes one result.
func (a *app) show(ctx context.Context, flags *inputFlags, output, format string, newDraft func(report.Style) *report.Draft) error {
	j, err := flags.job(output)
	if err != nil {
		return err
	}
	listing, err := a.list(ctx, j)
	if err != nil {
		return err
	}
	defer listing.Close()
	style := a.style(output, format)
	draft := newDraft(style)
	defer draft.Close()
	result, err := a.stream(ctx, listing, j.opts, draft.Add)
	if err != nil {
		return err
	}
	// JSON says why there is no run, so it is written even then.
	if len(result.Runs) > 0 || style.Format == report.JSON {
		if err := a.write(output, func(w io.Writer) error { return draft.Write(w, result) }); err != nil {
			return err
		}
	}
	if style.Format != report.Text || !isStdout(output) {
		a.tellMissingLogging(result)
	}
	return a.conclude(result, j.opts)
}
