package refine_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// matchJSON holds got to every member that want has: counts exactly, percentiles to 1%, and the rest to 0.1%.
func matchJSON(t *testing.T, path string, want, got json.RawMessage) {
	t.Helper()
	var wantObject, gotObject map[string]json.RawMessage
	var wantList, gotList []json.RawMessage
	switch {
	case json.Unmarshal(want, &wantObject) == nil && json.Unmarshal(got, &gotObject) == nil:
		for key := range wantObject {
			matchJSON(t, path+"."+key, wantObject[key], gotObject[key])
		}
	case json.Unmarshal(want, &wantList) == nil && json.Unmarshal(got, &gotList) == nil &&
		len(wantList) == len(gotList):
		for i := range wantList {
			matchJSON(t, fmt.Sprintf("%s[%d]", path, i), wantList[i], gotList[i])
		}
	case string(want) != string(got):
		w, wantErr := strconv.ParseFloat(string(want), 64)
		g, gotErr := strconv.ParseFloat(string(got), 64)
		tolerance := 0.001
		if strings.Contains(path, ".rate.p") {
			tolerance = 0.01
		}
		if wantErr != nil || gotErr != nil || !strings.Contains(string(want), ".") || math.Abs(g-w) > tolerance*w {
			t.Errorf("%s is %.200s, want %.200s", path, got, want)
		}
	}
}

func expected(t *testing.T) map[string]json.RawMessage {
	t.Helper()
	var all map[string]json.RawMessage
	if err := json.Unmarshal([]byte(testLog(t, "expected.json")), &all); err != nil || len(all) < 40 {
		t.Fatal(len(all), err)
	}
	return all
}

func matchRuns(t *testing.T, name string, want json.RawMessage, res *result.Result) {
	t.Helper()
	got, err := json.Marshal(res.Runs)
	if err != nil {
		t.Fatal(err)
	}
	matchJSON(t, name, want, got)
	for _, in := range res.Inputs {
		if in.UnrecognizedLines > 0 || in.Error != nil {
			t.Errorf("%s: %+v", name, in)
		}
	}
}

func TestRealLogsMatchAnIndependentReader(t *testing.T) {
	for name, want := range expected(t) {
		res := analyzePaths(t, logs+name)
		matchRuns(t, name, want, res)
		if got, isHoled := warningCodes(
			res,
		), strings.Contains(name, "dropped") ||
			strings.Contains(name, "Overflow"); (got == "gap") != isHoled ||
			!isHoled && got != "" {
			t.Errorf("%s has the warnings %v", name, res.Warnings)
		}
	}
}

func TestOneRunReadsTheSameInEveryForm(t *testing.T) {
	want := expected(t)["one-run/decorators/default.log"]
	paths, err := filepath.Glob(logs + "one-run/[dw]*/*.log")
	if err != nil || len(paths) != 17 {
		t.Fatal(paths, err)
	}
	for _, path := range append(paths, logs+"one-run/rotated") {
		res := analyzePaths(t, path)
		matchRuns(t, path, want, res)
		run := onlyRun(t, res)
		if strings.HasSuffix(path, "none.log") {
			if run.StartS != nil || run.Total.ActiveMs != nil || warningCodes(res) != "no-clock" {
				t.Errorf("%s has times, or no warning", path)
			}
			continue
		}
		// The JVM's first line is at 0.013 s, and its last "Stopping" at 3.29 s or so.
		if length := *run.Seconds(); math.Abs(length-*runOf(t, "one-run/decorators/default.log").Seconds()) > 0.002 ||
			len(res.Warnings) > 0 {
			t.Errorf("%s lasts %v s, with the warnings %v", path, length, res.Warnings)
		}
		if wantUptime := !regexp.MustCompile(`/(time|timemillis|timenanos|utctime-pid-tags)\.log`).
			MatchString(filepath.ToSlash(path)); run.IsUptime != wantUptime ||
			!wantUptime && *run.StartS != 0 {
			t.Errorf("%s starts at %v, uptime %v", path, *run.StartS, run.IsUptime)
		}
	}
}

func TestWorkersAddUpToTheJVMsOwnStatsBetweenPauses(t *testing.T) {
	stats := regexp.MustCompile(`Concurrent refinement: ([\d.]+)ms, refined: (\d+)`)
	for release := 20; release <= 25; release++ {
		var since strings.Builder
		compared := 0
		for line := range strings.Lines(testLog(t, fmt.Sprintf("releases/jdk%d.log", release))) {
			found := stats.FindStringSubmatch(line)
			if found == nil && !strings.Contains(line, "Pause Full") {
				since.WriteString(line)
				continue
			}
			if runs := analyzeText(t, since.String()).Runs; found != nil && len(runs) == 1 && len(runs[0].Workers) > 0 {
				ms, _ := strconv.ParseFloat(found[1], 64)
				if total := runs[0].Total; fmt.Sprint(*total.RefinedCards) != found[2] ||
					math.Abs(*total.BusyMs-ms) > 0.05 {
					t.Errorf(
						"JDK %d: workers refined %d cards in %v ms before %s",
						release,
						*total.RefinedCards,
						*total.BusyMs,
						line,
					)
				}
				compared++
			}
			since.Reset()
		}
		if compared < 15 {
			t.Errorf("JDK %d: only %d intervals were compared", release, compared)
		}
	}
}

func TestEstimatesComeCloseToTheJVMsOwnRate(t *testing.T) {
	for _, name := range []string{
		"releases/jdk17.log", "scenarios/jdk17-narrow-zones.log", "scenarios/jdk17-one-worker.log",
		"scenarios/jdk17-quiet.log",
	} {
		run := runOf(t, name)
		rate, own := run.Total.Rate, float64(run.Stats.Concurrent.RefinedCards)/run.Stats.Concurrent.Ms
		if rate.Basis != result.BasisEstimated || rate.Mean > 1.01*own || rate.Mean < 0.88*own || rate.P50 != nil ||
			run.Total.BusyMs != nil {
			t.Errorf("%s: %+v against the JVM's %v", name, rate, own)
		}
	}
}

func rawRuns(t *testing.T, res string) json.RawMessage {
	t.Helper()
	var members map[string]json.RawMessage
	if err := json.Unmarshal([]byte(res), &members); err != nil {
		t.Fatal(err)
	}
	return members["runs"]
}
