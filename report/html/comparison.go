package html

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
	"github.com/g1refine/g1refine/report/internal/panel"
	"github.com/g1refine/g1refine/report/internal/view"
)

// comparisonPage is the data of assets/comparison.html.
type comparisonPage struct {
	Title string
	// Sections has one section, or one for each test if the sides hold several.
	Sections []comparisonSection
	// LeadCharts are shown, and MoreCharts come after them under a heading of their own.
	LeadCharts, MoreCharts []*figure
	RatesCaveat            string
	ChartData              template.HTML
}

// comparisonSection is one comparison: what to keep, what was compared, and how each side fared against the base.
type comparisonSection struct {
	Anchor, Test string
	// Advice says what to keep, and KeptFlags has the flags of that.
	Advice, KeptFlags string
	Offers            facts
	// Command is what tune ran. It is empty for compare.
	Command string
	// Overview has a row for each side. For compare it says what the side is, and for tune how it fared.
	Overview *table
	Sides    []sideSection
	Notes    facts
	Commands []command
}

// sideSection sets one side against the base.
type sideSection struct {
	Anchor, Heading, Status, Summary, Flags string
	Conclusion                              *compare.Conclusion
	// Deciding has the figures that the conclusion rests on, and Others has the rest, which the page folds away.
	Deciding, Others *table
	Differences      facts
}

// Comparisons writes what compare or tune concluded. The sides' runs that have timelines are overlaid in charts.
func Comparisons(w io.Writer, comparisons []compare.Comparison, sides []compare.Side) error {
	page := comparisonPage{Title: "G1 refinement: comparison"}
	for i := range comparisons {
		if comparisons[i].IsExperiment() {
			page.Title = "G1 refinement: flags that were tried"
		}
		page.Sections = append(page.Sections, newComparisonSection(&comparisons[i], fmt.Sprint("test-", i+1)))
	}
	// Runs of different tests have nothing to show on the same axes.
	if len(comparisons) == 1 {
		if err := page.addCharts(sides); err != nil {
			return err
		}
	}
	return render(w, "comparison.html", page)
}

// addCharts overlays the sides. The first chart of cost and the chart of rates lead.
func (page *comparisonPage) addCharts(sides []compare.Side) error {
	kinds := []panel.Kind{
		panel.KindCost,
		panel.KindRate,
		panel.KindPauses,
		panel.KindHeap,
		panel.KindBacklog,
		panel.KindCPU,
	}
	for i, p := range panel.Overlay(sides, panel.ScaleLinear, kinds...) {
		if p.Missing != nil {
			continue
		}
		f := newFigure(p, fmt.Sprint("chart-", i+1))
		if len(page.LeadCharts) == 0 || p.ID == string(panel.KindRate) {
			page.LeadCharts = append(page.LeadCharts, f)
		} else {
			page.MoreCharts = append(page.MoreCharts, f)
		}
	}
	page.RatesCaveat = panel.RatesCaveat(sides)
	var err error
	page.ChartData, err = packChartGroup(slices.Concat(page.LeadCharts, page.MoreCharts), nil)
	return err
}

func newComparisonSection(c *compare.Comparison, anchor string) comparisonSection {
	section := comparisonSection{
		Anchor: anchor, Advice: c.Advice, KeptFlags: view.KeptFlags(c), Offers: view.Offers(c),
		Command: view.ShellWords(c.Command),
	}
	if c.Test != nil {
		section.Test = *c.Test
	}
	if c.IsExperiment() {
		section.Overview = newWrappingTable(view.Candidates(c))
		section.Notes = view.CandidateFacts(c)
	} else {
		section.Overview = newWrappingTable(sidesTable(c))
		section.Notes = view.ComparedNotes(c)
	}
	if c.LacksFlags {
		section.Commands = []command{{
			Lead: "To record a run, with whatever starts its JVM in place of COMMAND:",
			Text: "g1refine record -o gc.log -- COMMAND",
		}}
	}
	for i := 1; i < len(c.Sides); i++ {
		side := &c.Sides[i]
		if side.Failure != nil || side.Dropped != "" {
			continue // The overview has all that is known of it.
		}
		section.Sides = append(section.Sides, sideSection{
			Anchor:      fmt.Sprint(anchor, "-side-", i),
			Heading:     view.ComparedHeading(c, i),
			Conclusion:  side.Conclusion,
			Status:      view.SideStatus(side),
			Summary:     side.Summary,
			Flags:       view.ShellWords(side.Flags),
			Deciding:    newTable(view.DecidingFigures(c, i)),
			Others:      newTable(view.OtherFigures(c, i)),
			Differences: view.ComparedFacts(c, i),
		})
	}
	return section
}

// sidesTable says what each side of a comparison of logs is: its files, and the settings that set it apart.
func sidesTable(c *compare.Comparison) *view.Table {
	t := &view.Table{Columns: []view.Column{
		{Name: "side", IsText: true},
		{Name: "runs"},
		{Name: "files", IsText: true},
		{Name: "settings that differ", IsText: true},
	}}
	noDifference := "none"
	if c.LacksFlags {
		noDifference = "none that the logs show"
	}
	for i, side := range c.Sides {
		var settings []string
		for _, setting := range c.Config {
			if setting.IsCertain {
				settings = append(settings, setting.Name+": "+setting.Values[i])
			}
		}
		differences := cmp.Or(strings.Join(settings, "; "), noDifference)
		t.Rows = append(t.Rows, []string{side.Label, units.Count(side.Runs), pathsText(side.Paths), differences})
	}
	return t
}

// pathsText lists the first few of a side's paths.
func pathsText(paths []string) string {
	const most = 8
	if len(paths) <= most {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
}
