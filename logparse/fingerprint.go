package logparse

import "github.com/cespare/xxhash/v2"

// A fingerprint is a sum with one term for each part of the message, so that
// the decoder can add each in while it has that part at hand.

// Fingerprint is a hash of the line's message: its wording, GC id, numbers and
// text, without its decorators. It holds only within one build.
func (e *Event) Fingerprint() uint64 { return e.fingerprint }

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

// term folds a value first, since a round decimal has only high bits.
func term(value, weight uint64) uint64 { return (value ^ value>>32) * weight }

// setFingerprint is for an event that was parsed the long way.
func (e *Event) setFingerprint() {
	w := &wordings[e.wording]
	e.fingerprint = term(uint64(e.wording), weights[wordingWeight]) + term(uint64(e.gcID), weights[gcIDWeight])
	for slot, value := range e.batch.values[e.values:][:w.width] {
		if slot == int(w.textSlot)-1 {
			e.fingerprint += xxhash.Sum64(e.Text())
		} else {
			e.fingerprint += term(value, weights[slot])
		}
	}
}
