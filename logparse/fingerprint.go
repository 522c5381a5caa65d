package logparse

import "hash/maphash"

// A fingerprint is a sum with one term for each part of the message, so that
// the decoder can add each in while it has that part at hand.

// Fingerprint is a hash of the line's message: its wording, GC id, numbers and
// text, without its decorators. It holds only within one process.
func (e *Event) Fingerprint() uint32 { return e.fingerprint }

// weights has a random odd multiplier for each slot of an event's values, and for its GC id and wording.
var weights = func() (odd [maxWidth + 2]uint64) {
	seed := uint64(0x9e3779b97f4a7c15)
	for i := range odd {
		seed = seed*6364136223846793005 + 1442695040888963407
		odd[i] = seed ^ seed>>32 | 1
	}
	return odd
}()

const gcIDWeight, wordingWeight = maxWidth, maxWidth + 1

func term(value, weight uint64) uint32 { return uint32(value * weight >> 32) }

var textSeed = maphash.MakeSeed()

func textTerm(text []byte) uint32 { return uint32(maphash.Bytes(textSeed, text)) }

// setFingerprint is for an event that was parsed the long way.
func (e *Event) setFingerprint() {
	w := &wordings[e.wording]
	e.fingerprint = term(uint64(e.wording), weights[wordingWeight]) + term(uint64(e.gcID), weights[gcIDWeight])
	for slot, value := range e.batch.values[e.values:][:w.width] {
		if slot == int(w.textSlot)-1 {
			e.fingerprint += textTerm(e.Text())
		} else {
			e.fingerprint += term(value, weights[slot])
		}
	}
}
