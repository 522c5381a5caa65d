package diagnose

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// explained is what a test expects of a [reason].
type explained struct {
	Kind reasonKind
	Ms   float64
	IDs  []string
}

func because(kind reasonKind, ms float64, ids ...string) explained { return explained{kind, ms, ids} }

func checkReasons(t *testing.T, name string, reasons []reason, want ...explained) {
	t.Helper()
	var got []explained
	for _, r := range reasons {
		got = append(got, explained{r.kind, r.ms, r.ids})
	}
	checkEqual(t, name, got, want)
}

// pauseWith returns an interval that ends in a young pause of 200 ms, of which a quarter is 50 ms.
func pauseWith(rows ...record.PhaseTime) *record.Interval {
	iv := &record.Interval{HasPause: true, HasCollection: true}
	iv.Pause = record.Pause{Kind: logparse.PauseYoung, Ms: 200}
	for _, row := range rows {
		iv.Pause.Phases.Add(row)
	}
	return iv
}

func evacuation(ms float64) record.PhaseTime {
	return record.SerialPhase(logparse.PhaseEvacuateCollectionSet, ms)
}

// phaseNamed returns a phase for which package logparse has no constant.
func phaseNamed(t *testing.T, name string) logparse.Phase {
	t.Helper()
	for phase := range logparse.Phase(math.MaxUint8) {
		if phase.String() == name {
			return phase
		}
	}
	t.Fatalf("no phase is named %q", name)
	return 0
}

func TestTheKindOfAPauseCanExplainAllOfIt(t *testing.T) {
	rows := []record.PhaseTime{record.SerialPhase(logparse.PhaseClassUnloading, 1)}
	for name, c := range map[string]struct {
		kind   logparse.PauseKind
		failed bool
		rows   []record.PhaseTime
		want   []explained
	}{
		"full":             {logparse.PauseFull, true, rows, []explained{because(reasonFullGC, 200, "full-gc")}},
		"remark":           {logparse.PauseRemark, false, nil, []explained{because(reasonMarking, 0)}},
		"cleanup":          {logparse.PauseCleanup, false, nil, []explained{because(reasonMarking, 0)}},
		"remark with rows": {logparse.PauseRemark, false, rows, nil},
		"young":            {logparse.PauseYoung, false, nil, nil},
		"failed": {
			logparse.PauseYoung, true, nil, []explained{because(reasonEvacuationFailure, 200, "evacuation-failure")},
		},
	} {
		p := &pauseWith(c.rows...).Pause
		p.Kind, p.FailedEvacuation = c.kind, c.failed
		checkReasons(t, name, kindReasons(p), c.want...)
	}
}

func TestEachKindOfWorkIsNamedFromAQuarterOfThePause(t *testing.T) {
	for phase, id := range map[logparse.Phase]string{
		logparse.PhaseObjectCopy:                 "object-copy",
		logparse.PhaseOptionalObjectCopy:         "object-copy",
		logparse.PhaseExtRootScanning:            "root-scanning",
		logparse.PhaseCodeRootScanning:           "root-scanning",
		logparse.PhaseCodeRootScan:               "root-scanning",
		logparse.PhaseOptionalCodeRootScan:       "root-scanning",
		logparse.PhaseReferenceProcessing:        "reference-processing",
		logparse.PhaseWeakProcessing:             "reference-processing",
		logparse.PhaseMarkingReferenceProcessing: "reference-processing",
		logparse.PhaseMarkingWeakProcessing:      "reference-processing",
		logparse.PhaseRootRegionScanWaiting:      "marking-wait",
		logparse.PhaseClassUnloading:             "class-unloading",
		logparse.PhaseFinalizeMarking:            "finalize-marking",
	} {
		onFourThreads := func(ms float64) *record.Pause {
			return &pauseWith(record.ParallelPhase(phase, ms, ms+1, 4*ms)).Pause
		}
		checkReasons(t, id, workReasons(onFourThreads(50)), because(reasonWork, 50, id))
		checkReasons(t, id, workReasons(onFourThreads(49)))
	}
	checkReasons(t, "a pause of no length", workReasons(&record.Pause{}))
	brief := &pauseWith(record.SerialPhase(logparse.PhaseObjectCopy, 0.25)).Pause
	brief.Ms = 1
	checkReasons(t, "a brief pause", workReasons(brief), because(reasonWork, 0.25, "object-copy"))
}

