package logparse

import (
	"hash/crc32"
	"math/bits"
)

// Fingerprint is a hash of the line's message: its wording, GC id, numbers and
// text, without its decorators. It holds only within one build.
func (e *Event) Fingerprint() uint64 {
	w := &wordings[e.wording]
	hash := uint64(e.wording)<<32 | uint64(e.gcID)
	for slot, value := range e.batch.values[e.values:][:w.width] {
		if slot+1 == int(w.textSlot) {
			value = uint64(crc32.ChecksumIEEE(e.Text()))
		}
		const odd = 0x9e3779b97f4a7c15
		high, low := bits.Mul64(hash^0xa0761d6478bd642f, odd)
		hash = high ^ low + value
	}
	return hash
}
