package accum

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestPausesAreSummedByKind(t *testing.T) {
	o := accumulate(t, `
[0.000s] Using G1
[1.000s] GC(0) GC refinement: goal: 1 + 0 / 20.00ms, actual: 100 / 3.00ms,
[1.000s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 110M->10M(200M) 10.000ms
[2.000s] GC(1) GC refinement: goal: 1 + 0 / 20.00ms, actual: 300 / 9.00ms,
[2.000s] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 210M->30M(300M) 30.000ms
[3.000s] GC(2) GC refinement: goal: 1 + 0 / 20.00ms, actual: 200 / 4.00ms,
[3.000s] GC(2) Pause Young (Mixed) (G1 Evacuation Pause) 130M->10M(300M) 20.000ms
[4.000s] GC(3) Pause Full (System.gc()) 70M->8M(256M) 140.000ms
`)
	p := o.Pauses
	want(t, "the count", &p.Count, 4)
	want(t, "the total", &p.TotalMs, 10+30+20+140)
	want(t, "the mean", &p.MeanMs, 200.0/4)
	want(t, "the longest", &p.MaxMs, 140)
	want(t, "the median", p.P50Ms, 20)
	want(t, "p99", p.P99Ms, 140)
	want(t, "the share of the time", p.PausedShare, 200.0/4000)
	want(t, "the pending cards' time", p.PendingCardsMs, 3+9+4)
	want(t, "its share", p.CardShare, 16.0/200)
	// The first pause freed 100 MB. 200 MB were allocated before the second. The third freed 120 MB.
	want(t, "the young generation", p.YoungMB, (100+200+120)/3.0)
	want(t, "the allocation rate", p.AllocationRate, (200+100+60)/3.0)
	want(t, "the heap in use", p.LiveMB, 8)
	want(t, "the heap's size", o.Config.HeapMB, 256)
	if len(p.ByKind) != 3 || p.ByKind[0].Kind != "young" || *p.CardBasis != result.CardBasisLogged {
		t.Fatalf("%+v", p)
	}
	want(t, "the young pauses' total", &p.ByKind[0].TotalMs, 10+30)
	want(t, "their longest", &p.ByKind[0].MaxMs, 30)
	want(t, "their pending cards' share", p.ByKind[0].CardShare, 12.0/40)
	wantUnknown(t, "a Full GC's pending cards", p.ByKind[2].PendingCardsMs)
	if *o.Backlog.AtPause != (result.Spread{Min: 100, Mean: 200, Max: 300, Last: 200}) || o.Backlog.Max != 300 {
		t.Errorf("the backlog is %+v, and at pauses %+v", o.Backlog, o.Backlog.AtPause)
	}

	var grewMB []uint64
	for _, pause := range o.pauses() {
		grewMB = append(grewMB, pause.HeapGrewMB())
	}
	if !slices.Equal(grewMB, []uint64{0, 100, 0, 0}) {
		t.Errorf("the heap grew by %v MB", grewMB)
	}
}

func TestAPauseHasItsHeapAndItsCPUTime(t *testing.T) {
	o := accumulate(t, `
[0.010s] Using G1
[0.010s] CPUs: 64 total, 48 available
[0.010s] Heap Region Size: 4M
[0.010s] Pre-touch: Enabled
[5.000s] GC(7) Using 40 workers of 43 for evacuation
[5.000s] GC(7) Using 2 workers of 8 for marking
[5.300s] GC(7) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure) 6000M->5000M(9000M) 300.000ms
[5.300s] GC(7) User=1.50s Sys=10.20s Real=0.30s
[5.400s] GC(8) User=9.00s Sys=9.00s Real=9.00s
`)
	p := o.intervals[0].PauseFigures()
	want(t, "the heap before", p.HeapBeforeMB, 6000)
	want(t, "the heap after", p.HeapAfterMB, 5000)
	want(t, "the heap's size", p.HeapCommittedMB, 9000)
	want(t, "the CPU time", p.CPUMs, 1500+10200)
	want(t, "the kernel's time", p.SysMs, 10200)
	want(t, "the threads", p.Threads, 40)
	want(t, "the region size", o.Pauses.RegionMB, 4)
	wantUnknown(t, "the delay in logging", p.LogDelayMs)
	if r := o.pauses()[0]; !r.HeapPreTouched.Value || !r.FailedEvacuation || r.CPUs.Value != 48 {
		t.Errorf("%+v", r)
	}
}

