// Package rules judges a run by its intervals, and gives the findings and the verdict.
package rules

import (
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// Rule is one thing that can be wrong. A windowed rule has weigh, holds and explain; any other has find.
type Rule struct {
	ID string
	// Threshold says what the rule asks, and Why gives the reason for it.
	Threshold, Why string

	designs []result.Design // nil for all
	// lacks says what evidence is missing, or "".
	lacks func(*pass) string
	// weigh says how much one interval offends, or 0; it places the finding in time.
	weigh   func(*tally) float64
	holds   func(t *tally, cpus uint64) bool
	explain func(*pass, *tally) *result.Finding
	find    func(*pass) *result.Finding
}

// All lists the rules. Findings of equal severity keep this order.
var All = [...]*Rule{
	mutatorRefinement, overBudget, workersSaturated, refinementCost, gcMadeCards, contention, activationChurn,
	sweepsInterrupted, sweepOverhead, refinementDisabled, threadCreationFailed, rateDrop,
}

var (
	withWorkers = []result.Design{result.DesignZones, result.DesignTarget}
	withSweeps  = []result.Design{result.DesignSweeps}
)

// materialTime is the part of one thread's time under which a slow rate harms nothing.
const materialTime = 0.10

func (r *Rule) appliesTo(design result.Design) bool {
	return r.designs == nil || design == result.DesignUnknown || slices.Contains(r.designs, design)
}
