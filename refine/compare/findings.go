package compare

import (
	"maps"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// inHalf returns the ids that at least half of the runs have.
func inHalf(runs []*result.Run, ids func(*result.Run) []string) []string {
	counts := map[string]int{}
	for _, r := range runs {
		for _, id := range ids(r) {
			counts[id]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return 2*n < len(runs) })
	return append([]string{}, slices.Sorted(maps.Keys(counts))...)
}

func findingIDs(r *result.Run) (ids []string) {
	for _, f := range r.Findings {
		ids = append(ids, f.ID)
	}
	return ids
}

func unassessedIDs(r *result.Run) (ids []string) {
	for _, u := range r.NotAssessed {
		ids = append(ids, u.ID)
	}
	return ids
}

// onlyIn returns the findings of a that b could have had, and has not.
func onlyIn(a, b []*result.Run) []string {
	excused := append(inHalf(b, findingIDs), inHalf(b, unassessedIDs)...)
	return slices.DeleteFunc(inHalf(a, findingIDs), func(id string) bool { return len(b) == 0 || slices.Contains(excused, id) })
}

func compareFindings(base, side Side) ComparedSide {
	s := ComparedSide{
		Label: side.Label, Flags: append([]string{}, side.Flags...), Runs: len(side.Runs), Rounds: side.Rounds, Dropped: side.Dropped,
		Verdicts: []result.Verdict{}, Findings: inHalf(side.Runs, findingIDs),
		Gained: onlyIn(side.Runs, base.Runs), Lost: onlyIn(base.Runs, side.Runs),
	}
	for _, r := range side.Runs {
		s.Verdicts = append(s.Verdicts, r.Verdict)
	}
	return s
}
