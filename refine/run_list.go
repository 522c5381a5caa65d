package refine

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/harness"
	"github.com/g1refine/g1refine/refine/internal/accum"
	"github.com/g1refine/g1refine/refine/internal/diagnose"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

const maxRunsPerInput = 50_000

var errTooManyRuns = fmt.Errorf("more than the limit of %d runs in one input; split it", maxRunsPerInput)

// runList begins a run for each JVM in a log, numbers the runs, and keeps those that have ended in order.
//
// A JVM gets its number at its first line, because an [Observer] needs it then. If the JVM turns out to be
// no run, and no later one has begun meanwhile, the next JVM gets that number again.
type runList struct {
	analyzer *Analyzer
	// handOver, if set, takes each run that has ended as soon as its turn has come.
	handOver func(endedRun)
	// diagnosers complete the results of runs that have ended, beside the reading.
	diagnosers errgroup.Group

	// open has the JVMs whose logs have not ended, and ended those not yet handed over. Both are in order.
	open  []*run
	ended []endedRun
	// last is the run that the latest event went to, or nil if that run has ended.
	last *run

	lastNumber int
	// endedJVMs counts the runs and helpers that have ended, and timelines the runs that have one.
	endedJVMs int
	timelines int

	// context is what the harness says about a JVM that begins now.
	context harness.Context
	// lastTest is the test that was running when the latest JVM began.
	lastTest *result.Test
	// nextFacts and nextIgnoredFlags were logged before the first line of the JVM that they are about.
	nextFacts        []string
	nextIgnoredFlags []string
	// isNewRecording reports that a recording's file has begun since the last JVM's line.
	isNewRecording bool
}

// endedRun is a run whose log has ended, and whose result may still be in the making.
type endedRun struct {
	number int
	test   *result.Test
	// result waits for the result. It may be called more than once.
	result func() *result.Run
}

func (l *runList) init(a *Analyzer, handOver func(endedRun)) {
	l.analyzer = a
	l.handOver = handOver
	jobs := a.opts.Jobs
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	l.diagnosers.SetLimit(jobs - 1) // The goroutine that reads is one of the jobs.
}

// begin makes the run of the JVM whose first line e is.
func (l *runList) begin(jvm *stream.JVM, e *logparse.Event) (*run, error) {
	if l.endedJVMs+len(l.open) >= maxRunsPerInput {
		return nil, errTooManyRuns
	}
	a := l.analyzer
	r := &run{
		analyzer:  a,
		jvm:       jvm,
		timeRange: newTimeRange(&a.opts),
		diagnosis: diagnose.NewRun(a.opts.WorstPauses),
		figures: &accum.Run{
			Config: accum.Config{
				Warnings: &a.warnings, Workers: a.opts.Workers, CPUs: a.opts.CPUs,
			},
		},
	}
	r.figures.Next = r.addInterval
	l.applyContext(r, e.Kind.OpensLog())
	l.applyEarlierLines(r, e.Kind.OpensLog())
	if r.isLeftOutHelper() {
		r.figures.Warnings = &record.Warnings{}
	} else {
		l.lastNumber++
		r.number = l.lastNumber
	}
	if a.opts.OnPause != nil && l.isWanted(r) {
		r.onPause = l.passPause
	}
	if l.timelines < a.opts.Timelines && l.isWanted(r) {
		r.figures.Timeline = timeline.New()
		l.timelines++
	}
	l.open = append(l.open, r)
	return r, nil
}

// applyContext gives a new run what its harness says of it. hasHeader says whether the run's first line is
// the first that its JVM ever logged.
func (l *runList) applyContext(r *run, hasHeader bool) {
	reading := l.analyzer.reading
	r.role = cmp.Or(l.context.Role, reading.role)
	r.test = l.context.Test
	isAfterFork := l.context.MayHaveEnded && l.context.Test == l.lastTest
	if !hasHeader && (l.context.IsOutsideFork || isAfterFork) {
		r.role = result.HelperLauncher
		r.test = nil
		r.isResumed = true
	}
	l.lastTest = l.context.Test
	r.hasPhases = true
	r.build = l.context.Build
	r.isCopy = l.context.IsCopy
	if l.context.IsAgent && !hasHeader {
		for _, e := range reading.probeHeader {
			r.figures.Skip(e)
		}
	}
}

// applyEarlierLines gives a new run what was logged about it before its first line.
func (l *runList) applyEarlierLines(r *run, hasHeader bool) {
	for _, name := range l.nextIgnoredFlags {
		r.figures.RecordIgnoredFlag(name)
	}
	// A recording of a JVM that was already running begins with the facts, and has no header. Facts before
	// a header are those of another JVM that logged nothing, unless they began this JVM's own file.
	if !hasHeader || l.isNewRecording {
		for _, fact := range l.nextFacts {
			r.addFact(fact)
		}
	}
	l.nextFacts = nil
	l.nextIgnoredFlags = nil
	l.isNewRecording = false
}

// isWanted reports whether the options ask for the run.
func (l *runList) isWanted(r *run) bool {
	chosen := l.analyzer.opts.Run
	return !r.isLeftOutHelper() && (chosen == 0 || chosen == r.number)
}

func (l *runList) passPause(r *run, pause *result.Pause) {
	a := l.analyzer
	if a.callbackErr == nil && r.figures.IsRun() && l.isWanted(r) {
		a.callbackErr = a.opts.OnPause(r.number, pause)
	}
}

// addIgnoredFlag takes the name of a flag that a JVM has called obsolete. It does so before its first line.
func (l *runList) addIgnoredFlag(name string) {
	if len(l.nextIgnoredFlags) < accum.MaxRecordedFlags && !slices.Contains(l.nextIgnoredFlags, name) {
		l.nextIgnoredFlags = append(l.nextIgnoredFlags, name)
	}
}

