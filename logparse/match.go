package logparse

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// literal is fixed text, with its ends packed for comparing a word at a time.
type literal struct {
	text       string
	head, tail uint64 // the first and last eight bytes
	mask       uint64 // the bytes of head that count
}

func newLiteral(text string) literal {
	var word [8]byte
	n := copy(word[:], text)
	l := literal{text: text, head: binary.LittleEndian.Uint64(word[:]), mask: 1<<(8*n) - 1}
	if len(text) >= 8 {
		l.tail = binary.LittleEndian.Uint64([]byte(text[len(text)-8:]))
	}
	return l
}

// wordAt returns the eight bytes from b[at], reading into b's spare capacity.
// Every buffer that is decoded has at least that much; see padding.
func wordAt(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at : at+8]) }

// padding is the spare capacity that wordAt needs behind a line.
const padding = 16

// padded gives b the spare capacity that decoding needs.
func padded(b []byte) []byte { return slices.Grow(b, padding) }

func (l *literal) isAt(b []byte, at int) bool {
	n := len(l.text)
	if at+n > len(b) || wordAt(b, at)&l.mask != l.head {
		return false
	}
	return n <= 8 || wordAt(b, at+n-8) == l.tail && (n <= 16 || string(b[at:at+n]) == l.text)
}

// matcher finds the shape of a message. It remembers only what is worth trying
// first, so its answers do not depend on the lines before.
type matcher struct {
	values [maxWidth]uint64
	text   []byte
	recent [openingBuckets]uint8 // per bucket, the position of the last shape that fitted
}

const openingBuckets = 1024

// bucketOf hashes a message's first four bytes.
func bucketOf(opening uint32) uint32 { return opening * 0x9E3779B1 >> 22 }

// byOpening lists the shapes by bucket, and byNumber those that start with a digit.
var byOpening, byNumber = indexShapes()

func indexShapes() (*[openingBuckets][]uint8, []uint8) {
	var index [openingBuckets][]uint8
	var numeric []uint8
	for i := range rows {
		openings := shapes[i].openings()
		if len(openings) == 0 {
			numeric = append(numeric, uint8(i))
		}
		for _, opening := range openings {
			bucket := bucketOf(binary.LittleEndian.Uint32([]byte(opening)))
			index[bucket] = append(index[bucket], uint8(i))
		}
	}
	return &index, numeric
}

// find returns the shape that message fits, leaving its values in m.
func (m *matcher) find(message []byte) (uint8, bool) {
	if len(message) < 4 {
		return 0, false
	}
	bucket := bucketOf(binary.LittleEndian.Uint32(message))
	candidates := byOpening[bucket]
	if isDigit(message[0]) {
		candidates = byNumber
	}
	next := int(m.recent[bucket])
	for range candidates {
		if next >= len(candidates) {
			next = 0
		}
		if id := candidates[next]; m.fits(&shapes[id], message) {
			m.recent[bucket] = uint8(next)
			return id, true
		}
		next++
	}
	return 0, false
}

func (m *matcher) fits(s *shape, message []byte) bool {
	return m.run(s.steps, message, 0) && (!s.commonplace && s.kind != KindPause || plausibleText(s.kind, m.text))
}

func (m *matcher) run(steps []step, b []byte, at int) bool {
	for i := range steps {
		s := &steps[i]
		if !s.literal.isAt(b, at) {
			return false
		}
		at += len(s.literal.text)
		switch s.op {
		case opCount:
			m.values[s.slot%maxWidth], at = parseCount(b, at)
		case opDecimal:
			m.values[s.slot%maxWidth], at = parseDecimal(b, at)
		case opSkipNumber:
			_, at = parseDecimal(b, at)
		case opSpaces:
			at = skipSpaces(b, at)
		case opChoiceText, opChoiceIndex:
			at = m.choose(s, b, at)
		case opText:
			return m.runText(steps[i+1:], b, at)
		case opEnd:
		}
		if at < 0 {
			return false
		}
	}
	return at == len(b)
}

// choose takes the longest choice that b has at the given place.
func (m *matcher) choose(s *step, b []byte, at int) int {
	end := -1
	for i, choice := range s.choices {
		if at+len(choice) > end && hasAt(b, at, choice) {
			end = at + len(choice)
			m.values[s.slot%maxWidth] = uint64(i)
		}
	}
	if end >= 0 && s.op == opChoiceText {
		m.text = b[at:end]
	}
	return end
}

// maxTextLength bounds free text, and with it the search for its end.
const maxTextLength = 256

func (m *matcher) runText(rest []step, b []byte, start int) bool {
	if len(rest) == 0 {
		m.text = b[start:]
		return len(m.text) <= maxTextLength
	}
	for end := start; end < min(len(b), start+maxTextLength); end++ {
		if b[end] == rest[0].literal.text[0] && m.run(rest, b, end) {
			m.text = b[start:end]
			return true
		}
	}
	return false
}

// plausibleText keeps free text from swallowing lines that are not ours, such
// as another collector's pauses or an application's version.
func plausibleText(kind Kind, text []byte) bool {
	switch kind {
	case KindPauseStart:
		return PauseKindOf(text) != PauseUnknown && !bytes.Contains(text, []byte("->"))
	case KindPause:
		return PauseKindOf(text) != PauseUnknown
	case KindVersion:
		return bytes.HasSuffix(text, []byte(" (release)")) || bytes.HasSuffix(text, []byte("debug)")) ||
			bytes.HasSuffix(text, []byte(" (optimized)"))
	default:
		return true
	}
}

func hasAt(b []byte, at int, text string) bool {
	return at+len(text) <= len(b) && string(b[at:at+len(text)]) == text
}

func skipSpaces(b []byte, at int) int {
	for at < len(b) && b[at] == ' ' {
		at++
	}
	return at
}
