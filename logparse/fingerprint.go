package logparse

import "hash/maphash"

var textSeed = maphash.MakeSeed()

// Fingerprint is a hash of the line's message: its wording, GC id, numbers and
// text, without its decorators. It holds only within one process.
func (e *Event) Fingerprint() uint64 {
	const odd = 0x9e3779b97f4a7c15
	s := &wordings[e.wording]
	sum := uint64(e.wording)<<32 | uint64(e.gcID)
	textSlot := int(s.textSlot) - 1
	for slot, value := range e.batch.values[e.values:][:s.width] {
		if slot == textSlot {
			value = maphash.Bytes(textSeed, e.Text())
		}
		sum = sum*odd + value
	}
	return (sum ^ sum>>32) * odd
}
