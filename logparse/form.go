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
	next formSet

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

// formSet is a few forms to try, the latest first.
type formSet [4]*form

// match returns the form of the first line in w, which holds size bytes of whole lines.
func (s *formSet) match(w *window, size int) *form {
forms:
	for _, f := range s {
		if f == nil {
			break
		}
		if f.length >= size || w[uint(f.length)%maxMessageLength] != '\n' {
			continue
		}
		for chunks := f.chunks; len(chunks) > 0; chunks = chunks[1:] {
			c := &chunks[0]
			text := w.chunk(c.at)
			excess := c.excess(text, 0) | c.excess(text, 1) | c.excess(text, 2) | c.excess(text, 3)
			if excess&0x8080808080808080 != 0 {
				continue forms
			}
		}
		return f
	}
	return nil
}

// excess sets the top bit of each byte in the text's nth word that does not fit.
func (c *chunk) excess(text *[chunkLength]byte, n int) uint64 {
	difference := binary.LittleEndian.Uint64(text[8*n:]) ^ c.want[n]
	return difference | (difference + c.slack[n])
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

// formCache keeps a few forms for each hash.
type formCache struct {
	sets    [formSets]formSet
	outside form // stands for a line without a form, as the one before
	// debt rises with each form learnt and falls with each one used, so that learning
	// all but stops in a log whose lines never repeat.
	debt int
}

func (c *formCache) setOf(line []byte) *formSet { return &c.sets[hashOf(line)%formSets] }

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
	e.nanos += int64(f.time.high.value(w))*f.time.highUnit + int64(f.time.low.value(w))*f.time.lowUnit
	counts, decimals := f.counts, f.decimals
	for i := range counts {
		values[counts[i].slot%maxWidth] = counts[i].value(w)
	}
	for i := range decimals {
		v := &decimals[i]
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
