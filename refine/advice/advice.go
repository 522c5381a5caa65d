package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/compare"
	"github.com/g1refine/g1refine/refine/units"
)

// Give fills in a comparison's Advice, Keep and Offers.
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
	case closest == nil:
		c.Advice = noGainText(c, goal)
	case slices.Contains(named, closest):
		c.Advice = keepBase(c) + ", unless one of the trade-offs on offer suits you. " +
			"Nothing was faster, and every gain had a cost."
	case len(closest.Assessment.Costs()) == 0 && closest.Assessment.MayBeSlower:
		c.Advice = keepBase(c) + " for now. One change gains, but is not yet shown to be safe. " + offerText(c, closest)
	default:
		c.Advice = keepBase(c) + ", unless this trade-off suits you. " + offerText(c, closest)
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

func keepText(c *compare.Comparison, side *compare.ComparedSide) string {
	text := pauseGoalWarning(c, side) + "Keep " + side.Label + ": " + gainsAndCosts(side.Assessment)
	// An experiment allows for that luck itself.
	if !c.IsExperiment() && len(c.Sides) > 2 {
		text += " The best of several sides may be best by luck, so confirm it with new runs."
	}
	return text
}

func offerText(c *compare.Comparison, side *compare.ComparedSide) string {
	return pauseGoalWarning(c, side) + "With " + side.Label + ", " + gainsAndCosts(side.Assessment)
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
	sentences := []string{compare.Describe(a.Gains()) + "."}
	costs := a.Costs()
	if len(costs) > 0 {
		sentences = append(sentences, "In return, "+compare.Describe(costs)+".")
	}
	speed := a.Of(compare.AspectSpeed)
	switch possible := a.PossibleCosts(); {
	case a.AllocatesLess:
		sentences = append(sentences, "But the application allocates less each second, so it may get less done.")
	case len(possible) > 0:
		sentences = append(sentences, "Also, though perhaps by chance, "+compare.Describe(possible)+".")
	case a.MayBeSlower && speed.Effect == compare.EffectNone:
		sentences = append(sentences, "But the runs vary too much to rule out that the "+speed.Name+" is worse.")
	case len(costs) == 0:
		sentences = append(sentences, "No cost was measured.")
	}
	return strings.Join(sentences, " ")
}

// pauseGoalWarning returns a sentence to put before any advice for a side that misses the JVM's pause goal, or "".
func pauseGoalWarning(c *compare.Comparison, side *compare.ComparedSide) string {
	goal := side.PauseGoal
	if goal.MissedRuns == 0 {
		return ""
	}
	whose := "G1's default"
	if goal.IsRecorded {
		whose = "the JVM's"
	}
	base := &c.Sides[0]
	return fmt.Sprintf("Take care: the p99 pause is over %s pause goal of %s in %d of %s with %s (base: %d of %d). ",
		whose, units.Millis(goal.Ms), goal.MissedRuns, units.Plural(side.Runs, "run"), side.Label,
		base.PauseGoal.MissedRuns, base.Runs)
}
