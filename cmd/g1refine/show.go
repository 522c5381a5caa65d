package main

import (
	"context"
	"io"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report"
)

type renderer func(io.Writer, *refine.Result, report.Style) error

// show is the whole of a command that analyses its inputs and writes one result.
func (a *app) show(ctx context.Context, flags *inputFlags, output, format string, render renderer) error {
	j, err := flags.job(output)
	if err != nil {
		return err
	}
	style := a.style(output, format)
	result, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	// JSON says why there is no run, so it is written even then.
	if len(result.Runs) > 0 || style.Format == report.JSON {
		if err := a.write(output, func(w io.Writer) error { return render(w, result, style) }); err != nil {
			return err
		}
	}
	if style.Format != report.Text || !isStdout(output) {
		a.tellMissingLogging(result)
	}
	return a.conclude(result, j.opts)
}
