// Package view puts a result into the words and tables that the text, Markdown
// and HTML forms share. Its strings are plain text: each form escapes them.
package view

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Table has a cell for each column in every row, and in the footer if there is one.
type Table struct {
	Columns []Column
	Rows    [][]string
	Footer  []string
}

// Column is a table's column. Its cells are numbers unless IsText.
type Column struct {
	Name string
	// Group heads neighbouring columns, and carries their unit.
	Group  string
	IsText bool
	// Expendable orders the columns that a narrow page may drop, from 1.
	Expendable int
}

// AllRows returns the rows with the footer.
func (t *Table) AllRows() [][]string {
	if t.Footer == nil {
		return t.Rows
	}
	return append(slices.Clip(t.Rows), t.Footer)
}

// Head keeps only the first rows of a table, which may be nil.
func (t *Table) Head(rows int) *Table {
	if t == nil {
		return nil
	}
	t.Rows = t.Rows[:min(rows, len(t.Rows))]
	return t.trimmed()
}

// Drop removes a column.
func (t *Table) Drop(column int) {
	t.Columns = slices.Delete(t.Columns, column, column+1)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Delete(row, column, column+1)
	}
	if t.Footer != nil {
		t.Footer = slices.Delete(t.Footer, column, column+1)
	}
}

// trimmed drops the columns that have no value, and returns nil if only labels remain.
func (t *Table) trimmed() *Table {
	for column := len(t.Columns) - 1; column > 0; column-- {
		if !slices.ContainsFunc(t.AllRows(), func(row []string) bool { return row[column] != units.Absent }) {
			t.Drop(column)
		}
	}
	if len(t.Columns) == 1 {
		return nil
	}
	return t
}

// Workers returns the table of a run's workers and their total, or nil if there is nothing to show.
func Workers(run *result.Run) *Table {
	rates, cards := Estimated("cards/ms", IsRateEstimated(run)), Estimated("cards", run.Total.CardsEstimated)
	t := &Table{Columns: []Column{
		{Name: "worker", IsText: true}, {Name: "activations", Expendable: 6}, {Name: "spans"}, {Name: "idle", Expendable: 4},
		{Name: "buffers", Expendable: 7}, {Name: cards}, {Name: "share", Expendable: 8}, {Name: "busy ms"}, {Name: "active ms"},
		{Name: "mean", Group: rates}, {Name: "min", Group: rates, Expendable: 3}, {Name: "p50", Group: rates, Expendable: 9},
		{Name: "p90", Group: rates, Expendable: 2}, {Name: "p99", Group: rates, Expendable: 5}, {Name: "max", Group: rates, Expendable: 10},
	}}
	if run.Total.BusyMs != nil {
		t.Columns[slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == "active ms" })].Expendable = 1
	}
	for _, w := range run.Workers {
		t.Rows = append(t.Rows, workRow(strconv.Itoa(w.ID), &w.Work))
	}
	t.Footer = workRow("total", &run.Total)
	if run.Design == result.DesignSweeps {
		t.Footer[0] = "pool"
	}
	return t.trimmed()
}

func workRow(label string, w *result.Work) []string {
	row := []string{label}
	for _, n := range []*uint64{w.Activations, w.Spans, w.IdleSpans, w.RefinedBuffers, w.RefinedCards} {
		row = append(row, units.Maybe(n, units.Count))
	}
	row = append(row, units.Maybe(w.Share, units.Percent), units.Maybe(w.BusyMs, units.Tenths), units.Maybe(w.ActiveMs, units.Tenths))
	for _, v := range RateFigures(w.Rate) {
		row = append(row, units.Maybe(v, units.Whole))
	}
	return row
}

// IsRateEstimated reports whether a run's rates are worked out from its clock.
func IsRateEstimated(run *result.Run) bool {
	return run.Total.Rate != nil && run.Total.Rate.Basis == result.BasisEstimated
}

// RateFigures returns mean, min, p50, p90, p99 and max.
func RateFigures(rate *result.Rate) [6]*float64 {
	if rate == nil {
		return [6]*float64{}
	}
	return [6]*float64{&rate.Mean, rate.Min, rate.P50, rate.P90, rate.P99, rate.Max}
}

// Pauses returns the table of pauses by kind, or nil if none is logged.
func Pauses(run *result.Run) *Table {
	if run.Pauses == nil {
		return nil
	}
	row := func(label string, p *result.PauseTotals) []string {
		return []string{
			label, units.Count(p.Count), units.Tenths(p.TotalMs), units.Tenths(p.MeanMs), units.Tenths(p.MaxMs),
			units.Maybe(p.PendingCardsMs, units.Tenths), units.Maybe(p.CardShare, units.Percent),
		}
	}
	t := &Table{Footer: row("all", &run.Pauses.PauseTotals), Columns: []Column{
		{Name: "pause", IsText: true}, {Name: "count"}, {Name: "total ms"}, {Name: "mean ms"}, {Name: "max ms"},
		{Name: "ms", Group: "pending cards"}, {Name: "share", Group: "pending cards"},
	}}
	for _, kind := range run.Pauses.ByKind {
		t.Rows = append(t.Rows, row(kind.Kind, &kind.PauseTotals))
	}
	return t.trimmed()
}

// Phases returns a benchmark's warm-up beside its measurement, or nil.
func Phases(run *result.Run) *Table {
	if run.Test == nil {
		return nil
	}
	score, rate := *cmp.Or(run.Test.Unit, new("score")), Estimated("cards/ms", IsRateEstimated(run))
	t := &Table{Columns: []Column{
		{Name: "phase", IsText: true}, {Name: "iterations"}, {Name: score}, {Name: "workers' cards"}, {Name: rate},
		{Name: "mutators' cards"}, {Name: "pauses"}, {Name: "pause ms"},
	}}
	for i, p := range []*result.Phase{run.Test.Warmup, run.Test.Measurement} {
		if p != nil {
			t.Rows = append(t.Rows, []string{
				[]string{"warm-up", "measured"}[i], strconv.Itoa(p.Iterations), units.Maybe(p.Score, units.Number),
				units.Maybe(p.RefinedCards, units.Count), units.Maybe(p.Rate, units.Whole),
				units.Maybe(p.MutatorCards, units.Count), units.Maybe(p.Pauses, units.Count), units.Maybe(p.PauseMs, units.Tenths),
			})
		}
	}
	return t.trimmed()
}
