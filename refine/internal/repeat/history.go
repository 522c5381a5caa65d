package repeat

import (
	"cmp"
	"slices"
	"time"
)

// line is what makes two events the same: their message and their time.
type line struct {
	fingerprint uint32
	time        time.Duration
}

const (
	// recentLines is how many of the last lines are all remembered.
	recentLines = 4096
	bucketBits  = 10
	// Of the older lines, the log's first are kept, and an even choice of the rest.
	openingLines = 64
	maxLandmarks = 2048
	firstSpacing = 16
)

// history remembers a JVM's lines in bounded memory. Lines are numbered from 0, and
// the numbers may wrap: only their differences are used.
type history struct {
	count uint32
	// recent is a ring, with a hash table through it: newest has each bucket's last line,
	// and each line names the one before it in its bucket.
	recent []entry
	newest [1 << bucketBits]uint32
	kept   uint32 // how many of recent may be used

	latest    time.Duration
	tickStart uint32        // the first line at the latest time
	forgotten time.Duration // the latest time of a line that has left the ring, or 0

	landmarks     []line // in the order of their times
	spacing       uint32
	untilLandmark uint32
}

type entry struct {
	line
	previous uint32
	copies   uint8
}

func (l line) bucket() uint64 {
	const odd = 0x9e3779b97f4a7c15
	return (uint64(l.fingerprint) + uint64(l.time)) * odd >> (64 - bucketBits)
}

func (h *history) at(number uint32) *entry { return &h.recent[number%recentLines] }

// has reports whether the line with this number is still in the ring.
func (h *history) has(number uint32) bool { return h.count-number-1 < h.kept }

func (h *history) add(l line) {
	tickStart := h.tickStart // so that this compiles without a branch, which would be mispredicted
	if l.time > h.latest {
		tickStart = h.count
	}
	h.latest, h.tickStart = max(h.latest, l.time), tickStart
	if h.kept == recentLines {
		h.forgotten = max(h.forgotten, h.at(h.count).time)
	} else {
		h.grow()
	}
	slot, newest := h.at(h.count), &h.newest[l.bucket()]
	slot.line, slot.previous, slot.copies, *newest = l, *newest, 0, h.count
	h.count++
	if h.untilLandmark > 0 {
		h.untilLandmark--
	} else if l.time == h.latest {
		h.addLandmark(l)
	}
}

func (h *history) grow() {
	h.kept++
	if size := len(h.recent); size < recentLines && int(h.count) == size {
		const factor = 4 // which leaves less behind than append would
		h.recent = append(h.recent, make([]entry, max(factor, size*factor)-size)...)
	}
}

// isSurelyNew is the quick answer, for a line at the latest time or after it: none in this tick shares its bucket.
func (h *history) isSurelyNew(l line) bool {
	return l.time >= h.latest && h.count-h.newest[l.bucket()] > h.count-h.tickStart
}

// addLandmark keeps the landmarks few by dropping every other one, and doubling their spacing.
func (h *history) addLandmark(l line) {
	if len(h.landmarks) == maxLandmarks {
		kept := h.landmarks[:openingLines]
		for i := openingLines; i < maxLandmarks; i += 2 {
			kept = append(kept, h.landmarks[i])
		}
		h.landmarks, h.spacing = kept, 2*h.spacing
	}
	h.landmarks = append(h.landmarks, l)
	if len(h.landmarks) >= openingLines {
		h.spacing = max(h.spacing, firstSpacing)
		h.untilLandmark = h.spacing - 1
	}
}

// before returns the number of the last line equal to l that is older than the line from.
// The search starts at the newest if from is h.count; otherwise from must be equal to l.
func (h *history) before(from uint32, l line) (number uint32, ok bool) {
	depth := h.kept
	if l.time >= h.latest {
		depth = min(depth, h.count-h.tickStart)
	}
	number = h.newest[l.bucket()]
	if from != h.count {
		number = h.at(from).previous
	}
	for age := h.count - from; h.count-number > age && h.count-number <= depth; number = h.at(number).previous {
		if h.at(number).line == l {
			return number, true
		}
		age = h.count - number
	}
	return 0, false
}

// withFewerCopies returns the number of the last line equal to l of which not so many copies have come.
func (h *history) withFewerCopies(l line, copies uint8) (number uint32, ok bool) {
	number, ok = h.before(h.count, l)
	for ok && h.at(number).copies >= copies {
		number, ok = h.before(number, l)
	}
	return number, ok
}

// hasMessageInLast reports whether one of the last lines has l's message, at any time.
func (h *history) hasMessageInLast(count uint32, l line) bool {
	for age := range min(count, h.kept) {
		if h.at(h.count-1-age).fingerprint == l.fingerprint {
			return true
		}
	}
	return false
}

// landmarkAfter returns the index of the first landmark that is later than l, and whether l is a landmark.
func (h *history) landmarkAfter(l line) (index int, isLandmark bool) {
	index, _ = slices.BinarySearchFunc(h.landmarks, l.time+1, func(m line, at time.Duration) int { return cmp.Compare(m.time, at) })
	for i := index - 1; i >= 0 && h.landmarks[i].time == l.time && !isLandmark; i-- {
		isLandmark = h.landmarks[i] == l
	}
	return index, isLandmark
}

// forget is for a clock that has gone back: what is remembered no longer lies in its past.
func (h *history) forget() {
	h.kept, h.latest, h.tickStart, h.forgotten = 0, 0, h.count, 0
	h.landmarks, h.spacing, h.untilLandmark = h.landmarks[:0], 0, 0
}
