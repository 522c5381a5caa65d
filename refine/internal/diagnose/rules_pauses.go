package diagnose

import (
	"cmp"
	"fmt"
	"math"

	"github.com/g1refine/g1refine/refine/internal/diagnose/causes"
	"github.com/g1refine/g1refine/refine/internal/diagnose/periods"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/units"
)

// These rules explain what cards cost in pauses.

var pauseLines = []line{periods.Stopped, periods.Goal}

const rememberedID = "remembered-sets"

// With less than frequentGapMs between pauses the controller's last period is a large part of that time.
// With less than crowdedGapMs it cannot act at all.
const frequentGapMs, crowdedGapMs = 10 * record.ControlPeriodMs, 2 * record.ControlPeriodMs

var costlyCards = &rule{
	id: "costly-cards", chart: "cost", lines: pauseLines, isLead: true,
	threshold: "pauses' time on cards is material, and over-budget does not explain half of it",
	needs: func(s *subject) lack {
		return unless(s.material[periods.Stopped] != nil || s.material[periods.Goal] != nil, cmp.Or(s.lacks[periods.Stopped], s.lacks[periods.Goal]))
	},
	holds: func(s *subject, t *tally) bool {
		return s.isCostly(t, pauseLines...) && (!isOverBudget(t) || !isMostlyExcess(t))
	},
	measure:  measures[periods.Stopped],
	describe: describeCostlyCards,
}

// meanGapMs is the time from one collection to the next, or infinite if that is not known.
func meanGapMs(t *tally) float64 {
	if t.Seconds == 0 {
		return math.Inf(1)
	}
	return max(0, 1000*t.Seconds-t.Cards.LengthMs) / max(1, t.Cards.Pauses)
}

// pendingPart is the pending cards' part of what cards are known to cost.
func pendingPart(t *tally) float64 { return min(1, num.Divide(t.Cards.PendingWallMs, t.Cards.LeastMs)) }

func describeCostlyCards(s *subject, t *tally, f *finding) {
	c, cards := &t.Cards, "Cards"
	if !c.HasRows() {
		cards = "Pending cards alone"
	}
	f.Title = fmt.Sprintf("%s take %s of a pause on average", cards, units.Millis(c.LeastMs/c.Pauses))
	if c.LengthMs > 0 {
		f.Title = fmt.Sprintf("%s take %s of the average pause of %s", cards, units.Millis(c.LeastMs/c.Pauses), units.Millis(c.LengthMs/c.Pauses))
	}
	f.Explanation = "A pause scans the cards that refinement has not reached, and those that it put into remembered sets."
	f.note("%s in %s", units.Millis(c.LeastMs), units.Plural(c.Pauses, "pause"))
	pending, gapMs := pendingPart(t), meanGapMs(t)
	switch {
	case s.DisabledBy != "":
		f.blame(causes.Disabled.ID, pending, "there are no workers to refine them")
	case t.Budget.BudgetMs > 0:
		f.blame("within-budget", min(pending, 1-t.Budget.ExcessMs/c.LeastMs, t.Budget.BudgetMs/c.LeastMs),
			"G1 means to leave each pause %s of pending cards: its budget", units.Millis(t.Budget.MeanBudgetMs()))
	}
	f.blame(overBudget.id, t.Budget.ExcessMs/c.LeastMs, "pending cards far exceed G1's budget in %s of %s", units.Count(t.Budget.FarOver), units.Plural(c.Pauses, "pause"))
	if c.HasRows() && c.WithPending > 0 {
		f.blame(rememberedID, 1-pending, "%s of that goes on remembered cards, which more refining would not remove", units.Percent(1-pending))
	}
	if s.isCostly(f.in[0], periods.Stopped) && gapMs < crowdedGapMs {
		f.blame("frequent-pauses", 1, "pauses come only %s apart", units.Millis(gapMs))
	}
	f.blame(causes.CPUStarved.ID, num.Divide(c.StarvedMs, c.LeastMs), "%s of %s were short of CPU", units.Count(c.Starved), units.Plural(c.Pauses, "pause"))
}

const overBudgetCount, overBudgetPauses, overBudgetExcess = 2, 0.05, 0.25

var overBudget = &rule{
	id: "over-budget", chart: "pauses", lines: pauseLines, isLead: true,
	threshold: fmt.Sprintf("pending cards cost over twice G1's budget in %d pauses and %s of all, by %s of all the budget",
		overBudgetCount, units.Percent(overBudgetPauses), units.Percent(overBudgetExcess)),
	needs:    func(s *subject) lack { return cmp.Or(needsBudget(s), unless(s.Steady.Budget.Count > 0, lacksLength)) },
	holds:    func(_ *subject, t *tally) bool { return isOverBudget(t) },
	explains: isMostlyExcess,
	measure:  func(t *tally) float64 { return t.Budget.ExcessMs },
	describe: describeOverBudget,
}

func needsBudget(s *subject) lack {
	return s.ifCollected(unless(num.OrZero(s.run.CardCost).BudgetMs != nil, lacksBudget))
}

// isOverBudget goes by the size of the excess. The controller aims at the budget, so half of all pauses exceed it a little.
func isOverBudget(t *tally) bool {
	b := &t.Budget
	return b.FarOver >= max(overBudgetCount, overBudgetPauses*b.Count) && b.ExcessMs >= overBudgetExcess*b.BudgetMs
}

func isMostlyExcess(t *tally) bool { return t.Budget.ExcessMs >= t.Cards.LeastMs/2 }

func describeOverBudget(_ *subject, t *tally, f *finding) {
	b := &t.Budget
	f.place = t.Peak.Place
	f.Title = fmt.Sprintf("Pending cards take up to %s of a pause; G1 aims at %s", units.Millis(t.Peak.Ms), units.Millis(b.MeanBudgetMs()))
	f.Explanation = "A pause must scan the cards that refinement has left. One pause can have several causes."
	f.note("%s of %s cost over twice the budget, and %s more than it on average",
		units.Count(b.FarOver), units.Plural(b.Count, "pause"), units.Millis(b.ExcessMs/b.FarOver))
	if t.Peak.ID.IsKnown {
		f.note("the worst is GC(%d), of which g1refine pauses --gc %[1]d tells all", t.Peak.ID.Value)
	}
	for i, cause := range causes.All {
		f.blame(cause.ID, b.ByCause[i].ExcessMs/b.ExcessMs, "%s, in %s of %s far over budget",
			causeWords[cause].brief, units.Count(b.ByCause[i].FarOver), units.Plural(b.FarOver, "pause"))
	}
	if len(f.Causes) == 0 {
		f.Explanation = "The log does not show why refinement left them."
	}
}
