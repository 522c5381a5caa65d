package refine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// analyzeSets analyses each set of files, and joins the results in the order of the sets.
func analyzeSets(ctx context.Context, sets []input.Set, opts Options) (*result.Result, error) {
	m := merger{opts: opts, result: newResult(), jtregDirs: findJtregDirs(sets)}
	sets = slices.DeleteFunc(slices.Clone(sets), func(set input.Set) bool {
		return m.jtregDirs.IsCopy(set.Files[0].Path)
	})
	// To choose or follow a run, its number must be known while it is read. It depends on all earlier sets.
	needsNumbersEarly := opts.Run > 0 || opts.Observer != nil || opts.OnPause != nil
	add := m.addInParallel
	if needsNumbersEarly || opts.Jobs == 1 {
		add = m.addInTurn
	}
	if err := add(ctx, sets); err != nil {
		return nil, err
	}
	return m.result, nil
}

func findJtregDirs(sets []input.Set) *harness.JtregDirs {
	var paths []string
	for _, set := range sets {
		for _, file := range set.Files {
			paths = append(paths, file.Path)
		}
	}
	return harness.FindJtregDirs(paths)
}

// analyzeSet reads a set's files in the order in which they were written. Its error is from ctx or from a
// callback. The fault of a file that cannot be read is in the result instead.
func (a *Analyzer) analyzeSet(ctx context.Context, set input.Set) (*result.Result, error) {
	for _, part := range stream.Order(ctx, set, &a.warnings) {
		switch part.Relation {
		case stream.NewJVM:
			a.endRuns()
		case stream.AfterGap:
			a.MarkGap(part.Path)
		case stream.Continues:
		}
		a.beginInput(part.Path, part.Name, part.Duplicates)
		a.reading.clues.head = part.Head()
		if a.opts.Observer != nil || a.opts.OnPause != nil {
			a.reading.role = cmp.Or(a.reading.role, recordedRole(ctx, part.File))
		}
		readErr := part.Read(func(r io.Reader) error { return a.decode(ctx, r) })
		_ = a.endInput(readErr) // The result's input has the error.
		if err := cmp.Or(a.callbackErr, ctx.Err()); err != nil {
			return nil, err
		}
	}
	if len(set.Siblings) > 0 {
		file := record.Place{Path: set.Files[0].Path}
		a.warnings.Add(result.WarningRotatedSiblings, file, siblingsMessage(set.Siblings))
	}
	if err := a.Close(); err != nil {
		return nil, err
	}
	return a.Result(), nil
}

// recordingStart is how every file of a recording begins.
var recordingStart = bytes.TrimSpace(recorded.Lines(recorded.Beside{}))

// errEnough stops a reading that has found what it looked for.
var errEnough = errors.New("enough has been read")

// recordedRole reads ahead for the role of the JVM in one file of a recording. The recorder knows that role
// only when the command has ended, so it is the file's last line. That is soon enough to leave a helper's run
// out, but not to keep its events and pauses from a callback.
func recordedRole(ctx context.Context, file *input.File) result.HelperRole {
	isPipe := file.Size < 0
	if isPipe || !bytes.HasPrefix(file.Head(), recordingStart) {
		return result.NoHelper
	}
	role := result.NoHelper
	findRole := func(events []logparse.Event) error {
		for i := range events {
			e := &events[i]
			if e.Kind != logparse.KindRecordedFact {
				continue
			}
			switch fact := recorded.Parse(string(e.Text())).(type) {
			case recorded.Helper:
				role = result.HelperRole(fact)
			case recorded.Beside:
				// The file that the user named is never a helper's, and concatenated files have no one role.
				if fact.File == path.Base(file.Name) || e.Line > 1 {
					role = result.NoHelper
					return errEnough
				}
			}
		}
		return nil
	}
	_ = file.Peek(func(r io.Reader) error { // A fault in the file shows again when it is read.
		_, err := logparse.Read(ctx, r, logparse.Options{}, findRole)
		return err
	})
	return role
}

func siblingsMessage(siblings []string) string {
	const shown = 3
	names := strings.Join(siblings[:min(len(siblings), shown)], ", ")
	if len(siblings) > shown {
		names += " and " + units.Count(len(siblings)-shown) + " more"
	}
	return "only this file was read, but the JVM also rotated its log into " + names +
		"; to read the whole run, name all these files or their directory"
}

// merger joins the results of sets, in order.
type merger struct {
	opts      Options
	jtregDirs *harness.JtregDirs
	result    *result.Result
	// lastNumber is the number of the last run in the sets that have been joined.
	lastNumber int
}

