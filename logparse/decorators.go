package logparse

// HotSpot puts the chosen decorators before each message in brackets, always in this order:
//
//	[time][utctime][uptime][timemillis][uptimemillis][timenanos][uptimenanos][hostname][pid][tid][level][tags]
//
// A line does not say which were chosen, so each group is known by its shape and by what came before it.

import (
	"bytes"
	"math"
	"time"

	"github.com/g1refine/g1refine/logparse/internal/linetemplate"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// decorators is what a run of "[...]" groups says.
type decorators struct {
	stamp
	host []byte
	tags tagClass
	// nanosGroups counts the groups that end in "ns".
	nanosGroups uint8

	// These say where the parts lie in the line, for its template.
	timeDigits, wallDigits clockDigits
	idDigits               linetemplate.Digits
	hostAt                 int
	// isIrregular reports whether a template could not read these decorators, because a number is
	// too long, or what it means depends on its value.
	isIrregular bool
}

// parse reads the decorators that start with the bracket at line[at]. It returns where the message
// starts, or -1 if the groups there are not a JVM's decorators.
func (d *decorators) parse(line []byte, at int, minute *minuteCache) int {
	*d = decorators{}
	for scan.HasAt(line, at, "[") {
		group, end := groupAt(line, at)
		if end < 0 {
			return -1
		}
		if start, tags := parseLevelAndTags(group, line, end); start >= 0 {
			d.tags = tags
			d.flags |= hasLevelOrTags
			return start
		}
		groupStart := at + len("[")
		if !d.addNumeric(group, groupStart, minute) && !d.addHost(group, groupStart) {
			return -1
		}
		at = end
	}
	return messageStart(line, at)
}

// isJVM reports whether these are more than brackets that any program might print.
func (d *decorators) isJVM() bool { return d.clock != ClockNone || d.tags != tagsAbsent }

// isCertainlyJVM reports whether at least two signs show that a line with an unknown message is a
// JVM's. An application may well print one sign, such as "[300ms]" or "[info][server]".
func (d *decorators) isCertainlyJVM(message []byte) bool {
	signs := [...]bool{
		d.clock != ClockNone,
		d.flags&hasLevelOrTags != 0,
		d.tags >= tagsGC,
		scan.HasAt(message, 0, "GC("),
	}
	count := 0
	for _, isPresent := range signs {
		if isPresent {
			count++
		}
	}
	return count >= 2
}

const maxGroupLength = 256

// groupAt returns the text in the brackets at line[at], without its padding, and the position after
// them. That is -1 if there is no group.
func groupAt(line []byte, at int) (group []byte, end int) {
	length := bytes.IndexByte(line[at:min(len(line), at+maxGroupLength)], ']')
	if length < 2 || line[at] != '[' {
		return nil, -1
	}
	return bytes.TrimRight(line[at+1:at+length], " "), at + length + 1
}

// mayStartDecorators quickly rules out most of an application's brackets, such as "[main] ". It is
// given the text after the opening bracket.
func mayStartDecorators(text []byte) bool {
	end := bytes.IndexByte(text[:min(len(text), maxGroupLength)], ']')
	return end > 0 && (scan.HasAt(text, end, "][") || mayBeJVMGroup(text))
}

// mayBeJVMGroup reports whether the text after an opening bracket may be a clock, an id, a level or
// tags. Brackets with none of these do not show that a line is a JVM's.
func mayBeJVMGroup(text []byte) bool {
	end := scan.SkipWord(text, 0)
	if end == len(text) {
		return false
	}
	word := text[:end]
	switch text[end] {
	case ',':
		return true
	case ']', ' ':
		return len(word) == 0 || scan.IsDigit(word[0]) || isLevel(word) || classifyTag(word) >= tagsGC
	case '.', '-':
		return scan.IsDigit(text[0])
	default:
		return false
	}
}

// messageStart passes the space between the decorators and the message. It returns -1 if there is
// something else at line[at].
func messageStart(line []byte, at int) int {
	switch {
	case at == len(line):
		return at
	case line[at] == ' ':
		return at + 1
	default:
		return -1
	}
}

// What a number is depends on how many digits it has and never on their values, so that all the
// lines of one template mean the same.
const (
	maxIDDigits      = 9
	maxSecondsDigits = 9
	// epochMillisDigits is the length from which milliseconds are taken for a date after 1973, and
	// not for over three years of uptime.
	epochMillisDigits = 12
	maxNanosDigits    = 18
)

// number is a run of digits in a line.
type number struct {
	value      int64
	at, digits int
}

// addNumeric reads a group, which starts at the given position, if it is a clock, a pid or a tid.
// Like the other add methods, it reports whether the group is of its kind.
func (d *decorators) addNumeric(group []byte, at int, minute *minuteCache) bool {
	value, digits := scan.Count(group, 0)
	if digits < 0 {
		return false
	}
	n := number{value: int64(value), at: at, digits: digits}
	rest := group[digits:]
	switch {
	case len(rest) == 0:
		return d.addID(n)
	case d.flags&hasID != 0 || d.host != nil:
		return false // Clocks come first, so the groups before this one were a wrapper's.
	case rest[0] == '.' || rest[0] == ',':
		return d.addUptime(n, rest[1:])
	case string(rest) == "ms":
		return d.addMillis(n, group[0])
	case string(rest) == "ns":
		return d.addNanos(n)
	default:
		return d.addDate(group, at, minute)
	}
}

func (d *decorators) addID(n number) bool {
	if n.digits > maxIDDigits {
		return false
	}
	if d.flags&hasID != 0 {
		d.flags |= idIsPID // This second id is the tid, which is not kept.
		return true
	}
	d.flags |= hasID
	d.id = uint32(n.value)
	d.idDigits = linetemplate.DigitsAt(n.at, d.fitDigits(n.digits))
	return true
}

// fitDigits returns as many of these digits as a template can read, and notes if that is not all.
func (d *decorators) fitDigits(digits int) int {
	if digits > linetemplate.MaxDigits {
		d.isIrregular = true
	}
	return min(digits, linetemplate.MaxDigits)
}

// addUptime reads "12.345s", given the seconds and the text after the point.
func (d *decorators) addUptime(seconds number, fraction []byte) bool {
	millis, digits := scan.Count(fraction, 0)
	if digits != 3 || string(fraction[digits:]) != "s" || seconds.digits > maxSecondsDigits || d.clock > ClockWall {
		return false
	}
	nanos := seconds.value*int64(time.Second) + int64(millis)*int64(time.Millisecond)
	d.setTime(nanos, ClockUptime, secondsAndMillisAt(seconds.at, d.fitDigits(seconds.digits)))
	return true
}

// addMillis reads timemillis or uptimemillis.
func (d *decorators) addMillis(n number, firstDigit byte) bool {
	// From 4,000,000,000,000 ms on, a date would be after the year 2096.
	isFarFuture := n.digits > epochMillisDigits+1 || n.digits > epochMillisDigits && firstDigit >= '4'
	nanos := n.value * int64(time.Millisecond)
	switch {
	case isFarFuture:
		return false
	case n.digits >= epochMillisDigits:
		d.setWall(nanos, 0, n.asClock(time.Millisecond))
	case d.clock < ClockUptime:
		d.setTime(nanos, ClockUptime, n.asClock(time.Millisecond))
	}
	return true
}

// addNanos reads timenanos or uptimenanos.
func (d *decorators) addNanos(n number) bool {
	if n.digits > maxNanosDigits+1 || n.value < 0 || n.value > math.MaxInt64/2 {
		return false
	}
	d.nanosGroups++
	switch {
	case d.nanosGroups > 1: // The second of two is uptimenanos, whatever was made of the first.
		d.setTime(n.value, ClockUptimeNanos, n.asClock(time.Nanosecond))
		d.isIrregular = false
	case d.clock <= ClockWall:
		d.setTime(n.value, ClockNanos, n.asClock(time.Nanosecond))
	default: // Beside an uptime, only its value tells which of the two it is.
		d.isIrregular = true
		if time.Duration(n.value-d.nanos).Abs() < time.Second {
			d.setTime(n.value, ClockUptimeNanos, clockDigits{})
		}
	}
	if n.digits > maxNanosDigits {
		d.isIrregular = true
	}
	return true
}

// addDate reads time or utctime. Of the two it keeps time, which comes first and has the zone.
func (d *decorators) addDate(date []byte, at int, minute *minuteCache) bool {
	if d.clock > ClockWall || !isDate(date) {
		return false
	}
	if d.flags&hasWall != 0 {
		return true
	}
	minute.read(date)
	seconds, _ := scan.Count(date, dateSecondsAt)
	millis, _ := scan.Count(date, dateMillisAt)
	nanos := minute.nanos + int64(seconds)*int64(time.Second) + int64(millis)*int64(time.Millisecond)
	digits := secondsAndMillisAt(at+dateSecondsAt, 2)
	digits.dateAt = at
	d.setWall(nanos, minute.zoneMinutes, digits)
	return true
}

func (d *decorators) addHost(group []byte, at int) bool {
	if d.host != nil || d.flags&hasID != 0 || !scan.IsName(group) {
		return false
	}
	d.host = group
	d.hostAt = at
	return true
}

func (d *decorators) setTime(nanos int64, clock Clock, digits clockDigits) {
	d.nanos = nanos
	d.clock = clock
	d.timeDigits = digits
}

// setWall keeps the line's first wall-clock time, which is also its time until a better one follows.
func (d *decorators) setWall(nanos int64, zoneMinutes int16, digits clockDigits) {
	if d.flags&hasWall != 0 {
		return
	}
	d.flags |= hasWall
	d.wallNanos = nanos
	d.zoneMinutes = zoneMinutes
	d.wallDigits = digits
	if d.clock == ClockNone {
		d.setTime(nanos, ClockWall, clockDigits{})
	}
}

// tagClass is what a line's tags say about its message.
type tagClass uint8

const (
	tagsAbsent tagClass = iota
	// tagsOther are not the collector's, so the message is not read.
	tagsOther
	// tagsGC are the collector's, or empty. The message is read if it fits a format.
	tagsGC
	// tagsHaveRefine include refine, so a message that fits no format is reported.
	tagsHaveRefine
)

// parseLevelAndTags reads the level, the tags or both, starting with a group that ends at line[end].
// It returns where the message starts, or -1 if the groups there are something else.
func parseLevelAndTags(group, line []byte, end int) (int, tagClass) {
	if len(group) > 0 && scan.IsDigit(group[0]) {
		return -1, tagsAbsent
	}
	hasLevel := isLevel(group)
	if hasLevel {
		if start := messageStart(line, end); start >= 0 {
			return start, tagsAbsent
		}
		group, end = groupAt(line, end)
		if end < 0 {
			return -1, tagsAbsent
		}
	}
	tags := classifyTags(group)
	mayBeHostname := tags == tagsOther && !hasLevel && bytes.IndexByte(group, ',') < 0
	if tags == tagsAbsent || mayBeHostname {
		return -1, tagsAbsent
	}
	return messageStart(line, end), tags
}

func isLevel(group []byte) bool {
	switch string(group) {
	case "trace", "debug", "info", "warning", "error":
		return true
	default:
		return false
	}
}

// classifyTags returns the highest class of the tags in a group, or tagsAbsent if it is no list of tags.
func classifyTags(group []byte) tagClass {
	if len(group) == 0 {
		return tagsGC
	}
	class := tagsOther
	for tag := range bytes.SplitSeq(group, []byte(",")) {
		if len(tag) == 0 || scan.SkipWord(tag, 0) < len(tag) {
			return tagsAbsent
		}
		class = max(class, classifyTag(tag))
	}
	return class
}

func classifyTag(tag []byte) tagClass {
	switch string(tag) {
	case "gc", tagsOwn:
		return tagsGC
	case "refine":
		return tagsHaveRefine
	default:
		return tagsOther
	}
}
