package tune

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/jvmflags"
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

// given returns the candidate for the value of a --try.
func given(args string) Candidate {
	return Candidate{changes: []*change{{args: strings.Fields(args)}}}
}

// turning returns a candidate that turns a knob to the first of the values, and has the others as bolder ones.
func turning(knob jvmflags.Knob, values ...string) Candidate {
	var changes []*change
	for _, value := range values {
		changes = append(changes, &change{knob: knob, args: []string{value}})
	}
	return mildestFirst(changes)[0]
}

// Any knobs will do, as long as they differ from each other and from the young generation's size.
var knobA, knobB, knobC = jvmflags.ShrinkCards.Knob, jvmflags.GrowRegions.Knob, jvmflags.TenureSooner.Knob

// sortedLabels writes each candidate as its sorted arguments, joined by "+".
func sortedLabels(candidates []Candidate) string {
	var labels []string
	for _, c := range candidates {
		labels = append(labels, strings.Join(slices.Sorted(slices.Values(c.args())), "+"))
	}
	return strings.Join(labels, " ")
}

// ladders returns a line for each candidate: its arguments without "-XX:", and then those of each bolder step.
func ladders(candidates []Candidate) []string {
	var lines []string
	for _, c := range candidates {
		var steps []string
		for ch := c.changes[0]; ch != nil; ch = ch.bolder {
			steps = append(steps, strings.Join(ch.args, " "))
		}
		lines = append(lines, strings.ReplaceAll(strings.Join(steps, ", then "), "-XX:", ""))
	}
	return lines
}

