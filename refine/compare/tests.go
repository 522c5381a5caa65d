package compare

import (
	"slices"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
)

func isWarmupFork(r *result.Run) bool { return r.Test != nil && r.Test.IsWarmupFork }

// testNamer returns what some runs are matched by: their test's label, or "" for a plain log.
//
// A benchmark that they have in several modes is a test for each. Results saved before modes were
// kept cannot be split so, and whatever is matched with them must then be pooled too.
func testNamer(runs []*result.Run) func(*result.Run) string {
	byLabel := map[string][]*result.Run{}
	for _, r := range runs {
		if r.Test != nil {
			byLabel[r.Test.Label()] = append(byLabel[r.Test.Label()], r)
		}
	}
	isSplit := map[string]bool{}
	for label, runs := range byLabel {
		modes := modesOf(runs)
		isSplit[label] = len(modes) > 1 && !slices.Contains(modes, "")
	}
	return func(r *result.Run) string {
		switch {
		case r.Test == nil:
			return ""
		case isSplit[r.Test.Label()]:
			return r.Test.Label() + " (" + modeOf(r) + ")"
		default:
			return r.Test.Label()
		}
	}
}

// modeOf is "" for a run without a JMH mode.
func modeOf(r *result.Run) string { return *num.OrZero(num.OrZero(r.Test).Mode) }

func modesOf(runs []*result.Run) []string {
	return distinct(filter(runs, func(r *result.Run) bool { return r.Test != nil }), modeOf)
}

// distinct returns the names of some runs, each once, in order.
func distinct(runs []*result.Run, nameOf func(*result.Run) string) (names []string) {
	isSeen := map[string]bool{}
	for _, r := range runs {
		if name := nameOf(r); !isSeen[name] {
			isSeen[name], names = true, append(names, name)
		}
	}
	return names
}
