package view

// This file has the words about a run as a whole: its heading, its JVM, and the facts of the detailed summary.

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// WhatIsACard explains the terms that every output uses, to a reader who knows Java but not G1.
const WhatIsACard = "A card is a small block of the heap, which becomes dirty when a reference is stored in it. " +
	"GC pauses must scan such cards. Refinement scans them earlier, while the application runs, " +
	"so that a pause can skip those that point to nothing it moves."

// Heading names a run. It gives the run's number too, unless the run is the first and only one of runCount.
func Heading(run *result.Run, runCount int) string {
	title := run.Title()
	if title == "-" {
		title = "stdin"
	}
	heading := title + phrase(" (%s)", run.Origin, asIs)
	isOneOfSeveral := run.Number > 1 || run.Number == 1 && runCount > 1
	if isOneOfSeveral {
		return "Run " + strconv.Itoa(run.Number) + ": " + heading
	}
	return heading
}

// JDK names a run's JDK by its whole version or, if the log has no header, by the releases that write such lines.
func JDK(run *result.Run) string {
	releases := run.Releases
	switch {
	case run.JDK != nil:
		return "JDK " + *run.JDK + debugBuild(run)
	case releases.Last == nil:
		return fmt.Sprintf("JDK %d or later", releases.First)
	case *releases.Last == releases.First:
		return fmt.Sprintf("JDK %d", releases.First)
	default:
		return fmt.Sprintf("JDK %d to %d", releases.First, *releases.Last)
	}
}

// ShortJDK is like [JDK] without the build number and the vendor's suffix.
func ShortJDK(run *result.Run) string {
	if run.JDK == nil {
		return JDK(run)
	}
	version, _, _ := strings.Cut(*run.JDK, "+")
	version, _, _ = strings.Cut(version, "-internal")
	return "JDK " + version + debugBuild(run)
}

func debugBuild(run *result.Run) string {
	if !isDebugBuild(run) {
		return ""
	}
	return " (" + *run.Build + ")"
}

func isDebugBuild(run *result.Run) bool { return run.Build != nil && *run.Build != "release" }

// Description sums up the JVM and the time that the log covers, as in "JDK 21.0.10, 2 CPUs, 40 s".
func Description(run *result.Run) string {
	return join(", ", ShortJDK(run), Text(run.Config.CPUs, counted("CPU")), timeCovered(run))
}

// timeCovered gives the run's length, and its bounds too if the log does not begin with the JVM.
func timeCovered(run *result.Run) string {
	const latestStartS = 1
	length := Text(run.Seconds(), units.Duration)
	if length == "" || *run.StartS < latestStartS {
		return length
	}
	return length + " (from " + timeRange(*run.StartS, *run.EndS) + ")"
}

// timeRange writes two moments in a form that --from and --to take.
func timeRange(fromS, toS float64) string {
	from, to := units.Uptime(fromS), units.Uptime(toS)
	if from == to {
		from, to = units.ExactUptime(fromS), units.ExactUptime(toS)
	}
	return from + " to " + to
}

// TestFacts gives the outcome of the test or benchmark that a run belongs to, if there is one.
func TestFacts(run *result.Run) []Fact {
	test := run.Test
	if test == nil {
		return nil
	}
	var score string
	if test.Score != nil && test.Unit != nil {
		score = units.Number(*test.Score) + " " + *test.Unit
	}
	if score != "" && test.IsWarmupFork {
		score += ", in a warm-up fork whose score JMH discards"
	}
	return known([]Fact{{"Test result", Text(test.Status, asIs)}, {"JMH score", score}})
}

// Facts has all the figures of a run that are in no table: who refined and dirtied the cards, what G1
// aimed for, and how the pauses fared. They are for a reader who knows G1.
func Facts(run *result.Run) []Fact {
	return known([]Fact{
		{"JVM", jvmText(run)},
		{"Test", testText(run)},
		{"Sweeps", Text(run.Sweeps, sweepsText)},
		{"Refined", Text(run.Stats, refinedText)},
		{"Dirtied", dirtiedText(run)},
		{"Backlog", Text(run.Backlog, backlogText)},
		{"Controller", controllerText(run)},
		{"Predictions", predictionsText(&run.Controller)},
		{"Pauses", Text(run.Pauses, pausesText)},
		{"Pause lengths", lengthsText(run.Pauses)},
		{"Budget", Text(run.CardCost, budgetText)},
		{"CPU time", Text(run.CPU, cpuText)},
	})
}