// Every part of the cost is worth tuning here. The values are those of package jvmflags for a heap of 1,024 MB and a
// young generation of 50 MB.
func TestCandidatesComeLikeliestFirstWithTheirBolderSteps(t *testing.T) {
	const (
		growYoung   = "NewSize=205m, then NewSize=409m"
		shrinkYoung = "MaxNewSize=25m, then MaxNewSize=13m"
		raiseBudget = "G1RSetUpdatingPauseTimePercent=30, then G1RSetUpdatingPauseTimePercent=60"
		lowerBudget = "G1RSetUpdatingPauseTimePercent=3, then G1RSetUpdatingPauseTimePercent=1"
		growCache   = "G1ConcRSLogCacheSize=16, then G1ConcRSLogCacheSize=19"
		widestZones = "-G1UseAdaptiveConcRefinement G1ConcRefinementGreenZone=8192 " +
			"G1ConcRefinementYellowZone=24576 G1ConcRefinementRedZone=49152"
		widerZones = "-G1UseAdaptiveConcRefinement G1ConcRefinementGreenZone=512 " +
			"G1ConcRefinementYellowZone=1536 G1ConcRefinementRedZone=3072"
	)
	for name, c := range map[string]struct {
		run  *result.Run
		want []string
	}{
		"JDK 17 with idle CPUs": {
			costly(17, "G1ConcRefinementThreads=4 ParallelGCThreads=16"),
			[]string{
				"G1ConcRefinementThreads=16", "G1ConcRefinementThreads=8", "G1RSetRegionEntries=1024", growYoung,
				widestZones, widerZones, "MaxTenuringThreshold=0", "MaxTenuringThreshold=1", raiseBudget, lowerBudget,
				shrinkYoung, "G1ConcRefinementThreads=2, then G1ConcRefinementThreads=1", "G1HeapRegionSize=8m",
				growCache,
			},
		},
		"JDK 17 with fixed zones and no workers": {
			costly(17, "G1ConcRefinementThreads=0 G1UseAdaptiveConcRefinement=false MaxTenuringThreshold=0"),
			[]string{
				"G1ConcRefinementThreads=2", "G1RSetRegionEntries=1024", growYoung, "+G1UseAdaptiveConcRefinement",
				widestZones, widerZones, "MaxTenuringThreshold=15", shrinkYoung, "G1HeapRegionSize=8m", growCache,
			},
		},
		"JDK 20 with the user's own regions and threshold": {
			costly(20, "MaxTenuringThreshold=1 G1HeapRegionSize=4194304 SetByUser=G1HeapRegionSize"),
			[]string{
				growYoung, "+UnlockDiagnosticVMOptions -G1UseConcRefinement", "MaxTenuringThreshold=0", raiseBudget,
				"GCCardSizeInBytes=128", "MaxTenuringThreshold=15", lowerBudget, shrinkYoung,
				"G1ConcRefinementThreads=1", "G1ConcRefinementThreads=4", "GCCardSizeInBytes=1024",
				"G1HeapRegionSize=16m", "G1HeapRegionSize=1m", growCache,
			},
		},
		"JDK 27, which has no zones and no hot card cache": {
			costly(27, ""),
			[]string{
				growYoung, "+UnlockDiagnosticVMOptions -G1UseConcRefinement", "MaxTenuringThreshold=0",
				"MaxTenuringThreshold=1", raiseBudget, "GCCardSizeInBytes=128", lowerBudget, shrinkYoung,
				"G1ConcRefinementThreads=1", "G1ConcRefinementThreads=4", "GCCardSizeInBytes=1024",
				"G1HeapRegionSize=8m",
			},
		},
	} {
		c.run.Cost.ApplicationShare = new(0.1)
		c.run.Cost.Coarsenings = new(uint64(1))
		if got := ladders(candidatesFor(c.run)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestAPartOfTheCostIsWorthTuningFromOnePercent(t *testing.T) {
	under, at := new(0.0099), new(0.01)
	allUnder := result.Cost{StoppedShare: under, ApplicationShare: under, WorkersShare: under}
	for name, c := range map[string]struct {
		cost result.Cost
		want costs
	}{
		"nothing is known":        {result.Cost{}, costs{}},
		"all are under":           {allUnder, costs{}},
		"pauses":                  {result.Cost{StoppedShare: at}, costs{inPauses: true}},
		"pauses at most":          {result.Cost{StoppedShare: under, StoppedShareAtMost: at}, costs{inPauses: true}},
		"application threads":     {result.Cost{ApplicationShare: at}, costs{inApplication: true}},
		"workers":                 {result.Cost{WorkersShare: at}, costs{inWorkers: true}},
		"workers on unknown CPUs": {result.Cost{WorkersThreads: at}, costs{inWorkers: true}},
		"workers on many CPUs":    {result.Cost{WorkersShare: under, WorkersThreads: at}, costs{}},
	} {
		run := &result.Run{Cost: c.cost}
		if got := costsOf(run); got != c.want || costsLittle(run) != (c.want == costs{}) {
			t.Errorf("%s: got %+v, and costsLittle is %v", name, got, costsLittle(run))
		}
	}
}

func TestEachOptionIsTriedOnlyForTheCostsThatItCanLower(t *testing.T) {
	costs := map[string]result.Cost{
		"pauses":      {StoppedShare: new(0.01)},
		"application": {ApplicationShare: new(0.01)},
		"workers":     {WorkersThreads: new(0.01)},
		"coarse":      {CoarseShare: new(0.001)},
		"none":        {CoarseShare: new(0.0), Coarsenings: new(uint64(0))},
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
		{21, "G1ConcRefinementThreads=0", "-G1UseConcRefinement", "never"},
		{21, "G1ConcRefinementThreads=0", "Percent", "never"},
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
		{21, "G1HeapRegionSize=4194304 SetByUser=G1HeapRegionSize", "RegionSize=1m", always},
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

func TestACombinationListsItsChangesInTheOrderOfTheirKnobs(t *testing.T) {
	cards, regions := turning(jvmflags.KnobCardSize, "z"), turning(jvmflags.KnobRegionSize, "a")
	for _, both := range []Candidate{cards.plus(regions), regions.plus(cards)} {
		if got := both.label(); got != "z a" {
			t.Errorf("the label is %q", got)
		}
	}
}

func TestCandidatesCombineOnlyIfTheyShareNoKnob(t *testing.T) {
	a, b, c := turning(knobA, "a1"), turning(knobB, "b1"), turning(knobC, "c1")
	otherB := turning(knobB, "b2")
	if !a.plus(b).canAdd(c) || a.plus(b).canAdd(otherB) || otherB.canAdd(a.plus(b)) {
		t.Error("a knob may be turned twice, or a free one may not be turned")
	}
}

func TestTheOnlyOptionThatALargerYoungGenerationExcludesIsASmallerOne(t *testing.T) {
	candidates := candidatesFor(costly(21, ""))
	larger := candidates[0]
	excluded := filter(candidates[1:], func(c Candidate) bool { return !larger.canAdd(c) })
	if got := labelsOf(excluded); larger.label() != largerYoung || got != "-XX:MaxNewSize=25m\n" {
		t.Errorf("%s excludes\n%s", larger.label(), got)
	}
}

func TestAPartHasOnlySomeOfACombinationsChanges(t *testing.T) {
	a, b, c := turning(knobA, "a1"), turning(knobB, "b1"), turning(knobC, "c1")
	for _, row := range []struct {
		part, whole Candidate
		want        bool
	}{
		{a, a.plus(b), true},
		{a.plus(c), a.plus(b).plus(c), true},
		{a.plus(b), a.plus(b), false},
		{a.plus(b), a, false},
		{c, a.plus(b), false},
		{turning(knobA, "a2"), a.plus(b), false},
		{a.plus(c), a.plus(b).plus(given("d")), false},
	} {
		if got := row.part.isPartOf(row.whole); got != row.want {
			t.Errorf("%q in %q: got %v", row.part.label(), row.whole.label(), got)
		}
	}
}

func TestEachBolderVariantTakesOneChangeOneStepFurther(t *testing.T) {
	all := turning(knobA, "a1", "a2", "a3").plus(turning(knobB, "b1", "b2")).plus(turning(knobC, "c1"))
	if got := sortedLabels(append(all.bolderVariants(), all)); got != "a2+b1+c1 a1+b2+c1 a1+b1+c1" {
		t.Errorf("the variants and the candidate itself are %s", got)
	}
}

func TestAGivenCandidateHasFlagsOrAJDK(t *testing.T) {
	c, err := ParseCandidate(t.Context(), " -Xmn200m \t -Da ")
	if err != nil || !reflect.DeepEqual(c, given("-Xmn200m -Da")) {
		t.Errorf("got %q, %v", c.label(), err)
	}
	for text, want := range map[string]string{
		" ":              "it has no flag and no JDK",
		"-Da XX:+Typo 1": `"XX:+Typo 1" is neither a JVM option nor the path of a JDK`,
	} {
		if _, err := ParseCandidate(t.Context(), text); fmt.Sprint(err) != want {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAVersionLosesItsBuildAndItsSuffix(t *testing.T) {
	for version, want := range map[string]string{"21.0.10+7-LTS": "21.0.10", "27-ea+5": "27", "17": "17", "+7": ""} {
		if got := withoutBuild(version); got != want {
			t.Errorf("%s: got %q, want %q", version, got, want)
		}
	}
}

func TestAnotherJDKReplacesJavaAndComesFirstInThePath(t *testing.T) {
	ourPath := filepath.Join("our", "bin")
	t.Setenv("PATH", ourPath)
	other := &jdk{launcher: filepath.Join("home", "bin", "java")}
	wantPath := filepath.Join("home", "bin") + string(os.PathListSeparator) + ourPath
	wantEnv := []string{"JAVA_HOME=home", "PATH=" + wantPath}
	for program, want := range map[string]string{
		"/usr/bin/java": other.launcher, "java.exe": other.launcher, "./test.sh": "./test.sh", "rxjava": "rxjava",
	} {
		original := []string{program, "x"}
		command, env := other.adapt(original)
		if !slices.Equal(command, []string{want, "x"}) || !slices.Equal(env, wantEnv) || original[0] != program {
			t.Errorf("%s became %q with %q, and the original is now %q", program, command, env, original)
		}
	}
}
