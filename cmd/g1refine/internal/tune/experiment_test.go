package tune

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/atomicfile"
	"github.com/g1refine/g1refine/refine/advice"
)

func lasting(seconds float64) *trial {
	return &trial{receipt: receipt{Seconds: seconds}, run: costly(21, "")}
}

// messages are what an experiment has told the user.
type messages struct{ notes, progress []string }

// listenTo gives an experiment an empty directory, and collects its messages.
func listenTo(t *testing.T, e *Experiment) *messages {
	told := &messages{}
	e.Dir = t.TempDir()
	e.Files = &atomicfile.Writer{}
	e.Tell = func(note string) { told.notes = append(told.notes, note) }
	e.Progress = func(step string, whole time.Duration) {
		told.progress = append(told.progress, fmt.Sprint(step, ", of ", whole))
	}
	return told
}

// storeTrial writes a finished trial of 10 s, with what the command printed and the log of each of its JVMs.
func storeTrial(t *testing.T, e *Experiment, c Candidate, round int, printed string, logs ...string) {
	t.Helper()
	dir := e.trialDir(c, round)
	writeFile(t, filepath.Join(dir, "output.txt"), printed)
	r := receipt{Seconds: 10, Programs: []program{}}
	for i, log := range logs {
		r.Logs = append(r.Logs, fmt.Sprintf("%d.log", i))
		writeFile(t, filepath.Join(dir, r.Logs[i]), log)
	}
	text, err := json.Marshal(r)
	must(t, err)
	writeFile(t, filepath.Join(dir, "run.json"), string(text))
}

func TestAnExperimentWarnsOfTooFewRoundsAndOfEndlessCommands(t *testing.T) {
	for name, c := range map[string]struct {
		experiment Experiment
		want       []string
	}{
		"one round": {Experiment{Rounds: 1, For: time.Minute}, []string{"no conclusion", "for 1 round"}},
		"three rounds": {
			Experiment{Rounds: 3, Timeout: time.Minute},
			[]string{"--runs 3 gives figures but no conclusion; that takes at least 4 rounds", "for 3 rounds"},
		},
		"four rounds": {Experiment{Rounds: 4, MaxTime: time.Hour}, []string{"for 4 rounds"}},
		"no bounds":   {Experiment{}, []string{"give --for", "for 4 rounds"}},
	} {
		e := &c.experiment
		told := listenTo(t, e)
		e.Candidates = []Candidate{given("-Da")}
		for round := 1; round <= 4; round++ {
			// A machine that was busy in a stored trial need not be busy now, so the user is not told of that.
			storeTrial(t, e, Candidate{}, round, "", sampledLog(100, 200))
			storeTrial(t, e, e.Candidates[0], round, "", sampledLog(100, 200))
		}
		o, err := e.Run(t.Context())
		must(t, err)
		rounds := cmp.Or(e.Rounds, 4)
		if !saysExactly(told.notes, c.want...) {
			t.Errorf("%s: it told %q", name, told.notes)
		}
		if o.Comparison.Sides[1].Runs != rounds || e.storedTrials != 2*rounds || len(e.baseTrials) != rounds {
			t.Errorf("%s: %d trials were read, of which %d are the base's", name, e.storedTrials, len(e.baseTrials))
		}
	}
}

// The candidate doubles the score, and changes nothing else.
func TestAnExperimentKeepsOnlyWhatServesItsGoal(t *testing.T) {
	for goal, want := range map[advice.Goal]string{advice.Throughput: "-Da", advice.CPU: ""} {
		e := &Experiment{
			Command: []string{"./test.sh"}, Candidates: []Candidate{given("-Da")}, Goal: goal, Rounds: 4,
			Score: regexp.MustCompile(`\d+`),
		}
		listenTo(t, e)
		for round := 1; round <= 4; round++ {
			storeTrial(t, e, Candidate{}, round, "100", logWithPause(5))
			storeTrial(t, e, e.Candidates[0], round, "200", logWithPause(5))
		}
		o, err := e.Run(t.Context())
		must(t, err)
		if c := o.Comparison; c.Keep != want || !slices.Equal(c.Command, e.Command) {
			t.Errorf("for the goal %s and the command %q: %s", goal, c.Command, c.Advice)
		}
	}
}

