package refine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/result"
)

// Analyzer analyses one log, which is given as one stream or as several in order. The log may hold many
// runs. [Analyzer.Result] may be called from another goroutine while the Analyzer reads.
type Analyzer struct {
	mu   sync.Mutex // It guards all other fields.
	opts Options

	// inputs are the files so far. The last of them is also in reading.
	inputs   []*inputFile
	reading  *inputFile
	warnings record.Warnings

	harness harness.Reader
	stream  stream.Stream
	runs    runList

	// maybeCut is a line that jtreg may have cut short. It waits here for the next event, which tells.
	maybeCut *logparse.Event
	// observed is reused for each call of [Observer.Observe].
	observed Record
	// callbackErr is from a callback in opts. It ends the whole analysis, and not just one input.
	callbackErr error
}

// NewAnalyzer returns an Analyzer that has read nothing.
func NewAnalyzer(opts Options) *Analyzer {
	if opts.TakeRun == nil {
		return newAnalyzer(opts, nil)
	}
	return newAnalyzer(opts, func(ended endedRun) { opts.TakeRun(ended.result()) })
}

// newAnalyzer ignores opts.TakeRun, and gives the runs that have ended to handOver, unless that is nil.
func newAnalyzer(opts Options, handOver func(endedRun)) *Analyzer {
	a := &Analyzer{opts: opts}
	a.stream.Sink = streamSink{a}
	a.stream.Warnings = &a.warnings
	a.runs.init(a, handOver)
	return a
}

// Read analyses r, under the name path, as the continuation of what was read before. If reading fails, the
// lines that came before the fault still count.
func (a *Analyzer) Read(ctx context.Context, path string, r io.Reader) error {
	a.beginInput(path, path, 0)
	err := a.decode(ctx, r)
	if ctx.Err() != nil {
		// The caller has stopped the reading, which is no fault of the input.
		return cmp.Or(err, a.endInput(nil))
	}
	return a.endInput(err)
}

// MarkGap says that a file is missing between what was read and the next stream, whose name is path.
func (a *Analyzer) MarkGap(path string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.warnings.Add(result.WarningGap, record.Place{Path: path, Line: 1},
		"the rotated log file that comes before this one is missing")
	a.stream.MarkGap()
	for _, r := range a.runs.open {
		r.markGap(calc.Optional[uint64]{})
	}
}

// Close says that the log has ended. It gives [Options.TakeRun] and [Options.OnPause] the runs and pauses
// that they are still due, and returns any error from OnPause. Without those options it is not needed.
func (a *Analyzer) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.harness = harness.Reader{} // No score is still to come.
	a.endRuns()
	return a.callbackErr
}

// Result returns the analysis of what has been read so far, and changes nothing. It has the runs that
// [Options.TakeRun] has not been given. During a Read, the last few lines are left out if only later ones
// can tell which JVM wrote them.
func (a *Analyzer) Result() *result.Result {
	a.mu.Lock()
	defer a.mu.Unlock()
	res := newResult()
	warnings := slices.Clone(a.warnings)
	runs, openFates := a.runs.snapshot(&warnings)
	res.Runs = append(res.Runs, runs...)
	res.Warnings = append(res.Warnings, warnings...)
	for _, in := range a.inputs {
		res.Inputs = append(res.Inputs, in.result(openFates[in]))
	}
	return res
}

// beginInput starts a file, whose first repeatedEvents events are known to repeat the end of the last one.
func (a *Analyzer) beginInput(path, name string, repeatedEvents int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// A followed log is read again under the same name after each rotation, and stays one input.
	isSameInput := a.reading != nil && a.reading.path == path && a.reading.err == nil
	if !isSameInput {
		a.reading = &inputFile{path: path, name: name, role: harness.RoleOfFile(path)}
		a.inputs = append(a.inputs, a.reading)
	}
	a.reading.beginPart()
	a.stream.BeginInput(path, repeatedEvents)
}

func (a *Analyzer) decode(ctx context.Context, r io.Reader) error {
	totals, err := logparse.Read(ctx, r, logparse.Options{Jobs: a.opts.Jobs}, a.handle)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reading.part.lines = totals.Lines
	a.reading.part.jvmLines = totals.JVMLines
	return err
}

// endInput ends the file being read. It notes and returns readErr, or else any fault in the lines that
// were still waiting for later ones.
func (a *Analyzer) endInput(readErr error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	err := cmp.Or(readErr, a.releaseWaitingLines(), a.flushObserver())
	in := a.reading
	if errors.Is(err, input.ErrDamaged) {
		a.warnings.Add(result.WarningTruncated, record.Place{Path: in.path, Line: in.part.lines},
			"the file is damaged here; only the lines before the damage were read")
	}
	in.err = err
	in.isBeingRead = false
	return err
}

// flushObserver returns the first error that a callback has given.
func (a *Analyzer) flushObserver() error {
	if a.opts.Observer != nil && a.callbackErr == nil {
		a.callbackErr = a.opts.Observer.Flush()
	}
	return a.callbackErr
}
