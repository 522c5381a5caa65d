package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// Advise compares configurations of one workload, as [Compare] does, and says which to keep.
//
// It keeps a side that makes the application faster, or else one that is better at no cost. Whether
// any other trade-off is worth it is for the user to say, so the best of those is only offered.
func Advise(sides []Side) Comparison {
	c := compareSides(sides)
	var options []option
	var isConclusive, mayGain bool
	for i := 1; i < len(sides); i++ {
		e := c.weigh(i, sides)
		isConclusive, mayGain = isConclusive || e.tested > 0, mayGain || e.mayGain
		if e.gains != nil {
			options = append(options, option{e, sides[i].Label, e.speedUp(sides[0])})
		}
	}
	if options == nil {
		switch {
		case !isConclusive:
			c.Advice = "Keep what you have: nothing else was measured often enough to judge."
		case mayGain:
			c.Advice = "Keep what you have: nothing that was tried is clearly better, though more runs may show a gain."
		default:
			c.Advice = "Keep what you have: nothing that was tried is better."
		}
		return c
	}
	best := slices.MaxFunc(options, option.compare)
	gains, costs := describe(best.gains), describe(best.costs)
	switch {
	case best.costs == nil && best.mayCost != nil:
		c.Keep, c.Advice = best.label, "Keep "+best.label+": "+gains+"; but check with more runs that it is only by chance that "+describe(best.mayCost)+"."
	case best.costs == nil:
		c.Keep, c.Advice = best.label, "Keep "+best.label+": "+gains+", at no cost that was measured."
	case best.speedUp > 0:
		c.Keep, c.Advice = best.label, "Keep "+best.label+": "+gains+"; in return, "+costs+"."
	default:
		c.Advice = "Keep what you have, unless this trade suits you: with " + best.label + ", " + gains + "; but " + costs + "."
	}
	return c
}

// option is a side with a gain.
type option struct {
	effects
	label   string
	speedUp float64
}

func (o option) compare(other option) int {
	return cmp.Or(
		cmp.Compare(o.speedUp, other.speedUp),
		cmp.Compare(min(len(other.costs), 1), min(len(o.costs), 1)),
		cmp.Compare(sizeOf(o.gains)-sizeOf(o.costs), sizeOf(other.gains)-sizeOf(other.costs)),
	)
}

// sizeOf adds up shifts, each as a part of its larger end.
func sizeOf(shifts []shift) (size float64) {
	for _, s := range shifts {
		size += math.Abs(s.to-s.from) / max(math.Abs(s.from), math.Abs(s.to))
	}
	return size
}

// speedUp is over 0 if the application got faster, and under 0 if it got slower. Without any
// score, and with a run time that did not move, it is the time that its threads got back from refining, less what
// they lost to more pausing, which stops every CPU.
func (e effects) speedUp(base Side) float64 {
	for _, m := range []*measure{&measureScore, &measureRunTime} {
		if s, ok := find(e.gains, m); ok {
			return sizeOf([]shift{s})
		}
		if s, ok := find(e.costs, m); ok {
			return -sizeOf([]shift{s})
		}
	}
	refining, ok := find(e.gains, &measureMutatorTime)
	i := slices.IndexFunc(base.Runs, func(r *result.Run) bool { return r.Config.CPUs != nil })
	if !ok || i < 0 || len(scoresOf(base).values) > 0 {
		return 0
	}
	paused, _ := find(e.costs, &measurePausedShare)
	return max(0, (refining.from-refining.to)/float64(*base.Runs[i].Config.CPUs)-(paused.to-paused.from))
}
