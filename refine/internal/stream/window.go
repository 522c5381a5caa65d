package stream

import (
	"cmp"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

const (
	// windowLines is how many of a stream's last lines are remembered.
	windowLines = 8192
	// nearLines is how far a line's copy from another output may lag, if that has another clock.
	nearLines = 8
	seenBits  = 10
)

// line is what makes two events the same.
type line struct {
	message  uint64
	time     time.Duration
	writer   uint32
	clock    logparse.Clock
	isCopied bool
}

func lineOf(e *logparse.Event, jvm *JVM) line {
	at, clock := e.Time()
	return line{e.Fingerprint(), at, jvm.number, clock, false}
}

// equals cannot compare the times of outputs that have different clocks.
func (l *line) equals(other line) bool {
	return l.message == other.message && l.writer == other.writer && (l.time == other.time || l.clock != other.clock)
}

// window is the last lines that counted, numbered from 0.
type window struct {
	count int
	lines []line // a ring
	// seen has hashes of some recent lines that come only once.
	seen [1 << seenBits]uint64
}

func (w *window) at(number int) *line { return &w.lines[uint(number)%windowLines] }

// remember takes lines that have counted.
func (s *Stream) remember(events []logparse.Event, jvm *JVM) {
	w := &s.recent
	if size := min(windowLines, w.count+len(events)); size > len(w.lines) {
		w.lines = append(w.lines, make([]line, min(windowLines, 2*size)-len(w.lines))...)
	}
	lines, number, refinementLines := w.lines, w.count, s.RefinementLines
	for i := range events {
		e := &events[i]
		l := &lines[uint(number+i)%windowLines]
		l.time, l.clock = e.Time()
		l.message, l.writer, l.isCopied = e.Fingerprint(), jvm.number, false
		if e.IsRefinement() {
			refinementLines++
		}
	}
	w.count, s.RefinementLines = w.count+len(events), refinementLines
	for n := number; n < w.count && (jvm.awaited != 0 || jvm.lines+n-number < digestLines); n++ {
		jvm.digest = digestWith(jvm.digest, w.at(n))
		if jvm.lines+n-number < digestLines {
			jvm.opening = jvm.digest
		} else if jvm.digest == jvm.awaited {
			jvm.wentBack = cmp.Or(jvm.wentBack, jvm.startPlace)
		}
	}
	jvm.lines += len(events)
	if l := w.at(w.count - 1); jvm.At.Accepts(l.clock) && roles[events[0].Kind] < aside {
		jvm.previous = l.time
	}
}

func digestWith(digest uint64, l *line) uint64 {
	return digest<<(64/digestLines) + l.message + uint64(l.time)
}

// digest is of the last lines, of which there must be enough.
func (w *window) digest() (digest uint64) {
	for n := w.count - digestLines; n < w.count; n++ {
		digest = digestWith(digest, w.at(n))
	}
	return digest
}

// mayHave reports whether a line that comes only once has been asked about lately.
func (w *window) mayHave(e *logparse.Event, jvm *JVM) bool {
	if !comesOnce(e) {
		return false
	}
	at, _ := e.Time()
	hash := e.Fingerprint() + uint64(at) + uint64(jvm.number)<<32
	slot := &w.seen[hash*0x9e3779b97f4a7c15>>(64-seenBits)]
	had := *slot == hash
	*slot = hash
	return had
}

// find returns the numbers of some lines that equal l, the latest first. Unless it is to try them all, it
// stops at the line numbered first, and once it is well past l's time. It reports whether it ran out of lines instead.
func (w *window) find(l line, first int, triesAll bool) (numbers []int, isTooOld bool) {
	const maxFound, wellPast = 256, 32
	older, oldest := 0, max(0, w.count-windowLines)
	if !triesAll {
		oldest = max(oldest, first)
	}
	for n := w.count - 1; n >= oldest && len(numbers) < maxFound && (triesAll || older < wellPast); n-- {
		switch known := w.at(n); {
		case known.equals(l) && (known.clock == l.clock || w.count-n <= nearLines):
			numbers = append(numbers, n)
		case known.writer == l.writer && (known.time < l.time || known.clock != l.clock):
			older++
		}
	}
	return numbers, older == 0 && oldest > first && len(numbers) == 0
}
