package accum

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/recorded"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheJVMsSetUp(t *testing.T) {
	logged := accumulate(t, `
[0.001s] CardTable entry size: 1024
[0.001s] Using G1
[0.001s] Version: 21.0.10+7 (fastdebug)
[0.001s] CPUs: 8 total, 16 available
[0.001s] Heap Region Size: 4M
[0.001s] Heap Initial Capacity: 512M
[0.001s] Heap Max Capacity: 2G
[0.001s] Parallel Workers: 7
[0.001s] Concurrent Refinement Workers: 3
`+youngPause(1, 0, 1))
	recorded := accumulate(t, `
Recorded by g1refine: version=21.0.10+7 (fastdebug)
Recorded by g1refine: cpus=8
Recorded by g1refine: GCCardSizeInBytes=1024
Recorded by g1refine: G1HeapRegionSize=4194304
Recorded by g1refine: InitialHeapSize=536870912
Recorded by g1refine: ParallelGCThreads=7
Recorded by g1refine: G1ConcRefinementThreads=3
`+youngPause(1, 0, 1))
	for _, o := range []outcome{logged, recorded} {
		want(t, "the CPUs", o.Config.CPUs, 8)
		want(t, "the card size", o.Config.CardBytes, 1024)
		want(t, "the region size", o.Pauses.RegionMB, 4)
		want(t, "the initial heap", o.facts.InitialHeap.Pointer(), 512<<20)
		want(t, "the GC threads", o.Config.ParallelWorkers, 7)
		want(t, "the workers", &o.collections()[0].MaxWorkers, 3)
		if *o.JDK != "21.0.10+7" || *o.Build != "fastdebug" || !o.facts.HasWorkers {
			t.Errorf("JDK %s, a %s build", *o.JDK, *o.Build)
		}
	}
	if logged.facts.IsRecorded || !logged.facts.HasStart || !recorded.facts.IsRecorded || recorded.facts.HasStart {
		t.Errorf("%+v\n%+v", logged.facts, recorded.facts)
	}
	before15 := accumulate(t, "[0.001s] Heap region size: 2M\n"+youngPause(1, 0, 1))
	want(t, "the region size before JDK 15", before15.Pauses.RegionMB, 2)
}

func TestARecordingsFlagsReachTheResult(t *testing.T) {
	o := accumulate(t, flagLine("MaxGCPauseMillis=50")+flagLine("origin=MaxGCPauseMillis:environment")+
		flagLine("AlwaysPreTouch=false")+youngPause(1, 0, 1))
	wantEqual(t, "the set-up", o.Config, result.Config{
		HeapMB:      count(64),
		Flags:       map[string]string{"MaxGCPauseMillis": "50", "AlwaysPreTouch": "false"},
		FlagOrigins: map[string]string{"MaxGCPauseMillis": "environment"},
	})
	wantEqual(t, "pre-touching", o.Pauses.HeapPreTouched, new(false))
	o = accumulate(t, flagLine("AlwaysPreTouch=true")+youngPause(1, 0, 1))
	wantEqual(t, "pre-touching that is on", o.Pauses.HeapPreTouched, new(true))
}

func TestAFlagThatIsRecordedAgainHasItsLastValue(t *testing.T) {
	flags := func(value string) string {
		return flagLine("MaxGCPauseMillis="+value) + flagLine("G1UpdateBufferSize="+value) +
			flagLine("G1HeapRegionSize="+value)
	}
	o := accumulate(t, flags("128")+flags("512")+youngPause(1, 0, 1))
	wantEqual(t, "the goal", o.collections()[0].GoalMs, 512)
	wantEqual(t, "the size of a buffer", o.collections()[0].CardsPerBuffer, 512)
	want(t, "that of a region", o.facts.RegionBytes.Pointer(), 512)
}

