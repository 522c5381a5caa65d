package accum

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

func TestWorkersWithALoggedRate(t *testing.T) {
	o := accumulate(t, `
[1.000s] Activated worker 0, current: 9
[1.002s] Paused worker 0, cards: 9, refined 1000, rate 1000.00c/ms
[1.010s] Resumed worker 0, current: 9
[1.022s] Deactivated worker 0, cards: 9, refined 2000, rate 200.00c/ms
[1.070s] Activated worker 0, current: 9
[1.071s] Deactivated worker 0, cards: 9, refined 0, rate 0.00c/ms
[1.080s] Deactivated worker 2, cards: 9, refined 1000, rate 250.00c/ms
`)
	first := o.Workers[0]
	want(t, "the activations", first.Activations, 2)
	want(t, "the spans", first.Spans, 3)
	want(t, "the idle spans", first.IdleSpans, 1)
	want(t, "the busy time", first.BusyMs, 1+10)
	want(t, "the active time", first.ActiveMs, 2+12+1)
	want(t, "the share", first.Share, 3000.0/4000)
	want(t, "the mean rate", &first.Rate.Mean, 3000.0/11)
	wantUnknown(t, "the active time of a span without a start", o.Workers[1].ActiveMs)
	want(t, "all cards", o.Total.RefinedCards, 4000)
	want(t, "all activations", o.Total.Activations, 2)
	want(t, "all idle spans", o.Total.IdleSpans, 1)
	want(t, "all spans", o.Total.Spans, 4)
	want(t, "all active time", o.Total.ActiveMs, 15)
	want(t, "the mean rate of all", &o.Total.Rate.Mean, 4000.0/(11+4))
	want(t, "the lowest rate", o.Total.Rate.Min, 200)
	want(t, "the median rate", o.Total.Rate.P50, 250)
	want(t, "the highest rate", o.Total.Rate.Max, 1000)
	want(t, "the workers' time", &o.facts.BusyMs, 15)
}

func TestTheSpreadByCardsIsNotLedByTinySpans(t *testing.T) {
	span := func(cards, rate int) string {
		return fmt.Sprintf("[1.000s] Deactivated worker 0, cards: 9, refined %d, rate %d.00c/ms\n", cards, rate)
	}
	// Of 10,000 cards, the slowest 1,500 went at 100 a millisecond, the next 4,000 at 500, and the next 4,000 at 900.
	rate := accumulate(
		t,
		span(1500, 100)+span(4000, 500)+span(4000, 900)+strings.Repeat(span(10, 13000), 50),
	).Total.Rate
	if *rate.ByCards != (result.RateSpread{P10: 100, P50: 500, P90: 900}) || *rate.P50 != 13000 {
		t.Errorf("by cards %+v, and by spans a median of %v", rate.ByCards, *rate.P50)
	}
}

func TestASpanWithoutALoggedRateLeavesItsPauseOut(t *testing.T) {
	o := accumulate(t, "[1.000s] Activated worker 0, on threshold: 9, current: 10\n"+youngPause(1.3, 0, 100)+
		"[1.500s] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 2000\n")
	want(t, "the rate", &o.Total.Rate.Mean, 2000.0/(500-100))
	want(t, "the worker's time before the pause", &o.intervals[0].BusyMs, 200)
	want(t, "its time after the pause", &o.intervals[1].BusyMs, 200)
	wantUnknown(t, "the busy time", o.Total.BusyMs)
	if o.Total.Rate.Basis != result.BasisEstimated || o.collections()[0].RunningWorkers != 1 {
		t.Errorf("%+v", o.Total.Rate)
	}
}

func TestPercentilesNeedSpansThatTheClockCanTime(t *testing.T) {
	spans := func(count, ms int) string {
		return strings.Repeat(fmt.Sprintf("[1.000s] Activated worker 0, on threshold: 9, current: 10\n"+
			"[1.%03ds] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 500\n", ms), count)
	}
	want(t, "the median with one brief span to 100", accumulate(t, spans(100, 100)+spans(1, 99)).Total.Rate.P50, 5)
	wantUnknown(t, "the median with one to 99", accumulate(t, spans(99, 100)+spans(1, 99)).Total.Rate.P50)
}

