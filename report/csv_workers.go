package report

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine"
)

// workerFigures is what the log and the CPU samples show of a worker, or of all.
type workerFigures struct {
	work refine.Work
	cpu  *refine.ThreadCPU
}

// figuresByWorker adds the workers that only their CPU time shows, as it does from JDK 26.
func figuresByWorker(run *refine.Run) map[int]workerFigures {
	figures := map[int]workerFigures{}
	for _, w := range run.Workers {
		figures[w.ID] = workerFigures{work: w.Work}
	}
	for _, thread := range orZero(run.CPU).Threads {
		if thread.Worker == nil {
			continue
		}
		if logged, isLogged := figures[*thread.Worker]; isLogged || thread.CPUMs > 0 {
			figures[*thread.Worker] = workerFigures{logged.work, &thread}
		}
	}
	return figures
}

func allThreads(cpu *refine.CPU) *refine.ThreadCPU {
	if cpu == nil {
		return nil
	}
	return &refine.ThreadCPU{CPUMs: cpu.RefinementMs, WaitMs: cpu.WaitMs, Rate: cpu.Rate}
}

func (r *csvRow) threadCPU(cpu *refine.CPU, thread *refine.ThreadCPU) {
	r.add("cpu_basis", string(orZero(cpu).Basis))
	r.number("cpu_ms", when(thread != nil, orZero(thread).CPUMs))
	r.number("wait_ms", orZero(thread).WaitMs)
	r.number("cpu_rate", orZero(thread).Rate)
}

func workerRow(row *csvRow, run *refine.Run, worker string, figures workerFigures) {
	row.reset()
	row.identify(run)
	row.add("worker", worker)
	row.work(&figures.work)
	row.number("share", figures.work.Share)
	row.threadCPU(run.CPU, figures.cpu)
}

// WorkersCSV writes a row for each worker of each run.
func WorkersCSV(w io.Writer, result *refine.Result) error {
	return writeWorkers(w, result.Runs, false)
}

func writeWorkers(w io.Writer, runs []*refine.Run, withTotals bool) error {
	out := csv.NewWriter(w) // it keeps the first error for the end
	var row csvRow
	workerRow(&row, &refine.Run{}, "", workerFigures{})
	_ = out.Write(row.names)
	for _, run := range runs {
		figures := figuresByWorker(run)
		for _, id := range slices.Sorted(maps.Keys(figures)) {
			workerRow(&row, run, strconv.Itoa(id), figures[id])
			_ = out.Write(row.cells)
		}
		if withTotals {
			workerRow(&row, run, "total", workerFigures{run.Total, allThreads(run.CPU)})
			_ = out.Write(row.cells)
		}
	}
	out.Flush()
	return out.Error()
}
