package view

// This file has the words about the cost of card processing, the verdict, the periods, the findings and the plan.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// VerdictName returns the words that lead to a verdict's text.
func VerdictName(verdict result.Verdict) string {
	switch verdict {
	case result.VerdictAttention:
		return "Needs attention"
	case result.VerdictHealthy:
		return "Healthy"
	default:
		return "Verdict unknown"
	}
}

// CostHeading returns the heading for [Cost]. Where the verdict may be about one period,
// it says that these figures are not.
func CostHeading(run *result.Run) string {
	if len(run.Periods) > 1 {
		return "Cost of card processing over the whole run"
	}
	return "Cost of card processing"
}

// Cost returns those of the three parts of the cost of card processing that the log shows.
func Cost(run *result.Run) []Fact {
	c := &run.Cost
	pauses, application, workers := pauseCostText(c), applicationCostText(run), workersCostText(c)
	if pauses == "" && workers == "" && run.Design == result.DesignSweeps {
		return nil // that application threads cannot refine is no finding of this log's
	}
	return known([]Fact{{"GC pauses", pauses}, {"Application threads", application}, {"Refinement workers", workers}})
}

func isPendingOnly(c *result.Cost) bool { return c.Basis != nil && *c.Basis == result.CostPendingOnly }

// shareOfTimeText gives the share of the time that pauses spent on cards, or its bounds if the log has no phase rows.
func shareOfTimeText(c *result.Cost) string {
	least, most := Text(c.StoppedShare, units.Percent), Text(c.StoppedShareAtMost, units.Percent)
	switch {
	case least == "":
		return phrase("at most %s", c.StoppedShareAtMost, units.Percent)
	case most != "" && most != least:
		return least + " to " + most
	case most == "" && isPendingOnly(c):
		return "at least " + least
	default:
		return least
	}
}

func pauseCostText(c *result.Cost) string {
	ofPauses := phrase("%s of all pause time", c.PauseShare, units.Percent)
	if ofPauses != "" && isPendingOnly(c) {
		ofPauses = "at least " + ofPauses
	}
	ofRun := shareOfTimeText(c)
	switch {
	case ofRun == "":
		return ofPauses
	case ofPauses == "":
		return ofRun + " of the run's time, which is all of the young and mixed pauses"
	case isPendingOnly(c):
		return ofRun + " of the run's time goes on cards (" + ofPauses + "); the log has only part of this cost"
	default:
		return ofRun + " of the run's time goes on cards (" + ofPauses + ")"
	}
}

func applicationCostText(run *result.Run) string {
	switch {
	case run.Design == result.DesignSweeps:
		return "none (from JDK 26 they never refine)"
	case run.Cost.ApplicationEstimated:
		return phrase("about %s spent refining cards", run.Cost.ApplicationShare, units.CPUs)
	default:
		return phrase("%s spent refining cards", run.Cost.ApplicationShare, units.CPUs)
	}
}

// isWorkersUpperBound reports whether the workers' time is elapsed time, which includes any wait for a CPU.
func isWorkersUpperBound(c *result.Cost) bool {
	return c.WorkersThreads != nil && *c.WorkersThreads > 0 && !c.WorkersMeasured
}

func workersCostText(c *result.Cost) string {
	if c.WorkersThreads == nil {
		return ""
	}
	cpus := units.CPUsOf(*c.WorkersThreads, c.CPUs)
	if isWorkersUpperBound(c) {
		return "at most " + cpus + ", since the log counts waiting for a CPU as work"
	}
	return cpus
}

// CostRemarks returns the sentences that go under [Cost] for a reader who wants the details.
func CostRemarks(run *result.Run) []string {
	if len(Cost(run)) == 0 {
		return nil
	}
	c := &run.Cost
	var needNoScan string
	if c.NoScanShare != nil && *c.NoScanShare >= 0.01 {
		needNoScan = "Of the cards that count as refined, " + units.Percent(*c.NoScanShare) + " needed no scan, " +
			"because G1 already knew that the next pause must visit them."
	}
	return nonEmpty(
		pauseSplitText(c),
		needNoScan,
		refinementBenefit(c),
		"The write barrier, which marks a card as dirty, takes time too, but no log shows how much.",
	)
}

