// Package diagnose judges a run by what cards cost the application. It goes in this order, on values alone:
//
//  1. The run is cut into stretches, and each line of their accounts gets a level. The verdict follows from those.
//  2. Rules say in which stretches they hold, and take their severity from the lines that they explain.
//  3. Levers are fitted to the material lines, the largest first.
//
// Words are made from the outcome, and never read back.
package diagnose

import (
	"cmp"
	"slices"
	"sort"

	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

type (
	tally = periods.Tally
	line  = periods.Line
)

// Run gathers one run's records.
type Run struct {
	cutter periods.Cutter
	// worst are the longest pauses, longest first, and of two equal ones the earlier.
	worst    []*record.Interval
	maxWorst int
}

// NewRun keeps so many of the longest pauses, or else five.
func NewRun(worstPauses int) Run { return Run{maxWorst: cmp.Or(max(0, worstPauses), 5)} }

// Add takes the next interval.
func (r *Run) Add(iv *record.Interval) {
	r.cutter.Add(iv)
	if !iv.HasPause {
		return
	}
	if rank := sort.Search(len(r.worst), func(i int) bool { return r.worst[i].Pause.Ms < iv.Pause.Ms }); rank < r.maxWorst {
		r.worst = slices.Insert(r.worst[:min(len(r.worst), r.maxWorst-1)], rank, new(*iv))
	}
}

// Clone returns a copy that can be added to on its own.
func (r *Run) Clone() Run { return Run{r.cutter.Clone(), slices.Clone(r.worst), r.maxWorst} }

// Finish fills in a run's longest pauses, cost, verdict, findings, periods and plan.
func (r *Run) Finish(out *result.Run, facts *record.Facts) {
	for _, iv := range r.worst {
		out.Pauses.Worst = append(out.Pauses.Worst, DescribePause(iv))
	}
	s := &subject{Facts: facts, run: out, scale: periods.NewScale(out, facts)}
	s.Cut = r.cutter.Finish(&s.scale)
	whole := periods.Sum(s.Startup, s.Steady)
	out.Cost, out.CardCost = s.scale.RunCost(whole, out, facts), whole.PendingCost()
	s.weighLines()
	found := s.applyRules()
	s.makePlan(found)
	out.Findings = make([]result.Finding, len(found))
	for i, f := range found {
		out.Findings[i] = f.Finding
	}
	out.Verdict, out.VerdictText = s.verdict(found)
	out.Periods = s.periods(found)
}

// subject is all that rules and levers may consult.
type subject struct {
	*record.Facts
	periods.Cut
	run   *result.Run
	scale periods.Scale
	// lacks says what keeps each line from being judged. material has the stretches in which it is,
	// and weights how many times its limit it is in them.
	lacks    [periods.Lines]lack
	material [periods.Lines][]*tally
	weights  [periods.Lines]float64
	// costly are the material lines, the largest first.
	costly []line
}

func (s *subject) weighLines() {
	var levels [periods.Lines]periods.Level
	for _, t := range s.Stretches {
		for l, level := range s.scale.Levels(t) {
			levels[l] = max(levels[l], level)
			if level == periods.Material && s.lackOfLength(line(l)) == none {
				s.material[l] = append(s.material[l], t)
			}
		}
	}
	for l := range periods.Lines {
		if s.material[l] == nil {
			s.lacks[l] = s.lackOf(l, levels[l] == periods.Uncertain)
			continue
		}
		s.costly, s.weights[l] = append(s.costly, l), s.scale.Weight(periods.Sum(s.material[l]...), l)
	}
	slices.SortStableFunc(s.costly, func(a, b line) int { return cmp.Compare(s.weights[b], s.weights[a]) })
}

// isCostly reports whether one of some lines is material in a stretch.
func (s *subject) isCostly(t *tally, lines ...line) bool {
	return slices.ContainsFunc(lines, func(l line) bool { return slices.Contains(s.material[l], t) })
}

func (s *subject) isTimed() bool { return s.run.StartS != nil }

func (s *subject) isBefore(release int) bool {
	return s.run.Releases.Last != nil && *s.run.Releases.Last < release
}

// workers is how many there may be, or 0 if that is not known.
func (s *subject) workers() float64 { return float64(*num.OrZero(s.run.Config.RefinementWorkers)) }

func (s *subject) goalMs() float64 {
	return cmp.Or(s.run.Config.NumericFlag("MaxGCPauseMillis"), periods.DefaultGoalMs)
}

// isGoalAssumed is false if the goal was recorded, or if the log has the default goal's budget, less what hot cards take off that.
func (s *subject) isGoalAssumed() bool {
	budgetMs := s.Steady.Budget.MeanBudgetMs()
	return s.run.Config.Flags["MaxGCPauseMillis"] == "" && (budgetMs < 0.75*defaultBudgetMs || budgetMs > defaultBudgetMs)
}
