package panel

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/result"
)

var pauseColours = [...]Colour{
	logparse.PauseUnknown: blue, logparse.PauseYoung: blue, logparse.PauseConcurrentStart: teal, logparse.PauseMixed: vermillion,
	logparse.PauseFull: violet, logparse.PauseRemark: pink, logparse.PauseCleanup: orange,
}

func pausesPanel(s *scene) *Panel {
	p := s.timePanel("Pauses, and what cards cost in them", "ms")
	if p.Note != "" {
		return p
	}
	t := s.time
	width := 1.0
	if s.Pauses != nil {
		width = min(max(250/float64(s.Pauses.Count), 1), 4)
	}
	hasCosts := slices.ContainsFunc(t.Pauses[:], func(kind result.PauseTimeline) bool { return len(kind.CardMs) > 0 })
	var costs []Series
	for i, timeline := range t.Pauses {
		kind := logparse.PauseKind(i)
		pen := Pen{Colour: pauseColours[kind], Width: width}
		length := Series{Name: kind.String() + " pause", Shape: Bars, Pen: pen, Segments: largest(t, timeline.LengthMs)}
		if hasCosts {
			length.Pen.Fade = 0.55
		}
		cost := Series{Name: "cards in " + kind.String(), Shape: Bars, Pen: pen, Segments: largest(t, timeline.CardMs)}
		if kind == logparse.PauseUnknown {
			cost.Name = "cards; pause not logged"
		} else {
			s.addExactPauses(&length, func(d result.PauseDetail) (float64, bool) { return d.Ms, d.Kind == kind })
			s.addExactPauses(&cost, func(d result.PauseDetail) (float64, bool) {
				return *cmp.Or(d.CardMs, new(0.0)), d.Kind == kind && d.CardMs != nil
			})
		}
		p.add(length)
		costs = append(costs, cost)
	}
	for _, cost := range costs {
		p.add(cost)
	}
	switch {
	case len(p.Series) == 0:
		return p.missing("pauses and their card cost", "gc,gc+phases=debug")
	case !hasCosts:
		p.Title, p.Remark = "Pauses", "the card cost is not logged: add gc+phases=debug to -Xlog"
	default:
		p.Remark = "the solid part of a bar is the cards' cost, by the JVM's estimate"
	}
	p.addSteps("card budget", Pen{Colour: ink, Width: 1, IsDashed: true}, held(means(t, t.BudgetMs), p.X.To))
	return p
}

// pausedSeries shades pauses behind all else: each at its true width or, where they
// are too many to keep, each bucket up to the share of it that was paused.
func (s *scene) pausedSeries() Series {
	series := Series{
		Name: "paused", Unit: "% of the time", Shape: Shade, Pen: Pen{Colour: grey, Fade: 0.72}, Strip: &Strip{0, 1, allTheTime},
		Segments: s.occupancy(s.time, s.time.Paused, allTheTime),
	}
	s.addExactPauses(&series, func(result.PauseDetail) (float64, bool) { return allTheTime, true })
	return series
}

// addExactPauses gives a series its single pauses: throughout if the timeline has them all, and else in its details.
func (s *scene) addExactPauses(series *Series, value func(result.PauseDetail) (float64, bool)) {
	if every := s.Timeline.EveryPause; every != nil {
		series.Segments = appendPauses(nil, every, value)
		return
	}
	series.Exact = []Segment{}
	for _, detail := range s.Timeline.Details {
		series.Exact = appendPauses(series.Exact, detail.Pauses, value)
	}
}

func appendPauses(segments []Segment, pauses []result.PauseDetail, value func(result.PauseDetail) (float64, bool)) []Segment {
	for _, pause := range pauses {
		v, ok := value(pause)
		if !ok {
			continue
		}
		segment := Segment{From: pause.ToS - pause.Ms/1000, To: pause.ToS, Value: v}
		if pause.GCID != nil {
			segment.Note = "GC(" + strconv.FormatUint(*pause.GCID, 10) + ")"
		}
		segments = append(segments, segment)
	}
	return segments
}
