package accum

import (
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestTheJVMsOwnTotals(t *testing.T) {
	log := totalsLines(0.9, 0, 9000, 1000, 7000, 1000) + youngPause(1, 0, 100) +
		totalsLines(1.9, 1, 18_000, 3000, 19_000, 500) + youngPause(2, 1, 100)
	o := accumulate(t, "[0.000s] Using G1\n"+log)
	s := o.Stats
	want(t, "the workers' cards", &s.Concurrent.RefinedCards, 7000+19_000)
	want(t, "their time", &s.Concurrent.Ms, 14+38)
	want(t, "the application threads' cards", &s.Mutator.RefinedCards, 1000+3000)
	want(t, "their rate", s.Mutator.Rate, 100)
	want(t, "their share", s.MutatorShare, 4000.0/30_000)
	want(t, "the dirtied cards", s.DirtiedCards, 9000+18_000)
	want(t, "the rate of dirtying", s.DirtyingRate, 27_000.0/(900+900))
	want(t, "the GC's cards", s.GCMadeCards, 0+(3000+19_000+500-18_000))
	want(t, "the total without worker lines", o.Total.RefinedCards, 26_000)
	want(t, "its rate", &o.Total.Rate.Mean, 500)
	wantProgress := Progress{
		Cards: 26_000, Rated: record.Effort{Cards: 26_000, Ms: 52}, MutatorCards: 4000, Pauses: 2, PauseMs: 200,
	}
	if got := o.run.Progress(); got != wantProgress || !o.Stats.GCMadeEstimated {
		t.Errorf("the progress is %+v", got)
	}

	// Without the JVM's start, the time that the first totals cover is unknown.
	want(t, "the rate of dirtying in an excerpt", accumulate(t, log).Stats.DirtyingRate, 18_000.0/900)
}

func TestARangeLeavesOutTheTimeOfTotalsThatReachBeforeIt(t *testing.T) {
	o := accumulateFrom(t, 1500*time.Millisecond, "[0.000s] Using G1\n"+youngPause(1, 0, 100)+
		totalsLines(1.9, 1, 90_000, 0, 0, 90_000)+youngPause(2, 1, 100)+
		totalsLines(2.9, 2, 9000, 0, 0, 9000)+youngPause(3, 2, 100))
	if c := o.collections(); len(c) != 2 || !c[0].IsPartial || c[1].IsPartial {
		t.Fatalf("%+v", c)
	}
	want(t, "the rate of dirtying", o.Stats.DirtyingRate, 9000.0/900)
}

func TestTheDirtyingLinesOfJDK26AreAddedUp(t *testing.T) {
	dirtying := func(prefix string, rate, ms float64, dirtied, byGC int) string {
		return lineAt(1, "%sGenerate dirty cards rate: %.2f cards/ms dirtying time %.2f "+
			"(start 0.00 end 10.00 yield 0.00) dirtied %d (pending 10 during_gc %d)", prefix, rate, ms, dirtied, byGC)
	}
	first := dirtying("", 100, 10, 1000, 30)
	log := first + sweepStats(1, "GC(0) ", 0, 0) + dirtying("GC(0) ", 50, 40, 2000, 4) + youngPause(1, 0, 1)
	o := accumulate(t, log)
	c := o.collections()[0]
	want(t, "the collection's dirtied cards", &c.Dirtied, 1000+2000)
	want(t, "those of the GC", c.GCMade.Pointer(), 30+4)
	want(t, "the rate in the pause", c.DirtyingRate.Pointer(), 50)
	want(t, "the run's dirtied cards", o.Stats.DirtiedCards, 1000+2000)
	want(t, "those of the GC", o.Stats.GCMadeCards, 30+4)
	want(t, "the run's rate", o.Stats.DirtyingRate, 3000.0/(10+40))
	wantEqual(t, "being an estimate", o.Stats.GCMadeEstimated, false)
	wantUnknown(t, "the application threads' work", o.Stats.Mutator)

	outside := collectionOf(t, first)
	wantUnknown(t, "the rate from outside the pause", outside.DirtyingRate.Pointer())
	wantUnknown(t, "the GC's cards without a stats line", outside.GCMade.Pointer())
	partial := accumulateFrom(t, time.Second, sweepLine(0.5, 1, 1)+log).collections()[0]
	wantEqual(t, "having totals after a skipped sweep", partial.HasStats, false)
}

func TestOnePausesTotalsGiveAShareButNoSpreadOfRates(t *testing.T) {
	o := accumulate(t, mutatorTotals+workerTotals+lineAt(1, "GC(3) Generate dirty cards rate: 7.00 cards/ms"))
	wantEqual(t, "the totals", o.Stats, &result.Stats{
		Concurrent:   &result.Effort{RefinedCards: 900, Ms: 2, Rate: new(450.0)},
		Mutator:      &result.Effort{RefinedCards: 100, Ms: 1, Rate: new(100.0)},
		DirtiedCards: count(50), MutatorShare: new(100.0 / 1000),
	})
	wantEqual(t, "the workers' total", o.Total, result.Work{
		RefinedCards: count(900), BusyMs: new(2.0), Rate: &result.Rate{Basis: result.BasisLogged, Mean: 450},
	})
	c := o.collections()[0]
	wantEqual(t, "the workers' work", c.Workers, record.Effort{Cards: 900, Ms: 2})
	wantEqual(t, "the application threads' work", c.Mutators, record.Effort{Cards: 100, Ms: 1})
	wantUnknown(t, "the rate of dirtying, which counts only from JDK 26", c.DirtyingRate.Pointer())
}

func TestTotalsWithoutACountOfDirtiedCardsStillHaveTheirWork(t *testing.T) {
	o := accumulate(t, strings.Replace(mutatorTotals, "dirtied: 50", "dirtied: "+noValue, 1))
	wantEqual(t, "the totals", o.Stats, &result.Stats{
		Mutator: &result.Effort{RefinedCards: 100, Ms: 1, Rate: new(100.0)},
	})
}

func TestOnlySweepsThatRefinedCardsHaveARate(t *testing.T) {
	idle := sweepStats(1, "", 5, 0)
	wantUnknown(t, "the rate of an idle sweep", accumulate(t, idle).Total.Rate)
	rate := accumulate(t, idle+sweepStats(2, "", 4, 2)+sweepStats(3, "", 1, 98)).Total.Rate
	want(t, "the mean", &rate.Mean, (2+98)/(5+4+1))
	want(t, "the lowest", rate.Min, 2.0/4)
	want(t, "the rate of the median card", &rate.ByCards.P50, 98)
}

func TestTheGCsCardsAreAddedUpOverThePauses(t *testing.T) {
	stats := accumulate(t, totalsLines(1, 0, 100, 0, 0, 130)+totalsLines(2, 1, 100, 0, 0, 104)).Stats
	want(t, "the GC's cards", stats.GCMadeCards, 30+4)
	withZones := accumulate(t, initialZones+mutatorTotals+threads("Log Buffers", 1)+counted("Dirty Cards", 70))
	wantEqual(t, "being an estimate with zones too", withZones.Stats.GCMadeEstimated, true)
}

func TestTotalsOfNoCardsAreStillTotals(t *testing.T) {
	idleMutators := strings.NewReplacer("100", "0", "50", noValue).Replace(mutatorTotals)
	wantEqual(t, "the workers'", accumulate(t, idleWorkers).Stats, &result.Stats{Concurrent: &result.Effort{Ms: 2}})
	wantEqual(t, "the application's", accumulate(t, idleMutators).Stats, &result.Stats{Mutator: &result.Effort{Ms: 1}})
	want(t, "the share with idle workers", accumulate(t, mutatorTotals+idleWorkers).Stats.MutatorShare, 1)
	want(t, "that with an idle application", accumulate(t, idleMutators+workerTotals).Stats.MutatorShare, 0)
}