func TestFixedZonesGetTheirBudgetFromTheRecordedFlags(t *testing.T) {
	o := accumulate(t, `
Recorded by g1refine: G1UseAdaptiveConcRefinement=false
Recorded by g1refine: MaxGCPauseMillis=50
Recorded by g1refine: G1RSetUpdatingPauseTimePercent=30
`+threads("Update RS", 4, 4)+youngPause(1, 3, 10))
	c := o.collections()[0]
	want(t, "the budget", c.BudgetMs.Pointer(), 50*0.3)
	want(t, "the goal", &c.GoalMs, 50)
	if !o.facts.HasFixedZones || *o.Pauses.CardBasis != result.CardBasisPhases {
		t.Errorf("%+v", o.facts)
	}
}

func TestMessageFormatsGiveTheReleasesTheDesignAndTheBacklogsUnit(t *testing.T) {
	// Each line is named after the releases that log it.
	var (
		of9To19  = initialZones
		of9To25  = lineAt(1, "Stopping 0")
		of10To13 = bufferSpan(1, 7)
		of14     = strings.Replace(unratedSpan(1, 0, 9), "\n", ", total refined cards: 9\n", 1)
		of14To19 = zonesCost
		of14To20 = lineAt(1, "GC(3) Adjust concurrent refinement thresholds (scanning the HCC expected to take "+
			"longer than Update RS time goal).Logged Cards Scan time goal: 0.00ms Scan HCC time: 0.02ms")
		of15To25 = workerTotals
		of18To19 = lineAt(1, "Deactivated worker 0, off threshold: 9, cards: 8, refined 600, rate 300.00c/ms")
		of20To25 = ratedSpan(1, 0, 10, 10)
		from20   = lineAt(1, "New pending cards target: 4")
		from26   = decisionOfJDK26
	)
	type setUp struct {
		first, last int // The last is 0 if there is none.
		design      result.Design
		unit        string
	}
	const zones, target, unknown = result.DesignZones, result.DesignTarget, result.DesignUnknown
	for log, wanted := range map[string]setUp{
		of10To13:            {10, 13, zones, "buffers"},
		activation(1, 0):    {10, 19, zones, ""},
		of14:                {14, 14, zones, "cards"},
		of14To20:            {14, 20, unknown, ""},
		of15To25:            {15, 25, unknown, ""},
		of20To25:            {20, 25, target, "cards"},
		from20:              {20, 0, unknown, ""},
		from26:              {26, 0, result.DesignSweeps, "cards"},
		of9To25 + of9To19:   {9, 19, zones, ""},
		of14To19 + of9To25:  {14, 19, zones, ""},
		of14To19 + of18To19: {18, 19, zones, "cards"},
		of14To19 + of14:     {14, 14, zones, "cards"},
		of14To20 + of20To25: {20, 20, target, "cards"},
		of20To25 + from20:   {20, 25, target, "cards"},
		from20 + of20To25:   {20, 25, target, "cards"},
		from20 + of15To25:   {20, 25, target, ""},
		from20 + from26:     {26, 0, result.DesignSweeps, "cards"},
		// A line that contradicts those before it is ignored.
		of14To19 + of20To25: {14, 19, zones, "cards"},
		of14To19 + of10To13: {14, 19, zones, "cards"},
		// Other lines narrow the releases, but say nothing of the design.
		lineAt(0, "Heap region size: 1M"): {9, 14, unknown, ""},
		threads("Update RS", 1, 1):        {9, 13, unknown, ""},
		threads("Log Buffers", 1, 1):      {14, 25, unknown, ""},
		wall("Merge Refinement Table", 1): {26, 0, unknown, ""},

		threads("Update RS", 1, 1) + activation(1, 0):   {10, 13, zones, ""},
		threads("Log Buffers", 1, 1) + activation(1, 0): {14, 19, zones, ""},
		threads("Log Buffers", 1, 1) + from20:           {20, 25, unknown, ""},
		wall("Merge Refinement Table", 1) + of15To25:    {26, 0, unknown, ""},
	} {
		o := accumulate(t, log)
		got := setUp{first: o.Releases.First, last: *calc.OrZero(o.Releases.Last), design: o.Design}
		if o.Backlog != nil {
			got.unit = *calc.OrZero(o.Backlog.Unit)
		}
		wantEqual(t, log, got, wanted)
	}
	wantEqual(t, "the releases without an end", accumulate(t, from20).Releases, result.Releases{First: 20})
}

