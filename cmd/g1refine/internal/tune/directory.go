package tune

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// The files of an experiment's directory. Only these are ever written over, and nothing is removed.
const (
	ResultFile = "result.json"
	PageFile   = "index.html"
	// workloadFile says what the runs are of.
	workloadFile = "tune.json"
	lockFile     = ".tune.lock"
)

// The files of one run, which has a directory of its own, named by its side and its round.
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
	// Logs are file names, in the order that the JVMs started. Programs has what each ran, and is nil in the first format.
	Logs     []string  `json:"logs"`
	Programs []program `json:"programs"`
}

// Claim makes the directory, or checks that it is this experiment's, and keeps others out until it is released.
func (e *Experiment) Claim() (release func(), err error) {
	if err := e.checkDir(); err != nil { // before a lock is left in a stranger's directory
		return nil, err
	}
	if err := os.MkdirAll(e.Dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", e.Dir, err)
	}
	lock := flock.New(filepath.Join(e.Dir, lockFile))
	if isOurs, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", e.Dir, err)
	} else if !isOurs {
		return nil, fmt.Errorf("another tune is at work in %s; wait for it, or choose another directory", e.Dir)
	}
	release = func() { _ = lock.Unlock() } // our end would unlock it too
	if err = e.checkDir(); err == nil {
		err = e.writeJSON(filepath.Join(e.Dir, workloadFile), workload{e.Command, e.For.String()})
	}
	if err != nil {
		release()
	}
	return release, err
}

func (e *Experiment) checkDir() error {
	entries, _ := os.ReadDir(e.Dir) // it need not exist yet
	var before workload
	isClaimed := readJSON(filepath.Join(e.Dir, workloadFile), &before) == nil && len(before.Command) > 0
	if _, err := time.ParseDuration(before.For); err != nil {
		isClaimed = false
	}
	marks := map[string]string{ResultFile: `"advice":`, PageFile: `<meta name="generator" content="g1refine">`}
	for _, entry := range entries {
		name, isOurs := filepath.Join(e.Dir, entry.Name()), isClaimed
		if mark, ok := marks[entry.Name()]; ok {
			text, _ := os.ReadFile(name) // what cannot be read is not proved ours
			isOurs = isOurs && bytes.Contains(text, []byte(mark))
		} else if entry.Name() != workloadFile && entry.Name() != baseLabel && !strings.HasPrefix(entry.Name(), candidatePrefix) {
			continue
		}
		if !isOurs {
			return fmt.Errorf("%s is there, and tune did not write it; move it, or choose another directory", name)
		}
	}
	// Without a finished run, the command was wrong and has been corrected.
	if isSame := slices.Equal(before.Command, e.Command) && before.For == e.For.String(); !isSame && e.rounds("*/*/"+receiptFile) != nil {
		return fmt.Errorf("%s holds runs of %q with --for %s; choose another directory", e.Dir, strings.Join(before.Command, " "), before.For)
	}
	return nil
}

// rounds returns the numbers of the runs' directories that match a pattern, in order.
func (e *Experiment) rounds(pattern string) (rounds []int) {
	names, _ := fs.Glob(os.DirFS(e.Dir), pattern) // the patterns are valid
	for _, name := range names {
		parts := strings.Split(name, "/")
		if round, err := strconv.Atoi(parts[1]); err == nil && round > 0 && (parts[0] == baseLabel || strings.HasPrefix(parts[0], candidatePrefix)) {
			rounds = append(rounds, round)
		}
	}
	slices.Sort(rounds)
	return rounds
}

func (e *Experiment) newRound() int { return slices.Max(append(e.rounds("*/*"), 0)) + 1 }

func (e *Experiment) storedRounds(c Candidate) []int {
	ofBase := e.rounds(path.Join(baseLabel, "*", receiptFile))
	rounds := slices.DeleteFunc(e.rounds(path.Join(c.dirName(), "*", receiptFile)), func(round int) bool { return !slices.Contains(ofBase, round) })
	return slices.DeleteFunc(rounds, func(round int) bool { return e.wasAddedLater(c, round) })
}

// wasAddedLater is for the first format, which numbered the runs of each side and not the rounds. There
// a run is no part of a round if it began only after the base's next had ended, or the side's one before was none.
func (e *Experiment) wasAddedLater(c Candidate, round int) bool {
	var r receipt
	own := filepath.Join(e.trialDir(c, round), receiptFile)
	if readJSON(own, &r) != nil || r.Programs != nil {
		return false
	}
	ended, err := os.Stat(own)
	next, nextErr := os.Stat(filepath.Join(e.trialDir(Candidate{}, round+1), receiptFile))
	return err == nil && nextErr == nil && ended.ModTime().Sub(next.ModTime()).Seconds() >= r.Seconds || e.wasAddedLater(c, round-1)
}

func (e *Experiment) trialDir(c Candidate, round int) string {
	return filepath.Join(e.Dir, c.dirName(), strconv.Itoa(round))
}

func readJSON[T workload | receipt](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (e *Experiment) writeJSON(path string, value any) error { // encoding/json's signature
	return e.Files.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}
