package accum

import (
	"fmt"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestSweeps(t *testing.T) {
	took := func(atS, ms float64, refined int) string {
		return fmt.Sprintf("[%.3fs] Refinement took %.2fms (pre-sweep 0.10ms card refine 6.00ms) (scanned 50000 "+
			"clean 1 (1.00%%) not_clean %d (1.00%%) not_parsable 0 refers_to_cset 300 (1.00%%) "+
			"still_refers_to_cset 200 (1.00%%) no_cross_region 0 pending 0)\n", atS, ms, refined)
	}
	const stats = "Refinement: sweep: %d.00ms, yield: 0.00ms refined: %d, dirtied: 0\n"
	o := accumulate(t, "[0.000s] Using G1\n"+
		"[0.090s] Concurrent Refine Sweep Using 2 of 4 Workers\n"+
		took(0.1, 10, 4000)+fmt.Sprintf("[0.100s] "+stats, 20, 4000)+
		"[0.100s] Concurrent Refine Cycle 11.000ms\n"+
		took(0.4, 5, 2000)+"[0.400s] Continue existing work\n"+fmt.Sprintf("[0.400s] GC(0) "+stats, 4, 2000)+
		youngPause(0.5, 0, 100)+
		"[0.501s] Concurrent Refine Cycle 109.000ms\n"+
		fmt.Sprintf("[0.900s] GC(1) "+stats, 4, 2000)+ // This pause prints the interrupted sweep again.
		youngPause(1, 1, 100))
	s := o.Sweeps
	want(t, "the sweeps", &s.Count, 2)
	want(t, "the interrupted ones", s.Interrupted, 1)
	want(t, "the scanned cards", s.ScannedCards, 2*50_000)
	want(t, "the refined cards", s.RefinedCards, 4000+2000)
	want(t, "the pool's rate", s.PoolRate, 6000.0/(10+5))
	want(t, "a thread's rate", &o.Total.Rate.Mean, 6000.0/(20+4))
	want(t, "the time on dirty cards", s.CardRefineMs, 2*6)
	want(t, "the cycles less the pause", s.CycleMs, 11+109-100)
	want(t, "their share of the run", s.CycleShare, 20.0/1000)
	want(t, "the workers", o.Config.RefinementWorkers, 4)
	first := o.collections()[0]
	want(t, "the workers' cards before the first pause", &first.Workers.Cards, 6000)
	want(t, "their time", &first.Sweeps.ThreadMs, 20+4)
	want(t, "the unfinished sweeps", &first.Sweeps.Unfinished, 1)
	want(t, "the cards that point into the collection set", &o.facts.Sweeps.ToCollectionSet, 2*300)
	want(t, "those that were known to", &o.facts.Sweeps.StillToCollectionSet, 2*200)
	want(t, "the cards that the GC left pending", first.GCMade.Pointer(), 0)
	want(t, "the cards in a reading of progress", new(o.run.Progress().Cards), 6000)
	want(t, "the workers' cards before the second pause", &o.collections()[1].Workers.Cards, 0)
}

func TestEachSweepIsCountedOnceWithItsThreadsTime(t *testing.T) {
	o := accumulate(t, lineAt(0.1, "Concurrent Refine Sweep Using 1 of 4 Workers")+
		sweepLine(0.1, 10, 9000)+sweepStats(0.1, "", 90, 9000)+
		lineAt(0.2, "Concurrent Refine Sweep Using 3 of 4 Workers")+
		sweepLine(0.2, 5, 200)+sweepStats(0.2, "", 0.25, 200)+
		sweepLine(0.3, 2, 200)+sweepStats(0.3, "GC(0) ", 0.25, 200)+ // This equals the last one by chance.
		youngPause(0.3, 0, 1)+sweepLine(0.4, 1, 0)+lineAt(0.4, "Continue existing work")+youngPause(0.5, 1, 1))
	wantEqual(t, "the first collection's sweeps", o.collections()[0].Sweeps, record.SweepTotals{
		Count: 3, ThreadMs: 90 + 0.25 + 0.25, DirtyMs: 3 * 6,
		Refined: 9000 + 200 + 200, ToCollectionSet: 3 * 300, StillToCollectionSet: 3 * 200,
	})
	wantEqual(t, "its work", o.intervals[0].Spans, record.Effort{Cards: 9400, Ms: 90.5})
	wantEqual(t, "the second's interrupted sweeps", o.collections()[1].Sweeps.Interrupted, 1)
	wantEqual(t, "those that had refined cards", o.collections()[1].Sweeps.Unfinished, 0)
	want(t, "the sweeps' length", o.Sweeps.WallMs, 10+5+2+1)
	wantUnknown(t, "the cycles' length", o.Sweeps.CycleWallMs)
	wantEqual(t, "the threads", *o.Sweeps.Threads, result.Spread{Min: 1, Mean: 2, Max: 3, Last: 3})
	want(t, "the median sweep's rate", o.Total.Rate.P50, 200/0.25)
	want(t, "the median card's", &o.Total.Rate.ByCards.P50, 9000/90)
	want(t, "the workers' time", &o.facts.BusyMs, 90.5)

	reports := accumulate(t, sweepStats(1, "", 2, 100)+sweepStats(2, "", 2, 0)+sweepStats(3, "GC(0) ", 3, 100))
	wantEqual(t, "the sweeps by the stats lines that have work", reports.Sweeps.Count, 2)
	wantEqual(t, "the progress without stats lines", accumulate(t, sweepLine(1, 1, 70)).run.Progress().Cards, 70)
}

func TestASweepFromBeforeTheLogIsNotCounted(t *testing.T) {
	const wanted = "[9.000s] Concurrent refinement: wanted 0, pending cards: 1 (pending-from-gc 0), predicted: 1, " +
		"goal 9, time-until-next-gc: 9.00ms pred-refine-rate 9.00c/ms log-rate 9.00c/ms\n"
	const stats = "[9.100s] GC(7) Refinement: sweep: 30.00ms, yield: 0.00ms refined: 23315, dirtied: 23315\n"
	// The controller's line shows that a sweep inside the log would have had a line of its own.
	wantUnknown(t, "the cards", accumulate(t, wanted+stats).Total.RefinedCards)
	want(t, "the cards where sweeps have no lines", accumulate(t, stats).Total.RefinedCards, 23_315)
}

func TestSweepsByTheirCyclesAlone(t *testing.T) {
	o := accumulate(t, `
[1.000s] Concurrent Refine Complete Work 0.010ms
[1.000s] Concurrent Refine Cycle 10.000ms
[2.000s] Concurrent Refine Cycle 20.000ms
[3.000s] Concurrent Refine Cycle 30.000ms
`)
	want(t, "the sweeps", &o.Sweeps.Count, 3)
	want(t, "those that did not complete", o.Sweeps.Interrupted, 3-1)
	want(t, "their length", o.Sweeps.CycleWallMs, 10+20+30)
	wantUnknown(t, "their cards", o.Total.RefinedCards)
	if !o.facts.HasWorkers {
		t.Error("a cycle shows that there are workers")
	}
}

func TestACycleLosesOnlyThePausesInsideIt(t *testing.T) {
	// The cycle runs from 1 to 2 s. The first pause is before it, and the second is half inside.
	o := accumulate(t, remarkPause(0.5, 0, 100)+remarkPause(1.05, 1, 100)+remarkPause(1.5, 2, 30)+
		remarkPause(1.7, 3, 7)+youngPause(2, 4, 200)+lineAt(2, "Concurrent Refine Cycle 1000.000ms"))
	want(t, "the cycle's time", o.Sweeps.CycleMs, 1000-50-30-7-200)
	want(t, "its length", o.Sweeps.CycleWallMs, 1000)
	const cycle = "Concurrent Refine Cycle 4.000ms"
	wantUnknown(t, "the time without a clock", accumulate(t, "[info][gc,refine] "+cycle+"\n").Sweeps.CycleMs)
	alone := accumulate(t, lineAt(1, cycle)+lineAt(1.001, cycle))
	want(t, "the share of cycles that outlast the log", alone.Sweeps.CycleShare, 1)
}
