package html

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine"
	"github.com/g1refine/g1refine/refine/rank"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// MaxChartedRuns is how many runs of one page should have timelines.
const MaxChartedRuns = 20

// Options say how a page relates to other files.
type Options struct {
	// Index, if not empty, is the path of an index to link back to.
	Index string
	// Arguments returns the flags and inputs that make g1refine read a run again. A page uses them in the commands that
	// it offers for more detail. If Arguments is nil, the run's own files are used.
	Arguments func(*result.Run) []string
}

// runsPage is the data of assets/page.html.
type runsPage struct {
	Title, Index string
	Articles     []*article
	// Contents has the same articles with the worst first. It is empty if there is only one.
	Contents []*article
	Warnings []string
}

// Write writes a page for the runs of a result.
func Write(w io.Writer, res *result.Result, opts Options) error {
	page := runsPage{Title: "G1 refinement", Index: opts.Index}
	for _, in := range res.Inputs {
		if in.Error != nil {
			page.Warnings = append(page.Warnings, in.Path+" could not be read: "+*in.Error)
		}
	}
	page.Warnings = append(page.Warnings, warningTexts(res.Warnings)...)

	articleOf := map[*result.Run]*article{}
	for _, run := range res.Runs {
		arguments := run.Sources
		if opts.Arguments != nil {
			arguments = opts.Arguments(run)
		}
		a, err := newArticle(run, len(res.Runs), arguments)
		if err != nil {
			return err
		}
		articleOf[run] = a
		page.Articles = append(page.Articles, a)
	}
	if len(res.Runs) == 1 {
		page.Title += ": " + res.Runs[0].Title()
	} else {
		for _, ranked := range rank.Runs(res.Runs) {
			page.Contents = append(page.Contents, articleOf[ranked.Run])
		}
	}
	return render(w, "page.html", page)
}

// article is one run on a page. Its fields are in the order in which the page shows them.
type article struct {
	run *result.Run
	// Anchor starts the id of each element of the article, and the name of each of its fields in the page's address.
	Anchor string
	// Arguments make g1refine read the run again. They are quoted for a shell.
	Arguments string

	Heading, Description string
	Verdict              result.Verdict
	VerdictText          string
	// Overview has the outcome of the run's test and, for a log that is only about pauses, their totals.
	Overview    facts
	CostHeading string
	Cost        facts
	// ShortPlan and RestOfPlan are the steps to try. Without any, MoreData says how to get a log that shows more.
	ShortPlan, RestOfPlan []step
	MoreData              []command
	// Stores is the table from blame, and StoreDetails has the whole names and paths behind its rows.
	Stores       *table
	StoreDetails []storeDetail

	Charts        chartsByKind
	Periods       *table
	PeriodReasons facts
	// HasWorkers reports whether the log has refinement lines. Without them, the pauses come before the findings.
	HasWorkers bool
	// NoRate says why a log with refinement lines has no chart of rates, and NoRateCommands how to get one.
	NoRate         string
	NoRateCommands []command
	Workers        *table
	Findings       []finding
	Stories        []story
	Worst          *table

	// MissingCharts and NotAssessed list what the log cannot show.
	MissingCharts, NotAssessed gaps
	Details                    facts
	DetailTables               []*table
	Notes                      []string

	// ChartData is for the script. It is empty if the article has no chart over time.
	ChartData template.HTML
}

// chartsByKind has a run's figures that have something to draw, by the name of their [panel.Kind].
type chartsByKind map[string][]*figure

func (c chartsByKind) of(kind panel.Kind) []*figure { return c[string(kind)] }

// step is one step of the plan.
type step struct {
	// Number counts the steps from 1.
	Number                         int
	Text, Flags, Command, TradeOff string
}

type storeDetail struct {
	Heading string
	Facts   facts
}

type finding struct {
	ID, Title     string
	Severity      result.Severity
	Brief, InFull facts
	// Chart is nil if no chart shows the finding.
	Chart *link
}

// story is all that the log shows of one of the longest pauses.
type story struct {
	// Name is what the page's address calls the pause.
	Anchor, Name, Heading string
	// EndS is nil if the log has no clock.
	EndS   *float64
	Ms     float64
	Facts  facts
	Phases *table
}

// gaps lists what a log cannot show, each with its reason, and the commands that would give a log that can.
type gaps struct {
	Items    facts
	Commands []command
}

