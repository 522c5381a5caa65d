// Package tune runs a command as it is and with candidate flags, in rounds, to find which to keep.
// Every run stays in a directory, so that an experiment that was cut short can go on.
package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
)

// Experiment is a command, and what to try on it.
type Experiment struct {
	Dir     string
	Command []string
	// Candidates, if there are none, are searched for among the levers.
	Candidates []Candidate
	Goal       compare.Goal
	// Runs is how many decide on a side. With 0 it is as many as that takes, within bounds.
	Runs int
	// MaxTime bounds the whole. With 0, a search has its default and given candidates take as long as they need.
	MaxTime time.Duration
	// For, if not 0, ends a run in good order. A run that passes Timeout has hung; 0 derives it from the base's runs.
	For, Timeout time.Duration
	From, To     refine.Bound
	// Score finds the user's figure in the output. Without it, JMH's is taken if there is one.
	Score         *regexp.Regexp
	LowerIsBetter bool
	// JVM is the one to judge, counting from 1 as they start in the first run. With 0 it is the one that pauses most.
	JVM int

	Files *atomicfile.Writer
	// Tell is given what the user should know, a line at a time.
	Tell func(string)
	// Progress is told of each run as it starts, and how long the whole experiment should take, or 0.
	Progress func(step string, whole time.Duration)

	began    time.Time
	forecast time.Duration
	judged   *judged
	// base has the runs with nothing changed, and recalled counts the runs that came from the directory.
	base     []*trial
	recalled int
}

// A search takes at most defaultTime, or as long as defaultRuns take if that is more.
const (
	defaultTime = 15 * time.Minute
	defaultRuns = 30
)

// Run does the runs that the directory lacks, and concludes. It fails only if the
// command as it is does, or the directory: a candidate's failure is part of the outcome.
func (e *Experiment) Run(ctx context.Context) (*Outcome, error) {
	e.began, e.forecast = time.Now(), e.MaxTime
	isSearch := len(e.Candidates) == 0
	if isSearch && e.MaxTime == 0 {
		e.Tell(fmt.Sprintf("searching for at most %s, or as long as %d runs take if that is more; --max-time changes that", length(defaultTime), defaultRuns))
	}
	if cmp.Or(e.For, e.Timeout, e.MaxTime) == 0 {
		e.Tell("each run lasts until the command ends; give --for if it never does")
	}
	take := func(c Candidate, round int, step string) (*trial, error) { return e.take(ctx, c, round, step) }
	s := newSearch(bench{take, e.storedRounds, e.newRound, e.timeLeft}, e.Goal, e.Runs)
	first, err := e.firstRun(s)
	if errors.Is(err, errOutOfTime) {
		return nil, errors.New("the command had not ended within --max-time; raise that, or give --for")
	} else if err != nil {
		return nil, err
	}
	s.add(s.sides[0], first)
	if first.wasStarved() && e.recalled == 0 {
		e.Tell("the machine is busy, which blurs the result; stop other work if you can")
	}
	each := time.Duration(first.Seconds * float64(time.Second))
	switch {
	case !isSearch:
		runs := (len(e.Candidates) + 1) * s.leastRounds
		e.forecast = min(time.Duration(runs)*each, cmp.Or(e.MaxTime, math.MaxInt64))
		e.Tell(fmt.Sprintf("a run takes %s, so %d take about %s; more may follow, to confirm the best", length(each), runs, length(time.Duration(runs)*each)))
		s.try(e.Candidates)
	case !costsNextToNothing(first.run):
		e.MaxTime = cmp.Or(e.MaxTime, max(defaultTime, defaultRuns*each))
		e.forecast = e.MaxTime
		e.Tell(fmt.Sprintf("%s; a run takes %s; racing %s, for at most %s", cardsCost(first.run), length(each), units.Plural(len(levers(first.run)), "candidate"), length(e.MaxTime)))
		s.explore(levers)
	}
	if s.err != nil && !errors.Is(s.err, errOutOfTime) {
		return nil, s.err
	}
	return e.outcome(s), nil
}

func length(d time.Duration) string { return units.Duration(d.Seconds()) }

// firstRun shows which JVM to judge, how long the rest will take, and what there is to try.
// A command that starts several JVMs is run twice for that, since it may build only the first time.
func (e *Experiment) firstRun(s *search) (*trial, error) {
	for attempt, stored := 0, e.storedRounds(Candidate{}); ; attempt++ {
		round := e.newRound()
		if s.openRound = round; attempt < len(stored) {
			round, s.openRound = stored[attempt], 0
		}
		t, err := s.trial(Candidate{}, round, "first run")
		if err != nil || len(t.Logs) == 1 || attempt > 0 {
			return t, err
		}
		if e.base = nil; e.JVM == 0 {
			e.judged = nil
		}
	}
}

func (e *Experiment) timeLeft() time.Duration {
	return cmp.Or(e.MaxTime, math.MaxInt64) - time.Since(e.began)
}

// take returns a run, unless it would measure something else than it claims to.
func (e *Experiment) take(ctx context.Context, c Candidate, round int, step string) (*trial, error) {
	t, err := e.storedOrNew(ctx, c, round, step)
	if err == nil && len(e.base) > 0 {
		err = e.admit(c, t)
	}
	_, isFailure := errors.AsType[failure](err)
	switch isBase := c.label() == baseLabel; {
	case isFailure && isBase:
		return nil, fmt.Errorf("with nothing changed, the command %w", err)
	case isFailure:
		e.Tell(fmt.Sprintf("giving up %s: the command %s", c.label(), err))
	case err == nil && isBase:
		e.base = append(e.base, t)
	}
	return t, err
}

func (e *Experiment) admit(c Candidate, t *trial) error {
	if effect := c.effectOn(t.run, e.base[0].run); effect.missed != nil && effect.taken == 0 && effect.unchecked == nil {
		return failure("ran without the change, which did not take effect: " + units.List(effect.missed))
	}
	if had := e.base[0].score != nil; had != (t.score != nil) {
		return failure("printed a JMH result in only some of its runs")
	}
	for _, crash := range t.crashes {
		if c.label() != baseLabel && !slices.Contains(e.baseCrashes(), crash) {
			return failed(e.trialDir(c, t.round), "reported a crash (%s) that it does not with nothing changed", crash)
		}
	}
	return nil
}

func (e *Experiment) baseCrashes() (all []string) {
	for _, t := range e.base {
		all = append(all, t.crashes...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// limit is when to stop a run, or 0 for never.
func (e *Experiment) limit() time.Duration {
	if e.For > 0 || e.Timeout > 0 || len(e.base) == 0 {
		return cmp.Or(e.For, e.Timeout)
	}
	longest := slices.MaxFunc(e.base, func(a, b *trial) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return time.Duration(math.Round(3*longest.Seconds+30)) * time.Second
}
