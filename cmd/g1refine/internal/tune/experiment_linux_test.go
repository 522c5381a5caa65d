package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestTheFirstRunCountsAsTheBasesInRoundOne(t *testing.T) {
	const firstRun, busy = "counts as the base's run in round 1", "the machine is busy"
	for log, want := range map[string][]string{
		sampledLog(100, 0):   {"no conclusion", firstRun, "for 2 rounds"},
		sampledLog(100, 200): {"no conclusion", firstRun, busy, "for 2 rounds"},
	} {
		e := &Experiment{Candidates: []Candidate{given("-Da")}, Rounds: 2, MaxTime: time.Hour}
		told := running(t, e, logging(log))
		e.began = time.Time{}
		o, err := e.Run(t.Context())
		must(t, err)
		if !saysExactly(told.notes, want...) {
			t.Errorf("it told %q", told.notes)
		}
		steps := []string{"first run: base, of 1h0m0s", "round 1 of 2: -Da", "round 2 of 2: -Da", "round 2 of 2: base"}
		if !saysExactly(told.progress, steps...) || !slices.Equal(o.Comparison.Sides[1].Rounds, []int{1, 2}) {
			t.Errorf("the progress was %q, and the rounds are %v", told.progress, o.Comparison.Sides[1].Rounds)
		}
	}
}

func TestAnExperimentFailsWithTheUnchangedCommand(t *testing.T) {
	for script, c := range map[string]struct {
		maxTime time.Duration
		want    string
	}{
		"exit 3":         {0, "with nothing changed, the command ended with status 3"},
		"exec sleep 600": {time.Millisecond, "the command had not ended within --max-time; raise that, or give --for"},
	} {
		e := &Experiment{MaxTime: c.maxTime}
		running(t, e, script)
		if _, err := e.Run(t.Context()); fmt.Sprint(err) != c.want {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestAnInterruptedExperimentHasNoOutcome(t *testing.T) {
	e := &Experiment{Candidates: []Candidate{given("-Da")}}
	running(t, e, "exec sleep 600")
	storeTrial(t, e, Candidate{}, 1, "", logWithPause(5))
	ctx, interrupt := context.WithCancel(t.Context())
	e.Progress = func(string, time.Duration) { interrupt() }
	if _, err := e.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestAnExperimentWhoseTimeEndsDuringATrialStillHasAnOutcome(t *testing.T) {
	e := &Experiment{Candidates: []Candidate{given("-Da")}, MaxTime: time.Hour}
	running(t, e, "exec sleep 600")
	storeTrial(t, e, Candidate{}, 1, "", logWithPause(5))
	e.Progress = func(string, time.Duration) { e.began = e.began.Add(-time.Hour) }
	o, err := e.Run(t.Context())
	must(t, err)
	if !strings.Contains(o.Comparison.Advice, "nothing could be confirmed in the time") {
		t.Error(o.Comparison.Advice)
	}
}
