package main

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/html"
)

type reportCommand struct {
	inputFlags
	Output string `short:"o" required:"" placeholder:"FILE.html" help:"The page to write."`
}

func (*reportCommand) Help() string { return examples("g1refine report -o report.html gc.log") }

const worstPausesOnAPage = 10

func (c *reportCommand) Run(ctx context.Context, a *app) error {
	j, err := c.job(c.Output)
	if err != nil {
		return err
	}
	j.opts.Timelines, j.opts.WorstPauses = html.MaxChartedRuns, worstPausesOnAPage
	res, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	if len(res.Runs) > html.MaxChartedRuns {
		a.log.Warn().Msgf("only the first %d of %d runs have charts over time; choose one with --run, or use batch",
			html.MaxChartedRuns, len(res.Runs))
	}
	if len(res.Runs) > 0 {
		opts := html.Options{SourceOf: func(run *result.Run) html.Source { return c.source(run, len(res.Runs)) }}
		if err := a.write(c.Output, func(w io.Writer) error { return html.Write(w, res, opts) }); err != nil {
			return err
		}
	}
	a.tellMissingLogging(res)
	return a.conclude(res, j.opts)
}

// source repeats this command's own arguments, since a run's number holds only among them.
func (c *reportCommand) source(run *result.Run, among int) html.Source {
	var source html.Source
	for _, glob := range c.Include {
		source.Arguments = append(source.Arguments, "--include="+glob)
	}
	for _, glob := range c.Exclude {
		source.Arguments = append(source.Arguments, "--exclude="+glob)
	}
	for _, id := range c.Worker {
		source.Arguments = append(source.Arguments, "--worker="+strconv.Itoa(int(id)))
	}
	source.Arguments = append(source.Arguments, asArguments(c.Inputs)...)
	if among > 1 || c.RunNumber != nil {
		source.Run = run.Number
	}
	return source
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
