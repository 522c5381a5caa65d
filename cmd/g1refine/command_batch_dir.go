package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/html"
)

const (
	indexFile   = "index.html"
	jsonFile    = "summary.json"
	runsFile    = "summary.csv"
	workersFile = "workers.csv"
	runsDir     = "runs"
	// markerFile says that a batch wrote the files above.
	markerFile = ".g1refine-batch"
	markerText = "g1refine batch replaces " + indexFile + ", " + jsonFile + ", " + runsFile + ", " + workersFile +
		" and " + runsDir + "/*.g1refine.* in this directory.\n"
)

var (
	batchFiles = []string{indexFile, jsonFile, runsFile, workersFile}
	// A run's files end in a hash and our name, so that no one else's can be taken for one.
	runFileName  = regexp.MustCompile(`^[\w.-]*-[0-9a-f]{10}\.g1refine\.(html|png)$`)
	unsafeInName = regexp.MustCompile(`[^\w-]+`)
)

// batchDir is the directory that a batch writes to. It touches only files of its own.
type batchDir struct {
	app     *app
	root    string
	current map[string]bool // this batch's run files
	runsOf  map[string]int  // by source
}

func claimBatchDir(a *app, root string) (*batchDir, error) {
	d := &batchDir{app: a, root: root, current: map[string]bool{}, runsOf: map[string]int{}}
	if _, err := os.Lstat(d.path(markerFile)); err != nil {
		for _, name := range batchFiles {
			if _, err := os.Lstat(d.path(name)); err == nil {
				return nil, fmt.Errorf("cannot write %s: a file of that name is there, and no batch wrote it; move it, or choose another directory", d.path(name))
			}
		}
	}
	err := d.write(markerFile, func(w io.Writer) error {
		_, err := io.WriteString(w, markerText)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(atomicfile.RemoveLeftovers(root), atomicfile.RemoveLeftovers(d.path(runsDir))); err != nil {
		return nil, fmt.Errorf("cannot clear %s of an earlier batch's unfinished files: %w", root, err)
	}
	return d, nil
}

func (d *batchDir) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d *batchDir) write(name string, fill func(io.Writer) error) error {
	path := d.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if runFileName.MatchString(filepath.Base(name)) { // waiting for the disk would take longer than drawing them
		return d.app.files.WriteUnsynced(path, fill)
	}
	return d.app.files.Write(path, fill)
}

func (d *batchDir) owns(path string) bool {
	name := filepath.Base(path)
	if name == markerFile || slices.Contains(batchFiles, name) {
		return isSameFile(func() (os.FileInfo, error) { return os.Stat(path) }, d.path(name))
	}
	return atomicfile.IsTemporary(name) || strings.Contains(name, ".g1refine.") && runFileName.MatchString(name)
}

// nameRun makes names from a run's source: the same from batch to batch, apart
// for same-named logs, and with nothing in them that a path could escape by.
func (d *batchDir) nameRun(run *result.Run) html.Links {
	const maxReadable = 60
	source := run.Sources[0]
	d.runsOf[source]++
	hash := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", source, d.runsOf[source]))
	readable := unsafeInName.ReplaceAllString(source, "_")
	readable = strings.TrimLeft(readable[max(0, len(readable)-maxReadable):], "_-")
	stem := fmt.Sprintf("%s-%x.g1refine", readable, hash[:5])
	d.current[stem+".html"], d.current[stem+".png"] = true, true
	return html.Links{Page: runsDir + "/" + stem + ".html", Plot: runsDir + "/" + stem + ".png"}
}

// finish removes the run files of earlier batches, which the index no longer links to.
func (d *batchDir) finish() error {
	entries, _ := os.ReadDir(d.path(runsDir)) // a batch without pages has no such directory
	for _, entry := range entries {
		if name := entry.Name(); runFileName.MatchString(name) && !d.current[name] {
			if err := os.Remove(d.path(runsDir + "/" + name)); err != nil {
				return err
			}
		}
	}
	return nil
}
