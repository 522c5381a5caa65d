package report_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report"
)

// Two seconds of a JDK 27 that was attached to. In them worker 0 runs for 500 ms and waits for 1,000.
const (
	firstRound = `Recorded by g1refine: version=27.0.1+1 (release)
[10000000000ns][info][g1refine] Sampled by g1refine: thread 11 cpu 40.000ms wait 1.000ms name G1 Refi..ontrol
[10000000000ns][info][g1refine] Sampled by g1refine: thread 12 cpu 7000.000ms wait 100.000ms name G1 Refi..kers#0
[10000000000ns][info][g1refine] Sampled by g1refine: process cpu 9000.000ms, pause threads cpu 800.000ms wait 2.000ms, throttled 0.000ms, cpus 1.50
`
	staleStats = `[10400000000ns][debug][gc,refine,stats] GC(13) Refinement: sweep: 5.28ms, yield: 0.00ms refined: 23315, dirtied: 17988
[10400000001ns][info][gc] GC(13) Pause Young (Normal) (G1 Evacuation Pause) 900M->500M(2048M) 20.000ms
`
	secondRound = `[11000000000ns][debug][gc,refine] Refinement took 4.00ms (pre-sweep 0.10ms card refine 2.00ms) (scanned 9000 clean 1000 (11.11%) not_clean 8000 (88.89%) not_parsable 0 refers_to_cset 0 (0.00%) still_refers_to_cset 0 (0.00%) no_cross_region 0 pending 0)
[11000000001ns][debug][gc,refine,stats] Refinement: sweep: 4.00ms, yield: 0.00ms refined: 8000, dirtied: 8000
[12000000000ns][info][g1refine] Sampled by g1refine: thread 11 cpu 60.000ms wait 1.000ms name G1 Refi..ontrol
[12000000000ns][info][g1refine] Sampled by g1refine: thread 12 cpu 7500.000ms wait 1100.000ms name G1 Refi..kers#0
[12000000000ns][info][g1refine] Sampled by g1refine: process cpu 12000.000ms, pause threads cpu 840.000ms wait 2.000ms, throttled 300.000ms, cpus 1.50
`
	thirdRound = `[13000000000ns][info][g1refine] Sampled by g1refine: thread 11 cpu 60.000ms wait 1.000ms name G1 Refi..ontrol
[13000000000ns][info][g1refine] Sampled by g1refine: thread 12 cpu 7600.000ms wait 1100.000ms name G1 Refi..kers#0
[13000000000ns][info][g1refine] Sampled by g1refine: process cpu 12500.000ms, pause threads cpu 840.000ms wait 2.000ms, throttled 300.000ms, cpus 1.50
`
)

// following returns a function that adds text to a log, and gives the result so far.
func following(t *testing.T) func(text string) *result.Result {
	analyzer := refine.NewAnalyzer(refine.Options{})
	return func(text string) *result.Result {
		t.Helper()
		if err := analyzer.Read(t.Context(), "gc.log", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		return analyzer.Result()
	}
}

func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no %s in\n%s", pattern, text)
		}
	}
}

func TestLiveScreenShowsEachThreadsLatestLoad(t *testing.T) {
	var live report.Live
	add := following(t)
	screen := func(text string) string { return strings.Join(live.Screen("JVM 1", add(text), 100, 40, false), "\n") }
	wantMatches(t, screen(firstRound+staleStats+secondRound),
		`\n0 +0.25 +0.50`, `\ncontrol +0.01 +0\n`,
		`0.26 by refinement, 0.02 by GC pauses and 1.50 by the whole JVM`, `CPU\squota`)
	wantMatches(t, screen(thirdRound), `\n0 +0.10 +0\n`)
	wantMatches(t, screen(""), `\n0 +0.10 +0\n`) // no new sample is not no load
}

func TestLiveRecordsHaveWhatEachIntervalAdded(t *testing.T) {
	var live report.Live
	add := following(t)
	record := func(text string, format report.Format) string {
		var line strings.Builder
		if err := live.Record(&line, add(text), time.Now(), format); err != nil {
			t.Fatal(err)
		}
		return line.String()
	}
	wantMatches(t, record(firstRound+staleStats, report.JSON), `"pauses":1,"pause_ms":20,"cpu":null`)
	wantMatches(t, record(secondRound, report.Text), ` cards\.pool=8000 `, ` pauses=0 pause_ms=0 `,
		` sampled_ms=2000 cpu_ms\.0=500 wait_ms\.0=1000 cpu_ms\.control=20 wait_ms\.control=0 `+
			`pause_threads_cpu_ms=40 process_cpu_ms=3000 throttled_ms=300 `)
	wantMatches(
		t,
		record(thirdRound, report.JSON),
		`"cpu":\{"sampled_ms":1000,"threads":\[\{"worker":"0","cpu_ms":100,"wait_ms":0\}`,
	)
}

// Samples are of each thread's whole life, so the metrics are the differences between the two rounds.
func TestMetricsHaveCPUTime(t *testing.T) {
	got := scrape(t, following(t)(firstRound+staleStats+secondRound))
	for name, want := range map[string]float64{
		`cpu_seconds_total{worker="0"}`:       0.5,
		`cpu_wait_seconds_total{worker="0"}`:  1,
		`cpu_seconds_total{worker="control"}`: 0.02,
		`process_cpu_seconds_total`:           3,
		`pause_threads_cpu_seconds_total`:     0.04,
		`throttled_seconds_total`:             0.3,
		`available_cpus`:                      1.5,
	} {
		if got[name] != want {
			t.Errorf("%s is %v, want %v", name, got[name], want)
		}
	}
}
