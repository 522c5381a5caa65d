package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/g1refine/g1refine/refine/result"
)

// Each release made a recording, and saved its result.
var releases = []string{"eb45b75", "6a66702", "0ade7ae"}

func TestARecordingOfEachReleaseOpensWhole(t *testing.T) {
	for _, release := range releases {
		t.Chdir(testdata("results/" + release))
		o := g1refine(t, "--format", "json", "recording.log.gz").want(t, exitDone)
		then, now := load(t, read(t, "result.json")).Runs[0], load(t, o.stdout).Runs[0]
		if o.stderr != "" || *now.JDK != *then.JDK || len(then.Config.Flags) == 0 ||
			!maps.Equal(now.Config.Flags, then.Config.Flags) {
			t.Errorf("%s: JDK %s with %v\n%s", release, *now.JDK, now.Config.Flags, o.stderr)
		}
		addedSince := cmpopts.IgnoreFields(result.Rate{}, "ByCards")
		diff := cmp.Diff(then.Workers, now.Workers, addedSince) + cmp.Diff(then.Stats, now.Stats) +
			cmp.Diff(then.CPU, now.CPU)
		if diff != "" {
			t.Errorf("%s:\n%s", release, diff)
		}
	}
}

func TestAResultOfEachReleaseIsABaseline(t *testing.T) {
	for _, release := range releases {
		t.Chdir(testdata("results/" + release))
		g1refine(
			t,
			"check",
			"--baseline",
			"result.json",
			"--tolerance",
			"0.01",
			"recording.log.gz",
		).want(t, exitDone, "checks passed")
		g1refine(t, "compare", "result.json", "recording.log.gz").want(t, exitDone, "share of time paused")
	}
}

func TestAResultOfEachReleaseKeepsEveryValue(t *testing.T) {
	for _, name := range []string{"schema1.json", "eb45b75/result.json", "6a66702/result.json", "0ade7ae/result.json"} {
		saved := read(t, testdata("results/"+name))
		again, err := json.Marshal(load(t, saved))
		must(t, err)
		kept := leavesOf(t, again)
		for path, value := range leavesOf(t, []byte(saved)) {
			if kept[path] != value {
				t.Errorf("%s: %s was %s, and is %s", name, path, value, kept[path])
			}
		}
	}
}

// leavesOf returns a document's numbers, strings and booleans by their paths.
func leavesOf(t *testing.T, document json.RawMessage) map[string]string {
	t.Helper()
	var children map[string]json.RawMessage
	var items []json.RawMessage
	document = bytes.TrimSpace(document)
	switch document[0] {
	case 'n':
		return nil
	case '{':
		must(t, json.Unmarshal(document, &children))
	case '[':
		must(t, json.Unmarshal(document, &items))
		children = map[string]json.RawMessage{}
		for i, item := range items {
			children[strconv.Itoa(i)] = item
		}
	case '"':
		var text string
		must(t, json.Unmarshal(document, &text))
		return map[string]string{"": text}
	default:
		return map[string]string{"": string(document)}
	}
	leaves := map[string]string{}
	for name, child := range children {
		for path, value := range leavesOf(t, child) {
			leaves["/"+name+path] = value
		}
	}
	return leaves
}

func TestTheFirstReleasesResultGainsThePausedShare(t *testing.T) {
	run := load(t, read(t, testdata("results/schema1.json"))).Runs[1]
	if got := run.Pauses.PausedShare; got == nil || *got < 0.22 || *got > 0.23 { // 757 ms of 3.33 s
		t.Error(got)
	}
}
