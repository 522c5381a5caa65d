package rules

import (
	"cmp"
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	mutatorShare, mutatorThreads                 = periods.MaterialMutatorShare, 0.01
	mutatorCriticalShare, mutatorCriticalThreads = 0.50, 0.25
	// minMutatorMs stands in for the share of time in a log without a clock.
	minMutatorMs = 10
	// minSummarisedRate, in cards/ms, stands in for mutatorThreads where only the summary is logged, which has no times.
	minSummarisedRate = 10
	// unreportedShare is the part of a run from which hand-overs without totals leave the rule unassessed.
	unreportedShare = 0.2
)

var mutatorRefinement = &Rule{
	ID: "mutator-refinement",
	Threshold: fmt.Sprintf("application threads refine at least %s of the cards, for at least %s of one thread's time; "+
		"a warning if that adds up to as much over the run, or over %d s; critical from %s and %s",
		units.Percent(mutatorShare), units.Percent(mutatorThreads), lastingSeconds, units.Percent(mutatorCriticalShare), units.Percent(mutatorCriticalThreads)),
	Why:     "The controller hands them a little before most pauses; a large share of next to nothing harms no one.",
	designs: withWorkers,
	needs:   needsMutators,
	holds:   doMutatorsRefine,
	chart:   "balance",
	explain: explainMutators,
}

func needsMutators(p *pass) string {
	switch {
	case p.stats().Mutator != nil:
		return cmp.Or(p.needsCollections(p.steady.Stats.Count), needsTotalsOfHandovers(p))
	case p.SummarisedMutatorCards.IsKnown && p.isTimed():
		return p.needsCollections(p.steady.Collections)
	case p.isBefore(15):
		return "before JDK 15 what application threads refine shows only in the summary that gc+remset+exit=trace logs as the JVM exits"
	default:
		return p.needsLines("no stats lines; log gc+refine+stats=debug")
	}
}

// needsTotalsOfHandovers is for an application that goes on writing but stops allocating, or has only Full GCs.
func needsTotalsOfHandovers(p *pass) string {
	seconds := p.UnreportedHandovers * record.ControlPeriodMs / 1000
	if seconds < max(1, min(lastingSeconds, unreportedShare*p.steady.Seconds)) || p.anywhere(doMutatorsRefine) {
		return ""
	}
	return "for about " + units.Duration(seconds) + " the controller may have left cards to application threads, " +
		"and no young or mixed pause followed to report their work; log a longer stretch"
}

func doMutatorsRefine(p *pass, t *periods.Tally) bool {
	if p.stats().Mutator == nil {
		return num.OptionalOf(p.stats().MutatorShare).Value >= mutatorShare &&
			float64(p.SummarisedMutatorCards.Value) >= minSummarisedRate*1000*num.OptionalOf(p.run.Seconds()).Value
	}
	s := &t.Stats
	return s.MutatorShare() >= mutatorShare && s.Mutators.Ms >= max(mutatorThreads*s.ElapsedMs, minMutatorMs)
}

func explainMutators(p *pass, t *periods.Tally) *finding {
	if p.stats().Mutator == nil {
		return explainSummarisedMutators(p, t)
	}
	s := &t.Stats
	f := &finding{harm: "application threads spend " + units.Duration(s.Mutators.Ms/1000) + " refining cards"}
	f.Severity = result.SeverityWarning
	f.Title = "Application threads refine " + units.Percent(s.MutatorShare()) + " of the cards"
	f.note("application threads refined %s of %s cards, which took them %s",
		units.Count(s.Mutators.Cards), units.Count(s.Mutators.Cards+s.Workers.Cards), units.Millis(s.Mutators.Ms))
	if s.ElapsedMs > 0 {
		f.harm = "application threads lose " + threadTime(s.MutatorThreads()) + " to refining cards"
		f.Evidence[0] += " in " + units.Duration(s.ElapsedMs/1000)
		f.Severity = severity(s.Mutators.Ms >= mutatorThreads*min(p.steady.Stats.ElapsedMs, 1000*lastingSeconds))
		if f.Severity == result.SeverityWarning && s.MutatorShare() >= mutatorCriticalShare && s.MutatorThreads() >= mutatorCriticalThreads {
			f.Severity = result.SeverityCritical
		}
	}
	if whole := p.stats().MutatorShare; whole != nil && units.Percent(*whole) != units.Percent(s.MutatorShare()) {
		f.Title += " (" + units.Percent(*whole) + " overall)"
	}
	if workers := p.maxWorkers(); t.Control.Decisions > 0 && t.Control.PeakWanted < workers.Value {
		f.note("at most %d of %s wanted", t.Control.PeakWanted, units.Plural(workers.Value, "worker"))
	}
	p.blameMutators(f, t)
	return f
}

