// Package units writes numbers for people to read, one way for every output.
package units

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Quantity is a type that counts or amounts come in.
type Quantity interface {
	int | int64 | uint64 | float64
}

// Absent stands for what the log does not say.
const Absent = "-"

// Count rounds to a whole number, and groups its digits.
func Count[T Quantity](n T) string {
	switch v := math.Round(float64(n)); {
	case math.Abs(v) < 1<<53:
		return humanize.Comma(int64(v))
	case math.Abs(v) < math.MaxInt64: // a float has lost the last digits
		return humanize.Comma(int64(n))
	default:
		return humanize.Commaf(v)
	}
}

// Number keeps about three digits, and all before the point.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 99.95 || v == 0:
		return Count(v)
	case size >= 0.995:
		return toOneDecimal(v)
	default:
		twoDigits, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 2, 64), 64)
		return strconv.FormatFloat(twoDigits, 'f', -1, 64) // with no exponent
	}
}

func toOneDecimal(v float64) string { return strconv.FormatFloat(math.Round(v*10)/10, 'f', -1, 64) }

// Whole rounds to a whole number, unless that would make a zero of something.
func Whole(v float64) string {
	if math.Abs(v) < 1 {
		return Number(v)
	}
	return Count(v)
}

// Tenths keeps one decimal, so that a column's points line up.
func Tenths(v float64) string {
	if v > 0 && v < 0.05 {
		return "<0.1"
	}
	tenths := math.Round(v * 10)
	return Count(math.Floor(tenths/10)) + "." + strconv.Itoa(int(math.Mod(tenths, 10)))
}

// Percent writes a share, and never rounds a part to none or to all.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case share > 0 && share < 0.0995 || share > 0.995 && share < 1:
		return toOneDecimal(min(share*100, 99.9)) + "%"
	default:
		return Count(share*100) + "%"
	}
}

// Millis writes a length given in milliseconds, and from 100 s as a [Duration].
func Millis(ms float64) string {
	if ms >= 100_000 {
		return Duration(ms / 1000)
	}
	return Number(ms) + " ms"
}

// Seconds writes a time on the log's clock, to the millisecond.
func Seconds(s float64) string { return humanize.Commaf(math.Round(s*1000)/1000) + " s" }

// Duration writes a length given in seconds, in a unit that suits it.
func Duration(s float64) string {
	const minute, hour, day = 60, 3600, 24 * 3600
	switch {
	case s < 10*minute:
		return Number(s) + " s"
	case s < 2*hour:
		return Count(s/minute) + " min"
	case s < 2*day:
		return Number(s/hour) + " h"
	default:
		return Number(s/day) + " days"
	}
}

// Plural writes a count with its noun.
func Plural[T Quantity](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Maybe writes a value that may be absent.
func Maybe[T Quantity](v *T, write func(T) string) string {
	if v == nil {
		return Absent
	}
	return write(*v)
}

// List joins items with commas and a last "and".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Sentence gives a clause of plain ASCII its capital and a full stop, unless it is empty.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}

// Amount writes a quantity that need not be whole with its noun, such as "1.7 threads".
func Amount(v float64, noun string) string {
	if number := Number(v); number != "1" {
		return number + " " + noun + "s"
	}
	return "1 " + noun
}
