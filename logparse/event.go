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

// Clocks, from the least to the most telling.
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

// Event is one recognised line. It borrows memory from [Read], and is valid
// only until the handler returns; [Event.Clone] makes a copy that lasts.
type Event struct {
	// Line is the line's number in its input, from 1.
	Line int64
	stamp
	batch       *batch
	fingerprint uint64
	values      uint32 // where this event's numbers start in batch.values
	gcID        uint32
	// Kind says what the line reports.
	Kind    Kind
	wording uint8
	hasGC   bool
	// trailer stands for the text after the message, if any; see trailerAt.
	trailer byte
}

// stamp is what decorators and carriers say about a line.
type stamp struct {
	nanos       int64
	wall        int64
	source      unique.Handle[string]
	id          uint32
	zoneMinutes int16
	clock       Clock
	flags       stampFlags
}

type stampFlags uint8

const (
	hasWall stampFlags = 1 << iota
	hasID
	idIsPID
	hasLevelOrTags
	isQuoted
	isCut // the line has a trailer, but no newline
)

// raw returns the value in a slot, counted from 1, and whether the line gives one.
func (e *Event) raw(slot uint8) (uint64, bool) {
	if slot != 0 {
		if v := e.batch.values[e.values+uint32(slot)-1]; v != scan.Absent {
			return v, true
		}
	}
	return 0, false
}

// Count returns a whole-number field, and whether the line gives it.
func (e *Event) Count(f Field) (uint64, bool) {
	return e.raw(wordings[e.wording].countSlots[f%maxFields])
}

// Decimal returns a decimal field, and whether the line gives it. The result
// is always finite: a logged nan or inf counts as not given.
func (e *Event) Decimal(f Field) (float64, bool) {
	v, ok := e.raw(wordings[e.wording].decimalSlots[f%maxFields])
	return math.Float64frombits(v), ok
}

// Text returns the wording that varies, such as a version or a pause's title.
// For [KindText] and [KindUnrecognized] it is the line or its message. The
// bytes come from the log unchecked, and are borrowed like the event.
func (e *Event) Text() []byte {
	v, ok := e.raw(wordings[e.wording].textSlot)
	if !ok {
		return nil
	}
	return e.batch.textAt(v)
}

// Fields lists those of [Fields] that this line's wording has, in that order. The caller must not change it.
func (e *Event) Fields() []Field { return wordings[e.wording].fields }

// Phase returns the phase that a [KindPhase], [KindPhaseTime] or [KindPhaseCount] is about.
func (e *Event) Phase() Phase { return wordings[e.wording].phase }

