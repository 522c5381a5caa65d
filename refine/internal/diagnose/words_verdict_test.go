package diagnose

import (
	"fmt"
	"testing"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/result"
)

const costsLittle = "Card processing costs the application little."

func TestAHealthyVerdictSaysWhatQualifiesIt(t *testing.T) {
	const afterStartup = "After start-up, card processing costs the application little."
	for _, c := range []struct {
		verdict verdict
		want    string
	}{
		{verdict{}, costsLittle},
		{verdict{fillsPauses: true}, costsLittle + " Cards are a large share of its GC pauses…."},
		{verdict{isOverOnlyBriefly: true, fillsPauses: true}, afterStartup},
		{verdict{restsOnAssumedGoal: true}, costsLittle + " This assumes the default pause goal of 200 ms…."},
		{verdict{hasOtherLongPauses: true}, costsLittle + ` GC pauses do take 45% …. Run "g1refine pauses" ….`},
		{verdict{hasOtherLongPauses: true, fullGCShare: 0.2}, costsLittle + " … Full GCs: they take 20% …."},
	} {
		a := runOfSegments(100)
		a.run.Pauses.PausedShare = new(0.45)
		c.verdict.Verdict = result.VerdictHealthy
		checkText(t, "verdict", a.verdictSentences(&c.verdict), c.want)
	}
}

func TestAFaultIsStatedByItsTitle(t *testing.T) {
	v := &verdict{Verdict: result.VerdictAttention, fault: &finding{rule: threadCreationFailed}}
	checkText(t, "fault", runOfSegments(100).verdictSentences(v), "The JVM could not start a refinement thread.")
}

func TestAnUnknownVerdictSaysWhatIsMissingAndMentionsGaps(t *testing.T) {
	check := func(missing lack, pattern string, changes ...logChange) {
		t.Helper()
		a := runOfSegments(100)
		for _, change := range changes {
			change(a)
		}
		checkText(t, "verdict", a.verdictSentences(&verdict{Verdict: result.VerdictUnknown, lack: missing}), pattern)
	}
	const (
		noCPUs  = "The refinement workers are busy…. Give their number with --cpus N."
		rest    = ", so the figures cover only what is left."
		oneGap  = " Lines are missing from the log in 1 place"
		cutTest = " The log is truncated: jtreg cut the middle out of this test's output"
	)
	under := func(harness string) logChange {
		return func(a *analysis) { a.run.Test = &result.Test{Harness: harness} }
	}
	droppedByJVM := func(a *analysis) { a.run.LostLines = new(uint64(70)) }
	check(lacksCPUs, noCPUs)
	check(lacksCPUs, noCPUs+oneGap+rest, withGap)
	check(lacksCPUs, noCPUs+oneGap+rest, withGap, under("jmh"))
	check(lacksCPUs, noCPUs+cutTest+rest, withGap, under("jtreg"))
	check(lacksCPUs, noCPUs+oneGap+rest, withGap, under("jtreg"), droppedByJVM)
	check(lacksLostLines, "Lines are missing from the log in 3 places, and too little is left…. Take the log….",
		func(a *analysis) { a.run.Gaps = 3 })
}

// The segments end at 110, 210 and 310 s. Application threads are at four times their threshold in the second.
func TestTroubleIsStatedByItsWorstPartAndThenByOneThatLastsLonger(t *testing.T) {
	const (
		worst   = "From 110s to 210s, application threads spend 0.20 CPUs refining cards."
		workers = "refinement workers use or wait for 0.80 CPUs (of 4)."
	)
	for _, c := range []struct {
		workersOverIn []int
		want          string
	}{
		{nil, worst},
		{[]int{0}, worst + " The trouble begins earlier: from 1s to 110s, " + workers},
		{[]int{1, 2}, worst + " The trouble lasts longer than that: from 110s on, " + workers},
		{[]int{0, 1, 2}, worst + " The trouble begins earlier: over the whole run, " + workers},
	} {
		a := runOfSegments(100, 100, 100)
		setWeight(a.Startup, periods.Workers, 2)
		setWeight(a.Segments[1], periods.Application, 4)
		for _, i := range c.workersOverIn {
			setWeight(a.Segments[i], periods.Workers, 2)
		}
		judgeSegments(a)
		v := a.judgeRun(nil)
		checkText(t, "trouble", a.verdictSentences(&v), c.want)

		blaming(storeTo("next", 0.9))(a)
		checkText(t, "with fields", a.verdictSentences(&v), c.want+" Of the cards …, 90% … Node.next.")

		v.outlier = quietSecond(49)
		checkText(t, "with an outlier", a.verdictSentences(&v),
			c.want+" Cards also slow the longest pause (20 ms at 50s)…. Of the cards …, 90% … Node.next.")
	}
}

