package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// Ranked is a run among many.
type Ranked struct {
	*result.Run
	// Outliers say how it is far worse than comparable runs.
	Outliers []string
}

const (
	minComparable = 4
	// An outlier lies this many robust standard deviations from the median, and a quarter of it.
	outlierScore  = 3.5
	outlierChange = 0.25
)

// Rank orders runs with the worst first, and marks outliers. Runs are comparable
// if their design and kind of rate agree; those of a test that ran often enough
// are compared only with each other.
func Rank(runs []*result.Run) []Ranked {
	testOf, peers := testNamer(runs), filter(runs, isComparable)
	runsOfTest := map[string]int{}
	for _, r := range peers {
		runsOfTest[testOf(r)]++
	}
	type groupKey struct {
		design     result.Design
		kind, test string
	}
	groups := map[groupKey][]*result.Run{}
	for _, r := range peers {
		key := groupKey{r.Design, r.RateKind(), either(runsOfTest[testOf(r)] >= minComparable, testOf(r), "")}
		groups[key] = append(groups[key], r)
	}
	outliers := map[*result.Run][]string{}
	for _, group := range groups {
		for _, m := range []*measure{&measureRate, &measureMutatorShare, &measureOverBudget} {
			markOutliers(group, m, outliers)
		}
	}
	ranked := make([]Ranked, len(runs))
	for i, r := range runs {
		ranked[i] = Ranked{r, outliers[r]}
	}
	slices.SortStableFunc(ranked, func(a, b Ranked) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.stoppedShare(), a.stoppedShare()))
	})
	return ranked
}

func isComparable(r *result.Run) bool { return !isWarmupFork(r) && !isBlend(r) }

func markOutliers(group []*result.Run, m *measure, outliers map[*result.Run][]string) {
	s := m.sample(group)
	if len(s.values) < minComparable {
		return
	}
	middle := s.median()
	var deviations sample
	for _, v := range s.values {
		deviations.values = append(deviations.values, math.Abs(v-middle))
	}
	slices.Sort(deviations.values)
	const deviationsPerMAD = 1.4826
	bound := max(outlierScore*deviationsPerMAD*deviations.median(), outlierChange*middle, 2*m.slack)
	for _, r := range group {
		if v := m.of(r); v != nil && (*v-middle)*float64(m.worse) > bound {
			outliers[r] = append(outliers[r], fmt.Sprintf("%s %s, against a median of %s in %d comparable runs",
				m.name, m.text(*v), m.text(middle), len(s.values)))
		}
	}
}

func (r Ranked) stoppedShare() float64 { return *cmp.Or(r.Cost.StoppedShare, new(0.0)) }

var severityScores = map[result.Severity]int{result.SeverityCritical: 1000, result.SeverityWarning: 10}

// urgency puts critical findings before warnings, those before failed tests and outliers, and healthy runs last.
func (r Ranked) urgency() int {
	score := 0
	for _, f := range r.Findings {
		score = max(score, severityScores[f.Severity])
	}
	if r.Test != nil && r.Test.Status != nil && *r.Test.Status != "passed" {
		score += 4
	}
	if len(r.Outliers) > 0 {
		score += 2
	}
	if r.Verdict == result.VerdictUnknown {
		score++
	}
	return score
}
