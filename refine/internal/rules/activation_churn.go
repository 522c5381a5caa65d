package rules

import (
	"fmt"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const churnPerSecond, churnFloodPerSecond = 100, 1000

var activationChurn = &Rule{
	ID: "activation-churn",
	Threshold: fmt.Sprintf("at least %d activations a second refine %s cards or fewer; a warning from %s",
		churnPerSecond, units.Count(record.MaxShortCards), units.Count(churnFloodPerSecond)),
	Why:     "That is about 2 ms of work, and five times the wake-ups of JDK 20's controller.",
	designs: withWorkers,
	needs:   needsTimedSpans,
	// From JDK 20 only the controller wakes workers, 20 times a second.
	mayHide: func(p *pass) bool { return p.run.Design != result.DesignTarget && p.areWorkersBusy() },
	holds:   func(_ *pass, t *periods.Tally) bool { return wakeUps(t) >= churnPerSecond },
	chart:   "timeline",
	explain: explainChurn,
}

func wakeUps(t *periods.Tally) float64 { return num.Divide(t.Spans.ShortActivations, t.Seconds) }

func explainChurn(_ *pass, t *periods.Tally) *finding {
	f := &finding{levers: []*plan.Lever{plan.WidenZones, plan.Upgrade}}
	f.harm = "workers wake " + units.Count(wakeUps(t)) + " times a second for very little work"
	f.Severity, f.Title = severity(wakeUps(t) >= churnFloodPerSecond), units.Capital(f.harm)
	f.Explanation = "Each wake-up costs a context switch, and two log lines."
	f.note("%s activations in %s refined %s cards or fewer", units.Count(t.Spans.ShortActivations), units.Duration(t.Seconds), units.Count(record.MaxShortCards))
	return f
}
