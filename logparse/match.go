package logparse

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// matcher finds the wording of a message.
type matcher struct {
	// What the last find found.
	wording uint8
	gcID    uint32
	hasGC   bool
	message []byte
	// What each slot holds, and where in the message. What is not kept goes to slot 0.
	values  [1 + maxWidth]uint64
	places  [1 + maxWidth]struct{ from, to int }
	end     int // of the message
	trailer byte
}

// find reports whether message fits a wording, and leaves what it says in m. If no
// wording fits all of it, the one that fits most leaves the rest as a trailer.
func (m *matcher) find(message []byte) bool {
	at := scan.SkipSpaces(message, m.readGCID(message))
	if at+openingLength > len(message) {
		return false
	}
	m.message = message
	best, longest := uint8(0), -1
	for _, id := range byOpening[bucketOf(message[at:])] {
		m.wording, m.trailer = id, 0
		m.end = m.fit(message, at)
		if m.end == len(message) {
			return true
		}
		if m.end > longest {
			best, longest = id, m.end
		}
	}
	if longest < 0 {
		return false
	}
	m.wording = best
	m.end = m.fit(message, at)
	m.trailer = trailerAt(message, m.end)
	return m.trailer != 0
}

// text returns the text of a wording that keeps one.
func (m *matcher) text() []byte {
	place := m.places[wordings[m.wording].textSlot]
	return m.message[place.from:place.to]
}

// readGCID returns where the message goes on after any "GC(N) ".
func (m *matcher) readGCID(message []byte) int {
	m.gcID, m.hasGC = 0, false
	if !scan.HasAt(message, 0, "GC(") {
		return 0
	}
	id, end := scan.Count(message, len("GC("))
	if end < 0 || end > len("GC(")+maxIDDigits || !scan.HasAt(message, end, ") ") {
		return 0
	}
	m.gcID, m.hasGC = uint32(id), true
	return end + len(") ")
}

// fit returns how far from at b fits the matcher's wording, or -1 if it does not.
func (m *matcher) fit(b []byte, at int) int {
	steps := wordings[m.wording].steps
	for i := range steps {
		s := &steps[i]
		if !scan.HasAt(b, at, s.literal) {
			return -1
		}
		from := at + len(s.literal)
		switch s.op {
		case opNone:
			at = from
		case opCount:
			m.values[s.slot], at = scan.Count(b, from)
		case opDecimal:
			m.values[s.slot], at = scan.Decimal(b, from)
		case opSpaces:
			at = scan.SkipSpaces(b, from)
		case opChoice:
			m.values[s.slot], at = choose(s.choices, b, from)
		case opText:
			at = skipText(wordings[m.wording].kind, b, from)
		case opWord:
			at = scan.SkipWord(b, from)
		case opNumbers:
			at = skipDecimals(b, from)
		}
		if at < 0 || at == from && (s.op == opWord || s.op == opNumbers) {
			return -1
		}
		m.places[s.slot].from, m.places[s.slot].to = from, at
	}
	return at
}

// choose takes the longest choice that b has at the given place. Without one, end is -1.
func choose(choices []string, b []byte, at int) (index uint64, end int) {
	end = -1
	for i, choice := range choices {
		if at+len(choice) > end && scan.HasAt(b, at, choice) {
			index, end = uint64(i), at+len(choice)
		}
	}
	return index, end
}

// skipDecimals passes numbers that have a fraction, and the spaces between them.
func skipDecimals(b []byte, at int) int {
	for {
		start := scan.SkipSpaces(b, at)
		bits, end := scan.Decimal(b, start)
		if bits == scan.Absent || !scan.HasFractionAt(b, scan.SkipDigits(b, start)) {
			return at
		}
		at = end
	}
}

// maxTextLength bounds free text.
const maxTextLength = 256

// skipText returns the end of free text, or -1 if it is not what the kind needs.
func skipText(kind Kind, b []byte, start int) int {
	switch end := textEnd(b, start); {
	case kind == KindPauseStart && bytes.Contains(b[start:end], []byte("->")):
		return -1 // a pause's end, torn
	case kind == KindPauseStart, kind == KindPause:
		return pauseTitleEnd(b[:end], start)
	case kind == KindVersion:
		return versionEnd(b[:end], start)
	case kind == KindRecordedFact && bytes.HasSuffix(b[start:end], []byte("={")): // JSON, which is longer and has quotes
		return max(end, bytes.LastIndexByte(b, '}')+1)
	default:
		return end
	}
}

// textEnd keeps free text from taking in a trailer, or a line that was written into this one.
func textEnd(b []byte, start int) int {
	b = b[:min(len(b), start+maxTextLength)]
	if length := bytes.IndexAny(b[start:], "[\t<|;\"\\"); length >= 0 {
		return max(start, len(scan.TrimEnd(b[:start+length])))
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
