// Package advice chooses which side of a comparison to keep, and says why.
//
// The choice depends on a [Goal]. A side is kept only if it is proved for that goal: the runs show a clear gain, and
// rule out that the application got slower. Among several such sides, the one with the largest gain is kept. Without a
// goal, a side that trades one thing for another is only offered, because the user must weigh the two.
package advice

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/compare"
)

// Goal is what the user wants from a change.
type Goal string

// These are the goals.
const (
	// NoGoal asks for a side that is faster, or else better in some other way and worse in none.
	NoGoal     Goal = ""
	Throughput Goal = "throughput"
	CPU        Goal = "cpu"
	Pauses     Goal = "pauses"
)

// Parts returns the specific goals that this one covers: all three for [NoGoal], and otherwise only itself.
func (g Goal) Parts() []Goal {
	if g == NoGoal {
		return []Goal{Throughput, CPU, Pauses}
	}
	return []Goal{g}
}

// A gain is worth having from these sizes on, as a share of the figure.
const (
	worthwhileCPUGain   = 0.05
	worthwhilePauseGain = 0.15
)

// pauseAspects are those that the goal [Pauses] is about.
var pauseAspects = []compare.Aspect{compare.AspectPauseTime, compare.AspectUsualPause, compare.AspectLongPause}

// Gain returns how much a side seems to gain for the goal, however few its runs. It is in multiples of the least gain
// that is worth having. Each specific goal goes by its own figures alone, so that noise in one figure cannot hide a
// gain in another. For [NoGoal] it is the largest of the three.
func (g Goal) Gain(a compare.Assessment) float64 {
	switch g {
	case Throughput:
		gain, _ := speedGain(a)
		return gain / compare.SpeedThreshold
	case CPU:
		return a.Of(compare.AspectCPU).Improvement / worthwhileCPUGain
	case Pauses:
		// This is the best gain among the three figures, less the worst loss. Their mean would hide a gain in one of
		// them behind the noise of the other two.
		var gain, loss float64
		for _, aspect := range pauseAspects {
			gain = max(gain, a.Of(aspect).Improvement)
			loss = max(loss, -a.Of(aspect).Improvement)
		}
		return (gain - loss) / worthwhilePauseGain
	default:
		return max(Throughput.Gain(a), CPU.Gain(a), Pauses.Gain(a))
	}
}

// speedGain returns how much faster the application seems, and whether that is clear. Where neither a score nor the
// time to finish shows a change, application threads that refine much less count as a gain in speed.
func speedGain(a compare.Assessment) (gain float64, isClear bool) {
	speed := a.Of(compare.AspectSpeed)
	refining := a.Of(compare.AspectApplicationRefining)
	hasSpeedChanged := speed.GainInThresholds <= -1 || speed.GainInThresholds >= 1
	if hasSpeedChanged || refining.GainInThresholds < 1 {
		return speed.Improvement, speed.Effect == compare.EffectGain
	}
	return a.FreedShare, a.FreedShare > 0 && refining.Effect == compare.EffectGain
}

// IsGained reports whether a side clearly gains what the goal asks for.
func (g Goal) IsGained(a compare.Assessment) bool {
	isBetter := func(aspect compare.Aspect) bool { return a.Of(aspect).Effect == compare.EffectGain }
	switch g {
	case Throughput:
		_, isClear := speedGain(a)
		return isClear
	case CPU:
		return isBetter(compare.AspectCPU)
	case Pauses:
		// Short pauses matter most, so no other gain makes up for a rise in the longest ones.
		areLongestLonger := a.Of(compare.AspectLongPause).GainInThresholds <= -1
		return slices.ContainsFunc(pauseAspects, isBetter) && !areLongestLonger
	default:
		return Throughput.IsGained(a) || len(a.Gains()) > 0 && !hasCost(a)
	}
}

// hasCost reports whether any figure is clearly worse, or so much worse that noise is too hopeful an explanation.
func hasCost(a compare.Assessment) bool {
	return slices.ContainsFunc(a.Changes, func(c compare.Change) bool {
		return c.Effect == compare.EffectCost || c.GainInThresholds <= -2
	})
}

// IsProved reports whether a side can be kept for the goal: it clearly gains, and the application is no slower for it.
func (g Goal) IsProved(a compare.Assessment) bool { return g.IsGained(a) && !a.MayBeSlower }

// Compare returns a positive number if a serves the goal better than b, a negative one if worse, and otherwise 0.
// It goes by clear changes, and by the [Goal.Gain] only where those are equal.
// For [NoGoal], speed comes first, and then the changes in CPU time and in pauses added up.
func (g Goal) Compare(a, b compare.Assessment) int {
	byClearChanges := cmp.Compare(g.clearImprovement(a), g.clearImprovement(b))
	if g == NoGoal {
		bySpeed := cmp.Compare(Throughput.clearImprovement(a), Throughput.clearImprovement(b))
		byClearChanges = cmp.Or(bySpeed, byClearChanges)
	}
	return cmp.Or(byClearChanges, cmp.Compare(g.Gain(a), g.Gain(b)))
}

// clearImprovement returns the improvement for a goal, counting only the figures that have clearly changed.
// For pauses it is the mean of their three figures.
func (g Goal) clearImprovement(a compare.Assessment) float64 {
	ifClear := func(aspect compare.Aspect) float64 {
		if change := a.Of(aspect); change.Effect != compare.EffectNone {
			return change.Improvement
		}
		return 0
	}
	switch g {
	case Throughput:
		if gain, isClear := speedGain(a); isClear {
			return gain
		}
		return ifClear(compare.AspectSpeed)
	case CPU:
		return ifClear(compare.AspectCPU)
	case Pauses:
		var sum float64
		for _, aspect := range pauseAspects {
			sum += ifClear(aspect)
		}
		return sum / float64(len(pauseAspects))
	default:
		return CPU.clearImprovement(a) + Pauses.clearImprovement(a)
	}
}