func TestTheLongestPauseNeedNotBeTheLast(t *testing.T) {
	var log string
	for id := range 100 {
		log += youngPause(float64(id+1), id, float64(100-id))
	}
	p := accumulate(t, log+remarkPause(200, 100, 1)).Pauses
	want(t, "the longest", &p.MaxMs, 100)
	want(t, "the 100th of 101", p.P99Ms, 99)
	wantEqual(t, "the second kind", p.ByKind[1].Kind, logparse.PauseRemark.String())
	want(t, "the share of a pause that outlasts the log", accumulate(t, jvmStart+youngPause(0, 0, 0)+
		youngPause(0.1, 1, 500)).Pauses.PausedShare, 1)
}

func TestOnePauseFromMidRunHasNoShareOfTheTime(t *testing.T) {
	wantUnknown(t, "the share", accumulate(t, youngPause(60, 30, 100)).Pauses.PausedShare)
	two := accumulate(t, youngPause(60, 30, 100)+youngPause(60.9, 31, 100))
	want(t, "the share of two", two.Pauses.PausedShare, 200.0/1000)
}

func TestTheYoungGenerationIsWhatWasAllocatedOrFreed(t *testing.T) {
	for name, c := range map[string]struct {
		pausesBefore, lastAfterMB, afterMB uint64
		isPartial                          bool
		wantMB                             float64
	}{
		"more allocated":     {1, 10, 40, false, 100 - 10},
		"more freed":         {1, 60, 40, false, 100 - 40},
		"the first pause":    {0, 0, 40, false, 100 - 40},
		"after a skip":       {1, 10, 40, true, 100 - 40},
		"a heap that swells": {0, 0, 110, false, 0},
	} {
		totals := pauseTotals{count: c.pausesBefore, usedMB: calc.Known(c.lastAfterMB)}
		p := record.Pause{HeapBeforeMB: calc.Known[uint64](100), HeapAfterMB: calc.Known(c.afterMB)}
		wantEqual(t, name, totals.estimateYoungMB(&p, c.isPartial), c.wantMB)
	}
}

func TestAllocationNeedsTwoPausesInOrderAndAYoungOne(t *testing.T) {
	// The young pauses leave 10 MB, and the Remark finds only 9.
	pauses := accumulate(t, youngPause(1, 0, 1)+youngPause(2, 1, 1)+remarkPause(3, 2, 1)+youngPause(2.5, 3, 1)).pauses()
	wantUnknown(t, "the allocation before the first pause", pauses[0].AllocatedMB.Pointer())
	want(t, "that before the second", pauses[1].AllocatedMB.Pointer(), 30-10)
	wantEqual(t, "its start", pauses[1].PreviousEnd, time.Second)
	want(t, "that of a heap that shrank", pauses[2].AllocatedMB.Pointer(), 0)
	wantUnknown(t, "that before a pause out of order", pauses[3].AllocatedMB.Pointer())
	marking := accumulate(t, jvmStart+remarkPause(1, 0, 1)+remarkPause(2, 1, 1))
	wantUnknown(t, "the rate without a young pause", marking.Pauses.AllocationRate)
}

func TestWhatOnePauseShowedHoldsForTheRun(t *testing.T) {
	old := lineAt(1, "GC(3) Pause Young (G1 Evacuation Pause) 30M->10M(64M) 20.000ms")
	rows := threads("Update RS", 3, 3)
	laterRows := strings.ReplaceAll(rows, "GC(3)", "GC(4)") + youngPause(2, 4, 1)
	logged := accumulate(t, costLine(1, 3, 1)+old+laterRows).Pauses
	wantEqual(t, "the basis", *logged.CardBasis, result.CardBasisLogged)
	wantEqual(t, "what is not logged", strings.Contains(fmt.Sprint(logged.NotLogged), lacksBudget), false)
	wantEqual(t, "the notes on the hot card cache", len(accumulate(t, rows+old+laterRows).Pauses.Notes), 1)
	buffers := lineAt(1, "GC(3) Updating Refinement Zones: update_rs time: 9.000ms, update_rs buffers: 3, "+
		"update_rs goal time: 20.000ms")
	c := collectionOf(t, buffers)
	want(t, "the cards in three buffers", c.FoundCards().Pointer(), 3*256)
}
