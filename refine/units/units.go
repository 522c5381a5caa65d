// Package units writes numbers for people to read, so that a figure looks the same in every output.
package units

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Quantity is any of the types that counts and amounts come in.
type Quantity interface {
	int | int64 | uint64 | float64
}

// Absent stands for a figure that the log does not give.
const Absent = "-"

// Count rounds n to a whole number and groups its digits, as in "1,234,567".
func Count[T Quantity](n T) string {
	const largestExactFloat = 1 << 53
	rounded := math.Round(float64(n))
	switch size := math.Abs(rounded); {
	case size < largestExactFloat:
		return humanize.Comma(int64(rounded))
	case size < math.MaxInt64:
		// The conversion to a float lost the last digits, so start again from n.
		return humanize.Comma(int64(n))
	default:
		return humanize.Commaf(rounded)
	}
}

// Number writes v to about three digits, as in "1,235", "12.3" and "0.012".
// It never rounds the digits before the point.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case size >= 99.95 || v == 0:
		return Count(v)
	case size >= 0.995:
		return toOneDecimal(v)
	default:
		// Format 'g' rounds to two significant digits, and format 'f' then writes them without an exponent.
		twoDigits, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 2, 64), 64)
		return strconv.FormatFloat(twoDigits, 'f', -1, 64)
	}
}

func toOneDecimal(v float64) string { return strconv.FormatFloat(math.Round(v*10)/10, 'f', -1, 64) }

// Whole is like [Count], but keeps the decimals of a value under 1, so that a small amount does not read as none.
func Whole(v float64) string {
	if math.Abs(v) < 1 {
		return Number(v)
	}
	return Count(v)
}

// Tenths writes v with exactly one decimal, so that the points line up in a column.
func Tenths(v float64) string {
	if v > 0 && v < 0.05 {
		return "<0.1"
	}
	tenths := math.Round(math.Abs(v) * 10)
	text := Count(math.Floor(tenths/10)) + "." + strconv.Itoa(int(math.Mod(tenths, 10)))
	if v < 0 && tenths > 0 {
		return "-" + text
	}
	return text
}

// Percent writes a share of 0 to 1 as a percentage. It never rounds a part down to "0%" or up to "100%".
func Percent(share float64) string {
	isSmall := share > 0 && share < 0.0995
	isNearlyAll := share > 0.995 && share < 1
	switch {
	case share > 0 && share < 0.0005:
		return "<0.1%"
	case isSmall || isNearlyAll:
		return toOneDecimal(min(share*100, 99.9)) + "%"
	default:
		return Count(share*100) + "%"
	}
}

// CPUs writes threads' time divided by the elapsed time, as in "0.22 CPUs". It is the one unit for the
// time of application threads and of refinement workers: 1 CPU is one thread that is busy all the time.
func CPUs(cpus float64) string { return CPUCount(cpus) + " CPUs" }

// CPUCount is the number of [CPUs] alone, for a column whose heading has the unit. It has two decimals below 10.
func CPUCount(cpus float64) string {
	switch {
	case cpus == 0:
		return "0"
	case cpus > 0 && cpus < 0.005:
		return "<0.01"
	case cpus < 9.995:
		return strconv.FormatFloat(cpus, 'f', 2, 64)
	default:
		return Number(cpus)
	}
}

// CPUsOf is like [CPUs], and adds how many the JVM had if that is known, as in "0.38 CPUs (of 2)".
func CPUsOf(cpus float64, available *float64) string {
	if available == nil {
		return CPUs(cpus)
	}
	return CPUs(cpus) + " (of " + Number(*available) + ")"
}

// Megabytes writes a size that is given in the MB of HotSpot's log, as in "1,024 MB".
func Megabytes(mb float64) string { return Whole(mb) + " MB" }

// Millis writes a length of time that is given in milliseconds. From 100 s on, it is written as a [Duration].
func Millis(ms float64) string {
	if ms >= 100_000 {
		return Duration(ms / 1000)
	}
	return Number(ms) + " ms"
}

// Lengths of time, in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// Uptime writes a moment on the log's clock in a form that --from and --to take: "13.8s" and "122s"
// in the first ten minutes, and then to the second, as in "15m20s" and "361h5m".
func Uptime(s float64) string {
	if math.Abs(s) < 0.05 {
		return "0s"
	}
	if s < 10*minute {
		return strings.ReplaceAll(Number(s), ",", "") + "s"
	}
	whole := math.Round(s)
	var text string
	for _, part := range []struct {
		count float64
		unit  string
	}{
		{math.Floor(whole / hour), "h"},
		{math.Floor(math.Mod(whole, hour) / minute), "m"},
		{math.Mod(whole, minute), "s"},
	} {
		if part.count > 0 {
			text += strconv.FormatFloat(part.count, 'f', 0, 64) + part.unit
		}
	}
	return text
}

// ExactUptime is like [Uptime] but to the millisecond, as in "1234.568s". That is how the log itself writes a moment.
func ExactUptime(s float64) string { return strconv.FormatFloat(s, 'f', 3, 64) + "s" }

// Duration writes a length of time that is given in seconds, in a unit that suits its size.
func Duration(s float64) string {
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

// Plural writes a count with its noun, as in "1 card" and "1,000 cards".
func Plural[T Quantity](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Amount is like [Plural] for a quantity that need not be whole, as in "1.7 threads".
func Amount(v float64, noun string) string {
	number := Number(v)
	if number == "1" {
		return "1 " + noun
	}
	return number + " " + noun + "s"
}

// Maybe writes *v with the given function, or returns [Absent] if v is nil.
func Maybe[T Quantity](v *T, write func(T) string) string {
	if v == nil {
		return Absent
	}
	return write(*v)
}

// List joins items as English does: "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Sentence gives a clause that starts with an ASCII character its capital and a full stop. An empty clause stays empty.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}
