package logparse

// Most of a container's output is the application's own. Those lines differ in more than their
// digits, so they have no templates, and the full parser would be slow to find nothing in each.
// This file rules them out in one pass.
//
// It looks for openings. An opening is the first few bytes of anything that the full parser acts
// on: a message, a run of decorators, or a sign of a wrapper. The search has three steps, each of
// which passes few positions on to the next:
//
//  1. markedBytes marks, eight at a time, the bytes that an opening can start with.
//  2. openingsIn looks up the hash of the bytes at each mark.
//  3. isOpening parses what stands there.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/g1refine/g1refine/logparse/internal/scan"
	"github.com/g1refine/g1refine/logparse/internal/wrapper"
)

// decodeApplicationText decodes the lines at the start of data that are an application's, and
// returns how many bytes they take. It stops before the first line that has an opening.
func (d *decoder) decodeApplicationText(data []byte) (lineStart int) {
	for from := 0; from < len(data); from += stride {
		// A newline is a control character, so the ends of lines are found with the openings.
		marks := openingsIn(strideOf(data[from:]), len(data)-from)
		for ; marks != 0; marks &= marks - 1 {
			at := from + bits.TrailingZeros64(marks)
			switch {
			case data[at] == '\n':
				d.decodeWithoutOpening(data[lineStart:at])
				lineStart = at + 1
			case data[at] == '[' && !mayBeJVMGroup(data[at+1:]):
				continue
			case d.isOpening(data[lineStart:], at-lineStart):
				return lineStart
			}
		}
	}
	return lineStart
}

// isOpening reports whether the full parser may act on what stands at data[at], which is in the
// first line of data.
func (d *decoder) isOpening(data []byte, at int) bool {
	c := data[at]
	if c == '\r' && data[at+1] == '\n' {
		return false
	}
	line := bytes.TrimSuffix(data[:scan.IndexFrom(data, at, '\n')], []byte("\r"))
	if c == '[' {
		var found decorators
		return found.parse(scan.TrimEnd(line), at, &d.minute) >= 0
	}
	if scan.IsCapital(c) {
		followsQuote := at > 0 && isQuote(line[at-1])
		if followsQuote || d.matcher.find(scan.TrimEnd(line)[at:]) {
			return true
		}
	}
	return wrapper.HasSignAt(line, at)
}

// decodeWithoutOpening decodes a line that has no opening. Only its ends can then show that it is
// more than text: it may be a JSON record, have spaces to trim, or have a message that starts with
// a number.
func (d *decoder) decodeWithoutOpening(line []byte) {
	text := line
	if len(text) > 1 && text[len(text)-1] == '\r' {
		text = text[:len(text)-1]
	}
	if hasPlainEnds(text) {
		e := d.emit(KindText, onlyText)
		e.values[0] = uint64(d.out.referToInput(limitText(text)))
	} else {
		d.unwrapper.Unwrap(wrapper.Line{Text: line}, d)
	}
	d.line++
	d.linesWithoutTemplate++
}

func hasPlainEnds(text []byte) bool {
	if len(text) == 0 || text[0] == ' ' {
		return false
	}
	last := text[len(text)-1]
	if last == asyncDropped[len(asyncDropped)-1] {
		return !bytes.HasSuffix(text, []byte(asyncDropped))
	}
	return last > ' ' && last != '}'
}

// possibleOpenings yields each position in a line where an opening may start. It leaves out
// messages that start with a digit.
func possibleOpenings(line []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; from < len(line); from += stride {
			rest := line[from:]
			if cap(rest) < len(strideText{}) {
				var padded strideText
				rest = padded[:copy(padded[:], rest)]
			}
			for marks := openingsIn(strideOf(rest), len(rest)); marks != 0; marks &= marks - 1 {
				if !yield(from + bits.TrailingZeros64(marks)) {
					return
				}
			}
		}
	}
}

// stride is how many bytes are searched at once. Each has one bit in a word of marks.
const stride = 64

// strideText is a stride, and enough after it to hash an opening that starts at its last byte. It
// may reach past the end of the lines, into their buffer's padding.
type strideText [stride + longOpeningLength]byte

func strideOf(text []byte) *strideText { return (*strideText)(text[:len(strideText{})]) }