// The first trial is stored, and no other can start. A worker that runs for 2,000 ms in 10 s takes 0.20 CPUs.
// Of this JVM so little is known that the candidates are only a higher budget and two tenuring thresholds.
func TestASearchBeginsOnlyIfCardsCostEnough(t *testing.T) {
	const (
		defaultBound = "the search takes at most 15 min, or 30 runs if those take longer; --max-time changes that"
		cost         = "card processing takes 0% of the run's time in GC pauses and 0.20 CPUs in refinement workers"
	)
	for name, c := range map[string]struct {
		workerMs    float64
		maxTime     time.Duration
		notes       []string
		wantOutcome string
	}{
		"cheap":       {1, 0, []string{defaultBound}, "there are no flags to try"},
		"no time":     {2000, time.Second, []string{cost, "trying 3 candidates for at most 1 s"}, "nothing could be"},
		"enough time": {2000, 0, []string{defaultBound, cost, "trying 3 candidates for at most 15 min"}, "absent-java"},
	} {
		e := &Experiment{Command: []string{"absent-java"}, For: time.Minute, MaxTime: c.maxTime}
		told := listenTo(t, e)
		storeTrial(t, e, Candidate{}, 1, "", sampledLog(c.workerMs, 0))
		o, err := e.Run(t.Context())
		got := fmt.Sprint(err)
		if err == nil {
			got = o.Comparison.Advice
		}
		if !slices.Equal(told.notes, c.notes) || !strings.Contains(got, c.wantOutcome) {
			t.Errorf("%s: it told %q, and ended with %q", name, told.notes, got)
		}
	}
}

func TestADamagedReceiptEndsTheExperiment(t *testing.T) {
	e := &Experiment{}
	told := listenTo(t, e)
	writeFile(t, filepath.Join(e.Dir, "base/1/run.json"), "{")
	_, err := e.Run(t.Context())
	got := failureText(err, e.Dir)
	if got != "no failure: DIR/base/1/run.json: unexpected EOF" || told.progress != nil {
		t.Errorf("got %q after %q", got, told.progress)
	}
}

func TestATrialIsStoppedAtTheGivenTimeOrWellAfterTheBasesLongest(t *testing.T) {
	base := []*trial{lasting(10), lasting(20.2), lasting(15)}
	for want, e := range map[time.Duration]Experiment{
		0:                {},
		time.Nanosecond:  {For: time.Nanosecond, Timeout: time.Hour, baseTrials: base},
		7 * time.Second:  {Timeout: 7 * time.Second, baseTrials: base},
		8 * time.Second:  {Timeout: 8 * time.Second},
		91 * time.Second: {baseTrials: base},     // This is 3 × 20.2 s + 30 s, rounded.
		60 * time.Second: {baseTrials: base[:1]}, // This is 3 × 10 s + 30 s.
	} {
		if got := e.trialLimit(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheTimeLeftRunsDownFromMaxTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now().Add(-20 * time.Second)
		if got := (&Experiment{MaxTime: time.Minute, began: began}).timeLeft(); got != 40*time.Second {
			t.Errorf("%s of a minute are left after 20 s", got)
		}
		if got := (&Experiment{began: began}).timeLeft(); got < 100*365*24*time.Hour {
			t.Errorf("without a bound, only %s are left", got)
		}
	})
}

func TestASearchHas15MinutesOr30TrialsUnlessTheUserSaysOtherwise(t *testing.T) {
	for _, c := range []struct {
		trialSeconds float64
		given, want  time.Duration
	}{{29, 0, 15 * time.Minute}, {40, 0, 30 * 40 * time.Second}, {40, time.Minute, time.Minute}} {
		e := &Experiment{MaxTime: c.given, forecast: c.given, Tell: func(string) {}}
		e.announceSearch(lasting(c.trialSeconds))
		if e.MaxTime != c.want || e.forecast != c.want {
			t.Errorf("%+v: the search has %s, and the forecast is %s", c, e.MaxTime, e.forecast)
		}
	}
}

// Four rounds of the base and two candidates are 12 trials of 10 s.
func TestTheForecastForGivenCandidatesCountsTheBaseToo(t *testing.T) {
	for _, c := range []struct {
		maxTime, want time.Duration
		rounds        int
	}{{0, 2 * time.Minute, 0}, {time.Hour, 2 * time.Minute, 4}, {time.Nanosecond, time.Nanosecond, 4}} {
		var told string
		e := &Experiment{Candidates: make([]Candidate, 2), MaxTime: c.maxTime, Rounds: c.rounds}
		e.Tell = func(message string) { told = message }
		e.announceTry(lasting(10), 4)
		isOpenEnded := strings.Contains(told, "more rounds may follow")
		if e.forecast != c.want || !strings.Contains(told, "120 s for 4 rounds") || isOpenEnded != (c.rounds == 0) {
			t.Errorf("%+v: the forecast is %s: %s", c, e.forecast, told)
		}
	}
}

