package jvmflags

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/g1refine/g1refine/refine/result"
)

func TestAJVMIsDescribedByItsFlagsOrElseByItsLogOrElseByDefaults(t *testing.T) {
	logged := func(flags string) *result.Run {
		run := withFlags(19, flags)
		run.Config.HeapMB = new(uint64(900))
		run.Config.CardBytes = new(uint64(256))
		run.Config.ParallelWorkers = new(uint64(6))
		run.Config.RefinementWorkers = new(uint64(5))
		run.Pauses = &result.Pauses{RegionMB: new(2.0), YoungMB: new(50.0), LiveMB: new(200.0)}
		return run
	}
	byDefault := JVM{CardBytes: 512, CPUs: 1, Workers: 1, BudgetPercent: 10}
	for name, c := range map[string]struct {
		run  *result.Run
		want JVM
	}{
		"nothing":           {&result.Run{}, byDefault},
		"pauses of no size": {&result.Run{Pauses: &result.Pauses{}}, byDefault},
		"a worker for each CPU": {
			withFlags(21, "ParallelGCThreads=8"), JVM{CardBytes: 512, CPUs: 8, Workers: 8, BudgetPercent: 10},
		},
		"a log": {logged(""), JVM{
			HeapMB: 900, MeasuredYoungMB: 50, LiveMB: 200, RegionMB: 2, CardBytes: 256,
			CPUs: 6, Workers: 5, BudgetPercent: 10,
		}},
		"a recording": {
			logged(megabytes(MaxHeapSize, 1024) + megabytes(InitialHeapSize, 64) + megabytes(G1HeapRegionSize, 1) +
				"GCCardSizeInBytes=128 ParallelGCThreads=3 G1ConcRefinementThreads=0 " +
				"G1RSetUpdatingPauseTimePercent=25 G1UseAdaptiveConcRefinement=false"),
			JVM{
				HeapMB: 1024, InitialHeapMB: 64, MeasuredYoungMB: 50, LiveMB: 200, RegionMB: 1, CardBytes: 128,
				CPUs: 3, BudgetPercent: 25, IsRefinementOff: true, HasFixedZones: true,
			},
		},
	} {
		if diff := cmp.Diff(c.want, Describe(c.run), cmpopts.IgnoreTypes(Flags{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// megabytes returns a flag as [withFlags] takes it, with a space after it.
func megabytes(name Name, size int) string { return fmt.Sprintf("%s=%d ", name, size*1024*1024) }

// usualJVM returns a JVM with 2 CPUs and a heap of 1 GB in regions of 1 MB, of which 200 MB are live and 50 MB young.
// changes has the flags that differ, as name=value.
func usualJVM(release int, changes string) JVM {
	usual := megabytes(NewSize, 1) + megabytes(MaxNewSize, 614) + megabytes(G1HeapRegionSize, 1) +
		megabytes(InitialHeapSize, 1024) + megabytes(MaxHeapSize, 1024) + "ParallelGCThreads=2 "
	run := withFlags(release, usual+changes)
	run.Pauses = &result.Pauses{YoungMB: new(50.0), LiveMB: new(200.0)}
	return Describe(run)
}

func TestEachOptionHasItsIDItsKnobAndItsEffectOnPauses(t *testing.T) {
	lengthenPauses := []*Option{GrowYoung, RaiseBudget, WidenZones, GrowHotCardCache}
	for knob, options := range map[Knob]map[string]*Option{
		"young":    {"grow-young": GrowYoung, "shrink-young": ShrinkYoung},
		"tenuring": {"tenure-sooner": TenureSooner, "tenure-later": TenureLater},
		"refining": {
			"raise-budget": RaiseBudget, "lower-budget": LowerBudget, "stop-refining": StopRefining,
			"widen-zones": WidenZones, "free-zones": FreeZones,
		},
		"workers": {
			"enable-workers": EnableWorkers, "add-workers": AddWorkers, "remove-workers": RemoveWorkers,
		},
		"cards":           {"shrink-cards": ShrinkCards, "grow-cards": GrowCards},
		"regions":         {"grow-regions": GrowRegions, "shrink-regions": ShrinkRegions},
		"remembered sets": {"grow-remembered-sets": GrowRememberedSets},
		"hot cards":       {"grow-hot-card-cache": GrowHotCardCache},
	} {
		for id, o := range options {
			if o.ID != id || o.Knob != knob || o.LengthensPauses != slices.Contains(lengthenPauses, o) {
				t.Errorf("%s: %+v", id, o)
			}
			if o.TradeOff == "" || o.LengthensPauses != strings.HasSuffix(o.TradeOff, "pauses get longer") {
				t.Errorf("%s has the trade-off %q", id, o.TradeOff)
			}
		}
	}
}

// checkSteps compares the arguments for each of an option's values. They are written without "-XX:", and with " | "
// between the values. If want is "", the option must not apply.
func checkSteps(t *testing.T, name string, option *Option, jvm JVM, want string) {
	t.Helper()
	text := func(args []string) string { return strings.ReplaceAll(strings.Join(args, " "), "-XX:", "") }
	var steps []string
	for _, value := range option.Values(jvm) {
		steps = append(steps, text(option.Args(jvm, value)))
	}
	if got := strings.Join(steps, " | "); got != want {
		t.Errorf("%s with %s:\n got %s\nwant %s", option.ID, name, got, want)
	}
	wantFirst, _, _ := strings.Cut(want, " | ")
	first, applies := text(option.FirstArgs(jvm)), option.AppliesTo(jvm)
	if first != wantFirst || applies != (want != "") {
		t.Errorf("%s with %s: the first step is %q, and AppliesTo is %v", option.ID, name, first, applies)
	}
}

// stepsCase is an option, the release and the changes for [usualJVM], and the steps for [checkSteps].
type stepsCase struct {
	option  *Option
	release int
	changes string
	want    string
}

func checkCases(t *testing.T, cases []stepsCase) {
	t.Helper()
	for _, c := range cases {
		name := fmt.Sprintf("JDK %d and %q", c.release, c.changes)
		checkSteps(t, name, c.option, usualJVM(c.release, c.changes), c.want)
	}
}

// leastYoung returns the flags of a user who has set NewSize.
func leastYoung(mb int) string { return megabytes(NewSize, mb) + "SetByUser=NewSize " }

func TestTheYoungSizeIsTheMeasuredOneOrTheUsersMinimumIfThatFitsTheHeap(t *testing.T) {
	for changes, want := range map[string]float64{
		megabytes(NewSize, 80): 50,
		leastYoung(40):         50,
		leastYoung(80):         80,
		leastYoung(80) + megabytes(InitialHeapSize, 70): 70,
		leastYoung(80) + megabytes(InitialHeapSize, 1):  50,
		leastYoung(80) + "InitialHeapSize=unknown":      80,
	} {
		if got := usualJVM(21, changes).YoungMB(); got != want {
			t.Errorf("%s: got %v, want %v", changes, got, want)
		}
	}
	if got := Describe(withFlags(21, leastYoung(80))).YoungMB(); got != 0 {
		t.Errorf("without a collection: got %v, want 0", got)
	}
}

func TestTheYoungGenerationDoublesWithinTwentyToFortyPercentOfTheHeap(t *testing.T) {
	for name, c := range map[string]struct {
		youngMB, liveMB float64
		want            string
	}{
		// 20% of 2,601 MB is 520.2, 40% is 1,040.4, and 85% is 2,210.85.
		"a small one":              {1, 200, "NewSize=521m | NewSize=1040m"},
		"a larger one":             {300.1, 200, "NewSize=601m | NewSize=1040m"},
		"room to grow by 30%":      {800, 200, "NewSize=1040m"},
		"less room":                {800.1, 200, ""},
		"little room beside data":  {50, 2000, "NewSize=210m"},
		"one that is not measured": {0, 200, ""},
	} {
		checkSteps(t, name, GrowYoung, JVM{HeapMB: 2601, MeasuredYoungMB: c.youngMB, LiveMB: c.liveMB}, c.want)
	}
}

func TestALargerYoungGenerationRaisesTheLimitsThatWouldHoldItBack(t *testing.T) {
	mostYoung := func(mb int) string { return megabytes(MaxNewSize, mb) + "SetByUser=MaxNewSize" }
	// 20% of 1,024 MB is 204.8, and 40% is 409.6. 205 MB is 60% of 341.7 MB, and 409 MB is 60% of 681.7 MB.
	checkCases(t, []stepsCase{
		{GrowYoung, 21, megabytes(MaxNewSize, 24), "NewSize=205m | NewSize=409m"},
		{GrowYoung, 21, mostYoung(205), "NewSize=205m MaxNewSize=205m | NewSize=409m MaxNewSize=409m"},
		{GrowYoung, 21, mostYoung(206), "NewSize=205m | NewSize=409m MaxNewSize=409m"},
		{GrowYoung, 21, megabytes(InitialHeapSize, 340), "NewSize=205m -Xms341m | NewSize=409m -Xms681m"},
		{GrowYoung, 21, megabytes(InitialHeapSize, 341), "NewSize=205m | NewSize=409m -Xms681m"},
		{GrowYoung, 21, leastYoung(150), "NewSize=300m | NewSize=409m"},
	})
}

func TestTheInitialHeapStopsOneRoundingShortOfTheMaximum(t *testing.T) {
	for regionMB, want := range map[float64]string{1: "-Xms1022m", 8: "-Xms1016m"} {
		got := GrowYoung.Args(JVM{HeapMB: 1024, InitialHeapMB: 1, RegionMB: regionMB}, 900)
		if !slices.Equal(got, []string{"-XX:NewSize=900m", want}) {
			t.Errorf("with regions of %v MB: got %q, want %s", regionMB, got, want)
		}
	}
}

// The JVM rounds -Xmx up to a whole region, and refuses an -Xms over the -Xmx that it was given.
func TestTheInitialHeapNeverExceedsXmx(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		xmxMB, regionMB := 16+random.IntN(1<<random.IntN(14)), 1<<random.IntN(6)
		roundingMB := max(2, regionMB)
		heapMB := (xmxMB + roundingMB - 1) / roundingMB * roundingMB
		jvm := JVM{HeapMB: float64(heapMB), RegionMB: float64(regionMB), InitialHeapMB: 1, MeasuredYoungMB: 1}
		for _, youngMB := range append(GrowYoung.Values(jvm), jvm.HeapMB) {
			for _, arg := range GrowYoung.Args(jvm, youngMB) {
				setting := ParseArg(arg)[0]
				if bytes, _ := setting.Number(); setting.Name == InitialHeapSize && bytes > float64(xmxMB*Megabyte) {
					t.Fatalf("%s with -Xmx%dm and regions of %d MB", arg, xmxMB, regionMB)
				}
			}
		}
	}
}

func TestTheYoungGenerationHalvesIfItHasEightRegions(t *testing.T) {
	checkCases(t, []stepsCase{
		{ShrinkYoung, 21, megabytes(NewSize, 40), "MaxNewSize=25m | MaxNewSize=13m"},
		{ShrinkYoung, 21, leastYoung(25), "MaxNewSize=25m | NewSize=13m MaxNewSize=13m"},
		{ShrinkYoung, 21, leastYoung(100), "NewSize=50m MaxNewSize=50m | NewSize=25m MaxNewSize=25m"},
	})
	for _, c := range []struct {
		youngMB, regionMB float64
		want              string
	}{
		{32, 4, "MaxNewSize=16m | MaxNewSize=8m"},
		{31.9, 4, ""},
		{33, 4, "MaxNewSize=17m | MaxNewSize=8m"},
		// A region of unknown size counts as 1 MB, which is the least.
		{8, 0, "MaxNewSize=4m | MaxNewSize=2m"},
		{7.9, 0, ""},
	} {
		checkSteps(t, fmt.Sprint(c), ShrinkYoung, JVM{MeasuredYoungMB: c.youngMB, RegionMB: c.regionMB}, c.want)
	}
}

func TestTheTenuringThresholdGoesDownToZeroOrBackToItsDefault(t *testing.T) {
	checkCases(t, []stepsCase{
		{TenureSooner, 21, "", "MaxTenuringThreshold=1 | MaxTenuringThreshold=0"},
		{TenureSooner, 21, "MaxTenuringThreshold=2", "MaxTenuringThreshold=1 | MaxTenuringThreshold=0"},
		{TenureSooner, 21, "MaxTenuringThreshold=1", "MaxTenuringThreshold=0"},
		{TenureSooner, 21, "MaxTenuringThreshold=0", ""},
		{TenureLater, 21, "MaxTenuringThreshold=14", "MaxTenuringThreshold=15"},
		{TenureLater, 21, "", ""},
	})
}

func TestTheBudgetChangesThreefoldBetweenOneAndSixtyPercent(t *testing.T) {
	const budget = "G1RSetUpdatingPauseTimePercent="
	checkCases(t, []stepsCase{
		{RaiseBudget, 21, "", budget + "30 | " + budget + "60"},
		{RaiseBudget, 21, budget + "1", budget + "10 | " + budget + "60"},
		{RaiseBudget, 21, budget + "59", budget + "60"},
		{RaiseBudget, 21, budget + "60", ""},
		{RaiseBudget, 17, "G1UseAdaptiveConcRefinement=false", ""},
		{LowerBudget, 21, "", budget + "3 | " + budget + "1"},
		{LowerBudget, 21, budget + "20", budget + "7 | " + budget + "1"},
		{LowerBudget, 21, budget + "2", budget + "1"},
		{LowerBudget, 21, budget + "1.2", budget + "1"},
		{LowerBudget, 21, budget + "1", ""},
		{LowerBudget, 21, "G1UseConcRefinement=false", ""},
	})
}

func TestWorkersAreStoppedStartedDoubledOrHalved(t *testing.T) {
	const (
		workers = "G1ConcRefinementThreads="
		off     = "G1UseConcRefinement=false "
		unlock  = "+UnlockDiagnosticVMOptions "
	)
	checkCases(t, []stepsCase{
		{StopRefining, 20, "", unlock + "-G1UseConcRefinement"},
		{StopRefining, 20, off, ""},
		{StopRefining, 19, "", ""},
		{EnableWorkers, 17, workers + "0", workers + "2"},
		{EnableWorkers, 17, "ParallelGCThreads=0", workers + "1"},
		{EnableWorkers, 21, off, unlock + "+G1UseConcRefinement " + workers + "2"},
		{EnableWorkers, 21, workers + "1", ""},
		{AddWorkers, 21, workers + "3 ParallelGCThreads=7", workers + "6 | " + workers + "7"},
		{AddWorkers, 21, workers + "6 ParallelGCThreads=7", workers + "7"},
		{AddWorkers, 21, "ParallelGCThreads=7", workers + "14"},
		{AddWorkers, 21, off, ""},
		{RemoveWorkers, 21, workers + "23", workers + "11 | " + workers + "5"},
		{RemoveWorkers, 21, workers + "8", workers + "4 | " + workers + "2"},
		{RemoveWorkers, 21, workers + "2", workers + "1"},
		{RemoveWorkers, 21, workers + "1", ""},
		{RemoveWorkers, 21, off, ""},
	})
}

func TestZonesAreWidenedUntilTheyHoldTheWholeHeapOrAreFreed(t *testing.T) {
	zones := func(green, yellow, red int) string {
		return fmt.Sprintf("-G1UseAdaptiveConcRefinement G1ConcRefinementGreenZone=%d "+
			"G1ConcRefinementYellowZone=%d G1ConcRefinementRedZone=%d", green, yellow, red)
	}
	checkCases(t, []stepsCase{
		// 1 GB is 2,097,152 cards, or 8,192 buffers. The first step is a sixteenth of that.
		{WidenZones, 19, "", zones(512, 1536, 3072) + " | " + zones(8192, 24576, 49152)},
		// It is 1,048,576 larger cards, or 1,048.6 larger buffers. 3 x 1,049 is 3,147, and a sixteenth is 196.7.
		{
			WidenZones, 19, "GCCardSizeInBytes=1024 G1UpdateBufferSize=1000",
			zones(66, 197, 394) + " | " + zones(1049, 3147, 6294),
		},
		// A card of no size counts as a byte, so 1 MB is 4,096 buffers.
		{
			WidenZones, 19, megabytes(MaxHeapSize, 1) + "GCCardSizeInBytes=0",
			zones(256, 768, 1536) + " | " + zones(4096, 12288, 24576),
		},
		{WidenZones, 19, "MaxHeapSize=unknown", ""},
		{WidenZones, 20, "", ""},
		{FreeZones, 17, "G1UseAdaptiveConcRefinement=false", "+G1UseAdaptiveConcRefinement"},
		{FreeZones, 17, "", ""},
	})
}

func TestCardsGoToTheirSmallestOrLargestSizeFromJDK18(t *testing.T) {
	checkCases(t, []stepsCase{
		{ShrinkCards, 18, "GCCardSizeInBytes=256", "GCCardSizeInBytes=128"},
		{ShrinkCards, 18, "GCCardSizeInBytes=128", ""},
		{ShrinkCards, 17, "", ""},
		{GrowCards, 18, "", "GCCardSizeInBytes=1024"},
		{GrowCards, 18, "GCCardSizeInBytes=1024", ""},
		{GrowCards, 17, "", ""},
	})
}

// regions returns the flags for a heap and its regions.
func regions(heapMB, regionMB int) string {
	return megabytes(MaxHeapSize, heapMB) + megabytes(G1HeapRegionSize, regionMB)
}

func TestRegionsGrowEightfoldWhileSixtyFourFitAndShrinkOnlyIfTheUserChoseThem(t *testing.T) {
	const chosen = "SetByUser=G1HeapRegionSize"
	checkCases(t, []stepsCase{
		{GrowRegions, 21, regions(1024, 1), "G1HeapRegionSize=8m"},
		{GrowRegions, 21, regions(1024, 4), "G1HeapRegionSize=16m"},
		{GrowRegions, 21, regions(1023, 4), "G1HeapRegionSize=8m"},
		{GrowRegions, 21, regions(1024, 16), ""},
		{GrowRegions, 21, regions(32768, 16), "G1HeapRegionSize=32m"},
		{GrowRegions, 21, regions(1024, 0), ""},
		{ShrinkRegions, 21, regions(1024, 32) + chosen, "G1HeapRegionSize=8m"},
		{ShrinkRegions, 21, regions(1024, 4) + chosen, "G1HeapRegionSize=1m"},
		{ShrinkRegions, 21, regions(1024, 2) + chosen, ""},
		{ShrinkRegions, 21, regions(1024, 32), ""},
	})
}

// By default a remembered set has 256 entries for regions of 1 MB, and 768 for regions of 4 MB.
func TestRememberedSetsGetAnEntryForEveryRegionUpToJDK17(t *testing.T) {
	checkCases(t, []stepsCase{
		{GrowRememberedSets, 17, regions(257, 1), "G1RSetRegionEntries=257"},
		{GrowRememberedSets, 17, regions(256, 1), ""},
		{GrowRememberedSets, 17, regions(4*768+1, 4), "G1RSetRegionEntries=769"},
		{GrowRememberedSets, 17, regions(4*768, 4), ""},
		{GrowRememberedSets, 17, regions(1024, 0), ""},
		{GrowRememberedSets, 17, "G1RSetRegionEntries=1023", "G1RSetRegionEntries=1024"},
		{GrowRememberedSets, 17, "G1RSetRegionEntries=1024", ""},
		{GrowRememberedSets, 18, "", ""},
	})
}

func TestASmallHotCardCacheGrowsUpToJDK20(t *testing.T) {
	checkCases(t, []stepsCase{
		{GrowHotCardCache, 20, "G1ConcRSLogCacheSize=15", "G1ConcRSLogCacheSize=16 | G1ConcRSLogCacheSize=19"},
		{GrowHotCardCache, 20, "G1ConcRSLogCacheSize=16", ""},
		{GrowHotCardCache, 21, "", ""},
	})
}