// pauseSplitText says which kinds of card took the pauses' time. It is empty unless the log shows both kinds.
func pauseSplitText(c *result.Cost) string {
	if c.PendingShare == nil || c.RememberedShare == nil {
		return ""
	}
	return fmt.Sprintf("Dirty cards not yet refined took %s of all pause time, and cards from remembered sets took %s.",
		units.Percent(*c.PendingShare), units.Percent(*c.RememberedShare))
}

// refinementBenefit says whether refining a card spared the next pause from scanning it.
// It is empty if that is unknown.
func refinementBenefit(c *result.Cost) string {
	if c.IsRefiningWasted {
		return phrase("Refinement saves little pause time here: %s of the cards that it scanned "+
			"had to be scanned again in the next pause.", c.RescannedShare, units.Percent)
	}
	return phrase("The next pause had to scan again %s of the cards that refinement had scanned.",
		c.RescannedShare, units.Percent)
}

// Marks on a figure in a table. The legend must explain those that occur.
const (
	atLeastMark       = "≥"
	estimateMark      = "~"
	overThresholdMark = "*"
)

// marked returns the cell for a figure, with a mark before it if that applies.
func marked(figure *float64, write func(float64) string, mark string, applies bool) string {
	if figure != nil && applies {
		return mark + write(*figure)
	}
	return units.Maybe(figure, write)
}

// costColumns are the three parts of the cost, for a table that has a row for each period or each test.
var costColumns = []Column{
	{Name: "GC pauses", Group: costGroup},
	{Name: "application", Group: costGroup},
	{Name: "workers", Group: costGroup},
}

const (
	costGroup  = "cost of card processing"
	costLegend = "The cost in GC pauses is a share of the time; the other two costs are in CPUs."
)

// PeriodFigures returns a row for each period, or nil if the run is steady and so has only one.
func PeriodFigures(run *result.Run) *Table {
	if len(run.Periods) < 2 {
		return nil
	}
	t := &Table{Caption: "Periods", Columns: slices.Concat(
		[]Column{{Name: "period", IsText: true}, {Name: "verdict", IsText: true}},
		costColumns,
		[]Column{
			{Name: "over goal", Group: "pauses"},
			{Name: "dirtied", Group: "cards/ms", Expendable: 1},
			{Name: "per worker", Group: "cards/ms", Expendable: 1},
		},
	)}
	isAnyOverGoal := run.Cost.OverGoal != nil && *run.Cost.OverGoal > 0
	var isAnyOverThreshold, hasDirtyingRate, hasRate bool
	for _, p := range run.Periods {
		t.Rows = append(t.Rows, periodRow(&p, isAnyOverGoal))
		isAnyOverThreshold = isAnyOverThreshold || len(p.OverThreshold) > 0
		hasDirtyingRate = hasDirtyingRate || p.DirtyingRate != nil
		hasRate = hasRate || p.Rate != nil
	}
	t.explain(isAnyOverThreshold, overThresholdMark+" marks why a period needs attention.")
	t.explain(true, costLegend)
	t.explain(run.Cost.ApplicationEstimated, estimateLegend)
	t.explain(isAnyOverGoal, goalText(&run.Cost))
	t.explain(isAnyOverGoal, "Pauses over the goal need attention only if cards make a third of all pauses miss it.")
	t.explain(hasDirtyingRate, `"Dirtied" is how fast the whole application dirtied cards.`)
	t.explain(hasRate, `"Per worker" is how fast one busy worker refined cards.`)
	return t.trimmed()
}

