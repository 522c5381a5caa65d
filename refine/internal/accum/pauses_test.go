package accum

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

func TestPausesAreSummedByKind(t *testing.T) {
	o := accumulate(t, `
[0.000s] Using G1
[1.000s] GC(0) GC refinement: goal: 1 + 0 / 20.00ms, actual: 100 / 3.00ms,
[1.000s] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 110M->10M(200M) 10.000ms
[2.000s] GC(1) GC refinement: goal: 1 + 0 / 20.00ms, actual: 300 / 9.00ms,
[2.000s] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 210M->30M(300M) 30.000ms
[3.000s] GC(2) GC refinement: goal: 1 + 0 / 20.00ms, actual: 230 / 4.00ms,
[3.000s] GC(2) Pause Young (Mixed) (G1 Evacuation Pause) 131M->10M(300M) 20.000ms
[4.000s] GC(3) Pause Full (System.gc()) 70M->8M(256M) 140.000ms
`)
	wantEqual(t, "the pauses", o.Pauses, &result.Pauses{
		PauseTotals: result.PauseTotals{
			Count: 4, TotalMs: 10 + 30 + 20 + 140, MeanMs: 200 / 4, MaxMs: 140,
			PendingCardsMs: new(3 + 9 + 4.0), CardShare: new(16.0 / 200),
		},
		ByKind: []result.PausesOfKind{
			{Kind: "young", PauseTotals: result.PauseTotals{
				Count: 2, TotalMs: 40, MeanMs: 20, MaxMs: 30, PendingCardsMs: new(12.0), CardShare: new(12.0 / 40),
			}},
			{Kind: "mixed", PauseTotals: result.PauseTotals{
				Count: 1, TotalMs: 20, MeanMs: 20, MaxMs: 20, PendingCardsMs: new(4.0), CardShare: new(4.0 / 20),
			}},
			{Kind: "full", PauseTotals: result.PauseTotals{Count: 1, TotalMs: 140, MeanMs: 140, MaxMs: 140}},
		},
		PausedShare: new(200.0 / 4000), P50Ms: new(20.0), P99Ms: new(140.0), CardBasis: new(result.CardBasisLogged),
		// The first pause freed 100 MB. 200 MB were allocated before the second. The third freed 121 MB.
		YoungMB: new(140.3),
		// In three seconds, 200 + 101 + 60 MB were allocated.
		AllocationRate: new(120.3),
		LiveMB:         new(8.0),
		Notes:          []string{},
		NotLogged:      []string{"the phases of each pause", "each pause's CPU time"},
	})
	want(t, "the heap's size", o.Config.HeapMB, 256)
	wantEqual(t, "the backlog", o.Backlog, &result.Backlog{
		Unit: new("cards"), Max: 300, Last: 230, AtPause: &result.Spread{Min: 100, Mean: 210, Max: 300, Last: 230},
	})

	var grewMB []uint64
	for _, pause := range o.pauses() {
		grewMB = append(grewMB, pause.HeapGrewMB())
	}
	wantEqual(t, "the heap's growth", grewMB, []uint64{0, 100, 0, 0})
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
	want(t, "the 51st of 101", p.P50Ms, 50)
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
	pause := func(endS float64, id, afterMB int) string {
		return lineAt(endS, "GC(%d) Pause Young (Normal) (G1 Evacuation Pause) 100M->%dM(200M) 1.000ms", id, afterMB)
	}
	skipped := ratedSpan(0.5, 0, 1, 1) // It comes late, and lies before the range.
	for name, c := range map[string]struct {
		log    string
		wantMB float64
	}{
		"more allocated":     {pause(1, 0, 10) + pause(2, 1, 40), 100 - 10},
		"more freed":         {pause(1, 0, 60) + pause(2, 1, 40), 100 - 40},
		"the first pause":    {pause(2, 1, 40), 100 - 40},
		"after a skip":       {pause(1, 0, 10) + skipped + pause(2, 1, 40), 100 - 40},
		"a heap that swells": {pause(2, 1, 110), 0},
	} {
		all := accumulateFrom(t, time.Second, c.log).collections()
		wantEqual(t, name, all[len(all)-1].YoungMB, c.wantMB)
	}
}

