package tune

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func isApp(p program) bool { return p.Name == "App" }

var heapArgs = []string{"-Xms1g", "-Xmn9m"}

// These are the contents of a filter's file, with and without heapArgs.
const filled, empty = "-Xms1g\n-Xmn9m\n", "\n"

// idleFilter returns a filter for App that does not serve, so that a test can take its steps one at a time.
func idleFilter(t *testing.T) *argFilter {
	t.Helper()
	f := &argFilter{dir: t.TempDir(), args: heapArgs, isChosen: isApp}
	must(t, f.makeFiles())
	return f
}

// holdPipe opens a filter's pipe for writing, whether or not a launcher waits on it yet.
func holdPipe(t *testing.T, f *argFilter) *os.File {
	t.Helper()
	pipe, err := os.OpenFile(f.pipePath(), os.O_RDWR, 0)
	must(t, err)
	return pipe
}

// launcher is a shell that stands in for the java launcher, and does each step when it is told to.
type launcher struct {
	*exec.Cmd
	steps   io.WriteCloser
	answers *bufio.Reader
}

// startLauncher returns a launcher that has the given arguments on its command line. It lives until the test ends.
func startLauncher(t *testing.T, dir string, args ...string) *launcher {
	t.Helper()
	ctx, kill := context.WithTimeout(t.Context(), time.Minute)
	l := &launcher{Cmd: exec.CommandContext(ctx, "sh", append([]string{"-s", "--"}, args...)...)}
	l.Dir = dir
	steps, err := l.StdinPipe()
	must(t, err)
	answers, err := l.StdoutPipe()
	must(t, err)
	l.steps = steps
	l.answers = bufio.NewReader(answers)
	must(t, l.Start())
	t.Cleanup(func() {
		kill()
		_ = l.Wait() // It was killed.
	})
	l.do(t, "true")
	return l
}

// begin starts a step, which is a command of the shell.
func (l *launcher) begin(t *testing.T, step string) {
	t.Helper()
	_, err := fmt.Fprintf(l.steps, "%s; printf .\n", step)
	must(t, err)
}

// answer waits for the end of a step, and returns what it printed.
func (l *launcher) answer(t *testing.T) string {
	t.Helper()
	text, err := l.answers.ReadString('.')
	must(t, err)
	return strings.TrimSuffix(text, ".")
}

func (l *launcher) do(t *testing.T, step string) string {
	t.Helper()
	l.begin(t, step)
	return l.answer(t)
}

// These are a launcher's steps, in the filter's directory.
const (
	openPipe    = "exec 3<pipe"
	awaitPipe   = "read -r _ <&3; exec 3<&-"
	readArgs    = "cat args"
	startThread = "printf 'VM Thread' >/proc/$$/comm"
)

func TestTheFilterGivesArgumentsOnlyToChosenJVMs(t *testing.T) {
	f, err := startArgFilter(heapArgs, isApp)
	must(t, err)
	for _, c := range []struct{ name, want string }{{"Launcher", empty}, {"App", filled}, {"Launcher", empty}} {
		l := startLauncher(t, f.dir, c.name)
		if got := l.do(t, strings.Join([]string{openPipe, awaitPipe, readArgs, startThread}, "; ")); got != c.want {
			t.Errorf("%s got %q, want %q", c.name, got, c.want)
		}
	}
	f.close()
	if _, err := os.Stat(f.dir); err == nil {
		t.Error("the filter's files are left behind")
	}
}

func TestLaunchersThatWaitTogetherEachFindTheirOwnArguments(t *testing.T) {
	want := map[string]string{"App": filled, "Other": empty}
	// The chosen launcher is the slower, so the other would read the file first if nothing held it back.
	delays := map[string]string{"App": "sleep 0.05", "Other": "true"}
	for name, c := range map[string]struct {
		programs  []string
		wasFilled bool
	}{
		"the chosen one": {[]string{"App"}, false},
		"another one":    {[]string{"Other"}, true},
		"both":           {[]string{"App", "Other"}, false},
	} {
		f := idleFilter(t)
		f.setFilled(t.Context(), c.wasFilled)
		pipe := holdPipe(t, f)
		var launchers []*launcher
		for _, program := range c.programs {
			l := startLauncher(t, f.dir, program)
			l.do(t, openPipe)
			l.begin(t, strings.Join([]string{awaitPipe, delays[program], readArgs, startThread}, "; "))
			launchers = append(launchers, l)
		}
		f.admit(t.Context(), pipe)
		for i, program := range c.programs {
			if got := launchers[i].answer(t); got != want[program] {
				t.Errorf("%s: %s got %q", name, program, got)
			}
		}
		if last := launchers[len(launchers)-1]; !slices.Equal(f.starting, []int{last.Process.Pid}) {
			t.Errorf("%s: the filter would wait for %v, and not for %d", name, f.starting, last.Process.Pid)
		}
	}
}

