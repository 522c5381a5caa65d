package logparse

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/g1refine/g1refine/logparse/internal/readers"
)

// Log viewers export the newest line first. Such a text is turned round before it is
// decoded, since the fragments of a line that a container split are reversed too.

const (
	// maxReversed is how much of such a text is held in memory.
	maxReversed = 256 << 20
	// The direction is judged on the first so many bytes, or lines of a JVM, at most.
	maxSniffedBytes, maxSniffedEvents = 8 << 20, 1024
	// sureFalls is more than chance gives where unrelated lines were put together.
	sureFalls = 12
)

var errTooLargeToReverse = fmt.Errorf("its newest line comes first, and it is over the limit of %d MiB for turning that round; "+
	"reverse it with tac", maxReversed>>20)

// direction counts the steps of each writer's clock or, without a clock, of its GC ids.
type direction struct {
	last                 map[writer]int64
	events, rises, falls int
	opensLog             bool
}

type writer struct {
	source string
	id     uint32
	clock  Clock
}

func (d *direction) isKnown() bool {
	return d.opensLog || d.rises >= 2+d.falls/4 || d.falls >= sureFalls || d.events >= maxSniffedEvents
}

func (d *direction) isNewestFirst() bool { return d.falls >= 2 && d.falls > 2*d.rises }

func (d *direction) observe(events []Event) error {
	for i := 0; i < len(events) && !d.isKnown(); i++ {
		e := &events[i]
		if e.Kind.IsNotice() || e.IsDoubtful() || e.Kind.IsDetail() && !e.hasGC { // samples lag the JVM's own lines
			continue
		}
		d.events++
		d.opensLog = d.events == 1 && e.Kind.OpensLog()
		at, from := e.nanos, writer{e.Source(), e.id, e.clock}
		if e.clock == ClockNone {
			if !e.hasGC {
				continue
			}
			at = int64(e.gcID)
		}
		if last, ok := d.last[from]; ok && at > last {
			d.rises++
		} else if ok && at < last {
			d.falls++
		}
		d.last[from] = at
	}
	return nil
}

// sniffDirection decodes the start of r, and returns a reader of all of it.
func sniffDirection(r io.Reader) (whole io.Reader, isNewestFirst bool) {
	d := direction{last: map[writer]int64{}}
	s := newStitcher(d.observe)
	const step = 2048
	section, isSection := r.(*io.SectionReader)
	var seen []byte
	var err error
	for size, wasShort := 0, false; err == nil && !d.isKnown() && size < maxSniffedBytes; {
		b := newBlock(step, 0)
		if isSection {
			b.filled(section.ReadAt(b.data, int64(size)))
		} else {
			done := make(chan struct{})
			go func() {
				defer close(done)
				b.filled(r.Read(b.data))
			}()
			if d.events > 0 && wasShort && isSlow(done) {
				pending := readers.Pieces(func() ([]byte, error) {
					<-done
					return b.data, cmp.Or(b.err, io.EOF)
				})
				return io.MultiReader(bytes.NewReader(seen), pending, r), false
			}
			<-done
			seen = append(seen, b.data...)
		}
		b.decode()
		s.add(b)
		size, wasShort, err = size+len(b.data), len(b.data) < step, b.err
		blockPool.Put(b)
	}
	if isSection {
		return section, d.isNewestFirst()
	}
	return readers.PutBack(seen, err, r), d.isNewestFirst()
}

// isSlow tells a live log, whose lines must not be held back, from an export, by how long a read takes.
func isSlow(done <-chan struct{}) bool {
	select {
	case <-done:
		return false
	case <-time.After(time.Second):
		return true
	}
}

// turnRound reads r whole, and gives its lines from the last to the first. It makes s number them as they stand in r.
func turnRound(r io.Reader, s *stitcher) (io.Reader, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxReversed+1))
	if len(text) > maxReversed {
		return nil, errTooLargeToReverse
	}
	end := bytes.LastIndexByte(text, '\n') + 1
	lines, handle := int64(bytes.Count(text, []byte("\n"))), s.out.handle
	s.out.handle = func(events []Event) error {
		for i := range events {
			events[i].Line = lines + 1 - events[i].Line
		}
		return handle(events)
	}
	s.carried.add(text[end:])
	if s.hasUnendedLine() {
		lines++
	}
	s.deliverUnendedLine()
	return readers.Pieces(func() ([]byte, error) {
		if end == 0 {
			return nil, cmp.Or(err, io.EOF)
		}
		line := text[bytes.LastIndexByte(text[:end-1], '\n')+1 : end]
		end -= len(line)
		return line, nil
	}), nil
}