func TestAllocationNeedsTwoPausesInOrderAndAYoungOne(t *testing.T) {
	// The young pauses leave 10 MB, and the Remark finds only 9.
	pauses := accumulate(t, youngPause(1, 0, 1)+youngPause(2, 1, 1)+remarkPause(3, 2, 1)+youngPause(2.5, 3, 1)+
		youngPause(2.5, 4, 1)+untimed(youngPause(0, 5, 1))+youngPause(4, 6, 1)).pauses()
	wantUnknown(t, "the allocation before the first pause", pauses[0].AllocatedMB.Pointer())
	want(t, "that before the second", pauses[1].AllocatedMB.Pointer(), 30-10)
	wantEqual(t, "its start", pauses[1].PreviousEnd, time.Second)
	want(t, "that of a heap that shrank", pauses[2].AllocatedMB.Pointer(), 0)
	wantUnknown(t, "that before a pause out of order", pauses[3].AllocatedMB.Pointer())
	want(t, "that before a pause at the same time", pauses[4].AllocatedMB.Pointer(), 30-10)
	wantUnknown(t, "that before a pause without a time", pauses[5].AllocatedMB.Pointer())
	wantUnknown(t, "that after it", pauses[6].AllocatedMB.Pointer())

	remark := remarkPause(1, 0, 1) // It leaves 1 MB.
	wantUnknown(t, "the rate without a young pause", accumulate(t, remark+remarkPause(2, 1, 1)).Pauses.AllocationRate)
	want(t, "the rate with one", accumulate(t, remark+youngPause(2, 1, 1)).Pauses.AllocationRate, 30-1)
	full := strings.Replace(fruitlessPause, "1.000s", "2.000s", 1)
	want(t, "the rate of a full heap", accumulate(t, fruitlessPause+full).Pauses.AllocationRate, 0)
}

func TestWhatOnePauseShowedHoldsForTheRun(t *testing.T) {
	old := lineAt(1, "GC(3) Pause Young (G1 Evacuation Pause) 30M->10M(64M) 20.000ms")
	rows := threads("Update RS", 3, 3)
	laterRows := strings.ReplaceAll(rows, "GC(3)", "GC(4)") + youngPause(2, 4, 1)
	logged := accumulate(t, costLine(1, 3, 1)+old+laterRows).Pauses
	wantEqual(t, "the basis", *logged.CardBasis, result.CardBasisLogged)
	wantEqual(t, "what is not logged", strings.Contains(fmt.Sprint(logged.NotLogged), lacksBudget), false)
	wantEqual(t, "the notes on the hot card cache", len(accumulate(t, rows+old+laterRows).Pauses.Notes), 1)
	wantEqual(t, "those from JDK 11", accumulate(t, laterRows).Pauses.Notes, []string{})
	buffers := lineAt(1, "GC(3) Updating Refinement Zones: update_rs time: 9.000ms, update_rs buffers: 3, "+
		"update_rs goal time: 20.000ms")
	c := collectionOf(t, buffers)
	want(t, "the cards in three buffers", c.FoundCards().Pointer(), 3*256)
}

func TestARegionSizeUnderAMegabyteIsAFraction(t *testing.T) {
	regionMB := func(bytes string) *float64 {
		return accumulate(t, flagLine("G1HeapRegionSize="+bytes)+youngPause(1, 0, 1)).Pauses.RegionMB
	}
	wantEqual(t, "the size of one byte", regionMB("1"), new(1.0/(1<<20)))
	wantUnknown(t, "a size that the JVM has yet to choose", regionMB("0"))
}

func TestPausesOfEveryKindAreInTheTotal(t *testing.T) {
	p := accumulate(t, jvmStart+youngPause(0.01, 0, 1)+mixedPause(0.02, 1, 2)+remarkPause(0.03, 2, 4)+
		lineAt(0.04, "GC(2) Pause Cleanup 9M->9M(9M) 8.000ms")+fullGC(0.06, 3)).Pauses
	wantEqual(t, "the total", p.PauseTotals, result.PauseTotals{
		Count: 5, TotalMs: 1 + 2 + 4 + 8 + 50, MeanMs: 65 / 5, MaxMs: 50,
	})
	want(t, "their share of a log of 60 ms", p.PausedShare, 1)
}

func TestAPauseWithoutTheHeapsSizeLeavesTheLastOne(t *testing.T) {
	o := accumulate(t, youngPause(1, 0, 1)+lineAt(2, "GC(1) Pause Remark 9M->1M(%sM) 1.000ms", noValue))
	want(t, "the heap's size", o.Config.HeapMB, 64)
}
