package diagnose

import (
	"slices"
	"testing"
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// variedRun returns a run whose second segment lasts 100 s, from 60 s on. No two of that segment's figures are
// alike, and its cost is not the whole run's, so a sentence shows which figures went into it.
func variedRun(changes ...logChange) *analysis {
	a := runOfSegments(50, 100)
	t := a.Segments[1]
	t.PausedMs, t.Collections, t.PeakWanted = 13_000, 78, 1
	t.Peak = periods.Peak{Ms: 130, ID: calc.Known[uint64](42)}
	t.Cards = periods.Cards{
		Pauses: 80, PauseLengthMs: 12_000, WithRows: 79, WithPending: 77, WithCost: 76,
		CardsMsAtLeast: 8000, CardsMsAtMost: 8800, PendingWallMs: 6000, PendingCardsMs: 4000,
		Starved: 7, StarvedMs: 900,
	}
	t.Budget = periods.Budget{Count: 75, Ms: 75 * 50, BudgetMs: 75 * 18, OverTwice: 12, FarOver: 10, ExcessMs: 10 * 85}
	t.Stats = periods.Stats{
		Count: 74, ElapsedMs: 98_000, BetweenMs: 87_000, Dirtied: 21e6, GCMade: 7e6,
		Workers: record.Effort{Cards: 24e6, Ms: 60_000}, Mutators: record.Effort{Cards: 6e6, Ms: 9000},
	}
	t.Control = periods.Control{
		WithTarget: 72, OverTarget: 40, UsedAll: 33, Decisions: 1600, AllWanted: 450, Final: 70,
		Saturated: 25, SaturatedBacklog: 25 * 90_000, SaturatedTarget: 25 * 12_000,
	}
	for _, change := range changes {
		change(a)
	}
	judgeSegments(a)
	a.Steady = quietSegment(10, 150) // A sentence that took a figure from the whole run would find none here.
	return a
}

// inSecondSegment changes the varied segment of [variedRun].
func inSecondSegment(change func(*periods.Totals)) logChange {
	return func(a *analysis) { change(a.Segments[1]) }
}

// variedFinding returns a rule's finding for the second segment of a [variedRun].
func variedFinding(a *analysis, r *rule) *finding {
	return &finding{rule: r, segments: a.Segments[1:], scope: a.scopeOf(a.Segments[1:])}
}

// checkDescription checks the title of a rule's finding, and then its evidence.
func checkDescription(t *testing.T, r *rule, a *analysis, patterns ...string) {
	t.Helper()
	d := r.words.describe(a, variedFinding(a, r))
	checkWords(t, r.id, slices.Concat([]string{d.title}, d.evidence), patterns...)
}

// checkCause checks the sentence for a cause that has a share of 37%.
func checkCause(t *testing.T, r *rule, a *analysis, id, pattern string) {
	t.Helper()
	checkText(t, r.id+", "+id, r.words.cause(a, variedFinding(a, r), cause{id, 0.37}), pattern)
}

// The workers have a CPU for 30 s, and wait for one for 20 s.
var withWaitingWorkers = inSecondSegment(func(t *periods.Totals) { setWaiting(t, 0.4) })

const workersWait = "The refinement workers spent 40% of their working time waiting for a CPU, 20 s in all."

func TestAFindingIsGivenItsTimeItsEvidenceAndItsCauses(t *testing.T) {
	a := variedRun()
	f := variedFinding(a, &rule{words: &ruleWords{
		threshold: "The threshold.",
		describe: func(*analysis, *finding) description {
			return description{title: "the title", explanation: "The explanation.", evidence: []string{"Evidence."}}
		},
		cause: func(_ *analysis, _ *finding, c cause) string { return "It is " + c.id + "." },
	}})
	f.causes = []cause{{"this", 1.2}, {"that", 0.12345}}
	var got result.Finding
	a.describeFinding(f, &got)
	checkEqual(t, "finding", got, result.Finding{
		Title: "From 60s on, the title", When: "from 60s on",
		Explanation: "The explanation.", Evidence: []string{"Evidence."}, Threshold: "The threshold.",
		Causes: []result.Cause{
			{ID: "this", Share: 1, Text: "It is this."}, {ID: "that", Share: 0.123, Text: "It is that."},
		},
	})

	check := func(name string, patterns ...string) {
		t.Helper()
		a.describeFinding(f, &got)
		checkWords(t, name, got.Evidence, patterns...)
	}
	f.rule.statesCost = true
	check("no fields are known", "Evidence.")
	blaming(storeTo("next", 0.9))(a)
	check("the fields come first", "Of the cards …, 90% comes from writing to Node.next.", "Evidence.")
	f.rule.statesCost = false
	check("but only with a cost", "Evidence.")
	f.burst = &timeSpan{70, 80}
	f.segments = a.Segments
	check("other times", "Evidence.", "… in one burst, from 70s to 80s.", "This also happens at other times….")
}

func TestEachFindingExplainsItself(t *testing.T) {
	a := variedRun()
	for r, pattern := range map[*rule]string{
		costlyCards:          "A pause must scan two kinds of card….",
		coarseSets:           "A remembered set lists…. When it grows too large….",
		mutatorRefinement:    "When too many dirty cards are waiting…. Those threads cannot….",
		refinementCost:       "Refinement workers scan dirty cards…. The CPU time that they use….",
		gcMadeCards:          "… the GC dirties that card again. This repeats in every pause….",
		workersSaturated:     "The cards that they do not get to are left to pauses….",
		rateDrop:             "Either the workers got less CPU time….",
		refinementDisabled:   "… -XX:G1ConcRefinementThreads=0 or, from JDK 20, with -XX:-G1UseConcRefinement.",
		threadCreationFailed: "The process ran out of threads…. Application threads may fail….",
		obsoleteFlag:         "JDK 20 replaced the refinement zones…. JDK 21 dropped the hot card cache, and JDK 26 ….",
		ignoredYoungSize:     "Up to JDK 25, G1 takes the size … only from the command line….",
	} {
		checkText(t, r.id, r.words.describe(a, variedFinding(a, r)).explanation, pattern)
	}
}

func TestEachRuleStatesTheThresholdsThatItApplies(t *testing.T) {
	for r, pattern := range map[*rule]string{
		costlyCards: "… at least 5% of the time, or makes a third of the pauses miss their goal. Less than half ….",
		overBudget: "In at least 2 pauses, and at least 5% of all pauses, … over twice G1's budget. " +
			"… at least 25% of all the pauses' budgets.",
		coarseSets:        "Up to JDK 17, … at least 25% of the cards that pauses scan.",
		mutatorRefinement: "… at least 0.05 CPUs refining cards. … at least 10% of the cards … at least 0.01 CPUs.",
		refinementCost:    "The refinement workers use at least 10% of the JVM's CPUs.",
		gcMadeCards:       "The GC dirties at least 50% of the cards, and at least 100,000 cards.",
		workersSaturated:  "At least 25% of the pauses found far more dirty cards….",
		rateDrop:          "A worker's rate falls to 60% of what it was…. … for 60 s, or for the last 20% of the run.",

		refinementDisabled:   "The log's header, the recorded flags or G1's own lines show … no refinement workers.",
		threadCreationFailed: "The JVM logged that it could not start a refinement thread. This is always critical.",
		obsoleteFlag:         "The JVM warned on its console that it ignores a flag for cards.",
		ignoredYoungSize:     "Up to JDK 25, a recording shows that NewSize, MaxNewSize or NewRatio was set….",
	} {
		checkText(t, r.id, r.words.threshold, pattern)
	}
}

// Cards take 8,000 ms of 80 pauses, which last 12,000 ms.
func TestWhatIsSaidOfCostlyCards(t *testing.T) {
	const (
		title = "scanning cards takes 100 ms of the average pause, which lasts 150 ms"
		total = "That adds up to 8,000 ms in 80 pauses."
	)
	check := func(change func(*periods.Cards), patterns ...string) {
		t.Helper()
		a := variedRun(inSecondSegment(func(t *periods.Totals) { change(&t.Cards) }))
		checkDescription(t, costlyCards, a, patterns...)
	}
	check(func(c *periods.Cards) { c.WithRows = 0 },
		"scanning just the dirty cards … takes 100 ms of the average pause, which lasts 150 ms", total)
	check(func(c *periods.Cards) { c.PauseLengthMs = 0 }, "scanning cards takes 100 ms of the average pause", total)
	check(func(c *periods.Cards) { c.Pauses, c.CardsMsAtLeast, c.PauseLengthMs = 2, 0.4, 0.6 },
		"scanning cards takes 0.2 ms of the average pause, which lasts 0.3 ms", "That adds up to 0.4 ms in 2 pauses.")

	// Dirty cards hold the pauses up for 6,000 ms.
	check(func(c *periods.Cards) { c.PendingCardsMs = 2001 }, title, total)
	check(func(c *periods.Cards) { c.PendingCardsMs = 2000 }, title, total,
		"A few GC threads … about 3 times as long….")
	check(func(c *periods.Cards) { c.OverGoal, c.Missed = 5, 1 }, title, total,
		"5 of 80 pauses exceed the default pause goal of 200 ms, and in 1 of those, scanning cards….")
	check(func(c *periods.Cards) { c.PendingCardsMs, c.OverGoal, c.Missed = 2000, 5, 1 }, title, total,
		"A few GC threads … about 3 times as long….", "5 of 80 pauses exceed … 200 ms, and in 1 of those….")

	checkDescription(t, costlyCards, variedRun(func(a *analysis) { a.run.Pauses.Count = 1 }),
		"… 100 ms of the average young or mixed pause, which lasts 150 ms", "… 8,000 ms in 80 young or mixed pauses.")

	for id, pattern := range map[string]string{
		"refinement-disabled":    "37% of that time …, since refinement is switched off.",
		"within-budget":          "37% of that time is intended: G1 leaves each pause 18 ms of dirty cards….",
		"over-budget":            "37% of that time is over G1's budget…, which 10 of 80 pauses exceeded by far.",
		"coarse-remembered-sets": "About 37% of that time goes on whole regions….",
		"remembered-sets":        "37% of that time … already refined…. More refinement would not….",
		"frequent-pauses":        "Pauses come only 1,100 ms apart….", // (100,000 - 12,000) / 80
		"cpu-starved":            "In 7 of 80 pauses, the GC's threads had to wait for a CPU.",
	} {
		checkCause(t, costlyCards, variedRun(), id, pattern)
	}
}

func TestWhatIsSaidOfPausesOverTheirBudget(t *testing.T) {
	const (
		title  = "dirty cards take up to 130 ms of a pause, where G1 plans for 18 ms"
		excess = "In 10 of 75 pauses they took over twice the budget, and exceeded it by 85 ms on average."
	)
	checkDescription(t, overBudget, variedRun(), title, excess,
		`They took longest in GC(42). Run "g1refine pauses --gc 42" ….`)
	withoutID := inSecondSegment(func(t *periods.Totals) { t.Peak.ID = calc.Optional[uint64]{} })
	checkDescription(t, overBudget, variedRun(withoutID), title, excess)

	a := variedRun()
	f := variedFinding(a, overBudget)
	const explanation = "G1 tries to refine enough cards…. A pause must scan all that are left…."
	checkText(t, "no cause", overBudgetWords.describe(a, f).explanation, explanation+" The log does not show why….")
	f.causes = []cause{{"budget-zero", 1}}
	checkText(t, "a cause", overBudgetWords.describe(a, f).explanation, explanation)

	byCause := &a.Segments[1].Budget.ByCause
	byCause[slices.Index(causes.All[:], causes.Saturated)].FarOver = 10
	byCause[slices.Index(causes.All[:], causes.CameEarly)].FarOver = 4
	checkCause(t, overBudget, a, "workers-saturated", "In all 10 pauses …, the refinement workers could not keep up.")
	checkCause(t, overBudget, a, "gc-came-early", "In 4 of the 10 pauses …, the pause came earlier than G1 predicted.")
}

func TestWhatIsSaidOfCoarseRememberedSets(t *testing.T) {
	const title, share = "remembered sets have overflowed…", "Coarsening explains about 40% of the cards…."
	a := variedRun(inSecondSegment(func(t *periods.Totals) { setCoarse(t, 0.4) }))
	checkDescription(t, coarseSets, a, title, share)
	a.run.Cost.Coarsenings = new(uint64(0))
	checkDescription(t, coarseSets, a, title, share)
	a.run.Cost.Coarsenings = new(uint64(1))
	checkDescription(t, coarseSets, a, title, share, "The JVM counted 1 coarsening in the whole run.")
}

// Application threads refine for 9 s of the 100 s.
func TestWhatIsSaidOfApplicationThreadsThatRefine(t *testing.T) {
	const (
		title = "application threads spend 0.09 CPUs refining cards"
		cards = "They refined 6,000,000 of the 30,000,000 cards that were refined (20%), which took them 9,000 ms."
		peak  = "At the peak, G1 asked for 1 of 2 workers."
	)
	decisions := func(count float64) logChange {
		return inSecondSegment(func(t *periods.Totals) {
			t.Control.Decisions, t.Control.AllWanted = count, min(count, t.Control.AllWanted)
		})
	}
	checkDescription(t, mutatorRefinement, variedRun(decisions(1)), title, cards, peak)
	checkDescription(t, mutatorRefinement, variedRun(decisions(0)), title, cards)
	neverWantedAll := inSecondSegment(func(t *periods.Totals) { t.Control.AllWanted = 0 })
	checkDescription(t, mutatorRefinement, variedRun(neverWantedAll), title, cards, peak)
	summarised := func(a *analysis) {
		a.scale.ApplicationThreads = calc.Known(0.07)
		a.SummarisedCards, a.SummarisedMutatorCards = calc.Known[uint64](5000), calc.Known[uint64](1500)
		a.run.Stats = &result.Stats{MutatorShare: new(0.3)}
	}
	checkDescription(t, mutatorRefinement, variedRun(noApplication, summarised),
		"application threads spend about 0.07 CPUs refining cards",
		"By the JVM's summary they refined up to 1,500 cards …, which is 30% of all. … their time is estimated….")

	check := func(id, pattern string, changes ...logChange) {
		t.Helper()
		checkCause(t, mutatorRefinement, variedRun(changes...), id, pattern)
	}
	check("refinement-disabled", "There are no refinement workers….")
	check("cpu-starved", workersWait, withWaitingWorkers)
	check("final-stretch", "Up to 37% of their refining comes just before pauses: … within 50 ms.")
	check("workers-saturated", "…: G1 needed all of them in 450 of its 1,600 checks.")
	check("workers-saturated", "…: G1 needed all of them in 1 of its 1 check.", decisions(1))
	check("workers-saturated", "…: G1 needed all of them in 0 of its 1,600 checks.", neverWantedAll)
	check("workers-saturated", "…: all of them were busy before 33 of 78 pauses.", decisions(0))
}

// The JVM's totals give the application threads' time even then, but there is no length of time to divide it by.
func TestWithoutAClockApplicationThreadsAreDescribedByTheirShareOfTheCards(t *testing.T) {
	a := variedRun()
	f := variedFinding(a, mutatorRefinement)
	f.cost.ApplicationShare = nil
	checkEqual(t, "title", mutatorRefinementWords.describe(a, f).title, "application threads refine 20% of the cards")
}

// The workers refine 24,000,000 cards in 60 s, out of the segment's 100 s.
func TestWhatIsSaidOfCostlyWorkers(t *testing.T) {
	const (
		title   = "refinement workers use or wait for 0.60 CPUs (of 4)"
		rate    = "Together they refine 240,000 cards a second."
		elapsed = "The figure is elapsed time…."
		budget  = "The dirty cards that they leave take 50 ms of the average pause, against G1's budget of 18 ms."
	)
	check := func(change logChange, patterns ...string) {
		t.Helper()
		checkDescription(t, refinementCost, variedRun(change), patterns...)
	}
	withBudget := func(b periods.Budget) logChange { return inSecondSegment(func(t *periods.Totals) { t.Budget = b }) }
	withWork := func(e record.Effort) logChange {
		return inSecondSegment(func(t *periods.Totals) { t.Stats.Workers = e })
	}
	checkDescription(t, refinementCost, variedRun(), title, rate, elapsed, budget)
	check(withWaitingWorkers,
		"refinement workers use 0.30 CPUs (of 4)", rate, "The figure is measured CPU time.", budget)
	check(func(a *analysis) { a.run.Total.CardsEstimated = true }, title, elapsed, budget)
	check(withWork(record.Effort{Cards: 200}), "… 0 CPUs (of 4)", elapsed, budget)
	check(withWork(record.Effort{Cards: 200, Ms: 0.5}), "… <0.01 CPUs (of 4)", "… 2 cards a second.", elapsed, budget)
	check(withBudget(periods.Budget{Count: 75, Ms: 3000}), title, rate, elapsed)
	check(withBudget(periods.Budget{Count: 1, Ms: 3, BudgetMs: 0.5}), title, rate, elapsed,
		"… take 3 ms of the average pause, against G1's budget of 0.5 ms.")

	a := variedRun()
	checkCause(t, refinementCost, a, "application-stores", "…. The application dirties about 37% of them….")
	checkCause(t, refinementCost, a, "gc-made-cards", "The GC dirties cards itself (about 37% of them)….")
	a.run.Design = result.DesignSweeps
	checkCause(t, refinementCost, a, "gc-made-cards", "The GC dirties cards itself (37% of them)….")
	checkCause(t, refinementCost, a, "sweep-overhead", "37% of the workers' time goes on passing over clean cards….")
}

func TestWhatIsSaidOfCardsThatTheGCDirties(t *testing.T) {
	checkDescription(t, gcMadeCards, variedRun(), "the GC itself dirties about 25% of the cards",
		"The application dirtied 21,000,000 cards, and the GC 7,000,000.")
}

func TestWhatIsSaidOfSaturatedWorkers(t *testing.T) {
	const (
		title   = "the refinement workers cannot keep up…"
		backlog = "Those pauses found 90,000 dirty cards on average, where G1 aimed to leave at most 12,000."
	)
	checkDescription(t, workersSaturated, variedRun(), title, backlog)
	inBuffers := func(a *analysis) { a.run.Backlog = &result.Backlog{Unit: new("buffers")} }
	checkDescription(t, workersSaturated, variedRun(inBuffers), title,
		"… 23,040,000 dirty cards on average, … at most 3,072,000.") // 256 cards in a buffer

	// The two workers refine for 30 s of their 200 s.
	idle := variedRun(inSecondSegment(func(t *periods.Totals) { t.Stats.Workers.Ms = 30_000 }))
	checkDescription(t, workersSaturated, idle, "G1 wants more refinement workers than there are", backlog)
	checkText(t, "idle", workersSaturatedWords.describe(idle, variedFinding(idle, workersSaturated)).explanation,
		"G1 then hands the cards to application threads, so the workers refine for only 15% of the time.")

	checkCause(t, workersSaturated, variedRun(), "workers-saturated", "25 of 72 pauses found too many dirty cards….")
	checkCause(t, workersSaturated, variedRun(withWaitingWorkers), "cpu-starved", workersWait)
	summarised := func(a *analysis) { a.scale.CPUPerBusy = calc.Known(0.45) }
	checkCause(t, workersSaturated, variedRun(summarised), "cpu-starved",
		"… 55% of their working time waiting for a CPU.")
}

// The workers first refine 9,000,000 cards in 10 s, with 9 s of CPU time. Then 24,000,000 take 60 s, with 30 s of it.
func TestWhatIsSaidOfAFallingRate(t *testing.T) {
	a := variedRun(withWaitingWorkers, func(a *analysis) {
		a.Segments[0].Stats.Workers = record.Effort{Cards: 9e6, Ms: 10_000}
		a.Segments[0].CPU = record.CPU{ElapsedMs: 50_000, RefinementMs: 9000}
	})
	checkDescription(t, rateDrop, a,
		"a worker refines only 400 cards/ms, down from an earlier average of 900", "The lower rate held for 100 s.")
	checkCause(t, rateDrop, a, "harder-cards", "Each card takes more work: … 1,000 cards before, and then 800.")
	checkCause(t, rateDrop, a, "cpu-starved", workersWait)
}

func TestWhatIsSaidOfAFaultySetUp(t *testing.T) {
	checkDescription(t, refinementDisabled, variedRun(refinementOff),
		"concurrent refinement is switched off", "A flag.")
	checkCause(t, refinementDisabled, variedRun(), "refinement-disabled", "There are no workers….")

	const title, count = "the JVM could not start a refinement thread", "The JVM logged 3 such failures."
	failing := func(a *analysis) {
		a.ThreadFailures = record.Occurrences{Count: 3, From: 12 * time.Second, To: 15 * time.Second}
	}
	checkDescription(t, threadCreationFailed, variedRun(failing), title, count, "The first was at 12s.")
	checkDescription(t, threadCreationFailed, variedRun(failing, noClock), title, count)

	obsolete := ignoring("G1ConcRefinementGreenZone", "UseBiasedLocking", "G1ConcRSHotCardLimit")
	checkDescription(t, obsoleteFlag, variedRun(obsolete),
		"the JVM ignores G1ConcRefinementGreenZone and G1ConcRSHotCardLimit", "The JVM printed a warning….")
	checkDescription(t, ignoredYoungSize, variedRun(setFrom("environment", "NewSize", "NewRatio")),
		"G1 ignores NewSize and NewRatio", `… origin of NewSize as "environment".`, `… of NewRatio as "environment".`)
}
