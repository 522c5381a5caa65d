package rules

import (
	"fmt"
	"strings"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// verdict is healthy only if no missing evidence could hide a warning.
func (p *pass) verdict(found []judged, blindSpots []string) (result.Verdict, string) {
	switch {
	case p.run.Interleaved:
		return result.VerdictUnknown, "The lines of several JVMs are mixed, or one JVM's are out of order, so nothing can be judged."
	case len(found) > 0 && found[0].Severity != result.SeverityInfo:
		return result.VerdictAttention, headline(found[0]) + " " + p.pauseSentence()
	case len(blindSpots) == 0:
		return result.VerdictHealthy, "Refinement keeps up. " + p.briefMutatorSentence() + p.pauseSentence()
	case strings.HasPrefix(blindSpots[0], tooShort):
		return result.VerdictUnknown, "There are too few collections after start-up to say whether refinement keeps up. " + p.pauseSentence()
	default:
		return result.VerdictUnknown, "Too little is logged to say whether refinement keeps up: " + blindSpots[0] + ". " + p.pauseSentence()
	}
}

// headline leads with the time that the finding's figures are of, so that "3 of 3 pauses" does not read as the whole run's.
func headline(j judged) string {
	if j.isNarrowed {
		return units.Sentence(j.harm + "; those came " + j.When)
	}
	return units.Sentence(j.When + ", " + j.harm)
}

func (p *pass) briefMutatorSentence() string {
	share := p.run.MutatorShare()
	if share == nil || *share < mutatorShare {
		return ""
	}
	return "Application threads refined " + units.Percent(*share) + " of the cards, but only in start-up or briefly. "
}

// materialFullGCShare is all that G1 aims to spend on GC.
const materialFullGCShare = 0.1

// fullGCShare is their part of the run's time, or 0 unless they recur and cost more than cards do.
func (p *pass) fullGCShare() float64 {
	pauses := p.run.Pauses
	for _, kind := range pauses.ByKind {
		if kind.Kind == logparse.PauseFull.String() && kind.Count > 1 && pauses.PausedShare != nil && kind.TotalMs > *pauses.CardShare*pauses.TotalMs {
			return *pauses.PausedShare * kind.TotalMs / pauses.TotalMs
		}
	}
	return 0
}

func (p *pass) pauseSentence() string {
	pauses := p.run.Pauses
	if pauses == nil || pauses.CardShare == nil {
		return "The log does not show what share of pause time cards cost."
	}
	sentence := "Overall, cards cost " + units.Percent(*pauses.CardShare) + " of pause time"
	if pauses.PausedShare != nil {
		sentence += ", and pauses take " + units.Percent(*pauses.PausedShare) + " of the time"
	}
	if share := p.fullGCShare(); share >= materialFullGCShare {
		return sentence + ". Look first at the Full GCs: they take " + units.Percent(share) + " of the time, and no refinement shortens them."
	}
	if plan.AreCardsMinor(p.run) {
		return sentence + fmt.Sprintf(". If pauses of up to %s are the trouble, look mostly elsewhere.", units.Millis(pauses.MaxMs))
	}
	return sentence + "."
}
