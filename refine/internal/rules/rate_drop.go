package rules

import (
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/units"
)

const dropShareOfRun = 0.2

var rateDrop = &Rule{
	ID: "rate-drop",
	Threshold: fmt.Sprintf("the rate stays at or under %s of what it was before, for %d s, or to the end and for %s of the run; "+
		"a warning if workers are busy for %s of one thread's time", units.Percent(periods.RateDrop), lastingSeconds,
		units.Percent(dropShareOfRun), units.Percent(periods.MaterialThreads)),
	Why:     "Single spans vary far more, so it must last.",
	needs:   needsRates,
	mayHide: never, // whatever it lacks, refinement-cost does too
	holds:   hasRateDropped,
	chart:   "rate",
	explain: explainRateDrop,
}

func needsRates(p *pass) string {
	switch {
	case !p.isTimed():
		return needsClock
	case p.steady.Work().Ms == 0 && p.stats().Concurrent == nil && p.WorkersSeen == 0:
		return p.needsLines(needsWorkLines)
	case !p.anywhere(func(_ *pass, t *periods.Tally) bool { return t.HasRate() }):
		return "the workers did too little after start-up to have a rate"
	default:
		return ""
	}
}

// before sums the stretches up to t, but for those whose rate had dropped already.
func (p *pass) before(t *periods.Tally) *periods.Tally {
	var sum periods.Tally
	for _, earlier := range p.stretches {
		if earlier.From >= t.From {
			break
		}
		if earlier.HasRate() && !isSlower(earlier, &sum) {
			sum.Add(earlier)
		}
	}
	return &sum
}

func isSlower(t, before *periods.Tally) bool {
	return t.HasRate() && t.Work().Rate() <= periods.RateDrop*before.Work().Rate()
}

func hasRateDropped(p *pass, t *periods.Tally) bool {
	isLasting := t.Seconds >= lastingSeconds || t.To == p.steady.To && t.Seconds >= dropShareOfRun*p.steady.Seconds
	return isLasting && isSlower(t, p.before(t))
}

func explainRateDrop(p *pass, t *periods.Tally) *finding {
	before := p.before(t)
	was, is := before.Work().Rate(), t.Work().Rate()
	f := &finding{harm: fmt.Sprintf("a worker's rate falls from %s to %s cards/ms", units.Whole(was), units.Whole(is))}
	f.Severity, f.Title = severity(t.BusyThreads() >= periods.MaterialThreads), units.Capital(f.harm)
	f.note("%s cards/ms before, and %s cards/ms for the next %s", units.Whole(was), units.Whole(is), units.Duration(t.Seconds))
	f.Explanation = "The rate is in elapsed time, so either the workers got less CPU or each card took more. The log does not show which."
	if !t.IsSampled() || !before.IsSampled() {
		p.blameStarvation(f, t)
		if f.Causes == nil {
			f.levers = []*plan.Lever{plan.MeasureCPU}
		}
		return f
	}
	// Rate = cards per CPU ms x the part of their time that the workers ran for. On a log scale the two share the fall.
	wasPerCPU, isPerCPU := perCPU(before), perCPU(t)
	if wasPerCPU == 0 || isPerCPU == 0 || is == 0 || is >= was {
		return f
	}
	harder := min(1, max(0, math.Log(wasPerCPU/isPerCPU)/math.Log(was/is)))
	f.Explanation = fmt.Sprintf("A millisecond of CPU refined %s cards before and then %s, so harder cards account for %s of the fall.",
		units.Whole(wasPerCPU), units.Whole(isPerCPU), units.Percent(harder))
	if share, evidence := p.waitShare(t); share >= minCauseShare {
		f.blame(causes.CPUStarved.ID, 1-harder, "the workers were short of CPU: "+evidence, plan.MoreCPU)
	}
	return f
}

func perCPU(t *periods.Tally) float64 {
	return num.Divide(t.Work().Rate()*t.BusyThreads(), t.RefinementCPUs())
}
