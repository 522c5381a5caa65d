package logparse

import "time"

// The time and utctime decorators look like 2026-12-25T15:57:48.725+0530.
const (
	minuteLength = len("2026-12-25T15:57")
	millisEnd    = len("2026-12-25T15:57:48.725")
	dateLength   = len("2026-12-25T15:57:48.725+0530")
)

// dateCache remembers the last minute seen in two zones, for time and utctime.
type dateCache [2]struct {
	key         [3]uint64
	nanos       int64
	zoneMinutes int16
}

func (c *dateCache) parse(b []byte, start int, d *decorations) int {
	if start+dateLength >= len(b) || d.clock > ClockWall {
		return -1
	}
	end := closeGroup(b, start+dateLength)
	seconds, secondsEnd := parseCount(b, start+minuteLength+1)
	millis, fractionEnd := parseCount(b, start+minuteLength+4)
	if end < 0 || secondsEnd != start+minuteLength+3 || fractionEnd != start+millisEnd {
		return -1
	}
	entry := &c[d.flags&hasWall]
	key := [3]uint64{wordAt(b, start), wordAt(b, start+8), wordAt(b, start+millisEnd) << 24}
	if key[0] != entry.key[0] || key[1] != entry.key[1] || key[2] != entry.key[2] {
		nanos, zoneMinutes, ok := parseMinute(b[start : start+dateLength])
		if !ok {
			return -1
		}
		entry.key, entry.nanos, entry.zoneMinutes = key, nanos, zoneMinutes
	}
	d.setWall(entry.nanos+int64(seconds*1000+millis)*int64(time.Millisecond), entry.zoneMinutes)
	return end
}

// parseMinute reads a date down to the minute. Unlike time.Parse it does not allocate.
func parseMinute(date []byte) (nanos int64, zoneMinutes int16, ok bool) {
	const pattern = "0000-00-00T00:00:00.000+0000"
	var parts [8]int // year, month, day, hour, minute, second, millisecond, zone
	part := 0
	for i, c := range date {
		switch {
		case pattern[i] == '0' && isDigit(c):
			parts[part] = parts[part]*10 + int(c-'0')
		case pattern[i] != '0' && (c == pattern[i] || i > minuteLength-1 && i < millisEnd || c == '-' && i == millisEnd):
			part++
		default:
			return 0, 0, false
		}
	}
	zone := parts[7]/100*60 + parts[7]%100
	if date[millisEnd] == '-' {
		zone = -zone
	}
	if parts[0] < 1971 || parts[0] > 2110 {
		return 0, 0, false
	}
	minute := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4]-zone, 0, 0, time.UTC)
	return minute.UnixNano(), int16(zone), true
}
