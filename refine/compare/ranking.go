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
	ranked := make([]Ranked, len(runs))
	testOf := testNamer(runs)
	runsOfTest := map[string]int{}
	for i, r := range runs {
		ranked[i].Run = r
		if isComparable(r) {
			runsOfTest[testOf(r)]++
		}
	}
	type groupKey struct {
		design     result.Design
		kind, test string
	}
	groups := map[groupKey][]*Ranked{}
	for i, r := range runs {
		if !isComparable(r) {
			continue
		}
		key := groupKey{r.Design, r.RateKind(), testOf(r)}
		if runsOfTest[key.test] < minComparable {
			key.test = ""
		}
		groups[key] = append(groups[key], &ranked[i])
	}
	for _, group := range groups {
		for _, m := range []*measure{&measureRate, &measureMutatorShare, &measureOverBudget} {
			markOutliers(group, m)
		}
	}
	slices.SortStableFunc(ranked, func(a, b Ranked) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.stoppedShare(), a.stoppedShare()))
	})
	return ranked
}

func isComparable(r *result.Run) bool { return !isWarmupFork(r) && !isBlend(r) }

func markOutliers(group []*Ranked, m *measure) {
	runs := make([]*result.Run, len(group))
	for i, r := range group {
		runs[i] = r.Run
	}
	s := m.sample(runs)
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
		if v := m.of(r.Run); v != nil && (*v-middle)*float64(m.worse) > bound {
			r.Outliers = append(r.Outliers, fmt.Sprintf("%s %s, against a median of %s in %d comparable runs",
				m.name, m.text(*v), m.text(middle), len(s.values)))
		}
	}
}

func (r Ranked) stoppedShare() float64 { return *cmp.Or(r.Cost.StoppedShare, new(0.0)) }

// urgency puts critical findings before warnings, those before failed tests and outliers, and healthy runs last.
func (r Ranked) urgency() int {
	score := 0
	for _, f := range r.Findings {
		switch f.Severity {
		case result.SeverityCritical:
			score = max(score, 1000)
		case result.SeverityWarning:
			score = max(score, 10)
		case result.SeverityInfo:
		}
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