func TestATrialFailsIfItDoesNotMeasureWhatTheBaseDoes(t *testing.T) {
	const noScore = "printed a JMH result in only some of its runs"
	run := ranWith(21, "")
	for name, c := range map[string]struct {
		candidate Candidate
		baseScore *score
		trial     trial
		want      string
	}{
		"a known crash":       {given("-Da"), nil, trial{crashes: []string{"Known"}}, "<nil>"},
		"a crash of the base": {Candidate{}, nil, trial{crashes: []string{"New"}}, "<nil>"},
		"a new score":         {Candidate{}, nil, trial{score: &score{}}, noScore},
		"a lost score":        {given("-Da"), &score{}, trial{}, noScore},
		"a rounded size": {
			given("-XX:NewSize=50m"), nil, trial{run: ranWith(21, "NewSize=67108864 G1HeapRegionSize=33554432")},
			"<nil>",
		},
		"no effect": {
			given("-XX:ParallelGCThreads=3"), nil, trial{},
			"ran without the change, which did not take effect: the JVM ran with ParallelGCThreads=2",
		},
	} {
		base := []*trial{{run: run, score: c.baseScore}, {run: run, crashes: []string{"Known"}}}
		e := &Experiment{Dir: t.TempDir(), baseTrials: base}
		c.trial.run = cmp.Or(c.trial.run, run)
		if got := failureText(e.checkAgainstBase(c.candidate, &c.trial), e.Dir); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACrashIsQuotedFromTheRoundInWhichItHappened(t *testing.T) {
	run := ranWith(21, "")
	e := &Experiment{Dir: t.TempDir(), baseTrials: []*trial{{round: 1, run: run}}}
	c := given("-Da")
	storeTrial(t, e, c, 1, "all is well")
	storeTrial(t, e, c, 2, "last words")
	err := e.checkAgainstBase(c, &trial{round: 2, run: run, crashes: []string{"New"}})
	if got := failureText(err, e.Dir); !strings.HasSuffix(got, `/2/output.txt ends with "last words"`) {
		t.Error(got)
	}
}

func TestACandidateThatCrashesIsGivenUpAndTheOthersGoOn(t *testing.T) {
	const printed = `Exception in thread "a" Known` + "\n" + `Exception in thread "b" New`
	e := &Experiment{Candidates: []Candidate{given("-Xmn200m"), given("-Da")}, Rounds: 1}
	told := listenTo(t, e)
	storeTrial(t, e, Candidate{}, 3, `Exception in thread "a" Known`, logWithPause(5))
	storeTrial(t, e, e.Candidates[0], 3, printed, logWithPause(5))
	storeTrial(t, e, e.Candidates[1], 3, "", logWithPause(5))
	o, err := e.Run(t.Context())
	must(t, err)
	why := "reported a crash (New) that it does not report with nothing changed; " +
		filepath.Join(e.Dir, "try-Xmn200m-36d52b", "3", "output.txt") +
		` ends with "` + strings.ReplaceAll(printed, "\n", " / ") + `"`
	if got := told.notes[len(told.notes)-1]; got != "giving up on -Xmn200m: the command "+why {
		t.Errorf("it told %q", got)
	}
	if sides := o.Comparison.Sides; *sides[1].Failure != "The command "+why+"." || sides[2].Runs != 1 {
		t.Errorf("the failure is %q, and the other candidate has %d runs", *sides[1].Failure, sides[2].Runs)
	}
}

func TestAStoredCrashThatTheBaseHadInTheSameRoundIsNoFailure(t *testing.T) {
	e := &Experiment{Candidates: []Candidate{given("-Da")}, Rounds: 2}
	listenTo(t, e)
	for round, printed := range map[int]string{1: "", 2: `Exception in thread "a" Rare`} {
		storeTrial(t, e, Candidate{}, round, printed, logWithPause(5))
		storeTrial(t, e, e.Candidates[0], round, printed, logWithPause(5))
	}
	o, err := e.Run(t.Context())
	must(t, err)
	if failure := o.Comparison.Sides[1].Failure; failure != nil {
		t.Error(*failure)
	}
}

func TestTheFirstTrialOfSeveralJVMsIsSetAside(t *testing.T) {
	type state struct {
		round, openRound, baseTrials int
		isJVMChosen                  bool
	}
	for _, c := range []struct {
		jvms, usersJVM int
		stored         []int
		want           state
	}{
		{1, 0, nil, state{round: 1, openRound: 1, baseTrials: 1, isJVMChosen: true}},
		{1, 0, []int{3, 5}, state{round: 3, baseTrials: 1, isJVMChosen: true}},
		{2, 0, []int{3, 5, 7}, state{round: 5}},
		{2, 0, []int{3}, state{round: 4, openRound: 4}},
		// The user counts the JVMs of the very first trial.
		{2, 1, []int{3, 5}, state{round: 5, isJVMChosen: true}},
	} {
		e := &Experiment{Dir: t.TempDir(), JVM: c.usersJVM, judged: &judgedJVM{}, baseTrials: []*trial{{}}}
		for _, round := range c.stored {
			storeTrial(t, e, Candidate{}, round, "")
		}
		s := newSearch(bench{trial: func(_ Candidate, round int, _ string) (*trial, error) {
			return &trial{round: round, receipt: receipt{Logs: make([]string, c.jvms)}}, nil
		}}, advice.NoGoal, 0)
		first, err := e.firstTrial(s)
		must(t, err)
		if got := (state{first.round, s.openRound, len(e.baseTrials), e.judged != nil}); got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
