package tune

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

const startOfLog = "[0.005s][info][gc] Using G1\n"

// pauseAt returns the line of a pause that ended after so many seconds, and took so many milliseconds.
func pauseAt(seconds int, ms float64) string {
	return fmt.Sprintf("[%d.000s][info][gc] GC(%[1]d) Pause Young (Normal) (G1 Evacuation Pause) 24M->8M(64M) %.3fms\n",
		seconds, ms)
}

// logWithPause returns the log of a JVM that paused once, for so many milliseconds.
func logWithPause(ms float64) string { return startOfLog + pauseAt(1, ms) }

// sampledLog returns the log of a JVM on 2 CPUs that never paused. In its first 10 s, its refinement worker ran and
// waited for a CPU for so many milliseconds.
func sampledLog(ranMs, waitedMs float64) string {
	sample := func(ranMs, waitedMs float64) recorded.Sample {
		worker := recorded.Thread{ID: 1, Name: "G1 Refine#0", Usage: recorded.Usage{CPUMs: ranMs, WaitMs: waitedMs}}
		return recorded.Sample{RefinementThreads: []recorded.Thread{worker}, ProcessCPUMs: ranMs, UsableCPUs: 2}
	}
	return startOfLog + string(sample(0, 0).Lines(time.Second)) + string(sample(ranMs, waitedMs).Lines(10*time.Second))
}

// endedTrial writes the files of a trial, and returns their directory and the trial's receipt.
// It takes what the command printed, the programs of its JVMs as for [programs], and a log for each.
func endedTrial(t *testing.T, printed, commands string, logs ...string) (string, receipt) {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "output.txt"), printed)
	r := receipt{Programs: programs(commands)}
	for i, log := range logs {
		r.Logs = append(r.Logs, fmt.Sprintf("%d.log", i))
		writeFile(t, filepath.Join(dir, r.Logs[i]), log)
	}
	return dir, r
}

// failureText returns an error's text with a directory's path written as DIR. It marks an error that is no [failure].
func failureText(err error, dir string) string {
	text := filepath.ToSlash(strings.ReplaceAll(fmt.Sprint(err), dir, "DIR"))
	if _, isFailure := errors.AsType[failure](err); err != nil && !isFailure {
		return "no failure: " + text
	}
	return text
}

func TestAFailureQuotesNothingIfTheOutputIsGone(t *testing.T) {
	if got := failureIn(t.TempDir(), "crashed"); got != "crashed" {
		t.Error(got)
	}
}

func TestALaunchHasTheCandidatesChangesAndRecordsTheFlagsOfAll(t *testing.T) {
	c := given("-XX:+A -Db")
	c.jdk = &jdk{launcher: "other"}
	var told string
	e := &Experiment{
		Command: []string{"java", "App"}, Candidates: []Candidate{given("-XX:+C")}, Timeout: time.Minute,
		Tell: func(message string) { told = message },
	}
	printed := &strings.Builder{}
	got := e.launchOf(c, "a.log", printed)
	got.Tell("waiting")
	got.Tell = nil
	_, env := c.jdk.adapt(e.Command)
	want := &jvm.Launch{
		Command: []string{"other", "App"}, Env: env, Flags: []string{"-XX:+A", "-Db"}, ExtraFlags: []string{"A", "C"},
		Log: "a.log", Limit: time.Minute, Isolate: true, Stdout: printed, Stderr: printed,
	}
	if !reflect.DeepEqual(got, want) || told != "waiting" {
		t.Errorf("got %+v, which told %q", got, told)
	}
}

// afterBaseTrial returns an experiment whose base has run some JVMs, given as for [programs]. The last is judged, and
// ran with some flags, given as for [ranWith].
func afterBaseTrial(commands, flags string) *Experiment {
	base := programs(commands)
	first := &trial{receipt: receipt{Logs: make([]string, len(base)), Programs: base}, run: ranWith(21, flags)}
	return &Experiment{baseTrials: []*trial{first}, judged: judgedAt(base, len(base)-1)}
}

