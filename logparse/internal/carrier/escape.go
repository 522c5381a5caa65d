package carrier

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

// nextEscape returns the next place from line[from] on that may hold an ESC, '&', backslash
// or byte over 0x7f, or -1. It tests eight bytes at a time: XOR makes a sought byte 0,
// and taking 1 from that sets its top bit.
func nextEscape(line []byte, from int) int {
	const ones = 0x0101010101010101
	for ; from < len(line); from += 8 {
		start := min(from, len(line)-8)
		if start < 0 {
			return from
		}
		word := binary.LittleEndian.Uint64(line[start:])
		tops := (word | (word ^ escape*ones - ones) | (word ^ '&'*ones - ones) | (word ^ '\\'*ones - ones)) & (0x80 * ones)
		if tops != 0 && tops>>(8*(from-start)) != 0 {
			return from + bits.TrailingZeros64(tops>>(8*(from-start)))/8
		}
	}
	return -1
}

// appendUnescaped undoes what a web page, Markdown or a word processor makes of
// plain text. It reports false, and appends nothing, if there is none of that.
func appendUnescaped(dst, line []byte) ([]byte, bool) {
	done := 0
	for at := nextEscape(line, 0); at >= 0; at = nextEscape(line, at+1) {
		plain, length, isEscape := escapeAt(line[at:])
		if isEscape {
			dst = append(append(dst, line[done:at]...), plain...)
			done = at + length
		}
		at += length - 1
	}
	if done == 0 {
		return dst, false
	}
	return append(dst, line[done:]...), true
}

// escapeAt returns what the first length bytes of b stand for.
func escapeAt(b []byte) (plain string, length int, isEscape bool) {
	const latin1NoBreakSpace = 0xa0
	switch r, size := utf8.DecodeRune(b); {
	case r == '&':
		entity := b[:1+bytes.IndexByte(b[:min(len(b), len("&#x0000a0;"))], ';')]
		if len(entity) == 0 {
			break
		}
		plain = html.UnescapeString(string(entity))
		// Anything but one printable character was no entity, or not one of a log's.
		if c, n := utf8.DecodeRuneInString(plain); n > 0 && n == len(plain) && (c >= ' ' || c == '\t' || c == '\r') {
			return plain, len(entity), true
		}
	case scan.HasAt(b, 0, `\u003e`), scan.HasAt(b, 0, `\u003E`): // JSON that is not a record on one line
		return ">", len(`\u003e`), true
	case r == '\\' && len(b) > 1 && strings.IndexByte("[]()>#_-", b[1]) >= 0:
		return "", 1, true
	case r == '→':
		return "->", size, true
	case r == '–':
		return "-", size, true
	case unicode.Is(unicode.Zs, r), b[0] == latin1NoBreakSpace:
		return " ", size, true
	case unicode.Is(unicode.Cf, r): // zero-width characters
		return "", size, true
	default:
		return "", size, false
	}
	return "", 1, false
}

const escape = 0x1b

// appendWithoutColour leaves out ANSI control sequences.
func appendWithoutColour(dst, line []byte) []byte {
	for {
		before, after, found := bytes.Cut(line, []byte{escape})
		dst = append(dst, before...)
		if !found {
			return dst
		}
		line = after
		if len(after) > 0 && after[0] == '[' {
			end := 1
			for end < len(after) && after[end] >= ' ' && after[end] < '@' {
				end++
			}
			line = after[min(end+1, len(after)):]
		}
	}
}
