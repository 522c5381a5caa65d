package logparse

import (
	"bytes"
	"encoding/binary"
)

// matcher finds the shape of a message. It remembers only what is worth trying
// first, so its answers do not depend on the lines before.
type matcher struct {
	// What the last find found.
	shape   uint8
	gcID    uint32
	hasGC   bool
	values  [maxWidth]uint64
	starts  [maxWidth]int // of the values in the message
	text    []byte
	end     int // of the message
	trailer byte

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

// find reports whether message fits a shape, and leaves what it says in m. If no
// shape fits all of it, the one that fits most leaves the rest as a trailer.
func (m *matcher) find(message []byte) bool {
	at := skipSpaces(message, m.readGCID(message))
	if at+4 > len(message) {
		return false
	}
	opening := uint32(wordAt(message, at))
	bucket := bucketOf(opening) % openingBuckets
	candidates := byOpening[bucket]
	if isDigit(byte(opening)) {
		candidates = byNumber
	}
	next, best, longest := int(m.recent[bucket]), uint8(0), -1
	for range candidates {
		if next >= len(candidates) {
			next = 0
		}
		end := m.fit(candidates[next], message, at)
		if end == len(message) {
			m.recent[bucket], m.trailer = uint8(next), 0
			return true
		}
		if end > longest {
			best, longest = candidates[next], end
		}
		next++
	}
	if longest < 0 {
		return false
	}
	m.trailer = trailerAt(message, m.fit(best, message, at))
	return m.trailer != 0
}

// fit returns how far from at the message fits a shape, or -1.
func (m *matcher) fit(shape uint8, message []byte, at int) int {
	m.shape = shape
	m.end = m.run(shapes[shape].steps, message, at)
	return m.end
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

// run returns where the steps end in b, if they start at at, or else -1.
func (m *matcher) run(steps []step, b []byte, at int) int {
	w := windowOf(b)
	for i := range steps {
		s := &steps[i]
		if s.literal.differs(w, at) != 0 || at+s.literal.length > min(len(b), maxMessageLength) {
			return -1
		}
		at += s.literal.length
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
			at = textEnd(b, at)
		case opWord:
			at = m.keep(b, at, skipWord(b, at))
		case opNumbers:
			at = m.keep(b, at, skipDecimals(b, at))
		case opText:
			return m.runText(steps[i+1:], b, at)
		case opNone:
		}
		if at < 0 {
			return -1
		}
	}
	return at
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

// maxTextLength bounds free text.
const maxTextLength = 256

// runText reads free text, and the steps after it.
func (m *matcher) runText(rest []step, b []byte, start int) int {
	end := textEnd(b, start)
	switch kind := shapes[m.shape].kind; kind {
	case KindPause, KindPauseStart:
		end = pauseTitleEnd(b[:end], start)
		if kind == KindPauseStart && bytes.Contains(b[start:textEnd(b, start)], []byte("->")) {
			return -1 // a pause's end, torn
		}
	case KindVersion:
		end = versionEnd(b[:end], start)
	default:
	}
	if end < 0 {
		return -1
	}
	m.text = b[start:end]
	return m.run(rest, b, end)
}

// textEnd keeps free text from taking in a trailer, or a line that was written into this one.
func textEnd(b []byte, start int) int {
	b = b[:min(len(b), start+maxTextLength)]
	if length := bytes.IndexAny(b[start:], "[\t<|;\"\\"); length >= 0 {
		return max(start, len(trimEnd(b[:start+length])))
	}
	return len(b)
}

// versionEnd passes "21.0.10+7 (release)", and returns -1 for an application's version.
func versionEnd(b []byte, start int) int {
	for _, build := range [...]string{" (release)", "debug)", " (optimized)"} {
		if at := bytes.Index(b[start:], []byte(build)); at >= 0 {
			return start + at + len(build)
		}
	}
	return -1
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
