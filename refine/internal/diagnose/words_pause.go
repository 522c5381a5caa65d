package diagnose

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// This file has every sentence that explains a single pause.

const noReasonSentence = "The log does not show why this pause took so long."

// workNames name each of [kindsOfWork] as the subject of a sentence.
var workNames = map[string]string{
	objectCopyID:      "Copying live objects",
	rootScanningID:    "Scanning thread stacks and compiled code for references",
	referencesID:      "Processing weak, soft, phantom and final references",
	markingWaitID:     "Waiting for concurrent marking to scan the survivor regions",
	classUnloadingID:  "Unloading classes (the phase Class Unloading)",
	finalizeMarkingID: "Finishing the marking of live objects (the phase Finalize Marking)",
}

// reasonSentence states one reason for a pause's length, with its evidence.
func reasonSentence(iv *record.Interval, r *reason) string {
	p, c := &iv.Pause, &iv.Collection
	switch r.kind {
	case reasonFullGC:
		return "This is a Full GC, which compacts the whole heap. Cards and refinement have no part in its length."
	case reasonMarking:
		return "This pause is a step of concurrent marking, and scans no cards. " +
			"Logging gc+phases=debug would show what it spent its time on."
	case reasonEvacuationFailure:
		return "Evacuation failed: some live objects could not be moved, " +
			"because the heap had no room for them or they were pinned."
	case reasonWork:
		return fmt.Sprintf("%s took %s.", workNames[r.ids[0]], partOfPause(r.ms, p))
	case reasonLateThread:
		return fmt.Sprintf("One GC thread held the others up in the phase %s. "+
			"It spent %s there, while the average thread spent %s.",
			r.phase.Phase, partOfPause(r.ms, p), units.Millis(r.phase.Ms()))
	case reasonTermination:
		return fmt.Sprintf("The average GC thread spent %s waiting for the others to finish.", partOfPause(r.ms, p))
	case reasonLongestPhase:
		return fmt.Sprintf("The longest phase, %s, took %s.", r.phase.Phase, partOfPause(r.ms, p))
	case reasonUnaccounted:
		return fmt.Sprintf("The logged phases leave %s unaccounted for, and the log does not show where that went.",
			partOfPause(r.ms, p))
	case reasonCards:
		return cardTimeSentence(p, c)
	case reasonCoarse:
		return fmt.Sprintf("About %s of the %s that it scanned came from coarse remembered sets, "+
			"which make a pause scan whole regions.",
			units.Percent(c.CoarseShare()), units.Plural(c.Scanned.Value, "card"))
	case reasonOverBudget:
		return overBudgetSentence(c)
	case reasonCause:
		words := causeWords[r.cause]
		return units.Sentence(words.summary + ": " + words.evidence(iv))
	case reasonNoCause:
		return "The log does not show why so many dirty cards were left for this pause."
	case reasonKernelTime:
		return kernelTimeSentences(p)
	case reasonSlowLogging:
		return fmt.Sprintf("After its work was done, %s passed between the pause's own log lines. "+
			"The JVM writes them inside the pause, so a slow disk or a full pipe makes it longer. "+
			"From JDK 17, -Xlog:async avoids that.", partOfPause(r.ms, p))
	case reasonIdleThreads:
		return fmt.Sprintf("Its %s used %s of CPU time, of a possible %s. Either most of them had no work to do, "+
			"or they had to wait for a CPU. Logging gc+phases=debug would tell which.",
			units.Plural(p.Threads.Value, "GC thread"), units.Millis(p.CPUMs.Value),
			units.Millis(causes.PossibleCPUMs(p)))
	default:
		return noReasonSentence
	}
}

// partOfPause writes a time with its share of a pause, as in "120 ms (40% of the pause)".
func partOfPause(ms float64, p *record.Pause) string {
	share := min(1, calc.Divide(ms, p.Ms))
	return fmt.Sprintf("%s (%s of the pause)", units.Millis(ms), units.Percent(share))
}