// The slowest thread spends 150 ms on code roots, and the average one 55 ms. That is a lag of 95 ms.
func TestALateThreadStandsForTheWorkThatItWasLateIn(t *testing.T) {
	copying := record.SerialPhase(logparse.PhaseObjectCopy, 52)
	late := record.ParallelPhase(logparse.PhaseCodeRootScan, 55, 150, 220)
	p := &pauseWith(evacuation(190), late, copying, record.SerialPhase(logparse.PhaseTermination, 80)).Pause
	reasons := workReasons(p)
	checkReasons(t, "late", reasons,
		because(reasonWork, 52, "object-copy"), because(reasonLateThread, 150, "uneven-work", "root-scanning"))
	checkEqual(t, "phase", reasons[len(reasons)-1].phase.Phase, logparse.PhaseCodeRootScan)
}

func TestWaitingWithoutALateThreadIsUnevenWorkFromAQuarterOfThePause(t *testing.T) {
	for waitMs, want := range map[float64][]explained{49: nil, 50: {because(reasonTermination, 50, "uneven-work")}} {
		p := &pauseWith(evacuation(190), record.SerialPhase(logparse.PhaseTermination, waitMs)).Pause
		checkReasons(t, "waiting", workReasons(p), want...)
	}
}

func TestTheLongestPhaseIsNamedUnlessMostOfThePauseIsUnaccountedFor(t *testing.T) {
	other := func(ms float64) record.PhaseTime { return record.SerialPhase(phaseNamed(t, "Other"), ms) }
	copying := record.SerialPhase(logparse.PhaseObjectCopy, 70)
	type rows = []record.PhaseTime
	longest := func(ms float64) []explained { return []explained{because(reasonLongestPhase, ms)} }
	unaccounted := func(ms float64) []explained { return []explained{because(reasonUnaccounted, ms)} }
	for name, c := range map[string]struct {
		rows    rows
		delayMs float64
		want    []explained
	}{
		"no rows":                     {nil, 0, nil},
		"half is accounted for":       {rows{evacuation(60), other(40)}, 0, longest(60)},
		"the longest comes last":      {rows{evacuation(40), other(60)}, 0, longest(60)},
		"under half":                  {rows{evacuation(60), other(39)}, 0, unaccounted(200 - 99)},
		"a step counts only once":     {rows{evacuation(80), copying}, 0, unaccounted(200 - 80)},
		"too long by rounding":        {rows{evacuation(120), other(200.1)}, 0, longest(200.1)},
		"too long to be true":         {rows{evacuation(120), other(200.11)}, 0, longest(120)},
		"a short wait for the log":    {rows{evacuation(60)}, 49, unaccounted(200 - 60)},
		"a long wait for the log":     {rows{evacuation(30)}, 50, unaccounted(200 - 30 - 50)},
		"a wait and a short phase":    {rows{evacuation(49)}, 140, nil},
		"a wait and a long phase":     {rows{evacuation(50)}, 140, longest(50)},
		"short phases without a wait": {rows{evacuation(40), other(35), other(30)}, 0, longest(40)},
	} {
		p := &pauseWith(c.rows...).Pause
		p.LogDelayMs = calc.Known(c.delayMs)
		checkReasons(t, name, phaseReasons(p), c.want...)
	}
	reasons := phaseReasons(&pauseWith(evacuation(90), other(90)).Pause)
	checkEqual(t, "the earlier of two equal phases", reasons[0].phase.Phase, logparse.PhaseEvacuateCollectionSet)
}

func TestPhasesAreAFallbackForAPauseInWhichNoWorkIsLarge(t *testing.T) {
	iv := pauseWith(evacuation(180))
	iv.Collection.AllCardsMs = calc.Known(49.0)
	checkReasons(t, "few cards", explainPause(iv), because(reasonLongestPhase, 180), because(reasonCards, 49))
	iv.Collection.AllCardsMs = calc.Known(50.0)
	checkReasons(t, "many cards", explainPause(iv), because(reasonCards, 50))
}

