package compare

import (
	"math"
	"slices"

	"github.com/g1refine/g1refine/refine/internal/measure"
)

// Conclusion is how a side stands against the base, by what an application's users feel.
type Conclusion string

// These are the conclusions.
const (
	ConclusionBetter Conclusion = "better"
	ConclusionWorse  Conclusion = "worse"
	// ConclusionTradeOff means that there is both a clear gain and a clear cost.
	ConclusionTradeOff     Conclusion = "trade-off"
	ConclusionNoDifference Conclusion = "no-difference"
	// ConclusionTooFewRuns means that too few runs have a deciding figure to tell a change from noise.
	ConclusionTooFewRuns Conclusion = "too-few-runs"
)

// Effect is the way in which a deciding figure has clearly changed.
type Effect string

// These are the effects.
const (
	// EffectNone means that the figure has not changed, or not by enough to tell from noise.
	EffectNone Effect = ""
	EffectGain Effect = "gain"
	EffectCost Effect = "cost"
)

// Aspect is something that an application's users feel. Which figure stands for it depends on what the runs have.
type Aspect int

// These are the aspects.
const (
	AspectSpeed Aspect = iota + 1
	AspectCPU
	// AspectPauseTime is the time spent in all pauses together.
	AspectPauseTime
	// AspectUsualPause is the length of a usual pause, and AspectLongPause that of the longest few.
	AspectUsualPause
	AspectLongPause
	// AspectApplicationRefining is the time that application threads spend refining cards instead of working.
	AspectApplicationRefining
)

// decidingFigure is a figure that conclusions rest on. There are few, because among many some would differ by chance.
type decidingFigure struct {
	*measure.Measure
	aspect Aspect
	// threshold is the smallest change that counts, as a share of the base's value.
	threshold float64
	// fallbackFor, if not nil, makes this figure decide only where that one is missing.
	fallbackFor *measure.Measure
}

// SpeedThreshold is the smallest change in speed that counts.
const SpeedThreshold = 0.05

// decidingFigures has the best figure for each aspect before its fallbacks. Usually one figure decides for an aspect,
// but without CPU time per operation two do for CPU: that of the whole process, and that of the GC.
var decidingFigures = []decidingFigure{
	{score, AspectSpeed, SpeedThreshold, nil},
	{runTime, AspectSpeed, SpeedThreshold, score},
	{cpuPerOp, AspectCPU, 0.05, nil},
	{measure.ProcessCPU, AspectCPU, 0.05, cpuPerOp},
	// Refinement and pauses are one figure, because CPU time that only moves from one to the other is not saved.
	{measure.GCCPU, AspectCPU, 0.15, cpuPerOp},
	{measure.RefinementCPU, AspectCPU, 0.15, measure.GCCPU},
	{pausePerOp, AspectPauseTime, 0.10, nil},
	{measure.PausedShare, AspectPauseTime, 0.10, pausePerOp},
	{measure.PauseP50, AspectUsualPause, 0.15, nil},
	{measure.PauseMean, AspectUsualPause, 0.15, measure.PauseP50},
	{measure.PauseP99, AspectLongPause, 0.15, nil},
	{measure.PauseMax, AspectLongPause, 0.15, measure.PauseP99},
	// Work that moves to the application's threads is not saved either. Without a score, only this figure shows it.
	{measure.CostInApplication, AspectApplicationRefining, 0.25, score},
}

// Change is how one deciding figure differs between the base and another side.
type Change struct {
	Aspect Aspect
	// ID, Name and Unit are those of the figure's row.
	ID, Name, Unit string
	// From and To are the typical values of the base and of the side, as the rows have them.
	From, To float64
	// Improvement is the change for the better, as a share of the larger of the two values. It is negative for a change
	// for the worse, and 0 for one that is too small to matter in absolute terms, such as under 1 ms.
	// For runs in rounds it is that of the median round.
	Improvement float64
	// GainInThresholds is the change for the better in multiples of the smallest change that counts.
	GainInThresholds float64
	// IsTested means that there were enough runs to test the change.
	IsTested bool
	Effect   Effect
}

