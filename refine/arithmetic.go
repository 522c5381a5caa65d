package refine

import (
	"math"
	"math/bits"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// saturatingAdd keeps a nonsensical count from wrapping a total round to a plausible one.
func saturatingAdd(a, b uint64) uint64 {
	if sum, carry := bits.Add64(a, b, 0); carry == 0 {
		return sum
	}
	return math.MaxUint64
}

func round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale) / scale
}

// Results keep no more digits than the log has.
func roundMs(v float64) float64      { return round(v, 3) }
func roundSeconds(v float64) float64 { return round(v, 6) }

// divide returns 0 where there is nothing to divide by.
func divide(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// quotient returns nil where there is nothing to divide by.
func quotient(a, b float64, decimals int) *float64 {
	if b <= 0 {
		return nil
	}
	return new(round(a/b, decimals))
}

func rateOf(cards, ms float64) *float64    { return quotient(cards, ms, 3) }
func shareOf(part, whole float64) *float64 { return quotient(part, whole, 6) }

func milliseconds(d time.Duration) float64 { return float64(d) * (1 / float64(time.Millisecond)) }

// durationOf is capped at a year, so that sums of durations cannot overflow.
func durationOf(ms float64) time.Duration {
	return time.Duration(min(ms, 365*24*3600*1000) * float64(time.Millisecond))
}

// optional is a value that a log may not give.
type optional[T uint64 | float64] struct {
	value T
	known bool
}

func known[T uint64 | float64](v T) optional[T] { return optional[T]{v, true} }

func (o optional[T]) pointer() *T {
	if !o.known {
		return nil
	}
	return new(o.value)
}

// or keeps what is known when a later line does not say.
func (o optional[T]) or(fallback optional[T]) optional[T] {
	if o.known {
		return o
	}
	return fallback
}

func countOf(e *logparse.Event, f logparse.Field) optional[uint64] {
	v, ok := e.Count(f)
	return optional[uint64]{v, ok}
}

// amountOf reads a time or a rate. The JVM's subtractions can leave one just under zero.
func amountOf(e *logparse.Event, f logparse.Field) optional[float64] {
	v, ok := e.Decimal(f)
	return optional[float64]{max(v, 0), ok}
}

// spread accumulates a [Spread].
type spread struct {
	count, min, max, last uint64
	sum                   float64
}

func (s *spread) add(v uint64) {
	if s.count == 0 || v < s.min {
		s.min = v
	}
	s.count++
	s.max, s.last = max(s.max, v), v
	s.sum += float64(v)
}

func (s *spread) result() *Spread {
	if s.count == 0 {
		return nil
	}
	return &Spread{Min: s.min, Mean: round(s.sum/float64(s.count), 3), Max: s.max, Last: s.last}
}

// effort is cards and the thread time they took.
type effort struct{ cards, ms float64 }

func (e *effort) add(other effort) {
	e.cards += other.cards
	e.ms += other.ms
}

func (e effort) rate() float64 { return divide(e.cards, e.ms) }
