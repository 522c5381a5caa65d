package logparse

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestDetails(t *testing.T) {
	const at = "[1.000s][debug][gc,phases] GC(3) "
	for _, c := range []struct{ line, want string }{
		{at + "User=0,20s Sys=0,01s Real=0,33s", "pause_cpu gc=3 user_s=0.2 system_s=0.01 real_s=0.33"},
		{
			at + "Using 2 workers of 4 for full compaction",
			`pause_workers gc=3 threads=2 max_threads=4 "full compaction"`,
		},
		{at + "    Log Buffers (ms):              skipped", "phase_time gc=3 <Log Buffers>"},
		{at + "      Dirty Cards                  skipped", "phase_count gc=3 <Dirty Cards>"},
		{
			at + "      Dirty Cards  Min: 7, Avg:  7.0, Max: 7, Diff: 0, Sum: 7, Workers: 1",
			"phase_count gc=3 <Dirty Cards> threads=1 sum=7",
		},
		{"GC(3)   Pre Evacuate Collection Set: 0.1ms", "phase_time gc=3 <Pre Evacuate Collection Set> duration_ms=0.1"},
		{at + "Class Unloading 248,541ms", "phase_time gc=3 <Class Unloading> duration_ms=248.541"},
		{at + "Phase 4: Compact heap 7.500ms", "phase_time gc=3 <Phase 4: Compact heap> duration_ms=7.5"},
		{
			"OpenJDK 64-Bit Server VM warning: Ignoring option G1A_b; support was removed in 20.0",
			`obsolete_option "G1A_b"`,
		},
		{"Unrecognized VM option 'G1ConcRefinementGreenZone=3'", `unknown_option "G1ConcRefinementGreenZone"`},
		{
			"[1000123456ns][info][g1refine] Sampled by g1refine: thread 4711 cpu 12.345ms wait nanms " +
				"name G1 Refi..kers#0",
			`thread_sample thread_id=4711 cpu_ms=12.345 "G1 Refi..kers#0"`,
		},
		{
			"Sampled by g1refine: process cpu 950.000ms, pause threads cpu 80.100ms wait nan, " +
				"throttled 0.000ms, cpus 1.50",
			"process_sample cpu_ms=950 pause_cpu_ms=80.1 throttled_ms=0 usable_cpus=1.5",
		},
		{"The request took 0.46", ""},
		{"Time in Other: 0.4ms", ""},
		{"Finished Class Unloading 0.4ms", ""},
	} {
		line, want := c.line, c.want
		events := eventsOf(t, line+"\n")
		if got := strings.Join(meanings(events), ""); got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
		if e := events[0]; e.IsRefinement() || e.Kind.IsDetail() != (want != "") {
			t.Errorf("%s: refinement %v, detail %v", line, e.IsRefinement(), e.Kind.IsDetail())
		}
	}
}

func TestThreadTimesOfALargeMachine(t *testing.T) {
	line, want := "[9.000s][trace][gc,remset,exit]      ", []float64(nil)
	for i := range 300 {
		line, want = line+fmt.Sprintf("    %2d,25", i), append(want, float64(i)+0.25)
	}
	if got := eventsOf(t, line+"\n")[0].ThreadTimes(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestHeapCapacity(t *testing.T) {
	for size, want := range map[string]uint64{"8192K": 8 << 20, "1536M": 3 << 29, "2G": 2 << 30, "99999999999999G": 0} {
		if got, ok := eventsOf(t, "[0.01s][info][gc,init] Heap Min Capacity: "+size+"\n")[0].Capacity(); got != want ||
			ok != (want > 0) {
			t.Errorf("%s is %d, %v", size, got, ok)
		}
	}
}

// The expected values come from a regular expression over the same lines.
func TestPhasesOfEveryRelease(t *testing.T) {
	layout := regexp.MustCompile(`\[gc,phases *\] GC\(\d+\) +((?:Phase \d: )?[A-Za-z -]+?)` +
		`(?::? +Min: \d+, .*Sum: (\d+),.*| \(ms\): +Min:.*Avg: +([\d.]+),.*|:? ([\d.]+)ms)$`)
	isKnown := map[string]bool{}
	for p := range phaseLimit {
		isKnown[p.String()] = true
	}
	for _, release := range []string{"09", "10", "11", "17", "20", "21", "22", "23", "24", "25", "26", "27", "28"} {
		log := string(testLog(t, "releases/jdk"+release+".log"))
		var got, want []string
		for i, line := range strings.Split(log, "\n") {
			// Up to JDK 11 one thread merges the workers' state, and counts no cards.
			if m := layout.FindStringSubmatch(line); m != nil && isKnown[m[1]] && !strings.Contains(line, "State: ") {
				value, _ := strconv.ParseFloat(m[2]+m[3]+m[4], 64)
				want = append(want, fmt.Sprint(i+1, m[1], value))
			}
		}
		for _, e := range eventsOf(t, log) {
			ms, isTimed := e.Decimal(FieldDurationMs)
			cost, isCost := e.Decimal(FieldCostMs)
			sum, isCounted := e.Count(FieldSum)
			if e.Phase() != phaseNone && (isTimed || isCost || isCounted) {
				got = append(got, fmt.Sprint(e.Line, e.Phase().String(), ms+cost+float64(sum)))
			}
		}
		if len(want) < 100 || !slices.Equal(got, want) {
			t.Errorf(
				"JDK %s, %d lines: %s",
				release,
				len(want),
				firstDifference(strings.Join(got, "\n"), strings.Join(want, "\n")),
			)
		}
	}
}
