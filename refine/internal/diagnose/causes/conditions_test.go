package causes

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// change alters one thing about the collection that [overTarget] returns.
type change func(*record.Collection)

func disabled(c *record.Collection)       { c.IsDisabled = true }
func noTargetYet(c *record.Collection)    { c.LacksTarget = true }
func untimed(c *record.Collection)        { c.IsTimed = false }
func withoutTotals(c *record.Collection)  { c.HasStats = false }
func withoutFound(c *record.Collection)   { c.Found = calc.Optional[uint64]{} }
func withoutTarget(c *record.Collection)  { c.Target = calc.Optional[uint64]{} }
func withoutBudget(c *record.Collection)  { c.BudgetMs = calc.Optional[float64]{} }
func nearTarget(c *record.Collection)     { c.Target.Value = 3500 }
func unknownWorkers(c *record.Collection) { c.MaxWorkers = 0 }
func interrupted(c *record.Collection)    { c.Sweeps.Interrupted = 1 }
func unfinished(c *record.Collection)     { c.Sweeps.Unfinished = 1 }
func allWanted(c *record.Collection)      { c.Decisions.AllWanted = 100 }
func awake(c *record.Collection) {
	c.Decisions.Decisive.ActualMs, c.Decisions.Decisive.PredictedMs = 60, 60
}
func mistaken(c *record.Collection)   { c.Decisions.Decisive.PredictedMs = 1000 }
func bothCalled(c *record.Collection) { c.Decisions.Decisive.Wanted = 2 }

// busy has both workers refine for 60% of the time.
func busy(c *record.Collection) { c.Workers.Ms = 1200 }

func running(workers uint64) change { return func(c *record.Collection) { c.RunningWorkers = workers } }

// lull has the backlog grow after a mistaken decision that wanted the given number of workers.
func lull(wanted uint64) change {
	return func(c *record.Collection) {
		c.Decisions.Lull = record.Decision{Wanted: wanted, PredictedMs: 2000, ActualMs: 600}
		c.Decisions.AfterLull = record.Decision{Backlog: 4000, ActualMs: 200}
	}
}

func lastDecision(backlog uint64, msBeforePause float64) change {
	return func(c *record.Collection) {
		c.Decisions.Last = record.Decision{Backlog: backlog, ActualMs: msBeforePause}
	}
}

func changed(changes ...change) *interval {
	iv := overTarget()
	for _, apply := range changes {
		apply(&iv.Collection)
	}
	return iv
}

