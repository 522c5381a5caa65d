package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// A finding that holds for less than both of these is only worth knowing.
const (
	lastingSeconds = 60
	lastingShare   = 0.1
)

// Judge applies every rule, and gives the verdict.
func (d *Diagnosis) Judge(out *result.Run, facts record.Facts) {
	out.Findings, out.NotAssessed = []result.Finding{}, []result.Unassessed{}
	p := &pass{Facts: facts, run: out, steady: &d.steady, trend: &d.trend}
	p.holds = func(rule *Rule) bool { return d.episodes[slices.Index(All[:], rule)].count > 0 }
	d.finish(p.cpus())
	assessed := map[string]bool{}
	for i, rule := range All {
		if !rule.appliesTo(out.Design) {
			assessed[rule.ID] = true
			continue
		}
		reason := rule.lacks(p)
		if out.Interleaved {
			reason = "the lines of several JVMs are mixed; log with the pid decorator"
		}
		if reason != "" {
			out.NotAssessed = append(out.NotAssessed, result.Unassessed{ID: rule.ID, Reason: reason})
			continue
		}
		assessed[rule.ID] = true
		if f := d.apply(i, p); f != nil {
			f.ID, f.Threshold, f.Remedies = rule.ID, rule.Threshold, append([]result.Remedy{}, f.Remedies...)
			out.Findings = append(out.Findings, *f)
		}
	}
	slices.SortStableFunc(out.Findings, func(a, b result.Finding) int { return b.Severity.Compare(a.Severity) })

	switch {
	case len(out.Findings) > 0 && out.Findings[0].Severity != result.SeverityInfo:
		out.Verdict = result.VerdictAttention
	case assessed[overBudget.ID] && (assessed[mutatorRefinement.ID] || assessed[workersSaturated.ID]):
		out.Verdict = result.VerdictHealthy
	default:
		out.Verdict = result.VerdictUnknown
	}
	out.VerdictText = verdictSentence(out) + " " + cardShareSentence(out)
	if out.Interleaved {
		out.VerdictText = "The lines of several JVMs are mixed, or one JVM's are out of order, so nothing can be judged."
	}
}

func (d *Diagnosis) apply(index int, p *pass) *result.Finding {
	rule := All[index]
	if rule.find != nil {
		return rule.find(p)
	}
	episodes := &d.episodes[index]
	if episodes.count == 0 {
		return nil
	}
	f := rule.explain(p, &episodes.longest.tally)
	p.locate(f, episodes.longest.mark)
	if whole := p.steady.length(); episodes.length < whole*0.999 && p.run.StartS != nil {
		f.Evidence = append(f.Evidence, fmt.Sprintf("the windows in which it holds cover %s of the %s after start-up, in %s; the figures are from the longest",
			units.Duration(episodes.length), units.Duration(whole), units.Plural(float64(episodes.count), "episode")))
		if episodes.length < lastingSeconds && episodes.length < lastingShare*whole {
			f.Severity = result.SeverityInfo
		}
	}
	return f
}

func verdictSentence(out *result.Run) string {
	switch out.Verdict {
	case result.VerdictHealthy:
		if share := out.MutatorShare(); share != nil && *share >= mutatorShare {
			return "Refinement keeps up. Application threads refined " + units.Percent(*share) + " of the cards, but only in start-up or briefly."
		}
		return "Refinement keeps up."
	case result.VerdictAttention:
		for _, f := range out.Findings {
			if f.Severity != result.SeverityInfo && slices.Contains([]string{mutatorRefinement.ID, overBudget.ID, workersSaturated.ID}, f.ID) {
				return "Concurrent refinement does not keep up."
			}
		}
		return "Refinement needs a look."
	default:
		return "Too little is logged to say whether refinement keeps up."
	}
}

// smallCardShare is a share of pause time under which tuning refinement cannot gain much.
const smallCardShare = 0.1

func cardShareSentence(out *result.Run) string {
	if out.Pauses == nil || out.Pauses.CardShare == nil {
		return "The log does not show what share of pause time cards cost."
	}
	var kinds []string
	for _, kind := range out.Pauses.ByKind {
		if kind.CardShare != nil {
			kinds = append(kinds, kind.Kind+" "+units.Percent(*kind.CardShare))
		}
	}
	sentence := fmt.Sprintf("Cards cost %s of pause time (%s).", units.Percent(*out.Pauses.CardShare), strings.Join(kinds, ", "))
	if *out.Pauses.CardShare < smallCardShare {
		sentence += fmt.Sprintf(" If pauses of up to %s are the trouble, look mostly elsewhere.", units.Millis(out.Pauses.MaxMs))
	}
	return sentence
}
