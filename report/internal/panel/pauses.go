package panel

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

// allTheTime is the whole of some time, in percent.
const allTheTime = 100

var pauseColours = [...]Colour{
	logparse.PauseUnknown:         grey,
	logparse.PauseYoung:           grey,
	logparse.PauseConcurrentStart: tan,
	logparse.PauseMixed:           ink,
	logparse.PauseFull:            {0x70104A, 0xFF40A0},
	logparse.PauseRemark:          {0x5C3A10, 0xFFE2B8},
	logparse.PauseCleanup:         {0xE0D050, 0xF5F080},
}

func (s *scene) pauses(p *Panel) {
	t := s.Timeline
	width := 1.0
	if s.Pauses != nil {
		width = min(max(250/float64(s.Pauses.Count), 1), 4)
	}
	for i, lengths := range t.PauseMs {
		kind := logparse.PauseKind(i)
		pen := Pen{Colour: pauseColours[kind], Fade: 0.45, Width: width}
		series := Series{Name: kind.String() + " pause", Shape: Bars, Pen: pen}
		s.addPerPause(p, series, lengths, func(d *result.PauseDetail) (float64, bool) { return d.Ms, d.Kind == kind })
	}
	all := Series{Name: allCardsName, Shape: Bars, Pen: Pen{Colour: allCardsColour, Width: width}}
	s.addPerPause(p, all, t.AllCardsMs, func(d *result.PauseDetail) (float64, bool) {
		return d.AllCardsMs.Value, d.AllCardsMs.IsKnown
	})
	pending := Series{Name: pendingCardsName, Shape: Bars, Pen: Pen{Colour: pendingCardsColour, Width: width}}
	s.addPerPause(p, pending, t.PendingCardsMs, func(d *result.PauseDetail) (float64, bool) {
		return d.PendingCardsMs.Value, d.PendingCardsMs.IsKnown
	})
	if len(p.Series) == 0 {
		p.Missing = s.missing(evidence{what: "any GC pause", selector: "gc,gc+phases=debug"})
		return
	}
	if t.EveryPause == nil && s.Pauses != nil {
		p.Caption = "There are too many pauses to draw, so each bar is the longest of those near it."
	}
	p.addSteps("G1's budget for cards not yet refined", limitPen, held(s.buckets(t.BudgetMs).means(), p.X.To))
}

// shadePauses draws the pauses behind the panel's other series. Many pauses would hide those series, so they show
// only once a page is zoomed in.
func (s *scene) shadePauses(p *Panel) {
	const mostPauses = 20
	series := Series{
		Name: "GC pause", Shape: Shade, Pen: Pen{Colour: grey, Fade: 0.85}, Strip: &Strip{Top: 1, Full: allTheTime},
	}
	fullHeight := func(*result.PauseDetail) (float64, bool) { return allTheTime, true }
	if every := s.Timeline.EveryPause; every != nil && len(every) <= mostPauses {
		series.Segments = appendPauses(nil, every, fullHeight)
	} else {
		series.Exact = s.pausesInDetails(fullHeight)
		series.Summary = "shaded once you zoom in"
	}
	p.add(series)
}

// pauseValue returns one figure of a pause, and false if the pause has none.
type pauseValue func(*result.PauseDetail) (float64, bool)

// addPerPause adds a series with a figure for each pause. If the timeline does not hold every pause, the series has
// the largest figure of each bucket instead.
func (s *scene) addPerPause(p *Panel, series Series, byBucket result.Series, value pauseValue) {
	series.Segments = appendPauses(nil, s.Timeline.EveryPause, value)
	if series.Segments == nil {
		series.Segments = s.buckets(byBucket).largestEvents()
		if s.Pauses != nil {
			series.Exact = s.pausesInDetails(value)
		}
	}
	p.add(series)
}

// pausesInDetails returns a segment for each pause in the timeline's details. The result is never nil.
func (s *scene) pausesInDetails(value pauseValue) []Segment {
	segments := []Segment{}
	for _, detail := range s.Timeline.Details {
		segments = appendPauses(segments, detail.Pauses, value)
	}
	return segments
}

func appendPauses(segments []Segment, pauses []result.PauseDetail, value pauseValue) []Segment {
	for i := range pauses {
		pause := &pauses[i]
		if v, ok := value(pause); ok {
			fromS := pause.ToS - pause.Ms/1000
			segments = append(segments, Segment{From: fromS, To: pause.ToS, Value: v, GCID: pause.GCID})
		}
	}
	return segments
}

// roundingS is how far a time in a result may be from the same time in its timeline, in seconds.
const roundingS = 1e-3

// Around returns the range of time that shows a pause together with what led up to it. The range starts just before
// the previous collection, as far as the timeline holds that time in detail. The pause must have a time.
func Around(run *result.Run, pause *result.Pause) (fromS, toS float64) {
	const leastLeadInPauses, leastWidthMs = 3, 5
	leadMs := leastLeadInPauses * pause.Ms
	if pause.Before != nil && pause.Before.Ms != nil {
		leadMs = max(leadMs, *pause.Before.Ms+pause.Ms/2)
	}
	widthS := max(leadMs+pause.Ms, leastWidthMs) / 1000
	endS := *pause.TimeS
	fromS, toS = endS-widthS, endS+widthS/20
	if run.Timeline == nil {
		return fromS, toS
	}
	for _, d := range run.Timeline.Details {
		if d.FromS <= endS+roundingS && endS-roundingS <= d.ToS {
			return max(fromS, d.FromS), min(toS, d.ToS)
		}
	}
	return fromS, toS
}