func TestOnlyTheFieldThatDirtiesTheMostCardsIsNamed(t *testing.T) {
	inferred := storeTo("next", 0.6)
	inferred.IsInferred = true
	owned := storeTo("value", 0.6)
	owned.Owners = []result.Owner{{Class: "Cache", Field: "entries", Share: 1}}
	for want, store := range map[string]result.Store{
		"60% comes from writing to Node.next.":                                storeTo("next", 0.6),
		"60% probably comes from writing to Node.next.":                       inferred,
		"60% comes from writing to the collection or array in Cache.entries.": owned,
	} {
		a := runOfSegments(100)
		blaming(store, storeTo("other", 0.3))(a)
		checkText(t, "fields", a.fieldsSentence(), "Of the cards that the application dirties, "+want)
	}
}

func TestAPeriodGivesTheReasonForItsVerdict(t *testing.T) {
	costly := result.Cost{StoppedShare: new(0.08), ApplicationShare: new(0.09)}
	for _, c := range []struct {
		period result.Period
		want   string
	}{
		{result.Period{Verdict: result.VerdictUnknown, IsStartup: true}, "Start-up is not judged."},
		{result.Period{Verdict: result.VerdictUnknown, Cost: costly}, "The log shows too little…."},
		{result.Period{Verdict: result.VerdictHealthy, Cost: costly}, "The cost … is high for too short a time…."},
		{result.Period{Verdict: result.VerdictHealthy}, costsLittle},
		{
			result.Period{Verdict: result.VerdictAttention, Cost: costly},
			"Application threads spend 0.09 CPUs refining cards. Scanning cards in GC pauses takes 8% of the time.",
		},
	} {
		a := runOfSegments(100)
		over := []periods.Part{periods.Application, periods.PauseTime}
		checkText(t, "period", a.periodSentence(&c.period, a.Steady, over), c.want)
	}
}

func TestTheTimeInPausesIsALowerBoundWithoutRows(t *testing.T) {
	a := runOfSegments(100)
	s := &scope{totals: a.Steady, cost: result.Cost{StoppedShare: new(0.08), StoppedShareAtMost: new(0.2)}}
	checkText(t, "a part of the run", a.costClause(periods.PauseTime, s), "scanning cards … takes 8% of the time")
	s.isWholeRun = true
	checkText(t, "the whole run", a.costClause(periods.PauseTime, s), "… takes 8% of the run's time")
	noRows(a)
	checkText(t, "no rows", a.costClause(periods.PauseTime, s), "… takes at least 8% of the run's time")
}

func TestMissedGoalsSayWhereTheGoalComesFromAndWhichPausesCount(t *testing.T) {
	check := func(pattern string, changes ...logChange) {
		t.Helper()
		a := runOfSegments(100)
		a.Collections, a.run.Pauses.Count = 109, 109
		a.Steady.Cards.OverGoal, a.Steady.Cards.MayHaveMissed, a.Steady.Cards.Missed = 50, 45, 40
		for _, change := range changes {
			change(a)
		}
		got := a.costClause(periods.Goal, &scope{totals: a.Steady})
		checkText(t, "goal", got, pattern+", scanning cards takes a third of the pause or more")
	}
	const byDefault = "50 of 100 pauses exceed the default pause goal of 200 ms, and in 40 of those"
	check(byDefault)
	check(byDefault, noPauseLines)
	check("50 of 100 pauses exceed the pause goal of 30 ms, and in 40 of those", recordedGoal("30"))
	check("50 of 100 pauses exceed an assumed pause goal of 200 ms, and in 40 of those",
		func(a *analysis) { a.fullBudgetMs = 3 })
	check("50 of 100 young or mixed pauses exceed … 200 ms, and in 40 of those",
		func(a *analysis) { a.run.Pauses.Count = 110 })
	check("50 of 100 pauses exceed … 200 ms, and in each of those", func(a *analysis) { a.Steady.Cards.Missed = 50 })
}

