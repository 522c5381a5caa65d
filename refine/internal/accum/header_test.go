package accum

import (
	"fmt"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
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

func TestMessageFormatsNarrowTheReleases(t *testing.T) {
	const row = " (ms): Min: 1.0, Avg: 1.0, Max: 1.0, Diff: 0.0, Sum: 2.0, Workers: 2\n"
	const rate = "[1.000s] Deactivated worker 0, cards: 8, refined 10, rate 10.00c/ms\n"
	const buffers = "[1.000s] Deactivated worker 0, off threshold: 4, current: 2, processed: 7\n"
	for _, c := range []struct {
		log, releases string
		design        result.Design
	}{
		{rate, "20 to 25", result.DesignTarget},
		{buffers, "10 to 13", result.DesignZones},
		{rate + buffers, "20 to 25", result.DesignTarget},
		{"[0.001s] Version: 21.0.10+7 (release)\n" + rate, "21 to 21", result.DesignTarget},
		{"[1.000s] Concurrent refinement rate: 4.00 cards/ms\n", "15 to 25", result.DesignUnknown},
		{"[1.000s] New pending cards target: 4\n", "20 to 0", result.DesignUnknown},
		{"[0.001s] Heap region size: 1M\n" + youngPause(1, 0, 1), "9 to 14", result.DesignUnknown},
		{"[1.000s] Concurrent Refine Cycle 4.000ms\n", "26 to 0", result.DesignSweeps},
		{"[1.000s] GC(1) Update RS" + row, "9 to 13", result.DesignUnknown},
		{"[1.000s] GC(1) Log Buffers" + row, "14 to 25", result.DesignUnknown},
	} {
		o := accumulate(t, c.log)
		got := fmt.Sprintf("%d to %d", o.Releases.First, *calc.OrZero(o.Releases.Last))
		if got != c.releases || o.Design != c.design {
			t.Errorf("%sgives JDK %s and the design %s, want %s and %s", c.log, got, o.Design, c.releases, c.design)
		}
	}
}

func TestTheReleasesGiveTheDesignAndTheBacklogsUnit(t *testing.T) {
	for _, c := range []struct {
		releases releaseRange
		design   result.Design
		unit     string
	}{
		{releaseRange{9, 13}, result.DesignZones, "buffers"},
		{releaseRange{13, 14}, result.DesignZones, ""},
		{releaseRange{14, 19}, result.DesignZones, "cards"},
		{releaseRange{19, 20}, result.DesignUnknown, "cards"},
		{releaseRange{20, 25}, result.DesignTarget, "cards"},
		{releaseRange{25, 26}, result.DesignUnknown, "cards"},
		{releaseRange{26, 0}, result.DesignSweeps, "cards"},
	} {
		h := header{byRefinement: c.releases}
		if h.design() != c.design || h.backlogUnit() != c.unit {
			t.Errorf("JDK %v has the design %q and the unit %q", c.releases, h.design(), h.backlogUnit())
		}
	}
}

func TestALineNarrowsTheReleasesUnlessItContradictsThem(t *testing.T) {
	for line, wanted := range map[releaseRange]releaseRange{
		{9, 25}: {14, 19}, {19, 0}: {19, 19}, {20, 0}: {14, 19}, {9, 14}: {14, 14}, {9, 13}: {14, 19},
	} {
		got := releaseRange{14, 19}
		got.narrow(line.first, line.last)
		wantEqual(t, "the range", got, wanted)
	}
}

func TestARecordingsFlagsReachTheResult(t *testing.T) {
	o := accumulate(t, flagLine("MaxGCPauseMillis=50")+flagLine("origin=MaxGCPauseMillis:environment")+jvmStart)
	wantEqual(t, "the flag", o.Config.NumericFlag("MaxGCPauseMillis"), 50)
	wantEqual(t, "its origin", o.Config.FlagOrigins["MaxGCPauseMillis"], "environment")
	o.run.RecordIgnoredFlag("G1ConcRSHotCardLimit")
	wantEqual(t, "the ignored flags", fmt.Sprint(o.run.facts().IgnoredFlags), "[G1ConcRSHotCardLimit]")
	wantEqual(t, "the first release that it may be", o.Releases.First, 9)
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