func threadTime(threads float64) string {
	if threads < 1 {
		return units.Percent(threads) + " of one thread's time"
	}
	return units.Number(threads) + " threads' time"
}

func (p *pass) blameMutators(f *finding, t *periods.Tally) {
	s, c := &t.Stats, &t.Control
	f.Explanation = "The JVM makes the threads that dirty cards refine them too, which holds the application up. A cause's share of that time is an estimate."
	if p.DisabledBy != "" {
		blameLackOfWorkers(f)
		return
	}
	saturation := fmt.Sprintf("every worker was busy before %s of %s", units.Count(c.UsedAll), units.Plural(t.Collections, "pause"))
	if c.Decisions > 0 {
		saturation = fmt.Sprintf("the controller wanted every worker in %s of %s", units.Count(c.AllWanted), units.Plural(c.Decisions, "decision"))
	}
	lead := "the workers are saturated: "
	if p.areWantedButIdle(t) {
		lead = "the workers refine for only " + units.Percent(p.busyShare(t)) + " of their time, but count as too few: "
	}
	f.blame(causes.Saturated.ID, s.SaturatedMutatorMs/s.Mutators.Ms, lead+saturation, p.moreCapacity(t))

	final := fmt.Sprintf("the controller hands them the cards whenever it expects a GC within %d ms, as it did in %s of %s",
		record.ControlPeriodMs, units.Count(c.Final), units.Plural(c.Decisions, "decision"))
	var levers []*plan.Lever
	if c.Unpredicted > c.Final/2 {
		final = fmt.Sprintf("%s; in %s of those its time was 0, as it is before it can predict one", final, units.Count(c.Unpredicted))
	} else if gapMs := s.MeanGapMs(); gapMs > 0 {
		final += "; pauses were " + units.Millis(gapMs) + " apart on average"
		if gapMs < plan.FrequentGapMs {
			levers = []*plan.Lever{plan.GrowYoung}
		}
	}
	f.blame(causes.FinalStretchID, s.FinalMutatorMs/s.Mutators.Ms, final, levers...)
	if f.Causes == nil {
		f.Explanation = "The log does not show why they were made to" + p.whatWouldShowMutators(t) + "."
	}
	f.levers = append(f.levers, plan.WidenZones, plan.RaiseBudget, plan.WriteLess)
}

func blameLackOfWorkers(f *finding) {
	f.blame(causes.Disabled.ID, 1, "there are no workers, so the threads that dirty cards must refine them", plan.EnableWorkers)
}

func (p *pass) whatWouldShowMutators(t *periods.Tally) string {
	if p.run.Design == result.DesignZones {
		return ": they refine when the backlog passes the red zone, and the workers were not all busy"
	}
	if t.Control.Decisions == 0 {
		return "; " + needsDecisions
	}
	return ""
}

// explainSummarisedMutators has only the summary to go by, which does not say when.
func explainSummarisedMutators(p *pass, t *periods.Tally) *finding {
	share := units.Percent(*p.stats().MutatorShare)
	f := &finding{harm: "application threads do " + share + " of the refining", levers: []*plan.Lever{plan.WidenZones}}
	f.Severity, f.Title = result.SeverityWarning, "Application threads do "+share+" of the refining, start-up included"
	f.Explanation = "They refine when the backlog passes the red zone. Before JDK 15 the log does not show when they did, or for how long."
	f.note("by the JVM's remembered-set summary they refined up to %s", units.Plural(p.SummarisedMutatorCards.Value, "card"))
	if p.DisabledBy != "" {
		blameLackOfWorkers(f)
	} else if areWorkersSaturated(p, t) {
		f.levers = append(f.levers, p.moreCapacity(t))
	}
	return f
}
