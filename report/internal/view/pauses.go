package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// PauseFacts sums up a run's pauses, with what else any G1 log can show of refinement.
func PauseFacts(run *result.Run) []Fact {
	return known([]Fact{
		{"Pauses", Text(run.Pauses, pausesText)}, {"Lengths", lengthsText(run.Pauses)}, {"Cards", pauseShareText(&run.Cost)},
		{"Pending", cardShareText(run.Pauses)}, {"Sweeps", Text(run.Sweeps, sweepsText)}, {"CPU", Text(run.CPU, cpuText)},
	})
}

func pausesText(p result.Pauses) string {
	kinds := make([]string, len(p.ByKind))
	for i, kind := range p.ByKind {
		kinds[i] = units.Count(kind.Count) + " " + kind.Kind
	}
	text := strings.Join(kinds, ", ")
	if len(kinds) > 1 {
		text = units.Count(p.Count) + " (" + text + ")"
	}
	return text + ", " + units.Millis(p.TotalMs) + " in all" + phrase(": %s of the run", p.PausedShare, units.Percent)
}

func lengthsText(p *result.Pauses) string {
	if p == nil || p.Count < 2 {
		return ""
	}
	return join(", ", phrase("median %s", p.P50Ms, units.Millis), phrase("p99 %s", p.P99Ms, units.Millis), "longest "+units.Millis(p.MaxMs))
}

func cardShareText(p *result.Pauses) string {
	if p == nil || p.PendingCardsMs == nil {
		return ""
	}
	return join(", ", "cards cost "+units.Millis(*p.PendingCardsMs), phrase("%s of pause time", p.CardShare, units.Percent),
		Text(p.CardBasis, cardBasisText))
}

func cardBasisText(basis result.CardBasis) string {
	if basis == result.CardBasisPhases {
		return "worked out from the phase rows"
	}
	return "by the JVM's own figure"
}

// PauseName is the GC id as the log writes it, or else the pause's line.
func PauseName(p *result.Pause) string {
	if p.GCID == nil {
		return "line " + strconv.FormatInt(p.Line, 10)
	}
	return "GC(" + strconv.FormatUint(*p.GCID, 10) + ")"
}

// WorstPauses returns a row for each of a run's longest pauses, in their order, or nil if it has none.
func WorstPauses(run *result.Run) *Table {
	if run.Pauses == nil || len(run.Pauses.Worst) == 0 {
		return nil
	}
	t := &Table{Columns: []Column{
		{Name: "longest", IsText: true}, {Name: "at"}, {Name: "kind", IsText: true, Expendable: 2}, {Name: "ms"},
		{Name: "cards ms"}, {Name: "pending ms", Expendable: 3}, {Name: "budget ms", Expendable: 1}, {Name: "why so long", IsText: true},
	}}
	for _, p := range run.Pauses.Worst {
		t.Rows = append(t.Rows, []string{
			PauseName(&p), units.Maybe(p.TimeS, units.Seconds), p.Kind, units.Tenths(p.Ms),
			units.Maybe(p.AllCardsMs, units.Tenths), units.Maybe(p.PendingCardsMs, units.Tenths), units.Maybe(p.BudgetMs, units.Tenths),
			cmp.Or(strings.Join(p.Causes, ", "), units.Absent),
		})
	}
	return t.trimmed()
}

// PauseInBrief gives a pause's length and time, and why it took so long.
func PauseInBrief(p result.Pause) (name, text string) {
	lead := units.Millis(p.Ms) + phrase(" at %s", p.TimeS, units.Seconds) + ", " + p.Kind + "."
	const shownReasons = 3
	text = join(" ", lead, strings.Join(p.Reasons[:min(len(p.Reasons), shownReasons)], " "))
	if len(p.Causes) > 0 {
		text += " [" + strings.Join(p.Causes, ", ") + "]"
	}
	return PauseName(&p), text
}

// PauseHeading heads a pause's story.
func PauseHeading(p *result.Pause) string {
	return PauseName(p) + ": " + units.Millis(p.Ms) + ", " + cmp.Or(p.Title, p.Kind) + phrase(", ended at %s", p.TimeS, units.Seconds)
}

// PauseStory tells all that the log shows of a pause and of the interval before it, but for [PausePhases].
func PauseStory(p *result.Pause) []Fact {
	pending := join(", ", Text(p.PendingCardsMs, units.Millis), Text(p.CardBasis, cardBasisText),
		phrase("against a budget of %s", p.BudgetMs, units.Millis))
	facts := append(Each("Why", p.Reasons), Fact{"Cards", phrase("%s in all", p.AllCardsMs, units.Millis)}, Fact{"Pending", pending},
		Fact{"Found", foundText(p)}, Fact{"CPU", phrase("%s (User + Sys)"+phrase(" for %s", p.Threads, counted("thread")), p.CPUMs, units.Millis)})
	if before := p.Before; before != nil {
		facts = append(facts, Fact{"Before", intervalText(before)}, Fact{"Refined", intervalWorkText(before)}, Fact{"Predicted", intervalPredictionText(before)})
	}
	return known(append(facts, Fact{"Where", place(p.Path, p.Line)}))
}

func foundText(p *result.Pause) string {
	if p.FoundCards == nil {
		return ""
	}
	text := units.Plural(*p.FoundCards, "pending card") + phrase(", against a target of %s", p.TargetCards, units.Count)
	if p.CardsEstimated {
		text += " (estimated from buffers)"
	}
	return text
}

func intervalText(before *result.Interval) string {
	dirtied := "the application dirtied %s"
	if before.DirtiedAtLeast {
		dirtied = "the application dirtied at least %s"
	}
	return join("; ",
		phrase("%s since the last collection", before.Ms, units.Millis),
		phrase("the last pause left about %s", before.LeftCards, counted("card")),
		phrase(dirtied, before.DirtiedCards, counted("card")))
}

func intervalWorkText(before *result.Interval) string {
	return join("; ",
		phrase("workers %s", before.Workers, effortText)+phrase(" (%s busy on average)", before.BusyThreads, threads),
		phrase("application threads %s", before.Mutators, effortText),
		phrase("the controller wanted up to %s", before.WantedThreads, counted("worker")))
}

func intervalPredictionText(before *result.Interval) string {
	var last string
	if p := before.Prediction; p != nil {
		last = phrase("%s before the pause, ", p.ActualMs, units.Millis) + fmt.Sprintf("the controller expected it in %s, with %s if no more were refined",
			units.Millis(p.NextGCMs), units.Plural(p.Cards, "card"))
	}
	return join("; ", last, phrase("over the whole interval, its median prediction was %s times the real time", before.NextGCRatio, units.Number))
}

// PausePhases returns the table of a pause's phases, or nil if none is logged.
func PausePhases(p *result.Pause) *Table {
	t := &Table{Columns: []Column{{Name: "phase", IsText: true}, {Name: "ms"}, {Name: "ms a thread"}}}
	for _, phase := range p.Phases {
		row := []string{phase.Name, units.Tenths(phase.Ms), units.Absent}
		if phase.IsPart {
			row = []string{"  " + phase.Name, units.Absent, units.Tenths(phase.Ms)}
		}
		t.Rows = append(t.Rows, row)
	}
	return t.trimmed()
}

func threads(count float64) string { return units.Amount(count, "thread") }
