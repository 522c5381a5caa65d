package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// rule is one thing that can explain a line of the account, or be wrong with a JVM's set-up.
type rule struct {
	// threshold says what it asks, for the manual too. chart is the kind that shows it best, if any does.
	id, threshold, chart string
	// lines are those that it explains. It is a warning where one of them is material, and otherwise only info.
	lines []line
	// isLead marks the rules of which one holds wherever a line is material. They come first, and can be critical.
	isLead bool
	// needs says what evidence is missing. It may be nil.
	needs func(*subject) lack
	// holds judges one stretch. A rule about the set-up has no measure, and is given all of them as one.
	holds func(*subject, *tally) bool
	// explains, if set, says whether it is a large enough part of its lines in a stretch to be a warning.
	explains func(*tally) bool
	// measure is how much of it a piece of the run has, which places it in time.
	measure func(*tally) float64
	// describe is given the sum of the stretches in which it holds. It sets the title and the explanation, and notes some evidence.
	describe func(*subject, *tally, *finding)
}

// rules are in the order that equal findings keep.
var rules = []*rule{
	threadCreationFailed, overBudget, costlyCards, mutatorRefinement, refinementCost,
	ignoredYoungSize, obsoleteFlag, refinementDisabled, workersSaturated, gcMadeCards, rateDrop,
}

// criticalWeight is how many times its limit a line must be for its finding to be critical.
const criticalWeight = 4

// finding is a rule with the stretches that it is reported for.
type finding struct {
	result.Finding
	rule *rule
	in   []*tally
	// weight is that of its largest line, for a rule that leads.
	weight float64
	// place is the line to look at, if that is not where it begins.
	place  record.Place
	repair *planned
}

func (s *subject) applyRules() (found []*finding) {
	s.run.NotAssessed = []result.Unassessed{}
	for _, r := range rules {
		missing := unless(!s.run.Interleaved, lacksOrder)
		if missing == none && r.needs != nil {
			missing = r.needs(s)
		}
		if missing != none {
			s.run.NotAssessed = append(s.run.NotAssessed, result.Unassessed{ID: r.id, Reason: lackWords[missing]})
		} else if f := s.apply(r); f != nil {
			found = append(found, f)
		}
	}
	slices.SortStableFunc(found, func(a, b *finding) int {
		return cmp.Or(b.Severity.Compare(a.Severity), cmp.Compare(b.weight, a.weight))
	})
	return found
}

func (s *subject) apply(r *rule) *finding {
	var all, costly []*tally
	if r.measure == nil && !r.holds(s, s.Steady) {
		return nil
	}
	for _, t := range s.Stretches {
		if r.measure == nil || r.holds(s, t) {
			all = append(all, t)
			if s.isCostly(t, r.lines...) && (r.explains == nil || r.explains(t)) {
				costly = append(costly, t)
			}
		}
	}
	if r.measure != nil && all == nil {
		return nil
	}
	f := &finding{rule: r, in: all, Finding: result.Finding{
		ID: r.id, Severity: result.SeverityInfo, Threshold: r.threshold, Chart: r.chart,
		Evidence: []string{}, Causes: []result.Cause{}, Remedies: []result.Remedy{},
		FromS: s.run.StartS, ToS: s.run.EndS, When: "throughout",
	}}
	if costly != nil {
		f.Severity = result.SeverityWarning
	}
	sum := periods.Sum(f.in...)
	for _, l := range r.lines {
		if r.isLead && costly != nil && s.material[l] != nil {
			f.weight = max(f.weight, s.scale.Weight(periods.Sum(costly...), l))
		}
	}
	if f.weight >= criticalWeight {
		f.Severity = result.SeverityCritical
	}
	if r.measure != nil && s.isTimed() {
		f.FromS, f.ToS, f.When = s.locate(f.in, r.measure)
	}
	r.describe(s, sum, f)
	place := cmp.Or(f.place, sum.Place, s.FirstPlace)
	f.Path, f.Line = place.Path, place.Line
	return f
}

// minCauseShare is the least share worth naming, and leadingShare the least worth acting on.
const minCauseShare, leadingShare = 0.1, 0.25

// blame names a cause, if it held for enough of the harm.
func (f *finding) blame(id string, share float64, format string, figures ...any) {
	if share >= minCauseShare {
		f.Causes = append(f.Causes, result.Cause{ID: id, Share: num.Round(min(1, share), 3), Text: units.Sentence(fmt.Sprintf(format, figures...))})
		slices.SortStableFunc(f.Causes, func(a, b result.Cause) int { return cmp.Compare(b.Share, a.Share) })
	}
}

func (f *finding) note(format string, figures ...any) {
	f.Evidence = append(f.Evidence, fmt.Sprintf(format, figures...))
}
