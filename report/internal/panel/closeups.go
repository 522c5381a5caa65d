package panel

import "github.com/g1refine/g1refine/refine/result"

// rounding is how far a time in a result may be from the same in its timeline, in seconds.
const rounding = 1e-3

func detailAt(run *result.Run, at float64) *result.Detail {
	if run.Timeline == nil {
		return nil
	}
	for i, d := range run.Timeline.Details {
		if d.FromS <= at+rounding && at-rounding <= d.ToS {
			return &run.Timeline.Details[i]
		}
	}
	return nil
}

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
	if detail := detailAt(run, end); detail != nil {
		from, to = max(from, detail.FromS), min(to, detail.ToS)
	}
	return from, to
}

// Near returns a stretch around a time that is held in full, and false if there is none.
func Near(run *result.Run, at float64) (from, to float64, ok bool) {
	detail := detailAt(run, at)
	if detail == nil {
		return 0, 0, false
	}
	reach := float64(run.Timeline.Len) * run.Timeline.StepS / 40
	return max(at-reach, detail.FromS), min(at+reach, detail.ToS), true
}