// Capacity returns the bytes of a [KindHeapCapacity], which HotSpot rounds down to its unit.
func (e *Event) Capacity() (uint64, bool) {
	size, _ := e.Count(FieldSize)
	unit, ok := e.Count(fieldUnit)
	if !ok || size > math.MaxUint64>>(10*unit) {
		return 0, false
	}
	return size << (10 * unit), true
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

// Time returns the reading of the line's most telling clock.
func (e *Event) Time() (time.Duration, Clock) { return time.Duration(e.nanos), e.clock }

// Wall returns the wall-clock time in UTC, if logged.
func (e *Event) Wall() (time.Time, bool) {
	if e.flags&hasWall == 0 {
		return time.Time{}, false
	}
	return time.Unix(0, e.wall).UTC(), true
}

// ZoneOffset returns how far the logged local time is ahead of UTC.
func (e *Event) ZoneOffset() time.Duration { return time.Duration(e.zoneMinutes) * time.Minute }

// GCID returns the N of a leading "GC(N)", if there is one.
func (e *Event) GCID() (uint32, bool) { return e.gcID, e.hasGC }

// PID returns the process id, if the line has both a pid and a tid.
func (e *Event) PID() (uint32, bool) { return e.id, e.flags&idIsPID != 0 }

// LoneID returns the line's only numeric decorator, which may be a pid or a tid.
func (e *Event) LoneID() (uint32, bool) { return e.id, e.flags&(hasID|idIsPID) == hasID }

// Source returns the carrier's label and the hostname decorator, or "" for neither.
func (e *Event) Source() string {
	if e.source == (unique.Handle[string]{}) {
		return ""
	}
	return e.source.Value()
}

// HasDecoratorsOf reports whether two lines have the same source, id and kinds of decorator.
// The other event need no longer be valid.
func (e *Event) HasDecoratorsOf(other *Event) bool {
	return e.source == other.source && e.id == other.id && e.clock == other.clock && e.flags == other.flags
}

// Wording tells apart the ways in which messages are worded. It holds only within one build.
func (e *Event) Wording() uint8 { return e.wording }

// Releases returns the first and last JDK releases known to use this wording.
// The last is 0 for a wording still in use.
func (e *Event) Releases() (first, last int) {
	s := &wordings[e.wording]
	return int(s.first), int(s.last)
}

// IsRefinement reports whether the line is about refinement itself, not its context.
func (e *Event) IsRefinement() bool { return wordings[e.wording].refinement }

// IsDoubtful reports whether an application could have printed the line: the
// wording is commonplace ("Stopping 3") and no decorator vouches for it.
func (e *Event) IsDoubtful() bool { return wordings[e.wording].commonplace && !e.IsDecorated() }

// IsDecorated reports whether the line has a clock, a level or tags.
func (e *Event) IsDecorated() bool { return e.clock != ClockNone || e.flags&hasLevelOrTags != 0 }

// IsOpenEnded reports whether the line would still parse, to a wrong value, if
// its end had been cut off.
func (e *Event) IsOpenEnded() bool { return wordings[e.wording].openEnded }

// Clone returns a copy that stays valid after the handler returns.
func (e *Event) Clone() *Event {
	s := &wordings[e.wording]
	clone := *e
	clone.values = 0
	clone.batch = &batch{values: slices.Clone(e.batch.values[e.values:][:s.width])}
	if slot := s.textSlot; slot != 0 {
		clone.batch.values[slot-1] = clone.batch.keepText(e.Text())
	}
	if e.trailer != 0 {
		clone.batch.values = append(clone.batch.values, clone.batch.keepText(e.batch.textAt(e.batch.values[e.lineSlot()])))
	}
	return &clone
}

// lineSlot is where an event with a trailer keeps its text, in case it proves torn: after its values.
func (e *Event) lineSlot() uint32 { return e.values + uint32(wordings[e.wording].width) }

// batch holds the events of one block, and the numbers and text they refer to.
type batch struct {
	events      []Event
	values      []uint64
	text        []byte
	input       []byte // the lines that it was decoded from, if texts refer to them
	lines       int64
	jvmLines    int64
	fragments   []fragment
	hasTrailers bool
}

func (b *batch) reset() {
	*b = batch{events: b.events[:0], values: b.values[:0], text: b.text[:0], fragments: b.fragments[:0]}
}

// grow makes room for one more event.
func (b *batch) grow() {
	b.values, b.events = slices.Grow(b.values, maxWidth), slices.Grow(b.events, 1)
}

// keepText copies text into the batch and returns its packed bounds.
func (b *batch) keepText(text []byte) uint64 {
	start := len(b.text)
	b.text = append(b.text, text...)
	return uint64(start)<<32 | uint64(len(b.text))
}

// inInput marks the bounds of a text that was not copied.
const inInput = 1 << 63

// borrowText returns the packed bounds of a part of the batch's input. Both end in one array, so their capacities give its start.
func (b *batch) borrowText(text []byte) uint64 {
	start := cap(b.input) - cap(text)
	return inInput | uint64(start)<<32 | uint64(start+len(text))
}

func (b *batch) textAt(bounds uint64) []byte {
	text := b.text
	if bounds&inInput != 0 {
		text = b.input
	}
	return text[bounds&^inInput>>32 : uint32(bounds)]
}
