package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/refine/units"
)

// Conclusion is how a side stands against the base, by what an application's users feel.
type Conclusion string

// Conclusions.
const (
	ConclusionBetter Conclusion = "better"
	ConclusionWorse  Conclusion = "worse"
	// ConclusionTradeOff means that there is both a gain and a cost.
	ConclusionTradeOff     Conclusion = "trade-off"
	ConclusionNoDifference Conclusion = "no-difference"
	// ConclusionTooFewRuns means that too few runs have a deciding figure to tell a change from noise.
	ConclusionTooFewRuns Conclusion = "too-few-runs"
)

// Effect is the way in which a deciding figure has moved.
type Effect string

// Effects.
const (
	EffectGain Effect = "gain"
	EffectCost Effect = "cost"
)

// decider is a figure that conclusions rest on. They are few, since among many some would differ by chance.
type decider struct {
	*measure
	// smallest is the least change that counts, as a part of the base's median. It must pass the measure's slack too.
	smallest float64
	// standsInFor, if set, makes it decide only where that figure is missing.
	standsInFor *measure
}

var deciders = []decider{
	{&measureScore, 0.05, nil},
	{&measureRunTime, 0.05, &measureScore},
	{&measurePausedShare, 0.10, nil},
	{&measurePauseP50, 0.15, nil},
	{&measurePauseMean, 0.15, &measurePauseP50},
	{&measurePauseP99, 0.15, nil},
	{&measurePauseMax, 0.15, &measurePauseP99},
	// One figure, since CPU that only moves from refinement into pauses is not saved.
	{&measureGCCPU, 0.15, nil},
	{&measureRefinementCPU, 0.15, &measureGCCPU},
	// The same for work that moves to the application's threads, whose CPU time does not show it apart.
	{&measureMutatorTime, 0.25, nil},
	{&measureProcessCPU, 0.05, nil},
}

// shift is a deciding figure's median on the base and on another side.
type shift struct {
	*measure
	from, to float64
}

// effects sorts the deciding figures of one side.
type effects struct {
	gains, costs []shift
	// unsure are far apart in their medians, but not in all of their runs.
	unsure []shift
	// mayGain says that one of those points the right way.
	mayGain bool
	// mayCost have moved the wrong way by their smallest change, but not in all of their runs.
	mayCost []shift
	// tested counts the figures that had enough runs, and compared those that both sides have.
	tested, compared int
}

// row returns nil unless the figure was compared between a side and the base.
func (c *Comparison) row(m *measure, side int) *ComparedRow {
	for i, row := range c.Metrics {
		if v := row.Values[side]; m != nil && row.ID == m.id && v != nil && v.Significance != nil && *v.Significance != SignificanceUnlike {
			return &c.Metrics[i]
		}
	}
	return nil
}

// weigh finds the deciding figures that have moved, and marks them in the rows.
//
// A figure has moved if
//  1. its medians differ by at least its smallest change, and
//  2. the U test still tells the sides apart after half of that has been taken off the difference.
//
// The plain test would not do for 2. With four runs a side it fires by chance for 1 figure in 35,
// and a noisy figure then passes 1 as well; over six figures, that is too many false conclusions.
func (c *Comparison) weigh(side int, sides []Side) (e effects) {
	for _, d := range deciders {
		row := c.row(d.measure, side)
		if row == nil || c.row(d.standsInFor, side) != nil {
			continue
		}
		row.Decides = true
		e.compared++
		value := row.Values[side]
		if value.P == nil {
			continue
		}
		e.tested++
		base, other := d.sampleSide(sides[0]), d.sampleSide(sides[side])
		moved := shift{d.measure, base.median(), other.median()}
		change, smallest := moved.to-moved.from, max(d.smallest*math.Abs(moved.from), d.slack)
		isCost := change*float64(base.worse) > 0
		switch {
		case change == 0 || math.Abs(change) < smallest:
		case mannWhitney(base.plus(math.Copysign(smallest/2, change)), other.values) >= significanceLevel:
			if isCost {
				e.mayCost = append(e.mayCost, moved)
			}
			if math.Abs(change) >= 2*smallest {
				e.unsure, e.mayGain = append(e.unsure, moved), e.mayGain || !isCost
			}
		case isCost:
			value.Effect, e.costs = new(EffectCost), append(e.costs, moved)
		default:
			value.Effect, e.gains = new(EffectGain), append(e.gains, moved)
		}
	}
	return e
}

func (c *Comparison) conclude(side int, sides []Side) {
	s := &c.Sides[side]
	conclusion, summary := c.weigh(side, sides).conclude()
	if failure := sides[side].Failure; failure != "" {
		s.Failure, summary = &failure, failure
	}
	s.Conclusion, s.Summary = &conclusion, summary
}

func (e effects) conclude() (conclusion Conclusion, summary string) {
	switch {
	case e.compared == 0:
		return ConclusionTooFewRuns, "No pauses, CPU time or score can be compared."
	case e.tested == 0:
		return ConclusionTooFewRuns, "Too few runs to tell a change from noise."
	case e.gains != nil && e.costs != nil:
		conclusion, summary = ConclusionTradeOff, "Gains: "+describe(e.gains)+". Costs: "+describe(e.costs)+"."
	case e.gains != nil:
		conclusion, summary = ConclusionBetter, "Gains: "+describe(e.gains)+"."
	case e.costs != nil:
		conclusion, summary = ConclusionWorse, "Costs: "+describe(e.costs)+"."
	default:
		conclusion, summary = ConclusionNoDifference, "No deciding figure has moved by enough to count."
	}
	if e.unsure != nil {
		summary += " May be noise, and more runs would tell: " + describe(e.unsure) + "."
	}
	return conclusion, summary
}

func describe(shifts []shift) string {
	phrases := make([]string, len(shifts))
	for i, s := range shifts {
		verb := " falls from "
		if s.to > s.from {
			verb = " rises from "
		}
		from, _, _ := strings.Cut(s.text(s.from), " ") // the unit is given once
		phrases[i] = s.name + verb + from + " to " + s.text(s.to)
		if s.measure == &measureScore && s.from > 0 { // the user's figure may differ only past the digits shown
			phrases[i] += fmt.Sprintf(" (%+.0f%%)", 100*(s.to/s.from-1))
		}
	}
	return units.List(phrases)
}

func find(shifts []shift, m *measure) (shift, bool) {
	if i := slices.IndexFunc(shifts, func(s shift) bool { return s.measure == m }); i >= 0 {
		return shifts[i], true
	}
	return shift{}, false
}