func newArticle(run *result.Run, runCount int, arguments []string) (*article, error) {
	a := &article{
		run:         run,
		Anchor:      fmt.Sprintf("run-%d", run.Number),
		Arguments:   view.ShellWords(arguments),
		Heading:     view.Heading(run, runCount),
		Description: view.Description(run),
		Verdict:     run.Verdict,
		VerdictText: run.VerdictText,
		CostHeading: view.CostHeading(run),
		Cost:        view.Cost(run),
	}
	a.Workers = newSortableTable(a.Anchor+".workers", view.Workers(run))
	if err := a.addCharts(); err != nil {
		return nil, err
	}
	a.addOverview()
	a.addPlan()
	a.addStores()
	a.addPeriods()
	a.addFindings()
	a.addWorstPauses()
	a.addDetails()
	return a, nil
}

// addCharts sorts the run's panels into those that can be drawn and those that are missing.
func (a *article) addCharts() error {
	a.Charts = chartsByKind{}
	var overTime []*figure
	var missing []view.Fact
	var needs []result.Need
	for _, kind := range append(slices.Clone(panel.KindsOverTime), panel.KindDistribution) {
		for _, p := range panel.Of(a.run, panel.ScaleLinear, kind) {
			if p.Missing != nil {
				missing = append(missing, view.Fact{Label: p.Title, Text: p.Missing.Reason})
				needs = append(needs, p.Missing.Need)
				if kind == panel.KindRate && a.run.Design != result.DesignUnknown {
					a.NoRate = p.Missing.Reason
					a.NoRateCommands = a.commandsFor(p.Missing.Need)
				}
				continue
			}
			f := newFigure(p, a.Anchor+"-"+p.ID)
			a.Charts[string(kind)] = append(a.Charts.of(kind), f)
			if kind != panel.KindDistribution {
				f.Periods = a.run.Periods
				overTime = append(overTime, f)
			}
		}
	}
	stack(a.Charts.of(panel.KindCost))
	stack(slices.Concat(a.Charts.of(panel.KindPauses), a.Charts.of(panel.KindTimeline)))
	stack(a.Charts.of(panel.KindHeap))
	a.MissingCharts = gaps{Items: missing, Commands: a.commandsFor(needs...)}
	var err error
	a.ChartData, err = packChartGroup(overTime, a.run.Timeline)
	return err
}

// commandsFor returns the whole commands that meet some needs, as far as a command can.
func (a *article) commandsFor(needs ...result.Need) []command {
	var commands []command
	if slices.Contains(needs, result.NeedLogging) {
		option := cmp.Or(a.run.SuggestedLogging, new(refine.LogOption))
		commands = append(commands, command{Lead: view.LoggingLead(a.run.NotLogged), Text: *option})
	}
	if slices.Contains(needs, result.NeedRecording) {
		commands = append(commands, command{
			Lead: "To record a running JVM, run this with its process id in place of PID:",
			Text: "g1refine record -o gc.log --pid PID --for 60s",
		})
	}
	return commands
}

// linkTo leads to the first of some kinds of chart that the page has, or is nil if it has none of them. The link also
// zooms, if it is given both ends of a range of time.
func (a *article) linkTo(fromS, toS *float64, kinds ...panel.Kind) *link {
	for _, kind := range kinds {
		figures := a.Charts.of(kind)
		if len(figures) == 0 {
			continue
		}
		l := &link{Anchor: figures[0].Anchor}
		if fromS != nil && toS != nil {
			l.State = fmt.Sprintf("%s.view=%.3f_%.3f", a.Anchor, *fromS, *toS)
		}
		return l
	}
	return nil
}

func (a *article) addOverview() {
	a.HasWorkers = a.Workers != nil || a.NoRate != "" || len(a.Charts.of(panel.KindRate)) > 0
	overview := view.TestFacts(a.run)
	if !a.HasWorkers {
		overview = append(overview, view.PauseFacts(a.run)...)
	}
	a.Overview = overview
}

func (a *article) addPlan() {
	var steps []step
	for i, s := range a.run.Plan {
		steps = append(steps, step{
			Number:   i + 1,
			Text:     s.Text,
			Flags:    strings.Join(s.Flags, " "),
			Command:  s.Command,
			TradeOff: view.TradeOff(&s),
		})
	}
	short := len(a.run.ShortPlan())
	a.ShortPlan, a.RestOfPlan = steps[:short], steps[short:]

	needs := []result.Need{a.run.VerdictNeed()}
	if a.run.SuggestedLogging != nil {
		needs = append(needs, result.NeedLogging)
	}
	a.MoreData = a.commandsFor(needs...)
}

