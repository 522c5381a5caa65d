// Package rules judges a run's stretches, and gives its findings, periods, plan and verdict.
package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/periods"
	"github.com/g1refine/g1refine/refine/internal/plan"
	"github.com/g1refine/g1refine/refine/internal/position"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Rule is one thing that can be wrong.
type Rule struct {
	ID string
	// Threshold says what the rule asks, and Why gives the reason for it. The manual's table is made of them.
	Threshold, Why string

	// chart is the kind that shows its finding best.
	chart   string
	designs []result.Design // nil for all
	// needs says what evidence is missing, and what would supply it, or "".
	needs func(*pass) string
	// mayHide reports whether that lack could hide the run's only warning. Nil means that it always could.
	mayHide func(*pass) bool

	// holds judges one stretch. Without it the rule is about the JVM's set-up, which start-up does not excuse.
	holds func(*pass, *periods.Tally) bool
	// explain is given the sum of the stretches in which the rule holds. One about the set-up may return nil.
	explain func(*pass, *periods.Tally) *finding
}

// All lists the rules. Findings of equal severity keep this order.
var All = []*Rule{
	overBudget, mutatorRefinement, costlyCards, frequentPauses, workersSaturated, refinementDisabled, threadCreationFailed, refinementCost,
	rateDrop, contention, gcMadeCards, activationChurn, sweepsInterrupted, sweepOverhead, obsoleteFlag,
}

var (
	withWorkers = []result.Design{result.DesignZones, result.DesignTarget}
	withSweeps  = []result.Design{result.DesignSweeps}
)

func (r *Rule) appliesTo(design result.Design) bool {
	return r.designs == nil || design == result.DesignUnknown || slices.Contains(r.designs, design)
}

func never(*pass) bool { return false }

// finding is what a rule has to say. The judge fills in its id, its time and its remedies.
type finding struct {
	result.Finding
	// harm is what it costs the user, as a clause for the verdict and for a period's story.
	harm string
	// place is the line to look at, if that is not where the finding begins.
	place position.Place
	// from and to, if set, bound the pauses that it is about.
	from, to time.Duration
	// isNarrowed says that the finding's time is theirs, and not that of all the pauses that it counts.
	isNarrowed bool
	// levers are what may help.
	levers []*plan.Lever
}

// minCauseShare is the least share worth naming, and leadingShare the least worth acting on.
const minCauseShare, leadingShare = 0.1, 0.25

// blame adds a cause, with what may help against it.
func (f *finding) blame(id string, share float64, text string, levers ...*plan.Lever) {
	if share < minCauseShare {
		return
	}
	f.Causes = append(f.Causes, result.Cause{ID: id, Share: roundShare(share), Text: units.Sentence(text)})
	slices.SortStableFunc(f.Causes, func(a, b result.Cause) int { return cmp.Compare(b.Share, a.Share) })
	if share >= leadingShare {
		f.levers = append(f.levers, levers...)
	}
}

func roundShare(share float64) float64 { return num.Round(min(1, share), 3) }

func (f *finding) note(format string, figures ...any) {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, figures...))
}

func severity(isWarning bool) result.Severity {
	if isWarning {
		return result.SeverityWarning
	}
	return result.SeverityInfo
}