// Assessment is how a side differs from the base in the figures that decide.
type Assessment struct {
	// Changes has an element for each deciding figure that both have, whether or not it changed.
	Changes []Change
	// MayBeSlower means that the runs do not rule out a loss of speed that is large enough to count.
	MayBeSlower bool
	// AllocatesLess is one reason for that: without a score, a side that allocates less each second may be doing less.
	AllocatesLess bool
	// FreedShare is the share of all CPUs' time that application threads got back from refining, less what they lost to
	// more pausing. It stands in for a gain in speed where there is no score, and is 0 where it is not known.
	FreedShare float64
}

// Assess sets one side against the base. It is the part of [Workload] that a search needs after each round.
func Assess(base, side Side) Assessment { return assess(readFigures(base), readFigures(side)) }

func assess(base, side *sideFigures) Assessment {
	var a Assessment
	isPresent := map[*measure.Measure]bool{}
	for _, figure := range decidingFigures {
		p, isComparable := pairUp(figure.Measure, base, side)
		isPresent[figure.Measure] = isComparable
		if !isComparable || isPresent[figure.fallbackFor] {
			continue
		}
		change, smallest := figure.change(p, base, side)
		a.Changes = append(a.Changes, change)
		if figure.aspect == AspectSpeed {
			a.MayBeSlower = mayBeSlower(p, change, smallest)
		}
	}
	if !isPresent[score] && a.Of(AspectSpeed).Effect != EffectGain && allocatesLess(base, side) {
		a.AllocatesLess = true
		a.MayBeSlower = true
	}
	a.FreedShare = freedShare(base, side)
	return a
}

// change tests a figure, and also returns the smallest change in it that counts, in the figure's own unit.
//
// A figure has clearly changed if both of these hold:
//
//  1. It has changed by at least the smallest change that counts.
//  2. A test shows that the true change is more than half of that.
//
// For example, the threshold for the median pause is 15%. If the base's is 40 ms, a side must be at 34 ms or less,
// and its runs must show that it is under 37 ms.
//
// Testing against no change at all would not do for step 2. With four runs on each side, such a test passes by
// chance 1 time in 35, and a noisy figure then passes step 1 as well. Over six figures, that happens too often.
func (f decidingFigure) change(p pair, base, side *sideFigures) (c Change, smallest float64) {
	c = Change{Aspect: f.aspect, ID: f.ID, Name: f.Name, Unit: p.base.unit, IsTested: p.canBeTested()}
	c.From = base.sample(f.Measure).typical()
	c.To = p.typicalOfSide(c.From)

	baseCenter, _ := p.centers()
	slack := f.slack(p, base, side)
	smallest = max(f.threshold*math.Abs(baseCenter), slack)
	difference := p.difference()
	if math.Abs(difference) <= slack {
		return c, smallest
	}
	c.Improvement = p.improvement()
	c.GainInThresholds = -p.base.worse.Sign() * difference / smallest
	if !c.IsTested {
		return c, smallest
	}

	half := math.Copysign(smallest/2, difference)
	switch {
	case c.GainInThresholds <= -1 && p.isClearlyBeyond(half, difference, significanceLevel):
		c.Effect = EffectCost
	case c.GainInThresholds >= 1 && p.isClearlyBeyond(half, difference, gainLevel(p, side.Rivals)):
		c.Effect = EffectGain
	}
	return c, smallest
}

// slack returns the change in the figure that is too small to matter, in the figure's own unit.
// A figure per operation takes it from the figure per second, in the same proportion to the larger value.
func (f decidingFigure) slack(p pair, base, side *sideFigures) float64 {
	perSecond := perSecondOf[f.Measure]
	if perSecond == nil {
		return f.Slack
	}
	largerPerSecond := max(base.sample(perSecond).Median(), side.sample(perSecond).Median())
	if largerPerSecond == 0 {
		return 0
	}
	baseCenter, sideCenter := p.centers()
	return perSecond.Slack / largerPerSecond * max(baseCenter, sideCenter)
}

