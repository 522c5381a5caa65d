package view

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Heading names a run, with its number if it is one of several.
func Heading(run *result.Run, among int) string {
	heading := run.Title()
	if run.Origin != nil {
		heading += " (" + *run.Origin + ")"
	}
	if run.Number > 1 || run.Number == 1 && among > 1 {
		heading = "Run " + strconv.Itoa(run.Number) + ": " + heading
	}
	return heading
}

// JDK names a run's version, or the releases that its wording allows.
func JDK(run *result.Run) string {
	text := "JDK "
	switch r := run.Releases; {
	case run.JDK != nil:
		text += *run.JDK
	case r.Last == nil:
		text += fmt.Sprintf("%d or later", r.First)
	case *r.Last == r.First:
		text += strconv.Itoa(r.First)
	default:
		text += fmt.Sprintf("%d to %d", r.First, *r.Last)
	}
	return text + phrase(" (%s)", run.Build, strings.Clone)
}

// Description is a line on the JVM and the time covered.
func Description(run *result.Run) string {
	jdk := JDK(run)
	if run.JDK == nil {
		jdk += " by its wording"
	}
	return join(", ", jdk, Text(run.Config.CPUs, counted("CPU")), phrase("up to %s", run.Config.RefinementWorkers, counted("worker")),
		phrase("%s to ", run.StartS, units.Seconds)+Text(run.EndS, units.Seconds), phrase("from %s", run.StartTime, strings.Clone))
}

// Fact is a labelled sentence about a run.
type Fact struct{ Label, Text string }

// Facts says who did the work, and how the backlog and the pauses fared.
func Facts(run *result.Run) []Fact {
	return known([]Fact{
		{"Test", testText(run)}, {"Sweeps", Text(run.Sweeps, sweepsText)}, {"Refined", Text(run.Stats, refinedText)},
		{"Dirtied", dirtiedText(run)}, {"Backlog", Text(run.Backlog, backlogText)}, {"Controller", controllerText(run)},
		{"Predicted", predictionsText(&run.Controller)}, {"Pauses", Text(run.Pauses, pausesText)}, {"Lengths", lengthsText(run.Pauses)},
		{"Pending", Text(run.CardCost, costText)}, {"CPU", Text(run.CPU, cpuText)},
	})
}

// FactsOf makes a fact of each item.
func FactsOf[T any](items []T, tell func(T) (label, text string)) []Fact {
	facts := make([]Fact, len(items))
	for i, item := range items {
		facts[i].Label, facts[i].Text = tell(item)
	}
	return facts
}

// Each gives every text the same label.
func Each(label string, texts []string) []Fact {
	return FactsOf(texts, func(text string) (string, string) { return label, text })
}

// known leaves out the facts that have no text.
func known(facts []Fact) []Fact {
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

func testText(run *result.Run) string {
	test := run.Test
	if test == nil {
		return ""
	}
	text := test.Harness + " in " + strings.Join(run.Sources, ", ") + phrase(": %s", test.Status, strings.Clone)
	if test.Score != nil && test.Unit != nil {
		text += ": " + units.Number(*test.Score) + " " + *test.Unit
	}
	for _, name := range slices.Sorted(maps.Keys(test.Profile)) {
		text += fmt.Sprintf("; %s %s %s", name, units.Whole(test.Profile[name].Score), test.Profile[name].Unit)
	}
	return text
}

func sweepsText(s result.Sweeps) string {
	return join("; ", units.Count(s.Count)+phrase(", %s cut short by a pause", s.Interrupted, units.Count),
		phrase("they scanned %s cards", s.ScannedCards, units.Count)+phrase(" and refined %s", s.RefinedCards, units.Count)+
			phrase(" in %s of wall time", s.WallMs, units.Millis)+phrase(" (%s cards/ms for the whole pool)", s.PoolRate, units.Whole),
		join(", ", phrase("their cycles lasted %s", s.CycleWallMs, units.Millis),
			phrase("%s outside pauses", s.CycleMs, units.Millis)+phrase(": %s of the run", s.CycleShare, units.Percent)))
}

func effortText(e result.Effort) string {
	if e.RefinedCards == 0 {
		return "none"
	}
	return units.Plural(e.RefinedCards, "card") + " in " + units.Millis(e.Ms)
}

func refinedText(s result.Stats) string {
	if s.Concurrent == nil {
		return phrase("application threads took %s of the buffers, by the JVM's remembered-set summary", s.MutatorShare, units.Percent)
	}
	text := "by the JVM's own totals, workers " + effortText(*s.Concurrent) + phrase(" (%s cards/ms)", s.Concurrent.Rate, units.Whole) +
		phrase("; application threads %s", s.Mutator, effortText)
	if s.MutatorShare != nil && *s.MutatorShare > 0 {
		text += " (" + units.Percent(*s.MutatorShare) + " of all)"
	}
	return text
}

func dirtiedText(run *result.Run) string {
	s := run.Stats
	if s == nil || s.DirtiedCards == nil {
		return ""
	}
	text := units.Plural(*s.DirtiedCards, "card") + " by the application"
	// The JVM's count leaves out what an interrupted sweep had refined.
	if sweeps := run.Sweeps; sweeps != nil && (sweeps.Interrupted == nil || *sweeps.Interrupted > 0) {
		text = "at least " + text
	}
	byGC := "; %s by the GC"
	if s.GCMadeEstimated {
		byGC = "; an estimated %s by the GC"
	}
	return text + phrase(" (%s cards/ms)", s.DirtyingRate, units.Number) + phrase(byGC, s.GCMadeCards, units.Count)
}

// BacklogUnit is the unit of a run's backlog and zones.
func BacklogUnit(b *result.Backlog) string {
	if b == nil || b.Unit == nil {
		return "cards or buffers"
	}
	return *b.Unit
}

func backlogText(b result.Backlog) string {
	text := "up to " + units.Count(b.Max) + " " + BacklogUnit(&b)
	if b.AtPause != nil {
		text += "; pauses found " + units.Whole(b.AtPause.Mean) + " on average and " + units.Count(b.AtPause.Max) + " at most"
	}
	return text
}

func controllerText(run *result.Run) string {
	var parts []string
	if z := run.Controller.Zones; z != nil {
		parts = append(parts, fmt.Sprintf("last zones: green %s, yellow %s, red %s", units.Count(z.Green), units.Count(z.Yellow), units.Count(z.Red)))
	}
	if t := run.Controller.TargetCards; t != nil {
		parts = append(parts, "target "+units.Whole(t.Mean)+" cards on average")
	}
	if w := run.Controller.WantedThreads; w != nil {
		parts = append(parts, "wanted up to "+units.Plural(w.Max, "worker")+", "+units.Number(w.Mean)+" on average")
	}
	return strings.Join(parts, "; ")
}

func predictionsText(c *result.Controller) string {
	return phrase("the controller's time to the next collection was %s times the real one (median)", c.NextGCRatio, units.Number) +
		phrase("; %s of ", c.CameEarly, units.Count) + phrase("%s came in under half the time predicted", c.Predicted, counted("collection"))
}

func costText(c result.CardCost) string {
	return "cards cost " + units.Number(c.MeanMs) + " ms a pause on average and " + units.Number(c.MaxMs) + " ms at most" +
		phrase(", against a budget of %s ms", c.BudgetMs, units.Number) + phrase(" (%s times)", c.Ratio, units.Number)
}