// FactsWithoutWorkers stands in for the table of workers where the log has too little for one.
func FactsWithoutWorkers(run *result.Run) []Fact {
	return known([]Fact{
		{"Sweeps", Text(run.Sweeps, sweepsText)},
		{"Backlog", Text(run.Backlog, backlogText)},
		{"Workers", Text(run.Controller.WantedThreads, wantedText)},
		{"Pauses", Text(run.Pauses, pausesText)},
	})
}

func jvmText(run *result.Run) string {
	jdk := "This is " + JDK(run) + "."
	if run.JDK == nil {
		jdk = "The log names no version, but its lines are those of " + JDK(run) + "."
	}
	limits := nonEmpty(
		Text(run.Config.RefinementWorkers, counted("refinement worker")),
		phrase("%s in a pause", run.Config.ParallelWorkers, counted("GC thread")),
	)
	var threads string
	if len(limits) > 0 {
		threads = "It may use " + units.List(limits) + "."
	}
	return sentences(jdk, threads, phrase("The run starts at %s.", run.StartTime, asIs))
}

func testText(run *result.Run) string {
	test := run.Test
	if test == nil {
		return ""
	}
	source := "The output of " + test.Harness + " is in " + units.List(run.Sources) + "."
	var metrics []string
	for _, name := range slices.Sorted(maps.Keys(test.Profile)) {
		metric := test.Profile[name]
		metrics = append(metrics, name+" "+units.Whole(metric.Score)+" "+metric.Unit)
	}
	if len(metrics) == 0 {
		return source
	}
	return source + " Its profiler gives " + units.List(metrics) + "."
}

func sweepsText(s result.Sweeps) string {
	count := "The workers swept the card table for dirty cards " + units.Plural(s.Count, "time") +
		phrase(", and a pause cut %s of those sweeps short", s.Interrupted, units.Count) + "."
	var work, cycles string
	if s.RefinedCards != nil {
		work = "They refined " + units.Plural(*s.RefinedCards, "card") +
			phrase(" of the %s that they looked at", s.ScannedCards, units.Count) +
			phrase(", in %s of wall-clock time", s.WallMs, units.Millis) +
			phrase(" (%s cards/ms for all workers together)", s.PoolRate, units.Whole) + "."
	}
	if s.CycleWallMs != nil {
		cycles = "With their preparation, the sweeps lasted " + units.Millis(*s.CycleWallMs)
		if s.CycleMs != nil && *s.CycleMs < *s.CycleWallMs {
			cycles += ". Of that, " + units.Millis(*s.CycleMs) + " was outside pauses"
		}
		cycles += phrase(", which is %s of the run's time", s.CycleShare, units.Percent) + "."
	}
	return sentences(count, work, cycles)
}

// effortText is what follows "refined" in a sentence.
func effortText(e result.Effort) string {
	if e.RefinedCards == 0 {
		return "no cards"
	}
	return units.Plural(e.RefinedCards, "card") + " in " + units.Millis(e.Ms)
}

func refinedText(s result.Stats) string {
	if s.Concurrent == nil {
		return phrase("By the JVM's remembered-set summary, application threads refined %s of the buffers of cards.",
			s.MutatorShare, units.Percent)
	}
	workers := "By the JVM's own totals, the workers refined " + effortText(*s.Concurrent) +
		phrase(" (%s cards/ms)", s.Concurrent.Rate, units.Whole) + "."
	if s.Mutator == nil {
		return workers
	}
	application := "Application threads refined " + effortText(*s.Mutator)
	if s.MutatorShare != nil && *s.MutatorShare > 0 {
		application += ", which is " + units.Percent(*s.MutatorShare) + " of all refined cards"
	}
	return sentences(workers, application+".")
}

func dirtiedText(run *result.Run) string {
	s := run.Stats
	if s == nil || s.DirtiedCards == nil {
		return ""
	}
	cards := units.Plural(*s.DirtiedCards, "card")
	// The JVM's count leaves out what an interrupted sweep had already refined.
	if sweeps := run.Sweeps; sweeps != nil && (sweeps.Interrupted == nil || *sweeps.Interrupted > 0) {
		cards = "at least " + cards
	}
	byGC := "The GC dirtied %s itself when it moved objects."
	if s.GCMadeEstimated {
		byGC = "The GC dirtied about %s itself when it moved objects."
	}
	return sentences(
		"The application dirtied "+cards+phrase(" (%s cards/ms between pauses)", s.DirtyingRate, units.Number)+".",
		phrase(byGC, s.GCMadeCards, counted("card")),
	)
}

// BacklogUnit returns the unit of a run's backlog and zones, in the plural.
func BacklogUnit(b *result.Backlog) string {
	if b == nil || b.Unit == nil {
		return "cards or buffers"
	}
	return *b.Unit
}

