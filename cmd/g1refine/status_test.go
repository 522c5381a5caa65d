package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/g1refine/g1refine/refine"
)

var jdk21 = testdata("releases/jdk21.log")

func TestNoRefinementLinesNameTheCauseAndTheOption(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, cause := range map[string]string{
		"awkward/selector-info-jdk21.log":    "empty",
		"awkward/selector-gc-star-jdk21.log": "level is too low",
		"awkward/parallel-gc.log":            "Parallel, not G1",
		"awkward/jdk8.log":                   "JDK 8",
		"workload/Churn.java":                "not a GC log",
	} {
		for _, command := range []string{
			"summary", "diagnose", "events -o e", "plot -o p.png", "report -o r.html", "check",
		} {
			g1refine(t, append(strings.Fields(command), testdata(name))...).
				want(t, exitNoRefinement, cause, refine.LogOption)
		}
	}
	if left := filesIn(t, "*"); len(left) != 3 || !strings.Contains(read(t, "r.html"), "selector-gc-star-jdk21.log") {
		t.Error("want only the outputs on the log that has G1's pauses:", left)
	}
	g1refine(t, "--format", "csv", testdata("awkward/selector-info-jdk27.log")).want(t, 0, refine.LogOption)
	g1refine(t, "--from", "1h", jdk21).want(t, exitNoRefinement, "between --from and --to")
}

func TestALogOfPausesBesideOneOfRefinementGetsTheOption(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, command := range []string{
		"summary --format json", "diagnose -o d", "events", "plot -o p.png", "report -o r.html",
	} {
		g1refine(t, append(strings.Fields(command), caffeineGCStar, jdk21)...).
			want(t, exitDone, "run the JVM with this option", refine.LogOption)
	}
}

func TestWrongUsage(t *testing.T) {
	for line, message := range map[string]string{
		"":                               "no input",
		"--nonsense @":                   "unknown flag",
		"--format yaml @":                "must be one of",
		"--from soon @":                  "neither an uptime",
		"--from 9s --to 1s @":            "later than",
		"--run 0 @":                      "counts from 1",
		"--run 2 @":                      "no run 2",
		"--worker x @":                   "--worker",
		"--cpus 0 @":                     "1 or more",
		"plot -o rates.gif @":            ".png, .svg or .pdf",
		"plot @":                         "--output",
		"check --max-mutator-share 30 @": "from 0 to 1",
		"check --min-rate NaN @":         "0 or more",
		"--include [ @":                  "not a valid glob",
		"compare @":                      "other",
		"compare a=@ a=@":                "one side",
		"record -o x.log":                "either --pid",
		"record -o x.log --pid 0":        "over 0",
		"record -o x-%p.log -- java":     "%p",
		"watch --listen a:b:c @":         "give a port",
		"watch --interval 0s @":          "at least",
	} {
		g1refine(t, strings.Fields(strings.ReplaceAll(line, "@", jdk21))...).want(t, exitUsage, message)
	}
}

func TestHelpAndVersion(t *testing.T) {
	g1refine(t, "--version").want(t, 0, "commit")
	const commands = "summary diagnose pauses plot report events compare batch check watch record completion"
	for command := range strings.FieldsSeq(commands) {
		g1refine(t, command, "--help").want(t, 0, "Examples:", "g1refine "+command)
	}
}

func TestAnUnreadableFileStopsNoOther(t *testing.T) {
	g1refine(t, "missing.log", jdk21).want(t, exitInputOutput, "missing.log: no such file", "819,195")
	g1refine(t, "-o", t.TempDir()+"/no/such/dir", jdk21).want(t, exitInputOutput, "cannot write")
}

func TestStdinAndRuns(t *testing.T) {
	text := read(t, jdk21) + read(t, testdata("releases/jdk26.log"))
	result := load(t, g1refineWith(t, strings.NewReader(text), "--format", "json", "--run", "2").want(t, 0).stdout)
	if len(result.Runs) != 1 || result.Runs[0].Number != 2 || *result.Runs[0].Total.RefinedCards != 1801147 {
		t.Errorf("%+v", result.Runs)
	}
	noRuns, threeRuns := testdata("awkward/jdk8.log"), testdata("awkward/restarted")
	events := g1refine(t, "events", "--run", "3", "--worker", "1", noRuns, threeRuns).want(t, 0).stdout
	got := strings.Count(events, `"kind":"activated"`)
	if got != 7 || strings.Contains(events, `"run":2`) { // The 7 is from expected.json.
		t.Errorf("%d activations", got)
	}
}

