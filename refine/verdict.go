package refine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/units"
)

// A finding that holds for less than both of these is only worth knowing.
const (
	lastingSeconds = 60
	lastingShare   = 0.1
)

// judge applies every rule, and gives the verdict.
func (r *run) judge(out *Run) {
	r.finishDiagnosis()
	out.Findings, out.NotAssessed = []Finding{}, []Unassessed{}
	c := &casefile{run: r, out: out, steady: &r.diagnosis.steady}
	assessed := map[string]bool{}
	for i := range rules {
		rule := &rules[i]
		if !rule.appliesTo(out.Design) {
			assessed[rule.id] = true
			continue
		}
		reason := rule.lacks(c)
		if out.Interleaved {
			reason = "the lines of several JVMs are mixed; log with the pid decorator"
		}
		if reason != "" {
			out.NotAssessed = append(out.NotAssessed, Unassessed{ID: rule.id, Reason: reason})
			continue
		}
		assessed[rule.id] = true
		if f := c.apply(i); f != nil {
			f.ID, f.Threshold, f.Remedies = rule.id, rule.threshold, append([]Remedy{}, f.Remedies...)
			out.Findings = append(out.Findings, *f)
		}
	}
	slices.SortStableFunc(out.Findings, func(a, b Finding) int { return b.Severity.Compare(a.Severity) })

	switch {
	case len(out.Findings) > 0 && out.Findings[0].Severity != SeverityInfo:
		out.Verdict = VerdictAttention
	case assessed[idOverBudget] && (assessed[idMutatorRefinement] || assessed[idWorkersSaturated]):
		out.Verdict = VerdictHealthy
	default:
		out.Verdict = VerdictUnknown
	}
	if out.VerdictText = verdictSentence(out) + " " + cardShareSentence(out); out.Interleaved {
		out.VerdictText = "The lines of several JVMs are mixed, or one JVM's are out of order, so nothing can be judged."
	}
}

// casefile is what a rule may consult.
type casefile struct {
	*run
	out    *Run
	steady *tally
}

func (c *casefile) apply(index int) *Finding {
	rule := &rules[index]
	if index >= windowedRules {
		return rule.find(c)
	}
	episodes := &c.diagnosis.episodes[index]
	if episodes.count == 0 {
		return nil
	}
	f := rule.explain(c, &episodes.longest.tally)
	c.locate(f, episodes.longest.mark)
	if whole := c.steady.length(); episodes.length < whole*0.999 && c.hasStart {
		f.Evidence = append(f.Evidence, fmt.Sprintf("the windows in which it holds cover %s of the %s after start-up, in %s; the figures are from the longest",
			units.Duration(episodes.length), units.Duration(whole), units.Plural(float64(episodes.count), "episode")))
		if episodes.length < lastingSeconds && episodes.length < lastingShare*whole {
			f.Severity = SeverityInfo
		}
	}
	return f
}

func (c *casefile) locate(f *Finding, m mark) {
	f.Path, f.Line = m.place.path, m.place.line
	if c.hasStart {
		f.FromS, f.ToS = new(num.RoundSeconds(max(m.from, c.start).Seconds())), new(num.RoundSeconds(m.to.Seconds()))
	}
}

func (c *casefile) hasFired(id string) bool {
	index := slices.IndexFunc(rules[:windowedRules], func(r rule) bool { return r.id == id })
	return c.diagnosis.episodes[index].count > 0
}

func verdictSentence(out *Run) string {
	switch out.Verdict {
	case VerdictHealthy:
		if share := out.MutatorShare(); share != nil && *share >= mutatorShare {
			return "Refinement keeps up. Application threads refined " + units.Percent(*share) + " of the cards, but only in start-up or briefly."
		}
		return "Refinement keeps up."
	case VerdictAttention:
		for _, f := range out.Findings {
			if f.Severity != SeverityInfo && slices.Contains([]string{idMutatorRefinement, idOverBudget, idWorkersSaturated}, f.ID) {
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

func cardShareSentence(out *Run) string {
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
