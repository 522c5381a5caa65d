package refine

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/accum"
	"github.com/g1refine/g1refine/refine/internal/diagnose"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/internal/stream"
	"github.com/g1refine/g1refine/refine/internal/timeline"
	"github.com/g1refine/g1refine/refine/result"
)

const maxRunsPerInput = 50_000

var errTooManyRuns = fmt.Errorf("more than the limit of %d runs in one input; split it", maxRunsPerInput)

// runList numbers a log's runs, and keeps their results in order.
type runList struct {
	opts     *Options
	warnings *record.Warnings
	handOver func(*result.Run) // if set, takes the finished runs as their turn comes

	open         []*run        // in the order of their numbers
	last         *run          // where the last event went
	finished     []*result.Run // in the order of their numbers
	numbered     int           // which leaves out JVMs that turned out to be no run
	kept         int
	timelines    int
	facts        []string // recorded before any run began
	ignoredFlags []string // that the next JVM has warned of

	// pauseErr is from [Options.OnPause].
	pauseErr error
}

// begin makes the run of the JVM whose first line e is.
func (l *runList) begin(jvm *stream.JVM, e *logparse.Event) (*run, error) {
	if l.kept+len(l.open) >= maxRunsPerInput {
		return nil, errTooManyRuns
	}
	l.numbered++
	r := &run{
		number: l.numbered, jvm: jvm, timeRange: newTimeRange(l.opts),
		figures: &accum.Run{Config: accum.Config{At: &jvm.At, Warnings: l.warnings, Workers: l.opts.Workers, CPUs: l.opts.CPUs}},
	}
	r.diagnosis, r.figures.Next = diagnose.NewRun(l.opts.WorstPauses), r.addInterval
	if l.opts.OnPause != nil && l.isWanted(r) {
		r.onPause = l.passPause
	}
	for _, name := range l.ignoredFlags {
		r.figures.RecordIgnoredFlag(name)
	}
	if l.opts.Timelines > l.timelines && l.isWanted(r) {
		r.figures.Timeline = timeline.New()
		l.timelines++
	}
	if !e.Kind.OpensLog() {
		for _, fact := range l.facts {
			r.figures.RecordFact(fact)
		}
	}
	l.facts, l.ignoredFlags, l.open = nil, nil, append(l.open, r)
	return r, nil
}

func (l *runList) isWanted(r *run) bool { return l.opts.Run == 0 || l.opts.Run == r.number }

func (l *runList) passPause(r *run, p *result.Pause) {
	if l.pauseErr == nil && r.figures.IsRun() {
		l.pauseErr = l.opts.OnPause(r.number, p)
	}
}

func (l *runList) recordIgnoredFlag(name string) {
	if len(l.ignoredFlags) < accum.MaxRecordedFlags && !slices.Contains(l.ignoredFlags, name) {
		l.ignoredFlags = append(l.ignoredFlags, name)
	}
}

func (l *runList) recordFact(fact string) {
	switch {
	case l.last != nil:
		l.last.figures.RecordFact(fact)
	case len(l.facts) < accum.MaxRecordedFlags:
		l.facts = append(l.facts, fact)
	}
}

func (l *runList) end(r *run) {
	defer l.handOverSettled()
	l.open = slices.DeleteFunc(l.open, func(other *run) bool { return other == r })
	if l.last == r {
		l.last = nil
	}
	if !r.figures.IsRun() {
		if r.number == l.numbered {
			l.numbered--
		}
		if r.figures.Timeline != nil {
			l.timelines--
		}
		return
	}
	l.kept++
	if !l.isWanted(r) {
		return
	}
	if out := r.finish(l.warnings); out != nil {
		at, _ := slices.BinarySearchFunc(l.finished, out, byNumber)
		l.finished = slices.Insert(l.finished, at, out)
	}
}

func byNumber(a, b *result.Run) int { return a.Number - b.Number }

// handOverSettled stops at a run that an open one precedes, or whose harness may still add its score.
func (l *runList) handOverSettled() {
	for l.handOver != nil && len(l.finished) > 0 {
		next := l.finished[0]
		if next.Test != nil || len(l.open) > 0 && l.open[0].number < next.Number {
			return
		}
		l.finished[0], l.finished = nil, l.finished[1:]
		l.handOver(next)
	}
}

func (l *runList) endAll() {
	// Empty runs at the end go first, so that their numbers are used again.
	for len(l.open) > 0 && !l.open[len(l.open)-1].figures.IsRun() {
		l.end(l.open[len(l.open)-1])
	}
	for len(l.open) > 0 {
		l.end(l.open[0])
	}
}

// fill adds the runs to a result, and leaves the open ones as they are.
func (l *runList) fill(out *result.Result, warnings *record.Warnings) {
	out.Runs = append(out.Runs, l.finished...)
	for _, r := range l.open {
		if r.figures.IsRun() && l.isWanted(r) {
			if run := r.snapshot().finish(warnings); run != nil {
				out.Runs = append(out.Runs, run)
			}
		}
	}
	slices.SortFunc(out.Runs, byNumber)
}
