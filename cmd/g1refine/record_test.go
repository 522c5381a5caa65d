//go:build unix

package main

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func TestRecordPassesOnStreamsStatusAndOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("JDK_JAVA_OPTIONS", "-Dmine=1")
	o := g1refineWith(t, strings.NewReader("piped"), "record", "-o", "gc.log", "--", "sh", "-c", `cat; echo " $JDK_JAVA_OPTIONS"; exit 7`)
	if o.want(t, 7, "no JVM wrote a log"); !strings.HasPrefix(o.stdout, "piped -Dmine=1 '-Xlog:gc,") || len(filesIn(t, "*")) > 0 {
		t.Errorf("%+v", o)
	}
	g1refine(t, "record", "-o", "gc.log", "--for", "10ms", "--", "sleep", "60").want(t, 143)
	g1refine(t, "record", "-o", "gc.log", "--", "no-such-command").want(t, exitNotFound, "no such command")
	g1refine(t, "record", "-o", "no/dir/gc.log", "--", "true").want(t, exitInputOutput, "cannot write")
	write(t, "gc.log", "mine")
	g1refine(t, "record", "-o", "gc.log", "--", "true").want(t, exitInputOutput, "--force")
}

func TestRecordAttachesOnlyToAJVM(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("JAVA_HOME", "")
	sleeper := exec.CommandContext(t.Context(), "sleep", "60")
	must(t, sleeper.Start())
	pid := strconv.Itoa(sleeper.Process.Pid)
	record := func() outcome { return g1refine(t, "record", "-o", "gc.log", "--pid", pid, "--for", "1ms") }

	bin := t.TempDir()
	t.Setenv("PATH", bin)
	record().want(t, exitInputOutput, "jcmd is not on PATH")

	// A stand-in for jcmd, which like the real one exits with 0 whatever happens.
	jcmd := func(script string) {
		must(t, os.WriteFile(bin+"/jcmd", []byte("#!/bin/sh\necho \"$2\" >>calls\n"+script+"\nexit 0\n"), 0o700))
	}
	jcmd("")
	record().want(t, exitInputOutput, "is not a JVM")
	if strings.Contains(read(t, "calls"), "VM.") {
		t.Error("jcmd was aimed at a process that it would kill")
	}
	const flags = `case $1$2 in -l) echo "$PID App";; *VM.flags) echo "  bool $GC = true {product}";; *VM.log) echo "Error opening log file";; esac`
	t.Setenv("PID", pid)
	t.Setenv("GC", "UseParallelGC")
	jcmd(flags)
	record().want(t, exitInputOutput, "does not use G1", "UseParallelGC")
	t.Setenv("GC", "UseG1GC")
	write(t, "gc.log", "mine")
	g1refine(t, "record", "-o", "gc.log", "--force", "--pid", pid).want(t, exitInputOutput, "cannot write", "Error opening log file")
	if read(t, "gc.log") != "mine" {
		t.Error("a recording that failed lost the old file")
	}

	must(t, sleeper.Process.Kill())
	_ = sleeper.Wait() // it was killed
	g1refine(t, "record", "-o", "other.log", "--pid", pid).want(t, exitInputOutput, "no such process")
}
