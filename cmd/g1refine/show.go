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
	// Without a run, JSON still says why there is none, and prose gives the pauses.
	isProse := style.Format == report.Text || style.Format == report.Markdown
	if len(result.Runs) > 0 || style.Format == report.JSON || isProse && len(result.WithoutRefinement) > 0 {
		if err := a.write(output, func(w io.Writer) error { return render(w, result, style) }); err != nil {
			return err
		}
	}
	if style.Format != report.Text || !isStdout(output) {
		a.tellMissingLogging(result)
	}
	if len(result.WithoutRefinement) > 0 && (len(result.Runs) > 0 || !isProse) {
		a.log.Info().Msg(`"g1refine pauses" also reads G1 logs that have no refinement lines`)
	}
	return a.conclude(result, j.opts)
}
