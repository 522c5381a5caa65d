package main

import (
	"context"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/chart"
)

type plotCommand struct {
	inputFlags
	Output  string `short:"o" required:"" placeholder:"FILE" help:"The picture to write: .png, .svg or .pdf."`
	Kind    string `enum:"rate,timeline,backlog,balance,distribution,pauses,cpu,prediction,overview" default:"rate" help:"One of ${enum}."`
	Overlay bool   `help:"Draw several runs on the same axes, not one under another. Name them with label=path."`
}

func (*plotCommand) Help() string {
	return examples(
		"g1refine plot -o rates.png gc.log",
		"g1refine plot --kind overview --from 60s --to 70s -o overview.svg gc.log",
		"g1refine plot --overlay -o both.png before=a.log after=b.log",
	)
}

func (c *plotCommand) Run(ctx context.Context, a *app) error {
	format := chart.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Output), ".")))
	if !slices.Contains([]chart.Format{chart.PNG, chart.SVG, chart.PDF}, format) {
		return usageError(c.Output + ": the name must end in .png, .svg or .pdf")
	}
	j, err := c.job(c.Output)
	if err != nil {
		return err
	}
	j.opts.Timelines = chart.MaxRuns
	labels := map[string]string{}
	for i, argument := range j.paths {
		label, path := splitLabel(argument)
		j.paths[i], labels[path] = path, label
	}
	res, err := a.analyze(ctx, j)
	if err != nil {
		return err
	}
	if len(res.Runs) > chart.MaxRuns {
		a.log.Warn().Msgf("only the first %d of %d runs are drawn; choose one with --run, or use batch", chart.MaxRuns, len(res.Runs))
	}
	var subjects []chart.Subject
	for _, run := range res.Runs[:min(len(res.Runs), chart.MaxRuns)] {
		subjects = append(subjects, chart.Subject{Label: labelOf(run, j.paths, labels), Run: run})
	}
	if subjects != nil {
		runtime.GC() // so that the pixels can take the memory that reading used
		opts := chart.Options{Kind: chart.Kind(c.Kind), Format: format, Overlay: c.Overlay}
		if err := a.write(c.Output, func(w io.Writer) error { return chart.Write(w, subjects, opts) }); err != nil {
			return err
		}
	}
	a.tellMissingLogging(res)
	if chart.Kind(c.Kind) == chart.Pauses {
		return a.concludeOnPauses(res, j.opts)
	}
	return a.conclude(res, j.opts)
}

// labelOf returns the label of the argument that a run was found under.
func labelOf(run *result.Run, paths []string, labels map[string]string) string {
	for _, path := range paths {
		rest, ok := strings.CutPrefix(filepath.Clean(run.Sources[0]), filepath.Clean(path))
		if ok && (rest == "" || rest[0] == filepath.Separator || rest[0] == '!') {
			return labels[path]
		}
	}
	return ""
}
