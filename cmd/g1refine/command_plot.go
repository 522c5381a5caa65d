package main

import (
	"context"
	"io"
	"log"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/chart"
)

// plotCommand draws a chart of some runs as a picture.
type plotCommand struct {
	inputFlags
	Output   string `short:"o" required:"" placeholder:"FILE" help:"Write the picture to this .png, .svg or .pdf file."`
	Kind     string `enum:"${plotKinds}" default:"rate" help:"Draw this kind of chart from the list above."`
	Title    string `placeholder:"TEXT" help:"Put this title on the picture, in place of the logs' names."`
	Overlay  bool   `help:"Draw the inputs on the same axes. Paths given as LABEL=PATH share a line for each label."`
	LogScale bool   `help:"Use a logarithmic scale for the values."`
}

// plotKinds are the values of --kind.
const plotKinds = "rate,cost,pauses,heap,timeline,backlog,balance,cpu,prediction,distribution,overview"

func (*plotCommand) Help() string {
	return `Draws one chart of each run in the logs. These are the kinds:

  rate          how fast each refinement worker scans dirty cards
  cost          what cards cost in GC pauses, application threads and workers
  pauses        each GC pause, with the time that it spent on cards
  heap          the heap in use, and the allocation rate
  timeline      when each refinement worker ran
  backlog       dirty cards not yet refined, against G1's target
  balance       cards dirtied against cards refined
  cpu           threads running and waiting, in a log from "g1refine record"
  prediction    the time until the next pause, as G1 predicted it and as it was
  distribution  the spread of each worker's rate
  overview      all the charts over time

If a log does not have what a chart needs, plot says why and draws one that the log does have.

` + examples(
		"g1refine plot -o rates.png gc.log",
		"g1refine plot --kind overview --from 60s --to 70s -o overview.svg gc.log",
		"g1refine plot --overlay --title 'My patch' -o both.png 'before=a/*.log' 'after=b/*.log'",
	)
}

func (c *plotCommand) Run(ctx context.Context, a *app) error {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Output), "."))
	if !slices.Contains([]string{"png", "svg", "pdf"}, format) {
		return usageError(c.Output + ": the name must end in .png, .svg or .pdf")
	}
	j := c.job(c.Output)
	j.opts.Timelines = chart.MaxRuns
	res, subjects, err := c.read(ctx, a, j)
	if err != nil {
		return err
	}
	if len(subjects) > 0 {
		runtime.GC()              // The pixels can then reuse the memory that reading took.
		log.SetOutput(io.Discard) // The PDF library logs a failure that chart.Write also returns.
		opts := chart.Options{
			Kind: c.Kind, Format: format, Title: c.Title, Overlay: c.Overlay, LogScale: c.LogScale, Warn: a.warn,
		}
		if err := a.write(c.Output, func(w io.Writer) error { return chart.Write(w, subjects, opts) }); err != nil {
			return err
		}
	}
	a.tellMissingLogging(res)
	if c.Kind == "pauses" || c.Kind == "heap" {
		return a.concludeOnPauses(res, j.opts) // These charts need no refinement lines.
	}
	return a.conclude(res, j.opts)
}

// read returns all that the inputs hold, and as many of their runs as a picture has room for.
func (c *plotCommand) read(ctx context.Context, a *app, j job) (*result.Result, []chart.Subject, error) {
	labels, pathsByLabel := groupByLabel(j.paths)
	hasLabels := slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(j.paths, label) })
	hasSides := c.Overlay && c.Kind != "timeline" && (hasLabels || len(labels) > 1)
	if !hasLabels && !hasSides {
		// Reading the inputs together numbers their runs as every other command does.
		labels, pathsByLabel = []string{""}, [][]string{j.paths}
	}
	var all result.Result
	var subjects []chart.Subject
	for side, label := range labels {
		j.paths = pathsByLabel[side]
		res, err := a.analyze(ctx, j)
		if err != nil {
			return nil, nil, err
		}
		all.Inputs = append(all.Inputs, res.Inputs...)
		all.Warnings = append(all.Warnings, res.Warnings...)
		all.Runs = append(all.Runs, res.Runs...)
		for runInSide, run := range res.Runs {
			hasRoom := len(subjects) < chart.MaxRuns
			if hasSides {
				hasRoom = side < chart.MaxRuns && runInSide < chart.MaxRuns
			}
			if hasRoom {
				subjects = append(subjects, chart.Subject{Label: label, Run: run})
			}
		}
	}
	if len(subjects) < len(all.Runs) {
		a.log.Warn().Msgf("only the first %d of %d runs are drawn; choose one with --run, or use batch",
			len(subjects), len(all.Runs))
	}
	return &all, subjects, nil
}
