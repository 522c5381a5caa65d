package compare

import (
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// Goal is what the user wants. The zero value asks for a side that is faster, or else cheaper at no cost.
type Goal string

// Goals.
const (
	GoalThroughput Goal = "throughput"
	GoalPauses     Goal = "pauses"
	GoalCPU        Goal = "cpu"
)

// Wanted returns the goals that advice for this one looks at, itself first.
func (g Goal) Wanted() []Goal {
	if g != "" {
		return []Goal{g}
	}
	return []Goal{g, GoalThroughput, GoalCPU, GoalPauses}
}

// Standing is how a side serves a goal, by its runs so far.
type Standing struct {
	// Merit ranks sides, however few their runs. From 1, the gain is large enough to count if it is real.
	Merit float64
	// IsProved says that the gain is clear, and that the application is no slower for it.
	IsProved bool
	// IsPromising says that more runs may prove it.
	IsPromising bool
}

// Stand sets one side against the base, for each of some goals.
func Stand(base, side Side, goals []Goal) map[Goal]Standing {
	e, standings := weigh(base, side), map[Goal]Standing{}
	for _, goal := range goals {
		standings[goal] = e.standing(goal)
	}
	return standings
}

func (e effects) standing(goal Goal) Standing {
	speed, isFaster := e.speedUp()
	cpu := e.first(&measureCPUPerOp, &measureProcessCPU, &measureGCCPU, &measureRefinementCPU)
	paused, longest := e.first(&measurePausePerOp, &measurePausedShare), e.first(&measurePauseP99, &measurePauseMax)
	// A score is far noisier than the rest, and every figure per operation shares its noise. So a few runs' loss is partly forgiven.
	forgiven := min(max(0, -speed), 0.2/float64(max(1, len(e.side.Runs))))
	slowdown := max(0, -speed) - forgiven
	if cpu.measure == &measureCPUPerOp {
		cpu.gain += forgiven
	}
	var merit float64
	var isGained bool
	switch goal {
	case GoalThroughput:
		merit, isGained = speed, isFaster
	case GoalCPU:
		merit, isGained = cpu.gain-2*slowdown, cpu.effect == EffectGain
	case GoalPauses: // short ones first; pauses must move three times as far as the rest to count
		merit = (longest.gain + paused.gain/2 - 3*slowdown) / 3
		isGained = longest.effect == EffectGain || paused.effect == EffectGain && longest.steps > -1
	default:
		merit, isGained = 3*(speed+forgiven)+cpu.gain+(paused.gain+longest.gain)/3, isFaster
		if speed < smallestSpeedUp { // then it must have no cost
			for _, s := range filter(e.shifts, func(s shift) bool { return s.steps <= -1 }) {
				merit += min(0, s.gain+forgiven)
			}
		}
		hasCost := slices.ContainsFunc(e.shifts, func(s shift) bool { return s.effect == EffectCost || s.steps <= -2 })
		isGained = isGained || len(e.gains()) > 0 && !hasCost
	}
	merit /= smallestSpeedUp
	isSlower := e.first(&measureScore, &measureRunTime).effect == EffectCost
	return Standing{Merit: merit, IsProved: isGained && !e.maySlow, IsPromising: !isSlower && (merit >= 1 || isGained)}
}

// speedUp is over 0 if the application seems faster. Without any score, and with a run time that did not move,
// it is the time that its threads got back from refining, less what they lost to more pausing, which stops every CPU.
func (e effects) speedUp() (gain float64, isClear bool) {
	speed, refining := e.first(&measureScore, &measureRunTime), e.first(&measureCostApplication)
	i := slices.IndexFunc(e.base.Runs, func(r *result.Run) bool { return r.Config.CPUs != nil })
	paused, isPaused := measurePausedShare.pair(e.base, e.side)
	if refining.steps < 1 || speed.steps <= -1 || speed.steps >= 1 || i < 0 || !isPaused {
		return speed.gain, speed.effect == EffectGain
	}
	gain = -refining.change()/float64(max(1, *e.base.Runs[i].Config.CPUs)) - max(0, paused.change())
	return max(0, gain), gain > 0 && refining.effect == EffectGain
}
