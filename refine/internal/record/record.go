// Package record defines what the stages of an analysis hand to each other. It has data and no state of its own.
//
// Package accum fills one [Interval] for each stretch of time between two pauses. An interval that ends in a pause has
// a [Pause], and if that is a young or mixed pause, a [Collection] too. At the end of a run it adds the [Facts] that
// hold for the whole. Packages periods, diagnose and timeline read these records, and never the log's lines.
//
// A [Cursor] says which line is being read and what time it has, and [Warnings] collects the faults found on the way.
package record

import (
	"time"

	"github.com/g1refine/g1refine/refine/internal/calc"
	"github.com/g1refine/g1refine/refine/result"
)

const (
	// MaxWorkers is the limit on worker ids. It is more than the threads that a JVM would start on 6,000 CPUs.
	MaxWorkers = 4096
	// MaxBuffers is where a count of buffers is capped, so that it cannot overflow when it is turned into cards.
	MaxBuffers = 1 << 40
)

// Effort is a number of cards, and the time that threads took for them.
type Effort struct{ Cards, Ms float64 }

// Add adds another effort to e.
func (e *Effort) Add(other Effort) {
	e.Cards += other.Cards
	e.Ms += other.Ms
}

// Rate returns the cards per millisecond, or 0 if there is no time.
func (e Effort) Rate() float64 { return calc.Divide(e.Cards, e.Ms) }

// EffortResult returns an effort as results give it. It has no rate if nothing was refined.
func EffortResult(cards uint64, ms float64) *result.Effort {
	effort := &result.Effort{RefinedCards: cards, Ms: calc.RoundMs(ms)}
	if cards > 0 {
		effort.Rate = calc.Rate(float64(cards), ms)
	}
	return effort
}

// Span is one worker's time from being woken to going back to sleep. From JDK 26 it is one sweep of all workers.
type Span struct {
	// Unless IsTimed, the start is not known, and From is the same as To.
	From, To time.Duration
	IsTimed  bool
	// HasWork reports whether the span refined some cards in a known time. Only then is Work set.
	Work    Effort
	HasWork bool
	// Rate is in cards per millisecond. It is 0 unless it is known to within 1%.
	Rate float64
}

// CPU is the CPU time that a recording sampled over some stretch of time.
type CPU struct {
	// ElapsedMs is the length of that stretch. It is 0 where nothing was sampled.
	ElapsedMs float64
	// These are the CPU times of the refinement threads, of the threads that work in pauses, and of the whole process.
	RefinementMs, PauseThreadsMs, ProcessMs float64
	// WaitMs is the refinement threads' time waiting for a CPU. Not every system gives it, so it covers WaitElapsedMs.
	WaitMs, WaitElapsedMs float64
}

// Add adds another stretch of time to c.
func (c *CPU) Add(other *CPU) {
	c.ElapsedMs += other.ElapsedMs
	c.RefinementMs += other.RefinementMs
	c.PauseThreadsMs += other.PauseThreadsMs
	c.ProcessMs += other.ProcessMs
	c.WaitMs += other.WaitMs
	c.WaitElapsedMs += other.WaitElapsedMs
}

// Interval is the time from the end of one pause to the end of the next. Where pauses are more than a second apart,
// the end of a span ends an interval too, and so do a gap and the end of the log.
type Interval struct {
	// From and To mean nothing unless IsTimed.
	From, To  time.Duration
	IsTimed   bool
	IsStartup bool
	// Place is the line that best stands for the interval: that of its pause's cost, or else its last.
	Place Place

	// Spans is the work of the spans that ended in the interval. BusyMs is the time that workers spent inside it, which
	// differs up to JDK 17, where one span can cover many intervals.
	Spans  Effort
	BusyMs float64
	CPU    CPU

	// Pause is set only if HasPause, and Collection only if HasCollection. Otherwise they hold stale values.
	// A young or mixed pause has both, unless its own line is not logged: then it has only the Collection.
	HasPause, HasCollection bool
	Pause                   Pause
	Collection              Collection
}

// AllCardsBounds returns the least and the most time that cards can have added to the interval's pause. With phase
// rows the two are equal. Without them, the least is G1's figure for pending cards, and the most is the whole pause.
func (iv *Interval) AllCardsBounds() (leastMs, mostMs calc.Optional[float64]) {
	c := &iv.Collection
	switch {
	case !iv.HasCollection:
		return calc.Known(0.0), calc.Known(0.0)
	case c.AllCardsMs.IsKnown:
		return c.AllCardsMs, c.AllCardsMs
	default:
		return c.PendingCardsMs, calc.KnownIf(iv.HasPause, max(iv.Pause.Ms, c.PendingCardsMs.Value))
	}
}
