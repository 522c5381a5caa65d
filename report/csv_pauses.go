package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
)

// PauseWriter streams pauses as CSV. It writes nothing until the first.
type PauseWriter struct {
	out *csv.Writer
	row csvRow
}

// NewPauseWriter writes to w.
func NewPauseWriter(w io.Writer) *PauseWriter { return &PauseWriter{out: csv.NewWriter(w)} }

// Write writes a pause's row at once. It suits [refine.Options.OnPause].
func (w *PauseWriter) Write(run int, pause *result.Pause) error {
	isFirst := w.row.names == nil
	w.row.reset()
	w.row.add("run", strconv.Itoa(run))
	w.row.pause(pause)
	w.row.interval(orZero(pause.Before))
	w.row.add("causes", strings.Join(pause.Causes, " "))
	w.row.number("cost_ms", pause.AllCardsMs)
	if isFirst {
		_ = w.out.Write(w.row.names) // it keeps the first error
	}
	return w.out.WriteAll([][]string{w.row.cells})
}

func (r *csvRow) pause(p *result.Pause) {
	r.text("source", &p.Path)
	r.add("line", strconv.FormatInt(p.Line, 10))
	r.count("gc_id", p.GCID)
	r.number("time_s", p.TimeS)
	r.add("kind", p.Kind)
	r.text("title", &p.Title)
	r.number("ms", &p.Ms)
	r.number("card_ms", p.PendingCardsMs)
	r.add("card_basis", string(*orZero(p.CardBasis)))
	r.number("budget_ms", p.BudgetMs)
	r.count("found_cards", p.FoundCards)
	r.count("target_cards", p.TargetCards)
	r.add("cards_estimated", strconv.FormatBool(p.CardsEstimated))
	r.number("cpu_ms", p.CPUMs)
	r.count("threads", p.Threads)
}

func (r *csvRow) interval(before *result.Interval) {
	r.number("interval_ms", before.Ms)
	r.count("left_cards", before.LeftCards)
	r.count("dirtied_cards", before.DirtiedCards)
	r.effort("concurrent", before.Workers)
	r.effort("mutator", before.Mutators)
	r.number("busy_threads", before.BusyThreads)
	r.count("wanted_threads", before.WantedThreads)
	last, isPredicted := orZero(before.Prediction), before.Prediction != nil
	r.number("predicted_next_gc_ms", when(isPredicted, last.NextGCMs))
	r.number("actual_next_gc_ms", last.ActualMs)
	r.count("predicted_cards", when(isPredicted, last.Cards))
	r.number("next_gc_ratio", before.NextGCRatio)
}
