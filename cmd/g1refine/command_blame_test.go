package main

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestBlameSaysWhatIsWrong(t *testing.T) {
	for line, want := range map[string]string{
		"": "either --pid", "--pid 1 -- java": "either --pid", "--pid 0": "over 0", "--for=-1s -- java": "--for takes",
		"--from 2s --for 1s -- java": "--from takes",
	} {
		g1refine(t, strings.Fields("blame "+line)...).want(t, exitUsage, want)
	}
	own := strconv.Itoa(os.Getpid())
	if runtime.GOOS != "linux" {
		g1refine(t, "blame", "--pid", own).want(t, exitInputOutput, "only on Linux")
		return
	}
	t.Chdir(t.TempDir())
	g1refine(t, "blame", "--pid", own, "--for", "10ms").want(t, exitInputOutput, "not a JVM")
	g1refine(t, "blame", "--pid", "2147483647").want(t, exitInputOutput, "no such process")
	g1refine(t, "blame", "--", "no-such-command").want(t, exitNotFound, "no such command")
	o := g1refine(t, "blame", "-o", "out", "--", "sh", "-c", "echo hello; exit 5").want(t, exitInputOutput, "hello", "status 5", "no JVM")
	if o.stdout != "" || filesIn(t, "*") != nil {
		t.Errorf("%+v left %v", o, filesIn(t, "*"))
	}
	const unreadable = `printf "VM Thread" >/proc/$$/comm; sleep 600`
	g1refine(t, "blame", "-q", "--for", "2s", "--", "sh", "-c", unreadable).want(t, exitInputOutput, "no JVM", "not loaded libjvm.so")
	g1refine(t, "blame", "--for", "500ms", "--", "sh", "-c", "exec sleep 600").want(t, exitInputOutput, "no JVM")
}
