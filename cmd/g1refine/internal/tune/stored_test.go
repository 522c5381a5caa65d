package tune

// These tests run an experiment on a directory that has all of its trials already, so no command is started.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func writeFileIn(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// logWithPause returns the log of a JVM that paused once, for so many milliseconds.
func logWithPause(ms int) string {
	return "[0.005s][info][gc] Using G1\n" +
		fmt.Sprintf("[1.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->8M(64M) %d.000ms\n", ms)
}

func TestAnExperimentWarnsOfTooFewRoundsAndOfEndlessCommands(t *testing.T) {
	for name, c := range map[string]struct {
		experiment Experiment
		want       []string
	}{
		"one round":    {Experiment{Rounds: 1, For: time.Minute}, []string{"no conclusion", "for 1 round"}},
		"three rounds": {Experiment{Rounds: 3, Timeout: time.Minute}, []string{"no conclusion", "for 3 rounds"}},
		"four rounds":  {Experiment{Rounds: 4, MaxTime: time.Hour}, []string{"for 4 rounds"}},
		"no bounds":    {Experiment{}, []string{"give --for", "for 4 rounds"}},
	} {
		e := &c.experiment
		e.Dir = t.TempDir()
		e.Candidates = []Candidate{given("-Da")}
		var told []string
		e.Tell = func(message string) { told = append(told, message) }
		for _, candidate := range []Candidate{{}, e.Candidates[0]} {
			for round := 1; round <= 4; round++ {
				storeTrial(t, e, candidate, round, `{"seconds":10,"logs":["gc.log"],"programs":[]}`, 0)
				writeFileIn(t, e.trialDir(candidate, round), logFile, logWithPause(5))
				writeFileIn(t, e.trialDir(candidate, round), outputFile, "")
			}
		}
		o, err := e.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		runs := o.Comparison.Sides[1].Runs
		if !saysExactly(told, c.want...) || e.storedTrials != 2*runs || len(e.baseTrials) != runs {
			t.Errorf("%s: %d stored trials for %d rounds, and it told %q", name, e.storedTrials, runs, told)
		}
	}
}

func TestTheJudgedJVMIsTheOneThatPausesMostUnlessTheUserChooses(t *testing.T) {
	dir := t.TempDir()
	writeFileIn(t, dir, outputFile, "Exception in thread \"a\" x.LateException\njava.lang.OutOfMemoryError\n")
	r := receipt{Programs: programs("Empty;Small;Large;Tied;Medium;org.gradle.wrapper.GradleWrapperMain")}
	for i, log := range []string{
		"", logWithPause(1), logWithPause(9), logWithPause(9), logWithPause(5), logWithPause(50),
	} {
		r.Logs = append(r.Logs, fmt.Sprintf("%d.log", i))
		writeFileIn(t, dir, r.Logs[i], log)
	}
	for number, want := range map[int]string{0: "Large 9", 2: "Small 1", 6: "GradleWrapperMain 50", 7: "no JVM 7"} {
		e := &Experiment{JVM: number}
		read, err := e.readTrial(t.Context(), dir, 1, r)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(e.judged.Name, " ", read.run.Pauses.TotalMs)
		}
		if !strings.Contains(got, want) {
			t.Errorf("with --jvm %d: got %q, want %q", number, got, want)
		}
	}

	// An exception is no crash in a JVM that was being stopped.
	for wasStopped, want := range map[bool][]string{
		false: {"x.LateException", "java.lang.OutOfMemoryError"}, true: {"java.lang.OutOfMemoryError"},
	} {
		r.WasStopped = wasStopped
		read, err := new(Experiment).readTrial(t.Context(), dir, 1, r)
		if err != nil || !slices.Equal(read.crashes, want) {
			t.Errorf("stopped is %v: %+v, %v", wasStopped, read, err)
		}
	}
}

func TestACandidatesTrialIsCheckedAgainstTheBasesFirst(t *testing.T) {
	e := &Experiment{Dir: t.TempDir(), Tell: func(string) {}, baseTrials: []*trial{lasting(10)}}
	c := given("-Da")
	storeTrial(t, e, c, 1, `{"seconds":10,"logs":["gc.log"],"programs":[]}`, 0)
	writeFileIn(t, e.trialDir(c, 1), logFile, logWithPause(5))
	writeFileIn(t, e.trialDir(c, 1), outputFile, "java.lang.OutOfMemoryError\n")
	if _, err := e.trial(t.Context(), c, 1, ""); !strings.Contains(fmt.Sprint(err), "reported a crash") {
		t.Errorf("the error is %v", err)
	}
}
