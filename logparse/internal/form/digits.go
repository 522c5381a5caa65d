package form

import "encoding/binary"

// Padding is the spare capacity that a buffer of lines needs: they are compared and
// converted eight bytes at a time, which reads past their ends.
const Padding = 2*maxLength + chunkLength

// Window is a line and what follows it. Its fixed size saves all bounds checks.
type Window [Padding]byte

// WindowOf returns the window that starts with b.
func WindowOf(b []byte) *Window { return (*Window)(b[:Padding]) }

func (w *Window) from(at int) *[chunkLength]byte {
	return (*[chunkLength]byte)(w[uint(at)%(Padding-chunkLength):])
}

// Digits is the place of up to eight digits in a line. The zero value reads as 0.
type Digits struct {
	pairer uint64
	at     int
}

// DigitsAt returns the place of count digits from at.
func DigitsAt(at, count int) Digits { return Digits{(10<<8 + 1) << (64 - 8*count), at} }

// Value returns the number that a line has in this place. Three multiplications join
// digits into pairs, pairs into fours, and fours into the number. The first also
// shifts the digits to the end of their word, which drops the text after them.
func (d *Digits) Value(w *Window) uint64 {
	word := binary.LittleEndian.Uint64(w.from(d.at)[:]) & 0x0f0f0f0f0f0f0f0f * d.pairer
	word = word >> 8 & 0x00ff00ff00ff00ff * (100<<16 + 1)
	return word >> 16 & 0x0000ffff0000ffff * (10000<<32 + 1) >> 32
}
