package main

import (
	"context"

	"github.com/g1refine/g1refine/report"
)

// outputFlag is for commands that print, unless told otherwise.
type outputFlag struct {
	Output string `short:"o" placeholder:"FILE" help:"Write to this file, not to stdout."`
}

type summaryCommand struct {
	inputFlags
	outputFlag
	Format string `enum:"text,json,csv,markdown" default:"text" help:"One of ${enum}."`
}

func (*summaryCommand) Help() string {
	return examples(
		"g1refine gc.log",
		"g1refine summary --from 90s --to 5m --worker 0,1 gc.log*",
		"g1refine summary --format json -o baseline.json logs/",
	)
}

func (c *summaryCommand) Run(ctx context.Context, a *app) error {
	return a.show(ctx, c.job(c.Output), c.Output, c.Format, report.Summary)
}
