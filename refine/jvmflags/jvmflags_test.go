package jvmflags

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/result"
)

// recording returns a run of a JVM with 2 CPUs and a heap of 1 GB, of which 200 MB are live and 50 MB young.
// changes has the flags that differ, as name=value.
func recording(release int, changes string) *result.Run {
	flags := map[string]string{
		"NewSize": "1363144", "MaxNewSize": "643825664", "InitialHeapSize": "1073741824", "MaxHeapSize": "1073741824",
		"G1HeapRegionSize": "1048576", "G1ConcRefinementThreads": "2", "ParallelGCThreads": "2",
	}
	for change := range strings.FieldsSeq(changes) {
		name, value, _ := strings.Cut(change, "=")
		flags[name] = value
	}
	run := &result.Run{
		Releases: result.Releases{First: release, Last: &release},
		Pauses:   &result.Pauses{YoungMB: new(50.0), LiveMB: new(200.0)},
	}
	run.Config.SetStoredFlags(flags)
	return run
}

// steps returns the arguments for each of an option's values, with " | " between the values.
func steps(option *Option, jvm JVM) string {
	var all []string
	for _, value := range option.Values(jvm) {
		all = append(all, strings.ReplaceAll(strings.Join(option.Args(jvm, value), " "), "-XX:", ""))
	}
	return strings.Join(all, " | ")
}

func TestOptionsSuitTheJVM(t *testing.T) {
	const (
		pinnedAt24  = "NewSize=25165824 MaxNewSize=25165824 SetByUser=NewSize,MaxNewSize"
		pinnedAt100 = "NewSize=104857600 MaxNewSize=104857600 SetByUser=NewSize,MaxNewSize"
		unlock      = "+UnlockDiagnosticVMOptions "
	)
	for _, c := range []struct {
		option  *Option
		release int
		flags   string
		want    string
	}{
		// 20% of 1,024 MB is 204.8, and 40% is 409.6.
		{GrowYoung, 21, "", "NewSize=205m | NewSize=409m"},
		{GrowYoung, 21, pinnedAt24, "NewSize=205m MaxNewSize=205m | NewSize=409m MaxNewSize=409m"},
		{GrowYoung, 21, "NewSize=157286400 SetByUser=NewSize", "NewSize=300m | NewSize=409m"},
		// 1.3 times 314 MB is under 409, and 1.3 times 315 MB is over.
		{GrowYoung, 21, "NewSize=329252864 SetByUser=NewSize", "NewSize=409m"},
		{GrowYoung, 21, "NewSize=330301440 SetByUser=NewSize", ""},
		// 205 MB is 60% of 341.7 MB.
		{GrowYoung, 21, "InitialHeapSize=67108864", "NewSize=205m -Xms341m | NewSize=409m -Xms681m"},
		{ShrinkYoung, 21, "", "MaxNewSize=25m | MaxNewSize=13m"},
		{ShrinkYoung, 21, pinnedAt100, "NewSize=50m MaxNewSize=50m | NewSize=25m MaxNewSize=25m"},
		{ShrinkYoung, 21, "G1HeapRegionSize=8388608", ""},
		{TenureSooner, 21, "", "MaxTenuringThreshold=1 | MaxTenuringThreshold=0"},
		{TenureSooner, 21, "MaxTenuringThreshold=1", "MaxTenuringThreshold=0"},
		{TenureSooner, 21, "MaxTenuringThreshold=0", ""},
		{TenureLater, 21, "MaxTenuringThreshold=14", "MaxTenuringThreshold=15"},
		{TenureLater, 21, "", ""},
		{RaiseBudget, 21, "", "G1RSetUpdatingPauseTimePercent=30 | G1RSetUpdatingPauseTimePercent=60"},
		{RaiseBudget, 21, "G1RSetUpdatingPauseTimePercent=60", ""},
		{RaiseBudget, 17, "G1UseAdaptiveConcRefinement=false", ""},
		{LowerBudget, 21, "", "G1RSetUpdatingPauseTimePercent=3 | G1RSetUpdatingPauseTimePercent=1"},
		{LowerBudget, 21, "G1UseConcRefinement=false", ""},
		{StopRefining, 20, "", unlock + "-G1UseConcRefinement"},
		{StopRefining, 19, "", ""},
		{EnableWorkers, 17, "G1ConcRefinementThreads=0", "G1ConcRefinementThreads=2"},
		{EnableWorkers, 21, "G1UseConcRefinement=false", unlock + "+G1UseConcRefinement G1ConcRefinementThreads=2"},
		{EnableWorkers, 21, "", ""},
		{AddWorkers, 21, "ParallelGCThreads=7", "G1ConcRefinementThreads=4 | G1ConcRefinementThreads=7"},
		{AddWorkers, 21, "", "G1ConcRefinementThreads=4"},
		{RemoveWorkers, 21, "G1ConcRefinementThreads=9", "G1ConcRefinementThreads=4 | G1ConcRefinementThreads=2"},
		{RemoveWorkers, 21, "G1ConcRefinementThreads=1", ""},
		// 1 GB is 2,097,152 cards, or 8,192 buffers.
		{WidenZones, 19, "", "-G1UseAdaptiveConcRefinement G1ConcRefinementGreenZone=512 " +
			"G1ConcRefinementYellowZone=1536 G1ConcRefinementRedZone=3072 | -G1UseAdaptiveConcRefinement " +
			"G1ConcRefinementGreenZone=8192 G1ConcRefinementYellowZone=24576 G1ConcRefinementRedZone=49152"},
		{WidenZones, 20, "", ""},
		{FreeZones, 17, "G1UseAdaptiveConcRefinement=false", "+G1UseAdaptiveConcRefinement"},
		{ShrinkCards, 18, "", "GCCardSizeInBytes=128"},
		{ShrinkCards, 17, "", ""},
		{GrowCards, 21, "GCCardSizeInBytes=1024", ""},
		{GrowRegions, 21, "", "G1HeapRegionSize=8m"},
		{GrowRegions, 21, "G1HeapRegionSize=4194304", "G1HeapRegionSize=16m"}, // 64 regions
		{GrowRegions, 21, "G1HeapRegionSize=16777216", ""},
		{ShrinkRegions, 21, "G1HeapRegionSize=16777216 SetByUser=G1HeapRegionSize", "G1HeapRegionSize=4m"},
		{ShrinkRegions, 21, "G1HeapRegionSize=16777216", ""},
		{GrowRememberedSets, 17, "", "G1RSetRegionEntries=1024"},
		{GrowRememberedSets, 17, "G1HeapRegionSize=2097152", ""}, // 512 regions, and 512 entries by default
		{GrowRememberedSets, 18, "", ""},
		{GrowHotCardCache, 20, "", "G1ConcRSLogCacheSize=16 | G1ConcRSLogCacheSize=19"},
		{GrowHotCardCache, 21, "", ""},
	} {
		if got := steps(c.option, Describe(recording(c.release, c.flags))); got != c.want {
			t.Errorf("%s on JDK %d with %q:\n got %s\nwant %s", c.option.ID, c.release, c.flags, got, c.want)
		}
	}
}

