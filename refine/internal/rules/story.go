package rules

import (
	"cmp"
	"math"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/causes"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// periods tells the run's story. The first period takes start-up into its time, but not into its figures.
func (p *pass) periods(found []judged, isAssessed bool) []result.Period {
	labels := make([]uint64, len(p.stretches))
	for bit, j := range found {
		for i := range labels {
			if j.in[i] {
				labels[i] |= 1 << bit
			}
		}
	}
	tallies, labels := periods.Group(p.stretches, labels)
	if len(tallies) == 0 {
		tallies, labels = []*periods.Tally{p.steady}, []uint64{math.MaxUint64}
	}
	out := make([]result.Period, len(tallies))
	for i, t := range tallies {
		period := &out[i]
		period.When, period.FromS, period.ToS = "throughout", p.run.StartS, p.run.EndS
		if p.isTimed() {
			if i > 0 {
				period.FromS = out[i-1].ToS
			}
			if i < len(tallies)-1 {
				period.ToS = new(num.RoundSeconds(t.To.Seconds()))
			}
			period.When = p.when(*period.FromS, *period.ToS)
		}
		p.measure(period, t)
		p.tell(period, t, found, labels[i], isAssessed)
	}
	return out
}

func (p *pass) measure(period *result.Period, t *periods.Tally) {
	period.Cost = new(scaleOf(p.run, p.Facts)).Cost(t)
	if p.pauses() > 0 {
		period.PausedShare = num.Share(min(t.PausedMs, 1000*t.Seconds), 1000*t.Seconds)
	}
	period.CardShare = num.Share(t.Cost.Ms, t.Cost.PausedMs)
	if t.Seconds > 0 && (t.Stats.Count > 0 || p.WorkersSeen > 0) {
		period.BusyThreads = new(num.Round(t.BusyThreads(), 3))
	}
	if t.HasRate() {
		period.Rate = new(num.RoundMs(t.Work().Rate()))
	}
	period.DirtyingRate = num.Rate(t.Stats.Dirtied, t.Stats.BetweenMs)
	if t.IsSampled() {
		period.CPUShare = num.Share(t.RefinementCPUs(), p.cpus())
	}
}

// tell gives a period its verdict, and its story: the load and the work, then its worst trouble and why.
func (p *pass) tell(period *result.Period, t *periods.Tally, found []judged, label uint64, isAssessed bool) {
	period.Verdict, period.FindingIDs = result.VerdictUnknown, []string{}
	if isAssessed && t.Collections > 0 {
		period.Verdict = result.VerdictHealthy
	}
	var trouble string
	for bit, j := range found {
		if label&(1<<bit) == 0 {
			continue
		}
		period.FindingIDs = append(period.FindingIDs, j.ID)
		if j.Severity != result.SeverityInfo {
			period.Verdict, trouble = result.VerdictAttention, cmp.Or(trouble, p.troubleIn(t, j))
		}
	}
	work := p.workClause(period, t)
	if work != "" && period.FromS != nil {
		work = coverage(period, t) + work
	}
	period.Text = strings.TrimSpace(units.Sentence(work) + " " + trouble)
	if period.Text == "" {
		period.Text = "The log shows too little of it."
	}
}

// coverage says which part of a period its figures are of, where that is clearly not all of it.
// The JVM's totals are taken pause by pause, so they stop at the last one.
func coverage(period *result.Period, t *periods.Tally) (lead string) {
	clearlyS := min(1, (*period.ToS-*period.FromS)/100)
	if t.From.Seconds()-*period.FromS >= clearlyS {
		lead = "after start-up (" + units.Duration(t.From.Seconds()) + "), "
	}
	if to := t.Stats.To.Seconds(); to > 0 && *period.ToS-to >= clearlyS {
		lead += "up to its last collection at " + units.Duration(to) + ", "
	}
	return strings.Replace(lead, ", up to", " and up to", 1)
}

func (p *pass) workClause(period *result.Period, t *periods.Tally) string {
	var parts []string
	if period.DirtyingRate != nil {
		rate := units.Whole(*period.DirtyingRate)
		if t.Sweeps.Unfinished > 0 {
			rate = "at least " + rate
		}
		parts = append(parts, "the application dirties "+rate+" cards/ms")
	}
	const nearlyIdle = 0.05
	switch busy := period.BusyThreads; {
	case busy == nil, p.DisabledBy != "":
	case *busy < nearlyIdle:
		parts = append(parts, "the workers are nearly idle")
	case period.Rate == nil:
		parts = append(parts, "workers keep "+units.Amount(*busy, "thread")+" busy")
	default:
		parts = append(parts, "workers keep "+units.Amount(*busy, "thread")+" busy, at "+units.Whole(*period.Rate)+" cards/ms")
	}
	if t.Cost.Count > 0 {
		parts = append(parts, "cards cost "+units.Millis(t.Cost.MeanMs())+" a pause")
	}
	return strings.Join(parts, "; ")
}

// troubleIn puts a finding in the period's own figures, if it holds for the period as a whole.
func (p *pass) troubleIn(t *periods.Tally, j judged) string {
	if j.rule.holds == nil {
		return units.Sentence(j.harm)
	}
	if !j.rule.holds(p, t) {
		return "Part of it has the finding " + j.ID + "."
	}
	f := j.rule.explain(p, t)
	var why []string
	var share float64
	for _, cause := range f.Causes {
		if cause.Share >= leadingShare && len(why) < 2 && cause.ID != j.ID {
			why, share = append(why, causes.Brief(cause.ID)), share+cause.Share
		}
	}
	if why == nil {
		return units.Sentence(f.harm)
	}
	lead := " Why: "
	if share < 0.5 {
		lead = " Why, in part: "
	}
	return units.Sentence(f.harm) + lead + strings.Join(why, "; ") + "."
}
