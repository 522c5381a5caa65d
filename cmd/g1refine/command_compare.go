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
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/html"
)

type compareCommand struct {
	Base   string   `arg:"" help:"The side to compare with: a log, a saved JSON result, or a directory, archive or glob of them."`
	Others []string `arg:"" name:"other" help:"The other sides. label=path names a side; paths with one label are one side."`
	rangeFlags
	outputFlag
	Format *string `enum:"text,json,markdown,html" placeholder:"FORMAT" help:"One of ${enum}. The default is text, or html for -o FILE.html."`
}

func (*compareCommand) Help() string {
	return examples("g1refine compare jdk17.log jdk21.log", "g1refine compare before=baseline.json 'after=runs/*.log'",
		"g1refine compare --from 30s -o comparison.html old=old-logs/ new=new-logs/")
}

const (
	htmlFormat = "html"
	// chartedRuns is as many of a side as the page draws.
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

// groupByLabel gathers the paths of each side. One without a label is a side of its own, named by its path.
func groupByLabel(arguments []string) (labels []string, paths [][]string) {
	for _, argument := range arguments {
		label, path := splitLabel(argument)
		i := slices.Index(labels, label)
		if i < 0 {
			i, labels, paths = len(labels), append(labels, cmp.Or(label, path)), append(paths, nil)
		}
		paths[i] = append(paths[i], path)
	}
	return labels, paths
}

func (c *compareCommand) Run(ctx context.Context, a *app) error {
	opts, err := c.options()
	if err != nil {
		return err
	}
	if c.format() == htmlFormat {
		opts.Timelines = chartedRuns
	}
	labels, paths := groupByLabel(append([]string{c.Base}, c.Others...))
	if len(labels) < 2 {
		return usageError("all paths have one label, so there is only one side")
	}
	sides := make([]compare.Side, len(labels))
	var status error
	for i := range sides {
		res, err := a.readSide(ctx, job{paths: paths[i], opts: opts, outputs: []string{c.Output}})
		if err != nil {
			return err
		}
		err = a.concludeOnPauses(res, opts)
		sides[i] = compare.Side{Label: labels[i], Runs: res.Runs}
		if len(res.Runs) == 0 {
			return err
		}
		status = cmp.Or(status, err)
	}
	err = a.write(c.Output, func(w io.Writer) error {
		if c.format() == htmlFormat {
			return html.Comparisons(w, compare.Compare(sides), sides)
		}
		return report.Comparisons(w, compare.Compare(sides), a.style(c.Output, c.format()))
	})
	return cmp.Or(err, status)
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
		return nil, usageError(saved[0].Path + " is a saved result, which --from, --to and --worker cannot cut; give its log")
	}
	res, err := a.analyzeListing(ctx, listing, j.opts)
	if err != nil {
		return nil, err
	}
	for _, file := range saved {
		loaded, err := loadResult(file)
		if err != nil {
			return nil, err
		}
		res.Runs = append(res.Runs, loaded.Runs...)
	}
	return res, nil
}

func loadResult(file *input.File) (res *result.Result, err error) {
	err = file.Read(func(r io.Reader) error {
		res, err = result.Load(r)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return res, nil
}
