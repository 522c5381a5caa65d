package main

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/chart"
	"github.com/g1refine/g1refine/report/html"
)

type batchCommand struct {
	inputFlags
	Output  string `short:"o" required:"" placeholder:"DIR" help:"The directory to write to."`
	NoPages bool   `help:"Write no page and no plot for each run."`
}

func (*batchCommand) Help() string {
	return examples("g1refine batch -o out JTwork/", "g1refine batch -o out --no-pages --include '*.jtr' nightly.tar.gz")
}

// maxTimelinesPerFile bounds the memory for one file of very many runs.
const maxTimelinesPerFile = 256

func (c *batchCommand) Run(ctx context.Context, a *app) error {
	j := c.job()
	j.list.SkipDir = c.Output
	listing, err := a.list(ctx, j)
	if err != nil {
		return err
	}
	defer listing.Close()
	dir, err := claimBatchDir(a, c.Output)
	if err != nil {
		return err
	}
	// The directory may itself be an input, and hold an earlier batch's files.
	listing.Sets = slices.DeleteFunc(listing.Sets, func(set input.Set) bool { return dir.owns(set.Files[0].Path) })

	// The results of many logs are most of the heap, so collect less often, within a bound.
	const manyLogs, leastMemory, memoryPerLog = 20, 200 << 20, 20 << 10
	if len(listing.Sets) >= manyLogs {
		defer debug.SetGCPercent(debug.SetGCPercent(300))
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(max(leastMemory, memoryPerLog*int64(len(listing.Sets)))))
	}

	var pages errgroup.Group
	pages.SetLimit(cmp.Or(int(a.Jobs), runtime.GOMAXPROCS(0)))
	links := map[int]html.Links{}
	var runs []*result.Run
	if !c.NoPages {
		j.opts.Timelines = maxTimelinesPerFile
	}
	j.opts.TakeRun = func(run *result.Run) {
		if !c.NoPages {
			own, charted := dir.nameRun(run), *run
			links[run.Number] = own
			source := append(runFlag(dir.runsOf[run.Sources[0]]), argumentsFor(run.Sources)...)
			pages.Go(func() error { return writeRunFiles(dir, own, source, &charted) })
		}
		run.Timeline, runs = nil, append(runs, run)
	}
	res, err := a.analyzeListing(ctx, listing, j.opts)
	pagesErr := pages.Wait()
	if err != nil {
		return err
	}
	res.Runs = append(res.Runs, runs...)
	ranked := compare.Rank(res.Runs)
	if err := cmp.Or(writeBatchFiles(dir, res, ranked, links), dir.finish(), pagesErr); err != nil {
		return err
	}
	if err := report.BatchTotals(a.stdout, res, ranked, dir.path(indexFile), wantsColour(a.stdout)); err != nil {
		return err
	}
	if hasRefinementLines(res) && len(res.Runs) > 0 {
		return unreadableStatus(res) // the index lists the files without a run
	}
	return a.conclude(res, j.opts)
}

// argumentsFor names a run's files alone, so that reading it again does not read the whole batch.
func argumentsFor(sources []string) []string {
	var includes, paths []string
	for _, source := range sources {
		archive, member, isMember := strings.Cut(source, "!/")
		if isMember {
			includes, source = append(includes, "--include=**/"+member), archive
		}
		paths = append(paths, source)
	}
	return append(includes, asArguments(slices.Compact(paths))...)
}

func writeRunFiles(dir *batchDir, links html.Links, source []string, run *result.Run) error {
	opts := html.Options{Index: "../" + indexFile, Arguments: func(*result.Run) []string { return source }}
	alone := &result.Result{Runs: []*result.Run{run}, Warnings: run.Warnings}
	return cmp.Or(
		dir.write(links.Page, func(w io.Writer) error { return html.Write(w, alone, opts) }),
		dir.write(links.Plot, func(w io.Writer) error {
			return chart.Write(w, []chart.Subject{{Run: run}}, chart.Options{})
		}),
	)
}

func writeBatchFiles(dir *batchDir, res *result.Result, ranked []compare.Ranked, links map[int]html.Links) error {
	var files errgroup.Group
	for name, fill := range map[string]func(io.Writer) error{
		jsonFile:    func(w io.Writer) error { return report.Summary(w, res, report.Style{Format: report.JSON}) },
		runsFile:    func(w io.Writer) error { return report.RunsCSV(w, ranked) },
		workersFile: func(w io.Writer) error { return report.WorkersCSV(w, res) },
		indexFile:   func(w io.Writer) error { return html.Index(w, res, ranked, links) },
	} {
		files.Go(func() error { return dir.write(name, fill) })
	}
	return files.Wait()
}