// checkCauses checks that exactly the wanted causes hold after some changes. Their ids are separated by spaces.
func checkCauses(t *testing.T, want string, changes ...change) {
	t.Helper()
	iv := changed(changes...)
	var got []string
	for _, cause := range All {
		if cause.Holds(iv) {
			got = append(got, cause.ID)
		}
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATargetIsAtFaultOnlyIfThereAreWorkersToMeetIt(t *testing.T) {
	lastBacklog := func(c *record.Collection) { c.LastBacklog = calc.Known[uint64](4000) }
	buffered := func(c *record.Collection) { c.Buffered = 2200 } // 1.25 × (1,000 + 2,200) = 4,000
	checkCauses(t, "no-target-yet", noTargetYet)
	checkCauses(t, "refinement-disabled", noTargetYet, disabled)
	checkCauses(t, "target-too-high", nearTarget)
	checkCauses(t, "target-too-high", buffered)
	checkCauses(t, "refinement-disabled", nearTarget, disabled)
	checkCauses(t, "", nearTarget, withoutBudget)
	checkCauses(t, "", withoutFound, busy, awake)
	checkCauses(t, "", withoutTarget, busy, awake)
	checkCauses(t, "workers-saturated", withoutFound, lastBacklog, busy, awake, lastDecision(0, 0))
	if IsFarOverBudget(&changed(withoutBudget).Collection) {
		t.Error("a pause is far over a budget that is not known")
	}
}

func TestWhatShowsThatEveryWorkerWasInUse(t *testing.T) {
	const saturated = "workers-saturated"
	oneCalled := func(c *record.Collection) { c.Decisions.PeakWanted = 1 }
	decisions := func(count, wantedAll float64) change {
		return func(c *record.Collection) { c.Decisions.Count, c.Decisions.AllWanted = count, wantedAll }
	}
	checkCauses(t, "target-too-high", busy, awake, nearTarget)
	checkCauses(t, "", allWanted, awake, unknownWorkers)
	checkCauses(t, "", busy, awake, oneCalled)
	checkCauses(t, saturated, busy, awake, oneCalled, running(2))
	checkCauses(t, saturated, busy, awake, oneCalled, decisions(0, 0))
	checkCauses(t, "", awake, running(2))
	checkCauses(t, saturated, withoutTotals, running(2))
	checkCauses(t, saturated, untimed, running(2))
	checkCauses(t, "", withoutTotals, awake, running(1))
	checkCauses(t, saturated, awake, decisions(2, 2))
	checkCauses(t, "", awake, decisions(1, 1))
	checkCauses(t, "gc-came-early", allWanted, awake, lull(0))
}

func TestAnEarlyPauseIsACauseOnlyIfWorkersWereHeldBack(t *testing.T) {
	const early = "gc-came-early"
	sweeping := func(c *record.Collection) { c.Sweeps.Count = 1 }
	undecided := func(c *record.Collection) { c.Decisions.Decisive.ActualMs = 0 }
	foreseen := func(c *record.Collection) { c.Decisions.Lull.PredictedMs = 600 }
	checkCauses(t, early, awake, mistaken)
	checkCauses(t, "target-too-high", awake, mistaken, nearTarget)
	checkCauses(t, "", mistaken, undecided)
	checkCauses(t, "", awake, mistaken, bothCalled)
	checkCauses(t, early, awake, mistaken, bothCalled, unknownWorkers)
	checkCauses(t, early, mistaken, bothCalled) // the controller slept for the last 200 ms
	checkCauses(t, early, lull(1))
	checkCauses(t, "", lull(1), sweeping)
	checkCauses(t, early, lull(0), sweeping)
	checkCauses(t, "", lull(0), foreseen)
	checkCauses(t, "workers-saturated", lull(1), awake, busy)

	for wantMs, iv := range map[float64]*interval{1000: changed(lull(0), mistaken), 2000: changed(lull(0))} {
		if got := MistakenDecision(&iv.Collection).PredictedMs; got != wantMs {
			t.Errorf("the mistaken decision predicted %v ms, want %v", got, wantMs)
		}
	}
}

// The previous pause left 3,000 cards over the target. One worker needs 50 + 3,000 / 10 = 350 ms for those.
func TestTooLittleTimeBetweenPausesNeedsAClockAndWorkers(t *testing.T) {
	after := func(ms float64) change {
		return func(c *record.Collection) {
			c.GCMade, c.Began = calc.Known(4000.0), calc.Duration(ms)
			c.Workers = record.Effort{Cards: 100, Ms: 10}
		}
	}
	checkCauses(t, "no-time-between-pauses", after(349), unknownWorkers)
	checkCauses(t, "", after(351), unknownWorkers)
	checkCauses(t, "", after(30), untimed)
	checkCauses(t, "refinement-disabled", after(30), disabled)
	checkCauses(t, "target-too-high", after(30), nearTarget)
}

func TestWhatHappenedAfterTheLastDecision(t *testing.T) {
	estimated := func(rate float64) change { return func(c *record.Collection) { estimateBacklog(c, 0, rate) } }
	withoutRate := func(c *record.Collection) { c.DirtyingRate = calc.Optional[float64]{} }
	checkCauses(t, "dirtied-too-late", lastDecision(0, 100))
	checkCauses(t, "", lastDecision(0, 101))
	checkCauses(t, "", lastDecision(0, 0))
	checkCauses(t, "target-too-high", lastDecision(0, 40), nearTarget)
	checkCauses(t, "target-too-high", interrupted, nearTarget)
	checkCauses(t, "sweep-unfinished", lastDecision(4000, 40), interrupted, unfinished)
	checkCauses(t, "", lastDecision(4000, 40), interrupted)
	checkCauses(t, "", lastDecision(4000, 0), interrupted, unfinished)
	checkCauses(t, "gc-came-early", lastDecision(4000, 40), interrupted, unfinished, mistaken)
	checkCauses(t, "backlog-underestimated", estimated(10))
	checkCauses(t, "", estimated(10), withoutRate)
	checkCauses(t, "target-too-high", estimated(10), nearTarget)

	// At 500 cards/ms, the last 40 ms would have dirtied more than the 4,000 cards that were found.
	before, after, _ := SplitAtLastDecision(&changed(estimated(500)).Collection)
	if before != 0 || after != 4000 {
		t.Errorf("%v cards came before the decision, and %v after it", before, after)
	}
}

// The application dirties 400,000 cards, and its threads refine 200,000.
func TestWhyApplicationThreadsRefined(t *testing.T) {
	decisions := func(count, final, finalMs, wantedAll float64) change {
		return func(c *record.Collection) {
			c.Decisions = record.Decisions{
				Count: count, Final: final, FinalMs: finalMs, AllWanted: wantedAll, PeakWanted: 2,
			}
			c.Dirtied, c.Mutators.Cards = 400_000, 200_000
		}
	}
	for name, c := range map[string]struct {
		iv               *interval
		saturated, final float64
	}{
		"no workers":                {changed(decisions(10, 1, 30, 9), disabled), 0, 0},
		"zones, and busy workers":   {changed(decisions(0, 0, 0, 0), busy), 1, 0},
		"zones, and idle workers":   {changed(decisions(0, 0, 0, 0)), 0, 0},
		"no decision handed over":   {changed(decisions(10, 0, 0, 0), busy), 0, 0},
		"no final decision":         {changed(decisions(10, 0, 0, 1)), 1, 0},
		"as many of either kind":    {changed(decisions(10, 1, 30, 1)), 0.94, 2 * 30.0 / 1000},
		"no clock":                  {changed(decisions(10, 1, 30, 9), untimed), 0.8, 2 * 1.0 / 10},
		"no time for the decisions": {changed(decisions(10, 1, 0, 9)), 0.8, 2 * 1.0 / 10},
		"one worker, never wanted": {
			changed(decisions(10, 1, 30, 0), func(c *record.Collection) { c.MaxWorkers = 1 }), 0, 1,
		},
	} {
		saturated, final := MutatorShares(&c.iv.Collection)
		if math.Abs(saturated-c.saturated) > 1e-9 || math.Abs(final-c.final) > 1e-9 {
			t.Errorf("%s: %v saturated and %v in the final stretch", name, saturated, final)
		}
	}
}

// The pause takes 100 ms, of which 10 ms go on writing the log.
func TestTheCPUTimeThatAPauseNeededAndCouldHaveUsed(t *testing.T) {
	for name, c := range map[string]struct {
		threads                                uint64
		evacuationMs, meanMs, needed, possible float64
	}{
		"both threads work":       {2, 80, 70, 10 + 2*70, 10 + 2*80},
		"they work little":        {4, 80, 20, 90, 10 + 4*80},
		"evacuation is too long":  {2, 95, 70, 2 * 70, 2 * 90},
		"no rows":                 {3, 0, 0, 90, 3 * 90},
		"the threads are unknown": {0, 80, 0, 90, 90},
	} {
		p := &record.Pause{Ms: 100, LogDelayMs: calc.Known(10.0), Threads: calc.Known(c.threads)}
		addEvacuation(p, c.evacuationMs)
		addRow(p, logparse.PhaseObjectCopy, c.meanMs, c.meanMs)
		p.CPUMs = calc.Known(c.needed / 4)
		if NeededCPUMs(p) != c.needed || PossibleCPUMs(p) != c.possible || IdleShare(p) != 0.75 {
			t.Errorf("%s: needed %v ms of %v, and idle for %v", name, NeededCPUMs(p), PossibleCPUMs(p), IdleShare(p))
		}
	}
}

func TestEveryPhaseOfEvacuationNeedsCPUTime(t *testing.T) {
	for _, phase := range []logparse.Phase{
		logparse.PhaseExtRootScanning, logparse.PhaseUpdateRS, logparse.PhaseScanRS, logparse.PhaseScanHeapRoots,
		logparse.PhaseCodeRootScanning, logparse.PhaseCodeRootScan, logparse.PhaseObjectCopy,
	} {
		p := &overTarget().Pause
		addEvacuation(p, 80)
		addRow(p, phase, 70, 70)
		if got := NeededCPUMs(p); got != 20+2*70 {
			t.Errorf("with %v, the pause needed %v ms", phase, got)
		}
	}
}

func TestCPUTimeIsJudgedOnlyWhereItIsLoggedAndPreciseEnough(t *testing.T) {
	unlogged := overTarget()
	unlogged.Pause.CPUMs = calc.Optional[float64]{}
	stale := overTarget()
	stale.Pause.CPUMs, stale.HasPause = calc.Known(0.0), false
	if CPUStarved.Holds(unlogged) || CPUStarved.Holds(stale) {
		t.Error("a pause is short of CPU without evidence")
	}
	for ms, want := range map[float64]bool{29: false, 30: true} {
		p := &overTarget().Pause
		p.Ms, p.CPUMs = ms, calc.Known(20.0)
		if IsIdleForUnknownReason(p) != want {
			t.Errorf("in a pause of %v ms: want %v", ms, want)
		}
	}
}

func TestAnyRowOfWorkShowsWhyThreadsWereIdle(t *testing.T) {
	p := &overTarget().Pause
	p.CPUMs = calc.Known(100.0)
	addRow(p, logparse.PhaseObjectCopy, 0.1, 0.1)
	if IsIdleForUnknownReason(p) {
		t.Error("the row shows that the threads had no work")
	}
}

// Each row has a lag of 40 ms or more, in a pause of 100 ms.
func TestALagCountsByWhetherItsPhaseIsPartOfEvacuation(t *testing.T) {
	for name, c := range map[string]struct {
		parent, phase, waiting logparse.Phase
		waitMs                 float64
		want                   bool
	}{
		"optional, nobody waits": {
			logparse.PhaseEvacuateOptionalCollectionSet, logparse.PhaseOptionalObjectCopy,
			logparse.PhaseOptionalTermination, 0, false,
		},
		"optional, the others wait": {
			logparse.PhaseEvacuateOptionalCollectionSet, logparse.PhaseOptionalObjectCopy,
			logparse.PhaseOptionalTermination, 30, true,
		},
		"waiting is no work": {
			logparse.PhaseEvacuateCollectionSet, logparse.PhaseTermination,
			logparse.PhaseOptionalTermination, 30, false,
		},
	} {
		p := &overTarget().Pause
		p.Phases.Add(record.SerialPhase(c.parent, 95))
		addRow(p, c.phase, 20, 60)
		addRow(p, c.waiting, c.waitMs, c.waitMs+50)
		late, ok := LatePhase(p)
		if ok != c.want || ok && late.Phase != c.phase {
			t.Errorf("%s: got %v, %v", name, late.Phase, ok)
		}
	}
}