// gainLevel returns the level at which a gain is tested. An experiment adds rounds while the answer is in doubt, and
// picks the best of its sides. Each round and each rival is one more chance of a lucky result, so the level falls.
func gainLevel(p pair, rivals int) float64 {
	if p.rounds == nil {
		return significanceLevel
	}
	return significanceLevel / float64(len(p.rounds)+1+rivals)
}

// mayBeSlower reports whether a side fails to show that it is as fast as the base. To show that, it must be measured
// as less than half of the smallest change slower, and a test must rule out the whole of it with 90% confidence.
func mayBeSlower(p pair, speed Change, smallest float64) bool {
	const twoSidedLevel = 0.2
	if speed.GainInThresholds <= -0.5 {
		return true
	}
	worse := p.base.worse.Sign()
	return smallest > 0 && !p.isClearlyBeyond(worse*smallest, -worse, twoSidedLevel)
}

// allocatesLess reports whether the side allocates over 10% less each second than the base.
// Without a score, a side that gets less done in a fixed time would otherwise only look cheaper.
func allocatesLess(base, side *sideFigures) bool {
	const threshold = 0.1
	p, isComparable := pairUp(measure.Allocation, base, side)
	if !isComparable {
		return false
	}
	baseRate, sideRate := p.centers()
	return sideRate < (1-threshold)*baseRate
}

// freedShare works out [Assessment.FreedShare]. For example, half a CPU given back is 25% of two CPUs. If pauses, which
// stop every CPU, take 10 points more of the time, 15% remain.
func freedShare(base, side *sideFigures) float64 {
	refining, hasRefining := pairUp(measure.CostInApplication, base, side)
	paused, hasPaused := pairUp(measure.PausedShare, base, side)
	if !hasRefining || !hasPaused {
		return 0
	}
	for _, run := range base.Runs {
		if run.Config.CPUs != nil {
			cpus := float64(max(1, *run.Config.CPUs))
			return max(0, -refining.difference()/cpus-max(0, paused.difference()))
		}
	}
	return 0
}

// Of returns the change in the best figure that the runs have for an aspect, or the zero Change if they have none.
func (a Assessment) Of(aspect Aspect) Change {
	for _, change := range a.Changes {
		if change.Aspect == aspect {
			return change
		}
	}
	return Change{}
}

// Gains returns the figures that are clearly better.
func (a Assessment) Gains() []Change {
	return a.where(func(c Change) bool { return c.Effect == EffectGain })
}

// Costs returns the figures that are clearly worse.
func (a Assessment) Costs() []Change {
	return a.where(func(c Change) bool { return c.Effect == EffectCost })
}

// PossibleCosts returns the figures that are worse by enough to count, but whose test could not tell that from noise.
func (a Assessment) PossibleCosts() []Change {
	return a.where(func(c Change) bool { return c.IsTested && c.Effect == EffectNone && c.GainInThresholds <= -1 })
}

func (a Assessment) where(keep func(Change) bool) []Change {
	return slices.DeleteFunc(slices.Clone(a.Changes), func(c Change) bool { return !keep(c) })
}

// IsTested reports whether there were enough runs to test any figure.
func (a Assessment) IsTested() bool {
	return slices.ContainsFunc(a.Changes, func(c Change) bool { return c.IsTested })
}

// Conclusion sums up the clear changes.
func (a Assessment) Conclusion() Conclusion {
	hasGain, hasCost := len(a.Gains()) > 0, len(a.Costs()) > 0
	switch {
	case !a.IsTested():
		return ConclusionTooFewRuns
	case hasGain && hasCost:
		return ConclusionTradeOff
	case hasGain:
		return ConclusionBetter
	case hasCost:
		return ConclusionWorse
	default:
		return ConclusionNoDifference
	}
}
