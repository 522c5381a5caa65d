package compare

import (
	"cmp"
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
	{&measureScore, smallestSpeedUp, nil},
	{&measureRunTime, smallestSpeedUp, &measureScore},
	{&measureCPUPerOp, 0.05, nil},
	{&measurePausePerOp, 0.10, nil},
	{&measurePausedShare, 0.10, &measurePausePerOp},
	{&measurePauseP50, 0.15, nil},
	{&measurePauseMean, 0.15, &measurePauseP50},
	{&measurePauseP99, 0.15, nil},
	{&measurePauseMax, 0.15, &measurePauseP99},
	// One figure, since CPU that only moves from refinement into pauses is not saved.
	{&measureGCCPU, 0.15, &measureCPUPerOp},
	{&measureRefinementCPU, 0.15, &measureGCCPU},
	// The same for work that moves to the application's threads, whose CPU time does not show it apart.
	{&measureCostApplication, 0.25, &measureScore},
	{&measureProcessCPU, 0.05, &measureCPUPerOp},
}

const smallestSpeedUp = 0.05

// shift is how a deciding figure differs between the base and another side.
type shift struct {
	*measure
	pair
	// gain is the change for the better as a part of the larger end, and 0 within the slack. Steps is the same in smallest changes.
	gain, steps float64
	// effect is "" unless the change is clear.
	effect Effect
}

// effects has the deciding figures of one side.
type effects struct {
	base, side Side
	shifts     []shift
	// maySlow says that the runs do not rule out a worse score or run time.
	maySlow, allocatesLess bool
}

// weigh finds the deciding figures that have moved.
//
// A figure has moved if
//  1. it has changed by at least its smallest change, and
//  2. the test still tells the sides apart after half of that has been taken off the change.
//
// The plain test would not do for 2. With four runs a side it fires by chance for 1 figure in 35,
// and a noisy figure then passes 1 as well; over six figures, that is too many false conclusions.
func weigh(base, side Side) effects {
	e := effects{base: base, side: side}
	var present []*measure
	for _, d := range deciders {
		p, isAlike := d.pair(base, side)
		if !isAlike {
			continue
		}
		if present = append(present, d.measure); slices.Contains(present, d.standsInFor) {
			continue
		}
		from, to := p.ends()
		change, larger, worse, slack := to-from, max(math.Abs(from), math.Abs(to)), float64(p.base.worse), d.slack
		if d.perSecond != nil && larger > 0 {
			slack = d.perSecond.slack * larger / max(d.perSecond.sampleSide(base).median(), d.perSecond.sampleSide(side).median())
		}
		s, smallest := shift{measure: d.measure, pair: p}, max(d.smallest*math.Abs(from), slack)
		if math.Abs(change) > slack {
			s.gain, s.steps = -worse*change/larger, -worse*change/smallest
		}
		switch half := math.Copysign(smallest/2, change); {
		case math.Abs(s.steps) < 1 || !p.canBeTested():
		case s.steps < 0 && p.passes(half, change, significanceLevel):
			s.effect = EffectCost
		case s.steps > 0 && p.passes(half, change, p.gainLevel()):
			s.effect = EffectGain
		}
		if d.measure == &measureScore || d.measure == &measureRunTime {
			e.maySlow = s.steps <= -0.5 || smallest > 0 && !p.passes(worse*smallest, -worse, safetyLevel)
		}
		e.shifts = append(e.shifts, s)
	}
	// Without a score, a side that gets less done in a fixed time would only look cheaper.
	if p, isAlike := measureAllocation.pair(base, side); isAlike && !slices.Contains(present, &measureScore) {
		from, to := p.ends()
		e.allocatesLess = to < (1-2*smallestSpeedUp)*from && e.first(&measureRunTime).effect != EffectGain
		e.maySlow = e.maySlow || e.allocatesLess
	}
	return e
}

func (e effects) gains() []shift {
	return filter(e.shifts, func(s shift) bool { return s.effect == EffectGain })
}

func (e effects) costs() []shift {
	return filter(e.shifts, func(s shift) bool { return s.effect == EffectCost })
}

// unsure returns the figures whose change, in steps, is of some kind, and yet may be noise.
func (e effects) unsure(is func(steps float64) bool) []shift {
	return filter(e.shifts, func(s shift) bool { return s.effect == "" && s.canBeTested() && is(s.steps) })
}

// first returns the first of some figures that decides, or else the zero shift.
func (e effects) first(measures ...*measure) shift {
	for _, m := range measures {
		if i := slices.IndexFunc(e.shifts, func(s shift) bool { return s.measure == m }); i >= 0 {
			return e.shifts[i]
		}
	}
	return shift{}
}

func (e effects) isTested() bool { return slices.ContainsFunc(e.shifts, shift.canBeTested) }

// conclude adds the next side, and marks its deciding figures in the rows.
func (c *Comparison) conclude(e effects) {
	for i := range c.Metrics {
		for _, s := range e.shifts {
			if row := &c.Metrics[i]; row.ID == s.id {
				if row.Decides = true; s.effect != "" {
					row.Values[len(c.Sides)].Effect = &s.effect
				}
			}
		}
	}
	s := compareFindings(e.base, e.side)
	conclusion, summary := e.conclude()
	if e.side.Failure != "" {
		s.Failure, summary = &e.side.Failure, e.side.Failure
	} else if !e.isTested() {
		summary = cmp.Or(e.side.Dropped, summary)
	}
	s.Conclusion, s.Summary = &conclusion, summary
	c.Sides = append(c.Sides, s)
}

func (e effects) conclude() (conclusion Conclusion, summary string) {
	switch gains, costs := describe(e.gains()), describe(e.costs()); {
	case e.shifts == nil:
		return ConclusionTooFewRuns, "No pauses, CPU time or score can be compared."
	case !e.isTested():
		return ConclusionTooFewRuns, "Too few runs to tell a change from noise."
	case gains != "" && costs != "":
		conclusion, summary = ConclusionTradeOff, "Gains: "+gains+". Costs: "+costs+"."
	case gains != "":
		conclusion, summary = ConclusionBetter, "Gains: "+gains+"."
	case costs != "":
		conclusion, summary = ConclusionWorse, "Costs: "+costs+"."
	default:
		conclusion, summary = ConclusionNoDifference, "No deciding figure has clearly changed."
	}
	if far := describe(e.unsure(func(steps float64) bool { return math.Abs(steps) >= 2 })); far != "" {
		summary += " May be noise, and more runs would tell: " + far + "."
	}
	return conclusion, summary
}

func describe(shifts []shift) string {
	phrases := make([]string, len(shifts))
	for i, s := range shifts {
		from, to := s.ends()
		bare, _, _ := strings.Cut(amount(from, s.base.unit), " ") // the unit is given once
		phrases[i] = s.name + either(to > from, " rises from ", " falls from ") + bare + " to " + amount(to, s.base.unit)
		if s.ofSide != nil && from > 0 { // these may differ only past the digits shown
			phrases[i] += fmt.Sprintf(" (%+.0f%%)", 100*(to/from-1))
		}
	}
	return units.List(phrases)
}
