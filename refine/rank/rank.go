// Package rank orders many runs so that those which most need a look come first, and marks outliers.
package rank

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/measure"
	"github.com/g1refine/g1refine/refine/result"
)

// Run is a run among many.
type Run struct {
	*result.Run
	// Name is one that no other run of the ranking has.
	Name string
	// Outliers has a phrase for each figure in which the run is far worse than its peers.
	Outliers []string
}

// Runs orders runs with the worst first, and marks outliers.
//
// The order is by the worst finding. Among equals, failed tests come first, then outliers, then runs with an unknown
// verdict. Runs that are equal in all of that are ordered by the share of their time that pauses spent on cards.
func Runs(runs []*result.Run) []Run {
	names := map[*result.Run]string{}
	outliers := map[*result.Run][]string{}
	cases := result.Cases(runs)
	for _, c := range cases {
		for i, run := range c.Runs {
			names[run] = c.Name
			if len(c.Runs) > 1 {
				names[run] += ", " + c.RunName(i)
			}
		}
	}
	for _, peers := range peerGroups(cases) {
		for _, m := range []*measure.Measure{measure.Rate, measure.MutatorShare, measure.OverBudget} {
			markOutliers(peers, m, outliers)
		}
	}

	ranked := make([]Run, len(runs))
	for i, run := range runs {
		ranked[i] = Run{Run: run, Name: names[run], Outliers: outliers[run]}
	}
	slices.SortStableFunc(ranked, func(a, b Run) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.pausedForCards(), a.pausedForCards()))
	})
	return ranked
}

// peerGroups returns the groups of runs that can be expected to have similar figures: those of one test with the same
// parameters, whose rates are measured in the same way. Logs that belong to no test are each other's peers, as the
// logs of one service's instances would be.
func peerGroups(cases []*result.Case) map[peerKey][]*result.Run {
	groups := map[peerKey][]*result.Run{}
	for _, c := range cases {
		for _, run := range c.Runs {
			if run.IsWarmupFork() || run.Interleaved {
				continue
			}
			key := peerKey{design: run.Design, rateMethod: measure.Rate.Method(run), isHelper: run.Helper != nil}
			if c.Test != nil {
				key.test = c
			}
			groups[key] = append(groups[key], run)
		}
	}
	return groups
}

// peerKey is what peers have in common.
type peerKey struct {
	// test is nil for logs that belong to no test.
	test       *result.Case
	design     result.Design
	rateMethod string
	isHelper   bool
}

// A run is an outlier if it has at least leastPeers peers, itself included, and is worse than their median by more
// than each of: outlierDeviations standard deviations, outlierShare of the median, and twice the figure's slack.
const (
	leastPeers        = 4
	outlierDeviations = 3.5
	outlierShare      = 0.25
)

func markOutliers(peers []*result.Run, m *measure.Measure, outliers map[*result.Run][]string) {
	sample := m.Sample(peers)
	if len(sample.Values) < leastPeers {
		return
	}
	median := sample.Median()
	allowed := max(outlierDeviations*robustDeviation(sample), outlierShare*median, 2*m.Slack)
	for _, run := range peers {
		value := m.Of(run)
		if value == nil || (*value-median)*m.Worse.Sign() <= allowed {
			continue
		}
		outliers[run] = append(outliers[run], fmt.Sprintf("the %s is %s, against a median of %s in %d similar runs",
			m.Name, m.Text(*value), m.Text(median), len(sample.Values)))
	}
}

// robustDeviation estimates the standard deviation from the median absolute deviation, which the outliers themselves
// cannot inflate.
func robustDeviation(sample measure.Sample) float64 {
	const deviationsPerMAD = 1.4826 // for a normal distribution
	median := sample.Median()
	distances := make([]float64, len(sample.Values))
	for i, value := range sample.Values {
		distances[i] = math.Abs(value - median)
	}
	slices.Sort(distances)
	return deviationsPerMAD * measure.Median(distances)
}

// These are the reasons to look at a run. Each outweighs all those before it together.
const (
	verdictUnknown = 1 << iota
	isOutlier
	testFailed
	hasWarning
	hasCritical
)

func (r Run) urgency() int {
	urgency := 0
	for _, finding := range r.Findings {
		switch finding.Severity {
		case result.SeverityCritical:
			urgency = hasCritical
		case result.SeverityWarning:
			urgency = max(urgency, hasWarning)
		default:
		}
	}
	if r.Test != nil && r.Test.Status != nil && *r.Test.Status != result.StatusPassed {
		urgency += testFailed
	}
	if len(r.Outliers) > 0 {
		urgency += isOutlier
	}
	if r.Verdict == result.VerdictUnknown {
		urgency += verdictUnknown
	}
	return urgency
}

func (r Run) pausedForCards() float64 {
	if r.Cost.StoppedShare == nil {
		return 0
	}
	return *r.Cost.StoppedShare
}
