package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/dirguard"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
	"github.com/g1refine/g1refine/report/chart"
	"github.com/g1refine/g1refine/report/html"
)

type batchCommand struct {
	inputFlags
	Output  string `short:"o" required:"" placeholder:"DIR" help:"The directory to write to."`
	NoPages bool   `help:"Write only the index and the exports, without a page and a chart for each run."`
}

func (*batchCommand) Help() string {
	return examples(
		"g1refine batch -o out JTwork/",
		"g1refine batch -o out jmh.txt",
		"g1refine batch -o out --no-pages --include '*.jtr' nightly.tar.gz",
	)
}

// maxTimelinesPerFile bounds the memory for one file with very many runs. Later runs' pages have no charts.
const maxTimelinesPerFile = 256

func (c *batchCommand) Run(ctx context.Context, a *app) error {
	j := c.job()
	j.list.SkipDir = c.Output
	listing, err := a.list(ctx, j)
	if err != nil {
		return err
	}
	defer listing.Close()
	dir, err := claimBatchDir(&a.files, c.Output)
	if err != nil {
		return err
	}
	defer dir.guard.Release()
	// The directory may itself be an input, and hold an earlier batch's files.
	listing.Sets = slices.DeleteFunc(listing.Sets, func(set input.Set) bool { return dir.owns(set.Files[0].Path) })

	b := newBatch(dir, c, cmp.Or(int(a.Jobs), runtime.GOMAXPROCS(0)))
	j.opts.TakeRun = b.add
	if !c.NoPages {
		j.opts.Timelines = maxTimelinesPerFile
	}
	defer batchPace.apply()()
	res, err := a.analyzeListing(ctx, listing, j.opts)
	pagesErr := b.pageWriters.Wait()
	if err != nil {
		return err
	}
	listing.Sets = nil // With thousands of files, this frees memory that the index needs.
	res.Runs = append(res.Runs, b.briefs.runs...)
	ranked := rank.Runs(res.Runs)
	b.briefs.restoreTitles(ranked[:min(len(ranked), maxRunsWithTitles)])
	if err := cmp.Or(b.writeSummaries(res, ranked), dir.removeStaleRunFiles(), pagesErr); err != nil {
		return err
	}
	if err := report.BatchTotals(a.stdout, res, ranked, dir.path(indexFile), wantsColour(a.stdout)); err != nil {
		return err
	}
	if hasRefinementLines(res) && len(res.Runs) > 0 {
		return unreadableStatus(res) // The index lists the files without a run, so they need no warning.
	}
	return a.conclude(res, j.opts)
}

// batch takes runs one at a time, and keeps as little of each as the index needs. A run's page, and its
// parts of the JSON and of the workers' table, are made as soon as it has ended.
type batch struct {
	dir     *batchDir
	command *batchCommand

	json, workersCSV report.Output
	pageWriters      errgroup.Group
	briefs           briefRuns
	// links has the files of each run that has a page, by the run's number.
	links map[int]html.Links
	// runsInFile counts the runs so far that have lines in each file.
	runsInFile map[string]int
}

func newBatch(dir *batchDir, command *batchCommand, jobs int) *batch {
	b := &batch{
		dir:        dir,
		command:    command,
		json:       report.NewSummary(report.Style{Format: report.JSON}),
		workersCSV: report.NewWorkersCSV(),
		briefs:     briefRuns{shared: map[string][]result.Finding{}, titles: map[*result.Run][]string{}},
		links:      map[int]html.Links{},
		runsInFile: map[string]int{},
	}
	b.pageWriters.SetLimit(jobs)
	return b
}

// add takes the next run. It waits if all jobs are busy with pages, so that runs cannot pile up.
func (b *batch) add(run *result.Run) {
	b.json.Add(run)
	b.workersCSV.Add(run)
	b.briefs.add(run)
	if b.command.NoPages {
		return
	}
	for _, source := range run.Sources {
		b.runsInFile[source]++
	}
	// This is the number that the run has when its own files are read without the rest of the batch.
	numberAlone := b.runsInFile[run.Sources[0]]
	links := b.dir.nameRunFiles(run.Sources[0], numberAlone)
	b.links[run.Number] = links
	arguments := append(runFlag(numberAlone), argumentsFor(run.Sources)...)
	if b.command.Helpers {
		arguments = append([]string{"--helpers"}, arguments...)
	}
	b.pageWriters.Go(func() error { return b.writeRunFiles(run, links, arguments) })
}

