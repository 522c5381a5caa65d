package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type checkCommand struct {
	inputFlags
	outputFlag
	FailOn              *string         `enum:"warning,critical" placeholder:"SEVERITY" help:"Fail on a finding this severe or worse: ${enum}. With no limit given, warning."`
	MaxStoppedShare     *float64        `placeholder:"SHARE" help:"Fail if cards stop the application for more of the time, from 0 to 1."`
	MaxApplicationShare *float64        `placeholder:"SHARE" help:"Fail if application threads refine for more of one thread's time: 0.05 is 5%."`
	MinRate             *float64        `placeholder:"CARDS/MS" help:"Fail if the mean rate is lower."`
	MaxMutatorShare     *float64        `placeholder:"SHARE" help:"Fail if application threads refine more of the cards, from 0 to 1."`
	MaxBacklog          *float64        `placeholder:"CARDS" help:"Fail if a pause finds more pending cards."`
	MaxOverBudget       *float64        `placeholder:"RATIO" help:"Fail if cards cost more than this many times their budget, over all pauses."`
	MaxCPUShare         *float64        `name:"max-cpu-share" placeholder:"SHARE" help:"Fail if refinement threads take more of the available CPU time, from 0 to 1."`
	Baseline            string          `placeholder:"FILE" help:"Fail if a run is worse than its match in this saved JSON result."`
	Tolerance           float64         `default:"0.25" help:"How much worse than the baseline passes: 0.25 is 25%."`
	JUnit               string          `name:"junit" placeholder:"FILE" help:"Also write the outcome as JUnit XML."`
	Config              kong.ConfigFlag `placeholder:"FILE" help:"Read limits from a JSON file. Flags take precedence."`
}

func (*checkCommand) Help() string {
	return "A limit that a log cannot answer fails.\n\n" + examples(
		"g1refine check --max-stopped-share 0.03 --max-application-share 0.05 gc.log",
		"g1refine check --baseline baseline.json --tolerance 0.2 --junit g1refine.xml results/",
	)
}

func (c *checkCommand) limits() (compare.Limits, error) {
	limits := compare.Limits{
		MaxStoppedShare: c.MaxStoppedShare, MaxApplicationShare: c.MaxApplicationShare,
		MinRate: c.MinRate, MaxMutatorShare: c.MaxMutatorShare, MaxBacklog: c.MaxBacklog, MaxOverBudget: c.MaxOverBudget,
		MaxCPUShare: c.MaxCPUShare, Tolerance: c.Tolerance, Required: c.Inputs,
	}
	hasLimit := c.Baseline != ""
	for _, flag := range []struct {
		name  string
		value *float64
		most  float64
	}{
		{"min-rate", c.MinRate, math.MaxFloat64}, {"max-backlog", c.MaxBacklog, math.MaxFloat64},
		{"max-over-budget", c.MaxOverBudget, math.MaxFloat64}, {"max-mutator-share", c.MaxMutatorShare, 1},
		{"max-cpu-share", c.MaxCPUShare, 1}, {"max-stopped-share", c.MaxStoppedShare, 1},
		{"max-application-share", c.MaxApplicationShare, math.MaxFloat64}, {"tolerance", &c.Tolerance, 1},
	} {
		hasLimit = hasLimit || flag.value != nil && flag.value != &c.Tolerance
		if flag.value == nil || *flag.value >= 0 && *flag.value <= flag.most {
			continue
		}
		if flag.most == 1 {
			return limits, usageError("--" + flag.name + " is from 0 to 1: 0.25 is 25%")
		}
		return limits, usageError("--" + flag.name + " must be a number of 0 or more")
	}
	if c.FailOn != nil {
		limits.FailOn = result.Severity(*c.FailOn)
	} else if !hasLimit {
		limits.FailOn = result.SeverityWarning
	}
	return limits, nil
}

func (c *checkCommand) Run(ctx context.Context, a *app) error {
	limits, err := c.limits()
	if err != nil {
		return err
	}
	j := c.job(c.Output, c.JUnit)
	for _, output := range j.outputs {
		if isSameFile(func() (os.FileInfo, error) { return os.Stat(string(c.Config)) }, output) {
			return overwriteError(output)
		}
	}
	if c.Baseline != "" {
		limits.Baseline, err = a.loadBaseline(ctx, job{paths: []string{c.Baseline}, outputs: j.outputs})
		if err != nil {
			return err
		}
	}
	res, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	outcomes := compare.Check(res, limits)
	if c.JUnit != "" {
		if err := a.write(c.JUnit, func(w io.Writer) error { return report.JUnit(w, outcomes) }); err != nil {
			return err
		}
	}
	err = a.write(c.Output, func(w io.Writer) error { return report.Outcomes(w, outcomes, a.style(c.Output, "").Colour) })
	if err != nil && !isClosedPipe(err) { // a reader that left must not turn a failure into a pass
		return err
	}
	a.tellMissingLogging(res)
	if err := a.conclude(res, j.opts); err != nil {
		return err
	}
	if slices.ContainsFunc(outcomes, func(o compare.Outcome) bool { return !o.Passed }) {
		return exitError{status: exitCheckFailed}
	}
	return nil
}

func (a *app) loadBaseline(ctx context.Context, j job) (*result.Result, error) {
	listing, err := a.list(ctx, j)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	if len(listing.Sets) != 1 || len(listing.Sets[0].Files) != 1 {
		return nil, usageError(fmt.Sprintf("--baseline %s: give one JSON result", j.paths[0]))
	}
	return loadResult(listing.Sets[0].Files[0])
}
