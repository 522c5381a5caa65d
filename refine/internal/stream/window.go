package stream

import (
	"cmp"
	"time"

	"github.com/g1refine/g1refine/logparse"
)

// This file has the stream's memory of recent lines, in which step 2 looks for the originals of duplicates.

const (
	// windowLines is how many of the last lines are remembered.
	windowLines = 8192
	// nearLines is how far behind its original a copy may be, if it has another clock and so cannot be matched by time.
	nearLines = 8
	// digestLines is how many consecutive lines a digest covers.
	digestLines = 32
	// seenBits sets the size of [window.seen].
	seenBits = 10
)

// rememberedLine is as much of an event as it takes to tell whether another is the same.
type rememberedLine struct {
	messageHash uint64
	time        time.Duration
	writer      uint32 // the [writer.number]
	clock       logparse.Clock
	// hasCopy reports whether a duplicate of this line has been dropped.
	hasCopy bool
}

func lineOf(e *logparse.Event, jvm *JVM) rememberedLine {
	at, clock := e.Time()
	return rememberedLine{messageHash: logparse.MessageHash(e), time: at, writer: jvm.writer.number, clock: clock}
}

// equals reports whether two lines have the same writer, message and time. It ignores the times of lines that have
// different clocks, as two outputs of one JVM may.
func (l *rememberedLine) equals(other rememberedLine) bool {
	isSameTime := l.time == other.time || l.clock != other.clock
	return l.messageHash == other.messageHash && l.writer == other.writer && isSameTime
}

// window has the last lines that were handed on. Lines are numbered from 0, across all files and JVMs.
type window struct {
	// count is how many lines there have been, and so the number of the next.
	count int
	// lines is a ring. It grows up to windowLines, so that a short log does not pay for all of it.
	lines []rememberedLine
	// seen is a small hash table for [window.markAsSeen]. A new entry replaces an old one in the same slot.
	seen [1 << seenBits]uint64
}

// at returns the line with this number, which must be among the last windowLines.
func (w *window) at(number int) *rememberedLine { return &w.lines[uint(number)%windowLines] }

// remember adds the lines of a batch to the window, and to the counts and digests of their JVM.
func (s *Stream) remember(events []logparse.Event, jvm *JVM) {
	w := &s.recent
	if needed := min(windowLines, w.count+len(events)); needed > len(w.lines) {
		size := min(windowLines, 2*needed)
		w.lines = append(w.lines, make([]rememberedLine, size-len(w.lines))...)
	}
	// The loop runs for every line of a log, so it works on local copies.
	lines, first, writer := w.lines, w.count, jvm.writer.number
	var refinementLines int64
	for i := range events {
		e := &events[i]
		line := &lines[uint(first+i)%windowLines]
		line.time, line.clock = e.Time()
		line.messageHash = logparse.MessageHash(e)
		line.writer = writer
		line.hasCopy = false
		if e.IsRefinement() {
			refinementLines++
		}
	}
	w.count += len(events)
	s.RefinementLines += refinementLines

	jvm.updateDigests(w, first)
	jvm.lines += len(events)
	if last := w.at(w.count - 1); jvm.clock.Accepts(last.clock) && isOnJVMsClock(&events[0]) {
		jvm.lastTime = last.time
	}
}

// updateDigests takes the window's lines from the number first on, which are this JVM's next.
func (j *JVM) updateDigests(w *window, first int) {
	for n := first; n < w.count; n++ {
		isOpening := j.lines+n-first < digestLines
		if !isOpening && j.awaitedDigest == 0 {
			return
		}
		j.latestDigest = addToDigest(j.latestDigest, w.at(n))
		if isOpening {
			j.openingDigest = j.latestDigest
		} else if j.latestDigest == j.awaitedDigest {
			j.wentBackAt = cmp.Or(j.wentBackAt, j.startPlace)
		}
	}
}

// addToDigest returns a rolling hash with one more line. Each line shifts the earlier ones up, so that a line has left
// the 64 bits after digestLines more.
func addToDigest(digest uint64, line *rememberedLine) uint64 {
	return digest<<(64/digestLines) + line.messageHash + uint64(line.time)
}

// latestDigest returns the digest of the last lines. There must be at least digestLines.
func (w *window) latestDigest() uint64 {
	var digest uint64
	for n := w.count - digestLines; n < w.count; n++ {
		digest = addToDigest(digest, w.at(n))
	}
	return digest
}

// markAsSeen notes a line for which [isLoggedOnce] holds, and reports whether it had been noted lately. That finds a
// copy which comes straight after its original, and so has no step back in time. True is only a reason to search the
// window.
func (w *window) markAsSeen(e *logparse.Event, jvm *JVM) (wasSeen bool) {
	const fibonacciMultiplier = 0x9e3779b97f4a7c15 // It spreads the hash's low bits to the top.
	at, _ := e.Time()
	hash := logparse.MessageHash(e) + uint64(at) + uint64(jvm.writer.number)<<32
	slot := &w.seen[hash*fibonacciMultiplier>>(64-seenBits)]
	wasSeen = *slot == hash
	*slot = hash
	return wasSeen
}

// find returns the numbers of lines that equal wanted, the latest first. jvmStart is the number of the first line
// of wanted's JVM. The search goes back to that line, and gives up once it is well past wanted's time. With
// searchAll it goes through the whole window.
//
// isBeforeWindow reports that nothing was found because all remembered lines are later than wanted, while the JVM
// has older ones.
func (w *window) find(wanted rememberedLine, jvmStart int, searchAll bool) (numbers []int, isBeforeWindow bool) {
	const (
		maxFound      = 256
		maxOlderLines = 32
	)
	oldest := max(0, w.count-windowLines)
	if !searchAll {
		oldest = max(oldest, jvmStart)
	}
	olderLines := 0
	for n := w.count - 1; n >= oldest && len(numbers) < maxFound; n-- {
		line := w.at(n)
		hasOtherClock := line.clock != wanted.clock
		switch {
		case line.equals(wanted) && (!hasOtherClock || w.count-n <= nearLines):
			numbers = append(numbers, n)
		case line.writer == wanted.writer && (line.time < wanted.time || hasOtherClock):
			olderLines++
		}
		if olderLines >= maxOlderLines && !searchAll {
			break
		}
	}
	return numbers, len(numbers) == 0 && olderLines == 0 && oldest > jvmStart
}
