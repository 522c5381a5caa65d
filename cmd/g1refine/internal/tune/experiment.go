// Package tune runs a command as it is and with candidate flags, in turns, and keeps
// every run in a directory, so that an experiment that was cut short can go on.
package tune

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/units"
)

// Experiment is a command, and what to try on it.
type Experiment struct {
	Dir     string
	Command []string
	// Candidates, if there are none, are taken from the plan for the first run.
	Candidates []Candidate
	// Runs is how many each side gets.
	Runs int
	// For, if not 0, ends a run in good order. A run that passes Timeout has hung; 0 derives it from the base's runs.
	For, Timeout time.Duration
	From, To     refine.Bound
	// Score finds the user's figure in the output. Without it, JMH's is taken if there is one.
	Score         *regexp.Regexp
	LowerIsBetter bool
	// JVM is the one to judge, counting from 1 as they start. With 0 it is the one that paused most in the first run.
	JVM int

	Files *atomicfile.Writer
	// Tell is given the progress, a line at a time.
	Tell func(string)

	// sides has the base first.
	sides []*side
}

// side is a candidate with its runs so far.
type side struct {
	Candidate
	trials  []trial
	failure failure
}

// crashes returns the kinds of crash in any of its runs.
func (s *side) crashes() (all []string) {
	for _, t := range s.trials {
		all = append(all, t.crashes...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// Run does the runs that the directory lacks, and concludes. It fails only if the
// command as it is does, or the directory: a candidate's failure is part of the outcome.
func (e *Experiment) Run(ctx context.Context) (*Outcome, error) {
	if err := e.claimDir(); err != nil {
		return nil, err
	}
	base := &side{}
	e.sides = []*side{base}
	e.addSides(e.Candidates)
	// The first run shows how long the rest will take, and what there is to try.
	if err := e.take(ctx, base); err != nil {
		return nil, err
	}
	if len(e.Candidates) == 0 {
		e.addSides(planned(base.trials[0].run))
		for _, s := range e.sides[1:] {
			e.Tell("the diagnosis suggests " + s.label())
		}
	}
	if len(e.sides) == 1 {
		return e.outcome(), nil
	}
	// Each round starts one side further on, so that no side always follows the same other.
	for round := range e.Runs {
		for i := range e.sides {
			if s := e.sides[(round+i)%len(e.sides)]; s.failure == "" && len(s.trials) == round {
				if err := e.take(ctx, s); err != nil {
					return nil, err
				}
			}
		}
	}
	return e.outcome(), nil
}

func (e *Experiment) addSides(candidates []Candidate) {
	for _, c := range candidates {
		if !slices.ContainsFunc(e.sides, func(s *side) bool { return s.label() == c.label() }) {
			e.sides = append(e.sides, &side{Candidate: c})
		}
	}
}

// take gives a side its next run: from the directory if it is there.
func (e *Experiment) take(ctx context.Context, s *side) error {
	dir := e.trialDir(s.Candidate, len(s.trials))
	var r receipt
	var t trial
	err := readJSON(filepath.Join(dir, receiptFile), &r)
	if err == nil {
		t, err = e.readTrial(ctx, dir, r)
	} else if errors.Is(err, fs.ErrNotExist) {
		e.Tell(fmt.Sprintf("%s: run %d of %s", e.forecast(), len(s.trials)+1, s.label()))
		t, err = e.runTrial(ctx, s.Candidate, dir)
	}
	if err == nil {
		err = e.admit(s, t)
	}
	fault, isFailure := errors.AsType[failure](err)
	switch {
	case !isFailure:
		return err
	case s == e.sides[0]:
		return fmt.Errorf("with nothing changed, the command %w", err)
	default:
		s.failure = fault
		e.Tell(fmt.Sprintf("giving up %s: the command %s", s.label(), fault))
		return nil
	}
}

// admit adds a run to its side, unless it would measure something else than it claims to.
func (e *Experiment) admit(s *side, t trial) error {
	if effect := s.effectOn(t.run); effect.missed != nil && effect.taken == 0 && effect.unchecked == nil {
		return failure("ran without the change, which did not take effect: " + strings.Join(effect.missed, "; "))
	}
	if base := e.sides[0].trials; len(base) > 0 && base[0].score != nil && t.score == nil {
		return failure("printed no JMH result, as the first run did")
	}
	for _, crash := range t.crashes {
		if base := e.sides[0]; s != base && !slices.Contains(base.crashes(), crash) {
			printed := filepath.Join(e.trialDir(s.Candidate, len(s.trials)), outputFile)
			return failure(fmt.Sprintf("reported a crash (%s) that it does not with nothing changed; see %s", crash, printed))
		}
	}
	s.trials = append(s.trials, t)
	return nil
}

// longestBaseRun is 0 before the first has ended.
func (e *Experiment) longestBaseRun() (longest time.Duration) {
	for _, t := range e.sides[0].trials {
		longest = max(longest, time.Duration(t.Seconds*float64(time.Second)))
	}
	return longest
}

// limit is when to stop a run, or 0 for never.
func (e *Experiment) limit() time.Duration {
	switch longest := e.longestBaseRun(); {
	case e.For > 0:
		return e.For
	case e.Timeout > 0 || longest == 0:
		return e.Timeout
	default:
		return (3*longest + 30*time.Second).Round(time.Second)
	}
}

// forecast says how many runs the directory lacks, and how long they should take.
func (e *Experiment) forecast() string {
	left := 0
	for _, s := range e.sides {
		for round := len(s.trials); round < e.Runs && s.failure == ""; round++ {
			if _, err := os.Stat(filepath.Join(e.trialDir(s.Candidate, round), receiptFile)); err != nil {
				left++
			}
		}
	}
	each := e.longestBaseRun()
	if each == 0 {
		each = e.For
	}
	switch {
	case len(e.sides) == 1:
		return "finding out what to try, and how long that will take"
	case each == 0:
		return units.Plural(left, "run") + " to go, timing the first"
	default:
		return fmt.Sprintf("%s to go, about %s", units.Plural(left, "run"), units.Duration(max(1, (time.Duration(left)*each).Round(time.Second).Seconds())))
	}
}
