// Package num is the arithmetic of figures that may be absent, huge or divided by zero.
package num

import (
	"math"
	"math/bits"
	"time"
)

// SaturatingAdd keeps a nonsensical count from wrapping a total round to a plausible one.
func SaturatingAdd(a, b uint64) uint64 {
	if sum, carry := bits.Add64(a, b, 0); carry == 0 {
		return sum
	}
	return math.MaxUint64
}

// Round keeps so many decimals.
func Round(v float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(v*scale) / scale
}

// RoundMs keeps no more digits than a log has.
func RoundMs(v float64) float64 { return Round(v, 3) }

// RoundSeconds keeps microseconds.
func RoundSeconds(v float64) float64 { return Round(v, 6) }

// Divide returns 0 where there is nothing to divide by.
func Divide(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// Quotient returns nil where there is nothing to divide by.
func Quotient(a, b float64, decimals int) *float64 {
	if b <= 0 {
		return nil
	}
	return new(Round(a/b, decimals))
}

// Rate is cards per millisecond, as results give it.
func Rate(cards, ms float64) *float64 { return Quotient(cards, ms, 3) }

// Share is a part of a whole, as results give it.
func Share(part, whole float64) *float64 { return Quotient(part, whole, 6) }

// Milliseconds keeps the fraction.
func Milliseconds(d time.Duration) float64 { return float64(d) * (1 / float64(time.Millisecond)) }

// Duration takes milliseconds. It is capped at a year, so that sums of durations cannot overflow.
func Duration(ms float64) time.Duration {
	return time.Duration(min(ms, 365*24*3600*1000) * float64(time.Millisecond))
}