func TestBuffersAreTurnedIntoCards(t *testing.T) {
	const span = "[1.000s] Deactivated worker 0, off threshold: 4, current: 2, processed: 7\n"
	want(t, "the cards", accumulate(t, span).Total.RefinedCards, 7*256)
	recorded := accumulate(t, "Recorded by g1refine: G1UpdateBufferSize=2048\n"+span).Total
	want(t, "the cards in larger buffers", recorded.RefinedCards, 7*2048)
	want(t, "the buffers", recorded.RefinedBuffers, 7)
}

func TestAJumpOfTheClockIsLeftOut(t *testing.T) {
	// The run's rate is 100 cards a millisecond, so 10,000 cards should take 100 ms. Over 50 times that is a jump.
	withSpanOf := func(seconds float64) outcome {
		return accumulate(t, "[0.000s] Using G1\n"+
			"[0.100s] Deactivated worker 0, cards: 9, refined 10000, rate 100.00c/ms\n"+youngPause(1, 0, 100)+
			"[1.000s] Activated worker 0, current: 9\n"+
			fmt.Sprintf("[%.3fs] Deactivated worker 0, cards: 9, refined 10000, rate 100.00c/ms\n", 1+seconds))
	}
	slow := withSpanOf(4.9)
	want(t, "the active time of a slow span", slow.Total.ActiveMs, 4900)
	jumped := withSpanOf(5.1)
	wantUnknown(t, "the active time across a jump", jumped.Total.ActiveMs)
	want(t, "the pauses' share", jumped.Pauses.PausedShare, 100.0/1000)
	want(t, "the rate, which the JVM timed itself", &jumped.Total.Rate.Mean, 100)
	if len(slow.warnings) != 0 || len(jumped.warnings) != 1 || jumped.warnings[0].Code != result.WarningClockStep {
		t.Errorf("the warnings are %v and %v", slow.warnings, jumped.warnings)
	}
}

// totalsLines returns the JVM's own totals in a pause of JDK 15 to 25, and the cards that the pause found.
func totalsLines(atS float64, id, dirtied, byMutators, byWorkers, found int) string {
	prefix := fmt.Sprintf("[%.3fs] GC(%d) ", atS, id)
	const totals = "%s%s refinement: %.2fms, refined: %d, precleaned: 0, dirtied: %d\n"
	return fmt.Sprintf(totals, prefix, "Mutator", float64(byMutators)/100, byMutators, dirtied) +
		fmt.Sprintf(totals, prefix, "Concurrent", float64(byWorkers)/500, byWorkers, 0) +
		fmt.Sprintf("%sGC refinement: goal: 1000 + 0 / 20.00ms, actual: %d / 1.00ms,\n", prefix, found)
}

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

func TestAFullGCStartsTheNextCollectionsTime(t *testing.T) {
	o := accumulate(t, "[0.000s] Using G1\n[2.000s] GC(0) Pause Full (System.gc()) 9M->1M(9M) 50.000ms\n"+
		"[2.200s] GC(1) Pause Remark 9M->1M(9M) 1.000ms\n"+youngPause(2.5, 2, 100))
	want(t, "the time before the young pause", new(o.collections()[0].BetweenMs()), 400)
}

func TestWithoutPauseLinesTheNextIDEndsACollection(t *testing.T) {
	o := accumulate(t, totalsLines(1, 0, 100, 0, 0, 100)+totalsLines(2, 1, 200, 0, 0, 200))
	if c := o.collections(); len(c) != 2 || c[0].Dirtied != 100 || c[1].Dirtied != 200 || o.Pauses != nil {
		t.Errorf("%+v", c)
	}
}

