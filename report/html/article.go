package html

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// maxRows keeps a page small.
const maxRows = 256

// article is one run on a page.
type article struct {
	*result.Run
	Anchor, Heading, Description string

	Periods      []period
	Findings     []finding
	Worst        table
	Stories      []story
	Charts       timeCharts
	Distribution []figure
	Facts        []view.Fact
	Tables       []table
	Notes        []string
}

type period struct {
	result.Period
	// Link zooms to all of it, and Start to where it begins.
	Link, Start *link
}

type finding struct {
	result.Finding
	Where, Chart string
	Link         link
}

// story is all that is known of one of the worst pauses.
type story struct {
	Anchor, Name, Heading string
	// EndS is nil without a clock.
	EndS   *float64
	Facts  []view.Fact
	Phases []table
	Spans  *figure
}

func (a *article) fill(source Source) error {
	a.Description, a.Facts, a.Notes = view.Description(a.Run), view.Facts(a.Run), a.Run.Notes
	a.addPeriods()
	panels := panel.Of(a.Run, "pauses", "timeline", "rate", "backlog", "balance", "cpu", "prediction")
	if marks := panel.Marks(a.Run, a.Run.Periods, a.addFindings()); marks != nil {
		panels = slices.Insert(panels, 0, marks)
	}
	if a.Timeline == nil { // all have the same note
		panels = panels[:1]
		panels[0].Title = "Charts over time"
	}
	a.Distribution = figuresOf(a.Anchor, panel.Of(a.Run, "distribution"))
	if a.Pauses != nil {
		a.Notes = slices.Concat(a.Notes, a.Pauses.Notes)
		a.addWorstPauses()
	}
	a.addTables()
	var details []result.Detail
	if a.Timeline != nil {
		details = a.Timeline.Details
	}
	var err error
	a.Charts, err = newTimeCharts(a.Anchor, panels, details, source)
	return err
}

// zoomTo is the state that shows a stretch of time, and the story of a pause or of none.
func (a *article) zoomTo(from, to float64, pause string) string {
	return fmt.Sprintf("%[1]s.view=%.3[2]f_%.3[3]f&%[1]s.pause=%[4]s", a.Anchor, from, to, pause)
}

func (a *article) addPeriods() {
	if len(a.Run.Periods) < 2 {
		return // the verdict tells a steady run's story
	}
	for _, p := range a.Run.Periods {
		shown := period{Period: p}
		if a.Timeline != nil && p.FromS != nil {
			shown.Link = &link{a.Anchor + "-charts", a.zoomTo(*p.FromS, *p.ToS, "")}
			if from, to, ok := panel.Near(a.Run, *p.FromS); ok && len(a.Periods) > 0 {
				shown.Start = &link{shown.Link.Anchor, a.zoomTo(from, to, "")}
			}
		}
		a.Periods = append(a.Periods, shown)
	}
}

// addFindings returns the stretches that the findings are about.
func (a *article) addFindings() []panel.Mark {
	var marks []panel.Mark
	for i, f := range a.Run.Findings {
		shown := finding{Finding: f, Where: view.Where(&f)}
		if a.Timeline != nil {
			shown.Chart = chartOf(f.ID)
		}
		shown.Link.Anchor = a.Anchor + "-" + shown.Chart
		if f.FromS != nil && f.ToS != nil {
			margin := max((*f.ToS-*f.FromS)/20, 0.05)
			shown.Link.State = a.zoomTo(*f.FromS-margin, *f.ToS+margin, "")
			marks = append(marks, panel.Mark{Label: fmt.Sprintf("%d. %s", i+1, f.ID), FromS: *f.FromS, ToS: *f.ToS})
		}
		a.Findings = append(a.Findings, shown)
	}
	return marks
}

// chartOf returns the chart that shows a finding best, if any does.
func chartOf(id string) string {
	switch id {
	case "mutator-refinement", "gc-made-cards", "refinement-disabled":
		return "balance"
	case "obsolete-flag", "thread-creation-failed":
		return ""
	case "over-budget", "costly-cards":
		return "pauses"
	case "workers-saturated":
		return "backlog"
	case "contention", "rate-drop", "sweep-overhead":
		return "rate"
	default:
		return "timeline"
	}
}

func (a *article) addWorstPauses() {
	a.Worst = table{Table: view.WorstPauses(a.Run), Key: a.Anchor + ".worst"}
	for i := range a.Pauses.Worst {
		p := &a.Pauses.Worst[i]
		s := story{
			Anchor: fmt.Sprintf("%s-pause-%d", a.Anchor, i+1), Name: view.PauseName(p), Heading: view.PauseHeading(p), EndS: p.TimeS,
			Facts: view.PauseStory(p), Phases: withRows(table{Table: view.PausePhases(p)}),
		}
		state := a.Anchor + ".pause=" + s.Name
		if p.TimeS != nil {
			from, to := panel.Around(a.Run, p)
			state = a.zoomTo(from, to, s.Name)
		}
		if spans := panel.BeforePause(a.Run, p); spans != nil {
			s.Spans = new(newFigure(s.Anchor+"-spans", spans))
		}
		a.Stories, a.Worst.Links = append(a.Stories, s), append(a.Worst.Links, link{s.Anchor, state})
	}
}

func (a *article) addTables() {
	a.Tables = withRows(
		table{Table: view.Workers(a.Run), Key: a.Anchor + ".workers", Title: "Workers"},
		table{Table: view.CPU(a.Run), Key: a.Anchor + ".cpu", Title: "CPU time"},
		table{Table: view.Pauses(a.Run), Key: a.Anchor + ".kinds", Title: "Pauses"},
		table{Table: view.Phases(a.Run), Key: a.Anchor + ".iterations", Title: "Iterations"},
	)
	for i := range a.Tables {
		if t := &a.Tables[i]; len(t.Rows) > maxRows {
			t.Title, t.Rows = fmt.Sprintf("%s: the first %d; the summary command lists all", t.Title, maxRows), t.Rows[:maxRows]
		}
	}
}
