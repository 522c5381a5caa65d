package rules

import (
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// starvedShare is the part of the workers' time spent waiting from which they count as short of CPU.
const starvedShare = 1.0 / 3

// minWaitThreads is the least wait that counts: a thread that only wakes up always waits longer than it runs.
const minWaitThreads = 0.05

// waitShare returns the part of the workers' time in a stretch that went on waiting for a CPU, if that was measured.
func (p *pass) waitShare(t *periods.Tally) (share float64, evidence string) {
	if cpu := &t.CPU; t.IsSampled() && cpu.WaitElapsedMs > 0 {
		if cpu.WaitMs < minWaitThreads*cpu.WaitElapsedMs {
			return 0, ""
		}
		return num.Divide(cpu.WaitMs, cpu.WaitMs+cpu.RefinementMs), waitEvidence(cpu)
	}
	// The JVM's summary has no wait, and covers the whole run, so the stretch must hold most of the work.
	const most = 2.0 / 3
	if busyMs := p.summarisedBusyMs(); busyMs > 0 && t.Work().Ms >= most*busyMs {
		return max(0, 1-p.run.CPU.RefinementMs/busyMs), fmt.Sprintf("over the whole run they refined for %s, and had %s of CPU",
			units.Duration(busyMs/1000), units.Duration(p.run.CPU.RefinementMs/1000))
	}
	return 0, ""
}

func waitEvidence(cpu *record.CPU) string {
	return fmt.Sprintf("they waited %s for a CPU, and ran for %s", units.Duration(cpu.WaitMs/1000), units.Duration(cpu.RefinementMs/1000))
}

// summarisedBusyMs is the workers' elapsed time, if the JVM's summary has their CPU time for all of it.
func (p *pass) summarisedBusyMs() float64 {
	if cpu := p.run.CPU; cpu == nil || cpu.Basis != result.CPUBasisRemsetSummary || !p.HasWholeSummary {
		return 0
	}
	return p.BusyMs
}

func (p *pass) areStarved(t *periods.Tally) bool {
	share, _ := p.waitShare(t)
	return share >= starvedShare
}

// blameStarvation names the cause if the workers were short of CPU.
func (p *pass) blameStarvation(f *finding, t *periods.Tally) {
	if share, evidence := p.waitShare(t); share >= starvedShare {
		f.blame(causes.CPUStarved.ID, share, "the workers were short of CPU: "+evidence, plan.MoreCPU)
	}
}

// areWantedButIdle reports whether application threads get to the cards first. From JDK 20 to 25 the controller
// hands them the cards whenever it wants more workers than there are, however little those then have to do.
func (p *pass) areWantedButIdle(t *periods.Tally) bool {
	const idleShare = 0.25
	return t.Control.AllWanted > 0 && t.Stats.MutatorShare() >= mutatorShare && p.maxWorkers().Value > 0 && p.busyShare(t) < idleShare
}

// busyShare is the part of their time for which the workers refined, or 0 if their number is not known.
func (p *pass) busyShare(t *periods.Tally) float64 {
	return num.Divide(t.BusyThreads(), float64(p.maxWorkers().Value))
}

// moreCapacity is what helps saturated workers. More of them do not if those there are wait for CPUs, or have one each.
func (p *pass) moreCapacity(t *periods.Tally) *plan.Lever {
	workers, cpus := float64(p.maxWorkers().Value), math.Floor(p.cpus())
	if p.areStarved(t) || p.cpus() > 0 && (workers > cpus || workers == cpus && !p.areWantedButIdle(t)) {
		return plan.MoreCPU
	}
	return plan.AddWorkers
}