func TestDecisionsAreHeldToThePauseThatCame(t *testing.T) {
	wanted := func(atS float64, threads, backlog int, predictedMs float64) string {
		const line = "[%.3fs] Concurrent refinement: wanted %d, cards: %d, predicted: 5000, time: %.2fms\n"
		return fmt.Sprintf(line, atS, threads, backlog, predictedMs)
	}
	o := accumulate(t, "[0.000s] Using G1\n[0.000s] Concurrent Refinement Workers: 2\n"+
		"[0.100s] New pending cards target: 1000\n"+
		wanted(1.000, 0, 100, 2000)+ // The pause came after 400 ms, so the ratio is 5.
		wanted(1.100, 2, 899, 900)+ // 3
		wanted(1.200, 2, 900, 51)+ // 0.255
		wanted(1.300, 1, 2000, 50)+ // 0.5
		wanted(1.320, 2, 100, 320)+ // 4
		wanted(1.370, 2, 100, 30)+ // 1
		youngPause(1.5, 0, 100))
	d := o.collections()[0].Decisions
	want(t, "the decisions", &d.Count, 6)
	want(t, "the final ones", &d.Final, 2)
	want(t, "their time in force", &d.FinalMs, 20+30)
	want(t, "the others that wanted every worker", &d.AllWanted, 3)
	want(t, "those that left cards to application threads", &d.Handovers, 2)
	want(t, "the most workers wanted", &d.PeakWanted, 2)
	want(t, "the median ratio", d.NextGCRatio.Pointer(), (1+3)/2.0)
	want(t, "the time after the last decision", &d.Last.ActualMs, 30)
	want(t, "the time after the last that could act", &d.Decisive.ActualMs, 80)
	want(t, "the time after the lull", &d.Lull.ActualMs, 400)
	want(t, "the backlog after the lull", &d.AfterLull.Backlog, 899)
	want(t, "the run's ratio", o.Controller.NextGCRatio, 2)
	want(t, "the pauses that came early", o.Controller.CameEarly, 0)
	want(t, "the mean of the threads wanted", &o.Controller.WantedThreads.Mean, 9.0/6)
}

func TestAPauseIsJudgedByTheZonesBeforeIt(t *testing.T) {
	o := accumulate(t, `
[0.001s] Initial Refinement Zones: green: 2, yellow: 10, red: 18, min yellow size: 8
[1.000s] GC(0) Updated Refinement Zones: green: 5, yellow: 15, red: 25
`+youngPause(1, 0, 10)+youngPause(2, 1, 10))
	want(t, "the first target", o.collections()[0].Target.Pointer(), 10)
	want(t, "the second target", o.collections()[1].Target.Pointer(), 15)
	if *o.Controller.Zones != (result.Zones{Green: 5, Yellow: 15, Red: 25}) || o.facts.HasFixedZones {
		t.Errorf("%+v", o.Controller.Zones)
	}
}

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

func TestSampledCPUTime(t *testing.T) {
	round := func(second int) string {
		at := fmt.Sprintf("[%d.000s] ", second)
		sampled := at + "Sampled by g1refine: "
		return at + "Deactivated worker 0, cards: 9, refined 100000, rate 200.00c/ms\n" +
			fmt.Sprintf("%sthread 6 cpu %d.000ms wait 0.000ms name G1 Refi..ontrol\n", sampled, 10*second) +
			fmt.Sprintf("%sthread 7 cpu %d.000ms wait %d.000ms name G1 Refine#0\n", sampled, 200*second, 300*second) +
			fmt.Sprintf("%sprocess cpu %d.000ms, pause threads cpu %d.000ms wait 0.000ms, throttled 1.000ms "+
				"in %d of %d periods, cpus 1.50\n", sampled, 900*second, 50*second, second, 10*second)
	}
	// The first round only sets the totals that the next two are counted from.
	o := accumulate(t, round(7)+round(8)+round(9))
	cpu := o.CPU
	want(t, "the start", cpu.FromS, 7)
	want(t, "the refinement threads' time", &cpu.RefinementMs, 2*(200+10))
	want(t, "their wait", cpu.WaitMs, 2*300)
	want(t, "the pause threads' time", cpu.PauseThreadsMs, 2*50)
	want(t, "the process's time", cpu.ProcessMs, 2*900)
	want(t, "the throttled periods", cpu.ThrottledShare, 2.0/20)
	want(t, "the share of the CPUs", cpu.Share, 420/(1.5*2000))
	want(t, "the cards per CPU millisecond", cpu.Rate, 200_000.0/400)
	want(t, "the CPUs", o.Config.CPUs, 2)
	if cpu.Threads[0].Name != "G1 Refine#0" || cpu.Threads[1].Name != "G1 Refine Control" {
		t.Errorf("%+v", cpu.Threads)
	}
}

