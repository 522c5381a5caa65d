package diagnose

import (
	"fmt"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/jvmflags"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// This file has every sentence of the verdicts, the words for missing evidence, and the phrases for times.

// verdictSentences states a run's verdict.
func (a *analysis) verdictSentences(v *verdict) string {
	var sentences []string
	switch {
	case v.worst != nil:
		sentences = a.troubleSentences(v)
	case v.fault != nil:
		sentences = []string{units.Sentence(v.fault.rule.words.describe(a, v.fault).title)}
	case v.Verdict == result.VerdictUnknown:
		words := lackWords[v.lack]
		sentences = []string{units.Sentence(words.problem), units.Sentence(words.remedy)}
	default:
		sentences = a.healthySentences(v)
	}
	switch {
	case v.lack == lacksLostLines:
		sentences[0] = a.gapClause() + ", and too little is left to judge by."
	case a.run.Gaps > 0:
		sentences = append(sentences, a.gapClause()+", so the figures cover only what is left.")
	}
	switch {
	case v.fullGCShare > 0:
		sentences = append(sentences, fmt.Sprintf("Look first at the Full GCs: they take %s of the run's time, "+
			"and cards have no part in them.", units.Percent(v.fullGCShare)))
	case v.hasOtherLongPauses:
		sentences = append(sentences, fmt.Sprintf("GC pauses do take %s of the run's time, but mostly for other work. "+
			`Run "g1refine pauses" to see what.`, units.Percent(*a.run.Pauses.PausedShare)))
	}
	return strings.Join(filter(sentences, func(s string) bool { return s != "" }), " ")
}

func (a *analysis) troubleSentences(v *verdict) []string {
	state := func(c *costlyPart) string { return a.inScope(&c.scope, a.costClause(c.part, &c.scope)) }
	sentences := []string{units.Sentence(state(v.worst))}
	if v.wider != nil {
		lead := "The trouble lasts longer than that: "
		if v.wider.covered[0].From < v.worst.covered[0].From {
			lead = "The trouble begins earlier: "
		}
		clause := state(v.wider)
		if v.wider.isWholeRun {
			clause = "over the whole run, " + clause
		}
		sentences = append(sentences, lead+clause+".")
	}
	if iv := v.outlier; iv != nil {
		sentences = append(sentences, fmt.Sprintf("Cards also slow the longest pause (%s at %s), "+
			"but they do not reach a threshold in the period around it.",
			units.Millis(iv.Pause.Ms), units.Uptime(iv.Pause.End.Seconds())))
	}
	return append(sentences, a.fieldsSentence())
}

func (a *analysis) healthySentences(v *verdict) []string {
	sentences := []string{"Card processing costs the application little."}
	switch {
	case v.isOverOnlyBriefly:
		sentences[0] = "After start-up, card processing costs the application little."
	case v.fillsPauses:
		sentences = append(sentences, "Cards are a large share of its GC pauses, but those take little time in all.")
	}
	if v.restsOnAssumedGoal {
		sentences = append(sentences, fmt.Sprintf("This assumes the default pause goal of %s, "+
			"since the log does not show the real one.", units.Millis(a.goalMs())))
	}
	return sentences
}

// gapClause begins a sentence that says that lines are missing from the log.
func (a *analysis) gapClause() string {
	// The JVM says how many lines it dropped itself, and jtreg does not.
	if test := a.run.Test; test != nil && test.Harness == result.HarnessJtreg && a.run.LostLines == nil {
		return "The log is truncated: jtreg cut the middle out of this test's output"
	}
	return "Lines are missing from the log in " + units.Plural(a.run.Gaps, "place")
}

// fieldsSentence names the application's field that dirties the most cards. It returns "" unless the run was
// recorded with --blame, and what that found explains enough of the cards.
func (a *analysis) fieldsSentence() string {
	fields := a.run.FieldsToChange()
	if len(fields) == 0 {
		return ""
	}
	comes := "comes"
	if fields[0].IsInferred {
		comes = "probably comes"
	}
	return fmt.Sprintf("Of the cards that the application dirties, %s %s from writing to %s.",
		units.Percent(fields[0].Share), comes, fieldPhrase(fields[0]))
}

// fieldPhrase names what the application writes to.
func fieldPhrase(field result.FieldToChange) string {
	if field.IsOwner {
		return "the collection or array in " + field.Name
	}
	return field.Name
}

// periodSentence gives the reason for a period's verdict. over lists the parts that are over their thresholds.
func (a *analysis) periodSentence(p *result.Period, t *periods.Totals, over []periods.Part) string {
	switch {
	case p.IsStartup:
		return "Start-up is not judged."
	case p.Verdict == result.VerdictUnknown:
		return "The log shows too little to say what card processing costs in this period."
	case p.Verdict == result.VerdictHealthy && looksOverThreshold(&p.Cost):
		return "The cost of card processing is high for too short a time to need attention."
	case p.Verdict == result.VerdictHealthy:
		return "Card processing costs the application little."
	}
	sentences := make([]string, len(over))
	for i, part := range over {
		sentences[i] = units.Sentence(a.costClause(part, &scope{totals: t, cost: p.Cost}))
	}
	return strings.Join(sentences, " ")
}

// costClause states one part of the cost in a scope, as a clause that does not say when.
func (a *analysis) costClause(part periods.Part, s *scope) string {
	cost, cards := &s.cost, &s.totals.Cards
	switch part {
	case periods.PauseTime:
		share := units.Maybe(cost.StoppedShare, units.Percent)
		if !cards.HasRows() {
			share = "at least " + share
		}
		if s.isWholeRun {
			return "scanning cards in GC pauses takes " + share + " of the run's time"
		}
		return "scanning cards in GC pauses takes " + share + " of the time"
	case periods.Goal:
		goal := "the pause goal"
		if _, isRecorded := a.flags.Number(jvmflags.MaxGCPauseMillis); !isRecorded {
			goal = "the default pause goal"
		}
		if a.isGoalAssumed() {
			goal = "an assumed pause goal"
		}
		howMany := units.Count(cards.Missed) + " of those"
		if cards.Missed == cards.OverGoal {
			howMany = "each of those"
		}
		return fmt.Sprintf("%s of %s exceed %s of %s, and in %s, scanning cards takes a third of the pause or more",
			units.Count(cards.OverGoal), units.Plural(cards.Pauses, a.pauseNoun()),
			goal, units.Millis(a.goalMs()), howMany)
	case periods.Application:
		cpus := units.Maybe(cost.ApplicationShare, units.CPUs)
		if cost.ApplicationEstimated {
			cpus = "about " + cpus
		}
		return "application threads spend " + cpus + " refining cards"
	default:
		cpus := units.Maybe(cost.WorkersThreads, func(v float64) string { return units.CPUsOf(v, cost.CPUs) })
		if !cost.WorkersMeasured {
			return "refinement workers use or wait for " + cpus
		}
		return "refinement workers use " + cpus
	}
}

// pauseNoun names the pauses that scan cards. It sets them apart from the others if the run has any.
func (a *analysis) pauseNoun() string {
	if a.run.Pauses != nil && a.run.Pauses.Count > a.Collections {
		return "young or mixed pause"
	}
	return "pause"
}

const throughout = "throughout"

// inScope puts a scope's time before a clause, unless the scope is the whole run.
func (a *analysis) inScope(s *scope, clause string) string {
	when := a.scopePhrase(s)
	if when == throughout {
		return clause
	}
	return when + ", " + clause
}

// scopePhrase names the time that a scope covers.
func (a *analysis) scopePhrase(s *scope) string {
	switch {
	case s.isWholeRun:
		return throughout
	case s.isAllButStartup:
		return "after start-up"
	case !a.hasClock():
		return "in part of the run"
	case s.episodes > 1:
		return fmt.Sprintf("in %d episodes (the longest %s)", s.episodes, a.spanPhrase(s.longestEpisode))
	default:
		return a.spanPhrase(s.longestEpisode)
	}
}

// spanPhrase names a span of time, with times that --from and --to take.
func (a *analysis) spanPhrase(span timeSpan) string {
	const roundingS = 0.0005
	startsRun := span.fromS-*a.run.StartS < roundingS
	endsRun := *a.run.EndS-span.toS < roundingS
	from, to := units.Uptime(span.fromS), units.Uptime(span.toS)
	switch {
	case startsRun && endsRun:
		return throughout
	case startsRun && span.fromS < 1:
		return "until " + to
	case endsRun:
		return "from " + from + " on"
	default:
		return "from " + from + " to " + to
	}
}

// capitalized gives a clause its capital, and no full stop.
func capitalized(clause string) string { return strings.TrimSuffix(units.Sentence(clause), ".") }

// lackWording says what evidence is missing, and what would supply it.
type lackWording struct {
	need result.Need
	// problem and remedy are clauses. There is no remedy where nothing would help.
	problem, remedy string
}

// clause joins the problem and the remedy.
func (w lackWording) clause() string {
	if w.remedy == "" {
		return w.problem
	}
	return w.problem + "; " + w.remedy
}

var lackWords = map[lack]lackWording{
	lacksOrder: {result.NeedOneJVM,
		"the log mixes the lines of several JVMs, or has them out of order",
		"see the warning about it"},
	lacksClock: {result.NeedLogging,
		"the log's lines have no times",
		"add the decorator uptimenanos to the logging option"},
	lacksSteadyClock: {result.NeedTimeRange,
		"the log's clock jumps, or the process was suspended",
		"use --from or --to to leave that moment out"},
	lacksLength: {result.NeedLongerLog,
		"the log covers too little time, or too few GC pauses, after the JVM's start-up",
		"log a longer run, or one under load"},
	lacksLostLines: {result.NeedWholeLog,
		"too little of the log is left after the JVM's start-up",
		"take the log again without losing lines"},
	lacksPauses: {result.NeedLogging,
		"the GC pauses are not in the log",
		"add gc and gc+phases=debug to the -Xlog option"},
	lacksPhases: {result.NeedLogging,
		"the GC pauses are long enough to matter, but the log does not show how much of them goes on cards",
		"add gc+phases=debug to the -Xlog option"},
	lacksStats: {result.NeedLogging,
		"the log does not show whether application threads spend time on refinement",
		"add gc+refine*=trace to the -Xlog option"},
	lacksSummary: {result.NeedLogging,
		"before JDK 15, the JVM reports only as it exits how much the application threads refined",
		"log gc+remset+exit=trace and gc+refine=debug, until the JVM exits"},
	lacksStatsOrSummary: {result.NeedLogging,
		"the log does not show whether application threads spend time on refinement",
		"add gc+refine*=trace to the -Xlog option and, before JDK 15, log gc+remset+exit=trace until the JVM exits"},
	lacksExit: {result.NeedLongerLog,
		"before JDK 15, the JVM reports only as it exits how much the application threads refined",
		"record until the JVM exits"},
	lacksLastPause: {result.NeedLongerLog,
		"application threads may have refined many cards, but no pause followed in which the JVM would report that",
		"log a longer run"},
	lacksWorkLines: {result.NeedLogging,
		"the log does not show all that the refinement workers did",
		"add gc+refine*=trace to the -Xlog option"},
	lacksCPUs: {result.NeedCPUs,
		"the refinement workers are busy, but the log does not say how many CPUs the JVM has",
		"give their number with --cpus N"},
	lacksBudget: {result.NeedLogging,
		"the log does not show how many dirty cards G1 planned to leave for each pause",
		"add gc+ergo+refine=trace to the -Xlog option"},
	lacksBudgetOfFixedZones: {result.NeedRecording,
		"this JDK does not log its budget for dirty cards while the refinement zones are fixed",
		"use g1refine record, which reads it from the JVM's flags"},
	lacksWorkerCount: {result.NeedLogging,
		"the log does not say how many refinement workers there are",
		"log gc+init from the JVM's start, or use g1refine record"},
	lacksWorkerCountBefore15: {result.NeedRecording,
		"before JDK 15, the JVM does not log how many refinement workers there are",
		"use g1refine record, which reads that from the JVM's flags"},
	lacksCardOrigin: {result.NeedLogging,
		"the log does not show whether the application or the GC dirtied the cards",
		"add gc+refine*=trace and gc+phases=debug to the -Xlog option"},
	lacksCardOriginBefore15: {
		problem: "before JDK 15, the JVM does not log whether the application or the GC dirtied the cards"},
	lacksCoarsening: {result.NeedLogging,
		"the log does not show whether remembered sets have overflowed",
		"log gc+phases=debug and, before JDK 14, gc+remset+exit=trace until the JVM exits"},
}
