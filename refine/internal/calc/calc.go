// Package calc holds the arithmetic that every figure shares: values that a log may not give, sums that must not
// overflow, ratios whose divisor may be zero, the rounding of results, and percentiles in bounded memory.
package calc

import (
	"math"
	"math/bits"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// Scalar lists the types of value that an [Optional] can hold.
type Scalar interface{ uint64 | float64 | bool }

// Optional is a value that a log may not give. Unlike a pointer it needs no allocation, which matters in the records
// that are filled for each pause. Value is zero while IsKnown is false.
type Optional[T Scalar] struct {
	Value   T
	IsKnown bool
}

// Known returns v as a value that the log gives.
func Known[T Scalar](v T) Optional[T] { return Optional[T]{Value: v, IsKnown: true} }

// KnownIf returns v as a known value if isKnown is true, and otherwise an unknown value.
func KnownIf[T Scalar](isKnown bool, v T) Optional[T] {
	if !isKnown {
		return Optional[T]{}
	}
	return Known(v)
}

// OptionalOf converts a figure of a result, where nil means unknown.
func OptionalOf[T Scalar](v *T) Optional[T] {
	if v == nil {
		return Optional[T]{}
	}
	return Known(*v)
}

// Pointer converts o to a figure of a result, where nil means unknown.
func (o Optional[T]) Pointer() *T {
	if !o.IsKnown {
		return nil
	}
	return new(o.Value)
}

// Or returns o if it is known, and otherwise the fallback.
func (o Optional[T]) Or(fallback Optional[T]) Optional[T] {
	if o.IsKnown {
		return o
	}
	return fallback
}

// CountOf reads a whole-number field of an event.
func CountOf(e *logparse.Event, f logparse.Field) Optional[uint64] {
	v, ok := e.Count(f)
	return Optional[uint64]{Value: v, IsKnown: ok}
}

// AmountOf reads a time or a rate from an event. A negative value becomes 0, because the JVM works some times out by
// subtraction, which can leave them just under zero.
func AmountOf(e *logparse.Event, f logparse.Field) Optional[float64] {
	v, ok := e.Decimal(f)
	return Optional[float64]{Value: max(v, 0), IsKnown: ok}
}

// AddCount adds a count to a total. The total stays unknown until a known count is added.
func AddCount(total *Optional[uint64], more Optional[uint64]) {
	if more.IsKnown {
		*total = Known(SaturatingAdd(total.Value, more.Value))
	}
}

// AddAmount adds a time to a total. The total stays unknown until a known time is added.
func AddAmount(total *Optional[float64], more Optional[float64]) {
	if more.IsKnown {
		*total = Known(total.Value + more.Value)
	}
}

// TextOrNil converts a text to a member of a result, where the empty text becomes nil.
func TextOrNil(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// OrZero returns part, or a pointer to a zero value if part is nil. It lets a caller read the fields of a part of a
// result that may be absent.
func OrZero[T any](part *T) *T {
	if part == nil {
		return new(T)
	}
	return part
}

// SaturatingAdd returns a + b, or the largest uint64 if that overflows. A nonsensical count in a damaged log
// therefore cannot wrap a total round to a plausible one.
func SaturatingAdd(a, b uint64) uint64 {
	sum, carry := bits.Add64(a, b, 0)
	if carry != 0 {
		return math.MaxUint64
	}
	return sum
}

// WholeCount converts a count that was summed as a float64 back to a whole number, without overflow.
func WholeCount(count float64) uint64 { return uint64(min(count, 1<<62)) }

// Round rounds v to the given number of decimals.
func Round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale) / scale
}

// RoundMs rounds milliseconds to the microsecond, which is the finest that the JVM prints a duration.
func RoundMs(ms float64) float64 { return Round(ms, 3) }

// RoundedMs converts a time that may be unknown to a figure of a result.
func RoundedMs(ms Optional[float64]) *float64 {
	if !ms.IsKnown {
		return nil
	}
	return new(RoundMs(ms.Value))
}

// RoundSeconds rounds seconds to the microsecond.
func RoundSeconds(seconds float64) float64 { return Round(seconds, 6) }

// Divide returns a / b, or 0 unless b is positive.
func Divide(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// Quotient returns a / b as a figure of a result, rounded to the given decimals. It is nil unless b is positive.
func Quotient(a, b float64, decimals int) *float64 {
	if b <= 0 {
		return nil
	}
	return new(Round(a/b, decimals))
}

// Rate returns cards per millisecond as a figure of a result. It is nil unless ms is positive.
func Rate(cards, ms float64) *float64 { return Quotient(cards, ms, 3) }

// Share returns part / whole as a figure of a result. It is nil unless whole is positive.
func Share(part, whole float64) *float64 { return Quotient(part, whole, 6) }

// Milliseconds converts a duration to milliseconds. Unlike [time.Duration.Milliseconds], it keeps the fraction.
func Milliseconds(d time.Duration) float64 { return float64(d) * (1 / float64(time.Millisecond)) }

// Duration converts milliseconds to a duration of at most a year, so that sums of durations cannot overflow.
func Duration(ms float64) time.Duration {
	const yearMs = 365 * 24 * 3600 * 1000
	return time.Duration(min(ms, yearMs) * float64(time.Millisecond))
}
