package form

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Cache keeps a few forms for each hash of a line.
type Cache[T any] struct {
	sets  [1024]set[T]
	start Form[T]
	draft Form[T]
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

// Start returns what stands for the form before the first line.
func (c *Cache[T]) Start() *Form[T] { return &c.start }

// Next returns the form of the first line in data if that has followed this form lately, or else nil.
// Data ends in a newline.
func (f *Form[T]) Next(data []byte) *Form[T] { return f.next.match(WindowOf(data), len(data)) }

// Find searches for the form of the first line in data, and notes that it followed previous. It returns
// nil if there is none. Data ends in a newline.
func (c *Cache[T]) Find(data []byte, previous *Form[T]) *Form[T] {
	length := bytes.IndexByte(data, '\n')
	if length < MinLength || length > maxLength {
		return nil
	}
	f := c.setOf(data[:length]).match(WindowOf(data), len(data))
	if f != nil {
		previous.next.push(f)
	}
	return f
}

// Credit counts lines that fitted a form.
func (c *Cache[T]) Credit(lines int) { c.credit += lines }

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

// upperHalves masks the half of each byte that all digits share.
const upperHalves = 0xf0f0f0f0f0f0f0f0

func hashOf(line []byte) uint64 {
	w, last := WindowOf(line), len(line)-chunkLength
	hash := uint64(len(line))
	for at := 0; ; at += chunkLength {
		text := w.from(min(at, last))
		left := binary.LittleEndian.Uint64(text[:])&upperHalves | binary.LittleEndian.Uint64(text[8:])&upperHalves>>4
		right := binary.LittleEndian.Uint64(text[16:])&upperHalves | binary.LittleEndian.Uint64(text[24:])&upperHalves>>4
		high, low := bits.Mul64(left^hash, right^0x9e3779b97f4a7c15)
		hash = high ^ low
		if at >= last {
			return hash
		}
	}
}
