package logparse

import (
	"bytes"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// matcher finds the format of a message, and reads its values. Its members hold the result of the
// last call of find that succeeded.
type matcher struct {
	message []byte
	// formatID is the index of the message's format.
	formatID uint8
	gcID     uint32
	hasGC    bool
	// values and positions say what each slot holds, and where in the message. Whatever is read
	// but not kept goes to noSlot.
	values    [noSlot + 1]uint64
	positions [noSlot + 1]struct{ from, to int }
	// end is where the format's text ends in message. Anything after it is the trailer.
	end     int
	trailer byte
}

// find reports whether message fits a format. If no format fits all of it, the one that fits the
// most is taken, and the rest is a trailer.
func (m *matcher) find(message []byte) bool {
	at := scan.SkipSpaces(message, m.readGCID(message))
	if at+shortOpeningLength > len(message) {
		return false
	}
	m.message = message
	m.trailer = noTrailer
	var best uint8
	bestEnd := -1
	for _, candidate := range formatsByOpening[bucketOf(message[at:])] {
		m.formatID = candidate
		m.end = m.fit(at)
		if m.end == len(message) {
			return true
		}
		if m.end > bestEnd {
			best = candidate
			bestEnd = m.end
		}
	}
	if bestEnd < 0 {
		return false
	}
	m.formatID = best
	m.end = m.fit(at) // Later candidates have overwritten its values.
	m.trailer = trailerAt(message, m.end)
	return m.trailer != noTrailer
}

// text returns the text of a message whose format keeps one.
func (m *matcher) text() []byte {
	position := m.positions[formats[m.formatID].textSlot()]
	return m.message[position.from:position.to]
}

// readGCID reads any leading "GC(N) ", and returns where the message goes on.
func (m *matcher) readGCID(message []byte) int {
	m.gcID = 0
	m.hasGC = false
	if !scan.HasAt(message, 0, "GC(") {
		return 0
	}
	id, end := scan.Count(message, len("GC("))
	if end < 0 || end > len("GC(")+maxIDDigits || !scan.HasAt(message, end, ") ") {
		return 0
	}
	m.gcID = uint32(id)
	m.hasGC = true
	return end + len(") ")
}

// fit follows the steps of the current format from message[at]. It returns where they end, or -1 if
// one of them does not fit.
func (m *matcher) fit(at int) int {
	message := m.message
	format := &formats[m.formatID]
	for i := range format.steps {
		step := &format.steps[i]
		if !scan.HasAt(message, at, step.literal) {
			return -1
		}
		from := at + len(step.literal)
		switch step.op {
		case opNone:
			at = from
		case opCount:
			m.values[step.slot], at = scan.Count(message, from)
		case opDecimal:
			m.values[step.slot], at = scan.Decimal(message, from)
		case opSpaces:
			at = scan.SkipSpaces(message, from)
		case opChoice:
			m.values[step.slot], at = choose(step.choices, message, from)
		case opText:
			at = skipText(format.kind, message, from)
		case opWord:
			at = scan.SkipWord(message, from)
		case opNumbers:
			at = skipDecimals(message, from)
		}
		mayBeEmpty := step.op != opWord && step.op != opNumbers
		if at < 0 || at == from && !mayBeEmpty {
			return -1
		}
		m.positions[step.slot].from = from
		m.positions[step.slot].to = at
	}
	return at
}

// choose returns the index and the end of the longest choice that stands at message[at]. The end is
// -1 if none does.
func choose(choices []string, message []byte, at int) (index uint64, end int) {
	end = -1
	for i, choice := range choices {
		if at+len(choice) > end && scan.HasAt(message, at, choice) {
			index = uint64(i)
			end = at + len(choice)
		}
	}
	return index, end
}

// skipDecimals returns the end of any numbers with a fraction at message[at], and of the spaces
// between them.
func skipDecimals(message []byte, at int) int {
	for {
		start := scan.SkipSpaces(message, at)
		bits, end := scan.Decimal(message, start)
		if bits == scan.Absent || !scan.HasFractionAt(message, scan.SkipDigits(message, start)) {
			return at
		}
		at = end
	}
}

// maxTextLength is how long a message's free text may be.
const maxTextLength = 256

// skipText returns the end of the free text at message[start], or -1 if it is not what a message of
// this kind has there.
func skipText(kind Kind, message []byte, start int) int {
	end := freeTextEnd(message, start)
	text := message[start:end]
	switch {
	case kind == KindPauseStart && bytes.Contains(text, []byte("->")):
		return -1 // The heap's sizes show that this is a damaged copy of a pause's last line.
	case kind == KindPauseStart, kind == KindPause:
		return pauseTitleEnd(message[:end], start)
	case kind == KindVersion:
		return versionEnd(message[:end], start)
	case kind == KindRecordedFact && bytes.HasSuffix(text, []byte("={")):
		// The fact's value is JSON, which has quotes and may be longer than other text.
		return max(end, bytes.LastIndexByte(message, '}')+1)
	default:
		return end
	}
}

// freeTextEnd ends free text at any character that a trailer may start with, or that starts another
// line which was written into this one.
func freeTextEnd(message []byte, start int) int {
	message = message[:min(len(message), start+maxTextLength)]
	length := bytes.IndexAny(message[start:], "[\t<|;\"\\")
	if length < 0 {
		return len(message)
	}
	return max(start, len(scan.TrimEnd(message[:start+length])))
}

// versionEnd returns the end of a version such as "21.0.10+7 (release)". Without the kind of build
// at its end it is an application's version, and the result is -1.
func versionEnd(message []byte, start int) int {
	for _, build := range [...]string{" (release)", "debug)", " (optimized)"} {
		if at := bytes.Index(message[start:], []byte(build)); at >= 0 {
			return start + at + len(build)
		}
	}
	return -1
}
