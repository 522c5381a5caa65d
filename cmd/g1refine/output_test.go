package main

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
)

// fullDisk takes some bytes, and then no more.
type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	n := min(len(p), d.room)
	d.room -= n
	if n < len(p) {
		return n, &os.PathError{Op: "write", Path: "/dev/stdout", Err: syscall.ENOSPC}
	}
	return n, nil
}

func TestAFailureToPrintIsOneLineAndStatus3(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, line := range []string{
		"--help", "--version", "completion bash", "@", "--format json @", "--format csv @", "--format markdown @",
		"diagnose @",
		"events @", "events --format csv @", "events --format trace @", "compare @ @", "compare --format json @ @",
		"pauses @", "pauses --format csv @", "pauses --format json @", "check @", "check --junit - @",
		"report -o - @", "batch --no-pages -o out @",
	} {
		for _, room := range []int{0, 20} {
			var stderr strings.Builder
			status := run(
				t.Context(),
				strings.Fields(strings.ReplaceAll(line, "@", jdk21)),
				environment{stdout: &fullDisk{room}, stderr: &stderr},
			)
			if status != exitInputOutput || strings.Count(stderr.String(), "\n") != 1 ||
				!strings.Contains(stderr.String(), "no space left") {
				t.Errorf("%s, after %d bytes: status %d: %s", line, room, status, &stderr)
			}
		}
	}
}

func TestAFailureToWriteAFileNamesIt(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "file", "")
	places := []string{"file/"}
	if _, err := os.Stat("/dev/full"); err == nil {
		places = append(places, "full.")
		for _, name := range strings.Fields("out png svg pdf") {
			must(t, os.Symlink("/dev/full", "full."+name))
		}
	}
	for _, line := range []string{
		"-o %out @", "diagnose -o %out @", "events -o %out @", "pauses -o %out @", "pauses --format csv -o %out @",
		"compare -o %out @ @", "check -o %out @", "check --junit %out @",
		"report -o %out @", "plot -o %x.png @", "plot -o %x.svg @", "plot -o %x.pdf @", "batch -o %out @",
	} {
		for _, place := range places {
			args := strings.NewReplacer("@", jdk21, "full.x.", "full.").Replace(strings.ReplaceAll(line, "%", place))
			g1refine(t, strings.Fields(args)...).want(t, exitInputOutput, "cannot write "+place)
		}
	}
}

func TestTraceSlicesNeverCross(t *testing.T) {
	var trace struct {
		TraceEvents []struct {
			Ph, Name string
			Pid, Tid int
			Ts, Dur  float64
			Args     struct {
				LoggedMs *float64 `json:"duration_ms"`
			}
		}
	}
	text := g1refine(t, append([]string{"events", "--format", "trace"}, everyLog...)...).want(t, 0).stdout
	must(t, json.Unmarshal([]byte(text), &trace))
	endOf := map[[2]int]float64{}
	sweeps := 0
	for _, e := range trace.TraceEvents {
		if e.Ph != "X" {
			continue
		}
		track := [2]int{e.Pid, e.Tid}
		if began := math.Round(e.Ts * 1000); began < endOf[track] || e.Dur < 0 {
			t.Errorf("%+v starts before %v ns", e, endOf[track])
		}
		endOf[track] = math.Round((e.Ts + e.Dur) * 1000)
		// Making room may cost a slice one tick of a millisecond clock, and no more.
		if logged := e.Args.LoggedMs; logged != nil && e.Ts > 0 && math.Abs(e.Dur/1000-*logged) > 1 {
			t.Errorf("%+v was logged as %v ms", e, *logged)
		}
		if e.Name == "sweep" {
			sweeps++
		}
	}
	if sweeps < 59 { // those of scenarios/jdk27-one-worker.log alone
		t.Errorf("only %d sweeps", sweeps)
	}
}
