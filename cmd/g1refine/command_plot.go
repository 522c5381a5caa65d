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

type plotCommand struct {
	inputFlags
	Output   string `short:"o" required:"" placeholder:"FILE" help:"The picture to write: .png, .svg or .pdf."`
	Kind     string `enum:"rate,cost,timeline,backlog,balance,distribution,pauses,cpu,prediction,overview" default:"rate" help:"One of ${enum}."`
	Title    string `placeholder:"TEXT" help:"A title, in place of the logs' names."`
	Overlay  bool   `help:"Draw each input as one side on the same axes, as compare groups them. label=path names a side."`
	LogScale bool   `help:"Use a logarithmic scale for the values."`
}

func (*plotCommand) Help() string {
	return examples(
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
	if subjects != nil {
		runtime.GC()              // so that the pixels can take the memory that reading used
		log.SetOutput(io.Discard) // the PDF library logs a failure that Write also returns
		opts := chart.Options{Kind: c.Kind, Format: format, Title: c.Title, Overlay: c.Overlay, LogScale: c.LogScale}
		if err := a.write(c.Output, func(w io.Writer) error { return chart.Write(w, subjects, opts) }); err != nil {
			return err
		}
	}
	a.tellMissingLogging(res)
	if c.Kind == "pauses" {
		return a.concludeOnPauses(res, j.opts)
	}
	return a.conclude(res, j.opts)
}

// read returns all that the inputs hold, and as many of their runs as a picture has room for.
func (c *plotCommand) read(ctx context.Context, a *app, j job) (*result.Result, []chart.Subject, error) {
	labels, paths := groupByLabel(j.paths)
	hasLabels := slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(j.paths, label) })
	hasSides := c.Overlay && c.Kind != "timeline" && (hasLabels || len(labels) > 1)
	if !hasLabels && !hasSides { // runs are numbered across the inputs, as in every command
		labels, paths = []string{""}, [][]string{j.paths}
	}
	var all result.Result
	var subjects []chart.Subject
	for i, label := range labels {
		j.paths = paths[i]
		res, err := a.analyze(ctx, j)
		if err != nil {
			return nil, nil, err
		}
		all.Inputs, all.Warnings, all.Runs = append(all.Inputs, res.Inputs...), append(all.Warnings, res.Warnings...), append(all.Runs, res.Runs...)
		for n, run := range res.Runs {
			if hasSides && max(i, n) < chart.MaxRuns || len(subjects) < chart.MaxRuns && !hasSides {
				subjects = append(subjects, chart.Subject{Label: label, Run: run})
			}
		}
	}
	if len(subjects) < len(all.Runs) {
		a.log.Warn().Msgf("only the first %d of %d runs are drawn; choose one with --run, or use batch", len(subjects), len(all.Runs))
	}
	return &all, subjects, nil
}
