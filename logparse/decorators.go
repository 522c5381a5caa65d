package logparse

import (
	"bytes"
	"math"
	"time"
)

// decorations is what a run of "[...]" groups says.
type decorations struct {
	stamp
	host []byte
	tags tagClass
}

// decoratorParser reads decorators. Its caches only save work: they never
// change what a line means.
type decoratorParser struct {
	dates   dateCache
	endings endingCache
}

// parse reads decorators from b[at], which is '[', in HotSpot's fixed order. It
// returns where the message starts, or -1 if these are not a JVM's decorators.
func (p *decoratorParser) parse(b []byte, at int, d *decorations) int {
	*d = decorations{}
	for at+1 < len(b) && b[at] == '[' {
		next := -1
		if isDigit(b[at+1]) {
			next = p.parseNumeric(b, at+1, d)
		} else if end := p.endings.parse(b, at, d); end >= 0 {
			return end
		}
		if next < 0 {
			next = parseHost(b, at+1, d)
		}
		if next < 0 {
			return -1
		}
		at = next
	}
	return messageStart(b, at)
}

// messageStart expects the space between decorators and message.
func messageStart(b []byte, at int) int {
	switch {
	case at == len(b):
		return at
	case b[at] == ' ':
		return at + 1
	default:
		return -1
	}
}

// closeGroup passes a group's padding and bracket.
func closeGroup(b []byte, at int) int {
	if at < len(b) && b[at] == ']' {
		return at + 1
	}
	if at = skipSpaces(b, at); at < len(b) && b[at] == ']' {
		return at + 1
	}
	return -1
}

const (
	maxSeconds = math.MaxInt64 / uint64(time.Second) / 2
	// A lone millisecond count over this is a date since 1973, not three years of uptime.
	minEpochMillis = 1e11
)

// parseNumeric reads a group that starts with a digit: a clock, a pid or a tid.
func (p *decoratorParser) parseNumeric(b []byte, start int, d *decorations) int {
	value, at := parseCount(b, start)
	if at < 0 || at >= len(b) {
		return -1
	}
	if b[at] == ']' || b[at] == ' ' {
		return parseID(b, at, value, d)
	}
	if d.flags&hasID != 0 || d.host != nil {
		return -1 // clocks come first, so what went before was a carrier's
	}
	switch {
	case b[at] == '.' || b[at] == ',':
		return parseUptime(b, at+1, value, d)
	case b[at] == '-':
		return p.dates.parse(b, start, d)
	case hasAt(b, at, "ms") && value < maxSeconds*1000:
		if at = closeGroup(b, at+2); at >= 0 {
			d.setMillis(int64(value))
		}
		return at
	case hasAt(b, at, "ns") && value <= math.MaxInt64/2:
		if at = closeGroup(b, at+2); at >= 0 {
			d.setNanos(int64(value))
		}
		return at
	}
	return -1
}

func parseID(b []byte, at int, value uint64, d *decorations) int {
	if at = closeGroup(b, at); at < 0 || value > math.MaxUint32 {
		return -1
	}
	if d.flags&hasID != 0 {
		d.flags |= idIsPID
	} else {
		d.id = uint32(value)
		d.flags |= hasID
	}
	return at
}

func parseUptime(b []byte, at int, seconds uint64, d *decorations) int {
	millis, end := parseCount(b, at)
	if end != at+3 || end >= len(b) || b[end] != 's' || seconds >= maxSeconds || d.clock > ClockWall {
		return -1
	}
	if end = closeGroup(b, end+1); end >= 0 {
		d.nanos, d.clock = int64(seconds*1000+millis)*int64(time.Millisecond), ClockUptime
	}
	return end
}

func (d *decorations) setWall(nanos int64, zoneMinutes int16) {
	if d.flags&hasWall != 0 {
		return
	}
	d.wall, d.zoneMinutes = nanos, zoneMinutes
	d.flags |= hasWall
	if d.clock == ClockNone {
		d.nanos, d.clock = nanos, ClockWall
	}
}

func (d *decorations) setMillis(millis int64) {
	nanos := millis * int64(time.Millisecond)
	if millis >= minEpochMillis {
		d.setWall(nanos, 0)
	} else if d.clock < ClockUptime {
		d.nanos, d.clock = nanos, ClockUptime
	}
}

// sameMoment is how far one line's clocks may differ: old JDKs read each in turn.
const sameMoment = int64(time.Second)

func (d *decorations) setNanos(nanos int64) {
	switch d.clock {
	case ClockNone, ClockWall:
		d.nanos, d.clock = nanos, ClockNanos
	case ClockNanos: // the second of two is uptimenanos
		d.nanos, d.clock = nanos, ClockUptimeNanos
	case ClockUptime, ClockUptimeNanos:
		if max(nanos-d.nanos, d.nanos-nanos) < sameMoment {
			d.nanos, d.clock = nanos, ClockUptimeNanos
		}
	}
}

const maxHostLength = 256

func parseHost(b []byte, start int, d *decorations) int {
	if d.host != nil || d.flags&hasID != 0 {
		return -1
	}
	length := bytes.IndexByte(b[start:min(len(b), start+maxHostLength)], ']')
	if length <= 0 {
		return -1
	}
	host := bytes.TrimRight(b[start:start+length], " ")
	if !isName(host) {
		return -1
	}
	d.host = host
	return start + length + 1
}

// isName reports whether b could name a host, a pod or a service.
func isName(b []byte) bool {
	for _, c := range b {
		if !nameBytes[c] {
			return false
		}
	}
	return len(b) > 0
}

var nameBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = isDigit(byte(c)) || byte(c|0x20)-'a' < 26 || c >= 0x80 || c == '-' || c == '_' || c == '.'
	}
	return set
}()
