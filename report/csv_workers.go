package report

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/g1refine/g1refine/refine"
)

func workerRow(row *csvRow, run *refine.Run, worker string, w *refine.Work) {
	row.names, row.cells = row.names[:0], row.cells[:0]
	row.identify(run)
	row.add("worker", worker)
	row.work(w)
	row.number("share", w.Share)
}

// WorkersCSV writes a row for each worker of each run.
func WorkersCSV(w io.Writer, result *refine.Result) error {
	return writeWorkers(w, result.Runs, false)
}

func writeWorkers(w io.Writer, runs []*refine.Run, withTotals bool) error {
	out := csv.NewWriter(w) // it keeps the first error for the end
	var row csvRow
	workerRow(&row, &refine.Run{}, "", &refine.Work{})
	_ = out.Write(row.names)
	for _, run := range runs {
		for i := range run.Workers {
			workerRow(&row, run, strconv.Itoa(run.Workers[i].ID), &run.Workers[i].Work)
			_ = out.Write(row.cells)
		}
		if withTotals {
			workerRow(&row, run, "total", &run.Total)
			_ = out.Write(row.cells)
		}
	}
	out.Flush()
	return out.Error()
}
