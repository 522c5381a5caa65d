package tune

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm"
	"github.com/g1refine/g1refine/cmd/g1refine/internal/jvm/proc"
)

// These tests run commands. A shell script or the test binary stands in for java.

// TestMain lets the test binary stand in for java, when it is started by that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "java" {
		os.Exit(m.Run())
	}
	if err := actAsJava(os.Args[1]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// actAsJava prints the options that reach a JVM before and after its command line, and logs one pause.
func actAsJava(mainClass string) error {
	first, firstErr := optionsIn("JDK_JAVA_OPTIONS")
	last, lastErr := optionsIn("_JAVA_OPTIONS")
	if err := errors.Join(firstErr, lastErr); err != nil {
		return err
	}
	// Every launch starts with the same two options, of which the first is -Xlog.
	fmt.Println(mainClass, first[2:], last)
	pid := strconv.Itoa(os.Getpid())
	ring, err := os.Create(strings.Replace(strings.Split(first[0], `"`)[1], "%p", pid, 1))
	if err != nil {
		return err
	}
	ownLine := "[1.000s][info][os] Process " + pid + "\n"
	if _, err := ring.WriteString(logWithPause(5) + ownLine); err != nil {
		return err
	}

	// The recorder can tell what a JVM runs only while that lives, so this one lives until its log has been copied.
	output, err := os.Readlink("/proc/self/fd/1")
	proc.Await(time.Minute, func() bool {
		logs, _ := filepath.Glob(filepath.Join(filepath.Dir(output), "*.log"))
		return slices.ContainsFunc(logs, func(log string) bool {
			text, _ := os.ReadFile(log)
			return strings.Contains(string(text), ownLine)
		})
	})
	return errors.Join(err, ring.Close())
}

// optionsIn returns the quoted options in an environment variable, with the content of each file in place of its name.
func optionsIn(variable string) ([]string, error) {
	var options []string
	for _, quoted := range regexp.MustCompile(`'[^']*'|"[^"]*"`).FindAllString(os.Getenv(variable), -1) {
		option := quoted[1 : len(quoted)-1]
		path := strings.TrimPrefix(strings.TrimPrefix(option, "@"), "-XX:VMOptionsFile=")
		if path == option {
			options = append(options, option)
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		options = append(options, strings.Fields(string(text))...)
	}
	return options, nil
}

// logging returns a script that leaves a log behind, as a JVM does which ends before it can be asked what it runs.
func logging(log string) string {
	return `ring=${JDK_JAVA_OPTIONS#*file=\"}; printf %s '` + log + `' | cat >"${ring%%%p*}$$"` + "\n"
}

// running makes an experiment run a shell script, and returns what it then tells the user.
func running(t *testing.T, e *Experiment, script string) *messages {
	t.Helper()
	t.Setenv("JDK_JAVA_OPTIONS", "")
	t.Setenv("_JAVA_OPTIONS", "")
	e.Command = []string{"sh", "-c", script}
	e.began = time.Now()
	return listenTo(t, e)
}

func TestAFinishedTrialIsStoredAndNeverRunAgain(t *testing.T) {
	e := &Experiment{forecast: time.Hour}
	told := running(t, e, logging(logWithPause(5))+`echo "$_JAVA_OPTIONS"; echo error >&2; sleep 0.02`)
	// The log must be found from another working directory too.
	t.Chdir(e.Dir)
	e.Dir = "out"
	ran, err := e.loadOrRun(t.Context(), given("-Xmn200m"), 3, "trying")
	must(t, err)
	if ran.Seconds < 0.02 || ran.length() > time.Since(e.began) || ran.round != 3 || e.storedTrials != 0 {
		t.Errorf("got %+v, and %d trials count as stored", ran, e.storedTrials)
	}
	for name, want := range map[string]string{
		"output.txt": "'-Xmn200m'\nerror\n",
		"gc.log":     logWithPause(5),
		"run.json": fmt.Sprintf(`{"seconds":%v,`, ran.Seconds) +
			`"was_stopped":false,"logs":["gc.log"],"programs":[{"name":"","arguments":""}]}`,
	} {
		if got := readFile(t, "out/try-Xmn200m-36d52b/3/"+name); !strings.Contains(got, want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}

	read, err := e.loadOrRun(t.Context(), given("-Xmn200m"), 3, "again")
	must(t, err)
	if !reflect.DeepEqual(read.receipt, ran.receipt) || read.round != 3 || e.storedTrials != 1 {
		t.Errorf("the second time: %+v, and %d trials count as stored", read, e.storedTrials)
	}
	if !slices.Equal(told.progress, []string{"trying: -Xmn200m, of 1h0m0s"}) {
		t.Errorf("the progress was %q", told.progress)
	}
}

// On a busy machine the script may be stopped before it has logged. It then gets twice as long.
func TestAStoredTrialStillSaysThatItWasStopped(t *testing.T) {
	e := &Experiment{For: 50 * time.Millisecond}
	running(t, e, logging(logWithPause(5))+"exec sleep 600")
	ran, err := e.loadOrRun(t.Context(), Candidate{}, 1, "")
	for err != nil && e.For < 10*time.Second {
		e.For *= 2
		ran, err = e.loadOrRun(t.Context(), Candidate{}, e.newRound(), "")
	}
	must(t, err)
	read, err := e.loadOrRun(t.Context(), Candidate{}, ran.round, "")
	must(t, err)
	if !ran.WasStopped || !reflect.DeepEqual(read.receipt, ran.receipt) {
		t.Errorf("it ran as %+v, and was read as %+v", ran.receipt, read.receipt)
	}
}

// On a busy machine the script may be stopped before it has printed. It then gets twice as long.
func TestATrialThatHangsIsQuoted(t *testing.T) {
	e := &Experiment{}
	running(t, e, "echo waiting; exec sleep 600")
	var err error
	for e.Timeout = 20 * time.Millisecond; e.Timeout < 10*time.Second; e.Timeout *= 2 {
		_, err = e.launch(t.Context(), Candidate{}, e.Dir)
		if readFile(t, filepath.Join(e.Dir, "output.txt")) != "" {
			break
		}
	}
	if got := failureText(err, e.Dir); !strings.HasSuffix(got, `was stopped; DIR/output.txt ends with "waiting"`) {
		t.Error(got)
	}
}

func TestATrialsDirectoryFollowsTheUmaskAndItsOutputIsClosed(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	e := &Experiment{}
	running(t, e, logging(logWithPause(5)))
	_, err := e.loadOrRun(t.Context(), Candidate{}, 1, "")
	must(t, err)
	dir, err := os.Stat(filepath.Join(e.Dir, "base/1"))
	must(t, err)
	if got := dir.Mode().Perm(); got != 0o775 {
		t.Errorf("the directory has the mode %v", got)
	}
	printed, err := os.Stat(filepath.Join(e.Dir, "base/1/output.txt"))
	must(t, err)
	if proc.HasOpen(os.Getpid(), printed) {
		t.Error("the output is still open")
	}
}

func TestATrialWhoseFilesCannotBeMadeIsNotTheCommandsFailure(t *testing.T) {
	for want, obstruct := range map[string]func() error{
		"mkdir DIR/base: file exists":                func() error { return os.Symlink("absent", "base") },
		"open DIR/base/1/output.txt: is a directory": func() error { return os.MkdirAll("base/1/output.txt", 0o700) },
	} {
		e := &Experiment{}
		running(t, e, "")
		t.Chdir(e.Dir)
		must(t, obstruct())
		_, err := e.loadOrRun(t.Context(), Candidate{}, 1, "")
		if got := failureText(err, e.Dir); got != "no failure: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATrialDoesNotRunFromAWorkingDirectoryThatIsGone(t *testing.T) {
	e := &Experiment{}
	running(t, e, "")
	t.Chdir(e.Dir)
	must(t, os.Remove(e.Dir))
	_, err := e.launch(t.Context(), Candidate{}, "out")
	if got := failureText(err, e.Dir); got != "no failure: getwd: no such file or directory" {
		t.Error(got)
	}
}

func TestATrialThatFailsSaysWhyAndGetsNoReceipt(t *testing.T) {
	const noJVM = "started no JVM that logged; either the JVM failed to start, or it is not run by the java command " +
		"of JDK 9 or later with JDK_JAVA_OPTIONS passed on"
	const brief = 10 * time.Millisecond
	for name, c := range map[string]struct {
		experiment   Experiment
		script, want string
	}{
		"a status":    {Experiment{}, "echo why; exit 3", `ended with status 3; DIR/output.txt ends with "why"`},
		"a signal":    {Experiment{For: time.Hour}, "kill $$", "ended with status 143"},
		"no JVM":      {Experiment{}, "echo why", noJVM + `; DIR/output.txt ends with "why"`},
		"a hang":      {Experiment{Timeout: brief}, "exec sleep 600", "had not ended after 0.01 s, and was stopped"},
		"--for":       {Experiment{For: brief}, "exec sleep 600", noJVM},
		"out of time": {Experiment{MaxTime: brief}, "exec sleep 600", "no failure: out of time"},
		"a useless log": {
			Experiment{}, logging(startOfLog),
			"left nothing to measure in DIR/gc.log, since the JVM neither collected nor refined",
		},
	} {
		e := &c.experiment
		running(t, e, c.script)
		_, err := e.loadOrRun(t.Context(), Candidate{}, 1, "")
		if got := failureText(err, e.trialDir(Candidate{}, 1)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if rounds := e.storedRounds(Candidate{}); len(rounds) > 0 {
			t.Errorf("%s: the trial counts as finished", name)
		}
	}
}

func TestHeapFlagsReachOnlyTheJudgedJVM(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	java := filepath.Join(t.TempDir(), "java")
	must(t, os.Symlink(self, java))
	for setByUser, want := range map[string]string{
		"":           "App [-XX:+A] [-XX:+A]\nApp [-Xmn1g -XX:+A] [-XX:+A]\n",
		"MaxNewSize": "App [-XX:+A] [-XX:+A]\nApp [-Xmn1g -XX:+A] [-Xmn1g -XX:+A]\n",
	} {
		e := afterBaseTrial("App client;App server", "SetByUser="+setByUser)
		running(t, e, java+" App client && "+java+" App server")
		temp := t.TempDir()
		t.Setenv("TMPDIR", temp)
		r, err := e.launch(t.Context(), given("-Xmn1g -XX:+A"), e.Dir)
		must(t, err)
		if got := readFile(t, filepath.Join(e.Dir, "output.txt")); got != want {
			t.Errorf("with %q set by the user, the JVMs got\n%s", setByUser, got)
		}
		if !slices.Equal(r.Programs, programs("App client;App server")) || len(r.Logs) != 2 {
			t.Errorf("the receipt is %+v", r)
		}
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("%v is left behind", left)
		}
	}
}

func TestHeapFlagsThatMustWinKeepTheVariablesOfAnotherJDK(t *testing.T) {
	launch := &jvm.Launch{Flags: []string{"-Xmn1g"}, Env: []string{"JAVA_HOME=other"}}
	stop, err := afterBaseTrial("Launcher;App", "SetByUser=NewSize").aimHeapFlags(launch)
	must(t, err)
	stop()
	if !saysExactly(launch.Env, "JAVA_HOME=other", "_JAVA_OPTIONS=") {
		t.Errorf("the variables are %q", launch.Env)
	}
}

func TestATrialDoesNotRunIfItsHeapFlagsCannotBeFiltered(t *testing.T) {
	e := afterBaseTrial("Launcher;App", "")
	running(t, e, "")
	t.Setenv("TMPDIR", filepath.Join(e.Dir, "absent"))
	_, err := e.launch(t.Context(), given("-Xmn1g"), e.Dir)
	const want = "no failure: cannot pass heap flags to one JVM alone: stat DIR/absent: no such file or directory"
	if got := failureText(err, e.Dir); got != want {
		t.Error(got)
	}
}
