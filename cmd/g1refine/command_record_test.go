//go:build unix

package main

import (
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestRecordPassesOnStreamsStatusAndOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("JDK_JAVA_OPTIONS", "-Dmine=1")
	o := g1refineWith(t, strings.NewReader("piped"), "record", "-o", "gc.log", "--", "sh", "-c",
		`cat; echo " $JDK_JAVA_OPTIONS"; exit 7`)
	o.want(t, 7, "no JVM wrote a log")
	if !strings.HasPrefix(o.stdout, "piped -Dmine=1 '-Xlog:gc,") || len(filesIn(t, "*")) > 0 {
		t.Errorf("%+v", o)
	}
	g1refine(t, "record", "-o", "gc.log", "--for", "10ms", "--", "sleep", "60").want(t, 143)
	g1refine(t, "record", "-o", "gc.log", "--", "no-such-command").want(t, exitNotFound, "no such command")
	g1refine(t, "record", "-o", "no/dir/gc.log", "--", "true").want(t, exitInputOutput, "cannot write")
	write(t, "gc.log", "mine")
	g1refine(t, "record", "-o", "gc.log", "--", "true").want(t, exitInputOutput, "--force")
}

func TestACommandThatCannotStartIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "script", "#!/bin/sh\n")
	g1refine(t, "record", "-o", "out", "--", "./script").want(t, exitInputOutput,
		"cannot run ./script: permission denied")
	if runtime.GOOS == "linux" {
		g1refine(t, "blame", "-o", "out", "--", "./script").want(t, exitInputOutput,
			"cannot run ./script: permission denied")
	}
}

func TestRecordRefusesANameThatPromisesAnotherPacking(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"gc.log.xz", "gc.BZ2", "gc.zip", "gc.tar.gz"} {
		g1refine(t, "record", "-o", name, "--", "true").want(t, exitUsage, ".gz or .zst")
	}
}

func TestRecordDoesNotAdviseLoggingForAnotherCollector(t *testing.T) {
	t.Chdir(t.TempDir())
	const standIn = `ring=${JDK_JAVA_OPTIONS#*file=\"}; echo "[5ns][info][gc] Using Serial" >"${ring%%%p*}$$"`
	o := g1refine(t, "record", "-o", "gc.log", "--", "sh", "-c", standIn).want(t, 0, "collector is Serial, not G1")
	if strings.Contains(o.stderr, "-Xlog") {
		t.Error(o.stderr)
	}
}

func TestRecordSignalsNothingButAJVM(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems ask jcmd")
	}
	t.Chdir(t.TempDir())
	// It catches SIGQUIT, as a JVM does.
	shell := exec.CommandContext(t.Context(), "sh", "-c", `trap "echo >quit" QUIT; read -r line`)
	stdin, err := shell.StdinPipe()
	must(t, err)
	must(t, shell.Start())
	pid := strconv.Itoa(shell.Process.Pid)
	write(t, "gc.log", "mine")
	g1refine(t, "record", "-o", "gc.log", "--force", "--pid", pid).want(t, exitInputOutput, "is not a JVM")
	must(t, stdin.Close())
	_ = shell.Wait() // its read fails
	if files := filesIn(t, "*"); len(files) != 1 || read(t, "gc.log") != "mine" {
		t.Error("the process was signalled, or the old file lost:", files)
	}
	g1refine(t, "record", "-o", "other.log", "--pid", pid).want(t, exitInputOutput, "no such process")
}
