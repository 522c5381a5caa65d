package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

type checkCommand struct {
	inputFlags
	outputFlag

	FailOn *string `enum:"warning,critical" placeholder:"SEVERITY" help:"Fail on a finding of this severity or worse: ${enum}. If no limit is given, this is warning."`

	MaxStoppedShare     *float64 `placeholder:"SHARE" help:"Fail if GC pauses spend more than this share of the run's time on cards, from 0 to 1."`
	MaxApplicationShare *float64 `placeholder:"CPUS" help:"Fail if application threads spend more than this many CPUs refining cards, such as 0.05."`
	MinRate             *float64 `placeholder:"CARDS/MS" help:"Fail if the mean refinement rate is lower than this."`
	MaxMutatorShare     *float64 `placeholder:"SHARE" help:"Fail if application threads refine more than this share of the cards, from 0 to 1."`
	MaxBacklog          *float64 `placeholder:"CARDS" help:"Fail if any pause finds more than this many dirty cards that are not yet refined."`
	MaxOverBudget       *float64 `placeholder:"RATIO" help:"Fail if pauses spend more than this many times G1's budget on unrefined cards, all pauses together."`
	MaxCPUShare         *float64 `name:"max-cpu-share" placeholder:"SHARE" help:"Fail if refinement threads use more than this share of all CPUs' time, from 0 to 1."`

	Baseline  string  `placeholder:"FILE" help:"Fail if a run is worse than the same test or log in this saved JSON result."`
	Tolerance float64 `default:"0.25" help:"How much worse than the baseline a run may be: 0.25 is 25%."`

	JUnit  string          `name:"junit" placeholder:"FILE" help:"Also write the outcome as JUnit XML."`
	Config kong.ConfigFlag `placeholder:"FILE" help:"Read limits from a JSON file. Flags override the file."`
}

func (*checkCommand) Help() string {
	return "If a log lacks the figure that a limit needs, the check fails.\n\n" + examples(
		"g1refine check --max-stopped-share 0.03 --max-application-share 0.05 gc.log",
		"g1refine check --baseline baseline.json --tolerance 0.2 --junit g1refine.xml results/",
	)
}

// validate refuses a limit that is out of its range. It is written so that NaN is refused too.
func (c *checkCommand) validate() error {
	for _, flag := range []struct {
		name    string
		value   *float64
		isShare bool
	}{
		{"min-rate", c.MinRate, false},
		{"max-backlog", c.MaxBacklog, false},
		{"max-over-budget", c.MaxOverBudget, false},
		{"max-application-share", c.MaxApplicationShare, false},
		{"max-mutator-share", c.MaxMutatorShare, true},
		{"max-cpu-share", c.MaxCPUShare, true},
		{"max-stopped-share", c.MaxStoppedShare, true},
		{"tolerance", &c.Tolerance, true},
	} {
		most, rule := math.MaxFloat64, "must be a number of 0 or more"
		if flag.isShare {
			most, rule = 1, "must be from 0 to 1: 0.25 is 25%"
		}
		if isValid := flag.value == nil || *flag.value >= 0 && *flag.value <= most; !isValid {
			return usageError("--" + flag.name + " " + rule)
		}
	}
	return nil
}

// limits returns the limits that the flags set, without the baseline, which has yet to be loaded.
func (c *checkCommand) limits() gate.Limits {
	limits := gate.Limits{
		MaxStoppedShare:     c.MaxStoppedShare,
		MaxApplicationShare: c.MaxApplicationShare,
		MinRate:             c.MinRate,
		MaxMutatorShare:     c.MaxMutatorShare,
		MaxBacklog:          c.MaxBacklog,
		MaxOverBudget:       c.MaxOverBudget,
		MaxCPUShare:         c.MaxCPUShare,
		Tolerance:           c.Tolerance,
		Required:            c.Inputs,
	}
	if c.FailOn != nil {
		limits.FailOn = result.Severity(*c.FailOn)
	} else if c.Baseline == "" && !limits.HasOwnLimit() {
		limits.FailOn = result.SeverityWarning
	}
	return limits
}

func (c *checkCommand) Run(ctx context.Context, a *app) error {
	err := c.validate()
	if err != nil {
		return err
	}
	limits := c.limits()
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
	if limits.Baseline != nil && len(limits.Baseline.Runs) >= manyRuns {
		defer baselinePace.apply()()
	}
	var briefs []*result.Run
	j.opts.TakeRun = func(run *result.Run) { briefs = append(briefs, limits.Brief(run)) }
	res, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	res.Runs = briefs

	outcomes := gate.Check(res, limits)
	if c.JUnit != "" {
		if err := a.write(c.JUnit, func(w io.Writer) error { return report.JUnit(w, outcomes) }); err != nil {
			return err
		}
	}
	colour := a.style(c.Output, "").Colour
	err = a.write(c.Output, func(w io.Writer) error { return report.Outcomes(w, outcomes, colour) })
	// A reader such as "head" may close the pipe early, which must not turn a failed check into a pass.
	if err != nil && !isClosedPipe(err) {
		return err
	}
	a.tellMissingLogging(res)
	if err := a.conclude(res, j.opts); err != nil {
		return err
	}
	if slices.ContainsFunc(outcomes, func(o gate.Outcome) bool { return !o.Passed }) {
		return exitError{status: exitCheckFailed}
	}
	return nil
}

// loadBaseline reads the saved result that a job names.
func (a *app) loadBaseline(ctx context.Context, j job) (*result.Result, error) {
	listing, err := a.list(ctx, j)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	if len(listing.Sets) != 1 || len(listing.Sets[0].Files) != 1 {
		return nil, usageError(fmt.Sprintf("--baseline %s: give one JSON result", j.paths[0]))
	}
	return loadResult(listing.Sets[0].Files[0], gate.BaselineBrief)
}
