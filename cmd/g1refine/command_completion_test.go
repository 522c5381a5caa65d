package main

import (
	"slices"
	"strings"
	"testing"
)

func TestCompletionOffersWhatMayComeNext(t *testing.T) {
	for line, want := range map[string]string{
		"g1refine com":                  "compare completion",
		"g1refine --form":               "--format",
		"g1refine gc.log --format ":     "csv json markdown text",
		"g1refine events --format ":     "csv ndjson trace",
		"g1refine plot --kind ba":       "backlog balance",
		"g1refine check gc.log --verbo": "--verbose",
		"g1refine completion ":          "bash fish zsh",
		"g1refine diagnose g":           "", // which leaves files to the shell
	} {
		t.Setenv("COMP_LINE", line)
		offers := strings.Fields(g1refine(t).want(t, 0).stdout)
		slices.Sort(offers)
		if got := strings.Join(offers, " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
	g1refine(t, jdk21).want(t, 0, "819,195") // when another program's completion runs it
}
