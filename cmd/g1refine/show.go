package main

import (
	"context"
	"io"

	"github.com/g1refine/g1refine/report"
)

// show is the whole of a command that analyses its inputs and writes one result.
func (a *app) show(ctx context.Context, flags *inputFlags, output, format string, newDraft func(report.Style) *report.Draft) error {
	j, err := flags.job(output)
	if err != nil {
		return err
	}
	style := a.style(output, format)
	draft := newDraft(style)
	defer draft.Close()
	j.opts.TakeRun = draft.Add
	result, err := a.analyze(ctx, j)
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
