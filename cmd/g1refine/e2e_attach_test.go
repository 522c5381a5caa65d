//go:build e2e && linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
)

// runningJVM is Churn, with its output in the file "out" and its own GC log in "own.log".
type runningJVM struct {
	*exec.Cmd
	pid string
}

func (j testJVM) startChurn(t *testing.T, flags ...string) runningJVM {
	t.Helper()
	command := j.churn("300", append(flags, "-Xlog:gc:file=own.log")...)
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	out, err := os.Create("out")
	must(t, err)
	cmd.Stdout, cmd.Stderr = out, out
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	must(t, errors.Join(cmd.Start(), out.Close()))
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's end stops it
	awaitText(t, "own.log", "Pause Full")
	return runningJVM{cmd, strconv.Itoa(cmd.Process.Pid)}
}

func (r runningJVM) socket() string { return "/tmp/.java_pid" + r.pid }

func (r runningJVM) record(t *testing.T) outcome {
	t.Helper()
	signals := make(chan os.Signal, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		waitForText(ctx, "gc.log", "Pause Young")
		signals <- os.Interrupt
	}()
	var stdout, stderr strings.Builder
	status := run(ctx, []string{"record", "-o", "gc.log", "--pid", r.pid}, environment{nil, &stdout, &stderr, signals})
	return outcome{status, stdout.String(), stderr.String()}
}

// wantUnharmed waits for two more pauses, by when a signal would have had its effect.
func (r runningJVM) wantUnharmed(t *testing.T) {
	t.Helper()
	awaitText(t, "own.log", fmt.Sprintf("GC(%d) Pause", strings.Count(read(t, "own.log"), "Pause")+2))
	for line := range strings.Lines(read(t, "out")) {
		if !strings.Contains(line, "Picked up") {
			t.Fatal("the JVM printed", line)
		}
	}
	if left := append(filesIn(t, ".attach_pid*"), filesIn(t, "/tmp/.attach_pid"+r.pid)...); len(left) > 0 {
		t.Error("left behind:", left)
	}
}

// outputs asks a real jcmd, which must not see the option variables.
func (r runningJVM) outputs(t *testing.T) string {
	t.Helper()
	answer := sh(t, "env", "-u", "JAVA_TOOL_OPTIONS", "-u", "JDK_JAVA_OPTIONS", "-u", "_JAVA_OPTIONS", "jcmd", r.pid,
		"VM.log", "list")
	_, list, _ := strings.Cut(answer, "Log output configuration")
	if !strings.Contains(list, "own.log") {
		t.Fatal(answer)
	}
	return list
}

func TestE2ERecordARunningJVM(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		jvm := j.startChurn(t, "-XX:G1ConcRefinementThreads=3")
		jvm.record(t).want(t, 0, summarised)
		before := jvm.outputs(t)
		if strings.Contains(before, "g1refine-") {
			t.Error("logging is still on:", before)
		}

		g1refine(t, "record", "-o", "my gc.log", "--pid", jvm.pid, "--for", "2s").want(t, 0, summarised)
		r := runIn(t, "my gc.log")
		if r.Releases.First != j.release || r.JDK == nil || r.Config.CPUs == nil || *r.Config.RefinementWorkers != 3 {
			t.Errorf("%+v", r.Config)
		}
		wantSamplesInOrder(t, "my gc.log")
		g1refine(t, "record", "-o", "my gc.log", "--pid", jvm.pid, "--for", "1s").want(t, exitInputOutput, "--force")
		g1refine(t, "record", "-o", "own.log", "--force", "--pid", jvm.pid, "--for", "1s").want(t, exitInputOutput,
			"already logs")
		g1refine(t, "record", "-o", "no/dir/gc.log", "--pid", jvm.pid, "--for", "1s").want(t, exitInputOutput,
			"cannot write")
		if after := jvm.outputs(t); after != before {
			t.Errorf("the JVM's outputs were%s\nand are%s", before, after)
		}
		jvm.wantUnharmed(t)
	})
}

