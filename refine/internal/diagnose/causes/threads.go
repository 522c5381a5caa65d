package causes

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// This file has the tests of how a pause's own threads spent their time. They apply to a pause of any kind.

const (
	// LargeShare is the share of a pause from which something counts as a reason for its length.
	LargeShare = 0.25
	// starvedShare is the share of the CPU time that a pause needed, under which it was short of CPU.
	// Two threads that share one CPU get a half.
	starvedShare = 0.6
	// cpuStepMs is the resolution of the gc+cpu line.
	cpuStepMs = 10
	// minJudgedMs is the least time that the gc+cpu line is precise enough to judge.
	minJudgedMs = 3 * cpuStepMs
	// minLogDelayMs is the least delay between log lines that a clock in milliseconds is sure to show.
	minLogDelayMs = 3
)

// evacuationWork lists the phases in which a pause's threads work during evacuation. Termination is not
// among them, since a thread that is in it is waiting for the others.
var evacuationWork = []logparse.Phase{
	logparse.PhaseExtRootScanning, logparse.PhaseUpdateRS, logparse.PhaseScanRS, logparse.PhaseScanHeapRoots,
	logparse.PhaseCodeRootScanning, logparse.PhaseCodeRootScan, logparse.PhaseObjectCopy,
}

// CPUStarved means that a pause's threads got far less CPU time than they spent working.
var CPUStarved = &Cause{
	ID: "cpu-starved",
	Holds: func(iv *record.Interval) bool {
		p := &iv.Pause
		return iv.HasPause && workMs(p) >= minJudgedMs && gotFarLessCPU(p, NeededCPUMs(p))
	},
}

// gotFarLessCPU reports whether a pause's CPU time is far under some time, even if it was rounded down.
func gotFarLessCPU(p *record.Pause, thanMs float64) bool {
	return p.CPUMs.IsKnown && p.CPUMs.Value+cpuStepMs < starvedShare*thanMs
}

// workMs returns a pause's length without the time that it spent writing its log lines.
func workMs(p *record.Pause) float64 { return max(0, p.Ms-p.LogDelayMs.Value) }

// evacuationMs returns the length of the part of a pause in which all of its threads can work.
// It returns 0 if that is not logged.
func evacuationMs(p *record.Pause) float64 {
	return min(workMs(p), p.Phases.Sum(logparse.PhaseEvacuateCollectionSet))
}

// NeededCPUMs returns the CPU time that a pause is known to have needed. One thread works throughout
// a pause. The others count only for the time that the phase rows show them working.
func NeededCPUMs(p *record.Pause) float64 {
	parallelMs := evacuationMs(p)
	threadMs := p.Phases.ThreadMs(evacuationWork...)
	return workMs(p) - parallelMs + max(parallelMs, threadMs)
}

// IdleShare returns the share of their working time that a pause's threads spent without a CPU.
// It means nothing unless [CPUStarved] holds.
func IdleShare(p *record.Pause) float64 { return 1 - p.CPUMs.Value/NeededCPUMs(p) }

// PossibleCPUMs returns the CPU time that a young or mixed pause would have used if all of its threads
// had worked throughout its evacuation.
func PossibleCPUMs(p *record.Pause) float64 {
	parallelMs := evacuationMs(p)
	if parallelMs == 0 {
		parallelMs = workMs(p)
	}
	return workMs(p) + parallelMs*(float64(max(1, p.Threads.Value))-1)
}

// IsIdleForUnknownReason reports whether a pause's threads used far less CPU time than they could have,
// in a log that does not show each thread's work. Either most of them had no work, or they waited for a
// CPU, and such a log cannot tell which.
func IsIdleForUnknownReason(p *record.Pause) bool {
	hasRows := p.Phases.ThreadMs(evacuationWork...) > 0
	if hasRows || !p.Kind.Evacuates() || workMs(p) < minJudgedMs {
		return false
	}
	return gotFarLessCPU(p, PossibleCPUMs(p)) && !gotFarLessCPU(p, NeededCPUMs(p))
}

// IsMostlyKernelTime reports whether at least half of a pause's CPU time was spent in the kernel,
// and whether that is enough time to matter to the pause.
func IsMostlyKernelTime(p *record.Pause) bool {
	sysMs := p.SysMs.Value
	return sysMs >= p.CPUMs.Value/2 && sysMs >= max(minJudgedMs, LargeShare*p.Ms)
}

// IsLoggingSlow reports whether a large share of a pause passed between its own log lines, after its
// work was done.
func IsLoggingSlow(p *record.Pause) bool {
	return p.LogDelayMs.Value >= max(minLogDelayMs, LargeShare*p.Ms)
}

// TerminationMs returns how long the average thread of a pause waited for the others to finish evacuating.
func TerminationMs(p *record.Pause) float64 {
	return p.Phases.Sum(logparse.PhaseTermination, logparse.PhaseOptionalTermination)
}

// LatePhase returns the phase in which one thread held up the others, and reports whether there is one.
//
// A phase's lag is its slowest thread's time less the mean. Outside evacuation, the other threads can only
// wait, so a lag of a quarter of the pause is enough. During evacuation they take on other work while there
// is any. There they must have waited in Termination for a quarter of the pause, and the lag must be at
// least half of that wait. Of several such phases, the one with the largest lag is returned.
func LatePhase(p *record.Pause) (late record.PhaseTime, ok bool) {
	waitMs := TerminationMs(p)
	var largestLagMs float64
	var isEvacuating bool
	for _, t := range p.Phases.All() {
		if t.Phase.IsTopLevel() {
			isEvacuating = isEvacuation(t.Phase)
		}
		if !t.MaxMs().IsKnown || isTermination(t.Phase) {
			continue
		}
		lagMs := t.MaxMs().Value - t.Ms()
		heldOthersUp := lagMs >= LargeShare*p.Ms
		if isEvacuating {
			heldOthersUp = waitMs >= LargeShare*p.Ms && lagMs >= waitMs/2
		}
		if heldOthersUp && lagMs > largestLagMs {
			late, largestLagMs = t, lagMs
		}
	}
	return late, largestLagMs > 0
}

func isEvacuation(phase logparse.Phase) bool {
	return phase == logparse.PhaseEvacuateCollectionSet || phase == logparse.PhaseEvacuateOptionalCollectionSet
}

func isTermination(phase logparse.Phase) bool {
	return phase == logparse.PhaseTermination || phase == logparse.PhaseOptionalTermination
}
