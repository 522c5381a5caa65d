package plan

import (
	"cmp"
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

func (s *situation) workers() num.Optional[uint64] {
	return num.OptionalOf(s.run.Config.RefinementWorkers)
}

// cpus is 0 if it is not known.
func (s *situation) cpus() uint64 {
	if cpu := s.run.CPU; cpu != nil && cpu.CPUs != nil {
		return uint64(min(math.Ceil(*cpu.CPUs), record.MaxWorkers))
	}
	return num.OptionalOf(s.run.Config.CPUs).Value
}

func setWorkers(n uint64) []string { return []string{fmt.Sprintf("-XX:G1ConcRefinementThreads=%d", n)} }

// relief says who gains if the workers do more.
func (s *situation) relief() string {
	if s.Stats.MutatorShare() >= periods.MaterialMutatorShare && !s.isOverBudget {
		return "application threads refine less and get more done"
	}
	return "pauses find fewer cards and get shorter"
}

// EnableWorkers switches refinement on.
var EnableWorkers = &Lever{id: "enable-workers", knob: "workers", step: func(s *situation) *result.Step {
	step := &result.Step{Price: "CPU for the workers, which can cost throughput"}
	remove := "-XX:G1ConcRefinementThreads=0"
	if threads := cmp.Or(num.OptionalOf(s.run.Config.ParallelWorkers).Value, s.cpus()); threads > 0 {
		step.Flags = setWorkers(threads)
	}
	if s.run.Releases.First >= 20 {
		remove = "-XX:-G1UseConcRefinement or " + remove
		step.Flags = append([]string{"-XX:+UnlockDiagnosticVMOptions", "-XX:+G1UseConcRefinement"}, step.Flags...)
	}
	step.Text = "Switch refinement on, so that " + s.relief() + ": remove " + remove + "."
	return step
}}

// AddWorkers is for saturated workers that have CPUs to spare, or that the controller wants more of although they are idle.
var AddWorkers = &Lever{id: "add-workers", knob: "workers", step: func(s *situation) *result.Step {
	step := &result.Step{Price: "CPU; where the application already fills every CPU, it gains no throughput"}
	workers, cpus := s.workers().Value, s.cpus()
	if workers == 0 || cpus == 0 {
		step.Text = "If CPUs are free, add workers, so that " + s.relief() + ": " + lookUp("G1ConcRefinementThreads") + ", and raise it up to the number of CPUs."
		return step
	}
	if workers >= cpus {
		step.Text = fmt.Sprintf("Go from %d to %d workers, so that the controller hands fewer cards to application threads.", workers, 2*workers)
		step.Flags = setWorkers(2 * workers)
		return step
	}
	more := min(2*workers, cpus)
	step.Text, step.Flags = fmt.Sprintf("Go from %d to %d workers, so that %s.", workers, more, s.relief()), setWorkers(more)
	return step
}}

// MoreCPU is for threads that wait for a CPU, and for saturated workers that already have one each.
var MoreCPU = &Lever{id: "more-cpu", step: func(s *situation) *result.Step {
	step := &result.Step{Text: "Give the JVM more CPU, or run less beside it, so that " + s.relief() + ".", Price: "hardware"}
	if workers, cpus := s.workers().Value, s.cpus(); cpus > 0 && workers >= cpus {
		step.Text += " It already has a worker for each CPU."
	}
	if cpu := &s.CPU; s.IsSampled() && cpu.WaitMs >= cpu.RefinementMs/2 && cpu.WaitMs > 0 {
		step.Text += fmt.Sprintf(" The workers waited %s for a CPU, and ran for %s.", units.Duration(cpu.WaitMs/1000), units.Duration(cpu.RefinementMs/1000))
	}
	const material = 0.05
	if cpu := s.run.CPU; cpu != nil && cpu.ThrottledShare != nil && *cpu.ThrottledShare >= material {
		step.Text += " It ran into its CPU quota in " + units.Percent(*cpu.ThrottledShare) + " of the periods: raise that limit."
	}
	return step
}}

// RaiseThreadLimit is for a thread that could not be started.
var RaiseThreadLimit = &Lever{id: "raise-thread-limit", step: func(*situation) *result.Step {
	return &result.Step{
		Text:  "Raise the limit on threads (ulimit -u, or the container's pids.max), or leave more memory outside the heap, so that threads can start.",
		Price: "none to the application",
	}
}}

// MeasureCPU is for thread time that may or may not be CPU time.
var MeasureCPU = &Lever{id: "measure-cpu", step: func(s *situation) *result.Step {
	if s.IsSampled() {
		return nil
	}
	return &result.Step{
		Text:  "Record the JVM on Linux with g1refine record, which measures how much of the workers' time is CPU time, and how much is waiting for a CPU.",
		Price: "a larger log",
	}
}}
