// Package advice chooses which side of a comparison to keep, and says why.
//
// The choice depends on a [Goal]. A side is kept only if it is proved for that goal: the runs show a clear gain, and
// rule out that the application got slower. Among several such sides, the one with the largest gain is kept. Without a
// goal, a side that trades one thing for another is only offered, because the user must decide whether that is worth it.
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
	worthwhilePauseGain = 0.10
)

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
		sum := a.Of(compare.AspectPauseTime).Improvement +
			a.Of(compare.AspectUsualPause).Improvement +
			a.Of(compare.AspectLongPause).Improvement
		return sum / 3 / worthwhilePauseGain
	default:
		return max(Throughput.Gain(a), CPU.Gain(a), Pauses.Gain(a))
	}
}

// speedGain returns how much faster the application seems, and whether that is clear. Where neither a score nor the
// time to finish shows a change, application threads that refine much less count as a gain in speed.
func speedGain(a compare.Assessment) (gain float64, isClear bool) {
	speed := a.Of(compare.AspectSpeed)
	refining := a.Of(compare.AspectApplicationRefining)
	hasSpeedChanged := speed.Thresholds <= -1 || speed.Thresholds >= 1
	if hasSpeedChanged || refining.Thresholds < 1 {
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
		areLongestLonger := a.Of(compare.AspectLongPause).Thresholds <= -1
		isAnyBetter := isBetter(compare.AspectLongPause) || isBetter(compare.AspectUsualPause) ||
			isBetter(compare.AspectPauseTime)
		return isAnyBetter && !areLongestLonger
	default:
		return Throughput.IsGained(a) || len(a.Gains()) > 0 && !hasCost(a)
	}
}

// hasCost reports whether any figure is clearly worse, or so much worse that noise is too hopeful an explanation.
func hasCost(a compare.Assessment) bool {
	return slices.ContainsFunc(a.Changes, func(c compare.Change) bool {
		return c.Effect == compare.EffectCost || c.Thresholds <= -2
	})
}

// IsProved reports whether a side can be kept for the goal: it clearly gains, and the application is no slower for it.
func (g Goal) IsProved(a compare.Assessment) bool { return g.IsGained(a) && !a.MayBeSlower }

// Compare returns a positive number if a serves the goal better than b, a negative one if worse, and otherwise 0.
// For [NoGoal] only clear gains count: first the gain in speed, and then those in CPU and pauses added up.
func (g Goal) Compare(a, b compare.Assessment) int {
	if g != NoGoal {
		return cmp.Compare(g.Gain(a), g.Gain(b))
	}
	return cmp.Or(
		cmp.Compare(Throughput.clearGain(a), Throughput.clearGain(b)),
		cmp.Compare(CPU.clearGain(a)+Pauses.clearGain(a), CPU.clearGain(b)+Pauses.clearGain(b)),
	)
}

// clearGain returns the [Goal.Gain] if it is clear, and otherwise 0.
func (g Goal) clearGain(a compare.Assessment) float64 {
	if !g.IsGained(a) {
		return 0
	}
	return g.Gain(a)
}
