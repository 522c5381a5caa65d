package main

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/html"
)

// reportCommand writes all that is known of some runs on one page.
type reportCommand struct {
	inputFlags
	Output string `short:"o" required:"" placeholder:"FILE.html" help:"Write the page to this file."`
}

func (*reportCommand) Help() string {
	return `Writes one HTML file with the verdict, what to try, charts that zoom, and why the longest pauses were slow.
The file needs no network, so it can be mailed or attached to a ticket.

` + examples("g1refine report -o report.html gc.log")
}

// worstPausesOnAPage is how many of a run's longest pauses its page explains.
const worstPausesOnAPage = 10

func (c *reportCommand) Run(ctx context.Context, a *app) error {
	j := c.job(c.Output)
	j.opts.Timelines = html.MaxChartedRuns
	j.opts.WorstPauses = worstPausesOnAPage
	return a.show(ctx, j, c.Output, htmlFormat, func(w io.Writer, res *result.Result, _ report.Style) error {
		if len(res.Runs) > html.MaxChartedRuns {
			a.log.Warn().Msgf("only the first %d of %d runs have charts over time; choose one with --run, or use batch",
				html.MaxChartedRuns, len(res.Runs))
		}
		arguments := func(run *result.Run) []string { return c.arguments(run, len(res.Runs)) }
		return html.Write(w, res, html.Options{Arguments: arguments})
	})
}

// arguments returns the flags and inputs that read one of runCount runs again. They repeat this command's own, because
// a run's number holds only among the same inputs.
func (c *reportCommand) arguments(run *result.Run, runCount int) []string {
	var arguments []string
	if runCount > 1 || c.RunNumber != nil {
		arguments = runFlag(run.Number)
	}
	if c.CPUs != nil {
		arguments = append(arguments, "--cpus="+strconv.Itoa(int(*c.CPUs)))
	}
	if c.Helpers {
		arguments = append(arguments, "--helpers")
	}
	for _, glob := range c.Include {
		arguments = append(arguments, "--include="+glob)
	}
	for _, glob := range c.Exclude {
		arguments = append(arguments, "--exclude="+glob)
	}
	for _, id := range c.Worker {
		arguments = append(arguments, "--worker="+strconv.Itoa(int(id)))
	}
	return append(arguments, asArguments(c.Inputs)...)
}

// runFlag returns the flag that chooses a run. It returns nothing for 0, which stands for an input's only run.
func runFlag(number int) []string {
	if number == 0 {
		return nil
	}
	return []string{"--run", strconv.Itoa(number)}
}

// asArguments returns paths that cannot be taken for flags. A log that was piped in has no path, so it gets a
// placeholder for the user to replace.
func asArguments(paths []string) []string {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	arguments := slices.Clone(paths)
	for i, path := range paths {
		if path == "-" {
			arguments[i] = "YOUR.log"
		} else if strings.HasPrefix(path, "-") {
			arguments[i] = "./" + path
		}
	}
	return arguments
}
