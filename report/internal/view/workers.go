package view

// This file has the tables of what the refinement workers did.

import (
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Workers returns the main table, with each worker's cards and rate and their total.
// It is nil if the log names no worker, and counts no refined card either.
func Workers(run *result.Run) *Table {
	hasRefinedCards := run.Total.RefinedCards != nil && *run.Total.RefinedCards > 0
	if len(run.Workers) == 0 && !hasRefinedCards {
		return nil
	}
	rates := Estimated("rate (cards/ms)", IsRateEstimated(run))
	// A JDK that logs no rate gives no busy time either, so the time between a worker's lines stands in.
	hasBusyTime := run.Total.BusyMs != nil
	timeName := "active ms"
	if hasBusyTime {
		timeName = "busy ms"
	}
	t := &Table{Caption: "Refinement workers", Columns: []Column{
		{Name: "worker", IsText: true},
		{Name: "activations", Expendable: 1},
		{Name: Estimated("cards", run.Total.CardsEstimated)},
		{Name: "share", Expendable: 2},
		{Name: timeName},
		{Name: "mean", Group: rates},
		{Name: "p10", Group: rates},
		{Name: "p50", Group: rates},
		{Name: "p90", Group: rates},
	}}
	t.addWorkRows(run, func(w *result.Work) []string {
		ms := w.ActiveMs
		if hasBusyTime {
			ms = w.BusyMs
		}
		return append([]string{
			units.Maybe(w.Activations, units.Count),
			units.Maybe(w.RefinedCards, units.Count),
			units.Maybe(w.Share, units.Percent),
			units.Maybe(ms, units.Whole),
		}, rateCells(w.Rate)...)
	})

	t.Legend = slices.Concat(nonEmpty(run.WorkersNote), SpreadLegend(run), workerCaveats(run))
	return t.trimmed()
}

// SpreadLegend is the part of the legend of [Workers] that a run's notes and facts do not repeat.
func SpreadLegend(run *result.Run) []string {
	if run.Total.Rate == nil || run.Total.Rate.ByCards == nil {
		return nil
	}
	return []string{"A higher rate is faster. The slowest tenth of the cards was refined at p10 or less, " +
		"half at p50 or less, and the fastest tenth at p90 or more."}
}

// workerCaveats says in short why the workers' figures may mislead.
func workerCaveats(run *result.Run) []string {
	var caveats []string
	if IsRateEstimated(run) {
		caveats = append(caveats, "This JDK logs no rates, so they are estimated from how long each worker was active.")
	}
	if run.Cost.WorkersMeasured && run.Total.RefinedCards != nil {
		caveats = append(caveats, "These times include any wait for a CPU, so they can exceed the CPU time below.")
	}
	if run.Total.CardsEstimated {
		caveats = append(caveats, "The JVM counts buffers of up to "+units.Count(run.Config.CardsPerBuffer())+
			" cards, so the numbers of cards may be too high.")
	}
	if run.Gaps > 0 {
		caveats = append(caveats, "Lines are missing from the log, so the totals may be too low.")
	}
	if isDebugBuild(run) {
		caveats = append(caveats, "This is a debug build, whose rates cannot be compared with a release build's.")
	}
	return append(caveats, nonEmpty(Text(run.CPU, quotaText))...)
}

// addWorkRows adds a row for each worker, and a footer for their total.
func (t *Table) addWorkRows(run *result.Run, cellsOf func(*result.Work) []string) {
	for _, w := range run.Workers {
		t.Rows = append(t.Rows, append([]string{strconv.Itoa(w.ID)}, cellsOf(&w.Work)...))
	}
	t.Footer = append([]string{"total"}, cellsOf(&run.Total)...)
}

// rateCells returns the mean, and the percentiles that are weighted by cards.
func rateCells(rate *result.Rate) []string {
	switch {
	case rate == nil:
		return []string{units.Absent, units.Absent, units.Absent, units.Absent}
	case rate.ByCards == nil:
		return []string{units.Whole(rate.Mean), units.Absent, units.Absent, units.Absent}
	default:
		p := rate.ByCards
		return []string{units.Whole(rate.Mean), units.Whole(p.P10), units.Whole(p.P50), units.Whole(p.P90)}
	}
}

// Spans returns the workers' figures that [Workers] leaves out, or nil if there are none.
func Spans(run *result.Run) *Table {
	caption, span := "Spans of work", "span"
	if run.Design == result.DesignSweeps {
		caption, span = "Sweeps", "sweep"
	}
	rates := Estimated("cards/ms of a "+span, IsRateEstimated(run))
	t := &Table{Caption: caption, Columns: []Column{
		{Name: "worker", IsText: true},
		{Name: "spans"},
		{Name: "idle"},
		{Name: "buffers"},
		{Name: "active ms"},
		{Name: "min", Group: rates, Expendable: 2},
		{Name: "p50", Group: rates},
		{Name: "p90", Group: rates},
		{Name: "p99", Group: rates, Expendable: 1},
		{Name: "max", Group: rates},
	}}
	t.addWorkRows(run, func(w *result.Work) []string {
		var rate result.Rate
		if w.Rate != nil {
			rate = *w.Rate
		}
		return []string{
			units.Maybe(w.Spans, units.Count),
			units.Maybe(w.IdleSpans, units.Count),
			units.Maybe(w.RefinedBuffers, units.Count),
			units.Maybe(w.ActiveMs, units.Whole),
			units.Maybe(rate.Min, units.Whole),
			units.Maybe(rate.P50, units.Whole),
			units.Maybe(rate.P90, units.Whole),
			units.Maybe(rate.P99, units.Whole),
			units.Maybe(rate.Max, units.Whole),
		}
	})
	t.explain(run.Total.Spans != nil, "A span runs from when a worker is activated or resumed "+
		"until it is deactivated or paused. An idle span refined nothing.")
	t.explain(run.Total.ActiveMs != nil, "Active time is the spans' length, less the pauses inside them.")
	t.explain(run.Total.Rate != nil && run.Total.Rate.P50 != nil,
		"In these percentiles each "+span+" that did any work counts once, however few cards it refined.")
	return t.trimmed()
}

// IsRateEstimated reports whether a run's rates are worked out from the log's clock, because the JVM logs none.
func IsRateEstimated(run *result.Run) bool {
	return run.Total.Rate != nil && run.Total.Rate.Basis == result.BasisEstimated
}

// CPU returns each refinement thread's CPU time, and its rate by that time beside its rate by elapsed time.
// It is nil if CPU time was not measured.
func CPU(run *result.Run) *Table {
	cpu := run.CPU
	if cpu == nil || len(cpu.Threads) == 0 {
		return nil
	}
	t := &Table{Caption: "CPU time of the refinement threads", Columns: []Column{
		{Name: "thread", IsText: true},
		{Name: "CPU ms"},
		{Name: "waiting ms"},
		{Name: Estimated("cards/CPU ms", run.Total.CardsEstimated)},
		{Name: Estimated("cards/elapsed ms", IsRateEstimated(run))},
	}}
	unused := 0
	for _, thread := range cpu.Threads {
		elapsed := elapsedRate(run, thread.Worker)
		// The JVM's summary lists every worker that it could have started.
		isLaterWorker := thread.Worker != nil && *thread.Worker > 0
		if isLaterWorker && thread.CPUMs == 0 && thread.WaitMs == nil && elapsed == nil {
			unused++
		} else {
			t.Rows = append(t.Rows, cpuRow(thread, elapsed))
		}
	}
	if unused > 0 {
		t.Rows = append(t.Rows, cpuRow(result.ThreadCPU{Name: units.Count(unused) + " more"}, nil))
	}
	total := result.ThreadCPU{Name: "total", CPUMs: cpu.RefinementMs, WaitMs: cpu.WaitMs, Rate: cpu.Rate}
	t.Footer = cpuRow(total, run.Total.Rate)
	t.explain(cpu.WaitMs != nil, "A waiting thread is ready to run, but has no CPU.")
	t.explain(cpu.Rate != nil && run.Design == result.DesignSweeps,
		"The total rate is that of the workers, without the control thread's time.")
	return t.trimmed()
}

func cpuRow(thread result.ThreadCPU, elapsed *result.Rate) []string {
	return []string{
		thread.Name,
		units.Count(thread.CPUMs),
		units.Maybe(thread.WaitMs, units.Count),
		units.Maybe(thread.Rate, units.Whole),
		rateCells(elapsed)[0],
	}
}

// elapsedRate returns the rate that the log gives for a worker, or nil for the control thread, whose worker is nil.
func elapsedRate(run *result.Run, worker *int) *result.Rate {
	i := slices.IndexFunc(run.Workers, func(w result.Worker) bool { return worker != nil && w.ID == *worker })
	if i < 0 {
		return nil
	}
	return run.Workers[i].Rate
}

// Phases returns a benchmark's warm-up iterations beside its measured ones, or nil if the run is of no benchmark.
func Phases(run *result.Run) *Table {
	if run.Test == nil {
		return nil
	}
	const cards = "cards refined by"
	t := &Table{Caption: "Benchmark iterations", Columns: []Column{
		{Name: "phase", IsText: true},
		{Name: "iterations"},
		{Name: "score" + phrase(" (%s)", run.Test.Unit, asIs)},
		{Name: "workers", Group: cards},
		{Name: "application", Group: cards},
		{Name: Estimated("cards/ms", IsRateEstimated(run))},
		{Name: "pauses", Expendable: 1},
		{Name: "pause ms"},
	}}
	if p := run.Test.Warmup; p != nil {
		t.Rows = append(t.Rows, phaseRow("warm-up", p))
	}
	if p := run.Test.Measurement; p != nil {
		t.Rows = append(t.Rows, phaseRow("measured", p))
	}
	return t.trimmed()
}

func phaseRow(name string, p *result.Phase) []string {
	return []string{
		name,
		strconv.Itoa(p.Iterations),
		units.Maybe(p.Score, units.Number),
		units.Maybe(p.RefinedCards, units.Count),
		units.Maybe(p.MutatorCards, units.Count),
		units.Maybe(p.Rate, units.Whole),
		units.Maybe(p.Pauses, units.Count),
		units.Maybe(p.PauseMs, units.Tenths),
	}
}
