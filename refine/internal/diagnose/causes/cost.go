package causes

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// TargetTooHigh means that the controller met its target, but had underrated what a card costs.
var TargetTooHigh = &Cause{
	ID: "target-too-high",
	Holds: func(iv *record.Interval) bool {
		c := &iv.Collection
		return c.Found.IsKnown && c.Target.IsKnown && c.BudgetMs.Value > 0 && !c.IsDisabled && !IsOverTarget(c)
	},
}

const (
	// starvedShare is the part of the CPU time that a pause could have used, under which it was short of CPU.
	// Two threads on one core get a half.
	starvedShare = 0.6
	// cpuStepMs is the resolution of gc+cpu. A pause must be a few steps long to be judged.
	cpuStepMs    = 10
	minStarvedMs = 3 * cpuStepMs
)

// CPUStarved means that a pause's threads got far less CPU time than they were running for. It can hold for any pause.
var CPUStarved = &Cause{
	ID: "cpu-starved",
	Holds: func(iv *record.Interval) bool {
		p := &iv.Pause
		return iv.HasPause && p.CPUMs.IsKnown && p.Ms >= minStarvedMs && p.CPUMs.Value+cpuStepMs < starvedShare*UsableCPUMs(p)
	},
}

// UsableCPUMs counts one thread wherever the log does not show that all of them had work: in a pause that is no
// young or mixed one, outside evacuation, and while they wait for the last to finish.
func UsableCPUMs(p *record.Pause) float64 {
	if !p.Kind.Evacuates() || p.Threads.Value <= 1 {
		return p.Ms
	}
	parallelMs := p.Ms
	if evacuationMs := p.Phases.Sum(logparse.PhaseEvacuateCollectionSet); evacuationMs > 0 {
		parallelMs = max(0, min(p.Ms, evacuationMs)-p.Phases.Sum(logparse.PhaseTermination))
	}
	return p.Ms + parallelMs*float64(p.Threads.Value-1)
}

// IdleShare is the part of a pause's length that its threads spent without a CPU, if [CPUStarved] holds.
func IdleShare(p *record.Pause) float64 { return 1 - p.CPUMs.Value/UsableCPUMs(p) }