// The run lasts from 1 s to 110.5 s.
func TestAScopeIsNamedByItsLongestEpisode(t *testing.T) {
	a := runOfSegments(100)
	episode, extent := timeSpan{20, 45}, timeSpan{20, 90}
	for want, s := range map[string]scope{
		"it holds":                  {isWholeRun: true},
		"after start-up, it holds":  {isAllButStartup: true},
		"from 20s to 45s, it holds": {episodes: 1, longestEpisode: episode, extent: episode},
		"in 2 episodes (the longest from 20s to 45s), it holds": {episodes: 2, longestEpisode: episode, extent: extent},
	} {
		checkEqual(t, "clause", a.inScope(&s, "it holds"), want)
	}
	noClock(a)
	checkEqual(t, "no clock", a.inScope(&scope{}, "it holds"), "in part of the run, it holds")
	checkEqual(t, "start-up", a.inScope(&scope{isAllButStartup: true}, "it holds"), "after start-up, it holds")
}

// Times that differ by less than half a millisecond are the same. A log may begin long after its JVM did.
func TestASpanLeavesOutTheEndsThatItSharesWithTheRun(t *testing.T) {
	for _, c := range []struct {
		run, span timeSpan
		want      string
	}{
		{timeSpan{0, 90}, timeSpan{20, 45}, "from 20s to 45s"},
		{timeSpan{0, 90}, timeSpan{0.00049, 45}, "until 45s"},
		{timeSpan{0, 90}, timeSpan{0.0005, 45}, "from 0s to 45s"},
		{timeSpan{0, 90}, timeSpan{20, 89.99951}, "from 20s on"},
		{timeSpan{0, 90}, timeSpan{20, 89.99949}, "from 20s to 90s"},
		{timeSpan{0, 0.001}, timeSpan{0, 0.0005}, "until 0s"},
		{timeSpan{0.99, 90}, timeSpan{0.99, 45}, "until 45s"},
		{timeSpan{1, 90}, timeSpan{1, 45}, "from 1s to 45s"},
		{timeSpan{0, 90}, timeSpan{0, 90}, "throughout"},
		{timeSpan{30, 90}, timeSpan{30, 90}, "throughout"},
	} {
		a := &analysis{run: &result.Run{StartS: new(c.run.fromS), EndS: new(c.run.toS)}}
		checkEqual(t, fmt.Sprint(c.span), a.spanPhrase(c.span), c.want)
	}
}

func TestEachLackSaysWhatWouldSupplyTheEvidence(t *testing.T) {
	const (
		stats    = "… whether application threads spend time on refinement; add gc+refine*=trace to the -Xlog option"
		onlyExit = "before JDK 15, the JVM reports only as it exits…; "
	)
	want := map[lack]string{
		lacksOrder:          "one-jvm: the log mixes the lines of several JVMs…; see the warning about it",
		lacksClock:          "logging: … no times; add the decorator uptimenanos…",
		lacksSteadyClock:    "time-range: the log's clock jumps…; use --from or --to…",
		lacksLength:         "longer-log: the log covers too little time…; log a longer run, or one under load",
		lacksLostLines:      "whole-log: too little of the log is left…; take the log again…",
		lacksPauses:         "logging: the GC pauses are not in the log; add gc and gc+phases=debug …",
		lacksPhases:         "logging: … how much of them goes on cards; add gc+phases=debug …",
		lacksStats:          "logging: " + stats,
		lacksSummary:        "logging: " + onlyExit + "log gc+remset+exit=trace and gc+refine=debug, until…",
		lacksStatsOrSummary: "logging: " + stats + " and, before JDK 15, log gc+remset+exit=trace until the JVM exits",
		lacksExit:           "longer-log: " + onlyExit + "record until the JVM exits",
		lacksLastPause:      "longer-log: … no pause followed…; log a longer run",
		lacksWorkLines:      "logging: … the refinement workers did; add gc+refine*=trace …",
		lacksCPUs:           "cpus: … how many CPUs the JVM has; give their number with --cpus N",
		lacksBudget:         "logging: … G1 planned to leave for each pause; add gc+ergo+refine=trace …",

		lacksBudgetOfFixedZones:  "recording: … zones are fixed; use g1refine record…",
		lacksWorkerCount:         "logging: … workers there are; log gc+init…, or use g1refine record",
		lacksWorkerCountBefore15: "recording: before JDK 15, … workers there are; use g1refine record…",
		lacksCardOrigin:          "logging: … dirtied the cards; add gc+refine*=trace and gc+phases=debug …",
		lacksCardOriginBefore15:  ": before JDK 15, … the GC dirtied the cards",
		lacksCoarsening: "logging: … have overflowed; " +
			"log gc+phases=debug and, before JDK 14, gc+remset+exit=trace until the JVM exits",
	}
	for missing := lacksNothing + 1; missing < lackCount; missing++ {
		words := lackWords[missing]
		checkText(t, "lack", string(words.need)+": "+words.clause(), want[missing])
	}
}
