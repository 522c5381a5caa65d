package report

import (
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
)

// workerFigures is what the log and the CPU samples show of a run's worker, or of all.
type workerFigures struct {
	run  *result.Run
	name string
	work *result.Work
	cpu  *result.ThreadCPU
	cost *result.Cost // only of all
}

// figuresByWorker adds the workers that only their CPU time shows, as it does from JDK 26.
func figuresByWorker(run *result.Run) (figures []workerFigures) {
	work, cpu := map[int]*result.Work{}, map[int]*result.ThreadCPU{}
	for _, w := range run.Workers {
		work[w.ID] = &w.Work
	}
	for _, thread := range orZero(run.CPU).Threads {
		if id := thread.Worker; id != nil && (work[*id] != nil || thread.CPUMs > 0) {
			work[*id], cpu[*id] = orZero(work[*id]), &thread
		}
	}
	for _, id := range slices.Sorted(maps.Keys(work)) {
		figures = append(figures, workerFigures{run, strconv.Itoa(id), work[id], cpu[id], nil})
	}
	return figures
}

func allThreads(cpu *result.CPU) *result.ThreadCPU {
	if cpu == nil {
		return nil
	}
	return &result.ThreadCPU{CPUMs: cpu.RefinementMs, WaitMs: cpu.WaitMs, Rate: cpu.Rate}
}

func (r *csvRow) threadCPU(cpu *result.CPU, thread *result.ThreadCPU) {
	r.add("cpu_basis", string(orZero(cpu).Basis))
	r.number("cpu_ms", when(thread != nil, orZero(thread).CPUMs))
	r.number("wait_ms", orZero(thread).WaitMs)
	r.number("cpu_rate", orZero(thread).Rate)
}

// WorkersCSV writes a row for each worker of each run.
func WorkersCSV(w io.Writer, res *result.Result) error { return writeWorkers(w, res.Runs, false) }

func writeWorkers(w io.Writer, runs []*result.Run, withTotals bool) error {
	var all []workerFigures
	for _, run := range runs {
		all = append(all, figuresByWorker(run)...)
		if withTotals {
			all = append(all, workerFigures{run, "total", &run.Total, allThreads(run.CPU), &run.Cost})
		}
	}
	return writeCSV(w, workerFigures{run: &result.Run{}, work: &result.Work{}}, all, func(row *csvRow, f workerFigures) {
		row.identify(f.run)
		row.add("worker", f.name)
		row.work(f.work)
		row.number("share", f.work.Share)
		row.threadCPU(f.run.CPU, f.cpu)
		row.cost(orZero(f.cost))
	})
}