func TestReasonsForTheWholePauseComeFirstAndTheRestByTheirTime(t *testing.T) {
	iv := pauseWith(evacuation(200), record.SerialPhase(logparse.PhaseObjectCopy, 200))
	iv.Pause.FailedEvacuation = true
	iv.Pause.CPUMs, iv.Pause.SysMs = calc.Known(400.0), calc.Known(300.0)
	iv.Pause.LogDelayMs = calc.Known(60.0)
	iv.Collection.AllCardsMs, iv.Collection.PendingWallMs = calc.Known(80.0), calc.Known(10.0)
	checkReasons(t, "reasons", explainPause(iv),
		because(reasonEvacuationFailure, 200, "evacuation-failure"), because(reasonKernelTime, 200, "kernel-time"),
		because(reasonWork, 200, "object-copy"), because(reasonCards, 80, "remembered-sets"),
		because(reasonSlowLogging, 60, "slow-logging"))
	pause := DescribePause(iv)
	checkEqual(t, "causes", pause.Causes,
		[]string{"evacuation-failure", "kernel-time", "object-copy", "remembered-sets", "slow-logging"})
	checkEqual(t, "sentences", len(pause.Reasons), 5)
}

// The rows are added in the opposite order. No real pause has all of them.
func TestReasonsThatExplainTheSameTimeHaveAFixedOrder(t *testing.T) {
	iv := pauseWith()
	for _, phase := range []logparse.Phase{
		logparse.PhaseFinalizeMarking, logparse.PhaseClassUnloading, logparse.PhaseRootRegionScanWaiting,
		logparse.PhaseReferenceProcessing, logparse.PhaseExtRootScanning, logparse.PhaseObjectCopy,
	} {
		iv.Pause.Phases.Add(record.SerialPhase(phase, 50))
	}
	iv.Collection.AllCardsMs, iv.Collection.PendingWallMs = calc.Known(50.0), calc.Known(0.0)
	checkEqual(t, "causes", DescribePause(iv).Causes, []string{
		"object-copy", "root-scanning", "reference-processing", "marking-wait", "class-unloading", "finalize-marking",
		"remembered-sets",
	})

	iv = pauseWith(evacuation(40), record.SerialPhase(logparse.PhaseMergeHeapRoots, 35),
		record.SerialPhase(phaseNamed(t, "Other"), 30))
	iv.Collection.AllCardsMs = calc.Known(40.0)
	checkReasons(t, "small reasons", explainPause(iv), because(reasonCards, 40), because(reasonLongestPhase, 40))
}

func TestKernelTimeAndSlowLoggingAreEachNamedWithoutTheOther(t *testing.T) {
	inKernel := pauseWith()
	inKernel.Pause.CPUMs, inKernel.Pause.SysMs = calc.Known(400.0), calc.Known(300.0)
	checkReasons(t, "kernel", systemReasons(inKernel), because(reasonKernelTime, 200, "kernel-time"))
	logging := pauseWith()
	logging.Pause.LogDelayMs = calc.Known(60.0)
	checkReasons(t, "logging", systemReasons(logging), because(reasonSlowLogging, 60, "slow-logging"))
}

func TestAPauseWithoutEvidenceSaysSo(t *testing.T) {
	pause := DescribePause(pauseWith())
	checkEqual(t, "causes", pause.Causes, []string{})
	checkWords(t, "reasons", pause.Reasons, "The log does not show why this pause took so long.")
}

func TestRememberedSetsTakeWhatDirtyCardsLeaveOfTheTimeOnCards(t *testing.T) {
	var unknown calc.Optional[float64]
	ms := calc.Known[float64]
	for name, c := range map[string]struct {
		all, wall, mean calc.Optional[float64]
		want            float64
	}{
		"by the wall clock":  {ms(90), ms(30), ms(10), 90 - 30},
		"by G1's own figure": {ms(90), unknown, ms(10), 90 - 10},
		"never negative":     {ms(20), ms(30), ms(10), 0},
		"no dirty cards":     {ms(90), unknown, unknown, 0},
		"no rows":            {unknown, unknown, ms(10), 0},
	} {
		times := cardTimesOf(&record.Collection{AllCardsMs: c.all, PendingWallMs: c.wall, PendingCardsMs: c.mean})
		checkEqual(t, name, times.rememberedMs(), c.want)
	}
}

