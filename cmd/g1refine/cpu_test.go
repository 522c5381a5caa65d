package main

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
)

// csvColumn returns the cells of a CSV text under a name, with a space between two.
func csvColumn(t *testing.T, text, name string) string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	var cells []string
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return strings.Join(cells, " ")
}

// The log's summary at exit has "Control 0.01", then 0.21, 0.21, 0.25 and nine times 0.00.
func TestCPUTimeBringsWorkersBackOnJDK27(t *testing.T) {
	log := testdata("sources/cpu-jdk27.log")
	g1refine(t, log).unwrapped().want(t, 0, "#0 210", "#1 210", "#2 250", "Control 10", "9 more 0", "total 680")
	rows := g1refine(t, "--format", "csv", log).want(t, 0).stdout
	if workers, cpu := csvColumn(
		t,
		rows,
		"worker",
	), csvColumn(
		t,
		rows,
		"cpu_ms",
	); workers != "0 1 2 total" ||
		cpu != "210 210 250 680" {
		t.Errorf("workers %q used %q", workers, cpu)
	}
}

// With 0.88, 0.36 and 0.04 s at exit.
func TestPausesShowCPUTimeFromALogWithNothingElse(t *testing.T) {
	log := linesWith(t, testdata("sources/cpu-jdk21.log"), "gc,remset,exit")
	g1refineWith(
		t,
		strings.NewReader(log),
		"pauses",
	).unwrapped().
		want(t, exitNoRefinement, "#0 880", "#1 360", "#2 40", "total 1,280")
	run := decodePauses(t, g1refineWith(t, strings.NewReader(log), "pauses", "--format", "json")).Runs[0]
	if run.Count != nil || run.CPU.RefinementMs != 1280 || run.CPU.WaitMs != nil {
		t.Errorf("%+v", run)
	}
	g1refine(
		t,
		"pauses",
		"--details",
		testdata("sources/remset-jdk11.log"),
	).unwrapped().
		want(t, 0, "Refinement threads used 460 ms")
}

// Worker 0 refines 100,000 cards at 100 a millisecond, so in 1,000 ms, of which 250 are CPU time.
const sampledLog = `[0.010s][info][gc] Using G1
[0.020s][info][g1refine] Sampled by g1refine: thread 7 cpu 0.000ms wait 0.000ms name G1 Refine#0
[0.020s][info][g1refine] Sampled by g1refine: process cpu 0.000ms, ` +
	`pause threads cpu 0.000ms wait 0.000ms, throttled 0.000ms, cpus 2.00
[3.000s][trace][gc,refine] Activated worker 0, current: 100000
[4.000s][trace][gc,refine] Deactivated worker 0, cards: 0, refined 100000, rate 100.00c/ms
[4.000s][info][g1refine] Sampled by g1refine: thread 7 cpu 250.000ms wait 750.000ms name G1 Refine#0
[4.000s][info][g1refine] Sampled by g1refine: process cpu 3000.000ms, ` +
	`pause threads cpu 80.000ms wait 2.000ms, throttled 40.000ms, cpus 2.00
`

func TestAStarvedWorkerHasTwoRates(t *testing.T) {
	g1refineWith(t, strings.NewReader(sampledLog), "--details").unwrapped().want(t, 0,
		"cards/CPU ms cards/elapsed ms G1 Refine#0 250 750 400 100", "waited 750 ms for a CPU",
		"pauses used 80 ms", "ran into its CPU quota")
	rows := g1refineWith(t, strings.NewReader(sampledLog), "--format", "csv").want(t, 0).stdout
	if !strings.Contains(rows, ",share,cpu_basis,cpu_ms,wait_ms,cpu_rate,") ||
		strings.Count(rows, ",sampled,250,750,400,") != 2 {
		t.Error(rows)
	}
	t.Chdir(t.TempDir())
	g1refineWith(t, strings.NewReader(sampledLog), "batch", "--no-pages", "-o", "out").want(t, 0)
	for name, want := range map[string]string{
		"cpu_ms": "250", "wait_ms": "750", "pause_threads_cpu_ms": "80", "process_cpu_ms": "3000", "throttled_ms": "40",
	} {
		if got := csvColumn(t, read(t, "out/summary.csv"), name); got != want {
			t.Errorf("%s is %q, want %s", name, got, want)
		}
	}
}

func TestCPUsStandInForAMissingHeader(t *testing.T) {
	g1refine(t, "--cpus", "48", testdata("awkward/selector-trace-jdk21.log")).want(t, 0, "48 CPUs")
	g1refine(t, "--cpus", "48", jdk21).want(t, 0, " 2 CPUs")
}

// After the first round, 30 of 40 periods were throttled. The time is summed over CPUs, and is longer than the run.
func TestThrottlingIsAShareOfPeriods(t *testing.T) {
	log := strings.Replace(sampledLog, "throttled 40.000ms", "throttled 8414.000ms in 30 of 40 periods", 1) +
		"Recorded by g1refine: origin=MaxHeapSize:command line\nRecorded by g1refine: origin=NewSize:environment\n"
	if o := g1refineWith(
		t,
		strings.NewReader(log),
	).unwrapped().
		want(t, 0, "75% of the quota's periods"); strings.Contains(
		o.stdout,
		"8,414",
	) {
		t.Error(o.stdout)
	}
	config := load(t, g1refineWith(t, strings.NewReader(log), "--format", "json").stdout).Runs[0].Config
	if config.FlagOrigins["MaxHeapSize"] != "command line" ||
		!slices.Equal(config.IgnoredFlags(25), []string{"NewSize"}) ||
		config.IgnoredFlags(27) != nil {
		t.Error(config.FlagOrigins)
	}
}
