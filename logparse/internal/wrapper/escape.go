package wrapper

import (
	"bytes"
	"encoding/binary"
	"html"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// appendUnescaped appends line to dst, undoing what a web page, Markdown or a word processor makes
// of plain text. If there is nothing to undo, it appends nothing and reports false.
func appendUnescaped(dst, line []byte) ([]byte, bool) {
	copied := 0
	at := nextPossibleEscape(line, 0)
	for at >= 0 {
		plain, length, isEscape := escapeAt(line[at:])
		if isEscape {
			dst = append(dst, line[copied:at]...)
			dst = append(dst, plain...)
			copied = at + length
		}
		at = nextPossibleEscape(line, at+length)
	}
	if copied == 0 {
		return dst, false
	}
	return append(dst, line[copied:]...), true
}

// nextPossibleEscape returns the next position from line[from] on that may hold an '&', a backslash
// or a byte outside ASCII, or -1 if there is none.
//
// It tests eight bytes at a time, since it runs on every parsed line. XOR with a byte that is sought
// makes that byte 0, and subtracting 1 from 0 sets its top bit. A byte outside ASCII has that bit
// set already. The borrow can mark the next byte too, which [escapeAt] then rules out.
func nextPossibleEscape(line []byte, from int) int {
	const (
		everyByte = 0x0101010101010101
		topBits   = 0x80 * everyByte
	)
	for ; from+8 <= len(line); from += 8 {
		word := binary.LittleEndian.Uint64(line[from:])
		ampersands := (word ^ ('&' * everyByte)) - everyByte
		backslashes := (word ^ ('\\' * everyByte)) - everyByte
		if marks := (word | ampersands | backslashes) & topBits; marks != 0 {
			return from + bits.TrailingZeros64(marks)/8
		}
	}
	for ; from < len(line); from++ {
		if c := line[from]; c == '&' || c == '\\' || c >= utf8.RuneSelf {
			return from
		}
	}
	return -1
}

// escapeAt reports whether text starts with an escape. If so, its first length bytes stand for
// plain. If not, length is how many bytes can be passed over.
func escapeAt(text []byte) (plain string, length int, isEscape bool) {
	const (
		latin1NoBreakSpace = 0xa0
		escapedByMarkdown  = "[]()>#_-"
	)
	r, size := utf8.DecodeRune(text)
	switch {
	case r == '&':
		return entityAt(text)
	case scan.HasAt(text, 0, `\u003e`), scan.HasAt(text, 0, `\u003E`):
		// This is the '>' of "9M->1M", in JSON that is not one record on one line.
		return ">", len(`\u003e`), true
	case r == '\\' && len(text) > 1 && strings.IndexByte(escapedByMarkdown, text[1]) >= 0:
		return "", 1, true
	case r == '→':
		return "->", size, true
	case r == '–':
		return "-", size, true
	case r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r), text[0] == latin1NoBreakSpace:
		return " ", size, true
	case unicode.Is(unicode.Cf, r): // These characters have no width.
		return "", size, true
	default:
		return "", size, false
	}
}

// entityAt is [escapeAt] for text that starts with an ampersand.
func entityAt(text []byte) (plain string, length int, isEscape bool) {
	const maxLength = len("&#x0000a0;")
	length = bytes.IndexByte(text[:min(len(text), maxLength)], ';') + 1
	if length == 0 {
		return "", 1, false
	}
	plain = html.UnescapeString(string(text[:length]))
	// What does not give one printable character was no entity, or not one that a log would have.
	r, size := utf8.DecodeRuneInString(plain)
	isOneCharacter := size > 0 && size == len(plain)
	isPrintable := r >= ' ' || r == '\t' || r == '\r'
	if !isOneCharacter || !isPrintable {
		return "", 1, false
	}
	return plain, length, true
}

// escapeByte starts a terminal's control sequence.
const escapeByte = 0x1b

// appendWithoutColour appends line to dst without its ANSI control sequences. Such a sequence is
// ESC and '[', any parameter bytes from ' ' to '?', and one final byte, as in ESC "[36m".
func appendWithoutColour(dst, line []byte) []byte {
	for {
		before, after, found := bytes.Cut(line, []byte{escapeByte})
		dst = append(dst, before...)
		if !found {
			return dst
		}
		line = after
		if scan.HasAt(after, 0, "[") {
			finalByte := 1
			for finalByte < len(after) && after[finalByte] >= ' ' && after[finalByte] <= '?' {
				finalByte++
			}
			line = after[min(finalByte+1, len(after)):]
		}
	}
}
