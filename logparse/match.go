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
	values  [maxWidth]uint64
	starts  [maxSteps]int // where each step's literal ends in the message
	text    []byte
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
		// A literal's last byte rules most out, and needs no call.
		if end := at + len(s.literal); end > at && (end > len(b) || b[end-1] != s.literal[end-at-1] || string(b[at:end]) != s.literal) {
			return -1
		}
		at += len(s.literal)
		m.starts[i] = at
		switch s.op {
		case opCount:
			m.values[s.slot%maxWidth], at = scan.Count(b, at)
		case opDecimal:
			m.values[s.slot%maxWidth], at = scan.Decimal(b, at)
		case opSkipNumber:
			_, at = scan.Decimal(b, at)
		case opSpaces:
			at = scan.SkipSpaces(b, at)
		case opChoiceText, opChoiceIndex, opSkipChoice:
			at = m.choose(s, b, at)
		case opSkipRest:
			at = textEnd(b, at)
		case opWord:
			at = m.keep(b, at, skipWord(b, at))
		case opNumbers:
			at = m.keep(b, at, skipDecimals(b, at))
		case opText:
			at = m.readText(b, at)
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
		if at+len(choice) > end && scan.HasAt(b, at, choice) {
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
	for at < len(b) && (scan.IsDigit(b[at]) || b[at]|0x20-'a' < 26 || b[at] == '_') {
		at++
	}
	return at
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

// readText returns the end of free text, or -1 if it is not what the wording needs.
func (m *matcher) readText(b []byte, start int) int {
	end := textEnd(b, start)
	switch kind := wordings[m.wording].kind; kind {
	case KindPause, KindPauseStart:
		end = pauseTitleEnd(b[:end], start)
		if kind == KindPauseStart && bytes.Contains(b[start:textEnd(b, start)], []byte("->")) {
			return -1 // a pause's end, torn
		}
	case KindVersion:
		end = versionEnd(b[:end], start)
	case KindRecordedFact:
		if scan.HasAt(b, start, "store={") { // JSON, which is longer and has quotes
			end = max(end, bytes.LastIndexByte(b, '}')+1)
		}
	default:
	}
	if end >= 0 {
		m.text = b[start:end]
	}
	return end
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
