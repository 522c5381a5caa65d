package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/html"
)

type compareCommand struct {
	Base   string   `arg:"" help:"The base, which the others are compared with: a log, a saved JSON result, or a directory, archive or glob of them."`
	Others []string `arg:"" name:"other" help:"The other sides. Write label=path to name a side. Paths with the same label form one side."`
	rangeFlags
	outputFlag
	Format *string `enum:"text,json,markdown,html" placeholder:"FORMAT" help:"Write text, json, markdown or html. The default is text, or html for -o FILE.html."`
}

func (*compareCommand) Help() string {
	return "A side is the runs of one configuration. Each side is compared with the first, and needs at least 4 runs " +
		"for a change to be told from noise.\n\n" + examples(
		"g1refine compare jdk17.log jdk21.log",
		"g1refine compare before=baseline.json 'after=runs/*.log'",
		"g1refine compare --from 30s -o comparison.html old=old-logs/ new=new-logs/",
	)
}

const (
	htmlFormat = "html"
	// chartedRuns is how many of each side's runs the page draws.
	chartedRuns = 8
)

func (c *compareCommand) format() string {
	switch {
	case c.Format != nil:
		return *c.Format
	case strings.EqualFold(filepath.Ext(c.Output), ".html"):
		return htmlFormat
	default:
		return string(report.Text)
	}
}

// splitLabel takes "label=path" apart, unless a file has that very name.
func splitLabel(argument string) (label, path string) {
	label, path, found := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !found || label == "" || path == "" {
		return "", argument
	}
	return label, path
}

// groupByLabel returns the label and the paths of each side that the arguments name. Paths with one label are one side.
// A path without a label is a side of its own, which is named by that path.
func groupByLabel(arguments []string) (labels []string, paths [][]string) {
	for _, argument := range arguments {
		label, path := splitLabel(argument)
		if i := slices.Index(labels, label); i >= 0 {
			paths[i] = append(paths[i], path)
			continue
		}
		labels = append(labels, cmp.Or(label, path))
		paths = append(paths, []string{path})
	}
	return labels, paths
}

func (c *compareCommand) Run(ctx context.Context, a *app) error {
	opts, err := c.options()
	if err != nil {
		return err
	}
	defer batchPace.apply()() // A side may have as many runs as a batch.
	if c.format() == htmlFormat {
		opts.Timelines = chartedRuns
	}
	labels, paths := groupByLabel(append([]string{c.Base}, c.Others...))
	if len(labels) < 2 {
		return usageError("all paths have the same label, so there is only one side")
	}

	// An unreadable file sets the exit status, but the comparison goes ahead while every side has a run.
	var inputErr error
	sides := make([]compare.Side, len(labels))
	for i, label := range labels {
		res, err := a.readSide(ctx, job{paths: paths[i], opts: opts, outputs: []string{c.Output}})
		if err != nil {
			return err
		}
		err = a.concludeOnPauses(res, opts)
		if len(res.Runs) == 0 {
			return err
		}
		inputErr = cmp.Or(inputErr, err)
		sides[i] = compare.Side{Label: label, Paths: paths[i], Runs: res.Runs}
	}

	comparisons := compare.Compare(sides)
	for i := range comparisons {
		advice.Give(&comparisons[i], advice.NoGoal)
	}
	err = a.write(c.Output, func(w io.Writer) error {
		if c.format() == htmlFormat {
			return html.Comparisons(w, comparisons, sides)
		}
		return report.Comparisons(w, comparisons, a.style(c.Output, c.format()))
	})
	return cmp.Or(err, inputErr)
}

// readSide analyses the logs among a job's files, and loads the saved results.
func (a *app) readSide(ctx context.Context, j job) (*result.Result, error) {
	listing, err := a.list(ctx, j)
	if err != nil {
		return nil, err
	}
	defer listing.Close()
	var saved []*input.File
	listing.Sets = slices.DeleteFunc(listing.Sets, func(set input.Set) bool {
		isSaved := result.LooksLikeResult(set.Files[0].Head())
		if isSaved {
			saved = append(saved, set.Files...)
		}
		return isSaved
	})
	if saved != nil && (j.opts.From.IsSet() || j.opts.To.IsSet() || j.opts.Workers != nil) {
		return nil, usageError(saved[0].Path + " is a saved result, so --from, --to and --worker " +
			"cannot select a part of it; give the log itself")
	}
	// Charts need whole runs. Without charts, each run is cut down to its figures as soon as it is finished.
	var briefs []*result.Run
	if j.opts.Timelines == 0 {
		j.opts.TakeRun = func(run *result.Run) { briefs = append(briefs, compare.Brief(run)) }
	}
	res, err := a.analyzeListing(ctx, listing, j.opts)
	if err != nil {
		return nil, err
	}
	res.Runs = append(res.Runs, briefs...)
	for _, file := range saved {
		loaded, err := loadResult(file, compare.Brief)
		if err != nil {
			return nil, err
		}
		res.Runs = append(res.Runs, loaded.Runs...)
	}
	return res, nil
}

// loadResult reads a saved result, and keeps of each run only what shrink returns.
func loadResult(file *input.File, shrink func(*result.Run) *result.Run) (res *result.Result, err error) {
	err = file.Read(func(r io.Reader) error {
		res, err = result.LoadFigures(r, shrink)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return res, nil
}
