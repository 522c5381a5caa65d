package report

// This file has the columns of three CSV tables: those of workers, of runs and of pauses.
// Scripts read columns by their position too, so a new column goes at the end of its table.

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// NewWorkersCSV returns an output with a row for each worker of each run.
func NewWorkersCSV() Output { return newWorkersOutput(false) }

// workersOutput is an [Output] with a row for each worker, and if asked one for each run's total.
type workersOutput struct {
	hasTotals bool
	table     *csvTable[workerFigures]
	spool     spool
}

func newWorkersOutput(hasTotals bool) *workersOutput {
	o := &workersOutput{hasTotals: hasTotals}
	o.table = newCSVTable(&o.spool, workerFigures{run: &result.Run{}, work: &result.Work{}}, workerRow)
	return o
}

func (o *workersOutput) Add(run *result.Run) {
	for _, worker := range figuresByWorker(run) {
		_ = o.table.add(worker)
	}
	if o.hasTotals {
		total := workerFigures{run: run, name: "total", work: &run.Total, cpu: allThreads(run.CPU), cost: &run.Cost}
		_ = o.table.add(total)
	}
}

func (o *workersOutput) Write(w io.Writer, _ *result.Result) error {
	if err := o.table.flush(); err != nil {
		return err
	}
	return o.spool.copyTo(w)
}

// workerFigures is what the log and the CPU samples show of one of a run's workers, or of all together.
type workerFigures struct {
	run  *result.Run
	name string
	work *result.Work
	cpu  *result.ThreadCPU
	// cost is nil but for the total.
	cost *result.Cost
}

// figuresByWorker returns a run's workers by id. It includes those that are known only by the CPU time
// that they used, as all are from JDK 26.
func figuresByWorker(run *result.Run) []workerFigures {
	work := map[int]*result.Work{}
	for _, w := range run.Workers {
		work[w.ID] = &w.Work
	}
	cpu := map[int]*result.ThreadCPU{}
	for _, thread := range orZero(run.CPU).Threads {
		if thread.Worker == nil {
			continue
		}
		id := *thread.Worker
		if work[id] != nil || thread.CPUMs > 0 {
			work[id] = orZero(work[id])
			cpu[id] = &thread
		}
	}
	var figures []workerFigures
	for _, id := range slices.Sorted(maps.Keys(work)) {
		figures = append(figures, workerFigures{run: run, name: strconv.Itoa(id), work: work[id], cpu: cpu[id]})
	}
	return figures
}

// allThreads returns the figures of all refinement threads as if they were one, or nil if they were not measured.
func allThreads(cpu *result.CPU) *result.ThreadCPU {
	if cpu == nil {
		return nil
	}
	return &result.ThreadCPU{CPUMs: cpu.RefinementMs, WaitMs: cpu.WaitMs, Rate: cpu.Rate}
}

func workerRow(row *csvRow, worker workerFigures) {
	row.identity(worker.run)
	row.add("worker", worker.name)
	row.work(worker.work)
	row.number("share", worker.work.Share)
	row.threadCPU(worker.run.CPU, worker.cpu)
	row.cost(orZero(worker.cost))
	row.rateByCards(worker.work)
}

// RunsCSV writes a row for each run, in the order of their numbers.
func RunsCSV(w io.Writer, runs []rank.Run) error {
	inOrder := slices.SortedFunc(slices.Values(runs), func(a, b rank.Run) int { return a.Number - b.Number })
	return writeCSV(w, rank.Run{Run: &result.Run{}}, inOrder, runRow)
}

func runRow(row *csvRow, run rank.Run) {
	findings := make([]string, len(run.Findings))
	for i, f := range run.Findings {
		findings[i] = f.ID + ":" + string(f.Severity)
	}
	pauses, cpu := orZero(run.Pauses), orZero(run.CPU)

	row.identity(run.Run)
	row.text("build", run.Build)
	row.add("design", string(run.Design))
	row.number("start_s", run.StartS)
	row.number("end_s", run.EndS)
	row.add("verdict", string(run.Verdict))
	row.add("findings", strings.Join(findings, " "))
	row.text("outliers", new(strings.Join(run.Outliers, "; ")))
	row.count("workers", when(len(run.Workers) > 0, uint64(len(run.Workers))))
	row.work(&run.Total)
	row.jvmTotals(run.Run)
	row.pauseTotals(run.Run)
	row.test(orZero(run.Test))
	row.number("paused_share", pauses.PausedShare)
	row.number("pause_p50_ms", pauses.P50Ms)
	row.number("pause_p99_ms", pauses.P99Ms)
	row.number("next_gc_ratio", run.Controller.NextGCRatio)
	row.threadCPU(run.CPU, allThreads(run.CPU))
	row.number("cpu_share", cpu.Share)
	row.number("pause_threads_cpu_ms", cpu.PauseThreadsMs)
	row.number("process_cpu_ms", cpu.ProcessMs)
	row.number("throttled_ms", cpu.ThrottledMs)
	row.cost(&run.Cost)
	row.rateByCards(&run.Total)
	row.add("helper", string(*orZero(run.Helper)))
}

