//go:build e2e && linux

package main

import (
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

var (
	jvmLine    = regexp.MustCompile(`^\[(\d+ns) *\]\[\w+ *\]\[gc[\w, ]*\]`)
	sampleLine = regexp.MustCompile(`^\[(\d+ns)\]\[info\]\[g1refine\] Sampled by g1refine: ` +
		`(thread \d+ cpu \S+ wait \S+ name G1 Refi[\w .#]+|process cpu .*, cpus [\d.]+)\n`)
	factLine = regexp.MustCompile(`^Recorded by g1refine: (\w+)=(.*)\n`)
)

// wantSamplesInOrder checks that no line is torn, and that no sample is ahead of the JVM's next line, or far behind its
// last.
func wantSamplesInOrder(t *testing.T, path string) {
	t.Helper()
	// A busy machine can hold a writer up between reading the clock and writing.
	const slack = time.Second
	var latest time.Duration
	samples := 0
	for line := range strings.Lines(read(t, path)) {
		match := sampleLine.FindStringSubmatch(line)
		switch {
		case match != nil:
			samples++
		case !strings.Contains(line, "g1refine"):
			match = jvmLine.FindStringSubmatch(line)
		case factLine.MatchString(line):
			continue
		}
		if match == nil {
			t.Fatal("a torn line:", line)
		}
		at, err := time.ParseDuration(match[1])
		must(t, err)
		if at < latest-slack {
			t.Fatalf("after a line at %s comes %s", latest, line)
		}
		latest = max(latest, at)
	}
	if samples == 0 {
		t.Error("no samples in", path)
	}
}

// cpuAtExit adds up the seconds under the heading of the JVM's own summary.
func cpuAtExit(t *testing.T, log string) (ms float64) {
	t.Helper()
	times := regexp.MustCompile(`Concurrent (?:refinement|RS) threads times \(s\)\n` +
		`((?:.*\] +(?:Control )?[\d. ]+(?:Workers)?\n)+)`).FindStringSubmatch(log)
	if times == nil {
		t.Fatal("the log has no summary at exit")
	}
	for _, value := range regexp.MustCompile(`\d+\.\d\d`).FindAllString(times[1], -1) {
		seconds, err := strconv.ParseFloat(value, 64)
		must(t, err)
		ms += seconds * 1000
	}
	return ms
}

// msBetweenReadings is how far apart the last sample and the JVM's summary were taken. The workers go on in between.
func msBetweenReadings(t *testing.T, log string) float64 {
	t.Helper()
	last := func(text string) time.Duration {
		lines := regexp.MustCompile(`(?m)^\[(\d+ns).*`+text).FindAllStringSubmatch(log, -1)
		at, err := time.ParseDuration(lines[len(lines)-1][1])
		must(t, err)
		return at
	}
	return (last("Sampled by") - last("threads times")).Abs().Seconds() * 1000
}

// besideABusyNeighbour returns what pins a command to a CPU that another process keeps busy.
func besideABusyNeighbour(t *testing.T) []string {
	t.Helper()
	self, err := procfs.Self()
	must(t, err)
	status, err := self.NewStatus()
	must(t, err)
	pin := []string{"taskset", "-c", strconv.FormatUint(status.CpusAllowedList[0], 10)}
	neighbour := exec.CommandContext(t.Context(), pin[0],
		append(pin[1:], "sh", "-c", "while kill -0 $PPID; do :; done")...)
	must(t, neighbour.Start())
	t.Cleanup(func() { _ = neighbour.Wait() }) // the test's end kills it
	return pin
}

func TestE2ESampledCPUIsTheJVMsOwn(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		for _, placing := range []string{"free", "pinned"} {
			t.Run(placing, func(t *testing.T) {
				t.Chdir(t.TempDir())
				command := j.churn("4")
				if placing == "pinned" {
					command = append(besideABusyNeighbour(t), command...)
				}
				g1refine(t, append([]string{"record", "-q", "-o", "gc.log", "--"}, command...)...).want(t, 0)
				wantSamplesInOrder(t, "gc.log")
				cpu, own := runIn(t, "gc.log").CPU, cpuAtExit(t, read(t, "gc.log"))
				if cpu == nil || cpu.Basis != "sampled" || cpu.WaitMs == nil || cpu.CPUs == nil {
					t.Fatalf("%+v", cpu)
				}
				t.Logf("sampled %.0f ms, and %.0f ms of waiting; the JVM says %.0f ms", cpu.RefinementMs, *cpu.WaitMs,
					own)
				if own == 0 ||
					math.Abs(cpu.RefinementMs-own) > max(0.05*own, 30+msBetweenReadings(t, read(t, "gc.log"))) {
					t.Error("the two do not agree")
				}
				// With Churn and the neighbour on its CPU, a worker waits for about twice as long as it runs.
				if placing == "pinned" && (*cpu.WaitMs < cpu.RefinementMs/2 || *cpu.CPUs > 1) {
					t.Errorf("the wait does not show, on %v CPUs", *cpu.CPUs)
				}
			})
		}
	})
}

