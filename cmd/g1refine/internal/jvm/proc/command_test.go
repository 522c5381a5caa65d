//go:build unix

package proc

import (
	"bufio"
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// script is a running shell script that has printed the pid of a process which it started.
type script struct {
	*Running
	child int
	stop  context.CancelFunc
	told  chan string
}

func startScript(t *testing.T, command Command, text string) script {
	t.Helper()
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), output.Close() })
	ctx, stop := context.WithCancel(t.Context())
	s := script{stop: stop, told: make(chan string, 8)}
	command.Args = []string{"sh", "-c", text}
	command.Stdout = input
	command.Tell = func(sentence string) { s.told <- sentence }
	s.Running, err = command.Start(ctx)
	if err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	s.child, err = strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

const (
	// sleeper prints its pid only once it handles signals as it is going to.
	sleeper  = `sh -c 'echo $$; exec sleep 600'`
	stubborn = `sh -c 'trap "" TERM; echo $$; exec sleep 600'`
)

func TestStoppingEndsTheWholeTree(t *testing.T) {
	for name, text := range map[string]string{
		"a child":                      sleeper + "; sleep 600",
		"a child without our variable": "env -i " + sleeper + "; sleep 600",
		"a process that has no parent": "(" + sleeper + " &); sleep 600",
	} {
		t.Run(name, func(t *testing.T) {
			if !CanSee() && strings.HasPrefix(text, "(") {
				t.Skip("only /proc shows a process's environment")
			}
			s := startScript(t, Command{}, text)
			if pids := s.Processes(); !slices.Contains(pids, s.child) || slices.Contains(pids, os.Getpid()) {
				t.Errorf("the child is %d, and the processes are %v", s.child, pids)
			}
			s.stop()
			want := Exit{Status: 128 + 15, WasStopped: true}
			if exit := s.Wait(); exit != want || IsAlive(s.child) {
				t.Errorf("got %+v, and the child's being alive is %v", exit, IsAlive(s.child))
			}
		})
	}
}

func TestAProcessThatSurvivesSIGTERMIsNamedAndKilled(t *testing.T) {
	t.Parallel()
	s := startScript(t, Command{Grace: 3 * time.Second}, "env -i "+stubborn+"; true")
	s.stop()
	want := Exit{Status: 128 + 15, WasStopped: true, WasKilled: true}
	if exit := s.Wait(); exit != want || IsAlive(s.child) {
		t.Errorf("got %+v, and the child's being alive is %v", exit, IsAlive(s.child))
	}
	close(s.told)
	for _, verb := range []string{"waiting for", "killing"} {
		if sentence := <-s.told; !strings.HasPrefix(sentence, verb+" sleep (pid "+strconv.Itoa(s.child)+")") {
			t.Errorf("want %q, got %q", verb, sentence)
		}
	}
}

func TestAPassedOnSIGTERMHasNoDeadlineUntilCtrlC(t *testing.T) {
	t.Parallel()
	signals := make(chan os.Signal, 1)
	s := startScript(t, Command{Grace: time.Millisecond, Signals: signals}, stubborn+"; true")
	signals <- syscall.SIGTERM
	if sentence := <-s.told; strings.Contains(sentence, "KILL") || !IsAlive(s.child) {
		t.Fatalf("the child was not left to end by itself: %s", sentence)
	}
	signals <- os.Interrupt
	if exit := s.Wait(); !exit.WasKilled || IsAlive(s.child) {
		t.Errorf("got %+v", exit)
	}
}

func TestAScriptMayCleanUpAfterSIGTERM(t *testing.T) {
	t.Parallel()
	s := startScript(t, Command{}, `trap 'sleep 0.3 && exit 7; exit 8' TERM; `+sleeper+` & wait`)
	s.stop()
	if exit := s.Wait(); exit.Status != 7 || exit.WasKilled {
		t.Errorf("got %+v", exit)
	}
}

func TestOnlyAnIsolatedCommandsDaemonIsEnded(t *testing.T) {
	for _, isolate := range []bool{false, true} {
		s := startScript(t, Command{Isolate: isolate}, "sleep 600 & echo $!; exit 3")
		if exit := s.Wait(); exit != (Exit{Status: 3}) || IsAlive(s.child) == isolate {
			t.Errorf("with Isolate %v: got %+v, and the daemon's being alive is %v", isolate, exit, IsAlive(s.child))
		}
		if !isolate {
			kill(s.child)
		}
	}
}

func TestPSListsWhatProcDoes(t *testing.T) {
	entries := listWithPS()
	if entries == nil {
		t.Skip("ps is not installed")
	}
	isUs := func(e entry) bool { return e.pid == os.Getpid() && e.parent == os.Getppid() }
	if !slices.ContainsFunc(entries, isUs) {
		t.Errorf("this process is not among %v", entries)
	}
}
