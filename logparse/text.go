package logparse

import (
	"bytes"
	"math/bits"

	"github.com/g1refine/g1refine/logparse/internal/carrier"
	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// decodeText decodes the lines at the start of data that are an application's, and returns how many bytes those are.
// It stops at the first line in which the full search might find a carrier, decorators or a message.
//
// Most of a container's output is such text, so it is searched in one pass, for openings and line ends alike.
func (d *decoder) decodeText(data []byte) (length int) {
	for from := 0; from < len(data); from += stride {
		for places := openingsIn(strideOf(data[from:]), len(data)-from); places != 0; places &= places - 1 {
			switch at := from + bits.TrailingZeros64(places); {
			case data[at] == '\n':
				d.decodeWithoutOpening(data[length:at])
				length = at + 1
			case data[at] == '[' && !isTellingGroup(data[at+1:]):
			case d.isOpening(data[length:], at-length):
				return length
			}
		}
	}
	return length
}

// isOpening looks closer at a place in the first line of data.
func (d *decoder) isOpening(data []byte, at int) bool {
	c := data[at]
	if c == '\r' && data[at+1] == '\n' {
		return false
	}
	line := bytes.TrimSuffix(data[:scan.IndexFrom(data, at, '\n')], []byte("\r"))
	switch {
	case c == '[':
		var found decorations
		return found.parse(scan.TrimEnd(line), at, &d.minute) >= 0
	case c-'A' < 26 && (at > 0 && isQuote(line[at-1]) || d.matcher.find(scan.TrimEnd(line)[at:])):
		return true
	default:
		return carrier.HasSignAt(line, at)
	}
}

// decodeWithoutOpening decodes a line of which only the ends can show that it is more than text:
// a JSON record, spaces to trim, or a message that starts with a number.
func (d *decoder) decodeWithoutOpening(line []byte) {
	text, last := line, len(line)-1
	if last > 0 && line[last] == '\r' {
		text, last = line[:last], last-1
	}
	if last < 0 || text[0] == ' ' || text[last] <= ' ' || text[last] == '}' || isAsyncNotice(text) {
		d.unwrapper.Unwrap(carrier.Line{Text: line}, d)
	} else {
		d.emit(KindText, onlyText)
		d.out.values = append(d.out.values, d.out.borrowText(text[:min(len(text), maxTextEventLength)]))
	}
	d.line++
	d.parsed++
}

func isAsyncNotice(line []byte) bool {
	return len(line) >= len(asyncDropped) && line[len(line)-1] == asyncDropped[len(asyncDropped)-1] && bytes.HasSuffix(line, []byte(asyncDropped))
}
