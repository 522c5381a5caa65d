package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The release saved result.json from the same recording, which it had made of Planted with "record --blame".
func TestAnOlderRecordingWithStoresOpensWhole(t *testing.T) {
	t.Chdir(testdata("results/0ade7ae"))
	o := g1refine(t, "--format", "json", "recording.log.gz").want(t, exitDone)
	then, now := load(t, read(t, "result.json")).Runs[0], load(t, o.stdout).Runs[0]
	if diff := cmp.Diff(then.Stores, now.Stores); diff != "" || len(now.Stores) != 3 || o.stderr != "" {
		t.Errorf("%d stores\n%s%s", len(now.Stores), diff, o.stderr)
	}
	if fields := now.FieldsToChange(); len(fields) != 3 || fields[0].Name != "Planted$Session.lastRequest" {
		t.Errorf("%+v", fields)
	}
	g1refine(t, "diagnose", "--details", "recording.log.gz").want(t, exitDone, "Planted$Session.lastRequest")
}
