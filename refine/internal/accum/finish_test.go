package accum

import (
	"fmt"
	"math"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/calc"
)

func TestTheFactsKeepWhatTheJVMSaidOfItself(t *testing.T) {
	failure := func(atS float64) string { return lineAt(atS, "Failed to create refinement thread 1, no more memory") }
	o := accumulate(t, flagLine("AlwaysPreTouch=false")+flagLine("G1HeapRegionSize=2097152")+
		failure(1)+failure(2)+youngPause(3, 0, 1)+youngPause(4, 1, 1))
	wantEqual(t, "the failures", o.facts.ThreadFailures.Count, 2)
	wantEqual(t, "the first refinement line", o.facts.DisabledAt.Line, 3)
	wantEqual(t, "the collections", o.facts.Collections, 2)
	wantEqual(t, "the region size", o.facts.RegionBytes, calc.Known[uint64](2<<20))
	wantEqual(t, "pre-touching", *o.Pauses.HeapPreTouched, false)
	header := accumulate(t, jvmStart+lineAt(0, "Parallel Workers: 2")+failure(1))
	wantEqual(t, "the line about workers", header.facts.DisabledAt.Line, 2)
}

func TestWhatShowsThatRefinementIsOff(t *testing.T) {
	const header = "[0.001s] Using G1\n[0.001s] Parallel Workers: 2\n"
	withoutTarget := func(pauses int) string {
		var log string
		for id := range pauses {
			const line = "[%d.000s] GC(%[1]d) GC refinement: goal: %d + 0 / 20.00ms, actual: 5 / 1.00ms,\n"
			log += fmt.Sprintf(line, id, uint64(math.MaxUint64))
		}
		return log
	}
	pause := youngPause(1, 0, 1)
	for _, c := range []struct{ log, want string }{
		{header + pause, disabledByHeader},
		{header, ""}, // The line about the workers may be the next.
		{header + "[0.001s] Concurrent Refinement Workers: 2\n" + pause, ""},
		{"Recorded by g1refine: G1ConcRefinementThreads=0\n" + pause, disabledByThreadCount},
		{"Recorded by g1refine: G1ConcRefinementThreads=2\nRecorded by g1refine: G1UseConcRefinement=false\n" + pause,
			disabledByFlag},
		{"[0.001s] Initial Refinement Zones: green: 2, yellow: 2, red: 2, min yellow size: 0\n", disabledByZones},
		{withoutTarget(3), disabledByMissingTarget},
		{withoutTarget(2), ""},
	} {
		if got := accumulate(t, c.log).facts.DisabledBy; got != c.want {
			t.Errorf("%sgives %q, want %q", c.log, got, c.want)
		}
	}
}

func TestALineThatSetsATargetShowsThatRefinementIsOn(t *testing.T) {
	r := accumulate(t, lineAt(1, "New pending cards target: 4")).run
	r.controller.pausesWithoutTarget = 3
	wantEqual(t, "what switches it off", r.disabledBy(), "")
}

func TestAnySignOfAWorkerOverridesASettingOfNone(t *testing.T) {
	for log, wantWorkers := range map[string]bool{
		activation(1, 0):              true,
		totalsLines(1, 0, 0, 0, 1, 0): true,
		totalsLines(1, 0, 9, 9, 0, 0): false,
		sweepLine(1, 1, 0):            true,
		decisionLine(1, 0, 0, 0):      true,
	} {
		facts := accumulate(t, flagLine("G1ConcRefinementThreads=0")+log).facts
		if facts.HasWorkers != wantWorkers || (facts.DisabledBy == "") != wantWorkers {
			t.Errorf("%shas workers: %v, and is disabled by %q", log, facts.HasWorkers, facts.DisabledBy)
		}
	}
}

func TestZonesAreFixedIfPausesLogTheirCostAndNoUpdate(t *testing.T) {
	initial := lineAt(0, "Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8")
	cost := lineAt(1, "GC(0) Concurrent refinement times: Logged Cards Scan time goal: 18.00ms "+
		"Logged Cards Scan time: 3.00ms HCC time: 2.00ms")
	updated := lineAt(1, "GC(0) Updated Refinement Zones: green: 5, yellow: 15, red: 25")
	for log, wantFixed := range map[string]bool{
		initial + cost:           true,
		initial:                  false,
		cost:                     false,
		initial + cost + updated: false,
		flagLine("G1UseAdaptiveConcRefinement=true") + initial + cost: false,
	} {
		wantEqual(t, log, accumulate(t, log).facts.HasFixedZones, wantFixed)
	}
}