// addFact takes the text of a line that "g1refine record" added. It is about the JVM whose line came last,
// unless there is none or another file of the recording has begun, as when the files are concatenated.
func (l *runList) addFact(text string) {
	if _, beginsFile := recorded.Parse(text).(recorded.Beside); beginsFile {
		l.last = nil
		l.nextFacts = nil
		l.isNewRecording = true
		return
	}
	if l.last != nil {
		l.last.addFact(text)
	} else if len(l.nextFacts) < accum.MaxRecordedFlags {
		l.nextFacts = append(l.nextFacts, text)
	}
}

// markHarnessJVM is called at JMH's first line. A JVM that has just logged its header, and has not paused
// since, is the one that printed that line.
func (l *runList) markHarnessJVM() {
	if r := l.last; r != nil && r.test == nil && r.figures.Progress() == (accum.Progress{}) {
		r.role = result.HelperLauncher
	}
}

// fateKind is what became of a JVM in the log.
type fateKind uint8

const (
	// notARun is the fate of a JVM that logged nothing of G1's work, such as one with another collector.
	notARun fateKind = iota
	leftOutAsHelper
	notChosen
	outOfRange
	kept
)

// fate is what became of a JVM, as each of its files needs to know.
type fate struct {
	kind fateKind
	role result.HelperRole
	// isLeftOutHelper is also set for a helper whose kind is notARun.
	isLeftOutHelper bool
	// isResumed reports that the same JVM may have been counted before.
	isResumed bool
}

// conclude decides a run's fate. For a run that is kept, it also returns the function of [run.finish].
func (l *runList) conclude(r *run, warnings *record.Warnings) (fate, func() *result.Run) {
	f := fate{role: r.role, isLeftOutHelper: r.isLeftOutHelper(), isResumed: r.isResumed}
	var complete func() *result.Run
	switch {
	case r.isCopy || !r.figures.IsRun():
		f.kind = notARun
	case f.isLeftOutHelper:
		f.kind = leftOutAsHelper
	case !l.isWanted(r):
		f.kind = notChosen
	default:
		f.kind = kept
		complete = r.finish(warnings)
		if complete == nil {
			f.kind = outOfRange
		}
	}
	return f, complete
}

// end takes a JVM whose log has ended.
func (l *runList) end(r *run) {
	l.open = slices.DeleteFunc(l.open, func(other *run) bool { return other == r })
	if l.last == r {
		l.last = nil
	}
	f, complete := l.conclude(r, &l.analyzer.warnings)
	for _, in := range r.inputs {
		in.jvms.add(f)
	}
	if f.kind != notARun {
		l.endedJVMs++
	}
	switch f.kind {
	case notARun, leftOutAsHelper:
		l.giveBack(r)
	case kept:
		l.addEnded(endedRun{number: r.number, test: r.test, result: sync.OnceValue(complete)})
	case notChosen, outOfRange:
	}
	l.handOverReady()
}

// giveBack lets the next JVM have the number and the timeline of one that is no run.
func (l *runList) giveBack(r *run) {
	if r.number > 0 && r.number == l.lastNumber {
		l.lastNumber--
	}
	if r.figures.Timeline != nil {
		l.timelines--
	}
}

// addEnded starts to complete a run's result at once, because that frees the memory of its figures.
// If no other job is free, the reading waits for it.
func (l *runList) addEnded(ended endedRun) {
	isStarted := l.diagnosers.TryGo(func() error {
		ended.result()
		return nil
	})
	if !isStarted {
		ended.result()
	}
	at, _ := slices.BinarySearchFunc(l.ended, ended, func(a, b endedRun) int { return a.number - b.number })
	l.ended = slices.Insert(l.ended, at, ended)
}

// handOverReady hands over the runs that have ended, up to the first that must wait: because an earlier
// run is still open, or because its harness may still add a score to its test.
func (l *runList) handOverReady() {
	for l.handOver != nil && len(l.ended) > 0 {
		next := l.ended[0]
		if l.hasOpenRunBefore(next.number) || l.analyzer.harness.MayAddTo(next.test) {
			return
		}
		l.ended[0] = endedRun{} // The array must not keep the run alive.
		l.ended = l.ended[1:]
		l.handOver(next)
	}
}

func (l *runList) hasOpenRunBefore(number int) bool {
	for _, r := range l.open {
		if r.number > 0 {
			return r.number < number
		}
	}
	return false
}

// endAll ends every open run.
func (l *runList) endAll() {
	// The last JVMs end first if they are no runs, so that each can give its number back.
	for len(l.open) > 0 && !l.open[len(l.open)-1].figures.IsRun() {
		l.end(l.open[len(l.open)-1])
	}
	for len(l.open) > 0 {
		l.end(l.open[0])
	}
	l.handOverReady()
}

// snapshot returns the runs that have not been handed over, as if the log ended here, and what would become
// of the open JVMs in each file. It adds their faults to warnings, and leaves the open runs as they are.
func (l *runList) snapshot(warnings *record.Warnings) (runs []*result.Run, openFates map[*inputFile][]fate) {
	for _, ended := range l.ended {
		runs = append(runs, ended.result())
	}
	openFates = map[*inputFile][]fate{}
	for _, r := range l.open {
		f, complete := l.conclude(r.snapshot(), warnings)
		if f.kind == kept {
			runs = append(runs, complete())
		}
		for _, in := range r.inputs {
			openFates[in] = append(openFates[in], f)
		}
	}
	slices.SortFunc(runs, func(a, b *result.Run) int { return a.Number - b.Number })
	return runs, openFates
}
