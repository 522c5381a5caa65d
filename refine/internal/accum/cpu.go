package accum

import (
	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// minRatedCPUMs is the least CPU time that gives a rate to 10% in a summary's steps of 10 ms.
const minRatedCPUMs = 50

func cpuRate(cards uint64, cpuMs float64) *float64 {
	if cards == 0 || cpuMs < minRatedCPUMs {
		return nil
	}
	return calc.Rate(float64(cards), cpuMs)
}

func threadCPU(name string, worker int, spent threadSample) result.ThreadCPU {
	t := result.ThreadCPU{Name: name, CPUMs: calc.RoundMs(spent.cpuMs), WaitMs: calc.RoundedMs(spent.waitMs), Rate: cpuRate(spent.cards, spent.cpuMs)}
	if worker >= 0 {
		t.Worker = &worker
	}
	return t
}

// cpu prefers samples, which have the wait too, to the JVM's summary.
func (r *Run) cpu(out *result.Run) *result.CPU {
	cpu, cards := r.samples.result(), r.samples.cards
	// A rate needs all the cards that the CPU time went on.
	hasAllCards := r.gaps == 0 && !r.workers.countsBuffers
	if cpu == nil {
		cpu, cards = r.summaries.best().result(r.At.IsUptime, r.workers.cardsOf), r.cards()
		hasAllCards = hasAllCards && r.hasWholeSummary()
	}
	if cpu == nil {
		return nil
	}
	var workersMs float64
	cpu.Threads = append([]result.ThreadCPU{}, cpu.Threads...)
	for i := range cpu.Threads {
		t := &cpu.Threads[i]
		cpu.RefinementMs = calc.RoundMs(cpu.RefinementMs + t.CPUMs)
		if t.Worker != nil {
			workersMs += t.CPUMs
		}
		if !hasAllCards {
			t.Rate = nil
		}
	}
	if hasAllCards {
		cpu.Rate = cpuRate(cards, workersMs)
	}
	if cpu.CPUs == nil && out.Config.CPUs != nil {
		cpu.CPUs = new(float64(*out.Config.CPUs))
	}
	if cpu.CPUs != nil && cpu.FromS != nil {
		cpu.Share = calc.Share(cpu.RefinementMs, *cpu.CPUs*1000*(*cpu.ToS-*cpu.FromS))
	}
	return cpu
}

// hasWholeSummary reports whether both the summary and the other lines cover the JVM's whole life.
func (r *Run) hasWholeSummary() bool {
	return r.isFromStart() && r.gaps == 0 && r.summaries.best() == &r.summaries.atExit
}

// cards is what all workers have refined so far, whichever rows were asked for.
func (r *Run) cards() uint64 {
	if r.workers.seen == 0 {
		return max(r.stats.concurrent.cards, r.sweeps.refined)
	}
	return r.workers.cards
}
