package repeat

import "github.com/g1refine/g1refine/logparse"

// replay follows a repeat that has been proved. An overlap ends at the first line that is not
// the next copy. With two outputs, new lines and copies take turns, and the repeat never ends.
type replay struct {
	isOn bool
	next uint32 // the number of the line whose copy comes next
	// lastCopy is how many lines had counted when the last copy came.
	lastCopy uint32
	// again counts the repeats that came soon after another, and beyondPauses says that not all were a pause's lines.
	again        int
	beyondPauses bool
	// copies is how many a line has: one, unless there are still more outputs.
	copies uint8
}

// There are two outputs after so many repeats, each within so many lines of the last.
const (
	twoOutputsAfter = 2
	soonLines       = 64
)

// begin takes a proof: its length, one of its lines, and the number of the line after its originals.
func (r *replay) begin(length int, e *logparse.Event, next uint32, h *history) {
	switch since := h.count - r.lastCopy; {
	case since > soonLines && !r.hasTwoOutputs():
		r.again, r.beyondPauses, r.copies = 0, false, 0
	case since > 0:
		r.again++
	}
	for number := next - uint32(length); number != next; number++ {
		if h.has(number) {
			h.at(number).copies++
			r.copies = max(r.copies, h.at(number).copies)
		}
	}
	r.beyondPauses = r.beyondPauses || e.IsRefinement() && !hasGCID(e)
	r.isOn, r.next, r.lastCopy = true, next, h.count
}

func (r *replay) hasTwoOutputs() bool { return r.isOn && r.again >= twoOutputsAfter }

// expectsCopyOf reports whether such lines come twice. The second output may have only the pauses.
func (r *replay) expectsCopyOf(e *logparse.Event) bool {
	return r.hasTwoOutputs() && (r.beyondPauses || hasGCID(e))
}

// takes reports whether a line is a copy that was to come.
func (r *replay) takes(e *logparse.Event, l line, h *history) bool {
	number, isCopy := r.next, h.has(r.next) && h.at(r.next).line == l
	if r.hasTwoOutputs() {
		// Of lines that are alike, it cannot be told which is whose copy; but each has one.
		number, isCopy = h.withFewerCopies(l, r.copies)
		isCopy = isCopy && (r.expectsCopyOf(e) || number == h.count-1)
	}
	if isCopy {
		h.at(number).copies++
		r.next, r.lastCopy = number+1, h.count
	}
	// The first new line after a repeat may be the first of many to come twice.
	r.isOn = h.count == r.lastCopy || r.hasTwoOutputs() && h.count-r.lastCopy < recentLines
	return isCopy
}
