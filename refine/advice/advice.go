package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
)

// Give fills in a comparison's Advice, BriefAdvice, Keep and Offers.
func Give(c *compare.Comparison, goal Goal) {
	if len(c.Sides) == 0 {
		return
	}
	var gainers []*compare.ComparedSide
	for i := range c.Sides {
		if side := &c.Sides[i]; side.Dropped == "" && len(side.Assessment.Gains()) > 0 {
			gainers = append(gainers, side)
		}
	}

	kept := bestProved(gainers, goal)
	named := []*compare.ComparedSide{kept}
	for _, part := range goal.Parts() {
		side := bestProved(gainers, part)
		if side != nil && !slices.Contains(named, side) {
			named = append(named, side)
			c.Offers = append(c.Offers, compare.Offer{Goal: string(part), Label: side.Label, Text: offerText(c, side)})
		}
	}

	switch closest := best(gainers, goal); {
	case kept != nil:
		c.Keep = kept.Label
		c.Advice = keepText(c, kept)
		c.BriefAdvice = sentences("Keep "+kept.Label+".", pauseGoalWarning(c, kept))
	case closest == nil:
		c.Advice = noGainText(c, goal)
		c.BriefAdvice = c.Advice
	default:
		lead := keepBase(c) + ", unless this trade-off suits you."
		if a := closest.Assessment; len(a.Costs()) == 0 && a.MayBeSlower {
			lead = keepBase(c) + " for now. One change gains, but is not yet shown to be safe."
		}
		c.Advice = sentences(lead, offerText(c, closest))
		c.BriefAdvice = sentences(lead, doubtAboutSpeed(closest.Assessment), pauseGoalWarning(c, closest))
		if slices.Contains(named, closest) {
			c.Advice = keepBase(c) + ", unless one of the trade-offs on offer suits you. " +
				"Nothing was faster, and every gain had a cost."
		}
	}
}

// bestProved returns the side that serves a goal best among those that are proved for it, or nil.
func bestProved(sides []*compare.ComparedSide, goal Goal) *compare.ComparedSide {
	isUnproved := func(side *compare.ComparedSide) bool { return !goal.IsProved(side.Assessment) }
	return best(slices.DeleteFunc(slices.Clone(sides), isUnproved), goal)
}

// best returns the side that serves a goal best, or nil if there are no sides. Of equals, it returns the first.
func best(sides []*compare.ComparedSide, goal Goal) *compare.ComparedSide {
	if len(sides) == 0 {
		return nil
	}
	return slices.MaxFunc(sides, func(a, b *compare.ComparedSide) int {
		return goal.Compare(a.Assessment, b.Assessment)
	})
}

// The rest of this file is the sentences.

func keepBase(c *compare.Comparison) string {
	if c.IsExperiment() {
		return "Keep what you have"
	}
	return "Keep " + c.Sides[0].Label
}

// sentences joins the sentences that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" }), " ")
}

func keepText(c *compare.Comparison, side *compare.ComparedSide) string {
	text := sentences(pauseGoalWarning(c, side), "Keep "+side.Label+": "+gainsAndCosts(side.Assessment))
	// An experiment allows for that luck itself.
	if !c.IsExperiment() && len(c.Sides) > 2 {
		text += " The best of several sides may be best by luck, so confirm it with new runs."
	}
	return text
}

func offerText(c *compare.Comparison, side *compare.ComparedSide) string {
	return sentences("With "+side.Label+", "+gainsAndCosts(side.Assessment), pauseGoalWarning(c, side))
}

func noGainText(c *compare.Comparison, goal Goal) string {
	const largeGain = 2
	var wasAnyJudged, mayGain bool
	for _, side := range c.Sides[1:] {
		if side.Assessment.IsTested() || side.Dropped != "" {
			wasAnyJudged = true
		}
		if side.Dropped == "" && goal.Gain(side.Assessment) >= largeGain {
			mayGain = true
		}
	}
	switch {
	case !wasAnyJudged:
		return keepBase(c) + ": nothing else was measured often enough to judge."
	case mayGain:
		return keepBase(c) + ": nothing that was tried is clearly better, though more runs may show a gain."
	default:
		return keepBase(c) + ": nothing that was tried is clearly better."
	}
}

// gainsAndCosts ends a sentence with a side's gains, and adds sentences for all that counts against them.
func gainsAndCosts(a compare.Assessment) string {
	var costs, possibleCosts string
	if changes := a.Costs(); len(changes) > 0 {
		costs = "In return, " + compare.Describe(changes) + "."
	}
	if changes := a.PossibleCosts(); len(changes) > 0 {
		possibleCosts = "Also, though perhaps by chance, " + compare.Describe(changes) + "."
	}
	against := sentences(costs, possibleCosts, doubtAboutSpeed(a))
	return sentences(compare.Describe(a.Gains())+".", cmp.Or(against, "No cost was measured."))
}

// doubtAboutSpeed returns a sentence that says why a side may be slower, or "" if it is not or if it clearly is.
func doubtAboutSpeed(a compare.Assessment) string {
	switch speed := a.Of(compare.AspectSpeed); {
	case a.AllocatesLess:
		return "The application allocates less each second, so it may get less done."
	case a.MayBeSlower && speed.Effect == compare.EffectNone:
		return "The runs do not rule out that the " + speed.Name + " is worse."
	default:
		return ""
	}
}

// pauseGoalWarning returns a sentence for a side that misses the JVM's pause goal more often than the base, or "".
func pauseGoalWarning(c *compare.Comparison, side *compare.ComparedSide) string {
	base := &c.Sides[0]
	goal := side.PauseGoal
	// This compares the two shares of missed runs, without dividing.
	if goal.MissedRuns*base.Runs <= base.PauseGoal.MissedRuns*side.Runs {
		return ""
	}
	whose := "G1's default"
	if goal.IsRecorded {
		whose = "the JVM's"
	}
	return fmt.Sprintf(
		"Take care: the p99 pause is over %s pause goal of %s in %d of %s with %s, and in %d of %d with %s.",
		whose, units.Millis(goal.Ms), goal.MissedRuns, units.Plural(side.Runs, "run"), side.Label,
		base.PauseGoal.MissedRuns, base.Runs, baseName(c))
}

func baseName(c *compare.Comparison) string {
	if c.IsExperiment() {
		return "nothing changed"
	}
	return c.Sides[0].Label
}
