package accum

import (
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheFactsKeepWhatTheJVMSaidOfItself(t *testing.T) {
	failure := func(atS float64) string { return lineAt(atS, "Failed to create refinement thread 1, no more memory") }
	r := newRun(t)
	r.RecordIgnoredFlag("G1ConcRSHotCardLimit")
	r.RecordIgnoredFlag("G1ConcRSLogCacheSize")
	o := r.read(flagLine("G1HeapRegionSize=2097152") + flagLine("InitialHeapSize=8388608") + youngPause(0.5, 0, 1) +
		failure(1) + failure(2) + ratedSpan(2, 0, 100, 20) + ratedSpan(2, 4, 100, 50) + youngPause(3, 1, 1) +
		youngPause(4, 2, 1)).finish()
	wantEqual(t, "the facts", o.facts, record.Facts{
		IsRecorded: true, FirstPlace: onLine(3), Collections: 3,
		WorkersSeen: 2, HasWorkers: true, DisabledAt: onLine(4), BusyMs: 5 + 2,
		ThreadFailures: record.Occurrences{Count: 2, From: time.Second, To: 2 * time.Second, First: onLine(4)},
		IgnoredFlags:   []string{"G1ConcRSHotCardLimit", "G1ConcRSLogCacheSize"},
		InitialHeap:    calc.Known[uint64](8 << 20), RegionBytes: calc.Known[uint64](2 << 20),
	})
	header := accumulate(t, jvmStart+lineAt(0, "Parallel Workers: 2")+failure(1))
	wantEqual(t, "the line about workers", header.facts.DisabledAt, onLine(2))
}

func TestWhatShowsThatRefinementIsOff(t *testing.T) {
	const byHeader = `the log's header has no "Concurrent Refinement Workers" line`
	header := jvmStart + lineAt(0, "Parallel Workers: 2")
	pause := youngPause(1, 0, 1)
	twoWithoutTarget := costWithoutTarget(0) + costWithoutTarget(1)
	for log, wanted := range map[string]string{
		header + pause: byHeader,
		header + pause + lineAt(1, "Version: 21.0.1 (release)"): byHeader,
		header: "", // The line about the workers may be the next.
		header + lineAt(0, "Concurrent Refinement Workers: 1") + pause: "",

		flagLine("G1ConcRefinementThreads=0"): "G1ConcRefinementThreads is 0",
		flagLine("G1ConcRefinementThreads=2") + flagLine("G1UseConcRefinement=false"): "the JVM runs with " +
			"-XX:-G1UseConcRefinement",

		lineAt(0, "Initial Refinement Zones: green: 2, yellow: 2, red: 2, min yellow size: 0"): `the log's ` +
			`"Initial Refinement Zones" line has a "min yellow size" of 0`,
		initialZones + updatedZones: "",

		twoWithoutTarget:                        "",
		twoWithoutTarget + costWithoutTarget(2): "G1 never sets a target for the number of dirty cards",
		twoWithoutTarget + costWithoutTarget(2) + lineAt(1, "New pending cards target: 4"): "",
	} {
		wantEqual(t, log, accumulate(t, log).facts.DisabledBy, wanted)
	}
}

func TestAnySignOfAWorkerOverridesASettingOfNone(t *testing.T) {
	for log, wantWorkers := range map[string]bool{
		activation(1, 0):              true,
		totalsLines(1, 0, 0, 0, 1, 0): true,
		totalsLines(1, 0, 9, 9, 0, 0): false,
		sweepLine(1, 1, 0):            true,
		cycleLine(1, 1):               true,
		decisionLine(1, 0, 0, 0):      true,
	} {
		facts := accumulate(t, flagLine("G1ConcRefinementThreads=0")+log).facts
		if facts.HasWorkers != wantWorkers || (facts.DisabledBy == "") != wantWorkers {
			t.Errorf("%shas workers: %v, and is disabled by %q", log, facts.HasWorkers, facts.DisabledBy)
		}
	}
}

func TestZonesAreFixedIfPausesLogTheirCostAndNoUpdate(t *testing.T) {
	for log, wantFixed := range map[string]bool{
		initialZones + zonesCost:                true,
		initialZones:                            false,
		zonesCost:                               false,
		initialZones + workerTotals:             false,
		initialZones + zonesCost + updatedZones: false,
		zonesCost + updatedZones + initialZones: false,
		flagLine("G1UseAdaptiveConcRefinement=true") + initialZones + zonesCost: false,
	} {
		wantEqual(t, log, accumulate(t, log).facts.HasFixedZones, wantFixed)
	}
}

func TestALogOfOneLineHasNoFigures(t *testing.T) {
	o := accumulate(t, jvmStart)
	wantEqual(t, "the result", o.Run, &result.Run{
		Sources: []string{"gc.log"}, Design: result.DesignUnknown, Releases: result.Releases{First: 9},
		StartS: new(0.0), EndS: new(0.0), IsUptime: true, Workers: []result.Worker{},
		Notes: []string{}, NotLogged: []string{"each worker's cards and rate"},
	})
	wantEqual(t, "the facts", o.facts, record.Facts{HasStart: true, FirstPlace: onLine(1)})
	wantEqual(t, "lacking lines", o.lacksLines, true)
}

func TestProgressAddsUpTheWorkersThatHaveLines(t *testing.T) {
	r := newRun(t).read(ratedSpan(0.5, 1, 3000, 100) + ratedSpan(0.5, 3, 1000, 500) + ratedSpan(0.5, 3, 70, 0) +
		workerTotals + mutatorTotals + youngPause(1, 3, 20) + remarkPause(2, 4, 5))
	wantEqual(t, "the progress", r.Progress(), Progress{
		Cards: 4070, Rated: record.Effort{Cards: 4000, Ms: 30 + 2}, MutatorCards: 100, Pauses: 2, PauseMs: 20 + 5,
	})
}
