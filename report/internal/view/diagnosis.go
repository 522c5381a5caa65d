package view

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Periods tells each period's story, unless the run is steady and so has only one.
func Periods(run *result.Run) []Fact {
	if len(run.Periods) < 2 {
		return nil
	}
	facts := make([]Fact, len(run.Periods))
	for i, period := range run.Periods {
		facts[i] = Fact{"Period " + units.Count(i+1), period.When + ": " + period.Text}
	}
	return facts
}

// PeriodFigures returns a row for each of [Periods], or nil.
func PeriodFigures(run *result.Run) *Table {
	if len(run.Periods) < 2 {
		return nil
	}
	t := &Table{Columns: []Column{
		{Name: "period", IsText: true}, {Name: "verdict", IsText: true}, {Name: "paused"}, {Name: "cards' share"},
		{Name: "threads busy"}, {Name: "CPU share"}, {Name: "dirtied", Group: "cards/ms"}, {Name: "a worker", Group: "cards/ms"},
	}}
	for i, p := range run.Periods {
		t.Rows = append(t.Rows, []string{
			units.Count(i + 1), string(p.Verdict), units.Maybe(p.PausedShare, units.Percent), units.Maybe(p.CardShare, units.Percent),
			units.Maybe(p.BusyThreads, units.Number), units.Maybe(p.CPUShare, units.Percent),
			units.Maybe(p.DirtyingRate, units.Whole), units.Maybe(p.Rate, units.Whole),
		})
	}
	return t.trimmed()
}

// FindingInBrief says when a finding holds, and why.
func FindingInBrief(f *result.Finding) []Fact {
	facts := append([]Fact{{"When", f.When}}, causes(f)...)
	if len(f.Causes) == 0 && f.Severity != result.SeverityInfo {
		facts = append(facts, Fact{"Why", f.Explanation})
	}
	return Known(facts)
}

// FindingInFull gives all of a finding but its remedies, which the plan has.
func FindingInFull(f *result.Finding) []Fact {
	facts := append([]Fact{{"When", f.When}, {"Why", f.Explanation}}, causes(f)...)
	facts = append(facts, Each("Evidence", f.Evidence)...)
	return Known(append(facts, Fact{"Threshold", f.Threshold}, Fact{"Where", Where(f)}))
}

func causes(f *result.Finding) []Fact {
	facts := make([]Fact, len(f.Causes))
	for i, cause := range f.Causes {
		facts[i] = Fact{"Cause " + units.Percent(cause.Share), cmp.Or(cause.Text, cause.ID) + " [" + cause.ID + "]"}
	}
	return facts
}
