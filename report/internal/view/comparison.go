package view

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// ComparedHeading names a side and the base.
func ComparedHeading(c *compare.Comparison, side int) string {
	base, other := &c.Sides[0], &c.Sides[side]
	heading := fmt.Sprintf("%s (%s) against %s (%s)", other.Label, units.Plural(other.Runs, "run"), base.Label, units.Plural(base.Runs, "run"))
	if IsExperiment(c) {
		heading = fmt.Sprintf("%s against the base, in %s", other.Label, units.Plural(other.Runs, "round"))
	}
	if c.Test != nil {
		return *c.Test + ": " + heading
	}
	return heading
}

// ComparedTable sets a side's figures against the base's: those that decide come first, with a star.
func ComparedTable(c *compare.Comparison, side int) *Table {
	t := &Table{Columns: []Column{{IsText: true}, {Name: c.Sides[0].Label}, {Name: c.Sides[side].Label}, {Name: "change"}, {IsText: true}}}
	if len(c.Sides[side].Flags) > 0 { // they are in the heading, and too long for a column
		t.Columns[2].Name = "tried"
	}
	var others [][]string
	for _, row := range c.Metrics {
		if row.Values[0] == nil && row.Values[side] == nil {
			continue
		}
		base, v := row.Values[0], row.Values[side]
		if v != nil && v.Base != nil {
			base = v.Base
		}
		change, remark := changeCells(v, row.Decides)
		cells := []string{rowName(&row), spreadCell(base, &row), spreadCell(v, &row), change, remark}
		if row.Decides {
			cells[0] += " *"
			t.Rows = append(t.Rows, cells)
		} else {
			others = append(others, cells)
		}
	}
	t.Rows = append(t.Rows, others...)
	return t
}

// Conclusion gives a side's conclusion with its grounds.
func Conclusion(side *compare.ComparedSide) Fact {
	return Fact{Label: "Conclusion", Text: conclusionOf(side) + ". " + side.Summary}
}

// ComparedFacts says how a side's verdicts, findings and settings differ from the base's.
func ComparedFacts(c *compare.Comparison, side int) []Fact {
	base, other := &c.Sides[0], &c.Sides[side]
	facts := []Fact{{Label: "Verdict", Text: verdictsText(base.Verdicts) + " -> " + verdictsText(other.Verdicts)}}
	if len(other.Gained) > 0 {
		facts = append(facts, Fact{Label: "Findings", Text: "new: " + strings.Join(other.Gained, ", ")})
	}
	if len(other.Lost) > 0 {
		facts = append(facts, Fact{Label: "Findings", Text: "gone: " + strings.Join(other.Lost, ", ")})
	}
	for _, setting := range c.Config {
		if setting.Values[0] != setting.Values[side] {
			facts = append(facts, Fact{Label: "Differs", Text: setting.Name + ": " + setting.Values[0] + " -> " + setting.Values[side]})
		}
	}
	return facts
}

// ComparedNotes gives a comparison's caveats, and the key to its tables.
func ComparedNotes(c *compare.Comparison) []Fact {
	var notes []Fact
	if slices.ContainsFunc(c.Metrics, func(row compare.ComparedRow) bool { return row.Decides }) {
		notes = append(notes, Fact{Label: "Key", Text: "* marks the figures that decide. Findings and the other figures only explain."})
	}
	return append(notes, Each("Note", c.Caveats)...)
}

// IsExperiment reports whether the sides are candidates that were run in rounds.
func IsExperiment(c *compare.Comparison) bool { return len(c.Sides) > 0 && c.Sides[0].Rounds != nil }

// KeptFlags returns the flags that the advice says to keep, or "".
func KeptFlags(c *compare.Comparison) string {
	if i := slices.IndexFunc(c.Sides, func(s compare.ComparedSide) bool { return s.Label == c.Keep }); i >= 0 {
		return strings.Join(c.Sides[i].Flags, " ")
	}
	return ""
}

// Offers gives the best side for each other goal.
func Offers(c *compare.Comparison) []Fact {
	return FactsOf(c.Offers, func(o compare.Offer) (string, string) { return "For " + string(o.Goal), o.Text })
}

// candidateColumns are those that [Candidates] may have, in order, by the figures' ids.
var candidateColumns = []struct{ id, name string }{
	{"score", "score"}, {"run_time", "time"}, {"cpu_per_op", "CPU"}, {"process_cpu", "CPU"}, {"gc_cpu", "GC CPU"}, {"refinement_cpu", "refining"},
	{"mutator_time", "app refines"}, {"pause_per_op", "paused"}, {"paused_share", "paused"}, {"pause_p50", "p50"}, {"pause_p99", "p99"}, {"young_size", "young"},
}

var flagClutter = regexp.MustCompile(`-XX:\+Unlock\w+ |-XX:(?:G1ConcRefinement(\w+Zone))?`)

