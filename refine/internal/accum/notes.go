package accum

// This file has every sentence of this package that a user sees.

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// These clauses say what shows that refinement is switched off.
const (
	disabledByFlag          = "the JVM runs with -XX:-G1UseConcRefinement"
	disabledByThreadCount   = "G1ConcRefinementThreads is 0"
	disabledByHeader        = `the log's header has no "Concurrent Refinement Workers" line`
	disabledByZones         = `the log's "Initial Refinement Zones" line has a "min yellow size" of 0`
	disabledByMissingTarget = "G1 never sets a target for the number of dirty cards"
)

func workerLimitMessage() string {
	return fmt.Sprintf("a worker id is over the limit of %d; its lines were left out", record.MaxWorkers-1)
}

func clockJumpMessage(length time.Duration) string {
	return "a worker seems to have run for " + units.Duration(length.Seconds()) + ", far too long for the cards that " +
		"it refined, so that time was left out; either the clock was set forward, or the process was suspended or " +
		"in a pause that is not logged"
}

// These name what a log can lack. Each fits into "This log lacks ...".
const (
	lacksWorkers     = "each worker's cards and rate"
	lacksSweeps      = "the cards and rate of the refinement workers"
	lacksEachSweep   = "what each sweep of the card table did"
	lacksTotals      = "the JVM's totals of dirtied and refined cards"
	lacksPauses      = "the GC pauses"
	lacksPhases      = "the phases of each pause"
	lacksPauseCPU    = "each pause's CPU time"
	lacksBudget      = "G1's time budget for dirty cards"
	lacksTimes       = "timestamps"
	lacksFinerTimes  = "timestamps finer than a millisecond"
	lacksVersion     = "the JVM's version and number of CPUs"
	fromJDK15Comment = " (logged from JDK 15)"
)

// textList is a list of sentences or phrases, each of which is there only if it applies.
type textList []string

func (l *textList) addIf(applies bool, text string) {
	if applies {
		*l = append(*l, text)
	}
}

// Annotate adds to a finished and judged run the notes on what is estimated or missing. It reports whether g1refine's
// own logging option would add something on this JDK, which out.NotLogged then names.
func (r *Run) Annotate(out *result.Run) (lacksLines bool) {
	out.Notes = []string{}
	if !r.header.hasRefinement && !r.isRecorded() {
		out.NotLogged = r.notLoggedWithoutRefinement(out)
		return true
	}
	note, lacksWorkerLines := r.workersNote(out)
	out.WorkersNote = note
	out.Notes = r.notes(out)
	out.NotLogged = r.notLogged(out, lacksWorkerLines)
	return len(out.NotLogged) > 0
}

// workersNote returns a sentence on why the table of workers is empty or incomplete, or "" if it is neither. It also
// reports whether more logging would fill the table.
func (r *Run) workersNote(out *result.Run) (note string, lacksWorkerLines bool) {
	const lead = "There are no figures for each worker, because "
	switch {
	case out.Design == result.DesignSweeps:
		return lead + "from JDK 26 the JVM logs the workers only as a group.", false
	case r.workers.seen > 0 && len(out.Workers) == 0:
		return lead + "none of the workers that you asked for is in the log.", false
	case r.workers.seen > 0 && len(r.Workers) > 0:
		return "The total covers only the workers that you asked for. All other figures cover every worker.", false
	case r.workers.seen > 0:
		return "", false
	case r.disabledBy() != "":
		return lead + "concurrent refinement is switched off.", false
	case r.isRecorded() && !r.stats.hasLines():
		return lead + "no worker ran while the JVM was recorded.", false
	case r.stats.concurrent.lines > 0 && r.stats.concurrent.cards == 0:
		return lead + "no worker refined any cards.", false
	case out.Design == result.DesignZones && !r.stats.hasLines():
		return lead + "either no worker ran, or gc+refine was not logged at debug level.", false
	case out.Design == result.DesignZones:
		return lead + "this JDK logs those only with gc+refine=debug.", true
	default:
		return lead + "JDK 20 to 25 log those only with gc+refine=trace.", true
	}
}

// notes returns the sentences on how far a run's figures can be trusted.
func (r *Run) notes(out *result.Run) []string {
	notes := textList{}
	notes.addIf(out.WorkersNote != "", out.WorkersNote)
	notes.addIf(out.Total.CardsEstimated,
		"JDK 9 to 13 log buffers of cards, not cards. The card counts assume that every buffer was full, with "+
			units.Count(r.header.cardsPerBuffer())+" cards, so they may be too high.")
	if rate := out.Total.Rate; rate != nil && rate.Basis == result.BasisEstimated {
		const lead = "This JDK logs no rate, so rates are estimated from the time for which each worker was active"
		notes.addIf(out.Pauses != nil, lead+", outside GC pauses.")
		notes.addIf(out.Pauses == nil, lead+". They may be far too low, because the log does not show the GC "+
			"pauses inside that time.")
		notes.addIf(rate.P50 == nil, "The rate has no percentiles, because most bursts of work are too short to "+
			"time with timestamps in milliseconds.")
	}
	if difference := r.explainTotals(); difference != "" {
		notes = append(notes, difference)
	}
	notes.addIf(out.Cost.StoppedShareAtMost != nil && out.Verdict == result.VerdictAttention,
		"Pauses also scan cards from remembered sets. That time is logged only with gc+phases=debug, so the real "+
			"cost may be higher.")
	notes.addIf(out.Gaps > 0, "Lines are missing in "+units.Plural(float64(out.Gaps), "place")+
		", so totals are lower bounds. Shares of the run's time leave the missing time out.")
	notes.addIf(out.Build != nil && *out.Build != "release",
		"This JVM is a debug build, so its rates cannot be compared with those of a release build.")
	return notes
}