// briefRuns keeps a brief copy of each run of a batch.
//
// Half of such a copy's memory is its findings, which differ from those of thousands of other runs only in the
// figures in their titles. So runs with the same findings share one list without titles, and the titles are
// kept aside until it is known which runs are the worst.
type briefRuns struct {
	runs []*result.Run
	// shared has each list of findings by their ids and severities.
	shared map[string][]result.Finding
	titles map[*result.Run][]string
}

// maxRunsWithTitles is how many of the worst runs show their findings' titles in the index. The others show
// only the findings' ids and severities there.
const maxRunsWithTitles = 2000

func (b *briefRuns) add(run *result.Run) {
	brief := run.Brief()
	var key strings.Builder
	titles := make([]string, len(brief.Findings))
	for i := range brief.Findings {
		finding := &brief.Findings[i]
		fmt.Fprintln(&key, finding.ID, finding.Severity)
		titles[i] = finding.Title
		finding.Title = ""
	}
	if findings, isKnown := b.shared[key.String()]; isKnown {
		brief.Findings = findings
	} else {
		b.shared[key.String()] = brief.Findings
	}
	b.titles[brief] = titles
	b.runs = append(b.runs, brief)
}

// restoreTitles gives the worst runs their findings' titles back, and forgets all others.
func (b *briefRuns) restoreTitles(worst []rank.Run) {
	for _, run := range worst {
		run.Findings = slices.Clone(run.Findings)
		for i, title := range b.titles[run.Run] {
			run.Findings[i].Title = title
		}
	}
	b.titles = nil
}

// globSpecials matches the characters that a glob takes literally only after a backslash.
var globSpecials = regexp.MustCompile(`[][*?{}\\]`)

// argumentsFor returns the arguments that make a command read a run's files, and not the whole batch.
func argumentsFor(sources []string) []string {
	var includes, paths []string
	for _, source := range sources {
		path, member, isInArchive := strings.Cut(source, "!/")
		if isInArchive {
			member = strings.ReplaceAll(member, "!/", "/") // A glob takes an inner archive for a directory.
			includes = append(includes, "--include=**/"+globSpecials.ReplaceAllString(member, `\$0`))
		}
		paths = append(paths, path)
	}
	return append(includes, asArguments(slices.Compact(paths))...)
}

// writeRunFiles writes a run's page and its chart. The commands that the page suggests end in arguments.
func (b *batch) writeRunFiles(run *result.Run, links html.Links, arguments []string) error {
	opts := html.Options{Index: "../" + indexFile, Arguments: func(*result.Run) []string { return arguments }}
	alone := &result.Result{Runs: []*result.Run{run}, Warnings: run.Warnings}
	return cmp.Or(
		b.dir.writeRunFile(links.Page, func(w io.Writer) error { return html.Write(w, alone, opts) }),
		b.dir.writeRunFile(links.Plot, func(w io.Writer) error {
			return chart.Write(w, []chart.Subject{{Run: run}}, chart.Options{})
		}),
	)
}

// writeSummaries writes the files that cover all runs. It writes one at a time, because with thousands of runs
// each takes much memory. A file that cannot be written does not stop the others.
func (b *batch) writeSummaries(res *result.Result, ranked []rank.Run) error {
	write := func(name string, fill func(io.Writer) error) error { return b.dir.files.Write(b.dir.path(name), fill) }
	return cmp.Or(
		write(jsonFile, func(w io.Writer) error { return b.json.Write(w, res) }),
		write(workersFile, func(w io.Writer) error { return b.workersCSV.Write(w, res) }),
		write(runsFile, func(w io.Writer) error { return report.RunsCSV(w, ranked) }),
		write(indexFile, func(w io.Writer) error { return html.Index(w, res, ranked, b.links) }),
	)
}