func TestTheVersionGivesTheReleaseIfThatHasUnifiedLogging(t *testing.T) {
	type parts struct {
		jdk, build string
		releases   result.Releases
	}
	only := func(release int) result.Releases { return result.Releases{First: release, Last: &release} }
	byFormats := result.Releases{First: 20, Last: new(25)}
	for version, wanted := range map[string]parts{
		"21.0.10+7 (release)":     {"21.0.10+7", "release", only(21)},
		"17 (Vendor) (fastdebug)": {"17 (Vendor)", "fastdebug", only(17)},
		"20.0.2":                  {"20.0.2", "", only(20)},
		"27-ea":                   {"27-ea", "", only(27)},
		"9 (release)":             {"9", "release", only(9)},
		"8.0":                     {"8.0", "", byFormats},
		" (release)":              {"", "release", byFormats},
		"99999999999999999999":    {"99999999999999999999", "", byFormats},
	} {
		o := accumulate(t, flagLine("version="+version)+ratedSpan(1, 0, 10, 10))
		wantEqual(t, version, parts{*calc.OrZero(o.JDK), *calc.OrZero(o.Build), o.Releases}, wanted)
	}
}

func TestASizeTooLargeToHoldDoesNotWrapRound(t *testing.T) {
	facts := accumulate(t, `
[0.001s] Heap Region Size: 4M
[0.001s] Heap Region Size: 17179869185G
[0.001s] Heap Initial Capacity: 17179869185G
Recorded by g1refine: G1HeapRegionSize=large
`).facts
	want(t, "the region size", facts.RegionBytes.Pointer(), 4<<20)
	wantUnknown(t, "the initial heap", facts.InitialHeap.Pointer())
	before15 := accumulate(t, lineAt(0, "Heap region size: 17592186044417M")).facts
	want(t, "the region size before JDK 15", before15.RegionBytes.Pointer(), math.MaxUint32<<20)
}

func TestARecordingsStoresReachTheResult(t *testing.T) {
	blame := result.Blame{
		StoreSampling: result.StoreSampling{Seconds: 5, Cards: 900},
		Stores:        []result.Store{{Class: "Cache", Share: 0.75}, {Class: "Queue", Share: 0.25}},
	}
	o := accumulate(t, string(recorded.Lines(recorded.BlameFacts(&blame)...)))
	wantEqual(t, "the stores", o.Stores, blame.Stores)
	wantEqual(t, "their sampling", o.StoreSampling, &blame.StoreSampling)
}

func TestARecordingKeepsAtMost256FlagsAnd100Stores(t *testing.T) {
	var facts []recorded.Fact
	for i := range 300 {
		name := fmt.Sprint("Name", i)
		facts = append(facts, recorded.Flag{Name: name, Value: "1"}, recorded.Store{Class: name})
	}
	o := accumulate(t, string(recorded.Lines(facts...)))
	wantEqual(t, "the flags", len(o.Config.Flags), 256)
	wantEqual(t, "the stores", len(o.Stores), 100)
}

func TestOnlyFixedZonesWithAGoalHaveABudgetWithoutItsLine(t *testing.T) {
	budget := func(isAdaptive bool, goalMs int) *float64 {
		return collectionOf(t,
			flagLine(fmt.Sprint("G1UseAdaptiveConcRefinement=", isAdaptive)),
			flagLine(fmt.Sprint("MaxGCPauseMillis=", goalMs)),
			flagLine("G1RSetUpdatingPauseTimePercent=10"), threads("Update RS", 4, 4),
		).BudgetMs.Pointer()
	}
	want(t, "the budget of a short goal", budget(false, 5), 0.5)
	wantUnknown(t, "the budget without a goal", budget(false, 0))
	wantUnknown(t, "the budget of zones that adapt", budget(true, 5))
}
