package form

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
)

// Cache keeps a few forms for each hash of a line.
type Cache[T any] struct {
	sets     [1024]set[T]
	previous *Form[T]
	none     Form[T] // is the previous form at the start
	draft    Form[T]
	// credit falls with each form learnt and rises with each one used, so that learning
	// all but stops in a log whose lines never repeat.
	credit   int
	declined int
}

const (
	maxCredit = 4096
	// Without credit, one line in this many is still learnt, in case the log changes.
	learningInterval = 32
)

// Find returns the form of the first line in data, or nil, and the line's length.
// Data ends in a newline, and goes on from the last call's line.
func (c *Cache[T]) Find(data []byte) (*Form[T], int) {
	previous, w := cmp.Or(c.previous, &c.none), WindowOf(data)
	f := previous.next.match(w, len(data))
	if f == nil {
		length := bytes.IndexByte(data, '\n')
		if length >= MinLength && length <= maxLength {
			f = c.setOf(data[:length]).match(w, len(data))
		}
		if f == nil {
			return nil, length
		}
		previous.next.push(f)
	}
	c.previous = f
	c.credit++
	return f, f.Length
}

// Draft returns a meaning to fill in for [Cache.Learn], or nil if the line is not worth
// learning. The meaning is a disused one, so that its memory can be used again.
func (c *Cache[T]) Draft(line []byte) *T {
	if len(line) < MinLength || len(line) > maxLength {
		return nil
	}
	if c.credit < -maxCredit {
		c.declined++
		if c.declined%learningInterval != 0 {
			return nil
		}
	}
	c.credit = max(min(c.credit, maxCredit)-2, -2*maxCredit)
	return &c.draft.Meaning
}

// Learn keeps the line's form with the drafted meaning. Names are words in the line
// whose digits must stay as they are.
func (c *Cache[T]) Learn(line, names []byte) {
	if !c.draft.setChunks(line, names) {
		return
	}
	home := c.setOf(line)
	oldest := home.forms[setSize-1]
	if oldest == nil {
		oldest = new(Form[T])
	}
	*oldest, c.draft = c.draft, *oldest
	oldest.next = set[T]{}
	home.push(oldest)
}

func (c *Cache[T]) setOf(line []byte) *set[T] { return &c.sets[hashOf(line)%uint64(len(c.sets))] }

// hashOf goes by the upper half of each byte, which all digits share.
func hashOf(line []byte) uint64 {
	w, last := WindowOf(line), len(line)-chunkLength
	hash := uint64(len(line))
	for at := 0; ; at += chunkLength {
		const upper = 0xf0f0f0f0f0f0f0f0
		text := w.from(min(at, last))
		left := binary.LittleEndian.Uint64(text[:])&upper | binary.LittleEndian.Uint64(text[8:])&upper>>4
		right := binary.LittleEndian.Uint64(text[16:])&upper | binary.LittleEndian.Uint64(text[24:])&upper>>4
		high, low := bits.Mul64(left^hash, right^0x9e3779b97f4a7c15)
		hash = high ^ low
		if at >= last {
			return hash
		}
	}
}
