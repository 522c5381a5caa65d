package view

import (
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func TestWhereSaysOnlyWhatIsKnown(t *testing.T) {
	for want, finding := range map[string]result.Finding{
		"1 s to 2.5 s; see gc.log:7": {FromS: new(1.0), ToS: new(2.5), Path: "gc.log", Line: 7},
		"1 s to 2.5 s":               {FromS: new(1.0), ToS: new(2.5)},
		"gc.log:7":                   {Path: "gc.log", Line: 7},
		"gc.log":                     {Path: "gc.log"},
		"":                           {FromS: new(0.083), ToS: new(0.0)},
	} {
		if got := where(&finding); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
