package diagnose

import (
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// This file has every sentence of the findings.

// ruleWords is what a rule says.
type ruleWords struct {
	// threshold states when the rule holds. The manual's table of findings is made from it.
	threshold string
	// describe returns the finding's own words.
	describe func(*analysis, *finding) description
	// cause returns the sentence for one of the finding's causes. It is nil for a rule without causes.
	cause func(*analysis, *finding, cause) string
}

// description is a finding in words.
type description struct {
	// title is a clause with no capital and no full stop, since the finding's period may go before it.
	title       string
	explanation string
	evidence    []string
}

// addEvidence formats one more sentence of evidence.
func (d *description) addEvidence(format string, figures ...any) {
	d.evidence = append(d.evidence, fmt.Sprintf(format, figures...))
}

// describeFinding fills in the words of a finding's result.
func (a *analysis) describeFinding(f *finding, out *result.Finding) {
	words := f.rule.words
	d := words.describe(a, f)
	if fields := a.fieldsSentence(); fields != "" && f.rule.statesCost {
		d.evidence = slices.Insert(d.evidence, 0, fields)
	}
	if f.burst != nil {
		d.addEvidence("Most of this came in one burst, %s.", a.spanPhrase(*f.burst))
	}
	if len(f.segments) > len(f.covered) {
		d.addEvidence("This also happens at other times, where it does not need attention.")
	}
	out.Title = capitalized(a.inScope(&f.scope, d.title))
	out.When = a.scopePhrase(&f.scope)
	out.Explanation, out.Evidence, out.Threshold = d.explanation, d.evidence, words.threshold
	out.Causes = make([]result.Cause, len(f.causes))
	for i, c := range f.causes {
		out.Causes[i] = result.Cause{ID: c.id, Share: calc.Round(min(1, c.share), 3), Text: words.cause(a, f, c)}
	}
}

// somePauses writes a count of pauses out of a total, as in "3 of 20 pauses".
func somePauses(count, total float64) string {
	return units.Count(count) + " of " + units.Plural(total, "pause")
}

var costlyCardsWords = &ruleWords{
	threshold: fmt.Sprintf("Scanning cards in GC pauses takes at least %s of the time, or makes a third of the "+
		"pauses miss their goal. Less than half of that time is far over G1's budget for dirty cards.",
		units.Percent(periods.Thresholds[periods.PauseTime])),
	describe: func(a *analysis, f *finding) description {
		c := &f.totals.Cards
		cards := "scanning cards"
		if !c.HasRows() {
			cards = "scanning just the dirty cards that were not yet refined"
		}
		d := description{
			title: fmt.Sprintf("%s takes %s of the average %s",
				cards, units.Millis(c.CardsMsAtLeast/c.Pauses), a.pauseNoun()),
			explanation: "A pause must scan two kinds of card: dirty cards that refinement has not reached yet, " +
				"and cards in remembered sets, which refinement found to point into the memory being collected.",
		}
		if c.PauseLengthMs > 0 {
			d.title += ", which lasts " + units.Millis(c.PauseLengthMs/c.Pauses)
		}
		d.addEvidence("That adds up to %s in %s.",
			units.Millis(c.CardsMsAtLeast), units.Plural(c.Pauses, a.pauseNoun()))
		if factor := unevenness(f.totals); factor >= minUnevenness {
			d.addEvidence("A few GC threads do most of the scanning while the others wait, so it adds about %s "+
				"times as long to a pause as the average thread spends on it.", units.Whole(factor))
		}
		if c.Missed > 0 {
			d.addEvidence("%s", units.Sentence(a.costClause(periods.Goal, &f.scope)))
		}
		return d
	},
	cause: func(_ *analysis, f *finding, c cause) string {
		t, share := f.totals, units.Percent(c.share)
		switch c.id {
		case causes.Disabled.ID:
			return share + " of that time goes on dirty cards that nothing refines, since refinement is switched off."
		case withinBudgetID:
			return fmt.Sprintf("%s of that time is intended: G1 leaves each pause %s of dirty cards to scan, "+
				"which is its budget.", share, units.Millis(t.Budget.MeanBudgetMs()))
		case overBudgetID:
			return fmt.Sprintf("%s of that time is over G1's budget for dirty cards, which %s exceeded by far.",
				share, somePauses(t.Budget.FarOver, t.Cards.Pauses))
		case coarseSetsID:
			return "About " + share + " of that time goes on whole regions of the heap, " +
				"which pauses must scan because remembered sets have overflowed."
		case rememberedSetsID:
			return share + " of that time goes on cards that are already refined but still point to objects that " +
				"the pause moves. More refinement would not remove them."
		case frequentPausesID:
			return fmt.Sprintf("Pauses come only %s apart, which leaves no time to refine cards between them.",
				units.Millis(meanGapMs(t)))
		default:
			return fmt.Sprintf("In %s, the GC's threads had to wait for a CPU.",
				somePauses(t.Cards.Starved, t.Cards.Pauses))
		}
	},
}

var overBudgetWords = &ruleWords{
	threshold: fmt.Sprintf("In at least %d pauses, and at least %s of all pauses, dirty cards take over twice G1's "+
		"budget. The time by which they exceed it adds up to at least %s of all the pauses' budgets.",
		minFarOverPauses, units.Percent(minFarOverShare), units.Percent(minExcessShare)),
	describe: func(_ *analysis, f *finding) description {
		t, b := f.totals, &f.totals.Budget
		d := description{
			title: fmt.Sprintf("dirty cards take up to %s of a pause, where G1 plans for %s",
				units.Millis(t.Peak.Ms), units.Millis(b.MeanBudgetMs())),
			explanation: "G1 tries to refine enough cards between pauses for the rest to fit a time budget. " +
				"A pause must scan all that are left, however long that takes.",
		}
		if len(f.causes) == 0 {
			d.explanation += " The log does not show why so many were left."
		}
		d.addEvidence("In %s they took over twice the budget, and exceeded it by %s on average.",
			somePauses(b.FarOver, b.Count), units.Millis(b.ExcessMs/b.FarOver))
		if t.Peak.ID.IsKnown {
			d.addEvidence(`They took longest in GC(%d). Run "g1refine pauses --gc %[1]d" for that pause's details.`,
				t.Peak.ID.Value)
		}
		return d
	},
	cause: func(_ *analysis, f *finding, c cause) string {
		b := &f.totals.Budget
		i := slices.IndexFunc(causes.All[:], func(known *causes.Cause) bool { return known.ID == c.id })
		howMany := units.Count(b.ByCause[i].FarOver) + " of the"
		if b.ByCause[i].FarOver == b.FarOver {
			howMany = "all"
		}
		return fmt.Sprintf("In %s %s where dirty cards took over twice the planned time, %s.",
			howMany, units.Plural(b.FarOver, "pause"), causeWords[causes.All[i]].summary)
	},
}

var coarseSetsWords = &ruleWords{
	threshold: fmt.Sprintf("Up to JDK 17, coarsened remembered sets explain at least %s of the cards that pauses scan.",
		units.Percent(periods.LargeCoarseShare)),
	describe: func(a *analysis, f *finding) description {
		d := description{
			title: "remembered sets have overflowed, so pauses scan whole regions of the heap",
			explanation: "A remembered set lists the cards that point into one region. When it grows too large, G1 " +
				"coarsens it: it notes only which regions hold such cards, and a pause must scan all of each.",
		}
		d.addEvidence("Coarsening explains about %s of the cards that pauses scanned.",
			units.Percent(a.coarseShare(f.totals)))
		if count := a.run.Cost.Coarsenings; count != nil && *count > 0 {
			d.addEvidence("The JVM counted %s in the whole run.", units.Plural(*count, "coarsening"))
		}
		return d
	},
}

var mutatorRefinementWords = &ruleWords{
	threshold: fmt.Sprintf("Application threads spend at least %s refining cards. Below that, it is only noted if "+
		"they refine at least %s of the cards and spend at least %s.",
		units.CPUs(periods.Thresholds[periods.Application]),
		units.Percent(minMutatorShare), units.CPUs(minMutatorCPUs)),
	describe: func(a *analysis, f *finding) description {
		d := description{
			title: a.costClause(periods.Application, &f.scope),
			explanation: "When too many dirty cards are waiting, G1 makes the threads that dirty them refine some " +
				"too. Those threads cannot do the application's work meanwhile.",
		}
		if !a.scale.LogsApplication {
			d.addEvidence("By the JVM's summary they refined up to %s in the whole run, which is %s of all. "+
				"It does not say when, so their time is estimated from the workers' rate.",
				units.Plural(a.SummarisedMutatorCards.Value, "card"), units.Maybe(a.run.MutatorShare(), units.Percent))
			return d
		}
		stats := &f.totals.Stats
		if f.cost.ApplicationShare == nil {
			d.title = "application threads refine " + units.Percent(stats.MutatorShare()) + " of the cards"
		}
		d.addEvidence("They refined %s of the %s cards that were refined (%s), which took them %s.",
			units.Count(stats.Mutators.Cards), units.Count(stats.Mutators.Cards+stats.Workers.Cards),
			units.Percent(stats.MutatorShare()), units.Millis(stats.Mutators.Ms))
		if f.totals.Control.Decisions > 0 {
			d.addEvidence("At the peak, G1 asked for %s.",
				someWorkers(f.totals.PeakWanted, uint64(a.maxWorkers())))
		}
		return d
	},
	cause: func(a *analysis, f *finding, c cause) string {
		control := &f.totals.Control
		switch {
		case c.id == causes.Disabled.ID:
			return "There are no refinement workers, so application threads do their work."
		case c.id == causes.CPUStarved.ID:
			return a.workersWaitSentence(f.totals)
		case c.id == finalStretchID:
			return fmt.Sprintf("Up to %s of their refining comes just before pauses: G1 makes application threads "+
				"help whenever it expects a pause within 50 ms.", units.Percent(c.share))
		case control.Decisions > 0:
			return fmt.Sprintf("The refinement workers cannot keep up alone: G1 needed all of them in %s of its %s.",
				units.Count(control.AllWanted), units.Plural(control.Decisions, "check"))
		default:
			return fmt.Sprintf("The refinement workers cannot keep up alone: all of them were busy before %s.",
				somePauses(control.UsedAll, f.totals.Collections))
		}
	},
}

// workersWaitSentence says how long the workers waited for a CPU.
func (a *analysis) workersWaitSentence(t *periods.Totals) string {
	text := "The refinement workers spent " + units.Percent(a.waitShare(t)) + " of their working time waiting for a CPU"
	if t.IsSampled() {
		text += ", " + units.Duration(t.CPU.WaitMs/1000) + " in all"
	}
	return text + "."
}

var refinementCostWords = &ruleWords{
	threshold: fmt.Sprintf("The refinement workers use at least %s of the JVM's CPUs.",
		units.Percent(periods.Thresholds[periods.Workers])),
	describe: func(a *analysis, f *finding) description {
		t := f.totals
		d := description{
			title: a.costClause(periods.Workers, &f.scope),
			explanation: "Refinement workers scan dirty cards while the application runs, to keep pauses short. " +
				"The CPU time that they use is not available to the application.",
		}
		if work := t.Work(); work.Ms > 0 && !a.run.Total.CardsEstimated {
			d.addEvidence("Together they refine %s cards a second.", units.Count(work.Rate()*t.BusyThreads()*1000))
		}
		if f.cost.WorkersMeasured {
			d.addEvidence("The figure is measured CPU time.")
		} else {
			d.addEvidence("The figure is elapsed time, so it includes any time that they waited for a CPU.")
		}
		if t.Budget.BudgetMs > 0 {
			d.addEvidence("The dirty cards that they leave take %s of the average pause, against G1's budget of %s.",
				units.Millis(t.Budget.Ms/t.Budget.Count), units.Millis(t.Budget.MeanBudgetMs()))
		}
		return d
	},
	cause: func(a *analysis, _ *finding, c cause) string {
		switch c.id {
		case applicationStoresID:
			return "The workers have many cards to scan. The application dirties " + a.shareOfDirtied(c.share) +
				" of them by storing references, and the GC dirties the rest."
		case gcMadeCardsID:
			return "The GC dirties cards itself (" + a.shareOfDirtied(c.share) + " of them) " +
				"when it moves objects that old objects point to."
		default:
			return units.Percent(c.share) +
				" of the workers' time goes on passing over clean cards to find the dirty ones."
		}
	},
}

// shareOfDirtied writes a share of the dirtied cards, which is an estimate before JDK 26.
func (a *analysis) shareOfDirtied(share float64) string {
	if a.run.Design == result.DesignSweeps {
		return units.Percent(share)
	}
	return "about " + units.Percent(share)
}

var gcMadeCardsWords = &ruleWords{
	threshold: fmt.Sprintf("The GC dirties at least %s of the cards, and at least %s cards.",
		units.Percent(minGCMadeShare), units.Count(minGCMadeCards)),
	describe: func(a *analysis, f *finding) description {
		stats := &f.totals.Stats
		d := description{
			title: "the GC itself dirties " + a.shareOfDirtied(stats.GCMadeShare()) + " of the cards",
			explanation: "When the application has stored a young object in an old one, and the young one survives a " +
				"pause, the GC dirties that card again. This repeats in every pause, until the young object is " +
				"promoted to the old generation.",
		}
		d.addEvidence("The application dirtied %s cards, and the GC %s.",
			units.Count(stats.Dirtied), units.Count(stats.GCMade))
		return d
	},
}

var workersSaturatedWords = &ruleWords{
	threshold: fmt.Sprintf("At least %s of the pauses found far more dirty cards than G1 aimed for, although every "+
		"worker had been busy or asked for.", units.Percent(minSaturatedShare)),
	describe: func(a *analysis, f *finding) description {
		t, c := f.totals, &f.totals.Control
		d := description{
			title:       "the refinement workers cannot keep up with the dirty cards",
			explanation: "The cards that they do not get to are left to pauses, or to application threads.",
		}
		if a.areWorkersWantedButIdle(t) {
			d.title = "G1 wants more refinement workers than there are"
			d.explanation = fmt.Sprintf("G1 then hands the cards to application threads, so the workers refine "+
				"for only %s of the time.", units.Percent(t.BusyThreads()/a.maxWorkers()))
		}
		cardsPerPause := a.run.CardsPerUnit() / c.Saturated
		d.addEvidence("Those pauses found %s dirty cards on average, where G1 aimed to leave at most %s.",
			units.Count(cardsPerPause*c.SaturatedBacklog), units.Count(cardsPerPause*c.SaturatedTarget))
		return d
	},
	cause: func(a *analysis, f *finding, c cause) string {
		if c.id == causes.CPUStarved.ID {
			return a.workersWaitSentence(f.totals)
		}
		control := &f.totals.Control
		return fmt.Sprintf("%s found too many dirty cards, although every worker had been busy or asked for.",
			somePauses(control.Saturated, control.WithTarget))
	},
}

var rateDropWords = &ruleWords{
	threshold: fmt.Sprintf("A worker's rate falls to %s of what it was, or less. It stays there for %d s, or for "+
		"the last %s of the run.", units.Percent(periods.RateDrop), minDropSeconds, units.Percent(minDropShare)),
	describe: func(a *analysis, f *finding) description {
		t := f.totals
		d := description{
			title: fmt.Sprintf("a worker refines only %s cards/ms, down from an earlier average of %s",
				units.Whole(t.Work().Rate()), units.Whole(a.beforeDrop(t).Work().Rate())),
			explanation: "Either the workers got less CPU time, or each card took more of it.",
		}
		d.addEvidence("The lower rate held for %s.", units.Duration(t.Seconds))
		return d
	},
	cause: func(a *analysis, f *finding, c cause) string {
		if c.id == causes.CPUStarved.ID {
			return a.workersWaitSentence(f.totals)
		}
		return fmt.Sprintf("Each card takes more work: a millisecond of CPU time refined %s cards before, and then %s.",
			units.Whole(cardsPerCPUMs(a.beforeDrop(f.totals))), units.Whole(cardsPerCPUMs(f.totals)))
	},
}

var refinementDisabledWords = &ruleWords{
	threshold: "The log's header, the recorded flags or G1's own lines show that there are no refinement workers.",
	describe: func(a *analysis, _ *finding) description {
		return description{
			title: "concurrent refinement is switched off",
			explanation: "The JVM was started with -XX:G1ConcRefinementThreads=0 or, from JDK 20, " +
				"with -XX:-G1UseConcRefinement.",
			evidence: []string{units.Sentence(a.DisabledBy)},
		}
	},
	cause: func(*analysis, *finding, cause) string {
		return "There are no workers, so every dirty card is left to pauses or to application threads."
	},
}

var threadCreationFailedWords = &ruleWords{
	threshold: "The JVM logged that it could not start a refinement thread. This is always critical.",
	describe: func(a *analysis, _ *finding) description {
		d := description{
			title: "the JVM could not start a refinement thread",
			explanation: "The process ran out of threads or of native memory. " +
				"Application threads may fail to start too.",
		}
		d.addEvidence("The JVM logged %s.", units.Plural(a.ThreadFailures.Count, "such failure"))
		if a.hasClock() {
			d.addEvidence("The first was at %s.", units.Uptime(a.ThreadFailures.From.Seconds()))
		}
		return d
	},
}

var obsoleteFlagWords = &ruleWords{
	threshold: "The JVM warned on its console that it ignores a flag for cards.",
	describe: func(a *analysis, _ *finding) description {
		return description{
			title: "the JVM ignores " + units.List(a.obsoleteFlags()),
			explanation: "JDK 20 replaced the refinement zones with G1RSetUpdatingPauseTimePercent. " +
				"JDK 21 dropped the hot card cache, and JDK 26 the card buffers.",
			evidence: []string{"The JVM printed a warning as it started."},
		}
	},
}

var ignoredYoungSizeWords = &ruleWords{
	threshold: "Up to JDK 25, a recording shows that NewSize, MaxNewSize or NewRatio was set somewhere " +
		"other than the command line, such as in JAVA_TOOL_OPTIONS.",
	describe: func(a *analysis, _ *finding) description {
		d := description{
			title: "G1 ignores " + a.ignoredSizeFlags(),
			explanation: "Up to JDK 25, G1 takes the size of the young generation only from the command line, " +
				"and not from a variable such as JAVA_TOOL_OPTIONS.",
		}
		for _, name := range a.flags.Ignored() {
			d.addEvidence("The JVM gives the origin of %s as %q.", name, a.flags.Origin(name))
		}
		return d
	},
}

// ignoredSizeFlags lists the flags for the young generation that G1 does not heed.
func (a *analysis) ignoredSizeFlags() string {
	var names []string
	for _, name := range a.flags.Ignored() {
		names = append(names, string(name))
	}
	return units.List(names)
}