func TestTheYoungGenerationLeavesRoomForLiveData(t *testing.T) {
	jvm := Describe(recording(21, ""))
	jvm.LiveMB = 700 // 85% of 1,024 MB is 870.4.
	if got := steps(GrowYoung, jvm); got != "NewSize=170m" {
		t.Error(got)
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

func TestParseArg(t *testing.T) {
	for arg, want := range map[string]string{
		"-Xmn2g": "[{NewSize 2g} {MaxNewSize 2g}]", "-Xms1m": "[{InitialHeapSize 1m}]", "-Xmx9": "[{MaxHeapSize 9}]",
		"-XX:A=b=c": "[{A b=c}]", "-XX:+A": "[{A true}]", "-XX:-A": "[{A false}]", "-XX:A": "[]", "-Dx=1": "[]",
	} {
		if got := fmt.Sprint(ParseArg(arg)); got != want {
			t.Errorf("%s: got %s, want %s", arg, got, want)
		}
	}
	for text, want := range map[string]float64{"2k": 2048, "3M": 3 << 20, "1g": 1 << 30, "1T": 1 << 40, "12.5": 12.5} {
		if got, ok := (Setting{Value: text}).Number(); !ok || got != want {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
	for _, text := range []string{"", "true", "1.5g", "NaN", "m"} {
		if _, ok := (Setting{Value: text}).Number(); ok {
			t.Errorf("%q is taken for a number", text)
		}
	}
}

func TestAYoungSizeFromTheEnvironmentIsIgnoredUpTo25(t *testing.T) {
	for release, isHeeded := range map[int]bool{25: false, 26: true} {
		run := recording(release, "SetByUser=NewSize,NewRatio")
		run.Config.FlagOrigins = map[string]string{"NewSize": "environment", "NewRatio": "command line"}
		flags := Of(run)
		if flags.IsSetByUser(NewSize) != isHeeded || (flags.OverriddenBy(NewRatio) == NewSize) != isHeeded {
			t.Errorf("JDK %d ignores %v", release, flags.Ignored())
		}
	}
}

func TestSetByUserIsNoFlagButKeepsItsJSONMember(t *testing.T) {
	for _, stored := range []string{`"flags":{"A":"1","SetByUser":"A,B"}`, `"flags":{"SetByUser":""}`, `"flags":null`} {
		var config result.Config
		if err := json.Unmarshal([]byte("{"+stored+"}"), &config); err != nil {
			t.Fatal(err)
		}
		again, err := json.Marshal(config)
		if _, isFlag := config.Flags["SetByUser"]; err != nil || isFlag || !strings.Contains(string(again), stored) {
			t.Errorf("%s became %s with the flags %v: %v", stored, again, config.Flags, err)
		}
	}
}
