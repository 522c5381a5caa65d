package view

// This file has the tables and sentences of compare, and after them those of tune.

import (
	"cmp"
	"fmt"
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
	heading := fmt.Sprintf("%s (%s) against %s (%s)",
		other.Label, units.Plural(other.Runs, "run"), base.Label, units.Plural(base.Runs, "run"))
	if c.IsExperiment() {
		heading = fmt.Sprintf("%s against the base, in %s", other.Label, units.Plural(other.Runs, "round"))
	}
	if c.Test != nil {
		return *c.Test + ": " + heading
	}
	return heading
}

// Conclusion gives a side's conclusion with the reasons for it.
func Conclusion(side *compare.ComparedSide) Fact {
	return Fact{Label: "Conclusion", Text: units.Sentence(SideStatus(side)) + " " + side.Summary}
}

// SideStatus says in a few words what became of a side. It is "" for the base.
func SideStatus(side *compare.ComparedSide) string {
	switch {
	case side.Conclusion == nil:
		return ""
	case side.Failure != nil:
		return "failed"
	case side.Dropped != "" && side.Runs == 0:
		return "not tried"
	case side.Dropped != "":
		return "dropped"
	case *side.Conclusion == compare.ConclusionNoDifference:
		return "no difference"
	case *side.Conclusion == compare.ConclusionTooFewRuns:
		return "too few runs"
	default:
		return string(*side.Conclusion)
	}
}

// DecidingFigures returns the table of the figures that a side's conclusion rests on, or nil if there are none.
func DecidingFigures(c *compare.Comparison, side int) *Table {
	return figuresTable(c, side, "Figures that decide", decidingRows(c))
}

// OtherFigures returns the table of the figures that only explain a side's conclusion, or nil if there are none.
func OtherFigures(c *compare.Comparison, side int) *Table {
	var rows []*compare.ComparedRow
	for i := range c.Metrics {
		if !c.Metrics[i].Decides {
			rows = append(rows, &c.Metrics[i])
		}
	}
	return figuresTable(c, side, "Figures that explain", rows)
}

// figuresTable sets one side against the base in some rows. It returns nil if neither has any of the figures.
func figuresTable(c *compare.Comparison, side int, caption string, rows []*compare.ComparedRow) *Table {
	sideName := c.Sides[side].Label
	if c.IsExperiment() {
		sideName = "candidate" // Its flags are in the heading, and too long for a column.
	}
	t := &Table{Caption: caption, Columns: []Column{
		{Name: "figure", IsText: true}, {Name: c.Sides[0].Label}, {Name: sideName}, {Name: "change"}, {IsText: true},
	}}
	for _, row := range rows {
		base, value := row.Values[0], row.Values[side]
		if base == nil && value == nil {
			continue
		}
		name := row.Name
		if unit := row.UnitName(); unit != "" {
			name += " (" + unit + ")"
		}
		change, remark := changeCells(value, row.Decides)
		t.Rows = append(t.Rows, []string{name, spreadCell(base, row), spreadCell(value, row), change, remark})
	}
	if t.Rows == nil {
		return nil
	}
	return t
}

func typicalCell(v *compare.ComparedValue, row *compare.ComparedRow) string {
	if v == nil {
		return units.Absent
	}
	return row.Number(v.Typical)
}

// spreadCell gives a value, and how far the furthest of its runs is from their median.
func spreadCell(v *compare.ComparedValue, row *compare.ComparedRow) string {
	text := typicalCell(v, row)
	if v != nil && v.Runs > 1 && v.Median > 0 {
		furthest := max(v.Max-v.Median, v.Median-v.Min)
		text += fmt.Sprintf(" ±%.0f%%", 100*furthest/v.Median)
	}
	return text
}

// changeCells gives a value's change against the base, and what the statistical test made of it.
func changeCells(v *compare.ComparedValue, decides bool) (change, remark string) {
	if v == nil || v.Significance == nil {
		return units.Absent, ""
	}
	change = units.Maybe(v.Change, compare.PercentChange)
	switch {
	case *v.Significance == compare.SignificanceUnlike:
		return units.Absent, "not comparable"
	case v.P == nil:
		return change, "may be noise"
	case v.Effect != nil:
		return change, fmt.Sprintf("%s (%s)", *v.Effect, pValueText(*v.P))
	case decides:
		// A low p-value is not enough for a deciding figure, so showing it would only confuse.
		return change, "no clear change"
	case *v.Significance == compare.SignificanceNoise:
		return change, fmt.Sprintf("no clear change (%s)", pValueText(*v.P))
	default:
		return change, fmt.Sprintf("changed (%s)", pValueText(*v.P))
	}
}

