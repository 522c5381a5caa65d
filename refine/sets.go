package refine

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/g1refine/g1refine/logparse/input"
	"github.com/g1refine/g1refine/refine/result"
)

// merger puts sets' results together, in order.
type merger struct {
	opts   Options
	result *result.Result
	runs   int // numbered so far
}

func (m *merger) add(set setResult) error {
	if set.err != nil {
		return set.err
	}
	m.result.Inputs = append(m.result.Inputs, set.Inputs...)
	m.result.Warnings = append(m.result.Warnings, set.Warnings...)
	for _, run := range set.Runs {
		run.Number += m.runs - set.before
		m.keep(run)
	}
	m.runs += set.count
	return nil
}

func (m *merger) keep(run *result.Run) {
	if m.opts.TakeRun != nil {
		m.opts.TakeRun(run)
		return
	}
	if len(m.result.Runs) >= m.opts.Timelines {
		run.Timeline = nil
	}
	m.result.Runs = append(m.result.Runs, run)
}

func (m *merger) addInTurn(ctx context.Context, sets []input.Set) error {
	for _, set := range sets {
		a := NewAnalyzer(m.opts)
		a.runs.numbered = m.runs
		a.runs.handOver = m.keep
		if err := m.add(a.analyzeSet(ctx, set)); err != nil {
			return err
		}
	}
	return nil
}

// task is a set that is read beside others.
type task struct {
	set input.Set
	// early has the runs that end before the set does; it is closed once result is set.
	early  chan *result.Run
	result setResult
}

// maxEarlyRuns is how many runs a set may get ahead by, before it waits for its turn.
const maxEarlyRuns = 256

func (t *task) analyze(ctx context.Context, opts Options) error {
	defer close(t.early)
	a := NewAnalyzer(opts)
	// A member of an archive must not wait: an earlier one may need the cursor that it holds.
	if opts.TakeRun != nil && !strings.Contains(t.set.Files[0].Path, "!/") {
		a.runs.handOver = func(run *result.Run) { t.early <- run }
	}
	t.result = a.analyzeSet(ctx, t.set)
	return t.result.err
}

func (m *merger) addInParallel(ctx context.Context, sets []input.Set) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opts := m.opts
	// Two jobs even among many sets, so that one large file does not finish alone on one core.
	opts.Jobs = max(2, m.opts.Jobs/max(1, len(sets)))
	inOrder := make(chan *task, 16*m.opts.Jobs) // results waiting their turn take memory
	go func() {
		defer close(inOrder)
		var readers errgroup.Group
		readers.SetLimit(m.opts.Jobs)
		for i := 0; i < len(sets) && ctx.Err() == nil; i++ {
			t := &task{set: sets[i], early: make(chan *result.Run, maxEarlyRuns)}
			inOrder <- t
			readers.Go(func() error { return t.analyze(ctx, opts) })
		}
	}()
	var err error
	for t := range inOrder { // to the end even after an error, so that no reader outlives the call
		for run := range t.early {
			run.Number += m.runs
			if err == nil {
				m.keep(run)
			}
		}
		if err == nil {
			if err = m.add(t.result); err != nil {
				cancel()
			}
		}
	}
	return cmp.Or(err, ctx.Err())
}
