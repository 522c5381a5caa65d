package tune

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The files of an experiment's directory.
const (
	ResultFile = "result.json"
	PageFile   = "index.html"
	// workloadFile says what the runs are of, and that tune wrote the rest.
	workloadFile = "tune.json"
)

// The files of one run, which has a directory of its own.
const (
	logFile    = "gc.log"
	outputFile = "output.txt"
	// receiptFile is written last, and only for a run that came to a good end.
	receiptFile = "run.json"
)

// workload is what must be the same for runs to be added to earlier ones.
type workload struct {
	Command []string `json:"command"`
	For     string   `json:"for"`
}

// receipt is what is known of a finished run besides its logs and output.
type receipt struct {
	Seconds float64 `json:"seconds"`
	// WasStopped says that the run was ended at its time, and did not end by itself.
	WasStopped bool `json:"was_stopped"`
	// Logs are file names, in the order that the JVMs started.
	Logs []string `json:"logs"`
}

// claimDir makes the directory, or checks that what it holds is this experiment's.
func (e *Experiment) claimDir() error {
	path, now := filepath.Join(e.Dir, workloadFile), workload{e.Command, e.For.String()}
	var before workload
	switch err := readJSON(path, &before); {
	case err == nil && slices.Equal(before.Command, now.Command) && before.For == now.For:
		return nil
	case err == nil && e.hasFinishedRuns():
		return fmt.Errorf("%s holds runs of %q with --for %s; choose another directory", e.Dir, strings.Join(before.Command, " "), before.For)
	case err == nil: // the command was wrong, and has been corrected
		return e.writeJSON(path, now)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	entries, _ := os.ReadDir(e.Dir) // it need not exist yet
	for _, entry := range entries {
		if name := entry.Name(); name == ResultFile || name == PageFile || name == baseLabel || strings.HasPrefix(name, "try-") {
			return fmt.Errorf("%s is there, and tune did not write it; move it, or choose another directory", filepath.Join(e.Dir, name))
		}
	}
	if err := os.MkdirAll(e.Dir, 0o777); err != nil {
		return fmt.Errorf("cannot write %s: %w", e.Dir, err)
	}
	return e.writeJSON(path, now)
}

func (e *Experiment) hasFinishedRuns() bool {
	receipts, _ := fs.Glob(os.DirFS(e.Dir), "*/*/"+receiptFile) // the pattern is valid
	return len(receipts) > 0
}

func readJSON[T workload | receipt](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (e *Experiment) writeJSON(path string, value any) error { // encoding/json's signature
	return e.Files.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}
