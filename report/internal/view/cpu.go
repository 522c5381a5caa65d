package view

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// CPU returns a row for each refinement thread, with its rate by CPU time beside that
// by elapsed time. It is nil if CPU time was not measured.
func CPU(run *result.Run) *Table {
	cpu := run.CPU
	if cpu == nil || len(cpu.Threads) == 0 {
		return nil
	}
	t := &Table{Columns: []Column{
		{Name: "thread", IsText: true}, {Name: "CPU ms"}, {Name: "wait ms"},
		{Name: Estimated("cards/CPU ms", run.Total.CardsEstimated)}, {Name: Estimated("cards/elapsed ms", IsRateEstimated(run))},
	}}
	row := func(name string, cpuMs float64, waitMs, cpuRate *float64, elapsed *result.Rate) []string {
		return []string{
			name, units.Count(cpuMs), units.Maybe(waitMs, units.Count), units.Maybe(cpuRate, units.Whole), units.Maybe(RateFigures(elapsed)[0], units.Whole),
		}
	}
	unused := 0 // the JVM's summary lists every worker that it could have made
	for _, thread := range cpu.Threads {
		elapsed := elapsedRate(run, thread.Worker)
		if thread.Worker != nil && *thread.Worker > 0 && thread.CPUMs == 0 && thread.WaitMs == nil && elapsed == nil {
			unused++
		} else {
			t.Rows = append(t.Rows, row(thread.Name, thread.CPUMs, thread.WaitMs, thread.Rate, elapsed))
		}
	}
	if unused > 0 {
		t.Rows = append(t.Rows, row(units.Count(unused)+" more", 0, nil, nil, nil))
	}
	t.Footer = row("all", cpu.RefinementMs, cpu.WaitMs, cpu.Rate, run.Total.Rate)
	return t.trimmed()
}

func elapsedRate(run *result.Run, worker *int) *result.Rate {
	i := slices.IndexFunc(run.Workers, func(w result.Worker) bool { return worker != nil && w.ID == *worker })
	if i < 0 {
		return nil
	}
	return run.Workers[i].Rate
}

func cpuText(cpu result.CPU) string {
	own := "refinement threads used " + units.Millis(cpu.RefinementMs)
	if cpu.Share != nil && cpu.CPUs != nil {
		own += fmt.Sprintf(" (%s of %s)", units.Percent(*cpu.Share), units.Amount(*cpu.CPUs, "CPU"))
	}
	var throttled string
	if cpu.ThrottledShare != nil && *cpu.ThrottledShare > 0 {
		throttled = "it ran into its CPU quota in " + units.Percent(*cpu.ThrottledShare) + " of the quota's periods"
	} else if cpu.ThrottledMs != nil && *cpu.ThrottledMs > 0 {
		throttled = "it ran into its CPU quota; the recording does not say how often"
	}
	basis := "sampled"
	if cpu.Basis == result.CPUBasisRemsetSummary {
		basis = "by the JVM's remembered-set summary"
	}
	if cpu.FromS != nil && cpu.ToS != nil {
		basis += " from " + units.Seconds(*cpu.FromS) + " to " + units.Seconds(*cpu.ToS)
	}
	return basis + ": " + join("; ", own+phrase(" and waited %s for a CPU", cpu.WaitMs, units.Millis), phrase("pause threads used %s", cpu.PauseThreadsMs, units.Millis),
		phrase("the whole process used %s", cpu.ProcessMs, units.Millis), throttled)
}
