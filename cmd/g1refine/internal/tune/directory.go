package tune

// This file keeps an experiment's directory. Nothing in it is ever removed, and a finished trial is never run again:
//
//	tune.json                     the command, which must stay the same
//	result.json, index.html       the outcome
//	base/3/                       the base's trial in round 3
//	try-NewSize-205m-1a2b3c/3/    a candidate's trial in round 3: gc.log, output.txt and run.json

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/dirguard"
)

// These are the files at the top of an experiment's directory.
const (
	ResultFile   = "result.json"
	PageFile     = "index.html"
	workloadFile = "tune.json"
	// candidatePrefix starts the name of each candidate's directory.
	candidatePrefix = "try-"
)

// These are the files of one trial.
const (
	logFile    = "gc.log"
	outputFile = "output.txt"
	// receiptFile is written last, once the command has ended well and its log could be read.
	receiptFile = "run.json"
)

// workload is what must be the same for new trials to be added to earlier ones.
type workload struct {
	Command []string `json:"command"`
	For     string   `json:"for"`
}

// receipt is what is known of a finished trial besides its logs and its output.
type receipt struct {
	Seconds float64 `json:"seconds"`
	// WasStopped means that the trial was ended by --for, and did not end by itself.
	WasStopped bool `json:"was_stopped"`
	// Logs has the name of each JVM's log, in the order in which the JVMs started.
	Logs []string `json:"logs"`
	// Programs says what each of those JVMs ran. It is nil in a directory of the first release.
	Programs []program `json:"programs"`
}

// Claim makes the directory, or checks that it is this experiment's. It keeps other commands out until it is released.
func (e *Experiment) Claim() (release func(), err error) {
	guard, err := dirguard.Claim(e.Dir, dirguard.Owner{
		Command: "tune", Marker: workloadFile, Writes: isExperimentFile, Wrote: e.hasOurContent,
	})
	if err != nil {
		return nil, err
	}
	if err := e.recordWorkload(); err != nil {
		guard.Release()
		return nil, err
	}
	return guard.Release, nil
}

func isExperimentFile(name string) bool {
	return name == ResultFile || name == PageFile || name == workloadFile || isSideDir(name)
}

func isSideDir(name string) bool {
	return name == baseLabel || strings.HasPrefix(name, candidatePrefix)
}

// hasOurContent reports whether a file at the top of the directory looks as tune writes it.
func (e *Experiment) hasOurContent(name string) bool {
	contains := func(mark string) bool {
		text, err := os.ReadFile(filepath.Join(e.Dir, name))
		return err == nil && bytes.Contains(text, []byte(mark))
	}
	switch name {
	case ResultFile:
		return contains(`"advice":`)
	case PageFile:
		return contains(`<meta name="generator" content="g1refine">`)
	case workloadFile:
		stored, err := readJSON[workload](filepath.Join(e.Dir, name))
		_, durationErr := time.ParseDuration(stored.For)
		return err == nil && durationErr == nil && len(stored.Command) > 0
	default:
		return true
	}
}

// recordWorkload writes the workload's file, unless the directory has finished trials of another workload.
// If it has none, the earlier command was a mistake that the user has now corrected.
func (e *Experiment) recordWorkload() error {
	file := filepath.Join(e.Dir, workloadFile)
	current := workload{Command: e.Command, For: e.For.String()}
	if hasTrials := len(e.rounds("*/*/"+receiptFile)) > 0; hasTrials {
		stored, err := readJSON[workload](file)
		if err != nil {
			return err
		}
		if !slices.Equal(stored.Command, current.Command) || stored.For != current.For {
			return fmt.Errorf("%s holds runs of %q with --for %s; choose another directory",
				e.Dir, strings.Join(stored.Command, " "), stored.For)
		}
	}
	return writeJSON(e, file, current)
}

// rounds returns the round of each trial whose path below the directory matches a pattern, sorted.
func (e *Experiment) rounds(pattern string) []int {
	paths, _ := fs.Glob(os.DirFS(e.Dir), pattern) // Glob fails only for a malformed pattern.
	var rounds []int
	for _, match := range paths {
		parts := strings.Split(match, "/")
		if round, err := strconv.Atoi(parts[1]); err == nil && round > 0 && isSideDir(parts[0]) {
			rounds = append(rounds, round)
		}
	}
	slices.Sort(rounds)
	return rounds
}

// newRound returns the number after that of the last round, whether or not that round was finished.
func (e *Experiment) newRound() int {
	rounds := e.rounds("*/*")
	if len(rounds) == 0 {
		return 1
	}
	return rounds[len(rounds)-1] + 1
}

// storedRounds returns the rounds in which both a candidate and the base have a finished trial.
func (e *Experiment) storedRounds(c Candidate) []int {
	ofBase := e.rounds(path.Join(baseLabel, "*", receiptFile))
	return filter(e.rounds(path.Join(c.dirName(), "*", receiptFile)), func(round int) bool {
		return slices.Contains(ofBase, round) && !e.wasAddedLater(c, round)
	})
}

// wasAddedLater reports whether a trial in a directory of the first release ran at another time than the base's trial
// of the same number. That release numbered each side's trials from 1, also for a candidate that was added days later.
// It shows in that the trial, or an earlier one of its side, began only after the base's next trial had ended.
func (e *Experiment) wasAddedLater(c Candidate, round int) bool {
	own := filepath.Join(e.trialDir(c, round), receiptFile)
	r, err := readJSON[receipt](own)
	if err != nil || r.Programs != nil {
		return false
	}
	ownEnd, ownErr := os.Stat(own)
	nextBaseEnd, nextErr := os.Stat(filepath.Join(e.trialDir(Candidate{}, round+1), receiptFile))
	if ownErr == nil && nextErr == nil && ownEnd.ModTime().Sub(nextBaseEnd.ModTime()).Seconds() >= r.Seconds {
		return true
	}
	return e.wasAddedLater(c, round-1)
}

func (e *Experiment) trialDir(c Candidate, round int) string {
	return filepath.Join(e.Dir, c.dirName(), strconv.Itoa(round))
}

var unfitForName = regexp.MustCompile(`(-XX:|[^A-Za-z0-9])+`)

// dirName returns the name of a side's directory. For a candidate it is the readable end of its label, and then a hash,
// since +Flag and -Flag would otherwise have the same name.
func (c Candidate) dirName() string {
	const maxReadable = 48
	if c.isBase() {
		return baseLabel
	}
	readable := strings.Trim(unfitForName.ReplaceAllString(c.label(), "-"), "-")
	readable = readable[max(0, len(readable)-maxReadable):]
	hash := sha256.Sum256([]byte(c.label()))
	return fmt.Sprintf("%s%s-%x", candidatePrefix, readable, hash[:3])
}

// readJSON refuses a member that it does not know, so that another program's file is not taken for ours.
func readJSON[T workload | receipt](file string) (T, error) {
	var value T
	text, err := os.ReadFile(file)
	if err != nil {
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, fmt.Errorf("%s: %w", file, err)
	}
	return value, nil
}

func writeJSON[T workload | receipt](e *Experiment, file string, value T) error {
	return e.Files.Write(file, func(w io.Writer) error { return json.NewEncoder(w).Encode(value) })
}