func pValueText(p float64) string {
	if p < 0.001 {
		return "p<0.001"
	}
	return fmt.Sprintf("p=%.3f", p)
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
		if before, after := setting.Values[0], setting.Values[side]; before != after {
			facts = append(facts, Fact{Label: "Settings", Text: setting.Name + ": " + before + " -> " + after})
		}
	}
	return facts
}

// verdictsText gives the one verdict of a side's runs, or else how many runs have each.
func verdictsText(verdicts []result.Verdict) string {
	counts := map[result.Verdict]int{}
	for _, verdict := range verdicts {
		counts[verdict]++
	}
	var parts []string
	for _, verdict := range []result.Verdict{result.VerdictAttention, result.VerdictHealthy, result.VerdictUnknown} {
		name := strings.ToLower(VerdictName(verdict))
		switch counts[verdict] {
		case 0:
		case len(verdicts):
			return name
		default:
			parts = append(parts, fmt.Sprintf("%s in %s", name, units.Plural(counts[verdict], "run")))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no run")
}

// ComparedNotes gives the key to a comparison's tables, and its caveats.
func ComparedNotes(c *compare.Comparison) []Fact {
	var notes []Fact
	if slices.ContainsFunc(c.Sides, func(side compare.ComparedSide) bool { return side.Runs > 1 }) {
		notes = append(notes, Fact{
			Label: "Key",
			Text: "Each figure is the median of a side's runs, and ± is how far the furthest run is from it, " +
				"as a percentage of that median. p is the chance that noise alone would make a change so large.",
		})
	}
	return append(notes, numberedNotes(c.Caveats)...)
}

// numberedNotes gives each of several notes a label of its own, so that they do not read as one paragraph.
func numberedNotes(texts []string) []Fact {
	notes := Each("Note", texts)
	if len(notes) > 1 {
		for i := range notes {
			notes[i].Label = "Note " + strconv.Itoa(i+1)
		}
	}
	return notes
}

// KeptFlags returns the flags that the advice says to keep, or "".
func KeptFlags(c *compare.Comparison) string {
	for _, side := range c.Sides {
		if side.Label == c.Keep {
			return strings.Join(side.Flags, " ")
		}
	}
	return ""
}

// Offers gives the best side for each goal that the advice does not serve best.
func Offers(c *compare.Comparison) []Fact {
	return FactsOf(c.Offers, func(o compare.Offer) (label, text string) {
		return "For " + strings.Replace(o.Goal, "cpu", "CPU", 1), o.Text
	})
}

// decidingColumn describes how tune's table shows a figure that may decide.
type decidingColumn struct {
	id, heading string
	// meaning explains the heading. It is "" where the heading speaks for itself.
	meaning string
}

// decidingColumns has every figure that may decide, the most important first.
var decidingColumns = []decidingColumn{
	{"score", "score", ""},
	{"run_time", "run time", ""},
	{"cpu_per_op", "CPU", "CPU is the CPU time of the whole process."},
	{"process_cpu", "CPU", "CPU is how many CPUs the whole process keeps busy."},
	{"gc_cpu", "GC CPU", "GC CPU is how many CPUs refinement and pauses keep busy."},
	{"refinement_cpu", "workers", "Workers is how many CPUs the refinement workers keep busy."},
	{"pause_per_op", "paused", "Paused is the time in all GC pauses."},
	{"paused_share", "paused", "Paused is the share of the time in GC pauses."},
	{"pause_p50", "median", "Median and p99 are the lengths of single pauses."},
	{"pause_mean", "mean", "Mean and longest are the lengths of single pauses."},
	{"pause_p99", "p99", ""},
	{"pause_max", "longest", ""},
	{"mutator_time", "refining", "Refining is the time that application threads spend refining cards."},
}

// columnOf returns the index of a row's figure in [decidingColumns].
func columnOf(row *compare.ComparedRow) int {
	return slices.IndexFunc(decidingColumns, func(column decidingColumn) bool { return column.id == row.ID })
}

// decidingRows returns the rows of the figures that decide, the most important first.
func decidingRows(c *compare.Comparison) []*compare.ComparedRow {
	var rows []*compare.ComparedRow
	for i := range c.Metrics {
		if c.Metrics[i].Decides {
			rows = append(rows, &c.Metrics[i])
		}
	}
	slices.SortFunc(rows, func(a, b *compare.ComparedRow) int { return columnOf(a) - columnOf(b) })
	return rows
}

// Candidates returns tune's table. Its first row has the base's deciding figures with their units. Each other row has a
// candidate and its changes to them. The kept candidate comes first, and those that were dropped or failed last.
func Candidates(c *compare.Comparison) *Table {
	t := &Table{Columns: []Column{{Name: "candidate", IsText: true}, {Name: "outcome", IsText: true}, {Name: "runs"}}}
	rows := decidingRows(c)
	legend := []string{
		"The base is your command unchanged. A percentage is a candidate's change against it, averaged over the " +
			"rounds in which both ran. " + bracketsLegend(c),
	}
	for _, row := range rows {
		column := decidingColumns[columnOf(row)]
		t.Columns = append(t.Columns, Column{Name: column.heading})
		if column.meaning != "" {
			legend = append(legend, column.meaning)
		}
	}
	t.Legend = []string{strings.Join(append(legend, operationLegend(rows)...), " ")}

	for _, i := range candidateOrder(c) {
		side := &c.Sides[i]
		cells := []string{shortFlags(side.Label), SideStatus(side), strconv.Itoa(side.Runs)}
		for _, row := range rows {
			cells = append(cells, candidateCell(row, i))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// bracketsLegend explains the brackets around a change.
func bracketsLegend(c *compare.Comparison) string {
	wasTested := func(side compare.ComparedSide) bool { return side.Assessment.IsTested() }
	if !slices.ContainsFunc(c.Sides, wasTested) {
		return "Every change is in brackets, because fewer than 4 runs cannot show that it is more than chance."
	}
	return "Brackets mark a change that is too small to matter, or that the runs do not show to be more than chance."
}

// operationLegend explains the units that some figures have if the work done is known.
func operationLegend(rows []*compare.ComparedRow) []string {
	for _, row := range rows {
		if row.ID == "pause_per_op" && row.Unit == "µs/op" {
			return []string{"An op is one of the operations that the score counts."}
		}
	}
	return nil
}

// candidateOrder returns the indexes of the sides in the order of tune's table.
func candidateOrder(c *compare.Comparison) []int {
	group := func(i int) int {
		switch side := &c.Sides[i]; {
		case i == 0:
			return 0
		case side.Label == c.Keep:
			return 1
		case side.Failure != nil:
			return 4
		case side.Dropped == "":
			return 2
		case side.Runs > 0:
			return 3
		default:
			return 5
		}
	}
	order := make([]int, len(c.Sides))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(group(a)-group(b), c.Sides[b].Runs-c.Sides[a].Runs)
	})
	return order
}

// candidateCell gives the base's value with its unit, or another side's change.
func candidateCell(row *compare.ComparedRow, side int) string {
	v := row.Values[side]
	if v == nil {
		return units.Absent
	}
	cell := strings.TrimSpace(row.Number(v.Typical) + " " + row.UnitName())
	if side == 0 {
		return cell
	}
	// A change from a base of 0 is no percentage, so the value itself stays.
	if v.Change != nil {
		cell = compare.PercentChange(*v.Change)
	}
	if v.Effect == nil {
		return "(" + cell + ")"
	}
	return cell
}

// flagClutter matches the parts of a candidate's flags that a reader of the table can do without.
var flagClutter = regexp.MustCompile(`-XX:\+Unlock\w+ |-XX:(?:G1ConcRefinement(\w+Zone))?`)

func shortFlags(label string) string { return flagClutter.ReplaceAllString(label, "$1") }

// CandidateFacts says why any candidate failed, and why one that looks better was dropped. It ends with the caveats.
func CandidateFacts(c *compare.Comparison) []Fact {
	var facts []Fact
	for _, side := range c.Sides {
		switch {
		case side.Failure != nil:
			facts = append(facts, Fact{Label: "Failed", Text: side.Label + ". " + side.Summary})
		case side.Dropped != "" && *side.Conclusion == compare.ConclusionBetter:
			facts = append(facts, Fact{Label: "Dropped", Text: side.Label + ". " + side.Dropped})
		}
	}
	return append(facts, numberedNotes(c.Caveats)...)
}