// add joins a set's result. It adds numberOffset to the number of each run that is still in that result.
func (m *merger) add(set *result.Result, numberOffset int) {
	isDropped := map[string]bool{}
	for _, in := range set.Inputs {
		if m.isJtregsOwn(&in) {
			isDropped[in.Path] = true
		} else {
			m.result.Inputs = append(m.result.Inputs, in)
		}
	}
	for _, w := range set.Warnings {
		if !isDropped[w.Path] {
			m.result.Warnings = append(m.result.Warnings, w)
		}
	}
	for _, run := range set.Runs {
		m.keep(run, numberOffset)
	}
}

// isJtregsOwn reports whether in is one of the many files in jtreg's directories that hold no JVM's log.
// They are no input, so that no output lists them and no message is about them.
func (m *merger) isJtregsOwn(in *result.Input) bool {
	if in.NoRun == nil || len(in.Helpers) > 0 {
		return false
	}
	switch in.NoRun.Code {
	case result.ReasonNotAGCLog, result.ReasonEmpty:
		return m.jtregDirs.Contains(in.Path)
	case result.ReasonHelpersOnly:
		return harness.RoleOfFile(in.Path) != result.NoHelper
	default:
		return false
	}
}

func (m *merger) keep(run *result.Run, numberOffset int) {
	run.Number += numberOffset
	if m.opts.TakeRun != nil {
		m.opts.TakeRun(run)
		return
	}
	if len(m.result.Runs) >= m.opts.Timelines {
		run.Timeline = nil
	}
	m.result.Runs = append(m.result.Runs, run)
}

// addInTurn reads one set after another, so that each run has its final number from its first line.
func (m *merger) addInTurn(ctx context.Context, sets []input.Set) error {
	for _, set := range sets {
		a := newAnalyzer(m.opts, func(ended endedRun) { m.keep(ended.result(), 0) })
		a.runs.lastNumber = m.lastNumber
		res, err := a.analyzeSet(ctx, set)
		if err != nil {
			return err
		}
		m.add(res, 0)
		m.lastNumber = a.runs.lastNumber
	}
	return nil
}

// setTask is a set that is read on a goroutine of its own. It numbers its runs from 1.
type setTask struct {
	set input.Set
	// mayWait reports whether the reading may stop until the merger has taken the task's earlier runs.
	mayWait bool
	// ended has the runs that end before the set does. It is closed once the fields below are set.
	ended chan endedRun

	result     *result.Result
	lastNumber int
	err        error
}

// maxRunsAhead is how many runs a set may get ahead of the merger before its reading waits.
const maxRunsAhead = 64

func (t *setTask) analyze(ctx context.Context, opts Options) {
	defer close(t.ended)
	var handOver func(endedRun)
	if t.mayWait {
		handOver = func(ended endedRun) { t.ended <- ended }
	}
	a := newAnalyzer(opts, handOver)
	t.result, t.err = a.analyzeSet(ctx, t.set)
	t.lastNumber = a.runs.lastNumber
}

// addInParallel reads several sets at once. The calling goroutine takes their runs and results in order, so
// even a single set is read while [Options.TakeRun] works on its earlier runs.
func (m *merger) addInParallel(ctx context.Context, sets []input.Set) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The capacity bounds the memory of the results that wait for an earlier set.
	tasks := make(chan *setTask, 16*m.opts.Jobs)
	go m.startTasks(ctx, sets, tasks)

	// The loop goes on after an error, so that no reader outlives the call.
	var err error
	for t := range tasks {
		for ended := range t.ended {
			if err == nil {
				m.keep(ended.result(), m.lastNumber)
			}
		}
		err = cmp.Or(err, t.err)
		if err != nil {
			cancel()
			continue
		}
		m.add(t.result, m.lastNumber)
		m.lastNumber += t.lastNumber
	}
	return cmp.Or(err, ctx.Err())
}

// startTasks starts a task for each set as jobs become free, and sends the tasks in order.
func (m *merger) startTasks(ctx context.Context, sets []input.Set, tasks chan<- *setTask) {
	defer close(tasks)
	var readers errgroup.Group
	readers.SetLimit(m.opts.Jobs)
	// Each set gets two jobs even among many, so that a large last file does not finish on one core.
	opts := m.opts
	opts.Jobs = max(2, m.opts.Jobs/max(1, len(sets)))
	for _, set := range sets {
		if ctx.Err() != nil {
			return
		}
		// A member of an archive must not wait: an earlier member may need the archive's reader, which it holds.
		sharesArchive := len(sets) > 1 && strings.Contains(set.Files[0].Path, "!/")
		mayWait := opts.TakeRun != nil && !sharesArchive
		t := &setTask{set: set, mayWait: mayWait, ended: make(chan endedRun, maxRunsAhead)}
		tasks <- t
		readers.Go(func() error {
			t.analyze(ctx, opts)
			return nil
		})
	}
}