func (r *csvRow) identity(run *result.Run) {
	var source string
	if len(run.Sources) > 0 {
		source = run.Sources[0]
	}
	r.add("run", strconv.Itoa(run.Number))
	r.text("source", &source)
	r.text("jdk", run.JDK)
}

func (r *csvRow) work(w *result.Work) {
	r.count("activations", w.Activations)
	r.count("spans", w.Spans)
	r.count("idle_spans", w.IdleSpans)
	r.count("refined_cards", w.RefinedCards)
	r.count("refined_buffers", w.RefinedBuffers)
	r.add("cards_estimated", strconv.FormatBool(w.CardsEstimated))
	r.number("busy_ms", w.BusyMs)
	r.number("active_ms", w.ActiveMs)
	rate := orZero(w.Rate)
	r.add("rate_basis", string(rate.Basis))
	r.number("rate_mean", when(w.Rate != nil, rate.Mean))
	r.number("rate_min", rate.Min)
	r.number("rate_p50", rate.P50)
	r.number("rate_p90", rate.P90)
	r.number("rate_p99", rate.P99)
	r.number("rate_max", rate.Max)
}

func (r *csvRow) rateByCards(w *result.Work) {
	byCards := orZero(w.Rate).ByCards
	spread, isKnown := orZero(byCards), byCards != nil
	r.number("rate_by_cards_p10", when(isKnown, spread.P10))
	r.number("rate_by_cards_p50", when(isKnown, spread.P50))
	r.number("rate_by_cards_p90", when(isKnown, spread.P90))
}

func (r *csvRow) threadCPU(cpu *result.CPU, thread *result.ThreadCPU) {
	r.add("cpu_basis", string(orZero(cpu).Basis))
	r.number("cpu_ms", when(thread != nil, orZero(thread).CPUMs))
	r.number("wait_ms", orZero(thread).WaitMs)
	r.number("cpu_rate", orZero(thread).Rate)
}

func (r *csvRow) cost(c *result.Cost) {
	r.add("cost_basis", string(*orZero(c.Basis)))
	r.number("cost_pause_ms", c.PauseMs)
	r.number("cost_pending_ms", c.PendingMs)
	r.number("cost_application_ms", c.ApplicationMs)
	r.number("cost_workers_ms", c.WorkersMs)
	r.number("cost_stopped_share", c.StoppedShare)
	r.number("cost_stopped_share_at_most", c.StoppedShareAtMost)
	r.number("cost_application_share", c.ApplicationShare)
	r.number("cost_workers_share", c.WorkersShare)
	r.number("cost_rescanned_share", c.RescannedShare)
}

// efforts adds the cards and the time of the workers, and then those of the application's threads.
func (r *csvRow) efforts(workers, application *result.Effort) {
	r.count("concurrent_cards", when(workers != nil, orZero(workers).RefinedCards))
	r.number("concurrent_ms", when(workers != nil, orZero(workers).Ms))
	r.count("mutator_cards", when(application != nil, orZero(application).RefinedCards))
	r.number("mutator_ms", when(application != nil, orZero(application).Ms))
}

func (r *csvRow) jvmTotals(run *result.Run) {
	stats := orZero(run.Stats)
	r.efforts(stats.Concurrent, stats.Mutator)
	r.number("mutator_share", stats.MutatorShare)
	r.count("dirtied_cards", stats.DirtiedCards)
	r.count("sweeps", when(run.Sweeps != nil, orZero(run.Sweeps).Count))
	r.count("backlog_max", when(run.Backlog != nil, orZero(run.Backlog).Max))
	r.text("backlog_unit", orZero(run.Backlog).Unit)
}

func (r *csvRow) pauseTotals(run *result.Run) {
	pauses, hasPauses := orZero(run.Pauses), run.Pauses != nil
	r.count("pauses", when(hasPauses, pauses.Count))
	r.number("pause_total_ms", when(hasPauses, pauses.TotalMs))
	r.number("pause_max_ms", when(hasPauses, pauses.MaxMs))
	r.number("card_share", pauses.CardShare)
	cost := orZero(run.CardCost)
	r.number("card_cost_mean_ms", when(run.CardCost != nil, cost.MeanMs))
	r.number("card_budget_ms", cost.BudgetMs)
	r.number("cost_over_budget", cost.Ratio)
}