func recordedFacts(t *testing.T, path string) map[string]string {
	t.Helper()
	facts := map[string]string{}
	for line := range strings.Lines(read(t, path)) {
		if fact := factLine.FindStringSubmatch(line); fact != nil {
			facts[fact[1]] = fact[2]
		}
	}
	return facts
}

func TestE2ERecordedFlagsAreTheJVMsOwn(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		t.Setenv("JAVA_TOOL_OPTIONS", "-XX:MaxGCPauseMillis=70")
		o := g1refine(t, append([]string{"record", "-q", "-o", "gc.log", "--"}, j.churn("1", "-Xmn99m")...)...).want(t,
			0)
		if !regexp.MustCompile(`^allocated \d+ MB\n$`).MatchString(o.stdout) {
			t.Error("the JVM's output is", o.stdout)
		}
		facts := recordedFacts(t, "gc.log")
		const set = "G1RSetUpdatingPauseTimePercent,InitialHeapSize,MaxGCPauseMillis,MaxHeapSize,MaxNewSize,NewSize"
		if facts["SetByUser"] != set {
			t.Error("set by the user:", facts["SetByUser"])
		}

		command := j.churn("0", "-Xmn99m", "-XX:+UnlockExperimentalVMOptions", "-XX:+UnlockDiagnosticVMOptions",
			"-XX:+PrintFlagsFinal")
		printed := map[string]string{}
		flagsFinal := sh(t, command[0], command[1:]...)
		for _, flag := range regexp.MustCompile(`(\w+) += (\S+)`).FindAllStringSubmatch(flagsFinal, -1) {
			printed[flag[1]] = flag[2]
		}
		for name := range strings.FieldsSeq(`G1ConcRefinementThreads ParallelGCThreads G1UseConcRefinement
			G1RSetUpdatingPauseTimePercent MaxGCPauseMillis G1ConcRefinementGreenZone G1UseAdaptiveConcRefinement
			NewSize MaxNewSize G1NewSizePercent G1MaxNewSizePercent InitialHeapSize MaxHeapSize`) {
			if facts[name] != printed[name] {
				t.Errorf("%s is recorded as %q, and is %q", name, facts[name], printed[name])
			}
		}
	})
}

func TestE2EAJVMThatTakesNoCommandsIsStillSampled(t *testing.T) {
	onEachJVM(t, func(t *testing.T, j testJVM) {
		o := g1refine(t,
			slices.Concat([]string{"record", "-o", "gc.log", "--"}, j.churn("2", "-XX:+DisableAttachMechanism"))...)
		o.want(t, 0, "the recording lacks the JVM's flags")
		if strings.Count(o.stdout, "\n") != 1 {
			t.Error("the JVM's output is", o.stdout)
		}
		wantSamplesInOrder(t, "gc.log")
	})
}
