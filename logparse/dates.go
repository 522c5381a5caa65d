package logparse

import (
	"time"

	"github.com/g1refine/g1refine/logparse/internal/form"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// datePattern is the time and utctime decorators, as in 2026-12-25T15:57:48.725+0530.
const datePattern = "0000-00-00T00:00:00.000+0000"

const (
	secondsAt = len("2026-12-25T15:57:")
	millisAt  = len("2026-12-25T15:57:48.")
	zoneAt    = len("2026-12-25T15:57:48.725")
)

// dateCache remembers the last minute seen in two zones, for time and utctime.
type dateCache [2]minute

type minute struct {
	text        [len("2026-12-25T15:57")]byte
	zone        [len("+0530")]byte
	nanos       int64
	zoneMinutes int16
}

func (c *dateCache) parse(b []byte, start int, d *decorations) int {
	if start+len(datePattern) >= len(b) || d.clock > ClockWall || !isDate(b[start:]) {
		return -1
	}
	fine := clockDigits{
		high: form.DigitsAt(start+secondsAt, 2), highUnit: int64(time.Second),
		low: form.DigitsAt(start+millisAt, 3), lowUnit: int64(time.Millisecond), dateAt: start,
	}
	seconds, _ := scan.Count(b, start+secondsAt)
	millis, _ := scan.Count(b, start+millisAt)
	m := c.minuteAt(b, start, int(d.flags&hasWall))
	d.setWall(m.nanos+int64(seconds*1000+millis)*int64(time.Millisecond), m.zoneMinutes, fine)
	return closeGroup(b, start+len(datePattern))
}

func isDate(b []byte) bool {
	for i, c := range b[:len(datePattern)] {
		switch want := datePattern[i]; {
		case want == '0' && scan.IsDigit(c), want == c, want == '.' && c == ',', want == '+' && c == '-':
		default:
			return false
		}
	}
	return true
}

// minuteAt reads a date down to its minute. Unlike time.Parse it does not allocate.
func (c *dateCache) minuteAt(b []byte, start, slot int) *minute {
	m := &c[slot%len(c)]
	text, zoneText := [len(m.text)]byte(b[start:]), [len(m.zone)]byte(b[start+zoneAt:])
	if text == m.text && zoneText == m.zone {
		return m
	}
	part := func(at, count int) int {
		value, _ := scan.Count(b[:start+at+count], start+at)
		return int(value)
	}
	zone := part(zoneAt+1, 2)*60 + part(zoneAt+3, 2)
	if b[start+zoneAt] == '-' {
		zone = -zone
	}
	year := min(max(part(0, 4), 1971), 2100) // so that nanoseconds and their differences fit
	date := time.Date(year, time.Month(part(5, 2)), part(8, 2), part(11, 2), part(14, 2)-zone, 0, 0, time.UTC)
	*m = minute{text, zoneText, date.UnixNano(), int16(zone)}
	return m
}