// openingsIn returns a bit for each of the first length bytes at which an opening may start.
func openingsIn(text *strideText, length int) (openings uint64) {
	marks := markedBytes(text[0:]) | markedBytes(text[8:])<<8 |
		markedBytes(text[16:])<<16 | markedBytes(text[24:])<<24 |
		markedBytes(text[32:])<<32 | markedBytes(text[40:])<<40 |
		markedBytes(text[48:])<<48 | markedBytes(text[56:])<<56
	marks &= 1<<uint(length) - 1
	for ; marks != 0; marks &= marks - 1 {
		at := uint(bits.TrailingZeros64(marks)) % stride
		word := binary.LittleEndian.Uint64(text[at:])
		known := shortOpenings[shortHash(word)] | oneByteOpenings[byte(word)]
		if known != 0 && (known != startsLongOpening || longOpenings[longHash(word)]) {
			openings |= 1 << at
		}
	}
	return openings
}

// markedBytes returns a bit for each of eight bytes that an opening may start with: a capital, '[',
// a backslash, '&', a control character or the first byte of a character outside ASCII.
//
// XOR with '&' (0x26) leaves bit 5 set in capitals, '[', backslash and control characters, and
// shifting left by 2 makes that the byte's top bit. The XOR also turns an '&' into 0, and
// subtracting 1 then sets its top bit. A byte outside ASCII has its top bit set anyway.
func markedBytes(text []byte) uint64 {
	const (
		everyByte = 0x0101010101010101
		topBits   = 0x80 * everyByte
		// gather is the multiplier that moves the eight top bits into the word's last byte.
		gather = 0x0002040810204081
	)
	word := binary.LittleEndian.Uint64(text) ^ ('&' * everyByte)
	return ((word<<2 | (word - everyByte)) & topBits) * gather >> 56
}

const (
	// shortOpeningLength is how many bytes of every opening are hashed.
	shortOpeningLength = 4
	// longOpeningLength is how many are hashed in a second test, if the opening has that many.
	longOpeningLength = 8
	openingHashBits   = 13
)

// These bits say what a short hash is known to be.
const (
	// startsLongOpening counts only if the long hash is known too.
	startsLongOpening = 1 << iota
	isWholeOpening
)

// These tables are filled in once, from the message formats.
var (
	oneByteOpenings [256]uint8
	shortOpenings   [1 << openingHashBits]uint8
	longOpenings    [1 << openingHashBits]bool
	// formatsByOpening lists the formats that a message may have, by its bucketOf.
	formatsByOpening [1024][]uint8
)

// shortHash and longHash take a text's first eight bytes as a little-endian word.
func shortHash(word uint64) uint32 { return uint32(word) * 0x9e3779b1 >> (32 - openingHashBits) }
func longHash(word uint64) uint64  { return word * 0x9e3779b97f4a7c15 >> (64 - openingHashBits) }

// bucketOf returns a message's index in formatsByOpening. All that start with a digit share one.
func bucketOf(message []byte) uint32 {
	if scan.IsDigit(message[0]) {
		return 0
	}
	return shortHash(uint64(binary.LittleEndian.Uint32(message))) % uint32(len(formatsByOpening))
}

func init() {
	for c := range oneByteOpenings {
		isControl := c < ' ' && c != '\t'
		if c == '[' || c == '\\' || c == '&' || c >= utf8.RuneSelf || isControl {
			oneByteOpenings[c] = isWholeOpening
		}
	}
	for hour := range 100 {
		addOpening(fmt.Sprintf("T%02d:", hour)) // This is in the time of a CRI header.
	}
	for _, opening := range withEachDigit("GC(") {
		addOpening(opening)
	}
	for index := range declared {
		for _, opening := range formats[index].openings() {
			addOpening(opening)
			bucket := &formatsByOpening[bucketOf(padOpening(opening))]
			if !slices.Contains(*bucket, uint8(index)) {
				*bucket = append(*bucket, uint8(index))
			}
		}
	}
}

// openings returns the texts that a message of this format can start with.
func (w *messageFormat) openings() []string {
	first := &w.steps[0]
	if first.choices == nil && len(first.literal) < shortOpeningLength {
		return withEachDigit(first.literal) // So short a literal is followed by a number.
	}
	if first.choices == nil {
		return []string{first.literal}
	}
	var openings []string
	for _, choice := range first.choices {
		openings = append(openings, first.literal+choice)
	}
	return openings
}

func withEachDigit(prefix string) []string {
	var texts []string
	for digit := '0'; digit <= '9'; digit++ {
		texts = append(texts, prefix+string(digit))
	}
	return texts
}

func addOpening(text string) {
	word := binary.LittleEndian.Uint64(padOpening(text))
	if len(text) < longOpeningLength {
		shortOpenings[shortHash(word)] |= isWholeOpening
		return
	}
	shortOpenings[shortHash(word)] |= startsLongOpening
	longOpenings[longHash(word)] = true
}

func padOpening(text string) []byte { return []byte(text + strings.Repeat(" ", longOpeningLength)) }
