package view

// This file has the words about a run's pauses, and about a single pause.

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// PauseFacts sums up a run's pauses.
func PauseFacts(run *result.Run) []Fact {
	return known([]Fact{
		{"Pauses", Text(run.Pauses, pausesText)},
		{"Lengths", lengthsText(run.Pauses)},
		{"Heap", Text(run.Pauses, allocationText)},
		{"Cards", cardsInPausesText(&run.Cost)},
		{"CPU quota", Text(run.CPU, quotaText)},
	})
}

// PauseDetails adds to [PauseFacts] what else any G1 log can show of refinement.
func PauseDetails(run *result.Run) []Fact {
	return known([]Fact{
		{"Cards", pauseSplitText(&run.Cost)},
		{"Budget", Text(run.CardCost, budgetText)},
		{"Sweeps", Text(run.Sweeps, sweepsText)},
		{"CPU time", Text(run.CPU, cpuText)},
	})
}

func pausesText(p result.Pauses) string {
	kinds := make([]string, len(p.ByKind))
	for i, kind := range p.ByKind {
		kinds[i] = units.Count(kind.Count) + " " + kind.Kind
	}
	pauses := units.Plural(p.Count, "pause") + " (" + strings.Join(kinds, ", ") + ")"
	if len(kinds) == 1 {
		pauses = units.Plural(p.Count, p.ByKind[0].Kind+" pause")
	}
	return pauses + " stopped the application for " + units.Millis(p.TotalMs) +
		phrase(", which is %s of the run's time", p.PausedShare, units.Percent) + "."
}

func lengthsText(p *result.Pauses) string {
	if p == nil || p.Count < 2 {
		return ""
	}
	// With fewer pauses than this, the 99th percentile is the longest pause.
	const leastForP99 = 100
	var p99 string
	if p.Count >= leastForP99 {
		p99 = phrase("the 99th percentile %s", p.P99Ms, units.Millis)
	}
	if p.P50Ms == nil {
		return "The longest pause took " + units.Millis(p.MaxMs) + "."
	}
	parts := nonEmpty("The median pause took "+units.Millis(*p.P50Ms), p99, "the longest "+units.Millis(p.MaxMs))
	return units.List(parts) + "."
}

func allocationText(p result.Pauses) string {
	return sentences(
		phrase("The application allocated %s a second.", p.AllocationRate, units.Megabytes),
		phrase("After the last pause, %s of the heap was in use.", p.LiveMB, units.Megabytes),
	)
}

func cardsInPausesText(c *result.Cost) string {
	if c.PauseShare == nil || *c.PauseShare == 0 {
		return ""
	}
	share := units.Percent(*c.PauseShare)
	if isPendingOnly(c) {
		share = "at least " + share
	}
	return "Scanning cards took " + share + " of all pause time."
}

// PauseTerms explains the terms in which a run's pauses are described. It is empty if the log says nothing of cards.
func PauseTerms(run *result.Run) []string {
	switch {
	case cardsInPausesText(&run.Cost) == "":
		return nil
	case isPendingOnly(&run.Cost):
		return []string{WhatIsACard}
	default:
		return []string{WhatIsACard,
			"A refined card that points to objects being collected is in a remembered set, and pauses scan it too."}
	}
}

// Pauses returns the table of pauses by their kind, or nil if none is logged.
func Pauses(run *result.Run) *Table {
	if run.Pauses == nil {
		return nil
	}
	row := func(label string, p *result.PauseTotals) []string {
		return []string{
			label,
			units.Count(p.Count),
			units.Tenths(p.TotalMs),
			units.Tenths(p.MeanMs),
			units.Tenths(p.MaxMs),
			units.Maybe(p.PendingCardsMs, units.Tenths),
		}
	}
	t := &Table{Caption: "Pauses by kind", Footer: row("all", &run.Pauses.PauseTotals), Columns: []Column{
		{Name: "kind", IsText: true},
		{Name: "count"},
		{Name: "total ms"},
		{Name: "mean ms"},
		{Name: "max ms"},
		{Name: "pending cards ms"},
	}}
	for _, kind := range run.Pauses.ByKind {
		t.Rows = append(t.Rows, row(kind.Kind, &kind.PauseTotals))
	}
	t.explain(run.Pauses.PendingCardsMs != nil,
		"Pending cards are dirty cards not yet refined. Their time here is G1's own estimate, a mean over the GC "+
			"threads. The cost of card processing is higher, because a pause waits for its slowest thread.")
	return t.trimmed()
}

