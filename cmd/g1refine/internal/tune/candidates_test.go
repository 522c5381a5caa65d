package tune

import (
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// costly returns a run in which cards cost enough for a search, in pauses and in workers.
func costly(release int, flags string) *result.Run {
	run := ranWith(release, flags)
	run.Pauses = &result.Pauses{YoungMB: new(50.0), LiveMB: new(200.0)}
	run.Cost = result.Cost{StoppedShare: new(0.08), WorkersShare: new(0.2)}
	return run
}

func labelsOf(candidates []Candidate) string {
	var labels []string
	for _, c := range candidates {
		labels = append(labels, c.label())
	}
	return strings.Join(labels, "\n") + "\n"
}

func TestCandidatesBearOnTheRunsCosts(t *testing.T) {
	const (
		off, smallCards, hotCards = "-G1UseConcRefinement", "GCCardSizeInBytes=128", "G1ConcRSLogCacheSize"
		zones, entries            = "GreenZone=8192 ", "G1RSetRegionEntries"
		higherBudget, lowerBudget = "Percent=30\n", "Percent=3\n"
	)
	withCost := func(release int, cost result.Cost) *result.Run {
		run := costly(release, "")
		run.Cost = cost
		return run
	}
	for name, c := range map[string]struct {
		run       *result.Run
		want, not []string
	}{
		"JDK 17": {
			costly(17, ""), []string{zones, hotCards, higherBudget, lowerBudget, "Threshold=0", "Threshold=1\n"},
			[]string{off, smallCards, entries},
		},
		"JDK 27": {
			costly(27, ""),
			[]string{off, smallCards, ":NewSize=205m\n", "MaxNewSize=25m", "RegionSize=8m", "Threads=1"},
			[]string{zones, hotCards, "NewSize=409m", "Threads=4"},
		},
		"no workers": {costly(21, "G1ConcRefinementThreads=0"), []string{"Threads=2"}, []string{off, "Percent"}},
		"idle CPUs":  {costly(21, "ParallelGCThreads=8"), []string{"Threads=8", "Threads=4"}, nil},
		"only pauses": {
			withCost(21, result.Cost{StoppedShare: new(0.01)}), []string{lowerBudget}, []string{off, higherBudget},
		},
		"only workers": {
			withCost(21, result.Cost{WorkersShare: new(0.01)}), []string{off}, []string{lowerBudget, "MaxNewSize"},
		},
		"application":    {withCost(21, result.Cost{ApplicationShare: new(0.01)}), []string{off, "Threads=4"}, nil},
		"coarsened sets": {withCost(17, result.Cost{Coarsenings: new(uint64(1))}), []string{entries}, nil},
	} {
		labels := labelsOf(candidatesFor(c.run))
		for _, text := range slices.Concat(c.want, c.not) {
			if strings.Contains(labels, text) != slices.Contains(c.want, text) {
				t.Errorf("%s: wrong about %q in\n%s", name, text, labels)
			}
		}
	}

	cheap := result.Cost{StoppedShare: new(0.009), ApplicationShare: new(0.009), WorkersShare: new(0.009)}
	if !costsLittle(withCost(21, cheap)) {
		t.Error("costs under 1% start a search")
	}
	cheap.StoppedShareAtMost = new(0.01)
	if costsLittle(withCost(21, cheap)) {
		t.Error("the upper bound of the cost in pauses is not heeded")
	}
}

// Trials are found by the names of their directories, so these must stay as every release has made them.
func TestDirectoryNamesNeverChange(t *testing.T) {
	if got := given("-Xmn200m").dirName(); got != "try-Xmn200m-36d52b" {
		t.Error(got)
	}
	if given("-XX:+A").dirName() == given("-XX:-A").dirName() || (Candidate{}).dirName() != "base" {
		t.Error("two sides share a directory")
	}
}
