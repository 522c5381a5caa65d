package repeat

import (
	"slices"

	"github.com/g1refine/g1refine/logparse"
	"github.com/g1refine/g1refine/refine/internal/record"
)

// otherClock finds the second copies where a JVM logs to two outputs with different decorators.
// Their times cannot be compared, so it goes by the message. Once a kind of line has come with
// both clocks, every line of that kind does, whichever copy comes first.
type otherClock struct {
	copiedKinds []logparse.Kind
	lines       int // since the last with the filter's own clock
}

// isCopy judges a line whose clock is not the filter's.
func (o *otherClock) isCopy(e *logparse.Event, l line, h *history) bool {
	const maxLag = 16
	o.lines++
	if o.lines <= maxLinesOfOtherClock && slices.Contains(o.copiedKinds, e.Kind) {
		return true
	}
	isCopy := o.lines == 1 && h.hasMessageInLast(1, l) || isMeasured(e) && o.lines <= maxLag && h.hasMessageInLast(maxLag, l)
	if isCopy && !record.IsHeader(e.Kind) { // the next such header line is a restart
		o.copiedKinds = append(o.copiedKinds, e.Kind)
	}
	return isCopy
}

const maxLinesOfOtherClock = 256

// hasTakenOver reports whether the decorators have changed. A line without a clock may just be torn.
func (o *otherClock) hasTakenOver(clock logparse.Clock) bool {
	return o.lines > maxLinesOfOtherClock || clock != logparse.ClockNone && o.copiedKinds == nil
}