func TestE2ERecordLeavesAJVMsOwnLogsUntouched(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		variables := []string{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}
		for _, variable := range variables {
			t.Setenv(variable, "-Xlog:gc:file="+variable+".log")
			for n := range 5 {
				write(t, fmt.Sprintf("%s.log.%d", variable, n), fmt.Sprintln("archive", n))
			}
		}
		archives := func() map[string]string {
			texts := map[string]string{}
			for _, name := range filesIn(t, "*OPTIONS.log.*") {
				texts[name] = read(t, name)
			}
			return texts
		}
		before := archives()
		jvm := j.startChurn(t)
		jvm.record(t).want(t, 0, summarised)
		jvm.wantUnharmed(t)
		if diff := cmp.Diff(before, archives()); diff != "" {
			t.Error(diff)
		}
		latest := fmt.Sprintf("GC(%d) Pause", strings.Count(read(t, "own.log"), "Pause"))
		for _, variable := range variables {
			awaitText(t, variable+".log", "Pause Full") // its start is still there
			awaitText(t, variable+".log", latest)       // and the JVM goes on in it
		}
	})
}

func TestE2ERecordAttachesOnlyWhereItIsSafe(t *testing.T) {
	const noCounters, noAttach = "-XX:+PerfDisableSharedMem", "-XX:+DisableAttachMechanism"
	cases := map[string]struct {
		flags       []string
		variable    string
		losesSocket bool
		refusal     string
	}{
		"few signals":                     {flags: []string{"-Xrs"}},
		"few signals and no socket":       {flags: []string{"-Xrs"}, losesSocket: true, refusal: "-Xrs"},
		"a lost socket":                   {flags: []string{"-XX:+StartAttachListener"}, losesSocket: true},
		"no counters":                     {flags: []string{noCounters}},
		"no attach, from a file":          {flags: []string{"@options"}, refusal: noAttach},
		"no attach and no counters":       {flags: []string{noCounters}, variable: noAttach, refusal: noAttach},
		"no counters, and a file in play": {flags: []string{noCounters, "@options"}, refusal: "thread dump"},
		"another collector": {flags: []string{"-XX:-UseG1GC", "-XX:+UseSerialGC"},
			refusal: "does not use G1"},
	}
	onEachJVM(t, func(t *testing.T, j testJVM) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				t.Chdir(t.TempDir())
				write(t, "options", noAttach)
				t.Setenv("JAVA_TOOL_OPTIONS", c.variable)
				jvm := j.startChurn(t, c.flags...)
				if c.losesSocket {
					must(t, os.Remove(jvm.socket()))
				}
				if c.refusal == "" {
					jvm.record(t).want(t, 0, summarised)
				} else {
					jvm.record(t).want(t, exitInputOutput, c.refusal)
				}
				jvm.wantUnharmed(t)
			})
		}
	})
}

func TestE2EWatchARunningJVM(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		jvm := j.startChurn(t)
		before := jvm.outputs(t)
		w := startWatching(t, "--pid="+jvm.pid)
		w.await(t, "g1refine_refined_cards_total")
		metrics := w.await(t, `g1refine_cpu_wait_seconds_total{worker="0"}`)
		if problems, err := promlint.New(strings.NewReader(metrics)).Lint(); err != nil || len(problems) > 0 {
			t.Error(problems, err)
		}
		ring := jvm.wantBoundedRing(t, "4 of 4096K")
		result, recorded := w.stop(t)
		if len(result.Runs) != 1 || len(result.Warnings) > 0 || result.Runs[0].CPU == nil || recorded == 0 {
			t.Errorf("%d runs, %d cards in the records, %v", len(result.Runs), recorded, result.Warnings)
		}

		// A reader that goes away, as head does, must not leave logging on.
		reader, writer := io.Pipe()
		must(t, reader.CloseWithError(syscall.EPIPE))
		status := run(t.Context(), []string{"watch", "--pid", jvm.pid, "--interval", "50ms"},
			environment{nil, writer, io.Discard, nil})
		if status != 0 {
			t.Error("the status is", status)
		}
		if after := jvm.outputs(t); after != before || len(filesIn(t, ring)) > 0 {
			t.Errorf("the JVM's outputs were%s\nand are%s, with %v", before, after, filesIn(t, ring))
		}
		jvm.wantUnharmed(t)
	})
}
