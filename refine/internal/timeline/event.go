package timeline

import (
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// event is a working span or a pause. The two share fields, and have no pointers, since tens of thousands are held.
type event struct {
	fromS, toS float64
	// size and measure are a span's cards and rate, or a pause's length and card cost in milliseconds.
	size, measure float64
	// id is a worker's or a GC's.
	id                      int64
	kind                    logparse.PauseKind
	isPause, hasID, hasCost bool
}

func spanEvent(worker int, from, to time.Duration, cards, rate float64) event {
	return event{fromS: from.Seconds(), toS: to.Seconds(), size: cards, measure: rate, id: int64(worker)}
}

func pauseEvent(iv *record.Interval) event {
	p, cost := &iv.Pause, iv.Collection.CostMs
	return event{
		fromS: (p.End - num.Duration(p.Ms)).Seconds(), toS: p.End.Seconds(), size: p.Ms, measure: cost.Value, id: int64(p.ID.Value),
		kind: p.Kind, isPause: true, hasID: p.ID.IsKnown, hasCost: iv.HasCollection && cost.IsKnown,
	}
}

func (e event) span() result.SpanDetail {
	return result.SpanDetail{Worker: int(e.id), FromS: e.fromS, ToS: e.toS, Cards: e.size, Rate: e.measure}
}

func (e event) pause() result.PauseDetail {
	detail := result.PauseDetail{Kind: e.kind, ToS: e.toS, Ms: e.size}
	if e.hasID {
		detail.GCID = new(uint64(e.id))
	}
	if e.hasCost {
		detail.CardMs = new(e.measure)
	}
	return detail
}