// cardTimeSentence says how long a pause scanned cards and, if that matters, which kind they were.
func cardTimeSentence(p *record.Pause, c *record.Collection) string {
	const negligibleShare = 0.02
	times := cardTimesOf(c)
	pending := "dirty cards that were not yet refined"
	if c.IncludesHotCards {
		pending += ", and the hot card cache"
	}
	switch {
	case !times.allMs.IsKnown:
		return fmt.Sprintf("Scanning %s took %s.", pending, partOfPause(times.pendingMs.Value, p))
	case times.allMs.Value == 0:
		return "Scanning cards took no measurable time."
	case !isLarge(times.allMs.Value, p):
		return fmt.Sprintf("Scanning cards took only %s.", partOfPause(times.allMs.Value, p))
	case !times.pendingMs.IsKnown:
		return fmt.Sprintf("Scanning cards took %s.", partOfPause(times.allMs.Value, p))
	case times.rememberedMs() < negligibleShare*times.allMs.Value:
		return fmt.Sprintf("Scanning cards took %s, nearly all of it for %s.",
			partOfPause(times.allMs.Value, p), pending)
	case times.pendingMs.Value < negligibleShare*times.allMs.Value:
		return fmt.Sprintf("Scanning cards took %s, nearly all of it for cards from remembered sets.",
			partOfPause(times.allMs.Value, p))
	default:
		return fmt.Sprintf("Scanning cards took %s: %s for cards from remembered sets, and %s for %s.",
			partOfPause(times.allMs.Value, p), units.Millis(times.rememberedMs()),
			units.Millis(times.pendingMs.Value), pending)
	}
}

// coarseningsSentence points from a pause to the coarsening that the JVM reported for the whole run.
func coarseningsSentence(count uint64) string {
	return fmt.Sprintf("Remembered sets overflowed %s in this run, which makes pauses scan whole regions. "+
		"This JDK does not log how much of this pause that explains.", units.Plural(count, "time"))
}

// overBudgetSentence sets a pause's dirty cards against G1's budget and, if that is logged, its target.
func overBudgetSentence(c *record.Collection) string {
	text := "G1's budget for the dirty cards was " + units.Millis(c.BudgetMs.Value)
	if c.FullBudgetMs.Value > 0 {
		text = "None of G1's budget of " + units.Millis(c.FullBudgetMs.Value) + " was left for the dirty cards"
	}
	// The budget is for the mean of the threads. That figure is given only if it differs from the one just stated.
	const differs = 1.25
	if c.PendingWallMs.Value > differs*c.PendingCardsMs.Value {
		text += fmt.Sprintf(", and they took the average GC thread %s", units.Millis(c.PendingCardsMs.Value))
	}
	backlog := c.Found.Or(c.LastBacklog)
	if !backlog.IsKnown || !c.Target.IsKnown {
		return text + "."
	}
	found := units.Plural(backlog.Value, "dirty card")
	if c.CountsBuffers {
		found = units.Plural(backlog.Value, "buffer") + " of dirty cards"
	}
	return fmt.Sprintf("%s. The pause found %s, where G1 aimed to leave at most %s.",
		text, found, units.Count(c.Target.Value))
}

// kernelTimeSentences gives the kernel's share of a pause, and what the log shows that bears on it.
func kernelTimeSentences(p *record.Pause) string {
	text := fmt.Sprintf("The kernel used %s of the pause's CPU time (Sys was %s, and User %s). ",
		units.Percent(calc.Divide(p.SysMs.Value, p.CPUMs.Value)), units.Millis(p.SysMs.Value),
		units.Millis(p.CPUMs.Value-p.SysMs.Value))
	const (
		pageFaults = "so the kernel has to supply each page of it at first use. "
		cure       = "-XX:+AlwaysPreTouch, with -Xms equal to -Xmx, does that at start-up instead."
	)
	growthMB := float64(p.HeapGrewMB())
	isUntouched := p.HeapPreTouched.IsKnown && !p.HeapPreTouched.Value
	grew := "The heap grew by " + units.Megabytes(growthMB) + " since the previous pause"
	switch {
	case growthMB > 0 && isUntouched:
		return text + grew + " and is not pre-touched, " + pageFaults + cure
	case growthMB > 0:
		return text + grew + ", and the kernel has to supply the new pages. " + cure
	case isUntouched:
		return text + "The heap is not pre-touched, " + pageFaults + cure
	case p.HeapPreTouched.IsKnown:
		return text + "The heap is pre-touched and did not grow, so look at swapping and transparent huge pages."
	default:
		return text + "The log does not show why. " +
			"The usual reasons are a heap that is not pre-touched, swapping and transparent huge pages."
	}
}

