package report

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/report/internal/format"
	"github.com/g1refine/g1refine/report/internal/view"
)

// textCell keeps a spreadsheet from taking text for a formula.
func textCell(text string) string {
	if trimmed := strings.TrimLeft(text, " "); trimmed != "" && text != "-" && strings.ContainsRune("=+-@\t\r", rune(trimmed[0])) {
		return "'" + format.Safe(text)
	}
	return format.Safe(text)
}

// csvRow collects cells with their column names, so that the two cannot drift apart. An absent value is an empty cell.
type csvRow struct{ names, cells []string }

func (r *csvRow) add(name, cell string) {
	r.names, r.cells = append(r.names, name), append(r.cells, cell)
}

func (r *csvRow) text(name string, text *string) {
	if text == nil {
		text = new("")
	}
	r.add(name, textCell(*text))
}

func (r *csvRow) count(name string, n *uint64) {
	if n == nil {
		r.add(name, "")
	} else {
		r.add(name, strconv.FormatUint(*n, 10))
	}
}

func (r *csvRow) number(name string, v *float64) {
	if v == nil {
		r.add(name, "")
	} else {
		r.add(name, strconv.FormatFloat(*v, 'f', -1, 64))
	}
}

// orZero lets a row be built from a part that is absent; its pointers are then nil.
func orZero[T refine.Stats | refine.Sweeps | refine.Test | refine.Backlog | refine.CardCost](part *T) *T {
	if part == nil {
		return new(T)
	}
	return part
}

// when returns v only if its part is there.
func when[T uint64 | float64](isThere bool, v T) *T {
	if !isThere {
		return nil
	}
	return &v
}

func (r *csvRow) identify(run *refine.Run) {
	r.add("run", strconv.Itoa(run.Number))
	r.text("source", new(strings.Join(run.Sources[:min(1, len(run.Sources))], "")))
	r.text("jdk", run.JDK)
}

func (r *csvRow) work(w *refine.Work) {
	r.count("activations", w.Activations)
	r.count("spans", w.Spans)
	r.count("idle_spans", w.IdleSpans)
	r.count("refined_cards", w.RefinedCards)
	r.count("refined_buffers", w.RefinedBuffers)
	r.add("cards_estimated", strconv.FormatBool(w.CardsEstimated))
	r.number("busy_ms", w.BusyMs)
	r.number("active_ms", w.ActiveMs)
	if w.Rate == nil {
		r.add("rate_basis", "")
	} else {
		r.add("rate_basis", string(w.Rate.Basis))
	}
	for i, v := range view.RateFigures(w.Rate) {
		r.number([]string{"rate_mean", "rate_min", "rate_p50", "rate_p90", "rate_p99", "rate_max"}[i], v)
	}
}

func workerRow(row *csvRow, run *refine.Run, worker string, w *refine.Work) {
	row.names, row.cells = row.names[:0], row.cells[:0]
	row.identify(run)
	row.add("worker", worker)
	row.work(w)
	row.number("share", w.Share)
}

// WorkersCSV writes a row for each worker of each run.
func WorkersCSV(w io.Writer, result *refine.Result) error { return writeWorkers(w, result, false) }

func writeWorkers(w io.Writer, result *refine.Result, withTotals bool) error {
	out := csv.NewWriter(w) // it keeps the first error for the end
	var row csvRow
	workerRow(&row, &refine.Run{}, "", &refine.Work{})
	_ = out.Write(row.names)
	for _, run := range result.Runs {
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

// RunsCSV writes a row for each run, in the order of their numbers.
func RunsCSV(w io.Writer, runs []refine.Ranked) error {
	out := csv.NewWriter(w)
	var row csvRow
	runRow(&row, refine.Ranked{Run: &refine.Run{}})
	_ = out.Write(row.names)
	for _, run := range slices.SortedFunc(slices.Values(runs), func(a, b refine.Ranked) int { return a.Number - b.Number }) {
		runRow(&row, run)
		_ = out.Write(row.cells)
	}
	out.Flush()
	return out.Error()
}

func runRow(row *csvRow, run refine.Ranked) {
	row.names, row.cells = row.names[:0], row.cells[:0]
	row.identify(run.Run)
	row.text("build", run.Build)
	row.add("design", string(run.Design))
	row.number("start_s", run.StartS)
	row.number("end_s", run.EndS)
	row.add("verdict", string(run.Verdict))
	ids := make([]string, len(run.Findings))
	for i, f := range run.Findings {
		ids[i] = f.ID + ":" + string(f.Severity)
	}
	row.add("findings", strings.Join(ids, " "))
	row.text("outliers", new(strings.Join(run.Outliers, "; ")))
	row.count("workers", when(len(run.Workers) > 0, uint64(len(run.Workers))))
	row.work(&run.Total)
	row.balance(run.Run)
	row.pauses(run.Run)
	row.test(orZero(run.Test))
}

func (r *csvRow) balance(run *refine.Run) {
	stats := orZero(run.Stats)
	for i, e := range []*refine.Effort{stats.Concurrent, stats.Mutator} {
		var cards *uint64
		var ms *float64
		if e != nil {
			cards, ms = &e.RefinedCards, &e.Ms
		}
		r.count([]string{"concurrent_cards", "mutator_cards"}[i], cards)
		r.number([]string{"concurrent_ms", "mutator_ms"}[i], ms)
	}
	r.number("mutator_share", stats.MutatorShare)
	r.count("dirtied_cards", stats.DirtiedCards)
	r.count("sweeps", when(run.Sweeps != nil, orZero(run.Sweeps).Count))
	r.count("backlog_max", when(run.Backlog != nil, orZero(run.Backlog).Max))
	r.text("backlog_unit", orZero(run.Backlog).Unit)
}

func (r *csvRow) pauses(run *refine.Run) {
	var pauses refine.PauseTotals
	if run.Pauses != nil {
		pauses = run.Pauses.PauseTotals
	}
	r.count("pauses", when(run.Pauses != nil, pauses.Count))
	r.number("pause_total_ms", when(run.Pauses != nil, pauses.TotalMs))
	r.number("pause_max_ms", when(run.Pauses != nil, pauses.MaxMs))
	r.number("card_share", pauses.CardShare)
	cost := orZero(run.CardCost)
	r.number("card_cost_mean_ms", when(run.CardCost != nil, cost.MeanMs))
	r.number("card_budget_ms", cost.BudgetMs)
	r.number("cost_over_budget", cost.Ratio)
}

func (r *csvRow) test(t *refine.Test) {
	r.add("harness", t.Harness)
	r.text("test", &t.Name)
	r.text("status", t.Status)
	params := slices.Sorted(maps.Keys(t.Params))
	for i, name := range params {
		params[i] += "=" + t.Params[name]
	}
	r.text("params", new(strings.Join(params, " ")))
	if t.Fork == nil {
		r.add("fork", "")
	} else {
		r.add("fork", strconv.Itoa(*t.Fork))
	}
	r.number("score", t.Score)
	r.text("unit", t.Unit)
	for _, column := range [][2]string{
		{"gc_alloc_rate", "gc.alloc.rate"}, {"gc_alloc_rate_norm", "gc.alloc.rate.norm"}, {"gc_count", "gc.count"}, {"gc_time", "gc.time"},
	} {
		metric, has := t.Profile[column[1]]
		r.number(column[0], when(has, metric.Score))
	}
}