func TestTheFilterWaitsForEveryLauncherThatItLetsThroughTogether(t *testing.T) {
	for _, name := range []string{"App", "Other"} {
		f := idleFilter(t)
		pipe := holdPipe(t, f)
		var want []int
		for range 2 {
			l := startLauncher(t, f.dir, name)
			l.do(t, openPipe)
			want = append(want, l.Process.Pid)
		}
		f.admit(t.Context(), pipe)
		slices.Sort(want)
		if got := slices.Sorted(slices.Values(f.starting)); !slices.Equal(got, want) {
			t.Errorf("%s: %v are starting, want %v", name, got, want)
		}
	}
}

// The test's own process stands in for a JVM that is still starting. The clock is a fake one.
func TestALauncherWaitsForNoJVMThatNeedsTheSameFile(t *testing.T) {
	for name, isFilled := range map[string]bool{"App": true, "Other": false} {
		f := idleFilter(t)
		f.setFilled(t.Context(), isFilled)
		f.starting = []int{os.Getpid()}
		pipe := holdPipe(t, f)
		l := startLauncher(t, f.dir, name)
		l.do(t, openPipe)
		synctest.Test(t, func(t *testing.T) { f.admit(t.Context(), pipe) })
		if want := []int{os.Getpid(), l.Process.Pid}; !slices.Equal(f.starting, want) {
			t.Errorf("%s: %v are starting, want %v", name, f.starting, want)
		}
	}
}

// The filter never finds its own process, so here the test itself is the hidden launcher. The clock is a fake one.
func TestAHiddenLauncherGetsTheArgumentsAndASecondToReadThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := idleFilter(t)
		pipe := holdPipe(t, f)
		before, err := pipe.Stat()
		must(t, err)
		began := time.Now()
		f.admit(t.Context(), pipe)
		// The first second goes to looking for the launcher.
		if took := time.Since(began).Truncate(100 * time.Millisecond); took != 2*time.Second {
			t.Errorf("it took %s", took)
		}
		if got := readFile(t, f.argsPath()); got != filled || !errors.Is(pipe.Close(), os.ErrClosed) {
			t.Errorf("the file has %q, or the launcher is still waiting", got)
		}
		if after, err := os.Stat(f.pipePath()); err != nil || os.SameFile(before, after) {
			t.Errorf("later launchers get no pipe of their own: %v", err)
		}
	})
}

func TestTheSearchForLaunchersEndsWhenOneIsFoundOrTheFilterIsStopped(t *testing.T) {
	f := idleFilter(t)
	pipe := holdPipe(t, f)
	defer func() { must(t, pipe.Close()) }()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		stop()
		began := time.Now()
		if got := readersOf(ctx, pipe); got != nil || time.Since(began) > 0 {
			t.Errorf("a stopped filter found %v after %s", got, time.Since(began))
		}
	})
	l := startLauncher(t, f.dir)
	l.do(t, openPipe)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		// Launchers that have not woken up yet get 10 ms to do so.
		got := readersOf(t.Context(), pipe)
		if !slices.Equal(got, []int{l.Process.Pid}) || time.Since(began) != 10*time.Millisecond {
			t.Errorf("it found %v after %s", got, time.Since(began))
		}
	})
}

func TestNoLauncherIsLookedForOnAClosedPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe := holdPipe(t, idleFilter(t))
		must(t, pipe.Close())
		began := time.Now()
		if got := readersOf(t.Context(), pipe); got != nil || time.Since(began) > 0 {
			t.Errorf("it found %v after %s", got, time.Since(began))
		}
	})
}

// The test's own process stands in for a JVM that never gets to read its arguments. The clock is a fake one.
func TestTheFileChangesOnlyAfterAStartingJVMHasHadTenSeconds(t *testing.T) {
	for name, c := range map[string]struct {
		fill, isStopped bool
		wantWait        time.Duration
		want            string
	}{
		"a change":         {true, false, 10 * time.Second, filled},
		"no change":        {false, false, 0, empty},
		"a stopped filter": {true, true, 0, filled},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := idleFilter(t)
			f.starting = []int{os.Getpid()}
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			if c.isStopped {
				stop()
			}
			began := time.Now()
			f.setFilled(ctx, c.fill)
			if got := readFile(t, f.argsPath()); got != c.want || time.Since(began) != c.wantWait {
				t.Errorf("%s: the file has %q after %s", name, got, time.Since(began))
			}
			if isGivenUp := !f.isAnyStarting(); isGivenUp != c.fill {
				t.Errorf("%s: the filter still waits for %v", name, f.starting)
			}
		})
	}
}

// Tools such as javac read the file without waiting at the pipe. The clock is a fake one.
func TestTheFileIsEmptiedOnceNoJVMIsStarting(t *testing.T) {
	for want, starting := range map[string][]int{empty: nil, filled: {os.Getpid()}} {
		synctest.Test(t, func(t *testing.T) {
			f := idleFilter(t)
			f.setFilled(t.Context(), true)
			f.starting = starting
			ctx, stop := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer stop()
			f.serve(ctx)
			if got := readFile(t, f.argsPath()); got != want {
				t.Errorf("while %v start, the file has %q", starting, got)
			}
		})
	}
}

