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
	"slices"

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

// chunk is 32 bytes of a form. The last one ends with the line, and may overlap the one before.
type chunk struct {
	at   int
	want [4]uint64 // with '0' for an open digit
	// slack, added to a byte's difference from want, reaches 0x80 if that is too large:
	// over 9 for an open digit, and over 0 for any other byte.
	slack [4]uint64
}

// Only lines of these lengths have forms.
const (
	MinLength = chunkLength
	maxLength = 16 * chunkLength

	chunkLength = 32
)

// excess sets the top bit of each byte in the text's nth word that does not fit.
func (c *chunk) excess(text *[chunkLength]byte, n int) uint64 {
	difference := binary.LittleEndian.Uint64(text[8*n:]) ^ c.want[n]
	return difference | (difference + c.slack[n])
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

// setChunks leaves open every digit but those that are part of a word or a name.
func (f *Form[T]) setChunks(line, names []byte) bool {
	var isOpen [maxLength]bool
	for at := 0; at < len(line); at++ {
		if end := scan.SkipDigits(line, at); end > at {
			for i := max(at, end-MaxOpenDigits); i < end; i++ {
				isOpen[i] = true
			}
			if at > 0 && line[at-1]|0x20 == 'g' { // "G1"
				clear(isOpen[at:end])
			}
			at = end - 1
		} else if scan.HasAt(line, at, `\u`) {
			at += len(`\u0000`) - 1
		}
	}
	if !closeNames(line, names, isOpen[:]) {
		return false
	}
	f.Length, f.chunks = len(line), f.chunks[:0]
	for start := 0; start < len(line); start += chunkLength {
		c := chunk{at: min(start, len(line)-chunkLength)}
		for i := range chunkLength {
			at := c.at + i
			want, slack := uint64(line[at]), uint64(0x7f)
			if isOpen[at] {
				want, slack = '0', 0x7f-9
			}
			c.want[i/8] |= want << (i % 8 * 8)
			c.slack[i/8] |= slack << (i % 8 * 8)
		}
		f.chunks = append(f.chunks, c)
	}
	slices.Reverse(f.chunks) // lines of one length differ most at their ends
	return true
}

// closeNames fixes the digits of the words that name a line's source, and reports whether it found them all.
func closeNames(line, names []byte, isOpen []bool) bool {
	for name := range bytes.FieldsSeq(names) {
		found := false
		for at := 0; at+len(name) <= len(line); at++ {
			end := at + len(name)
			isWhole := (at == 0 || !scan.IsDigit(line[at-1])) && (end == len(line) || !scan.IsDigit(line[end]))
			if isWhole && bytes.HasPrefix(line[at:], name) {
				clear(isOpen[at:end])
				found = true
			}
		}
		if !found {
			return false
		}
	}
	return true
}
