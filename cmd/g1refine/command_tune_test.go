//go:build unix

package main

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/compare"
)

// fakeJVM copies $LOG to where a JVM would log. It takes the flags Fast, Crash, Die, Hang and Hold, and
// ignores any other. Each start adds a line to the file "starts", and $DRIFT to the score.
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
speed=$((100 + ${DRIFT:-0} * $(wc -l <starts)))
[ "$flag" = Fast ] && echo "ops/s=$((2 * speed))" || echo "ops/s=$speed"
`

// findLog sets $log to the file that a JVM would log to.
const findLog = `log=$(echo "$JDK_JAVA_OPTIONS" | sed 's/.*file="\(.*\)%p".*/\1/')$$`

func tuneArgs(options string) []string {
	return append(strings.Fields("tune -o out --score ops/s=([0-9]+) "+options), "--", "sh", "-c", fakeJVM)
}

func withFakeJVM(t *testing.T) {
	t.Helper()
	t.Setenv("LOG", testdata("scenarios/jdk21-default.log"))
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
	withFakeJVM(t)
	args := tuneArgs("--timeout 2s --try=-XX:+Fast --try=-XX:+Crash --try=-XX:+Hang --try=-XX:+Ignored")
	o := g1refine(t, args...).want(t, exitDone, "for 4 rounds", "Keep -XX:+Fast: the score rises from 100 to 200")
	if lines := strings.Split(o.stdout, "\n"); strings.TrimSpace(lines[len(lines)-2]) != "-XX:+Fast" {
		t.Error("the last line is not the flags:", o.stdout)
	}
	if got := starts(t); got != "base Fast Crash Hang Ignored Fast base base Fast Fast base" {
		t.Error(got)
	}
	c := tuned(t)
	if c.Keep != "-XX:+Fast" || *c.Sides[1].Conclusion != "better" || len(filesIn(t, "out/*/*/gc.log")) != 4+4+1 {
		t.Errorf("%+v", c.Sides[1])
	}
	if page := read(
		t,
		"out/index.html",
	); !strings.Contains(page, "Unrecognized VM option") ||
		!strings.Contains(page, "score rises from 100 to 200") {
		t.Error("the page lacks the failure or the advice")
	}
	for i, want := range []string{
		`status 1; out/try-Crash`, "had not ended after 2 s", "did not take effect: this JVM has no flag Ignored",
	} {
		if side := c.Sides[2+i]; side.Failure == nil || !strings.Contains(*side.Failure, want) {
			t.Errorf("%s: no %q in %s", side.Label, want, side.Summary)
		}
	}

	// The same runs can be judged again, and added to.
	must(t, os.Remove("starts"))
	g1refine(
		t,
		tuneArgs("--try=-XX:+Fast --lower-is-better --runs 5")...).want(t, exitDone, "worse", "Keep what you have")
	if got := starts(t); got != "base Fast" {
		t.Error(got)
	}
	g1refine(t, "tune", "-o", "out", "--", "true").want(t, exitInputOutput, "choose another directory")
}

func TestTuneKeepsNoFlagThatKillsAThread(t *testing.T) {
	withFakeJVM(t)
	t.Setenv("ALWAYS", `Exception in thread "main" java.io.EOFException`)
	g1refine(t, tuneArgs("--try=-XX:+Die --try=-XX:+Fast")...).want(t, exitDone, "Keep -XX:+Fast")
	c := tuned(t)
	if failure := c.Sides[1].Failure; failure == nil ||
		!strings.Contains(*failure, "crash (java.lang.OutOfMemoryError)") {
		t.Error(c.Sides[1].Summary)
	}
	if caveats := strings.Join(
		c.Caveats,
		" ",
	); !strings.Contains(
		caveats,
		"With nothing changed, the command reports a crash (java.io.EOFException)",
	) {
		t.Error(caveats)
	}
}

// A JVM opens its log before it reads a bad flag, and "java ... & wait" hides its status.
func TestTuneShowsWhyAScriptsJVMDidNotStart(t *testing.T) {
	t.Chdir(t.TempDir())
	script := findLog + `; : >"$log"; echo "Unrecognized VM option" >&2`
	g1refine(
		t,
		"tune",
		"-o",
		"out",
		"--",
		"sh",
		"-c",
		script,
	).want(t, exitInputOutput, "failed to start", `ends with "Unrecognized VM option"`)
}

func TestTuneKeepsOthersOutAndGoesOnAfterASignal(t *testing.T) {
	withFakeJVM(t)
	signals, second := make(chan os.Signal, 1), make(chan outcome, 1)
	go func() {
		for pid := []byte{}; len(pid) == 0 && t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			pid, _ = os.ReadFile("held")
		}
		second <- g1refine(t, tuneArgs("--try=-Dx")...)
		signals <- os.Interrupt
	}()
	args := tuneArgs("--runs 1 --try=-XX:+Fast --try=-XX:+Hold")
	var stdout, stderr strings.Builder
	if status := run(
		t.Context(),
		args,
		environment{nil, &stdout, &stderr, signals},
	); status != 130 ||
		!strings.Contains(stderr.String(), "goes on from there") {
		t.Fatal(status, &stderr)
	}
	(<-second).want(t, exitInputOutput, "another g1refine command is using it")
	pid, err := strconv.Atoi(strings.TrimSpace(read(t, "held")))
	must(t, err)
	for wait := 0; isRunning(pid); wait++ {
		if wait == 500 {
			t.Fatal("the command's child is still running")
		}
		time.Sleep(10 * time.Millisecond)
	}
	write(t, "released", "")
	g1refine(t, args...).want(t, exitDone, "held 2 runs already", "too few runs")
	if got := starts(t); got != "base Fast Hold base Hold" {
		t.Error(got)
	}
}

// isRunning is false for an orphan that has ended, and that nothing has reaped.
func isRunning(pid int) bool {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(status), "zombie")
}

func TestTuneStopsWhereCardsCostNextToNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	write(
		t,
		"quiet.log",
		"[0.001s][info][gc] Using G1\n"+
			"[10.000s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(64M) 30.000ms\n",
	)
	t.Setenv("LOG", "quiet.log")
	g1refine(
		t,
		tuneArgs(
			"",
		)...).want(t, exitDone, "at most 15 min", "give --for if",
		"Keep what you have: cards cost this JVM so little", "0.3%")
	if got := starts(t); got != "base" || len(tuned(t).Sides) != 1 {
		t.Error(got)
	}
}

func TestTuneConfirmsTheBestOfSeveralOnFreshRuns(t *testing.T) {
	withFakeJVM(t)
	g1refine(t, tuneArgs("--try=-Dx --try=-XX:+Fast")...).want(t, exitDone, "dropped", "Keep -XX:+Fast")
	if c := tuned(t); !slices.Equal(c.Sides[2].Rounds, []int{5, 6, 7, 8}) || c.Sides[1].Dropped == "" {
		t.Errorf("%+v", c.Sides)
	}
	// With --runs, the candidates' first four rounds decide, and no others are used.
	g1refine(t, tuneArgs("--runs 4 --try=-Dx --try=-XX:+Fast")...).want(t, exitDone, "Keep -XX:+Fast")
	if c := tuned(t); !slices.Equal(c.Sides[0].Rounds, []int{1, 2, 3, 4}) || c.Sides[1].Dropped != "" {
		t.Errorf("%+v", c.Sides)
	}
	// Running the same experiment again finds all that it needs in the directory.
	must(t, os.Remove("starts"))
	g1refine(t, tuneArgs("--try=-Dx --try=-XX:+Fast")...).want(t, exitDone, "Keep -XX:+Fast")
	if _, err := os.Stat("starts"); err == nil {
		t.Error(starts(t))
	}
}

func TestTuneDoesNotCreditDriftToALaterCandidate(t *testing.T) {
	withFakeJVM(t)
	t.Setenv("DRIFT", "10")
	g1refine(t, tuneArgs("--runs 4 --try=-Dy")...).want(t, exitDone, "Keep what you have")
	g1refine(t, tuneArgs("--runs 4 --try=-Dy --try=-Dz")...).want(t, exitDone, "Keep what you have")
	if got := starts(t); got != "base Dy Dy base base Dy Dy base base Dz Dz base base Dz Dz base" {
		t.Error(got)
	}
}

// The release ran "sh run.sh" with -Xmn200m beside the base, and with -Dlater=1 when it was run again.
func TestTuneOpensADirectoryOfTheFirstRelease(t *testing.T) {
	withFakeJVM(t)
	stored := unpackTuneDirectory(t, "6a66702")
	write(t, "run.sh", strings.ReplaceAll(fakeJVM, "ops/s=", "allocated "))
	args := []string{"tune", "-o", "out", "--score", `allocated (\d+)`, "--runs", "4", "--try=-Xmn200m"}
	g1refine(t, append(args, "--", "sh", "run.sh")...).want(t, exitDone, "held 8 runs already")
	// The scores in its output.txt files.
	if scores := tuned(t).Metrics[5]; scores.ID != "score" || scores.Values[0].Median != 712.5 ||
		scores.Values[1].Median != 175.5 {
		t.Errorf("%+v", scores)
	}
	g1refine(t, append(args, "--try=-Dlater=1", "--", "sh", "run.sh")...).want(t, exitDone)
	if got := starts(t); !strings.HasPrefix(got, "base Dlater Dlater base base Dlater Dlater base") {
		t.Error(got)
	}
	for name, text := range stored {
		if isOfARun := strings.Count(name, "/") == 3; isOfARun && read(t, name) != text {
			t.Error(name, "has changed")
		}
	}
}

func TestTuneTouchesOnlyItsOwn(t *testing.T) {
	const ours = `{"command":["true"],"for":"0s"}`
	for _, files := range []map[string]string{
		{"index.html": "mine"}, {"base/1/notes": "mine"},
		{"tune.json": `{"threads":8}`, "index.html": "mine", "base/1/notes": "mine"},
		{"tune.json": `{}`}, {"tune.json": ""}, {"tune.json": `{"command":["true"],"for":"0s","threads":8}`},
		{"tune.json": ours, "index.html": "mine"}, {"tune.json": ours, "result.json": "{}"},
	} {
		withFakeJVM(t)
		for name, text := range files {
			write(t, "out/"+name, text)
		}
		g1refine(t, tuneArgs("--try=-Dx")...).want(t, exitInputOutput, "tune did not write it")
		for name, text := range files {
			if read(t, "out/"+name) != text {
				t.Errorf("%v: %s has changed", files, name)
			}
		}
	}
	write(t, "out/result.json", `{"advice": ""}`)
	write(t, "out/base/1/gc.log", "of an unfinished run")
	g1refine(t, tuneArgs("--runs 1 --try=-Dx")...).want(t, exitDone)
	if read(t, "out/base/1/gc.log") != "of an unfinished run" {
		t.Error("a run was written over")
	}
}

func TestTuneEndsAtItsMaxTime(t *testing.T) {
	withFakeJVM(t)
	g1refine(
		t,
		tuneArgs(
			"--max-time 5s --try=-XX:+Hang",
		)...).want(t, exitDone, "nothing could be confirmed in the time", "one candidate takes")
	g1refine(
		t,
		"tune",
		"-o",
		"other",
		"--max-time",
		"100ms",
		"--",
		"sleep",
		"60",
	).want(t, exitInputOutput, "within --max-time")
}

// The eleventh start hangs, so five of the twenty rounds are done.
func TestTuneKeepsWhatWasProvedBeforeTheTimeRanOut(t *testing.T) {
	withFakeJVM(t)
	args := tuneArgs("--runs 20 --max-time 15s --try=-XX:+Fast")
	args[len(args)-1] = `touch starts; [ $(wc -l <starts) -lt 10 ] || exec sleep 60` + fakeJVM
	g1refine(t, args...).want(t, exitDone, "The time was too short", "Keep -XX:+Fast: the score rises")
}

func TestTuneSaysThatAnIdleJVMNeverCollected(t *testing.T) {
	t.Chdir(t.TempDir())
	write(
		t,
		"idle.log",
		"[0.001s][info][gc] Using G1\n"+linesWith(t, testdata("releases/jdk17.log"), "Initial Refinement|Stopping"),
	)
	t.Setenv("LOG", "idle.log")
	o := g1refine(t, "tune", "-o", "out", "--", "sh", "-c", fakeJVM).want(t, exitDone, "never collected")
	if strings.Contains(o.stdout, "--score") {
		t.Error("a score is asked for, though nothing was compared:", o.stdout)
	}
}

func TestTuneRefuses(t *testing.T) {
	withFakeJVM(t)
	for line, want := range map[string]string{
		"": "after --", "--runs 0 -- true": "--runs", "--score ( -- true": "--score",
		"--try=no/jdk -- true": "nor the path of a JDK",
		"--goal money -- true": "throughput", "--lower-is-better -- true": "describes --score",
		"--for 1s --timeout 1s -- true": "together",
	} {
		g1refine(t, strings.Fields("tune -o out "+line)...).want(t, exitUsage, want)
	}
	g1refine(t, "tune", "-o", "out", "--", "no-such-command").want(t, exitNotFound, "no such command")
	g1refine(
		t,
		"tune",
		"-o",
		"out",
		"--",
		"false",
	).want(t, exitInputOutput, "with nothing changed, the command ended with status 1")
	g1refine(t, "tune", "-o", "out", "--", "true").want(t, exitInputOutput, "started no JVM")
	g1refine(t, tuneArgs("--score nowhere")...).want(t, exitInputOutput, "nothing that --score matches")
	g1refine(t, tuneArgs("--from 1h")...).want(t, exitInputOutput, "between --from and --to")
	g1refine(t, tuneArgs("--jvm 2")...).want(t, exitInputOutput, "no JVM 2")
}

// unpackTuneDirectory unpacks the directory that a release made, and returns the text of each of its files.
func unpackTuneDirectory(t *testing.T, release string) map[string]string {
	t.Helper()
	file, err := os.Open(testdata("results/" + release + "/tune.tar.gz"))
	must(t, err)
	defer func() { must(t, file.Close()) }()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	stored := map[string]string{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		text, err := io.ReadAll(archive)
		must(t, err)
		write(t, header.Name, string(text))
		must(t, os.Chtimes(header.Name, header.ModTime, header.ModTime))
		stored[header.Name] = string(text)
	}
	return stored
}

// The release ran "sh run.sh" in four rounds, with -XX:MaxTenuringThreshold=0 beside the base.
func TestTuneGoesOnInADirectoryWithRounds(t *testing.T) {
	withFakeJVM(t)
	stored := unpackTuneDirectory(t, "0ade7ae")
	write(t, "run.sh", strings.ReplaceAll(fakeJVM, "ops/s=", "allocated "))
	args := []string{
		"tune", "-o", "out", "--score", `allocated (\d+)`, "--runs", "4", "--try=-XX:MaxTenuringThreshold=0",
	}
	g1refine(t, append(args, "--", "sh", "run.sh")...).want(t, exitDone, "held 8 runs already")

	// The score is the one that the release saved.
	var saved struct{ Comparisons []compare.Comparison }
	must(t, json.Unmarshal([]byte(stored["out/result.json"]), &saved))
	isScore := func(row compare.ComparedRow) bool { return row.ID == "score" }
	then, now := saved.Comparisons[0].Metrics, tuned(t).Metrics
	wanted, got := then[slices.IndexFunc(then, isScore)].Values[1], now[slices.IndexFunc(now, isScore)].Values[1]
	if got.Median != wanted.Median || *got.Change != *wanted.Change || *got.P != *wanted.P {
		t.Errorf("the score is %+v, and was %+v", got, wanted)
	}

	g1refine(t, append(args, "--try=-Dlater=1", "--", "sh", "run.sh")...).want(t, exitDone)
	if rounds := tuned(t).Sides[2].Rounds; !slices.Equal(rounds, []int{5, 6, 7, 8}) {
		t.Error(rounds)
	}
}
