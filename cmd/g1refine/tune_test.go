//go:build unix

package main

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/compare"
)

// fakeJVM copies $LOG to where a JVM would log. It takes the flags Fast, Crash, Die, Hang and Hold, and
// ignores any other. Each start adds a line to the file "starts".
const fakeJVM = `
flag=$(echo "$_JAVA_OPTIONS" | tr -dc 'A-Za-z' | sed s/XX//)
echo "${flag:-base}" >>starts
echo "$ALWAYS"
case $flag in
  Crash) echo "Unrecognized VM option"; exit 1;;
  Die) echo 'Exception in thread "worker" java.lang.OutOfMemoryError: Java heap space';;
  Hang) exec sleep 60;;
  Hold) [ -e released ] || { sleep 60 & echo $! >held; wait; };;
esac
` + findLog + `
{ cat "$LOG"; printf 'Recorded by g1refine: %s=true\n' Fast Hold Die; } >log.tmp
mv log.tmp "$log"
[ "$flag" = Fast ] && echo "ops/s=200" || echo "ops/s=100"
`

// findLog sets $log to the file that a JVM would log to.
const findLog = `log=$(echo "$JDK_JAVA_OPTIONS" | sed 's/.*file="\(.*\)%p".*/\1/')$$`

func tuneArgs(options string) []string {
	return append(strings.Fields("tune -o out --score ops/s=([0-9]+) "+options), "--", "sh", "-c", fakeJVM)
}

func withFakeJVM(t *testing.T, log string) {
	t.Helper()
	t.Setenv("LOG", testdata(log))
	t.Chdir(t.TempDir())
}

func tuned(t *testing.T) compare.Comparison {
	t.Helper()
	var result struct{ Comparisons []compare.Comparison }
	must(t, json.Unmarshal([]byte(read(t, "out/result.json")), &result))
	return result.Comparisons[0]
}

func starts(t *testing.T) string {
	t.Helper()
	return strings.Join(strings.Fields(read(t, "starts")), " ")
}

func TestTuneTakesTurnsAndOutlivesFailures(t *testing.T) {
	withFakeJVM(t, "scenarios/jdk21-default.log")
	args := tuneArgs("--timeout 2s --try=-XX:+Fast --try=-XX:+Crash --try=-XX:+Hang --try=-XX:+Ignored")
	g1refine(t, args...).want(t, exitDone, "20 runs to go", "Keep -XX:+Fast: score rises from 100 to 200")
	if got := starts(t); got != "base Fast Crash Hang Ignored Fast base base Fast base Fast" {
		t.Error(got)
	}
	c := tuned(t)
	if c.Keep != "-XX:+Fast" || *c.Sides[1].Conclusion != "better" || len(filesIn(t, "out/*/*/gc.log")) != 4+4+1 {
		t.Errorf("%+v", c.Sides[1])
	}
	if page := read(t, "out/index.html"); !strings.Contains(page, "Unrecognized VM option") || !strings.Contains(page, "score rises from 100 to 200") {
		t.Error("the page lacks the failure or the advice")
	}
	for i, want := range []string{`status 1; out/try-Crash`, "had not ended after 2 s", "did not take effect: this JVM has no flag Ignored"} {
		if side := c.Sides[2+i]; side.Failure == nil || !strings.Contains(*side.Failure, want) {
			t.Errorf("%s: no %q in %s", side.Label, want, side.Summary)
		}
	}

	// The same runs can be judged again, and added to.
	must(t, os.Remove("starts"))
	g1refine(t, tuneArgs("--try=-XX:+Fast --lower-is-better --runs 5")...).want(t, exitDone, "worse", "Keep what you have")
	if got := starts(t); got != "base Fast" {
		t.Error(got)
	}
	g1refine(t, "tune", "-o", "out", "--", "true").want(t, exitInputOutput, "choose another directory")
}

