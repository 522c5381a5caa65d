package linetemplate

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// Cache keeps the templates that were learnt lately, a few for each hash of a line.
type Cache[T any] struct {
	sets  [512]set[T]
	start Template[T]
	// draft is the template that is being learnt.
	draft Template[T]
	// credit falls with each template that is learnt, and rises with each line that fits one. When
	// it runs out, the log's lines do not repeat, and searching and learning only cost time.
	credit int
	// restingLines is for how many more lines the cache then does neither.
	restingLines int
}

const (
	// maxCredit bounds the credit in both directions, so that the cache soon adapts when a log changes.
	maxCredit = 4096
	// learningCost is how many lines must fit a template for it to have been worth learning.
	learningCost = 2
	// restLength is after how many lines the cache tries again, in case the log has changed.
	restLength = 250_000
)

// Start returns what stands for the template of the line before the first.
func (c *Cache[T]) Start() *Template[T] { return &c.start }

// Find returns the template of the first line in data, or nil if it has none. It notes that the
// template followed previous, for [Template.Next]. Data must end in a newline.
func (c *Cache[T]) Find(data []byte, previous *Template[T]) *Template[T] {
	if c.restingLines > 0 {
		return nil
	}
	length := bytes.IndexByte(data, '\n')
	if !CanHold(length) {
		return nil
	}
	found := c.setOf(data[:length]).match(WindowOf(data), len(data))
	if found != nil {
		previous.followers.add(found)
	}
	return found
}

// CanHold reports whether a line of this length can have a template.
func CanHold(length int) bool { return length >= MinLength && length <= MaxLength }

// CountHits tells the cache that so many lines fitted a template.
func (c *Cache[T]) CountHits(lines int) { c.credit += lines }

// IsWorthLearning reports whether the caller should try to learn a line that fitted no template.
func (c *Cache[T]) IsWorthLearning(line []byte) bool {
	if c.restingLines > 0 {
		c.restingLines--
		return false
	}
	if !CanHold(len(line)) {
		return false
	}
	c.credit = min(c.credit, maxCredit) - learningCost
	if c.credit < -maxCredit {
		c.credit = 0
		c.restingLines = restLength
	}
	return true
}

// Draft returns the meaning that the caller fills in before [Cache.Learn]. It is that of a template
// that was evicted, so that the memory it holds can be used again.
func (c *Cache[T]) Draft() *T { return &c.draft.Meaning }

// Learn keeps the template of a line that [Cache.IsWorthLearning], with the drafted meaning. Names
// lists words in the line, such as "web-1", whose digits must not be left open.
func (c *Cache[T]) Learn(line, names []byte) {
	if !c.draft.setChunks(line, names) {
		return
	}
	home := c.setOf(line)
	reused := home.templates[home.next]
	if reused == nil {
		reused = new(Template[T])
	}
	*reused, c.draft = c.draft, *reused
	reused.followers = set[T]{}
	home.add(reused)
}

func (c *Cache[T]) setOf(line []byte) *set[T] { return &c.sets[hashOf(line)%uint64(len(c.sets))] }

// hashOf hashes the upper half of each byte, which is the same for all ten digits. So the lines of
// one template have one hash.
func hashOf(line []byte) uint64 {
	const oddConstant = 0x9e3779b97f4a7c15
	window := WindowOf(line)
	lastChunk := len(line) - chunkLength
	hash := uint64(len(line))
	for at := 0; ; at += chunkLength {
		text := window.chunkAt(min(at, lastChunk))
		high, low := bits.Mul64(upperHalves(text[:16])^hash, upperHalves(text[16:])^oddConstant)
		hash = high ^ low
		if at >= lastChunk {
			return hash
		}
	}
}

// upperHalves packs the upper halves of 16 bytes into one word.
func upperHalves(text []byte) uint64 {
	const mask = 0xf0f0f0f0f0f0f0f0
	return (binary.LittleEndian.Uint64(text) & mask) | (binary.LittleEndian.Uint64(text[8:])&mask)>>4
}

// set is a few templates to try. Until it is full, they are tried in the order in which they came, since
// the common ones tend to come first. Their lengths are kept beside them, because those rule most out
// without a load from the template's own memory.
type set[T any] struct {
	lengths   [setSize]uint16
	templates [setSize]*Template[T]
	// next is the first free place or, in a full set, that of the oldest template.
	next uint8
}

const setSize = 8

// add puts a template in the set. In a full set it replaces the oldest.
func (s *set[T]) add(t *Template[T]) {
	s.lengths[s.next] = uint16(t.Length)
	s.templates[s.next] = t
	s.next = (s.next + 1) % setSize
}

// match returns the template of the first line in w, or nil. The window holds size bytes of whole lines.
func (s *set[T]) match(w *Window, size int) *Template[T] {
	const topBits = 0x8080808080808080
nextTemplate:
	for i := range setSize {
		length := int(s.lengths[i])
		if w.chunkAt(length)[0] != '\n' || length >= size {
			continue
		}
		t := s.templates[i]
		if t == nil || t.Length != length { // It was evicted, and its memory now holds another.
			continue
		}
		chunks := t.chunks
		for n := range chunks {
			c := &chunks[n]
			text := w.chunkAt(c.at)
			mismatches := c.mismatches(text, 0) | c.mismatches(text, 1) | c.mismatches(text, 2) | c.mismatches(text, 3)
			if mismatches&topBits != 0 {
				continue nextTemplate
			}
		}
		return t
	}
	return nil
}