func TestAFileThatCouldNotBeWrittenIsWrittenTheNextTime(t *testing.T) {
	f := idleFilter(t)
	must(t, os.RemoveAll(f.dir))
	f.setFilled(t.Context(), true)
	must(t, os.Mkdir(f.dir, 0o700))
	f.setFilled(t.Context(), true)
	if got := readFile(t, f.argsPath()); got != filled {
		t.Errorf("the file has %q", got)
	}
}

func TestTheFiltersFilesAreMadeOnlyUpToTheFirstFault(t *testing.T) {
	for want, obstruct := range map[string]func(dir string) error{
		"chmod DIR: no such file or directory": os.Remove,
		"open DIR/args.next: is a directory":   func(dir string) error { return os.Mkdir(dir+"/args.next", 0o700) },
		"file exists":                          func(dir string) error { return os.Mkdir(dir+"/pipe.next", 0o700) },
	} {
		f := &argFilter{dir: t.TempDir()}
		must(t, obstruct(f.dir))
		if got := failureText(f.makeFiles(), f.dir); got != "no failure: "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A link to nothing can be renamed, but its mode cannot be set.
func TestAFileIsNotPublishedUnlessItCanBeMadeReadable(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "args", filled)
	must(t, os.Symlink("absent", "next"))
	if err := publish("next", "args"); !errors.Is(err, fs.ErrNotExist) || readFile(t, "args") != filled {
		t.Errorf("the error is %v", err)
	}
}

// Linux takes paths of up to 4,095 bytes. The filter's directory adds 17 to 26 to that of TMPDIR, and its first file
// adds another 10. So with a TMPDIR of 4,069 bytes the directory can be made, and the file cannot.
func TestAFilterThatCannotStartLeavesNothingBehind(t *testing.T) {
	temp := t.TempDir()
	for len(temp) < 3900 {
		temp += "/" + strings.Repeat("a", 99)
	}
	temp += "/" + strings.Repeat("a", 4069-len(temp)-1)
	must(t, os.MkdirAll(temp, 0o700))
	t.Setenv("TMPDIR", temp)
	_, err := startArgFilter(heapArgs, isApp)
	left, _ := os.ReadDir(temp)
	if !errors.Is(err, syscall.ENAMETOOLONG) || len(left) > 0 {
		t.Errorf("the error is %s, and %v is left behind", failureText(err, temp), left)
	}
}

// The clock is a fake one.
func TestTheFiltersFilesStayUntilItHasStoppedServing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := idleFilter(t)
		f.stop = func() {}
		var lastWrite error
		f.serving.Go(func() {
			time.Sleep(time.Second)
			lastWrite = f.writeArgs(nil)
		})
		f.close()
		f.serving.Wait()
		must(t, lastWrite)
	})
}

func TestAJVMIsStartingUntilItHasAVMThreadOrHasEnded(t *testing.T) {
	running, ended, slow := startLauncher(t, ""), startLauncher(t, ""), startLauncher(t, "")
	running.do(t, startThread)
	must(t, errors.Join(ended.steps.Close(), ended.Wait()))
	f := &argFilter{starting: []int{running.Process.Pid, ended.Process.Pid, slow.Process.Pid}}
	if !f.isAnyStarting() || !slices.Equal(f.starting, []int{slow.Process.Pid}) {
		t.Errorf("%v are starting, but only %d should be", f.starting, slow.Process.Pid)
	}
	if got := programOfProcess(ended.Process.Pid); got != (program{}) {
		t.Errorf("a process that has ended runs %+v", got)
	}
}

func TestALaunchersProgramMayBeInARegularFileThatItNames(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "options"), "InFile")
	must(t, makePipe(filepath.Join(dir, "pipe")))
	for arg, want := range map[string]string{
		"@options": "InFile", "@" + filepath.Join(dir, "options"): "InFile", "@pipe": "App", "@absent": "App",
	} {
		if got := programOfProcess(startLauncher(t, dir, arg, "App").Process.Pid); got.Name != want {
			t.Errorf("%s: got %q, want %q", arg, got.Name, want)
		}
	}
}

func TestEveryUserCanReadTheFiltersFilesWhateverTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	f := idleFilter(t)
	for path, want := range map[string]fs.FileMode{f.dir: 0o755, f.argsPath(): 0o644, f.pipePath(): 0o644} {
		info, err := os.Stat(path)
		must(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has the mode %v, want %v", path, got, want)
		}
	}
}

func TestTheOverridingVariableKeepsTheUsersOwnOptions(t *testing.T) {
	t.Setenv("_JAVA_OPTIONS", "-Dmine")
	f := &argFilter{dir: "/a b"}
	if got := f.overridingVariable(); got != `_JAVA_OPTIONS=-Dmine "-XX:VMOptionsFile=/a b/args"` {
		t.Error(got)
	}
}