func backlogText(b result.Backlog) string {
	text := "Up to " + units.Count(b.Max) + " " + BacklogUnit(&b) + " were waiting to be refined."
	if b.AtPause == nil {
		return text
	}
	return text + fmt.Sprintf(" When a pause began, %s were waiting on average, and %s at most.",
		units.Whole(b.AtPause.Mean), units.Count(b.AtPause.Max))
}

func controllerText(run *result.Run) string {
	c := &run.Controller
	var zones, target string
	if z := c.Zones; z != nil {
		zones = fmt.Sprintf("At the end, workers started at a backlog of %s %s (the green zone), "+
			"all ran at %s (yellow), and application threads joined in at %s (red).",
			units.Count(z.Green), BacklogUnit(run.Backlog), units.Count(z.Yellow), units.Count(z.Red))
	}
	if c.TargetCards != nil {
		target = "G1 aimed to leave " + units.Whole(c.TargetCards.Mean) + " dirty cards for a pause, on average."
	}
	return sentences(zones, target, Text(c.WantedThreads, wantedText))
}

func wantedText(wanted result.Spread) string {
	return fmt.Sprintf("G1 asked for %s on average, and for %s at most.",
		units.Amount(wanted.Mean, "refinement worker"), units.Count(wanted.Max))
}

func predictionsText(c *result.Controller) string {
	ratio := phrase("G1's prediction of the time to the next collection was %s times the real time, at the median.",
		c.NextGCRatio, units.Number)
	if c.CameEarly == nil || c.Predicted == nil {
		return ratio
	}
	return sentences(ratio, fmt.Sprintf("Of %s, %s came in under half the predicted time.",
		units.Plural(*c.Predicted, "collection"), units.Count(*c.CameEarly)))
}

func budgetText(c result.CardCost) string {
	return sentences(
		fmt.Sprintf("By G1's own estimate, dirty cards not yet refined took %s of a pause on average, and %s at most.",
			units.Millis(c.MeanMs), units.Millis(c.MaxMs)),
		phrase("Its budget for them was %s on average.", c.BudgetMs, units.Millis),
	)
}

func cpuText(cpu result.CPU) string {
	source := "These figures were sampled from the operating system"
	if cpu.Basis == result.CPUBasisRemsetSummary {
		source = "These figures are from the JVM's remembered-set summary"
	}
	if cpu.FromS != nil && cpu.ToS != nil {
		source += ", and cover " + timeRange(*cpu.FromS, *cpu.ToS)
	}
	return sentences(
		"Refinement threads used "+units.Millis(cpu.RefinementMs)+" of CPU time"+
			phrase(", and waited %s for a CPU", cpu.WaitMs, units.Millis)+".",
		phrase("The threads of GC pauses used %s.", cpu.PauseThreadsMs, units.Millis),
		phrase("The whole JVM used %s.", cpu.ProcessMs, units.Millis),
		quotaText(cpu),
		source+".",
	)
}

// quotaText is empty unless a CPU quota, such as a container's, held the JVM back.
func quotaText(cpu result.CPU) string {
	switch {
	case cpu.ThrottledShare != nil && *cpu.ThrottledShare > 0:
		return "The JVM ran into its CPU quota in " + units.Percent(*cpu.ThrottledShare) + " of the quota's periods."
	case cpu.ThrottledMs != nil && *cpu.ThrottledMs > 0:
		return "The JVM ran into its CPU quota; the recording does not say how often."
	default:
		return ""
	}
}

// LoggingLead returns the words that lead to a logging option, given what that option would add.
func LoggingLead(notLogged []string) string {
	if len(notLogged) == 0 {
		return "To log all that g1refine can use, run the JVM with this option:"
	}
	// An item may have an "and" of its own, so the last one gets a comma too.
	last := len(notLogged) - 1
	list := join(", and ", strings.Join(notLogged[:last], ", "), notLogged[last])
	return "This log lacks " + list + ". For a complete log, run the JVM with this option:"
}

// WarningText returns a warning's message, after its place in the log.
func WarningText(w *result.Warning) string {
	text := w.Message
	if w.Count > 1 {
		text += " (and " + units.Count(w.Count-1) + " more like it)"
	}
	if w.Path == "" {
		return text
	}
	return place(w.Path, w.Line) + ": " + text
}

// place returns "path:line", or the path alone if the line is not known.
func place(path string, line int64) string {
	if line <= 0 {
		return path
	}
	return path + ":" + strconv.FormatInt(line, 10)
}
