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

type reportCommand struct {
	inputFlags
	Output string `short:"o" required:"" placeholder:"FILE.html" help:"The page to write."`
}

func (*reportCommand) Help() string { return examples("g1refine report -o report.html gc.log") }

const worstPausesOnAPage = 10

func (c *reportCommand) Run(ctx context.Context, a *app) error {
	j := c.job(c.Output)
	j.opts.Timelines, j.opts.WorstPauses = html.MaxChartedRuns, worstPausesOnAPage
	return a.show(ctx, j, c.Output, htmlFormat, func(w io.Writer, res *result.Result, _ report.Style) error {
		if len(res.Runs) > html.MaxChartedRuns {
			a.log.Warn().Msgf("only the first %d of %d runs have charts over time; choose one with --run, or use batch",
				html.MaxChartedRuns, len(res.Runs))
		}
		return html.Write(w, res, html.Options{Arguments: func(run *result.Run) []string { return c.arguments(run, len(res.Runs)) }})
	})
}

// arguments repeats this command's own, since a run's number holds only among them.
func (c *reportCommand) arguments(run *result.Run, among int) (arguments []string) {
	if among > 1 || c.RunNumber != nil {
		arguments = runFlag(run.Number)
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

// runFlag is empty for 0, which stands for an input's only run.
func runFlag(number int) []string {
	if number == 0 {
		return nil
	}
	return []string{"--run", strconv.Itoa(number)}
}

// asArguments makes paths safe to stand after flags. What was piped in, only the user can name.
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