func TestTuneKeepsNoFlagThatKillsAThread(t *testing.T) {
	withFakeJVM(t, "scenarios/jdk21-default.log")
	t.Setenv("ALWAYS", `Exception in thread "main" java.io.EOFException`)
	g1refine(t, tuneArgs("--try=-XX:+Die --try=-XX:+Fast")...).want(t, exitDone, "Keep -XX:+Fast")
	c := tuned(t)
	if failure := c.Sides[1].Failure; failure == nil || !strings.Contains(*failure, "crash (java.lang.OutOfMemoryError)") {
		t.Error(c.Sides[1].Summary)
	}
	if caveats := strings.Join(c.Caveats, " "); !strings.Contains(caveats, "With nothing changed, the command reports a crash (java.io.EOFException)") {
		t.Error(caveats)
	}
}

// A JVM opens its log before it reads a bad flag, and "java ... & wait" hides its status.
func TestTuneShowsWhyAScriptsJVMDidNotStart(t *testing.T) {
	t.Chdir(t.TempDir())
	script := findLog + `; : >"$log"; echo "Unrecognized VM option" >&2`
	g1refine(t, "tune", "-o", "out", "--", "sh", "-c", script).want(t, exitInputOutput, "failed to start", `ends with "Unrecognized VM option"`)
}

func TestTuneGoesOnAfterASignal(t *testing.T) {
	withFakeJVM(t, "scenarios/jdk21-default.log")
	signals := make(chan os.Signal, 1)
	go func() {
		for pid := []byte{}; len(pid) == 0 && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			pid, _ = os.ReadFile("held")
		}
		signals <- os.Interrupt
	}()
	args := tuneArgs("--runs 1 --try=-XX:+Fast --try=-XX:+Hold")
	var stdout, stderr strings.Builder
	if status := run(t.Context(), args, environment{nil, &stdout, &stderr, signals}); status != 130 || !strings.Contains(stderr.String(), "goes on from there") {
		t.Fatal(status, &stderr)
	}
	pid, err := strconv.Atoi(strings.TrimSpace(read(t, "held")))
	must(t, err)
	for wait := 0; isRunning(pid); wait++ {
		if wait == 500 {
			t.Fatal("the command's child is still running")
		}
		time.Sleep(10 * time.Millisecond)
	}
	write(t, "released", "")
	g1refine(t, args...).want(t, exitDone, "1 run to go", "too-few-runs")
	if got := starts(t); got != "base Fast Hold Hold" {
		t.Error(got)
	}
}

// isRunning is false for an orphan that has ended, and that nothing has reaped.
func isRunning(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(status), "zombie")
}

func TestTuneHasNothingToTryOnAHealthyRun(t *testing.T) {
	withFakeJVM(t, "scenarios/jdk21-quiet.log")
	g1refine(t, tuneArgs("")...).want(t, exitDone, "Keep what you have: the diagnosis has no flag to try", "healthy")
	if got := starts(t); got != "base" || len(tuned(t).Sides) != 1 {
		t.Error(got)
	}
}

func TestTuneRefuses(t *testing.T) {
	withFakeJVM(t, "scenarios/jdk21-default.log")
	for line, want := range map[string]string{
		"": "after --", "--runs 0 -- true": "--runs", "--score ( -- true": "--score", "--try=no/jdk -- true": "nor the path of a JDK",
		"-o a%p -- true": "cannot log to", "--lower-is-better -- true": "describes --score", "--for 1s --timeout 1s -- true": "together",
	} {
		g1refine(t, strings.Fields("tune -o out "+line)...).want(t, exitUsage, want)
	}
	g1refine(t, "tune", "-o", "out", "--", "no-such-command").want(t, exitNotFound, "no such command")
	g1refine(t, "tune", "-o", "out", "--", "false").want(t, exitInputOutput, "with nothing changed, the command ended with status 1")
	g1refine(t, "tune", "-o", "out", "--", "true").want(t, exitInputOutput, "started no JVM")
	g1refine(t, tuneArgs("--score nowhere")...).want(t, exitInputOutput, "nothing that --score matches")
	g1refine(t, tuneArgs("--from 1h")...).want(t, exitInputOutput, "between --from and --to")
	g1refine(t, tuneArgs("--jvm 2")...).want(t, exitInputOutput, "no JVM 2")
	write(t, "site/index.html", "mine")
	g1refine(t, "tune", "-o", "site", "--", "true").want(t, exitInputOutput, "tune did not write it")
}