func (r *csvRow) test(t *result.Test) {
	var params []string
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		params = append(params, name+"="+t.Params[name])
	}
	r.add("harness", t.Harness)
	r.text("test", &t.Name)
	r.text("status", t.Status)
	r.text("params", new(strings.Join(params, " ")))
	r.add("fork", view.Text(t.Fork, strconv.Itoa))
	r.number("score", t.Score)
	r.text("unit", t.Unit)
	for _, name := range []string{"gc.alloc.rate", "gc.alloc.rate.norm", "gc.count", "gc.time"} {
		metric, isProfiled := t.Profile[name]
		r.number(strings.ReplaceAll(name, ".", "_"), when(isProfiled, metric.Score))
	}
}

// PauseWriter streams pauses as CSV. It writes nothing, not even the header, until the first pause.
// Rows are buffered, but never for longer than a moment, so that it can follow a JVM that is running.
type PauseWriter struct {
	out io.Writer

	mu    sync.Mutex
	table *csvTable[pauseOfRun]
	// flushing is the timer that will write the buffered rows, or nil if there is none.
	flushing *time.Timer
}

type pauseOfRun struct {
	run   int
	pause *result.Pause
}

// NewPauseWriter returns a PauseWriter that writes to w. The caller must call Flush after the last pause.
func NewPauseWriter(w io.Writer) *PauseWriter { return &PauseWriter{out: w} }

// Write adds a pause's row, and returns any error from writing the rows so far. It suits [refine.Options.OnPause].
func (w *PauseWriter) Write(run int, pause *result.Pause) error {
	const longestDelay = 100 * time.Millisecond
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.table == nil {
		w.table = newCSVTable(w.out, pauseOfRun{pause: &result.Pause{}}, pauseRow)
	}
	if w.flushing == nil {
		w.flushing = time.AfterFunc(longestDelay, func() { _ = w.Flush() }) // the next call returns its error
	}
	return w.table.add(pauseOfRun{run, pause})
}

// Flush writes the buffered rows.
func (w *PauseWriter) Flush() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.flushing != nil {
		w.flushing.Stop()
		w.flushing = nil
	}
	if w.table == nil {
		return nil
	}
	return w.table.flush()
}

func pauseRow(row *csvRow, item pauseOfRun) {
	p := item.pause
	row.add("run", strconv.Itoa(item.run))
	row.text("source", &p.Path)
	row.add("line", strconv.FormatInt(p.Line, 10))
	row.count("gc_id", p.GCID)
	row.number("time_s", p.TimeS)
	row.add("kind", p.Kind)
	row.text("title", &p.Title)
	row.number("ms", &p.Ms)
	row.number("card_ms", p.PendingCardsMs)
	row.add("card_basis", string(*orZero(p.CardBasis)))
	row.number("budget_ms", p.BudgetMs)
	row.count("found_cards", p.FoundCards)
	row.count("target_cards", p.TargetCards)
	row.add("cards_estimated", strconv.FormatBool(p.CardsEstimated))
	row.number("cpu_ms", p.CPUMs)
	row.count("threads", p.Threads)
	row.interval(orZero(p.Before))
	row.add("causes", strings.Join(p.Causes, " "))
	row.number("cost_ms", p.AllCardsMs)
	row.number("sys_ms", p.SysMs)
	row.count("heap_before_mb", p.HeapBeforeMB)
	row.count("heap_after_mb", p.HeapAfterMB)
	row.count("heap_committed_mb", p.HeapCommittedMB)

	longest := view.LongestParallelPhase(p)
	row.text("longest_phase", &orZero(longest).Name)
	row.number("longest_phase_mean_ms", when(longest != nil, orZero(longest).Ms))
	row.number("longest_phase_max_ms", orZero(longest).MaxMs)
}

func (r *csvRow) interval(before *result.Interval) {
	r.number("interval_ms", before.Ms)
	r.count("left_cards", before.LeftCards)
	r.count("dirtied_cards", before.DirtiedCards)
	r.efforts(before.Workers, before.Mutators)
	r.number("busy_threads", before.BusyThreads)
	r.count("wanted_threads", before.WantedThreads)
	prediction, isPredicted := orZero(before.Prediction), before.Prediction != nil
	r.number("predicted_next_gc_ms", when(isPredicted, prediction.NextGCMs))
	r.number("actual_next_gc_ms", prediction.ActualMs)
	r.count("predicted_cards", when(isPredicted, prediction.Cards))
	r.number("next_gc_ratio", before.NextGCRatio)
}
