package accum

import (
	"testing"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestEachSweepIsCountedOnceWithItsThreadsTime(t *testing.T) {
	o := accumulate(t, lineAt(0.1, "Concurrent Refine Sweep Using 1 of 4 Workers")+
		sweepLine(0.1, 10, 9000)+sweepStats(0.1, "", 90, 9000)+
		lineAt(0.2, "Concurrent Refine Sweep Using 3 of 4 Workers")+
		sweepLine(0.2, 5, 200)+sweepStats(0.2, "", 0.25, 200)+
		sweepLine(0.3, 2, 200)+sweepStats(0.3, "GC(0) ", 0.25, 200)+ // This equals the last one by chance.
		youngPause(0.3, 0, 1)+sweepLine(0.4, 1, 0)+interruption(0.4)+youngPause(0.5, 1, 1))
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
	report := sweepStats(9, "GC(7) ", 30, 23_315)
	// The controller's line shows that a sweep inside the log would have had a line of its own.
	wantUnknown(t, "the cards", accumulate(t, decisionOfJDK26+report).Total.RefinedCards)
	want(t, "the cards where sweeps have no lines", accumulate(t, report).Total.RefinedCards, 23_315)
	earlier := sweepLine(1, 1, 100) + sweepStats(1, "", 2, 100)
	want(t, "the time after another sweep", accumulate(t, decisionOfJDK26+earlier+report).Total.BusyMs, 2+30)
	empty := sweepStats(9, "GC(7) ", 0, 0)
	want(t, "the cards where there was no sweep", accumulate(t, decisionOfJDK26+empty).Total.RefinedCards, 0)
}

func TestSweepsByTheirCyclesAlone(t *testing.T) {
	o := accumulate(t, `
[1.000s] Concurrent Refine Complete Work 0.010ms
[1.000s] Concurrent Refine Cycle 10.000ms
[1.980s] Concurrent Refine Cycle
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

func TestSweepsAreAddedUpFromAllTheirLines(t *testing.T) {
	o := accumulate(t, jvmStart+lineAt(0.09, "Concurrent Refine Sweep Using 2 of 4 Workers")+
		sweepLine(0.1, 10, 4000)+sweepStats(0.1, "", 20, 4000)+cycleLine(0.1, 11)+
		sweepLine(0.4, 5, 2000)+interruption(0.4)+sweepStats(0.4, "GC(0) ", 4, 2000)+
		youngPause(0.5, 0, 100)+cycleLine(0.501, 109)+
		sweepStats(0.9, "GC(1) ", 4, 2000)+ // This pause prints the interrupted sweep again.
		youngPause(1, 1, 100))
	wantEqual(t, "the sweeps", o.Sweeps, &result.Sweeps{
		Count: 2, Interrupted: count(1), ScannedCards: count(2 * 50_000), RefinedCards: count(4000 + 2000),
		WallMs: new(10 + 5.0), CardRefineMs: new(2 * 6.0), PoolRate: new(6000.0 / 15),
		Threads:     &result.Spread{Min: 2, Mean: 2, Max: 2, Last: 2},
		CycleWallMs: new(11 + 109.0), CycleMs: new(11 + 109 - 100.0), CycleShare: new(20.0 / 1000),
	})
	wantEqual(t, "what became of their cards", o.facts.Sweeps, record.SweepTotals{
		Count: 2, Refined: 6000, ToCollectionSet: 2 * 300, StillToCollectionSet: 2 * 200,
	})
	want(t, "a thread's rate", &o.Total.Rate.Mean, 6000.0/(20+4))
	want(t, "the workers", o.Config.RefinementWorkers, 4)
	want(t, "the cards in a reading of progress", new(o.run.Progress().Cards), 6000)
	first, second := o.collections()[0], o.collections()[1]
	wantEqual(t, "the work before the first pause", first.Workers, record.Effort{Cards: 6000, Ms: 20 + 4})
	want(t, "the cards that the GC left pending", first.GCMade.Pointer(), 0)
	wantEqual(t, "the work before the second", second.Workers, record.Effort{})
}

func TestTheSweepsGoByTheirMostDetailedLine(t *testing.T) {
	completed := lineAt(1, "Concurrent Refine Complete Work 0.010ms")
	cycle := untimed(cycleLine(0, 11))
	for log, wanted := range map[string]result.Sweeps{
		jvmStart + sweepLine(1, 10, 4000): {
			Count: 1, Interrupted: count(0), ScannedCards: count(50_000), RefinedCards: count(4000),
			WallMs: new(10.0), CardRefineMs: new(6.0), PoolRate: new(400.0),
		},
		cycle + sweepStats(1, "", 20, 4000): {Count: 1, Interrupted: count(1), CycleWallMs: new(11.0)},
		completed + completed + cycle:       {Count: 1, Interrupted: count(0), CycleWallMs: new(11.0)},
		sweepStats(1, "", 20, 4000):         {Count: 1},
	} {
		wantEqual(t, log, accumulate(t, log).Sweeps, &wanted)
	}
}

func TestAnInterruptedSweepIsUnfinishedIfItRefinedACard(t *testing.T) {
	for refined, wanted := range map[int]float64{0: 0, 1: 1} {
		c := collectionOf(t, sweepLine(0.5, 1, refined), interruption(0.5))
		wantEqual(t, "the unfinished sweeps", c.Sweeps.Unfinished, wanted)
	}
}

func TestASweepIsChartedOverTheTimeThatItTook(t *testing.T) {
	chart := timelineOf(t, jvmStart+sweepLine(0.5, 100, 4000)+sweepStats(0.55, "", 200, 4000))
	want(t, "the pool's rate", meanOf(chart.PoolRate), 4000/100)
	wantCovers(t, "the pool's rate", chart, chart.PoolRate, 0.4, 0.5)
	want(t, "a thread's rate", meanOf(chart.ThreadRate), 4000/200)
	wantCovers(t, "a thread's rate", chart, chart.ThreadRate, 0.4, 0.5)

	alone := chartedRun(t).read(jvmStart + sweepStats(0.55, "", 200, 4000) + youngPause(1, 0, 1)).finish()
	wantCovers(t, "the rate by a stats line alone", alone.Timeline, alone.Timeline.ThreadRate, 0.55, 0.55)
	wantEqual(t, "the sweeps for which both lines are logged", alone.collections()[0].Sweeps, record.SweepTotals{})
}

func TestPausesThatOverlapLeaveACycleNoNegativeTime(t *testing.T) {
	o := accumulate(t, remarkPause(1, 0, 100)+remarkPause(1, 1, 100)+cycleLine(1, 150))
	want(t, "the cycle's time", o.Sweeps.CycleMs, 0)
}

func TestEveryInterruptionAndEveryCompletedCycleIsCounted(t *testing.T) {
	interrupted := func(refined int) string { return sweepLine(0.5, 1, refined) + interruption(0.5) }
	o := accumulate(t, interrupted(9)+interrupted(0)+interrupted(9)+youngPause(1, 0, 1))
	want(t, "the run's interrupted sweeps", o.Sweeps.Interrupted, 3)
	wantEqual(t, "the collection's", o.collections()[0].Sweeps.Interrupted, 3)
	wantEqual(t, "those that had refined cards", o.collections()[0].Sweeps.Unfinished, 2)
	completed := lineAt(1, "Concurrent Refine Complete Work 0.010ms") + cycleLine(1, 1)
	want(t, "the interrupted cycles", accumulate(t, completed+completed+cycleLine(1, 1)).Sweeps.Interrupted, 1)
}

func TestTheCyclesShareOfTheTimeLeavesAGapOut(t *testing.T) {
	o := accumulate(t, jvmStart+cycleLine(1, 100)+gapLine+cycleLine(9, 100)+cycleLine(10, 100))
	want(t, "the share", o.Sweeps.CycleShare, 300.0/(1000+1000))
}

func TestAPauseDoesNotCountAgainASweepThatRefinedNothing(t *testing.T) {
	o := accumulate(t, sweepLine(1, 1, 0)+sweepStats(1, "GC(0) ", 5, 0)+sweepStats(2, "GC(1) ", 5, 0))
	want(t, "the workers' time", o.Total.BusyMs, 5)
}
