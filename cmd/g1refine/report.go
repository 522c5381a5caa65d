package main

import (
	"context"
	"io"

	"github.com/g1refine/g1refine/report/html"
)

type reportCommand struct {
	inputFlags
	Output string `short:"o" required:"" placeholder:"FILE.html" help:"The page to write."`
}

func (*reportCommand) Help() string { return examples("g1refine report -o report.html gc.log") }

func (c *reportCommand) Run(ctx context.Context, a *app) error {
	j, err := c.job(c.Output)
	if err != nil {
		return err
	}
	j.opts.Timelines = html.MaxChartedRuns
	result, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	if len(result.Runs) > html.MaxChartedRuns {
		a.log.Warn().Msgf("only the first %d of %d runs have charts over time; choose one with --run, or use batch",
			html.MaxChartedRuns, len(result.Runs))
	}
	if len(result.Runs) > 0 {
		if err := a.write(c.Output, func(w io.Writer) error { return html.Page(w, result, "") }); err != nil {
			return err
		}
	}
	a.tellMissingLogging(result)
	return a.conclude(result, j.opts)
}
