// Package record is what the stages hand to each other: places in a log and the warnings on them, a
// record of each interval of a run and of the collection that ends it, and the facts about the whole.
package record

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

// MaxWorkers is over the threads that a JVM would start on 6,000 CPUs.
const MaxWorkers = 4096

// MaxBuffers keeps a count of buffers from overflowing when it is turned into cards.
const MaxBuffers = 1 << 40

// Effort is cards and the thread time they took.
type Effort struct{ Cards, Ms float64 }

// Add sums efforts.
func (e *Effort) Add(other Effort) {
	e.Cards += other.Cards
	e.Ms += other.Ms
}

// Rate is in cards per millisecond, or 0 without a time.
func (e Effort) Rate() float64 { return calc.Divide(e.Cards, e.Ms) }

// EffortResult gives no rate where nothing was refined.
func EffortResult(cards uint64, ms float64) *result.Effort {
	effort := &result.Effort{RefinedCards: cards, Ms: calc.RoundMs(ms)}
	if cards > 0 {
		effort.Rate = calc.Rate(float64(cards), ms)
	}
	return effort
}

// Span is a stretch of one worker's work, or a sweep.
type Span struct {
	From, To time.Duration
	IsTimed  bool
	// Work has no Ms where the time is unknown. It counts towards a rate if HasWork.
	Work    Effort
	HasWork bool
	// Rate is 0 unless it is known to 1%.
	Rate float64
}

// Interval is the time up to the end of a pause, or a second without one.
type Interval struct {
	// From and To mean nothing unless IsTimed.
	From, To  time.Duration
	IsTimed   bool
	IsStartup bool
	Place     Place
	// Spans is the work of the spans and sweeps that ended in it, and BusyMs their time inside it.
	Spans  Effort
	BusyMs float64
	CPU    CPU
	// A young or mixed pause has a Collection too. Where pauses are not logged, there is only that.
	HasPause, HasCollection bool
	Pause                   Pause
	Collection              Collection
}

// CardsMs bounds the time that the interval's pause spent on cards. With phase rows the two are equal. Without,
// they are the pending cards' cost and the pause's length.
func (iv *Interval) CardsMs() (least, most calc.Optional[float64]) {
	c := &iv.Collection
	if !iv.HasCollection {
		return calc.Known(0.0), calc.Known(0.0)
	}
	length := calc.Optional[float64]{Value: max(iv.Pause.Ms, c.PendingCardsMs.Value), IsKnown: iv.HasPause}
	return c.AllCardsMs.Or(c.PendingCardsMs), c.AllCardsMs.Or(length)
}
