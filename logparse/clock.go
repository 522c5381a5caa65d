package logparse

// This file reads dates, and describes where a clock's digits lie in the lines of a template.

import (
	"time"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// datePattern is the shape of the time and utctime decorators, as in 2026-12-25T15:57:48.725+0530.
const datePattern = "0000-00-00T00:00:00.000+0000"

// These are the positions of a date's parts.
const (
	dateMonthAt   = len("2026-")
	dateDayAt     = len("2026-12-")
	dateHourAt    = len("2026-12-25T")
	dateMinuteAt  = len("2026-12-25T15:")
	dateSecondsAt = len("2026-12-25T15:57:")
	dateMillisAt  = len("2026-12-25T15:57:48.")
	dateZoneAt    = len("2026-12-25T15:57:48.725")
)

// isDate reports whether text fits datePattern. It may have a decimal comma, and a zone behind UTC.
func isDate(text []byte) bool {
	if len(text) != len(datePattern) {
		return false
	}
	for i, c := range text {
		want := datePattern[i]
		fits := c == want || want == '0' && scan.IsDigit(c) || want == '.' && c == ',' || want == '+' && c == '-'
		if !fits {
			return false
		}
	}
	return true
}

// minuteCache holds the minute of the last date that was read, since the next is mostly in it too.
type minuteCache struct {
	text [len("2026-12-25T15:57")]byte
	zone [len("+0530")]byte
	// nanos is the time from the Unix epoch to the start of the minute.
	nanos       int64
	zoneMinutes int16
}

// read makes m the minute of a date. Unlike time.Parse, it does not allocate.
func (m *minuteCache) read(date []byte) {
	text := [len(m.text)]byte(date)
	zone := [len(m.zone)]byte(date[dateZoneAt:])
	if text == m.text && zone == m.zone {
		return
	}
	part := func(at, digits int) int {
		value, _ := scan.Count(date[:at+digits], at)
		return int(value)
	}
	zoneMinutes := 60*part(dateZoneAt+len("+"), 2) + part(dateZoneAt+len("+05"), 2)
	if date[dateZoneAt] == '-' {
		zoneMinutes = -zoneMinutes
	}
	// The year is bounded so that nanoseconds, and their differences, fit in 64 bits.
	year := min(max(part(0, 4), 1971), 2100)
	month := time.Month(part(dateMonthAt, 2))
	minute := part(dateMinuteAt, 2) - zoneMinutes
	start := time.Date(year, month, part(dateDayAt, 2), part(dateHourAt, 2), minute, 0, 0, time.UTC)
	*m = minuteCache{text: text, zone: zone, nanos: start.UnixNano(), zoneMinutes: int16(zoneMinutes)}
}

// clockDigits is where a time lies in a template's lines. The time is the sum of two groups of
// digits, each in its own unit, and for a date also of the start of its minute.
type clockDigits struct {
	high, low                   linetemplate.Digits
	highUnitNanos, lowUnitNanos int64
	// dateAt is where the date starts, or 0 if the time is no date.
	dateAt int
}

// nanos returns the sum of the two groups of digits in a line.
func (c *clockDigits) nanos(line *linetemplate.Window) int64 {
	return int64(c.high.Value(line))*c.highUnitNanos + int64(c.low.Value(line))*c.lowUnitNanos
}

// secondsAndMillisAt describes so many digits of seconds, then a point, and then milliseconds.
func secondsAndMillisAt(at, secondsDigits int) clockDigits {
	return clockDigits{
		high:          linetemplate.DigitsAt(at, secondsDigits),
		highUnitNanos: int64(time.Second),
		low:           linetemplate.DigitsAt(at+secondsDigits+len("."), 3),
		lowUnitNanos:  int64(time.Millisecond),
	}
}

// asClock describes a whole number of some unit: its last eight digits, and the open ones before them.
func (n number) asClock(unit time.Duration) clockDigits {
	lowDigits := min(n.digits, linetemplate.MaxDigits)
	lowAt := n.at + n.digits - lowDigits
	clock := clockDigits{low: linetemplate.DigitsAt(lowAt, lowDigits), lowUnitNanos: int64(unit)}
	if highDigits := min(n.digits, linetemplate.MaxOpenDigits) - lowDigits; highDigits > 0 {
		clock.high = linetemplate.DigitsAt(lowAt-highDigits, highDigits)
		clock.highUnitNanos = 1e8 * int64(unit)
	}
	return clock
}
