package logparse

import (
	"bytes"
	"encoding/binary"
)

// matcher finds the shape of a message. It remembers only what is worth trying
// first, so its answers do not depend on the lines before.
type matcher struct {
	// What the last find found.
	shape  uint8
	gcID   uint32
	hasGC  bool
	values [maxWidth]uint64
	starts [maxWidth]int // of the values in the message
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

// find reports whether message fits a shape, and leaves what it says in m.
func (m *matcher) find(message []byte) bool {
	at := skipSpaces(message, m.readGCID(message))
	// Only a list of numbers, one for each thread, is of any length.
	if at+4 > len(message) || len(message) > maxMessageLength && !isDigit(message[at]) {
		return false
	}
	opening := uint32(wordAt(message, at))
	bucket := bucketOf(opening) % openingBuckets
	candidates := byOpening[bucket]
	if isDigit(byte(opening)) {
		candidates = byNumber
	}
	next := int(m.recent[bucket])
	for range candidates {
		if next >= len(candidates) {
			next = 0
		}
		id := candidates[next]
		if s := &shapes[id]; m.run(s.steps, message, at) && (!s.hasFreeText || plausibleText(s.kind, m.text)) {
			m.recent[bucket], m.shape = uint8(next), id
			return true
		}
		next++
	}
	return false
}

// readGCID returns where the message goes on after any "GC(N) ".
func (m *matcher) readGCID(message []byte) int {
	if m.gcID, m.hasGC = 0, false; !hasAt(message, 0, "GC(") {
		return 0
	}
	id, end := parseCount(message, len("GC("))
	if end < 0 || end > len("GC(")+maxIDDigits || !hasAt(message, end, ") ") {
		return 0
	}
	m.gcID, m.hasGC = uint32(id), true
	return end + len(") ")
}

// run reports whether b is the steps from at to its end. A literal may match
// bytes past the end, but at is then past it for good.
func (m *matcher) run(steps []step, b []byte, at int) bool {
	w := windowOf(b)
	for i := range steps {
		s := &steps[i]
		if s.literal.differs(w, at) != 0 {
			return false
		}
		if at += s.literal.length; at > len(b) {
			return false
		}
		if s.op.hasValue() {
			m.starts[s.slot%maxWidth] = at
		}
		switch s.op {
		case opCount:
			m.values[s.slot%maxWidth], at = parseCount(b, at)
		case opDecimal:
			m.values[s.slot%maxWidth], at = parseDecimal(b, at)
		case opSkipNumber:
			_, at = parseDecimal(b, at)
		case opSpaces:
			at = skipSpaces(b, at)
		case opChoiceText, opChoiceIndex, opSkipChoice:
			at = m.choose(s, b, at)
		case opSkipRest:
			at = len(b)
		case opWord:
			at = m.keep(b, at, skipWord(b, at))
		case opNumbers:
			at = m.keep(b, at, skipDecimals(b, at))
		case opText:
			return m.runText(steps[i+1:], b, at)
		case opNone:
		}
		if at < 0 {
			return false
		}
	}
	return at == len(b)
}

// choose takes the longest choice that b has at the given place.
func (m *matcher) choose(s *step, b []byte, at int) int {
	end, index := -1, 0
	for i, choice := range s.choices {
		if at+len(choice) > end && hasAt(b, at, choice) {
			end, index = at+len(choice), i
		}
	}
	if s.op == opChoiceIndex {
		m.values[s.slot%maxWidth] = uint64(index)
	}
	if end >= 0 && s.op == opChoiceText {
		m.text = b[at:end]
	}
	return end
}

// keep takes b[at:end] as the text, and returns end, or -1 if that is empty.
func (m *matcher) keep(b []byte, at, end int) int {
	if end == at {
		return -1
	}
	m.text = b[at:end]
	return end
}

func skipWord(b []byte, at int) int {
	for at < len(b) && (isDigit(b[at]) || b[at]|0x20-'a' < 26 || b[at] == '_') {
		at++
	}
	return at
}

// skipDecimals passes numbers that have a fraction, and the spaces between them.
func skipDecimals(b []byte, at int) int {
	for {
		start := skipSpaces(b, at)
		bits, end := parseDecimal(b, start)
		if bits == absent || !hasFractionAt(b, skipDigits(b, start)) {
			return at
		}
		at = end
	}
}

// maxTextLength bounds free text, and with it the search for its end.
const maxTextLength = 256

func (m *matcher) runText(rest []step, b []byte, start int) bool {
	if len(rest) == 0 {
		m.text = b[start:]
		return len(m.text) <= maxTextLength && isPlain(m.text)
	}
	for end := start; end < min(len(b), start+maxTextLength); end++ {
		if b[end] == byte(rest[0].literal.words[0]) && m.run(rest, b, end) {
			m.text = b[start:end]
			return isPlain(m.text)
		}
	}
	return false
}

// isPlain keeps free text from taking in a line that was written into this one.
func isPlain(text []byte) bool { return bytes.IndexByte(text, '[') < 0 }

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
