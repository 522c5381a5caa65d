package accum

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strings"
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
		youngPause(4, 2, 1) + remarkPause(5, 3, 1)).finish()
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
		twoWithoutTarget + costWithoutTarget(2) + lineAt(1, "New pending cards target: 4"):                 "",
		twoWithoutTarget + costWithoutTarget(2) + lineAt(1, "Unchanged pending cards target: %s", noValue): "",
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

// In floating point, 0.1 + 0.2 is 0.30000000000000004.
func TestMillisecondsAreRoundedToThreeDecimalsAndOtherFiguresToSix(t *testing.T) {
	twice := func(lines func(id int, ms float64) string) string { return lines(1, 0.1) + lines(2, 0.2) }
	pauses := twice(func(id int, ms float64) string { return costLine(1, id, ms) + youngPause(1, id, ms) })
	tooFine := regexp.MustCompile(`"\w+":\d+\.\d{7,}|"\w+_ms":\d+\.\d{4,}`)
	for _, log := range []string{
		pauses + activation(1, 0) + ratedSpan(1.001, 0, 10, 3) + activation(1.002, 0) + ratedSpan(1.003, 0, 10, 3),
		activation(1, 0) + unratedSpan(1.001, 0, 10),
		twice(func(_ int, ms float64) string {
			sweep := strings.Replace(sweepLine(1, ms, 10), "6.00ms", fmt.Sprintf("%.2fms", ms), 1)
			return sweep + sweepStats(1, "", ms, 10) + cycleLine(1, ms)
		}),
		threadSample(1, 7, "G1 Refine#0", 0.1, 0.1) + threadSample(1, 8, "G1 Refine#1", 0, 0) + processSample(1, 70.1) +
			threadSample(2, 7, "G1 Refine#0", 0.8, 0.8) + threadSample(2, 8, "G1 Refine#1", 0.1, 0.2) +
			processSample(2, 80.3),
		summaryLines(1, "Before GC", "0.10") + summaryLines(2, "Before GC", "0.20"),
	} {
		text, err := json.Marshal(accumulate(t, inNanoseconds(log)).Run)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "the figures that are too fine in "+log, tooFine.FindAllString(string(text), -1), nil)
	}
}

func TestAbsurdCountsOfCardsDoNotWrapRound(t *testing.T) {
	const huge = math.MaxInt64
	span := ratedSpan(1, 0, huge, 1)
	for _, log := range []string{
		span + span + span,
		span + ratedSpan(1, 1, huge, 1) + ratedSpan(1, 2, huge, 1),
		strings.Repeat(sweepLine(1, 1, huge), 3),
		strings.Repeat(sweepStats(1, "", 1, huge), 3),
	} {
		o := accumulate(t, log)
		wantEqual(t, "the total of "+log, o.Total.RefinedCards, count(math.MaxUint64))
		wantEqual(t, "its progress", o.run.Progress().Cards, math.MaxUint64)
		wantEqual(t, "the cards that CPU time is spent on", o.run.refinedCards(), math.MaxUint64)
	}
	sweep := strings.Replace(sweepLine(1, 1, 1), "50000", fmt.Sprint(huge), 1)
	wantEqual(t, "the scanned cards", accumulate(t, sweep+sweep+sweep).Sweeps.ScannedCards, count(math.MaxUint64))
	buffers := bufferSpan(1, huge)
	buffers += buffers + buffers + strings.Replace(buffers, "worker 0", "worker 1", 1)
	wantEqual(t, "the buffers", accumulate(t, buffers).Total.RefinedBuffers, count(math.MaxUint64))
}

func TestTheWorkersTimeIsTheLargerOfItsTwoCounts(t *testing.T) {
	// The JVM's totals give 2 ms.
	want(t, "more in spans", new(accumulate(t, ratedSpan(1, 0, 500, 100)+workerTotals).facts.BusyMs), 5)
	want(t, "less in spans", new(accumulate(t, ratedSpan(1, 0, 100, 100)+workerTotals).facts.BusyMs), 2)
}

func TestFromJDK26TheSizeOfThePoolIsTheLimitOnWorkers(t *testing.T) {
	o := accumulate(t, poolOfFour+decisionLine(0.1, 4, 1, 900)+youngPause(1, 0, 1))
	wantEqual(t, "the limit", o.collections()[0].MaxWorkers, 4)
	wantEqual(t, "the decisions that wanted them all", o.collections()[0].Decisions.AllWanted, 1)
	wantEqual(t, "having workers by that line alone", accumulate(t, poolOfFour).facts.HasWorkers, true)
	recorded := accumulate(t, flagLine("G1ConcRefinementThreads=6")+poolOfFour)
	want(t, "the limit where a flag gives one", recorded.Config.RefinementWorkers, 6)
}

func TestTheEndOfTheLogEndsTheOpenCollectionAndThenTheLastInterval(t *testing.T) {
	o := accumulate(t, jvmStart+costLine(1, 0, 1)+activation(1.5, 0))
	wantEqual(t, "the intervals", o.bounds(), "0s to 1s, 1s to 1.5s")
}

func TestTheTimelineReachesToTheLatestLine(t *testing.T) {
	chart := timelineOf(t, jvmStart+youngPause(1, 0, 1)+lineAt(9, "Cumulative RS summary"))
	if endS := chart.StartS + float64(chart.Len)*chart.StepS; math.Abs(endS-9) > chart.StepS {
		t.Errorf("it ends at %v s, in steps of %v s", endS, chart.StepS)
	}
}