func TestWithoutAFilterHeapFlagsYieldToEachJVMsOwnUnlessTheyMustWin(t *testing.T) {
	const unlock = "-XX:+UnlockExperimentalVMOptions"
	const all = unlock + " -Xmn1g -Da"
	for name, c := range map[string]struct {
		experiment                     *Experiment
		flags, wantFlags, wantDefaults string
	}{
		"the first trial":        {&Experiment{}, all, all, ""},
		"one JVM":                {afterBaseTrial("App", ""), all, all, ""},
		"no heap flags":          {afterBaseTrial("Launcher;App", ""), unlock + " -XX:+A", unlock + " -XX:+A", ""},
		"a JVM without a name":   {afterBaseTrial("Launcher;", ""), all, unlock + " -Da", unlock + " -Xmn1g"},
		"which has its own size": {afterBaseTrial("Launcher;", "SetByUser=NewSize"), all, all, ""},
	} {
		launch := &jvm.Launch{Flags: strings.Fields(c.flags)}
		stop, err := c.experiment.aimHeapFlags(launch)
		must(t, err)
		stop()
		if strings.Join(launch.Flags, " ") != c.wantFlags || strings.Join(launch.Defaults, " ") != c.wantDefaults {
			t.Errorf("%s: the flags are %q and the defaults %q", name, launch.Flags, launch.Defaults)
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
		"the second of -Xmn":   {ranWith(21, "SetByUser=MaxNewSize"), true},
		"set in a variable":    {fromEnvironment, true},
		"not in the recording": {&result.Run{}, true},
	} {
		e := &Experiment{baseTrials: []*trial{{run: c.run}}}
		if got := e.judgedSetsAnyOf([]string{"-XX:ParallelGCThreads=2", "-Xms1g", "-Xmn1g"}); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestTheJudgedJVMIsTheOneThatPausesMostUnlessTheUserChooses(t *testing.T) {
	const client, javac = "org.gradle.wrapper.GradleWrapperMain", "com.sun.tools.javac.Main"
	const onlyClient = "started only " + client + ", which hands its work to a daemon; " +
		"a build daemon that is already running cannot get the flags, so stop it or pass --no-daemon"
	short, long, unpaused := logWithPause(5), logWithPause(9), sampledLog(1, 0)
	for name, c := range map[string]struct {
		number   int
		commands string
		logs     []string
		want     string
	}{
		"the most pause time":   {0, "A;B;C", []string{logWithPause(1), long, short}, "B"},
		"all pauses count":      {0, "A;B", []string{long, short + pauseAt(2, 5)}, "B"},
		"the first of equals":   {0, "A;B", []string{long, long}, "A"},
		"any pause at all":      {0, "A;B", []string{unpaused, logWithPause(0.5)}, "B"},
		"any log at all":        {0, "A;B", []string{"", unpaused}, "B"},
		"no helper":             {0, javac + ";B", []string{long, short}, "B"},
		"not even if B is mute": {0, javac + ";B", []string{long, ""}, "ran a JVM that logged nothing"},
		"a tool, but no client": {0, client + ";" + javac, []string{long, short}, javac},
		"only a client":         {0, client, []string{long}, onlyClient},
		"the user's first":      {1, client + ";B", []string{short, long}, client},
		"the user's last":       {2, "A;B", []string{long, short}, "B"},
		"beyond the last":       {3, "A;B", []string{long, short}, "started 2 JVMs, so there is no JVM 3 to judge"},
		"no JVM":                {0, "", nil, "started 0 JVMs, so there is no JVM 1 to judge"},
	} {
		dir, r := endedTrial(t, "", c.commands, c.logs...)
		e := &Experiment{JVM: c.number}
		_, err := e.readTrial(t.Context(), dir, 1, r)
		got := failureText(err, dir)
		if err == nil {
			got = e.judged.Name
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAJVMWhoseLogCallsItAHelperCanStillBeJudged(t *testing.T) {
	label := recorded.Lines(recorded.Helper(result.HelperBuildTool))
	dir, r := endedTrial(t, "", "App", logWithPause(5)+string(label))
	got, err := new(Experiment).readTrial(t.Context(), dir, 1, r)
	must(t, err)
	if got.run.Helper == nil || got.run.Pauses.TotalMs != 5 {
		t.Errorf("its role is %v, and it paused for %v ms", got.run.Helper, got.run.Pauses.TotalMs)
	}
}

func TestALaterTrialIsJudgedByTheSameJVM(t *testing.T) {
	dir, r := endedTrial(t, "", "Build;Work", logWithPause(9), logWithPause(5))
	got, err := afterBaseTrial("Work", "").readTrial(t.Context(), dir, 7, r)
	must(t, err)
	if got.run.Pauses.TotalMs != 5 || got.round != 7 || !reflect.DeepEqual(got.receipt, r) {
		t.Errorf("got %+v, which paused for %v ms", got, got.run.Pauses.TotalMs)
	}

	for commands, want := range map[string]string{"Other": "(Other)", ";;": "(it has no name)"} {
		e := &Experiment{judged: judgedAt(programs(commands), 0)}
		_, err := e.readTrial(t.Context(), dir, 7, r)
		if got := failureText(err, dir); got != "did not start the JVM that is judged "+want {
			t.Errorf("%s: %s", commands, got)
		}
	}
}

func TestAnExceptionIsNoCrashInAJVMThatWasBeingStopped(t *testing.T) {
	const printed = `Exception in thread "a" x.LateException` + "\n" +
		`Exception in thread "b" java.lang.ExceptionInInitializerError`
	dir, r := endedTrial(t, printed, "App", logWithPause(5))
	for wasStopped, want := range map[bool][]string{
		false: {"x.LateException", "java.lang.ExceptionInInitializerError"},
		true:  {"java.lang.ExceptionInInitializerError"},
	} {
		r.WasStopped = wasStopped
		got, err := new(Experiment).readTrial(t.Context(), dir, 1, r)
		if err != nil || !slices.Equal(got.crashes, want) {
			t.Errorf("stopped is %v: %+v, %v", wasStopped, got, err)
		}
	}
}

func TestOnlyThePausesBetweenFromAndToAreJudged(t *testing.T) {
	dir, r := endedTrial(t, "", "App", startOfLog+pauseAt(1, 1)+pauseAt(3, 2)+pauseAt(4, 4)+pauseAt(6, 8))
	e := &Experiment{From: refine.AtUptime(2 * time.Second), To: refine.AtUptime(5 * time.Second)}
	got, err := e.readTrial(t.Context(), dir, 1, r)
	must(t, err)
	if got.run.Pauses.TotalMs != 2+4 || got.run.Timeline == nil {
		t.Errorf("it paused for %v ms, and the timeline for its charts is %v", got.run.Pauses.TotalMs, got.run.Timeline)
	}
}

func TestALogWithoutARunIsTheCommandsFailure(t *testing.T) {
	const lastWords = `; DIR/output.txt ends with "first / second"`
	for _, c := range []struct {
		log  string
		from refine.Bound
		want string
	}{
		{want: "ran a JVM that logged nothing; it failed to start, or -Xlog:disable undid the logging" + lastWords},
		{log: "[0.005s][info][gc] Using Serial\n", want: "ran a JVM that does not use G1; -XX:+UseG1GC selects it"},
		{
			log:  startOfLog,
			want: "left nothing to measure in DIR/0.log, since the JVM neither collected nor refined" + lastWords,
		},
		{
			log: logWithPause(5), from: refine.AtUptime(time.Hour),
			want: "left nothing to measure between --from and --to in DIR/0.log",
		},
	} {
		dir, r := endedTrial(t, "first\nsecond\n", "App", c.log)
		_, err := (&Experiment{From: c.from}).readTrial(t.Context(), dir, 1, r)
		if got := failureText(err, dir); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAFileThatIsGoneIsNotTheCommandsFailure(t *testing.T) {
	for _, name := range []string{"output.txt", "0.log"} {
		dir, r := endedTrial(t, "", "App", logWithPause(5))
		must(t, os.Remove(filepath.Join(dir, name)))
		_, err := new(Experiment).readTrial(t.Context(), dir, 1, r)
		if got := failureText(err, dir); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(got, "DIR/"+name) {
			t.Errorf("without %s: %s", name, got)
		}
	}
}

func TestALogThatCannotBeReadIsNamedAndIsNotTheCommandsFailure(t *testing.T) {
	const damagedGzip = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xff\xff"
	dir, r := endedTrial(t, "", "App", damagedGzip)
	_, err := new(Experiment).readTrial(t.Context(), dir, 1, r)
	if got := failureText(err, dir); !strings.HasPrefix(got, "no failure: no input could be read: DIR/0.log: ") {
		t.Error(got)
	}
}

func TestAnInterruptionEndsTheReadingOfATrial(t *testing.T) {
	dir, r := endedTrial(t, "", "App", logWithPause(5))
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if _, err := new(Experiment).readTrial(ctx, dir, 1, r); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestTheUsersScoreKeepsItsDirectionAndMustBeANumber(t *testing.T) {
	e := &Experiment{Score: regexp.MustCompile("took(.*)ms"), LowerIsBetter: true}
	for _, text := range []string{"12,5", "1.234,5", "1,234.5"} {
		dir, r := endedTrial(t, "took "+text+" ms", "App", logWithPause(5))
		got, err := e.readTrial(t.Context(), dir, 1, r)
		if err != nil || *got.score != (score{text: text, lowerIsBetter: true}) {
			t.Errorf("%s: %+v, %v", text, got, err)
		}
	}
	for printed, want := range map[string]string{
		"nothing": `printed nothing that --score matches; DIR/output.txt ends with "nothing"`,
		"took 1.234.567 ms": `printed " 1.234.567 " where --score looks, which is no number; ` +
			"put the pattern's first group around the number",
	} {
		dir, r := endedTrial(t, printed, "App", logWithPause(5))
		if _, err := e.readTrial(t.Context(), dir, 1, r); failureText(err, dir) != want {
			t.Errorf("%q: %v", printed, err)
		}
	}
}

func TestJMHsScoreIsTakenUnlessTheUserHasOne(t *testing.T) {
	const table = "# JMH version: 1.37\n# Run complete. Total time: 00:00:01\n" +
		"Benchmark  Mode  Cnt  Score  Error  Units\nA.b  thrpt  3  8.000 ± 0.1  ops/s\n"
	dir, r := endedTrial(t, table, "App", logWithPause(5))
	for pattern, want := range map[*regexp.Regexp]score{
		nil:                                 {jmhMean: 8, jmhResults: 1, unit: "ops/s"},
		regexp.MustCompile(`version: (.*)`): {text: "1.37"},
	} {
		got, err := (&Experiment{Score: pattern}).readTrial(t.Context(), dir, 1, r)
		if err != nil || *got.score != want {
			t.Errorf("with the pattern %v: %+v, %v", pattern, got, err)
		}
	}
}