// PauseName returns a pause's GC id as the log writes it, or else its line.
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
	t := &Table{Caption: "The longest pauses", Columns: []Column{
		{Name: "pause", IsText: true},
		{Name: "ended at"},
		{Name: "kind", IsText: true, Expendable: 2},
		{Name: "length ms"},
		{Name: "on cards ms"},
		{Name: "before", Group: "heap MB", Expendable: 1},
		{Name: "after", Group: "heap MB", Expendable: 1},
		{Name: "causes", IsText: true},
	}}
	for _, p := range run.Pauses.Worst {
		t.Rows = append(t.Rows, []string{
			PauseName(&p),
			units.Maybe(p.TimeS, units.ExactUptime),
			p.Kind,
			units.Tenths(p.Ms),
			units.Maybe(p.AllCardsMs, units.Tenths),
			units.Maybe(p.HeapBeforeMB, units.Count),
			units.Maybe(p.HeapAfterMB, units.Count),
			cmp.Or(strings.Join(p.Causes, ", "), units.Absent),
		})
	}
	return t.trimmed()
}

// PauseHeading names a pause, with its length, the JVM's own title for it, and its time.
func PauseHeading(p *result.Pause) string {
	return PauseName(p) + ": " + units.Millis(p.Ms) + ", " + cmp.Or(p.Title, p.Kind) +
		phrase(", ended at %s", p.TimeS, units.ExactUptime)
}

// PauseInBrief says why a pause took so long, and gives its heap, its CPU time and its longest parallel phase.
func PauseInBrief(p *result.Pause) []Fact {
	return known(append(Each("Why", p.Reasons),
		Fact{"Heap", heapText(p)},
		Fact{"CPU time", pauseCPUText(p)},
		Fact{"Longest phase", Text(LongestParallelPhase(p), phaseText)},
	))
}

// PauseStory tells all that the log shows of a pause and of the time before it, apart from [PausePhases].
func PauseStory(p *result.Pause) []Fact {
	facts := append(Each("Why", p.Reasons),
		Fact{"Cause ids", strings.Join(p.Causes, ", ")},
		Fact{"Heap", heapText(p)},
		Fact{"CPU time", pauseCPUText(p)},
		Fact{"Cards", phrase("Cards of all kinds added %s to the pause.", p.AllCardsMs, units.Millis)},
		Fact{"Cards", foundText(p)},
		Fact{"Cards", pendingCostText(p)},
	)
	if before := p.Before; before != nil {
		facts = append(facts,
			Fact{"Before it", intervalText(before)},
			Fact{"Before it", intervalWorkText(before)},
			Fact{"Prediction", intervalPredictionText(before)},
		)
	}
	return known(append(facts, Fact{"In the log", place(p.Path, p.Line)}))
}

func heapText(p *result.Pause) string {
	if p.HeapBeforeMB == nil || p.HeapAfterMB == nil {
		return ""
	}
	return fmt.Sprintf("%s MB in use before, %s MB after", units.Count(*p.HeapBeforeMB), units.Count(*p.HeapAfterMB)) +
		phrase(", of %s MB", p.HeapCommittedMB, units.Count)
}

func pauseCPUText(p *result.Pause) string {
	if p.CPUMs == nil || p.SysMs == nil {
		return ""
	}
	userMs := *p.CPUMs - *p.SysMs
	return fmt.Sprintf("%s in the JVM (User), %s in the kernel (Sys)", units.Millis(userMs), units.Millis(*p.SysMs)) +
		phrase(", with %s", p.Threads, counted("GC thread"))
}

