package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// Offer is the best side for a goal, with its grounds in a sentence or two.
type Offer struct {
	Goal  Goal   `json:"goal"`
	Label string `json:"label"`
	Text  string `json:"text"`
}

// advise keeps the best side that is proved for the goal. Whether any other
// trade-off is worth it is for the user to say, so those are only offered.
func (c *Comparison) advise(base Side, weighed []effects, goal Goal) {
	eligible := filter(weighed, func(e effects) bool { return e.side.Dropped == "" && len(e.gains()) > 0 })
	for _, g := range goal.Wanted() {
		switch e, ok := best(filter(eligible, func(e effects) bool { return e.standing(g).IsProved }), g); {
		case !ok:
		case g == goal:
			c.Keep, c.Advice = e.side.Label, e.warning("The best side's")+"Keep "+e.side.Label+": "+e.terms("in return, ")
			if base.Rounds == nil && len(weighed) > 1 {
				c.Advice += " The best of several may be so by luck: confirm it on fresh runs."
			}
		case e.side.Label != c.Keep && !slices.ContainsFunc(c.Offers, func(o Offer) bool { return o.Label == e.side.Label }):
			c.Offers = append(c.Offers, Offer{g, e.side.Label, e.warning("Its") + "With " + e.side.Label + ", " + e.terms("but ")})
		}
	}
	stay := "Keep what you have"
	if base.Rounds == nil {
		stay = "Keep " + base.Label
	}
	mayGain := func(e effects) bool { return e.side.Dropped == "" && e.standing(goal).Merit >= 2 }
	switch trade, isTrade := best(eligible, goal); {
	case c.Keep != "":
	case slices.ContainsFunc(c.Offers, func(o Offer) bool { return o.Label == trade.side.Label }):
		c.Advice = stay + ", unless one of the trades on offer suits you: nothing is faster, or cheaper at no cost."
	case isTrade:
		c.Advice = stay + ", unless this trade suits you. " + trade.warning("The other side's") + "With " + trade.side.Label + ", " + trade.terms("but ")
	case !slices.ContainsFunc(weighed, func(e effects) bool { return e.isTested() || e.side.Dropped != "" }):
		c.Advice = stay + ": nothing else was measured often enough to judge."
	case slices.ContainsFunc(weighed, mayGain):
		c.Advice = stay + ": nothing that was tried is clearly better, though more runs may show a gain."
	default:
		c.Advice = stay + ": nothing that was tried is clearly better."
	}
}

func best(options []effects, goal Goal) (effects, bool) {
	if len(options) == 0 {
		return effects{}, false
	}
	return slices.MaxFunc(options, func(a, b effects) int { return cmp.Compare(a.standing(goal).Merit, b.standing(goal).Merit) }), true
}

// terms gives the gains, and after a conjunction all that there is against them.
func (e effects) terms(conjunction string) string {
	text := describe(e.gains())
	if costs := describe(e.costs()); costs != "" {
		text += "; " + conjunction + costs
	}
	speed := e.first(&measureScore, &measureRunTime)
	switch doubts := describe(e.unsure(func(steps float64) bool { return steps <= -1 })); {
	case e.allocatesLess:
		text += ". But it allocates less each second, so it may get less done"
	case doubts != "":
		text += ". Also, though perhaps by chance, " + doubts
	case e.maySlow && speed.effect == "":
		text += ". But the runs do not rule out that the " + speed.name + " is worse"
	case len(e.costs()) == 0:
		text += ", at no cost that was measured"
	}
	return text + "."
}

// warning is a sentence to come before any advice for a side whose pauses miss the JVM's own goal, or else "".
func (e effects) warning(whose string) string {
	const defaultGoalMs = 200
	goalOf := func(r *result.Run) float64 { return cmp.Or(r.Config.NumericFlag("MaxGCPauseMillis"), defaultGoalMs) }
	misses := func(r *result.Run) bool {
		return r.Pauses != nil && *cmp.Or(r.Pauses.P99Ms, &r.Pauses.MaxMs) > goalOf(r)
	}
	missed := filter(e.side.Runs, misses)
	if len(missed) == 0 {
		return ""
	}
	source := either(missed[0].Config.NumericFlag("MaxGCPauseMillis") > 0, "the JVM's", "G1's default")
	return fmt.Sprintf("%s pauses pass %s goal of %s in %d of %s, and the base's in %d of %d. ", whose, source,
		units.Millis(goalOf(missed[0])), len(missed), units.Plural(len(e.side.Runs), "run"), len(filter(e.base.Runs, misses)), len(e.base.Runs))
}
