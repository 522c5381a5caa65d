package view

import (
	"cmp"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// PeriodFigures returns a row for each period, unless the run is steady and so has only one.
func PeriodFigures(run *result.Run) *Table {
	if len(run.Periods) < 2 {
		return nil
	}
	t := &Table{Columns: []Column{
		{Name: "period", IsText: true}, {Name: "verdict", IsText: true}, {Name: "stopped"}, {Name: "over goal"}, {Name: "app threads"}, {Name: "workers"},
		{Name: "dirtied/ms", Expendable: 2}, {Name: "worker's rate", Expendable: 1},
	}}
	if !run.Cost.WorkersMeasured {
		t.Columns[5].Name = "workers busy"
	}
	for _, p := range run.Periods {
		verdict, workers := string(p.Verdict), units.Maybe(p.Cost.WorkersShare, units.Percent)
		if p.IsStartup {
			verdict = "start-up"
		}
		if p.Cost.WorkersShare == nil {
			workers = units.Maybe(p.Cost.WorkersThreads, threads)
		}
		missed := units.Absent
		if n := run.Cost.MissedGoal; n != nil && *n > 0 {
			missed = units.Maybe(p.Cost.MissedGoal, units.Count)
		}
		t.Rows = append(t.Rows, []string{
			p.When, verdict, cmp.Or(stoppedText(&p.Cost), units.Absent), missed, cmp.Or(applicationText(&p.Cost), units.Absent), workers,
			units.Maybe(p.DirtyingRate, units.Whole), units.Maybe(p.Rate, units.Whole),
		})
	}
	return t.trimmed()
}

// FindingInBrief says when a finding holds, and its weightiest cause.
func FindingInBrief(f *result.Finding) []Fact {
	why := f.Explanation
	if len(f.Causes) > 0 {
		why = cmp.Or(f.Causes[0].Text, f.Causes[0].ID)
	}
	return known([]Fact{{"When", f.When}, {"Why", why}})
}

// FindingInFull gives all of a finding but its remedies, which the plan has. It leaves out the causes' shares, which overlap.
func FindingInFull(f *result.Finding) []Fact {
	facts := []Fact{{"When", f.When}, {"Why", f.Explanation}}
	for _, cause := range f.Causes {
		facts = append(facts, Fact{"Cause", join(" ", cause.Text, "["+cause.ID+"]")})
	}
	facts = append(facts, Each("Evidence", f.Evidence)...)
	return known(append(facts, Fact{"Threshold", f.Threshold}, Fact{"Where", where(f)}))
}
