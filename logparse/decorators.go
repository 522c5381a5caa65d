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

// parse reads decorators from b[at], which is '[', in HotSpot's fixed order. It
// returns where the message starts, or -1 if these are not a JVM's decorators.
func (d *decorations) parse(b []byte, at int, last *minute) int {
	*d = decorations{}
	for scan.HasAt(b, at, "[") {
		group, end := groupAt(b, at)
		if end < 0 {
			return -1
		}
		if start, tags := parseEnding(group, b, end); start >= 0 {
			d.tags = tags
			d.flags |= hasLevelOrTags
			return start
		}
		if !d.addNumeric(group, at+len("["), last) && !d.addHost(group) {
			return -1
		}
		at = end
	}
	return messageStart(b, at)
}

const maxGroupLength = 256

// groupAt returns what is in the brackets at b[at], without padding, and where they end, or -1.
func groupAt(b []byte, at int) (group []byte, end int) {
	length := bytes.IndexByte(b[at:min(len(b), at+maxGroupLength)], ']')
	if length < 2 || b[at] != '[' {
		return nil, -1
	}
	return bytes.TrimRight(b[at+1:at+length], " "), at + length + 1
}

// mayDecorate quickly rules out most of an application's brackets, such as "[main] ", by what follows the '['.
func mayDecorate(b []byte) bool {
	end := bytes.IndexByte(b[:min(len(b), maxGroupLength)], ']')
	return end > 0 && (scan.HasAt(b, end, "][") || isTellingGroup(b))
}

// isTellingGroup reports whether what follows a '[' may be a clock, an id, a level or tags. Decorators without one tell of no JVM.
func isTellingGroup(b []byte) bool {
	end := scan.SkipWord(b, 0)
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

// What a number is depends on how many digits it has, and never on their values,
// so that lines of one form mean the same.
const (
	maxIDDigits      = 9
	maxSecondsDigits = 9
	// Milliseconds of this many digits are a date since 1973, not three years of uptime.
	epochMillisDigits = 12
	maxNanosDigits    = 18
)

// The add methods report whether the group is of their kind.

// addNumeric reads a clock, a pid or a tid from the group that starts at this place in the line.
func (d *decorations) addNumeric(group []byte, at int, last *minute) bool {
	value, count := scan.Count(group, 0)
	if count < 0 {
		return false
	}
	n := number{int64(value), at, count}
	switch rest := group[count:]; {
	case len(rest) == 0:
		return d.addID(n)
	case d.flags&hasID != 0 || d.host != nil:
		return false // clocks come first, so what went before was a carrier's
	case rest[0] == '.' || rest[0] == ',':
		return d.addUptime(n, rest[1:])
	case string(rest) == "ms":
		return d.addMillis(n, group[0])
	case string(rest) == "ns":
		return d.addNanos(n)
	default:
		return d.addDate(group, at, last)
	}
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

func (d *decorations) addID(n number) bool {
	switch {
	case n.count > maxIDDigits:
		return false
	case d.flags&hasID != 0:
		d.flags |= idIsPID
	default:
		d.id, d.idDigits, d.isOpaque = uint32(n.value), form.DigitsAt(n.at, min(n.count, 8)), d.isOpaque || n.count > 8
		d.flags |= hasID
	}
	return true
}

func (d *decorations) addUptime(seconds number, fraction []byte) bool {
	millis, count := scan.Count(fraction, 0)
	if count != 3 || string(fraction[count:]) != "s" || seconds.count > maxSecondsDigits || d.clock > ClockWall {
		return false
	}
	d.isOpaque = d.isOpaque || seconds.count > 8
	d.setTime((seconds.value*1000+int64(millis))*int64(time.Millisecond), ClockUptime, secondsDigits(seconds.at, min(seconds.count, 8)))
	return true
}

// secondsDigits is the place of so many digits of seconds, a point and the milliseconds.
func secondsDigits(at, count int) clockDigits {
	return clockDigits{
		high: form.DigitsAt(at, count), highUnit: int64(time.Second),
		low: form.DigitsAt(at+count+len("."), 3), lowUnit: int64(time.Millisecond),
	}
}

func (d *decorations) addMillis(n number, firstDigit byte) bool {
	const beforeYear2096 = '3'
	nanos := n.value * int64(time.Millisecond)
	switch {
	case n.count > epochMillisDigits+1 || n.count > epochMillisDigits && firstDigit > beforeYear2096:
		return false
	case n.count >= epochMillisDigits:
		d.setWall(nanos, 0, n.asClock(time.Millisecond))
	case d.clock < ClockUptime:
		d.setTime(nanos, ClockUptime, n.asClock(time.Millisecond))
	}
	return true
}

func (d *decorations) addNanos(n number) bool {
	if n.count > maxNanosDigits+1 || n.value < 0 || n.value > math.MaxInt64/2 {
		return false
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
	return true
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

func (d *decorations) addHost(group []byte) bool {
	if d.host != nil || d.flags&hasID != 0 || !scan.IsName(group) {
		return false
	}
	d.host = group
	return true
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