// Cards take 120 ms of the pause's 200 ms, and it scans 1,000 of them.
func TestWhyCardsTookMuchOfAPause(t *testing.T) {
	cards := because(reasonCards, 120)
	remembered := because(reasonCards, 120, "remembered-sets")
	coarse := because(reasonCoarse, 120, "coarse-remembered-sets")
	over := because(reasonOverBudget, 120)
	noCause := because(reasonNoCause, 120)
	disabled := because(reasonCause, 120, "refinement-disabled")
	for name, c := range map[string]struct {
		pendingMs, budgetMs, coarseCards float64
		isDisabled                       bool
		want                             []explained
	}{
		"remembered sets take a quarter":   {70, 70, 249, false, []explained{remembered}},
		"a quarter of their cards, coarse": {70, 70, 250, false, []explained{remembered, coarse}},
		"remembered sets take less":        {71, 70, 900, false, []explained{cards}},
		"dirty cards take a quarter":       {50, 20, 0, false, []explained{remembered, over, noCause}},
		"dirty cards take less":            {49, 20, 0, true, []explained{remembered}},
		"no workers, within the budget":    {100, 70, 0, true, []explained{cards, disabled}},
		"no workers, far over the budget":  {100, 20, 0, true, []explained{cards, over, disabled}},
	} {
		iv := pauseWith()
		iv.Collection = record.Collection{
			AllCardsMs: calc.Known(120.0), PendingCardsMs: calc.Known(c.pendingMs), BudgetMs: calc.Known(c.budgetMs),
			Scanned: calc.Known[uint64](1000), CoarseCards: calc.Known(c.coarseCards), IsDisabled: c.isDisabled,
		}
		checkReasons(t, name, cardReasons(iv), c.want...)
	}
}

func TestWithoutRowsDirtyCardsStandForAllCards(t *testing.T) {
	iv := pauseWith()
	checkReasons(t, "no figure", cardReasons(iv))
	iv.Collection.PendingCardsMs = calc.Known(30.0)
	checkReasons(t, "G1's figure", cardReasons(iv), because(reasonCards, 30))
	iv.HasCollection = false
	checkReasons(t, "an earlier pause's figure", cardReasons(iv))
}

// The pause needs 200 ms of CPU time and gets 50 ms, so it loses three quarters of its length.
func TestALackOfCPUIsNamedOnceAndExplainsDirtyCardsToo(t *testing.T) {
	iv := pauseWith()
	iv.Pause.CPUMs = calc.Known(50.0)
	iv.Collection.PendingCardsMs, iv.Collection.BudgetMs = calc.Known(100.0), calc.Known(20.0)
	checkReasons(t, "starved", explainPause(iv),
		because(reasonCause, 150, "cpu-starved"), because(reasonCards, 100), because(reasonOverBudget, 100))
}

// The pause takes 100 ms and gets 20 ms of CPU time, so the lack of a CPU explains 80 ms.
func TestALackOfCPURanksByTheTimeThatItLost(t *testing.T) {
	for referencesMs, want := range map[float64]string{
		79: "cpu-starved reference-processing",
		81: "reference-processing cpu-starved",
	} {
		iv := &record.Interval{HasPause: true, Pause: record.Pause{Ms: 100, CPUMs: calc.Known(20.0)}}
		iv.Pause.Phases.Add(record.SerialPhase(logparse.PhaseReferenceProcessing, referencesMs))
		if got := strings.Join(DescribePause(iv).Causes, " "); got != want {
			t.Errorf("with %v ms on references: got %q, want %q", referencesMs, got, want)
		}
	}
}

// Four threads could use 800 ms of CPU time.
func TestIdleThreadsAreMentionedWithoutACause(t *testing.T) {
	for cpuMs, want := range map[float64][]explained{200: {because(reasonIdleThreads, 0)}, 800: nil} {
		iv := pauseWith()
		iv.Pause.Threads, iv.Pause.CPUMs = calc.Known[uint64](4), calc.Known(cpuMs)
		checkReasons(t, "idle", systemReasons(iv), want...)
	}
}

func TestTheSummarysCoarseningIsAddedToAPauseOnlyBeforeJDK14(t *testing.T) {
	for _, c := range []struct {
		release                int
		coarsenings            uint64
		coarseShare, pendingMs float64
		want                   bool
	}{
		{13, 1, 0.25, 10, true},
		{14, 1, 0.25, 10, false},
		{13, 0, 0.25, 10, false},
		{13, 1, 0.24, 10, false},
		{13, 1, 0.25, 100, false}, // remembered sets are no cause of this pause
	} {
		a := runOfSegments(100)
		useRelease(a, c.release)
		a.run.Cost.Coarsenings = new(c.coarsenings)
		setCoarse(a.Steady, c.coarseShare)
		setCoarse(a.Startup, 0)
		iv := pauseWith()
		iv.Collection.AllCardsMs, iv.Collection.PendingWallMs = calc.Known(120.0), calc.Known(c.pendingMs)
		want := DescribePause(iv)
		if c.want {
			want.Reasons = append(want.Reasons, coarseningsSentence(c.coarsenings))
		}
		checkEqual(t, fmt.Sprintf("%+v", c), a.describeWorstPause(iv), want)
	}
}
