package logparse

import (
	"bytes"
	"math"
	"time"

	"github.com/g1refine/g1refine/logparse/internal/form"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// decorations is what a run of "[...]" groups says.
type decorations struct {
	stamp
	host []byte
	tags tagClass

	// Where the numbers lie in the line, for its form. It has none if isOpaque.
	timeDigits, wallDigits clockDigits
	idDigits               form.Digits
	isOpaque               bool
	nanosGroups            uint8
}

// decoratorParser reads decorators. Its cache only saves work.
type decoratorParser struct {
	dates dateCache
}

// parse reads decorators from b[at], which is '[', in HotSpot's fixed order. It
// returns where the message starts, or -1 if these are not a JVM's decorators.
func (p *decoratorParser) parse(b []byte, at int, d *decorations) int {
	*d = decorations{}
	for at+1 < len(b) && b[at] == '[' {
		next := -1
		if scan.IsDigit(b[at+1]) {
			next = p.parseNumeric(b, at+1, d)
		} else if end, tags := parseEnding(b, at); end >= 0 {
			d.tags = tags
			d.flags |= hasLevelOrTags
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

// mayDecorate quickly rules out most of an application's brackets, such as "[main] ", by what follows the '['.
func mayDecorate(b []byte) bool {
	end := bytes.IndexByte(b[:min(len(b), maxHostLength)], ']')
	return end > 0 && (scan.HasAt(b, end, "][") || isTellingGroup(b))
}

// isTellingGroup reports whether what follows a '[' may be a clock, an id, a level or tags. Decorators without one tell of no JVM.
func isTellingGroup(b []byte) bool {
	end := skipWord(b, 0)
	if end == len(b) {
		return false
	}
	switch b[end] {
	case ',':
		return true
	case ']', ' ':
		return end == 0 || scan.IsDigit(b[0]) || isLevel(b[:end]) || classifyTag(b[:end]) >= tagsMaybe
	case '.', '-':
		return scan.IsDigit(b[0])
	default:
		return false
	}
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
	at = scan.SkipSpaces(b, at)
	if at < len(b) && b[at] == ']' {
		return at + 1
	}
	return -1
}

// What a number is depends on how many digits it has, and never on their values,
// so that lines of one form mean the same.
const (
	maxIDDigits      = 9
	maxSecondsDigits = 9
	// Milliseconds of this many digits are a date since 1973, not three years of uptime.
	epochMillisDigits = 12
	maxNanosDigits    = 18
)

// parseNumeric reads a group that starts with a digit: a clock, a pid or a tid.
func (p *decoratorParser) parseNumeric(b []byte, start int, d *decorations) int {
	value, end := scan.Count(b, start)
	if end < 0 || end >= len(b) {
		return -1
	}
	n := number{int64(value), start, end - start}
	switch {
	case b[end] == ']' || b[end] == ' ':
		return d.addID(n, closeGroup(b, end))
	case d.flags&hasID != 0 || d.host != nil:
		return -1 // clocks come first, so what went before was a carrier's
	case b[end] == '.' || b[end] == ',':
		return d.addUptime(b, n)
	case b[end] == '-':
		return p.dates.parse(b, start, d)
	case scan.HasAt(b, end, "ms"):
		return d.addMillis(n, b[start], closeGroup(b, end+2))
	case scan.HasAt(b, end, "ns"):
		return d.addNanos(n, closeGroup(b, end+2))
	}
	return -1
}

// number is digits in a line.
type number struct {
	value     int64
	at, count int
}

func (n number) asClock(unit time.Duration) clockDigits {
	end, low := n.at+n.count, min(n.count, 8)
	high := min(n.count, form.MaxOpenDigits) - low
	clock := clockDigits{low: form.DigitsAt(end-low, low), lowUnit: int64(unit)}
	if high > 0 {
		clock.high, clock.highUnit = form.DigitsAt(end-low-high, high), 1e8*int64(unit)
	}
	return clock
}

// The add methods take where the group ends, and return that, or -1 if it is not such a group.

func (d *decorations) addID(n number, end int) int {
	switch {
	case end < 0 || n.count > maxIDDigits:
		return -1
	case d.flags&hasID != 0:
		d.flags |= idIsPID
	default:
		d.id, d.idDigits, d.isOpaque = uint32(n.value), form.DigitsAt(n.at, min(n.count, 8)), d.isOpaque || n.count > 8
		d.flags |= hasID
	}
	return end
}

func (d *decorations) addUptime(b []byte, seconds number) int {
	at := seconds.at + seconds.count + len(".")
	millis, end := scan.Count(b, at)
	if end != at+3 || !scan.HasAt(b, end, "s") || seconds.count > maxSecondsDigits || d.clock > ClockWall {
		return -1
	}
	end = closeGroup(b, end+1)
	if end >= 0 {
		d.isOpaque = d.isOpaque || seconds.count > 8
		d.setTime((seconds.value*1000+int64(millis))*int64(time.Millisecond), ClockUptime, clockDigits{
			high: form.DigitsAt(seconds.at, min(seconds.count, 8)), highUnit: int64(time.Second),
			low: form.DigitsAt(at, 3), lowUnit: int64(time.Millisecond),
		})
	}
	return end
}

func (d *decorations) addMillis(n number, firstDigit byte, end int) int {
	const beforeYear2096 = '3'
	nanos := n.value * int64(time.Millisecond)
	switch {
	case end < 0 || n.count > epochMillisDigits+1 || n.count > epochMillisDigits && firstDigit > beforeYear2096:
		return -1
	case n.count >= epochMillisDigits:
		d.setWall(nanos, 0, n.asClock(time.Millisecond))
	case d.clock < ClockUptime:
		d.setTime(nanos, ClockUptime, n.asClock(time.Millisecond))
	}
	return end
}

func (d *decorations) addNanos(n number, end int) int {
	if end < 0 || n.count > maxNanosDigits+1 || n.value < 0 || n.value > math.MaxInt64/2 {
		return -1
	}
	d.nanosGroups++
	switch {
	case d.nanosGroups > 1: // the second of two is uptimenanos
		d.setTime(n.value, ClockUptimeNanos, n.asClock(time.Nanosecond))
		d.isOpaque = false
	case d.clock <= ClockWall:
		d.setTime(n.value, ClockNanos, n.asClock(time.Nanosecond))
	default: // beside an uptime, only its value tells which of the two it is
		d.isOpaque = true
		if time.Duration(n.value-d.nanos).Abs() < time.Second {
			d.setTime(n.value, ClockUptimeNanos, clockDigits{})
		}
	}
	d.isOpaque = d.isOpaque || n.count > maxNanosDigits
	return end
}

func (d *decorations) setTime(nanos int64, clock Clock, digits clockDigits) {
	d.nanos, d.clock, d.timeDigits = nanos, clock, digits
}

func (d *decorations) setWall(nanos int64, zoneMinutes int16, digits clockDigits) {
	if d.flags&hasWall != 0 {
		return
	}
	d.wall, d.zoneMinutes, d.wallDigits = nanos, zoneMinutes, digits
	d.flags |= hasWall
	if d.clock == ClockNone {
		d.setTime(nanos, ClockWall, clockDigits{})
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
	if !scan.IsName(host) {
		return -1
	}
	d.host = host
	return start + length + 1
}

// isJVM reports whether these are more than brackets that any program might print.
func (d *decorations) isJVM() bool { return d.clock != ClockNone || d.tags != tagsAbsent }

// isCertain reports whether two signs show that a line of unknown wording is a JVM's.
// An application may well print one, such as "[300ms]" or "[info][server]".
func (d *decorations) isCertain(message []byte) bool {
	signs := 0
	for _, sign := range [...]bool{d.clock != ClockNone, d.flags&hasLevelOrTags != 0, d.tags >= tagsMaybe, scan.HasAt(message, 0, "GC(")} {
		if sign {
			signs++
		}
	}
	return signs >= 2
}
