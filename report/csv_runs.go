package report

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
)

// RunsCSV writes a row for each run, in the order of their numbers.
func RunsCSV(w io.Writer, runs []compare.Ranked) error {
	inOrder := slices.SortedFunc(slices.Values(runs), func(a, b compare.Ranked) int { return a.Number - b.Number })
	return writeCSV(w, compare.Ranked{Run: &result.Run{}}, inOrder, runRow)
}

func runRow(row *csvRow, run compare.Ranked) {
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
	row.number("paused_share", orZero(run.Pauses).PausedShare)
	row.number("pause_p50_ms", orZero(run.Pauses).P50Ms)
	row.number("pause_p99_ms", orZero(run.Pauses).P99Ms)
	row.number("next_gc_ratio", run.Controller.NextGCRatio)
	row.threadCPU(run.CPU, allThreads(run.CPU))
	row.processCPU(orZero(run.CPU))
	row.cost(&run.Cost)
}

func (r *csvRow) processCPU(cpu *result.CPU) {
	r.number("cpu_share", cpu.Share)
	r.number("pause_threads_cpu_ms", cpu.PauseThreadsMs)
	r.number("process_cpu_ms", cpu.ProcessMs)
	r.number("throttled_ms", cpu.ThrottledMs)
}

func (r *csvRow) balance(run *result.Run) {
	stats := orZero(run.Stats)
	r.effort("concurrent", stats.Concurrent)
	r.effort("mutator", stats.Mutator)
	r.number("mutator_share", stats.MutatorShare)
	r.count("dirtied_cards", stats.DirtiedCards)
	r.count("sweeps", when(run.Sweeps != nil, orZero(run.Sweeps).Count))
	r.count("backlog_max", when(run.Backlog != nil, orZero(run.Backlog).Max))
	r.text("backlog_unit", orZero(run.Backlog).Unit)
}

func (r *csvRow) pauses(run *result.Run) {
	pauses := orZero(run.Pauses)
	r.count("pauses", when(run.Pauses != nil, pauses.Count))
	r.number("pause_total_ms", when(run.Pauses != nil, pauses.TotalMs))
	r.number("pause_max_ms", when(run.Pauses != nil, pauses.MaxMs))
	r.number("card_share", pauses.CardShare)
	cost := orZero(run.CardCost)
	r.number("card_cost_mean_ms", when(run.CardCost != nil, cost.MeanMs))
	r.number("card_budget_ms", cost.BudgetMs)
	r.number("cost_over_budget", cost.Ratio)
}

func (r *csvRow) test(t *result.Test) {
	r.add("harness", t.Harness)
	r.text("test", &t.Name)
	r.text("status", t.Status)
	params := slices.Sorted(maps.Keys(t.Params))
	for i, name := range params {
		params[i] += "=" + t.Params[name]
	}
	r.text("params", new(strings.Join(params, " ")))
	r.number("fork", when(t.Fork != nil, float64(*orZero(t.Fork))))
	r.number("score", t.Score)
	r.text("unit", t.Unit)
	for _, column := range [][2]string{
		{"gc_alloc_rate", "gc.alloc.rate"}, {"gc_alloc_rate_norm", "gc.alloc.rate.norm"}, {"gc_count", "gc.count"}, {"gc_time", "gc.time"},
	} {
		metric, has := t.Profile[column[1]]
		r.number(column[0], when(has, metric.Score))
	}
}
