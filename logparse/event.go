package logparse

import (
	"bytes"
	"math"
	"slices"
	"time"
	"unique"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// Clock says which decorator an event's time comes from.
type Clock uint8

// The clocks, in rising order of preference. A line with several gives the time of the last of them.
const (
	// ClockNone means that the line has no time.
	ClockNone Clock = iota
	// ClockWall counts from the Unix epoch in milliseconds, and may be reset.
	ClockWall
	// ClockNanos is uptimenanos or timenanos, which one line cannot tell apart.
	ClockNanos
	// ClockUptime counts from the JVM's start in milliseconds.
	ClockUptime
	// ClockUptimeNanos counts from the JVM's start in nanoseconds.
	ClockUptimeNanos
)

// Event is one recognised line. It borrows memory from [Read], and is valid only until the handler
// returns. [Event.Clone] makes a copy that lasts. The zero Event is no line, and cannot be read.
type Event struct {
	// Line is the line's number in its input, from 1.
	Line int64
	stamp
	format *messageFormat
	batch  *batch
	// values points into batch.values. Only as many as the format's width are this event's, and one
	// more if it has a trailer.
	values      *values
	messageHash uint64
	gcID        uint32
	// Kind says what the line reports.
	Kind  Kind
	hasGC bool
	// trailer stands for any text that follows the message. See trailerAt.
	trailer byte
}

// values has what an event's slots hold: a count, the bits of a float64, or a textRef. Its fixed
// size lets the compiler drop bounds checks.
type values [maxWidth]uint64

// stamp is what a line's decorators and wrappers say about it.
type stamp struct {
	// nanos is the reading of clock, and wallNanos the time since the Unix epoch.
	nanos     int64
	wallNanos int64
	source    unique.Handle[string]
	// id is the first of the pid and tid decorators.
	id          uint32
	zoneMinutes int16
	clock       Clock
	flags       stampFlags
}

// noSource is the source of a line that has neither a label nor a hostname.
var noSource unique.Handle[string]

type stampFlags uint8

const (
	hasWall stampFlags = 1 << iota
	hasID
	// idIsPID is set if a second id followed, which makes the first the pid.
	idIsPID
	hasLevelOrTags
	// isQuoted is set if the message stood between quotes, as in a CSV export.
	isQuoted
	// isCut is set if the line has a trailer but no newline.
	isCut
)

// value returns the bits in one of the event's slots, and whether the line gives them. This and
// the methods that call it are kept short enough for the compiler to inline them and their callers.
func (e *Event) value(slot uint8) (uint64, bool) {
	if slot >= noSlot || e.values[slot] == scan.Absent {
		return 0, false
	}
	return e.values[slot], true
}

// Count returns a field as a whole number, and whether the line gives it. A decimal field, such as
// [FieldRate], is rounded to the nearest whole number that is not negative.
func (e *Event) Count(f Field) (uint64, bool) {
	bits, ok := e.value(e.format.slots[f])
	if f.IsDecimal() {
		bits = uint64(max(0, math.Float64frombits(bits)+0.5))
	}
	return bits, ok
}

// Decimal returns any field as a float, and whether the line gives it. The result is always finite,
// because a logged nan or inf counts as not given.
func (e *Event) Decimal(f Field) (float64, bool) {
	bits, ok := e.value(e.format.slots[f])
	if f.IsDecimal() {
		return math.Float64frombits(bits), ok
	}
	return float64(bits), ok
}

// Text returns the part of the message that is words, such as a version or a pause's title. For
// [KindText] it is the line, and for [KindUnrecognized] the message. The bytes come from the log
// unchecked, and are borrowed like the event.
func (e *Event) Text() []byte {
	ref, ok := e.value(e.format.textSlot())
	if !ok {
		return nil
	}
	return e.batch.textAt(textRef(ref))
}

// Fields lists the fields that this line's message has, in the order of [Fields]. The caller must
// not change the list.
func (e *Event) Fields() []Field { return e.format.fields }

// Phase returns the phase that a [KindPhase], [KindPhaseTime] or [KindPhaseCount] is about.
func (e *Event) Phase() Phase { return e.format.phase }

// Capacity returns the bytes of a [KindHeapCapacity], which HotSpot rounds down to its unit.
func (e *Event) Capacity() (uint64, bool) {
	size, _ := e.Count(FieldSize)
	powerOf1024, ok := e.Count(fieldUnit)
	shift := 10 * powerOf1024
	if !ok || size > math.MaxUint64>>shift {
		return 0, false
	}
	return size << shift, true
}

// ThreadTimes returns the numbers of a [KindThreadTimes], one for each thread.
func (e *Event) ThreadTimes() []float64 {
	if e.Kind != KindThreadTimes {
		return nil
	}
	var times []float64
	for number := range bytes.FieldsSeq(e.Text()) {
		bits, _ := scan.Decimal(number, 0)
		times = append(times, math.Float64frombits(bits))
	}
	return times
}

// Time returns the line's time, and the clock that it is from.
func (e *Event) Time() (time.Duration, Clock) { return time.Duration(e.nanos), e.clock }

// Wall returns the wall-clock time in UTC, and whether the line has one.
func (e *Event) Wall() (time.Time, bool) {
	if e.flags&hasWall == 0 {
		return time.Time{}, false
	}
	return time.Unix(0, e.wallNanos).UTC(), true
}

// ZoneOffset returns how far the logged local time is ahead of UTC.
func (e *Event) ZoneOffset() time.Duration { return time.Duration(e.zoneMinutes) * time.Minute }

// GCID returns the N of a leading "GC(N)", and whether the message has one.
func (e *Event) GCID() (uint32, bool) { return e.gcID, e.hasGC }

// PID returns the process id, and whether it is known. It is known only if the line has both a pid
// and a tid, since one alone could be either.
func (e *Event) PID() (uint32, bool) { return e.id, e.flags&idIsPID != 0 }

// Source returns the wrapper's label for the line, such as a pod, and its hostname decorator.
// It is empty if the line has neither.
func (e *Event) Source() string {
	if e.source == noSource {
		return ""
	}
	return e.source.Value()
}

// FormatID returns a number for the line's message format. It may differ between builds.
func (e *Event) FormatID() uint8 { return e.format.id }

// Releases returns the first and last JDK releases that are known to use this line's message
// format. The last is 0 for a format that is still in use.
func (e *Event) Releases() (first, last int) { return int(e.format.first), int(e.format.last) }

// IsRefinement reports whether the line is about refinement itself, and not about a pause or the
// JVM's set-up.
func (e *Event) IsRefinement() bool { return e.format.refinement }

// IsDoubtful reports whether an application could have printed the line: its words are common ones,
// such as "Stopping 3", and it has no decorator to show that it is the JVM's.
func (e *Event) IsDoubtful() bool { return e.format.commonplace && !e.IsDecorated() }

// IsDecorated reports whether the line has a clock, a level or tags.
func (e *Event) IsDecorated() bool { return e.clock != ClockNone || e.flags&hasLevelOrTags != 0 }

// IsOpenEnded reports whether the line would still be read, with a wrong value, if its end had been
// cut off. That is so of a message that ends in a number.
func (e *Event) IsOpenEnded() bool { return e.format.openEnded }

// Clone returns a copy that stays valid after the handler returns.
func (e *Event) Clone() *Event {
	clone := *e
	clone.batch = new(batch)
	clone.values = new(*e.values)
	if slot := e.format.textSlot(); slot != noSlot {
		clone.values[slot] = uint64(clone.batch.copyText(e.Text()))
	}
	if e.trailer != noTrailer {
		textIfTorn := e.batch.textAt(textRef(*e.textIfTorn()))
		*clone.textIfTorn() = uint64(clone.batch.copyText(textIfTorn))
	}
	return &clone
}

// textIfTorn returns where an event with a trailer keeps the text to report should it prove not to
// be whole. That is right after its slots.
func (e *Event) textIfTorn() *uint64 { return &e.values[e.format.width] }

// batch holds the events of one block, and the numbers and texts that they refer to.
type batch struct {
	events []Event
	// values has the slots of one event after another. When it grows, the earlier events keep
	// pointing into the array that it had before.
	values []uint64
	// text has the texts that were copied, and input the lines that others point into.
	text  []byte
	input []byte

	lines       int64
	jvmLines    int64
	fragments   []fragment
	hasTrailers bool
}

// reset empties the batch, and keeps its memory.
func (b *batch) reset() {
	*b = batch{events: b.events[:0], values: b.values[:0], text: b.text[:0], fragments: b.fragments[:0]}
}

// isFull reports whether the batch must grow before it can take another event.
func (b *batch) isFull() bool {
	return len(b.values)+maxWidth > cap(b.values) || len(b.events) == cap(b.events)
}

// grow makes room for one more event.
func (b *batch) grow() {
	b.values = slices.Grow(b.values, maxWidth)
	b.events = slices.Grow(b.events, 1)
}

// take returns the memory for one more event and for so many values, which the caller overwrites.
// The batch must not be full.
func (b *batch) take(width int) (*Event, *values) {
	eventCount, valueCount := len(b.events), len(b.values)
	b.events = b.events[:eventCount+1]
	b.values = b.values[:valueCount+width]
	return &b.events[eventCount], (*values)(b.values[valueCount : valueCount+maxWidth])
}

// textRef is the position of a text in a batch, packed to fit a slot. Its lower half is the text's
// end, its upper half the start, and its top bit is refersToInput.
type textRef uint64

// refersToInput marks a text that lies in the batch's input, and was not copied.
const refersToInput textRef = 1 << 63

func newTextRef(start, length int) textRef { return textRef(start)<<32 | textRef(start+length) }

// copyText copies text into the batch.
func (b *batch) copyText(text []byte) textRef {
	start := len(b.text)
	b.text = append(b.text, text...)
	return newTextRef(start, len(text))
}

// referToInput refers to a text that is part of the batch's input. Both slices end in the same
// array, so the difference of their capacities is that of their starts.
func (b *batch) referToInput(text []byte) textRef {
	return refersToInput | newTextRef(cap(b.input)-cap(text), len(text))
}

func (b *batch) textAt(ref textRef) []byte {
	start := (ref &^ refersToInput) >> 32
	end := uint32(ref)
	if ref&refersToInput != 0 {
		return b.input[start:end]
	}
	return b.text[start:end]
}
