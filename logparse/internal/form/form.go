// Package form recognises a line that differs from an earlier one only in its digits.
//
// A log is a few hundred lines over and over, with other numbers. A form is one such
// line with its digits left open, and whatever the caller found it to mean. A line
// that fits a form needs no parsing, whatever its carrier and decorators: its
// numbers lie in known places.
package form

import (
	"bytes"
	"encoding/binary"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// Form is a line with its digits left open.
type Form[T any] struct {
	// Length is the line's, without its newline.
	Length int
	chunks []chunk
	// next has the forms that came after this one lately. They are tried before any search.
	next    set[T]
	Meaning T
}

// chunk is 32 bytes of a form. The one at the line's start may overlap its neighbour.
type chunk struct {
	at   int
	want [chunkLength]byte // with '0' for an open digit
	// slack, added to a byte's difference from want, reaches 0x80 if that is too large:
	// over 9 for an open digit, and over 0 for any other byte.
	slack [chunkLength]byte
}

// Only lines of these lengths have forms.
const (
	MinLength = chunkLength
	maxLength = 16 * chunkLength

	chunkLength = 32
)

// excess sets the top bit of each byte in the text's nth word that does not fit.
func (c *chunk) excess(text *[chunkLength]byte, n int) uint64 {
	difference := binary.LittleEndian.Uint64(text[8*n:]) ^ binary.LittleEndian.Uint64(c.want[8*n:])
	return difference | (difference + binary.LittleEndian.Uint64(c.slack[8*n:]))
}

// set is a few forms to try, the latest first. Their lengths rule most out before the form is fetched.
type set[T any] struct {
	lengths [setSize]uint16
	forms   [setSize]*Form[T]
}

const setSize = 4

func (s *set[T]) push(f *Form[T]) {
	copy(s.lengths[1:], s.lengths[:])
	copy(s.forms[1:], s.forms[:])
	s.lengths[0], s.forms[0] = uint16(f.Length), f
}

// match returns the form of the first line in w, which holds size bytes of whole lines.
func (s *set[T]) match(w *Window, size int) *Form[T] {
forms:
	for i := range setSize {
		length := int(s.lengths[i])
		if w.from(length)[0] != '\n' || length >= size {
			continue
		}
		f := s.forms[i]
		if f == nil || f.Length != length { // it was since used for another line
			continue
		}
		chunks := f.chunks
		for n := range chunks {
			c := &chunks[n]
			text := w.from(c.at)
			excess := c.excess(text, 0) | c.excess(text, 1) | c.excess(text, 2) | c.excess(text, 3)
			if excess&0x8080808080808080 != 0 {
				continue forms
			}
		}
		return f
	}
	return nil
}

// MaxOpenDigits is how many of a number's digits, from its end, a form leaves open.
const MaxOpenDigits = 12

// The slack of a byte that is fixed, and of an open digit.
const fixed, open = 0x7f, 0x7f - 9

var allFixed = [maxLength]byte(bytes.Repeat([]byte{fixed}, maxLength))

// setChunks leaves open every digit but those that are part of a word or a name. It reports whether the line has all the names.
func (f *Form[T]) setChunks(line, names []byte) bool {
	want, slack := [maxLength]byte{}, allFixed
	copy(want[:], line)
	for at := 0; at < len(line); at++ {
		if scan.IsDigit(line[at]) {
			end := scan.SkipDigits(line, at)
			isWord := at > 0 && line[at-1]|0x20 == 'g' // "G1"
			for i := max(at, end-MaxOpenDigits); i < end && !isWord; i++ {
				want[i], slack[i] = '0', open
			}
			at = end - 1
		} else if line[at] == '\\' && scan.HasAt(line, at+1, "u") {
			at += len(`\u0000`) - 1
		}
	}
	for name := range bytes.FieldsSeq(names) {
		at := indexWhole(line, name, 0)
		if at < 0 {
			return false
		}
		for ; at >= 0; at = indexWhole(line, name, at+1) {
			copy(want[at:], name)
			copy(slack[at:], allFixed[:len(name)])
		}
	}
	f.Length, f.chunks = len(line), f.chunks[:0]
	for end := len(line); end > 0; end -= chunkLength { // lines of one length differ most at their ends
		at := max(0, end-chunkLength)
		f.chunks = append(f.chunks, chunk{at, [chunkLength]byte(want[at:]), [chunkLength]byte(slack[at:])})
	}
	return true
}

// indexWhole returns the first place of name, from line[at] on, with no digit beside it, or -1.
func indexWhole(line, name []byte, at int) int {
	for at = scan.IndexFrom(line, at, name[0]); at >= 0; at = scan.IndexFrom(line, at+1, name[0]) {
		if end := at + len(name); bytes.HasPrefix(line[at:], name) &&
			(at == 0 || !scan.IsDigit(line[at-1])) && scan.SkipDigits(line, end) == end {
			return at
		}
	}
	return -1
}
