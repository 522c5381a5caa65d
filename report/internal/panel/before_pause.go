package panel

import (
	"cmp"
	"slices"

	"github.com/g1refine/g1refine/refine/result"
)

// BeforePause shows each worker's spans from the collection before a pause to the
// pause's end, as far as the timeline holds them. It is nil if it holds none of that time, or no workers.
func BeforePause(run *result.Run, pause *result.Pause) *Panel {
	if run.Timeline == nil || run.Seconds() == nil || pause.TimeS == nil {
		return nil
	}
	end := *pause.TimeS
	detail := detailAt(run, end)
	if detail == nil {
		return nil
	}
	s := &scene{Run: run, time: run.Timeline}
	from, to := Around(run, pause)
	spans := slices.DeleteFunc(slices.Clone(detail.Spans), func(span result.SpanDetail) bool { return span.ToS < from || span.FromS > to })
	const maxSpans, maxLegend = 400, 16
	if excess := len(spans) - maxSpans; excess > 0 && spans[excess-1].ToS < end-pause.Ms/1000 {
		from, spans = spans[excess-1].ToS, spans[excess:]
	}
	p := &Panel{ID: "spans", Title: "Spans before this pause", Unit: "worker", X: s.axisBetween(from, to)}
	workers := s.workersAmong(spans)
	if len(workers) == 0 {
		return nil
	}
	if len(spans) == 0 {
		p.Remark = "no working span is logged in this time"
	}
	p.addLanes(workers, func(w result.WorkerTimeline, series *Series) {
		if len(workers) > maxLegend {
			series.Name, series.Pen.Colour = "working span", blue
		}
		for _, span := range spans {
			if span.Worker == w.ID {
				series.Segments = append(series.Segments, Segment{From: span.FromS, To: span.ToS, Value: allTheTime})
			}
		}
	})
	addPauses := func(name string, shape Shape, pen Pen, isWanted func(result.PauseDetail) bool) {
		p.add(Series{Name: name, Shape: shape, Pen: pen, Strip: &Strip{0, 1, allTheTime}, Segments: appendPauses(nil, detail.Pauses,
			func(d result.PauseDetail) (float64, bool) {
				return allTheTime, d.ToS > from && d.ToS-d.Ms/1000 < to && isWanted(d)
			})})
	}
	isThis := func(d result.PauseDetail) bool { return d.ToS > end-rounding && d.ToS < end+rounding }
	addPauses("other pauses", Shade, Pen{Colour: grey, Fade: 0.72}, func(d result.PauseDetail) bool { return !isThis(d) })
	addPauses("this pause", Bars, Pen{Colour: orange, Fade: 0.4, Width: 3}, isThis)
	return p
}

// workersAmong returns all the run's workers if they are few, so that an idle one shows, and else those of the spans.
func (s *scene) workersAmong(spans []result.SpanDetail) []result.WorkerTimeline {
	if len(s.time.Sweeping) > 0 {
		return []result.WorkerTimeline{{ID: pool, LastID: pool}}
	}
	if s.time.Grouped == nil || len(spans) == 0 {
		return cmp.Or(s.time.Grouped, s.time).Workers
	}
	return slices.DeleteFunc(slices.Clone(s.time.Workers), func(w result.WorkerTimeline) bool {
		return !slices.ContainsFunc(spans, func(span result.SpanDetail) bool { return span.Worker == w.ID })
	})
}
