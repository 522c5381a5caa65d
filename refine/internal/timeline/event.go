package timeline

import (
	"math"
	"time"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
	"github.com/g1refine/g1refine/refine/internal/record"
	"github.com/g1refine/g1refine/refine/result"
)

// event is a working span or a pause. The two share fields, and have no pointers, since tens of thousands are held.
type event struct {
	result.SpanDetail
	isPause bool
	kind    logparse.PauseKind
	// These are NaN where they are not logged.
	gcID, cardsMs, pendingMs, found float64
}

func spanEvent(worker int, from, to time.Duration, cards, rate float64) event {
	return event{SpanDetail: result.SpanDetail{Worker: worker, FromS: from.Seconds(), ToS: to.Seconds(), Cards: cards, Rate: rate}}
}

func pauseEvent(iv *record.Interval) event {
	p, c, has := &iv.Pause, &iv.Collection, iv.HasCollection
	e := spanEvent(0, p.End-num.Duration(p.Ms), p.End, p.Ms, 0)
	e.isPause, e.kind = true, p.Kind
	e.gcID, e.cardsMs, e.pendingMs, e.found = orNaN(p.ID, true), orNaN(c.AllCardsMs, has), orNaN(c.CostMs, has), orNaN(c.Found, has)
	return e
}

func orNaN[T uint64 | float64](v num.Optional[T], applies bool) float64 {
	if !v.IsKnown || !applies {
		return math.NaN()
	}
	return float64(v.Value)
}

// ms is a pause's length, which takes the place of a span's cards.
func (e event) ms() float64 { return e.Cards }

func (e event) pause() result.PauseDetail {
	logged := func(v float64) *float64 { return num.Optional[float64]{Value: v, IsKnown: !math.IsNaN(v)}.Pointer() }
	return result.PauseDetail{
		GCID: num.Optional[uint64]{Value: uint64(e.gcID), IsKnown: !math.IsNaN(e.gcID)}.Pointer(), Kind: e.kind, ToS: e.ToS, Ms: e.ms(),
		CardsMs: logged(e.cardsMs), PendingMs: logged(e.pendingMs), Found: logged(e.found),
	}
}
