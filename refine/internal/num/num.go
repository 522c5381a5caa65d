// Package num is the former name of package calc. It goes away once its last callers have moved.
package num

import "github.com/g1refine/g1refine/refine/internal/calc"

type Optional[T calc.Scalar] = calc.Optional[T]

func Known[T calc.Scalar](v T) Optional[T]       { return calc.Known(v) }
func OptionalOf[T calc.Scalar](v *T) Optional[T] { return calc.OptionalOf(v) }
func OrZero[T any](part *T) *T                   { return calc.OrZero(part) }

var (
	SaturatingAdd = calc.SaturatingAdd
	Round         = calc.Round
	RoundMs       = calc.RoundMs
	RoundSeconds  = calc.RoundSeconds
	Divide        = calc.Divide
	Quotient      = calc.Quotient
	Rate          = calc.Rate
	Share         = calc.Share
	Milliseconds  = calc.Milliseconds
	Duration      = calc.Duration
	CountOf       = calc.CountOf
	AmountOf      = calc.AmountOf
	AddCount      = calc.AddCount
	AddAmount     = calc.AddAmount
	TextOrNil     = calc.TextOrNil
)
