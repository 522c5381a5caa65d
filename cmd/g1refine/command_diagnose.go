package main

import (
	"context"

	"github.com/g1refine/g1refine/report"
)

type diagnoseCommand struct {
	inputFlags
	outputFlag
	Details bool   `help:"Show every finding with its evidence and threshold, and every step to try. JSON always does."`
	Format  string `enum:"text,json,markdown" default:"text" help:"Write text, json or markdown."`
}

func (*diagnoseCommand) Help() string {
	return "If the input has more than three runs, they are shown in one table, with the main findings below it. " +
		"Choose one with --run, or add --details for all.\n\n" +
		examples(
			"g1refine diagnose gc.log",
			"g1refine diagnose --details --format markdown -o findings.md gc.log",
		)
}

func (c *diagnoseCommand) Run(ctx context.Context, a *app) error {
	style := a.pageStyle(&c.inputFlags, c.Output, c.Format, c.Details)
	return a.showRuns(ctx, c.job(c.Output), c.Output, style.Format, report.NewDiagnosis(style))
}
