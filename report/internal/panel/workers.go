package panel

import (
	"fmt"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

const (
	// maxWorkerBuckets keeps a chart of many workers small and quick.
	maxWorkerBuckets = 5200
	// pool is the worker of a sweep.
	pool = -1
)

// workerTime is the workers' part of the timeline, in buckets wide enough to draw them all.
func (s *scene) workerTime() *result.Timeline {
	t := &result.Timeline{
		StartS: s.time.StartS, StepS: s.time.StepS, Len: s.time.Len,
		Workers: s.time.Workers, ThreadRate: s.time.ThreadRate, PoolRate: s.time.PoolRate, Sweeping: s.time.Sweeping,
	}
	for t.Len > 1 && t.Len*len(t.Workers) > maxWorkerBuckets {
		t = t.Coarser()
	}
	return t
}

func idsOf(w result.WorkerTimeline) string {
	if w.LastID > w.ID {
		return fmt.Sprintf("%d-%d", w.ID, w.LastID)
	}
	return strconv.Itoa(w.ID)
}

func nameOf(w result.WorkerTimeline) string {
	if w.LastID > w.ID {
		return "workers " + idsOf(w)
	}
	return "worker " + idsOf(w)
}

// workerColour is the same for a worker in every panel and, while ids are low, in every run.
func workerColour(workers []result.WorkerTimeline, i int) Colour {
	if workers[len(workers)-1].ID < len(palette) {
		return palette[workers[i].ID]
	}
	return colourOf(i, len(workers))
}

// exactSpans has a segment for each of a worker's spans in the details, unless its value is 0. A group has no such form.
func (s *scene) exactSpans(w result.WorkerTimeline, value func(result.SpanDetail) float64) []Segment {
	if w.LastID > w.ID {
		return nil
	}
	segments := []Segment{}
	for _, detail := range s.Timeline.Details {
		for _, span := range detail.Spans {
			if span.Worker == w.ID && value(span) > 0 {
				segments = append(segments, Segment{From: span.FromS, To: span.ToS, Value: value(span), Note: s.cardsNote(span)})
			}
		}
	}
	return segments
}

func (s *scene) cardsNote(span result.SpanDetail) string {
	switch {
	case span.Cards == 0:
		return ""
	case s.Total.CardsEstimated:
		return "up to " + units.Plural(span.Cards, "card")
	default:
		return units.Plural(span.Cards, "card")
	}
}