func periodRow(p *result.Period, showsGoal bool) []string {
	verdict := string(p.Verdict)
	if p.IsStartup {
		verdict = "start-up"
	}
	overGoal := units.Absent
	if showsGoal {
		overGoal = units.Maybe(p.Cost.OverGoal, units.Count)
	}
	application := marked(p.Cost.ApplicationShare, units.CPUCount, estimateMark, p.Cost.ApplicationEstimated)
	markIfOver := func(threshold result.Threshold, cell string) string {
		if slices.Contains(p.OverThreshold, threshold) {
			return overThresholdMark + cell
		}
		return cell
	}
	return []string{
		periodName(p),
		verdict,
		markIfOver(result.ThresholdPauseTime, cmp.Or(shareOfTimeText(&p.Cost), units.Absent)),
		markIfOver(result.ThresholdApplication, application),
		markIfOver(result.ThresholdWorkers, units.Maybe(p.Cost.WorkersThreads, units.CPUCount)),
		markIfOver(result.ThresholdPauseGoal, overGoal),
		units.Maybe(p.DirtyingRate, units.Whole),
		units.Maybe(p.Rate, units.Whole),
	}
}

const estimateLegend = estimateMark + " marks an estimate."

func periodName(p *result.Period) string {
	if p.FromS == nil || p.ToS == nil {
		return p.When
	}
	return timeRange(*p.FromS, *p.ToS)
}

func goalText(c *result.Cost) string {
	if c.IsGoalRecorded {
		return phrase("The pause goal (MaxGCPauseMillis) is %s.", c.GoalMs, units.Millis)
	}
	return phrase("The log does not show the pause goal (MaxGCPauseMillis), so G1's default of %s is assumed.",
		c.GoalMs, units.Millis)
}

// PeriodReasons says of each period that needs attention why it does. It is empty if the run has only one period.
func PeriodReasons(run *result.Run) []Fact {
	if len(run.Periods) < 2 {
		return nil
	}
	var facts []Fact
	for _, p := range run.Periods {
		if p.Verdict == result.VerdictAttention {
			facts = append(facts, Fact{periodName(&p), p.Text})
		}
	}
	return known(facts)
}

var severityNames = map[result.Severity]string{
	result.SeverityCritical: "Critical",
	result.SeverityWarning:  "Warning",
	result.SeverityInfo:     "Note",
}

// FindingHeading has a finding's severity, its title, and the id by which the manual lists it.
func FindingHeading(f *result.Finding) string {
	return severityNames[f.Severity] + ": " + f.Title + " [" + f.ID + "]"
}

// FindingInBrief gives a finding's main cause. Its title already says when it holds.
func FindingInBrief(f *result.Finding) []Fact {
	why := f.Explanation
	if len(f.Causes) > 0 {
		why = cmp.Or(f.Causes[0].Text, f.Causes[0].ID)
	}
	return known([]Fact{{"Why", why}})
}

// FindingInFull gives all of a finding but its remedies, which are in the plan, and its causes' shares, which overlap.
func FindingInFull(f *result.Finding) []Fact {
	facts := []Fact{{"When", f.When}, {"Why", f.Explanation}}
	for _, cause := range f.Causes {
		facts = append(facts, Fact{"Cause", join(" ", cause.Text, "["+cause.ID+"]")})
	}
	facts = append(facts, Each("Evidence", f.Evidence)...)
	facts = append(facts, Fact{"Threshold", f.Threshold}, Fact{"Look at", whereToLook(f)})
	return known(facts)
}

// whereToLook gives a finding's line in the log and its range of time, as far as they are known.
func whereToLook(f *result.Finding) string {
	if f.FromS == nil || f.ToS == nil || *f.FromS > *f.ToS {
		return place(f.Path, f.Line)
	}
	return join(", ", timeRange(*f.FromS, *f.ToS), place(f.Path, f.Line))
}

// TradeOff returns a sentence on what a step of the plan costs, or "" if it costs nothing.
func TradeOff(step *result.Step) string {
	if step.Price == "" || step.Price == result.NoPrice {
		return ""
	}
	return "Trade-off: " + step.Price + "."
}
