package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/view"
)

// textCell keeps a spreadsheet from taking text for a formula.
func textCell(text string) string {
	trimmed := strings.TrimLeft(text, " ")
	if trimmed != "" && text != "-" && strings.ContainsRune("=+-@\t\r", rune(trimmed[0])) {
		return "'" + view.Safe(text)
	}
	return view.Safe(text)
}

// csvRow collects cells with their column names, so that the two cannot drift apart. An absent value is an empty cell.
type csvRow struct{ names, cells []string }

// writeCSV writes a row for each item, under the names that fill gives for a blank one.
func writeCSV[T any](w io.Writer, blank T, items []T, fill func(*csvRow, T)) error {
	out := csv.NewWriter(w) // it keeps the first error for the end
	var row csvRow
	fill(&row, blank)
	_ = out.Write(row.names)
	for _, item := range items {
		row.reset()
		fill(&row, item)
		_ = out.Write(row.cells)
	}
	out.Flush()
	return out.Error()
}

func (r *csvRow) reset() { r.names, r.cells = r.names[:0], r.cells[:0] }

func (r *csvRow) add(name, cell string) {
	r.names, r.cells = append(r.names, name), append(r.cells, cell)
}

func (r *csvRow) text(name string, text *string) { r.add(name, textCell(*orZero(text))) }

func (r *csvRow) count(name string, n *uint64) {
	r.add(name, view.Text(n, func(n uint64) string { return strconv.FormatUint(n, 10) }))
}

func (r *csvRow) number(name string, v *float64) { r.add(name, view.Text(v, inFull)) }

// inFull writes a number for programs to read.
func inFull(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// orZero lets a row be built from a part that is absent; its pointers are then nil.
func orZero[T any](part *T) *T {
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

func (r *csvRow) identify(run *result.Run) {
	r.add("run", strconv.Itoa(run.Number))
	r.text("source", new(strings.Join(run.Sources[:min(1, len(run.Sources))], "")))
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
	r.add("rate_basis", string(orZero(w.Rate).Basis))
	for i, v := range view.RateFigures(w.Rate) {
		r.number([]string{"rate_mean", "rate_min", "rate_p50", "rate_p90", "rate_p99", "rate_max"}[i], v)
	}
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

func (r *csvRow) effort(who string, e *result.Effort) {
	r.count(who+"_cards", when(e != nil, orZero(e).RefinedCards))
	r.number(who+"_ms", when(e != nil, orZero(e).Ms))
}
