// Package tune runs a command unchanged and with candidate flags, to find out which flags are worth keeping.
//
// The unchanged command is the base. One run of the command is a trial. A round is one trial of the base and one of
// each candidate that is still in the running, and a trial is only ever compared with the base's of the same round.
//
// An [Experiment] goes through these steps:
//
//  1. It runs the base once. That shows how long a trial takes, which of the command's JVMs to judge (jvms.go), and
//     which tuning options could help (candidates.go).
//  2. It screens the candidates for a few rounds, and drops the weakest after each (search.go, ranking.go).
//  3. It tries the best in combination, and with bolder values.
//  4. It confirms a few finalists in new rounds. Only those decide, since a winner of a screening was often lucky.
//
// With --runs, it stops after that many rounds of step 2, and those rounds decide.
//
// For example, 15 candidates run in round 1, the best 10 in round 2, 6 in round 3 and 4 in round 4. Two of those are
// then tried together. The pair and the better of its two parts start again from nothing in the confirmation.
//
// The search knows nothing of processes or files: it asks a [bench] for trials, and the tests give it a simulated one.
// The real bench launches the command (trial.go), reads what it printed (output.go), checks that the flags took effect
// (effect.go), and keeps every trial in a directory, so that an experiment can be continued (directory.go).
// Where the command starts several JVMs, argfilter.go keeps heap flags from all but the judged one.
// Packages compare and advice do the statistics and choose what to keep, and outcome.go adds tune's own caveats.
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
	"github.com/g1refine/g1refine/refine/advice"
	"github.com/g1refine/g1refine/refine/units"
)

// Experiment is a command, and what to try on it.
type Experiment struct {
	Dir     string
	Command []string
	// Candidates are the changes to try. If there are none, the experiment searches among the tuning options.
	Candidates []Candidate
	Goal       advice.Goal
	// Rounds, if not 0, is the exact number of rounds, from --runs. Otherwise there are as many as it takes.
	Rounds int
	// MaxTime bounds the whole experiment. With 0, a search has a default, and given candidates have no bound.
	MaxTime time.Duration
	// For, if not 0, is when to end each trial, for a command that does not end by itself.
	For time.Duration
	// Timeout is when a trial counts as hung. With 0 it follows from the length of the base's trials.
	Timeout time.Duration
	// From and To select the part of each trial whose pauses and CPU time are judged.
	From, To refine.Bound
	// Score finds the user's measure of speed in the command's output. Without it, JMH's is taken if there is one.
	Score         *regexp.Regexp
	LowerIsBetter bool
	// JVM is the JVM to judge, counted from 1 in the order in which they start. With 0 the experiment chooses.
	JVM int

	Files *atomicfile.Writer
	// Tell receives each message for the user.
	Tell func(string)
	// Progress is told of each trial as it starts, and how long the whole experiment should take, or 0.
	Progress func(step string, whole time.Duration)

	began    time.Time
	forecast time.Duration
	judged   *judgedJVM
	// baseTrials are all trials of the unchanged command so far.
	baseTrials []*trial
	// storedTrials counts the trials that were read from the directory, and not run.
	storedTrials int
}

// A search takes at most defaultTime, or as long as defaultTrials trials if that is longer.
const (
	defaultTime   = 15 * time.Minute
	defaultTrials = 30
)

// Run does the trials that the directory lacks, and concludes. It fails if the unchanged command fails or does not end
// within MaxTime, if the directory cannot be used, or if ctx is done. A candidate's failure is part of the outcome.
func (e *Experiment) Run(ctx context.Context) (*Outcome, error) {
	e.began = time.Now()
	e.forecast = e.MaxTime
	isSearch := len(e.Candidates) == 0
	if isSearch && e.MaxTime == 0 {
		e.Tell(fmt.Sprintf("the search takes at most %s, or %d runs if those take longer; --max-time changes that",
			durationText(defaultTime), defaultTrials))
	}
	if e.For == 0 && e.Timeout == 0 && e.MaxTime == 0 {
		e.Tell("each run lasts until the command ends; give --for if it never does")
	}

	if e.Rounds > 0 && e.Rounds < decisiveRounds {
		e.Tell(fmt.Sprintf("--runs %d gives figures but no conclusion; that takes at least %d rounds",
			e.Rounds, decisiveRounds))
	}

	s := newSearch(bench{
		trial:        func(c Candidate, round int, step string) (*trial, error) { return e.trial(ctx, c, round, step) },
		storedRounds: e.storedRounds,
		newRound:     e.newRound,
		timeLeft:     e.timeLeft,
	}, e.Goal, e.Rounds)
	first, err := e.firstTrial(s)
	if errors.Is(err, errOutOfTime) {
		return nil, errors.New("the command had not ended within --max-time; raise that, or give --for")
	}
	if err != nil {
		return nil, err
	}
	s.add(s.base, first)
	if s.openRound != 0 {
		e.Tell("the first run took " + durationText(first.length()) + ", and counts as the base's run in round 1")
	}
	if first.lackedCPU() && e.storedTrials == 0 {
		e.Tell("the machine is busy, which makes the results noisy; stop other work if you can")
	}

	if !isSearch {
		e.announceTry(first, s.leastRounds())
		s.try(e.Candidates)
	} else if !costsLittle(first.run) {
		e.announceSearch(first)
		s.explore(candidatesFor)
	}
	if s.err != nil && !errors.Is(s.err, errOutOfTime) {
		return nil, s.err
	}
	return e.outcome(s), nil
}

