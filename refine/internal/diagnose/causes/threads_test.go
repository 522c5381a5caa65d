package causes

import (
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// addRow adds the row of a phase that two threads share.
func addRow(p *record.Pause, phase logparse.Phase, meanMs, maxMs float64) {
	p.Phases.Add(record.ParallelPhase(phase, meanMs, maxMs, 2*meanMs))
}

func addEvacuation(p *record.Pause, ms float64) {
	p.Phases.Add(record.SerialPhase(logparse.PhaseEvacuateCollectionSet, ms))
}

func TestTheThresholdsOfAPause(t *testing.T) {
	type setter = func(*record.Pause, float64)
	check := func(name string, holds func(*record.Pause) bool, c comparison, at float64, set setter) {
		t.Helper()
		c.check(t, name, at, func(v float64) bool {
			p := &overTarget().Pause
			set(p, v)
			return holds(p)
		})
	}
	isStarved := func(p *record.Pause) bool { return CPUStarved.Holds(&interval{HasPause: true, Pause: *p}) }
	hasLatePhase := func(p *record.Pause) bool {
		_, ok := LatePhase(p)
		return ok
	}
	setCPU := func(p *record.Pause, ms float64) { p.CPUMs.Value = ms }

	// Without rows, only one thread is known to have worked: 60% of 100 ms, less a step of 10 ms.
	check("short of CPU", isStarved, under, 50, setCPU)
	check("idle for an unknown reason, at the low end", IsIdleForUnknownReason, atLeast, 50, setCPU)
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
	check("long enough to judge", isStarved, atLeast, 30, func(p *record.Pause, ms float64) {
		p.Ms, p.CPUMs.Value = ms, 0
	})

	check("half of the CPU time", IsMostlyKernelTime, atLeast, 100, func(p *record.Pause, ms float64) {
		p.SysMs = calc.Known(ms)
	})
	check("three steps of kernel time", IsMostlyKernelTime, atLeast, 30, func(p *record.Pause, ms float64) {
		p.SysMs, p.CPUMs = calc.Known(ms), calc.Known(40.0)
	})
	check("kernel time that matters", IsMostlyKernelTime, atMost, 400, func(p *record.Pause, ms float64) {
		p.Ms, p.SysMs, p.CPUMs = ms, calc.Known(100.0), calc.Known(100.0)
	})
	check("a quarter between log lines", IsLoggingSlow, atLeast, 25, func(p *record.Pause, ms float64) {
		p.LogDelayMs = calc.Known(ms)
	})
	check("3 ms between log lines", IsLoggingSlow, atLeast, 3, func(p *record.Pause, ms float64) {
		p.Ms, p.LogDelayMs = 4, calc.Known(ms)
	})

	check("late outside evacuation", hasLatePhase, atLeast, 25, func(p *record.Pause, lagMs float64) {
		p.Phases.Add(record.SerialPhase(logparse.PhaseMergeHeapRoots, 60))
		addRow(p, logparse.PhaseLogBuffers, 30, 30+lagMs)
	})
	check("the others waited", hasLatePhase, atLeast, 25, func(p *record.Pause, waitMs float64) {
		addEvacuation(p, 95)
		addRow(p, logparse.PhaseExtRootScanning, 45, 90)
		addRow(p, logparse.PhaseTermination, waitMs, 2*waitMs)
	})
	check("the lag explains the wait", hasLatePhase, atLeast, 20, func(p *record.Pause, lagMs float64) {
		addEvacuation(p, 95)
		addRow(p, logparse.PhaseObjectCopy, 40, 40+lagMs)
		addRow(p, logparse.PhaseTermination, 40, 80)
	})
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
	// The delay comes from a clock in whole milliseconds, so it can exceed a short pause.
	if got := PossibleCPUMs(&record.Pause{Ms: 0.6, LogDelayMs: calc.Known(1.0)}); got != 0 {
		t.Errorf("a pause that only wrote its log could have used %v ms", got)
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

func TestAnyRowOfWorkShowsWhyThreadsWereIdle(t *testing.T) {
	p := &overTarget().Pause
	p.CPUMs = calc.Known(100.0)
	p.Phases.Add(record.ParallelPhase(logparse.PhaseObjectCopy, 0, 0.1, 0.1)) // The log rounds the mean to 0.
	if IsIdleForUnknownReason(p) {
		t.Error("the row shows that the threads had no work")
	}
}

func TestThePhaseWithTheLargestLagIsNamed(t *testing.T) {
	p := &overTarget().Pause
	addEvacuation(p, 95)
	addRow(p, logparse.PhaseExtRootScanning, 20, 40)
	addRow(p, logparse.PhaseCodeRootScan, 25, 50)
	addRow(p, logparse.PhaseScanHeapRoots, 20, 38)
	addRow(p, logparse.PhaseObjectCopy, 30, 55) // Of two equal lags, the first is named.
	addRow(p, logparse.PhaseTermination, 30, 60)
	if late, _ := LatePhase(p); late.Phase != logparse.PhaseCodeRootScan {
		t.Error(late.Phase)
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

func TestALagCountsInAPauseOfUnder1Ms(t *testing.T) {
	p := &record.Pause{Ms: 0.8}
	addRow(p, logparse.PhaseLogBuffers, 0.1, 0.5)
	if _, ok := LatePhase(p); !ok {
		t.Error("one thread held up the others for half of the pause")
	}
}
