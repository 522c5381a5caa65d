package logparse

import (
	"time"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// datePattern is the time and utctime decorators, as in 2026-12-25T15:57:48.725+0530.
const datePattern = "0000-00-00T00:00:00.000+0000"

const (
	secondsAt = len("2026-12-25T15:57:")
	millisAt  = len("2026-12-25T15:57:48.")
	zoneAt    = len("2026-12-25T15:57:48.725")
)

// minute is the last one that a date was in. It only saves work.
type minute struct {
	text        [len("2026-12-25T15:57")]byte
	zone        [len("+0530")]byte
	nanos       int64
	zoneMinutes int16
}

func (d *decorations) addDate(date []byte, at int, last *minute) bool {
	if len(date) != len(datePattern) || d.clock > ClockWall || !isDate(date) {
		return false
	}
	if d.flags&hasWall == 0 { // time comes before utctime
		digits := secondsDigits(at+secondsAt, 2)
		digits.dateAt = at
		seconds, _ := scan.Count(date, secondsAt)
		millis, _ := scan.Count(date, millisAt)
		last.read(date)
		d.setWall(last.nanos+int64(seconds*1000+millis)*int64(time.Millisecond), last.zoneMinutes, digits)
	}
	return true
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

// read takes a date down to its minute. Unlike time.Parse it does not allocate.
func (m *minute) read(b []byte) {
	text, zoneText := [len(m.text)]byte(b), [len(m.zone)]byte(b[zoneAt:])
	if text == m.text && zoneText == m.zone {
		return
	}
	part := func(at, count int) int {
		value, _ := scan.Count(b[:at+count], at)
		return int(value)
	}
	zone := part(zoneAt+1, 2)*60 + part(zoneAt+3, 2)
	if b[zoneAt] == '-' {
		zone = -zone
	}
	year := min(max(part(0, 4), 1971), 2100) // so that nanoseconds and their differences fit
	date := time.Date(year, time.Month(part(5, 2)), part(8, 2), part(11, 2), part(14, 2)-zone, 0, 0, time.UTC)
	*m = minute{text, zoneText, date.UnixNano(), int16(zone)}
}
