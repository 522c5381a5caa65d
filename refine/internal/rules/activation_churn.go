package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	churnPerSecond      = 100
	churnFloodPerSecond = 1000
)

var activationChurn = &Rule{
	ID:        "activation-churn",
	Threshold: "at least " + units.Count(churnPerSecond) + " activations a second refine 2,048 cards or fewer; a warning from " + units.Count(churnFloodPerSecond),
	Why:       "That is about 2 ms of work, and five times the wake-ups of JDK 20's controller.",
	designs:   withWorkers, lacks: lacksTimedSpans, weigh: weighChurn, holds: isChurning, explain: explainChurn,
}

func weighChurn(t *tally) float64 {
	if !isChurning(t, 0) {
		return 0
	}
	return t.ShortActivations
}

func isChurning(t *tally, _ uint64) bool {
	return num.Divide(t.ShortActivations, t.seconds) >= churnPerSecond
}

func explainChurn(p *pass, t *tally) *result.Finding {
	perSecond := t.ShortActivations / t.seconds
	f := &result.Finding{
		Severity: result.SeverityInfo,
		Title:    "Workers wake " + units.Count(perSecond) + " times a second for very little work",
		Explanation: "The backlog hovers about a threshold, so workers switch on and off all the time. " +
			"Each wake-up costs a context switch, and two log lines.",
		Evidence: []string{fmt.Sprintf("%s activations in %s refined 2,048 cards or fewer",
			units.Count(t.ShortActivations), units.Duration(t.seconds))},
		Remedies: remedies(onlyIfCPUsAreShort(p.widenZones(t)), p.upgradeController()),
	}
	if perSecond >= churnFloodPerSecond {
		f.Severity = result.SeverityWarning
	}
	return f
}