// Candidates has the base's deciding figures, and a row for each side that was tried, with how it changes them.
func Candidates(c *compare.Comparison) *Table {
	t := &Table{Columns: []Column{{IsText: true}, {Name: "runs"}}}
	for i := range c.Sides {
		t.Rows = append(t.Rows, []string{conclusionOf(&c.Sides[i]), strconv.Itoa(c.Sides[i].Runs)})
	}
	for _, column := range candidateColumns {
		i := slices.IndexFunc(c.Metrics, func(row compare.ComparedRow) bool { return row.ID == column.id && (row.Decides || row.Unit == "MB") })
		if i < 0 {
			continue
		}
		row := &c.Metrics[i]
		t.Columns = append(t.Columns, Column{Name: column.name})
		for side, v := range row.Values {
			cell := medianCell(v, row)
			if side > 0 && v != nil && row.Decides {
				if v.Change != nil {
					cell = fmt.Sprintf("%+.0f%%", math.Round(100**v.Change)+0) // adding 0 turns -0 into 0
				}
				if v.Effect == nil {
					cell = "(" + cell + ")"
				}
			}
			t.Rows[side] = append(t.Rows[side], cell)
		}
	}
	t.Columns = append(t.Columns, Column{IsText: true})
	for i, side := range c.Sides[1:] {
		t.Rows[i+1] = append(t.Rows[i+1], flagClutter.ReplaceAllString(side.Label, "$1"))
	}
	t.Rows[0] = append(t.Rows[0], "")
	place := func(row []string) int { return slices.Index([]string{"dropped", "failed", "not tried"}, row[0]) }
	slices.SortStableFunc(t.Rows[1:], func(a, b []string) int { return place(a) - place(b) })
	return t
}

// CandidateFacts gives the key to [Candidates], why any failed, and the caveats.
func CandidateFacts(c *compare.Comparison) []Fact {
	var facts []Fact
	var meanings []string
	for _, column := range candidateColumns[1:] {
		for _, row := range c.Metrics {
			if row.ID == column.id && (row.Decides || row.Unit == "MB") {
				meanings = append(meanings, column.name+": "+rowName(&row))
			}
		}
	}
	if len(c.Sides) > 1 {
		facts = append(facts, Fact{Label: "Key", Text: "The base's medians, and each side's change against the base, round by round. " +
			"One in brackets is no clear change. " + units.Sentence(strings.Join(meanings, "; "))})
	}
	for _, side := range c.Sides {
		if side.Failure != nil {
			facts = append(facts, Fact{Label: "Failed", Text: side.Label + ". " + side.Summary})
		}
	}
	return append(facts, Each("Note", c.Caveats)...)
}

func conclusionOf(side *compare.ComparedSide) string {
	switch {
	case side.Failure != nil:
		return "failed"
	case side.Conclusion == nil:
		return side.Label
	case side.Dropped != "" && side.Runs == 0:
		return "not tried"
	case side.Dropped != "":
		return "dropped"
	default:
		return string(*side.Conclusion)
	}
}

func rowName(row *compare.ComparedRow) string {
	switch row.Unit {
	case "", "share", "ratio":
		return row.Name
	case "CPUs":
		return row.Name + ", of a core"
	case "threads":
		return row.Name + ", of a thread"
	default:
		return row.Name + ", " + row.Unit
	}
}

func medianCell(v *compare.ComparedValue, row *compare.ComparedRow) string {
	switch {
	case v == nil:
		return units.Absent
	case row.Unit == "share" || row.Unit == "CPUs" || row.Unit == "threads":
		return units.Percent(v.Median)
	case row.ID == "pause_count":
		return units.Whole(v.Median)
	default:
		return units.Number(v.Median)
	}
}

// spreadCell adds how far the furthest run is from the median.
func spreadCell(v *compare.ComparedValue, row *compare.ComparedRow) string {
	text := medianCell(v, row)
	if v != nil && v.Runs > 1 && v.Median > 0 {
		text += fmt.Sprintf(" ±%.0f%%", 100*max(v.Max-v.Median, v.Median-v.Min)/v.Median)
	}
	return text
}

func changeCells(v *compare.ComparedValue, decides bool) (change, remark string) {
	if v == nil || v.Significance == nil {
		return units.Absent, ""
	}
	change = units.Maybe(v.Change, func(change float64) string { return fmt.Sprintf("%+.1f%%", 100*change) })
	switch {
	case *v.Significance == compare.SignificanceUnlike:
		return units.Absent, "not like for like"
	case v.P == nil:
		return change, "may be noise"
	case v.Effect != nil:
		return change, fmt.Sprintf("%s (p=%.3f)", *v.Effect, *v.P)
	case decides: // its test asks for more than a low p
		return change, "no clear change"
	case *v.Significance == compare.SignificanceNoise:
		return "~", fmt.Sprintf("noise (p=%.3f)", *v.P)
	default:
		return change, fmt.Sprintf("changed (p=%.3f)", *v.P)
	}
}

func verdictsText(verdicts []result.Verdict) string {
	var parts []string
	for _, verdict := range slices.Compact(slices.Sorted(slices.Values(verdicts))) {
		n := len(slices.DeleteFunc(slices.Clone(verdicts), func(v result.Verdict) bool { return v != verdict }))
		if n == len(verdicts) {
			return string(verdict)
		}
		parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
	}
	return cmp.Or(strings.Join(parts, ", "), "no run")
}