func (a *article) addStores() {
	a.Stores = newWrappingTable(view.Stores(a.run.Stores))
	if a.Stores == nil {
		return
	}
	a.Stores.Caption = view.StoresHeading
	a.Stores.Legend = append(a.Stores.Legend, view.StoreNotes(a.run)...)
	for _, row := range result.TabulateStores(a.run.Stores).Head(mostRows).Rows {
		detail := storeDetail{Heading: view.StoreHeading(&row), Facts: view.StoreFacts(&row)}
		a.StoreDetails = append(a.StoreDetails, detail)
	}
}

func (a *article) addPeriods() {
	a.Periods = newTable(view.PeriodFigures(a.run))
	if a.Periods == nil {
		return
	}
	for i, period := range a.run.Periods {
		name := &a.Periods.Rows[i][0]
		name.Text = fmt.Sprintf("%d: %s", i+1, name.Text) // The charts' bands have the same numbers.
		name.Link = a.linkTo(period.FromS, period.ToS, panel.KindCost, panel.KindRate, panel.KindPauses)
	}
	a.PeriodReasons = view.PeriodReasons(a.run)
}

func (a *article) addFindings() {
	for i := range a.run.Findings {
		f := &a.run.Findings[i]
		var fromS, toS *float64
		if f.FromS != nil && f.ToS != nil {
			marginS := max((*f.ToS-*f.FromS)/20, 0.05)
			fromS, toS = new(*f.FromS-marginS), new(*f.ToS+marginS)
		}
		a.Findings = append(a.Findings, finding{
			ID: f.ID, Title: f.Title, Severity: f.Severity,
			Brief: view.FindingInBrief(f), InFull: view.FindingInFull(f),
			Chart: a.linkTo(fromS, toS, panel.Kind(f.Chart)),
		})
	}
}

// addWorstPauses adds the table of the longest pauses, and the story that each of its rows leads to.
func (a *article) addWorstPauses() {
	a.Worst = newSortableTable(a.Anchor+".worst", view.WorstPauses(a.run))
	if a.Worst == nil {
		return
	}
	for i := range a.Worst.Rows {
		p := &a.run.Pauses.Worst[i]
		s := story{
			Anchor: fmt.Sprintf("%s-pause-%d", a.Anchor, i+1), Name: view.PauseName(p), Heading: view.PauseHeading(p),
			EndS: p.TimeS, Ms: p.Ms, Facts: view.PauseStory(p), Phases: newTable(view.PausePhases(p)),
		}
		a.Stories = append(a.Stories, s)

		// Without the script, the link leads to the story. With it, the link leads to the chart above the story.
		to := &link{Anchor: s.Anchor, State: a.Anchor + ".pause=" + s.Name}
		if p.TimeS != nil {
			fromS, toS := panel.Around(a.run, p)
			if chart := a.linkTo(&fromS, &toS, panel.KindPauses); chart != nil {
				to.State += "&" + chart.State + "&at=" + chart.Anchor
			}
		}
		a.Worst.Rows[i][0].Link = to
	}
}

// addDetails adds what only a reader who knows G1 needs, and the checks that the log has too little for.
func (a *article) addDetails() {
	run := a.run
	a.Notes = append(view.CostRemarks(run), run.Notes...)
	if run.Pauses != nil {
		a.Notes = append(a.Notes, run.Pauses.Notes...)
	}
	if a.HasWorkers {
		a.Details = view.Facts(run)
	} else {
		a.Details = view.PauseDetails(run)
	}
	a.DetailTables = []*table{
		newSortableTable(a.Anchor+".spans", view.Spans(run)),
		newSortableTable(a.Anchor+".kinds", view.Pauses(run)),
		newSortableTable(a.Anchor+".cpu", view.CPU(run)),
		newSortableTable(a.Anchor+".iterations", view.Phases(run)),
	}

	var unassessed []view.Fact
	var needs []result.Need
	for _, rule := range run.NotAssessed {
		unassessed = append(unassessed, view.Fact{Label: rule.ID, Text: units.Sentence(rule.Reason)})
		needs = append(needs, rule.Need)
	}
	a.NotAssessed = gaps{Items: unassessed, Commands: a.commandsFor(needs...)}
}