// causeWords has the words for each of [causes.All].
var causeWords = map[*causes.Cause]struct {
	// summary is a clause that suits one pause or many.
	summary string
	// evidence returns a clause with the figures of one interval for which the cause holds.
	evidence func(*record.Interval) string
}{
	causes.Disabled: {"concurrent refinement is switched off", func(*record.Interval) string {
		return "there are no workers to refine cards between pauses"
	}},
	causes.NoTargetYet: {"G1 had not yet measured what a card costs", func(*record.Interval) string {
		return "it starts to refine only after a pause has shown that"
	}},
	causes.BudgetZero: {"the JVM's flags set the budget for dirty cards to 0", func(*record.Interval) string {
		return "any dirty card that a pause finds is over it"
	}},
	causes.HotCardCache: {"the hot card cache used up the budget", func(iv *record.Interval) string {
		c := &iv.Collection
		return fmt.Sprintf("G1 keeps often-dirtied cards there for the pause, and they took %s of a budget of %s",
			units.Millis(c.HotCardsMs.Value), units.Millis(c.FullBudgetMs.Value))
	}},
	causes.Saturated: {"the refinement workers could not keep up", saturationEvidence},
	causes.NoTimeBetweenPauses: {"there was no time between pauses to refine", func(iv *record.Interval) string {
		c := &iv.Collection
		return fmt.Sprintf("the previous pause left about %s, and this one came %s later",
			units.Plural(c.GCMade.Value, "dirty card"), units.Millis(c.BetweenMs()))
	}},
	causes.CameEarly: {"the pause came earlier than G1 predicted", cameEarlyEvidence},
	causes.TargetTooHigh: {"G1 underestimated the time that a card takes", func(iv *record.Interval) string {
		c := &iv.Collection
		return fmt.Sprintf("the pause found about as many as G1 aimed for, yet they took %s times the budget",
			units.Number(c.PendingCardsMs.Value/c.BudgetMs.Value))
	}},
	causes.SweepUnfinished: {"the workers had not finished sweeping the card table", func(iv *record.Interval) string {
		last := &iv.Collection.Decisions.Last
		return fmt.Sprintf("they began %s before the pause, with %s",
			units.Millis(last.ActualMs), someWorkers(last.Wanted, iv.Collection.MaxWorkers))
	}},
	causes.BacklogUnderestimated: {"G1 underestimated how many cards were dirty", func(iv *record.Interval) string {
		last := &iv.Collection.Decisions.Last
		dirty, _, _ := causes.SplitAtLastDecision(&iv.Collection)
		return fmt.Sprintf("%s before the pause it assumed %s, but there were about %s or more",
			units.Millis(last.ActualMs), units.Count(last.Backlog), units.Count(dirty))
	}},
	causes.DirtiedTooLate: {"many cards were dirtied too late for G1 to react", func(iv *record.Interval) string {
		_, late, _ := causes.SplitAtLastDecision(&iv.Collection)
		return fmt.Sprintf("about %s were dirtied in the last %s before the pause",
			units.Count(late), units.Millis(iv.Collection.Decisions.Last.ActualMs))
	}},
	causes.CPUStarved: {"the pause's threads were short of CPU", starvationEvidence},
}

func starvationEvidence(iv *record.Interval) string {
	p := &iv.Pause
	text := fmt.Sprintf("their working time adds up to %s, but they got only %s of CPU time",
		units.Millis(causes.NeededCPUMs(p)), units.Millis(p.CPUMs.Value))
	if p.CPUs.IsKnown && float64(p.Threads.Value) > float64(p.CPUs.Value) {
		text += fmt.Sprintf(", with %s on %s",
			units.Plural(p.Threads.Value, "GC thread"), units.Amount(float64(p.CPUs.Value), "CPU"))
	}
	return text
}

func saturationEvidence(iv *record.Interval) string {
	c := &iv.Collection
	switch use := causes.WorkerUse(c); {
	case use >= causes.BusyShare:
		return fmt.Sprintf("the %s refined for %s of the %s before the pause",
			units.Plural(c.MaxWorkers, "worker"), units.Percent(min(1, use)), units.Millis(c.BetweenMs()))
	case c.Decisions.AllWanted > 0:
		return fmt.Sprintf("G1 needed every worker in %s of its %s before the pause",
			units.Count(c.Decisions.AllWanted), units.Plural(c.Decisions.Count, "check"))
	default:
		return fmt.Sprintf("the pause began with %s still refining", someWorkers(c.RunningWorkers, c.MaxWorkers))
	}
}

func cameEarlyEvidence(iv *record.Interval) string {
	c := &iv.Collection
	d := causes.MistakenDecision(c)
	outcome := "did not check again in time"
	if c.MaxWorkers == 0 || d.Wanted < c.MaxWorkers {
		outcome = "ran " + someWorkers(d.Wanted, c.MaxWorkers)
	}
	return fmt.Sprintf("%s before the pause, G1 expected it in %s, and so %s",
		units.Millis(d.ActualMs), units.Millis(d.PredictedMs), outcome)
}

// someWorkers writes "1 of 4 workers", or just "1 worker" if the total is 0, which means unknown.
func someWorkers(workers, total uint64) string {
	if total == 0 {
		return units.Plural(workers, "worker")
	}
	return units.Count(workers) + " of " + units.Plural(total, "worker")
}
