package record

import (
	"math"
	"testing"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/calc"
)

func TestAPauseBeganItsLengthBeforeItsLine(t *testing.T) {
	p := Pause{End: time.Second, Ms: 2.5}
	checkEqual(t, "start", p.Began(), 997_500*time.Microsecond)
}

func TestTheHeapGrewOnlyIfItWasKnownToBeSmaller(t *testing.T) {
	for name, c := range map[string]struct {
		before calc.Optional[uint64]
		wantMB uint64
	}{
		"it grew":         {count(70), 30},
		"it stayed":       {count(100), 0},
		"it shrank":       {count(101), 0},
		"the first pause": {calc.Optional[uint64]{}, 0},
	} {
		p := Pause{PreviousCommittedMB: c.before, HeapCommittedMB: count(100)}
		checkEqual(t, name, p.HeapGrewMB(), c.wantMB)
	}
}

func TestARowGivesItsTimesToTwoDecimals(t *testing.T) {
	parallel := ParallelPhase(logparse.PhaseObjectCopy, 1.234, 2.346, 9)
	checkEqual(t, "the mean", parallel.Ms(), 1.23)
	checkEqual(t, "the slowest thread", parallel.MaxMs(), calc.Known(2.35))
	serial := SerialPhase(logparse.PhasePreEvacuate, 0.1)
	checkEqual(t, "a serial time", serial.Ms(), 0.1)
	checkEqual(t, "a serial phase's slowest thread", serial.MaxMs(), calc.Optional[float64]{})
}

func TestAHugeTimeInARowStaysFinite(t *testing.T) {
	rows := rowsOf(SerialPhase(logparse.PhasePreEvacuate, 1e300))
	checkEqual(t, "time", rows.Sum(logparse.PhasePreEvacuate), math.MaxFloat32)
	rows = rowsOf(ParallelPhase(logparse.PhaseObjectCopy, 1, 2, 1e300))
	checkEqual(t, "the mean beside a huge sum", rows.Sum(logparse.PhaseObjectCopy), 1)
	checkEqual(t, "that sum", rows.ThreadMs(logparse.PhaseObjectCopy), math.MaxFloat32)
}

func rowsOf(rows ...PhaseTime) PhaseTimes {
	var times PhaseTimes
	for _, row := range rows {
		times.Add(row)
	}
	return times
}

func namesOf(times *PhaseTimes) []string {
	var names []string
	for _, row := range times.All() {
		names = append(names, row.Phase.String())
	}
	return names
}

// rowNamed returns a row of 1 ms for the phase that HotSpot logs under that name.
func rowNamed(t *testing.T, name string) PhaseTime {
	t.Helper()
	for phase := range logparse.Phase(math.MaxUint8) {
		if phase.String() == name {
			return SerialPhase(phase, 1)
		}
	}
	t.Fatalf("no phase is named %q", name)
	return PhaseTime{}
}

func TestEachPhaseIsListedBeforeTheStepsWithinIt(t *testing.T) {
	const (
		mark, compact    = "Phase 1: Mark live objects", "Phase 4: Compact heap"
		references, weak = "Phase 1: Reference Processing", "Phase 1: Weak Processing"
		wait, evacuate   = "Root Region Scan Waiting", "Evacuate Collection Set"
	)
	for name, c := range map[string]struct{ logged, want []string }{
		"a Full GC":     {[]string{references, weak, mark, compact}, []string{mark, references, weak, compact}},
		"a young pause": {[]string{wait, evacuate, "Object Copy"}, []string{wait, evacuate, "Object Copy"}},
	} {
		var times PhaseTimes
		for _, phase := range c.logged {
			times.Add(rowNamed(t, phase))
		}
		checkEqual(t, name, namesOf(&times), c.want)
	}
}

func TestRowsAfterThe26thAreDropped(t *testing.T) {
	var times PhaseTimes
	for range 26 {
		times.Add(SerialPhase(logparse.PhaseWeakProcessing, 1))
	}
	times.Add(SerialPhase(logparse.PhaseWeakProcessing, 100))
	checkEqual(t, "time", times.Sum(logparse.PhaseWeakProcessing), 26)
}

func TestOnlyThePhasesAskedForAreSummedOrRemoved(t *testing.T) {
	const evacuate, scan, copying = logparse.PhaseEvacuateCollectionSet, logparse.PhaseScanRS, logparse.PhaseObjectCopy
	times := rowsOf(SerialPhase(evacuate, 100), ParallelPhase(scan, 1, 2, 4), ParallelPhase(copying, 10, 20, 40))
	checkEqual(t, "means", times.Sum(scan, copying, logparse.PhaseTermination), 1+10)
	checkEqual(t, "all threads", times.ThreadMs(evacuate, copying), 100+40)
	times.Remove(func(phase logparse.Phase) bool { return phase == scan })
	checkEqual(t, "left", namesOf(&times), []string{"Evacuate Collection Set", "Object Copy"})
}
