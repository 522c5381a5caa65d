package causes

import (
	"math"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

type interval = record.Interval

// overTarget returns a pause of 100 ms on 2 threads, a second after the previous one. It found 4,000 cards
// for a target of 1,000, and they cost 80 ms against a budget of 20. Nothing about it gives a cause.
func overTarget() *interval {
	decision := record.Decision{Wanted: 1, Backlog: 4000, PredictedMs: 200, ActualMs: 200}
	return &interval{
		HasPause: true, HasCollection: true,
		Pause: record.Pause{
			Kind: logparse.PauseYoung, Ms: 100, Threads: calc.Known[uint64](2), CPUMs: calc.Known(200.0),
		},
		Collection: record.Collection{
			Began: time.Second, IsTimed: true, HasStats: true, MaxWorkers: 2,
			PendingCardsMs: calc.Known(80.0), BudgetMs: calc.Known(20.0),
			Found: calc.Known[uint64](4000), Target: calc.Known[uint64](1000),
			Decisions: record.Decisions{Count: 100, PeakWanted: 2, Last: decision, Decisive: decision},
		},
	}
}

// estimateBacklog has the controller of JDK 26 take its last decision 40 ms before the pause.
func estimateBacklog(c *record.Collection, assumedCards, measuredRate float64) {
	c.Decisions.IsBacklogEstimated = true
	c.Decisions.Last.Backlog = uint64(assumedCards)
	c.Decisions.Last.ActualMs = 40
	c.DirtyingRate = calc.Known(measuredRate)
}

// addRow adds the row of a phase that two threads share.
func addRow(p *record.Pause, phase logparse.Phase, meanMs, maxMs float64) {
	p.Phases.Add(record.ParallelPhase(phase, meanMs, maxMs, 2*meanMs))
}

func addEvacuation(p *record.Pause, ms float64) {
	p.Phases.Add(record.SerialPhase(logparse.PhaseEvacuateCollectionSet, ms))
}

func TestNoCauseHoldsWithoutItsEvidence(t *testing.T) {
	for _, cause := range All {
		if cause.Holds(overTarget()) {
			t.Error(cause.ID)
		}
	}
}

// side says on which side of its threshold a test holds.
type side bool

const over, under side = true, false

// checkThreshold sets a value 1% under and 1% over a threshold, and checks that the test holds on one side only.
func checkThreshold(
	t *testing.T,
	name string,
	holds func(*interval) bool,
	holdsOn side,
	threshold float64,
	set func(*interval, float64),
) {
	t.Helper()
	for factor, want := range map[float64]bool{0.99: holdsOn == under, 1.01: holdsOn == over} {
		iv := overTarget()
		set(iv, factor*threshold)
		if holds(iv) != want {
			t.Errorf("%s, at %v: want %v", name, factor*threshold, want)
		}
	}
}

func TestTheThresholdsOfACollection(t *testing.T) {
	check := func(name string, holds func(*interval) bool, s side, at float64, set func(*record.Collection, float64)) {
		t.Helper()
		checkThreshold(t, name, holds, s, at, func(iv *interval, v float64) { set(&iv.Collection, v) })
	}
	isFarOver := func(iv *interval) bool { return IsFarOverBudget(&iv.Collection) }
	check("twice the budget", isFarOver, over, 40, func(c *record.Collection, ms float64) {
		c.PendingCardsMs.Value = ms
	})
	check("1 ms over the budget", isFarOver, over, 1, func(c *record.Collection, ms float64) {
		c.PendingCardsMs.Value, c.BudgetMs.Value = ms, 0
	})
	check("about the target", TargetTooHigh.Holds, under, 1250, func(c *record.Collection, cards float64) {
		c.Found.Value = uint64(cards)
	})
	check("busy workers", Saturated.Holds, over, 1000, func(c *record.Collection, ms float64) {
		c.Workers.Ms, c.Decisions.Decisive.ActualMs = ms, 60
	})
	// The controller was silent for the last 200 ms, and the workers were idle for half as long.
	check("busy, but then asleep", Saturated.Holds, over, 1800, func(c *record.Collection, ms float64) {
		c.Workers.Ms = ms
	})
	check("all wanted", Saturated.Holds, over, 50, func(c *record.Collection, decisions float64) {
		c.Decisions.AllWanted, c.Decisions.Decisive.ActualMs = decisions, 60
	})
	check("all wanted, but asleep", Saturated.Holds, under, 125, func(c *record.Collection, ms float64) {
		c.Decisions.AllWanted, c.Decisions.Decisive.ActualMs = 100, ms
	})
	check("early", CameEarly.Holds, over, 400, func(c *record.Collection, ms float64) {
		c.Decisions.Decisive.PredictedMs = ms
	})
	check("early by a period", CameEarly.Holds, over, 60, func(c *record.Collection, ms float64) {
		c.Decisions.Decisive = record.Decision{PredictedMs: ms, ActualMs: 10}
	})
	check("the backlog after a lull", CameEarly.Holds, over, 2500, func(c *record.Collection, cards float64) {
		c.Decisions.Lull = record.Decision{PredictedMs: 2000, ActualMs: 600}
		c.Decisions.AfterLull = record.Decision{Backlog: uint64(cards), ActualMs: 200}
	})
	check("the length of a lull", CameEarly.Holds, under, 300, func(c *record.Collection, ms float64) {
		c.Decisions.Lull = record.Decision{PredictedMs: 2000, ActualMs: 600}
		c.Decisions.AfterLull = record.Decision{Backlog: 4000, ActualMs: ms}
	})
	check(
		"left by the previous pause",
		NoTimeBetweenPauses.Holds,
		over,
		2500,
		func(c *record.Collection, cards float64) {
			c.GCMade, c.Began = calc.Known(cards), 10*time.Millisecond
		},
	)
	// After a period of 50 ms, two workers at 10 cards/ms need 150 ms for the 3,000 cards.
	check("time to refine", NoTimeBetweenPauses.Holds, under, 200, func(c *record.Collection, ms float64) {
		c.GCMade, c.Began = calc.Known(4000.0), calc.Duration(ms)
		c.Workers = record.Effort{Cards: 100, Ms: 10}
	})
	check("a long sweep", SweepUnfinished.Holds, over, 100, func(c *record.Collection, ms float64) {
		c.Sweeps.Interrupted = 1
		c.Decisions.Last = record.Decision{ActualMs: ms}
	})
	// Half of the excess is 1,500 cards.
	check("a short sweep", SweepUnfinished.Holds, under, 2500.0/40, func(c *record.Collection, rate float64) {
		estimateBacklog(c, 0, rate)
		c.Sweeps.Interrupted, c.Sweeps.Unfinished = 1, 1
	})
	check("late cards", DirtiedTooLate.Holds, under, 2500, func(c *record.Collection, cards float64) {
		c.Decisions.Last = record.Decision{Backlog: uint64(cards), ActualMs: 40}
	})
	check("late cards by their rate", DirtiedTooLate.Holds, over, 1500.0/40, func(c *record.Collection, rate float64) {
		estimateBacklog(c, 0, rate)
	})
	// At 10 cards/ms, 3,600 of the cards were dirty 40 ms before the pause.
	check("underestimated", BacklogUnderestimated.Holds, under, 2100, func(c *record.Collection, cards float64) {
		estimateBacklog(c, cards, 10)
	})
}

func TestTheThresholdsOfAPause(t *testing.T) {
	check := func(name string, holds func(*record.Pause) bool, s side, at float64, set func(*record.Pause, float64)) {
		t.Helper()
		checkThreshold(t, name, func(iv *interval) bool { return holds(&iv.Pause) }, s, at,
			func(iv *interval, v float64) { set(&iv.Pause, v) })
	}
	isStarved := func(p *record.Pause) bool { return CPUStarved.Holds(&interval{HasPause: true, Pause: *p}) }
	hasLatePhase := func(p *record.Pause) bool {
		_, ok := LatePhase(p)
		return ok
	}
	setCPU := func(p *record.Pause, ms float64) { p.CPUMs.Value = ms }

	// Without rows, only one thread is known to have worked: 60% of 100 ms, less a step of 10 ms.
	check("short of CPU", isStarved, under, 50, setCPU)
	check("idle for an unknown reason, at the low end", IsIdleForUnknownReason, over, 50, setCPU)
	check("idle for an unknown reason, at the high end", IsIdleForUnknownReason, under, 110, setCPU)
	// One thread worked for 20 ms, and two for 65 ms each. Waiting in Termination is no work.
	check("short of CPU by the rows", isStarved, under, 0.6*150-10, func(p *record.Pause, ms float64) {
		p.CPUMs.Value = ms
		addEvacuation(p, 80)
		addRow(p, logparse.PhaseObjectCopy, 65, 80)
		addRow(p, logparse.PhaseTermination, 15, 30)
	})
	check("writing the log needs no CPU", isStarved, under, 0.6*60-10, func(p *record.Pause, ms float64) {
		p.CPUMs.Value, p.LogDelayMs = ms, calc.Known(40.0)
	})
	check("long enough to judge", isStarved, over, 30, func(p *record.Pause, ms float64) {
		p.Ms, p.CPUMs.Value = ms, 0
	})

	check("half of the CPU time", IsMostlyKernelTime, over, 100, func(p *record.Pause, ms float64) {
		p.SysMs = calc.Known(ms)
	})
	check("three steps of kernel time", IsMostlyKernelTime, over, 30, func(p *record.Pause, ms float64) {
		p.SysMs, p.CPUMs = calc.Known(ms), calc.Known(40.0)
	})
	check("kernel time that matters", IsMostlyKernelTime, under, 400, func(p *record.Pause, ms float64) {
		p.Ms, p.SysMs, p.CPUMs = ms, calc.Known(100.0), calc.Known(100.0)
	})
	check("a quarter between log lines", IsLoggingSlow, over, 25, func(p *record.Pause, ms float64) {
		p.LogDelayMs = calc.Known(ms)
	})
	check("3 ms between log lines", IsLoggingSlow, over, 3, func(p *record.Pause, ms float64) {
		p.Ms, p.LogDelayMs = 4, calc.Known(ms)
	})

	check("late outside evacuation", hasLatePhase, over, 25, func(p *record.Pause, lagMs float64) {
		addRow(p, logparse.PhaseLogBuffers, 30, 30+lagMs)
	})
	check("the others waited", hasLatePhase, over, 25, func(p *record.Pause, waitMs float64) {
		addEvacuation(p, 95)
		addRow(p, logparse.PhaseExtRootScanning, 45, 90)
		addRow(p, logparse.PhaseTermination, waitMs, 2*waitMs)
	})
	check("the lag explains the wait", hasLatePhase, over, 20, func(p *record.Pause, lagMs float64) {
		addEvacuation(p, 95)
		addRow(p, logparse.PhaseObjectCopy, 40, 40+lagMs)
		addRow(p, logparse.PhaseTermination, 40, 80)
	})
}

func TestIdleThreadsAreAPuzzleOnlyWithoutRows(t *testing.T) {
	p := &overTarget().Pause
	p.CPUMs = calc.Known(100.0)
	if !IsIdleForUnknownReason(p) {
		t.Fatal("one of two threads was idle, and the log does not show why")
	}
	remark := *p
	remark.Kind = logparse.PauseRemark
	addRow(p, logparse.PhaseObjectCopy, 45, 90)
	if IsIdleForUnknownReason(p) || IsIdleForUnknownReason(&remark) {
		t.Error("the rows, or the kind of pause, explain an idle thread")
	}
}

// The controller was silent for the last 200 ms, as it is throughout a sweep.
func TestASilentControllerIsNotAsleepDuringASweep(t *testing.T) {
	iv := overTarget()
	iv.Collection.Workers.Ms, iv.Collection.Sweeps.Count = 1200, 1
	if !Saturated.Holds(iv) {
		t.Error("the workers were busy for 60% of the time")
	}
}

func TestTheLatestOfSeveralPhasesIsNamed(t *testing.T) {
	p := &overTarget().Pause
	addEvacuation(p, 95)
	addRow(p, logparse.PhaseExtRootScanning, 20, 40)
	addRow(p, logparse.PhaseCodeRootScan, 25, 50)
	addRow(p, logparse.PhaseObjectCopy, 20, 38)
	addRow(p, logparse.PhaseTermination, 30, 60)
	if late, _ := LatePhase(p); late.Phase != logparse.PhaseCodeRootScan {
		t.Error(late.Phase)
	}
}

func TestABudgetThatHotCardsUsedUpIsNotABudgetOfZero(t *testing.T) {
	for fullBudgetMs, isHotCards := range map[float64]bool{20: true, 0: false} {
		iv := overTarget()
		iv.Collection.BudgetMs, iv.Collection.FullBudgetMs = calc.Known(0.0), calc.Known(fullBudgetMs)
		if HotCardCache.Holds(iv) != isHotCards || BudgetZero.Holds(iv) == isHotCards {
			t.Errorf("a budget of %v ms is misread", fullBudgetMs)
		}
	}
}

// The final stretch lasted 30 ms of 600, so 20,000 of the 400,000 cards were dirtied in it.
func TestTheFinalStretchExplainsNoMoreThanWasDirtiedInIt(t *testing.T) {
	for _, c := range []struct {
		name               string
		refined, allWanted float64
		workers            uint64
		saturated, final   float64
	}{
		{"few cards", 10_000, 8, 2, 0, 1},
		{"many cards", 80_000, 8, 2, 0.75, 0.25},
		{"the workers were never all wanted", 80_000, 0, 2, 0, 1},
		{"the number of workers is unknown", 80_000, 0, 0, 0, 0.25},
	} {
		collection := record.Collection{
			IsTimed: true, Began: 600 * time.Millisecond, MaxWorkers: c.workers,
			Dirtied: 400_000, Mutators: record.Effort{Cards: c.refined},
			Decisions: record.Decisions{Count: 9, Final: 1, FinalMs: 30, AllWanted: c.allWanted},
		}
		saturated, final := MutatorShares(&collection)
		if math.Abs(saturated-c.saturated) > 1e-9 || math.Abs(final-c.final) > 1e-9 {
			t.Errorf("%s: %v saturated and %v in the final stretch", c.name, saturated, final)
		}
	}
}
