package tune

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/result"
)

func lasting(seconds float64) *trial {
	return &trial{receipt: receipt{Seconds: seconds}, run: costly(21, "")}
}

func TestATrialIsStoppedAtTheGivenTimeOrWellAfterTheBasesLongest(t *testing.T) {
	base := []*trial{lasting(10), lasting(20.2), lasting(15)}
	for want, e := range map[time.Duration]Experiment{
		0:                {},
		5 * time.Second:  {For: 5 * time.Second, Timeout: time.Hour, baseTrials: base},
		7 * time.Second:  {Timeout: 7 * time.Second, baseTrials: base},
		91 * time.Second: {baseTrials: base}, // This is 3 × 20.2 s + 30 s, rounded.
	} {
		if got := e.trialLimit(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestASearchHas15MinutesOr30TrialsUnlessTheUserSaysOtherwise(t *testing.T) {
	for _, c := range []struct {
		trialSeconds float64
		given, want  time.Duration
	}{{29, 0, 15 * time.Minute}, {40, 0, 30 * 40 * time.Second}, {40, time.Minute, time.Minute}} {
		e := &Experiment{MaxTime: c.given, Tell: func(string) {}, began: time.Now().Add(-20 * time.Second)}
		e.announceSearch(lasting(c.trialSeconds))
		if e.MaxTime != c.want || e.forecast != c.want || e.timeLeft() > c.want-20*time.Second {
			t.Errorf("%+v: the search has %s, of which %s are left", c, e.MaxTime, e.timeLeft())
		}
	}
}

// Four rounds of the base and two candidates are 12 trials of 10 s.
func TestTheForecastForGivenCandidatesCountsTheBaseToo(t *testing.T) {
	for _, c := range []struct {
		maxTime, want time.Duration
		rounds        int
	}{{0, 2 * time.Minute, 0}, {time.Hour, 2 * time.Minute, 4}, {time.Minute, time.Minute, 4}} {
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
	run := ranWith(21, "")
	e := &Experiment{Dir: t.TempDir(), baseTrials: []*trial{{run: run}, {run: run, crashes: []string{"Known"}}}}
	for name, c := range map[string]struct {
		candidate Candidate
		trial     trial
		want      string
	}{
		"a known crash":       {given("-Da"), trial{crashes: []string{"Known"}}, "<nil>"},
		"a new crash":         {given("-Da"), trial{crashes: []string{"Known", "New"}}, "a crash (New)"},
		"a crash of the base": {Candidate{}, trial{crashes: []string{"New"}}, "<nil>"},
		"a new score":         {Candidate{}, trial{score: &score{}}, "only some of its runs"},
		"no effect":           {given("-XX:ParallelGCThreads=3"), trial{}, "did not take effect"},
	} {
		c.trial.run = run
		if got := fmt.Sprint(e.checkAgainstBase(c.candidate, &c.trial)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q in it", name, got, c.want)
		}
	}
}

func TestTheUsersScoreKeepsItsDirectionAndMustBeANumber(t *testing.T) {
	e := &Experiment{Score: regexp.MustCompile("."), LowerIsBetter: true}
	got, err := e.scoreOf(outputOf("took 12,5 ms", "took(.*)ms"), t.TempDir())
	if err != nil || *got != (score{text: "12,5", lowerIsBetter: true}) {
		t.Errorf("%+v, %v", got, err)
	}
	for _, text := range []string{"took some ms", "nothing"} {
		_, err := e.scoreOf(outputOf(text, "took(.*)ms"), t.TempDir())
		if _, isFailure := errors.AsType[failure](err); !isFailure {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestOutputKeepsEachCrashOnceAndItsLastFourLinesBesidesStackFrames(t *testing.T) {
	o := outputOf(`ops 41
Exception in thread "a" x.Broken: why
Exception in thread "b" x.Broken
java.lang.OutOfMemoryError
	at x.Main.run
	... 3 more

# A fatal error has been detected
ops   42`, `\d\d`)
	if !slices.Equal(o.crashes, []string{"x.Broken", "java.lang.OutOfMemoryError", "fatal error"}) {
		t.Errorf("%q", o.crashes)
	}
	if !saysExactly(o.tail, `"b"`, "OutOfMemory", "fatal", "ops 42") || *o.scoreText != "42" {
		t.Errorf("%q, with the score %s", o.tail, *o.scoreText)
	}
}

// storeTrial writes the receipt of a trial that ended so many seconds after some fixed time.
func storeTrial(t *testing.T, e *Experiment, c Candidate, round int, text string, endS int64) {
	t.Helper()
	file := filepath.Join(e.trialDir(c, round), receiptFile)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	end := time.Unix(1e9+endS, 0)
	if err := os.Chtimes(file, end, end); err != nil {
		t.Fatal(err)
	}
}

// The base's trials of the rounds 1, 2 and 10 ended at 100, 200 and 1,000 s. The candidate's take 10 s.
func TestAStoredRoundIsOneThatBothSidesRanTogether(t *testing.T) {
	const current, ofFirstRelease = `{"seconds":10,"programs":[]}`, `{"seconds":10}`
	for name, c := range map[string]struct {
		receipt string
		endS    int64
		want    []int
	}{
		"the current release":       {current, 5000, []int{1, 2, 10}},
		"begun before round 2 ends": {ofFirstRelease, 209, []int{1, 2, 10}},
		"begun as round 2 ends":     {ofFirstRelease, 210, []int{10}},
	} {
		e := &Experiment{Dir: t.TempDir()}
		if got := e.newRound(); got != 1 {
			t.Errorf("the first round is %d", got)
		}
		for _, round := range []int{1, 2, 10} {
			storeTrial(t, e, Candidate{}, round, c.receipt, 100*int64(round))
		}
		for _, round := range []int{1, 2, 10, 11} {
			storeTrial(t, e, given("-Da"), round, c.receipt, c.endS)
		}
		if got := e.storedRounds(given("-Da")); !slices.Equal(got, c.want) || e.newRound() != 12 {
			t.Errorf("%s: got %v, want %v; the next round is %d", name, got, c.want, e.newRound())
		}
	}
}

func TestTheFirstTrialOfSeveralJVMsIsSetAside(t *testing.T) {
	for jvms, wantRound := range map[int]int{1: 1, 2: 2} {
		e := &Experiment{Dir: t.TempDir(), judged: &judgedJVM{}, baseTrials: []*trial{{}}}
		storeTrial(t, e, Candidate{}, 1, `{"programs":[]}`, 0)
		s := newSearch(bench{trial: func(_ Candidate, round int, _ string) (*trial, error) {
			return &trial{round: round, receipt: receipt{Logs: make([]string, jvms)}}, nil
		}}, "", 0)
		got, err := e.firstTrial(s)
		if err != nil || got.round != wantRound {
			t.Fatalf("with %d JVMs: %+v, %v", jvms, got, err)
		}
		isSetAside := jvms > 1
		if (s.openRound == 2) != isSetAside || (e.judged == nil) != isSetAside || (e.baseTrials == nil) != isSetAside {
			t.Errorf("with %d JVMs, the open round is %d: %+v", jvms, s.openRound, e)
		}
	}
}

func TestHeapFlagsMustOverrideOnlyThoseThatTheCommandMaySet(t *testing.T) {
	fromEnvironment := ranWith(21, "")
	fromEnvironment.Config.FlagOrigins = map[string]string{"NewSize": "environment"}
	for name, c := range map[string]struct {
		run  *result.Run
		want bool
	}{
		"not set":              {ranWith(21, "SetByUser=ParallelGCThreads"), false},
		"set by the user":      {ranWith(21, "SetByUser=NewSize"), true},
		"set in a variable":    {fromEnvironment, true},
		"not in the recording": {&result.Run{}, true},
	} {
		e := &Experiment{baseTrials: []*trial{{run: c.run}}}
		if got := e.judgedSetsAnyOf([]string{"-XX:ParallelGCThreads=2", largerYoung}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

// The geometric mean of 0.25 and 16 is 2.
func TestOnlyAJMHResultOfZeroIsLeftOutOfTheMean(t *testing.T) {
	got := outputOf(`# JMH version: 1.37
# Run complete. Total time: 00:00:01
Benchmark  Mode  Cnt  Score  Error  Units
A.a  avgt  3  0.000 ± 0.1  ns/op
A.b  avgt  3  0.250 ± 0.1  ns/op
A.c  avgt  3  16.000 ± 0.1  ns/op`, "$^").jmhScore()
	if got.jmhResults != 2 || math.Abs(got.jmhMean-2) > 1e-9 {
		t.Errorf("%+v", got)
	}
}

func TestOnlyASourceFileMayTurnOutToBeTheJVMThatCompilesIt(t *testing.T) {
	const compiler = "jdk.compiler/com.sun.tools.javac.launcher.Main App.java"
	for judged, starting := range map[string]string{compiler: "Other", "App": "Other.java"} {
		base := programs(judged)
		if judgedAt(base, 0).mayBe(program{Name: starting}, base) {
			t.Errorf("%s is taken for %s", starting, judged)
		}
	}
}
