// Package linetemplate recognises a line that differs from an earlier one only in its digits.
//
// A GC log is a few hundred different lines over and over, with other numbers in them. A template
// is one such line with its digits left open, together with whatever the caller found it to mean:
//
//	line      [12.345s][debug][gc,refine] Activated worker 3, current: 88864
//	template  [##.###s][debug][gc,refine] Activated worker #, current: #####
//
// A line that fits a template needs no parsing, whatever its wrapper and decorators, because its
// numbers lie at known positions. The caller finds a line's template in three steps:
//
//  1. [Template.Next] tries the few templates that lately followed the line before. A log repeats
//     its sequences of lines, so this mostly succeeds.
//  2. Failing that, [Cache.Find] hashes the line and tries the templates with that hash.
//  3. Failing that, the caller parses the line, and gives what it found to [Cache.Learn].
//
// This is the hottest code in the program, so lines are compared and numbers are converted eight
// bytes at a time.
package linetemplate

import (
	"bytes"
	"encoding/binary"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

const (
	// MinLength is the length of the shortest line that can have a template.
	MinLength = chunkLength
	// MaxLength is the length of the longest.
	MaxLength = 16 * chunkLength

	// MaxOpenDigits is how many of a number's digits, counted from its end, a template leaves open.
	MaxOpenDigits = 12

	// Padding is the spare capacity that a buffer of lines must have, since reading eight bytes at
	// a time reads past a line's end.
	Padding = 2*MaxLength + chunkLength

	// chunkLength is how many bytes are compared in one step.
	chunkLength = 32
)

// Template is a line with its digits left open.
type Template[T any] struct {
	// Length is the length of its lines, without their newline.
	Length int
	chunks []chunk
	// followers has the templates of the lines that lately came after one of this template.
	followers set[T]
	// Meaning is what the caller found the line to mean.
	Meaning T
}

// Next returns the template of the line at the start of w, if that template lately followed this one.
// Otherwise it returns nil. The window holds size bytes of whole lines.
func (t *Template[T]) Next(w *Window, size int) *Template[T] { return t.followers.match(w, size) }

// chunk is 32 bytes of a template. A byte of a line fits if its XOR with want, plus its bias, is
// under 0x80. For an open digit, want is '0' and that allows an XOR of 0 to 9, which is just what
// the digits give. For any other byte it allows only an XOR of 0.
type chunk struct {
	at   int
	want [chunkLength]byte
	bias [chunkLength]byte
}

const (
	exactBias = 0x7f
	digitBias = 0x7f - 9
)

// mismatches compares the nth group of eight bytes, and sets the top bit of each that does not fit.
func (c *chunk) mismatches(text *[chunkLength]byte, n int) uint64 {
	difference := binary.LittleEndian.Uint64(text[8*n:]) ^ binary.LittleEndian.Uint64(c.want[8*n:])
	return difference | (difference + binary.LittleEndian.Uint64(c.bias[8*n:]))
}

var allExact = [MaxLength]byte(bytes.Repeat([]byte{exactBias}, MaxLength))

// setChunks makes t the template of line. The digits in names, which is a list of words with spaces
// between them, are not left open. It reports false if the line lacks one of those words.
func (t *Template[T]) setChunks(line, names []byte) bool {
	var want [MaxLength]byte
	copy(want[:], line)
	bias := allExact
	openDigits(line, &want, &bias)
	for name := range bytes.FieldsSeq(names) {
		at := indexOfName(line, name, 0)
		if at < 0 {
			return false
		}
		for ; at >= 0; at = indexOfName(line, name, at+1) {
			copy(want[at:], name)
			copy(bias[at:], allExact[:len(name)])
		}
	}
	t.Length = len(line)
	t.chunks = t.chunks[:0]
	// The last chunk is compared first, since lines of one length differ most at their ends.
	// The chunk at the line's start may overlap its neighbour.
	for end := len(line); end > 0; end -= chunkLength {
		at := max(0, end-chunkLength)
		t.chunks = append(
			t.chunks,
			chunk{at: at, want: [chunkLength]byte(want[at:]), bias: [chunkLength]byte(bias[at:])},
		)
	}
	return true
}

// openDigits marks the digits of line as open, except those of "G1" and of an escape such as \u003e.
func openDigits(line []byte, want, bias *[MaxLength]byte) {
	for at := 0; at < len(line); {
		switch {
		case line[at] == '\\' && scan.HasAt(line, at+1, "u"):
			at += len(`\u0000`)
		case !scan.IsDigit(line[at]):
			at++
		case at > 0 && (line[at-1] == 'G' || line[at-1] == 'g'):
			at = scan.SkipDigits(line, at)
		default:
			end := scan.SkipDigits(line, at)
			for i := max(at, end-MaxOpenDigits); i < end; i++ {
				want[i] = '0'
				bias[i] = digitBias
			}
			at = end
		}
	}
}

// indexOfName returns the first position of name, from line[from] on, with no digit next to it, or -1.
func indexOfName(line, name []byte, from int) int {
	for at := scan.IndexFrom(line, from, name[0]); at >= 0; at = scan.IndexFrom(line, at+1, name[0]) {
		if !bytes.HasPrefix(line[at:], name) {
			continue
		}
		end := at + len(name)
		followsDigit := at > 0 && scan.IsDigit(line[at-1])
		precedesDigit := end < len(line) && scan.IsDigit(line[end])
		if !followsDigit && !precedesDigit {
			return at
		}
	}
	return -1
}

// Window is a line and the bytes that follow it. Its fixed size lets the compiler drop bounds checks.
type Window [Padding]byte

// WindowOf returns the window that starts where data does. Data must have a capacity of [Padding].
func WindowOf(data []byte) *Window { return WindowAt(data, 0) }

// WindowAt is WindowOf(data[at:]), in fewer instructions.
func WindowAt(data []byte, at int) *Window { return (*Window)(data[at : at+Padding : at+Padding]) }

// chunkAt returns 32 bytes of the window. The remainder never changes a position within a line,
// and only shows the compiler that it is in range.
func (w *Window) chunkAt(at int) *[chunkLength]byte {
	return (*[chunkLength]byte)(w[uint(at)%(Padding-chunkLength):])
}

// MaxDigits is the most digits that a [Digits] can stand for.
const MaxDigits = 8

// Digits is the position of a number in the lines of a template. Its zero value reads as 0.
type Digits struct {
	// pairer is the multiplier that joins neighbouring digits into pairs. It also shifts the
	// digits to the top of their word, which drops the text that follows them.
	pairer uint64
	at     int
}

// DigitsAt returns the position of count digits that start at the given place in a line.
func DigitsAt(at, count int) Digits {
	return Digits{pairer: (10<<8 + 1) << (64 - 8*count), at: at}
}

// Value returns the number that a line has at this position. Three multiplications join its digits
// into pairs, the pairs into groups of four, and those into the number: 1 2 3 4 5 6 7 8 becomes
// 12 34 56 78, then 1234 5678, then 12345678.
func (d *Digits) Value(w *Window) uint64 {
	word := binary.LittleEndian.Uint64(w.chunkAt(d.at)[:]) & 0x0f0f0f0f0f0f0f0f * d.pairer
	word = word >> 8 & 0x00ff00ff00ff00ff * (100<<16 + 1)
	return word >> 16 & 0x0000ffff0000ffff * (10000<<32 + 1) >> 32
}
