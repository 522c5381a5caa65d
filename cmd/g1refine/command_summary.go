package main

import (
	"context"

	"github.com/g1refine/g1refine/report"
)

type summaryCommand struct {
	inputFlags
	outputFlag
	Details bool   `help:"Add every figure that the log has, for a reader who knows G1. JSON always has them."`
	Format  string `enum:"text,json,csv,markdown" default:"text" help:"Write text, json, csv or markdown."`
}

func (*summaryCommand) Help() string {
	return "A run is one JVM's life. If the input has more than three runs, they are shown in one table, " +
		"with a row for each log, test or benchmark. Choose one with --run, or add --details for all.\n\n" +
		examples(
			"g1refine gc.log",
			"g1refine summary --details --from 90s --to 5m gc.log*",
			"g1refine summary --format json -o baseline.json logs/",
		)
}

func (c *summaryCommand) Run(ctx context.Context, a *app) error {
	style := a.pageStyle(&c.inputFlags, c.Output, c.Format, c.Details)
	return a.showRuns(ctx, c.job(c.Output), c.Output, style.Format, report.NewSummary(style))
}