func TestTheRememberedSetSummaryOfJDK11(t *testing.T) {
	o := accumulate(t, `
[0.001s] Using G1
[9.000s] Cumulative RS summary
[9.000s] Of 2000 completed buffers:
[9.000s] 500 ( 25.0%) by mutator threads.
[9.000s] Did 609365 coarsenings.
[9.000s] Concurrent RS threads times (s)
[9.000s] 0.40 0.06
[9.000s] Concurrent sampling threads times (s)
[9.000s] 7.00
`)
	want(t, "the workers' CPU time", &o.CPU.RefinementMs, 400+60)
	want(t, "the application threads' share", o.Stats.MutatorShare, 0.25)
	want(t, "their cards", o.facts.SummarisedMutatorCards.Pointer(), 500*256)
	want(t, "all cards", o.facts.SummarisedCards.Pointer(), 2000*256)
	want(t, "the coarsenings", o.facts.Coarsenings.Pointer(), 609_365)
	want(t, "the run's end", o.EndS, 9)
	want(t, "the end of the time that it covers", o.CPU.ToS, 9)
	if !o.facts.HasWholeSummary {
		t.Error("the summary covers the whole run")
	}
}

func TestANoteSaysWhyTheTwoCountsOfCardsDiffer(t *testing.T) {
	span := func(atS float64, cards int) string {
		return fmt.Sprintf("[%.3fs] Deactivated worker 0, cards: 9, refined %d, rate 500.00c/ms\n", atS, cards)
	}
	for lateCards, wantNote := range map[int]bool{11_000: false, 11_200: true} {
		notes := accumulate(t, span(0.5, 100_000)+totalsLines(1, 0, 100_000, 0, 100_000, 0)+youngPause(1, 0, 1)+
			span(2, lateCards)).Notes
		if got := strings.Contains(
			fmt.Sprint(notes),
			"11,200 cards after the last",
		); got != wantNote ||
			!got && len(notes) > 0 {
			t.Errorf("with %d cards after the last pause, the notes are %q", lateCards, notes)
		}
	}
}

func TestASweepFromBeforeTheLogIsNotCounted(t *testing.T) {
	const wanted = "[9.000s] Concurrent refinement: wanted 0, pending cards: 1 (pending-from-gc 0), predicted: 1, " +
		"goal 9, time-until-next-gc: 9.00ms pred-refine-rate 9.00c/ms log-rate 9.00c/ms\n"
	const stats = "[9.100s] GC(7) Refinement: sweep: 30.00ms, yield: 0.00ms refined: 23315, dirtied: 23315\n"
	// The controller's line shows that a sweep inside the log would have had a line of its own.
	wantUnknown(t, "the cards", accumulate(t, wanted+stats).Total.RefinedCards)
	want(t, "the cards where sweeps have no lines", accumulate(t, stats).Total.RefinedCards, 23_315)
}

func TestCPUTimeFromStartUpIsInNoInterval(t *testing.T) {
	sample := func(second, cpuMs int) string {
		return fmt.Sprintf("[%d.000s] Sampled by g1refine: process cpu %d.000ms, pause threads cpu 0.000ms "+
			"wait 0.000ms, throttled nanms, cpus 2.00\n", second, cpuMs)
	}
	// Start-up ends with the first pause. The first round of samples lies mostly before that, and the second after.
	o := accumulate(
		t,
		"[0.000s] Using G1\n"+youngPause(1.9, 0, 1)+sample(2, 4000)+sample(3, 4500)+youngPause(3.5, 1, 1),
	)
	want(t, "the run's CPU time", o.CPU.ProcessMs, 4500)
	want(t, "that of the second interval", &o.intervals[1].CPU.ProcessMs, 500)
}

