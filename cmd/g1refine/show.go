package main

import (
	"context"
	"io"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type renderer func(io.Writer, *result.Result, report.Style) error

// show is the whole of a command that analyses its inputs and writes one result.
func (a *app) show(ctx context.Context, j job, output, format string, render renderer) error {
	style := a.style(output, format)
	res, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	if len(res.Runs) > 0 || style.Format == report.JSON { // which says why there is no run
		if err := a.write(output, func(w io.Writer) error { return render(w, res, style) }); err != nil {
			return err
		}
	}
	if style.Format != report.Text || !isStdout(output) {
		a.tellMissingLogging(res)
	}
	return a.conclude(res, j.opts)
}
