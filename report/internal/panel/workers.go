package panel

import (
	"fmt"
	"math"
	"strconv"

	"github.com/g1refine/g1refine/refine/result"
	"github.com/g1refine/g1refine/refine/units"
)

// pool is the worker of a sweep.
const pool = -1

func sum(all ...result.Series) (total result.Series) {
	for _, series := range all {
		for i, b := range series {
			total.Add(i, b)
		}
	}
	return total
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
	if workers[len(workers)-1].ID < len(workerColours) {
		return workerColours[workers[i].ID]
	}
	return colourOf(workerColours, i, len(workers))
}

// heldSpans returns the spans of a worker or a group in the timeline's details.
func (s *scene) heldSpans(w result.WorkerTimeline) (spans []result.SpanDetail) {
	for _, detail := range s.Timeline.Details {
		for _, span := range detail.Spans {
			if w.ID <= span.Worker && span.Worker <= w.LastID {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

func (s *scene) cardsNote(cards float64) string {
	switch {
	case cards == 0:
		return ""
	case s.Total.CardsEstimated:
		return "up to " + units.Plural(math.Round(cards), "card")
	default:
		return units.Plural(math.Round(cards), "card")
	}
}
