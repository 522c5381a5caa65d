package refine

import (
	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/num"
)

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
	return &Spread{Min: s.min, Mean: num.Round(s.sum/float64(s.count), 3), Max: s.max, Last: s.last}
}

// effort is cards and the thread time they took.
type effort struct{ cards, ms float64 }

func (e *effort) add(other effort) {
	e.cards += other.cards
	e.ms += other.ms
}

func (e effort) rate() float64 { return num.Divide(e.cards, e.ms) }
