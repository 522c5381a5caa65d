package view

import (
	"fmt"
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
		change, remark := changeCells(row.Values[side])
		cells := []string{rowName(&row), spreadCell(row.Values[0], &row), spreadCell(row.Values[side], &row), change, remark}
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
		facts = append(facts, Fact{Label: "Gained", Text: strings.Join(other.Gained, ", ")})
	}
	if len(other.Lost) > 0 {
		facts = append(facts, Fact{Label: "Lost", Text: strings.Join(other.Lost, ", ")})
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
	return append(notes, Caveats(c)...)
}

// Caveats gives what cannot be concluded from a comparison.
func Caveats(c *compare.Comparison) []Fact {
	notes := make([]Fact, len(c.Caveats))
	for i, caveat := range c.Caveats {
		notes[i] = Fact{Label: "Note", Text: caveat}
	}
	return notes
}

// shortNames head the columns of [Candidates], by the figures' ids.
var shortNames = map[string]string{
	"run_time": "time, s", "mutator_time": "app refines", "paused_share": "paused", "pause_p50": "p50, ms", "pause_p99": "p99, ms",
	"pause_mean": "mean, ms", "pause_max": "max, ms", "gc_cpu": "GC CPU", "refinement_cpu": "refine CPU", "process_cpu": "all CPU",
}

// Candidates has a row of the deciding figures for every side. Those after the base are numbered, and
// [CandidateFacts] says what each is.
func Candidates(c *compare.Comparison) *Table {
	t := &Table{Columns: []Column{{IsText: true}, {Name: "conclusion", IsText: true}}, Rows: [][]string{{"base", ""}}}
	for i := 1; i < len(c.Sides); i++ {
		t.Rows = append(t.Rows, []string{strconv.Itoa(i), conclusionOf(&c.Sides[i])})
	}
	for _, row := range c.Metrics {
		if !row.Decides {
			continue
		}
		name, isShortened := shortNames[row.ID]
		if !isShortened {
			name = row.Name
		}
		t.Columns = append(t.Columns, Column{Name: name})
		for i, v := range row.Values {
			cell := medianCell(v, &row)
			if i > 0 && v != nil && v.Effect == nil {
				cell = "(" + cell + ")"
			}
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	return t
}

// CandidateFacts says what each row of [Candidates] is, and what came of it.
func CandidateFacts(c *compare.Comparison) []Fact {
	var facts []Fact
	for i, side := range c.Sides[1:] {
		facts = append(facts, Fact{Label: "Candidate " + strconv.Itoa(i+1), Text: side.Label + ". " + side.Summary})
	}
	if slices.ContainsFunc(c.Metrics, func(row compare.ComparedRow) bool { return row.Decides }) {
		facts = append(facts, Fact{Label: "Key", Text: fmt.Sprintf("Medians of %s a side. A figure in brackets does not clearly differ from the base's. "+
			"CPU is in percent of one core: GC CPU is that of refinement and pauses, and all CPU the process's. "+
			`"App refines" is the time that application threads spend refining, in percent of one thread.`, units.Plural(c.Sides[0].Runs, "run"))})
	}
	return append(facts, Caveats(c)...)
}

func conclusionOf(side *compare.ComparedSide) string {
	switch {
	case side.Failure != nil:
		return "failed"
	case side.Conclusion == nil:
		return units.Absent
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

func changeCells(v *compare.ComparedValue) (change, remark string) {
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
	if parts == nil {
		return "no run"
	}
	return strings.Join(parts, ", ")
}
