package num

import "github.com/g1refine/g1refine/logparse"

// Optional is a value that a log may not give.
type Optional[T uint64 | float64] struct {
	Value   T
	IsKnown bool
}

// Known returns a value that the log gives.
func Known[T uint64 | float64](v T) Optional[T] { return Optional[T]{v, true} }

// OptionalOf takes a result's figure.
func OptionalOf[T uint64 | float64](v *T) Optional[T] {
	if v == nil {
		return Optional[T]{}
	}
	return Known(*v)
}

// Pointer returns nil for an unknown value.
func (o Optional[T]) Pointer() *T {
	if !o.IsKnown {
		return nil
	}
	return new(o.Value)
}

// Or keeps what is known when a later line does not say.
func (o Optional[T]) Or(fallback Optional[T]) Optional[T] {
	if o.IsKnown {
		return o
	}
	return fallback
}

// CountOf reads an event's whole number.
func CountOf(e *logparse.Event, f logparse.Field) Optional[uint64] {
	v, ok := e.Count(f)
	return Optional[uint64]{v, ok}
}

// AmountOf reads a time or a rate. The JVM's subtractions can leave one just under zero.
func AmountOf(e *logparse.Event, f logparse.Field) Optional[float64] {
	v, ok := e.Decimal(f)
	return Optional[float64]{max(v, 0), ok}
}

// AddCount adds to a total, which stays unknown until something is added.
func AddCount(total *Optional[uint64], more Optional[uint64]) {
	if more.IsKnown {
		*total = Known(SaturatingAdd(total.Value, more.Value))
	}
}

// AddAmount is [AddCount] for times.
func AddAmount(total *Optional[float64], more Optional[float64]) {
	if more.IsKnown {
		*total = Known(total.Value + more.Value)
	}
}

// TextOrNil returns nil for "".
func TextOrNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// OrZero lets a part of a result be read although it may be absent.
func OrZero[T any](part *T) *T {
	if part == nil {
		return new(T)
	}
	return part
}
