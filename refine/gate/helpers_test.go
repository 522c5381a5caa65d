package gate_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/gate"
	"github.com/g1refine/g1refine/refine/result"
)

// This file has the checks and the results that the tests share.

const testdata = "../../testdata/"

func analyze(t *testing.T, path string) *result.Result {
	t.Helper()
	res, err := refine.Analyze(t.Context(), testdata+path)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// check is [gate.Check] on runs that are cut down first, as the check command does it.
func check(res *result.Result, limits gate.Limits) []gate.Outcome {
	brief := *res
	brief.Runs = nil
	for _, run := range res.Runs {
		brief.Runs = append(brief.Runs, limits.Brief(run))
	}
	return gate.Check(&brief, limits)
}

// briefly writes each outcome as a line that says whether it passed, its limit and its message.
func briefly(outcomes []gate.Outcome) []string {
	var lines []string
	for _, o := range outcomes {
		word := "FAIL "
		if o.Passed {
			word = "ok "
		}
		lines = append(lines, word+o.Limit+": "+o.Message)
	}
	return lines
}

// failures returns a line for each check that fails.
func failures(res *result.Result, limits gate.Limits) string {
	var failed []string
	for _, o := range check(res, limits) {
		if !o.Passed {
			failed = append(failed, o.Limit+": "+o.Message)
		}
	}
	return strings.Join(failed, "\n")
}

// wantFailure fails the test unless got has the wanted text. If that is "", nothing may have failed.
func wantFailure(t *testing.T, name, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || (got == "") != (want == "") {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func checkEqual[T comparable](t *testing.T, name string, got []T, want ...T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// logsIn returns a result with a run for each of some files in a directory. The rates are 100, 200, 400 and so on, so
// that a wrong match fails.
func logsIn(dir, names string) *result.Result {
	res := &result.Result{}
	rate := 100.0
	for name := range strings.FieldsSeq(names) {
		path := dir + "/" + name
		res.Inputs = append(res.Inputs, result.Input{Path: path, Name: name, RefinementLines: 1})
		res.Runs = append(res.Runs, &result.Run{
			Number: len(res.Runs) + 1, Sources: []string{path}, Total: result.Work{Rate: &result.Rate{Mean: rate}},
		})
		rate *= 2
	}
	return res
}

// withoutLines returns a file in the directory "now" that has no refinement lines, and so gave no run.
func withoutLines(name string) result.Input {
	reason := &result.Reason{Code: result.ReasonOtherCollector, Message: "its JVM uses ZGC"}
	return result.Input{Path: "now/" + name, Name: name, Reason: reason, NoRun: reason}
}

func onlyRun(run result.Run) *result.Result { return &result.Result{Runs: []*result.Run{&run}} }

// detailedRun returns a run that has all that a limit or a baseline reads, and more.
func detailedRun() *result.Run {
	return &result.Run{
		Number: 3, Sources: []string{"gc.log"}, Helper: new(result.HelperLauncher),
		JDK: new("17"), Build: new("fastdebug"), Design: result.DesignZones, Interleaved: true,
		Config: result.Config{
			CPUs: new(uint64(4)), CardBytes: new(uint64(128)), Flags: map[string]string{"G1UpdateBufferSize": "256"},
		},
		Total: result.Work{
			RefinedCards: new(uint64(9000)), CardsEstimated: true,
			Rate: &result.Rate{Basis: result.BasisEstimated, Mean: 480, P50: new(400.0)},
		},
		Test: &result.Test{
			Harness: result.HarnessJMH, Name: "bench", Params: map[string]string{"size": "1"},
			Fork: new(2), Mode: new("avgt"), IsWarmupFork: true, Score: new(7.0),
		},
		Stats:    &result.Stats{MutatorShare: new(0.3)},
		CardCost: &result.CardCost{MeanMs: 4},
		Backlog:  &result.Backlog{Max: 900},
		Pauses:   &result.Pauses{P50Ms: new(9.0)},
		Cost:     result.Cost{StoppedShare: new(0.02)},
		CPU:      &result.CPU{Share: new(0.1)},
		Verdict:  result.VerdictAttention, VerdictText: "Cards are costly.",
		Findings: []result.Finding{
			{ID: "a", Severity: result.SeverityInfo, Title: "Title", Explanation: "Why.", Path: "gc.log", Line: 7},
		},
		SuggestedLogging: new("-Xlog:gc"), NotLogged: []string{"pauses"},
	}
}
