package tune

import (
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

func TestEachOptionIsTriedOnlyForTheCostsThatItCanLower(t *testing.T) {
	costs := map[string]result.Cost{
		"pauses":      {StoppedShare: new(0.01)},
		"application": {ApplicationShare: new(0.01)},
		"workers":     {WorkersThreads: new(0.01)},
		"coarse":      {CoarseShare: new(0.001)},
		// The workers' share of all CPUs counts before the number of CPUs that they use.
		"none": {
			WorkersShare: new(0.009), WorkersThreads: new(0.5), CoarseShare: new(0.0), Coarsenings: new(uint64(0)),
		},
	}
	const always, forRefining = "pauses application workers coarse none", "application workers"
	for _, c := range []struct {
		release             int
		flags, option, want string
	}{
		{17, "", "GreenZone", forRefining},
		{17, "", "G1ConcRSLogCacheSize", forRefining},
		{17, "", "G1RSetRegionEntries", "coarse"},
		{17, "G1UseAdaptiveConcRefinement=false", "+G1UseAdaptiveConcRefinement", always},
		{21, "", "-G1UseConcRefinement", forRefining},
		{21, "", "Percent=30\n", forRefining},
		{21, "", "Percent=3\n", "pauses"},
		{21, "", "MaxNewSize", "pauses"},
		{21, "", "RefinementThreads=1", forRefining},
		{21, "", "RefinementThreads=4", "application"},
		{21, "ParallelGCThreads=8", "RefinementThreads=4", always},
		{21, "G1ConcRefinementThreads=0", "RefinementThreads=2", always},
		{21, "", largerYoung, always},
		{21, "", tenureAtOnce, always},
		{21, "MaxTenuringThreshold=0", "Threshold=15", always},
		{21, "", "InBytes=128", always},
		{21, "", "InBytes=1024", always},
		{21, "", "RegionSize=8m", always},
	} {
		for name, cost := range costs {
			run := costly(c.release, c.flags)
			run.Cost = cost
			isTried := strings.Contains(labelsOf(candidatesFor(run)), c.option)
			if isTried != strings.Contains(c.want, name) {
				t.Errorf("%q for a cost in %s: tried is %v", c.option, name, isTried)
			}
		}
	}
}

func TestCombinationsHaveOneNameAndKnowTheirParts(t *testing.T) {
	a, b, c := turning(knobA, "a1", "a2"), turning(knobB, "b1", "b2"), turning(knobC, "c1")
	both := a.plus(b)
	if both.label() != b.plus(a).label() {
		t.Errorf("%q differs from %q", both.label(), b.plus(a).label())
	}
	if !a.isPartOf(both) || both.isPartOf(both) || c.isPartOf(both) || a.plus(c).isPartOf(both.plus(given("d"))) {
		t.Error("a part is not a combination's own, smaller set of changes")
	}
	for _, variant := range both.plus(c).bolderVariants() {
		if got := sortedLabels([]Candidate{variant}); got != "a2+b1+c1" && got != "a1+b2+c1" {
			t.Errorf("a bolder variant is %s", got)
		}
	}
}

func TestValuesThatAreTriedAtOnceStartWithTheBoldest(t *testing.T) {
	changes := []*change{{args: []string{"mild"}}, {args: []string{"bold"}}}
	if got := sortedLabels(allAtOnce(changes)); got != "bold mild" {
		t.Errorf("values that are tried at once come in the order %q", got)
	}
}
