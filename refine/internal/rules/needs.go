package rules

import "github.com/g1refine/g1refine/refine/units"

// These say what several rules lack, and what would supply it.

const (
	needsClock     = "the log has no clock; add the uptimenanos decorator"
	needsDecisions = "log the controller's decisions, with gc+refine=debug"
	needsWorkLines = "no lines on what the workers did; log gc+refine*=trace"
	// tooShort begins each reason that more logging would not remove. The verdict goes by it.
	tooShort     = "there is too little to judge by"
	needsSeconds = tooShort + ": under a second, start-up left out; log a longer stretch"
)

// needsCollections asks for enough of a run after start-up. Long intervals make up for few.
func (p *pass) needsCollections(collections float64) string {
	const few, manyPauses = 3, 10
	switch {
	case collections < few && (collections < 1 || p.pauses() < manyPauses):
		return tooShort + ": " + units.Plural(collections, "collection") + ", start-up left out; log a longer stretch, or one under load"
	case p.isTimed() && p.steady.Seconds < 1:
		return needsSeconds
	default:
		return ""
	}
}

// needsLines says how to log something that the JVM prints in each collection, unless there was none.
func (p *pass) needsLines(reason string) string {
	if (p.HasStart || p.IsRecorded) && p.pauses() == 0 && p.Collections == 0 {
		return p.needsCollections(0)
	}
	return reason
}

func needsBudget(p *pass) string {
	if p.run.CardCost == nil || p.run.CardCost.BudgetMs == nil {
		return p.needsLines("no lines with card cost and budget; log gc+ergo+refine=trace")
	}
	return p.needsCollections(p.steady.Cost.Count)
}

// needsHeader is for something that the JVM logs once, as it starts.
func (p *pass) needsHeader(what string) string {
	switch {
	case p.isBefore(15):
		return "before JDK 15 " + what + " is not logged; g1refine record fetches it"
	case !p.HasStart:
		return what + " is logged as the JVM starts, which is not in this log; give its first file too, or use g1refine record"
	default:
		return what + " is not logged; log gc+init"
	}
}

func needsTimedSpans(p *pass) string {
	switch workers := p.stats().Concurrent; {
	case p.WorkersSeen == 0 && (p.DisabledBy != "" || workers == nil && p.IsRecorded || workers != nil && workers.RefinedCards == 0):
		return "no worker refined a card"
	case p.WorkersSeen == 0:
		return "no worker lines; if workers ran, log gc+refine=trace"
	case !p.isTimed():
		return needsClock
	case p.steady.Seconds < 1:
		return needsSeconds
	default:
		return ""
	}
}

func needsSweeps(p *pass) string {
	switch {
	case p.DisabledBy != "":
		return "refinement is switched off, so there are no sweeps"
	case !p.hasSweepLines() || p.stats().Concurrent == nil:
		return p.needsLines("no sweep lines with their stats; log gc+refine*=debug")
	case !p.isTimed():
		return needsClock
	default:
		return ""
	}
}