// announceTry tells the user how long the given candidates will take.
func (e *Experiment) announceTry(first *trial, rounds int) {
	whole := time.Duration((len(e.Candidates)+1)*rounds) * first.length()
	e.forecast = whole
	if e.MaxTime > 0 {
		e.forecast = min(whole, e.MaxTime)
	}
	message := fmt.Sprintf("expect about %s for %s", durationText(whole), units.Plural(rounds, "round"))
	if e.Rounds == 0 {
		message += "; more rounds may follow, to confirm the best"
	}
	e.Tell(message)
}

// announceSearch sets the time that the search has, and tells the user.
func (e *Experiment) announceSearch(first *trial) {
	e.MaxTime = cmp.Or(e.MaxTime, max(defaultTime, defaultTrials*first.length()))
	e.forecast = e.MaxTime
	e.Tell(costClause(first.run))
	e.Tell(fmt.Sprintf("trying %s for at most %s",
		units.Plural(len(candidatesFor(first.run)), "candidate"), durationText(e.MaxTime)))
}

func durationText(d time.Duration) string { return units.Duration(d.Seconds()) }

// firstTrial returns the base's first trial. A command that starts several JVMs is run twice, and the first run is set
// aside, because such a command often builds the application only the first time.
func (e *Experiment) firstTrial(s *search) (*trial, error) {
	stored := e.storedRounds(Candidate{})
	runBase := func(attempt int) (*trial, error) {
		if attempt < len(stored) {
			return s.trial(Candidate{}, stored[attempt], "first run")
		}
		s.openRound = e.newRound()
		return s.trial(Candidate{}, s.openRound, "first run")
	}
	t, err := runBase(0)
	if err != nil || len(t.Logs) == 1 {
		return t, err
	}
	e.baseTrials = nil
	if e.JVM == 0 {
		e.judged = nil
	}
	return runBase(1)
}

func (e *Experiment) timeLeft() time.Duration {
	return cmp.Or(e.MaxTime, math.MaxInt64) - time.Since(e.began)
}

// trial returns a candidate's trial in a round. A candidate's own fault is returned as a [failure].
func (e *Experiment) trial(ctx context.Context, c Candidate, round int, step string) (*trial, error) {
	t, err := e.loadOrRun(ctx, c, round, step)
	if err == nil && len(e.baseTrials) > 0 {
		err = e.checkAgainstBase(c, t)
	}
	_, isFailure := errors.AsType[failure](err)
	switch {
	case isFailure && c.isBase():
		return nil, fmt.Errorf("with nothing changed, the command %w", err)
	case isFailure:
		e.Tell(fmt.Sprintf("giving up on %s: the command %s", c.label(), err))
	case err == nil && c.isBase():
		e.baseTrials = append(e.baseTrials, t)
	}
	return t, err
}

// checkAgainstBase returns a [failure] if a trial does not measure what it claims to.
func (e *Experiment) checkAgainstBase(c Candidate, t *trial) error {
	first := e.baseTrials[0]
	if effect := c.effectOn(t.run, first.run); effect.isNone() {
		return failure("ran without the change, which did not take effect: " + units.List(effect.missed))
	}
	if (first.score == nil) != (t.score == nil) {
		return failure("printed a JMH result in only some of its runs")
	}
	if c.isBase() {
		return nil
	}
	for _, crash := range t.crashes {
		if !slices.Contains(e.baseCrashes(), crash) {
			text := "reported a crash (" + crash + ") that it does not report with nothing changed"
			return failureIn(e.trialDir(c, t.round), text)
		}
	}
	return nil
}

// baseCrashes returns each kind of crash that the unchanged command has reported.
func (e *Experiment) baseCrashes() []string {
	var crashes []string
	for _, t := range e.baseTrials {
		crashes = append(crashes, t.crashes...)
	}
	slices.Sort(crashes)
	return slices.Compact(crashes)
}

// trialLimit returns when to stop the next trial, or 0 for never.
func (e *Experiment) trialLimit() time.Duration {
	if given := cmp.Or(e.For, e.Timeout); given > 0 || len(e.baseTrials) == 0 {
		return given
	}
	var longest time.Duration
	for _, t := range e.baseTrials {
		longest = max(longest, t.length())
	}
	return (3*longest + 30*time.Second).Round(time.Second)
}
