package timeline

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// event is a working span or, if it has one, a pause.
type event struct {
	result.SpanDetail
	pause *result.PauseDetail
}

func spanEvent(worker int, from, to time.Duration, cards, rate float64) event {
	return event{SpanDetail: result.SpanDetail{Worker: worker, FromS: from.Seconds(), ToS: to.Seconds(), Cards: cards, Rate: rate}}
}

func pauseEvent(iv *record.Interval) event {
	p, c := &iv.Pause, &iv.Collection
	e := spanEvent(0, p.End-num.Duration(p.Ms), p.End, 0, 0)
	e.pause = &result.PauseDetail{GCID: p.ID.Pointer(), Kind: p.Kind, ToS: e.ToS, Ms: p.Ms}
	if iv.HasCollection {
		e.pause.CardsMs, e.pause.PendingMs = c.AllCardsMs.Pointer(), c.CostMs.Pointer()
		if c.Found.IsKnown {
			e.pause.Found = new(float64(c.Found.Value))
		}
	}
	return e
}
