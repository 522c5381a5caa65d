package logparse

import (
	"encoding/binary"
	"slices"
)

// Text is compared and converted eight bytes at a time, which reads past a
// line's end. Every buffer that is decoded has spare capacity for that.

// maxMessageLength is well over the longest wording.
const maxMessageLength = 1024

const padding = maxMessageLength + 32

// padded gives b the spare capacity that decoding needs.
func padded(b []byte) []byte { return slices.Grow(b, padding) }

// wordAt returns the eight bytes from b[at].
func wordAt(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at : at+8]) }

const zeros = 0x3030303030303030

// window is a message and what follows it. Its fixed size saves all bounds checks.
type window [padding]byte

func windowOf(b []byte) *window { return (*window)(b[:padding]) }

func (w *window) word(at int) uint64 {
	return binary.LittleEndian.Uint64(w[uint(at)%maxMessageLength:])
}

func (w *window) chunk(at int) *[chunkLength]byte {
	return (*[chunkLength]byte)(w[uint(at)%maxMessageLength:])
}

// maxLiteralLength is what one step compares; longer text takes several.
const maxLiteralLength = 24

// literal is fixed text, packed for comparing without a branch.
type literal struct {
	words, masks [maxLiteralLength / 8]uint64
	length       int
}

func newLiteral(text []byte) literal {
	l := literal{length: len(text)}
	for i, c := range text {
		l.words[i/8] |= uint64(c) << (i % 8 * 8)
		l.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	return l
}

func (l *literal) differs(w *window, at int) uint64 {
	b := (*[maxLiteralLength]byte)(w[uint(at)%maxMessageLength:])
	return (binary.LittleEndian.Uint64(b[:])^l.words[0])&l.masks[0] |
		(binary.LittleEndian.Uint64(b[8:])^l.words[1])&l.masks[1] |
		(binary.LittleEndian.Uint64(b[16:])^l.words[2])&l.masks[2]
}
