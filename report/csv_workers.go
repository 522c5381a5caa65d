package report

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
)

// workerFigures is what the log and the CPU samples show of a worker, or of all.
type workerFigures struct {
	work result.Work
	cpu  *result.ThreadCPU
	cost result.Cost // only of all
}

// figuresByWorker adds the workers that only their CPU time shows, as it does from JDK 26.
func figuresByWorker(run *result.Run) map[int]workerFigures {
	figures := map[int]workerFigures{}
	for _, w := range run.Workers {
		figures[w.ID] = workerFigures{work: w.Work}
	}
	for _, thread := range orZero(run.CPU).Threads {
		if thread.Worker == nil {
			continue
		}
		if logged, isLogged := figures[*thread.Worker]; isLogged || thread.CPUMs > 0 {
			figures[*thread.Worker] = workerFigures{work: logged.work, cpu: &thread}
		}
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

func workerRow(row *csvRow, run *result.Run, worker string, figures workerFigures) {
	row.reset()
	row.identify(run)
	row.add("worker", worker)
	row.work(&figures.work)
	row.number("share", figures.work.Share)
	row.threadCPU(run.CPU, figures.cpu)
	row.cost(&figures.cost)
}

// WorkersCSV writes a row for each worker of each run.
func WorkersCSV(w io.Writer, res *result.Result) error {
	return writeWorkers(w, res.Runs, false)
}

func writeWorkers(w io.Writer, runs []*result.Run, withTotals bool) error {
	out := csv.NewWriter(w) // it keeps the first error for the end
	var row csvRow
	workerRow(&row, &result.Run{}, "", workerFigures{})
	_ = out.Write(row.names)
	for _, run := range runs {
		figures := figuresByWorker(run)
		for _, id := range slices.Sorted(maps.Keys(figures)) {
			workerRow(&row, run, strconv.Itoa(id), figures[id])
			_ = out.Write(row.cells)
		}
		if withTotals {
			workerRow(&row, run, "total", workerFigures{run.Total, allThreads(run.CPU), run.Cost})
			_ = out.Write(row.cells)
		}
	}
	out.Flush()
	return out.Error()
}
