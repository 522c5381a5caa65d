package main

import (
	"context"

	"github.com/g1refine/g1refine/report"
)

type diagnoseCommand struct {
	inputFlags
	outputFlag
	Details bool   `help:"Add thresholds, all evidence, and why a rule was not assessed. JSON always has them."`
	Format  string `enum:"text,json,markdown" default:"text" help:"One of ${enum}."`
}

func (*diagnoseCommand) Help() string {
	return examples("g1refine diagnose gc.log", "g1refine diagnose --details --format markdown -o findings.md gc.log")
}

func (c *diagnoseCommand) Run(ctx context.Context, a *app) error {
	render := report.BriefDiagnosis
	if c.Details {
		render = report.Diagnosis
	}
	return a.show(ctx, c.job(c.Output), c.Output, c.Format, render)
}
