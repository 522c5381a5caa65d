package logparse

// This file has what tells one JVM's lines from another's, and a repeated line from a new one.

import (
	"unique"

	"github.com/cespare/xxhash/v2"
)

// Origin is who wrote a line, as far as its decorators and wrapper show. Two lines have equal origins
// if they have the same source, the same id and the same kinds of decorator. Unlike its event, an
// Origin stays valid.
type Origin struct {
	source unique.Handle[string]
	id     uint32
	clock  Clock
	flags  stampFlags
}

// Origin returns who wrote the line.
func (e *Event) Origin() Origin {
	return Origin{source: e.source, id: e.id, clock: e.clock, flags: e.flags}
}

// PIDOrTID returns the id of a line that has just one, and whether that is so. One line cannot show
// whether such an id is the process's or the thread's.
func (o Origin) PIDOrTID() (uint32, bool) { return o.id, o.flags&(hasID|idIsPID) == hasID }

// MessageHash returns a hash of a line's message: its format, GC id, numbers and text, but not its
// decorators. It may differ between builds.
func MessageHash(e *Event) uint64 { return e.messageHash }

// The hash is a sum with one term for each part of the message. That lets a line template work out
// the terms of its fixed parts once, and add each number's term as it reads the number.

// hashWeights has a random odd multiplier for each of an event's slots, its GC id and its format.
var hashWeights = func() (weights [maxWidth + 2]uint64) {
	// This is the linear congruential generator of Knuth's MMIX.
	state := uint64(0x9e3779b97f4a7c15)
	for i := range weights {
		state = state*6364136223846793005 + 1442695040888963407
		weights[i] = (state ^ state>>32) | 1
	}
	return weights
}()

// These are the indexes in hashWeights of the parts that have no slot.
const (
	gcIDWeight   = maxWidth
	formatWeight = maxWidth + 1
)

// hashTerm returns a value's term of the hash. It first folds the value's upper half into its lower,
// because the bits of a round decimal number are all at the top, and a product would lose them.
func hashTerm(value, weight uint64) uint64 { return (value ^ value>>32) * weight }

// setMessageHash works out the hash of an event that was parsed in full.
func (e *Event) setMessageHash() {
	e.messageHash = hashTerm(uint64(e.format.id), hashWeights[formatWeight])
	e.messageHash += hashTerm(uint64(e.gcID), hashWeights[gcIDWeight])
	for slot, value := range e.values[:e.format.width] {
		if slot == int(e.format.textSlot()) {
			e.messageHash += xxhash.Sum64(e.Text())
		} else {
			e.messageHash += hashTerm(value, hashWeights[slot])
		}
	}
}