func TestMessagesOnStderr(t *testing.T) {
	dropped := testdata("awkward/async-dropped.log")
	if o := g1refine(t, "--quiet", dropped).want(t, 0); o.stderr != "" {
		t.Error(o.stderr)
	}
	var message struct {
		Level, Code string
		Line        int
	}
	must(t, json.Unmarshal([]byte(g1refine(t, "--log-format", "json", dropped).stderr), &message))
	if message.Level != "warn" || message.Code != "gap" || message.Line != 884 {
		t.Errorf("%+v", message)
	}
	g1refine(t, testdata("one-run/rotated/gc.log")).want(t, 0, "gc.log.00")
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	text := read(t, jdk21)
	write(t, "logs/gc.svg", text)
	write(t, "base.json", g1refine(t, "--format", "json", "logs").stdout)
	must(t, os.Symlink("logs/gc.svg", "link.svg"))
	for _, line := range []string{
		"-o logs/gc.svg logs/gc.svg",
		"plot -o link.svg logs",
		"events -o logs/../logs/gc.svg logs",
		"report -o link.svg logs/*",
		"check --junit link.svg logs",
		"check --baseline base.json -o base.json logs",
		"compare -o link.svg base.json logs",
	} {
		g1refine(t, strings.Fields(line)...).want(t, exitUsage, "is an input")
	}
	if read(t, "logs/gc.svg") != text {
		t.Error("the log changed")
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestAClosedPipeEndsQuietlyButHidesNoFailure(t *testing.T) {
	for command, want := range map[string]int{"events": 0, "summary": 0, "check": exitCheckFailed} {
		var stderr strings.Builder
		got := run(t.Context(), []string{command, jdk21}, environment{stdout: closedPipe{}, stderr: &stderr})
		if got != want || stderr.Len() > 0 {
			t.Errorf("%s: %d, %s", command, got, &stderr)
		}
	}
}

func TestAnInterruptLeavesNoPartialFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "events.ndjson", "old")
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	signals := make(chan os.Signal)
	text := read(t, jdk21)
	go func() {
		_, _ = io.WriteString(w, text) // It returns once all is read. The pipe then stays silent.
		signals <- os.Interrupt
	}()
	env := environment{stdin: r, stdout: io.Discard, stderr: io.Discard, signals: signals}
	status := run(t.Context(), []string{"events", "-o", "events.ndjson"}, env)
	if left := filesIn(t, "*"); status != 130 || len(left) != 1 || read(t, "events.ndjson") != "old" {
		t.Errorf("status %d, files %v", status, left)
	}
}

func TestCheckFailsANamedLogThatTheRangeLeavesOut(t *testing.T) {
	short, long := testdata("releases/jdk21.log"), testdata("scenarios/jdk21-default.log") // 3.3 s and 5.2 s
	g1refine(t, "check", "--from", "4s", "--min-rate", "1", long).want(t, 0)
	g1refine(t, "check", "--from", "4s", "--min-rate", "1", short, long).
		want(t, exitCheckFailed, "no refinement lines in the time range")
}

func TestJUnitNamesARotatedSetAndNotItsOldestFile(t *testing.T) {
	set := testdata("one-run/rotated")
	g1refine(t, "check", "--min-rate", "1", "--junit", "-", set).
		want(t, 0, `classname="`+filepath.Join(set, "gc.log")+`"`)
}

func TestCheckWithABaselineAndAConfig(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "old/gc.log", read(t, testdata("scenarios/jdk21-pause-percent-60.log")))
	write(t, "new/gc.log", read(t, testdata("scenarios/jdk21-default.log")))
	g1refine(t, "--format", "json", "-o", "base.json", "old").want(t, 0)
	g1refine(t, "check", "--baseline", "base.json", "old").want(t, 0, "ok")
	g1refine(t, "check", "--baseline", "base.json", "new").want(t, exitCheckFailed, "is 32.9%, and the limit is 5%")
	g1refine(t, "compare", "base.json", "new").want(t, 0, "mutator-refinement")

	write(t, "limits.json", `{"max_mutator_share": 0.1, "fail-on": "critical"}`)
	g1refine(t, "check", "--config", "limits.json", "new").want(t, exitCheckFailed, "1 of 2 checks failed")
	g1refine(t, "check", "--config", "limits.json", "--max-mutator-share", "0.5", "new").want(t, 0)
	const limit = `{"max-mutator-share": 0.1}`
	inUTF16 := "\xff\xfe" + strings.Join(strings.Split(limit, ""), "\x00") + "\x00"
	for _, savedOnWindows := range []string{"\ufeff" + limit + "\r\n", inUTF16} {
		write(t, "marked.json", savedOnWindows)
		g1refine(t, "check", "--config", "marked.json", "new").want(t, exitCheckFailed, "1 of 1 check failed")
	}
	write(t, "typo.json", `{"min-rat": 1}`)
	g1refine(t, "check", "--config", "typo.json", "new").want(t, exitUsage, "min-rat")
	write(t, "future.json", `{"schema": 2}`)
	g1refine(t, "check", "--baseline", "future.json", "new").want(t, exitInputOutput, "future.json", "upgrade g1refine")
}

func TestSeveralFaultsShareOneLine(t *testing.T) {
	var stderr strings.Builder
	a := &app{environment: environment{stderr: &stderr}}
	a.log = a.newLogger()
	status := a.statusOf(errors.Join(errors.New("the disk is full"), errors.New("the JVM may still log")))
	if status != exitInputOutput || stderr.String() != "g1refine: error: the disk is full; the JVM may still log\n" {
		t.Errorf("%d %q", status, &stderr)
	}
}
