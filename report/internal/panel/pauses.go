package panel

import (
	"strconv"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

var pauseColours = [...]Colour{
	logparse.PauseUnknown: grey, logparse.PauseYoung: grey, logparse.PauseConcurrentStart: tan, logparse.PauseMixed: ink,
	logparse.PauseFull: {0x70104A, 0xFF40A0}, logparse.PauseRemark: {0x5C3A10, 0xFFE2B8}, logparse.PauseCleanup: {0xE0D050, 0xF5F080},
}

func (s *scene) pauses(p *Panel) {
	t := s.Timeline
	width := 1.0
	if s.Pauses != nil {
		width = min(max(250/float64(s.Pauses.Count), 1), 4)
	}
	for i, lengths := range t.PauseMs {
		kind := logparse.PauseKind(i)
		s.addPauses(p, Series{Name: kind.String() + " pause", Shape: Bars, Pen: Pen{Colour: pauseColours[kind], Fade: 0.45, Width: width}}, lengths,
			func(d result.PauseDetail) *float64 {
				if d.Kind != kind {
					return nil
				}
				return &d.Ms
			})
	}
	s.addPauses(p, Series{Name: "all cards", Shape: Bars, Pen: Pen{Colour: cardsColour, Width: width}}, t.AllCardsMs,
		func(d result.PauseDetail) *float64 { return d.AllCardsMs.Pointer() })
	s.addPauses(p, Series{Name: "pending cards", Shape: Bars, Pen: Pen{Colour: pendingColour, Width: width}}, t.PendingCardsMs,
		func(d result.PauseDetail) *float64 { return d.PendingCardsMs.Pointer() })
	if !s.lacks(p, "pauses", "gc,gc+phases=debug", 0) {
		p.addSteps("budget for pending cards", aimPen, held(means(t, t.BudgetMs), p.X.To))
	}
}

// shadePauses draws pauses behind all else. Many would be a thicket, so those show only once a page is zoomed.
func (s *scene) shadePauses(p *Panel) {
	const most = 20
	series := Series{Name: "pause", Shape: Shade, Pen: Pen{Colour: grey, Fade: 0.85}, Strip: &Strip{0, 1, allTheTime}}
	full := func(result.PauseDetail) *float64 { return new(float64(allTheTime)) }
	if every := s.Timeline.EveryPause; every != nil && len(every) <= most {
		series.Segments = appendPauses(nil, every, full)
	} else {
		series.Exact = s.heldPauses(full)
	}
	p.add(series)
}

// addPauses adds a value of each pause if the timeline has them all, and else the largest in each bucket.
func (s *scene) addPauses(p *Panel, series Series, buckets result.Series, value func(result.PauseDetail) *float64) {
	series.Segments = appendPauses(nil, s.Timeline.EveryPause, value)
	if series.Segments == nil {
		series.Segments = largest(s.Timeline, buckets)
		if s.Pauses != nil {
			series.Exact = s.heldPauses(value)
		}
	}
	p.add(series)
}

func (s *scene) heldPauses(value func(result.PauseDetail) *float64) []Segment {
	segments := []Segment{}
	for _, detail := range s.Timeline.Details {
		segments = appendPauses(segments, detail.Pauses, value)
	}
	return segments
}

func appendPauses(segments []Segment, pauses []result.PauseDetail, value func(result.PauseDetail) *float64) []Segment {
	for _, pause := range pauses {
		if v := value(pause); v != nil {
			segment := Segment{From: pause.ToS - pause.Ms/1000, To: pause.ToS, Value: *v}
			if pause.GCID.IsKnown {
				segment.Note = "GC(" + strconv.FormatUint(pause.GCID.Value, 10) + ")"
			}
			segments = append(segments, segment)
		}
	}
	return segments
}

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
