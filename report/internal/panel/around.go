package panel

import "github.com/g1refine/g1refine/refine/result"

// rounding is how far a time in a result may be from the same in its timeline, in seconds.
const rounding = 1e-3

// Around is the stretch that shows a pause, which must have a time, with as much
// of the interval before it as is held in full.
func Around(run *result.Run, pause *result.Pause) (from, to float64) {
	const leastLengths = 3
	leadMs := leastLengths * pause.Ms
	if pause.Before != nil && pause.Before.Ms != nil {
		leadMs = max(leadMs, *pause.Before.Ms+pause.Ms/2)
	}
	width := max(leadMs+pause.Ms, 5) / 1000
	end := *pause.TimeS
	from, to = end-width, end+width/20
	if run.Timeline != nil {
		for _, d := range run.Timeline.Details {
			if d.FromS <= end+rounding && end-rounding <= d.ToS {
				return max(from, d.FromS), min(to, d.ToS)
			}
		}
	}
	return from, to
}