func TestPeriodicSummariesAreAddedUp(t *testing.T) {
	summary := func(second int, times string) string {
		return fmt.Sprintf("[%d.000s] Before GC RS summary\n[%[1]d.000s] Concurrent refinement threads times (s)\n"+
			"[%[1]d.000s] %s\n", second, times)
	}
	log := "[0.001s] Using G1\n" + summary(1, "0.10 0.00") + summary(2, "0.20 0.05") + summary(3, "0.40 0.00")
	whole := accumulate(t, log)
	want(t, "the CPU time", &whole.CPU.RefinementMs, 100+250+400)
	if whole.facts.HasWholeSummary {
		t.Error("periodic summaries miss the time after the last pause")
	}
	// The summary at 2 s covers time before the range.
	ranged := accumulateFrom(t, 1500*time.Millisecond, log).CPU
	want(t, "the CPU time in a range", &ranged.RefinementMs, 400)
	want(t, "the start of that time", ranged.FromS, 2)
}

func TestALongTimeWithoutAPauseKeepsEveryDecisionsCount(t *testing.T) {
	var log strings.Builder
	for i := range 1000 {
		const line = "[%.3fs] Concurrent refinement: wanted 1, cards: 1, predicted: 1, time: 40.00ms\n"
		fmt.Fprintf(&log, line, float64(i)/20)
	}
	o := accumulate(t, log.String()+youngPause(50.1, 0, 100))
	d := o.collections()[0].Decisions
	want(t, "the decisions", &d.Count, 1000)
	want(t, "their time in force", &d.FinalMs, 1000*50)
	if d.Lull != (record.Decision{}) || cap(o.run.decisions.kept) > 2*maxKeptDecisions {
		t.Errorf("a decision that was dropped is no missed one: %+v", d.Lull)
	}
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

func TestAJumpOfTheClockIsTakenOutOfAnIntervalThatHasEnded(t *testing.T) {
	o := accumulate(t, "[0.000s] Using G1\n[0.900s] Activated worker 0, on threshold: 9, current: 10\n"+
		youngPause(3601, 0, 100)+"[3601.000s] GC(0) User=0.10s Sys=0.00s Real=0.10s\n"+
		"[3601.000s] Deactivated worker 0, off threshold: 9, current: 8, refined cards: 2000\n")
	want(t, "the pause's share", o.Pauses.PausedShare, 100.0/1000)
	if o.facts.IsDiluted {
		t.Error("the interval should have waited for the open span")
	}
}

func TestTheKindOfClock(t *testing.T) {
	for decorator, isUptime := range map[string]bool{
		"[0.014s]": true, "[14242744ns]": true, "[576117394914ns]": false, "[2026-12-25T15:57:48.725+0530]": false,
	} {
		o := accumulate(t, decorator+" Using G1\n")
		if o.IsUptime != isUptime || (*o.StartS == 0) == isUptime {
			t.Errorf("%s starts at %v s, and is an uptime: %v", decorator, *o.StartS, o.IsUptime)
		}
	}
}

// The summary at exit covers the JVM's whole life, so it has CPU time from before the range.
func TestARangeLeavesOutTheSummaryAtExit(t *testing.T) {
	log := "[0.001s] Using G1\n" + youngPause(1, 0, 10) + youngPause(5, 1, 10) +
		"[9.000s] Cumulative RS summary\n[9.000s] Concurrent RS threads times (s)\n[9.000s] 0.40 0.06\n"
	want(t, "the whole run's CPU time", &accumulate(t, log).CPU.RefinementMs, 400+60)
	wantUnknown(t, "the CPU time from 2 s on", accumulateFrom(t, 2*time.Second, log).CPU)
}
