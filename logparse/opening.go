package logparse

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/g1refine/g1refine/logparse/internal/scan"
)

// An opening is the first bytes of something that a line is searched for: a wording, decorators or a carrier's sign.
const (
	// openingLength is how many of a message's bytes choose the wordings to try.
	openingLength = 4
	// longOpeningLength is how many are looked up of an opening that has them.
	longOpeningLength = 8
	hashBits          = 13
)

// How much of an opening is known.
const (
	isLong = 1 << iota
	isShort
)

var (
	// byOpening lists the wordings by the bucket of each text that they can start with.
	byOpening [1024][]uint8
	// openings marks the hash of each opening's first four bytes, and longOpenings that of its first eight.
	openings     [1 << hashBits]uint8
	longOpenings [1 << hashBits]bool
	// loneOpenings marks the bytes that are one by themselves.
	loneOpenings [256]uint8
)

// hashOf and longHashOf take a text's first bytes as a little-endian word.
func hashOf(word uint64) uint32     { return uint32(word) * 0x9e3779b1 >> (32 - hashBits) }
func longHashOf(word uint64) uint64 { return word * 0x9e3779b97f4a7c15 >> (64 - hashBits) }

func bucketOf(opening []byte) uint32 {
	if scan.IsDigit(opening[0]) {
		return 0
	}
	return hashOf(uint64(binary.LittleEndian.Uint32(opening))) % uint32(len(byOpening))
}

func padOpening(text string) []byte { return []byte(text + strings.Repeat(" ", longOpeningLength)) }

func addOpening(text string) {
	word := binary.LittleEndian.Uint64(padOpening(text))
	if len(text) < longOpeningLength {
		openings[hashOf(word)] |= isShort
	} else {
		openings[hashOf(word)] |= isLong
		longOpenings[longHashOf(word)] = true
	}
}

func init() {
	for c := range loneOpenings {
		if c == '[' || c == '\\' || c == '&' || c >= 0x80 || c < ' ' && c != '\t' {
			loneOpenings[c] = isShort
		}
	}
	for hour := range 100 {
		addOpening(fmt.Sprintf("T%02d:", hour)) // in CRI's timestamp
	}
	digits := strings.Fields("0 1 2 3 4 5 6 7 8 9")
	for _, digit := range digits {
		addOpening("GC(" + digit)
	}
	for id := range declared {
		first := &wordings[id].steps[0]
		sequels := first.choices
		switch {
		case sequels != nil:
		case len(first.literal) < openingLength: // a number follows
			sequels = digits
		default:
			sequels = []string{""}
		}
		for _, sequel := range sequels {
			addOpening(first.literal + sequel)
			if bucket := &byOpening[bucketOf(padOpening(first.literal+sequel))]; !slices.Contains(*bucket, uint8(id)) {
				*bucket = append(*bucket, uint8(id))
			}
		}
	}
}

// stride is how many bytes are searched at once, with a bit for each.
const stride = 64

// strideText is a stride and what follows it, which may be read, but not used, past the end of the lines.
type strideText [stride + longOpeningLength]byte

func strideOf(b []byte) *strideText { return (*strideText)(b[:len(strideText{})]) }

// anyOpening calls try with each place where an opening may start, until that returns true.
// It leaves out wordings that start with a digit.
func anyOpening(line []byte, try func(at int) bool) bool {
	for from := 0; from < len(line); from += stride {
		rest := line[from:]
		if cap(rest) < len(strideText{}) {
			var padded strideText
			rest = padded[:copy(padded[:], rest)]
		}
		for places := openingsIn(strideOf(rest), len(rest)); places != 0; places &= places - 1 {
			if try(from + bits.TrailingZeros64(places)) {
				return true
			}
		}
	}
	return false
}

// openingsIn marks the bytes that can start an opening, and then looks up only those.
func openingsIn(text *strideText, length int) (places uint64) {
	marks := marksOf(text[0:]) | marksOf(text[8:])<<8 | marksOf(text[16:])<<16 | marksOf(text[24:])<<24 |
		marksOf(text[32:])<<32 | marksOf(text[40:])<<40 | marksOf(text[48:])<<48 | marksOf(text[56:])<<56
	for marks &= 1<<uint(length) - 1; marks != 0; marks &= marks - 1 {
		at := uint(bits.TrailingZeros64(marks)) % stride
		word := binary.LittleEndian.Uint64(text[at:])
		if known := openings[hashOf(word)] | loneOpenings[byte(word)]; known != 0 && (known != isLong || longOpenings[longHashOf(word)]) {
			places |= 1 << at
		}
	}
	return places
}

// marksOf returns a bit for each of eight bytes that may start an opening. XOR with '&' sets bit 5 of capitals, '[', backslash
// and control characters. It makes an '&' 0, and taking 1 from that sets its top bit, which the first byte of a character
// outside ASCII has anyway. The product gathers the eight top bits in one byte.
func marksOf(b []byte) uint64 {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64(b) ^ '&'*ones
	return (word<<2 | (word - ones)) & (0x80 * ones) * 0x0002040810204081 >> 56
}