// LongestParallelPhase returns the phase in which one GC thread spent the most time,
// or nil if the log times no phase by thread. It passes over Termination, in which threads only wait for the others.
func LongestParallelPhase(p *result.Pause) *result.PausePhase {
	var longest *result.PausePhase
	for i, phase := range p.Phases {
		if phase.MaxMs == nil || phase.Name == "Termination" {
			continue
		}
		if longest == nil || *phase.MaxMs > *longest.MaxMs {
			longest = &p.Phases[i]
		}
	}
	return longest
}

func phaseText(phase result.PausePhase) string {
	return phase.Name + ": " + units.Millis(phase.Ms) + " per GC thread on average" +
		phrase(", %s on the slowest (Max)", phase.MaxMs, units.Millis)
}

func foundText(p *result.Pause) string {
	if p.FoundCards == nil {
		return ""
	}
	found := units.Plural(*p.FoundCards, "dirty card")
	if p.CardsEstimated {
		found = "up to " + found
	}
	return "The pause found " + found + " not yet refined" +
		phrase(", where G1 aimed for %s", p.TargetCards, units.Count) + "."
}

func pendingCostText(p *result.Pause) string {
	if p.PendingCardsMs == nil {
		return ""
	}
	source := "By G1's own estimate"
	if p.CardBasis != nil && *p.CardBasis == result.CardBasisPhases {
		source = "By G1's formula for the phases below"
	}
	return source + ", the cards not yet refined took each GC thread " +
		units.Millis(*p.PendingCardsMs) + " on average" +
		phrase(", against a budget of %s", p.BudgetMs, units.Millis) +
		". The pause itself has to wait for the slowest thread."
}

func intervalText(before *result.Interval) string {
	dirtied := "The application dirtied %s between the two."
	if before.DirtiedAtLeast {
		dirtied = "The application dirtied at least %s between the two."
	}
	return sentences(
		phrase("The previous collection ended %s earlier.", before.Ms, units.Millis),
		phrase("That collection left an estimated %s.", before.LeftCards, counted("dirty card")),
		phrase(dirtied, before.DirtiedCards, counted("card")),
	)
}

func intervalWorkText(before *result.Interval) string {
	var workers string
	if before.Workers != nil {
		workers = "The workers refined " + effortText(*before.Workers)
		if before.Workers.RefinedCards > 0 {
			workers += phrase(", with %s busy on average", before.BusyThreads, threadsText)
		}
		workers += "."
	}
	return sentences(
		workers,
		phrase("G1 asked for up to %s.", before.WantedThreads, counted("worker")),
		phrase("Application threads refined %s.", before.Mutators, effortText),
	)
}

func threadsText(count float64) string { return units.Amount(count, "thread") }

func intervalPredictionText(before *result.Interval) string {
	var last string
	if p := before.Prediction; p != nil {
		last = fmt.Sprintf("G1 last predicted that the pause was %s away, and would find %s if no more were refined.",
			units.Millis(p.NextGCMs), units.Plural(p.Cards, "dirty card")) +
			phrase(" The pause came %s later.", p.ActualMs, units.Millis)
	}
	return sentences(last, phrase("Since the previous collection, G1's median prediction was %s times the real time.",
		before.NextGCRatio, units.Number))
}

// PausePhases returns the table of a pause's phases, or nil if none is logged.
func PausePhases(p *result.Pause) *Table {
	const byThread = "ms of a GC thread"
	t := &Table{Columns: []Column{
		{Name: "phase", IsText: true},
		{Name: "ms"},
		{Name: "mean", Group: byThread},
		{Name: "Max", Group: byThread},
	}}
	for _, phase := range p.Phases {
		name := phase.Name
		if phase.IsPart {
			name = "  " + name
		}
		row := []string{name, units.Tenths(phase.Ms), units.Absent, units.Absent}
		if phase.MaxMs != nil {
			row = []string{name, units.Absent, units.Tenths(phase.Ms), units.Tenths(*phase.MaxMs)}
		}
		t.Rows = append(t.Rows, row)
	}
	return t.trimmed()
}
