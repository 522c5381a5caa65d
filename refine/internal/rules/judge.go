package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// A finding that holds for less than both of these is only worth knowing.
const (
	lastingSeconds = 60
	lastingShare   = 0.1
)

// Judge applies every rule to a run's stretches, and fills in its diagnosis.
func Judge(run *result.Run, facts *record.Facts, cutter *periods.Cutter) {
	judge(All, run, facts, cutter.Finish())
	run.Cost = wholeCost(run, new(scaleOf(run, facts)), &cutter.Whole)
}

// judged is a finding with where it holds.
type judged struct {
	*finding
	rule *Rule
	// in says for each stretch whether it does, and sum adds those up.
	in  []bool
	sum *periods.Tally
}

func judge(rules []*Rule, run *result.Run, facts *record.Facts, stretches []*periods.Tally) {
	p := &pass{Facts: facts, run: run, stretches: stretches, steady: new(periods.Tally)}
	for _, t := range stretches {
		p.steady.Add(t)
	}
	run.Findings, run.NotAssessed = []result.Finding{}, []result.Unassessed{}
	var found []judged
	var blindSpots []string // why a warning could have been missed
	for _, rule := range rules {
		if !rule.appliesTo(run.Design) {
			continue
		}
		reason := rule.needs(p)
		if run.Interleaved {
			reason = "the lines are of several JVMs, or out of order; see the warning"
		}
		if reason == "" {
			if j := p.apply(rule); j.finding != nil {
				found = append(found, j)
			}
			continue
		}
		run.NotAssessed = append(run.NotAssessed, result.Unassessed{ID: rule.ID, Reason: reason})
		if rule.mayHide == nil || rule.mayHide(p) {
			blindSpots = append(blindSpots, reason)
		}
	}
	slices.SortStableFunc(found, func(a, b judged) int { return b.Severity.Compare(a.Severity) })

	var wishes []plan.Wish
	for _, j := range found {
		run.Findings = append(run.Findings, j.Finding)
		wishes = append(wishes, plan.Wish{Tally: j.sum, Levers: j.levers})
	}
	plan.Make(run, facts, p.anywhere(isOverBudget), wishes)
	run.Verdict, run.VerdictText = p.verdict(found, blindSpots)
	run.Periods = p.periods(found, len(blindSpots) == 0)
}

func (p *pass) apply(rule *Rule) judged {
	j := judged{rule: rule, in: make([]bool, len(p.stretches)), sum: new(periods.Tally)}
	for i, t := range p.stretches {
		j.in[i] = rule.holds == nil || rule.holds(p, t)
		if j.in[i] {
			j.sum.Add(t)
		}
	}
	if rule.holds != nil && !slices.Contains(j.in, true) {
		return j
	}
	if j.sum.Collections == 0 { // what pauses can afford is known only from the rest of the run
		j.sum.Cost = p.steady.Cost
	}
	j.finding = rule.explain(p, j.sum)
	if j.finding == nil {
		return j
	}
	j.ID, j.Threshold, j.Causes = rule.ID, rule.Threshold, append([]result.Cause{}, j.Causes...)
	j.Chart = rule.chart
	place := cmp.Or(j.place, j.sum.Place, p.FirstPlace)
	j.Path, j.Line = place.Path, place.Line
	switch {
	case j.When != "":
	case rule.holds == nil:
		j.FromS, j.ToS, j.When = p.run.StartS, p.run.EndS, "throughout"
	default:
		p.locate(j)
	}
	return j
}

// locate places a finding at its longest episode, and lets a brief one raise no alarm.
func (p *pass) locate(j judged) {
	if !p.isTimed() {
		j.When = "after start-up"
		return
	}
	var from, to, began time.Duration
	episodes := 0
	for i, t := range p.stretches {
		if !j.in[i] {
			continue
		}
		if i == 0 || !j.in[i-1] {
			began = t.From
			episodes++
		}
		if t.To-began >= to-from {
			from, to = began, t.To
		}
	}
	// A few pauses close together must not read as a trouble of the whole stretch.
	if j.to > 0 && episodes == 1 && j.to-j.from < (to-from)/2 {
		from, to, j.isNarrowed = j.from, j.to, true
	}
	j.FromS, j.ToS = new(max(num.RoundSeconds(from.Seconds()), *p.run.StartS)), new(num.RoundSeconds(to.Seconds()))
	j.When = p.when(*j.FromS, *j.ToS)
	if episodes > 1 {
		j.When = fmt.Sprintf("for %s in %d episodes, the longest %s", units.Duration(j.sum.Seconds), episodes, j.When)
	}
	if j.sum.Seconds < min(lastingSeconds, lastingShare*p.steady.Seconds) {
		j.Severity = result.SeverityInfo
	}
}

// when says a stretch in words, with its length.
func (p *pass) when(fromS, toS float64) string {
	const moment = 0.0005
	from, to, length := units.Duration(fromS), units.Duration(toS), units.Duration(toS-fromS)
	switch isFirst, isLast := fromS-*p.run.StartS < moment, *p.run.EndS-toS < moment; {
	case isFirst && isLast:
		return "throughout (" + length + ")"
	case isFirst && fromS < 1:
		return "to " + to
	case isLast:
		return "from " + from + " to the end (for " + length + ")"
	case from == to:
		return "at " + from + ", for " + length
	default:
		return "from " + from + " to " + to + " (for " + length + ")"
	}
}
