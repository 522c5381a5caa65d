package split

import (
	"fmt"
	"slices"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/eventtest"
	"github.com/g1refine/g1refine/refine/internal/warn"
)

func pause(decorators string, id int) string {
	return fmt.Sprintf("%s[info][gc] GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 30M->10M(64M) 2.000ms", decorators, id)
}

// route numbers the JVMs in the order of their first lines, and returns each line's and the collections that are missing.
func route(t *testing.T, lines []string) (numbers []int, missing uint32) {
	s := Splitter{Warnings: new(warn.List)}
	var jvms []*JVM
	for _, e := range eventtest.Decode(t, lines...) {
		s.IDs.Observe(e)
		jvm := s.Route(e, s.Writer(e), "gc.log")
		missing += jvm.Advance(e, s.Warnings).Collections
		if !slices.Contains(jvms, jvm) {
			jvms = append(jvms, jvm)
		}
		numbers = append(numbers, 1+slices.Index(jvms, jvm))
	}
	return numbers, missing
}

func TestEachLineGoesToItsJVM(t *testing.T) {
	for _, c := range []struct {
		name    string
		lines   []string
		jvms    []int
		missing uint32
	}{
		{"two pids", []string{pause("[1.000s][7][8]", 0), pause("[1.000s][9][10]", 0), pause("[2.000s][7][8]", 1)}, []int{1, 2, 1}, 0},
		{"two containers", []string{pause("web-1 | [1.000s]", 0), pause("web-2 | [1.000s]", 0), pause("web-1 | [2.000s]", 1)}, []int{1, 2, 1}, 0},
		{"the files of a rotated set", []string{pause("gc.log.0:[1.000s]", 0), pause("gc.log:[2.000s]", 1)}, []int{1, 1}, 0},
		{"a restart", []string{pause("[1.000s]", 0), pause("[1.900s]", 1), pause("[2.800s]", 2), pause("[0.200s]", 0)}, []int{1, 1, 1, 2}, 0},
		{"a line that is a little late", []string{pause("[5.000s]", 0), pause("[4.900s]", 1)}, []int{1, 1}, 0},
		{"an id taken by marking", []string{pause("[1.000s]", 0), pause("[2.000s]", 2)}, []int{1, 1}, 0},
		{"collections 1 to 9 lost", []string{pause("[1.000s]", 0), pause("[2.000s]", 10)}, []int{1, 1}, 9},
	} {
		if jvms, missing := route(t, c.lines); !slices.Equal(jvms, c.jvms) || missing != c.missing {
			t.Errorf("%s: JVMs %v with %d collections missing, want %v with %d", c.name, jvms, missing, c.jvms, c.missing)
		}
	}
}
