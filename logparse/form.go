package logparse

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// A log is a few hundred lines over and over, with other digits. A form is one
// such line that was decoded the long way: its bytes with the digits left open,
// and what it meant. A line that fits a form needs no parsing, whatever its
// carrier and decorators; its numbers are read from known places.
type form struct {
	length int
	chunks []chunk
	// next has the forms that came after this one lately. They are tried before any search.
	next [4]*form

	jvmLines int64
	// inContainer says that the line is whole only if its stream has no split line open.
	inContainer bool
	stream      containerStream

	hasEvent bool
	event    Event // all but the parts read from digits
	width    int
	counts   []digits
	decimals []formValue
	others   []formValue
	time     clockDigits
	wall     clockDigits
	id, gcID digits
	hasMore  bool // than counts, decimals and one clock
	// The time's high digits seldom change, so their last reading is kept.
	lastHigh  uint64
	highNanos int64
}

// chunk is 32 bytes of a form. The last one ends with the line, and may overlap the one before.
type chunk struct {
	at   int
	want [4]uint64 // with '0' for an open digit
	// slack, added to a byte's difference from want, reaches 0x80 if that is too large:
	// over 9 for an open digit, and over 0 for any other byte.
	slack [4]uint64
}

const (
	chunkLength   = 32
	maxFormLength = 16 * chunkLength
)

// fits reports whether the line that w starts with is of this form, if it has the form's length.
func (f *form) fits(w *window) bool {
	var excess uint64
	chunks := f.chunks
	for i := range chunks {
		c := &chunks[i]
		text := w.chunk(c.at)
		word := binary.LittleEndian.Uint64(text[:]) ^ c.want[0]
		excess |= word | (word + c.slack[0])
		word = binary.LittleEndian.Uint64(text[8:]) ^ c.want[1]
		excess |= word | (word + c.slack[1])
		word = binary.LittleEndian.Uint64(text[16:]) ^ c.want[2]
		excess |= word | (word + c.slack[2])
		word = binary.LittleEndian.Uint64(text[24:]) ^ c.want[3]
		if excess |= word | (word + c.slack[3]); excess&0x8080808080808080 != 0 {
			return false
		}
	}
	return true
}

// hashOf goes by the upper half of each byte, which all digits share.
func hashOf(line []byte) uint64 {
	w, last := windowOf(line), len(line)-chunkLength
	hash := uint64(len(line))
	for at := 0; ; at += chunkLength {
		const upper = 0xf0f0f0f0f0f0f0f0
		text := w.chunk(min(at, last))
		left := binary.LittleEndian.Uint64(text[:])&upper | binary.LittleEndian.Uint64(text[8:])&upper>>4
		right := binary.LittleEndian.Uint64(text[16:])&upper | binary.LittleEndian.Uint64(text[24:])&upper>>4
		high, low := bits.Mul64(left^hash, right^0x9e3779b97f4a7c15)
		if hash = high ^ low; at >= last {
			return hash
		}
	}
}

// digits is a place in a line with up to eight of them.
type digits struct {
	at    uint16
	slot  uint8 // among an event's values, for a count
	shift uint8 // moves them to the end of their word
}

func digitsAt(at, count int) digits {
	return digits{at: uint16(at), shift: uint8(64 - 8*count)}
}

// value is eightDigits, with a step less for up to four.
func (d digits) value(w *window) uint64 {
	word := w.word(int(d.at)) & 0x0f0f0f0f0f0f0f0f << (d.shift & 63)
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	if word *= 100<<16 + 1; d.shift >= 32 {
		return word >> 48
	}
	return word >> 16 & 0x0000FFFF0000FFFF * (10000<<32 + 1) >> 32
}

// clockDigits is a time: the sum of two groups of digits, in their units, and
// perhaps of a date's minute. A group that is not there has the unit 0.
type clockDigits struct {
	high, low         digits
	highUnit, lowUnit int64
	dateAt            int // 0 unless it is a date
}

func (c *clockDigits) value(w *window) int64 {
	return int64(c.high.value(w))*c.highUnit + int64(c.low.value(w))*c.lowUnit
}

// formValue is how to read a value that is no count.
type formValue struct {
	slot            uint8
	op              op
	whole, fraction digits
	scale           float64
	constant        uint64
	from, to        int // of text
}

const formSets = 1024

// formCache keeps a few forms for each hash, the latest first.
type formCache struct {
	sets    [formSets][4]*form
	outside form // stands for a line without a form, as the one before
	// debt rises with each form learnt and falls with each one used, so that learning
	// all but stops in a log whose lines never repeat.
	debt int
}

// predict returns the form of data's first line, if it is one that followed f before.
func (f *form) predict(data []byte) *form {
	for _, next := range &f.next {
		if next == nil {
			break
		}
		if uint(next.length) < uint(len(data)) && data[next.length] == '\n' && next.fits(windowOf(data)) {
			return next
		}
	}
	return nil
}

func (c *formCache) setOf(line []byte) *[4]*form { return &c.sets[hashOf(line)%formSets] }

func (c *formCache) find(line []byte) *form {
	for _, f := range c.setOf(line) {
		if f != nil && f.length == len(line) && f.fits(windowOf(line)) {
			return f
		}
	}
	return nil
}

// emitForm makes no call in the common case, so that all it needs stays in registers.
func (d *decoder) emitForm(f *form, w *window) {
	out := d.out
	first, count := len(out.values), len(out.events)
	if first+maxWidth > cap(out.values) || count == cap(out.events) {
		out.values, out.events = slices.Grow(out.values, maxWidth), slices.Grow(out.events, 1)
		d.emitForm(f, w)
		return
	}
	values := (*[maxWidth]uint64)(out.values[first : first+maxWidth])
	out.values, out.events = out.values[:first+f.width], out.events[:count+1]
	e := &out.events[count]
	*e = f.event
	e.Line, e.batch, e.values = d.line, out, uint32(first)
	if high := w.word(int(f.time.high.at)) << (f.time.high.shift & 63); high != f.lastHigh {
		f.lastHigh, f.highNanos = high, f.event.nanos+int64(f.time.high.value(w))*f.time.highUnit
	}
	e.nanos = f.highNanos + int64(f.time.low.value(w))*f.time.lowUnit
	for _, v := range f.counts {
		values[v.slot%maxWidth] = v.value(w)
	}
	for i := range f.decimals {
		v := &f.decimals[i]
		values[v.slot%maxWidth] = math.Float64bits((float64(int64(v.whole.value(w)))*v.scale + float64(int64(v.fraction.value(w)))) / v.scale)
	}
	if f.hasMore {
		d.readRarerParts(f, e, values, w)
	}
}

func (d *decoder) readRarerParts(f *form, e *Event, values *[maxWidth]uint64, w *window) {
	for i := range f.others {
		if v := &f.others[i]; v.op == opChoiceIndex {
			values[v.slot%maxWidth] = v.constant
		} else {
			values[v.slot%maxWidth] = d.out.keepText(w[v.from:v.to])
		}
	}
	if e.flags&hasID != 0 {
		e.id = uint32(f.id.value(w))
	}
	if e.hasGC {
		e.gcID = uint32(f.gcID.value(w))
	}
	if e.flags&hasWall == 0 {
		return
	}
	e.wall += f.wall.value(w)
	if f.wall.dateAt > 0 {
		minute := d.decorators.dates.minuteAt(w[:], f.wall.dateAt, 0)
		e.wall, e.zoneMinutes = e.wall+minute.nanos, minute.zoneMinutes
	}
	if e.clock == ClockWall {
		e.nanos = e.wall
	}
}
