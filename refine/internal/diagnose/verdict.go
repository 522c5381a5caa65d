package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// measures say how much of each line a piece of the run has.
var measures = [periods.Lines]func(*tally) float64{
	periods.Stopped:     func(t *tally) float64 { return t.Cards.LeastMs },
	periods.Goal:        func(t *tally) float64 { return t.Cards.Missed },
	periods.Application: func(t *tally) float64 { return t.Stats.Mutators.Ms },
	periods.Workers:     func(t *tally) float64 { return t.BusyThreads() * t.Seconds },
}

// verdict is healthy only if even the upper bound of every line is small.
func (s *subject) verdict(found []*finding) (result.Verdict, string) {
	// The number of CPUs is asked for first, since the user need not run the JVM again to give it.
	missing := cmp.Or(unless(s.lacks[periods.Workers] != lacksCPUs, lacksCPUs), cmp.Or(s.lacks[:]...))
	text, cost := "Cards cost the application little.", &s.run.Cost
	isLargePart := *num.OrZero(cost.PauseShare) >= periods.LargePart
	switch {
	case s.costly != nil:
		return result.VerdictAttention, s.headline(s.costly[0]) + s.otherPauses()
	case len(found) > 0 && found[0].Severity != result.SeverityInfo:
		return result.VerdictAttention, units.Sentence(found[0].Title)
	case missing != none:
		return result.VerdictUnknown, units.Sentence(lackWords[missing]) + s.otherPauses()
	case isOverLimit(cost):
		text = "After start-up, cards cost the application little."
	case isLargePart:
		text = "Cards cost the application little, though they are a large part of its pauses."
	}
	if s.isGoalAssumed() && (isLargePart || cost.StoppedShareAtMost != nil) {
		text += " This assumes the default pause goal of " + units.Millis(s.goalMs()) + ", which the log does not show."
	}
	return result.VerdictHealthy, text + s.otherPauses()
}

func isOverLimit(c *result.Cost) bool {
	isOver := func(share *float64, l line) bool { return share != nil && *share >= periods.Limits[l] }
	return isOver(cmp.Or(c.StoppedShareAtMost, c.StoppedShare), periods.Stopped) ||
		isOver(c.ApplicationShare, periods.Application) || isOver(c.WorkersShare, periods.Workers)
}

// headline gives the largest line, and the time that its figure is of.
func (s *subject) headline(l line) string {
	in := s.material[l]
	sum := periods.Sum(in...)
	if len(in) == len(s.Stretches) && !s.isStartupApart(sum) {
		return units.Sentence(s.harm(l, periods.Sum(s.Startup, sum), &s.run.Cost))
	}
	when := afterStartup
	if len(in) < len(s.Stretches) {
		_, _, when = s.locate(in, func(*tally) float64 { return 0 })
	}
	return units.Sentence(when + ", " + s.harm(l, sum, new(s.scale.Cost(sum))))
}

// harm is a line of a stretch's account as a clause.
func (s *subject) harm(l line, t *tally, cost *result.Cost) string {
	percent := func(share *float64) string { return units.Maybe(share, units.Percent) }
	switch {
	case l == periods.Goal:
		goal := "the " + units.Millis(s.goalMs()) + " pause goal"
		if s.isGoalAssumed() {
			goal = "an assumed pause goal of " + units.Millis(s.goalMs())
		}
		return fmt.Sprintf("%s of %s both miss %s and spend a large part on cards", units.Count(t.Cards.Missed), units.Plural(t.Cards.Pauses, "pause"), goal)
	case l == periods.Stopped && !t.Cards.HasRows():
		return "pending cards alone stop the application for " + percent(cost.StoppedShare) + " of the time"
	case l == periods.Stopped:
		return "cards stop the application for " + percent(cost.StoppedShare) + " of the time"
	case l == periods.Application && cost.ApplicationEstimated:
		return "application threads lose about " + percent(cost.ApplicationShare) + " of a thread to refining"
	case l == periods.Application:
		return "application threads lose " + percent(cost.ApplicationShare) + " of a thread to refining"
	case cost.WorkersMeasured:
		return "refinement uses " + percent(cost.WorkersShare) + " of " + units.Amount(s.scale.CPUs, "CPU")
	default:
		return "refinement keeps " + units.Amount(*cost.WorkersThreads, "thread") + " busy, on " + units.Amount(s.scale.CPUs, "CPU")
	}
}