// The names in a batch's directory.
const (
	indexFile   = "index.html"
	jsonFile    = "summary.json"
	runsFile    = "summary.csv"
	workersFile = "workers.csv"
	runsDir     = "runs"
	// markerFile shows that a batch wrote the files above, so that a later one may replace them.
	markerFile = ".g1refine-batch"
	markerText = "g1refine batch replaces " + indexFile + ", " + jsonFile + ", " + runsFile + ", " + workersFile +
		" and " + runsDir + "/*.g1refine.* in this directory.\n"
)

var (
	summaryFiles = []string{indexFile, jsonFile, runsFile, workersFile}
	// runFileName ends in a hash and in our name, so that no one else's file can be taken for a run's.
	runFileName  = regexp.MustCompile(`^[\w.-]*-[0-9a-f]{10}\.g1refine\.(html|png)$`)
	unsafeInName = regexp.MustCompile(`[^\w-]+`)
)

// batchDir is the directory that a batch writes to. It changes no file but those that a batch wrote.
type batchDir struct {
	root  string
	guard *dirguard.Guard
	files *atomicfile.Writer
	// isCurrent has the names in runsDir that belong to this batch, and not to an earlier one.
	isCurrent map[string]bool
}

// claimBatchDir reserves the directory at root for this batch. The caller releases its guard.
func claimBatchDir(files *atomicfile.Writer, root string) (*batchDir, error) {
	guard, err := dirguard.Claim(root, dirguard.Owner{
		Command: "batch",
		Marker:  markerFile,
		Writes:  func(name string) bool { return slices.Contains(summaryFiles, name) },
	})
	if err != nil {
		return nil, err
	}
	d := &batchDir{root: root, guard: guard, files: files, isCurrent: map[string]bool{}}
	if err := d.prepare(); err != nil {
		guard.Release()
		return nil, err
	}
	return d, nil
}

func (d *batchDir) prepare() error {
	err := d.files.Write(d.path(markerFile), func(w io.Writer) error {
		_, err := io.WriteString(w, markerText)
		return err
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(atomicfile.RemoveLeftovers(d.root), atomicfile.RemoveLeftovers(d.path(runsDir))); err != nil {
		return fmt.Errorf("cannot remove the unfinished files that an earlier batch left in %s: %w", d.root, err)
	}
	return nil
}

// path returns the path of a file in the directory. Its name has forward slashes, as a link has.
func (d *batchDir) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

// writeRunFile does not wait for the disk, which would take longer than drawing the page or the chart.
func (d *batchDir) writeRunFile(name string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(d.path(runsDir), 0o777); err != nil {
		return fmt.Errorf("cannot write %s: %w", d.path(name), err)
	}
	return d.files.WriteUnsynced(d.path(name), fill)
}

// owns reports whether the file at path was written by a batch, and so is no input.
func (d *batchDir) owns(path string) bool {
	name := filepath.Base(path)
	if name == markerFile || slices.Contains(summaryFiles, name) {
		return isSameFile(func() (os.FileInfo, error) { return os.Stat(path) }, d.path(name))
	}
	return atomicfile.IsTemporary(name) || runFileName.MatchString(name)
}

// nameRunFiles names the page and the chart of the run that has this number in the file source. The names
// stay the same from batch to batch, differ for logs of the same name in different directories, and have
// nothing in them that could lead out of the directory.
func (d *batchDir) nameRunFiles(source string, number int) html.Links {
	const maxReadable = 60
	hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", source, number))
	readable := unsafeInName.ReplaceAllString(source, "_")
	readable = strings.TrimLeft(readable[max(0, len(readable)-maxReadable):], "_-")
	stem := fmt.Sprintf("%s-%x.g1refine", readable, hash[:5])
	page, plot := stem+".html", stem+".png"
	d.isCurrent[page] = true
	d.isCurrent[plot] = true
	return html.Links{Page: runsDir + "/" + page, Plot: runsDir + "/" + plot}
}

// removeStaleRunFiles removes the pages and charts of earlier batches, to which the index no longer links.
func (d *batchDir) removeStaleRunFiles() error {
	entries, _ := os.ReadDir(d.path(runsDir)) // A batch without pages has no such directory.
	for _, entry := range entries {
		name := entry.Name()
		if !runFileName.MatchString(name) || d.isCurrent[name] {
			continue
		}
		if err := os.Remove(d.path(runsDir + "/" + name)); err != nil {
			return err
		}
	}
	return nil
}