// notLogged names what more logging would add to a run that has refinement lines, the most useful first.
func (r *Run) notLogged(out *result.Run, lacksWorkerLines bool) []string {
	missing := textList{}
	needsPhases := out.Cost.StoppedShareAtMost != nil && out.Verdict == result.VerdictUnknown
	if r.isRecorded() { // It has every useful line, except that the first recordings had no phase rows.
		missing.addIf(needsPhases, lacksPhases)
		return missing
	}

	// A run that ended before its first young or mixed pause lacks the lines of one, whatever its logging.
	mayHaveCollected := r.collection.endedCount > 0 || !r.header.hasStart
	isFrom15 := out.Releases.First >= 15
	mayBeFrom15 := out.Releases.Last == nil || *out.Releases.Last >= 15
	hasBudget := out.CardCost != nil && out.CardCost.BudgetMs != nil || r.controller.pausesWithoutTarget > 0
	rate := out.Total.Rate

	missing.addIf(lacksWorkerLines, lacksWorkers)
	if sweeps := &r.sweeps; sweeps.count == 0 {
		missing.addIf(sweeps.reports > 0, lacksEachSweep)
		missing.addIf(sweeps.reports == 0 && sweeps.cycles > 0, lacksSweeps)
	}
	missing.addIf(out.StartS == nil, lacksTimes)
	missing.addIf(mayHaveCollected && out.Pauses == nil, lacksPauses)
	missing.addIf(needsPhases, lacksPhases)
	if mayHaveCollected && !r.stats.hasLines() {
		missing.addIf(isFrom15, lacksTotals)
		missing.addIf(!isFrom15 && mayBeFrom15, lacksTotals+fromJDK15Comment)
	}
	missing.addIf(mayHaveCollected && !hasBudget, lacksBudget)
	missing.addIf(rate != nil && rate.Basis == result.BasisEstimated && rate.P50 == nil, lacksFinerTimes)
	missing.addIf(r.header.hasStart && out.JDK == nil && isFrom15, lacksVersion)
	return missing
}

// notLoggedWithoutRefinement is [Run.notLogged] for a log that has only pauses, such as that of -Xlog:gc*.
func (r *Run) notLoggedWithoutRefinement(out *result.Run) []string {
	missing := textList{}
	switch {
	case r.disabledBy() != "":
		missing = append(missing, lacksTotals)
	case out.Releases.First >= 26:
		missing = append(missing, lacksSweeps)
	default:
		missing = append(missing, lacksWorkers)
	}
	missing.addIf(r.pauses.youngOrMixed > 0 && !r.pauses.hasPhaseRows, lacksPhases)
	return missing
}

// notLoggedOfPauses names what more logging would add that helps to explain a pause, the most useful first.
func (r *Run) notLoggedOfPauses() []string {
	t := &r.pauses
	missing := textList{}
	missing.addIf(t.youngOrMixed > 0 && !t.hasPhaseRows, lacksPhases)
	missing.addIf(!t.hasCPU, lacksPauseCPU)
	missing.addIf(t.youngOrMixed > 0 && !t.hasBudget, lacksBudget)
	return missing
}

// notes returns the sentences on how far the pauses' figures can be trusted.
func (t *pauseTotals) notes() []string {
	notes := textList{}
	notes.addIf(t.includesHotCards, "On JDK 9 and 10, the time for dirty cards includes that for the hot card cache, "+
		"so it can be about a tenth too high.")
	return notes
}

// explainTotals returns sentences on why the workers' own lines and the JVM's totals give very different numbers of
// refined cards. It returns "" if they are within a tenth of each other, or within a thousand cards.
func (r *Run) explainTotals() string {
	const minShare, minCards = 0.1, 1000
	byWorkers := float64(r.workers.cards)
	byTotals := float64(r.stats.concurrent.cards)
	difference := math.Abs(byWorkers - byTotals)
	hasBoth := r.workers.seen > 0 && r.stats.concurrent.lines > 0
	if !hasBoth || difference < max(minCards, minShare*max(byWorkers, byTotals)) {
		return ""
	}

	afterLastPause := float64(r.workers.cards - r.workers.cardsAtLastCollection)
	hasFullGC := r.pauses.byKind[logparse.PauseFull].count > 0
	var reasons textList
	if byWorkers > byTotals {
		reasons.addIf(afterLastPause >= minShare*difference,
			"The JVM prints its totals only in young and mixed pauses, and the workers reported "+
				units.Count(afterLastPause)+" cards after the last of those.")
		reasons.addIf(afterLastPause > (1+minShare)*difference, "They had refined some of those before that pause.")
		reasons.addIf(hasFullGC && difference > afterLastPause+minShare*difference,
			"A Full GC resets the JVM's totals without printing them.")
	} else {
		reasons.addIf(r.workers.running > 0,
			"A worker reports its cards only when it stops, and some were still running.")
		reasons.addIf(!r.isFromStart(), "The JVM's first totals cover time before the first line that was read.")
	}
	reasons.addIf(r.gaps > 0, "Some lines are missing.")
	reasons.addIf(len(reasons) == 0, "The log does not show why.")
	return fmt.Sprintf("The workers' own lines add up to %s cards, but the JVM's totals add up to %s. %s",
		units.Count(byWorkers), units.Count(byTotals), strings.Join(reasons, " "))
}
