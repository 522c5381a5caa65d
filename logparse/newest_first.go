package logparse

// Log viewers export the newest line first. The lines of such a text are reversed before they are
// decoded, and not their events afterwards, because the fragments of a line that a container
// runtime split are in reverse order too.

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

const (
	// maxReversedBytes is how much of such a text is held in memory.
	maxReversedBytes = 256 << 20
	// The direction is judged on at most so many bytes, and so many of a JVM's lines.
	maxInspectedBytes  = 8 << 20
	maxInspectedEvents = 1024
	// conclusiveFalls is more steps back in time than chance gives where unrelated lines were joined.
	conclusiveFalls = 12
	// inspectionStep is how many bytes are read at a time until the direction is known.
	inspectionStep = 2048
)

var errTooLargeToReverse = fmt.Errorf(
	"its newest line comes first, and it is over the limit of %d MiB for reversing a log; reverse it with tac",
	maxReversedBytes>>20)

// direction counts how often each writer's clock rises and falls from one line to the next. Without
// a clock, it counts that of the GC ids.
type direction struct {
	lastTime     map[writer]int64
	events       int
	rises, falls int
	// startsWithHeader reports whether the first event is one that a JVM logs as it starts.
	startsWithHeader bool
}

// writer is a source of lines whose times can be compared.
type writer struct {
	source string
	id     uint32
	clock  Clock
}

// isKnown reports whether enough has been seen to judge the direction.
func (d *direction) isKnown() bool {
	isRising := d.rises >= 2+d.falls/4
	return d.startsWithHeader || isRising || d.falls >= conclusiveFalls || d.events >= maxInspectedEvents
}

func (d *direction) isNewestFirst() bool { return d.falls >= 2 && d.falls > 2*d.rises }

func (d *direction) observe(events []Event) error {
	for i := 0; i < len(events) && !d.isKnown(); i++ {
		d.observeEvent(&events[i])
	}
	return nil
}

func (d *direction) observeEvent(e *Event) {
	// A detail outside a pause may be a recording's CPU sample, which lags the JVM's own lines.
	mayLag := e.Kind.IsDetail() && !e.hasGC
	if e.Kind.IsNotice() || e.IsDoubtful() || mayLag {
		return
	}
	d.events++
	d.startsWithHeader = d.events == 1 && e.Kind.OpensLog()
	now := e.nanos
	if e.clock == ClockNone {
		if !e.hasGC {
			return
		}
		now = int64(e.gcID)
	}
	from := writer{source: e.Source(), id: e.id, clock: e.clock}
	last, isSeen := d.lastTime[from]
	if isSeen && now > last {
		d.rises++
	}
	if isSeen && now < last {
		d.falls++
	}
	d.lastTime[from] = now
}

// detectDirection decodes the start of r to see whether its newest line comes first. It also
// returns a reader of all of r.
func detectDirection(r io.Reader) (whole io.Reader, isNewestFirst bool) {
	d := direction{lastTime: map[writer]int64{}}
	stitcher := newStitcher(d.observe)
	section, isSection := r.(*io.SectionReader)
	var consumed []byte // This is what was read from a stream, and must be put back.
	var err error
	inspected := 0
	hasCaughtUp := false
	for err == nil && !d.isKnown() && inspected < maxInspectedBytes {
		b := newBlock(inspectionStep, 0)
		if isSection {
			b.setFilled(section.ReadAt(b.data, int64(inspected)))
		} else {
			done := startFilling(b, r)
			if d.events > 0 && hasCaughtUp && takesLong(done) {
				// This is a live log and no export, so its lines must not be held back.
				return io.MultiReader(bytes.NewReader(consumed), readerOfPending(b, done), r), false
			}
			<-done
			consumed = append(consumed, b.data...)
		}
		b.decode()
		stitcher.add(b)
		inspected += len(b.data)
		hasCaughtUp = len(b.data) < inspectionStep
		err = b.err
		blockPool.Put(b)
	}
	if isSection {
		return section, d.isNewestFirst()
	}
	return readers.PutBack(consumed, err, r), d.isNewestFirst()
}

// startFilling starts one read from r into b, and returns a channel that is closed when that ends.
func startFilling(b *block, r io.Reader) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		b.setFilled(r.Read(b.data))
	}()
	return done
}

// readerOfPending returns a reader of what the read that is filling b will give.
func readerOfPending(b *block, done <-chan struct{}) io.Reader {
	return readers.Pieces(func() ([]byte, error) {
		<-done
		return b.data, cmp.Or(b.err, io.EOF)
	})
}

// takesLong reports whether done stays open for a second.
func takesLong(done <-chan struct{}) bool {
	select {
	case <-done:
		return false
	case <-time.After(time.Second):
		return true
	}
}

// reverseLines reads all of r, and returns a reader of its lines from the last to the first. It makes
// the stitcher number them as they stand in r. An error in reading r comes after the last of them.
func reverseLines(r io.Reader, s *stitcher) (io.Reader, error) {
	text, readErr := io.ReadAll(io.LimitReader(r, maxReversedBytes+1))
	if len(text) > maxReversedBytes {
		return nil, errTooLargeToReverse
	}
	end := bytes.LastIndexByte(text, '\n') + 1
	lines := int64(bytes.Count(text, []byte("\n")))
	s.acrossBlocks.add(text[end:])
	if s.hasUnendedLine() {
		lines++
	}
	handle := s.out.handle
	s.out.handle = func(events []Event) error {
		for i := range events {
			events[i].Line = lines + 1 - events[i].Line
		}
		return handle(events)
	}
	s.deliverUnendedLine()

	return readers.Pieces(func() ([]byte, error) {
		if end == 0 {
			return nil, cmp.Or(readErr, io.EOF)
		}
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		line := text[start:end]
		end = start
		return line, nil
	}), nil
}