// otherPauses is for pause time that cards do not explain, from the tenth of the time that G1 aims to spend on all of GC.
// Full GCs must recur, and cost more than cards do.
func (s *subject) otherPauses() string {
	const material = 0.1
	pauses := num.OrZero(s.run.Pauses)
	for _, kind := range pauses.ByKind {
		share := *num.OrZero(pauses.PausedShare) * num.Divide(kind.TotalMs, pauses.TotalMs)
		if kind.Kind == logparse.PauseFull.String() && kind.Count > 1 && share >= material && kind.TotalMs > *num.OrZero(s.run.Cost.PauseMs) {
			return " Look first at the Full GCs: they take " + units.Percent(share) + " of the time, and no refinement shortens them."
		}
	}
	if s.costly == nil && s.Steady.Cards.HasRows() && s.Steady.PausedMs-s.Steady.Cards.LeastMs >= material*1000*max(1, s.Steady.Seconds) && pauses.PausedShare != nil {
		return " Pauses take " + units.Percent(*pauses.PausedShare) + " of the time, mostly for other work: see g1refine pauses."
	}
	return ""
}

// isStartupApart reports whether start-up would change which lines of the stretch after it look material.
func (s *subject) isStartupApart(first *tally) bool {
	with, without := s.scale.Levels(periods.Sum(s.Startup, first)), s.scale.Levels(first)
	return !slices.EqualFunc(with[:], without[:], func(a, b periods.Level) bool { return (a == periods.Material) == (b == periods.Material) })
}

// periods cover the whole run, so their costs add up to its own.
func (s *subject) periods(found []*finding) []result.Period {
	tallies := slices.Clone(s.scale.Group(s.Stretches))
	isApart := len(tallies) == 0 || s.isTimed() && s.isStartupApart(tallies[0])
	if isApart {
		tallies = slices.Insert(tallies, 0, s.Startup)
	} else {
		tallies[0] = periods.Sum(s.Startup, tallies[0])
	}
	out := make([]result.Period, len(tallies))
	for i, t := range tallies {
		p := &out[i]
		p.IsStartup, p.When, p.FromS, p.ToS = isApart && i == 0, "throughout", s.run.StartS, s.run.EndS
		if s.isTimed() {
			if i > 0 {
				p.FromS = out[i-1].ToS
			}
			if i < len(tallies)-1 {
				p.ToS = new(num.RoundSeconds(t.To.Seconds()))
			}
			p.When = s.span(*p.FromS, *p.ToS)
		}
		s.measure(p, t, len(tallies) == 1)
		s.judge(p, t, found)
	}
	return out
}

func (s *subject) measure(p *result.Period, t *tally, isWhole bool) {
	if p.Cost = s.run.Cost; !isWhole {
		p.Cost = s.scale.Cost(t)
	}
	if s.run.Pauses != nil {
		p.PausedShare = num.Share(min(t.PausedMs, 1000*t.Seconds), 1000*t.Seconds)
	}
	if t.Seconds > 0 && (t.Stats.Count > 0 || s.WorkersSeen > 0) {
		p.BusyThreads = new(num.Round(t.BusyThreads(), 3))
	}
	if t.HasRate() {
		p.Rate = new(num.RoundMs(t.Work().Rate()))
	}
	if t.IsSampled() {
		p.CPUShare = p.Cost.WorkersShare
	}
	p.CardShare, p.DirtyingRate = p.Cost.PendingShare, num.Rate(t.Stats.Dirtied, t.Stats.BetweenMs)
}

// judge gives a period the verdict of its gravest stretch.
func (s *subject) judge(p *result.Period, t *tally, found []*finding) {
	isInside := func(stretch *tally) bool { return !p.IsStartup && contains(t, stretch) }
	p.FindingIDs = []string{}
	for _, f := range found {
		if f.rule.measure == nil || slices.ContainsFunc(f.in, isInside) {
			p.FindingIDs = append(p.FindingIDs, f.ID)
		}
	}
	costly := slices.IndexFunc(s.costly, func(l line) bool { return slices.ContainsFunc(s.material[l], isInside) })
	// A lack of phase rows or of the CPUs' number matters only where the period's own bounds are wide.
	isBlind := slices.ContainsFunc(s.lacks[:], func(l lack) bool { return l != none && l != lacksPhases && l != lacksCPUs }) ||
		t.Cards.Pauses == 0 || slices.ContainsFunc(s.Stretches, func(t *tally) bool { return isInside(t) && s.scale.Level(t) != periods.Small })
	switch {
	case p.IsStartup:
		p.Verdict, p.Text = result.VerdictUnknown, "Start-up is not judged."
	case costly >= 0:
		p.Verdict, p.Text = result.VerdictAttention, units.Sentence(s.harm(s.costly[costly], t, &p.Cost))
	case isBlind:
		p.Verdict, p.Text = result.VerdictUnknown, "The log shows too little to say what cards cost."
	default:
		p.Verdict, p.Text = result.VerdictHealthy, "Cards cost the application little."
	}
}
